#include "analysis/dynamics/loop.h"
#include "analysis/dynamics/repeats.h"
#include "stats/dynamics/behaviour.h"
#include "stats/dynamics/outliers.h"
#include "store/events.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
    double visits, seconds;
    bool within_repeated;
    bool is_watched; /* the outermost that repeat, or the region that the user named */
} path;

typedef struct {
    medea_span span;
    int64_t number;
    uint32_t region;
} mark;

typedef struct {
    int64_t enter_ns;
    uint32_t callpath;
} open_visit;

typedef struct {
    const medea_loop_search *search;
    path *paths;
    double management_ns; /* in MPI_Init and the like */
    int64_t waiting_ns;   /* in watched library calls so far */
    open_visit *stack;
    medea_loop_call *calls;
    mark *marks;
    size_t depth, stack_capacity, call_count, call_capacity, mark_count, mark_capacity;
    size_t mark_depth; /* of the open marked visit, or 0; marks within it are an inner loop's */
    medea_pool pool;
} reader;

static bool is_library_call(const reader *self, uint32_t callpath)
{
    const medea_activity activity = self->search->activities->of_callpath[callpath];
    return medea_is_communication(activity) || activity == MEDEA_SYNCHRONIZATION;
}

/* Polls come in any number, and small helpers would drown the loop's own calls. */
static bool tells_structure(const reader *self, uint32_t callpath, double heaviest)
{
    const medea_run *run = self->search->run;
    const char *name = run->regions[run->callpaths[callpath].region].name;
    if (strncasecmp(name, "MPI_Test", 8) == 0 || strcasecmp(name, "MPI_Iprobe") == 0)
        return false;
    return is_library_call(self, callpath) || self->paths[callpath].seconds >= heaviest / 100;
}

static void choose_paths(reader *self)
{
    const medea_loop_search *search = self->search;
    const medea_run *run = search->run;
    const uint32_t time = medea_run_find_metric(run, "time");
    const uint32_t visits = medea_run_find_metric(run, "visits");
    double heaviest = 0;
    for (const medea_profile_cell *cell = search->cells; cell < search->cells + search->cell_count;
         cell++) {
        if (cell->metric == visits)
            self->paths[cell->callpath].visits = cell->exclusive;
        if (cell->metric == time)
            self->paths[cell->callpath].seconds = cell->inclusive;
        if (cell->metric == time &&
            search->activities->of_callpath[cell->callpath] == MEDEA_MANAGEMENT)
            self->management_ns += 1e9 * cell->exclusive;
    }
    for (uint32_t i = 0; i < run->callpath_count; i++) {
        path *at = &self->paths[i];
        const uint32_t parent = run->callpaths[i].parent;
        const bool repeats = search->named == MEDEA_NONE
                                 ? at->visits >= MEDEA_SHORTEST_SERIES
                                 : run->callpaths[i].region == search->named;
        const bool is_within = parent != MEDEA_NONE && self->paths[parent].within_repeated;
        at->is_watched = repeats && !is_within;
        at->within_repeated = repeats || is_within;
        heaviest = at->is_watched ? MEDEA_MAX(heaviest, at->seconds) : heaviest;
    }
    for (uint32_t i = 0; i < run->callpath_count && search->named == MEDEA_NONE; i++)
        self->paths[i].is_watched = self->paths[i].is_watched && tells_structure(self, i, heaviest);
}

static bool enter(reader *self, const medea_event *event)
{
    if (!medea_reserve(self->stack, self->stack_capacity, self->depth + 1) ||
        !medea_reserve(self->calls, self->call_capacity, self->call_count + 1))
        return false;
    self->stack[self->depth++] = (open_visit){event->time_ns, event->callpath};
    if (self->paths[event->callpath].is_watched)
        self->calls[self->call_count++] =
            (medea_loop_call){event->time_ns, event->time_ns, event->time_ns - self->waiting_ns,
                              event->callpath, MEDEA_NONE};
    return true;
}

static bool take(reader *self, const medea_event *event)
{
    if (event->kind == MEDEA_EVENT_ENTER)
        return enter(self, event);
    if (self->depth == 0)
        return true;
    const open_visit *visit = &self->stack[self->depth - 1];
    medea_loop_call *call =
        self->paths[visit->callpath].is_watched ? &self->calls[self->call_count - 1] : NULL;
    if (event->kind == MEDEA_EVENT_SEND && call && is_library_call(self, call->callpath))
        call->peer = event->peer;
    if (event->kind == MEDEA_EVENT_ITERATION && self->mark_depth == 0) {
        if (!medea_reserve(self->marks, self->mark_capacity, self->mark_count + 1))
            return false;
        self->marks[self->mark_count++] =
            (mark){{visit->enter_ns, visit->enter_ns},
                   (int64_t)(event->sequence & INT64_MAX),
                   self->search->run->callpaths[visit->callpath].region};
        self->mark_depth = self->depth;
    }
    if (event->kind != MEDEA_EVENT_LEAVE)
        return true;
    if (call)
        call->leave_ns = event->time_ns;
    if (call && is_library_call(self, call->callpath))
        self->waiting_ns += call->leave_ns - call->enter_ns;
    if (self->mark_depth == self->depth--) {
        self->marks[self->mark_count - 1].span.end_ns = event->time_ns;
        self->mark_depth = 0;
    }
    return true;
}

static medea_status read_events(reader *self, uint32_t location, medea_error *err)
{
    medea_events *cursor = NULL;
    medea_status status =
        medea_events_open(self->search->store, self->search->run, location, &cursor, err);
    for (size_t count = 1; status == MEDEA_OK && count > 0;) {
        const medea_event *events = NULL;
        status = medea_events_next(cursor, &events, &count, err);
        for (size_t i = 0; status == MEDEA_OK && i < count; i++)
            if (!take(self, &events[i]))
                status = medea_fail_memory(err);
    }
    medea_events_close(cursor);
    return status;
}

/* Of several marked loops, the one that takes the most time. */
static medea_loop marked_loop(reader *self, medea_pool *pool)
{
    int64_t *totals = medea_pool_take(&self->pool, self->search->run->region_count, sizeof *totals);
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
            loop.region = self->search->run->callpaths[call->callpath].region;
        }
    }
    return loop;
}

/* Without a pattern, a region counts only if its visits follow closely on each other. */
static medea_loop heaviest_loop(const reader *self, medea_pool *pool)
{
    uint32_t best = self->calls->callpath;
    for (size_t i = 0; i < self->call_count; i++)
        if (self->paths[self->calls[i].callpath].seconds > self->paths[best].seconds)
            best = self->calls[i].callpath;
    const medea_loop loop = visits_loop(self, best, pool);
    int64_t longest_ns = 0;
    for (size_t i = 0; i < loop.count; i++)
        longest_ns = MEDEA_MAX(longest_ns, loop.spans[i].end_ns - loop.spans[i].start_ns);
    const bool fills = (double)longest_ns < 1e9 * self->paths[best].seconds / 2 &&
                       loop.count >= MEDEA_SHORTEST_SERIES && !is_library_call(self, best) &&
                       1e9 * self->paths[best].seconds >
                           0.8 * (double)(loop.spans[loop.count - 1].end_ns - loop.spans->start_ns);
    return fills ? loop : (medea_loop){0};
}

/* The time between two iterations' calls goes to the later one if that begins with a library call,
 * whose computation it is; else to the earlier one. The odd one out gets the usual time. */
static void close_gaps(reader *self, medea_loop *loop, bool leads, int64_t room_ns)
{
    medea_span *spans = loop->spans;
    double *gaps = medea_pool_take(&self->pool, loop->count, sizeof *gaps), usual = 0;
    for (size_t i = 1; gaps && i < loop->count; i++) {
        gaps[i - 1] = (double)(spans[i].start_ns - spans[i - 1].end_ns);
        if (leads)
            spans[i].start_ns = spans[i - 1].end_ns;
        else
            spans[i - 1].end_ns = spans[i].start_ns;
    }
    const size_t near = MEDEA_MIN(loop->count - 1, 9);
    if (gaps)
        medea_rough_quantiles(gaps + (leads ? 0 : loop->count - 1 - near), near, false,
                              &(double){0.5}, 1, &usual);
    if (leads)
        spans->start_ns -= MEDEA_MIN((int64_t)usual, room_ns);
    else
        spans[loop->count - 1].end_ns += MEDEA_MIN((int64_t)usual, room_ns);
}

static medea_loop repeated_loop(reader *self, const medea_location *location, medea_pool *pool)
{
    const medea_repeats found = medea_repeats_find(self->calls, self->call_count, &self->pool);
    if (found.count < MEDEA_SHORTEST_SERIES - 1)
        return heaviest_loop(self, pool);
    const uint32_t first = self->calls[found.firsts[found.count - 1]].callpath;
    const bool leads = is_library_call(self, first);
    medea_loop loop = {medea_pool_take(pool, found.count, sizeof(medea_span)),
                       found.count,
                       NULL,
                       found.length == 1 && !leads ? MEDEA_LOOP_REGION : MEDEA_LOOP_CALLS,
                       self->search->run->callpaths[first].region,
                       .calls = found.length};
    if (!loop.spans)
        return (medea_loop){0};
    for (size_t i = 0; i < found.count; i++)
        loop.spans[i] = (medea_span){self->calls[found.firsts[i]].enter_ns,
                                     self->calls[found.firsts[i + 1] - 1].leave_ns};
    close_gaps(self, &loop, leads,
               leads ? loop.spans->start_ns
                     : location->last_ns - loop.spans[loop.count - 1].end_ns);
    return loop;
}

/* A loop that nobody pointed out must be a fair part of the run. */
static medea_loop unmarked_loop(reader *self, const medea_location *location, medea_pool *pool)
{
    const medea_loop loop = repeated_loop(self, location, pool);
    const double active_ns = (double)(location->last_ns - location->first_ns) - self->management_ns;
    const bool matters = loop.count > 0 && (double)(loop.spans[loop.count - 1].end_ns -
                                                    loop.spans->start_ns) > active_ns / 10;
    return matters ? loop : (medea_loop){0};
}

medea_status medea_loop_find(const medea_loop_search *search, uint32_t location, medea_pool *pool,
                             medea_loop *out, medea_error *err)
{
    reader self = {.search = search};
    self.paths = medea_pool_take(&self.pool, search->run->callpath_count, sizeof *self.paths);
    if (!self.paths)
        return medea_fail_memory(err);
    choose_paths(&self);
    medea_status status = read_events(&self, location, err);
    *out = (medea_loop){0};
    if (status == MEDEA_OK && search->named != MEDEA_NONE)
        *out = visits_loop(&self, MEDEA_NONE, pool);
    else if (status == MEDEA_OK && self.mark_count > 0)
        *out = marked_loop(&self, pool);
    else if (status == MEDEA_OK && self.call_count > 0)
        *out = unmarked_loop(&self, &search->run->locations[location], pool);
    out->work_ns = search->run->locations[location].last_ns -
                   search->run->locations[location].first_ns - self.waiting_ns -
                   (int64_t)self.management_ns;
    if (status == MEDEA_OK && (pool->failed || self.pool.failed))
        status = medea_fail_memory(err);
    free(self.stack);
    free(self.calls);
    free(self.marks);
    medea_pool_release(&self.pool);
    return status;
}
