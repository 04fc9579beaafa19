#include "analysis/compare/lineup.h"
#include "analysis/components/components.h"
#include "analysis/profile/sums.h"
#include "analysis/profile/tree.h"
#include "base/progress.h"
#include "store/runs.h"
#include "store/window.h"
#include <stdlib.h>

enum { LONGEST_PATH_TEXT = 1000 };

/* Less than this share of a run is rounding, not a part. */
static const double least_share = 1e-9;

/* One run on its way into the lineup. */
typedef struct {
    medea_lineup *lineup;
    size_t index;
    const medea_run *run;
    double weight; /* of one location in a mean */
    medea_regions activities;
    uint32_t *regions, *paths; /* by call path: its parts */
    bool *is_recursive;        /* by call path: its region is also one of its callers */
    double *busy, *computing;  /* by location */
    medea_pool pool;
} loader;

static void add(loader *self, medea_lineup_view view, uint32_t part, double value)
{
    medea_breakdown_add(&self->lineup->views[view], self->index, part, value);
}

static uint32_t part_named(loader *self, medea_lineup_view view, const char *name)
{
    return medea_breakdown_part(&self->lineup->views[view], name);
}

/* Paths align by their regions' names. Call sites do not count: an edit moves them. */
static void align_callpaths(loader *self)
{
    const medea_run *run = self->run;
    const medea_breakdown *paths = &self->lineup->views[MEDEA_LINEUP_CALLPATHS];
    for (size_t i = 0; i < run->callpath_count && !paths->failed; i++) {
        const medea_callpath *path = &run->callpaths[i];
        const char *name = run->regions[path->region].name, *text = name;
        if (path->parent != MEDEA_NONE) {
            const uint32_t parent = self->paths[path->parent];
            const char *callers = paths->parts.strings[parent];
            text = strlen(callers) > LONGEST_PATH_TEXT
                       ? medea_pool_format(&self->pool, "(call path %u)/%s", parent, name)
                       : medea_pool_format(&self->pool, "%s/%s", callers, name);
        }
        self->regions[i] = part_named(self, MEDEA_LINEUP_REGIONS, name);
        self->paths[i] = part_named(self, MEDEA_LINEUP_CALLPATHS, text);
    }
}

static void add_time(loader *self, uint32_t region, uint32_t path, medea_activity activity,
                     double seconds)
{
    add(self, MEDEA_LINEUP_REGIONS, region, seconds * self->weight);
    add(self, MEDEA_LINEUP_CALLPATHS, path, seconds * self->weight);
    add(self, MEDEA_LINEUP_ACTIVITIES, activity, seconds * self->weight);
}

static void add_cells(loader *self, const medea_profile_cell *cells, size_t count)
{
    const char *counted = self->lineup->counted;
    const uint32_t time = medea_run_find_metric(self->run, counted ? counted : "time");
    const uint32_t visits = medea_run_find_metric(self->run, "visits");
    for (const medea_profile_cell *cell = cells; cell < cells + count; cell++) {
        if (!medea_is_counted(&self->run->locations[cell->location]))
            continue;
        const uint32_t region = self->regions[cell->callpath];
        if (cell->metric == visits)
            add(self, MEDEA_LINEUP_VISITS, region, cell->exclusive * self->weight);
        if (cell->metric != time)
            continue;
        const medea_activity activity = self->activities.of_callpath[cell->callpath];
        add_time(self, region, self->paths[cell->callpath], activity, cell->exclusive);
        if (!self->is_recursive[cell->callpath])
            add(self, MEDEA_LINEUP_INCLUSIVE, region, cell->inclusive * self->weight);
        self->busy[cell->location] += cell->exclusive;
        if (activity == MEDEA_COMPUTATION)
            self->computing[cell->location] += cell->exclusive;
    }
}

static void add_rest(loader *self, const char *name, medea_activity activity, double seconds)
{
    add_time(self, part_named(self, MEDEA_LINEUP_REGIONS, name),
             part_named(self, MEDEA_LINEUP_CALLPATHS, name), activity, seconds);
}

/* A trace lasts from its first event to its last; a profile, as long as its busiest location. */
static double add_locations(loader *self)
{
    const medea_run *run = self->run;
    const int64_t start_ns = run->window ? MEDEA_MAX(run->window->span.start_ns, 0) : 0;
    double total = 0, outside = 0, covered = 0;
    for (size_t i = 0; i < run->location_count; i++) {
        const medea_location *location = &run->locations[i];
        if (!medea_is_counted(location))
            continue;
        const double span = (double)(location->last_ns - location->first_ns) / 1e9;
        const double rest = location->event_count && medea_computes_outside(location)
                                ? fmax(span - self->busy[i], 0)
                                : 0;
        total = fmax(total, location->event_count ? (double)(location->last_ns - start_ns) / 1e9
                                                  : self->busy[i]);
        outside += rest;
        covered += self->busy[i] + rest;
        if (location->kind == MEDEA_LOCATION_THREAD &&
            (location->thread == 0 || run->process_count == 1))
            add(self, MEDEA_LINEUP_COMPUTATION,
                part_named(self, MEDEA_LINEUP_COMPUTATION, location->name),
                self->computing[i] + rest);
    }
    const double all = total / self->weight;
    if (outside > least_share * all)
        add_rest(self, MEDEA_OUTSIDE, MEDEA_COMPUTATION, outside);
    if (all - covered > least_share * all)
        add_rest(self, MEDEA_IDLE, MEDEA_ACTIVITY_COUNT, all - covered);
    add(self, MEDEA_LINEUP_TOTAL, 0, total);
    return total;
}

static double add_counts(loader *self)
{
    double total = 0;
    for (size_t i = 0; i < self->run->location_count; i++)
        total += self->busy[i];
    add(self, MEDEA_LINEUP_TOTAL, 0, total);
    return total;
}

static medea_status check_failure(const medea_lineup *lineup, medea_error *err)
{
    bool failed = lineup->pool.failed;
    for (size_t view = 0; view < MEDEA_LINEUP_COUNT; view++)
        failed |= lineup->views[view].failed;
    return failed ? medea_fail_memory(err) : MEDEA_OK;
}

static medea_status load_profile(medea_lineup *lineup, size_t index, medea_error *err)
{
    const medea_run *run = lineup->runs[index].run;
    loader self = {lineup, index, run,
                   .weight = lineup->counted ? 1 : 1 / (double)medea_counted_locations(run)};
    self.regions = medea_pool_take(&self.pool, run->callpath_count, sizeof *self.regions);
    self.paths = medea_pool_take(&self.pool, run->callpath_count, sizeof *self.paths);
    self.is_recursive = medea_callpaths_recursive(run, &self.pool);
    self.busy = medea_pool_take(&self.pool, run->location_count, sizeof *self.busy);
    self.computing = medea_pool_take(&self.pool, run->location_count, sizeof *self.computing);
    medea_profile_cell *cells = NULL;
    size_t count = 0;
    medea_status status = self.pool.failed
                              ? medea_fail_memory(err)
                              : medea_regions_classify(run, lineup->rules, &self.activities, err);
    if (status == MEDEA_OK)
        status = medea_store_load_profile(lineup->runs[index].store, run, &cells, &count, err);
    if (status == MEDEA_OK) {
        align_callpaths(&self);
        status = self.pool.failed ? medea_fail_memory(err) : check_failure(lineup, err);
    }
    if (status == MEDEA_OK) {
        add_cells(&self, cells, count);
        if (!((lineup->counted ? add_counts(&self) : add_locations(&self)) > 0))
            status = medea_fail(err, MEDEA_ERR_DATA, "%s cannot be compared: it measures no %s",
                                run->name, lineup->counted ? lineup->counted : "time");
    }
    free(cells);
    medea_regions_release(&self.activities);
    medea_pool_release(&self.pool);
    return status;
}

static bool shares_region(const medea_run *run, const medea_run *other)
{
    for (size_t i = 0; i < run->callpath_count; i++) {
        const char *name = run->regions[run->callpaths[i].region].name;
        if (medea_run_find_region(other, name, strlen(name)) != MEDEA_NONE)
            return true;
    }
    return false;
}

static medea_status check_run(const medea_lineup *lineup, size_t index, medea_error *err)
{
    const medea_stored_run *stored = &lineup->runs[index];
    if (!medea_has_profile(stored))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s cannot be compared by call path: it is %s, not a trace or a profile",
                          stored->run->name, medea_kind_phrase(stored->kind));
    if (index > 0 && !shares_region(stored->run, lineup->runs->run))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s and %s cannot be compared: they have no region in common, so they "
                          "seem to be of different programs or monitors",
                          lineup->runs->run->name, stored->run->name);
    return MEDEA_OK;
}

static size_t runs_with(const medea_lineup *lineup, const char *metric)
{
    size_t count = 0;
    for (size_t i = 0; i < lineup->run_count; i++)
        count += medea_run_find_metric(lineup->runs[i].run, metric) != MEDEA_NONE;
    return count;
}

/* If no run has times: the first metric that adds up and that all runs have. */
static const char *choose_count(const medea_lineup *lineup)
{
    const medea_run *first = lineup->runs->run;
    if (!lineup->takes_counts || runs_with(lineup, "time") > 0)
        return NULL;
    for (const medea_metric *metric = first->metrics; metric < first->metrics + first->metric_count;
         metric++)
        if (medea_metric_adds_up(metric) && strcmp(metric->name, "visits") != 0 &&
            runs_with(lineup, metric->name) == lineup->run_count)
            return metric->name;
    return NULL;
}

const char *medea_lineup_show(const medea_lineup *lineup, double amount, medea_pool *pool)
{
    return medea_pool_format(pool, "%s%s%s", medea_show(amount, medea_lineup_unit(lineup)).text,
                             lineup->counted ? " " : "", lineup->counted ? lineup->counted : "");
}

/* Extra-P's files often list nested regions side by side, each with the time of its callees. */
static bool may_overlap(const medea_run *run)
{
    size_t roots = 0;
    for (size_t i = 0; i < run->callpath_count; i++)
        roots += run->callpaths[i].parent == MEDEA_NONE;
    return roots > 1 && medea_facts_find(&run->metadata, "partial_profile");
}

medea_status medea_lineup_load(medea_lineup *lineup, medea_result *result, medea_error *err)
{
    medea_breakdown *activities = &lineup->views[MEDEA_LINEUP_ACTIVITIES];
    for (medea_activity activity = 0; activity < MEDEA_ACTIVITY_COUNT; activity++)
        medea_breakdown_part(activities, medea_activity_name(activity));
    medea_breakdown_part(activities, MEDEA_IDLE);
    lineup->counted = choose_count(lineup);
    medea_status status = MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && i < lineup->run_count; i++)
        status = check_run(lineup, i, err);
    for (size_t i = 0; status == MEDEA_OK && i < lineup->run_count; i++) {
        status = medea_progress("lining up runs", (double)i / (double)lineup->run_count, err);
        if (status == MEDEA_OK)
            status = load_profile(lineup, i, err);
    }
    if (status == MEDEA_OK && may_overlap(lineup->runs->run))
        medea_warn(result, "a total is the sum of the file's regions, which is too much if some "
                           "include others");
    if (status == MEDEA_OK && lineup->counted)
        medea_warn(result, "the runs measure no time, so they are compared by their %s",
                   lineup->counted);
    else if (status == MEDEA_OK)
        status = medea_lineup_add_saved(lineup, result, err);
    if (status == MEDEA_OK)
        status = medea_lineup_add_devices(lineup, err);
    return status == MEDEA_OK ? check_failure(lineup, err) : status;
}

void medea_lineup_release(medea_lineup *lineup)
{
    for (size_t view = 0; view < MEDEA_LINEUP_COUNT; view++)
        medea_breakdown_release(&lineup->views[view]);
    medea_pool_release(&lineup->pool);
}
