/* Locks of windows. MPI may take the lock in any call from MPI_Win_lock to MPI_Win_unlock, and no
 * trace says in which. A call is taken to have waited if a conflicting lock is given up during it.
 */
#include "trace/match/matcher.h"
#include <stdlib.h>

/* So many of the latest releases are tried for one that was held ahead of the call. */
enum { MOST_TRIES = 16 };

/* What was locked. The target MEDEA_NONE has a window's locks on all ranks, which are shared, and
 * a copy of each exclusive one. */
typedef struct {
    uint32_t window, target;
    bool is_exclusive;
} subject;

typedef struct {
    subject of;
    int64_t enter_ns;
    medea_ref call;
    uint32_t lock;
} release;

/* From the enter of MPI_Win_lock to the leave of MPI_Win_unlock. */
typedef struct {
    int64_t enter_ns, leave_ns;
    bool is_exclusive;
} lock_epoch;

/* A call made while its thread holds a lock, or wants it. */
typedef struct {
    subject of;
    medea_ref call;
    uint32_t lock;
} attempt;

typedef struct {
    medea_blocks *blocks;
    release *releases;
    attempt *attempts;
    lock_epoch *epochs;
    size_t release_count, release_capacity, attempt_count, attempt_capacity, lock_count,
        lock_capacity;
} locks;

static bool add_release(locks *self, subject of, medea_ref call, uint32_t lock)
{
    if (!medea_reserve(self->releases, self->release_capacity, self->release_count + 1))
        return false;
    self->releases[self->release_count++] =
        (release){of, medea_blocks_at(self->blocks, calls, call)->enter_ns, call, lock};
    return true;
}

/* `open` maps (window, target) to the thread's lock of it. */
static bool take_clue(locks *self, medea_map *open, const medea_event *event, medea_ref call)
{
    const uint64_t key = medea_pair_key(event->communicator, event->peer);
    if (event->kind == MEDEA_EVENT_WINDOW_LOCK) {
        medea_map_remove(open, key);
        if (!medea_reserve(self->epochs, self->lock_capacity, self->lock_count + 1) ||
            !medea_map_insert(open, key, self->lock_count))
            return false;
        self->epochs[self->lock_count++] =
            (lock_epoch){medea_blocks_at(self->blocks, calls, call)->enter_ns, INT64_MAX,
                         event->tag != 0 && event->peer != MEDEA_NONE};
    }
    const uint64_t *found = medea_map_find(open, key);
    if (!found && event->kind == MEDEA_EVENT_WINDOW_ACCESS)
        found = medea_map_find(open, medea_pair_key(event->communicator, MEDEA_NONE));
    if (!found || *found >= self->lock_count)
        return true;
    const uint32_t lock = (uint32_t)*found;
    const subject of = {event->communicator, event->peer, self->epochs[lock].is_exclusive};
    if (!medea_reserve(self->attempts, self->attempt_capacity, self->attempt_count + 1))
        return false;
    self->attempts[self->attempt_count++] = (attempt){of, call, lock};
    if (event->kind != MEDEA_EVENT_WINDOW_UNLOCK)
        return true;
    self->epochs[lock].leave_ns = medea_blocks_at(self->blocks, calls, call)->leave_ns;
    medea_map_remove(open, key);
    return add_release(self, of, call, lock) &&
           (!of.is_exclusive ||
            add_release(self, (subject){of.window, MEDEA_NONE, true}, call, lock));
}

static int compare_subjects(subject a, subject b)
{
    const uint64_t first = medea_pair_key(a.window, a.target),
                   second = medea_pair_key(b.window, b.target);
    return first != second ? (first > second) - (first < second) : a.is_exclusive - b.is_exclusive;
}

static int by_subject_and_time(const void *left, const void *right)
{
    const release *a = left, *b = right;
    const int order = compare_subjects(a->of, b->of);
    if (order || a->enter_ns != b->enter_ns)
        return order ? order : (a->enter_ns > b->enter_ns) - (a->enter_ns < b->enter_ns);
    return (a->call.location > b->call.location) - (a->call.location < b->call.location);
}

/* A rank that both asked for its lock later and was done later has waited for the other. */
static bool may_be_ahead(const lock_epoch *other, const lock_epoch *own)
{
    return other->enter_ns < own->enter_ns || other->leave_ns <= own->leave_ns;
}

/* Replaces `*latest` if a lock of `held` was given up later in the attempt. */
static void find_release(const locks *self, const attempt *tried, subject held,
                         const release **latest)
{
    const medea_block_call *call = medea_blocks_at(self->blocks, calls, tried->call);
    const release bound = {held, call->leave_ns, {MEDEA_NONE, 0}, 0};
    size_t low = 0, high = self->release_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (by_subject_and_time(&self->releases[middle], &bound) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t tries = 0; tries < MOST_TRIES && low-- > 0; tries++) {
        const release *other = &self->releases[low];
        if (compare_subjects(other->of, held) != 0 ||
            other->enter_ns <= (*latest ? (*latest)->enter_ns : call->enter_ns))
            return;
        if (other->call.location != tried->call.location &&
            may_be_ahead(&self->epochs[other->lock], &self->epochs[tried->lock])) {
            *latest = other;
            return;
        }
    }
}

static void link_attempt(const locks *self, const attempt *tried)
{
    const subject of = tried->of;
    const release *latest = NULL;
    find_release(self, tried, (subject){of.window, of.target, true}, &latest);
    if (of.is_exclusive) {
        find_release(self, tried, (subject){of.window, of.target, false}, &latest);
        find_release(self, tried, (subject){of.window, MEDEA_NONE, false}, &latest);
    }
    if (latest)
        medea_edge_add(
            self->blocks, tried->call.location,
            (medea_edge){tried->call.index, latest->call, .kind = MEDEA_EDGE_WINDOW_LOCK});
}

static bool match(medea_blocks *blocks, const medea_clues *by_location)
{
    locks self = {.blocks = blocks};
    bool ok = true;
    for (uint32_t location = 0; location < blocks->run->location_count; location++) {
        const medea_clues *clues = &by_location[location];
        medea_map open = {0};
        for (size_t i = 0; ok && i < clues->count; i++)
            ok = take_clue(&self, &open, &clues->items[i].event,
                           (medea_ref){location, clues->items[i].call});
        medea_map_release(&open);
    }
    if (ok && self.release_count > 0)
        qsort(self.releases, self.release_count, sizeof *self.releases, by_subject_and_time);
    for (size_t i = 0; ok && i < self.attempt_count; i++)
        link_attempt(&self, &self.attempts[i]);
    blocks->stock.coverage[MEDEA_EVIDENCE_WINDOW_LOCKS].known += self.lock_count;
    free(self.releases);
    free(self.attempts);
    free(self.epochs);
    return ok;
}

const medea_matcher medea_window_lock_matcher = {.event_kinds =
                                                     MEDEA_EVENT_BIT(MEDEA_EVENT_WINDOW_LOCK) |
                                                     MEDEA_EVENT_BIT(MEDEA_EVENT_WINDOW_UNLOCK) |
                                                     MEDEA_EVENT_BIT(MEDEA_EVENT_WINDOW_ACCESS),
                                                 .match = match,
                                                 .crosses_ranks = true};
