/* TAU lists each function's totals, and beside them, if asked to, the last few callers of each
 * call. Where those reach the outermost timer they are the call tree. Otherwise the totals are
 * kept, and each function stands once: below its only caller, or else below the outermost timer. */
#include "ingest/tau/timers.h"

typedef struct {
    double calls, path_calls; /* by its own totals, and by the paths that end in it */
    bool called, several_callers;
    uint32_t caller;
    bool on_way, placed;
    uint32_t callpath;
} function;

static void learn_functions(const medea_tau_file *file, function *functions)
{
    for (size_t i = 0; i < file->timer_count; i++) {
        const medea_tau_timer *timer = &file->timers[i];
        const uint32_t *last = &file->regions[timer->first + timer->depth - 1];
        function *callee = &functions[*last];
        *(timer->depth == 1 ? &callee->calls : &callee->path_calls) += timer->calls;
        if (timer->depth == 1 || last[-1] == *last)
            continue;
        callee->several_callers |= callee->called && callee->caller != last[-1];
        callee->called = true;
        callee->caller = last[-1];
    }
}

static bool paths_are_whole(const medea_tau_file *file, const function *functions)
{
    bool any = false;
    for (size_t i = 0; i < file->timer_count; i++) {
        const medea_tau_timer *timer = &file->timers[i];
        const function *first = &functions[file->regions[timer->first]];
        if (first->path_calls > 0 && (timer->depth > 1 || first->path_calls != first->calls))
            return false;
        any |= timer->depth > 1;
    }
    return any;
}

static uint32_t place_path(const medea_tau_file *file, const medea_tau_timer *timer, medea_run *run)
{
    uint32_t callpath = MEDEA_NONE;
    for (size_t i = 0; i < timer->depth; i++)
        callpath = medea_profile_call(run, callpath, file->regions[timer->first + i]);
    return callpath;
}

/* Climbs to a function that has its place, and places those on the way down. */
static uint32_t place_function(function *functions, uint32_t region, uint32_t top, uint32_t *way,
                               medea_run *run)
{
    size_t depth = 0;
    for (function *at; !(at = &functions[region])->placed && !at->on_way;) {
        at->on_way = true;
        way[depth++] = region;
        if (at->called && !at->several_callers)
            region = at->caller;
        else if (at->called)
            medea_run_repair(run, "short_call_paths", 1,
                             "call paths are incomplete, so %s, which has several callers, stands "
                             "below the outermost timer; raise TAU_CALLPATH_DEPTH to get them",
                             run->regions[region].name);
    }
    uint32_t callpath = functions[region].placed ? functions[region].callpath : top;
    while (depth-- > 0) {
        callpath = functions[way[depth]].callpath = medea_profile_call(run, callpath, way[depth]);
        functions[way[depth]].placed = true;
    }
    return callpath;
}

static uint32_t outermost_region(const medea_tau_file *file)
{
    const medea_tau_timer *outermost = file->timers;
    for (const medea_tau_timer *timer = file->timers; timer < file->timers + file->timer_count;
         timer++)
        if (timer->inclusive > outermost->inclusive)
            outermost = timer;
    return file->regions[outermost->first];
}

const uint32_t *medea_tau_place_timers(medea_tau_file *file, medea_run *run, uint32_t *top)
{
    function *functions = medea_pool_take(&file->pool, run->region_count, sizeof *functions);
    uint32_t *way = medea_pool_take(&file->pool, run->region_count, sizeof *way);
    uint32_t *callpaths = medea_pool_take(&file->pool, file->timer_count, sizeof *callpaths);
    if (!functions || !way || !callpaths)
        return NULL;
    learn_functions(file, functions);
    const bool whole = paths_are_whole(file, functions);
    const uint32_t outermost = outermost_region(file);
    *top = functions[outermost].callpath = medea_profile_call(run, MEDEA_NONE, outermost);
    functions[outermost].placed = true;
    for (size_t i = 0; i < file->timer_count; i++) {
        const medea_tau_timer *timer = &file->timers[i];
        const uint32_t first = file->regions[timer->first];
        if (whole)
            callpaths[i] =
                functions[first].path_calls > 0 ? MEDEA_NONE : place_path(file, timer, run);
        else
            callpaths[i] =
                timer->depth > 1 ? MEDEA_NONE : place_function(functions, first, *top, way, run);
    }
    return callpaths;
}
