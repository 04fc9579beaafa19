#include "analysis/scaling/measured.h"
#include "analysis/profile/sums.h"
#include "base/progress.h"
#include "store/callpaths.h"
#include "store/runs.h"
#include <stdlib.h>

/* One location's part of one series. */
typedef struct {
    uint32_t series, process, location;
    double value;
} share;

static const medea_metric *find_metric(const medea_grid *grid, const char *name)
{
    for (size_t i = 0; i < grid->run_count; i++) {
        const uint32_t metric = medea_run_find_metric(grid->runs[i].run, name);
        if (metric != MEDEA_NONE)
            return &grid->runs[i].run->metrics[metric];
    }
    return NULL;
}

static medea_status fail_metric(const medea_run *run, const char *name, medea_error *err)
{
    medea_text known = {0};
    for (size_t i = 0; i < run->metric_count; i++)
        medea_text_format(&known, "%s%s", i ? ", " : "", run->metrics[i].name);
    medea_error_set(err, "no run has the metric '%s'; %s has %s", name, run->name,
                    medea_text_string(&known));
    medea_text_release(&known);
    return MEDEA_ERR_DATA;
}

/* The first is the one that is ranked: time, and visits only if there is nothing else. */
static medea_status choose_metrics(medea_measured *measured, const char *list, medea_error *err)
{
    const medea_grid *grid = &measured->space->grid;
    size_t count;
    const char **names = medea_split(&measured->pool, list, ',', &count);
    for (size_t i = 0; i < count; i++) {
        const medea_metric *metric = find_metric(grid, names[i]);
        if (!metric)
            return fail_metric(grid->runs->run, names[i], err);
        medea_run_add_metric(measured->merged, metric);
    }
    for (int rank = 0; count == 0 && rank < 3; rank++)
        for (size_t i = 0; i < grid->run_count; i++) {
            const medea_run *run = grid->runs[i].run;
            for (const medea_metric *metric = run->metrics;
                 metric < run->metrics + run->metric_count; metric++)
                if (medea_metric_adds_up(metric) &&
                    rank ==
                        (strcmp(metric->name, "time") != 0) + (strcmp(metric->name, "visits") == 0))
                    medea_run_add_metric(measured->merged, metric);
        }
    return MEDEA_OK;
}

static uint32_t find_series(medea_measured *measured, uint32_t callpath, uint32_t metric)
{
    const size_t runs = measured->space->grid.run_count;
    const uint64_t *place =
        medea_map_insert(&measured->places, medea_pair_key(callpath, metric), measured->count);
    if (!place || *place < measured->count)
        return place ? (uint32_t)*place : MEDEA_NONE;
    double *values = medea_pool_take(&measured->pool, runs, sizeof *values);
    if (!values || !medea_reserve(measured->series, measured->capacity, measured->count + 1))
        return MEDEA_NONE;
    for (size_t run = 0; run < runs; run++)
        values[run] = NAN;
    measured->series[measured->count] = (medea_measured_series){callpath, metric, .values = values};
    return (uint32_t)measured->count++;
}

/* One run on its way into the series. */
typedef struct {
    medea_measured *measured;
    const medea_run *run;
    bool inclusive;
    bool is_partial; /* it lists some measurements, and says nothing of the rest */
    uint32_t *callpaths, *metrics;
    bool *has_callees;
    bool *is_inclusive; /* by metric: asked for, or what the run's file states */
    bool *is_longest;   /* by location, among the threads of its process */
    share *shares;
    size_t count, capacity;
    medea_pool pool;
} intake;

static void align(intake *self, bool *implies_zero)
{
    const medea_run *run = self->run;
    medea_run *merged = self->measured->merged;
    for (size_t i = 0; i < run->callpath_count; i++) {
        const medea_callpath path = run->callpaths[i];
        if (path.parent != MEDEA_NONE)
            self->has_callees[path.parent] = true;
        self->callpaths[i] = medea_run_add_callpath(
            merged,
            (medea_callpath){path.parent == MEDEA_NONE ? MEDEA_NONE : self->callpaths[path.parent],
                             medea_run_add_region(merged, &run->regions[path.region]), 0});
    }
    for (size_t i = 0; i < run->metric_count; i++)
        self->is_inclusive[i] =
            self->inclusive ||
            medea_facts_find(&run->metadata,
                             medea_pool_format(&self->pool, "stated:%s", run->metrics[i].name));
    for (size_t i = 0; i < run->metric_count; i++)
        if ((self->metrics[i] = medea_run_find_metric(merged, run->metrics[i].name)) != MEDEA_NONE)
            implies_zero[self->metrics[i]] =
                !self->is_partial && medea_metric_adds_up(&run->metrics[i]);
}

static void add_share(intake *self, const medea_profile_cell *cell, uint32_t callpath, double value)
{
    if (isnan(value) || self->pool.failed)
        return;
    const uint32_t series = find_series(self->measured, callpath, self->metrics[cell->metric]);
    if (series == MEDEA_NONE || !medea_reserve(self->shares, self->capacity, self->count + 1))
        self->pool.failed = true;
    else
        self->shares[self->count++] =
            (share){series, self->run->locations[cell->location].process, cell->location, value};
}

/* In a partial profile, a caller without a value of its own was only named, and parts may overlap.
 */
static void add_cell(intake *self, const medea_profile_cell *cell)
{
    const medea_run *run = self->run;
    const medea_metric *metric = &run->metrics[cell->metric];
    const bool inclusive = self->is_inclusive[cell->metric];
    if (self->metrics[cell->metric] == MEDEA_NONE ||
        (self->is_partial && !inclusive && cell->exclusive == 0 &&
         self->has_callees[cell->callpath]))
        return;
    add_share(self, cell, self->callpaths[cell->callpath],
              inclusive ? cell->inclusive : cell->exclusive);
    const bool is_beside = strcmp(metric->unit, "s") == 0 &&
                           run->locations[cell->location].kind != MEDEA_LOCATION_THREAD;
    if (!self->is_partial && !is_beside && run->callpaths[cell->callpath].parent == MEDEA_NONE &&
        medea_metric_adds_up(metric))
        add_share(self, cell, MEDEA_NONE, cell->inclusive);
}

static int by_series(const void *first, const void *second)
{
    const share *a = first, *b = second;
    const uint64_t left = medea_pair_key(a->series, a->process),
                   right = medea_pair_key(b->series, b->process);
    return left != right ? (left > right) - (left < right)
                         : (a->location > b->location) - (a->location < b->location);
}

static double count_processes(intake *self)
{
    const medea_run *run = self->run;
    bool *counted = medea_pool_take(&self->pool, run->process_count, sizeof *counted);
    size_t count = 0;
    for (const medea_location *at = run->locations;
         counted && at < run->locations + run->location_count; at++)
        if (at->kind == MEDEA_LOCATION_THREAD && at->state != MEDEA_LOCATION_MISSING &&
            !counted[at->process]) {
            counted[at->process] = true;
            count++;
        }
    return (double)MEDEA_MAX(count, 1);
}

/* The value of the process whose shares begin at `*next`, which moves past them. */
static double process_value(const share **next, const share *end, const medea_metric *metric)
{
    const share *first = *next, *at = first;
    const bool adds_up = medea_metric_adds_up(metric);
    double (*const extreme)(double, double) = metric->kind == MEDEA_METRIC_MINIMUM ? fmin : fmax;
    double value = NAN;
    while (at < end && at->series == first->series && at->process == first->process) {
        double own = at->value;
        for (at++; at < end && at->series == first->series && at->location == at[-1].location; at++)
            own = adds_up ? own + at->value : extreme(own, at->value);
        value = adds_up && strcmp(metric->unit, "s") != 0 && !isnan(value) ? value + own
                                                                           : extreme(value, own);
    }
    *next = at;
    return value;
}

static void find_longest(intake *self, const medea_profile_cell *cells, size_t count)
{
    const medea_run *run = self->run;
    const uint32_t time = medea_run_find_metric(run, "time");
    double *lengths = medea_pool_take(&self->pool, run->location_count, sizeof *lengths);
    size_t *longest =
        medea_pool_take(&self->pool, run->process_count, sizeof *longest); /* from 1 */
    if (!lengths || !longest || self->is_partial || time == MEDEA_NONE)
        return;
    for (const medea_profile_cell *cell = cells; cell < cells + count; cell++)
        if (cell->metric == time && run->callpaths[cell->callpath].parent == MEDEA_NONE)
            lengths[cell->location] += cell->inclusive;
    for (size_t i = 0; i < run->location_count; i++) {
        size_t *known = &longest[run->locations[i].process];
        if (run->locations[i].kind == MEDEA_LOCATION_THREAD &&
            (!*known || lengths[i] > lengths[*known - 1]))
            *known = i + 1;
    }
    for (size_t i = 0; i < run->process_count; i++)
        if (longest[i])
            self->is_longest[longest[i] - 1] = true;
}

/* Threads overlap, so only the times of one of them add up to their process's. */
static void sum_shares(intake *self, size_t run)
{
    const double processes = count_processes(self);
    if (self->count == 0)
        return;
    qsort(self->shares, self->count, sizeof *self->shares, by_series);
    for (const share *at = self->shares, *end = at + self->count; at < end;) {
        const uint32_t number = at->series;
        medea_measured_series *series = &self->measured->series[number];
        const medea_metric *metric = &self->measured->merged->metrics[series->metric];
        const bool is_time = medea_metric_adds_up(metric) && strcmp(metric->unit, "s") == 0;
        double sum = 0, of_longest = 0;
        bool has_longest = false;
        for (const share *own = at; is_time && own < end && own->series == number; own++) {
            has_longest |= self->is_longest[own->location];
            of_longest += self->is_longest[own->location] ? own->value : 0;
        }
        while (at < end && at->series == number)
            sum += process_value(&at, end, metric);
        series->values[run] = (has_longest ? of_longest : sum) / processes;
        series->is_beside |= is_time && !has_longest && !self->is_partial;
    }
}

static medea_status load_run(medea_measured *measured, size_t number, bool inclusive,
                             medea_error *err)
{
    const medea_stored_run *stored = &measured->space->grid.runs[number];
    const medea_run *run = stored->run;
    intake self = {measured, run, inclusive,
                   .is_partial = medea_facts_find(&run->metadata, "partial_profile") != NULL};
    self.callpaths = medea_pool_take(&self.pool, run->callpath_count, sizeof *self.callpaths);
    self.has_callees = medea_pool_take(&self.pool, run->callpath_count, sizeof *self.has_callees);
    self.is_longest = medea_pool_take(&self.pool, run->location_count, sizeof *self.is_longest);
    self.metrics = medea_pool_take(&self.pool, run->metric_count, sizeof *self.metrics);
    self.is_inclusive = medea_pool_take(&self.pool, run->metric_count, sizeof(bool));
    bool *implies_zero =
        medea_pool_take(&measured->pool, measured->merged->metric_count, sizeof *implies_zero);
    measured->implies_zero[number] = implies_zero;
    medea_profile_cell *cells = NULL;
    size_t count = 0;
    medea_status status = self.pool.failed || !implies_zero
                              ? medea_fail_memory(err)
                              : medea_store_load_profile(stored->store, run, &cells, &count, err);
    if (status == MEDEA_OK) {
        align(&self, implies_zero);
        for (size_t i = 0; i < count; i++)
            add_cell(&self, &cells[i]);
        find_longest(&self, cells, count);
        sum_shares(&self, number);
    }
    if (status == MEDEA_OK && (self.pool.failed || measured->merged->pool.failed))
        status = medea_fail_memory(err);
    free(cells);
    free(self.shares);
    medea_pool_release(&self.pool);
    return status;
}

static void warn_of_missing_metrics(const medea_measured *measured, medea_result *result)
{
    const medea_grid *grid = &measured->space->grid;
    for (size_t metric = 0; metric < measured->merged->metric_count; metric++) {
        const char *name = measured->merged->metrics[metric].name;
        size_t lacking = 0;
        for (size_t i = 0; i < grid->run_count; i++)
            lacking += medea_run_find_metric(grid->runs[i].run, name) == MEDEA_NONE;
        if (lacking > 0)
            medea_warn(result,
                       "%s is missing in %zu of the %zu runs, and is modelled from the others",
                       name, lacking, grid->run_count);
    }
}

medea_status medea_measured_load(medea_measured *measured, const medea_space *space,
                                 const medea_scaling_options *options, medea_result *result,
                                 medea_error *err)
{
    const size_t runs = space->grid.run_count;
    measured->space = space;
    measured->merged = medea_run_create();
    measured->implies_zero = medea_pool_take(&measured->pool, runs, sizeof *measured->implies_zero);
    if (!measured->merged || !measured->implies_zero)
        return medea_fail_memory(err);
    medea_status status = choose_metrics(measured, options->metrics, err);
    for (size_t run = 0; status == MEDEA_OK && run < runs; run++)
        if ((status = medea_progress("reading profiles", (double)run / (double)runs, err)) ==
            MEDEA_OK)
            status = load_run(measured, run, options->inclusive, err);
    if (status != MEDEA_OK)
        return status;
    warn_of_missing_metrics(measured, result);
    measured->callpath_texts = medea_callpath_texts(measured->merged, &measured->pool);
    return measured->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
}

void medea_measured_release(medea_measured *measured)
{
    for (size_t i = 0; i < measured->count; i++)
        free(measured->series[i].formula);
    free(measured->series);
    medea_run_destroy(measured->merged);
    medea_map_release(&measured->places);
    medea_pool_release(&measured->pool);
}

double medea_measured_value(const medea_measured *measured, const medea_measured_series *series,
                            size_t run)
{
    return isnan(series->values[run]) && measured->implies_zero[run][series->metric]
               ? 0
               : series->values[run];
}

medea_status medea_measured_fit(const medea_measured *measured, const medea_measured_series *series,
                                medea_scaling_model *out, medea_error *err)
{
    const medea_grid *grid = &measured->space->grid;
    medea_scaling_point *points = calloc(grid->run_count, sizeof *points);
    if (!points)
        return medea_fail_memory(err);
    size_t count = 0;
    for (size_t side = 0; side < grid->side_count; side++)
        for (size_t i = 0; i < grid->sides[side].count; i++) {
            medea_space_point(measured->space, side, points[count].at);
            points[count].value =
                medea_measured_value(measured, series, grid->sides[side].first + i);
            count += !isnan(points[count].value);
        }
    const medea_status status = medea_scaling_fit(points, count, grid->factor_count, out, err);
    free(points);
    return status;
}

const char *medea_measured_region(const medea_measured *measured,
                                  const medea_measured_series *series)
{
    const medea_run *merged = measured->merged;
    return series->callpath == MEDEA_NONE
               ? "the whole program"
               : merged->regions[merged->callpaths[series->callpath].region].name;
}

medea_unit medea_measured_unit(const medea_measured *measured, const medea_measured_series *series)
{
    const char *unit = measured->merged->metrics[series->metric].unit;
    return strcmp(unit, "s") == 0       ? MEDEA_UNIT_SECONDS
           : strcmp(unit, "bytes") == 0 ? MEDEA_UNIT_BYTES
                                        : MEDEA_UNIT_NONE;
}
