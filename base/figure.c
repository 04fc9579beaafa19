#include "base/figure.h"
#include <stdlib.h>

static const char *const *copy_texts(medea_pool *pool, const char *const *texts, size_t count)
{
    const char **copy = texts ? medea_pool_take(pool, count, sizeof *copy) : NULL;
    for (size_t i = 0; copy && i < count; i++)
        copy[i] = medea_pool_text(pool, texts[i] ? texts[i] : "");
    return copy;
}

static medea_axis copy_axis(medea_pool *pool, medea_axis axis)
{
    axis.label = medea_pool_text(pool, axis.label);
    axis.categories = copy_texts(pool, axis.categories, axis.category_count);
    return axis;
}

medea_figure *medea_figure_create(const medea_figure *description)
{
    medea_figure *figure = calloc(1, sizeof *figure);
    if (!figure)
        return NULL;
    figure->name = medea_pool_text(&figure->pool, description->name);
    figure->title = medea_pool_text(&figure->pool, description->title);
    figure->caption = medea_pool_text(&figure->pool, description->caption);
    figure->x = copy_axis(&figure->pool, description->x);
    figure->y = copy_axis(&figure->pool, description->y);
    figure->colour = copy_axis(&figure->pool, description->colour);
    figure->small = description->small;
    figure->leads = description->leads;
    return figure;
}

void medea_figure_destroy(medea_figure *figure)
{
    if (!figure)
        return;
    free(figure->layers);
    medea_pool_release(&figure->pool);
    free(figure);
}

void medea_figure_add(medea_figure *figure, const medea_layer *layer)
{
    if (!figure)
        return;
    medea_pool *pool = &figure->pool;
    medea_layer copy = *layer;
    const double **arrays[] = {&copy.x, &copy.y, &copy.x2, &copy.y2, &copy.y3};
    for (size_t i = 0; i < MEDEA_COUNT(arrays); i++)
        *arrays[i] = medea_pool_copy(pool, *arrays[i], copy.count, sizeof(double));
    copy.label = medea_pool_text(pool, copy.label);
    copy.texts = copy_texts(pool, copy.texts, copy.count);
    if (medea_reserve(figure->layers, figure->layer_capacity, figure->layer_count + 1))
        figure->layers[figure->layer_count++] = copy;
    else
        pool->failed = true;
}
