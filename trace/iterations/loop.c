/* Finding the main loop in the events of one location. */
#include "base/sort.h"
#include "trace/iterations/iterations.h"
#include "trace/iterations/repeats.h"
#include <stdlib.h>

typedef struct {
    double visits, seconds;
    bool within_repeated;
    bool holds_watched;
    bool is_watched; /* the outermost that repeat, or the region that the user named */
} path;

typedef struct {
    medea_span span;
    int64_t number;
    uint32_t region;
} mark;

typedef struct {
    const medea_iterations *search;
    path *paths;
    double management_ns; /* in MPI_Init and the like */
    int64_t waiting_ns;   /* in watched library calls so far */
    medea_loop_call *calls;
    mark *marks;
    size_t call_count, call_capacity, mark_count, mark_capacity;
    size_t mark_depth; /* of the open marked visit, or 0; marks within it are an inner loop's */
    medea_pool pool;
} reader;

static bool is_library_call(const reader *self, uint32_t callpath)
{
    const medea_activity activity = self->search->regions->of_callpath[callpath];
    return medea_is_communication(activity) || activity == MEDEA_SYNCHRONIZATION;
}

/* Polls come in any number, and small helpers would drown the loop's own calls. A region that is
 * light only because it is rare is no helper. */
static bool tells_structure(const reader *self, uint32_t callpath, const path *heaviest)
{
    const medea_run *run = self->search->whole;
    if (self->search->regions->roles[run->callpaths[callpath].region].polls)
        return false;
    const path *own = &self->paths[callpath];
    return is_library_call(self, callpath) || own->seconds >= heaviest->seconds / 100 ||
           own->seconds / own->visits >= heaviest->seconds / heaviest->visits / 4;
}

/* A loop of only a few turns must be seen too, or one within it would pass for the main loop. */
static void watch_rare_paths(reader *self)
{
    enum { FEWEST_VISITS = 3 };
    const medea_run *run = self->search->whole;
    for (size_t i = run->callpath_count; i-- > 0;)
        if (run->callpaths[i].parent != MEDEA_NONE)
            self->paths[run->callpaths[i].parent].holds_watched |=
                self->paths[i].is_watched || self->paths[i].holds_watched;
    for (size_t i = 0; i < run->callpath_count; i++) {
        path *at = &self->paths[i];
        const uint32_t parent = run->callpaths[i].parent;
        at->within_repeated |= parent != MEDEA_NONE && self->paths[parent].within_repeated;
        if (!at->within_repeated && !at->holds_watched && at->visits >= FEWEST_VISITS &&
            !is_library_call(self, (uint32_t)i))
            at->is_watched = at->within_repeated = true;
    }
}

static void choose_paths(reader *self, uint32_t location)
{
    const medea_iterations *search = self->search;
    const medea_run *run = search->whole;
    const uint32_t time = medea_run_find_metric(run, "time");
    const uint32_t visits = medea_run_find_metric(run, "visits");
    path heaviest = {0};
    for (size_t i = search->first_cells[location]; i < search->first_cells[location + 1]; i++) {
        const medea_profile_cell *cell = &search->cells[i];
        if (cell->metric == visits)
            self->paths[cell->callpath].visits = cell->exclusive;
        if (cell->metric == time)
            self->paths[cell->callpath].seconds = cell->inclusive;
        if (cell->metric == time &&
            search->regions->of_callpath[cell->callpath] == MEDEA_MANAGEMENT)
            self->management_ns += 1e9 * cell->exclusive;
    }
    for (uint32_t i = 0; i < run->callpath_count; i++) {
        path *at = &self->paths[i];
        const uint32_t parent = run->callpaths[i].parent;
        const bool repeats = search->named == MEDEA_NONE
                                 ? at->visits >= MEDEA_FEWEST_ITERATIONS
                                 : run->callpaths[i].region == search->named;
        const bool is_within = parent != MEDEA_NONE && self->paths[parent].within_repeated;
        at->is_watched = repeats && !is_within;
        at->within_repeated = repeats || is_within;
        heaviest = at->is_watched && at->seconds > heaviest.seconds ? *at : heaviest;
    }
    if (search->named != MEDEA_NONE || heaviest.seconds == 0)
        return;
    watch_rare_paths(self);
    for (uint32_t i = 0; i < run->callpath_count; i++)
        self->paths[i].is_watched =
            self->paths[i].is_watched && tells_structure(self, i, &heaviest);
}

static bool enter(reader *self, const medea_event *event)
{
    if (!self->paths[event->callpath].is_watched)
        return true;
    if (!medea_reserve(self->calls, self->call_capacity, self->call_count + 1))
        return false;
    self->calls[self->call_count++] =
        (medea_loop_call){event->time_ns,  event->time_ns, event->time_ns - self->waiting_ns,
                          event->callpath, MEDEA_NONE,     !is_library_call(self, event->callpath)};
    return true;
}

static bool begin_mark(reader *self, const medea_walk *walk, const medea_event *event)
{
    if (!medea_reserve(self->marks, self->mark_capacity, self->mark_count + 1))
        return false;
    const int64_t enter_ns = walk->stack[walk->depth - 1].enter_ns;
    self->marks[self->mark_count++] = (mark){{enter_ns, enter_ns},
                                             (int64_t)(event->sequence & INT64_MAX),
                                             walk->run->callpaths[walk->callpath].region};
    self->mark_depth = walk->depth;
    return true;
}

static inline void take(void *state, medea_walk *walk, const medea_event *event)
{
    reader *self = state;
    if (event->kind == MEDEA_EVENT_ENTER)
        walk->failed |= !enter(self, event);
    if (event->kind == MEDEA_EVENT_ENTER || walk->depth == 0)
        return;
    medea_loop_call *call =
        self->paths[walk->callpath].is_watched ? &self->calls[self->call_count - 1] : NULL;
    if (event->kind == MEDEA_EVENT_SEND && call && is_library_call(self, call->callpath))
        call->peer = event->peer;
    if (event->kind == MEDEA_EVENT_ITERATION && self->mark_depth == 0)
        walk->failed |= !begin_mark(self, walk, event);
    if (event->kind != MEDEA_EVENT_LEAVE)
        return;
    if (call)
        call->leave_ns = event->time_ns;
    if (call && is_library_call(self, call->callpath))
        self->waiting_ns += call->leave_ns - call->enter_ns;
    if (self->mark_depth == walk->depth) {
        self->marks[self->mark_count - 1].span.end_ns = event->time_ns;
        self->mark_depth = 0;
    }
}

static void take_batch(void *state, medea_walk *walk)
{
    medea_walk_batch(state, walk, take);
}

/* Of several marked loops, the one that takes the most time. */
static medea_loop marked_loop(reader *self, medea_pool *pool)
{
    int64_t *totals =
        medea_pool_take(&self->pool, self->search->whole->region_count, sizeof *totals);
    medea_loop loop = {medea_pool_take(pool, self->mark_count, sizeof(medea_span)), 0,
                       medea_pool_take(pool, self->mark_count, sizeof(int64_t)), MEDEA_LOOP_MARKED,
                       .region = self->marks->region};
    const mark *end = self->marks + self->mark_count;
    if (!totals || pool->failed)
        return (medea_loop){0};
    for (const mark *at = self->marks; at < end; at++) {
        totals[at->region] += at->span.end_ns - at->span.start_ns;
        loop.region = totals[at->region] > totals[loop.region] ? at->region : loop.region;
    }
    for (const mark *at = self->marks; at < end; at++) {
        if (at->region == loop.region) {
            loop.spans[loop.count] = at->span;
            loop.numbers[loop.count++] = at->number;
        }
    }
    return loop;
}

/* Each visit of a call path, or of all that are watched for MEDEA_NONE, is an iteration. */
static medea_loop visits_loop(const reader *self, uint32_t callpath, medea_pool *pool)
{
    medea_loop loop = {medea_pool_take(pool, self->call_count, sizeof(medea_span)),
                       .evidence = MEDEA_LOOP_REGION, .calls = 1};
    for (size_t i = 0; loop.spans && i < self->call_count; i++) {
        const medea_loop_call *call = &self->calls[i];
        if (callpath == MEDEA_NONE || call->callpath == callpath) {
            loop.spans[loop.count++] = (medea_span){call->enter_ns, call->leave_ns};
            loop.region = self->search->whole->callpaths[call->callpath].region;
        }
    }
    return loop;
}

/* Without a pattern, a region counts only if its visits follow closely on each other. */
static medea_loop heaviest_loop(const reader *self, medea_pool *pool)
{
    uint32_t best = self->calls->callpath;
    for (const medea_loop_call *at = self->calls; at < self->calls + self->call_count; at++)
        if (self->paths[at->callpath].visits >= MEDEA_FEWEST_ITERATIONS &&
            (self->paths[best].visits < MEDEA_FEWEST_ITERATIONS ||
             self->paths[at->callpath].seconds > self->paths[best].seconds))
            best = at->callpath;
    const medea_loop loop = visits_loop(self, best, pool);
    int64_t longest_ns = 0;
    for (size_t i = 0; i < loop.count; i++)
        longest_ns = MEDEA_MAX(longest_ns, loop.spans[i].end_ns - loop.spans[i].start_ns);
    const bool fills = (double)longest_ns < 1e9 * self->paths[best].seconds / 2 &&
                       loop.count >= MEDEA_FEWEST_ITERATIONS && !is_library_call(self, best) &&
                       1e9 * self->paths[best].seconds >
                           0.8 * (double)(loop.spans[loop.count - 1].end_ns - loop.spans->start_ns);
    return fills ? loop : (medea_loop){0};
}

/* The time between two iterations' calls goes to the later one if that begins with a library call,
 * whose computation it is; else to the earlier one. The odd one out gets the usual time. */
static void close_gaps(medea_loop *loop, bool leads, int64_t room_ns)
{
    medea_span *spans = loop->spans;
    double gaps[9]; /* the nearest to it */
    const size_t near = MEDEA_MIN(loop->count - 1, MEDEA_COUNT(gaps));
    for (size_t i = 1; i < loop->count; i++) {
        if (i <= near || !leads)
            gaps[i % near] = (double)(spans[i].start_ns - spans[i - 1].end_ns);
        spans[i].start_ns = spans[i - 1].end_ns = leads ? spans[i - 1].end_ns : spans[i].start_ns;
    }
    medea_sort(gaps, near);
    const double usual = medea_quantile(gaps, near, 0.5);
    if (leads)
        spans->start_ns -= MEDEA_MIN((int64_t)usual, room_ns);
    else
        spans[loop->count - 1].end_ns += MEDEA_MIN((int64_t)usual, room_ns);
}

static medea_loop repeated_loop(reader *self, const medea_location *location, medea_pool *pool)
{
    const medea_repeats found =
        medea_repeats_find(self->calls, self->call_count, MEDEA_FEWEST_ITERATIONS, &self->pool);
    if (found.count < 2)
        return heaviest_loop(self, pool);
    const uint32_t first = self->calls[found.firsts[found.count - 1]].callpath;
    const bool leads = is_library_call(self, first);
    medea_loop loop = {medea_pool_take(pool, found.count, sizeof(medea_span)),
                       found.count,
                       NULL,
                       found.length == 1 && !leads ? MEDEA_LOOP_REGION : MEDEA_LOOP_CALLS,
                       self->search->whole->callpaths[first].region,
                       .calls = found.length};
    if (!loop.spans)
        return (medea_loop){0};
    for (size_t i = 0; i < found.count; i++)
        loop.spans[i] = (medea_span){self->calls[found.firsts[i]].enter_ns,
                                     self->calls[found.firsts[i + 1] - 1].leave_ns};
    close_gaps(&loop, leads,
               leads ? loop.spans->start_ns
                     : location->last_ns - loop.spans[loop.count - 1].end_ns);
    return loop;
}

static void begin(void *state, void *context, medea_walk *walk)
{
    reader *self = state;
    self->search = context;
    self->paths = medea_pool_take(&self->pool, walk->run->callpath_count, sizeof *self->paths);
    walk->failed |= !self->paths;
    if (self->paths)
        choose_paths(self, walk->location);
}

static medea_loop best_loop(reader *self, const medea_location *location, medea_pool *pool)
{
    if (self->search->named != MEDEA_NONE)
        return visits_loop(self, MEDEA_NONE, pool);
    if (self->mark_count > 0)
        return marked_loop(self, pool);
    /* A loop that nobody pointed out must be a fair part of the run. */
    const medea_loop loop =
        self->call_count > 0 ? repeated_loop(self, location, pool) : (medea_loop){0};
    const double active_ns = (double)(location->last_ns - location->first_ns) - self->management_ns;
    const bool matters = loop.count > 0 && (double)(loop.spans[loop.count - 1].end_ns -
                                                    loop.spans->start_ns) > active_ns / 10;
    return matters ? loop : (medea_loop){0};
}

static void end(void *state, medea_walk *walk)
{
    reader *self = state;
    const medea_location *location = &walk->run->locations[walk->location];
    medea_pool *pool = &self->search->pools[walk->location];
    medea_loop *loop = &self->search->loops[walk->location];
    if (!walk->failed && walk->status == MEDEA_OK)
        *loop = best_loop(self, location, pool);
    loop->work_ns =
        location->last_ns - location->first_ns - self->waiting_ns - (int64_t)self->management_ns;
    walk->failed |= pool->failed || self->pool.failed;
    free(self->calls);
    free(self->marks);
    medea_pool_release(&self->pool);
}

medea_consumer medea_iterations_finder(medea_iterations *iterations)
{
    return (medea_consumer){iterations, sizeof(reader), begin, take_batch, .end = end};
}
