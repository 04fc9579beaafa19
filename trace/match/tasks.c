/*
 * Matches OpenMP's tasks: a task cannot start before it is made and its predecessors have ended,
 * and a taskwait or taskgroup cannot end before the tasks that it waits for.
 *
 * An implicit task's visits stay open round the tasks that its thread runs. An explicit task's are
 * left at the instant of a switch, and entered again later.
 */
#include "base/task_clauses.h"
#include "trace/match/task_gaps.h"
#include "trace/match/timeline.h"
#include <stdlib.h>

/* A thread's part in a team. The outermost stands for being in none. */
typedef struct {
    int64_t leave_ns;
    uint32_t implicit, running; /* tasks; MEDEA_NONE until one is needed */
} team_part;

typedef struct {
    team_part *parts;
    size_t depth, capacity, next_parallel;
    int64_t switched_ns;
    medea_gap interrupted;    /* a taskwait that was left at `end_ns`, for a task */
    uint32_t created;         /* the task that it made last */
    uint32_t wait, wait_task; /* a taskwait with `depend` clauses, and the task that is in it */
} task_thread;

typedef struct {
    medea_blocks *blocks;
    const medea_clues *by_location;
    medea_task_graph graph;
    medea_map ids;    /* team and task -> the latest task with that id */
    medea_map events; /* handle -> the task that awaits it, or MEDEA_NONE if it came first */
    task_thread *threads;
    medea_barrier_gap *gaps;
    medea_task_moment *releases;
    size_t gap_count, gap_capacity, release_count, release_capacity;
} task_follower;

static bool wants_visit(const medea_role *role)
{
    return role->awaits_tasks;
}

static bool is_cause(const medea_event *event)
{
    return event->kind == MEDEA_EVENT_TASK_CREATE || event->kind == MEDEA_EVENT_TASK_END ||
           event->kind == MEDEA_EVENT_TASK_DEPEND;
}

static medea_task_moment moment_of(const medea_timed_clue *at)
{
    return (medea_task_moment){at->clue->event.time_ns, at->location};
}

static medea_block_call *call_of(const task_follower *self, const medea_timed_clue *at)
{
    return &self->blocks->locations[at->location].calls[at->clue->call];
}

static bool open_part(task_thread *thread, int64_t leave_ns)
{
    if (!medea_reserve(thread->parts, thread->capacity, thread->depth + 1))
        return false;
    thread->parts[thread->depth++] =
        (team_part){leave_ns == MEDEA_NEVER ? INT64_MAX : leave_ns, MEDEA_NONE, MEDEA_NONE};
    return true;
}

/* Returns the thread's innermost part at the clue, with its tasks; NULL without memory. */
static team_part *part_at(task_follower *self, const medea_timed_clue *at)
{
    task_thread *thread = &self->threads[at->thread];
    const medea_location_blocks *blocks = &self->blocks->locations[at->location];
    const int64_t time_ns = at->clue->event.time_ns;
    bool ok = thread->depth > 0 || open_part(thread, MEDEA_NEVER);
    while (ok && thread->parts[thread->depth - 1].leave_ns < time_ns)
        thread->depth--;
    for (; ok && thread->next_parallel < blocks->parallel_count; thread->next_parallel++) {
        const medea_parallel *parallel = &blocks->parallels[thread->next_parallel];
        if (parallel->enter_ns > time_ns)
            break;
        if (parallel->leave_ns == MEDEA_NEVER || parallel->leave_ns >= time_ns)
            ok = open_part(thread, parallel->leave_ns);
    }
    team_part *part = ok ? &thread->parts[thread->depth - 1] : NULL;
    if (part && part->implicit == MEDEA_NONE)
        part->running = part->implicit =
            medea_task_add(&self->graph, MEDEA_NONE, false, moment_of(at));
    return part && part->implicit != MEDEA_NONE ? part : NULL;
}

static uint64_t id_of(const medea_event *event)
{
    return medea_mix(event->task) ^ event->communicator;
}

static uint32_t task_of(const task_follower *self, const medea_event *event)
{
    const uint64_t *task = medea_map_find(&self->ids, id_of(event));
    return task ? (uint32_t)*task : MEDEA_NONE;
}

static void create(task_follower *self, const medea_timed_clue *at, const team_part *part)
{
    uint64_t *task = medea_map_insert(&self->ids, id_of(&at->clue->event), 0);
    self->blocks->failed |= !task;
    if (task)
        *task = self->threads[at->thread].created =
            medea_task_add(&self->graph, part->running, true, moment_of(at));
}

static void depend(task_follower *self, const medea_timed_clue *at, const team_part *part)
{
    task_thread *thread = &self->threads[at->thread];
    const bool is_wait = medea_call_role(self->blocks, call_of(self, at))->awaits_tasks;
    if (is_wait && thread->wait_task != part->running) {
        thread->wait = medea_task_add(&self->graph, part->running, false, moment_of(at));
        thread->wait_task = part->running;
    }
    const uint32_t task = is_wait ? thread->wait : thread->created;
    if (task != MEDEA_NONE)
        medea_task_depend(&self->graph, task, at->clue->event.sequence,
                          at->clue->event.tag == MEDEA_TASK_WRITES, !is_wait);
}

/* Links the gap to each predecessor of `task`, and returns the end of the last. */
static medea_task_moment follow_predecessors(const task_follower *self, uint32_t task,
                                             medea_edge_kind kind, medea_gap gap)
{
    const medea_task_graph *graph = &self->graph;
    medea_task_moment last = {MEDEA_NEVER, MEDEA_NONE};
    for (uint32_t at = graph->tasks[task].predecessors; at != MEDEA_NONE;
         at = graph->links[at].next) {
        const medea_task_moment end =
            graph->tasks[graph->links[at].task].ended[MEDEA_AWAIT_CHILDREN];
        medea_gap_link(self->blocks, kind, gap, end, false);
        if (end.time_ns > last.time_ns)
            last = end;
    }
    return last;
}

static medea_gap gap_until(const task_follower *self, const medea_timed_clue *at)
{
    const medea_block_call *call = call_of(self, at);
    return (medea_gap){MEDEA_MAX(call->enter_ns, self->threads[at->thread].switched_ns),
                       at->clue->event.time_ns, at->location, call->callpath};
}

static void note_release(task_follower *self, medea_task_moment release)
{
    if (medea_reserve(self->releases, self->release_capacity, self->release_count + 1))
        self->releases[self->release_count++] = release;
    else
        self->blocks->failed = true;
}

static void note_barrier_gap(task_follower *self, medea_barrier_gap found)
{
    medea_location_blocks *at = &self->blocks->locations[found.gap.location];
    found.gap.callpath = at->calls[at->barriers[found.barrier].call].callpath;
    at->barriers[found.barrier].task_count++;
    if (medea_reserve(self->gaps, self->gap_capacity, self->gap_count + 1))
        self->gaps[self->gap_count++] = found;
    else
        self->blocks->failed = true;
}

static void start(task_follower *self, const medea_timed_clue *at, const team_part *part,
                  uint32_t task)
{
    const task_thread *thread = &self->threads[at->thread];
    const int64_t time_ns = at->clue->event.time_ns;
    const medea_role *role = medea_call_role(self->blocks, call_of(self, at));
    const bool interrupts = thread->interrupted.end_ns == time_ns;
    const bool is_free =
        part->running == part->implicit || self->graph.tasks[part->running].has_returned;
    medea_gap gap = interrupts ? thread->interrupted : gap_until(self, at);
    if (!interrupts && !(is_free && (role->barrier || role->awaits_tasks)))
        gap.start_ns = time_ns;

    const medea_task_moment created = self->graph.tasks[task].created;
    const medea_task_moment released = follow_predecessors(self, task, MEDEA_EDGE_TASK_START, gap);
    const bool was_held = released.time_ns > created.time_ns;
    const medea_task_moment ready = was_held ? released : created;
    medea_gap_link(self->blocks, MEDEA_EDGE_TASK_START, gap, created, false);
    if (was_held)
        note_release(self, released);
    const uint32_t barrier =
        role->barrier ? medea_barrier_of(self->blocks, at->location, at->clue->call, time_ns)
                      : MEDEA_NONE;
    if (barrier != MEDEA_NONE && !interrupts)
        note_barrier_gap(self, (medea_barrier_gap){gap, ready, barrier});
    else if (ready.time_ns > gap.start_ns && (interrupts || role->awaits_tasks))
        medea_gap_link(self->blocks, was_held ? MEDEA_EDGE_TASK_DEPENDENCE : MEDEA_EDGE_TASKWAIT,
                       gap, ready, true);
}

static void switch_task(task_follower *self, const medea_timed_clue *at, team_part *part)
{
    const medea_event *event = &at->clue->event;
    uint32_t task = event->task == 0 ? part->implicit : task_of(self, event);
    if (task == MEDEA_NONE) /* it was made while the recording was paused */
        task = medea_task_add(&self->graph, MEDEA_NONE, false, moment_of(at));
    if (task == MEDEA_NONE)
        return;
    if (event->task != 0 && !self->graph.tasks[task].has_started)
        start(self, at, part, task);
    self->graph.tasks[task].has_started = true;
    part->running = task;
    self->threads[at->thread].switched_ns = event->time_ns;
    self->threads[at->thread].interrupted.end_ns = MEDEA_NEVER;
}

static void end(task_follower *self, const medea_timed_clue *at)
{
    const uint32_t task = task_of(self, &at->clue->event);
    self->threads[at->thread].switched_ns = at->clue->event.time_ns;
    if (task == MEDEA_NONE)
        return;
    self->graph.tasks[task].has_returned = true;
    if (!self->graph.tasks[task].awaits_event)
        medea_task_end(&self->graph, task, moment_of(at));
}

/* Pairs a detached task with the fulfilment of its event. A handle is used again after that. */
static void take_event(task_follower *self, const medea_timed_clue *at, const team_part *part)
{
    const medea_event *event = &at->clue->event;
    const bool detaches = event->tag == MEDEA_TASK_DETACHES;
    const uint64_t *other = medea_map_find(&self->events, event->sequence);
    const uint32_t task = other ? (uint32_t)*other : MEDEA_NONE;
    medea_map_remove(&self->events, event->sequence);
    if (!detaches && task != MEDEA_NONE) {
        self->graph.tasks[task].awaits_event = false;
        if (self->graph.tasks[task].has_returned) {
            medea_task_end(&self->graph, task, moment_of(at));
            note_release(self, moment_of(at));
        }
    } else if (!detaches || !other || task != MEDEA_NONE) {
        self->blocks->failed |= !medea_map_insert(&self->events, event->sequence,
                                                  detaches ? part->running : MEDEA_NONE);
        self->graph.tasks[part->running].awaits_event |= detaches;
    }
}

static bool is_left_for_a_task(const task_follower *self, const medea_timed_clue *at)
{
    const medea_clues *own = &self->by_location[at->location];
    const medea_clue *next = at->clue + 1;
    while (next < own->items + own->count && next->event.kind == MEDEA_EVENT_LEAVE &&
           next->event.time_ns == at->clue->event.time_ns)
        next++;
    return next < own->items + own->count && next->event.kind == MEDEA_EVENT_TASK_SWITCH &&
           next->event.time_ns == at->clue->event.time_ns;
}

/* No event marks the start of a taskgroup. Its tasks are the youngest that have ended. */
static void leave_wait(task_follower *self, const medea_timed_clue *at, const team_part *part)
{
    task_thread *thread = &self->threads[at->thread];
    const medea_gap gap = gap_until(self, at);
    const medea_await what = medea_call_role(self->blocks, call_of(self, at))->awaits_descendants
                                 ? MEDEA_AWAIT_DESCENDANTS
                                 : MEDEA_AWAIT_CHILDREN;
    call_of(self, at)->is_blind = false;
    if (is_left_for_a_task(self, at)) {
        if (thread->interrupted.end_ns != gap.end_ns)
            thread->interrupted = gap;
    } else if (thread->wait_task == part->running) {
        thread->wait_task = MEDEA_NONE;
        follow_predecessors(self, thread->wait, MEDEA_EDGE_TASK_DEPENDENCE, gap);
    } else {
        for (uint32_t child;
             (child = medea_task_collect(&self->graph, part->running, what)) != MEDEA_NONE;)
            medea_gap_link(self->blocks, MEDEA_EDGE_TASKWAIT, gap,
                           self->graph.tasks[child].ended[what], false);
    }
}

static void take(task_follower *self, const medea_timed_clue *at)
{
    team_part *part = part_at(self, at);
    const medea_event_kind kind = at->clue->event.kind;
    if (!part)
        self->blocks->failed = true;
    else if (kind == MEDEA_EVENT_TASK_CREATE)
        create(self, at, part);
    else if (kind == MEDEA_EVENT_TASK_DEPEND && at->clue->event.tag >= MEDEA_TASK_DETACHES)
        take_event(self, at, part);
    else if (kind == MEDEA_EVENT_TASK_DEPEND)
        depend(self, at, part);
    else if (kind == MEDEA_EVENT_TASK_SWITCH)
        switch_task(self, at, part);
    else if (kind == MEDEA_EVENT_TASK_END)
        end(self, at);
    else
        leave_wait(self, at, part);
    self->blocks->failed |= self->graph.failed;
}

/* Where the monitor has recorded no tasks, nobody knows what a taskwait waited for. */
static bool has_tasks(const medea_timed_clue *clues, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (clues[i].clue->event.kind == MEDEA_EVENT_TASK_CREATE)
            return true;
    return false;
}

static void follow(task_follower *self, const medea_timed_clue *clues, size_t count,
                   uint32_t process)
{
    medea_blocks *blocks = self->blocks;
    const size_t threads = blocks->process_start[process + 1] - blocks->process_start[process];
    self->threads = malloc(threads * sizeof *self->threads);
    blocks->failed |= !self->threads;
    if (!self->threads)
        return;
    for (size_t i = 0; i < threads; i++)
        self->threads[i] = (task_thread){.switched_ns = MEDEA_NEVER,
                                         .interrupted.end_ns = MEDEA_NEVER,
                                         .created = MEDEA_NONE,
                                         .wait_task = MEDEA_NONE};
    for (size_t i = 0; i < count && !blocks->failed; i++)
        take(self, &clues[i]);
    medea_barrier_gaps_explain(blocks, process, self->gaps, self->gap_count, self->releases,
                               self->release_count);
    for (size_t i = 0; i < threads; i++)
        free(self->threads[i].parts);
    free(self->threads);
    free(self->gaps);
    free(self->releases);
    medea_map_release(&self->ids);
    medea_map_release(&self->events);
    medea_task_graph_release(&self->graph);
}

static bool match(medea_blocks *blocks, const medea_clues *by_location)
{
    for (uint32_t process = 0; process < blocks->run->process_count && !blocks->failed; process++) {
        size_t count = 0;
        medea_timed_clue *clues = medea_clues_merge(blocks, by_location, process, is_cause, &count);
        if (clues && has_tasks(clues, count))
            follow(&(task_follower){blocks, by_location, .threads = NULL}, clues, count, process);
        free(clues);
    }
    return !blocks->failed;
}

const medea_matcher medea_task_matcher = {.event_kinds = MEDEA_EVENT_BIT(MEDEA_EVENT_TASK_CREATE) |
                                                         MEDEA_EVENT_BIT(MEDEA_EVENT_TASK_DEPEND) |
                                                         MEDEA_EVENT_BIT(MEDEA_EVENT_TASK_SWITCH) |
                                                         MEDEA_EVENT_BIT(MEDEA_EVENT_TASK_END),
                                          .wants_visit = wants_visit,
                                          .match = match};
