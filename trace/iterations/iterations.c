/* Each location shows a loop or none; the run's is the one that most of them agree on. */
#include "trace/iterations/iterations.h"
#include "store/runs.h"
#include <stdlib.h>
#include <string.h>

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

medea_status medea_iterations_begin(medea_store *store, const medea_run *whole,
                                    const medea_regions *regions, const char *name,
                                    medea_iterations *out, medea_error *err)
{
    const size_t count = whole->location_count;
    const uint32_t named = name ? medea_run_find_region(whole, name, strlen(name)) : MEDEA_NONE;
    *out = (medea_iterations){.whole = whole, .regions = regions, .named = named};
    if (name && named == MEDEA_NONE)
        return medea_fail(err, MEDEA_ERR_DATA, "%s has no region '%s'; `profile` lists them",
                          whole->name, name);
    out->first_cells = medea_pool_take(&out->pool, count + 1, sizeof *out->first_cells);
    out->loops = medea_pool_take(&out->pool, count + 1, sizeof *out->loops);
    out->pools = medea_pool_take(&out->pool, count, sizeof *out->pools);
    out->spans = medea_pool_take(&out->pool, count, sizeof *out->spans);
    if (out->pool.failed)
        return medea_fail_memory(err);
    size_t cell_count = 0;
    const medea_status status =
        medea_store_load_profile(store, whole, &out->cells, &cell_count, err);
    for (size_t i = 0; i < cell_count; i++)
        out->first_cells[out->cells[i].location + 1]++;
    for (size_t i = 0; i < count; i++)
        out->first_cells[i + 1] += out->first_cells[i];
    return status;
}

/* Only whole iterations count, by the typical location's times. */
static void keep_window(medea_iterations *self, const medea_run *run, size_t typical)
{
    const medea_span window = medea_window_at(run->window, (uint32_t)typical);
    medea_loop *loop = &self->loop;
    while (self->first < loop->count && loop->spans[self->first].start_ns < window.start_ns)
        self->first++;
    while (loop->count > self->first && loop->spans[loop->count - 1].end_ns > window.end_ns)
        loop->count--;
    loop->count -= self->first;
    loop->spans += self->first;
    loop->numbers = loop->numbers ? loop->numbers + self->first : NULL;
    for (size_t i = 0; i < run->location_count; i++)
        self->spans[i] = self->spans[i] ? self->spans[i] + self->first : NULL;
}

bool medea_iterations_agree(medea_iterations *iterations, const medea_run *run)
{
    const size_t typical =
        typical_location(iterations->whole, iterations->loops, &iterations->pool);
    free(iterations->cells);
    iterations->cells = NULL;
    iterations->loop = iterations->loops[typical];
    if (iterations->loop.count > 0) {
        share_spans(iterations->whole, iterations->loops, typical, iterations);
        keep_window(iterations, run, typical);
    }
    return !iterations->pool.failed;
}

void medea_iterations_release(medea_iterations *iterations)
{
    for (size_t i = 0; iterations->pools && i < iterations->whole->location_count; i++)
        medea_pool_release(&iterations->pools[i]);
    free(iterations->cells);
    medea_pool_release(&iterations->pool);
    *iterations = (medea_iterations){0};
}
