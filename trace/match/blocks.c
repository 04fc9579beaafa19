/* Runs the steps of matching, and takes stock of what is missing. */
#include "trace/match/matcher.h"
#include "trace/match/steps.h"
#include <stdlib.h>

medea_status medea_blocks_begin(const medea_run *run, const medea_regions *regions,
                                medea_blocks **out, medea_error *err)
{
    if (run->location_count >= 1 << MEDEA_LOCATION_BITS)
        return medea_fail(err, MEDEA_ERR_DATA, "%s has %zu locations; matching takes fewer than %d",
                          run->name, run->location_count, 1 << MEDEA_LOCATION_BITS);
    medea_blocks *blocks = *out = calloc(1, sizeof *blocks);
    if (!blocks)
        return medea_fail_memory(err);
    medea_pool *pool = &blocks->pool;
    blocks->run = medea_whole_run(run);
    blocks->window = run->window;
    blocks->locations = medea_pool_take(pool, run->location_count, sizeof *blocks->locations);
    blocks->roles = medea_pool_copy(pool, regions->roles, run->region_count, sizeof(medea_role));
    blocks->uses = medea_pool_take(pool, run->region_count, sizeof *blocks->uses);
    blocks->clues =
        medea_pool_take(pool, medea_matcher_count * run->location_count, sizeof *blocks->clues);
    if (pool->failed || !medea_run_by_process(run, &blocks->by_process, &blocks->process_start))
        return medea_fail_memory(err);
    for (size_t i = 0; i < run->callpath_count; i++) {
        blocks->has_mpi |= blocks->roles[run->callpaths[i].region].mpi;
        blocks->has_openmp |= blocks->roles[run->callpaths[i].region].openmp;
    }
    return MEDEA_OK;
}

static void drop_clues(medea_blocks *blocks, size_t matcher)
{
    medea_clues *clues = blocks->clues + matcher * blocks->run->location_count;
    for (size_t i = 0; i < blocks->run->location_count; i++) {
        blocks->stock.crossing_clues += medea_matchers[matcher]->crosses_ranks ? clues[i].count : 0;
        free(clues[i].items);
        clues[i] = (medea_clues){0};
    }
}

bool medea_blocks_link(medea_blocks *blocks)
{
    for (size_t i = 0; i < blocks->run->location_count; i++) {
        const medea_location_blocks *at = &blocks->locations[i];
        blocks->stock.communicating +=
            at->send_count + at->receive_count + at->collective_count > 0;
    }
    for (size_t i = 0; i < medea_matcher_count && !blocks->failed; i++) {
        if (!medea_matchers[i]->match(blocks, blocks->clues + i * blocks->run->location_count))
            blocks->failed = true;
        drop_clues(blocks, i);
    }
    return !blocks->failed;
}

/* A call without a record may have had MPI_PROC_NULL as its peer, or a null request, but not every
 * time, and it is then over at once. */
static void excuse_silent_calls(medea_blocks *blocks)
{
    bool has_any = false;
    for (size_t region = 0; region < blocks->run->region_count; region++) {
        const medea_region_use *use = &blocks->uses[region];
        has_any |= use->silent_visits > 0 && use->recorded_visits > 0;
        if (use->recorded_visits == 0 && blocks->roles[region].transfers)
            blocks->stock.coverage[MEDEA_EVIDENCE_MESSAGES].unknown += use->silent_visits;
    }
    for (size_t i = 0; has_any && i < blocks->run->location_count; i++) {
        const medea_location_blocks *at = &blocks->locations[i];
        for (size_t j = 0; j < at->silent_count; j++) {
            medea_block_call *call = &at->calls[at->silent_calls[j]];
            if (call->leave_ns - call->enter_ns < MEDEA_LEAST_SEEN_WAIT_NS &&
                blocks->uses[blocks->run->callpaths[call->callpath].region].recorded_visits > 0)
                call->is_blind = false;
        }
    }
}

void medea_blocks_settle(medea_blocks *blocks)
{
    const medea_run *run = blocks->run;
    medea_stock *stock = &blocks->stock;
    medea_coverage *coverage = stock->coverage;
    blocks->has_mpi |= stock->communicating > 0;
    blocks->has_openmp |= stock->team_count > 0;
    coverage[MEDEA_EVIDENCE_MESSAGES].unknown += stock->unmatched_sends + stock->unmatched_receives;
    excuse_silent_calls(blocks);
    bool damaged = false, has_locks = false;
    for (size_t i = 0; i < run->location_count; i++)
        damaged |= run->locations[i].state != MEDEA_LOCATION_WHOLE &&
                   run->locations[i].kind == MEDEA_LOCATION_THREAD;
    for (size_t i = 0; i < run->callpath_count; i++) {
        const medea_role *role = &blocks->roles[run->callpaths[i].region];
        has_locks |= role->critical;
        coverage[MEDEA_EVIDENCE_TEAMS].unknown += role->parallel && stock->team_count == 0;
    }
    coverage[MEDEA_EVIDENCE_LOCKS].unknown += has_locks && !coverage[MEDEA_EVIDENCE_LOCKS].known;
    /* What a lost location did with the others cannot show in their events alone. */
    for (size_t kind = MEDEA_EVIDENCE_MESSAGES; damaged && kind < MEDEA_EVIDENCE_COUNT; kind++)
        coverage[kind].unknown += coverage[kind].known > 0 && coverage[kind].unknown == 0;
    coverage[MEDEA_EVIDENCE_SEND_COMPLETIONS].known = coverage[MEDEA_EVIDENCE_MESSAGES].known;
    coverage[MEDEA_EVIDENCE_SEND_COMPLETIONS].unknown += coverage[MEDEA_EVIDENCE_MESSAGES].unknown;
}

medea_status medea_blocks_match(medea_blocks *blocks, medea_error *err)
{
    if (!medea_messages_pair(blocks) || !medea_collectives_pair(blocks) ||
        !medea_blocks_link(blocks))
        return medea_fail_memory(err);
    medea_blocks_settle(blocks);
    return MEDEA_OK;
}

medea_status medea_blocks_scan(medea_store *store, const medea_run *run, medea_blocks **out,
                               medea_error *err)
{
    medea_regions regions = {0};
    medea_status status = medea_regions_classify(run, NULL, &regions, err);
    if (status == MEDEA_OK)
        status = medea_blocks_begin(run, &regions, out, err);
    medea_regions_release(&regions);
    if (status != MEDEA_OK)
        return status;
    const medea_consumer scanner = medea_blocks_scanner(*out);
    return medea_walk_all(store, (*out)->run, &scanner, 1, "matching events", err);
}

medea_status medea_blocks_create(medea_store *store, const medea_run *run, medea_blocks **out,
                                 medea_error *err)
{
    medea_blocks *blocks = NULL;
    medea_status status = medea_blocks_scan(store, run, &blocks, err);
    if (status == MEDEA_OK)
        status = medea_blocks_match(blocks, err);
    if (status == MEDEA_OK)
        *out = blocks;
    else
        medea_blocks_destroy(blocks);
    return status;
}

void medea_location_blocks_release(medea_location_blocks *at)
{
    void *const owned[] = {at->tests,        at->calls,    at->origins,     at->sends,
                           at->receives,     at->barriers, at->collectives, at->handoffs,
                           at->parallels,    at->idlings,  at->unreceived,  at->edges.items,
                           at->silent_calls, at->envelopes};
    for (size_t i = 0; i < MEDEA_COUNT(owned); i++)
        free(owned[i]);
    *at = (medea_location_blocks){0};
}

void medea_blocks_empty(medea_blocks *blocks)
{
    for (size_t i = 0; blocks->locations && i < blocks->run->location_count; i++)
        medea_location_blocks_release(&blocks->locations[i]);
    for (size_t i = 0; blocks->clues && i < medea_matcher_count; i++)
        drop_clues(blocks, i);
    medea_meetings *const all[] = {&blocks->collectives, &blocks->barriers, &blocks->parallels};
    for (size_t i = 0; i < MEDEA_COUNT(all); i++) {
        free(all[i]->items);
        free(all[i]->members);
        *all[i] = (medea_meetings){0};
    }
    medea_device_work_destroy(blocks->devices);
    blocks->devices = NULL;
    free(blocks->gatherings);
    free(blocks->givers);
    blocks->gatherings = NULL;
    blocks->givers = NULL;
    blocks->gathering_count = blocks->giver_count = 0;
}

void medea_blocks_destroy(medea_blocks *blocks)
{
    if (!blocks)
        return;
    medea_blocks_empty(blocks);
    free(blocks->by_process);
    free(blocks->process_start);
    medea_pool_release(&blocks->pool);
    free(blocks);
}

/* A stray message in a thousand is worth a warning, but not the loss of the answer. */
static bool has_gaps(const medea_coverage *coverage)
{
    return coverage->unknown * 1000 > coverage->known;
}

const char *medea_blocks_blind_spot(const medea_blocks *blocks)
{
    const medea_run *run = blocks->run;
    const medea_coverage *coverage = blocks->stock.coverage;
    for (size_t i = 0; i < run->location_count; i++)
        if (run->locations[i].state != MEDEA_LOCATION_WHOLE &&
            run->locations[i].kind == MEDEA_LOCATION_THREAD)
            return "part of the trace is missing";
    if (has_gaps(&coverage[MEDEA_EVIDENCE_MESSAGES]))
        return "the trace does not tell which receive took each message";
    medea_coverage collectives = {0};
    for (size_t shape = MEDEA_SHAPE_OTHER + 1; shape < MEDEA_SHAPE_COUNT; shape++) {
        if (shape == MEDEA_SHAPE_FINALIZE || shape == MEDEA_SHAPE_CREATION)
            continue; /* monitors differ in which members they record */
        collectives.known += coverage[shape].known;
        collectives.unknown += coverage[shape].unknown;
    }
    return has_gaps(&collectives) ? "the trace does not tell who took part in each collective"
                                  : NULL;
}
