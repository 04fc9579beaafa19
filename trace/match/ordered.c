/* Matches iterations of OpenMP loops that wait for earlier ones: doacross loops, and the ordered
 * sections of monitors that record no lock for them. Those with a lock are matched in threads.c. */
#include "trace/match/timeline.h"
#include <stdlib.h>

typedef struct {
    medea_blocks *blocks;
    const medea_timed_clue *clues;
    medea_map posts;   /* iteration -> the clue of its latest post */
    size_t last_block; /* the clue of the latest ordered block, or SIZE_MAX */
    /* By thread: the block whose section it has yet to leave, and the one before that. */
    struct {
        size_t own, previous;
    } * turns;
} follower;

static bool wants_visit(const medea_role *role)
{
    return role->ordered || role->ordered_block;
}

static bool is_post(const medea_event *event)
{
    return event->kind == MEDEA_EVENT_DOACROSS && event->tag == MEDEA_DOACROSS_POST;
}

static medea_block_call *call_of(const follower *self, const medea_timed_clue *at)
{
    return &self->blocks->locations[at->location].calls[at->clue->call];
}

static void link_to(const follower *self, medea_edge_kind kind, const medea_timed_clue *at,
                    int64_t until_ns, const medea_timed_clue *cause)
{
    medea_block_call held = *call_of(self, at);
    held.leave_ns = until_ns;
    held.is_blind = false;
    medea_edge_between(self->blocks, kind, at->location, held, cause->location,
                       MEDEA_MIN(cause->clue->event.time_ns, until_ns));
}

static void take_doacross(follower *self, size_t index)
{
    const medea_timed_clue *at = &self->clues[index];
    const medea_event *event = &at->clue->event;
    uint64_t *post = is_post(event) ? medea_map_insert(&self->posts, event->sequence, 0)
                                    : medea_map_find(&self->posts, event->sequence);
    if (is_post(event) && post)
        *post = index;
    else if (is_post(event))
        self->blocks->failed = true;
    else if (post)
        link_to(self, MEDEA_EDGE_DOACROSS, at, event->time_ns, &self->clues[*post]);
    else
        medea_call_blind(self->blocks, at->location, at->clue->call);
}

/* Only one thread at a time is in an ordered block, so the blocks end in their order. */
static void take_leave(follower *self, size_t index)
{
    const medea_timed_clue *at = &self->clues[index];
    const size_t own = self->turns[at->thread].own, previous = self->turns[at->thread].previous;
    self->turns[at->thread].own = SIZE_MAX;
    if (medea_call_role(self->blocks, call_of(self, at))->ordered_block) {
        self->turns[at->thread].own = index;
        self->turns[at->thread].previous = self->last_block;
        self->last_block = index;
    } else if (own != SIZE_MAX && call_of(self, at)->is_blind) {
        call_of(self, at)->is_blind = false;
        if (previous != SIZE_MAX)
            link_to(self, MEDEA_EDGE_ORDERED, at, call_of(self, &self->clues[own])->enter_ns,
                    &self->clues[previous]);
    }
}

static void match_process(medea_blocks *blocks, const medea_clues *by_location, uint32_t process)
{
    size_t count = 0;
    medea_timed_clue *clues = medea_clues_merge(blocks, by_location, process, is_post, &count);
    if (!clues)
        return;
    const size_t threads = blocks->process_start[process + 1] - blocks->process_start[process];
    follower self = {blocks, clues, .last_block = SIZE_MAX,
                     .turns = calloc(threads, sizeof *self.turns)};
    blocks->failed |= !self.turns;
    for (size_t i = 0; self.turns && i < threads; i++)
        self.turns[i].own = self.turns[i].previous = SIZE_MAX;
    for (size_t i = 0; self.turns && i < count && !blocks->failed; i++)
        if (clues[i].clue->event.kind == MEDEA_EVENT_DOACROSS)
            take_doacross(&self, i);
        else
            take_leave(&self, i);
    medea_map_release(&self.posts);
    free(self.turns);
    free(clues);
}

static bool match(medea_blocks *blocks, const medea_clues *by_location)
{
    for (uint32_t process = 0; process < blocks->run->process_count; process++)
        match_process(blocks, by_location, process);
    return !blocks->failed;
}

const medea_matcher medea_ordered_matcher = {.event_kinds = MEDEA_EVENT_BIT(MEDEA_EVENT_DOACROSS),
                                             .wants_visit = wants_visit,
                                             .match = match};
