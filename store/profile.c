/* Reading a run's profile back. */
#include "store/cells.h"
#include "store/internal.h"
#include "store/runs.h"
#include "store/window.h"

static bool is_index(medea_value value, size_t count)
{
    return value.type == MEDEA_INTEGER && (uint64_t)value.integer < count;
}

static medea_status read_cell(const medea_store *store, const medea_run *run,
                              const medea_value *row, medea_profile_cell *out, medea_error *err)
{
    if (!is_index(row[0], run->location_count) || !is_index(row[1], run->callpath_count) ||
        !is_index(row[2], run->metric_count))
        return medea_fail(err, MEDEA_ERR_STORE,
                          "%s is damaged: the profile of %s refers to something undefined",
                          store->path, run->name);
    *out = (medea_profile_cell){(uint32_t)row[0].integer,   (uint32_t)row[1].integer,
                                (uint32_t)row[2].integer,   (uint32_t)row[5].integer,
                                medea_value_number(row[3]), medea_value_number(row[4])};
    return MEDEA_OK;
}

#define SELECT_CELLS                                                                               \
    "SELECT location, callpath_id, metric_id, inclusive, exclusive, iteration FROM medea_profile " \
    "WHERE run_id = ?1 "

static medea_status scan(medea_store *store, const medea_run *run, const char *sql,
                         medea_profile_visitor *visit, void *context, medea_error *err)
{
    medea_rows *rows = NULL;
    medea_status status =
        medea_store_open_rows(store, sql, (medea_value[]){medea_integer(run->id)}, 1, &rows, err);
    medea_cells cells = {0};
    const medea_value *row = NULL;
    while (status == MEDEA_OK && (status = rows->next(rows, &row, err)) == MEDEA_OK && row) {
        medea_profile_cell cell;
        status = read_cell(store, run, row, &cell, err);
        if (status != MEDEA_OK)
            break;
        if (cells.count > 0 && (cells.items[0].location != cell.location ||
                                cells.items[0].iteration != cell.iteration)) {
            visit(context, cells.items, cells.count);
            cells.count = 0;
        }
        medea_cells_add(&cells, cell);
    }
    if (status == MEDEA_OK && cells.failed)
        status = medea_fail_memory(err);
    if (status == MEDEA_OK && cells.count > 0)
        visit(context, cells.items, cells.count);
    medea_cells_release(&cells);
    medea_rows_close(rows);
    return status;
}

medea_status medea_store_scan_profile(medea_store *store, const medea_run *run,
                                      medea_profile_visitor *visit, void *context, medea_error *err)
{
    if (run->window) {
        const medea_profile_cell *cells = run->window->cells;
        for (size_t first = 0, end = 0; first < run->window->cell_count; first = end) {
            while (end < run->window->cell_count && cells[end].location == cells[first].location)
                end++;
            visit(context, cells + first, end - first);
        }
        return MEDEA_OK;
    }
    return scan(store, run,
                SELECT_CELLS "AND iteration = -1 ORDER BY location, callpath_id, metric_id", visit,
                context, err);
}

medea_status medea_store_scan_iterations(medea_store *store, const medea_run *run,
                                         medea_profile_visitor *visit, void *context,
                                         medea_error *err)
{
    return scan(store, run,
                SELECT_CELLS
                "AND iteration >= 0 ORDER BY iteration, location, callpath_id, metric_id",
                visit, context, err);
}

static void keep_cells(void *all, const medea_profile_cell *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        medea_cells_add(all, cells[i]);
}

medea_status medea_store_load_profile(medea_store *store, const medea_run *run,
                                      medea_profile_cell **out, size_t *count, medea_error *err)
{
    medea_cells all = {0};
    medea_status status = medea_store_scan_profile(store, run, keep_cells, &all, err);
    if (status == MEDEA_OK && all.failed)
        status = medea_fail_memory(err);
    if (status != MEDEA_OK) {
        medea_cells_release(&all);
        return status;
    }
    *out = all.items;
    *count = all.count;
    return MEDEA_OK;
}
