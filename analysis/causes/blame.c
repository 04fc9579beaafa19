#include "analysis/causes/blame.h"
#include "base/sort.h"
#include "trace/regions/kernel_names.h"
#include <string.h>

/* Leaves nanoseconds in `by_place`, where sums are exact. */
static void sum_places(medea_blames *self, medea_blame *by_place)
{
    const medea_inquiry *inquiry = self->inquiry;
    const medea_path *path = &inquiry->path;
    for (size_t i = 0; i < inquiry->places.count; i++)
        by_place[i] = (medea_blame){.on_path = path->place_ns[i], .mean = path->mean_ns[i]};
    for (size_t i = 0; i < inquiry->run->location_count; i++)
        self->by_location[i].on_path = path->location_ns[i] / 1e9;
    self->unknown_on_path = path->unknown_ns / 1e9;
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
