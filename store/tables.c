#include "store/tables.h"
#include "store/internal.h"
#include <string.h>

typedef enum { FREE, IMPORTED, SAVED, RESULT, OTHER } table_role;
static const char *const role_names[] = {
    [IMPORTED] = "imported", [SAVED] = "saved", [RESULT] = "result"};

static medea_status find_role(medea_store *store, const char *name, table_role *out,
                              medea_error *err)
{
    int64_t role = OTHER;
    medea_status status = MEDEA_OK;
    if (!medea_guard_reserves(store, name))
        status = medea_store_integer(
            store, &role, err,
            "SELECT CASE t.role WHEN 'imported' THEN %d WHEN 'saved' THEN %d WHEN 'result' THEN %d "
            "ELSE %d END FROM main.sqlite_schema s LEFT JOIN medea_tables t ON t.name = s.name "
            "WHERE s.name = %Q COLLATE NOCASE",
            IMPORTED, SAVED, RESULT, OTHER, name);
    *out = (table_role)role;
    return status;
}

medea_status medea_tables_forget_dropped(medea_store *store, medea_error *err)
{
    return medea_store_script(
        store,
        "DELETE FROM medea_tables WHERE name NOT IN (SELECT name FROM main.sqlite_schema);"
        "DELETE FROM medea_units WHERE table_name NOT IN (SELECT name FROM main.sqlite_schema);"
        "DELETE FROM medea_results WHERE table_name NOT IN (SELECT name FROM main.sqlite_schema)",
        err);
}

static medea_status drop_table(medea_store *store, const char *name, medea_error *err)
{
    return medea_store_scriptf(
        store, err,
        "DROP TABLE IF EXISTS main.\"%w\"; DELETE FROM medea_results WHERE table_name = %Q AND "
        "EXISTS (SELECT * FROM medea_tables WHERE name = %Q AND role = 'result');"
        "DELETE FROM medea_tables WHERE name = %Q; DELETE FROM medea_units WHERE table_name = %Q",
        name, name, name, name, name);
}

/* A table to be made. */
typedef struct {
    const char *name;
    table_role role;
    const medea_table *rows;
    const char **column_names;
    medea_text sql;
    medea_pool pool;
} table_plan;

static medea_status make_plan(medea_store *store, table_plan *plan, medea_error *err)
{
    const medea_table *rows = plan->rows;
    if (rows->failed)
        return medea_fail_memory(err);
    const size_t limit = (size_t)sqlite3_limit(store->db, SQLITE_LIMIT_COLUMN, -1);
    if (rows->column_count == 0 || rows->column_count > limit)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "cannot store %s: it has %zu columns, and a table holds 1 to %zu",
                          plan->name, rows->column_count, limit);
    const bool by_run = plan->role == RESULT;
    plan->column_names = medea_sql_column_names(&plan->pool, rows, by_run ? "run" : NULL);
    medea_text_add(&plan->sql, "CREATE TABLE ");
    medea_text_add_quoted(&plan->sql, plan->name, '"');
    medea_text_add(&plan->sql, by_run ? " (run TEXT, " : " (");
    for (size_t i = 0; !plan->pool.failed && i < rows->column_count; i++) {
        medea_text_add_quoted(&plan->sql, plan->column_names[i], '"');
        medea_text_format(&plan->sql, " %s%s", medea_sql_type(rows->columns[i].type),
                          i + 1 < rows->column_count ? ", " : ") STRICT");
    }
    return plan->pool.failed || plan->sql.failed ? medea_fail_memory(err) : MEDEA_OK;
}

static void release_plan(table_plan *plan)
{
    medea_text_release(&plan->sql);
    medea_pool_release(&plan->pool);
}

static medea_status create_table(medea_store *store, const table_plan *plan, medea_error *err)
{
    medea_status status =
        medea_store_scriptf(store, err,
                            "%s; INSERT OR REPLACE INTO medea_tables VALUES (%Q, %Q);"
                            "DELETE FROM medea_units WHERE table_name = %Q",
                            plan->sql.data, plan->name, role_names[plan->role], plan->name);
    for (size_t i = 0; status == MEDEA_OK && i < plan->rows->column_count; i++) {
        const medea_unit unit = plan->rows->columns[i].unit;
        if (unit != MEDEA_UNIT_NONE)
            status = medea_store_scriptf(store, err, "INSERT INTO medea_units VALUES (%Q, %Q, %Q)",
                                         plan->name, plan->column_names[i], medea_unit_name(unit));
    }
    if (status == MEDEA_OK && plan->role == RESULT)
        status = medea_store_scriptf(store, err, "CREATE INDEX \"medea_by_run_%w\" ON \"%w\" (run)",
                                     plan->name, plan->name);
    return status;
}

static medea_status store_table(medea_store *store, const char *name, table_role role,
                                const medea_table *rows, medea_error *err)
{
    table_plan plan = {.name = name, .role = role, .rows = rows};
    medea_status status = make_plan(store, &plan, err);
    if (status == MEDEA_OK)
        status = create_table(store, &plan, err);
    if (status == MEDEA_OK)
        status = medea_store_insert(store, name, NULL, rows, err);
    release_plan(&plan);
    return status;
}

medea_status medea_tables_import(medea_store *store, medea_run *run, const medea_table *rows,
                                 const char **name, medea_error *err)
{
    /* No suffix frees a name that starts like medea's or SQLite's own. */
    const char *stem = run->name;
    if (medea_guard_reserves(store, medea_pool_format(&run->pool, "%s_2", stem)))
        stem = medea_pool_format(&run->pool, "table_%s", stem);
    *name = stem;
    for (int number = 2; !run->pool.failed; number++) {
        table_role role;
        const medea_status status = find_role(store, *name, &role, err);
        if (status != MEDEA_OK)
            return status;
        if (role == FREE)
            return store_table(store, *name, IMPORTED, rows, err);
        *name = medea_pool_format(&run->pool, "%s_%d", stem, number);
    }
    return medea_fail_memory(err);
}

static medea_status replace_saved(medea_store *store, const char *name, const medea_table *table,
                                  medea_error *err)
{
    table_role role;
    medea_status status = find_role(store, name, &role, err);
    if (status != MEDEA_OK)
        return status;
    if (role != FREE && role != SAVED)
        return medea_fail(err, MEDEA_ERR_STORE,
                          "cannot save as %s: the name is taken by %s; choose another", name,
                          role == IMPORTED ? "an imported table"
                                           : "a table or view that was not saved before");
    if (role == SAVED)
        status = drop_table(store, name, err);
    return status == MEDEA_OK ? store_table(store, name, SAVED, table, err) : status;
}

medea_status medea_store_save(medea_store *store, const char *name, medea_rows *rows,
                              medea_error *err)
{
    if (!*name)
        return medea_fail(err, MEDEA_ERR_USAGE, "a saved table needs a name");
    /* All rows are read first: they settle the columns' types, and may come from the old table. */
    medea_table *table = NULL;
    medea_status status = medea_rows_collect(rows, &table, err);
    if (status == MEDEA_OK)
        status = medea_store_begin(store, err);
    if (status == MEDEA_OK)
        status = medea_store_end(store, replace_saved(store, name, table, err), err);
    medea_table_destroy(table);
    return status;
}

/* Results can be computed again, so a table of them that has other columns is started afresh. */
static medea_status replace_result(medea_store *store, const medea_run *run, const table_plan *plan,
                                   medea_error *err)
{
    table_role role;
    int64_t fits = 0;
    medea_status status = find_role(store, plan->name, &role, err);
    if (status != MEDEA_OK || (role != FREE && role != RESULT))
        return status;
    status = medea_store_integer(store, &fits, err, "SELECT 1 FROM sqlite_schema WHERE sql = %Q",
                                 plan->sql.data);
    if (status == MEDEA_OK && !fits)
        status = drop_table(store, plan->name, err);
    if (status == MEDEA_OK && !fits)
        status = create_table(store, plan, err);
    if (status == MEDEA_OK)
        status = medea_store_scriptf(store, err,
                                     "DELETE FROM main.\"%w\" WHERE run = %Q;"
                                     "INSERT OR REPLACE INTO medea_results VALUES (%lld, %Q)",
                                     plan->name, run->name, (long long)run->id, plan->name);
    const medea_value run_name = medea_string(run->name);
    return status == MEDEA_OK ? medea_store_insert(store, plan->name, &run_name, plan->rows, err)
                              : status;
}

static medea_status save_result(medea_store *store, const medea_run *run, const medea_table *table,
                                medea_error *err)
{
    if (!table || table->failed)
        return medea_fail_memory(err);
    table_plan plan = {.name = table->name, .role = RESULT, .rows = table};
    medea_status status = make_plan(store, &plan, err);
    if (status == MEDEA_OK)
        status = replace_result(store, run, &plan, err);
    release_plan(&plan);
    return status;
}

medea_status medea_store_save_results(medea_store *store, const medea_run *run,
                                      medea_table *const *tables, size_t count, medea_error *err)
{
    if (run->window || sqlite3_db_readonly(store->db, "main"))
        return MEDEA_OK;
    store->read_only_seen = false;
    medea_status status = medea_store_begin(store, err);
    const bool has_begun = status == MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && i < count; i++)
        status = save_result(store, run, tables[i], err);
    if (has_begun)
        status = medea_store_end(store, status, err);
    return store->read_only_seen ? MEDEA_OK : status; /* a read-only folder shows only now */
}

medea_status medea_store_load_result(medea_store *store, const medea_run *run, const char *name,
                                     medea_table **out, medea_error *err)
{
    int64_t saved = 0;
    medea_status status = medea_store_integer(
        store, &saved, err, "SELECT 1 FROM medea_results WHERE run_id = %lld AND table_name = %Q",
        (long long)run->id, name);
    if (status == MEDEA_OK)
        *out = NULL;
    if (status != MEDEA_OK || !saved || run->window)
        return status;
    char *sql = sqlite3_mprintf("SELECT * FROM main.\"%w\" WHERE run = %Q ORDER BY _rowid_", name,
                                run->name);
    medea_table *table = NULL;
    status = sql ? medea_store_execute(store, sql, NULL, 0, &table, err) : medea_fail_memory(err);
    sqlite3_free(sql);
    if (status != MEDEA_OK)
        return status;
    medea_table without_run = *table;
    without_run.name = name;
    without_run.columns++;
    without_run.column_count--;
    medea_rows *rows = medea_rows_open(&without_run);
    status = rows ? medea_rows_collect(rows, out, err) : medea_fail_memory(err);
    medea_rows_close(rows);
    medea_table_destroy(table);
    return status;
}

medea_status medea_tables_remove_run(medea_store *store, int64_t run_id, medea_error *err)
{
    medea_table *tables = NULL;
    medea_status status = medea_store_execute(
        store,
        "SELECT table_name, 1 FROM medea_runs WHERE id = ?1 AND table_name NOT NULL UNION ALL "
        "SELECT table_name, 0 FROM medea_results WHERE run_id = ?1 "
        "AND table_name IN (SELECT name FROM main.sqlite_schema)",
        (medea_value[]){medea_integer(run_id)}, 1, &tables, err);
    for (size_t row = 0; status == MEDEA_OK && row < tables->row_count; row++) {
        medea_label buffer;
        const char *name = medea_value_text(medea_column_value(&tables->columns[0], row), &buffer);
        status = medea_column_number(&tables->columns[1], row) == 1
                     ? drop_table(store, name, err)
                     : medea_store_scriptf(store, err,
                                           "DELETE FROM main.\"%w\" WHERE run = "
                                           "(SELECT name FROM medea_runs WHERE id = %lld)",
                                           name, (long long)run_id);
    }
    medea_table_destroy(tables);
    return status;
}

medea_status medea_tables_remove(medea_store *store, const char *name, medea_error *err)
{
    table_role role;
    const medea_status status = find_role(store, name, &role, err);
    if (status != MEDEA_OK)
        return status;
    if (role == SAVED || role == RESULT)
        return drop_table(store, name, err);
    return medea_fail(err, MEDEA_ERR_DATA, "%s has no run or saved table called '%s'%s",
                      store->path, name,
                      role == IMPORTED ? "; to drop that imported table, remove its run" : "");
}

static medea_status list_columns(medea_store *store, const char *name, medea_table *catalogue)
{
    medea_table *columns = NULL;
    const medea_status status =
        medea_store_execute(store, "SELECT name FROM pragma_table_info(?1)",
                            (medea_value[]){medea_string(name)}, 1, &columns, NULL);
    for (size_t row = 0; status == MEDEA_OK && row < columns->row_count; row++)
        MEDEA_ROW(catalogue, medea_string(name), medea_column_value(&columns->columns[0], row));
    medea_table_destroy(columns);
    return status;
}

medea_status medea_store_catalogue(medea_store *store, medea_table **out, medea_error *err)
{
    medea_table *tables = NULL;
    const medea_status status = medea_store_execute(
        store,
        "SELECT name FROM main.sqlite_schema WHERE type IN ('table', 'view') "
        "AND name NOT GLOB 'medea_*' AND name NOT GLOB 'sqlite_*' ORDER BY name",
        NULL, 0, &tables, err);
    if (status != MEDEA_OK)
        return status;
    medea_table *catalogue = medea_table_create("catalogue", "name:text column:text");
    const medea_names *groups[] = {&tables->columns[0].words, &store->virtual_tables};
    bool failed = false;
    for (size_t group = 0; group < MEDEA_COUNT(groups); group++)
        for (size_t i = 0; i < groups[group]->count; i++) /* a broken view is just left out */
            failed |= list_columns(store, groups[group]->strings[i], catalogue) == MEDEA_ERR_NOMEM;
    medea_table_destroy(tables);
    if (failed || !catalogue || catalogue->failed) {
        medea_table_destroy(catalogue);
        return medea_fail_memory(err);
    }
    *out = catalogue;
    return MEDEA_OK;
}
