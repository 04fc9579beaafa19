/* The data file's blocks, and what the clauses that draw them share. */
#include "plots/drawing.h"
#include "plots/escape.h"
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void medea_block_begin(medea_drawing *drawing, const char *columns)
{
    drawing->block_start = drawing->data.length;
    drawing->block_points = 0;
    drawing->line_broken = false;
    medea_text_format(&drawing->data, "# index %zu: %s\n", drawing->block_count, columns);
}

void medea_block_row(medea_drawing *drawing, const double *values, size_t count)
{
    if (drawing->line_broken && drawing->block_points > 0)
        medea_text_add(&drawing->data, "\n");
    drawing->line_broken = false;
    drawing->block_points++;
    for (size_t i = 0; i < count; i++) {
        char text[32];
        snprintf(text, sizeof text, "%.14g%c", values[i], i + 1 < count ? ' ' : '\n');
        medea_text_add(&drawing->data, text);
    }
}

void medea_block_point(medea_drawing *drawing, double x, double y)
{
    if (medea_scale_holds(&drawing->x, x) && medea_scale_holds(&drawing->y, y))
        MEDEA_BLOCK_ROW(drawing, x, y);
    else
        drawing->line_broken = true;
}

bool medea_block_end(medea_drawing *drawing, const char *format, ...)
{
    if (drawing->block_points == 0) {
        drawing->data.length = drawing->block_start;
        medea_text_add(&drawing->data, "");
        return false;
    }
    char clause[1024]; /* legend entries are short */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(clause, sizeof clause, format, arguments);
    va_end(arguments);
    medea_text_add(&drawing->data, "\n\n");
    medea_text_format(&drawing->clauses, "%sdata index %zu %s",
                      drawing->clauses.length ? ", \\\n     " : "", drawing->block_count, clause);
    drawing->block_count++;
    return true;
}

/* The cells whose middles lie between two values, or else the one nearest to them. */
static void cell_range(const medea_scale *scale, double cells, double from, double to, int out[2])
{
    const double one = medea_scale_share(scale, from) * cells;
    const double other = medea_scale_share(scale, to) * cells;
    double first = ceil(fmin(one, other) - 1e-9), last = ceil(fmax(one, other) - 1e-9) - 1;
    if (fmax(one, other) < 0.5)
        first = last = 0; /* too near the axis to be seen */
    else if (first > last || last < 1)
        first = last = fmax(round((one + other) / 2), 1);
    out[0] = (int)fmin(fmax(first, 1), cells + 1);
    out[1] = (int)fmax(fmin(last, cells), -1);
}

void medea_block_cells(medea_drawing *drawing, medea_box box)
{
    int columns[2], rows[2];
    cell_range(&drawing->x, drawing->plot_width, box.x, box.x2, columns);
    cell_range(&drawing->y, drawing->plot_height, box.y, box.y2, rows);
    for (int row = rows[0]; row <= rows[1]; row++)
        for (int column = columns[0]; column <= columns[1]; column++) {
            const double across = fmin(fmax(column / drawing->plot_width, 1e-6), 1 - 1e-6);
            const double up = fmin(fmax(row / drawing->plot_height, 1e-6), 1 - 1e-6);
            MEDEA_BLOCK_ROW(drawing, medea_scale_value(&drawing->x, across),
                            medea_scale_value(&drawing->y, up));
        }
}

/* Okabe and Ito's colours for colour-blind readers, without the yellow that white paper hides,
 * and then some of Paul Tol's. */
const char *medea_clause_colour(medea_drawing *drawing, int colour, double opacity)
{
    static const unsigned palette[] = {0x0072B2, 0xE69F00, 0x009E73, 0xCC79A7, 0x56B4E9, 0xD55E00,
                                       0x332288, 0x999933, 0x882255, 0x44AA99, 0xDDCC77, 0x117733,
                                       0xAA4499, 0x661100, 0x6699CC, 0xEE8866};
    unsigned rgb = colour >= 0                    ? palette[(size_t)colour % MEDEA_COUNT(palette)]
                   : colour == MEDEA_COLOUR_GREY  ? 0x8A929B
                   : colour == MEDEA_COLOUR_BLACK ? 0x22272E
                                                  : 0xCFD6DD;
    if (medea_in_characters(drawing) && colour == MEDEA_COLOUR_BLACK)
        return "linecolor black"; /* the terminal's own, which shows on a dark one too */
    if (opacity < 1 && !medea_in_characters(drawing))
        rgb |= (unsigned)lround(255 * (1 - opacity)) << 24;
    return medea_pool_format(&drawing->pool, "linecolor rgb \"#%0*X\"", rgb >> 24 ? 8 : 6, rgb);
}

/* Left to itself, gnuplot starts a new column where it sees too little room, off the picture. */
static const char *legend_place(medea_drawing *drawing, size_t entry)
{
    const double sample_width = 5 * drawing->character_width, line = drawing->line_height;
    const size_t rows = drawing->legend_rows, column = entry / rows;
    const size_t columns = (drawing->legend_count + rows - 1) / rows;
    const double all_width = (double)columns * drawing->legend_entry_width;
    const double left = drawing->legend_below ? fmax(drawing->canvas.width - all_width, 0) / 2
                                              : drawing->canvas.width - all_width;
    const double top = drawing->legend_below ? drawing->legend_height - 0.2 * line
                                             : drawing->bottom_margin + drawing->plot_height;
    return medea_pool_format(&drawing->pool, " at screen %.4f, %.4f",
                             (left + (double)column * drawing->legend_entry_width + sample_width) /
                                 drawing->canvas.width,
                             (top - ((double)(entry % rows) + 0.5) * line) /
                                 drawing->canvas.height);
}

const char *medea_clause_title(medea_drawing *drawing, const char *label)
{
    medea_pool *pool = &drawing->pool;
    if (!label || drawing->block_points == 0)
        return "notitle";
    label = medea_shorten(pool, label, drawing->legend_limit);
    if (medea_in_characters(drawing))
        return medea_pool_format(pool, "title %s",
                                 medea_gnuplot_string(pool, medea_pool_format(pool, " %s", label)));
    return medea_pool_format(pool, "title %s%s", medea_gnuplot_string(pool, label),
                             legend_place(drawing, drawing->legend_used++));
}
