#include "trace/spread/totals.h"
#include "trace/spread/border.h"
#include "trace/spread/gather.h"
#include "trace/spread/replay.h"
#include "trace/spread/share.h"
#include "trace/sql/tables.h"

/* The job's arguments; the user's pattern files follow. */
enum { RULES, WITH_IDEAL, FIRST_PATTERN };

typedef struct {
    medea_inquiry *inquiry;
    bool with_ideal;
    const char *why_alone; /* set alike on all ranks if the leader has to do it again */
} job;

static medea_status match(job *self, medea_error *err)
{
    medea_inquiry *inquiry = self->inquiry;
    medea_status status = medea_inquire(inquiry, MEDEA_PART_CUT | MEDEA_PART_SCAN, err);
    if (status == MEDEA_OK)
        status = medea_border_match_collectives(inquiry->blocks, self->with_ideal, NULL, err);
    if (status == MEDEA_OK)
        status = medea_border_match_messages(inquiry->blocks, inquiry->pattern_file_count > 0, err);
    if (status == MEDEA_OK)
        status = medea_blocks_link(inquiry->blocks) ? medea_border_sum(inquiry->blocks, err)
                                                    : medea_fail_memory(err);
    if (status != MEDEA_OK)
        return status;
    medea_blocks_settle(inquiry->blocks);
    inquiry->made |= MEDEA_PART_BLOCKS;
    if (inquiry->blocks->stock.crossing_clues > 0)
        self->why_alone = "some of this trace's calls can only be matched with all ranks at hand";
    return MEDEA_OK;
}

static medea_status take_account(medea_inquiry *inquiry, medea_error *err)
{
    medea_status status = medea_inquire(inquiry, MEDEA_PART_CATALOGUE, err);
    for (size_t i = 0; status == MEDEA_OK && i < inquiry->catalogue.count; i++)
        if (inquiry->found.own[i])
            status = medea_matches_deliver(inquiry->run, inquiry->found.own[i], err);
    if (status == MEDEA_OK)
        status = medea_inquire(inquiry, MEDEA_PART_LANDMARKS, err);
    status = medea_ranks_combine(status, &inquiry->landmarks, sizeof inquiry->landmarks,
                                 medea_merge_least, err);
    if (status == MEDEA_OK)
        status = medea_inquire(inquiry, MEDEA_PART_ACCOUNT, err);
    if (status == MEDEA_OK)
        status = medea_account_gather(&inquiry->places, &inquiry->account, err);
    if (status == MEDEA_OK)
        status = medea_forks_gather(&inquiry->pieces, err);
    return status == MEDEA_OK ? medea_found_waits_gather(inquiry->run, &inquiry->found, err)
                              : status;
}

static medea_status replay_apart(void *context, const medea_scenario *scenario,
                                 int64_t bounds_ns[2], medea_error *err)
{
    job *self = context;
    const medea_inquiry *inquiry = self->inquiry;
    medea_replay replay = {0};
    bool is_exact = false;
    medea_status status = self->why_alone ? MEDEA_OK
                                          : medea_replay_divided(inquiry->blocks, &inquiry->graph,
                                                                 scenario, &replay, &is_exact, err);
    if (status == MEDEA_OK && is_exact) {
        medea_replay_bounds(&replay, &inquiry->account, bounds_ns);
        status =
            medea_ranks_combine(status, bounds_ns, 2 * sizeof *bounds_ns, medea_merge_least, err);
    }
    if (!is_exact)
        self->why_alone = "this trace's calls are too entangled to be replayed apart";
    medea_replay_release(&replay);
    return status;
}

static medea_status work(job *self, medea_error *err)
{
    medea_inquiry *inquiry = self->inquiry;
    medea_status status = match(self, err);
    if (status == MEDEA_OK && !self->why_alone)
        status = take_account(inquiry, err);
    if (status != MEDEA_OK || self->why_alone || !self->with_ideal)
        return status;
    inquiry->ideal = MEDEA_UNKNOWN_IDEAL;
    if (medea_blocks_blind_spot(inquiry->blocks))
        return MEDEA_OK;
    status = medea_inquire(inquiry, MEDEA_PART_GRAPH, err);
    return status == MEDEA_OK ? medea_ideal_find(&inquiry->graph, &inquiry->account, replay_apart,
                                                 self, &inquiry->ideal, err)
                              : status;
}

medea_status medea_totals_serve(medea_error *err)
{
    medea_share share;
    medea_status status = medea_share_accept(&share, err);
    if (status == MEDEA_OK) {
        medea_inquiry inquiry = {.store = share.store,
                                 .run = &share.run,
                                 .rules = share.arguments[RULES],
                                 .pattern_files = share.arguments + FIRST_PATTERN,
                                 .pattern_file_count = share.argument_count - FIRST_PATTERN};
        status = medea_trace_tables_offer(share.store, err);
        if (status == MEDEA_OK)
            status = work(&(job){&inquiry, .with_ideal = share.arguments[WITH_IDEAL] != NULL}, err);
        medea_inquiry_release(&inquiry);
    }
    medea_share_release(&share);
    return status;
}

/* Why the work cannot be shared, as far as that shows beforehand; else NULL. */
static const char *obstacle(const medea_inquiry *inquiry)
{
    if (inquiry->run->window)
        return "a part of a run takes its causes from the whole";
    medea_catalogue catalogue;
    bool divides = medea_catalogue_load(inquiry->pattern_files, inquiry->pattern_file_count,
                                        &catalogue, NULL) == MEDEA_OK;
    for (size_t i = 0; divides && i < catalogue.count; i++)
        divides =
            catalogue.patterns[i].built_in ||
            medea_query_is_row_wise(inquiry->store, inquiry->run, catalogue.patterns[i].query);
    medea_catalogue_release(&catalogue);
    return divides ? NULL : "a pattern joins or groups rows, and so needs all locations at once";
}

static medea_status lead(job *self, medea_error *err)
{
    medea_inquiry *inquiry = self->inquiry;
    const medea_run *run = inquiry->run;
    const size_t count = FIRST_PATTERN + inquiry->pattern_file_count;
    medea_pool pool = {0};
    const char **arguments = medea_pool_take(&pool, count, sizeof *arguments);
    if (!arguments)
        return medea_fail_memory(err);
    arguments[RULES] = inquiry->rules;
    arguments[WITH_IDEAL] = self->with_ideal ? "ideal" : NULL;
    for (size_t i = FIRST_PATTERN; i < count; i++)
        arguments[i] = inquiry->pattern_files[i - FIRST_PATTERN];
    medea_share share;
    medea_inquiry_release(inquiry);
    medea_status status =
        medea_share_offer(MEDEA_JOB_TOTALS, inquiry->store, run, arguments, count, &share, err);
    inquiry->divided = share.run;
    inquiry->run = &inquiry->divided;
    status = medea_ranks_finish(status == MEDEA_OK ? work(self, err) : status, err);
    inquiry->divided.keepers = NULL;
    inquiry->run = run;
    inquiry->has_only_totals = true;
    inquiry->made =
        status != MEDEA_OK || self->why_alone
            ? 0
            : MEDEA_PART_PLACES | MEDEA_PART_ACCOUNT | (self->with_ideal ? MEDEA_PART_IDEAL : 0);
    medea_share_release(&share);
    medea_pool_release(&pool);
    return status;
}

medea_status medea_inquire_totals(medea_inquiry *inquiry, bool with_ideal, medea_error *err)
{
    job self = {inquiry, .with_ideal = with_ideal};
    medea_status status = MEDEA_OK;
    if (medea_ranks_are_idle() && medea_has_events(inquiry->run) &&
        !(inquiry->made & ~(unsigned)MEDEA_PART_PLACES) && !(self.why_alone = obstacle(inquiry)))
        status = lead(&self, err);
    if (self.why_alone)
        medea_ranks_note_alone(self.why_alone);
    return status == MEDEA_OK
               ? medea_inquire(inquiry, MEDEA_PART_ACCOUNT | (with_ideal ? MEDEA_PART_IDEAL : 0),
                               err)
               : status;
}
