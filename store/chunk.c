#include "store/chunk.h"
#include <stdlib.h>
#include <string.h>

/* An event's fields, named after the first member of each union. */
enum { OPERATION = 1, REFERENCE = 2, PEER = 4, TAG = 8, BYTES = 16, RECEIVED = 32, SEQUENCE = 64 };
enum { MOST_FIELDS = 7 };

static const uint8_t fields_of[MEDEA_EVENT_KIND_COUNT] = {
    [MEDEA_EVENT_SEND] = REFERENCE | PEER | TAG | BYTES | SEQUENCE,
    [MEDEA_EVENT_SEND_COMPLETE] = SEQUENCE,
    [MEDEA_EVENT_RECEIVE_POST] = SEQUENCE,
    [MEDEA_EVENT_RECEIVE] = REFERENCE | PEER | TAG | BYTES | SEQUENCE,
    [MEDEA_EVENT_CANCEL] = SEQUENCE,
    [MEDEA_EVENT_COLLECTIVE_POST] = SEQUENCE,
    [MEDEA_EVENT_COLLECTIVE] = OPERATION | REFERENCE | PEER | BYTES | RECEIVED | SEQUENCE,
    [MEDEA_EVENT_FORK] = REFERENCE,
    [MEDEA_EVENT_TEAM_BEGIN] = REFERENCE,
    [MEDEA_EVENT_TEAM_END] = REFERENCE,
    [MEDEA_EVENT_LOCK_ACQUIRE] = REFERENCE | SEQUENCE,
    [MEDEA_EVENT_LOCK_RELEASE] = REFERENCE | SEQUENCE,
    [MEDEA_EVENT_TASK_CREATE] = REFERENCE | SEQUENCE,
    [MEDEA_EVENT_TASK_SWITCH] = REFERENCE | SEQUENCE,
    [MEDEA_EVENT_TASK_DEPEND] = TAG | SEQUENCE,
    [MEDEA_EVENT_DOACROSS] = TAG | SEQUENCE,
    [MEDEA_EVENT_TASK_END] = REFERENCE | SEQUENCE,
    [MEDEA_EVENT_THREAD_CREATE] = REFERENCE | SEQUENCE,
    [MEDEA_EVENT_THREAD_BEGIN] = REFERENCE | SEQUENCE,
    [MEDEA_EVENT_THREAD_END] = REFERENCE | SEQUENCE,
    [MEDEA_EVENT_THREAD_WAIT] = REFERENCE | SEQUENCE,
    [MEDEA_EVENT_COUNTER] = REFERENCE,
    [MEDEA_EVENT_IO] = BYTES | RECEIVED,
    [MEDEA_EVENT_ITERATION] = SEQUENCE,
    [MEDEA_EVENT_LAUNCH] = SEQUENCE,
    [MEDEA_EVENT_ACTIVITY] = REFERENCE | TAG | BYTES | SEQUENCE,
    [MEDEA_EVENT_DEVICE_WAIT] = REFERENCE | PEER | SEQUENCE,
    [MEDEA_EVENT_STREAM_WAIT] = REFERENCE | PEER | TAG | SEQUENCE,
    [MEDEA_EVENT_PROBE] = REFERENCE | PEER | TAG,
    [MEDEA_EVENT_TEST] = SEQUENCE,
    [MEDEA_EVENT_NEIGHBOUR] = REFERENCE | PEER,
    [MEDEA_EVENT_WINDOW_SYNC] = REFERENCE | PEER,
    [MEDEA_EVENT_WINDOW_LOCK] = REFERENCE | PEER | TAG,
    [MEDEA_EVENT_WINDOW_UNLOCK] = REFERENCE | PEER,
    [MEDEA_EVENT_WINDOW_ACCESS] = REFERENCE | PEER | BYTES | RECEIVED,
};

bool medea_chunk_reserve(medea_chunk_writer *writer, size_t count)
{
    medea_bytes *kinds = &writer->columns[MEDEA_KINDS];
    return medea_reserve(kinds->data, kinds->capacity, kinds->size + count) &&
           medea_varint_reserve(&writer->columns[MEDEA_TIMES], count) &&
           medea_varint_reserve(&writer->columns[MEDEA_FIELDS], count * MOST_FIELDS) &&
           medea_varint_reserve(&writer->columns[MEDEA_VALUES], count);
}

static bool is_whole(double value)
{
    return fabs(value) < 0x1p62 && value == (double)(int64_t)value;
}

/* Whole values are stored as differences, and others as the bits that changed. */
static void put_value(medea_chunk_writer *writer, const medea_event *event, bool whole)
{
    uint64_t *last = &writer->last.values[event->metric % MEDEA_COUNT(writer->last.values)];
    const uint64_t value = whole ? (uint64_t)(int64_t)event->value : event->bytes_received;
    medea_varint_put(&writer->columns[MEDEA_VALUES],
                     whole ? medea_zigzag(value - *last) : value ^ *last);
    *last = value;
}

/* Adding 1 turns "none" and "unknown", which have all bits set, into a short 0. */
void medea_chunk_put_other(medea_chunk_writer *writer, int64_t time_ns, const medea_event *event)
{
    const bool counter = event->kind == MEDEA_EVENT_COUNTER;
    const bool fraction = counter && !is_whole(event->value);
    medea_chunk_put_head(writer, event->kind | (fraction ? MEDEA_KIND_FLAG : 0), time_ns);
    medea_bytes *out = &writer->columns[MEDEA_FIELDS];
    const unsigned fields = fields_of[event->kind];
    if (fields & OPERATION)
        medea_varint_put(out, event->operation);
    if (fields & REFERENCE)
        medea_varint_put(out, event->region + 1U);
    if (fields & PEER)
        medea_varint_put(out, event->peer + 1U);
    if (fields & TAG)
        medea_varint_put(out, event->tag + 1U);
    if (fields & BYTES)
        medea_varint_put(out, event->bytes + 1);
    if (fields & RECEIVED)
        medea_varint_put(out, event->bytes_received + 1);
    if (fields & SEQUENCE) {
        const bool given = event->request != MEDEA_NO_REQUEST;
        medea_varint_put(out, given);
        if (given) {
            medea_varint_put(out, medea_zigzag(event->sequence - writer->last.sequence));
            writer->last.sequence = event->sequence;
        }
    }
    if (counter)
        put_value(writer, event, !fraction);
}

size_t medea_chunk_size(const medea_chunk_writer *writer)
{
    size_t size = 0;
    for (size_t i = 0; i < MEDEA_CHUNK_COLUMNS; i++)
        size += writer->columns[i].size;
    return size;
}

medea_status medea_chunk_write(medea_chunk_writer *writer, medea_store *store, medea_blob_key key,
                               medea_error *err)
{
    uint8_t sizes[MEDEA_CHUNK_COLUMNS * MEDEA_VARINT_MAX_BYTES];
    medea_bytes parts[1 + MEDEA_CHUNK_COLUMNS] = {{.data = sizes}};
    for (size_t i = 0; i < MEDEA_CHUNK_COLUMNS; i++) {
        parts[1 + i] = writer->columns[i];
        medea_varint_put(&parts[0], writer->columns[i].size);
        writer->columns[i].size = 0;
    }
    writer->last = (medea_chunk_history){0};
    return medea_blob_write(store, key, parts, MEDEA_COUNT(parts), err);
}

void medea_chunk_release(medea_chunk_writer *writer)
{
    for (size_t i = 0; i < MEDEA_CHUNK_COLUMNS; i++)
        free(writer->columns[i].data);
    *writer = (medea_chunk_writer){0};
}

bool medea_chunk_open(medea_chunk_reader *reader, const medea_bytes *bytes)
{
    memset(bytes->data + bytes->size, 0, MEDEA_CHUNK_PADDING);
    medea_varint_reader all = medea_varint_open(bytes);
    uint64_t sizes[MEDEA_CHUNK_COLUMNS];
    for (size_t i = 0; i < MEDEA_CHUNK_COLUMNS; i++)
        sizes[i] = medea_varint_get(&all);
    reader->last = (medea_chunk_history){0};
    for (size_t i = 0; i < MEDEA_CHUNK_COLUMNS; i++) {
        if (all.failed || sizes[i] > (size_t)(all.end - all.at))
            return false;
        reader->columns[i] = (medea_varint_reader){all.at, all.at + sizes[i], false};
        all.at += sizes[i];
    }
    return sizes[MEDEA_KINDS] > 0;
}

static void get_value(medea_chunk_reader *reader, medea_event *event, bool whole)
{
    uint64_t *last = &reader->last.values[event->metric % MEDEA_COUNT(reader->last.values)];
    const uint64_t change = medea_varint_get(&reader->columns[MEDEA_VALUES]);
    *last = whole ? *last + medea_unzigzag(change) : *last ^ change;
    if (whole)
        event->value = (double)(int64_t)*last;
    else
        event->bytes_received = *last;
}

__attribute__((always_inline)) static inline void get_fields(const uint8_t **in, unsigned fields,
                                                             uint64_t *sequence, medea_event *event)
{
    if (fields & OPERATION)
        event->operation = (uint8_t)medea_varint_take(in);
    if (fields & REFERENCE)
        event->region = (uint32_t)(medea_varint_take(in) - 1);
    if (fields & PEER)
        event->peer = (uint32_t)(medea_varint_take(in) - 1);
    if (fields & TAG)
        event->tag = (uint32_t)(medea_varint_take(in) - 1);
    if (fields & BYTES)
        event->bytes = medea_varint_take_any(in) - 1;
    if (fields & RECEIVED)
        event->bytes_received = medea_varint_take(in) - 1;
    if (fields & SEQUENCE) {
        event->request = MEDEA_NO_REQUEST;
        if (medea_varint_take(in))
            event->sequence = *sequence += medea_unzigzag(medea_varint_take(in));
    }
}

/* Any kind but enter and leave. */
static bool get_other(medea_chunk_reader *reader, unsigned head, medea_event *event)
{
    const unsigned kind = head & ~(unsigned)MEDEA_KIND_FLAG;
    if (kind >= MEDEA_EVENT_KIND_COUNT)
        return false;
    event->kind = (uint8_t)kind;
    get_fields(&reader->columns[MEDEA_FIELDS].at, fields_of[kind], &reader->last.sequence, event);
    if (kind == MEDEA_EVENT_COUNTER)
        get_value(reader, event, head == kind);
    return medea_event_is_defined(event, reader->run);
}

/* Clears the events, and gives them their times. */
static bool get_times(medea_chunk_reader *reader, medea_event *events, size_t count)
{
    medea_varint_reader *column = &reader->columns[MEDEA_TIMES];
    const uint8_t *at = column->at;
    const uint64_t shift_ns = reader->shift_ns;
    uint64_t time_ns = reader->last.time_ns - reader->origin_ns, last_ns = reader->last_ns;
    for (medea_event *event = events; event < events + count; event++) {
        time_ns += medea_varint_take_any(&at);
        if (time_ns < last_ns)
            return false;
        last_ns = time_ns;
        *event = (medea_event){.time_ns = (int64_t)(time_ns + shift_ns)};
    }
    column->at = at;
    reader->last.time_ns = time_ns + reader->origin_ns;
    reader->last_ns = last_ns;
    return at <= column->end && last_ns <= MEDEA_LONGEST_RUN_NS;
}

/* The columns' ends are checked only afterwards, which the padding makes safe. */
bool medea_chunk_read(medea_chunk_reader *reader, medea_event *events, size_t *count)
{
    medea_varint_reader *columns = reader->columns;
    const uint8_t *kinds = columns[MEDEA_KINDS].at, *fields = columns[MEDEA_FIELDS].at;
    *count = MEDEA_MIN(MEDEA_CHUNK_BATCH, (size_t)(columns[MEDEA_KINDS].end - kinds));
    if (!get_times(reader, events, *count))
        return false;
    const medea_callpath *paths = reader->run->callpaths;
    uint32_t open = reader->open;
    for (medea_event *event = events, *end = events + *count; event < end; event++) {
        const uint8_t head = *kinds++;
        if ((head & ~MEDEA_KIND_FLAG) == MEDEA_EVENT_ENTER) {
            const uint64_t node = medea_varint_take(&fields);
            if (node >= reader->node_count || paths[reader->callpaths[node]].parent != open)
                return false;
            event->callpath = open = reader->callpaths[node];
            event->region = paths[open].region;
            event->site = paths[open].site;
        } else if ((head & ~MEDEA_KIND_FLAG) == MEDEA_EVENT_LEAVE) {
            if (open == MEDEA_NONE)
                return false;
            event->kind = MEDEA_EVENT_LEAVE;
            event->callpath = open;
            event->region = paths[open].region;
            open = paths[open].parent;
            if (head & MEDEA_KIND_FLAG)
                event->extra_visits = (int64_t)medea_unzigzag(medea_varint_take(&fields));
        } else if (head == MEDEA_EVENT_SEND_COMPLETE || head == MEDEA_EVENT_RECEIVE_POST) {
            event->kind = head;
            get_fields(&fields, fields_of[MEDEA_EVENT_SEND_COMPLETE], &reader->last.sequence,
                       event);
        } else if (head == MEDEA_EVENT_SEND || head == MEDEA_EVENT_RECEIVE) {
            event->kind = head;
            get_fields(&fields, fields_of[MEDEA_EVENT_SEND], &reader->last.sequence, event);
            if (!medea_event_is_defined(event, reader->run))
                return false;
        } else {
            columns[MEDEA_FIELDS].at = fields;
            if (!get_other(reader, head, event))
                return false;
            fields = columns[MEDEA_FIELDS].at;
        }
    }
    reader->open = open;
    columns[MEDEA_KINDS].at = kinds;
    columns[MEDEA_FIELDS].at = fields;
    return fields <= columns[MEDEA_FIELDS].end && !columns[MEDEA_VALUES].failed;
}
