/* Components that are sums of the profile. Each recorded moment is in exactly one of them. */
#include "analysis/components/internal.h"
#include "base/sort.h"
#include "store/callpaths.h"
#include "store/runs.h"
#include "trace/inquiry.h"
#include <stdlib.h>
#include <string.h>

/* Less time than this outside regions is the monitor's own start and end, not a component. */
static const double least_share_outside = 1e-3;

typedef struct {
    const medea_component_source *source;
    const medea_run *run;
    unsigned by;
    uint32_t *subjects;     /* by call path: the region or call path that it counts towards */
    bool *is_own;           /* by call path: it is that region, not a call that the routine makes */
    medea_map rows;         /* (subject, location) to its row */
    const medea_map *forks; /* as in medea_pieces, or NULL */
    uint64_t *keys;
    double *tallies;
    size_t key_capacity, tally_capacity;
    medea_pool pool;
} sums;

static bool is_construct(const medea_run *run, const medea_callpath *path)
{
    return medea_region_role(&run->regions[path->region]).openmp;
}

/* A routine is a region of the user's, with the communication and such that it calls itself.
 * `homes` has the routine of each region that a worker's call paths start at. */
static void assign_subjects(sums *self, const medea_map *homes)
{
    const medea_run *run = self->run;
    const medea_activity *activities = self->source->activities->of_callpath;
    for (uint32_t i = 0; i < run->callpath_count; i++) {
        const medea_callpath *path = &run->callpaths[i];
        const bool is_root = path->parent == MEDEA_NONE;
        const uint64_t *home = is_root ? medea_map_find(homes, path->region) : NULL;
        const uint32_t caller = !is_root ? self->subjects[path->parent]
                                : home   ? (uint32_t)*home
                                         : MEDEA_NONE;
        const bool is_inlined = is_construct(run, path) && (!is_root || caller != MEDEA_NONE);
        self->is_own[i] =
            !(self->by & MEDEA_BY_ROUTINE) || (activities[i] == MEDEA_COMPUTATION && !is_inlined);
        self->subjects[i] = !self->is_own[i]               ? caller
                            : self->by & MEDEA_BY_CALLPATH ? i
                                                           : path->region;
    }
}

/* A worker's parallel region counts towards the routine in which masters open it, if that is one.
 */
static void find_subjects(sums *self)
{
    const medea_run *run = self->run;
    medea_map homes = {0};
    assign_subjects(self, &homes);
    for (uint32_t i = 0; (self->by & MEDEA_BY_ROUTINE) && i < run->callpath_count; i++) {
        const medea_callpath *path = &run->callpaths[i];
        if (path->parent == MEDEA_NONE || !is_construct(run, path))
            continue;
        uint64_t *home = medea_map_insert(&homes, path->region, self->subjects[i]);
        self->pool.failed |= !home;
        if (home && *home != self->subjects[i])
            *home = MEDEA_NONE;
    }
    assign_subjects(self, &homes);
    medea_map_release(&homes);
}

static double *tally_of(sums *self, uint32_t subject, uint32_t location)
{
    const size_t size = medea_tally_size(self->run), count = self->rows.count;
    const uint64_t key = medea_pair_key(self->by & ~(unsigned)MEDEA_BY_LOCATION ? subject : 0,
                                        self->by & MEDEA_BY_LOCATION ? location : 0);
    const uint64_t *row = medea_map_insert(&self->rows, key, count);
    if (!row || !medea_reserve(self->keys, self->key_capacity, count + 1) ||
        !medea_reserve(self->tallies, self->tally_capacity, (count + 1) * size)) {
        self->pool.failed = true;
        return NULL;
    }
    if (*row == count) {
        self->keys[count] = key;
        medea_tally_clear(self->run, self->tallies + count * size);
    }
    return self->tallies + *row * size;
}

/* Of what a profile has as a function's computation, the forks and joins are management. */
static void add_time(const sums *self, uint32_t location, uint32_t callpath, double seconds,
                     double *tally)
{
    const medea_activity activity = callpath == MEDEA_NONE
                                        ? MEDEA_COMPUTATION
                                        : self->source->activities->of_callpath[callpath];
    const uint64_t *fork_ns = self->forks ? medea_map_find(&self->forks[location], callpath) : NULL;
    const double forking =
        fork_ns && activity == MEDEA_COMPUTATION ? fmin((double)*fork_ns / 1e9, seconds) : 0;
    tally[activity] += seconds - forking;
    tally[MEDEA_MANAGEMENT] += forking;
}

static void add_cells(sums *self, const medea_profile_cell *cells, size_t count, double *inside)
{
    const medea_run *run = self->run;
    const uint32_t time = medea_run_find_metric(run, "time");
    const uint32_t visits = medea_run_find_metric(run, "visits");
    for (const medea_profile_cell *cell = cells; cell < cells + count; cell++) {
        if (cell->metric == time)
            inside[cell->location] += cell->exclusive;
        if (strcmp(run->regions[run->callpaths[cell->callpath].region].name, MEDEA_NOT_RECORDED) ==
            0)
            continue;
        double *tally = tally_of(self, self->subjects[cell->callpath], cell->location);
        if (!tally)
            return;
        if (cell->metric == time) {
            add_time(self, cell->location, cell->callpath, cell->exclusive, tally);
        } else if (cell->metric != visits || self->is_own[cell->callpath]) {
            medea_tally_add(run, tally, cell->metric, cell->exclusive);
        }
    }
}

static void add_time_outside(sums *self, const double *inside)
{
    const bool gets_own_row = self->by & ~(unsigned)MEDEA_BY_LOCATION;
    for (uint32_t i = 0; i < self->run->location_count; i++) {
        const medea_location *location = &self->run->locations[i];
        const double span = (double)(location->last_ns - location->first_ns) / 1e9;
        const double outside = span - inside[i];
        if (location->event_count == 0 || !medea_computes_outside(location) ||
            outside <= span * (gets_own_row ? least_share_outside : 1e-12))
            continue;
        double *tally = tally_of(self, MEDEA_NONE, i);
        if (tally)
            add_time(self, i, MEDEA_NONE, outside, tally);
    }
}

static medea_table *create_table(sums *self)
{
    const unsigned by = self->by;
    medea_table *table = medea_table_create(
        "components",
        medea_pool_format(&self->pool, "run:text %s %s %s %s",
                          by & MEDEA_BY_LOCATION ? "location:id rank:id" : "",
                          by & MEDEA_BY_CALLPATH ? "callpath:text" : "",
                          by & ~(unsigned)MEDEA_BY_LOCATION ? "region:text" : "",
                          by & (MEDEA_BY_REGION | MEDEA_BY_CALLPATH) ? "activity:text" : ""));
    medea_tally_add_columns(self->run, true, table);
    return table;
}

static medea_value *put_names(const sums *self, uint64_t key, const char *const *paths,
                              medea_value *value)
{
    const medea_run *run = self->run;
    const medea_regions *activities = self->source->activities;
    const uint32_t subject = (uint32_t)(key >> 32), location = (uint32_t)key;
    const bool is_outside = subject == MEDEA_NONE, is_path = self->by & MEDEA_BY_CALLPATH;
    *value++ = medea_string(run->name);
    if (self->by & MEDEA_BY_LOCATION) {
        *value++ = medea_integer(location);
        *value++ = medea_integer(run->locations[location].process);
    }
    if (is_path)
        *value++ = medea_string(is_outside ? MEDEA_OUTSIDE : paths[subject]);
    if (self->by & ~(unsigned)MEDEA_BY_LOCATION)
        *value++ = medea_string(
            is_outside ? MEDEA_OUTSIDE
                       : run->regions[is_path ? run->callpaths[subject].region : subject].name);
    if (self->by & (MEDEA_BY_REGION | MEDEA_BY_CALLPATH))
        *value++ =
            medea_string(medea_activity_name(is_outside ? MEDEA_COMPUTATION
                                             : is_path  ? activities->of_callpath[subject]
                                                        : activities->roles[subject].activity));
    return value;
}

/* Locations come in their order, and everything else with the most time first. */
static medea_table *make_table(sums *self)
{
    const size_t count = self->rows.count, size = medea_tally_size(self->run);
    medea_table *table = create_table(self);
    const char **paths =
        self->by & MEDEA_BY_CALLPATH ? medea_callpath_texts(self->run, &self->pool) : NULL;
    medea_value *values = medea_pool_take(&self->pool, size + 8, sizeof *values);
    double *ranks = medea_pool_take(&self->pool, count, sizeof *ranks);
    size_t *order = medea_pool_take(&self->pool, count, sizeof *order);
    if (self->pool.failed || !table || table->failed) {
        medea_table_destroy(table);
        return NULL;
    }
    for (size_t row = 0; row < count; row++) {
        for (size_t activity = 0; activity < MEDEA_ACTIVITY_COUNT; activity++)
            ranks[row] += self->tallies[row * size + activity];
        if (self->by == MEDEA_BY_LOCATION)
            ranks[row] = -(double)self->keys[row];
    }
    medea_order_descending(ranks, count, order);
    for (size_t i = 0; i < count; i++) {
        medea_tally_values(self->run, true, self->tallies + order[i] * size,
                           put_names(self, self->keys[order[i]], paths, values));
        medea_table_append(table, values, table->column_count);
    }
    return table;
}

static bool has_teams(const medea_component_source *source)
{
    for (size_t i = 0; i < source->run->callpath_count; i++)
        if (source->activities->roles[source->run->callpaths[i].region].parallel)
            return medea_has_events(source->run);
    return false;
}

medea_status medea_open_sums(const medea_component_source *source, medea_rows **out,
                             medea_error *err)
{
    const medea_run *run = source->run;
    sums self = {.source = source, .run = run, .by = source->granularity->by};
    self.subjects = medea_pool_take(&self.pool, run->callpath_count, sizeof *self.subjects);
    self.is_own = medea_pool_take(&self.pool, run->callpath_count, sizeof *self.is_own);
    double *inside = medea_pool_take(&self.pool, run->location_count, sizeof *inside);
    medea_profile_cell *cells = NULL;
    size_t count = 0;
    medea_status status = self.pool.failed
                              ? medea_fail_memory(err)
                              : medea_store_load_profile(source->store, run, &cells, &count, err);
    medea_inquiry own = {source->store, run, .rules = NULL};
    if (status == MEDEA_OK && !source->forks && has_teams(source))
        status = medea_inquire(&own, MEDEA_PART_CUT, err);
    self.forks = source->forks ? source->forks : own.pieces.forks;
    if (status == MEDEA_OK) {
        find_subjects(&self);
        add_cells(&self, cells, count, inside);
        add_time_outside(&self, inside);
        *out = medea_rows_adopt(make_table(&self));
        status = *out ? MEDEA_OK : medea_fail_memory(err);
    }
    medea_inquiry_release(&own);
    free(cells);
    free(self.keys);
    free(self.tallies);
    medea_map_release(&self.rows);
    medea_pool_release(&self.pool);
    return status;
}
