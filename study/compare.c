#include "study/compare.h"
#include "analysis/benchmarks/suite.h"
#include "analysis/compare/compare.h"
#include "analysis/components/components.h"
#include "analysis/distributions/distributions.h"
#include "analysis/series/series.h"
#include "base/outline.h"
#include "base/text.h"
#include "study/benchmarks.h"
#include "study/distributions.h"
#include "study/internal.h"
#include "study/scaling.h"

static void add_title(const medea_side *sides, size_t side_count, size_t run_count,
                      const char *what, medea_result *result)
{
    medea_pool *pool = &result->pool;
    medea_result_title(
        result,
        side_count == 2 ? medea_pool_format(pool, "%s against %s", sides[1].name, sides[0].name)
                        : medea_pool_format(pool, "%s configurations side by side",
                                            medea_show_number(side_count)),
        medea_pool_format(pool, "%s of %s runs", what, medea_show_number(run_count)));
}

static medea_status add_rows(const medea_stored_run *run, const char *side, const char *rules,
                             medea_dataset *all, medea_error *err)
{
    medea_dataset data = {0};
    const medea_status status = medea_load_run_rows(run, rules, &data, err);
    if (status != MEDEA_OK)
        return status;
    const size_t first = all->table->row_count;
    all->noun = data.noun;
    medea_table_extend(all->table, data.table);
    for (size_t row = first; row < all->table->row_count; row++)
        medea_table_set(all->table, row, 0, medea_string(side));
    medea_dataset_release(&data);
    return all->table->failed ? medea_fail_memory(err) : MEDEA_OK;
}

/* The times of several benchmarks are not one sample. */
static bool names_benchmarks(const medea_stored_run *run, const medea_compare_options *options)
{
    medea_dataset data = {0};
    medea_timing_columns columns;
    const bool found =
        medea_load_run_rows(run, NULL, &data, NULL) == MEDEA_OK &&
        medea_timing_columns_find(data.table, options->columns, NULL, &columns, NULL) == MEDEA_OK &&
        columns.name && strcasecmp(columns.name->name, "benchmark") == 0;
    medea_dataset_release(&data);
    return found;
}

/* Job logs, time series and tables have no call paths, but their rows have distributions. */
static medea_status compare_rows(const medea_selection *selection,
                                 const medea_compare_options *options, medea_result *result,
                                 medea_error *err)
{
    const medea_stored_run *first = selection->runs;
    if (medea_are_benchmark_runs(first, selection->run_count) ||
        (strcmp(first->kind, "table") == 0 &&
         (options->has_gate || names_benchmarks(first, options))))
        return medea_compare_benchmarks(selection, options, result, err);
    if (options->has_gate)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "--fail-above tests total time, and %s is %s, which has none",
                          first->run->name, medea_kind_phrase(first->kind));
    medea_dataset all = {.table = medea_table_create("the runs", "run:text")};
    medea_status status = all.table ? MEDEA_OK : medea_fail_memory(err);
    for (const medea_side *side = selection->sides; side < selection->sides + selection->side_count;
         side++)
        for (size_t i = side->first; status == MEDEA_OK && i < side->first + side->count; i++)
            status = add_rows(&selection->runs[i], side->name, options->rules, &all, err);
    if (status == MEDEA_OK)
        status = medea_dataset_choose(&all, options->columns, "run", err);
    all.run = strcmp(first->kind, "jobs") == 0 ? first->run : NULL; /* for the machine's size */
    if (status == MEDEA_OK && all.run)
        status = medea_compare_job_groups(&all, "run", NULL, options->seed, result, err);
    else if (status == MEDEA_OK)
        status = medea_distributions_compare(
            &all, &(medea_distribution_options){"run", NULL, options->seed}, result, err);
    medea_dataset_release(&all);
    return status;
}

static medea_status check_kinds(const medea_selection *selection, medea_error *err)
{
    const medea_stored_run *first = selection->runs;
    for (const medea_stored_run *run = first; run < first + selection->run_count; run++)
        if (strcmp(run->kind, first->kind) != 0 &&
            !(medea_has_profile(run) && medea_has_profile(first)))
            return medea_fail(err, MEDEA_ERR_DATA,
                              "%s and %s cannot be compared: one is %s, the other %s",
                              first->run->name, run->run->name, medea_kind_phrase(first->kind),
                              medea_kind_phrase(run->kind));
    return MEDEA_OK;
}

static medea_status compare_sides(const medea_selection *selection,
                                  const medea_compare_options *options, medea_result *result,
                                  medea_error *err)
{
    if (selection->side_count < 2)
        return medea_fail(err, MEDEA_ERR_DATA, "only %s is left to compare; each side needs a run",
                          selection->sides->name);
    medea_status status = check_kinds(selection, err);
    if (status != MEDEA_OK)
        return status;
    add_title(selection->sides, selection->side_count, selection->run_count, "A comparison",
              result);
    if (!medea_has_profile(selection->runs))
        return compare_rows(selection, options, result, err);
    if (options->columns)
        return medea_fail(err, MEDEA_ERR_USAGE,
                          "--columns goes with --by, or with runs that are tables");
    medea_lineup lineup = {selection->runs,       selection->sides,        selection->run_count,
                           selection->side_count, .rules = options->rules, .takes_counts = true};
    status = medea_lineup_load(&lineup, result, err);
    if (status == MEDEA_OK && options->has_gate)
        status = medea_compare_gate(&lineup, options->gate_percent, result, err);
    if (status == MEDEA_OK)
        status = medea_compare_runs(&lineup, options->seed, false, result, err);
    medea_lineup_release(&lineup);
    return status;
}

medea_status medea_compare_sides(const medea_selection *selection,
                                 const medea_compare_options *options, medea_result *result,
                                 medea_error *err)
{
    const medea_selection complete = medea_selection_of_complete(selection, result);
    return compare_sides(&complete, options, result, err);
}

static medea_status add_series(const medea_grid *grid, const medea_lineup *lineup,
                               const medea_compare_options *options, medea_result *result,
                               medea_error *err)
{
    medea_status status = MEDEA_OK;
    if (grid->has_scale) {
        medea_result_section(result, "scaling", "Scaling");
        status = medea_series_speedup(grid, lineup, options->weak, result, err);
    }
    if (status == MEDEA_OK && (medea_grid_others(grid) || options->choose)) {
        medea_result_section(result, "configurations", "The best configurations");
        status = medea_series_best(grid, lineup, options->choose, result, err);
    }
    if (status == MEDEA_OK && grid->factor_count > 1)
        status = medea_series_variation(grid, lineup, result, err);
    return status;
}

/* Whether the fastest configuration is just the one with the smallest sizes. */
static bool grows_with_sizes(const medea_grid *grid, const medea_side *fastest)
{
    size_t side = 0;
    while (grid->sides[side].first != fastest->first)
        side++;
    for (size_t i = 0; i + 1 < grid->factor_count; i++)
        if (!grid->factors[i].numbers || grid->levels[side][i] > 0)
            return false;
    return true;
}

/* Why the configurations differ is asked where it matters: at the largest scale, against the
 * fastest. If only sizes vary, the largest run is set against the smallest. */
static medea_status add_reasons(const medea_grid *grid, const medea_lineup *lineup, uint64_t seed,
                                medea_result *result, medea_error *err)
{
    medea_side *sides = medea_pool_take(&result->pool, grid->side_count, sizeof *sides);
    if (!sides)
        return medea_fail_memory(err);
    medea_lineup chosen = *lineup; /* borrows the views */
    chosen.sides = sides;
    chosen.side_count = 0;
    const size_t last = grid->factor_count - 1;
    for (size_t side = 0; side < grid->side_count; side++) {
        if (grid->has_scale && grid->levels[side][last] + 1 < grid->factors[last].level_count)
            continue;
        sides[chosen.side_count++] = grid->sides[side];
        if (medea_lineup_total(lineup, side).mean < medea_lineup_total(&chosen, 0).mean) {
            sides[chosen.side_count - 1] = sides[0];
            sides[0] = grid->sides[side];
        }
    }
    if (chosen.side_count > 1 && grid->has_scale && grows_with_sizes(grid, sides)) {
        sides[1] = sides[0];
        sides[0] = grid->sides[0];
        chosen.side_count = sides[0].first == sides[1].first ? 1 : 2;
    }
    if (chosen.side_count == 1) {
        const bool is_first = sides[0].first == grid->sides[0].first;
        sides[chosen.side_count++] = sides[0];
        sides[0] = grid->sides[is_first];
    }
    medea_result_section(result, "totals",
                         medea_pool_format(&result->pool, "Against %s", sides[0].name));
    return medea_compare_runs(&chosen, seed, true, result, err);
}

static medea_status analyse_grid(const medea_grid *grid, const medea_compare_options *options,
                                 bool with_reasons, medea_result *result, medea_error *err)
{
    medea_lineup lineup = {grid->runs, grid->sides, grid->run_count, grid->side_count,
                           .rules = options->rules};
    add_title(grid->sides, grid->side_count, grid->run_count, "A series", result);
    medea_status status = medea_lineup_load(&lineup, result, err);
    if (status == MEDEA_OK)
        status = add_series(grid, &lineup, options, result, err);
    if (status == MEDEA_OK && with_reasons)
        status = add_reasons(grid, &lineup, options->seed, result, err);
    medea_lineup_release(&lineup);
    return status;
}

static bool has_times(const medea_selection *selection)
{
    for (size_t i = 0; i < selection->run_count; i++)
        if (medea_run_find_metric(selection->runs[i].run, "time") != MEDEA_NONE)
            return true;
    return false;
}

/* Counts have no speedup and no best configuration, but they have models, and they differ. */
static medea_status analyse_counts(const medea_selection *all, const medea_grid *grid,
                                   const medea_compare_options *options, medea_result *result,
                                   medea_error *err)
{
    medea_side ends[] = {grid->sides[0], grid->sides[grid->side_count - 1]};
    const medea_selection pair = {(medea_stored_run *)grid->runs, .run_count = grid->run_count,
                                  .sides = ends, .side_count = MEDEA_COUNT(ends)};
    medea_outline outline = {.result = result};
    (void)MEDEA_STEP(&outline, "larger", "A larger run",
                     medea_scaling(all->runs, all->run_count, &(medea_scaling_options){0}, result,
                                   &outline.error));
    (void)MEDEA_STEP(&outline, "totals",
                     medea_pool_format(&result->pool, "Against %s", ends[0].name),
                     compare_sides(&pair, options, result, &outline.error));
    add_title(grid->sides, grid->side_count, grid->run_count, "A series", result);
    return medea_outline_finish(&outline, err);
}

medea_status medea_compare_series(const medea_selection *selection,
                                  const medea_compare_options *options, medea_result *result,
                                  medea_error *err)
{
    const medea_selection complete = medea_selection_of_complete(selection, result);
    medea_grid grid;
    medea_status status =
        medea_grid_arrange(complete.runs, complete.run_count, options->over, result, &grid, err);
    if (status == MEDEA_OK && grid.factor_count == 0)
        status = medea_fail(err, MEDEA_ERR_DATA,
                            "no parameter varies over the %zu run%s; name folders like ranks=4, or "
                            "give `import --param`",
                            selection->run_count, medea_plural(selection->run_count));
    if (status == MEDEA_OK && medea_has_profile(selection->runs) && !has_times(selection))
        status = medea_fail(err, MEDEA_ERR_DATA,
                            "the runs have no metric called time, which a series needs; `scaling` "
                            "and `compare` take their other metrics");
    if (status == MEDEA_OK && !grid.has_scale && !options->choose && grid.factors->numbers)
        medea_warn(result,
                   "no parameter is known to count processors, so there is no speedup; if %s does, "
                   "give --over %s",
                   grid.factors->name, grid.factors->name);
    if (status == MEDEA_OK)
        status = analyse_grid(&grid, options, false, result, err);
    medea_grid_release(&grid);
    return status;
}

/* Then no configuration is an alternative to another, and the question is how time grows. */
static bool varies_only_sizes(const medea_grid *grid)
{
    for (size_t i = 0; i < grid->factor_count; i++)
        if (!grid->factors[i].numbers)
            return false;
    return !grid->has_scale;
}

medea_status medea_compare_all(const medea_selection *selection,
                               const medea_compare_options *options, medea_result *result,
                               medea_error *err)
{
    enum { LEAST_HISTORY = 8 }; /* fewer results are easier to read side by side */
    if (selection->side_count < 2 && selection->run_count >= LEAST_HISTORY &&
        medea_are_benchmark_runs(selection->runs, selection->run_count))
        return medea_report_benchmark_history(selection->runs, selection->run_count, result, err);
    medea_grid grid = {0};
    medea_status status = check_kinds(selection, err);
    const medea_selection complete = medea_selection_of_complete(selection, result);
    const bool is_pair = complete.run_count == 2;
    if (status == MEDEA_OK && medea_has_profile(selection->runs))
        status = medea_grid_arrange(complete.runs, complete.run_count, options->over,
                                    is_pair ? NULL : result, &grid, err);
    const bool is_series =
        status == MEDEA_OK && grid.factor_count > 0 && (grid.has_scale || !is_pair);
    if (is_series && !has_times(selection)) {
        status = analyse_counts(selection, &grid, options, result, err);
    } else if (is_series) {
        status = analyse_grid(&grid, options, true, result, err);
        if (status == MEDEA_OK)
            status = medea_report_predictions(selection->runs, selection->run_count,
                                              varies_only_sizes(&grid), result, err);
    } else if (status == MEDEA_OK) {
        medea_selection each = complete; /* one RUN alone gives no sides, so its runs are */
        medea_side *sides = medea_pool_take(&grid.pool, each.run_count, sizeof *sides);
        for (size_t i = 0; sides && selection->side_count < 2 && i < each.run_count; i++) {
            sides[i] = (medea_side){each.runs[i].run->name, i, 1};
            each.sides = sides;
            each.side_count = i + 1;
        }
        medea_result_section(result, "totals", "Totals");
        status = sides ? compare_sides(&each, options, result, err) : medea_fail_memory(err);
    }
    medea_grid_release(&grid);
    return status;
}
