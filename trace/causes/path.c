/* The critical path, as Scalasca defines it: from the thread that works last,
 * back through time, changing at the end of each stall to the thread that ended it. */
#include "trace/causes/path.h"
#include <stdlib.h>

/* The threads that start working first and stop last. */
static void find_ends(const medea_places *places, const medea_pieces *pieces, uint32_t *first,
                      uint32_t *last)
{
    int64_t first_ns = INT64_MAX, last_ns = -1;
    for (uint32_t i = 0; i < pieces->lane_count; i++) {
        const medea_lane *lane = &pieces->lanes[i];
        if (lane->count == 0 || lane->is_bystander)
            continue;
        const int64_t start_ns = medea_lane_start(lane, lane->pieces[0].place == places->idle);
        const int64_t end_ns = medea_lane_start(
            lane, lane->count - (lane->pieces[lane->count - 1].place == places->idle));
        if (lane->count == 1 && start_ns > end_ns && last_ns >= 0)
            continue;
        if (start_ns < first_ns) {
            first_ns = start_ns;
            *first = i;
        }
        if (end_ns > last_ns) {
            last_ns = end_ns;
            *last = i;
        }
    }
}

/* Adds a leg before those so far, which start at `*until_ns`. */
static bool prepend(medea_path *path, uint32_t location, int64_t start_ns, int64_t *until_ns)
{
    if (start_ns >= *until_ns)
        return true;
    *until_ns = start_ns;
    path->count -= path->count > 0 && path->legs[path->count - 1].location == location;
    if (!medea_reserve(path->legs, path->capacity, path->count + 1))
        return false;
    path->legs[path->count++] = (medea_leg){start_ns, location};
    return true;
}

/* `passed` counts each location's stalls from its last. None is followed twice, so the walk ends.
 */
static bool walk(const medea_places *places, const medea_pieces *pieces, const medea_stalls *stalls,
                 size_t *passed, medea_path *path)
{
    uint32_t first = 0, location = 0;
    int64_t time_ns = pieces->length_ns;
    find_ends(places, pieces, &first, &location);
    for (;;) {
        const medea_location_stalls *list = &stalls->locations[location];
        while (passed[location] < list->count &&
               list->items[list->count - 1 - passed[location]].start_ns >= time_ns)
            passed[location]++;
        if (passed[location] == list->count)
            break;
        const medea_stall *stall = &list->items[list->count - ++passed[location]];
        if (stall->kind == MEDEA_STALL_ASIDE)
            continue;
        if (!prepend(path, location, stall->end_ns, &time_ns))
            return false;
        location = stall->cause;
    }
    return prepend(path, location, medea_whole_run(places->run)->locations[location].first_ns,
                   &time_ns) &&
           prepend(path, first, 0, &time_ns);
}

static void sum_legs(const medea_pieces *pieces, medea_path *path)
{
    for (size_t i = 0; i < path->count; i++) {
        const medea_lane *lane = &pieces->lanes[path->legs[i].location];
        const medea_span leg = medea_span_common(
            pieces->span,
            (medea_span){path->legs[i].start_ns,
                         i + 1 < path->count ? path->legs[i + 1].start_ns : INT64_MAX});
        for (medea_lane_cursor at = medea_lane_within(lane, leg); medea_lane_next(&at);) {
            const double inside_ns = (double)(at.end_ns - at.start_ns);
            path->place_ns[at.piece->place] += inside_ns;
            path->unknown_ns += at.piece->kind == MEDEA_TIME_UNKNOWN ? inside_ns : 0;
        }
        path->location_ns[path->legs[i].location] += (double)(leg.end_ns - leg.start_ns);
    }
}

/* The second half of `sums` counts each place's pieces on devices. */
static void add_activity(void *context, uint32_t location, double *sums)
{
    const medea_pieces *pieces = context;
    const medea_lane *lane = &pieces->lanes[location];
    const bool is_device = pieces->places->run->locations[location].stream.device_id != 0;
    for (size_t i = 0; is_device && i < lane->count; i++)
        sums[pieces->places->count + lane->pieces[i].place]++;
    for (medea_lane_cursor at = medea_lane_within(lane, pieces->span); medea_lane_next(&at);)
        if (at.piece->kind != MEDEA_TIME_WAITING)
            sums[at.piece->place] += (double)(at.end_ns - at.start_ns);
}

static bool find_means(const medea_pieces *pieces, double *sums)
{
    const size_t count = pieces->places->count;
    size_t threads = 0, devices = 0;
    for (size_t i = 0; i < pieces->lane_count; i++) {
        const uint32_t device = pieces->places->run->locations[i].stream.device_id;
        threads += pieces->lanes[i].count > 0 && device == 0;
        devices = MEDEA_MAX(devices, device);
    }
    const bool ok = medea_pieces_sum(pieces, add_activity, (void *)pieces, sums, 2 * count);
    for (size_t i = 0; i < count; i++)
        sums[i] /= (double)MEDEA_MAX(sums[count + i] > 0 ? devices : threads, 1);
    return ok;
}

bool medea_path_find(const medea_pieces *pieces, const medea_stalls *stalls, medea_path *out)
{
    size_t *passed = calloc(pieces->lane_count, sizeof *passed);
    *out = (medea_path){0};
    const bool ok = passed && walk(pieces->places, pieces, stalls, passed, out);
    for (size_t i = 0; i < out->count / 2; i++) {
        const medea_leg leg = out->legs[i];
        out->legs[i] = out->legs[out->count - 1 - i];
        out->legs[out->count - 1 - i] = leg;
    }
    free(passed);
    out->place_ns = medea_pool_take(&out->pool, pieces->places->count, sizeof *out->place_ns);
    out->mean_ns = medea_pool_take(&out->pool, 2 * pieces->places->count, sizeof *out->mean_ns);
    out->location_ns = medea_pool_take(&out->pool, pieces->lane_count, sizeof *out->location_ns);
    if (!ok || out->pool.failed)
        return false;
    sum_legs(pieces, out);
    return find_means(pieces, out->mean_ns);
}

void medea_path_release(medea_path *path)
{
    free(path->legs);
    medea_pool_release(&path->pool);
    *path = (medea_path){0};
}
