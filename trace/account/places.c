#include "trace/account/places.h"
#include "store/callpaths.h"
#include "trace/regions/kernel_names.h"
#include "trace/walk/walk.h"
#include <string.h>

const char *medea_time_kind_name(medea_time_kind kind)
{
    static const char *const names[MEDEA_TIME_KIND_COUNT] = {"useful",   "waiting", "transfer",
                                                             "overhead", "idle",    "unknown"};
    return names[kind];
}

static medea_use use_of(const medea_role *role, medea_activity activity)
{
    if (role->device != MEDEA_DEVICE_NONE && activity != MEDEA_COMPUTATION)
        return MEDEA_USE_DEVICE;
    if (role->mpi || medea_is_communication(activity))
        return MEDEA_USE_MPI;
    if (activity == MEDEA_SYNCHRONIZATION ||
        (activity == MEDEA_MANAGEMENT && (role->openmp || role->monitor)))
        return MEDEA_USE_THREADING;
    return MEDEA_USE_WORK;
}

static medea_time_kind kind_of(const medea_role *role, const medea_place *place)
{
    if (place->use == MEDEA_USE_WORK)
        return MEDEA_TIME_USEFUL;
    if (place->use == MEDEA_USE_DEVICE)
        return medea_is_communication(place->activity) ? MEDEA_TIME_TRANSFER : MEDEA_TIME_OVERHEAD;
    if (role->sampled && role->can_block)
        return MEDEA_TIME_UNKNOWN;
    const bool communicates =
        role->can_block || (place->activity != MEDEA_MANAGEMENT && place->activity != MEDEA_IO);
    return place->use == MEDEA_USE_MPI && communicates && !role->finalize ? MEDEA_TIME_TRANSFER
                                                                          : MEDEA_TIME_OVERHEAD;
}

/* What an MPI call calls is part of it. A sampled frame above a measured call is only a wrapper. */
static void assign_callpaths(medea_places *places, const medea_regions *regions)
{
    const medea_run *run = places->run;
    const bool shows_devices = medea_has_streams(run);
    for (uint32_t i = 0; i < run->callpath_count; i++) {
        const medea_callpath *path = &run->callpaths[i];
        const medea_role *role = &regions->roles[path->region];
        medea_place *place = &places->items[i];
        *place = (medea_place){.use = use_of(role, regions->of_callpath[i]),
                               .activity = regions->of_callpath[i],
                               .may_wait = role->can_block || role->polls,
                               .initialises = role->initialises,
                               .finalises = role->finalize,
                               .is_parallel = role->parallel};
        const bool awaits_device =
            place->use == MEDEA_USE_DEVICE && place->activity == MEDEA_SYNCHRONIZATION;
        place->kind = awaits_device && !shows_devices ? MEDEA_TIME_UNKNOWN : kind_of(role, place);
        const medea_place *caller =
            path->parent == MEDEA_NONE ? NULL : &places->items[path->parent];
        const bool is_wrapped =
            caller && regions->roles[run->callpaths[path->parent].region].sampled && !role->sampled;
        if (caller && !is_wrapped &&
            (caller->use == MEDEA_USE_MPI ||
             (role->sampled && place->use == caller->use && caller->use == MEDEA_USE_THREADING)))
            *place = *caller;
        place->callpath = i;
        place->next = MEDEA_NONE;
    }
    places->count = run->callpath_count;
}

static bool is_library_call(const medea_places *places, const medea_role *roles, uint32_t callpath)
{
    return places->items[callpath].use == MEDEA_USE_MPI ||
           roles[places->run->callpaths[callpath].region].openmp;
}

/* The root that is the trace's only function, such as main; else MEDEA_NONE. */
static uint32_t only_function(const medea_places *places, const medea_role *roles)
{
    uint32_t found = MEDEA_NONE;
    for (uint32_t i = 0; i < places->run->callpath_count; i++) {
        if (places->items[i].activity != MEDEA_COMPUTATION || is_library_call(places, roles, i))
            continue;
        if (found != MEDEA_NONE || places->run->callpaths[i].parent != MEDEA_NONE)
            return MEDEA_NONE;
        found = i;
    }
    return found;
}

static uint32_t add_place(medea_places *places, medea_time_kind kind, uint32_t callpath,
                          uint32_t next)
{
    const bool works = kind == MEDEA_TIME_USEFUL;
    places->items[places->count] =
        (medea_place){callpath, next,
                      works                         ? MEDEA_USE_WORK
                      : kind == MEDEA_TIME_OVERHEAD ? MEDEA_USE_THREADING
                                                    : MEDEA_USE_NONE,
                      works ? MEDEA_COMPUTATION : MEDEA_MANAGEMENT, .kind = kind};
    return (uint32_t)places->count++;
}

static void assign_others(medea_places *places, const medea_role *roles)
{
    places->outside = add_place(places, MEDEA_TIME_USEFUL, MEDEA_NONE, MEDEA_NONE);
    places->runtime = add_place(places, MEDEA_TIME_OVERHEAD, MEDEA_NONE, MEDEA_NONE);
    places->idle = add_place(places, MEDEA_TIME_IDLE, MEDEA_NONE, MEDEA_NONE);
    places->gap = add_place(places, MEDEA_TIME_IDLE, MEDEA_NONE, MEDEA_NONE);
    places->paused = add_place(places, MEDEA_TIME_UNKNOWN, MEDEA_NONE, MEDEA_NONE);
    const uint32_t root = only_function(places, roles);
    for (uint32_t i = 0; i < places->run->callpath_count; i++) {
        const uint32_t parent = places->run->callpaths[i].parent;
        if ((parent == MEDEA_NONE || parent == root) && is_library_call(places, roles, i))
            places->before[i] = add_place(places, MEDEA_TIME_USEFUL, parent, i);
        else
            places->before[i] = parent == MEDEA_NONE ? places->outside : parent;
    }
}

bool medea_places_assign(const medea_run *run, const medea_regions *regions, medea_places *out)
{
    *out = (medea_places){.run = run};
    out->items = medea_pool_take(&out->pool, 2 * run->callpath_count + 5, sizeof *out->items);
    out->before = medea_pool_take(&out->pool, run->callpath_count, sizeof *out->before);
    if (out->pool.failed)
        return false;
    assign_callpaths(out, regions);
    assign_others(out, regions->roles);
    return true;
}

void medea_places_release(medea_places *places)
{
    medea_pool_release(&places->pool);
    *places = (medea_places){0};
}

const char *medea_place_region(const medea_places *places, uint32_t place)
{
    const uint32_t callpath = places->items[place].callpath;
    if (callpath != MEDEA_NONE)
        return places->run->regions[places->run->callpaths[callpath].region].name;
    return place == places->runtime  ? "(OpenMP runtime)"
           : place == places->idle   ? "(not running)"
           : place == places->gap    ? "(between kernels)"
           : place == places->paused ? MEDEA_NOT_RECORDED
                                     : MEDEA_OUTSIDE;
}

const char *medea_place_call(const medea_places *places, uint32_t callpath, medea_pool *pool)
{
    const medea_site *site = &places->run->sites[places->run->callpaths[callpath].site];
    const char *name = medea_place_region(places, callpath);
    if (site->file) {
        const char *slash = strrchr(site->file, '/');
        return medea_pool_format(pool, "%s at %s:%u", name, slash ? slash + 1 : site->file,
                                 site->line);
    }
    return site->function ? medea_pool_format(pool, "%s in %s", name, site->function) : name;
}

const char *medea_place_name(const medea_places *places, uint32_t place, medea_pool *pool)
{
    const uint32_t next = places->items[place].next;
    if (place < places->run->callpath_count)
        return medea_region_label(&places->run->regions[places->run->callpaths[place].region],
                                  pool);
    return next == MEDEA_NONE ? medea_place_region(places, place)
                              : medea_pool_format(pool, "the computation before %s",
                                                  medea_place_call(places, next, pool));
}

const char **medea_place_paths(const medea_places *places, medea_pool *pool)
{
    const char **callpaths = medea_callpath_texts(places->run, pool);
    const char **paths = medea_pool_take(pool, places->count, sizeof *paths);
    for (uint32_t i = 0; callpaths && paths && i < places->count; i++) {
        const medea_place *place = &places->items[i];
        const bool inside = place->callpath != MEDEA_NONE;
        if (place->next == MEDEA_NONE)
            paths[i] = inside ? callpaths[place->callpath] : medea_place_region(places, i);
        else
            paths[i] =
                medea_pool_format(pool, "%s%s(before %s)", inside ? callpaths[place->callpath] : "",
                                  inside ? "/" : "", medea_place_call(places, place->next, pool));
    }
    return pool->failed ? NULL : paths;
}
