/* A chart on its way: its columns are chosen, its rows divided into series, and then it is drawn.
 */
#ifndef MEDEA_PLOTS_CHART_PLAN_H
#define MEDEA_PLOTS_CHART_PLAN_H
#include "base/groups.h"
#include "plots/chart.h"

enum { MEDEA_MOST_SERIES = 16 };

/** One column in one group: what gets a colour. */
typedef struct {
    const char *label; /* NULL if it is the only one */
    const medea_column *column;
    medea_group group; /* the rows that can be drawn */
} medea_chart_series;

typedef struct {
    medea_dataset *data;
    medea_result *result;
    medea_chart_kind kind;
    const medea_column *x; /* NULL for the row's number, and in a histogram or CDF */
    const medea_column *by;
    const medea_column *y[MEDEA_MOST_SERIES]; /* none for bars that count rows */
    size_t y_count;

    medea_axis x_axis, y_axis; /* of the x column and the y columns, wherever they are drawn */
    bool log_counts;           /* the other axis of a histogram or CDF */
    medea_chart_series series[MEDEA_MOST_SERIES];
    size_t series_count;
    medea_pool pool;
} medea_chart;

/** Fills the kind and the columns. */
MEDEA_MUST_USE medea_status medea_chart_choose(medea_chart *chart,
                                               const medea_chart_options *options,
                                               medea_error *err);

static inline double medea_chart_x(const medea_chart *chart, size_t row)
{
    return chart->x ? medea_column_number(chart->x, row) : (double)row + 1;
}

/** Adds the figure, titled `title` and then by what its series differ. */
medea_figure *medea_chart_figure(medea_chart *chart, const char *title, medea_axis x, medea_axis y);

/** "jobs", "rows". */
const char *medea_chart_nouns(medea_chart *chart);

/* Each has at least one series, and a row in each. Memory is checked through the pool. */
void medea_chart_histogram(medea_chart *chart);
void medea_chart_cdf(medea_chart *chart);
void medea_chart_scatter(medea_chart *chart);
void medea_chart_line(medea_chart *chart);
void medea_chart_categories(medea_chart *chart); /* bars or boxes */

#endif
