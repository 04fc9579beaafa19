#include "analysis/replay/places.h"
#include "store/callpaths.h"
#include "store/matching/roles.h"
#include <stdlib.h>
#include <string.h>

/* A host that waits for its device stands for the device's work. */
static medea_use use_of(const medea_region *region, const medea_role *role, medea_activity activity)
{
    if (role->mpi || (medea_is_communication(activity) && activity != MEDEA_EXCHANGE))
        return MEDEA_USE_MPI;
    if (activity == MEDEA_SYNCHRONIZATION ? !strstr(region->name, "Synchronize")
                                          : role->openmp && activity == MEDEA_MANAGEMENT)
        return MEDEA_USE_THREADING;
    return MEDEA_USE_WORK;
}

static bool is_init(const char *name)
{
    const char *rest = strcasestr(name, "MPI_Init");
    return rest && !strcasestr(rest, "initialized");
}

static void assign_callpaths(medea_places *places, const medea_role *roles,
                             const medea_activities *activities)
{
    const medea_run *run = places->run;
    for (uint32_t i = 0; i < run->callpath_count; i++) {
        const medea_callpath *path = &run->callpaths[i];
        const medea_region *region = &run->regions[path->region];
        const medea_role *role = &roles[path->region];
        medea_place *place = &places->items[i];
        *place = (medea_place){.use = use_of(region, role, activities->of_callpath[i]),
                               .activity = activities->of_callpath[i],
                               .initialises = role->mpi && is_init(region->name),
                               .finalises = role->finalize,
                               .is_parallel = role->parallel};
        if (path->parent != MEDEA_NONE && places->items[path->parent].use == MEDEA_USE_MPI)
            *place = places->items[path->parent];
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

static uint32_t add_place(medea_places *places, medea_use use, uint32_t callpath, uint32_t next)
{
    places->items[places->count] =
        (medea_place){callpath, next, use,
                      .activity = use == MEDEA_USE_WORK ? MEDEA_COMPUTATION : MEDEA_MANAGEMENT};
    return (uint32_t)places->count++;
}

static void assign_others(medea_places *places, const medea_role *roles)
{
    places->outside = add_place(places, MEDEA_USE_WORK, MEDEA_NONE, MEDEA_NONE);
    places->runtime = add_place(places, MEDEA_USE_THREADING, MEDEA_NONE, MEDEA_NONE);
    places->idle = add_place(places, MEDEA_USE_NONE, MEDEA_NONE, MEDEA_NONE);
    places->paused = add_place(places, MEDEA_USE_NONE, MEDEA_NONE, MEDEA_NONE);
    const uint32_t root = only_function(places, roles);
    for (uint32_t i = 0; i < places->run->callpath_count; i++) {
        const uint32_t parent = places->run->callpaths[i].parent;
        if ((parent == MEDEA_NONE || parent == root) && is_library_call(places, roles, i))
            places->before[i] = add_place(places, MEDEA_USE_WORK, parent, i);
        else
            places->before[i] = parent == MEDEA_NONE ? places->outside : parent;
    }
}

medea_status medea_places_assign(const medea_run *run, const char *rules, medea_places *out,
                                 medea_error *err)
{
    medea_activities activities = {0};
    medea_role *roles = medea_run_roles(run);
    *out = (medea_places){.run = run};
    out->items = medea_pool_take(&out->pool, 2 * run->callpath_count + 4, sizeof *out->items);
    out->before = medea_pool_take(&out->pool, run->callpath_count, sizeof *out->before);
    const medea_status status = roles && !out->pool.failed
                                    ? medea_activities_assign(run, rules, &activities, err)
                                    : medea_fail_memory(err);
    if (status == MEDEA_OK) {
        assign_callpaths(out, roles, &activities);
        assign_others(out, roles);
    }
    medea_activities_release(&activities);
    free(roles);
    return status;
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
           : place == places->paused ? "(not recorded)"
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
