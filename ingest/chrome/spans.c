/* From begins, ends and whole spans in any order to visits that nest. */
#include "ingest/chrome/trace.h"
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

static int compare_marks(const void *left, const void *right)
{
    const chrome_mark *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* A parent comes before its children. */
static int compare_spans(const void *left, const void *right)
{
    const chrome_span *a = left, *b = right;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    if (a->end_ns != b->end_ns)
        return a->end_ns > b->end_ns ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Saves qsort's time and its second copy where the file was in order. */
static void sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    for (size_t i = 1; i < count; i++) {
        if (compare((char *)items + (i - 1) * size, (char *)items + i * size) > 0) {
            qsort(items, count, size, compare);
            return;
        }
    }
}

static void report_open(chrome_trace *trace, const chrome_lane *lane, index_stack *open)
{
    if (open->count > 0)
        medea_run_repair(trace->run, "unbalanced_visits", open->count,
                         "'%.100s' begins and never ends; it is taken to last until the trace ends",
                         trace->run->regions[lane->spans[open->items[0]].region].name);
    open->count = 0;
}

/* An end closes the newest begin whatever its name, unless the thread has ends to spare: then one
 * that names something else is taken to be such a spare. */
static bool pair_marks(chrome_trace *trace, chrome_lane *lane)
{
    sort(lane->marks, lane->mark_count, sizeof(chrome_mark), compare_marks);
    int64_t spare_ends = 0;
    for (size_t i = 0; i < lane->mark_count; i++)
        spare_ends += lane->marks[i].is_end ? 1 : -1;
    index_stack open = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < lane->mark_count; i++) {
        const chrome_mark *mark = &lane->marks[i];
        if (i > 0 && mark->key != mark[-1].key)
            report_open(trace, lane, &open);
        chrome_span *newest = open.count ? &lane->spans[open.items[open.count - 1]] : NULL;
        if (!mark->is_end) {
            ok = medea_reserve(lane->spans, lane->span_capacity, lane->span_count + 1) &&
                 push(&open, lane->span_count);
            if (ok)
                lane->spans[lane->span_count++] = (chrome_span){
                    mark->time_ns, trace->files[lane->file].last_ns, mark->region, mark->order};
        } else if (newest && (spare_ends <= 0 || mark->region == CHROME_UNNAMED ||
                              mark->region == newest->region)) {
            newest->end_ns = mark->time_ns;
            open.count--;
        } else {
            spare_ends--;
            medea_run_repair(trace->run, "unbalanced_visits", 1,
                             "thread %.60s: dropped the end of a span that never began",
                             lane->thread);
        }
    }
    report_open(trace, lane, &open);
    free(open.items);
    return ok;
}

/* Closes what ended before `span`, and tells whether it then fits inside what is still open. */
static bool fits(const chrome_lane *lane, index_stack *open, const chrome_span *span)
{
    while (open->count > 0 && lane->spans[open->items[open->count - 1]].end_ns <= span->start_ns)
        open->count--;
    return open->count == 0 || lane->spans[open->items[open->count - 1]].end_ns >= span->end_ns;
}

static bool assign_levels(chrome_trace *trace, chrome_lane *lane)
{
    index_stack levels[CHROME_MOST_LEVELS] = {{0}};
    int64_t covered_ns = INT64_MIN;
    bool ok = true;
    for (size_t i = 0; ok && i < lane->span_count; i++) {
        chrome_span *span = &lane->spans[i];
        if (span->end_ns > covered_ns)
            lane->busy_s += ((double)(span->end_ns - MEDEA_MAX(covered_ns, span->start_ns))) / 1e9;
        covered_ns = MEDEA_MAX(covered_ns, span->end_ns);
        uint32_t level = 0;
        while (level < CHROME_MOST_LEVELS && !fits(lane, &levels[level], span))
            level++;
        span->order = level;
        if (level == CHROME_MOST_LEVELS) {
            medea_run_repair(trace->run, "too_many_overlaps", 1,
                             "dropped spans where more than %d overlap without nesting",
                             CHROME_MOST_LEVELS);
            continue;
        }
        lane->moved_count += level > 0;
        lane->level_count = MEDEA_MAX(lane->level_count, level + 1);
        ok = push(&levels[level], i);
    }
    for (size_t i = 0; i < lane->level_count; i++)
        free(levels[i].items);
    return ok;
}

bool medea_chrome_nest(chrome_trace *trace, chrome_lane *lane)
{
    const bool paired = pair_marks(trace, lane);
    free(lane->marks);
    lane->marks = NULL;
    if (!paired)
        return false;
    sort(lane->spans, lane->span_count, sizeof(chrome_span), compare_spans);
    return assign_levels(trace, lane);
}

static void leave_until(const chrome_lane *lane, index_stack *open, int64_t time_ns,
                        int64_t base_ns, medea_event_batch *batch)
{
    while (open->count > 0 && lane->spans[open->items[open->count - 1]].end_ns <= time_ns) {
        const chrome_span *span = &lane->spans[open->items[--open->count]];
        medea_batch_add(batch, (medea_event){.time_ns = base_ns + span->end_ns,
                                             .kind = MEDEA_EVENT_LEAVE,
                                             .region = span->region});
    }
}

medea_status medea_chrome_deliver(const chrome_trace *trace, const chrome_lane *lane,
                                  medea_sink *sink, medea_error *err)
{
    const int64_t base_ns = trace->files[lane->file].base_ns;
    medea_status status = MEDEA_OK;
    index_stack open = {0};
    for (uint32_t level = 0; level < lane->level_count && status == MEDEA_OK; level++) {
        medea_event_batch batch = {
            .sink = sink, .location = lane->first_location + level, .err = err};
        for (size_t i = 0; i < lane->span_count && batch.status == MEDEA_OK; i++) {
            const chrome_span *span = &lane->spans[i];
            if (span->order != level)
                continue;
            leave_until(lane, &open, span->start_ns, base_ns, &batch);
            medea_batch_add(&batch, (medea_event){.time_ns = base_ns + span->start_ns,
                                                  .kind = MEDEA_EVENT_ENTER,
                                                  .region = span->region});
            if (!push(&open, i))
                batch.status = medea_fail_memory(err);
        }
        leave_until(lane, &open, INT64_MAX, base_ns, &batch);
        status = medea_batch_end(&batch);
    }
    free(open.items);
    return status;
}
