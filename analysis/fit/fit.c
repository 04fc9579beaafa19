#include "analysis/fit/fit.h"
#include "analysis/cluster/cluster.h"
#include "analysis/fit/subject.h"
#include "base/progress.h"
#include <string.h>

enum {
    DRAWN_SUBJECTS = 12,
    /* Work is counted in values drawn; a fit costs about as much as this many. */
    FIT_WORK = 1000,
    QUICK_WORK = 6000000
};

typedef struct {
    const medea_dataset *data;
    const medea_fit_options *options;
    medea_candidates candidates;
    medea_censoring censoring;
    const medea_column *by;
    medea_table *clusters; /* has `by`, if the groups were found here */
    medea_groups groups;
    medea_subject *subjects;
    size_t count;
    medea_pool pool;
} fitting;

static medea_status find_clusters(fitting *self, medea_result *result, medea_error *err)
{
    const size_t rows = self->data->table->row_count;
    const medea_cluster_options usual = {.seed = self->options->seed};
    medea_clustering clustering = {0};
    const medea_status status = medea_cluster(self->data, &usual, NULL, &clustering, err);
    if (status != MEDEA_OK)
        return status;
    self->clusters = medea_table_create("clusters", "cluster:id");
    for (size_t row = 0; row < rows; row++)
        MEDEA_ROW(self->clusters, clustering.labels[row] == MEDEA_NONE
                                      ? medea_null()
                                      : medea_integer(clustering.labels[row]));
    medea_note(result, "`cluster` with the same columns and seed describes %s.",
               clustering.k == 1 ? "the one cluster found" : "these clusters");
    medea_clustering_release(&clustering);
    return self->clusters && !self->clusters->failed ? MEDEA_OK : medea_fail_memory(err);
}

static medea_status find_groups(fitting *self, medea_result *result, medea_error *err)
{
    const medea_table *table = self->data->table;
    const char *name = self->options->by;
    medea_column *by = NULL;
    const medea_status status = strcmp(name, "cluster") == 0 && !medea_table_find(table, name)
                                    ? find_clusters(self, result, err)
                                    : medea_dataset_column(self->data, name, &by, err);
    if (status != MEDEA_OK)
        return status;
    self->by = by = by ? by : self->clusters->columns;
    self->groups = medea_groups_find(table, by, &self->pool);
    const size_t count = self->groups.count, ungrouped = self->groups.ungrouped;
    if (self->pool.failed)
        return medea_fail_memory(err);
    if (count == 0 || count > MEDEA_MOST_FITTED_GROUPS)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s: column '%s' has %zu different values, but 1 to %d groups can be "
                          "fitted",
                          table->name, by->name, count, MEDEA_MOST_FITTED_GROUPS);
    if (ungrouped > 0)
        medea_warn(result, "left out %s with no %s", medea_show_count(ungrouped, self->data->noun),
                   by->name);
    return MEDEA_OK;
}

static void add_subjects(fitting *self, const medea_column *column)
{
    if (column == self->by || column == self->censoring.flags || column == self->censoring.limits)
        return;
    if (!self->by)
        self->subjects[self->count++] = (medea_subject){column, .title = column->name};
    for (size_t i = 0; self->by && i < self->groups.count; i++)
        self->subjects[self->count++] =
            (medea_subject){column, &self->groups.items[i],
                            .title = medea_pool_format(&self->pool, "%s of %s %s", column->name,
                                                       self->by->name, self->groups.items[i].name)};
}

static medea_status load_subjects(fitting *self, medea_error *err)
{
    const medea_dataset *data = self->data;
    self->subjects = medea_pool_take(
        &self->pool, data->chosen_count * MEDEA_MAX(self->groups.count, 1), sizeof *self->subjects);
    for (size_t i = 0; self->subjects && i < data->chosen_count; i++)
        add_subjects(self, data->chosen[i]);
    bool failed = self->pool.failed;
#pragma omp parallel for schedule(dynamic) reduction(|| : failed) if (self->count > 1)
    for (size_t i = 0; i < self->count; i++)
        failed |= !medea_subject_load(&self->subjects[i], data->table->row_count, &self->censoring,
                                      &self->candidates, self->options->quick);
    return failed ? medea_fail_memory(err) : MEDEA_OK;
}

static medea_status fit_subjects(fitting *self, medea_error *err)
{
    const size_t each = self->candidates.count, tasks = self->count * each;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < tasks; i++) {
        medea_subject *subject = &self->subjects[i / each];
        const size_t index = each - 1 - i % each; /* the mixtures, which take longest, first */
        if (index >= subject->fit_count ||
            medea_progress("fitting", (double)i / (double)tasks, NULL) != MEDEA_OK)
            continue;
        const medea_candidate candidate = subject->tried.items[index];
        subject->fits[index] = medea_fit_sample(
            candidate, medea_subject_sample(subject, candidate.family), self->options->quick);
    }
    const medea_status status = medea_progress("fitting", 1, err);
    for (size_t i = 0; status == MEDEA_OK && i < self->count; i++)
        medea_subject_rank(&self->subjects[i]);
    return status;
}

static medea_status check_something_fits(const fitting *self, medea_error *err)
{
    const char *name = self->data->table->name;
    if (self->count == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "%s has no other column of numbers to fit", name);
    for (size_t i = 0; i < self->count; i++)
        if (!self->subjects[i].failure)
            return MEDEA_OK;
    const medea_subject *first = self->subjects;
    if (first->fit_count > 0)
        return medea_fail(err, MEDEA_ERR_DATA, "%s: the %s family cannot be fitted to %s: %s", name,
                          first->fits->distribution.family->title, first->title, first->failure);
    return medea_fail(err, MEDEA_ERR_DATA, "%s: no distribution can be fitted to %s: %s", name,
                      first->title, first->failure);
}

typedef struct {
    size_t replicates, fits; /* for so many of each subject's best */
} bootstrap_plan;

static size_t work_of(const fitting *self, bootstrap_plan plan)
{
    size_t work = 0;
    for (const medea_subject *at = self->subjects; at < self->subjects + self->count; at++)
        for (size_t i = 0; at->censored == 0 && i < MEDEA_MIN(plan.fits, at->success_count); i++) {
            const size_t parts = at->fits[i].distribution.components;
            work += plan.replicates * (at->count + FIT_WORK * parts * parts);
        }
    return work;
}

static bootstrap_plan plan_bootstrap(const fitting *self)
{
    static const bootstrap_plan plans[] = {{999, SIZE_MAX}, {199, SIZE_MAX}, {199, 3}, {199, 1}};
    const int64_t asked = self->options->bootstrap;
    if (asked > 0)
        return (bootstrap_plan){(size_t)asked, SIZE_MAX};
    for (size_t i = 0; asked == 0 && !self->options->quick && i < MEDEA_COUNT(plans); i++)
        if (work_of(self, plans[i]) <= QUICK_WORK)
            return plans[i];
    return (bootstrap_plan){0, 0};
}

static medea_status bootstrap(fitting *self, medea_result *result, medea_error *err)
{
    const bootstrap_plan plan = plan_bootstrap(self);
    medea_status status = MEDEA_OK;
    for (medea_subject *at = self->subjects; at < self->subjects + self->count; at++) {
        if (at->censored > 0 && self->options->bootstrap > 0)
            medea_warn(result, "censored samples are not bootstrapped, and have no p-value");
        at->replicates = at->censored ? 0 : plan.replicates;
        const size_t count = at->replicates ? MEDEA_MIN(plan.fits, at->success_count) : 0;
        for (medea_fitted *fit = at->fits; status == MEDEA_OK && fit < at->fits + count; fit++)
            status =
                medea_fit_bootstrap(fit, medea_subject_sample(at, fit->distribution.family)->count,
                                    plan.replicates, self->options->seed, err);
    }
    if (plan.replicates > 0)
        medea_result_value(result, "replicates", medea_integer(plan.replicates), MEDEA_UNIT_NONE);
    if (plan.fits != SIZE_MAX && self->options->bootstrap == 0 && !self->options->quick)
        medea_note(result, "p-values that would take a while are left out; --bootstrap 199 gives "
                           "them all.");
    return status;
}

/* A job killed at its limit says only that it needed longer. */
static void point_out_time_limits(const fitting *self, medea_result *result)
{
    const medea_table *table = self->data->table;
    const medea_column *times = medea_table_find(table, "run_time");
    const medea_column *limits = medea_table_find(table, "requested_time");
    bool fitted = false;
    for (size_t i = 0; i < self->count; i++)
        fitted |= self->subjects[i].column == times;
    if (!fitted || !limits || self->options->limit || self->options->censored)
        return;
    size_t killed = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        const double limit = medea_column_number(limits, row);
        killed += limit > 0 && times->reals[row] >= limit;
    }
    if (killed > 0 && killed >= table->row_count / 200)
        medea_finding(result,
                      "%s of the %ss ran to their time limit, and would have needed longer. "
                      "`fit --limit requested_time` takes their run times as censored.",
                      medea_show_share((double)killed / (double)table->row_count),
                      self->data->noun);
}

static void report(const fitting *self, medea_result *result)
{
    medea_subjects_explain(self->subjects, self->count, self->data, result);
    point_out_time_limits(self, result);
    medea_subjects_tabulate(self->subjects, self->count, self->options->quick, result);
    size_t drawn = 0;
    for (size_t i = 0; result->wants_figures && i < self->count; i++)
        if (!self->subjects[i].failure && drawn++ < DRAWN_SUBJECTS)
            medea_subject_draw(&self->subjects[i], self->data->noun,
                               self->options->quick || self->by, result);
    if (drawn > DRAWN_SUBJECTS)
        medea_note(result, "The first %d of %zu samples are drawn.", DRAWN_SUBJECTS, drawn);
}

medea_status medea_fit(const medea_dataset *data, const medea_fit_options *options,
                       medea_result *result, medea_error *err)
{
    fitting self = {data, options, .by = NULL};
    medea_status status =
        medea_candidates_read(options->families, options->quick, &self.candidates, err);
    if (status == MEDEA_OK)
        status = medea_censoring_find(data, options, &self.censoring, err);
    if (status == MEDEA_OK && options->by)
        status = find_groups(&self, result, err);
    if (status == MEDEA_OK)
        status = load_subjects(&self, err);
    if (status == MEDEA_OK)
        status = fit_subjects(&self, err);
    if (status == MEDEA_OK)
        status = check_something_fits(&self, err);
    if (status == MEDEA_OK)
        status = bootstrap(&self, result, err);
    if (status == MEDEA_OK)
        report(&self, result);
    for (size_t i = 0; i < self.count; i++)
        medea_subject_release(&self.subjects[i]);
    medea_table_destroy(self.clusters);
    medea_pool_release(&self.pool);
    return status;
}
