#include "ingest/timeline.h"
#include "ingest/trace.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_HELD = 1 << 20 };

typedef struct {
    off_t offset;
    size_t count;
} spilled_block;

/* Lane n has the lists 2n (added) and 2n + 1 (attached). */
typedef struct medea_timeline_list {
    medea_event *events;
    size_t count, capacity;
    spilled_block *blocks;
    size_t block_count, block_capacity;
} event_list;

static bool spill(medea_timeline *timeline)
{
    if (!timeline->spill && !(timeline->spill = tmpfile()))
        return false;
    for (size_t i = 0; i < timeline->list_count; i++) {
        event_list *list = &timeline->lists[i];
        if (list->count == 0)
            continue;
        if (!medea_reserve(list->blocks, list->block_capacity, list->block_count + 1))
            return false;
        list->blocks[list->block_count++] = (spilled_block){ftello(timeline->spill), list->count};
        if (fwrite(list->events, sizeof(medea_event), list->count, timeline->spill) != list->count)
            return false;
        free(list->events);
        list->events = NULL;
        list->count = list->capacity = 0;
    }
    timeline->held_count = 0;
    return fflush(timeline->spill) == 0;
}

static bool append(medea_timeline *timeline, size_t index, const medea_event *event)
{
    if (!medea_reserve(timeline->lists, timeline->list_capacity, (index | 1) + 1))
        return false;
    while (timeline->list_count <= (index | 1))
        timeline->lists[timeline->list_count++] = (event_list){0};
    event_list *list = &timeline->lists[index];
    if (!medea_reserve(list->events, list->capacity, list->count + 1))
        return false;
    list->events[list->count++] = *event;
    return ++timeline->held_count < MOST_HELD || spill(timeline);
}

static void keep(medea_timeline *timeline, size_t index, const medea_event *event)
{
    if (!timeline->failure && !append(timeline, index, event))
        timeline->failure = errno ? errno : ENOMEM;
}

void medea_timeline_add(medea_timeline *timeline, uint32_t lane, medea_event event)
{
    keep(timeline, 2 * (size_t)lane, &event);
}

void medea_timeline_attach(medea_timeline *timeline, uint32_t lane, medea_event event)
{
    keep(timeline, 2 * (size_t)lane + 1, &event);
}

/* Puts the spilled blocks back in front of the events still held. */
static bool reload(const medea_timeline *timeline, event_list *list)
{
    size_t spilled = 0;
    for (size_t i = 0; i < list->block_count; i++)
        spilled += list->blocks[i].count;
    if (spilled == 0)
        return true;
    if (!medea_reserve(list->events, list->capacity, list->count + spilled))
        return false;
    memmove(list->events + spilled, list->events, list->count * sizeof(medea_event));
    list->count += spilled;
    medea_event *next = list->events;
    for (size_t i = 0; i < list->block_count; next += list->blocks[i++].count)
        if (fseeko(timeline->spill, list->blocks[i].offset, SEEK_SET) != 0 ||
            fread(next, sizeof *next, list->blocks[i].count, timeline->spill) !=
                list->blocks[i].count)
            return false;
    return true;
}

/* A merge sort: it is stable, which qsort need not be, and moves nothing that is in order. */
static bool sort_events(medea_event *events, size_t count)
{
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t middle = width; middle < count; middle += 2 * width) {
            if (events[middle - 1].time_ns <= events[middle].time_ns)
                continue;
            medea_event *left = malloc(width * sizeof *left), *out = events + middle - width;
            if (!left)
                return false;
            memcpy(left, out, width * sizeof *left);
            const size_t end = MEDEA_MIN(middle + width, count);
            for (size_t i = 0, k = middle; i < width;)
                *out++ = k < end && events[k].time_ns < left[i].time_ns ? events[k++] : left[i++];
            free(left);
        }
    }
    return true;
}

/* `is_followed`: a call that began earlier ends at the time of `next`, and another begins then. */
static bool goes_before(const medea_event *attached, const medea_event *next, bool is_followed)
{
    if (attached->time_ns != next->time_ns)
        return attached->time_ns < next->time_ns;
    return next->kind == MEDEA_EVENT_LEAVE &&
           (attached->kind == MEDEA_EVENT_RECEIVE || !is_followed);
}

static void merge(const event_list *added, const event_list *attached, medea_event_filter *filter,
                  void *context, medea_event_batch *batch)
{
    int64_t entered_ns = INT64_MIN;
    for (size_t i = 0, k = 0, enter = 0; i < added->count || k < attached->count;) {
        bool takes_attached = i == added->count;
        if (!takes_attached && k < attached->count) {
            const medea_event *next = &added->events[i];
            while (enter < added->count &&
                   (enter < i || added->events[enter].kind != MEDEA_EVENT_ENTER))
                enter++;
            takes_attached = goes_before(&attached->events[k], next,
                                         entered_ns != next->time_ns && enter < added->count &&
                                             added->events[enter].time_ns == next->time_ns);
        }
        medea_event event = takes_attached ? attached->events[k++] : added->events[i++];
        if (event.kind == MEDEA_EVENT_ENTER)
            entered_ns = event.time_ns;
        if (!filter || filter(context, &event))
            medea_batch_add(batch, event);
    }
}

static void release_list(event_list *list)
{
    free(list->events);
    free(list->blocks);
    *list = (event_list){0};
}

medea_status medea_timeline_deliver(medea_timeline *timeline, uint32_t lane,
                                    medea_event_filter *filter, void *context, medea_sink *sink,
                                    uint32_t location, medea_error *err)
{
    medea_event_batch batch = {.sink = sink, .location = location, .err = err};
    if (2 * (size_t)lane < timeline->list_count) {
        event_list *lists = &timeline->lists[2 * (size_t)lane];
        for (size_t i = 0; i < 2 && !timeline->failure; i++)
            if (!reload(timeline, &lists[i]) || !sort_events(lists[i].events, lists[i].count))
                timeline->failure = errno ? errno : EIO;
        if (!timeline->failure)
            merge(&lists[0], &lists[1], filter, context, &batch);
        release_list(&lists[0]);
        release_list(&lists[1]);
    }
    if (timeline->failure)
        return medea_fail(err, timeline->failure == ENOMEM ? MEDEA_ERR_NOMEM : MEDEA_ERR_IO,
                          "cannot keep the events in memory and a temporary file: %s",
                          strerror(timeline->failure));
    return medea_batch_end(&batch);
}

void medea_timeline_release(medea_timeline *timeline)
{
    for (size_t i = 0; i < timeline->list_count; i++)
        release_list(&timeline->lists[i]);
    free(timeline->lists);
    if (timeline->spill)
        fclose(timeline->spill);
    *timeline = (medea_timeline){0};
}
