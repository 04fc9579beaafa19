#include "trace/walk/walk.h"
#include "base/progress.h"
#include "trace/walk/clip.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

void medea_walk_open(medea_walk *walk, medea_store *store, const medea_run *run, uint32_t location)
{
    *walk = (medea_walk){run, location, MEDEA_NONE,
                         .readings = malloc((run->metric_count + 1) * sizeof *walk->readings)};
    walk->status =
        medea_events_open(store, medea_whole_run(run), location, &walk->cursor, &walk->error);
    if (walk->status != MEDEA_OK)
        return;
    walk->previous_ns = run->locations[location].first_ns;
    if (run->window)
        walk->clipper = medea_clipper_create(run, run->window->spans[location]);
    walk->failed = !walk->readings || (run->window && !walk->clipper);
    for (size_t i = 0; walk->readings && i < run->metric_count; i++)
        walk->readings[i] = NAN;
}

bool medea_walk_refill(medea_walk *walk)
{
    size_t count = 0;
    if (walk->status != MEDEA_OK || walk->failed)
        return false;
    walk->status =
        walk->clipper
            ? medea_clipper_next(walk->clipper, walk->cursor, &walk->next, &count, &walk->error)
            : medea_events_next(walk->cursor, &walk->next, &count, &walk->error);
    walk->failed = !medea_reserve(walk->stack, walk->stack_capacity, walk->depth + count);
    const bool has_more = walk->status == MEDEA_OK && !walk->failed && count > 0;
    walk->end = has_more ? walk->next + count : walk->next;
    return has_more;
}

medea_status medea_walk_close(medea_walk *walk, medea_error *err)
{
    const medea_status status = walk->status != MEDEA_OK
                                    ? medea_fail(err, walk->status, "%s", walk->error.message)
                                : walk->failed ? medea_fail_memory(err)
                                               : MEDEA_OK;
    medea_clipper_destroy(walk->clipper);
    medea_events_close(walk->cursor);
    free(walk->readings);
    free(walk->stack);
    *walk = (medea_walk){0};
    return status;
}

bool medea_has_events(const medea_run *run)
{
    return medea_run_event_count(medea_whole_run(run)) > 0;
}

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

typedef struct {
    medea_store *store;
    const medea_run *run;
    const medea_consumer *consumers;
    size_t count;
} shared_pass;

/* What the events of a batch can change in a walk. */
typedef struct {
    uint32_t callpath;
    size_t depth;
    int64_t previous_ns;
    bool is_paused;
    medea_open_visit *visits; /* the innermost ones */
    double *readings;
    size_t visit_count, visit_capacity, reading_capacity;
} bookmark;

static bool note_place(const medea_walk *walk, bookmark *mark)
{
    mark->callpath = walk->callpath;
    mark->depth = walk->depth;
    mark->previous_ns = walk->previous_ns;
    mark->is_paused = walk->is_paused;
    mark->visit_count = MEDEA_MIN(walk->depth, (size_t)(walk->end - walk->next));
    if (!medea_reserve(mark->visits, mark->visit_capacity, mark->visit_count + 1) ||
        !medea_reserve(mark->readings, mark->reading_capacity, walk->run->metric_count + 1))
        return false;
    memcpy(mark->visits, walk->stack + walk->depth - mark->visit_count,
           mark->visit_count * sizeof *mark->visits);
    memcpy(mark->readings, walk->readings, walk->run->metric_count * sizeof *mark->readings);
    return true;
}

static void go_back(medea_walk *walk, const bookmark *mark)
{
    walk->callpath = mark->callpath;
    walk->depth = mark->depth;
    walk->previous_ns = mark->previous_ns;
    walk->is_paused = mark->is_paused;
    memcpy(walk->stack + walk->depth - mark->visit_count, mark->visits,
           mark->visit_count * sizeof *mark->visits);
    memcpy(walk->readings, mark->readings, walk->run->metric_count * sizeof *mark->readings);
}

static medea_status walk_location(const shared_pass *pass, void *const *states, uint32_t location,
                                  medea_error *err)
{
    const medea_consumer *consumers = pass->consumers;
    medea_walk walk;
    medea_walk_open(&walk, pass->store, pass->run, location);
    for (size_t i = 0; i < pass->count; i++) {
        if (!consumers[i].end_process)
            memset(states[i], 0, consumers[i].state_size);
        consumers[i].begin(states[i], consumers[i].context, &walk);
    }
    bookmark start = {0};
    while (medea_walk_refill(&walk)) {
        walk.failed = pass->count > 1 && !note_place(&walk, &start);
        for (size_t i = 0; i < pass->count && !walk.failed; i++) {
            if (i > 0)
                go_back(&walk, &start);
            consumers[i].take(states[i], &walk);
        }
    }
    free(start.visits);
    free(start.readings);
    for (size_t i = 0; i < pass->count; i++)
        consumers[i].end(states[i], &walk);
    return medea_walk_close(&walk, err);
}

static medea_status walk_locations(const shared_pass *pass, const uint32_t *locations, size_t count,
                                   medea_error *err)
{
    medea_pool pool = {0};
    void *states[MEDEA_MOST_CONSUMERS];
    for (size_t i = 0; i < pass->count; i++)
        states[i] = medea_pool_take(&pool, 1, pass->consumers[i].state_size);
    medea_status status = pool.failed ? medea_fail_memory(err) : MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && i < count; i++)
        status = walk_location(pass, states, locations[i], err);
    for (size_t i = 0; !pool.failed && i < pass->count; i++)
        if (pass->consumers[i].end_process && !pass->consumers[i].end_process(states[i]) &&
            status == MEDEA_OK)
            status = medea_fail_memory(err);
    medea_pool_release(&pool);
    return status;
}

medea_status medea_walk_all(medea_store *store, const medea_run *run,
                            const medea_consumer *consumers, size_t count, const char *task,
                            medea_error *err)
{
    const shared_pass pass = {store, run, consumers, count};
    bool by_process = false;
    for (size_t i = 0; i < count; i++)
        by_process |= consumers[i].end_process != NULL;
    uint32_t *order = NULL, *starts = NULL;
    medea_status status =
        medea_run_by_process(run, &order, &starts) ? MEDEA_OK : medea_fail_memory(err);
    const size_t units = status != MEDEA_OK ? 0
                         : by_process       ? run->process_count
                                            : run->location_count;
#pragma omp parallel if (medea_is_worth_threads(medea_whole_run(run)))
    {
        medea_error own_error;
        medea_status own = MEDEA_OK;
#pragma omp for schedule(dynamic) nowait
        for (size_t unit = 0; unit < units; unit++) {
            const size_t first = by_process ? starts[unit] : unit;
            const size_t end = by_process ? starts[unit + 1] : unit + 1;
            if (own == MEDEA_OK)
                own = medea_progress(task, (double)unit / (double)units, &own_error);
            if (own == MEDEA_OK && first < end && medea_is_kept(run, order[first]))
                own = walk_locations(&pass, order + first, end - first, &own_error);
        }
#pragma omp critical(medea_walk)
        if (own != MEDEA_OK)
            status = medea_fail(err, own, "%s", own_error.message);
    }
    free(order);
    free(starts);
    return status;
}

bool medea_has_streams(const medea_run *run)
{
    run = medea_whole_run(run);
    for (size_t i = 0; i < run->location_count; i++)
        if (medea_is_stream(&run->locations[i]) && run->locations[i].event_count > 0)
            return true;
    return false;
}
