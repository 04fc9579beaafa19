/* A location's "layout" blob holds varints: the monitor's time of the run's first event, then the
 * call path of each of the location's own nodes. */
#include "store/events.h"
#include "base/progress.h"
#include "store/chunk.h"
#include "store/clock_map.h"
#include <stdlib.h>

struct medea_events {
    medea_store *store;
    const medea_run *run;
    medea_blob_key key; /* of the chunk being read */
    uint64_t events_left;

    medea_clock_map clock;
    size_t clock_hint;

    bool started;
    medea_bytes bytes;
    medea_chunk_reader chunk;
    medea_pool pool;
    medea_event batch[MEDEA_CHUNK_BATCH]; /* stays in the processor's first cache */
};

static medea_status load_layout(medea_events *cursor, medea_error *err)
{
    const medea_blob_key key = {cursor->run->id, "layout", cursor->key.location, 0};
    const medea_status status = medea_blob_read(cursor->store, key, &cursor->bytes, err);
    if (status != MEDEA_OK)
        return status;
    uint32_t *callpaths = medea_pool_take(&cursor->pool, cursor->bytes.size, sizeof(uint32_t));
    if (!callpaths)
        return medea_fail_memory(err);
    medea_varint_reader in = medea_varint_open(&cursor->bytes);
    cursor->chunk = (medea_chunk_reader){cursor->run, callpaths, .origin_ns = medea_varint_get(&in),
                                         .open = MEDEA_NONE};
    while (!in.failed && in.at < in.end) {
        const uint64_t callpath = medea_varint_get(&in);
        in.failed |= callpath >= cursor->run->callpath_count;
        callpaths[cursor->chunk.node_count++] = (uint32_t)callpath;
    }
    return in.failed ? medea_blob_damaged(cursor->store, key, err) : MEDEA_OK;
}

medea_status medea_events_open(medea_store *store, const medea_run *run, uint32_t location,
                               medea_events **out, medea_error *err)
{
    if (location >= run->location_count)
        return medea_fail(err, MEDEA_ERR_USAGE, "%s has no location %u", run->name, location);
    medea_events *cursor = calloc(1, sizeof *cursor);
    if (!cursor)
        return medea_fail_memory(err);
    cursor->store = store;
    cursor->run = run;
    cursor->key = (medea_blob_key){run->id, "events", location, 0};
    cursor->events_left = run->locations[location].event_count;
    medea_status status = cursor->events_left ? load_layout(cursor, err) : MEDEA_OK;
    if (status == MEDEA_OK && cursor->events_left)
        status = medea_clock_map_load(store, run, location, &cursor->pool, &cursor->clock, err);
    if (status == MEDEA_OK && cursor->clock.count == 1)
        cursor->chunk.shift_ns = (uint64_t)cursor->clock.knots[0].shift_ns;
    if (status == MEDEA_OK)
        *out = cursor;
    else
        medea_events_close(cursor);
    return status;
}

void medea_events_close(medea_events *cursor)
{
    if (!cursor)
        return;
    free(cursor->bytes.data);
    medea_pool_release(&cursor->pool);
    free(cursor);
}

static medea_status load_chunk(medea_events *cursor, medea_error *err)
{
    if (medea_interrupted())
        return medea_fail(err, MEDEA_ERR_INTERRUPTED, "interrupted");
    cursor->key.sequence += cursor->started;
    cursor->started = true;
    const medea_status status = medea_blob_read(cursor->store, cursor->key, &cursor->bytes, err);
    if (status == MEDEA_OK && !medea_reserve(cursor->bytes.data, cursor->bytes.capacity,
                                             cursor->bytes.size + MEDEA_CHUNK_PADDING))
        return medea_fail_memory(err);
    if (status == MEDEA_OK && !medea_chunk_open(&cursor->chunk, &cursor->bytes))
        return medea_blob_damaged(cursor->store, cursor->key, err);
    return status;
}

/* The chunk's reader has made a correction that is a plain shift. */
static bool correct_times(medea_events *cursor, size_t count)
{
    const medea_clock_map *clock = &cursor->clock;
    for (size_t i = 0; clock->count > 1 && i < count; i++)
        cursor->batch[i].time_ns =
            medea_clock_map_apply(clock, cursor->batch[i].time_ns, &cursor->clock_hint);
    const medea_location *location = &cursor->run->locations[cursor->key.location];
    return cursor->batch[0].time_ns >= location->first_ns &&
           cursor->batch[count - 1].time_ns <= location->last_ns;
}

medea_status medea_events_next(medea_events *cursor, const medea_event **events, size_t *count,
                               medea_error *err)
{
    *events = cursor->batch;
    *count = 0;
    if (cursor->events_left == 0)
        return MEDEA_OK;
    const medea_varint_reader *kinds = &cursor->chunk.columns[MEDEA_KINDS];
    const medea_status status = kinds->at == kinds->end ? load_chunk(cursor, err) : MEDEA_OK;
    if (status != MEDEA_OK)
        return status;
    size_t found = 0;
    if (!medea_chunk_read(&cursor->chunk, cursor->batch, &found) || found > cursor->events_left ||
        (found == cursor->events_left && cursor->chunk.open != MEDEA_NONE) ||
        !correct_times(cursor, found))
        return medea_blob_damaged(cursor->store, cursor->key, err);
    cursor->events_left -= found;
    *count = found;
    return MEDEA_OK;
}
