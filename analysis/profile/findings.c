/* What a profile shows, in sentences. */
#include "analysis/profile/ranked.h"
#include "analysis/sampled/error.h"
#include "base/text.h"
#include "trace/regions/regions.h"
#include <string.h>

enum { MOST_NAMED = 3, MANY_VISITS = 100000 };

static const double least_share = 0.02;    /* of the total, for a region to be named */
static const double least_imbalance = 1.2; /* the busiest location over the mean */
static const double shortest_visit = 1e-6; /* below it, a monitor costs as much as the call */
static const double least_coverage = 0.95;

static const char *name_at(const medea_ranked_profile *self, size_t rank)
{
    return self->run->regions[self->ranking[rank]].name;
}

static const medea_profile_entry *entry_at(const medea_ranked_profile *self, size_t rank)
{
    return &self->sums.regions[self->ranking[rank]];
}

static void report_extreme(const medea_ranked_profile *self, medea_result *result)
{
    size_t rank = 0;
    if (self->metric->kind == MEDEA_METRIC_LEVEL)
        medea_headline(result, "%s peaks at %s, in %s on %s.", self->metric->name,
                       medea_show(self->sums.total, self->unit).text, name_at(self, rank),
                       self->run->locations[entry_at(self, rank)->busiest].name);
    if (self->metric->kind != MEDEA_METRIC_MINIMUM)
        return;
    while (rank + 1 < self->ranked_count && entry_at(self, rank)->sum.exclusive > self->sums.total)
        rank++;
    medea_headline(result, "%s is least in %s, at %s.", self->metric->name, name_at(self, rank),
                   medea_show(self->sums.total, self->unit).text);
}

static void report_heaviest(const medea_ranked_profile *self, medea_result *result)
{
    const double total = self->sums.total;
    size_t count = 1;
    while (count < MEDEA_MIN(self->ranked_count, MOST_NAMED) &&
           entry_at(self, count)->sum.exclusive >= least_share * total)
        count++;
    medea_text text = {0};
    for (size_t rank = 1; rank < count; rank++) {
        medea_text_add_separator(&text, rank, count);
        medea_text_format(&text, "%s for %s", name_at(self, rank),
                          medea_show_share(entry_at(self, rank)->sum.exclusive / total));
    }
    const double most = entry_at(self, 0)->sum.exclusive;
    const double error =
        strcmp(self->metric->name, "time") == 0
            ? medea_sampling_error(self->run, (uint32_t)self->ranking[0], most, total)
            : NAN;
    medea_headline(result, "Not counting callees, %s accounts for %s%s of all %s%s.",
                   name_at(self, 0), medea_show_share(most / total),
                   error > 0 ? medea_pool_format(&result->pool, " (give or take %.1f points)",
                                                 100 * error / total)
                             : "",
                   self->metric->name, medea_text_string(&text));
    medea_text_release(&text);
    const size_t last = self->ranked_count - 1;
    if (entry_at(self, last)->sum.exclusive < -0.01 * total)
        medea_warn(result,
                   "%s has less %s than its callees together, so its own is negative and the "
                   "shares of the others add up to over 100%%",
                   name_at(self, last), self->metric->name);
}

/* The region whose busiest location exceeds the mean by most. Communication and synchronization are
 * passed over: uneven waiting is an effect, not a cause. */
static void report_imbalance(const medea_ranked_profile *self, medea_result *result)
{
    medea_regions activities = {0};
    if (medea_regions_classify(self->run, NULL, &activities, NULL) != MEDEA_OK) {
        result->pool.failed = true;
        return;
    }
    size_t worst = SIZE_MAX;
    double worst_excess = 0;
    for (size_t rank = 0; rank < self->ranked_count; rank++) {
        const medea_profile_entry *entry = entry_at(self, rank);
        const medea_activity activity = activities.roles[self->ranking[rank]].activity;
        const double mean = entry->sum.exclusive / entry->visitor_count;
        const double error =
            medea_sampling_error(self->run, (uint32_t)self->ranking[rank], entry->most, INFINITY);
        if (self->unit == MEDEA_UNIT_SECONDS && entry->most - mean < error)
            continue;
        const bool waits = self->unit == MEDEA_UNIT_SECONDS && activity != MEDEA_COMPUTATION &&
                           activity != MEDEA_IO;
        if (!waits && entry->sum.exclusive >= least_share * self->sums.total &&
            entry->most >= least_imbalance * mean && entry->most - mean > worst_excess) {
            worst = rank;
            worst_excess = entry->most - mean;
        }
    }
    medea_regions_release(&activities);
    if (worst == SIZE_MAX)
        return;
    const medea_profile_entry *entry = entry_at(self, worst);
    medea_finding(result, "%s is uneven: %s has %s, and the mean of its %s locations is %s.",
                  name_at(self, worst), self->run->locations[entry->busiest].name,
                  medea_show(entry->most, self->unit).text, medea_show_number(entry->visitor_count),
                  medea_show(entry->most - worst_excess, self->unit).text);
}

/* Not polls, whose loop lasts as long however slow they are. */
static void report_short_visits(const medea_ranked_profile *self, medea_result *result)
{
    size_t worst = SIZE_MAX;
    double most_visits = MANY_VISITS;
    for (size_t rank = 0; rank < self->ranked_count; rank++) {
        const medea_amounts *sum = &entry_at(self, rank)->sum;
        if (sum->visits >= most_visits && sum->inclusive < shortest_visit * sum->visits &&
            !medea_region_role(&self->run->regions[self->ranking[rank]]).tests) {
            worst = rank;
            most_visits = sum->visits;
        }
    }
    if (worst != SIZE_MAX)
        medea_finding(result,
                      "%s is visited %s times for %s each, so measuring it probably inflates its "
                      "time and its callers'.",
                      name_at(self, worst), medea_show_number(most_visits),
                      medea_show_seconds(entry_at(self, worst)->sum.inclusive / most_visits));
}

/* Only where nothing but processes' first threads was traced: the others may be idle. */
static void report_coverage(const medea_ranked_profile *self, medea_result *result)
{
    double traced = 0;
    for (size_t i = 0; i < self->run->location_count; i++) {
        const medea_location *location = &self->run->locations[i];
        if (location->kind != MEDEA_LOCATION_SENSOR && !medea_computes_outside(location))
            return;
        if (medea_computes_outside(location))
            traced += ((double)location->last_ns - (double)location->first_ns) / 1e9;
    }
    if (self->sums.total < least_coverage * traced)
        medea_finding(result, "Regions cover only %s of the traced time: %s lie outside them.",
                      medea_show_share(self->sums.total / traced),
                      medea_show_seconds(traced - self->sums.total));
}

void medea_profile_explain(const medea_ranked_profile *self, medea_result *result)
{
    const char *metric = self->metric->name;
    if (!medea_metric_adds_up(self->metric)) {
        if (self->ranked_count > 0 && !isnan(self->sums.total))
            report_extreme(self, result);
        else
            medea_finding(result, "%s was not sampled within any region.", metric);
    } else if (isnan(self->sums.total)) {
        medea_warn(result, "%s is unknown for some calls, so their sums and all shares are missing",
                   metric);
    } else if (self->ranked_count == 0 || self->sums.total <= 0) {
        medea_finding(result, "No %s is counted within any region.", metric);
    } else {
        report_heaviest(self, result);
        report_imbalance(self, result);
        if (strcmp(metric, "time") == 0) {
            report_coverage(self, result);
            report_short_visits(self, result);
        }
    }
}
