/* The sink that writes runs into a store. A run's row is made first, nameless, so that chunks can
 * be stored under its id while the importer reads. */
#include "store/cells.h"
#include "store/definitions.h"
#include "store/internal.h"
#include "store/runs.h"
#include "store/shared_run.h"
#include "store/tables.h"
#include "store/trace.h"
#include <omp.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    medea_run *run;
    medea_trace *trace;
    medea_cells cells;
    medea_table *plain;
    bool has_table[3]; /* by medea_table_kind, as are the next */
    uint64_t row_counts[3];
    double earliest, latest; /* of its jobs or samples */
} run_state;

typedef struct {
    medea_sink sink;
    medea_store *store;
    run_state now;
} store_sink;

static void release_state(run_state *state)
{
    medea_trace_destroy(state->trace);
    medea_run_destroy(state->run);
    medea_cells_release(&state->cells);
    medea_table_destroy(state->plain);
    *state = (run_state){.earliest = NAN, .latest = NAN};
}

static medea_status begin_run(medea_sink *sink, const char *label, medea_run **out,
                              medea_error *err)
{
    store_sink *self = (store_sink *)sink;
    release_state(&self->now);
    medea_run *run = self->now.run = medea_run_create();
    self->now.trace = medea_trace_create(self->store, run);
    if (!run || !self->now.trace)
        return medea_fail_memory(err);
    run->name = medea_pool_text(&run->pool, label ? label : "run");
    run->format = "";
    const medea_status status =
        medea_store_script(self->store, "INSERT INTO medea_runs DEFAULT VALUES", err);
    run->id = sqlite3_last_insert_rowid(self->store->db);
    if (status == MEDEA_OK)
        *out = run;
    return status;
}

static medea_status add_events(medea_sink *sink, uint32_t location, const medea_event *events,
                               size_t count, medea_error *err)
{
    return medea_trace_add(((store_sink *)sink)->now.trace, location, events, count, err);
}

static medea_status end_location(medea_sink *sink, uint32_t location, medea_error *err)
{
    return medea_trace_end_location(((store_sink *)sink)->now.trace, location, err);
}

static medea_status add_cells(medea_sink *sink, const medea_profile_cell *cells, size_t count,
                              medea_error *err)
{
    medea_cells *all = &((store_sink *)sink)->now.cells;
    for (size_t i = 0; i < count; i++)
        medea_cells_add(all, cells[i]);
    return all->failed ? medea_fail_memory(err) : MEDEA_OK;
}

static double number_or_zero(const medea_column *column, size_t row)
{
    const double number = column ? medea_column_number(column, row) : 0;
    return isnan(number) ? 0 : number;
}

/* A job lasts from its submission to its end, and a sample covers the interval before its time. */
static void extend_span(run_state *state, medea_table_kind kind, const medea_table *rows)
{
    const medea_column *time =
        medea_table_find(rows, kind == MEDEA_TABLE_JOBS ? "submit_time" : "time");
    const medea_column *interval = medea_table_find(rows, "interval");
    const medea_column *wait = medea_table_find(rows, "wait_time");
    const medea_column *work = medea_table_find(rows, "run_time");
    for (size_t row = 0; time && row < rows->row_count; row++) {
        const double at = medea_column_number(time, row);
        state->earliest = fmin(state->earliest, at - number_or_zero(interval, row));
        state->latest =
            fmax(state->latest, at + number_or_zero(wait, row) + number_or_zero(work, row));
    }
}

/* New rows get the next rowids, and nothing else writes during an import. */
static medea_status append_rows(store_sink *self, medea_table_kind kind, const medea_table *rows,
                                medea_error *err)
{
    const char *name = kind == MEDEA_TABLE_JOBS ? "medea_jobs" : "medea_samples";
    const medea_value next_rowid = medea_null();
    const medea_status status = medea_store_insert(self->store, name, &next_rowid, rows, err);
    if (status != MEDEA_OK || rows->row_count == 0)
        return status;
    extend_span(&self->now, kind, rows);
    const long long last = sqlite3_last_insert_rowid(self->store->db);
    return medea_store_scriptf(
        self->store, err, "INSERT OR REPLACE INTO medea_stretches VALUES (%lld, %Q, %lld, %lld)",
        (long long)self->now.run->id, name, last + 1 - (long long)self->now.row_counts[kind], last);
}

static medea_status add_table(medea_sink *sink, medea_table_kind kind, medea_table *rows,
                              medea_error *err)
{
    store_sink *self = (store_sink *)sink;
    if (!rows)
        return medea_fail_memory(err);
    if (kind == MEDEA_TABLE_THREADS || kind == MEDEA_TABLE_LINES) {
        const medea_value run = medea_integer(self->now.run->id);
        const medea_status status = medea_store_insert(
            self->store, kind == MEDEA_TABLE_THREADS ? "medea_thread_usage" : "medea_line_samples",
            &run, rows, err);
        medea_table_destroy(rows);
        return status;
    }
    self->now.has_table[kind] = true;
    self->now.row_counts[kind] += rows->row_count;
    if (kind == MEDEA_TABLE_PLAIN) { /* it waits for the run's final name */
        medea_table_destroy(self->now.plain);
        self->now.plain = rows;
        return MEDEA_OK;
    }
    const medea_status status = append_rows(self, kind, rows, err);
    medea_table_destroy(rows);
    return status;
}

/* A run's row in medea_runs. */
typedef struct {
    const char *kind, *table_name;
    uint64_t events, rows;
    double seconds;
} listing;

/* A profile does not tell its length; the busiest location's total time stands for it. */
static double profile_seconds(const medea_cells *cells, const medea_run *run)
{
    const uint32_t time = medea_run_find_metric(run, "time");
    double longest = NAN, total = 0;
    uint32_t location = MEDEA_NONE;
    for (size_t i = 0; i < cells->count; i++) { /* completing has ordered them by location */
        const medea_profile_cell *cell = &cells->items[i];
        if (cell->metric != time || cell->iteration != MEDEA_NONE ||
            run->callpaths[cell->callpath].parent != MEDEA_NONE)
            continue;
        total = (cell->location == location ? total : 0) + cell->inclusive;
        location = cell->location;
        longest = fmax(longest, total);
    }
    return longest;
}

static medea_status save_measurements(store_sink *self, listing *entry, medea_error *err)
{
    medea_cells *cells = &self->now.cells;
    medea_trace_totals totals;
    medea_status status = medea_trace_finish(self->now.trace, &totals, err);
    if (status != MEDEA_OK)
        return status;
    if (totals.events > 0) { /* the whole run's profile came from the events */
        size_t kept = 0;
        for (size_t i = 0; i < cells->count; i++)
            if (cells->items[i].iteration != MEDEA_NONE)
                cells->items[kept++] = cells->items[i];
        cells->count = kept;
    }
    status = medea_cells_complete(cells, self->now.run, totals.events == 0, err);
    if (status != MEDEA_OK)
        return status;
    *entry = (listing){.kind = totals.events || !cells->count ? "trace" : "profile",
                       .events = totals.events,
                       .rows = totals.cells,
                       .seconds = totals.events ? (double)totals.length_ns / 1e9
                                                : profile_seconds(cells, self->now.run)};
    return medea_cells_save(cells, self->store, self->now.run, &entry->rows, err);
}

static medea_status save_tables(store_sink *self, listing *entry, medea_error *err)
{
    static const char *const kinds[] = {[MEDEA_TABLE_PLAIN] = "table",
                                        [MEDEA_TABLE_JOBS] = "jobs",
                                        [MEDEA_TABLE_SAMPLES] = "series"};
    const run_state *now = &self->now;
    const bool measured = entry->events > 0 || entry->rows > 0;
    for (size_t kind = 0; !measured && kind < MEDEA_COUNT(kinds); kind++)
        if (now->has_table[kind])
            *entry = (listing){.kind = kinds[kind],
                               .rows = now->row_counts[kind],
                               .seconds = now->latest - now->earliest};
    const double year_1980 = 3e8; /* an earlier time counts from the monitor's start */
    if (now->has_table[MEDEA_TABLE_SAMPLES] && now->earliest > year_1980)
        medea_run_set(now->run, &now->run->metadata, "start_time",
                      medea_pool_format(&now->run->pool, "%.3f", now->earliest));
    if (!now->plain)
        return MEDEA_OK;
    return medea_tables_import(self->store, now->run, now->plain, &entry->table_name, err);
}

static medea_status save_listing(store_sink *self, const listing *entry, medea_error *err)
{
    const medea_run *run = self->now.run;
    const medea_value values[] = {medea_integer(run->id),
                                  medea_string(run->name),
                                  medea_string(run->format),
                                  medea_string(entry->kind),
                                  medea_integer(entry->events),
                                  medea_integer(entry->rows),
                                  medea_integer(run->location_count),
                                  medea_real(entry->seconds),
                                  medea_string(entry->table_name)};
    return medea_store_execute(
        self->store,
        "UPDATE medea_runs SET (name, format, kind, events, rows, locations, seconds, table_name) "
        "= (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) WHERE id = ?1",
        values, MEDEA_COUNT(values), NULL, err);
}

static medea_status check_name(medea_store *store, const medea_run *run, medea_error *err)
{
    if (run->pool.failed)
        return medea_fail_memory(err);
    if (!run->name || !*run->name)
        return medea_fail(err, MEDEA_ERR_USAGE, "a run needs a name");
    int64_t taken = 0;
    const medea_status status = medea_store_integer(
        store, &taken, err, "SELECT 1 FROM medea_runs WHERE name = %Q", run->name);
    if (status == MEDEA_OK && taken)
        return medea_fail(err, MEDEA_ERR_STORE, "%s already has a run called '%s'", store->path,
                          run->name);
    return status;
}

static medea_status announce_trace(medea_store *store, medea_run *run, medea_error *err)
{
    if (!store->on_new_trace.check)
        return MEDEA_OK;
    const int threads = omp_get_max_threads();
    omp_set_num_threads(medea_is_worth_threads(run) ? threads : 1);
    const medea_status status = store->on_new_trace.check(store, run, err);
    omp_set_num_threads(threads);
    return status;
}

static medea_status save_run(store_sink *self, medea_error *err)
{
    medea_run *run = self->now.run;
    listing entry = {0};
    medea_status status = check_name(self->store, run, err);
    if (status == MEDEA_OK)
        status = save_measurements(self, &entry, err);
    if (status == MEDEA_OK)
        status = save_tables(self, &entry, err);
    if (status == MEDEA_OK)
        status = medea_definitions_save(self->store, run, err);
    if (status == MEDEA_OK)
        status = save_listing(self, &entry, err);
    self->now.run = NULL; /* it stays lent, while the memory of all else goes to the hook */
    release_state(&self->now);
    self->now.run = run;
    if (status == MEDEA_OK && entry.events > 0)
        status = announce_trace(self->store, run, err);
    if (status == MEDEA_OK)
        status =
            run->pool.failed ? medea_fail_memory(err) : medea_facts_save(self->store, run, err);
    medea_shared_runs_forget(self->store);
    return status;
}

/* Of a divided run, the ranks other than the leader only help to check the clocks. */
static medea_status end_run(medea_sink *sink, medea_error *err)
{
    store_sink *self = (store_sink *)sink;
    medea_run *run = self->now.run;
    bool has_events = false;
    medea_status status = run->keepers
                              ? self->store->on_new_trace.unite(self->now.trace, &has_events, err)
                              : MEDEA_OK;
    if (status == MEDEA_OK && run->own_rank == 0)
        status = save_run(self, err);
    else if (status == MEDEA_OK && has_events)
        status = announce_trace(self->store, run, err);
    run->keepers = NULL;
    return status;
}

medea_status medea_store_sink_open(medea_store *store, medea_sink **out, medea_error *err)
{
    if (store->depth == 0)
        return medea_fail(err, MEDEA_ERR_USAGE, "runs can only be added in a transaction");
    store_sink *self = calloc(1, sizeof *self);
    if (!self)
        return medea_fail_memory(err);
    self->sink = (medea_sink){begin_run, add_events, end_location, add_cells, add_table, end_run};
    self->store = store;
    *out = &self->sink;
    return MEDEA_OK;
}

void medea_store_sink_close(medea_sink *sink)
{
    if (!sink)
        return;
    release_state(&((store_sink *)sink)->now);
    free(sink);
}
