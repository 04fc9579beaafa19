/* One-sided epochs that groups of ranks open and close. An origin's k-th MPI_Win_start and
 * MPI_Win_complete towards a target meet that target's k-th MPI_Win_post and MPI_Win_wait for it.
 */
#include "trace/match/matcher.h"
#include <stdlib.h>

/* One rank's call in an epoch, for one partner. */
typedef struct {
    uint32_t window, origin, target; /* the last two are processes */
    uint8_t step;                    /* medea_epoch_step */
    int64_t time_ns;
    uint32_t location, clue;
} mention;

typedef struct {
    medea_blocks *blocks;
    const medea_clues *clues; /* by location */
    mention *mentions;
    size_t count, capacity;
} epochs;

static bool is_of_origin(medea_epoch_step step)
{
    return step == MEDEA_EPOCH_START || step == MEDEA_EPOCH_COMPLETE;
}

static bool add_mentions(epochs *self, uint32_t location)
{
    const medea_clues *clues = &self->clues[location];
    const uint32_t process = self->blocks->run->locations[location].process;
    for (uint32_t i = 0; i < clues->count; i++) {
        const medea_event *event = &clues->items[i].event;
        const medea_block_call *call =
            medea_blocks_call(self->blocks, location, clues->items[i].call);
        const medea_epoch_step step = medea_call_role(self->blocks, call)->epoch_step;
        if (event->kind != MEDEA_EVENT_WINDOW_SYNC || event->peer == MEDEA_NONE ||
            step == MEDEA_EPOCH_NONE)
            continue;
        if (!medea_reserve(self->mentions, self->capacity, self->count + 1))
            return false;
        self->mentions[self->count++] = (mention){event->communicator,
                                                  is_of_origin(step) ? process : event->peer,
                                                  is_of_origin(step) ? event->peer : process,
                                                  (uint8_t)step,
                                                  event->time_ns,
                                                  location,
                                                  i};
    }
    return true;
}

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int compare_pairs(const mention *a, const mention *b)
{
    return a->window != b->window   ? compare(a->window, b->window)
           : a->origin != b->origin ? compare(a->origin, b->origin)
                                    : compare(a->target, b->target);
}

static int by_pair_and_step(const void *left, const void *right)
{
    const mention *a = left, *b = right;
    const int order = compare_pairs(a, b);
    return order                      ? order
           : a->step != b->step       ? a->step - b->step
           : a->time_ns != b->time_ns ? compare(a->time_ns, b->time_ns)
                                      : compare(a->clue, b->clue);
}

static medea_ref call_of(const epochs *self, const mention *of)
{
    return (medea_ref){of->location, self->clues[of->location].items[of->clue].call};
}

static void add_edge(const epochs *self, medea_edge_kind kind, medea_ref call, medea_ref cause)
{
    if (medea_blocks_at(self->blocks, calls, cause)->enter_ns <=
        medea_blocks_at(self->blocks, calls, call)->leave_ns)
        medea_edge_add(self->blocks, call.location,
                       (medea_edge){call.index, cause, .kind = (uint8_t)kind});
}

/* MPI may hold the origin in MPI_Win_start, in an access or in MPI_Win_complete. The first of
 * these that was not over before the target posted is taken to have needed that. */
static void link_post(const epochs *self, const mention *start, const mention *complete,
                      const mention *post)
{
    const medea_location_blocks *at = &self->blocks->locations[start->location];
    const medea_clue *clues = self->clues[start->location].items;
    const int64_t posted_ns = medea_blocks_at(self->blocks, calls, call_of(self, post))->enter_ns;
    uint32_t low = start->clue,
             high = complete->location == start->location ? MEDEA_MAX(complete->clue, low) : low;
    const uint32_t last = high;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (at->calls[clues[middle].call].leave_ns < posted_ns)
            low = middle + 1;
        else
            high = middle;
    }
    const bool is_held_there =
        low == start->clue || (low < last && clues[low].event.communicator == start->window &&
                               at->calls[clues[low].call].enter_ns < posted_ns);
    add_edge(self, MEDEA_EDGE_POST,
             is_held_there ? (medea_ref){start->location, clues[low].call}
                           : call_of(self, complete),
             call_of(self, post));
}

/* The mentions of one origin and target on one window. */
static void link_pair(const epochs *self, const mention *first, size_t count)
{
    size_t counts[MEDEA_EPOCH_STEP_COUNT] = {0};
    const mention *lists[MEDEA_EPOCH_STEP_COUNT] = {0};
    for (const mention *item = first + count; item-- > first;) {
        counts[item->step]++;
        lists[item->step] = item;
    }
    size_t whole = SIZE_MAX;
    for (size_t step = MEDEA_EPOCH_NONE + 1; step < MEDEA_EPOCH_STEP_COUNT; step++)
        whole = MEDEA_MIN(whole, counts[step]);
    for (size_t k = 0; k < whole && first->origin != first->target; k++) {
        link_post(self, &lists[MEDEA_EPOCH_START][k], &lists[MEDEA_EPOCH_COMPLETE][k],
                  &lists[MEDEA_EPOCH_POST][k]);
        add_edge(self, MEDEA_EDGE_COMPLETE, call_of(self, &lists[MEDEA_EPOCH_WAIT][k]),
                 call_of(self, &lists[MEDEA_EPOCH_COMPLETE][k]));
    }
    medea_coverage *coverage = &self->blocks->stock.coverage[MEDEA_EVIDENCE_EPOCHS];
    coverage->known += whole;
    for (size_t step = MEDEA_EPOCH_NONE + 1; step < MEDEA_EPOCH_STEP_COUNT; step++) {
        coverage->unknown += counts[step] - whole;
        for (size_t k = whole; k < counts[step]; k++)
            medea_call_blind(self->blocks, lists[step][k].location,
                             call_of(self, &lists[step][k]).index);
    }
}

static bool match(medea_blocks *blocks, const medea_clues *by_location)
{
    epochs self = {.blocks = blocks, .clues = by_location};
    bool ok = true;
    for (uint32_t location = 0; ok && location < blocks->run->location_count; location++)
        ok = add_mentions(&self, location);
    if (ok && self.count > 0)
        qsort(self.mentions, self.count, sizeof *self.mentions, by_pair_and_step);
    for (size_t first = 0, end = 0; ok && first < self.count; first = end) {
        while (end < self.count && compare_pairs(&self.mentions[first], &self.mentions[end]) == 0)
            end++;
        link_pair(&self, &self.mentions[first], end - first);
    }
    free(self.mentions);
    return ok;
}

const medea_matcher medea_epoch_matcher = {.event_kinds =
                                               MEDEA_EVENT_BIT(MEDEA_EVENT_WINDOW_SYNC) |
                                               MEDEA_EVENT_BIT(MEDEA_EVENT_WINDOW_ACCESS),
                                           .match = match,
                                           .crosses_ranks = true};
