#include "ingest/cubex/cube.h"
#include "ingest/trace.h"
#include <stdlib.h>

static medea_location_kind kind_of(const medea_cube_location *location)
{
    const medea_field type = medea_field_of(location->type);
    return medea_field_is(type, "metric")                               ? MEDEA_LOCATION_SENSOR
           : medea_field_is(type, "gpu|accelerator|accelerator stream") ? MEDEA_LOCATION_DEVICE
                                                                        : MEDEA_LOCATION_THREAD;
}

static int by_process_and_thread(const void *first, const void *second)
{
    const medea_cube_location *a = first, *b = second;
    const int64_t left[] = {!a->in_process, a->group_rank, a->group, kind_of(a), a->rank, a->id};
    const int64_t right[] = {!b->in_process, b->group_rank, b->group, kind_of(b), b->rank, b->id};
    for (size_t i = 0; i < MEDEA_COUNT(left); i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

static const char *name_of(medea_pool *pool, const medea_cube_location *given,
                           const medea_location *location)
{
    const long long rank = given->group_rank;
    if (!given->in_process)
        return given->name;
    if (location->kind != MEDEA_LOCATION_THREAD)
        return medea_pool_format(pool, "rank %lld %s", rank, given->name);
    return location->thread ? medea_pool_format(pool, "rank %lld thread %u", rank, location->thread)
                            : medea_pool_format(pool, "rank %lld", rank);
}

medea_status medea_cube_add_locations(medea_cube *cube, medea_cube_location *locations,
                                      size_t count, medea_error *err)
{
    if (count == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "anchor.xml defines no location");
    cube->columns = medea_pool_take(&cube->pool, count, sizeof *cube->columns);
    bool *seen = medea_pool_take(&cube->pool, count, sizeof *seen);
    if (cube->pool.failed)
        return medea_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        if ((uint64_t)locations[i].id >= count || seen[locations[i].id])
            return medea_fail(err, MEDEA_ERR_DATA,
                              "anchor.xml does not number its locations from 0 to %zu", count - 1);
        seen[locations[i].id] = true;
    }
    qsort(locations, count, sizeof *locations, by_process_and_thread);
    medea_names taken = {0};
    medea_location location = {0};
    for (size_t i = 0; i < count; i++) {
        const bool same_group = i > 0 && locations[i].group == locations[i - 1].group;
        location.process += i > 0 && !same_group;
        location.thread = same_group ? location.thread + 1 : 0;
        location.kind = kind_of(&locations[i]);
        location.host = locations[i].host;
        location.name = name_of(&cube->pool, &locations[i], &location);
        cube->columns[locations[i].id] = medea_trace_add_location(cube->run, &taken, location);
    }
    medea_names_release(&taken);
    medea_trace_set_size(cube->run);
    return cube->run->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
}
