/* A map is stored as varints: for each knot, how its time and its shift differ from the last. */
#include "store/clock_map.h"
#include "store/internal.h"
#include "store/shared_run.h"
#include "store/varint.h"
#include <stdlib.h>

#define LARGEST_NS (INT64_C(1) << 60) /* keeps every sum of two within 64 bits */

__extension__ typedef __int128 wide_integer;

int64_t medea_clock_map_apply(const medea_clock_map *map, int64_t raw_ns, size_t *hint)
{
    if (map->count == 0)
        return raw_ns;
    const medea_clock_knot *knots = map->knots;
    size_t at = *hint;
    while (at > 0 && knots[at].raw_ns > raw_ns)
        at--;
    while (at + 1 < map->count && knots[at + 1].raw_ns <= raw_ns)
        at++;
    *hint = at;
    const medea_clock_knot *from = &knots[at], *to = from + 1;
    if (at + 1 == map->count || raw_ns <= from->raw_ns || to->shift_ns == from->shift_ns)
        return raw_ns + from->shift_ns;
    /* In integers, so that rounding cannot make time run backwards. */
    const int64_t raw_span = to->raw_ns - from->raw_ns;
    const int64_t span = raw_span + to->shift_ns - from->shift_ns;
    return from->raw_ns + from->shift_ns +
           (int64_t)((wide_integer)(raw_ns - from->raw_ns) * span / raw_span);
}

static bool is_monotone(const medea_clock_map *map)
{
    for (size_t i = 0; i < map->count; i++) {
        const medea_clock_knot *knot = &map->knots[i];
        if (knot->raw_ns < -LARGEST_NS || knot->raw_ns > LARGEST_NS ||
            knot->shift_ns < -LARGEST_NS || knot->shift_ns > LARGEST_NS)
            return false;
        if (i > 0 && (knot->raw_ns <= knot[-1].raw_ns ||
                      knot->raw_ns + knot->shift_ns < knot[-1].raw_ns + knot[-1].shift_ns))
            return false;
    }
    return true;
}

static medea_status write_map(medea_store *store, medea_blob_key key, medea_clock_map map,
                              int64_t origin_ns, medea_error *err)
{
    static const medea_clock_knot no_shift = {0};
    if (map.count == 0 && origin_ns != 0)
        map = (medea_clock_map){&no_shift, 1};
    medea_bytes bytes = {0};
    if (!medea_varint_reserve(&bytes, 2 * map.count))
        return medea_fail_memory(err);
    medea_clock_knot last = {.shift_ns = origin_ns};
    for (size_t i = 0; i < map.count; last = map.knots[i++]) {
        medea_varint_put(&bytes, medea_zigzag((uint64_t)(map.knots[i].raw_ns - last.raw_ns)));
        medea_varint_put(&bytes, medea_zigzag((uint64_t)(map.knots[i].shift_ns - last.shift_ns)));
    }
    const medea_status status = medea_blob_write(store, key, &bytes, 1, err);
    free(bytes.data);
    return status;
}

medea_status medea_clock_map_load(medea_store *store, const medea_run *run, uint32_t location,
                                  medea_pool *pool, medea_clock_map *out, medea_error *err)
{
    const medea_blob_key key = {run->id, "clock", location, 0};
    medea_bytes bytes = {0};
    medea_status status = medea_blob_read(store, key, &bytes, err);
    medea_clock_knot *knots = medea_pool_take(pool, bytes.size / 2, sizeof *knots);
    medea_clock_map map = {knots, 0};
    medea_varint_reader in = medea_varint_open(&bytes);
    for (uint64_t raw = 0, shift = 0; knots && in.at < in.end;) {
        raw += medea_unzigzag(medea_varint_get(&in));
        shift += medea_unzigzag(medea_varint_get(&in));
        if (in.failed)
            break;
        knots[map.count++] = (medea_clock_knot){(int64_t)raw, (int64_t)shift};
    }
    free(bytes.data);
    if (status == MEDEA_OK && !knots)
        status = medea_fail_memory(err);
    if (status == MEDEA_OK && (in.failed || !is_monotone(&map)))
        status = medea_blob_damaged(store, key, err);
    if (status == MEDEA_OK)
        *out = map;
    return status;
}

static int64_t corrected(const medea_clock_map *map, const medea_column *raw, size_t location)
{
    size_t hint = 0;
    return medea_clock_map_apply(map, medea_column_value(raw, location).integer, &hint);
}

/* `raw` holds each location's first and last raw time. */
static medea_status save_maps(medea_store *store, medea_run *run, const medea_clock_map *maps,
                              const medea_table *raw, medea_error *err)
{
    const medea_column *firsts = &raw->columns[0], *lasts = &raw->columns[1];
    int64_t origin_ns = INT64_MAX, length_ns = 0;
    for (size_t i = 0; i < run->location_count; i++) {
        if (!is_monotone(&maps[i]))
            return medea_fail(err, MEDEA_ERR_DATA, "the clock correction of %s runs backwards",
                              run->locations[i].name);
        if (run->locations[i].event_count > 0)
            origin_ns = MEDEA_MIN(origin_ns, corrected(&maps[i], firsts, i));
    }
    medea_status status = MEDEA_OK;
    for (uint32_t i = 0; status == MEDEA_OK && i < run->location_count; i++) {
        medea_location *location = &run->locations[i];
        if (location->event_count == 0)
            continue;
        location->first_ns = corrected(&maps[i], firsts, i) - origin_ns;
        location->last_ns = corrected(&maps[i], lasts, i) - origin_ns;
        length_ns = MEDEA_MAX(length_ns, location->last_ns);
        status =
            write_map(store, (medea_blob_key){run->id, "clock", i, 0}, maps[i], origin_ns, err);
        if (status == MEDEA_OK)
            status = medea_store_scriptf(
                store, err,
                "UPDATE medea_locations SET first_ns = %lld, last_ns = %lld, "
                "clock_offset = (%lld - raw_first_ns) / 1e9 WHERE run_id = %lld AND id = %u",
                (long long)location->first_ns, (long long)location->last_ns,
                (long long)location->first_ns + origin_ns, (long long)run->id, i);
    }
    if (status == MEDEA_OK)
        status = medea_store_scriptf(store, err,
                                     "UPDATE medea_runs SET seconds = %lld / 1e9 WHERE id = %lld",
                                     (long long)length_ns, (long long)run->id);
    return status;
}

medea_status medea_clock_map_save(medea_store *store, medea_run *run, const medea_clock_map *maps,
                                  medea_error *err)
{
    medea_pool pool = {0};
    medea_table *raw = NULL;
    if (!maps)
        maps = medea_pool_take(&pool, run->location_count, sizeof *maps);
    medea_status status = medea_store_execute(
        store,
        "SELECT raw_first_ns, raw_last_ns FROM medea_locations WHERE run_id = ?1 ORDER BY id",
        (medea_value[]){medea_integer(run->id)}, 1, &raw, err);
    if (status == MEDEA_OK && raw->row_count != run->location_count)
        status = medea_fail(err, MEDEA_ERR_STORE, "%s is not stored in %s", run->name, store->path);
    if (status == MEDEA_OK)
        status = maps ? save_maps(store, run, maps, raw, err) : medea_fail_memory(err);
    medea_shared_runs_forget(store);
    medea_table_destroy(raw);
    medea_pool_release(&pool);
    return status;
}
