/* A figure as data: layers of marks on two axes. plots/ draws it.
 *
 * A figure's size must not grow with the input: its maker bins or samples down to a few thousand
 * marks. Colours are indices into one palette. Like a table, a figure is checked once, at the end.
 */
#ifndef MEDEA_BASE_FIGURE_H
#define MEDEA_BASE_FIGURE_H
#include "base/memory.h"
#include "base/unit.h"

typedef enum {
    MEDEA_MARK_LINE,        /* through (x, y); NaN breaks it */
    MEDEA_MARK_STEPS,       /* y holds from each x to the next */
    MEDEA_MARK_POINTS,      /* at (x, y) */
    MEDEA_MARK_LINE_POINTS, /* both */
    MEDEA_MARK_INTERVALS,   /* a point at (x, y), with a whisker from y2 to y3 */
    MEDEA_MARK_BAND,        /* the area between y and y2 along x */
    MEDEA_MARK_BOXES,       /* filled rectangles from (x, y) to (x2, y2): histograms, timelines */
    MEDEA_MARK_SEGMENTS,    /* straight lines from (x, y) to (x2, y2) */
    MEDEA_MARK_LABELS,      /* texts[i] beside (x, y) */
    /* Bars have a value y[i] for category i, and no x. They lie flat if the y axis has the
     * categories. The layers of a figure stand side by side, or are stacked. */
    MEDEA_MARK_BARS,
    MEDEA_MARK_STACKED_BARS,
    MEDEA_MARK_STACKED_AREA, /* y holds from each x to the next, on top of earlier layers */
    /* y holds rows of `columns` values, NaN for none; the figure's colour axis gives the scale.
     * Cells are the axes' categories, the first row on top, or divide the axes' fixed ranges. */
    MEDEA_MARK_HEAT,
    MEDEA_MARK_KIVIAT /* y[i] on the spoke of the x axis's category i, in the y axis's range */
} medea_mark;

/** Colours besides the palette's 0, 1, 2... */
enum { MEDEA_COLOUR_GREY = -1, MEDEA_COLOUR_BLACK = -2, MEDEA_COLOUR_LIGHT = -3 };

typedef struct {
    const char *label; /* without the unit: the drawing picks a handy one and adds it */
    medea_unit unit;
    bool log;
    bool from_zero;
    bool whole;                    /* ticks only at whole numbers */
    bool reversed;                 /* the y axis grows downwards */
    double min, max;               /* a fixed range if min < max; colours diverge if it spans 0 */
    const char *const *categories; /* names of the positions 0, 1, 2... */
    size_t category_count;
} medea_axis;

typedef struct {
    medea_mark mark;
    const char *label; /* in the legend; NULL for none */
    int colour;
    bool dashed;
    bool translucent; /* boxes that let earlier layers show through */
    size_t count;     /* of each array given */
    size_t columns;
    const double *x, *y, *x2, *y2, *y3;
    const char *const *texts;
} medea_layer;

typedef struct {
    const char *name;    /* for its files: the result makes it safe and unique */
    const char *title;   /* what is shown */
    const char *caption; /* how to read it; may be NULL */
    medea_axis x, y, colour;
    bool small; /* one of several alike, drawn at half width */
    bool leads; /* the picture of a report's first screen; of several, the first */

    medea_layer *layers;
    size_t layer_count, layer_capacity;
    medea_pool pool; /* owns every text and array; `failed` if memory ran out */
} medea_figure;

/** A figure with copies of the texts and axes of `description`, and no layer. NULL without memory.
 */
medea_figure *medea_figure_create(const medea_figure *description);
void medea_figure_destroy(medea_figure *figure);

/** Adds a copy of `layer` and its arrays, drawn over earlier ones. A NULL figure is ignored. */
void medea_figure_add(medea_figure *figure, const medea_layer *layer);

#endif
