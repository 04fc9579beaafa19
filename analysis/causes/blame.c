#include "analysis/causes/blame.h"
#include "base/sort.h"
#include "trace/regions/kernel_names.h"
#include <string.h>

static void sum_path(medea_blames *self, medea_blame *by_place)
{
    const medea_path *path = &self->inquiry->path;
    const medea_pieces *pieces = &self->inquiry->pieces;
    for (size_t i = 0; i < path->count; i++) {
        const medea_lane *lane = &pieces->lanes[path->legs[i].location];
        const medea_span leg = medea_span_common(
            pieces->span,
            (medea_span){path->legs[i].start_ns,
                         i + 1 < path->count ? path->legs[i + 1].start_ns : INT64_MAX});
        const int64_t from_ns = leg.start_ns, to_ns = leg.end_ns;
        for (size_t j = medea_lane_find(lane, from_ns);
             j < lane->count && medea_lane_start(lane, j) < to_ns; j++) {
            const double inside_ns = (double)medea_lane_overlap(lane, j, from_ns, to_ns);
            by_place[lane->pieces[j].place].on_path += inside_ns;
            self->unknown_on_path +=
                lane->pieces[j].kind == MEDEA_TIME_UNKNOWN ? inside_ns / 1e9 : 0;
        }
        self->by_location[path->legs[i].location].on_path += (double)(to_ns - from_ns) / 1e9;
    }
}

/* Leaves nanoseconds in `by_place`, where sums are exact. */
static void sum_places(medea_blames *self, medea_blame *by_place)
{
    const medea_inquiry *inquiry = self->inquiry;
    const medea_pieces *pieces = &inquiry->pieces;
    /* A kernel's mean is that of the devices, and any other region's that of the threads. */
    double counts[2] = {0, 0};
    bool *on_streams = medea_pool_take(&self->pool, inquiry->places.count, sizeof *on_streams);
    for (size_t i = 0; on_streams && i < pieces->lane_count; i++) {
        const medea_lane *lane = &pieces->lanes[i];
        const uint32_t device = inquiry->run->locations[i].stream.device_id;
        counts[0] += lane->count > 0 && device == 0;
        counts[1] = fmax(counts[1], device);
        for (size_t j = 0; j < lane->count; j++) {
            on_streams[lane->pieces[j].place] |= device != 0;
            if (lane->pieces[j].kind != MEDEA_TIME_WAITING)
                by_place[lane->pieces[j].place].mean +=
                    (double)medea_lane_overlap(lane, j, pieces->span.start_ns, pieces->span.end_ns);
        }
    }
    for (size_t i = 0; on_streams && i < inquiry->places.count; i++)
        by_place[i].mean /= fmax(counts[on_streams[i]], 1);
    for (size_t i = 0; i < inquiry->costs.count; i++) {
        const medea_delay_cost *cost = &inquiry->costs.items[i];
        by_place[cost->place].cost += cost->direct_ns + cost->indirect_ns;
        self->by_location[cost->location].cost += (cost->direct_ns + cost->indirect_ns) / 1e9;
        self->explained += (cost->direct_ns + cost->indirect_ns) / 1e9;
    }
    const medea_times total = medea_account_total(&inquiry->account, inquiry->run);
    self->device_waiting = (double)inquiry->stalls.device_ns / 1e9;
    self->waiting = fmax(total.ns[MEDEA_TIME_WAITING] - (double)inquiry->stalls.device_ns, 0) / 1e9;
    self->thread_seconds = medea_times_sum_ns(&total) / 1e9;
    self->explained = fmin(self->explained, self->waiting); /* but for rounding, it is no more */
    sum_path(self, by_place);
}

static bool group(medea_blames *self, const char *const *names, const medea_blame *by_place,
                  medea_blame_groups *out)
{
    const size_t count = self->inquiry->places.count;
    double *on_path = medea_pool_take(&self->pool, count, sizeof *on_path);
    out->of_place = medea_pool_take(&self->pool, count, sizeof *out->of_place);
    out->sums = medea_pool_take(&self->pool, count, sizeof *out->sums);
    out->order = medea_pool_take(&self->pool, count, sizeof *out->order);
    if (self->pool.failed)
        return false;
    for (size_t i = 0; i < count; i++) {
        const uint32_t id = out->of_place[i] =
            medea_names_add(&out->names, names[i], strlen(names[i]));
        if (id == MEDEA_NONE)
            return false;
        on_path[id] = out->sums[id].on_path += by_place[i].on_path / 1e9;
        out->sums[id].mean += by_place[i].mean / 1e9;
        out->sums[id].cost += by_place[i].cost / 1e9;
    }
    medea_order_descending(on_path, out->names.count, out->order);
    return true;
}

medea_status medea_blames_sum(medea_inquiry *inquiry, medea_blames *out, medea_error *err)
{
    *out = (medea_blames){.inquiry = inquiry};
    const medea_status status = medea_inquire(inquiry, MEDEA_PART_PATH | MEDEA_PART_COSTS, err);
    if (status != MEDEA_OK)
        return status;
    const medea_run *run = inquiry->run;
    const medea_places *places = &inquiry->places;
    medea_blame *by_place = medea_pool_take(&out->pool, places->count, sizeof *by_place);
    const char **regions = medea_pool_take(&out->pool, places->count, sizeof *regions);
    const char **subjects = medea_pool_take(&out->pool, places->count, sizeof *subjects);
    const char **paths = medea_place_paths(places, &out->pool);
    out->by_location =
        medea_pool_take(&out->pool, inquiry->run->location_count, sizeof *out->by_location);
    if (out->pool.failed || !paths)
        return medea_fail_memory(err);
    for (uint32_t i = 0; i < places->count; i++) {
        regions[i] = medea_place_region(places, i);
        subjects[i] = i < run->callpath_count
                          ? medea_region_label(&run->regions[run->callpaths[i].region], &out->pool)
                          : medea_place_name(places, i, &out->pool);
    }
    sum_places(out, by_place);
    return group(out, regions, by_place, &out->regions) &&
                   group(out, paths, by_place, &out->callpaths) &&
                   group(out, subjects, by_place, &out->subjects)
               ? MEDEA_OK
               : medea_fail_memory(err);
}

void medea_blames_release(medea_blames *blames)
{
    medea_names_release(&blames->regions.names);
    medea_names_release(&blames->callpaths.names);
    medea_names_release(&blames->subjects.names);
    medea_pool_release(&blames->pool);
    *blames = (medea_blames){0};
}

size_t *medea_blames_by_cost(medea_blames *blames, const medea_blame_groups *groups)
{
    double *costs = medea_pool_take(&blames->pool, groups->names.count, sizeof *costs);
    size_t *order = medea_pool_take(&blames->pool, groups->names.count, sizeof *order);
    if (!costs || !order)
        return NULL;
    for (size_t i = 0; i < groups->names.count; i++)
        costs[i] = groups->sums[i].cost;
    medea_order_descending(costs, groups->names.count, order);
    return order;
}
