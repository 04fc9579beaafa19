#include "analysis/dynamics/history.h"
#include "analysis/profile/sums.h"
#include "base/sort.h"
#include "store/callpaths.h"
#include "store/runs.h"
#include "store/window.h"
#include <stdlib.h>
#include <string.h>

/* A region is rare if no location visits it in one of this many iterations. */
enum { RARE_INTERVAL = 16, MOST_RARE_KEPT = 48 };

static void find_alike(medea_history *self)
{
    medea_map first = {0};
    for (uint32_t i = 0; !self->pool.failed && i < self->run->callpath_count; i++) {
        const medea_callpath *path = &self->run->callpaths[i];
        const uint32_t parent = path->parent == MEDEA_NONE ? MEDEA_NONE : self->alike[path->parent];
        if (self->is_folded[path->region]) {
            self->alike[i] = parent;
            continue;
        }
        const uint64_t *found = medea_map_insert(&first, medea_pair_key(parent, path->region), i);
        if (found && *found == i && path->parent != MEDEA_NONE &&
            self->is_folded[self->run->callpaths[path->parent].region])
            self->paths[i] = medea_pool_format(
                &self->pool, "%s%s%s", parent == MEDEA_NONE ? "" : self->paths[parent],
                parent == MEDEA_NONE ? "" : "/", self->run->regions[path->region].name);
        self->pool.failed |= !found;
        self->alike[i] = found ? (uint32_t)*found : i;
    }
    medea_map_release(&first);
}

medea_status medea_history_start(medea_history *history, const char *rules, medea_error *err)
{
    const medea_run *run = history->run;
    history->paths = medea_callpath_texts(run, &history->pool);
    history->alike = medea_pool_take(&history->pool, run->callpath_count, sizeof *history->alike);
    history->is_folded = medea_pool_take(&history->pool, run->region_count, sizeof(bool));
    history->time = medea_run_find_metric(run, "time");
    find_alike(history);
    if (!history->paths || history->pool.failed ||
        !medea_reserve(history->metrics, history->metric_capacity, run->metric_count))
        return medea_fail_memory(err);
    for (size_t i = 0; i < run->metric_count; i++)
        history->metrics[history->metric_count++] = run->metrics[i];
    return medea_regions_classify(run, rules, &history->activities, err);
}

/* Fills `seconds` with the time of each rare region, and -1 for the others. The cells are in the
 * order of their locations. */
static void weigh_rare_regions(const medea_history *history, const medea_profile_cell *cells,
                               size_t count, double *seconds, medea_pool *pool)
{
    const medea_run *run = history->run;
    const uint32_t visits = medea_run_find_metric(run, "visits");
    struct {
        uint32_t location;
        double visits;
    } *latest = medea_pool_take(pool, run->region_count, sizeof *latest);
    for (const medea_profile_cell *cell = cells; latest && cell < cells + count; cell++) {
        const uint32_t region =
            cell->callpath == MEDEA_NONE ? MEDEA_NONE : run->callpaths[cell->callpath].region;
        if (region == MEDEA_NONE || seconds[region] < 0)
            continue;
        seconds[region] += cell->metric == history->time ? fmax(cell->inclusive, 0) : 0;
        if (cell->metric != visits)
            continue;
        latest[region].visits =
            cell->exclusive +
            (latest[region].location == cell->location ? latest[region].visits : 0);
        latest[region].location = cell->location;
        if (latest[region].visits * RARE_INTERVAL >= (double)history->count)
            seconds[region] = -1;
    }
}

medea_status medea_history_fold(medea_history *history, medea_store *store, medea_error *err)
{
    const size_t regions = history->run->region_count;
    if (regions <= MOST_RARE_KEPT)
        return MEDEA_OK;
    medea_pool pool = {0};
    medea_profile_cell *cells = NULL;
    size_t count = 0, *order = medea_pool_take(&pool, regions, sizeof *order);
    double *seconds = medea_pool_take(&pool, regions, sizeof *seconds);
    const medea_status status =
        medea_store_load_profile(store, medea_whole_run(history->run), &cells, &count, err);
    if (status == MEDEA_OK && order && seconds) {
        weigh_rare_regions(history, cells, count, seconds, &pool);
        medea_order_descending(seconds, regions, order);
        /* Of many that are alike none is kept, or its iteration would look different. */
        const double bar = 4 * seconds[order[MOST_RARE_KEPT]];
        for (size_t i = 0; i < regions; i++)
            history->is_folded[i] = seconds[i] >= 0 && seconds[i] <= bar;
        find_alike(history);
    }
    history->pool.failed |= pool.failed;
    free(cells);
    medea_pool_release(&pool);
    return status == MEDEA_OK ? medea_history_check(history, err) : status;
}

void medea_history_resize(medea_history *history, size_t count)
{
    history->numbers = medea_pool_take(&history->pool, count, sizeof *history->numbers);
    history->count = history->numbers ? count : 0;
    for (size_t i = 0; i < history->count; i++)
        history->numbers[i] = (int64_t)i;
}

/* The index is in two steps, since three ids do not fit one key. */
static uint64_t *find_slot(medea_history *self, uint32_t location, uint32_t callpath,
                           uint32_t metric)
{
    const uint64_t *place = medea_map_insert(
        &self->index, medea_pair_key(location, callpath) | UINT64_C(1) << 63, self->index.count);
    return place ? medea_map_insert(&self->index, medea_pair_key((uint32_t)*place, metric),
                                    UINT64_MAX)
                 : NULL;
}

double *medea_history_values(medea_history *history, uint32_t location, uint32_t callpath,
                             uint32_t metric)
{
    const bool adds_up = medea_metric_adds_up(&history->metrics[metric]);
    if (callpath != MEDEA_NONE && history->is_folded[history->run->callpaths[callpath].region] &&
        strcmp(history->metrics[metric].name, "visits") == 0)
        return NULL;
    callpath = adds_up && callpath != MEDEA_NONE ? history->alike[callpath] : MEDEA_NONE;
    uint64_t *slot = find_slot(history, location, callpath, metric);
    if (slot && *slot != UINT64_MAX)
        return history->series[*slot].values;
    history->is_too_large |=
        (history->series_count + 1) * history->count > MEDEA_MOST_HISTORY_VALUES;
    history->pool.failed |= !slot || !medea_reserve(history->series, history->series_capacity,
                                                    history->series_count + 1);
    double *values = history->is_too_large || history->pool.failed
                         ? NULL
                         : medea_pool_take(&history->pool, history->count, sizeof *values);
    if (!slot || !values)
        return NULL;
    for (size_t i = 0; i < history->count && !adds_up; i++)
        values[i] = NAN;
    *slot = history->series_count;
    history->series[history->series_count++] =
        (medea_history_series){location, callpath, metric, values};
    return values;
}

void medea_history_add(medea_history *history, const medea_profile_cell *cell, size_t index)
{
    const medea_metric *metric = &history->metrics[cell->metric];
    double *values = medea_history_values(history, cell->location, cell->callpath, cell->metric);
    if (values)
        values[index] = medea_metric_adds_up(metric)         ? values[index] + cell->exclusive
                        : metric->kind == MEDEA_METRIC_LEVEL ? fmax(values[index], cell->exclusive)
                                                             : fmin(values[index], cell->exclusive);
}

void medea_history_order(medea_history *history)
{
    const size_t count = history->series_count, locations = history->run->location_count;
    medea_pool pool = {0};
    size_t *starts = medea_pool_take(&pool, locations + 1, sizeof *starts);
    const medea_history_series *added =
        medea_pool_copy(&pool, history->series, count, sizeof *added);
    history->pool.failed |= pool.failed;
    if (starts && added && !history->pool.failed) {
        for (size_t i = 0; i < count; i++)
            starts[added[i].location + 1]++;
        for (size_t i = 0; i < locations; i++)
            starts[i + 1] += starts[i];
        for (const medea_history_series *one = added; one < added + count; one++) {
            uint64_t *slot = find_slot(history, one->location, one->callpath, one->metric);
            history->pool.failed |= !slot;
            if (slot)
                *slot = starts[one->location];
            history->series[starts[one->location]++] = *one;
        }
    }
    medea_pool_release(&pool);
}

medea_status medea_history_check(const medea_history *history, medea_error *err)
{
    if (history->is_too_large)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s has %s iterations of over %s series, and the limit is %s values; "
                          "name a region that is visited less often with --iteration",
                          history->run->name, medea_show_number(history->count),
                          medea_show_number(history->series_count),
                          medea_show_number(MEDEA_MOST_HISTORY_VALUES));
    return history->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
}

static void warn_of_gaps(const medea_history *history, medea_result *result)
{
    int64_t stride = INT64_MAX;
    size_t gaps = 0, first = 0;
    for (size_t i = 1; i < history->count; i++)
        stride = MEDEA_MIN(stride, history->numbers[i] - history->numbers[i - 1]);
    for (size_t i = history->count; i-- > 1;) {
        if (history->numbers[i] - history->numbers[i - 1] > stride) {
            gaps++;
            first = i;
        }
    }
    if (gaps > 0)
        medea_warn(result,
                   "the iterations' numbers have %zu gap%s, the first between %lld and %lld; "
                   "those that are there are taken as if they followed each other",
                   gaps, gaps == 1 ? "" : "s", (long long)history->numbers[first - 1],
                   (long long)history->numbers[first]);
}

medea_status medea_history_load(const medea_stored_run *stored,
                                const medea_history_options *options, medea_result *result,
                                medea_history *out, medea_error *err)
{
    *out = (medea_history){.run = stored->run};
    if (options->iteration && !medea_is_trace(stored))
        return medea_fail(err, MEDEA_ERR_DATA, "--iteration needs a trace, and %s has no events",
                          stored->run->name);
    medea_status status = medea_history_start(out, options->rules, err);
    if (status == MEDEA_OK && out->time != MEDEA_NONE)
        status = medea_is_trace(stored) ? medea_history_of_trace(out, stored, options, result, err)
                                        : medea_history_of_profile(out, stored->store, result, err);
    if (status != MEDEA_OK)
        return status;
    warn_of_gaps(out, result);
    return medea_history_check(out, err);
}

void medea_history_release(medea_history *history)
{
    medea_regions_release(&history->activities);
    medea_map_release(&history->index);
    free(history->metrics);
    free(history->series);
    medea_pool_release(&history->pool);
    *history = (medea_history){0};
}

const char *medea_history_absence(const medea_stored_run *stored)
{
    return medea_is_trace(stored)
               ? "no iterations were found: none is marked, and no region or sequence of calls "
                 "repeats 8 times or more through a fair part of the run"
               : "no iterations were found: the profile has only totals for the whole run";
}

void medea_history_durations(medea_history *history, double *values)
{
    const medea_run *run = history->run;
    bool *counts = medea_pool_take(&history->pool, run->location_count, sizeof *counts);
    size_t taken = 0;
    memset(values, 0, history->count * sizeof *values);
    for (int any = 0; counts && any < 2 && taken == 0;
         any++) { /* first threads, if there are any */
        for (size_t i = 0; i < history->series_count; i++) {
            const medea_history_series *series = &history->series[i];
            if (series->metric != history->time ||
                !(any || medea_computes_outside(&run->locations[series->location])))
                continue;
            taken += !counts[series->location];
            counts[series->location] = true;
            for (size_t t = 0; t < history->count; t++)
                values[t] += series->values[t];
        }
    }
    for (size_t t = 0; t < history->count && taken > 0; t++)
        values[t] /= (double)taken;
}

bool medea_history_waits_in(const medea_history *history, uint32_t callpath)
{
    const medea_activity activity =
        callpath == MEDEA_NONE ? MEDEA_COMPUTATION : history->activities.of_callpath[callpath];
    return medea_is_communication(activity) || activity == MEDEA_SYNCHRONIZATION;
}

bool medea_history_imbalance(medea_history *history, double *values)
{
    const size_t locations = history->run->location_count;
    medea_pool scratch = {0};
    double **work = medea_pool_take(&scratch, locations, sizeof *work);
    size_t workers = 0;
    for (size_t i = 0; i < history->series_count && !scratch.failed; i++) {
        const medea_history_series *series = &history->series[i];
        if (series->metric != history->time || medea_history_waits_in(history, series->callpath))
            continue;
        double **sums = &work[series->location];
        workers += !*sums;
        *sums = *sums ? *sums : medea_pool_take(&scratch, history->count, sizeof **sums);
        for (size_t t = 0; *sums && t < history->count; t++)
            (*sums)[t] += series->values[t];
    }
    for (size_t t = 0; t < history->count && workers > 1 && !scratch.failed; t++) {
        double most = 0, sum = 0;
        for (size_t i = 0; i < locations; i++) {
            most = work[i] ? MEDEA_MAX(most, work[i][t]) : most;
            sum += work[i] ? work[i][t] : 0;
        }
        values[t] = fmax(most - sum / (double)workers, 0);
    }
    history->pool.failed |= scratch.failed;
    medea_pool_release(&scratch);
    return workers > 1;
}

const char *medea_history_region(const medea_history *history, uint32_t callpath)
{
    const medea_run *run = history->run;
    return callpath == MEDEA_NONE ? MEDEA_OUTSIDE
                                  : run->regions[run->callpaths[callpath].region].name;
}

medea_unit medea_history_unit(const medea_history *history, uint32_t metric)
{
    const char *unit = history->metrics[metric].unit;
    return strcmp(unit, "s") == 0       ? MEDEA_UNIT_SECONDS
           : strcmp(unit, "bytes") == 0 ? MEDEA_UNIT_BYTES
                                        : MEDEA_UNIT_NONE;
}
