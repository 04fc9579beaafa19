/* Kiviat diagrams, on a plane where the rim is the unit circle. gnuplot's own spider plots cannot
 * draw fewer than three spokes, and put long names across the web. */
#include "plots/drawing.h"
#include "plots/escape.h"
#include <math.h>
#include <stdint.h>

enum { NAMED_SPOKES = 24 };

static const double hub = 0.1; /* where the least value lies, so that a shape never vanishes */

static double angle(const medea_drawing *drawing, size_t spoke)
{
    return M_PI / 2 - 2 * M_PI * (double)spoke / (double)MEDEA_MAX(drawing->x.slots, 1);
}

static double radius(const medea_drawing *drawing, double value)
{
    return hub + (1 - hub) * fmin(fmax(medea_scale_share(&drawing->y, value), 0), 1);
}

static void add_corner(medea_drawing *drawing, size_t spoke, double reach)
{
    const double turn = angle(drawing, spoke);
    MEDEA_BLOCK_ROW(drawing, round(1e4 * reach * cos(turn)) / 1e4,
                    round(1e4 * reach * sin(turn)) / 1e4);
}

static void draw_web(medea_drawing *drawing)
{
    const size_t spokes = drawing->x.slots;
    medea_block_begin(drawing, "x y, of spokes and rings");
    for (size_t i = 0; i < spokes; i++) {
        add_corner(drawing, i, 0);
        add_corner(drawing, i, 1);
        drawing->line_broken = true;
    }
    for (size_t ring = 0; ring <= drawing->y.tick_count && !medea_in_characters(drawing); ring++) {
        const bool rim = ring == drawing->y.tick_count;
        for (size_t i = 0; i <= spokes; i++)
            add_corner(drawing, i, rim ? 1 : radius(drawing, drawing->y.ticks[ring].at));
        drawing->line_broken = true;
    }
    medea_block_end(drawing, "with lines %s %s notitle",
                    medea_in_characters(drawing) ? "linetype 0" : "",
                    medea_clause_colour(drawing, MEDEA_COLOUR_LIGHT, 1));
}

static void name_spokes(medea_drawing *drawing, double half_width)
{
    medea_pool *pool = &drawing->pool;
    const medea_axis *axis = drawing->x.axis;
    const double per_unit = drawing->plot_width / 2 / half_width / drawing->character_width;
    const size_t stride = axis->category_count / (NAMED_SPOKES + 1) + 1;
    for (size_t i = 0; axis->categories && i < axis->category_count; i += stride) {
        const double x = 1.07 * cos(angle(drawing, i)), y = 1.11 * sin(angle(drawing, i));
        const double room = fabs(x) < 0.05 ? 30 : (half_width - fabs(x)) * per_unit;
        const char *name = medea_shorten(pool, axis->categories[i], (size_t)fmax(room, 0));
        medea_text_format(&drawing->settings, "set label %s at %.3f, %.3f %s front\n",
                          medea_gnuplot_string(pool, name), x, y,
                          fabs(x) < 0.05 ? "center"
                          : x > 0        ? "left"
                                         : "right");
    }
    for (size_t i = 0; i < drawing->y.tick_count && !medea_in_characters(drawing); i++)
        medea_text_format(&drawing->settings,
                          "set label %s at 0.025, %.3f font \",10\" textcolor \"#59636E\" front\n",
                          medea_gnuplot_string(pool, drawing->y.ticks[i].text),
                          radius(drawing, drawing->y.ticks[i].at) - 0.03);
}

static void draw_shape(medea_drawing *drawing, const medea_layer *layer, bool filled)
{
    medea_block_begin(drawing, "x y, around the shape");
    size_t first = SIZE_MAX;
    for (size_t i = 0; i < layer->count; i++)
        if (medea_scale_holds(&drawing->y, layer->y[i])) {
            add_corner(drawing, i, radius(drawing, layer->y[i]));
            first = MEDEA_MIN(first, i);
        }
    if (first != SIZE_MAX)
        add_corner(drawing, first, radius(drawing, layer->y[first]));
    const char *colour = medea_clause_colour(drawing, layer->colour, 1);
    if (filled)
        medea_block_end(
            drawing,
            "with filledcurves closed fillstyle transparent solid 0.25 noborder %s notitle",
            colour);
    else
        medea_block_end(drawing, "with %s %s %s",
                        layer->dashed ? "lines linewidth 1.3 dashtype (5,4)"
                                      : "linespoints linewidth 2 pointtype 7 pointsize 0.6",
                        colour, medea_clause_title(drawing, layer->label));
}

void medea_draw_kiviat(medea_drawing *drawing)
{
    const double half_height = 1.24, stretch = medea_in_characters(drawing) ? 2 : 1;
    const double half_width = half_height * drawing->plot_width / drawing->plot_height / stretch;
    medea_text_format(&drawing->settings,
                      "unset border\nunset tics\nset xrange [%.3f:%.3f]\nset yrange [%g:%g]\n",
                      -half_width, half_width, -half_height, half_height);
    if (!medea_in_characters(drawing))
        medea_text_add(&drawing->settings, "set size ratio -1\n");
    name_spokes(drawing, half_width);
    draw_web(drawing);
    for (size_t i = 0; i < drawing->figure->layer_count; i++) {
        const medea_layer *layer = &drawing->figure->layers[i];
        if (layer->mark != MEDEA_MARK_KIVIAT || !layer->y)
            continue;
        if (layer->colour >= 0 && !layer->dashed && !medea_in_characters(drawing))
            draw_shape(drawing, layer, true);
        draw_shape(drawing, layer, false);
    }
}
