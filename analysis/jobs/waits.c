/* Who waits, and for what. */
#include "analysis/jobs/jobs.h"
#include "analysis/jobs/service.h"
#include "base/sort.h"
#include <string.h>

enum { LEAST_COMPARED = 20, MOST_BARS = 12 };

/* A class is named as the worst served only if it has one job in so many. */
enum { JOBS_PER_COMPARED = 200 };

typedef struct {
    const medea_table *jobs;
    medea_job_outcomes outcomes;
    medea_job_service all;
    double hold; /* the mean wait for a dependency; NaN if the log does not tell */
    medea_table *table;
    medea_pool pool;
} waiting;

static void draw(const medea_table *table, size_t first, const char *name, const char *label,
                 medea_result *result)
{
    const size_t count = MEDEA_MIN(table->row_count - first, (size_t)MOST_BARS);
    const char *names[MOST_BARS];
    if (count < 2)
        return;
    for (size_t i = 0; i < count; i++)
        names[i] = medea_table_value(table, "class", first + i).text;
    medea_figure *figure = medea_result_figure(
        result, &(medea_figure){.name = name,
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

/* Adds a row for each class, and returns the first. Named classes go by their total wait. */
static size_t add_classes(waiting *self, const char *by, bool is_named)
{
    const size_t first = self->table->row_count;
    const medea_job_classes classes = medea_job_classes_by(self->jobs, by, &self->pool);
    const medea_job_service *services =
        medea_job_service_by(&self->outcomes, &classes, &self->pool);
    const double *holds = medea_job_holds_by(self->jobs, &classes, &self->pool);
    double *totals = medea_pool_take(&self->pool, classes.count, sizeof *totals);
    size_t *order = medea_pool_take(&self->pool, classes.count, sizeof *order);
    if (!services || !holds || !totals || !order || (is_named && classes.count < 2))
        return first;
    if (first == 0 && classes.count > 0) {
        self->all = services[0];
        self->hold = holds[0];
    }
    for (size_t i = 0; is_named && i < classes.count; i++)
        totals[i] = services[i].mean_wait * (double)services[i].jobs;
    medea_order_descending(totals, classes.count, order);
    for (const size_t *i = order; i < order + classes.count; i++) {
        const medea_job_service *service = &services[*i];
        if (service->jobs > 0)
            MEDEA_ROW(self->table, medea_string(by), medea_string(classes.names[*i]),
                      medea_integer(service->jobs), medea_real(service->median_wait),
                      medea_real(service->mean_wait), medea_real(service->p95_wait),
                      medea_real(service->median_slowdown), medea_real(service->mean_slowdown),
                      medea_real(holds[*i]), medea_real(service->mean_wait - holds[*i]));
    }
    return first;
}

/* The row of the class with the longest median wait among rows [first, end), or 0. */
static size_t worst_class(const waiting *self, size_t first, size_t end)
{
    const double *medians = medea_table_find(self->table, "median_wait")->reals;
    const int64_t *sizes = medea_table_find(self->table, "jobs")->integers;
    size_t worst = 0;
    for (size_t row = first; row < end; row++)
        if (sizes[row] >= MEDEA_MAX(LEAST_COMPARED, sizes[0] / JOBS_PER_COMPARED) &&
            medians[row] > medians[worst])
            worst = row;
    return worst;
}

/* "of 65 to 256 processors", "that run over 6 h", "of user 17". */
static const char *class_in_words(const medea_table *table, size_t row, medea_pool *pool)
{
    const char *by = medea_table_value(table, "by", row).text,
               *name = medea_table_value(table, "class", row).text;
    if (strcmp(by, "processors") == 0)
        return medea_pool_format(pool, "of %s processor%s", name,
                                 strcmp(name, "1") == 0 ? "" : "s");
    return strcmp(by, "run_time") == 0 ? medea_pool_format(pool, "that run %s", name)
                                       : medea_pool_format(pool, "of %s %s", by, name);
}

static void tell_worst(const waiting *self, size_t row, bool is_user, medea_result *result)
{
    const medea_table *table = self->table;
    if (row == 0)
        return;
    const char *by = medea_table_value(table, "by", row).text;
    const char *sentence = medea_pool_format(
        &result->pool, "%s the %s jobs %s wait longest: a median of %s, against %s for all jobs.",
        is_user ? "Among users," : "Among classes of job,",
        medea_show_number(medea_table_value(table, "jobs", row).integer),
        class_in_words(table, row, &result->pool),
        medea_show_seconds(medea_table_value(table, "median_wait", row).real),
        medea_show_seconds(self->all.median_wait));
    if (is_user)
        medea_finding(result, "%s", sentence);
    else
        medea_lead(result,
                   &(medea_lead_facts){.figure = strcmp(by, "run_time") == 0 ? "wait_by_length"
                                                 : strcmp(by, "partition") == 0
                                                     ? "wait_by_partition"
                                                     : "wait_by_size"},
                   "%s", sentence);
}

static void report(const waiting *self, size_t first_user, medea_result *result)
{
    const medea_job_service *all = &self->all;
    medea_headline(result,
                   "Half of the jobs waited %s or less, and 5%% over %s. The median slowdown is "
                   "%s, and the mean %s.",
                   medea_show_seconds(all->median_wait), medea_show_seconds(all->p95_wait),
                   medea_show_number(round(10 * all->median_slowdown) / 10),
                   medea_show_number(round(10 * all->mean_slowdown) / 10));
    if (!isnan(self->hold) && all->mean_wait > 0) {
        medea_finding(result,
                      "Of the mean wait of %s, %s was for a dependency, a hold or a begin time, "
                      "and %s for the machine.",
                      medea_show_seconds(all->mean_wait), medea_show_seconds(self->hold),
                      medea_show_seconds(all->mean_wait - self->hold));
        medea_result_value(result, "dependency_wait", medea_real(self->hold), MEDEA_UNIT_SECONDS);
        medea_result_value(result, "machine_wait", medea_real(all->mean_wait - self->hold),
                           MEDEA_UNIT_SECONDS);
    }
    tell_worst(self, worst_class(self, 1, first_user), false, result);
    tell_worst(self, worst_class(self, first_user, self->table->row_count), true, result);
    medea_note(
        result,
        "Slowdown is (wait + run time) / run time, with run times under 10 s counted as 10 s.");
}

static medea_status add_all(waiting *self, medea_result *result, medea_error *err)
{
    add_classes(self, "all", false);
    if (self->table->row_count == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "the log gives no wait times");
    draw(self->table, add_classes(self, "processors", false), "wait_by_size", "processors", result);
    draw(self->table, add_classes(self, "run_time", false), "wait_by_length", "run time", result);
    add_classes(self, "queue", true);
    draw(self->table, add_classes(self, "partition", true), "wait_by_partition", "partition",
         result);
    const size_t first_user = add_classes(self, "user", true);
    draw(self->table, first_user, "wait_by_user", "user", result);
    if (!self->table->failed)
        report(self, first_user, result);
    return MEDEA_OK;
}

medea_status medea_jobs_waits(const medea_dataset *jobs, medea_result *result, medea_error *err)
{
    waiting self = {.jobs = jobs->table};
    self.outcomes = (medea_job_outcomes){medea_job_numbers(self.jobs, "wait_time", &self.pool),
                                         medea_job_numbers(self.jobs, "run_time", &self.pool),
                                         medea_job_numbers(self.jobs, "processors", &self.pool),
                                         self.jobs->row_count};
    self.table = medea_result_table(
        result, "job_classes", "Waits by class of job", MEDEA_SHOW_HEAD,
        "by:text class:text jobs:int median_wait:seconds mean_wait:seconds p95_wait:seconds "
        "median_slowdown:real mean_slowdown:real dependency_wait:seconds machine_wait:seconds");
    const medea_status status =
        self.pool.failed || !self.table ? medea_fail_memory(err) : add_all(&self, result, err);
    return medea_pool_finish(&self.pool, status, err);
}
