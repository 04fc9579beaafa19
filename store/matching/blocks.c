/* Scans the processes in threads, then matches their blocks and takes stock of what is missing. */
#include "base/progress.h"
#include "store/matching/border/border.h"
#include <stdlib.h>

enum { MOST_LOCATIONS = 1 << 28 }; /* the bits that a request has for one */

bool medea_run_by_process(const medea_run *run, uint32_t **locations, uint32_t **starts)
{
    uint32_t *order = *locations = calloc(run->location_count + 1, sizeof *order);
    uint32_t *start = *starts = calloc(run->process_count + 2, sizeof *start);
    if (!order || !start)
        return false;
    for (size_t i = 0; i < run->location_count; i++)
        start[run->locations[i].process + 2]++;
    for (size_t process = 0; process < run->process_count; process++)
        start[process + 2] += start[process + 1];
    for (int masters = 1; masters >= 0; masters--) {
        for (uint32_t i = 0; i < run->location_count; i++) {
            const medea_location *location = &run->locations[i];
            if ((location->thread == 0 && location->kind == MEDEA_LOCATION_THREAD) == masters)
                order[start[location->process + 1]++] = i;
        }
    }
    return true;
}

static bool set_up(medea_blocks *blocks)
{
    const medea_run *run = blocks->run;
    blocks->locations = calloc(run->location_count + 1, sizeof *blocks->locations);
    blocks->unrecorded = calloc(run->region_count + 1, sizeof *blocks->unrecorded);
    blocks->roles = medea_run_roles(run);
    if (!blocks->locations || !blocks->unrecorded || !blocks->roles)
        return false;
    for (size_t i = 0; i < run->callpath_count; i++) {
        blocks->has_mpi |= blocks->roles[run->callpaths[i].region].mpi;
        blocks->has_openmp |= blocks->roles[run->callpaths[i].region].openmp;
    }
    return medea_run_by_process(run, &blocks->by_process, &blocks->process_start);
}

static void add_counts(medea_blocks *blocks, medea_region_use *total, const medea_region_use *uses,
                       const medea_coverage *coverage)
{
    for (size_t region = 0; region < blocks->run->region_count; region++) {
        total[region].silent_visits += uses[region].silent_visits;
        total[region].recorded |= uses[region].recorded;
    }
    for (size_t kind = 0; kind < MEDEA_EVIDENCE_COUNT; kind++)
        blocks->coverage[kind].unknown += coverage[kind].unknown;
}

static medea_status scan(medea_store *store, medea_blocks *blocks, medea_region_use *total,
                         medea_error *err)
{
    const medea_run *run = blocks->run;
    medea_status status = MEDEA_OK;
#pragma omp parallel if (medea_is_worth_threads(run))
    {
        medea_coverage coverage[MEDEA_EVIDENCE_COUNT] = {0};
        medea_region_use *uses = calloc(run->region_count + 1, sizeof *uses);
        medea_error own_error;
        medea_status own = uses ? MEDEA_OK : medea_fail_memory(&own_error);
#pragma omp for schedule(dynamic)
        for (uint32_t process = 0; process < run->process_count; process++) {
            if (own == MEDEA_OK)
                own = medea_progress("matching events", process / (double)run->process_count,
                                     &own_error);
            if (own == MEDEA_OK && medea_keeps_process(run, process))
                own = medea_scan_process(store, blocks, process, uses, coverage, &own_error);
        }
#pragma omp critical(medea_blocks)
        if (own != MEDEA_OK)
            status = medea_fail(err, own, "%s", own_error.message);
        else
            add_counts(blocks, total, uses, coverage);
        free(uses);
    }
    return status;
}

/* A call without a record may have had MPI_PROC_NULL as its peer, but not every time. */
static void note_unrecorded(medea_blocks *blocks, const medea_region_use *uses)
{
    for (size_t region = 0; region < blocks->run->region_count; region++) {
        blocks->unrecorded[region] = uses[region].silent_visits > 0 && !uses[region].recorded;
        if (blocks->unrecorded[region])
            blocks->coverage[MEDEA_EVIDENCE_MESSAGES].unknown += uses[region].silent_visits;
    }
}

static void take_stock(medea_blocks *blocks)
{
    const medea_run *run = blocks->run;
    medea_coverage *coverage = blocks->coverage;
    bool damaged = false, has_locks = false;
    for (size_t i = 0; i < run->location_count; i++) {
        damaged |= run->locations[i].state != MEDEA_LOCATION_WHOLE &&
                   run->locations[i].kind == MEDEA_LOCATION_THREAD;
    }
    for (size_t i = 0; i < run->callpath_count; i++) {
        const medea_role *role = &blocks->roles[run->callpaths[i].region];
        has_locks |= role->critical;
        coverage[MEDEA_EVIDENCE_TEAMS].unknown += role->parallel && blocks->team_count == 0;
    }
    coverage[MEDEA_EVIDENCE_LOCKS].unknown += has_locks && !coverage[MEDEA_EVIDENCE_LOCKS].known;
    /* What a lost location did with the others cannot show in their events alone. */
    for (size_t kind = MEDEA_EVIDENCE_MESSAGES; damaged && kind < MEDEA_EVIDENCE_COUNT; kind++)
        coverage[kind].unknown += coverage[kind].known > 0 && coverage[kind].unknown == 0;
    coverage[MEDEA_EVIDENCE_SEND_COMPLETIONS].known = coverage[MEDEA_EVIDENCE_MESSAGES].known;
    coverage[MEDEA_EVIDENCE_SEND_COMPLETIONS].unknown += coverage[MEDEA_EVIDENCE_MESSAGES].unknown;
}

static medea_status match(medea_blocks *blocks, medea_region_use *uses, medea_error *err)
{
    for (size_t i = 0; i < blocks->run->location_count; i++) {
        const medea_location_blocks *at = &blocks->locations[i];
        blocks->has_mpi |= at->send_count + at->receive_count + at->collective_count > 0;
        blocks->has_openmp |= at->parallel_count > 0;
    }
    if (!medea_match_threads(blocks))
        return medea_fail_memory(err);
    blocks->team_count = blocks->parallels.count;
    if (!blocks->run->keepers)
        return medea_match_messages(blocks) && medea_match_collectives(blocks)
                   ? MEDEA_OK
                   : medea_fail_memory(err);
    medea_status status = medea_border_match_collectives(blocks, err);
    if (status == MEDEA_OK)
        status = medea_border_match_messages(blocks, err);
    return status == MEDEA_OK ? medea_border_sum(blocks, uses, err) : status;
}

medea_status medea_blocks_create(medea_store *store, const medea_run *run, medea_blocks **out,
                                 medea_error *err)
{
    return medea_blocks_match(store, run, false, out, err);
}

medea_status medea_blocks_match(medea_store *store, const medea_run *run, bool for_replay,
                                medea_blocks **out, medea_error *err)
{
    if (run->location_count >= MOST_LOCATIONS)
        return medea_fail(err, MEDEA_ERR_DATA, "%s has %zu locations; matching takes fewer than %d",
                          run->name, run->location_count, MOST_LOCATIONS);
    medea_status status = MEDEA_OK;
    medea_region_use *uses = calloc(run->region_count + 1, sizeof *uses);
    medea_blocks *blocks = calloc(1, sizeof *blocks);
    if (blocks)
        *blocks = (medea_blocks){.run = run, .for_replay = for_replay};
    if (!uses || !blocks || !set_up(blocks))
        status = medea_fail_memory(err);
    if (status == MEDEA_OK)
        status = scan(store, blocks, uses, err);
    if (status == MEDEA_OK)
        status = match(blocks, uses, err);
    if (status == MEDEA_OK) {
        note_unrecorded(blocks, uses);
        take_stock(blocks);
        *out = blocks;
        blocks = NULL;
    }
    medea_blocks_destroy(blocks);
    free(uses);
    return status;
}

void medea_location_blocks_release(medea_location_blocks *at)
{
    void *const owned[] = {at->calls,    at->origins,  at->sends,     at->receives, at->collectives,
                           at->barriers, at->handoffs, at->parallels, at->idlings,  at->unreceived};
    for (size_t i = 0; i < MEDEA_COUNT(owned); i++)
        free(owned[i]);
}

void medea_blocks_empty(medea_blocks *blocks)
{
    for (size_t i = 0; blocks->locations && i < blocks->run->location_count; i++) {
        medea_location_blocks_release(&blocks->locations[i]);
        blocks->locations[i] = (medea_location_blocks){0};
    }
    medea_meetings *const all[] = {&blocks->collectives, &blocks->barriers, &blocks->parallels};
    for (size_t i = 0; i < MEDEA_COUNT(all); i++) {
        free(all[i]->items);
        free(all[i]->members);
        *all[i] = (medea_meetings){0};
    }
}

void medea_blocks_destroy(medea_blocks *blocks)
{
    if (!blocks)
        return;
    medea_blocks_empty(blocks);
    free(blocks->locations);
    free(blocks->by_process);
    free(blocks->process_start);
    free(blocks->roles);
    free(blocks->unrecorded);
    free(blocks);
}
