#include "analysis/describe/describe.h"
#include "base/groups.h"
#include "base/sort.h"
#include "base/text.h"
#include "stats/correlation.h"
#include "stats/weighted.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_CORRELATED = 1000, MOST_DRAWN = 30, MOST_SHOWN_GROUPS = 60 };
enum { P5, Q1, MEDIAN, Q3, P95, P99, QUANTILES };
static const double SHARES[QUANTILES] = {0.05, 0.25, 0.5, 0.75, 0.95, 0.99};

/* One column in one group of rows. */
typedef struct {
    const medea_column *column;
    const medea_group *group;      /* without a list of rows, it has them all */
    const medea_column *intervals; /* of a time series, or NULL */
    size_t count, infinite;
    bool is_weighted;
    medea_moments moments;
    double quantiles[QUANTILES];
} summary;

/* The length of each finite value's interval; one that is not known counts as the others' mean.
 * False if they are all the same. */
static bool find_weights(const summary *self, double *weights)
{
    const medea_group *group = self->group;
    double total = 0, least = INFINITY, most = 0;
    size_t count = 0, known = 0;
    for (size_t i = 0; i < group->row_count; i++) {
        const size_t row = group->rows ? group->rows[i] : i;
        const double length = medea_column_number(self->intervals, row);
        if (!isfinite(self->column->reals[row]))
            continue;
        weights[count++] = length > 0 && isfinite(length) ? length : NAN;
        if (isnan(weights[count - 1]))
            continue;
        total += length;
        known++;
        least = fmin(least, length);
        most = fmax(most, length);
    }
    for (size_t i = 0; known > 0 && i < count; i++)
        weights[i] = isnan(weights[i]) ? total / (double)known : weights[i];
    return most > least;
}

static bool summarise(summary *self)
{
    const medea_group *group = self->group;
    double *values = malloc((group->row_count + 1) * (self->intervals ? 2 : 1) * sizeof *values);
    if (!values)
        return false;
    size_t count = 0, infinite = 0;
    for (size_t i = 0; i < group->row_count; i++) {
        const double value = self->column->reals[group->rows ? group->rows[i] : i];
        values[count] = value;
        count += isfinite(value) != 0;
        infinite += isinf(value) != 0;
    }
    self->count = count;
    self->infinite = infinite;
    self->moments = medea_moments_of(values, count);
    double *weights = values + group->row_count + 1;
    self->is_weighted = self->intervals && find_weights(self, weights);
    const bool done = !self->is_weighted || medea_weigh(values, weights, count, SHARES, QUANTILES,
                                                        &self->moments, self->quantiles);
    if (!self->is_weighted)
        medea_select_quantiles(values, count, SHARES, QUANTILES, self->quantiles);
    free(values);
    return done;
}

/* A monitor's rates and levels hold for their whole interval. perf's counts are sums over it, which
 * a longer interval has made larger already. */
static const medea_column *intervals_of(const medea_dataset *data)
{
    const bool is_series = strcmp(data->noun, "interval") == 0 || strcmp(data->noun, "sample") == 0;
    return is_series && !(data->run && strcmp(data->run->format, "perf-stat") == 0)
               ? medea_table_find(data->table, "interval")
               : NULL;
}

/* A summary for each column and group, the groups of a column together. NULL without memory. */
static summary *summarise_all(const medea_dataset *data, const medea_groups *groups,
                              medea_pool *pool)
{
    const size_t count = data->chosen_count * groups->count;
    summary *all = medea_pool_take(pool, count, sizeof *all);
    if (pool->failed)
        return NULL;
    const medea_column *intervals = intervals_of(data);
    bool done = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : done) if (data->table->row_count > 10000)
    for (size_t i = 0; i < count; i++) {
        all[i].column = data->chosen[i / groups->count];
        all[i].group = &groups->items[i % groups->count];
        all[i].intervals = intervals && all[i].column != intervals ? intervals : NULL;
        done = summarise(&all[i]) && done;
    }
    return done ? all : NULL;
}

static medea_table *start_table(medea_result *result, const char *name, medea_table_show show,
                                bool grouped, const char *columns)
{
    return medea_result_table(
        result, name, show == MEDEA_SHOW_DETAIL ? "All statistics, in base units" : "Columns", show,
        medea_pool_format(&result->pool, "name:text %s %s", grouped ? "group:int" : "", columns));
}

/* Adds a row: the column's name, the group if there are groups, and `values`. */
static void add_row(medea_table *table, const summary *self, const medea_value *values,
                    size_t count)
{
    const bool grouped = self->group->rows != NULL;
    MEDEA_ROW(table, medea_string(self->column->name), self->group->value);
    for (size_t i = 0; table && !table->failed && i < count; i++)
        medea_table_set(table, table->row_count - 1, 1 + grouped + i, values[i]);
}

static void add_exact_table(const summary *all, size_t count, bool grouped, medea_result *result)
{
    medea_table *table = start_table(
        result, "columns", MEDEA_SHOW_DETAIL, grouped,
        "n:int missing:int mean:real sd:real min:real p5:real q1:real median:real q3:real p95:real "
        "p99:real max:real sum:real cv:real skewness:real kurtosis:real autocorrelation:real");
    for (const summary *self = all; self < all + count; self++) {
        const medea_moments *moments = &self->moments;
        const double *at = self->quantiles;
        const double cv = moments->min >= 0 ? moments->sd / moments->mean : NAN;
        const medea_value values[] = {medea_integer(self->count),
                                      medea_integer(self->group->row_count - self->count),
                                      medea_real(moments->mean),
                                      medea_real(moments->sd),
                                      medea_real(moments->min),
                                      medea_real(at[P5]),
                                      medea_real(at[Q1]),
                                      medea_real(at[MEDIAN]),
                                      medea_real(at[Q3]),
                                      medea_real(at[P95]),
                                      medea_real(at[P99]),
                                      medea_real(moments->max),
                                      medea_real(moments->sum),
                                      medea_real(cv),
                                      medea_real(moments->skewness),
                                      medea_real(moments->kurtosis),
                                      medea_real(moments->autocorrelation)};
        add_row(table, self, values, MEDEA_COUNT(values));
    }
}

/* A column of `columns` mixes units, so people get this one, where each cell has its own. */
static void add_readable_table(const summary *all, size_t count, bool grouped, medea_result *result)
{
    medea_table *table = start_table(
        result, "overview", count > MOST_SHOWN_GROUPS ? MEDEA_SHOW_HEAD : MEDEA_SHOW_ALL, grouped,
        "n:int mean:text sd:text min:text median:text p95:text max:text");
    for (const summary *self = all; self < all + count; self++) {
        const double numbers[] = {self->moments.mean,      self->moments.sd,     self->moments.min,
                                  self->quantiles[MEDIAN], self->quantiles[P95], self->moments.max};
        medea_label labels[MEDEA_COUNT(numbers)];
        medea_value values[1 + MEDEA_COUNT(numbers)] = {medea_integer(self->count)};
        for (size_t i = 0; i < MEDEA_COUNT(numbers); i++)
            values[1 + i] = medea_string(
                medea_value_show(medea_real(numbers[i]), self->column->unit, &labels[i]));
        add_row(table, self, values, MEDEA_COUNT(values));
    }
}

static void tell_shapes(const summary *all, size_t count, medea_result *result)
{
    const summary *skewed = NULL, *persistent = NULL;
    for (const summary *self = all; self < all + count; self++) {
        const medea_moments *moments = &self->moments;
        if (self->quantiles[P5] >= 0 && self->quantiles[MEDIAN] > 0 &&
            moments->mean > 1.5 * self->quantiles[MEDIAN] &&
            (!skewed || moments->mean / self->quantiles[MEDIAN] >
                            skewed->moments.mean / skewed->quantiles[MEDIAN]))
            skewed = self;
        if (moments->autocorrelation > fmax(0.5, 3 / sqrt((double)self->count)) &&
            (!persistent || moments->autocorrelation > persistent->moments.autocorrelation))
            persistent = self;
    }
    if (skewed)
        medea_finding(result, "%s has the longest tail: its mean is %s, but its median only %s.",
                      skewed->column->name,
                      medea_show(skewed->moments.mean, skewed->column->unit).text,
                      medea_show(skewed->quantiles[MEDIAN], skewed->column->unit).text);
    if (persistent)
        medea_finding(result, "Consecutive values of %s are alike (autocorrelation %.2f).",
                      persistent->column->name, persistent->moments.autocorrelation);
}

static void warn_of_infinities(const summary *all, size_t columns, size_t groups,
                               medea_result *result)
{
    for (size_t column = 0; column < columns; column++) {
        size_t infinite = 0;
        for (size_t group = 0; group < groups; group++)
            infinite += all[column * groups + group].infinite;
        if (infinite)
            medea_warn(result, "'%s' has %s infinite value%s, counted as missing",
                       all[column * groups].column->name, medea_show_number(infinite),
                       medea_plural(infinite));
    }
}

typedef struct {
    const char **names;
    size_t count;
    double *pearson, *spearman; /* the second may be NULL */
    size_t *rows;
} correlations;

/* The pairs, strongest first. */
static void list_pairs(const correlations *self, medea_pool *pool, medea_result *result)
{
    const size_t count = self->count;
    const double *judged = self->spearman ? self->spearman : self->pearson;
    double *strengths = medea_pool_take(pool, count * count, sizeof *strengths);
    size_t *order = medea_pool_take(pool, count * count, sizeof *order);
    if (pool->failed || count < 2)
        return;
    for (size_t at = 0; at < count * count; at++)
        strengths[at] = at / count < at % count ? fabs(judged[at]) : NAN;
    medea_order_descending(strengths, count * count, order);
    const size_t best = order[0];
    if (strengths[best] > fmax(0.5, 3 / sqrt((double)self->rows[best])))
        medea_finding(result, "%s and %s are the most closely related (%scorrelation %.2f).",
                      self->names[best / count], self->names[best % count],
                      self->spearman ? "rank " : "", judged[best]);
    medea_table *table = medea_result_table(
        result, "correlations", "Correlations", MEDEA_SHOW_HEAD,
        self->spearman ? "first:text second:text n:int pearson:real spearman:real"
                       : "first:text second:text n:int pearson:real");
    for (const size_t *at = order; at < order + count * count; at++) {
        const medea_value row[] = {medea_string(self->names[*at / count]),
                                   medea_string(self->names[*at % count]),
                                   medea_integer(self->rows[*at]), medea_real(self->pearson[*at]),
                                   medea_real(judged[*at])};
        if (*at / count < *at % count)
            medea_table_append(table, row, self->spearman ? 5 : 4);
    }
}

static void draw_correlations(const correlations *self, medea_result *result)
{
    const size_t count = MEDEA_MIN(self->count, (size_t)MOST_DRAWN);
    double cells[MOST_DRAWN * MOST_DRAWN];
    for (size_t at = 0; at < count * count; at++)
        cells[at] = self->spearman[at / count * self->count + at % count];
    const medea_axis axis = {.categories = self->names, .category_count = count};
    medea_figure *figure = medea_result_figure(
        result, &(medea_figure){"correlations", "How the columns move together",
                                "Spearman's rank correlation: 1 if two columns rise together, -1 "
                                "if one falls as the other rises.",
                                axis, axis, .colour = {"correlation", .min = -1, .max = 1}});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_HEAT, .count = count * count,
                                            .columns = count, .y = cells});
}

static medea_status correlate(const medea_dataset *data, bool by_rank, medea_pool *pool,
                              medea_result *result, medea_error *err)
{
    const size_t count = MEDEA_MIN(data->chosen_count, (size_t)MOST_CORRELATED);
    const size_t rows = data->table->row_count;
    if (count < data->chosen_count)
        medea_warn(result, "only the first %zu columns are correlated", count);
    const double **columns = medea_pool_take(pool, count, sizeof *columns);
    const correlations self = {medea_pool_take(pool, count, sizeof *self.names), count,
                               medea_pool_take(pool, count * count, sizeof(double)),
                               by_rank ? medea_pool_take(pool, count * count, sizeof(double))
                                       : NULL,
                               medea_pool_take(pool, count * count, sizeof *self.rows)};
    if (pool->failed)
        return medea_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        columns[i] = data->chosen[i]->reals;
        self.names[i] = data->chosen[i]->name;
    }
    medea_status status = medea_pearson_matrix(columns, count, rows, self.pearson, self.rows, err);
    if (status == MEDEA_OK && self.spearman)
        status = medea_spearman_matrix(columns, count, rows, self.spearman, err);
    if (status != MEDEA_OK)
        return status;
    list_pairs(&self, pool, result);
    if (self.spearman)
        draw_correlations(&self, result);
    return pool->failed ? medea_fail_memory(err) : MEDEA_OK;
}

static medea_status find_groups(const medea_dataset *data, const char *name, medea_pool *pool,
                                medea_result *result, medea_groups *out, medea_error *err)
{
    medea_column *column;
    const medea_status status = medea_dataset_column(data, name, &column, err);
    if (status != MEDEA_OK)
        return status;
    *out = medea_groups_find(data->table, column, pool);
    if (out->count == 0 && !pool->failed)
        return medea_fail(err, MEDEA_ERR_DATA, "%s: column '%s' has no values", data->table->name,
                          column->name);
    if (out->ungrouped)
        medea_warn(result, "left out %s without a value of '%s'",
                   medea_show_count(out->ungrouped, data->noun), column->name);
    return MEDEA_OK;
}

medea_status medea_describe(const medea_dataset *data, const medea_describe_options *options,
                            medea_result *result, medea_error *err)
{
    medea_pool pool = {0};
    medea_groups groups = {&(medea_group){.row_count = data->table->row_count}, .count = 1};
    medea_status status =
        options->by ? find_groups(data, options->by, &pool, result, &groups, err) : MEDEA_OK;
    const summary *all = status == MEDEA_OK ? summarise_all(data, &groups, &pool) : NULL;
    if (status == MEDEA_OK && !all)
        status = medea_fail_memory(err);
    if (status == MEDEA_OK) {
        const size_t count = data->chosen_count * groups.count;
        warn_of_infinities(all, data->chosen_count, groups.count, result);
        bool is_weighted = false;
        for (size_t i = 0; i < count; i++)
            is_weighted |= all[i].is_weighted;
        if (is_weighted)
            medea_note(result,
                       "The intervals differ in length, so each value is weighted by its own.");
        if (!options->by)
            tell_shapes(all, count, result);
        add_exact_table(all, count, options->by != NULL, result);
        add_readable_table(all, count, options->by != NULL, result);
    }
    if (status == MEDEA_OK && data->chosen_count > 1 && !options->by)
        status = correlate(data, options->spearman || result->wants_figures, &pool, result, err);
    medea_pool_release(&pool);
    return status;
}
