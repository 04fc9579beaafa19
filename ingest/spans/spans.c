#include "ingest/spans/spans.h"
#include "base/sort.h"
#include <stdlib.h>

typedef struct {
    size_t *items;
    size_t count, capacity;
} index_stack;

static bool push(index_stack *stack, size_t index)
{
    if (!medea_reserve(stack->items, stack->capacity, stack->count + 1))
        return false;
    stack->items[stack->count++] = index;
    return true;
}

medea_raw_span *medea_span_add(medea_span_book *book, medea_span_lane *lane, int64_t start_ns,
                               int64_t end_ns)
{
    if (!medea_reserve(lane->items, lane->capacity, lane->count + 1)) {
        book->run->pool.failed = true;
        return NULL;
    }
    lane->items[lane->count] =
        (medea_raw_span){start_ns, end_ns, MEDEA_NONE, book->order++, MEDEA_NONE, MEDEA_NONE};
    return &lane->items[lane->count++];
}

static uint32_t add_detail(medea_span_book *book, medea_event event, uint32_t earlier)
{
    if (!medea_reserve(book->details, book->detail_capacity, book->detail_count + 1)) {
        book->run->pool.failed = true;
        return MEDEA_NONE;
    }
    book->details[book->detail_count] = (medea_span_detail){event, earlier};
    return (uint32_t)book->detail_count++;
}

void medea_span_attach(medea_span_book *book, medea_raw_span *span, medea_event event)
{
    span->detail = add_detail(book, event, span->detail);
}

void medea_span_attach_wait(medea_span_book *book, uint32_t scope, uint32_t call, medea_event event)
{
    book->run->pool.failed |= !medea_map_insert(&book->waits, medea_pair_key(scope, call),
                                                add_detail(book, event, MEDEA_NONE));
}

/* A parent comes before its children. */
static int compare_spans(const void *left, const void *right)
{
    const medea_raw_span *a = left, *b = right;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    if (a->end_ns != b->end_ns)
        return a->end_ns > b->end_ns ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Closes what ended before `span`, and tells whether it then fits inside what is still open. */
static bool fits(const medea_span_lane *lane, index_stack *open, const medea_raw_span *span)
{
    while (open->count > 0 && lane->items[open->items[open->count - 1]].end_ns <= span->start_ns)
        open->count--;
    return open->count == 0 ||
           (!lane->is_stream && lane->items[open->items[open->count - 1]].end_ns >= span->end_ns);
}

static bool is_frame(const medea_span_book *book, const medea_raw_span *span)
{
    return medea_span_meaning_of(book, span->name)->kind == MEDEA_SPAN_FRAME;
}

/* Sets each span's least level. Frames in which a range begins give way to it, so that a profiler's
 * step stays around the calls that it covers. */
static bool make_frames_give_way(const medea_span_book *book, medea_span_lane *lane)
{
    index_stack open = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < lane->count; i++) {
        medea_raw_span *span = &lane->items[i];
        span->order = 0;
        while (!fits(lane, &open, span) && !is_frame(book, span) &&
               is_frame(book, &lane->items[open.items[open.count - 1]]))
            lane->items[open.items[--open.count]].order = 1;
        ok = !fits(lane, &open, span) || push(&open, i);
    }
    free(open.items);
    return ok;
}

bool medea_span_nest(const medea_span_book *book, medea_span_lane *lane)
{
    index_stack levels[MEDEA_MOST_SPAN_LEVELS] = {{0}};
    int64_t covered_ns = INT64_MIN;
    medea_sort_stretches(lane->items, lane->count, sizeof *lane->items, compare_spans);
    bool ok = !book->has_frames || make_frames_give_way(book, lane);
    for (size_t i = 0; ok && i < lane->count; i++) {
        medea_raw_span *span = &lane->items[i];
        if (span->end_ns > covered_ns)
            lane->busy_s += ((double)(span->end_ns - MEDEA_MAX(covered_ns, span->start_ns))) / 1e9;
        covered_ns = MEDEA_MAX(covered_ns, span->end_ns);
        uint32_t level = book->has_frames ? span->order : 0;
        while (level < MEDEA_MOST_SPAN_LEVELS && !fits(lane, &levels[level], span))
            level++;
        span->order = level;
        if (level == MEDEA_MOST_SPAN_LEVELS)
            continue;
        lane->moved_count += level > 0 && !is_frame(book, span);
        lane->level_count = MEDEA_MAX(lane->level_count, level + 1);
        ok = push(&levels[level], i);
    }
    for (size_t i = 0; i < lane->level_count; i++)
        free(levels[i].items);
    return ok;
}

void medea_span_add_locations(medea_span_book *book, medea_span_lane *lane, medea_names *taken,
                              medea_location *location, bool is_stack)
{
    medea_run *run = book->run;
    const char *name = location->name;
    lane->first_location = (uint32_t)run->location_count;
    for (uint32_t level = 0; level < MEDEA_MAX(lane->level_count, 1); level++) {
        if (level > 0) {
            location->name = medea_pool_format(&run->pool, "%s lane %u", name, level + 1);
            location->kind = MEDEA_LOCATION_DEVICE; /* not one more thread */
        }
        medea_trace_add_location(run, taken, *location);
        location->thread++;
    }
    if (lane->moved_count > 0 && is_stack)
        medea_run_repair(run, "overlap", lane->moved_count,
                         "spans of %s overlap without nesting; the later one is kept in an extra "
                         "lane, so the spans add up to more than its busy time of %.9g s",
                         name, lane->busy_s);
    for (size_t i = 0; lane->level_count == MEDEA_MOST_SPAN_LEVELS && i < lane->count; i++)
        if (lane->items[i].order == MEDEA_MOST_SPAN_LEVELS)
            medea_run_repair(run, "too_many_overlaps", 1,
                             "dropped spans where more than %d overlap without nesting",
                             MEDEA_MOST_SPAN_LEVELS);
}

/* One level on its way to the sink. */
typedef struct {
    const medea_span_book *book;
    const medea_span_lane *lane;
    index_stack open;
    uint32_t pauses_done, scope;
    medea_event_batch batch;
} delivery;

static uint64_t request_of(const delivery *self, uint64_t call)
{
    return call >= MEDEA_NONE ? MEDEA_NO_REQUEST : medea_pair_key(self->scope, (uint32_t)call);
}

static bool completes(const medea_event *event)
{
    return event->kind == MEDEA_EVENT_RECEIVE || event->kind == MEDEA_EVENT_SEND_COMPLETE ||
           event->kind == MEDEA_EVENT_COLLECTIVE;
}

static void put_details(delivery *self, const medea_raw_span *span, bool at_end)
{
    for (uint32_t i = span->detail; i != MEDEA_NONE; i = self->book->details[i].earlier) {
        medea_event event = self->book->details[i].event;
        if (completes(&event) != at_end || event.kind >= MEDEA_EVENT_KIND_COUNT)
            continue;
        event.time_ns = at_end ? span->end_ns : span->start_ns;
        if (event.kind == MEDEA_EVENT_ACTIVITY)
            event.request = request_of(self, span->call);
        medea_batch_add(&self->batch, event);
    }
}

static void put_call(delivery *self, const medea_raw_span *span, const medea_span_meaning *meaning)
{
    medea_event event = {.kind = MEDEA_EVENT_LAUNCH};
    uint64_t call = span->call;
    if (self->lane->is_stream) {
        event = MEDEA_PLAIN_ACTIVITY;
    } else if (meaning->waits) {
        const uint64_t *detail = medea_map_find(&self->book->waits, request_of(self, call));
        if (!detail)
            return;
        event = self->book->details[*detail].event;
        call = event.request;
    } else if (!meaning->is_referred_to) {
        return;
    }
    event.time_ns = span->start_ns;
    event.request = request_of(self, call);
    medea_batch_add(&self->batch, event);
}

static void advance(delivery *self, int64_t time_ns)
{
    const medea_span_lane *lane = self->lane;
    index_stack *open = &self->open;
    while (open->count > 0 && lane->items[open->items[open->count - 1]].end_ns <= time_ns) {
        const medea_raw_span *span = &lane->items[open->items[--open->count]];
        put_details(self, span, true);
        medea_batch_add(
            &self->batch,
            (medea_event){.time_ns = span->end_ns,
                          .kind = MEDEA_EVENT_LEAVE,
                          .region = medea_span_meaning_of(self->book, span->name)->region});
    }
    for (; self->pauses_done < lane->pause_count; self->pauses_done++) {
        const medea_span_pause *pause = &lane->pauses[self->pauses_done];
        if (pause->end_ns > time_ns)
            break;
        self->scope = pause->scope;
        medea_batch_add(&self->batch,
                        (medea_event){.time_ns = pause->start_ns, .kind = MEDEA_EVENT_PAUSE});
        medea_batch_add(&self->batch,
                        (medea_event){.time_ns = pause->end_ns, .kind = MEDEA_EVENT_RESUME});
    }
}

static medea_status deliver_level(delivery *self, uint32_t level)
{
    const medea_span_lane *lane = self->lane;
    for (size_t i = 0; i < lane->count && self->batch.status == MEDEA_OK; i++) {
        const medea_raw_span *span = &lane->items[i];
        if (span->order != level)
            continue;
        advance(self, span->start_ns);
        const medea_span_meaning *meaning = medea_span_meaning_of(self->book, span->name);
        medea_batch_add(&self->batch, (medea_event){.time_ns = span->start_ns,
                                                    .kind = MEDEA_EVENT_ENTER,
                                                    .region = meaning->region});
        if (span->detail != MEDEA_NONE)
            put_details(self, span, false);
        else if (span->call != MEDEA_NONE)
            put_call(self, span, meaning);
        if (!push(&self->open, i))
            self->batch.status = medea_fail_memory(self->batch.err);
    }
    advance(self, INT64_MAX);
    return medea_batch_end(&self->batch);
}

medea_status medea_span_deliver(const medea_span_book *book, medea_span_lane *lane,
                                medea_sink *sink, medea_error *err)
{
    medea_status status = MEDEA_OK;
    for (uint32_t level = 0; level < lane->level_count && status == MEDEA_OK; level++) {
        delivery self = {
            book, lane, .scope = lane->scope,
            .batch = {.sink = sink, .location = lane->first_location + level, .err = err}};
        status = deliver_level(&self, level);
        free(self.open.items);
    }
    free(lane->items);
    lane->items = NULL;
    return status;
}

void medea_span_book_release(medea_span_book *book)
{
    for (size_t i = 0; i < MEDEA_COUNT(book->sides); i++) {
        medea_names_release(&book->sides[i].names);
        free(book->sides[i].meanings);
    }
    free(book->details);
    medea_map_release(&book->waits);
}
