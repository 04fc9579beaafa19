/* Lines, points, labels and filled shapes. */
#include "plots/drawing.h"
#include "plots/escape.h"
#include <math.h>

enum {
    SEPARATE_BARS = 80, /* more are drawn as one outline, which keeps an SVG file small */
    FEW_POINTS = 12,    /* so few are drawn large even in a crowd, where they would be lost */
    LABEL_LIMIT = 28
};

static const char *sign_of(const medea_layer *layer, const char *const *signs, size_t count)
{
    return signs[layer->colour < 0 ? count - 1 : (size_t)layer->colour % (count - 1)];
}

/* Shapes tell layers apart where colours get alike, and in a terminal without colour. */
static const char *point_style(medea_drawing *drawing, const medea_layer *layer)
{
    static const char *const signs[] = {"*", "o", "x", "#", "+", "%", "=", "."};
    static const int shapes[] = {7, 9, 5, 13, 11};
    if (medea_in_characters(drawing))
        return medea_pool_format(&drawing->pool, "pointtype \"%s\"",
                                 sign_of(layer, signs, MEDEA_COUNT(signs)));
    size_t crowd = 0;
    for (size_t i = 0; i < drawing->figure->layer_count; i++)
        if (drawing->figure->layers[i].mark == layer->mark &&
            (drawing->figure->layers[i].colour < 0) == (layer->colour < 0))
            crowd += drawing->figure->layers[i].count;
    return medea_pool_format(&drawing->pool, "pointtype %d pointsize %g",
                             shapes[(size_t)MEDEA_MAX(layer->colour, 0) / 4 % MEDEA_COUNT(shapes)],
                             layer->count <= FEW_POINTS ? 0.85
                             : crowd > 500              ? 0.5
                             : crowd > 60               ? 0.65
                                                        : 0.85);
}

static const char *line_style(medea_drawing *drawing, const medea_layer *layer)
{
    const char *colour = medea_clause_colour(drawing, layer->colour, 1);
    if (medea_in_characters(drawing))
        return medea_pool_format(&drawing->pool, "linetype %d %s", MEDEA_MAX(layer->colour, 0) + 1,
                                 colour);
    const bool guide = layer->colour < 0 || layer->mark == MEDEA_MARK_SEGMENTS;
    return medea_pool_format(&drawing->pool, "linewidth %g%s %s", guide ? 1.3 : 2,
                             layer->dashed ? " dashtype (5,4)" : "", colour);
}

static void add_points(medea_drawing *drawing, const medea_layer *layer)
{
    medea_block_begin(drawing, "x y");
    for (size_t i = 0; i < layer->count; i++)
        medea_block_point(drawing, layer->x[i], layer->y[i]);
}

static bool has_place(const medea_drawing *drawing, const medea_layer *layer, size_t index)
{
    return index < layer->count && medea_scale_holds(&drawing->x, layer->x[index]) &&
           medea_scale_holds(&drawing->y, layer->y[index]);
}

/* A value between two gaps has no line to show it. */
static void draw_lone_points(medea_drawing *drawing, const medea_layer *layer)
{
    medea_block_begin(drawing, "x y, of values between gaps");
    for (size_t i = 0; i < layer->count; i++)
        if (has_place(drawing, layer, i) && !has_place(drawing, layer, i + 1) &&
            (i == 0 || !has_place(drawing, layer, i - 1)))
            MEDEA_BLOCK_ROW(drawing, layer->x[i], layer->y[i]);
    medea_block_end(drawing, "with points %s %s notitle", point_style(drawing, layer),
                    medea_clause_colour(drawing, layer->colour, 1));
}

static void draw_line(medea_drawing *drawing, const medea_layer *layer)
{
    add_points(drawing, layer);
    const bool dotted = layer->mark == MEDEA_MARK_LINE_POINTS || drawing->block_points == 1;
    medea_block_end(drawing, "with %s %s %s %s", dotted ? "linespoints" : "lines",
                    line_style(drawing, layer), dotted ? point_style(drawing, layer) : "",
                    medea_clause_title(drawing, layer->label));
    if (!dotted)
        draw_lone_points(drawing, layer);
}

/* With its own corners, so that the step before a gap is drawn. */
static void draw_steps(medea_drawing *drawing, const medea_layer *layer)
{
    medea_block_begin(drawing, "x y");
    for (size_t i = 0; i < layer->count; i++) {
        medea_block_point(drawing, layer->x[i], layer->y[i]);
        if (i + 1 < layer->count && layer->y[i + 1] != layer->y[i])
            medea_block_point(drawing, layer->x[i + 1], layer->y[i]);
    }
    medea_block_end(drawing, "with lines %s %s", line_style(drawing, layer),
                    medea_clause_title(drawing, layer->label));
}

static void draw_points(medea_drawing *drawing, const medea_layer *layer)
{
    /* The light grey suits areas; a point in it cannot be told from the grid. */
    const int colour = layer->colour == MEDEA_COLOUR_LIGHT ? MEDEA_COLOUR_GREY : layer->colour;
    add_points(drawing, layer);
    medea_block_end(drawing, "with points %s %s %s", point_style(drawing, layer),
                    medea_clause_colour(drawing, colour, layer->count > 60 ? 0.7 : 1),
                    medea_clause_title(drawing, layer->label));
}

/* An end beyond the axis, such as 0 on a logarithmic one, moves to its edge. NaN stays. */
static double clamp(const medea_scale *scale, double value)
{
    return value < scale->min ? scale->min : value > scale->max ? scale->max : value;
}

static void add_segment(medea_drawing *drawing, medea_box ends)
{
    if (ends.x == ends.x2 || ends.y == ends.y2) {
        const bool upright = ends.x == ends.x2;
        const medea_scale *along = upright ? &drawing->y : &drawing->x;
        ends = upright ? (medea_box){ends.x, clamp(along, ends.y), ends.x, clamp(along, ends.y2)}
                       : (medea_box){clamp(along, ends.x), ends.y, clamp(along, ends.x2), ends.y};
    }
    medea_block_point(drawing, ends.x, ends.y);
    medea_block_point(drawing, ends.x2, ends.y2);
    drawing->line_broken = true;
}

static void draw_segments(medea_drawing *drawing, const medea_layer *layer)
{
    medea_block_begin(drawing, "x y, of both ends");
    for (size_t i = 0; layer->x2 && layer->y2 && i < layer->count; i++)
        add_segment(drawing, (medea_box){layer->x[i], layer->y[i], layer->x2[i], layer->y2[i]});
    medea_block_end(drawing, "with lines %s %s", line_style(drawing, layer),
                    medea_clause_title(drawing, layer->label));
}

static void draw_intervals(medea_drawing *drawing, const medea_layer *layer)
{
    medea_block_begin(drawing, "x y, of both ends");
    for (size_t i = 0; layer->y2 && layer->y3 && i < layer->count; i++)
        add_segment(drawing, (medea_box){layer->x[i], layer->y2[i], layer->x[i], layer->y3[i]});
    medea_block_end(drawing, "with lines %s notitle", line_style(drawing, layer));
    draw_points(drawing, layer);
}

static void draw_labels(medea_drawing *drawing, const medea_layer *layer)
{
    medea_pool *pool = &drawing->pool;
    for (size_t i = 0; layer->texts && i < layer->count; i++) {
        const double x = layer->x[i], y = layer->y[i];
        if (clamp(&drawing->x, x) != x || clamp(&drawing->y, y) != y)
            continue;
        const char *text = medea_shorten(pool, layer->texts[i], LABEL_LIMIT);
        const double width = drawing->character_width * (double)(medea_character_count(text) + 1);
        const bool fits = (1 - medea_scale_share(&drawing->x, x)) * drawing->plot_width > width;
        medea_text_format(&drawing->settings, "set label %s at %.14g, %.14g %s front\n",
                          medea_gnuplot_string(pool, text), x, y,
                          fits ? "left offset 0.7, 0" : "right offset -0.7, 0");
    }
}

static bool clamp_box(const medea_drawing *drawing, medea_box *box)
{
    *box = (medea_box){clamp(&drawing->x, box->x), clamp(&drawing->y, box->y),
                       clamp(&drawing->x, box->x2), clamp(&drawing->y, box->y2)};
    return !isnan(box->x) && !isnan(box->y) && !isnan(box->x2) && !isnan(box->y2);
}

static void end_filled(medea_drawing *drawing, const medea_layer *layer, const char *style,
                       double opacity)
{
    static const char *const shades[] = {"█", "▒", "▓", "#", "=", "%", "░"};
    const char *colour = medea_clause_colour(drawing, layer->colour, 1);
    const char *title = medea_clause_title(drawing, layer->label);
    if (medea_in_characters(drawing))
        medea_block_end(drawing, "with points pointtype \"%s\" %s %s",
                        opacity < 0.4 ? "░" : sign_of(layer, shades, MEDEA_COUNT(shades)), colour,
                        title);
    else
        medea_block_end(drawing, "%s fillstyle %ssolid %g noborder %s %s", style,
                        opacity < 1 ? "transparent " : "", opacity, colour, title);
}

/* One polygon around a row of boxes: along their far ends, and back along their bases. */
static void add_outline(medea_drawing *drawing, medea_box *boxes, size_t count, bool flat)
{
    medea_block_begin(drawing, "x y, around the shape");
    for (size_t step = 0; step < 2 * count; step++) {
        const bool back = step >= count;
        medea_box *box = &boxes[back ? 2 * count - 1 - step : step];
        if (isnan(flat ? box->x2 : box->y2))
            *box = flat ? (medea_box){box->x, box->y, box->x, box->y2}
                        : (medea_box){box->x, box->y, box->x2, box->y};
        if (!clamp_box(drawing, box))
            continue;
        MEDEA_BLOCK_ROW(drawing, flat != back ? box->x2 : box->x, flat != back ? box->y : box->y2);
        MEDEA_BLOCK_ROW(drawing, back ? box->x : box->x2, back ? box->y : box->y2);
    }
}

static void draw_boxes(medea_drawing *drawing, const medea_layer *layer)
{
    size_t count = 0;
    medea_box *boxes = medea_layer_boxes(drawing, layer, &count);
    const bool area = layer->mark == MEDEA_MARK_STACKED_AREA;
    const bool crowded = layer->mark != MEDEA_MARK_BOXES && count > SEPARATE_BARS;
    if ((area || crowded) && !medea_in_characters(drawing)) {
        add_outline(drawing, boxes, count, !area && medea_lies_flat(drawing));
        end_filled(drawing, layer, "with filledcurves closed", 1);
        return;
    }
    medea_block_begin(drawing, "left right bottom top");
    for (size_t i = 0; i < count; i++) {
        medea_box box = boxes[i];
        if (!clamp_box(drawing, &box) || box.x == box.x2 || box.y == box.y2)
            continue;
        if (medea_in_characters(drawing))
            medea_block_cells(drawing, box);
        else
            MEDEA_BLOCK_ROW(drawing, box.x, box.x2, box.y, box.y2);
    }
    end_filled(drawing, layer, "using 1:3:1:2:3:4 with boxxyerror", layer->translucent ? 0.5 : 1);
}

static void draw_band(medea_drawing *drawing, const medea_layer *layer)
{
    medea_block_begin(drawing, "x low high");
    for (size_t i = 0; layer->y2 && i < layer->count; i++) {
        const double next = layer->x[MEDEA_MIN(i + 1, layer->count - 1)];
        medea_box box = {layer->x[i], layer->y[i], isnan(next) ? layer->x[i] : next, layer->y2[i]};
        if (!clamp_box(drawing, &box))
            drawing->line_broken = true;
        else if (medea_in_characters(drawing))
            medea_block_cells(drawing, box);
        else
            MEDEA_BLOCK_ROW(drawing, box.x, box.y, box.y2);
    }
    end_filled(drawing, layer, "using 1:2:3 with filledcurves",
               layer->colour == MEDEA_COLOUR_LIGHT ? 0.6 : 0.25);
}

void medea_draw_layer(medea_drawing *drawing, const medea_layer *layer)
{
    static const struct {
        void (*draw)(medea_drawing *drawing, const medea_layer *layer);
        bool needs_x;
    } marks[] = {[MEDEA_MARK_LINE] = {draw_line, true},
                 [MEDEA_MARK_STEPS] = {draw_steps, true},
                 [MEDEA_MARK_POINTS] = {draw_points, true},
                 [MEDEA_MARK_LINE_POINTS] = {draw_line, true},
                 [MEDEA_MARK_INTERVALS] = {draw_intervals, true},
                 [MEDEA_MARK_BAND] = {draw_band, true},
                 [MEDEA_MARK_BOXES] = {draw_boxes, true},
                 [MEDEA_MARK_SEGMENTS] = {draw_segments, true},
                 [MEDEA_MARK_LABELS] = {draw_labels, true},
                 [MEDEA_MARK_BARS] = {draw_boxes, false},
                 [MEDEA_MARK_STACKED_BARS] = {draw_boxes, false},
                 [MEDEA_MARK_STACKED_AREA] = {draw_boxes, true},
                 [MEDEA_MARK_HEAT] = {medea_draw_heat, false}};
    if (layer->mark < MEDEA_COUNT(marks) && layer->y && (layer->x || !marks[layer->mark].needs_x))
        marks[layer->mark].draw(drawing, layer);
}
