#include "ingest/extrap/experiment.h"
#include "base/progress.h"
#include "base/text.h"
#include "ingest/extrap/nesting.h"
#include "ingest/profile/sums.h"
#include <stdlib.h>

enum { MOST_RUNS = 100000 };

static bool same_point(const medea_experiment_point *a, const medea_experiment_point *b)
{
    for (size_t i = 0; i < MEDEA_MOST_EXPERIMENT_PARAMETERS; i++)
        if (a->coordinates[i] != b->coordinates[i])
            return false;
    return true;
}

uint32_t medea_experiment_add_point(medea_experiment *experiment,
                                    const medea_experiment_point *point)
{
    uint64_t hash = 0, bits;
    for (size_t i = 0; i < MEDEA_MOST_EXPERIMENT_PARAMETERS; i++) {
        memcpy(&bits, &point->coordinates[i], sizeof bits);
        hash = bits ? medea_mix(hash + bits + i) : hash;
    }
    for (const uint64_t *id;
         medea_reserve(experiment->points, experiment->point_capacity,
                       experiment->point_count + 1) &&
         (id = medea_map_insert(&experiment->point_hashes, hash, experiment->point_count));
         hash++) {
        if (*id == experiment->point_count)
            experiment->points[experiment->point_count++] = *point;
        if (same_point(&experiment->points[*id], point))
            return (uint32_t)*id;
    }
    experiment->failed = true;
    return MEDEA_NONE;
}

void medea_experiment_add(medea_experiment *experiment, medea_measurement measurement)
{
    if (isnan(measurement.value))
        experiment->unknown_values++;
    else if (measurement.callpath != MEDEA_NONE && measurement.metric != MEDEA_NONE &&
             medea_reserve(experiment->measurements, experiment->capacity, experiment->count + 1))
        experiment->measurements[experiment->count++] = measurement;
    else
        experiment->failed = true;
}

static bool is_repeated(const medea_measurement *a, const medea_measurement *b)
{
    return a->point == b->point && a->callpath == b->callpath && a->metric == b->metric;
}

/* Returns the number of runs, and sets where each point's runs begin; 0 without memory. */
static size_t number_repetitions(medea_experiment *experiment, size_t *first_run)
{
    medea_map series = {0}, seen = {0};
    size_t done = 0, runs = 0;
    for (uint64_t *count = NULL; done < experiment->count; done++) {
        medea_measurement *at = &experiment->measurements[done];
        if (done == 0 || !is_repeated(at - 1, at)) {
            const uint64_t *id =
                medea_map_insert(&series, medea_pair_key(at->callpath, at->metric), series.count);
            count =
                id ? medea_map_insert(&seen, medea_pair_key(at->point, (uint32_t)*id), 0) : NULL;
        }
        if (!count)
            break;
        at->repetition = (uint32_t)(*count)++;
        first_run[at->point] = MEDEA_MAX(first_run[at->point], *count);
    }
    for (size_t point = 0; point < experiment->point_count; point++) {
        const size_t own = first_run[point];
        first_run[point] = runs;
        runs += own;
    }
    medea_map_release(&series);
    medea_map_release(&seen);
    return done == experiment->count ? runs : 0;
}

/* A counting sort, which keeps the file's order within each run. */
static bool sort_by_run(medea_experiment *experiment, const size_t *first_run, size_t run_count,
                        medea_pool *pool)
{
    size_t *next = medea_pool_take(pool, run_count + 1, sizeof *next);
    medea_measurement *sorted = next ? calloc(experiment->count, sizeof *sorted) : NULL;
    if (!sorted)
        return false;
    const medea_measurement *begin = experiment->measurements, *end = begin + experiment->count;
    for (const medea_measurement *at = begin; at < end; at++)
        next[first_run[at->point] + at->repetition + 1]++;
    for (size_t run = 0; run < run_count; run++)
        next[run + 1] += next[run];
    for (const medea_measurement *at = begin; at < end; at++)
        sorted[next[first_run[at->point] + at->repetition]++] = *at;
    free(experiment->measurements);
    experiment->measurements = sorted;
    experiment->capacity = experiment->count;
    return true;
}

static uint32_t add_callpath(medea_run *run, const char *text)
{
    uint32_t callpath = MEDEA_NONE;
    for (const char *arrow; text; text = arrow ? arrow + 2 : NULL) {
        arrow = strstr(text, "->");
        while (arrow && medea_field_ends(medea_field_between(text, arrow), "operator"))
            arrow = strstr(arrow + 2, "->");
        const medea_field name =
            medea_field_trim(medea_field_between(text, arrow ? arrow : text + strlen(text)));
        callpath = medea_profile_call(
            run, callpath,
            medea_profile_region(run, name.length ? name : medea_field_of("<root>")));
    }
    return callpath;
}

static uint32_t add_metric(medea_run *run, const char *name, bool is_time)
{
    if (is_time)
        return medea_run_add_metric(run, &(medea_metric){.name = "time", .unit = "s"});
    return medea_run_add_metric(run, &(medea_metric){.name = *name ? name : "value", .unit = ""});
}

static medea_status begin_run(const medea_experiment *experiment, const medea_measurement *first,
                              medea_sink *sink, medea_run **run, medea_error *err)
{
    const double *coordinates = experiment->points[first->point].coordinates;
    const medea_names *names = &experiment->parameters;
    medea_text label = {0};
    for (size_t i = 0; i < names->count; i++)
        medea_text_format(&label, "%s=%s.", names->strings[i],
                          medea_real_text(coordinates[i]).text);
    medea_text_format(&label, "r%u", first->repetition + 1);
    const medea_status status =
        label.failed ? medea_fail_memory(err) : sink->begin_run(sink, label.data, run, err);
    medea_text_release(&label);
    if (status != MEDEA_OK)
        return status;
    for (size_t i = 0; i < names->count; i++)
        medea_run_set(*run, &(*run)->parameters, names->strings[i],
                      medea_real_text(coordinates[i]).text);
    medea_run_set(*run, &(*run)->metadata, "repetition",
                  medea_real_text(first->repetition + 1).text);
    medea_run_set(*run, &(*run)->metadata, "partial_profile", "yes");
    medea_profile_whole_program(*run);
    return MEDEA_OK;
}

static void add_warnings(const medea_experiment *experiment, medea_run *run)
{
    if (experiment->cut_line)
        medea_run_repair(run, "cut_off", 1,
                         "line %zu: the file is cut off; the whole measurements before were read",
                         experiment->cut_line);
    if (experiment->unknown_values)
        medea_run_repair(run, "bad_value", experiment->unknown_values,
                         "values that are not known were left out");
}

typedef struct {
    size_t times, all;
} value_counts;

/* A point's first repetition has a value of each series; later ones may have fewer. Comparisons are
 * by time if there is any, so then only that counts. */
static void mark_incomplete(medea_run *run, value_counts own, value_counts first)
{
    if (first.times ? own.times < first.times : own.all < first.all)
        medea_run_set(run, &run->metadata, "incomplete_repetition", "yes");
}

/* What giving the runs needs. The arrays are by region, and only there if regions nest. */
typedef struct {
    const medea_experiment *experiment;
    medea_nesting nesting;
    uint32_t *callpaths;
    double *inclusive, *exclusive;
    value_counts of_point;
} run_giver;

/* A region that is not measured has no call path, unless it is around one that is. */
static uint32_t add_nested(run_giver *self, medea_run *run, uint32_t region)
{
    if (region == MEDEA_NONE || self->callpaths[region] != MEDEA_NONE)
        return region == MEDEA_NONE ? MEDEA_NONE : self->callpaths[region];
    const char *name = self->experiment->callpaths.strings[region];
    const uint32_t outer = add_nested(self, run, self->nesting.parents[region]);
    return self->callpaths[region] = medea_profile_call(
               run, outer, medea_profile_region(run, medea_field_of(*name ? name : "<root>")));
}

/* The cells so far have the file's values as exclusive ones. */
static void divide_metric(run_giver *self, medea_run *run, medea_sums *sums,
                          const medea_measurement *first, uint32_t metric)
{
    const medea_names *regions = &self->experiment->callpaths;
    for (size_t i = 0; i < regions->count; i++)
        self->inclusive[i] = NAN;
    for (size_t i = 0; i < sums->count; i++)
        if (first[i].metric == metric)
            self->inclusive[first[i].callpath] = first[i].value;
    uint32_t own = MEDEA_NONE; /* the metric's number in the run */
    const uint32_t overlapping =
        medea_nesting_divide(&self->nesting, regions->count, self->inclusive, self->exclusive);
    for (size_t i = 0; i < sums->count; i++) {
        if (first[i].metric != metric)
            continue;
        own = sums->cells[i].metric;
        sums->cells[i].inclusive = first[i].value;
        sums->cells[i].exclusive = self->exclusive[first[i].callpath];
    }
    if (own != MEDEA_NONE)
        medea_run_set(run, &run->metadata,
                      medea_pool_format(&run->pool, "stated:%s", run->metrics[own].name),
                      "inclusive");
    if (overlapping != MEDEA_NONE)
        medea_run_repair(run, "overlap", 1,
                         "%s overlaps the regions listed before it, so its exclusive value is only "
                         "what they leave; the inclusive values are the file's",
                         regions->strings[overlapping]);
}

/* Gives the run that begins at `*next`, and moves that past it. */
static medea_status give_run(run_giver *self, const medea_measurement **next, medea_sink *sink,
                             medea_error *err)
{
    const medea_experiment *experiment = self->experiment;
    const bool nests = self->nesting.parents != NULL;
    const medea_measurement *first = *next, *at = first;
    const medea_measurement *end = experiment->measurements + experiment->count;
    medea_run *run;
    medea_status status = begin_run(experiment, first, sink, &run, err);
    if (status != MEDEA_OK)
        return status;
    if (first == experiment->measurements)
        add_warnings(experiment, run);
    medea_sums sums = {0};
    value_counts counts = {0};
    uint32_t callpath = MEDEA_NONE;
    for (size_t i = 0; nests && i < experiment->callpaths.count; i++)
        self->callpaths[i] = MEDEA_NONE;
    for (; at < end && at->point == first->point && at->repetition == first->repetition; at++) {
        if (at == first || at->callpath != at[-1].callpath)
            callpath = nests ? add_nested(self, run, at->callpath)
                             : add_callpath(run, experiment->callpaths.strings[at->callpath]);
        const char *metric = experiment->metrics.strings[at->metric];
        const bool is_time = strcasecmp(metric, "time") == 0;
        medea_sums_add(&sums, 0, callpath, add_metric(run, metric, is_time), NAN, at->value);
        counts.times += is_time;
        counts.all++;
    }
    if (first->repetition == 0)
        self->of_point = counts;
    mark_incomplete(run, counts, self->of_point);
    /* There is a cell for each value, unless two names differ only in letter case. */
    for (uint32_t i = 0; nests && sums.count == counts.all && i < experiment->metrics.count; i++)
        if (self->nesting.is_inclusive[i])
            divide_metric(self, run, &sums, first, i);
    *next = at;
    status = medea_sums_end_run(&sums, sink, err);
    medea_sums_release(&sums);
    return status;
}

medea_status medea_experiment_give(medea_experiment *experiment, const char *name, medea_sink *sink,
                                   medea_error *err)
{
    if (experiment->count == 0 && !experiment->failed)
        return medea_fail(err, MEDEA_ERR_DATA, "%s holds no whole measurement", name);
    medea_pool pool = {0};
    size_t *first_run = medea_pool_take(&pool, experiment->point_count, sizeof *first_run);
    const size_t runs =
        first_run && !experiment->failed ? number_repetitions(experiment, first_run) : 0;
    medea_status status = MEDEA_OK;
    if (runs > MOST_RUNS)
        status = medea_fail(err, MEDEA_ERR_DATA,
                            "%s: its points and repetitions make %zu runs, over the limit of %d",
                            name, runs, MOST_RUNS);
    else if (runs == 0 || !sort_by_run(experiment, first_run, runs, &pool))
        status = medea_fail_memory(err);
    const medea_measurement *next = experiment->measurements;
    const size_t count = experiment->callpaths.count;
    run_giver giver = {
        experiment, status == MEDEA_OK ? medea_nesting_find(experiment, &pool) : (medea_nesting){0},
        .callpaths = medea_pool_take(&pool, count, sizeof(uint32_t)),
        .inclusive = medea_pool_take(&pool, count, sizeof(double)),
        .exclusive = medea_pool_take(&pool, count, sizeof(double))};
    status = status == MEDEA_OK && pool.failed ? medea_fail_memory(err) : status;
    for (size_t run = 0; status == MEDEA_OK && run < runs; run++)
        if ((status = medea_progress("storing runs", (double)run / (double)runs, err)) == MEDEA_OK)
            status = give_run(&giver, &next, sink, err);
    medea_pool_release(&pool);
    return status;
}

void medea_experiment_release(medea_experiment *experiment)
{
    medea_names_release(&experiment->parameters);
    medea_names_release(&experiment->callpaths);
    medea_names_release(&experiment->metrics);
    medea_map_release(&experiment->point_hashes);
    medea_map_release(&experiment->indents);
    free(experiment->points);
    free(experiment->measurements);
}
