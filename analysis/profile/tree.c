#include "analysis/profile/tree.h"

void medea_callpaths_preorder(const medea_run *run, const size_t *order, uint32_t *preorder,
                              medea_pool *pool)
{
    const medea_callpath *paths = run->callpaths;
    const size_t count = run->callpath_count;
    /* Both hold an id + 1, or 0. The roots are the callees of entry 0. */
    uint32_t *first_callee = medea_pool_take(pool, count + 1, sizeof *first_callee);
    uint32_t *next = medea_pool_take(pool, count + 1, sizeof *next);
    if (!first_callee || !next)
        return;
    for (size_t i = count; i-- > 0;) {
        const uint32_t path = (uint32_t)(order ? order[i] : i), caller = paths[path].parent + 1;
        next[path + 1] = first_callee[caller];
        first_callee[caller] = path + 1;
    }
    for (uint32_t at = first_callee[0], listed = 0; at;) {
        preorder[listed++] = at - 1;
        if (first_callee[at]) {
            at = first_callee[at];
            continue;
        }
        while (at && !next[at])
            at = paths[at - 1].parent + 1;
        at = next[at];
    }
}

bool *medea_callpaths_recursive(const medea_run *run, medea_pool *pool)
{
    bool *is_recursive = medea_pool_take(pool, run->callpath_count, sizeof *is_recursive);
    uint32_t *preorder = medea_pool_take(pool, run->callpath_count, sizeof *preorder);
    uint32_t *open = medea_pool_take(pool, run->region_count, sizeof *open);
    if (!is_recursive || !preorder || !open)
        return NULL;
    medea_callpaths_preorder(run, NULL, preorder, pool);
    if (pool->failed)
        return NULL;
    uint32_t last = MEDEA_NONE;
    for (size_t i = 0; i < run->callpath_count; i++) {
        const uint32_t path = preorder[i];
        for (; last != run->callpaths[path].parent; last = run->callpaths[last].parent)
            open[run->callpaths[last].region]--;
        is_recursive[path] = open[run->callpaths[path].region]++ > 0;
        last = path;
    }
    return is_recursive;
}
