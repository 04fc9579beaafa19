#include "analysis/calls/merged_tree.h"
#include "analysis/profile/sums.h"
#include "analysis/waits/waits.h"
#include "base/sort.h"
#include <stdlib.h>
#include <string.h>

/* Returns the call path's id in `tree`, or MEDEA_NONE if memory runs out. */
static uint32_t add_path(medea_merged_tree *tree, uint32_t parent, const char *name,
                         const medea_site *site)
{
    const size_t known = tree->paths->callpath_count, sides = tree->side_count;
    const medea_callpath path = {
        parent, medea_run_add_region(tree->paths, &(medea_region){name, "", "", .line = 0}),
        site ? medea_run_add_site(tree->paths, site) : 0};
    if (tree->paths->pool.failed ||
        !medea_reserve(tree->amounts, tree->amount_capacity, (known + 1) * sides))
        return MEDEA_NONE;
    for (size_t side = 0; side < sides; side++)
        tree->amounts[known * sides + side] = (medea_call_amounts){0};
    return medea_run_add_callpath(tree->paths, path);
}

static void add_amounts(medea_call_amounts *sum, medea_call_amounts more, double weight)
{
    sum->self += weight * more.self;
    sum->waiting += weight * more.waiting;
    sum->visits += weight * more.visits;
}

static medea_status load_waiting(const medea_stored_run *stored, double *by_callpath,
                                 bool *is_partial, medea_error *err)
{
    medea_wait_totals totals;
    const medea_status status = medea_wait_totals_load(stored->store, stored->run, &totals, err);
    for (size_t row = 0; status == MEDEA_OK && row < totals.cells->row_count; row++) {
        const double path = medea_value_number(medea_table_value(totals.cells, "callpath_id", row));
        const medea_value loss = medea_table_value(totals.cells, "loss", row);
        if (path >= 0 && path < (double)stored->run->callpath_count && loss.type == MEDEA_TEXT &&
            strcmp(loss.text, "waiting") == 0 &&
            medea_value_number(medea_table_value(totals.cells, "additive", row)) == 1)
            by_callpath[(size_t)path] +=
                medea_value_number(medea_table_value(totals.cells, "seconds", row));
    }
    for (size_t row = 0; status == MEDEA_OK && row < totals.patterns->row_count; row++) {
        const medea_value known = medea_table_value(totals.patterns, "known", row);
        *is_partial |= known.type == MEDEA_TEXT && strcmp(known.text, "all") != 0;
    }
    medea_wait_totals_release(&totals);
    return status;
}

static double weight_of(const medea_merged_tree *tree, size_t side, const medea_run *run)
{
    const bool by_location = tree->side_count > 1 && strcmp(tree->metric, "time") == 0;
    return 1 / (double)(tree->sides[side].count *
                        (by_location ? MEDEA_MAX(medea_counted_locations(run), 1) : 1));
}

static medea_status add_run(medea_merged_tree *tree, size_t side, const medea_stored_run *stored,
                            medea_error *err)
{
    const medea_run *run = stored->run;
    const uint32_t metric = medea_run_find_metric(run, tree->metric);
    if (metric == MEDEA_NONE || !medea_metric_adds_up(&run->metrics[metric]))
        return medea_fail(err, MEDEA_ERR_DATA, "%s has no %s that adds up over calls", run->name,
                          tree->metric);
    medea_pool pool = {0};
    medea_profile_sums sums = {0};
    uint32_t *merged = medea_pool_take(&pool, run->callpath_count, sizeof *merged);
    double *waiting = medea_pool_take(&pool, run->callpath_count, sizeof *waiting);
    medea_status status = pool.failed
                              ? medea_fail_memory(err)
                              : medea_profile_sum(stored->store, run, metric, NULL, &sums, err);
    if (status == MEDEA_OK && tree->with_waiting)
        status = load_waiting(stored, waiting, &tree->misses_waits, err);
    const double weight = weight_of(tree, side, run);
    for (size_t i = 0; status == MEDEA_OK && i < run->callpath_count; i++) {
        const medea_callpath *path = &run->callpaths[i];
        const medea_amounts *sum = &sums.callpaths[i].sum;
        merged[i] = add_path(tree, path->parent == MEDEA_NONE ? MEDEA_NONE : merged[path->parent],
                             run->regions[path->region].name,
                             tree->side_count == 1 && path->site ? &run->sites[path->site] : NULL);
        if (merged[i] == MEDEA_NONE)
            status = medea_fail_memory(err);
        else
            add_amounts(&tree->amounts[merged[i] * tree->side_count + side],
                        (medea_call_amounts){isfinite(sum->exclusive) ? sum->exclusive : 0,
                                             waiting[i], sum->visits},
                        weight);
    }
    medea_profile_sums_release(&sums);
    medea_pool_release(&pool);
    return status;
}

/* By call path: whether it is among the `most` heaviest, callees included. NULL without memory. */
static bool *mark_heaviest_paths(const medea_merged_tree *tree, size_t most, medea_pool *pool)
{
    const size_t count = tree->paths->callpath_count;
    double *weights = medea_pool_take(pool, count, sizeof *weights);
    size_t *order = medea_pool_take(pool, count, sizeof *order);
    bool *is_heavy = medea_pool_take(pool, count, sizeof *is_heavy);
    if (!weights || !order || !is_heavy)
        return NULL;
    for (size_t i = count; i-- > 0;) {
        for (size_t side = 0; side < tree->side_count; side++)
            weights[i] += fabs(tree->amounts[i * tree->side_count + side].self);
        if (tree->paths->callpaths[i].parent != MEDEA_NONE)
            weights[tree->paths->callpaths[i].parent] += weights[i];
    }
    medea_order_descending(weights, count, order);
    for (size_t i = 0; i < most; i++)
        is_heavy[order[i]] = true;
    return is_heavy;
}

static bool prune(const medea_merged_tree *whole, size_t most, medea_merged_tree *pruned)
{
    medea_pool pool = {0};
    const medea_run *paths = whole->paths;
    bool *is_heavy = mark_heaviest_paths(whole, most, &pool);
    uint32_t *merged = medea_pool_take(&pool, paths->callpath_count, sizeof *merged);
    bool fine = is_heavy && merged && pruned->paths;
    for (size_t i = 0; fine && i < paths->callpath_count; i++) {
        const medea_callpath *path = &paths->callpaths[i];
        const bool is_root = path->parent == MEDEA_NONE;
        const uint32_t parent = is_root ? MEDEA_NONE : merged[path->parent];
        if (!is_root && !is_heavy[path->parent]) {
            is_heavy[i] = false;
            merged[i] = parent;
        } else if (is_heavy[i]) {
            merged[i] = add_path(pruned, parent, paths->regions[path->region].name,
                                 path->site ? &paths->sites[path->site] : NULL);
        } else {
            merged[i] = add_path(pruned, parent, "(smaller calls)", NULL);
        }
        fine = merged[i] != MEDEA_NONE;
        for (size_t side = 0; fine && side < whole->side_count; side++)
            add_amounts(&pruned->amounts[merged[i] * whole->side_count + side],
                        whole->amounts[i * whole->side_count + side], 1);
    }
    medea_pool_release(&pool);
    return fine;
}

medea_status medea_merged_tree_load(medea_merged_tree *tree, size_t most, medea_error *err)
{
    tree->paths = medea_run_create();
    medea_status status = tree->paths ? MEDEA_OK : medea_fail_memory(err);
    for (size_t side = 0; side < tree->side_count; side++)
        for (size_t i = 0; status == MEDEA_OK && i < tree->sides[side].count; i++)
            status = add_run(tree, side, &tree->sides[side].runs[i], err);
    if (status != MEDEA_OK || tree->paths->callpath_count <= most)
        return status;
    medea_merged_tree whole = *tree;
    tree->paths = medea_run_create();
    tree->amounts = NULL;
    tree->amount_capacity = 0;
    status = prune(&whole, most, tree) ? MEDEA_OK : medea_fail_memory(err);
    medea_merged_tree_release(&whole);
    return status;
}

void medea_merged_tree_release(medea_merged_tree *tree)
{
    medea_run_destroy(tree->paths);
    free(tree->amounts);
    tree->paths = NULL;
    tree->amounts = NULL;
}
