/* Where the rectangles of bars, stacks and boxes lie. */
#include "plots/drawing.h"
#include <math.h>

enum { TOUCHING_BARS = 80 }; /* among more, gaps would only be a shimmer */

const medea_layer *medea_layer_find(const medea_figure *figure, medea_mark mark)
{
    for (size_t i = 0; i < figure->layer_count; i++)
        if (figure->layers[i].mark == mark)
            return &figure->layers[i];
    return NULL;
}

/* Positive and negative values each have their own stack. */
static double stack_base(const medea_figure *figure, const medea_layer *layer, size_t i)
{
    double base = 0;
    for (const medea_layer *below = figure->layers; below < layer; below++)
        if (below->mark == layer->mark && below->y && i < below->count && isfinite(below->y[i]) &&
            (below->y[i] < 0) == (layer->y[i] < 0))
            base += below->y[i];
    return base;
}

static medea_box bar(const medea_drawing *drawing, const medea_layer *layer, size_t i)
{
    const medea_figure *figure = drawing->figure;
    double before = 0, abreast = 1, base = 0;
    if (layer->mark == MEDEA_MARK_STACKED_BARS)
        base = stack_base(figure, layer, i);
    else
        for (size_t j = 0; j < figure->layer_count; j++) {
            const medea_layer *other = &figure->layers[j];
            before += other->mark == MEDEA_MARK_BARS && other < layer;
            abreast += other->mark == MEDEA_MARK_BARS && other != layer;
        }
    const double width = layer->count > TOUCHING_BARS                  ? 1
                         : medea_in_characters(drawing) && abreast > 1 ? abreast / (abreast + 1)
                                                                       : 0.74;
    const double from = (double)i + width * (before / abreast - 0.5), to = from + width / abreast;
    const double top = base + layer->y[i];
    return medea_lies_flat(drawing) ? (medea_box){base, from, top, to}
                                    : (medea_box){from, base, to, top};
}

/* The last value has no next x: it holds to the end of a fixed axis, if there is one. */
static medea_box area_step(const medea_figure *figure, const medea_layer *layer, size_t i)
{
    const double base = stack_base(figure, layer, i);
    const double end = figure->x.min < figure->x.max ? figure->x.max : layer->x[i];
    return (medea_box){layer->x[i], base, i + 1 < layer->count ? layer->x[i + 1] : end,
                       base + (isfinite(layer->y[i]) ? layer->y[i] : 0)};
}

medea_box *medea_layer_boxes(medea_drawing *drawing, const medea_layer *layer, size_t *count)
{
    const bool bars = layer->mark == MEDEA_MARK_BARS || layer->mark == MEDEA_MARK_STACKED_BARS;
    const bool area = layer->mark == MEDEA_MARK_STACKED_AREA && layer->x;
    const bool given = layer->mark == MEDEA_MARK_BOXES && layer->x && layer->x2 && layer->y2;
    *count = 0;
    if (!layer->y || !(bars || area || given))
        return NULL;
    medea_box *boxes = medea_pool_take(&drawing->pool, layer->count, sizeof *boxes);
    for (size_t i = 0; boxes && i < layer->count; i++)
        boxes[(*count)++] = bars ? bar(drawing, layer, i)
                            : area
                                ? area_step(drawing->figure, layer, i)
                                : (medea_box){layer->x[i], layer->y[i], layer->x2[i], layer->y2[i]};
    return boxes;
}
