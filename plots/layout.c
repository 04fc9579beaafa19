/* The ranges of a figure's axes, its size, and the place of its legend. gnuplot sets the margins
 * itself, so that a restyled script still fits; what is worked out here only has to be close. */
#include "plots/drawing.h"
#include "plots/escape.h"
#include <math.h>

enum { WIDE = 900, NARROW = 440, TALLEST_PLOT = 720, LEGEND_ENTRIES = 32 };

static void include_all(medea_scale *scale, const double *values, size_t count)
{
    for (size_t i = 0; values && i < count; i++)
        medea_scale_include(scale, values[i]);
}

static void count_slots(medea_drawing *drawing)
{
    medea_scale *x = &drawing->x, *y = &drawing->y;
    x->slots = x->axis->category_count;
    y->slots = y->axis->category_count;
    for (size_t i = 0; i < drawing->figure->layer_count; i++) {
        const medea_layer *layer = &drawing->figure->layers[i];
        if (layer->mark == MEDEA_MARK_HEAT && layer->columns > 0) {
            if (x->slots == 0 && !(x->axis->min < x->axis->max))
                x->slots = layer->columns;
            if (y->slots == 0 && !(y->axis->min < y->axis->max))
                y->slots = layer->count / layer->columns;
        } else if (layer->mark == MEDEA_MARK_BARS || layer->mark == MEDEA_MARK_STACKED_BARS ||
                   layer->mark == MEDEA_MARK_KIVIAT) {
            medea_scale *along = medea_lies_flat(drawing) ? y : x;
            along->slots = MEDEA_MAX(along->slots, layer->count);
        }
    }
}

static void include_layer(medea_drawing *drawing, const medea_layer *layer)
{
    size_t count = 0;
    const medea_box *boxes = medea_layer_boxes(drawing, layer, &count);
    for (size_t i = 0; i < count; i++) {
        include_all(&drawing->x, (const double[]){boxes[i].x, boxes[i].x2}, 2);
        include_all(&drawing->y, (const double[]){boxes[i].y, boxes[i].y2}, 2);
    }
    if (layer->mark == MEDEA_MARK_HEAT) {
        include_all(&drawing->colour, layer->y, layer->count);
    } else if (!boxes) {
        include_all(&drawing->x, layer->x, layer->count);
        include_all(&drawing->x, layer->x2, layer->count);
        include_all(&drawing->y, layer->y, layer->count);
        include_all(&drawing->y, layer->y2, layer->count);
        include_all(&drawing->y, layer->y3, layer->count);
    }
}

static void settle_scales(medea_drawing *drawing)
{
    const medea_figure *figure = drawing->figure;
    medea_scale *colour = &drawing->colour;
    drawing->x = (medea_scale){.axis = &figure->x};
    drawing->y = (medea_scale){.axis = &figure->y};
    *colour = (medea_scale){.axis = &figure->colour, .tight = true};
    drawing->x.tight = medea_layer_find(figure, MEDEA_MARK_STACKED_AREA);
    count_slots(drawing);
    for (size_t i = 0; i < figure->layer_count; i++)
        include_layer(drawing, &figure->layers[i]);
    if (colour->min < 0 && colour->max > 0) /* equal sizes get equal shades */
        include_all(colour, (const double[]){-colour->min, -colour->max}, 2);
    medea_scale_settle(&drawing->x);
    medea_scale_settle(&drawing->y);
    medea_scale_settle(colour);
}

static size_t longest_tick(const medea_scale *scale)
{
    size_t longest = 0;
    for (size_t i = 0; i < scale->tick_count; i++)
        longest = MEDEA_MAX(longest, medea_character_count(scale->ticks[i].text));
    return longest;
}

/* Beside a wide figure and below a narrow one, so never on the data. Returns what it takes of the
 * width, in characters. */
static double place_legend(medea_drawing *drawing)
{
    const double columns = drawing->canvas.width / drawing->character_width;
    size_t longest = 0;
    drawing->legend_below = columns < 70;
    drawing->legend_limit = (size_t)(drawing->legend_below ? columns * 0.6 : columns / 4);
    for (size_t i = 0; i < drawing->figure->layer_count; i++) {
        const char *label = drawing->figure->layers[i].label;
        drawing->legend_count += label && drawing->legend_count < LEGEND_ENTRIES;
        longest = MEDEA_MAX(longest, medea_character_count(label));
    }
    if (medea_in_characters(drawing) && medea_layer_find(drawing->figure, MEDEA_MARK_HEAT)) {
        drawing->legend_count = 4;
        longest = 14;
    }
    const double entry = (double)MEDEA_MIN(longest, drawing->legend_limit) + 7;
    const double abreast = drawing->legend_below ? fmax(floor(0.75 * columns / entry), 1) : 1;
    drawing->legend_rows = (size_t)ceil((double)drawing->legend_count / abreast);
    return drawing->legend_count > 0 && !drawing->legend_below ? entry : 0;
}

static double wanted_plot_height(const medea_drawing *drawing)
{
    const medea_figure *figure = drawing->figure;
    double height = drawing->canvas.width == NARROW ? 230 : 310;
    if (medea_layer_find(figure, MEDEA_MARK_KIVIAT))
        height = drawing->canvas.width == NARROW ? 280 : 400;
    if (medea_lies_flat(drawing)) {
        double abreast = 0;
        for (size_t i = 0; i < figure->layer_count; i++)
            abreast += figure->layers[i].mark == MEDEA_MARK_BARS;
        const bool heat = medea_layer_find(figure, MEDEA_MARK_HEAT);
        const double slots = (double)drawing->y.slots;
        const double slot = fmax(slots <= 12 ? (heat ? 36 : 28) : 20, 12 * abreast);
        height = slots > 64 ? 480 : fmin(fmax(slot * slots, heat ? 130 : 56), TALLEST_PLOT);
    }
    return drawing->legend_below ? height : fmax(height, 19.0 * (double)drawing->legend_count);
}

/* In characters, every category gets a whole number of lines if there are enough. */
static double character_plot_height(medea_drawing *drawing)
{
    const double around = 5 + (drawing->legend_below ? (double)drawing->legend_rows + 1 : 0);
    const double slots = (double)drawing->y.slots;
    double height = fmax(drawing->canvas.height - around, 4);
    if (slots > 0 && slots <= height)
        height = fmin(floor(height / slots), 3) * slots;
    if (!drawing->legend_below)
        height = fmax(height, (double)drawing->legend_count + 1);
    drawing->canvas.height = (int)(height + around);
    return height;
}

static void place_x_ticks(medea_drawing *drawing)
{
    medea_scale *x = &drawing->x;
    const double character = drawing->character_width;
    medea_room room = {drawing->plot_width, (x->slots ? 1 : 2) * character, character, 24};
    medea_scale_place_ticks(x, room, &drawing->pool);
    drawing->slanted = x->tick_count < x->slots && longest_tick(x) > 4 && x->slots <= 48 &&
                       !medea_in_characters(drawing);
    if (drawing->slanted) {
        room = (medea_room){drawing->plot_width, drawing->line_height, 0, 20};
        medea_scale_place_ticks(x, room, &drawing->pool);
    }
}

void medea_lay_out(medea_drawing *drawing)
{
    const bool characters = medea_in_characters(drawing);
    const bool kiviat = medea_layer_find(drawing->figure, MEDEA_MARK_KIVIAT);
    medea_canvas *canvas = &drawing->canvas;
    const double character = drawing->character_width = characters ? 1 : 7;
    const double line = drawing->line_height = characters ? 1 : 18;
    if (!characters)
        canvas->width = drawing->figure->small && !canvas->titled ? NARROW : WIDE;
    settle_scales(drawing);
    double beside = place_legend(drawing) + 4;
    if (!characters && medea_layer_find(drawing->figure, MEDEA_MARK_HEAT))
        beside += 14;

    drawing->plot_height = characters ? character_plot_height(drawing) : wanted_plot_height(drawing);
    medea_room room = {drawing->plot_height / (kiviat ? 2.5 : 1),
                       line * (medea_lies_flat(drawing) ? 0.8 : 1.6), 0,
                       (size_t)(canvas->width / character * 0.3)};
    medea_scale_place_ticks(&drawing->y, room, &drawing->pool);
    room.gap = 1.6 * line;
    medea_scale_place_ticks(&drawing->colour, room, &drawing->pool);

    drawing->left_margin = kiviat ? 0 : (int)longest_tick(&drawing->y) + (characters ? 2 : 6);
    drawing->plot_width =
        fmax(canvas->width - (drawing->left_margin + beside) * character, 8 * character);
    if (!kiviat)
        place_x_ticks(drawing);
    if (characters)
        return;
    double around = kiviat ? 0.5 : *drawing->x.label ? 4 : 2.8;
    around += (canvas->titled ? 2 : 0) + (drawing->legend_below ? 1.1 * (double)drawing->legend_rows : 0);
    const double slant = drawing->slanted ? 0.7 * character * (double)longest_tick(&drawing->x) : 0;
    canvas->height = (int)(drawing->plot_height + around * line + slant);
}
