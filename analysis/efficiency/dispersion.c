/* Medea's indices of dispersion. With x(p) thread p's share of the time of activity j in region i,
 *
 *     ID(i, j) = sqrt(sum over p of (x(p) - 1/P)^2) = sqrt(sum of x(p)^2 - 1/P).
 *
 * A region's index is their mean over activities, weighted by time, and an activity's their mean
 * over regions. A thread's index in a region is the distance of its mix of activities there from
 * the threads' mean mix. A region includes the communication that it calls itself. */
#include "analysis/components/components.h"
#include "analysis/efficiency/efficiency.h"
#include "base/sort.h"

enum { MOST_BARS = 12 };

typedef struct {
    double seconds, weighted; /* the index is weighted / seconds */
} mean_index;

typedef struct {
    double sums[MEDEA_ACTIVITY_COUNT], squares[MEDEA_ACTIVITY_COUNT], mixes[MEDEA_ACTIVITY_COUNT];
    double visitors, most_seconds;
    uint32_t busiest;
    mean_index index;
} region_tally;

typedef struct {
    const medea_run *run;
    const medea_factors *factors;
    const medea_location_account *accounts;
    const medea_table *cells; /* a row per region and location */
    const medea_column *regions, *locations, *times[MEDEA_ACTIVITY_COUNT];
    region_tally *by_region;
    mean_index *by_location, by_activity[MEDEA_ACTIVITY_COUNT];
    double seconds;
    medea_pool pool;
} dispersion;

/* Gives a cell's time by activity, and returns their sum; 0 for one that does not count. */
static double cell_times(const dispersion *self, size_t row, double *times)
{
    double sum = 0;
    for (size_t j = 0; j < MEDEA_ACTIVITY_COUNT; j++)
        sum += times[j] = fmax(medea_column_number(self->times[j], row), 0);
    return self->accounts[self->locations->integers[row]].counts ? sum : 0;
}

static void tally_regions(dispersion *self)
{
    for (size_t row = 0; row < self->cells->row_count; row++) {
        region_tally *region = &self->by_region[self->regions->codes[row]];
        double times[MEDEA_ACTIVITY_COUNT];
        const double sum = cell_times(self, row, times);
        for (size_t j = 0; sum > 0 && j < MEDEA_ACTIVITY_COUNT; j++) {
            region->sums[j] += times[j];
            region->squares[j] += times[j] * times[j];
            region->mixes[j] += times[j] / sum;
        }
        region->visitors += sum > 0;
        if (sum > 0 && times[MEDEA_COMPUTATION] > region->most_seconds) {
            region->most_seconds = times[MEDEA_COMPUTATION];
            region->busiest = (uint32_t)self->locations->integers[row];
        }
        self->seconds += sum;
    }
}

static void add_to_mean(mean_index *mean, double index, double seconds)
{
    mean->seconds += seconds;
    mean->weighted += index * seconds;
}

static void find_indices(dispersion *self)
{
    for (region_tally *region = self->by_region;
         region < self->by_region + self->regions->words.count; region++) {
        for (size_t j = 0; j < MEDEA_ACTIVITY_COUNT; j++) {
            if (region->sums[j] == 0)
                continue;
            const double square =
                region->squares[j] / region->sums[j] / region->sums[j] - 1 / self->factors->threads;
            const double index = square > 1e-14 ? sqrt(square) : 0;
            add_to_mean(&region->index, index, region->sums[j]);
            add_to_mean(&self->by_activity[j], index, region->sums[j]);
        }
    }
    for (size_t row = 0; row < self->cells->row_count; row++) {
        const region_tally *region = &self->by_region[self->regions->codes[row]];
        double times[MEDEA_ACTIVITY_COUNT], square = 0;
        const double sum = cell_times(self, row, times);
        for (size_t j = 0; sum > 0 && j < MEDEA_ACTIVITY_COUNT; j++)
            square += pow(times[j] / sum - region->mixes[j] / region->visitors, 2);
        add_to_mean(&self->by_location[self->locations->integers[row]], sqrt(square), sum);
    }
}

static void draw_regions(const dispersion *self, const size_t *order, size_t count,
                         medea_result *result)
{
    const char *names[MOST_BARS];
    double scaled[MOST_BARS];
    size_t bars = 0;
    for (; bars < MEDEA_MIN(count, MOST_BARS); bars++) {
        names[bars] = self->regions->words.strings[order[bars]];
        scaled[bars] = self->by_region[order[bars]].index.weighted / self->seconds;
        if (scaled[bars] <= 1e-3 * scaled[0])
            break;
    }
    if (bars < 2)
        return;
    medea_figure_add(
        medea_result_figure(
            result,
            &(medea_figure){.name = "dispersion",
                            .title = "Dispersion by region",
                            .caption = "How unevenly the locations share each region's activities, "
                                       "scaled by the region's share of all time.",
                            .x = {"scaled index of dispersion", .from_zero = true},
                            .y = {.categories = names, .category_count = bars}}),
        &(medea_layer){MEDEA_MARK_BARS, .count = bars, .y = scaled});
}

static void add_regions(dispersion *self, medea_result *result)
{
    const size_t count = self->regions->words.count;
    double *scaled = medea_pool_take(&self->pool, count, sizeof *scaled);
    size_t *order = medea_pool_take(&self->pool, count, sizeof *order);
    if (self->pool.failed || count == 0)
        return;
    for (size_t i = 0; i < count; i++)
        scaled[i] = self->by_region[i].index.weighted / self->seconds;
    medea_order_descending(scaled, count, order);
    const region_tally *top = &self->by_region[order[0]];
    const double mean = top->sums[MEDEA_COMPUTATION] / self->factors->threads;
    /* A region's own time may also hold start-up, which is no useful time. */
    const bool is_useful =
        1e9 * top->most_seconds <= 1.05 * self->accounts[top->busiest].use_ns[MEDEA_USE_WORK];
    if (self->factors->whole.load_balance < 0.95 && top->most_seconds > 1.05 * mean && is_useful)
        medea_finding(result,
                      "The region that is shared most unevenly for its size is %s: %s computes "
                      "there for %s, against a mean of %s.",
                      self->regions->words.strings[order[0]],
                      self->run->locations[top->busiest].name,
                      medea_show_seconds(top->most_seconds), medea_show_seconds(mean));
    draw_regions(self, order, count, result);
    medea_table *table =
        medea_result_table(result, "regions", "Dispersion by region", MEDEA_SHOW_HEAD,
                           "region:text seconds:seconds share:share dispersion:real scaled:real");
    for (size_t i = 0; i < count; i++) {
        const mean_index *index = &self->by_region[order[i]].index;
        if (index->seconds > 0)
            MEDEA_ROW(table, medea_string(self->regions->words.strings[order[i]]),
                      medea_real(index->seconds), medea_real(index->seconds / self->seconds),
                      medea_real(index->weighted / index->seconds), medea_real(scaled[order[i]]));
    }
}

static void add_activities(const dispersion *self, medea_result *result)
{
    double scaled[MEDEA_ACTIVITY_COUNT];
    size_t order[MEDEA_ACTIVITY_COUNT];
    for (size_t j = 0; j < MEDEA_ACTIVITY_COUNT; j++)
        scaled[j] = self->by_activity[j].weighted / self->seconds;
    medea_order_descending(scaled, MEDEA_ACTIVITY_COUNT, order);
    medea_table *table =
        medea_result_table(result, "activities", "Dispersion by activity", MEDEA_SHOW_DETAIL,
                           "activity:text seconds:seconds share:share dispersion:real scaled:real");
    for (size_t j = 0; j < MEDEA_ACTIVITY_COUNT; j++) {
        const mean_index *index = &self->by_activity[order[j]];
        if (index->seconds > 0)
            MEDEA_ROW(table, medea_string(medea_activity_name((medea_activity)order[j])),
                      medea_real(index->seconds), medea_real(index->seconds / self->seconds),
                      medea_real(index->weighted / index->seconds), medea_real(scaled[order[j]]));
    }
}

static void add_locations(const dispersion *self, medea_result *result)
{
    medea_table *table = medea_result_table(
        result, "locations", "Useful time and dispersion by location", MEDEA_SHOW_DETAIL,
        "location:id name:text useful:seconds mpi:seconds threading:seconds dispersion:real");
    for (size_t i = 0; i < self->run->location_count; i++) {
        const double *use_ns = self->accounts[i].use_ns;
        if (self->accounts[i].counts)
            MEDEA_ROW(table, medea_integer(i), medea_string(self->run->locations[i].name),
                      medea_real(use_ns[MEDEA_USE_WORK] / 1e9),
                      medea_real(use_ns[MEDEA_USE_MPI] / 1e9),
                      medea_real(use_ns[MEDEA_USE_THREADING] / 1e9),
                      medea_real(self->by_location[i].weighted / self->by_location[i].seconds));
    }
}

static medea_status report(dispersion *self, medea_result *result, medea_error *err)
{
    self->regions = medea_table_find(self->cells, "region");
    self->locations = medea_table_find(self->cells, "location");
    for (medea_activity j = 0; j < MEDEA_ACTIVITY_COUNT; j++)
        self->times[j] = medea_table_find(self->cells, medea_activity_name(j));
    self->by_region =
        medea_pool_take(&self->pool, self->regions->words.count, sizeof *self->by_region);
    self->by_location =
        medea_pool_take(&self->pool, self->run->location_count, sizeof *self->by_location);
    if (self->pool.failed)
        return medea_fail_memory(err);
    tally_regions(self);
    find_indices(self);
    add_regions(self, result);
    add_activities(self, result);
    add_locations(self, result);
    return self->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
}

medea_status medea_dispersion(medea_inquiry *inquiry, const medea_factors *factors,
                              medea_result *result, medea_error *err)
{
    medea_table *cells = NULL;
    const medea_stored_run stored = {inquiry->store, inquiry->run, "profile", .inquiry = inquiry};
    medea_status status =
        medea_components_load(&stored, "routine-location", inquiry->rules, &cells, err);
    dispersion self = {inquiry->run, factors, inquiry->account.locations, .cells = cells};
    if (status == MEDEA_OK)
        status = report(&self, result, err);
    medea_pool_release(&self.pool);
    medea_table_destroy(cells);
    return status;
}
