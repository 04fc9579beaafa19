/* Resolving several RUNs, and choosing among them by parameter. */
#include "analysis/series/parameters.h"
#include "base/text.h"
#include "study/benchmarks.h"
#include "study/internal.h"
#include <stdlib.h>

/* Keeps those of runs[0..*count) that meet the condition. */
static medea_status keep_matching(medea_study *study, const char *where, medea_stored_run *runs,
                                  size_t *count, medea_error *err)
{
    medea_table *table = medea_parameter_table(runs, *count);
    const size_t named = table ? table->column_count : 0;
    if (table && !medea_table_find(table, "run") &&
        medea_table_add_column(table, "run", MEDEA_TEXT, MEDEA_UNIT_NONE))
        for (size_t i = 0; i < *count; i++)
            medea_table_set(table, i, named, medea_string(runs[i].run->name));
    size_t *rows = NULL;
    const medea_status status =
        !table || table->failed ? medea_fail_memory(err)
                                : medea_study_matching_rows(study, table, where, &rows, count, err);
    for (size_t i = 0; status == MEDEA_OK && i < *count; i++)
        runs[i] = runs[rows[i]];
    medea_table_destroy(table);
    return status;
}

static medea_status add_side(medea_study *study, const char *text, const char *where,
                             const medea_read_options *read, medea_result *result,
                             medea_selection *self, medea_error *err)
{
    const medea_stored_run *runs = NULL;
    size_t count = 0;
    medea_status status = medea_study_runs(study, text, read, result, &runs, &count, err);
    if (status != MEDEA_OK)
        return status;
    if (!medea_reserve(self->runs, self->run_capacity, self->run_count + count) || !self->runs)
        return medea_fail_memory(err);
    medea_stored_run *added = memcpy(self->runs + self->run_count, runs, count * sizeof *runs);
    const char *name = count == 1 ? runs->run->name : text;
    if (where && !(self->benchmarks && medea_are_benchmark_runs(runs, count)))
        status = keep_matching(study, where, added, &count, err);
    if (status == MEDEA_OK && count > 0) {
        self->sides[self->side_count++] = (medea_side){name, self->run_count, count};
        self->run_count += count;
    }
    return status;
}

static medea_status take_points(medea_study *study, const char *where, medea_result *result,
                                medea_selection *self, medea_error *err)
{
    const medea_stored_run *runs = self->runs;
    size_t count = self->run_count;
    const medea_status status =
        medea_benchmark_points(study, self->benchmarks, where, result, &runs, &count, err);
    if (status != MEDEA_OK)
        return status;
    if (!medea_reserve(self->runs, self->run_capacity, count) || !self->runs)
        return medea_fail_memory(err);
    memcpy(self->runs, runs, count * sizeof *runs);
    self->run_count = self->sides->count = count;
    self->side_count = 1;
    return MEDEA_OK;
}

medea_status medea_study_select(medea_study *study, const char *const *texts, size_t count,
                                const char *where, const medea_read_options *read,
                                medea_result *result, medea_selection *out, medea_error *err)
{
    out->sides = medea_pool_take(&out->pool, count, sizeof *out->sides);
    medea_status status = out->sides ? MEDEA_OK : medea_fail_memory(err);
    for (size_t i = 0; status == MEDEA_OK && i < count; i++)
        status = add_side(study, texts[i], where, read, result, out, err);
    if (status == MEDEA_OK && out->benchmarks &&
        medea_are_benchmark_runs(out->runs, out->run_count))
        status = take_points(study, where, result, out, err);
    if (status == MEDEA_OK && out->run_count == 0)
        status = medea_fail(err, MEDEA_ERR_DATA, "no run meets the condition %s", where);
    return status;
}

static bool is_complete(const medea_stored_run *stored)
{
    return !medea_facts_find(&stored->run->metadata, "incomplete_repetition");
}

static void add_complete(const medea_selection *all, medea_side side, medea_selection *kept)
{
    const medea_stored_run *runs = all->runs + side.first;
    bool has_complete = false;
    for (size_t i = 0; i < side.count; i++)
        has_complete |= is_complete(&runs[i]);
    const size_t first = kept->run_count;
    for (size_t i = 0; i < side.count; i++)
        if (!has_complete || is_complete(&runs[i]))
            kept->runs[kept->run_count++] = runs[i];
    if (side.name)
        kept->sides[kept->side_count++] = (medea_side){side.name, first, kept->run_count - first};
}

medea_selection medea_selection_of_complete(const medea_selection *all, medea_result *result)
{
    medea_selection kept = {
        .runs = medea_pool_take(&result->pool, all->run_count, sizeof *kept.runs),
        .sides = medea_pool_take(&result->pool, all->side_count, sizeof *kept.sides)};
    if (!kept.runs || !kept.sides)
        return *all;
    if (all->side_count == 0)
        add_complete(all, (medea_side){.count = all->run_count}, &kept);
    for (size_t side = 0; side < all->side_count; side++)
        add_complete(all, all->sides[side], &kept);
    const size_t dropped = all->run_count - kept.run_count;
    if (dropped > 0)
        medea_warn(result,
                   "the totals leave out %zu repetition%s in which some regions have no value",
                   dropped, medea_plural(dropped));
    return kept;
}

void medea_selection_release(medea_selection *selection)
{
    free(selection->runs);
    medea_pool_release(&selection->pool);
    *selection = (medea_selection){0};
}
