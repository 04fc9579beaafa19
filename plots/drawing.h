/* A figure on its way to a script. The layout sizes it and its axes; then each layer adds blocks
 * of data, and a clause of the plot command for each block. */
#ifndef MEDEA_PLOTS_DRAWING_H
#define MEDEA_PLOTS_DRAWING_H
#include "plots/scale.h"
#include "plots/script.h"

typedef struct {
    const medea_figure *figure;
    const char *name;
    medea_canvas canvas;
    medea_scale x, y, colour;
    double plot_width, plot_height;
    double character_width, line_height;
    double left_margin, bottom_margin;
    double legend_entry_width;
    double legend_height;                           /* of one below the plot */
    bool slanted;                                   /* the names along the x axis */
    size_t legend_count, legend_rows, legend_limit; /* the limit is of an entry's characters */
    bool legend_below;

    medea_text settings, clauses, data;
    size_t block_count, legend_used;
    size_t block_start, block_points; /* of the block being written */
    bool line_broken;
    medea_pool pool;
} medea_drawing;

typedef struct {
    double x, y, x2, y2;
} medea_box;

static inline bool medea_in_characters(const medea_drawing *drawing)
{
    return drawing->canvas.medium == MEDEA_CHARACTERS;
}

/** Whether bars lie flat, and the y axis lists its categories from the top. */
static inline bool medea_lies_flat(const medea_drawing *drawing)
{
    return drawing->y.slots > 0;
}

/** The first layer with that mark, or NULL. */
const medea_layer *medea_layer_find(const medea_figure *figure, medea_mark mark);

/** Settles the scales, the size and the legend's place. */
void medea_lay_out(medea_drawing *drawing);

/** The rectangles of a layer of boxes, bars or stacked areas; an absent one holds NaN. */
medea_box *medea_layer_boxes(medea_drawing *drawing, const medea_layer *layer, size_t *count);

void medea_draw_layer(medea_drawing *drawing, const medea_layer *layer);
void medea_draw_heat(medea_drawing *drawing, const medea_layer *layer);
void medea_draw_kiviat(medea_drawing *drawing);

/* A block is begun with the names of its columns, filled, and ended with the clause that draws it,
 * from `using` on. One without points is dropped, and false returned. */
void medea_block_begin(medea_drawing *drawing, const char *columns);
void medea_block_row(medea_drawing *drawing, const double *values, size_t count);
MEDEA_PRINTF(2) bool medea_block_end(medea_drawing *drawing, const char *format, ...);

#define MEDEA_BLOCK_ROW(drawing, ...)                                                              \
    medea_block_row(drawing, (const double[]){__VA_ARGS__},                                        \
                    sizeof((double[]){__VA_ARGS__}) / sizeof(double))

/** Adds a row, or breaks the line if the axes have no place for it. */
void medea_block_point(medea_drawing *drawing, double x, double y);

/** Adds a point for each character cell of the plot that `box` covers. */
void medea_block_cells(medea_drawing *drawing, medea_box box);

/** Parts of a clause: the colour of a layer, and its entry in the legend or "notitle". */
const char *medea_clause_colour(medea_drawing *drawing, int colour, double opacity);
const char *medea_clause_title(medea_drawing *drawing, const char *label);

#endif
