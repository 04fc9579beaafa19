#include "analysis/jobs/jobs.h"
#include "base/sort.h"
#include "base/text.h"

typedef struct {
    const medea_table *table;
    double *used; /* by job: processor seconds, 0 if unknown */
    double total;
    medea_pool pool;
} usage;

/* Adds the table `name` of the jobs and processor time of each value of `column`, heaviest first.
 */
static const medea_table *add_groups(usage *self, const char *column_name, const char *name,
                                     const char *title, medea_result *result)
{
    const medea_column *column = medea_table_find(self->table, column_name);
    const size_t count = column->words.count;
    double *jobs = medea_pool_take(&self->pool, count, sizeof *jobs);
    double *used = medea_pool_take(&self->pool, count, sizeof *used);
    size_t *order = medea_pool_take(&self->pool, count, sizeof *order);
    if (count == 0 || self->pool.failed)
        return NULL;
    for (size_t row = 0; row < self->table->row_count; row++) {
        if (column->codes[row] != MEDEA_NONE) {
            jobs[column->codes[row]]++;
            used[column->codes[row]] += self->used[row];
        }
    }
    medea_order_descending(self->total > 0 ? used : jobs, count, order);
    medea_table *table = medea_result_table(
        result, name, title, MEDEA_SHOW_DETAIL,
        medea_pool_format(&self->pool,
                          "%s:text jobs:int job_share:share processor_hours:real time_share:share",
                          column_name));
    for (const size_t *group = order; group < order + count; group++)
        MEDEA_ROW(table, medea_string(column->words.strings[*group]), medea_integer(jobs[*group]),
                  medea_real(jobs[*group] / (double)self->table->row_count),
                  medea_real(self->total > 0 ? used[*group] / 3600 : NAN),
                  medea_real(used[*group] / self->total));
    return table && !table->failed ? table : NULL;
}

static void report_users(usage *self, medea_result *result)
{
    const medea_table *users = add_groups(self, "user", "users", "Users", result);
    if (!users || users->row_count < 2 || self->total <= 0)
        return;
    const double *shares = medea_table_find(users, "time_share")->reals;
    double sum = 0;
    size_t count = 0;
    while (count < users->row_count && sum < 0.5)
        sum += shares[count++];
    medea_finding(result,
                  "%zu of the %s users account%s for %s of the processor time; the heaviest, user "
                  "%s, for %s.",
                  count, medea_show_number(users->row_count), count == 1 ? "s" : "",
                  medea_show_share(sum), medea_column_value(users->columns, 0).text,
                  medea_show_share(shares[0]));
}

static void report_outcomes(usage *self, medea_result *result)
{
    const medea_table *outcomes = add_groups(self, "status", "outcomes", "Outcomes", result);
    if (!outcomes || outcomes->row_count < 2 || self->total <= 0)
        return;
    medea_text text = {0};
    const size_t count = MEDEA_MIN(outcomes->row_count, 4);
    for (size_t row = 0; row < count; row++) {
        medea_text_add_separator(&text, row, count);
        medea_text_format(&text, "%s %s (%s%s)",
                          medea_show_share(medea_table_find(outcomes, "job_share")->reals[row]),
                          medea_column_value(outcomes->columns, row).text,
                          medea_show_share(medea_table_find(outcomes, "time_share")->reals[row]),
                          row ? "" : " of the processor time");
    }
    medea_finding(result, "By outcome, the jobs are %s.", medea_text_string(&text));
    medea_text_release(&text);
}

static void report_size(usage *self, medea_result *result)
{
    const medea_column *submit = medea_table_find(self->table, "submit_time");
    const size_t count = self->table->row_count,
                 users = medea_table_find(self->table, "user")->words.count;
    double first = NAN, last = NAN;
    for (size_t row = 0; row < count; row++) {
        first = fmin(first, medea_column_number(submit, row));
        last = fmax(last, medea_column_number(submit, row));
    }
    medea_text text = {0};
    medea_text_format(&text, "The log holds %s", medea_show_count(count, "job"));
    if (users > 0)
        medea_text_format(&text, " of %s", medea_show_count(users, "user"));
    if (last > first)
        medea_text_format(&text, ", submitted over %s", medea_show_seconds(last - first));
    medea_text_add(&text, ".");
    medea_sort(self->used, count);
    double heaviest = 0;
    for (size_t row = count - count / 100; row < count; row++)
        heaviest += self->used[row];
    if (self->total > 0)
        medea_text_format(&text, " %s used %s", count == 1 ? "It" : "They",
                          medea_show_count(self->total / 3600, "processor hour"));
    if (heaviest > 0)
        medea_text_format(&text, ", the largest 1%% of them %s of that",
                          medea_show_share(heaviest / self->total));
    medea_introduce(result, "%s%s", medea_text_string(&text), self->total > 0 ? "." : "");
    medea_text_release(&text);
    medea_result_value(result, "jobs", medea_integer(count), MEDEA_UNIT_NONE);
    medea_result_value(result, "processor_hours",
                       medea_real(self->total > 0 ? self->total / 3600 : NAN), MEDEA_UNIT_NONE);
}

medea_status medea_jobs_totals(const medea_dataset *jobs, medea_result *result, medea_error *err)
{
    usage self = {.table = jobs->table};
    const size_t count = self.table->row_count;
    const medea_column *run_time = medea_table_find(self.table, "run_time");
    const medea_column *processors = medea_table_find(self.table, "processors");
    double *used = medea_pool_take(&self.pool, count, sizeof *used);
    for (size_t row = 0; used && row < count; row++)
        self.total += used[row] =
            fmax(medea_column_number(run_time, row) * medea_column_number(processors, row), 0);
    self.used = medea_pool_copy(&self.pool, used, count, sizeof *used); /* to be sorted */
    if (self.used) {
        report_size(&self, result);
        self.used = used;
        report_users(&self, result);
        report_outcomes(&self, result);
    }
    return medea_pool_finish(&self.pool, MEDEA_OK, err);
}
