/* Each location shows a loop or none; the run's is the one that most of them agree on. */
#include "analysis/dynamics/loop.h"
#include "store/runs.h"
#include <stdlib.h>
#include <string.h>

static medea_status find_loops(medea_loop_search search, medea_pool *pool, medea_loop *loops,
                               medea_error *err)
{
    medea_profile_cell *cells = NULL;
    size_t count = 0;
    medea_status status = medea_store_load_profile(search.store, search.run, &cells, &count, err);
    for (size_t first = 0, end = 0; status == MEDEA_OK && first < count; first = end) {
        const uint32_t location = cells[first].location;
        while (end < count && cells[end].location == location)
            end++;
        search.cells = cells + first;
        search.cell_count = end - first;
        status = medea_loop_find(&search, location, pool, &loops[location], err);
    }
    free(cells);
    return status;
}

/* Marks count before guesses, and a process's first thread before its others. */
static int standing(const medea_run *run, const medea_loop *loops, size_t location)
{
    if (loops[location].count == 0)
        return 0;
    return 1 + medea_computes_outside(&run->locations[location]) +
           2 * (loops[location].evidence == MEDEA_LOOP_MARKED);
}

/* Among those of the best standing: the count of iterations that the most work is behind. */
static size_t typical_location(const medea_run *run, const medea_loop *loops, medea_pool *pool)
{
    medea_map votes = {0};
    size_t best = 0;
    uint64_t most = 0;
    for (size_t i = 1; i < run->location_count; i++)
        best = standing(run, loops, i) > standing(run, loops, best) ? i : best;
    const int wanted = standing(run, loops, best);
    for (size_t i = 0; wanted > 0 && i < run->location_count; i++) {
        if (standing(run, loops, i) < wanted)
            continue;
        uint64_t *sum = medea_map_insert(&votes, loops[i].count, 0);
        pool->failed |= !sum;
        if (sum)
            *sum += (uint64_t)MEDEA_MAX(loops[i].work_ns, 1);
        if (sum && *sum > most) {
            most = *sum;
            best = i;
        }
    }
    medea_map_release(&votes);
    return best;
}

/* A run that is cut off leaves its locations an iteration or two apart. */
static bool agrees(const medea_run *run, const medea_loop *loops, size_t location, size_t typical)
{
    const medea_loop *own = &loops[location], *common = &loops[typical];
    const bool is_cut = run->locations[location].state != MEDEA_LOCATION_WHOLE ||
                        run->locations[typical].state != MEDEA_LOCATION_WHOLE;
    const size_t slack = is_cut ? 2 : 0;
    return own->count > slack && own->count + slack >= common->count &&
           own->count <= common->count + slack &&
           (own->evidence == MEDEA_LOOP_MARKED || own->evidence == MEDEA_LOOP_REGION ||
            standing(run, loops, location) == standing(run, loops, typical));
}

static void share_spans(const medea_run *run, const medea_loop *loops, size_t typical,
                        medea_iterations *out)
{
    const medea_span **of_process =
        medea_pool_take(&out->pool, run->process_count, sizeof *of_process);
    for (size_t i = 0; of_process && i < run->location_count; i++) {
        if (i != typical && !agrees(run, loops, i, typical))
            continue;
        const medea_location *location = &run->locations[i];
        const bool ends_midway = location->state != MEDEA_LOCATION_WHOLE && loops[i].count > 1;
        out->spans[i] = loops[i].spans;
        out->loop.count = MEDEA_MIN(out->loop.count, loops[i].count - ends_midway);
        if (!of_process[location->process])
            of_process[location->process] = loops[i].spans;
    }
    for (size_t i = 0; of_process && i < run->location_count; i++) {
        const medea_location *location = &run->locations[i];
        const bool ends_early = location->state != MEDEA_LOCATION_WHOLE &&
                                location->last_ns < out->loop.spans[out->loop.count - 1].end_ns;
        if (!out->spans[i] && !ends_early)
            out->spans[i] =
                of_process[location->process] ? of_process[location->process] : out->loop.spans;
    }
}

medea_status medea_iterations_find(medea_store *store, const medea_run *run,
                                   const medea_activities *activities, const char *name,
                                   medea_iterations *out, medea_error *err)
{
    *out = (medea_iterations){0};
    const medea_loop_search search = {store, run, activities,
                                      .named = name ? medea_run_find_region(run, name, strlen(name))
                                                    : MEDEA_NONE};
    if (name && search.named == MEDEA_NONE)
        return medea_fail(err, MEDEA_ERR_DATA, "%s has no region '%s'; `profile` lists them",
                          run->name, name);
    medea_loop *loops = medea_pool_take(&out->pool, run->location_count + 1, sizeof *loops);
    out->spans = medea_pool_take(&out->pool, run->location_count, sizeof *out->spans);
    const medea_status status =
        out->pool.failed ? medea_fail_memory(err) : find_loops(search, &out->pool, loops, err);
    if (status != MEDEA_OK)
        return status;
    const size_t typical = typical_location(run, loops, &out->pool);
    out->loop = loops[typical];
    if (out->loop.count > 0)
        share_spans(run, loops, typical, out);
    return out->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
}
