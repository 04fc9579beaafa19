/* Bounded slowdown is max(1, (wait + run) / max(run, 10 s)), so that jobs of a second do not rule.
 */
#include "analysis/jobs/jobs.h"
#include "base/sort.h"
#include <string.h>

enum { SIZE_CLASSES = 12, LENGTH_CLASSES = 5, LEAST_COMPARED = 20 };

static const char *const length_names[LENGTH_CLASSES] = {"under 1 min", "1 to 10 min",
                                                         "10 min to 1 h", "1 to 6 h", "over 6 h"};

typedef struct {
    const medea_table *jobs;
    double *waits, *slowdowns; /* by job; NaN where unknown */
    uint32_t *classes;
    medea_table *table;
    medea_pool pool;
} waiting;

/* Classes of 1, 2-4, 5-16... processors. */
static uint32_t size_class(double processors)
{
    uint32_t class = 0;
    while (class + 1 < SIZE_CLASSES && processors > (double)(1U << 2 * class))
        class ++;
    return processors > 0 ? class : MEDEA_NONE;
}

static uint32_t length_class(double seconds)
{
    return isnan(seconds) ? MEDEA_NONE
                          : (uint32_t)((seconds >= 60) + (seconds >= 600) + (seconds >= 3600) +
                                       (seconds > 21600));
}

/* The known values of each class, sorted, one class after the other; `starts` has count + 1 items.
 */
static double *group(waiting *self, const double *values, size_t count, size_t **starts)
{
    const size_t rows = self->jobs->row_count;
    size_t *next = medea_pool_take(&self->pool, count + 2, sizeof *next);
    double *grouped = medea_pool_take(&self->pool, rows, sizeof *grouped);
    if (!next || !grouped)
        return NULL;
    for (size_t row = 0; row < rows; row++)
        if (self->classes[row] != MEDEA_NONE && !isnan(values[row]))
            next[self->classes[row] + 2]++;
    for (size_t class = 2; class < count + 2; class ++)
        next[class] += next[class - 1];
    for (size_t row = 0; row < rows; row++)
        if (self->classes[row] != MEDEA_NONE && !isnan(values[row]))
            grouped[next[self->classes[row] + 1]++] = values[row];
    for (size_t class = 0; class < count; class ++)
        medea_sort(grouped + next[class], next[class + 1] - next[class]);
    *starts = next;
    return grouped;
}

static double mean(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

static void add_classes(waiting *self, const char *by, const char *const *names, size_t count)
{
    size_t *wait_starts = NULL, *slowdown_starts = NULL;
    const double *waits = group(self, self->waits, count, &wait_starts);
    const double *slowdowns = group(self, self->slowdowns, count, &slowdown_starts);
    for (size_t class = 0; waits && slowdowns && class < count; class ++) {
        const double *wait = waits + wait_starts[class],
                     *slowdown = slowdowns + slowdown_starts[class];
        const size_t size = wait_starts[class + 1] - wait_starts[class];
        const size_t ran = slowdown_starts[class + 1] - slowdown_starts[class];
        if (size > 0)
            MEDEA_ROW(self->table, medea_string(by), medea_string(names[class]),
                      medea_integer(size), medea_real(medea_quantile(wait, size, 0.5)),
                      medea_real(mean(wait, size)), medea_real(medea_quantile(wait, size, 0.95)),
                      medea_real(medea_quantile(slowdown, ran, 0.5)),
                      medea_real(mean(slowdown, ran)));
    }
}

static void draw(const medea_table *table, size_t first, const char *name, const char *label,
                 medea_result *result)
{
    const size_t count = table->row_count - first;
    const char *names[SIZE_CLASSES];
    for (size_t i = 0; i < count; i++)
        names[i] = medea_column_value(medea_table_find(table, "class"), first + i).text;
    medea_figure *figure =
        count < 2
            ? NULL
            : medea_result_figure(
                  result,
                  &(medea_figure){.name = name,
                                  .title = medea_pool_format(&result->pool, "Wait by %s", label),
                                  .small = true,
                                  .x = {"wait", MEDEA_UNIT_SECONDS, .from_zero = true},
                                  .y = {label, .categories = names, .category_count = count}});
    medea_figure_add(figure,
                     &(medea_layer){MEDEA_MARK_BARS, "median", 0, .count = count,
                                    .y = medea_table_find(table, "median_wait")->reals + first});
    medea_figure_add(figure,
                     &(medea_layer){MEDEA_MARK_BARS, "mean", 1, .count = count,
                                    .y = medea_table_find(table, "mean_wait")->reals + first});
}

static void add_sizes_and_lengths(waiting *self, medea_result *result)
{
    const char *size_names[SIZE_CLASSES] = {"1"};
    for (unsigned class = 1; class < SIZE_CLASSES; class ++)
        size_names[class] = medea_pool_format(
            &self->pool, "%s to %s", medea_show_number((1U << 2 * (class - 1)) + 1),
            class + 1 < SIZE_CLASSES ? medea_show_number(1U << 2 * class) : "any");
    const medea_column *processors = medea_table_find(self->jobs, "processors");
    const medea_column *run_time = medea_table_find(self->jobs, "run_time");
    size_t first = self->table->row_count;
    for (size_t row = 0; row < self->jobs->row_count; row++)
        self->classes[row] = size_class(medea_column_number(processors, row));
    add_classes(self, "processors", size_names, SIZE_CLASSES);
    draw(self->table, first, "wait_by_size", "processors", result);
    first = self->table->row_count;
    for (size_t row = 0; row < self->jobs->row_count; row++)
        self->classes[row] = length_class(medea_column_number(run_time, row));
    add_classes(self, "run_time", length_names, LENGTH_CLASSES);
    draw(self->table, first, "wait_by_length", "run time", result);
}

static void add_named_classes(waiting *self, const char *name)
{
    const medea_column *column = medea_table_find(self->jobs, name);
    if (column->words.count < 2)
        return;
    memcpy(self->classes, column->codes, self->jobs->row_count * sizeof *self->classes);
    add_classes(self, name, column->words.strings, column->words.count);
}

static void report(const medea_table *table, medea_result *result)
{
    const double *medians = medea_table_find(table, "median_wait")->reals;
    const int64_t *sizes = medea_table_find(table, "jobs")->integers;
    medea_headline(
        result,
        "Half of the jobs waited %s or less, and 5%% over %s. The median slowdown is %s, and the "
        "mean %s.",
        medea_show_seconds(medians[0]),
        medea_show_seconds(medea_table_find(table, "p95_wait")->reals[0]),
        medea_show_number(round(10 * medea_table_find(table, "median_slowdown")->reals[0]) / 10),
        medea_show_number(round(10 * medea_table_find(table, "mean_slowdown")->reals[0]) / 10));
    size_t worst = 0;
    for (size_t row = 1; row < table->row_count; row++)
        if (sizes[row] >= MEDEA_MAX(LEAST_COMPARED, sizes[0] / 200) &&
            medians[row] > medians[worst])
            worst = row;
    if (worst > 0)
        medea_finding(result, "The class that waits longest is %s %s: a median of %s over %s jobs.",
                      medea_column_value(&table->columns[0], worst).text,
                      medea_column_value(&table->columns[1], worst).text,
                      medea_show_seconds(medians[worst]), medea_show_number(sizes[worst]));
    medea_note(
        result,
        "Slowdown is (wait + run time) / run time, with run times under 10 s counted as 10 s.");
}

medea_status medea_jobs_waits(const medea_dataset *jobs, medea_result *result, medea_error *err)
{
    waiting self = {.jobs = jobs->table};
    const size_t count = jobs->table->row_count;
    const medea_column *wait = medea_table_find(self.jobs, "wait_time"),
                       *run_time = medea_table_find(self.jobs, "run_time");
    self.waits = medea_pool_take(&self.pool, count, sizeof *self.waits);
    self.slowdowns = medea_pool_take(&self.pool, count, sizeof *self.slowdowns);
    self.classes = medea_pool_take(&self.pool, count, sizeof *self.classes);
    self.table =
        medea_result_table(result, "job_classes", "Waits by class of job", MEDEA_SHOW_HEAD,
                           "by:text class:text jobs:int median_wait:seconds mean_wait:seconds "
                           "p95_wait:seconds median_slowdown:real mean_slowdown:real");
    medea_status status = self.pool.failed || !self.table ? medea_fail_memory(err) : MEDEA_OK;
    if (status != MEDEA_OK)
        goto done;
    for (size_t row = 0; row < count; row++) {
        const double seconds = medea_column_number(run_time, row);
        self.waits[row] = medea_column_number(wait, row);
        const double slowdown = (self.waits[row] + seconds) / fmax(seconds, 10);
        self.slowdowns[row] = slowdown < 1 ? 1 : slowdown;
    }
    add_classes(&self, "all", (const char *[]){"all"}, 1);
    if (self.table->row_count == 0) {
        status = medea_fail(err, MEDEA_ERR_DATA, "the log gives no wait times");
        goto done;
    }
    add_sizes_and_lengths(&self, result);
    add_named_classes(&self, "queue");
    add_named_classes(&self, "partition");
    report(self.table, result);
done:
    if (self.pool.failed)
        status = medea_fail_memory(err);
    medea_pool_release(&self.pool);
    return status;
}
