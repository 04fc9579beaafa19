/* The first screen of a run that cannot be replayed: a profile, a serial program, or a trace that
 * does not show its partners. Losses come from the account, and gains are plain estimates. */
#include "analysis/overview/overview.h"
#include "analysis/profile/sums.h"
#include "trace/inquiry.h"

static const double least_loss = 0.03; /* of the run: less is within the noise of most runs */
static const double least_work = 1e-4; /* of all time, for a region to count as one that computes */

typedef struct {
    const medea_inquiry *inquiry;
    medea_profile_sums sums;
    double seconds, threads, mean_work;
    uint32_t busiest;
    medea_result *result;
} plain_run;

static const char *region_place(const plain_run *self, uint32_t id)
{
    const medea_region *region = &self->inquiry->run->regions[id];
    return region->file && region->line > 0
               ? medea_pool_format(&self->result->pool, "%s (%s:%u)", region->name,
                                   basename(region->file), region->line)
               : region->name;
}

/* The computing region with most time, or with most on one location beyond the mean. MEDEA_NONE
 * if there is only one, as in a trace of library calls, where its name tells nothing. */
static uint32_t top_region(const plain_run *self, bool by_excess)
{
    uint32_t best = MEDEA_NONE;
    double most = 0;
    size_t candidates = 0;
    for (uint32_t i = 0; i < self->inquiry->run->callpath_count; i++) {
        const uint32_t region = self->inquiry->run->callpaths[i].region;
        const medea_profile_entry *entry = &self->sums.regions[region];
        const double size =
            by_excess ? entry->most - entry->sum.exclusive / self->threads : entry->sum.exclusive;
        if (self->inquiry->places.items[i].use != MEDEA_USE_WORK ||
            entry->sum.exclusive < least_work * self->sums.total)
            continue;
        candidates++;
        if (size > most) {
            most = size;
            best = region;
        }
    }
    return candidates > 1 ? best : MEDEA_NONE;
}

static void lead_with_imbalance(const plain_run *self)
{
    const medea_inquiry *inquiry = self->inquiry;
    const double most = inquiry->account.locations[self->busiest].use_ns[MEDEA_USE_WORK] / 1e9;
    const double lost = most - self->mean_work;
    const uint32_t region = top_region(self, true);
    if (lost < least_loss * self->seconds)
        return;
    medea_lead(
        self->result,
        &(medea_lead_facts){lost, lost / self->seconds,
                            region == MEDEA_NONE ? NULL : region_place(self, region),
                            "Share the work evenly. The gain assumes that all else stays the same.",
                            lost, lost / self->seconds, .figure = "account"},
        "The work is uneven: %s computes for %s, against a mean of %s.",
        inquiry->run->locations[self->busiest].name, medea_show_seconds(most),
        medea_show_seconds(self->mean_work));
}

/* What even the busiest thread spends on communication is not explained by uneven work. */
static void lead_with_communication(const plain_run *self)
{
    const medea_inquiry *inquiry = self->inquiry;
    const double *use_ns = inquiry->account.locations[self->busiest].use_ns;
    const double lost = (use_ns[MEDEA_USE_MPI] + use_ns[MEDEA_USE_THREADING]) / 1e9;
    uint32_t worst = MEDEA_NONE;
    for (uint32_t i = 0; i < inquiry->run->callpath_count; i++)
        if (inquiry->places.items[i].use != MEDEA_USE_WORK &&
            (worst == MEDEA_NONE || medea_times_sum_ns(&inquiry->account.places[i]) >
                                        medea_times_sum_ns(&inquiry->account.places[worst])))
            worst = i;
    if (lost < least_loss * self->seconds || worst == MEDEA_NONE)
        return;
    const char *place = medea_place_call(&inquiry->places, worst, &self->result->pool);
    const medea_times all = medea_account_total(&inquiry->account, inquiry->run);
    /* In a trace, time that is mostly unknown is told of, but not called a loss. */
    if (medea_has_events(inquiry->run) &&
        inquiry->account.locations[self->busiest].times.ns[MEDEA_TIME_UNKNOWN] / 1e9 > lost / 2) {
        medea_lead(
            self->result,
            &(medea_lead_facts){.place = place,
                                .remedy = "A trace by `medea record` shows who waits for whom.",
                                .figure = "account"},
            "%s of the threads' time is unknown: the trace does not show whether it is waiting.",
            medea_show_share(all.ns[MEDEA_TIME_UNKNOWN] / medea_times_sum_ns(&all)));
        return;
    }
    medea_lead(
        self->result,
        &(medea_lead_facts){lost, lost / self->seconds, place,
                            "This run does not show how much of it is waiting, or for whom. A "
                            "trace by `medea record` does.",
                            .figure = "account"},
        "Even %s, which computes most, spends %s of the run communicating and synchronizing.",
        inquiry->run->locations[self->busiest].name, medea_show_share(lost / self->seconds));
}

/* Only with one thread does a faster region shorten the run by a known amount. */
static void lead_with_hot_spot(const plain_run *self)
{
    const uint32_t region = top_region(self, false);
    if (region == MEDEA_NONE)
        return;
    const double seconds = self->sums.regions[region].sum.exclusive,
                 share = seconds / self->sums.total;
    const double gain = self->inquiry->run->location_count == 1 ? 0.5 : 0;
    if (share >= least_loss)
        medea_lead(self->result,
                   &(medea_lead_facts){.place = self->inquiry->run->regions[region].file
                                                    ? region_place(self, region)
                                                    : NULL,
                                       .remedy = gain > 0 ? "Make it twice as fast."
                                                          : "Look there first for faster code.",
                                       .gain_seconds = gain * seconds,
                                       .gain_share = gain * share,
                                       .figure = "calls"},
                   "The largest piece of work is %s, with %s (%s of the time in calls).",
                   self->inquiry->run->regions[region].name, medea_show_seconds(seconds),
                   medea_show_share(share));
}

medea_status medea_overview_leads(medea_inquiry *inquiry, bool is_parallel, medea_result *result,
                                  medea_error *err)
{
    const medea_run *run = inquiry->run;
    plain_run self = {inquiry, .result = result};
    medea_status status = medea_inquire(inquiry, MEDEA_PART_ACCOUNT, err);
    if (status == MEDEA_OK)
        status = medea_profile_sum(inquiry->store, run, medea_run_find_metric(run, "time"), NULL,
                                   &self.sums, err);
    if (status != MEDEA_OK)
        return status;
    const medea_location_account *accounts = inquiry->account.locations;
    double work_ns = 0, most_ns = -1;
    for (uint32_t i = 0; i < run->location_count; i++) {
        if (!accounts[i].counts)
            continue;
        self.threads++;
        self.seconds = fmax(self.seconds, accounts[i].length_ns / 1e9);
        work_ns += accounts[i].use_ns[MEDEA_USE_WORK];
        self.busiest = accounts[i].use_ns[MEDEA_USE_WORK] > most_ns ? i : self.busiest;
        most_ns = fmax(most_ns, accounts[i].use_ns[MEDEA_USE_WORK]);
    }
    /* A run that is nearly all start-up and shutdown has no losses worth a lead in between. */
    if (is_parallel && self.threads > 1 &&
        self.seconds > least_loss * medea_pieces_seconds(&inquiry->pieces)) {
        self.mean_work = work_ns / 1e9 / self.threads;
        lead_with_imbalance(&self);
        lead_with_communication(&self);
    }
    if (self.threads > 0)
        lead_with_hot_spot(&self);
    medea_profile_sums_release(&self.sums);
    return MEDEA_OK;
}
