/* The ranges of a figure's axes, its size, and the place of its legend. Lengths are in pixels, or
 * in characters for a terminal. */
#include "plots/drawing.h"
#include "plots/escape.h"
#include <math.h>

enum { WIDE = 900, NARROW = 440, TALLEST_PLOT = 720, LISTED_LINES = 48 };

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

/* As counts of processors often are. Two values could be so by chance. */
static bool are_powers_of_two(const double *values, size_t count)
{
    int exponent;
    for (size_t i = 0; values && i < count; i++)
        if (values[i] < 1 || frexp(values[i], &exponent) != 0.5)
            return false;
    return values && count > 2;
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
        if (layer->mark == MEDEA_MARK_POINTS || layer->mark == MEDEA_MARK_LINE_POINTS)
            drawing->x.doubles |= are_powers_of_two(layer->x, layer->count);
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
    drawing->legend_below = columns < (medea_in_characters(drawing) ? 70 : 100);
    drawing->legend_limit = (size_t)(drawing->legend_below ? columns * 0.8 - 6 : columns / 4);
    for (size_t i = 0; i < drawing->figure->layer_count; i++) {
        const char *label = drawing->figure->layers[i].label;
        drawing->legend_count += label != NULL;
        longest = MEDEA_MAX(longest, medea_character_count(label));
    }
    if (medea_in_characters(drawing) && medea_layer_find(drawing->figure, MEDEA_MARK_HEAT)) {
        drawing->legend_count = 4;
        longest = 14;
    }
    const bool characters = medea_in_characters(drawing);
    const double entry = (double)MEDEA_MIN(longest, drawing->legend_limit) + (characters ? 9 : 7);
    const double abreast =
        drawing->legend_below ? fmax(floor((characters ? 0.75 : 1) * columns / entry), 1) : 1;
    drawing->legend_entry_width = entry * drawing->character_width;
    drawing->legend_rows = (size_t)ceil((double)drawing->legend_count / abreast);
    if (drawing->legend_below && drawing->legend_rows > 0)
        drawing->legend_height =
            drawing->line_height * ((double)drawing->legend_rows + (characters ? 1 : 0.4));
    return drawing->legend_count > 0 && !drawing->legend_below ? entry + (characters ? 0 : 1.5) : 0;
}

static double bars_abreast(const medea_figure *figure)
{
    double abreast = 0;
    for (size_t i = 0; i < figure->layer_count; i++)
        abreast += figure->layers[i].mark == MEDEA_MARK_BARS;
    return abreast;
}

static double wanted_plot_height(const medea_drawing *drawing)
{
    const medea_figure *figure = drawing->figure;
    double height = drawing->canvas.width <= NARROW ? 230 : 310;
    if (medea_layer_find(figure, MEDEA_MARK_KIVIAT))
        height = drawing->canvas.width <= NARROW ? 280 : 400;
    if (medea_lies_flat(drawing)) {
        const bool heat = medea_layer_find(figure, MEDEA_MARK_HEAT);
        const double slots = (double)drawing->y.slots;
        const double slot = fmax(slots <= 12 ? (heat ? 36 : 28) : 20, 12 * bars_abreast(figure));
        height = slots > 64 ? 480 : fmin(fmax(slot * slots, heat ? 130 : 56), TALLEST_PLOT);
    }
    return drawing->legend_below
               ? height
               : fmax(height, drawing->line_height * (double)drawing->legend_count);
}

/* Each category gets its own lines, with one to spare at each end, even if the terminal scrolls. */
static double character_plot_height(medea_drawing *drawing)
{
    drawing->bottom_margin = 2 + drawing->legend_height;
    const double abreast = bars_abreast(drawing->figure), slots = (double)drawing->y.slots;
    const double listed = (abreast > 1 ? abreast + 1 : 1) * (slots + 1);
    double height = fmax(drawing->canvas.height - drawing->bottom_margin - 3, 4);
    if (slots > 0 && listed <= fmax(height, LISTED_LINES)) {
        height = listed;
        drawing->y.min = -1;
        drawing->y.max = slots;
    }
    const double legend = drawing->legend_below ? 0 : (double)drawing->legend_count + 1;
    if (legend > height) {
        drawing->y.max +=
            slots > 0 ? (legend - height) * (drawing->y.max - drawing->y.min) / height : 0;
        height = legend;
    }
    drawing->canvas.height = (int)(height + drawing->bottom_margin + 3);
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

static void place_upright_ticks(medea_drawing *drawing, bool kiviat)
{
    const double line = drawing->line_height,
                 columns = drawing->canvas.width / drawing->character_width;
    const double gap = line * (medea_in_characters(drawing) ? 2 : 1.9);
    medea_room room = {
        drawing->plot_height / (kiviat ? 2.5 : 1), medea_lies_flat(drawing) ? 0.9 * line : gap, 0,
        (size_t)((drawing->canvas.width <= NARROW && !medea_in_characters(drawing) ? 0.36 : 0.3) *
                 columns)};
    medea_scale_place_ticks(&drawing->y, room, &drawing->pool);
    room.gap = gap;
    medea_scale_place_ticks(&drawing->colour, room, &drawing->pool);
}

/* In characters: the margins hold ticks, the names of axes, the legend and the colour scale. */
static void share_width(medea_drawing *drawing, double legend, bool kiviat)
{
    double left = (double)longest_tick(&drawing->y) + 2, right = fmax(legend, 4);
    if (!medea_in_characters(drawing)) {
        left = fmax(left + (*drawing->y.label ? 4.5 : 1.5), drawing->x.slots ? 8 : 0);
        if (medea_layer_find(drawing->figure, MEDEA_MARK_HEAT))
            right = legend + (double)longest_tick(&drawing->colour) + 11;
    }
    drawing->left_margin = kiviat ? 0 : left * drawing->character_width;
    right = (kiviat ? legend + 1 : right) * drawing->character_width;
    drawing->plot_width =
        fmax(drawing->canvas.width - drawing->left_margin - right, 8 * drawing->character_width);
}

static void add_up_height(medea_drawing *drawing, bool kiviat)
{
    const double line = drawing->line_height, below = kiviat ? 0.2 : *drawing->x.label ? 2.8 : 1.7;
    drawing->bottom_margin = below * line + drawing->legend_height;
    if (drawing->slanted)
        drawing->bottom_margin +=
            0.66 * drawing->character_width * (double)longest_tick(&drawing->x);
    const double top_margin = (drawing->canvas.titled ? 3 : 1) * line;
    drawing->canvas.height = (int)(top_margin + drawing->plot_height + drawing->bottom_margin);
}

void medea_lay_out(medea_drawing *drawing)
{
    const bool characters = medea_in_characters(drawing);
    const bool kiviat = medea_layer_find(drawing->figure, MEDEA_MARK_KIVIAT);
    drawing->character_width = characters ? 1 : 6.8;
    drawing->line_height = characters ? 1 : 18;
    if (drawing->canvas.width == 0)
        drawing->canvas.width = drawing->figure->small && !drawing->canvas.titled ? NARROW : WIDE;
    settle_scales(drawing);
    const double legend = place_legend(drawing);
    drawing->plot_height =
        characters ? character_plot_height(drawing) : wanted_plot_height(drawing);
    place_upright_ticks(drawing, kiviat);
    share_width(drawing, legend, kiviat);
    if (!kiviat)
        place_x_ticks(drawing);
    if (!characters)
        add_up_height(drawing, kiviat);
}
