/* The tables are those that plots/page/call_tree.js describes. */
#include "analysis/calls/calls.h"
#include <string.h>

/* These keep the view's data under about 3 MB. */
enum { MOST_CELLS = 20000, MOST_SIDES = 8, LONGEST_NAME = 200 };

static const char *usual_metric(const medea_run *run)
{
    if (run->metric_count == 0 || medea_run_find_metric(run, "time") != MEDEA_NONE)
        return "time";
    return run->metrics[run->metric_count > 1 && strcmp(run->metrics[0].name, "visits") == 0].name;
}

static void add_about(const medea_merged_tree *tree, medea_result *result)
{
    const medea_run *run = tree->sides->runs->run;
    const bool is_time = strcmp(tree->metric, "time") == 0;
    const char *unit = run->metrics[medea_run_find_metric(run, tree->metric)].unit;
    const char *meaning =
        tree->side_count == 1 ? "Widths are sums over all locations."
        : is_time ? "Times are means over locations. A call is as wide as in its slower run."
                  : "Values are sums over locations. A call is as wide as its larger value.";
    MEDEA_ROW(medea_result_view_data(result, "calls", "about", "unit:text meaning:text"),
              medea_string(*unit ? unit : tree->metric), medea_string(meaning));
    medea_table *sides = medea_result_view_data(result, "calls", "sides", "name:text");
    for (size_t side = 0; side < tree->side_count; side++)
        MEDEA_ROW(sides, medea_string(tree->sides[side].name));
}

static const char *site_text(const medea_site *site, medea_pool *pool)
{
    return site->file
               ? medea_pool_format(pool, "%.*s:%u", LONGEST_NAME, basename(site->file), site->line)
               : NULL;
}

static void add_nodes(const medea_merged_tree *tree, medea_result *result)
{
    medea_pool pool = {0};
    const char *columns = "parent:int name:text site:text";
    for (size_t side = 0; side < tree->side_count; side++)
        columns = medea_pool_format(&pool, "%s self_%zu:real waiting_%zu:real visits_%zu:real",
                                    columns, side, side, side);
    medea_table *nodes = medea_result_view_data(result, "calls", "nodes", columns);
    for (size_t i = 0; i < tree->paths->callpath_count; i++) {
        const medea_callpath *path = &tree->paths->callpaths[i];
        medea_value row[3 + 3 * MOST_SIDES] = {
            path->parent == MEDEA_NONE ? medea_null() : medea_integer(path->parent),
            medea_string(medea_pool_format(&pool, "%.*s", LONGEST_NAME,
                                           tree->paths->regions[path->region].name)),
            medea_string(site_text(&tree->paths->sites[path->site], &pool))};
        size_t count = 3;
        for (size_t side = 0; side < tree->side_count; side++) {
            const medea_call_amounts *amounts = &tree->amounts[i * tree->side_count + side];
            row[count++] = medea_real(amounts->self);
            row[count++] = medea_real(amounts->waiting);
            row[count++] = medea_real(amounts->visits);
        }
        medea_table_append(nodes, row, count);
    }
    result->pool.failed |= pool.failed;
    medea_pool_release(&pool);
}

static bool has_amounts(const medea_merged_tree *tree)
{
    for (size_t i = 0; i < tree->paths->callpath_count * tree->side_count; i++)
        if (tree->amounts[i].self > 0)
            return true;
    return false;
}

medea_status medea_call_view(const medea_call_side *sides, size_t side_count, const char *metric,
                             medea_result *result, medea_error *err)
{
    if (!result->wants_figures || side_count == 0)
        return MEDEA_OK;
    medea_merged_tree tree = {sides, MEDEA_MIN(side_count, MOST_SIDES),
                              .metric = metric ? metric : usual_metric(sides->runs->run)};
    tree.with_waiting = strcmp(tree.metric, "time") == 0;
    for (size_t side = 0; side < tree.side_count; side++)
        for (size_t i = 0; i < sides[side].count; i++)
            tree.with_waiting &= medea_is_trace(&sides[side].runs[i]);
    medea_status status = medea_merged_tree_load(&tree, MOST_CELLS / tree.side_count, err);
    if (status == MEDEA_OK && !has_amounts(&tree))
        status = medea_fail(err, MEDEA_ERR_DATA, "no call has any %s", tree.metric);
    if (status == MEDEA_OK) {
        add_about(&tree, result);
        add_nodes(&tree, result);
    }
    if (status == MEDEA_OK && tree.misses_waits)
        medea_note(result, "The flame graph marks only the waiting that the trace shows. Calls may "
                           "wait for longer; `check` says why.");
    if (status == MEDEA_OK && side_count > MOST_SIDES)
        medea_note(result, "The flame graph has the first %d of the %zu sides.", MOST_SIDES,
                   side_count);
    medea_merged_tree_release(&tree);
    return status;
}
