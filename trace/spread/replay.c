#include "trace/spread/replay.h"
#include "trace/spread/border.h"
#include <math.h>
#include <stdlib.h>

/* A ghost step of another rank's, which begins when the last of some steps here does. */
typedef struct {
    uint32_t rank;
    medea_ref ghost;
    uint32_t next; /* that waits for the same steps */
} reader;

typedef struct {
    double latest_ns;
    uint32_t steps_left, first_reader;
} outlet;

typedef struct {
    medea_ref step;
    uint32_t outlet;
} feed;

typedef struct {
    const medea_blocks *blocks;
    const medea_graph *graph;
    reader *readers;
    outlet *outlets;
    feed *feeds; /* by location and step */
    size_t reader_count, reader_capacity, outlet_count, outlet_capacity, feed_count, feed_capacity;
    size_t *next_feeds;        /* by location */
    uint32_t *meeting_outlets; /* by meeting: its outlet plus 1 */
    bool is_inexact, failed;
} border;

typedef struct {
    medea_ref ghost;
    uint32_t origin;
} request;

typedef struct {
    medea_ref ghost;
    double from_ns;
} news;

static void ask_for_ghosts(const border *self, uint32_t location)
{
    const medea_location_blocks *at = &self->blocks->locations[location];
    for (size_t i = 0; i < at->call_count; i++) {
        const request wanted = {{location, self->graph->call_steps[location][i]}, at->origins[i]};
        MEDEA_PUT(medea_ranks_to(medea_keeper(self->blocks->run, location)), wanted);
    }
}

/* A ghost has its call's times, so the call must be a step by itself. */
static void add_feed(border *self, uint32_t location, uint32_t index)
{
    const medea_block_call *call = medea_blocks_call(self->blocks, location, index);
    const medea_ref ref = {location, self->graph->call_steps[location][index]};
    const medea_step *step =
        ref.index == MEDEA_NONE ? NULL : &self->graph->rows[location].steps[ref.index];
    self->is_inexact |= !step || step->from_ns != call->enter_ns || step->to_ns != call->leave_ns;
    self->failed |= !medea_reserve(self->feeds, self->feed_capacity, self->feed_count + 1);
    if (self->failed)
        return;
    self->feeds[self->feed_count++] = (feed){ref, (uint32_t)self->outlet_count - 1};
    self->outlets[self->outlet_count - 1].steps_left++;
}

static void add_givers(border *self, uint32_t index)
{
    const medea_meetings *meetings = &self->blocks->collectives;
    for (size_t i = 0; i < meetings->items[index].member_count; i++) {
        const medea_ref ref = meetings->members[meetings->items[index].first_member + i];
        const medea_collective *member = medea_blocks_at(self->blocks, collectives, ref);
        if (member->gives && medea_is_kept(self->blocks->run, ref.location))
            add_feed(self, ref.location, member->start_call);
    }
    self->meeting_outlets[index] = (uint32_t)self->outlet_count;
}

static void grant(border *self, uint32_t rank, request wanted)
{
    self->failed |= !medea_reserve(self->outlets, self->outlet_capacity, self->outlet_count + 1) ||
                    !medea_reserve(self->readers, self->reader_capacity, self->reader_count + 1);
    if (self->failed)
        return;
    const medea_location_blocks *at = &self->blocks->locations[wanted.ghost.location];
    const uint32_t meeting = wanted.origin & MEDEA_PROXY
                                 ? at->collectives[wanted.origin ^ MEDEA_PROXY].meeting
                                 : MEDEA_NONE;
    if (wanted.origin & MEDEA_PROXY && meeting == MEDEA_NONE) { /* it has been dissolved since */
        self->is_inexact = true;
        return;
    }
    const bool is_known = meeting != MEDEA_NONE && self->meeting_outlets[meeting] > 0;
    if (!is_known)
        self->outlets[self->outlet_count++] = (outlet){.first_reader = MEDEA_NONE};
    if (meeting == MEDEA_NONE)
        add_feed(self, wanted.ghost.location, wanted.origin);
    else if (!is_known)
        add_givers(self, meeting);
    outlet *source =
        &self->outlets[(is_known ? self->meeting_outlets[meeting] : self->outlet_count) - 1];
    self->readers[self->reader_count] = (reader){rank, wanted.ghost, source->first_reader};
    source->first_reader = (uint32_t)self->reader_count++;
}

static int by_step(const void *left, const void *right)
{
    const medea_ref *a = left, *b = right;
    const uint64_t first = medea_pair_key(a->location, a->index),
                   second = medea_pair_key(b->location, b->index);
    return (first > second) - (first < second);
}

static medea_status plan(border *self, medea_error *err)
{
    const medea_run *run = self->blocks->run;
    self->is_inexact = self->blocks->stock.unmatched_sends > 0;
    for (uint32_t i = 0; i < run->location_count; i++) {
        self->is_inexact |= self->blocks->locations[i].shares_requests;
        if (!medea_is_kept(run, i))
            ask_for_ghosts(self, i);
    }
    const medea_status status = medea_ranks_exchange(MEDEA_OK, err);
    for (uint32_t rank = 0; status == MEDEA_OK && rank < medea_rank_count(); rank++) {
        for (request wanted; medea_parcel_has_more(medea_ranks_from(rank));) {
            MEDEA_TAKE(medea_ranks_from(rank), wanted);
            grant(self, rank, wanted);
        }
    }
    if (self->feed_count > 0)
        qsort(self->feeds, self->feed_count, sizeof *self->feeds, by_step);
    for (size_t i = self->feed_count; i-- > 0;)
        self->next_feeds[self->feeds[i].step.location] = i;
    return medea_ranks_combine(self->failed ? medea_fail_memory(err) : status, &self->is_inexact,
                               sizeof(bool), medea_merge_flags, err);
}

/* Returns whether there was anything to tell. */
static bool tell(const border *self, const medea_replay *replay, uint32_t location)
{
    bool has_told = false;
    for (size_t *next = &self->next_feeds[location]; *next < self->feed_count; ++*next) {
        const feed *at = &self->feeds[*next];
        if (at->step.location != location || isnan(replay->times[location][at->step.index].from_ns))
            break;
        outlet *source = &self->outlets[at->outlet];
        source->latest_ns =
            fmax(source->latest_ns, replay->times[location][at->step.index].from_ns);
        if (--source->steps_left > 0)
            continue;
        for (uint32_t i = source->first_reader; i != MEDEA_NONE; i = self->readers[i].next) {
            const news told = {self->readers[i].ghost, source->latest_ns};
            MEDEA_PUT(medea_ranks_to(self->readers[i].rank), told);
        }
        has_told = true;
    }
    return has_told;
}

/* Each parcel ends with its sender's state. */
static medea_status between_rounds(void *context, medea_replay *replay, bool is_done, bool *goes_on,
                                   medea_error *err)
{
    enum { HAS_TOLD = 1, IS_BLOCKED = 2 };
    border *self = context;
    uint8_t state = is_done ? 0 : IS_BLOCKED;
    for (uint32_t i = replay->first_row; i < replay->end_row; i++)
        state |= tell(self, replay, i) ? HAS_TOLD : 0;
    for (uint32_t rank = 0; rank < medea_rank_count(); rank++)
        MEDEA_PUT(medea_ranks_to(rank), state);
    const medea_status status = medea_ranks_exchange(MEDEA_OK, err);
    for (uint32_t rank = 0; status == MEDEA_OK && rank < medea_rank_count(); rank++) {
        medea_parcel *parcel = medea_ranks_from(rank);
        state |= parcel->data[--parcel->size];
        for (news told; medea_parcel_has_more(parcel);) {
            MEDEA_TAKE(parcel, told);
            replay->times[told.ghost.location][told.ghost.index].from_ns = told.from_ns;
        }
    }
    self->is_inexact = state == IS_BLOCKED;
    *goes_on = state == (IS_BLOCKED | HAS_TOLD);
    return status;
}

/* On this network all times are whole nanoseconds. */
static medea_status join_lengths(medea_replay *replay, medea_error *err)
{
    const int64_t length_ns = replay->graph->pieces->length_ns;
    int64_t ends_ns[] = {length_ns - replay->busy_ns,
                         length_ns - replay->busy_ns - (int64_t)replay->length_ns};
    const medea_status status =
        medea_ranks_combine(MEDEA_OK, ends_ns, sizeof ends_ns, medea_merge_least, err);
    replay->length_ns = (double)(ends_ns[0] - ends_ns[1]);
    return status;
}

medea_status medea_replay_divided(const medea_blocks *blocks, const medea_graph *graph,
                                  const medea_scenario *scenario, medea_replay *out, bool *is_exact,
                                  medea_error *err)
{
    border self = {blocks, graph, .next_feeds = calloc(graph->row_count + 1, sizeof(size_t)),
                   .meeting_outlets = calloc(blocks->collectives.count + 1, sizeof(uint32_t))};
    *out = (medea_replay){0};
    medea_status status =
        self.next_feeds && self.meeting_outlets ? plan(&self, err) : medea_fail_memory(err);
    if (status == MEDEA_OK && !self.is_inexact)
        status = medea_replay_in_rounds(graph, scenario, between_rounds, &self, out, err);
    if (status == MEDEA_OK && !self.is_inexact)
        status = join_lengths(out, err);
    *is_exact = !self.is_inexact;
    free(self.readers);
    free(self.outlets);
    free(self.feeds);
    free(self.next_feeds);
    free(self.meeting_outlets);
    return status;
}
