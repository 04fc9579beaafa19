#include "analysis/profile/sums.h"
#include "analysis/profile/tree.h"
#include "base/sort.h"
#include "store/runs.h"
#include <string.h>

typedef struct {
    const medea_run *run;
    uint32_t metric, visits_metric;
    const medea_profile_listener *listener;
    medea_amounts nothing;
    bool *is_recursive; /* by call path: a caller has the same region */

    /* Of the current location. */
    medea_amounts *regions;
    bool *is_present;
    uint32_t *present;
    size_t present_count;

    medea_profile_sums sums;
    medea_pool scratch;
} summation;

static void order_heaviest_first(summation *self)
{
    const size_t count = self->run->callpath_count;
    double *weights = medea_pool_take(&self->scratch, count, sizeof *weights);
    size_t *order = medea_pool_take(&self->scratch, count, sizeof *order);
    if (!weights || !order)
        return;
    for (size_t i = 0; i < count; i++)
        weights[i] = self->sums.callpaths[i].sum.inclusive;
    medea_order_descending(weights, count, order);
    medea_callpaths_preorder(self->run, order, self->sums.preorder, &self->scratch);
}

static double combine(const summation *self, double a, double b)
{
    const medea_metric *metric = &self->run->metrics[self->metric];
    return medea_metric_adds_up(metric)         ? a + b
           : metric->kind == MEDEA_METRIC_LEVEL ? fmax(a, b)
                                                : fmin(a, b);
}

static void add_amounts(const summation *self, medea_amounts *sum, medea_amounts more)
{
    sum->visits += more.visits;
    sum->inclusive = combine(self, sum->inclusive, more.inclusive);
    sum->exclusive = combine(self, sum->exclusive, more.exclusive);
}

static void add_location(const summation *self, medea_profile_entry *entry, uint32_t location,
                         medea_amounts amounts)
{
    add_amounts(self, &entry->sum, amounts);
    entry->visitor_count +=
        amounts.visits > 0 || isnan(self->nothing.visits) || fabs(amounts.exclusive) > 0;
    if (entry->location_count++ == 0 || amounts.exclusive > entry->most || isnan(entry->most)) {
        entry->most = amounts.exclusive;
        entry->busiest = location;
    }
}

static void add_callpath(summation *self, uint32_t location, uint32_t path, medea_amounts amounts)
{
    const uint32_t region = self->run->callpaths[path].region;
    if (amounts.visits == 0 && strcmp(self->run->regions[region].paradigm, "sampling") == 0)
        amounts.visits = NAN;
    add_location(self, &self->sums.callpaths[path], location, amounts);
    self->sums.total = combine(self, self->sums.total, amounts.exclusive);
    if (!self->is_present[region]) {
        self->is_present[region] = true;
        self->present[self->present_count++] = region;
        self->regions[region] = self->nothing;
    }
    if (self->is_recursive[path])
        amounts.inclusive = self->nothing.inclusive;
    add_amounts(self, &self->regions[region], amounts);
}

static void end_location(summation *self, uint32_t location)
{
    for (size_t i = 0; i < self->present_count; i++) {
        const uint32_t region = self->present[i];
        add_location(self, &self->sums.regions[region], location, self->regions[region]);
        if (self->listener)
            self->listener->hear(self->listener->context, location, region, self->regions[region]);
        self->is_present[region] = false;
    }
    self->present_count = 0;
}

static void add_cells(void *context, const medea_profile_cell *cells, size_t count)
{
    summation *self = context;
    for (size_t i = 0; i < count;) {
        const uint32_t path = cells[i].callpath;
        medea_amounts amounts = self->nothing;
        bool is_used = false;
        for (; i < count && cells[i].callpath == path; i++) {
            if (cells[i].metric == self->visits_metric)
                amounts.visits = cells[i].exclusive;
            if (cells[i].metric == self->metric) {
                amounts.inclusive = cells[i].inclusive;
                amounts.exclusive = cells[i].exclusive;
                is_used = amounts.inclusive != 0 || amounts.exclusive != 0;
            }
        }
        if (is_used || amounts.visits > 0)
            add_callpath(self, cells[0].location, path, amounts);
    }
    end_location(self, cells[0].location);
}

static medea_profile_entry *create_entries(summation *self, size_t count)
{
    medea_profile_entry *entries = medea_pool_take(&self->sums.pool, count, sizeof *entries);
    for (size_t i = 0; entries && i < count; i++)
        entries[i].sum = self->nothing;
    return entries;
}

static bool prepare(summation *self)
{
    const medea_run *run = self->run;
    const double none = medea_metric_adds_up(&run->metrics[self->metric]) ? 0 : NAN;
    self->visits_metric = medea_run_find_metric(run, "visits");
    self->nothing = (medea_amounts){self->visits_metric == MEDEA_NONE ? NAN : 0, none, none};
    self->sums.total = none;
    self->sums.regions = create_entries(self, run->region_count);
    self->sums.callpaths = create_entries(self, run->callpath_count);
    self->sums.preorder = medea_pool_take(&self->sums.pool, run->callpath_count, sizeof(uint32_t));
    self->is_recursive = medea_callpaths_recursive(run, &self->scratch);
    self->regions = medea_pool_take(&self->scratch, run->region_count, sizeof(medea_amounts));
    self->is_present = medea_pool_take(&self->scratch, run->region_count, sizeof(bool));
    self->present = medea_pool_take(&self->scratch, run->region_count, sizeof(uint32_t));
    return !self->sums.pool.failed && !self->scratch.failed;
}

medea_status medea_profile_sum(medea_store *store, const medea_run *run, uint32_t metric,
                               const medea_profile_listener *listener, medea_profile_sums *out,
                               medea_error *err)
{
    summation self = {.run = run, .metric = metric, .listener = listener};
    medea_status status = prepare(&self)
                              ? medea_store_scan_profile(store, run, add_cells, &self, err)
                              : medea_fail_memory(err);
    if (status == MEDEA_OK)
        order_heaviest_first(&self);
    status = medea_pool_finish(&self.scratch, status, err);
    if (status == MEDEA_OK && out)
        *out = self.sums;
    else
        medea_profile_sums_release(&self.sums);
    return status;
}

void medea_profile_sums_release(medea_profile_sums *sums)
{
    medea_pool_release(&sums->pool);
    *sums = (medea_profile_sums){0};
}
