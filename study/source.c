/* Resolving a SOURCE. */
#include "analysis/components/components.h"
#include "base/text.h"
#include "store/runs.h"
#include "study/benchmarks.h"
#include "study/internal.h"
#include "study/sql_dates.h"
#include "trace/sql/tables.h"
#include <ctype.h>
#include <string.h>

/* A source on its way: a query on `store`, else rows, else a table. */
typedef struct {
    medea_store *store;
    medea_text query;
    medea_rows *rows;
    medea_table *table;
    const char *name, *noun;
    const medea_run *run;
    const medea_read_options *read;
    medea_stored_run trace; /* if the rows are of one trace */
} origin;

static void release_origin(origin *from)
{
    medea_text_release(&from->query);
    medea_rows_close(from->rows);
    medea_table_destroy(from->table);
}

static bool is_query(const char *text)
{
    text += strspn(text, " \t\r\n(");
    const char *const starts[] = {"select", "with", "values"};
    for (size_t i = 0; i < MEDEA_COUNT(starts); i++) {
        const size_t length = strlen(starts[i]);
        if (strncasecmp(text, starts[i], length) == 0 && text[length] &&
            strchr(" \t\r\n(*", text[length]))
            return true;
    }
    return false;
}

static const char *noun_for(const char *table)
{
    static const char *const nouns[][2] = {
        {"jobs", "job"},         {"visits", "visit"},   {"messages", "message"},
        {"barriers", "barrier"}, {"samples", "sample"}, {"collectives", "collective call"}};
    for (size_t i = 0; i < MEDEA_COUNT(nouns); i++)
        if (strcasecmp(table, nouns[i][0]) == 0)
            return nouns[i][1];
    return "row";
}

static void select_table(origin *from, medea_store *store, const char *table)
{
    from->store = store;
    from->noun = noun_for(table);
    medea_text_add(&from->query, "SELECT * FROM ");
    medea_text_add_quoted(&from->query, table, '"');
}

static medea_status has_table(medea_store *store, const char *name, bool *found, medea_error *err)
{
    medea_table *catalogue = NULL;
    const medea_status status = medea_store_catalogue(store, &catalogue, err);
    const medea_names *names = catalogue ? &medea_table_find(catalogue, "name")->words : NULL;
    *found = false;
    for (size_t i = 0; names && i < names->count; i++)
        *found |= strcasecmp(names->strings[i], name) == 0;
    medea_table_destroy(catalogue);
    return status;
}

static medea_status select_plain_table(origin *from, const medea_stored_run *run, medea_error *err)
{
    medea_table *listing = NULL;
    const medea_status status = medea_store_list_runs(run->store, &listing, err);
    for (size_t row = 0; status == MEDEA_OK && row < listing->row_count; row++)
        if (!strcmp(medea_table_value(listing, "name", row).text, run->run->name))
            select_table(from, run->store, medea_table_value(listing, "table_name", row).text);
    medea_table_destroy(listing);
    return status;
}

/* A row belongs to the part in which it begins. */
static medea_status keep_parts(origin *from, const char *table, const medea_stored_run *runs,
                               size_t count, medea_error *err)
{
    const char *time = medea_trace_table_time(table);
    if (!time)
        return medea_fail(
            err, MEDEA_ERR_USAGE,
            "the table %s is of whole runs, and does not go with --window or --iterations", table);
    for (size_t i = 0; i < count; i++) {
        const medea_span span = runs[i].run->window->span;
        medea_text_add(&from->query, " AND (run <> ");
        medea_text_add_quoted(&from->query, runs[i].run->name, '\'');
        medea_text_format(&from->query, " OR %s >= %lld / 1e9 AND %s < %lld / 1e9)", time,
                          (long long)span.start_ns, time, (long long)span.end_ns);
    }
    return MEDEA_OK;
}

static medea_status select_rows_of_runs(origin *from, const char *table,
                                        const medea_stored_run *runs, size_t count,
                                        medea_error *err)
{
    bool found;
    const medea_status status = has_table(runs->store, table, &found, err);
    if (status == MEDEA_OK && !found)
        return medea_fail(
            err, MEDEA_ERR_USAGE,
            "--from takes " MEDEA_GRANULARITIES ", or a table such as messages; not '%s'", table);
    select_table(from, runs->store, table);
    for (size_t i = 0; i < count; i++) {
        medea_text_add(&from->query, i ? ", " : " WHERE run IN (");
        medea_text_add_quoted(&from->query, runs[i].run->name, '\'');
    }
    medea_text_add(&from->query, ")");
    return status == MEDEA_OK && runs->run->window ? keep_parts(from, table, runs, count, err)
                                                   : status;
}

/* The components of several runs, in one table whose columns are those of any. */
static medea_status gather_components(origin *from, const medea_source *source,
                                      const medea_granularity *granularity,
                                      const medea_stored_run *runs, size_t count, medea_error *err)
{
    medea_status status = MEDEA_OK;
    from->table = medea_table_create("components", "");
    for (size_t i = 0; status == MEDEA_OK && i < count; i++) {
        medea_table *part = NULL;
        status = medea_components_load(&runs[i], granularity->name, source->rules, &part, err);
        if (status == MEDEA_OK)
            medea_table_extend(from->table, part);
        medea_table_destroy(part);
    }
    return status == MEDEA_OK && (!from->table || from->table->failed) ? medea_fail_memory(err)
                                                                       : status;
}

static medea_status open_runs(origin *from, const medea_source *source,
                              const medea_stored_run *runs, size_t count, medea_error *err)
{
    if (count == 1 && source->whole_run && medea_has_profile(runs)) {
        *source->whole_run = *runs;
        return MEDEA_OK;
    }
    const char *by =
        !source->from && medea_has_profile(runs) ? source->from_profiles : source->from;
    const medea_granularity *granularity =
        by ? medea_granularity_find(by) : medea_granularity_default(runs->kind);
    if (count == 1) {
        from->run = runs->run;
        from->name = runs->run->name;
        if (strcmp(runs->kind, "trace") == 0)
            from->trace = *runs;
    }
    if (!granularity && source->from)
        return select_rows_of_runs(from, source->from, runs, count, err);
    if (!granularity && count > 1 && medea_are_benchmark_runs(runs, count)) {
        from->noun = "result";
        return medea_benchmark_history(runs, count, &from->table, err);
    }
    if (!granularity && count > 1)
        return medea_fail(err, MEDEA_ERR_DATA, "%s stands for %zu tables; name one", source->text,
                          count);
    if (!granularity)
        return select_plain_table(from, runs, err);
    from->noun = granularity->noun;
    if (count > 1)
        return gather_components(from, source, granularity, runs, count, err);
    return medea_components_open(runs, granularity, source->rules, &from->rows, err);
}

/* A table or job log stays in memory: it need not pass through SQLite to be analysed. */
static medea_status open_file(origin *from, medea_study *study, const medea_source *source,
                              medea_result *result, medea_error *err)
{
    medea_intake intake = {.catches_tables = !source->from && medea_is_input(source->text)};
    const medea_stored_run *runs = NULL;
    size_t count = 0;
    medea_status status = medea_study_read_runs(study, source->text, &source->read, &intake, result,
                                                &runs, &count, err);
    if (status == MEDEA_OK && intake.table) {
        *from = (origin){.table = intake.table,
                         .name = runs->run->name,
                         .noun = intake.is_job_log ? "job" : "row",
                         .run = runs->run};
        intake.table = NULL;
    } else if (status == MEDEA_OK) {
        status = open_runs(from, source, runs, count, err);
    }
    medea_intake_release(&intake);
    return status;
}

static medea_status open_query(origin *from, medea_study *study, const char *sql, medea_error *err)
{
    size_t length = strlen(sql);
    while (sql[length - 1] == ';' || isspace((unsigned char)sql[length - 1]))
        length--;
    medea_text_add_bytes(&from->query, sql, length);
    from->name = "the query";
    return medea_study_store(
        study, medea_study_has_store(study) ? MEDEA_STORE_EXISTING : MEDEA_STORE_TEMPORARY,
        &from->store, err);
}

static medea_status refuse_part(const char *what, medea_error *err)
{
    return medea_fail(err, MEDEA_ERR_USAGE,
                      "--window and --iterations need a trace; choose the rows of %s with --where",
                      what);
}

static medea_status open_origin(origin *from, medea_study *study, const medea_source *source,
                                medea_result *result, medea_error *err)
{
    *from = (origin){.name = source->text, .noun = "row"};
    if (is_query(source->text) && !medea_is_input(source->text))
        return medea_part_is_chosen(&study->part) ? refuse_part("a query", err)
                                                  : open_query(from, study, source->text, err);
    const medea_stored_run *runs = NULL;
    size_t count = 0;
    medea_status status = medea_study_find_runs(study, source->text, result, &runs, &count, err);
    if (status != MEDEA_OK || count > 0)
        return status == MEDEA_OK ? open_runs(from, source, runs, count, err) : status;
    bool is_table = false;
    if (study->store && !source->from)
        status = has_table(study->store, source->text, &is_table, err);
    if (status != MEDEA_OK || !is_table)
        return status == MEDEA_OK ? open_file(from, study, source, result, err) : status;
    if (medea_part_is_chosen(&study->part))
        return refuse_part("a table", err);
    if (medea_is_input(source->text))
        medea_warn(result, "'%s' is taken as the store's table; write ./%s for the path",
                   source->text, source->text);
    select_table(from, study->store, source->text);
    return MEDEA_OK;
}

static medea_status run_query(origin *from, const char *where, medea_error *err)
{
    medea_text sql = {0}, dated = {0};
    /* For a bare condition on a log, SQLite builds an index and gives the rows out of order. */
    const bool is_log = from->noun && (!strcmp(from->noun, "job") || !strcmp(from->noun, "sample"));
    if (where)
        medea_text_format(&sql, "SELECT * FROM (%s\n) WHERE (%s\n)%s",
                          medea_text_string(&from->query), where, is_log ? " IS TRUE" : "");
    else
        medea_text_add(&sql, medea_text_string(&from->query));
    const medea_sql_context context = {from->store, from->run, from->read};
    medea_status status = sql.failed || from->query.failed
                              ? medea_fail_memory(err)
                              : medea_sql_with_dates(sql.data, context, &dated, err);
    if (status == MEDEA_OK)
        status = medea_store_query(from->store, dated.data, true, &from->rows, err);
    medea_text_release(&sql);
    medea_text_release(&dated);
    return status;
}

static medea_status collect(origin *from, medea_error *err)
{
    const medea_status status =
        from->rows ? medea_rows_collect(from->rows, &from->table, err) : MEDEA_OK;
    medea_rows_close(from->rows);
    from->rows = NULL;
    return status;
}

/* `kept` says what is known of the table's origin. */
static medea_status match_rows(origin kept, medea_study *study, medea_table *table,
                               const char *where, size_t **out, size_t *count, medea_error *err)
{
    medea_status status = medea_study_store(
        study, study->store ? MEDEA_STORE_EXISTING : MEDEA_STORE_TEMPORARY, &kept.store, err);
    if (status == MEDEA_OK)
        status = medea_store_lend(kept.store, "source", table, err);
    if (status != MEDEA_OK)
        return status;
    medea_text_format(&kept.query, "SELECT _rowid_ - 1 FROM temp.source WHERE (%s\n)", where);
    status = run_query(&kept, NULL, err);
    if (status == MEDEA_OK)
        status = collect(&kept, err);
    const medea_status returned = medea_store_lend(kept.store, "source", NULL, status ? NULL : err);
    status = status == MEDEA_OK ? returned : status;
    size_t *rows = status == MEDEA_OK
                       ? medea_pool_take(&table->pool, kept.table->row_count, sizeof *rows)
                       : NULL;
    if (status == MEDEA_OK && !rows)
        status = medea_fail_memory(err);
    for (size_t i = 0; status == MEDEA_OK && i < kept.table->row_count; i++) {
        const double row = medea_column_number(kept.table->columns, i);
        if (row >= (double)(i ? rows[i - 1] + 1 : 0) && row < (double)table->row_count)
            rows[i] = (size_t)row;
        else
            status = medea_fail(err, MEDEA_ERR_USAGE, "--where takes one condition");
    }
    if (status == MEDEA_OK) {
        *out = rows;
        *count = kept.table->row_count;
    }
    release_origin(&kept);
    return status;
}

medea_status medea_study_matching_rows(medea_study *study, medea_table *table, const char *where,
                                       size_t **out, size_t *count, medea_error *err)
{
    return match_rows((origin){0}, study, table, where, out, count, err);
}

static medea_status filter(origin *from, medea_study *study, const char *where, medea_error *err)
{
    size_t *rows = NULL, count = 0;
    const medea_status status = match_rows((origin){.run = from->run, .read = from->read}, study,
                                           from->table, where, &rows, &count, err);
    if (status != MEDEA_OK)
        return status;
    medea_table *all = from->table;
    from->table = medea_table_select(all, rows, count);
    medea_table_destroy(all);
    return from->table ? MEDEA_OK : medea_fail_memory(err);
}

/* Leaves `from` with rows or a table. */
static medea_status resolve(origin *from, medea_study *study, const medea_source *source,
                            medea_result *result, medea_error *err)
{
    medea_status status = open_origin(from, study, source, result, err);
    from->read = &source->read;
    if (status != MEDEA_OK || from->store)
        return status == MEDEA_OK ? run_query(from, source->where, err) : status;
    if (source->where)
        status = collect(from, err);
    return status == MEDEA_OK && source->where ? filter(from, study, source->where, err) : status;
}

/* Rows from SQL that all name one run, such as `jobs` with one log, can use its metadata. */
static medea_status find_only_run(origin *from, medea_study *study, medea_result *result,
                                  medea_error *err)
{
    const medea_column *names = medea_table_find(from->table, "run");
    if (from->run || !study->store || !names || names->words.count != 1)
        return MEDEA_OK;
    const medea_stored_run *runs = NULL;
    size_t count = 0;
    const medea_status status =
        medea_study_find_runs(study, names->words.strings[0], NULL, &runs, &count, err);
    if (status == MEDEA_OK && count == 1) {
        from->run = runs->run;
        medea_warn_repairs(result, from->run);
    }
    return status;
}

medea_status medea_study_load(medea_study *study, const medea_source *source, medea_result *result,
                              medea_dataset *out, medea_error *err)
{
    origin from;
    medea_status status = resolve(&from, study, source, result, err);
    if (status == MEDEA_OK && source->whole_run && source->whole_run->run) {
        release_origin(&from);
        return MEDEA_OK;
    }
    if (status == MEDEA_OK)
        status = collect(&from, err);
    if (status == MEDEA_OK && from.table->row_count == 0)
        status = medea_fail(err, MEDEA_ERR_DATA, "%s has no %ss%s", from.name, from.noun,
                            source->where ? " that meet the condition" : "");
    if (status == MEDEA_OK)
        status = find_only_run(&from, study, result, err);
    medea_dataset data = {.table = from.table, .noun = from.noun, .run = from.run};
    from.table = NULL;
    if (status == MEDEA_OK)
        data.table->name = medea_pool_text(&data.table->pool, from.name);
    if (status == MEDEA_OK && !source->any_columns)
        status = medea_dataset_choose(&data, source->columns, source->except, err);
    if (status == MEDEA_OK)
        *out = data;
    else
        medea_dataset_release(&data);
    release_origin(&from);
    return status;
}

medea_status medea_load_run_rows(const medea_stored_run *run, const char *rules, medea_dataset *out,
                                 medea_error *err)
{
    origin from = {.noun = "row"};
    medea_status status = open_runs(&from, &(medea_source){.rules = rules}, run, 1, err);
    if (status == MEDEA_OK && from.store)
        status = run_query(&from, NULL, err);
    if (status == MEDEA_OK)
        status = collect(&from, err);
    if (status == MEDEA_OK && !from.table)
        status = medea_fail(err, MEDEA_ERR_STORE, "the table of %s is missing", run->run->name);
    if (status == MEDEA_OK) {
        from.table->name = medea_pool_text(&from.table->pool, run->run->name);
        *out = (medea_dataset){.table = from.table, .noun = from.noun, .run = run->run};
        from.table = NULL;
    }
    release_origin(&from);
    return status;
}

medea_status medea_study_rows(medea_study *study, const medea_source *source, medea_result *result,
                              medea_rows **out, medea_error *err)
{
    return medea_study_trace_or_rows(study, source, result, NULL, out, err);
}

medea_status medea_study_trace_or_rows(medea_study *study, const medea_source *source,
                                       medea_result *result, medea_stored_run *trace,
                                       medea_rows **out, medea_error *err)
{
    origin from;
    medea_status status = resolve(&from, study, source, result, err);
    if (status == MEDEA_OK && from.table) {
        from.rows = medea_rows_adopt(from.table);
        from.table = NULL;
        status = from.rows ? MEDEA_OK : medea_fail_memory(err);
    }
    if (status == MEDEA_OK && source->columns)
        status = medea_rows_keep_columns(&from.rows, from.name, source->columns, err);
    if (status == MEDEA_OK && trace && from.trace.run) {
        *trace = from.trace;
    } else if (status == MEDEA_OK) {
        *out = from.rows;
        from.rows = NULL;
    }
    release_origin(&from);
    return status;
}
