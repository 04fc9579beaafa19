/* The format of a chunk of events, before compression.
 *
 * Four varints give the sizes of four columns: a byte per event for its kind; times, as differences
 * from the event before; the fields that each kind uses; and counters' values. An enter holds only
 * the location's own number for its call path, and a leave nothing but any extra visits. Every
 * difference starts from 0 in each chunk. */
#ifndef MEDEA_STORE_CHUNK_H
#define MEDEA_STORE_CHUNK_H
#include "base/event.h"
#include "store/varint.h"

#define MEDEA_LONGEST_RUN_NS (UINT64_C(1) << 60) /* 36 years */

enum { MEDEA_KINDS, MEDEA_TIMES, MEDEA_FIELDS, MEDEA_VALUES, MEDEA_CHUNK_COLUMNS };

/* Set in the kind's byte: a leave has extra visits, or a counter's value is no whole number. */
enum { MEDEA_KIND_FLAG = 0x80 };

typedef struct {
    uint64_t time_ns, sequence;
    uint64_t values[8]; /* by metric, modulo 8 */
} medea_chunk_history;

/** Starts as {0}. */
typedef struct {
    medea_bytes columns[MEDEA_CHUNK_COLUMNS];
    medea_chunk_history last;
} medea_chunk_writer;

/** Each `put` needs room, which this makes for `count` events. False if memory runs out. */
bool medea_chunk_reserve(medea_chunk_writer *writer, size_t count);

static inline void medea_chunk_put_head(medea_chunk_writer *writer, unsigned kind, int64_t time_ns)
{
    medea_bytes *kinds = &writer->columns[MEDEA_KINDS];
    kinds->data[kinds->size++] = (uint8_t)kind;
    medea_varint_put_any(&writer->columns[MEDEA_TIMES], (uint64_t)time_ns - writer->last.time_ns);
    writer->last.time_ns = (uint64_t)time_ns;
}

static inline void medea_chunk_put_enter(medea_chunk_writer *writer, int64_t time_ns, uint32_t node)
{
    medea_chunk_put_head(writer, MEDEA_EVENT_ENTER, time_ns);
    medea_varint_put(&writer->columns[MEDEA_FIELDS], node);
}

static inline void medea_chunk_put_leave(medea_chunk_writer *writer, int64_t time_ns,
                                         int64_t extra_visits)
{
    medea_chunk_put_head(writer, MEDEA_EVENT_LEAVE | (extra_visits ? MEDEA_KIND_FLAG : 0), time_ns);
    if (extra_visits)
        medea_varint_put(&writer->columns[MEDEA_FIELDS], medea_zigzag((uint64_t)extra_visits));
}

/** Any other kind of event, at `time_ns` in place of its own time. */
void medea_chunk_put_other(medea_chunk_writer *writer, int64_t time_ns, const medea_event *event);

size_t medea_chunk_size(const medea_chunk_writer *writer);

/** Stores the chunk under `key`, and empties the writer. */
MEDEA_MUST_USE medea_status medea_chunk_write(medea_chunk_writer *writer, medea_store *store,
                                              medea_blob_key key, medea_error *err);
void medea_chunk_release(medea_chunk_writer *writer);

/** Reads a location's chunks, one after another. */
typedef struct {
    const medea_run *run;
    const uint32_t *callpaths; /* by the location's own node */
    size_t node_count;
    uint64_t origin_ns, shift_ns; /* times count from the former, and the latter is added */
    uint64_t last_ns;             /* since the origin */
    uint32_t open;                /* the innermost call path; MEDEA_NONE at first */

    medea_varint_reader columns[MEDEA_CHUNK_COLUMNS];
    medea_chunk_history last;
} medea_chunk_reader;

/* Within the padding, a batch finds only zeros, which take a byte each: one for each field. */
enum { MEDEA_CHUNK_BATCH = 256, MEDEA_CHUNK_PADDING = 16 * MEDEA_CHUNK_BATCH };

/** Goes on to the chunk in `bytes`, which it borrows, and which have room for the padding. False if
 * they are none. */
bool medea_chunk_open(medea_chunk_reader *reader, const medea_bytes *bytes);

/** Decodes up to a batch of events, and tells how many. False if they make no sense; the checks
 * make even a forged chunk safe to use. */
bool medea_chunk_read(medea_chunk_reader *reader, medea_event *events, size_t *count);

/** Whether the kind of `event` exists, and all that it refers to is defined in `run`. */
static inline bool medea_event_is_defined(const medea_event *event, const medea_run *run)
{
    switch (event->kind) {
    case MEDEA_EVENT_SEND:
    case MEDEA_EVENT_RECEIVE:
    case MEDEA_EVENT_COLLECTIVE:
    case MEDEA_EVENT_PROBE:
    case MEDEA_EVENT_NEIGHBOUR:
    case MEDEA_EVENT_WINDOW_SYNC:
    case MEDEA_EVENT_WINDOW_LOCK:
    case MEDEA_EVENT_WINDOW_UNLOCK:
    case MEDEA_EVENT_WINDOW_ACCESS:
        return (event->communicator < run->communicator_count ||
                event->communicator == MEDEA_NONE) &&
               (event->peer < run->process_count || event->peer == MEDEA_NONE) &&
               event->operation < MEDEA_OPERATION_COUNT;
    case MEDEA_EVENT_ACTIVITY:
    case MEDEA_EVENT_TEAM_BEGIN:
    case MEDEA_EVENT_TEAM_END:
        return event->communicator < run->communicator_count || event->communicator == MEDEA_NONE;
    case MEDEA_EVENT_COUNTER:
        return event->metric < run->metric_count;
    default:
        return event->kind < MEDEA_EVENT_KIND_COUNT;
    }
}

#endif
