#include "memory_sink.h"
#include "ingest/ingest.h"

static memory_sink *newest;

static memory_run *open_run(medea_sink *sink)
{
    const memory_sink *self = (memory_sink *)sink;
    if (self->run_count == 0 || self->runs[self->run_count - 1].ended)
        fail_now("no run is open");
    return &self->runs[self->run_count - 1];
}

static medea_status begin_run(medea_sink *sink, const char *label, medea_run **run,
                              medea_error *err)
{
    memory_sink *self = (memory_sink *)sink;
    if (!medea_reserve(self->runs, self->run_capacity, self->run_count + 1) ||
        !(*run = medea_run_create()))
        return medea_fail_memory(err);
    self->runs[self->run_count++] =
        (memory_run){.run = *run, .label = medea_pool_text(&(*run)->pool, label)};
    return MEDEA_OK;
}

static bool cover_locations(memory_run *kept)
{
    if (!medea_reserve(kept->events, kept->events_capacity, kept->run->location_count))
        return false;
    while (kept->events_count < kept->run->location_count)
        kept->events[kept->events_count++] = (memory_events){0};
    return true;
}

static bool append_events(memory_run *kept, uint32_t location, const medea_event *events,
                          size_t count)
{
    if (!cover_locations(kept) || location >= kept->events_count)
        return false;
    memory_events *list = &kept->events[location];
    if (!medea_reserve(list->items, list->capacity, list->count + count))
        return false;
    for (size_t i = 0; i < count; i++)
        list->items[list->count++] = events[i];
    return true;
}

static medea_status keep_events(medea_sink *sink, uint32_t location, const medea_event *events,
                                size_t count, medea_error *err)
{
    bool kept;
#pragma omp critical(memory_sink)
    kept = append_events(open_run(sink), location, events, count);
    return kept ? MEDEA_OK
                : medea_fail(err, MEDEA_ERR_DATA, "cannot keep events of location %u", location);
}

static medea_status end_location(medea_sink *sink, uint32_t location, medea_error *err)
{
    return keep_events(sink, location, NULL, 0, err);
}

static medea_status keep_cells(medea_sink *sink, const medea_profile_cell *cells, size_t count,
                               medea_error *err)
{
    memory_run *kept = open_run(sink);
    if (!medea_reserve(kept->cells, kept->cell_capacity, kept->cell_count + count))
        return medea_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        kept->cells[kept->cell_count++] = cells[i];
    return MEDEA_OK;
}

static medea_status keep_table(medea_sink *sink, medea_table_kind kind, medea_table *rows,
                               medea_error *err)
{
    memory_run *kept = open_run(sink);
    kept->table_kind = kind;
    if (!kept->table) {
        kept->table = rows;
        return MEDEA_OK;
    }
    const size_t first = kept->table->row_count;
    medea_table_resize(kept->table, first + rows->row_count);
    for (size_t i = 0; i < rows->column_count; i++)
        for (size_t row = 0; row < rows->row_count; row++)
            medea_table_set(kept->table, first + row, i,
                            medea_column_value(&rows->columns[i], row));
    medea_table_destroy(rows);
    return kept->table->failed ? medea_fail_memory(err) : MEDEA_OK;
}

static medea_status end_run(medea_sink *sink, medea_error *err)
{
    memory_run *kept = open_run(sink);
    kept->ended = true;
    return cover_locations(kept) ? MEDEA_OK : medea_fail_memory(err);
}

static void release_run(memory_run *kept)
{
    for (size_t i = 0; i < kept->events_count; i++)
        free(kept->events[i].items);
    free(kept->events);
    free(kept->cells);
    medea_table_destroy(kept->table);
    medea_run_destroy(kept->run);
}

static void destroy_all(void)
{
    while (newest) {
        memory_sink *sink = newest;
        newest = sink->older;
        for (size_t i = 0; i < sink->run_count; i++)
            release_run(&sink->runs[i]);
        free(sink->runs);
        free(sink);
    }
}

memory_sink *memory_sink_create(void)
{
    memory_sink *sink = calloc(1, sizeof *sink);
    assert_non_null(sink);
    sink->sink =
        (medea_sink){begin_run, keep_events, end_location, keep_cells, keep_table, end_run};
    if (!newest)
        atexit(destroy_all);
    sink->older = newest;
    return newest = sink;
}

memory_sink *ingest_all(const char *path, const medea_read_options *options)
{
    memory_sink *sink = memory_sink_create();
    assert_ok(medea_ingest(&path, 1, options, &sink->sink, &test_error));
    for (size_t i = 0; i < sink->run_count; i++)
        assert_true(sink->runs[i].ended);
    return sink;
}

const memory_run *ingest_run(const char *path, const medea_read_options *options)
{
    const memory_sink *sink = ingest_all(path, options);
    if (sink->run_count != 1)
        fail_now("%s gave %zu runs", path, sink->run_count);
    return sink->runs;
}

const memory_run *ingest_text(const char *name, const char *text)
{
    return ingest_run(scratch_file(name, text), NULL);
}

const char *ingest_error(const char *path, const medea_read_options *options)
{
    if (medea_ingest(&path, 1, options, &memory_sink_create()->sink, &test_error) == MEDEA_OK)
        fail_now("reading %s should have failed", path);
    return test_format("%s", test_error.message);
}

const medea_repair *repair_of(const memory_run *kept, const char *kind)
{
    for (size_t i = 0; i < kept->run->repair_count; i++)
        if (strcmp(kept->run->repairs[i].kind, kind) == 0)
            return &kept->run->repairs[i];
    return NULL;
}

uint64_t repair_count(const memory_run *kept, const char *kind)
{
    const medea_repair *repair = repair_of(kept, kind);
    return repair ? repair->count : 0;
}

static medea_value cell_value(const memory_run *kept, const char *column, size_t row)
{
    assert_non_null(kept->table);
    const medea_column *found = medea_table_find(kept->table, column);
    if (!found || row >= kept->table->row_count)
        fail_now("the table has no cell in column '%s', row %zu", column, row);
    return medea_column_value(found, row);
}

double cell_number(const memory_run *kept, const char *column, size_t row)
{
    return medea_value_number(cell_value(kept, column, row));
}

const char *cell_text(const memory_run *kept, const char *column, size_t row)
{
    medea_label buffer;
    return test_format("%s", medea_value_text(cell_value(kept, column, row), &buffer));
}
