#include "trace/spread/replay.h"
#include "base/sort.h"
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
    uint32_t steps_left;
    reader first;
} outlet;

typedef struct {
    uint32_t step, outlet;
} feed;

typedef struct {
    feed *items; /* by step */
    size_t count, capacity, next;
} feeds;

typedef struct {
    const medea_blocks *blocks;
    const medea_graph *graph;
    reader *readers; /* beyond the first of an outlet */
    outlet *outlets;
    feeds *feeds; /* by location */
    size_t reader_count, reader_capacity, outlet_count, outlet_capacity;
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
        if (wanted.ghost.index != MEDEA_NONE)
            MEDEA_PUT(medea_ranks_to(medea_keeper(self->blocks->run, location)), wanted);
    }
}

static void add_feed(border *self, uint32_t location, uint32_t call)
{
    const uint32_t step = self->graph->call_steps[location][call];
    self->is_inexact |= step == MEDEA_NONE;
    feeds *list = &self->feeds[location];
    self->failed |= !medea_reserve(list->items, list->capacity, list->count + 1);
    if (self->failed)
        return;
    list->items[list->count++] = (feed){step, (uint32_t)self->outlet_count - 1};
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
    if (meeting != MEDEA_NONE && self->meeting_outlets[meeting] > 0) {
        reader *first = &self->outlets[self->meeting_outlets[meeting] - 1].first;
        self->readers[self->reader_count] = (reader){rank, wanted.ghost, first->next};
        first->next = (uint32_t)self->reader_count++;
        return;
    }
    self->outlets[self->outlet_count++] = (outlet){.first = {rank, wanted.ghost, MEDEA_NONE}};
    if (meeting == MEDEA_NONE)
        add_feed(self, wanted.ghost.location, wanted.origin);
    else
        add_givers(self, meeting);
}

static int by_step(const void *left, const void *right)
{
    const feed *a = left, *b = right;
    return (a->step > b->step) - (a->step < b->step);
}

static medea_status plan(border *self, medea_error *err)
{
    const medea_run *run = self->blocks->run;
    self->is_inexact = self->blocks->stock.unmatched_sends > 0;
    for (uint32_t i = 0; i < run->location_count; i++) {
        self->is_inexact |= self->blocks->locations[i].shares_requests;
        if (medea_is_kept(run,
                          i)) /* a ghost has its call's times, so that must be a step by itself */
            self->is_inexact |= self->graph->rows[i].blurs_shared;
        else
            ask_for_ghosts(self, i);
    }
    const medea_status status = medea_ranks_exchange(MEDEA_OK, err);
    for (uint32_t rank = 0; status == MEDEA_OK && rank < medea_rank_count(); rank++) {
        for (request wanted; medea_parcel_has_more(medea_ranks_from(rank));) {
            MEDEA_TAKE(medea_ranks_from(rank), wanted);
            grant(self, rank, wanted);
        }
    }
    for (size_t i = 0; i < run->location_count; i++)
        medea_sort_stretches(self->feeds[i].items, self->feeds[i].count, sizeof(feed), by_step);
    return medea_ranks_combine(self->failed ? medea_fail_memory(err) : status, &self->is_inexact,
                               sizeof(bool), medea_merge_flags, err);
}

/* Returns whether there was anything to tell. */
static bool tell(const border *self, const medea_replay *replay, uint32_t location)
{
    bool has_told = false;
    for (feeds *list = &self->feeds[location]; list->next < list->count; list->next++) {
        const feed *at = &list->items[list->next];
        const double from_ns = replay->times[location][at->step].from_ns;
        if (isnan(from_ns))
            break;
        const uint32_t later =
            list->items[MEDEA_MIN(list->next + MEDEA_LOOKAHEAD, list->count - 1)].outlet;
        __builtin_prefetch(&self->outlets[later]);
        outlet *source = &self->outlets[at->outlet];
        source->latest_ns = MEDEA_MAX(source->latest_ns, from_ns);
        if (--source->steps_left > 0)
            continue;
        for (const reader *to = &source->first; to;
             to = to->next == MEDEA_NONE ? NULL : &self->readers[to->next]) {
            const news told = {to->ghost, source->latest_ns};
            MEDEA_PUT(medea_ranks_to(to->rank), told);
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
    border self = {blocks, graph, .feeds = calloc(graph->row_count + 1, sizeof(feeds)),
                   .meeting_outlets = calloc(blocks->collectives.count + 1, sizeof(uint32_t))};
    *out = (medea_replay){0};
    medea_status status =
        self.feeds && self.meeting_outlets ? plan(&self, err) : medea_fail_memory(err);
    if (status == MEDEA_OK && !self.is_inexact)
        status = medea_replay_in_rounds(graph, scenario, between_rounds, &self, out, err);
    if (status == MEDEA_OK && !self.is_inexact)
        status = join_lengths(out, err);
    *is_exact = !self.is_inexact;
    free(self.readers);
    free(self.outlets);
    for (size_t i = 0; self.feeds && i < graph->row_count; i++)
        free(self.feeds[i].items);
    free(self.feeds);
    free(self.meeting_outlets);
    return status;
}
