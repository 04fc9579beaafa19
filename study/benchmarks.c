#include "study/benchmarks.h"
#include "analysis/benchmarks/report.h"
#include "analysis/dynamics/dynamics.h"
#include "base/outline.h"
#include "study/internal.h"
#include <stdlib.h>

/* A history is a table of results times benchmarks. */
enum { MOST_HISTORY_BENCHMARKS = 10000, MOST_HISTORY_CELLS = 20000000, TOLD_CHANGES = 5 };

bool medea_are_benchmark_runs(const medea_stored_run *runs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!medea_is_benchmark_run(runs[i].run))
            return false;
    return count > 0;
}

static medea_status add_result(medea_suite *suite, size_t side, const medea_stored_run *run,
                               const char *time, medea_error *err)
{
    medea_dataset data = {0};
    medea_timing_columns columns;
    medea_status status = medea_load_run_rows(run, NULL, &data, err);
    if (status == MEDEA_OK)
        status = medea_timing_columns_find(data.table, time, NULL, &columns, err);
    if (status == MEDEA_OK)
        medea_suite_add(suite, side, data.table, &columns, NULL);
    medea_dataset_release(&data);
    return status == MEDEA_OK && suite->pool.failed ? medea_fail_memory(err) : status;
}

medea_status medea_compare_benchmarks(const medea_selection *selection,
                                      const medea_compare_options *options, medea_result *result,
                                      medea_error *err)
{
    medea_suite suite = {.side_count = selection->side_count};
    const char **names = medea_pool_take(&suite.pool, suite.side_count, sizeof *names);
    medea_status status = names ? MEDEA_OK : medea_fail_memory(err);
    for (size_t i = 0; status == MEDEA_OK && i < suite.side_count; i++) {
        const medea_side *side = &selection->sides[i];
        names[i] = side->name;
        for (size_t run = side->first; status == MEDEA_OK && run < side->first + side->count; run++)
            status = add_result(&suite, i, &selection->runs[run], options->columns, err);
    }
    suite.sides = names;
    if (status == MEDEA_OK && medea_suite_pair_lone(&suite))
        medea_warn(result,
                   "each side has one benchmark, so they are compared although their names differ");
    if (status == MEDEA_OK)
        status = medea_suite_compare(&suite, options->has_gate ? options->gate_percent : NAN,
                                     result, err);
    medea_suite_release(&suite);
    return status;
}

static int compare_results(const void *left, const void *right, void *by_date)
{
    const medea_run *a = ((const medea_stored_run *)left)->run,
                    *b = ((const medea_stored_run *)right)->run;
    const double gap = *(const bool *)by_date ? medea_facts_number(&a->metadata, "date") -
                                                    medea_facts_number(&b->metadata, "date")
                                              : 0;
    return gap != 0 ? (gap > 0) - (gap < 0) : strverscmp(a->name, b->name);
}

/* `names` are those of the table's benchmarks, whose columns come after `result`. */
static medea_status add_history_row(medea_table *table, medea_names *names,
                                    const medea_stored_run *run, size_t result_count,
                                    medea_error *err)
{
    medea_suite suite = {.side_count = 1};
    medea_status status = add_result(&suite, 0, run, NULL, err);
    MEDEA_ROW(table, medea_string(run->run->name));
    for (size_t i = 0; status == MEDEA_OK && !table->failed && i < suite.names.count; i++) {
        const char *name = suite.names.strings[i];
        if (suite.timings[i].pooled.count == 0)
            continue;
        const uint32_t id = medea_names_add(names, name, strlen(name));
        table->failed |= id == MEDEA_NONE;
        if (names->count > MOST_HISTORY_BENCHMARKS ||
            names->count * result_count > MOST_HISTORY_CELLS)
            status = medea_fail(err, MEDEA_ERR_DATA,
                                "a history holds at most %d benchmarks, and %d times in all",
                                MOST_HISTORY_BENCHMARKS, MOST_HISTORY_CELLS);
        else if (id + 1 == table->column_count)
            medea_table_add_column(table, name, MEDEA_REAL, MEDEA_UNIT_SECONDS);
        if (status == MEDEA_OK && !table->failed)
            medea_table_set(table, table->row_count - 1, id + 1,
                            medea_real(suite.timings[i].pooled.mean));
    }
    medea_suite_release(&suite);
    return status == MEDEA_OK && table->failed ? medea_fail_memory(err) : status;
}

medea_status medea_benchmark_history(const medea_stored_run *runs, size_t count, medea_table **out,
                                     medea_error *err)
{
    medea_table *table = medea_table_create("results", "result:text");
    medea_stored_run *ordered =
        table ? medea_pool_copy(&table->pool, runs, count, sizeof *runs) : NULL;
    medea_status status = ordered ? MEDEA_OK : medea_fail_memory(err);
    medea_names names = {0};
    bool by_date = true;
    for (size_t i = 0; i < count; i++)
        by_date &= !isnan(medea_facts_number(&runs[i].run->metadata, "date"));
    if (ordered)
        qsort_r(ordered, count, sizeof *ordered, compare_results, &by_date);
    for (size_t i = 0; status == MEDEA_OK && i < count; i++)
        status = add_history_row(table, &names, &ordered[i], count, err);
    medea_names_release(&names);
    if (status == MEDEA_OK)
        *out = table;
    else
        medea_table_destroy(table);
    return status;
}

/* Adds the column `result`, with the name of the one that the column `index` numbers. */
static const medea_table *name_results(const medea_table *history, medea_result *result,
                                       const char *name, const char *index)
{
    const medea_item *item = medea_result_find(result, MEDEA_ITEM_TABLE, name);
    medea_table *table = item ? item->table : NULL;
    if (!table || !medea_table_add_column(table, "result", MEDEA_TEXT, MEDEA_UNIT_NONE))
        return NULL;
    for (size_t row = 0; row < table->row_count; row++) {
        const double at = medea_value_number(medea_table_value(table, index, row));
        if (at >= 0 && at < (double)history->row_count)
            medea_table_set(table, row, table->column_count - 1,
                            medea_column_value(history->columns, (size_t)at));
    }
    return table->failed ? NULL : table;
}

void medea_benchmark_history_explain(const medea_table *history, medea_result *result)
{
    name_results(history, result, "changes", "index");
    const medea_table *properties = name_results(history, result, "properties", "from");
    for (size_t row = 0, told = 0; properties && row < properties->row_count && told < TOLD_CHANGES;
         row++) {
        const double from = medea_value_number(medea_table_value(properties, "from", row));
        const char *name = medea_table_value(properties, "result", row).text;
        if (!name || from < 1 ||
            strcmp(medea_table_value(properties, "property", row).text, "step") != 0)
            continue;
        medea_lead(
            result, &(medea_lead_facts){0},
            "%s went from %s to %s with the result %s, which follows %s.",
            medea_table_value(properties, "series", row).text,
            medea_show_seconds(medea_value_number(medea_table_value(properties, "before", row))),
            medea_show_seconds(medea_value_number(medea_table_value(properties, "after", row))),
            name, medea_column_value(history->columns, (size_t)from - 1).text);
        told++;
    }
    medea_note(result,
               "Results count from 0, by their dates if each has one and else by name: %s to %s.",
               medea_column_value(history->columns, 0).text,
               medea_column_value(history->columns, history->row_count - 1).text);
}

static medea_status compare_ends(const medea_table *history, const medea_stored_run *runs,
                                 size_t count, medea_result *result, medea_error *err)
{
    medea_side ends[2] = {0};
    for (size_t i = 0; i < 2 * count; i++) {
        const char *name =
            medea_column_value(history->columns, i % 2 * (history->row_count - 1)).text;
        if (strcmp(runs[i / 2].run->name, name) == 0)
            ends[i % 2] = (medea_side){runs[i / 2].run->name, i / 2, 1};
    }
    const medea_selection pair = {(medea_stored_run *)runs, ends, count,
                                  .side_count = MEDEA_COUNT(ends)};
    return medea_compare_benchmarks(&pair, &(medea_compare_options){0}, result, err);
}

medea_status medea_report_benchmark_history(const medea_stored_run *runs, size_t count,
                                            medea_result *result, medea_error *err)
{
    medea_dataset data = {.noun = "result"};
    medea_outline outline = {.result = result};
    medea_status status = medea_benchmark_history(runs, count, &data.table, err);
    if (status == MEDEA_OK)
        status = medea_dataset_choose(&data, NULL, NULL, err);
    if (status == MEDEA_OK) {
        medea_result_title(result, "Benchmarks over time",
                           medea_pool_format(&result->pool, "%zu results", count));
        if (MEDEA_STEP(&outline, "dynamics", "Over time",
                       medea_dynamics_of_columns(&data, &(medea_dynamics_options){0}, result,
                                                 &outline.error)))
            medea_benchmark_history_explain(data.table, result);
        (void)MEDEA_STEP(&outline, "totals", "The last result against the first",
                         compare_ends(data.table, runs, count, result, &outline.error));
        status = medea_outline_finish(&outline, err);
    }
    medea_dataset_release(&data);
    return status;
}
