/* The expected gain of each piece of advice: the trace replayed as if it had been followed. */
#include "analysis/causes/blame.h"
#include "analysis/cores/cores.h"
#include "analysis/whatif/leads.h"
#include "analysis/whatif/whatif.h"
#include "base/sort.h"
#include "base/text.h"
#include "trace/replay/replay.h"
#include <omp.h>
#include <string.h>

enum { MOST_REMEDIES = 12, MOST_BALANCED = 2, MOST_TOLD = 3, MOST_AT_ONCE = 3 };

static const double least_share = 0.01; /* of the run, to be worth trying or telling */
static const double least_lead = 0.02;  /* of the run, to stand on the first screen */

typedef struct {
    const char *advice;   /* follows "If you": "balance the work in solve" */
    const char *patterns; /* whose advice it is, between commas; NULL for none */
    const bool *balanced, *scaled;
    double factor;
    unsigned dropped;
    bool ideal;
    medea_fault fault;
} remedy;

typedef struct {
    medea_inquiry *inquiry;
    medea_blames blames;
    medea_network_fit fit;
    double seconds, threads;
    remedy remedies[MOST_REMEDIES];
    double gains[MOST_REMEDIES];
    size_t count;
    bool lacks_cores;
} adviser;

/* Those of the `patterns` that cost enough to be advised on, or NULL. */
static const char *costly(adviser *self, const char *patterns)
{
    const medea_inquiry *inquiry = self->inquiry;
    size_t count = 0;
    const char **names = medea_split(&self->blames.pool, patterns, ' ', &count), *list = NULL;
    for (size_t i = 0; i < count; i++) {
        const uint32_t pattern = medea_catalogue_find(&inquiry->catalogue, names[i]);
        double lost_ns = 0;
        for (const medea_location_waits *at = inquiry->found.locations;
             at < inquiry->found.locations + inquiry->found.location_count; at++)
            for (size_t j = 0; j < at->total_count; j++)
                lost_ns += at->totals[j].pattern == pattern ? (double)at->totals[j].severity_ns : 0;
        if (lost_ns / 1e9 >= least_share * self->seconds * self->threads)
            list =
                list ? medea_pool_format(&self->blames.pool, "%s, %s", list, names[i]) : names[i];
    }
    return list;
}

/* The places of a subject, or of all for MEDEA_NONE, that are work. NULL if there is none. */
static const bool *work_of(adviser *self, size_t subject)
{
    const medea_places *places = &self->inquiry->places;
    bool *chosen = medea_pool_take(&self->blames.pool, places->count, sizeof *chosen), any = false;
    for (size_t i = 0; chosen && i < places->count; i++) {
        chosen[i] = places->items[i].use == MEDEA_USE_WORK &&
                    (subject == MEDEA_NONE || self->blames.subjects.of_place[i] == subject);
        any |= chosen[i];
    }
    return any ? chosen : NULL;
}

static void propose_balance(adviser *self)
{
    const medea_blame_groups *subjects = &self->blames.subjects;
    const size_t *order = medea_blames_by_cost(&self->blames, subjects);
    const char *patterns = costly(
        self,
        "late_sender late_receiver wait_at_nxn wait_at_barrier late_broadcast wait_for_last_sender "
        "early_scan wait_at_finalize omp_barrier_wait wait_at_device_collective");
    for (size_t i = 0; order && patterns && i < MOST_BALANCED; i++) {
        const bool *chosen = work_of(self, order[i]);
        if (chosen && subjects->sums[order[i]].cost >= 0.1 * self->blames.waiting)
            self->remedies[self->count++] =
                (remedy){medea_pool_format(&self->blames.pool, "share the work in %s evenly",
                                           subjects->names.strings[order[i]]),
                         patterns, .balanced = chosen, .fault = MEDEA_FAULT_IMBALANCE};
    }
}

static void propose_speed(adviser *self)
{
    const medea_blame_groups *subjects = &self->blames.subjects;
    for (size_t i = 0; i < MEDEA_MIN(subjects->names.count, MOST_TOLD); i++) {
        const bool *chosen = work_of(self, subjects->order[i]);
        if (chosen) {
            self->remedies[self->count++] =
                (remedy){medea_pool_format(&self->blames.pool, "make %s twice as fast",
                                           subjects->names.strings[subjects->order[i]]),
                         .scaled = chosen, .factor = 0.5, .fault = MEDEA_FAULT_NONE};
            return;
        }
    }
}

/* Serial code is the work that no parallel region encloses. */
static void propose_threads(adviser *self)
{
    const medea_places *places = &self->inquiry->places;
    const medea_run *run = places->run;
    const char *patterns = costly(self, "omp_idle_threads");
    bool *in_team = medea_pool_take(&self->blames.pool, places->count, sizeof *in_team);
    bool *serial = medea_pool_take(&self->blames.pool, places->count, sizeof *serial);
    for (size_t i = 0; in_team && serial && i < places->count; i++) {
        const uint32_t caller =
            i < run->callpath_count ? run->callpaths[i].parent : places->items[i].callpath;
        in_team[i] = places->items[i].is_parallel || (caller != MEDEA_NONE && in_team[caller]);
        serial[i] = !in_team[i] && places->items[i].use == MEDEA_USE_WORK;
    }
    if (patterns && serial)
        self->remedies[self->count++] = (remedy){
            "run all serial code in the threads", patterns, .scaled = serial,
            .factor = (double)run->process_count / self->threads, .fault = MEDEA_FAULT_SERIAL_CODE};
}

static void propose_fewer_needs(adviser *self)
{
    static const remedy all[] = {{"remove the MPI barriers", "wait_at_barrier barrier_completion",
                                  .dropped = 1U << MEDEA_NEED_MPI_BARRIER},
                                 {"post every receive before its send", "late_receiver",
                                  .dropped = 1U << MEDEA_NEED_HANDSHAKE},
                                 {"overlap the collectives fully with computation",
                                  "wait_at_nxn late_broadcast wait_for_last_sender early_scan",
                                  .dropped = 1U << MEDEA_NEED_COLLECTIVE},
                                 {"overlap the receives fully with computation", "late_sender",
                                  .dropped = 1U << MEDEA_NEED_MESSAGE},
                                 {"remove the contention for locks",
                                  "omp_lock_contention omp_critical_contention",
                                  .dropped = 1U << MEDEA_NEED_LOCK}};
    for (size_t i = 0; i < MEDEA_COUNT(all); i++) {
        self->remedies[self->count] = all[i];
        self->remedies[self->count].patterns = costly(self, all[i].patterns);
        self->count += self->remedies[self->count].patterns != NULL;
    }
    if (self->inquiry->blocks->has_mpi ||
        self->inquiry->blocks->stock.coverage[MEDEA_EVIDENCE_DEVICE_COLLECTIVES].known > 0)
        self->remedies[self->count++] =
            (remedy){"move to a perfect network", costly(self, "nxn_completion barrier_completion"),
                     .ideal = true, .fault = MEDEA_FAULT_TRANSFER};
}

static medea_status try_remedy(const adviser *self, const remedy *tried, double *gain,
                               medea_error *err)
{
    if (tried->ideal) {
        *gain = round(1e9 * self->seconds - self->inquiry->ideal.part_ns) / 1e9;
        return MEDEA_OK;
    }
    const medea_graph *graph = &self->inquiry->graph;
    medea_scenario scenario;
    medea_replay replay = {0};
    medea_status status =
        medea_scenario_init(graph, &scenario) &&
                (!tried->balanced || medea_scenario_balance(&scenario, graph, tried->balanced))
            ? MEDEA_OK
            : medea_fail_memory(err);
    if (status == MEDEA_OK) {
        scenario.measured = scenario.network = self->fit.network;
        if (tried->scaled)
            medea_scenario_scale(&scenario, graph, tried->scaled, tried->factor);
        scenario.dropped = tried->dropped;
        status = medea_replay_run(graph, &scenario, &replay, err);
    }
    *gain = round(1e9 * self->seconds - replay.part_ns) / 1e9;
    medea_replay_release(&replay);
    medea_scenario_release(&scenario);
    return status;
}

/* Each replay has times of its own for every step, so only a few run at once. */
static int count_at_once(const medea_run *run)
{
    enum { MOST_REPLAYED_EVENTS = 100000000 }; /* about 500 MB */
    if (!medea_is_worth_threads(run))
        return 1;
    const uint64_t fitting = MOST_REPLAYED_EVENTS / medea_run_event_count(medea_whole_run(run));
    const int threads = MEDEA_MIN(omp_get_max_threads(), MOST_AT_ONCE);
    return MEDEA_MAX((int)MEDEA_MIN(fitting, (uint64_t)threads), 1);
}

static medea_status try_remedies(adviser *self, medea_error *err)
{
    medea_status status = MEDEA_OK;
#pragma omp parallel for schedule(dynamic) num_threads(count_at_once(self->inquiry->run))
    for (size_t i = 0; i < self->count; i++) {
        medea_error own_error;
        const medea_status own = try_remedy(self, &self->remedies[i], &self->gains[i], &own_error);
        if (own != MEDEA_OK) {
#pragma omp critical(medea_gains)
            status = medea_fail(err, own, "%s", own_error.message);
        }
    }
    return status;
}

static void add_findings(const adviser *self, const size_t *order, medea_result *result)
{
    size_t told = 0;
    for (size_t i = 0; i < self->count && told < MOST_TOLD &&
                       self->gains[order[i]] >= least_share * self->seconds;
         i++) {
        const remedy *tried = &self->remedies[order[i]];
        const bool removes_loss = tried->patterns || tried->ideal;
        (removes_loss && told == 0 ? medea_headline : medea_finding)(
            result, "If you %s, expect to save %s, or %s of the run.", tried->advice,
            medea_show_seconds(self->gains[order[i]]),
            medea_show_share(self->gains[order[i]] / self->seconds));
        told += removes_loss;
    }
    if (self->lacks_cores)
        medea_finding(result, "Since threads lacked cores, this run cannot tell what overlap or "
                              "another network would gain.");
    else if (told == 0)
        medea_finding(result,
                      "No remedy for waiting or communication would save even 1%% of the run.");
}

/* Waiting that uneven work causes is one loss: hiding it, or speeding that work up, is no second
 * finding. The analysis of devices has leads of its own for their work and transfers. */
static void add_leads(adviser *self, const size_t *order, medea_result *result)
{
    double balance_gain = 0;
    for (size_t i = 0; i < self->count; i++)
        balance_gain = fmax(balance_gain, self->remedies[i].balanced ? self->gains[i] : 0);
    for (size_t i = 0; i < self->count && self->gains[order[i]] >= least_lead * self->seconds;
         i++) {
        const remedy *tried = &self->remedies[order[i]];
        const bool is_explained = balance_gain >= self->gains[order[i]] / 2;
        const bool hides_waiting = tried->dropped && tried->dropped != 1U << MEDEA_NEED_LOCK;
        const bool is_plain_work = tried->fault == MEDEA_FAULT_NONE;
        if ((is_explained && (hides_waiting || is_plain_work)) ||
            ((is_plain_work || tried->ideal) && medea_has_streams(self->inquiry->run)))
            continue;
        medea_lead_with_remedy(
            &self->blames,
            &(medea_tried_remedy){tried->fault, tried->advice, tried->patterns,
                                  tried->balanced ? tried->balanced : tried->scaled,
                                  self->gains[order[i]]},
            result);
    }
}

static void add_gains(adviser *self, medea_result *result)
{
    size_t order[MOST_REMEDIES];

    medea_order_descending(self->gains, self->count, order);
    add_findings(self, order, result);
    add_leads(self, order, result);
    medea_table *table = medea_result_table(result, "gains", "Expected gains", MEDEA_SHOW_ALL,
                                            "advice:text gain:seconds share:share against:text");
    for (size_t i = 0; i < self->count; i++)
        MEDEA_ROW(table, medea_string(self->remedies[order[i]].advice),
                  medea_real(self->gains[order[i]]),
                  medea_real(self->gains[order[i]] / self->seconds),
                  medea_string(self->remedies[order[i]].patterns));
    medea_note(result, "Each gain comes from replaying the trace with that one change made "
                       "perfectly, so gains do not add up. "
                       "Waiting that a change removes in one call often returns in the next.");
}

static medea_status advise(adviser *self, medea_result *result, medea_error *err)
{
    const medea_pieces *pieces = &self->inquiry->pieces;
    self->seconds = medea_pieces_seconds(pieces);
    for (size_t i = 0; i < pieces->lane_count; i++)
        self->threads += pieces->lanes[i].count > 0;
    propose_balance(self);
    propose_threads(self);
    /* Threads that lack a core seem to wait and to transfer, which these remedies would not cure.
     */
    if (!self->lacks_cores)
        propose_fewer_needs(self);
    propose_speed(self);
    medea_status status = self->blames.pool.failed ? medea_fail_memory(err) : MEDEA_OK;
    if (status == MEDEA_OK)
        status = try_remedies(self, err);
    if (status == MEDEA_OK)
        add_gains(self, result);
    return status;
}

medea_status medea_gains(medea_inquiry *inquiry, medea_result *result, medea_error *err)
{
    adviser self = {.inquiry = inquiry};
    medea_status status = medea_blames_sum(inquiry, &self.blames, err);
    const char *blind_spot = status == MEDEA_OK ? medea_inquiry_blind_spot(inquiry) : NULL;
    if (blind_spot)
        status = medea_fail(err, MEDEA_ERR_DATA, "%s, so a replay would mislead", blind_spot);
    if (status == MEDEA_OK)
        status = medea_inquire(inquiry, MEDEA_PART_GRAPH | MEDEA_PART_IDEAL, err);
    if (status == MEDEA_OK && !medea_network_estimate(&inquiry->graph, false, &self.fit))
        status = medea_fail_memory(err);
    medea_cores cores = {0};
    if (status == MEDEA_OK)
        status = medea_cores_judge(inquiry->store, inquiry->run, &cores, err);
    self.lacks_cores = cores.verdict != MEDEA_CORES_ENOUGH;
    medea_cores_release(&cores);
    if (status == MEDEA_OK)
        status = advise(&self, result, err);
    medea_blames_release(&self.blames);
    return status;
}
