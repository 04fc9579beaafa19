/* Score-P gives the time of OpenMP tasks twice: as a leaf, the stub, where a thread ran them, and
 * with all their callees below a second root called TASKS. Here those trees move onto the stubs. */
#include "ingest/cubex/cube.h"
#include <math.h>

enum { MOST_CALLPATHS = 1 << 22 };

static uint32_t find_root(const medea_run *run)
{
    const uint32_t region = medea_run_find_region(run, "TASKS", strlen("TASKS"));
    for (uint32_t i = 0; region != MEDEA_NONE && i < run->callpath_count; i++)
        if (run->callpaths[i].parent == MEDEA_NONE && run->callpaths[i].region == region)
            return i;
    return MEDEA_NONE;
}

/* Chains the stubs of each task's region, and gives each call path below TASKS that chain. */
static void link_stubs(const medea_run *run, medea_cube_tasks *tasks, uint32_t *first_of_region)
{
    for (size_t i = 0; i < run->region_count; i++)
        first_of_region[i] = MEDEA_NONE;
    for (uint32_t i = 0; i < tasks->count; i++) {
        const uint32_t parent = run->callpaths[i].parent;
        tasks->paths[i].task = parent == MEDEA_NONE    ? MEDEA_NONE
                               : parent == tasks->root ? i
                                                       : tasks->paths[parent].task;
    }
    for (uint32_t i = (uint32_t)tasks->count; i-- > 0;)
        if (tasks->paths[i].task == MEDEA_NONE) {
            tasks->paths[i].stub = first_of_region[run->callpaths[i].region];
            first_of_region[run->callpaths[i].region] = i;
        }
    for (uint32_t i = 0; i < tasks->count; i++)
        if (tasks->paths[i].task != MEDEA_NONE)
            tasks->paths[i].stub = first_of_region[run->callpaths[tasks->paths[i].task].region];
}

/* The copy of `path` below `stub`. */
static uint32_t copy_of(const medea_cube_tasks *tasks, uint32_t path, uint32_t stub)
{
    return tasks->paths[path].task == path
               ? stub
               : (uint32_t)*medea_map_find(&tasks->copies, medea_pair_key(path, stub));
}

medea_status medea_cube_find_tasks(medea_cube *cube, medea_error *err)
{
    medea_run *run = cube->run;
    medea_cube_tasks *tasks = &cube->tasks;
    if ((tasks->root = find_root(run)) == MEDEA_NONE)
        return MEDEA_OK;
    uint32_t *first_of_region = medea_pool_take(&cube->pool, run->region_count, sizeof(uint32_t));
    tasks->paths = medea_pool_take(&cube->pool, run->callpath_count, sizeof *tasks->paths);
    if (!first_of_region || !tasks->paths)
        return medea_fail_memory(err);
    tasks->count = run->callpath_count;
    link_stubs(run, tasks, first_of_region);
    for (uint32_t i = 0; i < tasks->count; i++) {
        const bool is_callee = tasks->paths[i].task != MEDEA_NONE && tasks->paths[i].task != i;
        for (uint32_t stub = tasks->paths[i].stub; is_callee && stub != MEDEA_NONE;
             stub = tasks->paths[stub].stub) {
            medea_callpath path = run->callpaths[i];
            path.parent = copy_of(tasks, path.parent, stub);
            if (tasks->copies.count == MOST_CALLPATHS)
                return medea_fail(err, MEDEA_ERR_DATA, "its tasks make over %d call paths",
                                  MOST_CALLPATHS);
            const uint32_t copy = medea_run_add_callpath(run, path);
            if (copy == MEDEA_NONE ||
                !medea_map_insert(&tasks->copies, medea_pair_key(i, stub), copy))
                return medea_fail_memory(err);
        }
    }
    return MEDEA_OK;
}

/* Divides the value of `path` among its copies as the stubs' own values are divided; where they
 * have none, the first gets all. A stub's inclusive value stays, since its callers' hold it. */
static void move_value(const medea_cube_tasks *tasks, uint32_t path, medea_cube_column column)
{
    double *values = column.values, whole = 0, before = 0, given = 0;
    const size_t stride = column.stride;
    const uint32_t first = tasks->paths[path].stub;
    const double value = values[path * stride];
    for (uint32_t stub = first; stub != MEDEA_NONE; stub = tasks->paths[stub].stub)
        whole += fmax(values[stub * stride], 0);
    if (first == MEDEA_NONE || isnan(value) || (column.is_inclusive && whole == 0))
        return;
    values[path * stride] = NAN;
    if (tasks->paths[path].task == path && (column.is_inclusive || !column.adds_up))
        return;
    for (uint32_t stub = first; stub != MEDEA_NONE; stub = tasks->paths[stub].stub) {
        const double own = fmax(values[stub * stride], 0);
        before += own;
        const double reached = value * (whole > 0 ? before / whole : 1);
        const double part = (column.is_whole ? round(reached) : reached) - given;
        given += part;
        if (own > 0 || (whole == 0 && stub == first))
            values[copy_of(tasks, path, stub) * stride] = column.adds_up ? part : value;
    }
}

void medea_cube_move_tasks(const medea_cube_tasks *tasks, medea_cube_column column)
{
    /* Callees first: a task's own value replaces its stubs', by which the others are divided. */
    for (uint32_t path = (uint32_t)tasks->count; path-- > 0;)
        if (tasks->paths[path].task != MEDEA_NONE)
            move_value(tasks, path, column);
    if (tasks->count > 0)
        column.values[tasks->root * column.stride] = NAN;
}
