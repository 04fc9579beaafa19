/* Heat maps: few cells as boxes with their values, many as one embedded image. */
#include "plots/drawing.h"
#include "plots/escape.h"
#include <math.h>

enum { BOXED_CELLS = 400, NUMBERED_CELLS = 200 };

static size_t row_count(const medea_layer *layer)
{
    return layer->count / layer->columns;
}

/* The place of the edge before cell `index` of `count`. */
static double edge(const medea_scale *scale, double index, size_t count)
{
    return scale->slots > 0 ? index - 0.5 : medea_scale_value(scale, index / (double)count);
}

static medea_box cell(const medea_drawing *drawing, const medea_layer *layer, size_t index)
{
    const size_t row = index / layer->columns, column = index % layer->columns;
    return (medea_box){edge(&drawing->x, (double)column, layer->columns),
                       edge(&drawing->y, (double)row, row_count(layer)),
                       edge(&drawing->x, (double)column + 1, layer->columns),
                       edge(&drawing->y, (double)row + 1, row_count(layer))};
}

static double cell_value(const medea_drawing *drawing, const medea_layer *layer, size_t index)
{
    return medea_scale_holds(&drawing->colour, layer->y[index]) ? layer->y[index] : NAN;
}

static bool diverges(const medea_scale *colour)
{
    return colour->min < 0 && colour->max > 0;
}

/* From 0 for the palest colour to 1 for the darkest. */
static double darkness(const medea_scale *colour, double value)
{
    const double share = diverges(colour) ? fabs(value) / fmax(-colour->min, colour->max)
                                          : medea_scale_share(colour, value);
    return fmin(fmax(share, 0), 1);
}

/* Both are from ColorBrewer, and safe for colour-blind readers. */
static void set_palette(medea_drawing *drawing)
{
    const medea_scale *colour = &drawing->colour;
    if (diverges(colour))
        medea_text_format(&drawing->settings,
                          "set palette defined (%g \"#2166AC\", %g \"#92C5DE\", 0 \"#F7F7F7\", "
                          "%g \"#F4A582\", %g \"#B2182B\")\n",
                          colour->min, 0.45 * colour->min, 0.45 * colour->max, colour->max);
    else
        medea_text_add(&drawing->settings,
                       "set palette defined (0 \"#FFFFD9\", 1 \"#C7E9B4\", 2 \"#41B6C4\", "
                       "3 \"#225EA8\", 4 \"#081D58\")\n");
}

static bool write_values(medea_drawing *drawing, const medea_layer *layer)
{
    medea_pool *pool = &drawing->pool;
    const medea_unit unit = drawing->colour.axis->unit;
    const double room = drawing->plot_width / (double)layer->columns / drawing->character_width;
    if (layer->count > NUMBERED_CELLS || room < (unit == MEDEA_UNIT_NONE ? 5 : 7) ||
        drawing->x.slots == 0 || drawing->y.slots == 0 ||
        (double)drawing->y.slots * drawing->line_height * 0.8 > drawing->plot_height)
        return false;
    for (size_t i = 0; i < layer->count; i++) {
        const double value = cell_value(drawing, layer, i);
        if (isnan(value))
            continue;
        const char *text = medea_pool_text(pool, medea_show(value, unit).text);
        if (unit == MEDEA_UNIT_NONE && fabs(value) < 100 && value != trunc(value))
            text = fmax(-drawing->colour.min, drawing->colour.max) < 0.5
                       ? medea_pool_format(pool, "%.2g", value)
                       : medea_pool_format(pool, "%.2f", round(100 * value) / 100 + 0.0);
        const bool dark = darkness(&drawing->colour, value) > 0.65 && !medea_in_characters(drawing);
        medea_text_format(&drawing->settings, "set label %s at %zu, %zu center front%s\n",
                          medea_gnuplot_string(pool, text), i % layer->columns, i / layer->columns,
                          dark ? " textcolor \"white\"" : "");
    }
    return true;
}

static void draw_cells(medea_drawing *drawing, const medea_layer *layer)
{
    medea_block_begin(drawing, "left right bottom top value");
    for (size_t i = 0; i < layer->count; i++) {
        const medea_box box = cell(drawing, layer, i);
        if (!isnan(cell_value(drawing, layer, i)))
            MEDEA_BLOCK_ROW(drawing, box.x, box.x2, box.y, box.y2, layer->y[i]);
    }
    medea_block_end(drawing, "using 1:3:1:2:3:4:5 with boxxyerror fillstyle solid noborder "
                             "linecolor palette notitle");
}

/* gnuplot needs two pixels each way, so a lone row or column is doubled. */
static void draw_image(medea_drawing *drawing, const medea_layer *layer)
{
    const size_t rows = MEDEA_MAX(row_count(layer), 2), columns = MEDEA_MAX(layer->columns, 2);
    const medea_box first = cell(drawing, layer, 0);
    const medea_box last = cell(drawing, layer, row_count(layer) * layer->columns - 1);
    medea_block_begin(drawing, "a matrix of values");
    for (size_t i = 0; i < rows * columns; i++) {
        const size_t row = i / columns % row_count(layer), column = i % columns % layer->columns;
        const double value = cell_value(drawing, layer, row * layer->columns + column);
        const char *after = (i + 1) % columns ? " " : "\n";
        if (isnan(value))
            medea_text_format(&drawing->data, "NaN%s", after);
        else
            medea_text_format(&drawing->data, "%.6g%s", value, after);
        drawing->block_points += !isnan(value);
    }
    medea_block_end(drawing,
                    "matrix using (%.14g + ($1 + 0.5) * %.14g):(%.14g + ($2 + 0.5) * %.14g):3 "
                    "with image notitle",
                    first.x, (last.x2 - first.x) / (double)columns, first.y,
                    (last.y2 - first.y) / (double)rows);
}

/* Four shades, each named in the legend by the value that it reaches. */
static void draw_shades(medea_drawing *drawing, const medea_layer *layer)
{
    static const char *const shades[] = {"░", "▒", "▓", "█"};
    const medea_scale *colour = &drawing->colour;
    for (int shade = 0; shade < 4; shade++) {
        medea_block_begin(drawing, "x y");
        for (size_t i = 0; i < layer->count; i++) {
            const double value = cell_value(drawing, layer, i);
            if (!isnan(value) &&
                fmin(fmax(floor(4 * medea_scale_share(colour, value)), 0), 3) == shade)
                medea_block_cells(drawing, cell(drawing, layer, i));
        }
        const medea_label top =
            medea_show(medea_scale_value(colour, (shade + 1) / 4.0), colour->axis->unit);
        const char *label = medea_pool_format(&drawing->pool, "up to %s", top.text);
        medea_block_end(drawing, "with points pointtype \"%s\" linecolor black title %s",
                        shades[shade], medea_gnuplot_string(&drawing->pool, label));
    }
}

void medea_draw_heat(medea_drawing *drawing, const medea_layer *layer)
{
    if (layer->columns == 0 || row_count(layer) == 0)
        return;
    const bool numbered = write_values(drawing, layer);
    if (medea_in_characters(drawing)) {
        if (!numbered)
            draw_shades(drawing, layer);
        return;
    }
    set_palette(drawing);
    const bool even = !medea_scale_is_log(&drawing->x) && !medea_scale_is_log(&drawing->y);
    if (layer->count > BOXED_CELLS && even)
        draw_image(drawing, layer);
    else
        draw_cells(drawing, layer);
}
