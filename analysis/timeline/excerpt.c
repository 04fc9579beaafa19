#include "analysis/timeline/excerpt.h"
#include <math.h>
#include <stdlib.h>

/* Over all rows: in the stretches, and the longest outside them. */
enum {
    MOST_CALLS = 200000,
    MOST_WAITS = 45000,
    MOST_MESSAGES = 45000,
    LONG_CALLS = 50000,
    LONG_WAITS = 15000,
    LEAST_PER_ROW = 4,
    PATH_STEPS = 4096
};

typedef struct {
    const medea_inquiry *inquiry;
    medea_excerpt *excerpt;
} excerpting;

/* The shares are rounded as running sums, so that they add up. */
static void round_shares(const double *ns, uint8_t *shares)
{
    double total = 0, sum = 0;
    for (size_t kind = 0; kind < MEDEA_TIME_KIND_COUNT; kind++)
        total += ns[kind];
    long given = 0;
    for (size_t kind = 0; total > 0 && kind < MEDEA_TIME_KIND_COUNT; kind++) {
        sum += ns[kind];
        shares[kind] = (uint8_t)(lround(MEDEA_WHOLE_SHARE * sum / total) - given);
        given += shares[kind];
    }
}

static void fill_bins(const medea_excerpt *excerpt, medea_excerpt_row *row)
{
    const medea_span span = excerpt->span;
    const double width = (double)(span.end_ns - span.start_ns) / (double)excerpt->bin_count;
    for (size_t bin = 0, piece = 0; bin < excerpt->bin_count; bin++) {
        const int64_t start_ns = span.start_ns + (int64_t)(width * (double)bin),
                      end_ns = span.start_ns + (int64_t)(width * (double)(bin + 1));
        round_shares(medea_lane_times(
                         row->lane, (medea_span){start_ns, MEDEA_MAX(end_ns, start_ns + 1)}, &piece)
                         .ns,
                     row->shares + bin * MEDEA_TIME_KIND_COUNT);
    }
}

static void list_states(medea_span stretch, medea_excerpt_row *row)
{
    const medea_lane *lane = row->lane;
    size_t at = medea_lane_find(lane, stretch.start_ns);
    for (int64_t start_ns = stretch.start_ns; at < lane->count && start_ns < stretch.end_ns;) {
        const unsigned kind = lane->pieces[at].kind;
        while (at < lane->count && lane->pieces[at].kind == kind &&
               medea_lane_start(lane, at) < stretch.end_ns)
            at++;
        const int64_t end_ns = MEDEA_MIN(medea_lane_start(lane, at), stretch.end_ns);
        medea_longest_offer(&row->states, (medea_interval){{start_ns, end_ns}, kind, 0});
        start_ns = end_ns;
    }
}

static medea_longest longest_per_row(const medea_excerpt *excerpt, size_t total)
{
    return (medea_longest){.most = MEDEA_MAX(total / excerpt->row_count, LEAST_PER_ROW)};
}

static void list_waits(const excerpting *self, medea_excerpt_row *row)
{
    const medea_location_waits *at = &self->inquiry->found.locations[row->location];
    medea_longest outside = longest_per_row(self->excerpt, LONG_WAITS);
    for (uint32_t i = 0; i < at->wait_count; i++) {
        const medea_span span = {at->waits[i].start_ns, at->waits[i].end_ns};
        if (medea_is_waiting(self->inquiry, &at->waits[i]) &&
            medea_span_overlap(self->excerpt->span, span.start_ns, span.end_ns) > 0)
            medea_longest_offer(medea_excerpt_details(self->excerpt, span) ? &row->waits : &outside,
                                (medea_interval){span, i, 0});
    }
    medea_longest_finish(&row->waits, &outside);
}

static void list_messages(const excerpting *self, medea_excerpt_row *row)
{
    const medea_blocks *blocks = self->inquiry->blocks;
    const medea_location_blocks *at = &blocks->locations[row->location];
    for (uint32_t i = 0; i < at->send_count; i++) {
        medea_partners_prefetch(blocks, at->sends, at->send_count, i, true, false);
        if (at->sends[i].partner.location == MEDEA_NONE)
            continue;
        const medea_message_end *receive = medea_blocks_at(blocks, receives, at->sends[i].partner);
        const medea_span span = {at->sends[i].time_ns, receive->time_ns};
        if (span.end_ns >= span.start_ns && medea_excerpt_details(self->excerpt, span) &&
            self->excerpt->row_of[receive->end_location] != MEDEA_NONE)
            medea_longest_offer(&row->messages, (medea_interval){span, i, 0});
    }
    medea_longest_finish(&row->messages, NULL);
}

typedef struct {
    const medea_excerpt *excerpt;
    medea_excerpt_row *row; /* NULL if the location is not shown */
    medea_longest outside;
} call_lister;

static void begin_calls(void *state, void *context, medea_walk *walk)
{
    const medea_excerpt *excerpt = context;
    const uint32_t row = excerpt->row_of[walk->location];
    *(call_lister *)state = (call_lister){excerpt, row == MEDEA_NONE ? NULL : &excerpt->rows[row],
                                          longest_per_row(excerpt, LONG_CALLS)};
}

static inline void take_call(void *state, medea_walk *walk, const medea_event *event)
{
    call_lister *self = state;
    if (event->kind != MEDEA_EVENT_LEAVE || !self->row)
        return;
    const medea_open_visit *visit = &walk->stack[walk->depth - 1];
    const medea_span span = {visit->enter_ns, event->time_ns};
    if (medea_span_overlap(self->excerpt->span, span.start_ns, span.end_ns) > 0)
        medea_longest_offer(medea_excerpt_details(self->excerpt, span) ? &self->row->calls
                                                                       : &self->outside,
                            (medea_interval){span, visit->callpath, (uint32_t)walk->depth - 1});
}

static void take_calls(void *state, medea_walk *walk)
{
    medea_walk_batch(state, walk, take_call);
}

static void end_calls(void *state, medea_walk *walk)
{
    (void)walk;
    call_lister *self = state;
    if (self->row)
        medea_longest_finish(&self->row->calls, &self->outside);
}

/* Each row may keep as much as its share of the stretches' pieces. */
static void share_out(medea_excerpt *excerpt)
{
    double *pieces = medea_pool_take(&excerpt->pool, excerpt->row_count, sizeof *pieces), total = 0;
    for (size_t row = 0; pieces && row < excerpt->row_count; row++) {
        for (size_t i = 0; i < excerpt->stretch_count; i++)
            pieces[row] +=
                (double)medea_lane_count_in(excerpt->rows[row].lane, excerpt->stretches[i]);
        total += pieces[row];
    }
    for (size_t i = 0; pieces && i < excerpt->row_count; i++) {
        medea_excerpt_row *row = &excerpt->rows[i];
        const double share = 0.75 * pieces[i] / total + 0.25 / (double)excerpt->row_count;
        row->states.most = SIZE_MAX;
        row->calls.most = (size_t)(share * MOST_CALLS) + LEAST_PER_ROW;
        row->waits.most = (size_t)(share * MOST_WAITS) + LEAST_PER_ROW;
        row->messages.most = (size_t)(share * MOST_MESSAGES) + LEAST_PER_ROW;
        row->shares = medea_pool_take(&excerpt->pool, excerpt->bin_count, MEDEA_TIME_KIND_COUNT);
    }
}

static void add_leg(medea_excerpt *excerpt, medea_leg leg)
{
    if (excerpt->leg_count > 0 && excerpt->legs[excerpt->leg_count - 1].location == leg.location)
        return;
    if (medea_reserve(excerpt->legs, excerpt->leg_capacity, excerpt->leg_count + 1))
        excerpt->legs[excerpt->leg_count++] = leg;
    else
        excerpt->pool.failed = true;
}

/* Outside the stretches, only a leg that holds the middle of a step is kept. */
static void list_legs(const medea_path *path, medea_excerpt *excerpt)
{
    const medea_span all = excerpt->span;
    const double step = (double)(all.end_ns - all.start_ns) / PATH_STEPS;
    for (size_t i = 0; path->count > 1 && i < path->count; i++) {
        const medea_span leg = medea_span_common(
            all, (medea_span){path->legs[i].start_ns,
                              i + 1 < path->count ? path->legs[i + 1].start_ns : all.end_ns});
        const bool holds_middle = round((double)(leg.start_ns - all.start_ns) / step) <
                                  round((double)(leg.end_ns - all.start_ns) / step);
        if (leg.start_ns < leg.end_ns && (holds_middle || medea_excerpt_details(excerpt, leg)))
            add_leg(excerpt, (medea_leg){leg.start_ns, path->legs[i].location});
    }
}

medea_status medea_excerpt_make(const medea_inquiry *inquiry, medea_excerpt *out, medea_error *err)
{
    *out = (medea_excerpt){0};
    if (!medea_excerpt_choose(inquiry, out))
        return medea_fail_memory(err);
    if (out->bin_count == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "no time passes in %s", inquiry->run->name);
    share_out(out);
    list_legs(&inquiry->path, out);
    if (out->pool.failed)
        return medea_fail_memory(err);
    const excerpting self = {inquiry, out};
#pragma omp parallel for schedule(dynamic) if (medea_is_worth_threads(inquiry->run))
    for (size_t i = 0; i < out->row_count; i++) {
        fill_bins(out, &out->rows[i]);
        for (size_t stretch = 0; stretch < out->stretch_count; stretch++)
            list_states(out->stretches[stretch], &out->rows[i]);
        list_waits(&self, &out->rows[i]);
        list_messages(&self, &out->rows[i]);
    }
    /* The whole run, so that a call at a window's edge keeps its true length. */
    const medea_consumer calls = {out, sizeof(call_lister), begin_calls, take_calls,
                                  .end = end_calls};
    medea_status status = medea_walk_all(inquiry->store, medea_whole_run(inquiry->run), &calls, 1,
                                         "drawing the timeline", err);
    for (const medea_excerpt_row *row = out->rows; row < out->rows + out->row_count; row++) {
        out->is_thinned |= row->calls.is_heap || row->waits.is_heap || row->messages.is_heap;
        if (status == MEDEA_OK &&
            (row->states.failed || row->calls.failed || row->waits.failed || row->messages.failed))
            status = medea_fail_memory(err);
    }
    return status;
}

void medea_excerpt_release(medea_excerpt *excerpt)
{
    for (size_t i = 0; i < excerpt->row_count; i++) {
        free(excerpt->rows[i].states.items);
        free(excerpt->rows[i].calls.items);
        free(excerpt->rows[i].waits.items);
        free(excerpt->rows[i].messages.items);
    }
    free(excerpt->legs);
    medea_pool_release(&excerpt->pool);
    *excerpt = (medea_excerpt){0};
}
