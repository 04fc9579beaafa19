#include "analysis/distributions/distributions.h"
#include "analysis/distributions/contrasts.h"
#include "analysis/jobs/change.h"
#include "base/cdf_figure.h"
#include "base/groups.h"
#include "base/sort.h"
#include "base/text.h"
#include <string.h>

enum { DRAWN_GROUPS = 8, DRAWN_COLUMNS = 12, LISTED_GROUPS = 12 };

typedef struct {
    const medea_dataset *data;
    const medea_column *by;
    medea_groups groups;
    size_t baseline;
    const char **titles;          /* of each group */
    medea_linked_sample *samples; /* of each group, for each chosen column */
    bool is_of_jobs;
    medea_job_classes users;
    medea_contrast *contrasts;
    size_t contrast_count;
    medea_pool pool;
} comparison;

static medea_status find_baseline(medea_compared_groups *self, const medea_table *table,
                                  const char *name, medea_error *err)
{
    const medea_groups *groups = &self->groups;
    double number = NAN;
    medea_parse_real(name, strlen(name), &number);
    for (int loose = 0; loose < 2; loose++)
        for (self->baseline = 0; self->baseline < groups->count; self->baseline++) {
            const medea_group *group = &groups->items[self->baseline];
            if (loose ? !strcasecmp(group->name, name) || medea_value_number(group->value) == number
                      : !strcmp(group->name, name))
                return MEDEA_OK;
        }
    medea_text known = {0};
    for (size_t i = 0; i < MEDEA_MIN(groups->count, LISTED_GROUPS); i++)
        medea_text_format(&known, "%s%.60s", i ? ", " : "", groups->items[i].name);
    medea_error_set(err, "%s: column '%s' has no group '%s'; it has %s%s", table->name,
                    self->by->name, name, medea_text_string(&known),
                    groups->count > LISTED_GROUPS ? " and more" : "");
    medea_text_release(&known);
    return MEDEA_ERR_DATA;
}

medea_status medea_grouping_find(const medea_dataset *data,
                                 const medea_distribution_options *options, medea_pool *pool,
                                 medea_compared_groups *out, medea_error *err)
{
    const medea_table *table = data->table;
    medea_column *by = NULL;
    const medea_status status = medea_dataset_column(data, options->by, &by, err);
    if (status != MEDEA_OK)
        return status;
    *out = (medea_compared_groups){by, .groups = medea_groups_find(table, by, pool)};
    const size_t count = out->groups.count;
    if (pool->failed)
        return medea_fail_memory(err);
    if (count < 2)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s: a comparison needs two groups or more, but column '%s' has %s",
                          table->name, by->name, count ? "only one value" : "no values");
    if (count > MEDEA_MOST_COMPARED_GROUPS)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s: column '%s' has %zu different values, and at most %d groups can be "
                          "compared; choose some with --where",
                          table->name, by->name, count, MEDEA_MOST_COMPARED_GROUPS);
    return options->baseline ? find_baseline(out, table, options->baseline, err) : MEDEA_OK;
}

static void add_contrasts(comparison *self, const medea_column *column,
                          const medea_linked_sample *samples, medea_result *result)
{
    const size_t base = self->baseline;
    size_t empty = 0;
    if (samples[base].sorted.count == 0) {
        medea_warn(result, "%s is left out, as it has no values in the baseline, %s", column->name,
                   self->titles[base]);
        return;
    }
    for (size_t i = 0; i < self->groups.count; i++) {
        empty += samples[i].sorted.count == 0;
        if (i != base && samples[i].sorted.count > 0)
            self->contrasts[self->contrast_count++] =
                (medea_contrast){column->name,
                                 column->unit,
                                 self->groups.items[i].name,
                                 self->groups.items[base].name,
                                 self->titles[i],
                                 self->titles[base],
                                 samples[i],
                                 .baseline_sample = samples[base]};
    }
    if (empty > 0)
        medea_warn(result, "%s is not compared for %zu group%s without values", column->name, empty,
                   medea_plural(empty));
}

static void take_column(comparison *self, size_t index, medea_result *result)
{
    const medea_column *column = self->data->chosen[index];
    medea_linked_sample *samples = self->samples + index * self->groups.count;
    size_t missing = self->data->table->row_count - self->groups.ungrouped;
    double *values = medea_pool_take(&self->pool, self->is_of_jobs ? 0 : missing, sizeof *values);
    if (!values)
        return;
    for (size_t i = 0; i < self->groups.count; i++) {
        const medea_group *group = &self->groups.items[i];
        if (self->is_of_jobs) {
            samples[i] =
                medea_job_sample_of(self->data->table, group, column, &self->users, &self->pool);
        } else {
            samples[i].sorted =
                (medea_sorted_sample){values, medea_group_sorted_values(group, column, values)};
            values += samples[i].sorted.count;
        }
        missing -= samples[i].sorted.count;
    }
    add_contrasts(self, column, samples, result);
    if (missing > 0 && samples[self->baseline].sorted.count > 0)
        medea_warn(result, "%s: left out %s missing or infinite value%s", column->name,
                   medea_show_number(missing), medea_plural(missing));
}

static medea_status take_samples(comparison *self, medea_result *result, medea_error *err)
{
    const medea_dataset *data = self->data;
    const size_t count = self->groups.count, ungrouped = self->groups.ungrouped;
    self->titles = medea_pool_take(&self->pool, count, sizeof *self->titles);
    self->samples = medea_pool_take(&self->pool, count * data->chosen_count, sizeof *self->samples);
    self->contrasts =
        medea_pool_take(&self->pool, count * data->chosen_count, sizeof *self->contrasts);
    if (!self->titles || !self->samples || !self->contrasts)
        return medea_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        self->titles[i] =
            medea_pool_format(&self->pool, "%s %s", self->by->name, self->groups.items[i].name);
    if (ungrouped > 0)
        medea_warn(result, "left out %s with no %s", medea_show_count(ungrouped, data->noun),
                   self->by->name);
    self->is_of_jobs = medea_is_job_log(data->table);
    if (self->is_of_jobs)
        self->users = medea_job_classes_by(data->table, "user", &self->pool);
    for (size_t i = 0; i < data->chosen_count; i++)
        if (data->chosen[i] != self->by)
            take_column(self, i, result);
    if (self->pool.failed)
        return medea_fail_memory(err);
    if (self->contrast_count == 0)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s: nothing to compare, as no other column has numbers both in %s and "
                          "in another group",
                          data->table->name, self->titles[self->baseline]);
    return MEDEA_OK;
}

static void add_groups(const comparison *self, medea_result *result)
{
    medea_table *table = medea_result_table(
        result, "groups", "Groups", MEDEA_SHOW_DETAIL,
        "column:text group:text n:int min:real q1:real median:real q3:real max:real");
    for (size_t i = 0; i < self->data->chosen_count * self->groups.count; i++) {
        const medea_sorted_sample sample = self->samples[i].sorted;
        medea_value row[8] = {medea_string(self->data->chosen[i / self->groups.count]->name),
                              medea_string(self->groups.items[i % self->groups.count].name),
                              medea_integer(sample.count)};
        for (int quarter = 0; quarter <= 4; quarter++)
            row[3 + quarter] =
                medea_real(medea_quantile(sample.values, sample.count, quarter / 4.0));
        if (sample.count > 0)
            medea_table_append(table, row, MEDEA_COUNT(row));
    }
}

/* `order` lists the groups to draw. */
static void draw_column(comparison *self, size_t index, const size_t *order, size_t drawn,
                        medea_result *result)
{
    const medea_column *column = self->data->chosen[index];
    const medea_linked_sample *samples = self->samples + index * self->groups.count;
    bool log = false, negative = false;
    if (samples[self->baseline].sorted.count == 0)
        return;
    for (size_t i = 0; i < drawn; i++) {
        const medea_sorted_sample sample = samples[order[i]].sorted;
        log |= medea_suits_log_axis(sample.values, sample.count);
        negative |=
            sample.count > 0 && (sample.values[0] < 0 || sample.values[sample.count - 1] == 0);
    }
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){
            .name = medea_pool_format(&self->pool, "cdf_%s", column->name),
            .title = medea_pool_format(&self->pool, "%s by %s", column->name, self->by->name),
            .caption = medea_pool_format(&self->pool,
                                         "The share of each group up to each value: a curve "
                                         "further right has larger values.%s",
                                         drawn < self->groups.count
                                             ? " The baseline and the largest groups are drawn."
                                             : ""),
            .x = {column->name, column->unit, .log = log && !negative},
            .y = {medea_pool_format(&self->pool, "%ss", self->data->noun), MEDEA_UNIT_SHARE,
                  .from_zero = true},
            .small = self->data->chosen_count > 2});
    for (size_t i = 0; figure && i < drawn; i++)
        medea_figure_add_cdf(figure, samples[order[i]].sorted.values,
                             samples[order[i]].sorted.count,
                             self->by->type == MEDEA_TEXT ? self->groups.items[order[i]].name
                                                          : self->titles[order[i]],
                             (int)i);
}

static void add_figures(comparison *self, medea_result *result)
{
    const size_t count = self->groups.count;
    double *sizes = medea_pool_take(&self->pool, count, sizeof *sizes);
    size_t *order = medea_pool_take(&self->pool, count, sizeof *order);
    if (!sizes || !order)
        return;
    for (size_t i = 0; i < count; i++)
        sizes[i] = i == self->baseline    ? INFINITY
                   : count > DRAWN_GROUPS ? (double)self->groups.items[i].row_count
                                          : 0;
    medea_order_descending(sizes, count, order);
    for (size_t i = 0; i < MEDEA_MIN(self->data->chosen_count, DRAWN_COLUMNS); i++)
        draw_column(self, i, order, MEDEA_MIN(count, DRAWN_GROUPS), result);
}

medea_status medea_distributions_compare(const medea_dataset *data,
                                         const medea_distribution_options *options,
                                         medea_result *result, medea_error *err)
{
    comparison self = {.data = data};
    medea_compared_groups grouping = {0};
    medea_status status = medea_grouping_find(data, options, &self.pool, &grouping, err);
    self.by = grouping.by;
    self.groups = grouping.groups;
    self.baseline = grouping.baseline;
    if (status == MEDEA_OK)
        status = take_samples(&self, result, err);
    if (status == MEDEA_OK)
        status = medea_contrasts_measure(self.contrasts, self.contrast_count, options->seed, err);
    if (status == MEDEA_OK) {
        medea_contrasts_report(self.contrasts, self.contrast_count, result);
        medea_result_value(result, "baseline", medea_string(self.groups.items[self.baseline].name),
                           MEDEA_UNIT_NONE);
        add_groups(&self, result);
        add_figures(&self, result);
    }
    result->pool.failed |= self.pool.failed;
    medea_pool_release(&self.pool);
    return status;
}
