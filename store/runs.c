#include "store/runs.h"
#include "store/definitions.h"
#include "store/internal.h"
#include "store/parts.h"
#include "store/shared_run.h"
#include "store/tables.h"

medea_status medea_store_list_runs(medea_store *store, medea_table **out, medea_error *err)
{
    medea_table *runs = NULL;
    const medea_status status = medea_store_execute(
        store,
        /* The casts are for a forged store, whose cells need not have their columns' types. */
        "SELECT CAST(name AS TEXT) AS name, ifnull(CAST(format AS TEXT), '') AS format, "
        "  ifnull(CAST(kind AS TEXT), '') AS kind, events, rows, locations, seconds, "
        "  coalesce((SELECT group_concat(f.name || '=' || f.value, ' ') FROM medea_facts f "
        "            WHERE f.run_id = r.id AND f.is_parameter = 1), '') AS parameters, "
        "  CAST(table_name AS TEXT) AS table_name "
        "FROM medea_runs r WHERE name NOT NULL ORDER BY id",
        NULL, 0, &runs, err);
    if (status == MEDEA_OK) {
        runs->name = "runs";
        *out = runs;
    }
    return status;
}

medea_status medea_store_load_run(medea_store *store, const char *name, medea_run **out,
                                  medea_error *err)
{
    medea_table *found = NULL;
    medea_run *run = NULL;
    medea_status status =
        medea_store_execute(store, "SELECT id, format FROM medea_runs WHERE name = ?1",
                            (medea_value[]){medea_string(name)}, 1, &found, err);
    if (status == MEDEA_OK && found->row_count > 0 && !(run = medea_run_create()))
        status = medea_fail_memory(err);
    if (run) {
        medea_label buffer;
        run->id = medea_column_value(&found->columns[0], 0).integer;
        run->name = medea_pool_text(&run->pool, name);
        run->format = medea_pool_text(
            &run->pool, medea_value_text(medea_column_value(&found->columns[1], 0), &buffer));
        status = medea_definitions_load(store, run, err);
    }
    medea_table_destroy(found);
    if (status == MEDEA_OK)
        *out = run;
    else
        medea_run_destroy(run);
    return status;
}

static medea_status remove_run(medea_store *store, long long id, medea_error *err)
{
    static const char *const stretched[] = {"medea_jobs", "medea_samples"};
    static const char *const keyed[] = {
        "medea_thread_usage", "medea_line_samples", "medea_stretches", "medea_results",
        "medea_blobs",        "medea_profile",      "medea_metrics",   "medea_communicators",
        "medea_callpaths",    "medea_sites",        "medea_regions",   "medea_repairs",
        "medea_locations",    "medea_facts"};
    medea_status status = medea_parts_give_up(store, id, err);
    if (status == MEDEA_OK)
        status = medea_tables_remove_run(store, id, err);
    for (size_t i = 0; status == MEDEA_OK && i < MEDEA_COUNT(stretched); i++)
        status = medea_store_scriptf(
            store, err,
            "WITH s AS (SELECT * FROM medea_stretches WHERE run_id = %lld AND table_name = %Q) "
            "DELETE FROM %s WHERE id BETWEEN (SELECT first_row FROM s) AND (SELECT last_row FROM "
            "s)",
            id, stretched[i], stretched[i]);
    for (size_t i = 0; status == MEDEA_OK && i < MEDEA_COUNT(keyed); i++)
        status =
            medea_store_scriptf(store, err, "DELETE FROM %s WHERE run_id = %lld", keyed[i], id);
    if (status == MEDEA_OK)
        status = medea_store_scriptf(store, err, "DELETE FROM medea_runs WHERE id = %lld", id);
    medea_shared_runs_forget(store);
    return status;
}

medea_status medea_store_remove(medea_store *store, const char *name, medea_error *err)
{
    medea_status status = medea_store_begin(store, err);
    if (status != MEDEA_OK)
        return status;
    int64_t id = 0;
    status =
        medea_store_integer(store, &id, err, "SELECT id FROM medea_runs WHERE name = %Q", name);
    if (status == MEDEA_OK)
        status = id ? remove_run(store, id, err) : medea_tables_remove(store, name, err);
    return medea_store_end(store, status, err);
}
