#include "study/manage.h"
#include "base/text.h"
#include "store/runs.h"
#include "study/internal.h"
#include "study/sql_dates.h"
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* The listing of the runs that are among `names`, if given, and match `pattern`, if given. */
static medea_status list_runs(medea_store *store, const medea_names *names, const char *pattern,
                              medea_table **out, medea_error *err)
{
    medea_table *listing = NULL;
    const medea_status status = medea_store_list_runs(store, &listing, err);
    if (status != MEDEA_OK)
        return status;
    const medea_column *column = medea_table_find(listing, "name");
    const bool exact =
        pattern && medea_names_find(&column->words, pattern, strlen(pattern)) != MEDEA_NONE;
    size_t *rows = calloc(listing->row_count + 1, sizeof *rows), count = 0;
    for (size_t row = 0; rows && row < listing->row_count; row++) {
        const char *name = medea_column_value(column, row).text;
        if ((!names || medea_names_find(names, name, strlen(name)) != MEDEA_NONE) &&
            (!pattern || (exact ? strcmp(pattern, name) : fnmatch(pattern, name, 0)) == 0))
            rows[count++] = row;
    }
    *out = rows ? medea_table_select(listing, rows, count) : NULL;
    free(rows);
    medea_table_destroy(listing);
    return *out ? MEDEA_OK : medea_fail_memory(err);
}

medea_status medea_study_import(medea_study *study, const medea_import *import,
                                medea_result *result, medea_error *err)
{
    medea_store *store = NULL;
    medea_table *listing = NULL;
    medea_intake intake = {0};
    medea_status status = medea_study_store(study, MEDEA_STORE_CREATE, &store, err);
    if (status == MEDEA_OK)
        status = medea_intake_read(&intake, store, import, result, err);
    if (status == MEDEA_OK)
        status = list_runs(store, &intake.names, NULL, &listing, err);
    if (status == MEDEA_OK) {
        medea_finding(result, "Imported %zu run%s into %s.", intake.names.count,
                      medea_plural(intake.names.count), study->path);
        medea_result_adopt_table(result, "runs", "Runs", MEDEA_SHOW_HEAD, listing);
    }
    medea_intake_release(&intake);
    return status;
}

/* Without a store, questions about it are put to an empty one. */
static medea_status store_or_empty(medea_study *study, medea_result *result, medea_store **out,
                                   medea_error *err)
{
    if (medea_study_has_store(study))
        return medea_study_store(study, MEDEA_STORE_EXISTING, out, err);
    medea_warn(result, "there is no store at %s yet; `import` makes one", study->path);
    return medea_study_store(study, MEDEA_STORE_TEMPORARY, out, err);
}

medea_status medea_study_list(medea_study *study, const char *pattern, medea_result *result,
                              medea_error *err)
{
    medea_store *store = NULL;
    medea_table *listing = NULL;
    medea_status status = store_or_empty(study, result, &store, err);
    if (status == MEDEA_OK)
        status = list_runs(store, NULL, pattern, &listing, err);
    if (status == MEDEA_OK)
        medea_result_adopt_table(result, "runs", "Runs", MEDEA_SHOW_ALL, listing);
    return status;
}

/* Adds the runs that `pattern` stands for to `removed`, or else itself: a saved table, or an error.
 */
static void find_matching(const medea_names *runs, const char *pattern, medea_names *removed)
{
    const bool is_glob = medea_names_find(runs, pattern, strlen(pattern)) == MEDEA_NONE;
    bool found = false;
    for (size_t i = 0; is_glob && i < runs->count; i++) {
        if (fnmatch(pattern, runs->strings[i], 0) != 0)
            continue;
        removed->pool.failed |=
            medea_names_add(removed, runs->strings[i], strlen(runs->strings[i])) == MEDEA_NONE;
        found = true;
    }
    removed->pool.failed |=
        !found && medea_names_add(removed, pattern, strlen(pattern)) == MEDEA_NONE;
}

static medea_status remove_matching(medea_store *store, const char *const *patterns, size_t count,
                                    medea_table *removed, medea_error *err)
{
    medea_table *listing = NULL;
    medea_names names = {0};
    medea_status status = medea_store_list_runs(store, &listing, err);
    for (size_t i = 0; status == MEDEA_OK && i < count; i++)
        find_matching(&medea_table_find(listing, "name")->words, patterns[i], &names);
    if (names.pool.failed)
        status = medea_fail_memory(err);
    /* The newest first: dropping an older table makes SQLite move the newest into its place. */
    for (size_t i = names.count; status == MEDEA_OK && i-- > 0;)
        status = medea_store_remove(store, names.strings[i], err);
    for (size_t i = 0; i < names.count; i++)
        MEDEA_ROW(removed, medea_string(names.strings[i]));
    medea_names_release(&names);
    medea_table_destroy(listing);
    return status;
}

medea_status medea_study_remove(medea_study *study, const char *const *names, size_t count,
                                medea_result *result, medea_error *err)
{
    medea_store *store = NULL;
    medea_status status = medea_study_store(study, MEDEA_STORE_EXISTING, &store, err);
    if (status == MEDEA_OK)
        status = medea_store_begin(store, err);
    if (status != MEDEA_OK)
        return status;
    medea_table *removed =
        medea_result_table(result, "removed", "Removed", MEDEA_SHOW_ALL, "removed:text");
    return medea_store_end(store, remove_matching(store, names, count, removed, err), err);
}

medea_status medea_study_sql(medea_study *study, const char *sql, const medea_import *inputs,
                             medea_result *result, medea_error *err)
{
    medea_store *store = NULL;
    medea_rows *rows = NULL;
    medea_intake intake = {.renames = true};
    medea_status status = inputs->path_count
                              ? medea_study_store(study, MEDEA_STORE_TEMPORARY, &store, err)
                              : store_or_empty(study, result, &store, err);
    if (status == MEDEA_OK && inputs->path_count)
        status = medea_intake_read(&intake, store, inputs, result, err);
    /* A change to the empty stand-in would seem to succeed, and be lost. */
    const bool read_only = store == study->temporary && !inputs->path_count;
    medea_text dated = {0};
    if (status == MEDEA_OK)
        status =
            medea_sql_with_dates(sql, (medea_sql_context){store, NULL, &inputs->read}, &dated, err);
    if (status == MEDEA_OK)
        status = medea_store_query(store, medea_text_string(&dated), read_only, &rows, err);
    medea_text_release(&dated);
    if (status == MEDEA_OK)
        medea_result_adopt_rows(result, "rows", NULL, MEDEA_SHOW_EXACT, rows);
    medea_intake_release(&intake);
    return status;
}

medea_status medea_study_save(medea_study *study, const char *name, medea_item *item,
                              medea_error *err)
{
    medea_store *store = NULL;
    medea_status status = medea_study_store(study, MEDEA_STORE_CREATE, &store, err);
    /* SQLite cannot replace a table while a query is open, so that is read to its end first. */
    if (status == MEDEA_OK)
        status = medea_item_collect(item, err);
    if (status != MEDEA_OK)
        return status;
    medea_rows *rows = medea_item_rows(item);
    status = rows ? medea_store_save(store, name, rows, err) : medea_fail_memory(err);
    medea_rows_close(rows);
    return status;
}

medea_status medea_study_names(medea_study *study, medea_table **runs, medea_table **catalogue,
                               medea_error *err)
{
    medea_store *store = NULL;
    medea_table *listing = NULL;
    medea_status status = store_or_empty(study, NULL, &store, err);
    if (status == MEDEA_OK)
        status = medea_store_list_runs(store, &listing, err);
    if (status == MEDEA_OK)
        status = medea_store_catalogue(store, catalogue, err);
    if (status == MEDEA_OK)
        *runs = listing;
    else
        medea_table_destroy(listing);
    return status;
}
