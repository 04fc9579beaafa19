/* One picture of a monitor's series: how near each resource was to saturation, over time. */
#include "analysis/node/node.h"
#include "base/sort.h"

enum { MOST_ROWS = 14, MOST_COLUMNS = 240 };

/* From 0, unused, to 1, saturated. NaN for a gauge that has no limit. */
static double level_of(const medea_gauge *gauge, size_t reading)
{
    const double level = gauge->readings[reading].value / gauge->ceiling;
    return level > 1 ? 1 : level < 0 ? 0 : level;
}

/* Gauges that were saturated come first, as they do in the findings. */
static double interest_of(const medea_gauge *gauge)
{
    double sum = 0, saturated = 0;
    for (size_t i = 0; i < gauge->count; i++) {
        sum += level_of(gauge, i);
        saturated += level_of(gauge, i) == 1;
    }
    return (saturated > 0) + (sum + 100 * saturated) / (double)gauge->count;
}

static void fill_row(const medea_gauge *gauge, medea_period all, size_t columns, double *cells)
{
    const double scale = (double)columns / (all.to - all.from);
    for (size_t column = 0; column < columns; column++)
        cells[column] = NAN;
    for (size_t i = 0; i < gauge->count; i++) {
        const medea_period period = gauge->readings[i].period;
        const size_t first =
            MEDEA_MIN((size_t)lround((period.from - all.from) * scale), columns - 1);
        const size_t end = MEDEA_MIN((size_t)lround((period.to - all.from) * scale), columns);
        for (size_t column = first; column < MEDEA_MAX(end, first + 1); column++)
            cells[column] = fmax(cells[column], level_of(gauge, i));
    }
}

void medea_levels_draw(const medea_gauges *gauges, medea_result *result)
{
    medea_pool *pool = &result->pool;
    double *interests = medea_pool_take(pool, gauges->count, sizeof *interests);
    size_t *order = medea_pool_take(pool, gauges->count, sizeof *order), rows = 0;
    if (!interests || !order)
        return;
    for (size_t i = 0; i < gauges->count; i++)
        interests[i] = interest_of(&gauges->items[i]);
    medea_order_descending(interests, gauges->count, order);
    medea_period all = {INFINITY, -INFINITY};
    const char *names[MOST_ROWS];
    for (; rows < MEDEA_MIN(gauges->count, MOST_ROWS) && !isnan(interests[order[rows]]); rows++) {
        const medea_gauge *gauge = &gauges->items[order[rows]];
        names[rows] = medea_gauge_name(gauge, medea_gauges_have_hosts(gauges), pool);
        for (size_t i = 0; i < gauge->count; i++)
            all = (medea_period){fmin(all.from, gauge->readings[i].period.from),
                                 fmax(all.to, gauge->readings[i].period.to)};
    }
    if (!(all.from < all.to))
        return;
    double cells[MOST_ROWS * MOST_COLUMNS];
    for (size_t row = 0; row < rows; row++)
        fill_row(&gauges->items[order[row]], all, MOST_COLUMNS, cells + row * MOST_COLUMNS);
    medea_figure_add(
        medea_result_figure(
            result,
            &(medea_figure){
                .name = "saturation",
                .title = "How near each resource was to saturation",
                .caption =
                    "At 100% a resource counts as saturated. A cell shows its highest reading.",
                .leads = true,
                .x = {"time", MEDEA_UNIT_INSTANT, .min = all.from, .max = all.to},
                .y = {.categories = names, .category_count = rows},
                .colour = {"of the saturated level", MEDEA_UNIT_SHARE, .max = 1}}),
        &(medea_layer){MEDEA_MARK_HEAT, .count = rows * MOST_COLUMNS, .columns = MOST_COLUMNS,
                       .y = cells});
}
