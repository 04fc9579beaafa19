#include "store/cells.h"
#include "store/call_tree.h"
#include "store/internal.h"
#include <stdlib.h>

enum { ROWS_PER_BATCH = 65536 };

void medea_cells_add(medea_cells *cells, medea_profile_cell cell)
{
    if (!cells->failed && medea_reserve(cells->items, cells->capacity, cells->count + 1))
        cells->items[cells->count++] = cell;
    else
        cells->failed = true;
}

void medea_cells_release(medea_cells *cells)
{
    free(cells->items);
    *cells = (medea_cells){0};
}

/* An order is a cell's KEY_COUNT keys, of which the first counts most. */
enum { KEY_COUNT = 4, DIGITS = 256 };
typedef enum { BY_TREE, BY_STORED_KEY } cell_order;

/* A tree is the cells of one location, metric and iteration. Callees come first, and the whole run
 * before its iterations. */
static inline uint32_t key_of(const medea_profile_cell *cell, cell_order order, int key)
{
    const uint32_t keys[][KEY_COUNT] = {
        [BY_TREE] = {cell->location, cell->metric, cell->iteration + 1, ~cell->callpath},
        [BY_STORED_KEY] = {cell->iteration + 1, cell->location, cell->callpath, cell->metric}};
    return keys[order][key];
}

static void sort_by_digit(const medea_cells *cells, cell_order order, int key, int shift,
                          medea_profile_cell *out)
{
    size_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < cells->count; i++)
        starts[(key_of(&cells->items[i], order, key) >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < cells->count; i++)
        out[starts[(key_of(&cells->items[i], order, key) >> shift) % DIGITS]++] = cells->items[i];
}

/* A radix sort. The keys are small numbers, so few of their bytes differ and need a pass. */
static void sort_cells(medea_cells *cells, cell_order order)
{
    medea_profile_cell *spare = malloc((cells->count + 1) * sizeof *spare);
    cells->failed |= !spare;
    for (int key = KEY_COUNT - 1; spare && key >= 0; key--) {
        uint32_t differing = 0;
        for (size_t i = 1; i < cells->count; i++)
            differing |= key_of(&cells->items[i], order, key) ^ key_of(cells->items, order, key);
        for (int shift = 0; shift < 32; shift += 8) {
            if ((differing >> shift) % DIGITS == 0)
                continue;
            sort_by_digit(cells, order, key, shift, spare);
            medea_profile_cell *old = cells->items;
            *cells = (medea_cells){.items = spare,
                                   .count = cells->count,
                                   .capacity = cells->count,
                                   .failed = cells->failed};
            spare = old;
        }
    }
    free(spare);
}

static bool same_series(const medea_profile_cell *a, const medea_profile_cell *b)
{
    return a->location == b->location && a->metric == b->metric;
}

/* Scratch space by call path, left clear after each use. */
typedef struct {
    const medea_run *run;
    bool *present;
    medea_usage *callees, *inclusive, *exclusive;
    medea_cells tree, done;
} completion;

/* Copies one tree into self->tree, with a cell for every caller. */
static bool gather_tree(completion *self, const medea_profile_cell *cells, size_t count)
{
    self->tree.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (self->present[cells[i].callpath])
            return false;
        self->present[cells[i].callpath] = true;
        medea_cells_add(&self->tree, cells[i]);
    }
    for (size_t i = 0; i < count; i++) {
        medea_profile_cell caller = cells[i];
        caller.inclusive = caller.exclusive = NAN;
        while ((caller.callpath = self->run->callpaths[caller.callpath].parent) != MEDEA_NONE &&
               !self->present[caller.callpath]) {
            self->present[caller.callpath] = true;
            medea_cells_add(&self->tree, caller);
        }
    }
    if (self->tree.count > count)
        sort_cells(&self->tree, BY_TREE);
    return true;
}

static void derive(medea_profile_cell *cell, medea_metric_kind kind, medea_usage callees)
{
    const bool adds_up = kind == MEDEA_METRIC_TOTAL || kind == MEDEA_METRIC_INCREMENT;
    if (isnan(cell->inclusive)) {
        if (isnan(cell->exclusive) && adds_up)
            cell->exclusive = 0;
        medea_usage_add(&callees, kind, cell->exclusive);
        cell->inclusive = callees.value;
    } else if (isnan(cell->exclusive) && adds_up) {
        const double rest = cell->inclusive - callees.value;
        cell->exclusive = fabs(rest) <= 1e-12 * fabs(cell->inclusive) ? 0 : rest; /* rounding */
    } else if (isnan(cell->exclusive) && !callees.seen) {
        cell->exclusive = cell->inclusive;
    }
}

static void complete_tree(completion *self, bool add_to_totals)
{
    for (size_t i = 0; i < self->tree.count; i++) {
        medea_profile_cell cell = self->tree.items[i];
        const medea_metric_kind kind = self->run->metrics[cell.metric].kind;
        const uint32_t parent = self->run->callpaths[cell.callpath].parent;
        derive(&cell, kind, self->callees[cell.callpath]);
        if (parent != MEDEA_NONE)
            medea_usage_add(&self->callees[parent], kind, cell.inclusive);
        self->callees[cell.callpath] = (medea_usage){0};
        self->present[cell.callpath] = false;
        medea_cells_add(&self->done, cell);
        if (add_to_totals) {
            medea_usage_add(&self->inclusive[cell.callpath], kind, cell.inclusive);
            medea_usage_add(&self->exclusive[cell.callpath], kind, cell.exclusive);
        }
    }
}

/* Adds the totals of the cells done since `from`. */
static void add_series_totals(completion *self, size_t from)
{
    for (size_t i = from, end = self->done.count; i < end; i++) {
        medea_profile_cell total = self->done.items[i];
        if (!self->inclusive[total.callpath].seen)
            continue;
        total.iteration = MEDEA_NONE;
        total.inclusive = self->inclusive[total.callpath].value;
        total.exclusive = self->exclusive[total.callpath].value;
        self->inclusive[total.callpath] = self->exclusive[total.callpath] = (medea_usage){0};
        medea_cells_add(&self->done, total);
    }
}

static medea_status complete_sorted(completion *self, const medea_cells *cells, bool add_totals,
                                    medea_error *err)
{
    const medea_profile_cell *at = cells->items, *end = at + cells->count;
    while (at < end) {
        const medea_profile_cell *series = at;
        const size_t done_before = self->done.count;
        while (at < end && same_series(at, series)) {
            const medea_profile_cell *tree = at;
            while (at < end && same_series(at, tree) && at->iteration == tree->iteration)
                at++;
            if (!gather_tree(self, tree, (size_t)(at - tree)))
                return medea_fail(err, MEDEA_ERR_DATA,
                                  "the profile has two values of %s for one "
                                  "call path of %s",
                                  self->run->metrics[tree->metric].name,
                                  self->run->locations[tree->location].name);
            complete_tree(self, add_totals && series->iteration != MEDEA_NONE);
        }
        add_series_totals(self, done_before);
    }
    return self->tree.failed || self->done.failed ? medea_fail_memory(err) : MEDEA_OK;
}

medea_status medea_cells_complete(medea_cells *cells, const medea_run *run, bool add_totals,
                                  medea_error *err)
{
    if (cells->count == 0)
        return MEDEA_OK;
    for (const medea_profile_cell *cell = cells->items; cell < cells->items + cells->count; cell++)
        if (cell->location >= run->location_count || cell->callpath >= run->callpath_count ||
            cell->metric >= run->metric_count)
            return medea_fail(err, MEDEA_ERR_DATA,
                              "the profile refers to a location, call path or "
                              "metric that is not defined");
    sort_cells(cells, BY_TREE);
    medea_pool pool = {0};
    const size_t count = run->callpath_count;
    completion self = {.run = run,
                       .present = medea_pool_take(&pool, count, sizeof(bool)),
                       .callees = medea_pool_take(&pool, count, sizeof(medea_usage)),
                       .inclusive = medea_pool_take(&pool, count, sizeof(medea_usage)),
                       .exclusive = medea_pool_take(&pool, count, sizeof(medea_usage))};
    const medea_status status = pool.failed || cells->failed
                                    ? medea_fail_memory(err)
                                    : complete_sorted(&self, cells, add_totals, err);
    medea_cells_release(cells);
    *cells = self.done;
    medea_cells_release(&self.tree);
    medea_pool_release(&pool);
    return status;
}

medea_status medea_cells_save(medea_cells *cells, medea_store *store, const medea_run *run,
                              uint64_t *stored, medea_error *err)
{
    sort_cells(cells, BY_STORED_KEY);
    medea_table *rows = medea_table_create(
        "", "iteration:int location:int callpath:int metric:int inclusive:real exclusive:real");
    medea_status status = cells->failed ? medea_fail_memory(err) : MEDEA_OK;
    const medea_value id = medea_integer(run->id);
    for (size_t i = 0; status == MEDEA_OK && i < cells->count; i++) {
        const medea_profile_cell *cell = &cells->items[i];
        MEDEA_ROW(
            rows, medea_integer(cell->iteration == MEDEA_NONE ? -1 : (int64_t)cell->iteration),
            medea_integer(cell->location), medea_integer(cell->callpath),
            medea_integer(cell->metric), medea_real(cell->inclusive), medea_real(cell->exclusive));
        if ((i + 1) % ROWS_PER_BATCH == 0 || i + 1 == cells->count) {
            status = medea_store_insert(store, "medea_profile", &id, rows, err);
            medea_table_resize(rows, 0);
        }
    }
    medea_table_destroy(rows);
    *stored += cells->count;
    cells->count = 0;
    return status;
}
