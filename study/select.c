/* Resolving several RUNs, and choosing among them by parameter. */
#include "analysis/series/parameters.h"
#include "study/compare.h"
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
    if (where)
        status = keep_matching(study, where, added, &count, err);
    if (status == MEDEA_OK && count > 0) {
        self->sides[self->side_count++] = (medea_side){name, self->run_count, count};
        self->run_count += count;
    }
    return status;
}

medea_status medea_study_select(medea_study *study, const char *const *texts, size_t count,
                                const char *where, const medea_read_options *read,
                                medea_result *result, medea_selection *out, medea_error *err)
{
    out->sides = medea_pool_take(&out->pool, count, sizeof *out->sides);
    medea_status status = out->sides ? MEDEA_OK : medea_fail_memory(err);
    for (size_t i = 0; status == MEDEA_OK && i < count; i++)
        status = add_side(study, texts[i], where, read, result, out, err);
    if (status == MEDEA_OK && out->run_count == 0)
        status = medea_fail(err, MEDEA_ERR_DATA, "no run meets the condition %s", where);
    return status;
}

void medea_selection_release(medea_selection *selection)
{
    free(selection->runs);
    medea_pool_release(&selection->pool);
    *selection = (medea_selection){0};
}
