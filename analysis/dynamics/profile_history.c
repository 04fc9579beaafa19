/* A dynamic profile's history is its cells. */
#include "analysis/dynamics/history.h"
#include "store/runs.h"
#include <stdlib.h>

typedef struct {
    medea_history *history;
    size_t index;    /* of the iteration that the cells have come to */
    size_t *reached; /* by location: how many iterations it has got through */
} filler;

static void take_cells(void *context, const medea_profile_cell *cells, size_t count)
{
    filler *self = context;
    medea_history *history = self->history;
    for (const medea_profile_cell *cell = cells; cell < cells + count; cell++) {
        while (self->index + 1 < history->count && history->numbers[self->index] < cell->iteration)
            self->index++;
        medea_history_add(history, cell, self->index);
        self->reached[cell->location] = self->index + 1;
    }
}

/* A process whose iterations stop early would look like one that got faster. */
static void keep_common_iterations(const filler *self, medea_result *result)
{
    medea_history *history = self->history;
    size_t common = history->count;
    for (size_t i = 0; i < history->run->location_count; i++)
        if (self->reached[i] > 0 && medea_computes_outside(&history->run->locations[i]))
            common = MEDEA_MIN(common, self->reached[i]);
    if (common < history->count)
        medea_warn(result,
                   "only the first %zu of the %zu iterations are on every process, and the others "
                   "are left out",
                   common, history->count);
    history->count = common;
}

static medea_status find_numbers(medea_history *history, medea_store *store, medea_error *err)
{
    medea_table *found = NULL;
    const medea_status status =
        medea_store_execute(store,
                            "SELECT DISTINCT iteration FROM medea_profile WHERE run_id = ?1 AND "
                            "iteration >= 0 ORDER BY 1",
                            (medea_value[]){medea_integer(history->run->id)}, 1, &found, err);
    if (status == MEDEA_OK)
        medea_history_resize(history, found->row_count);
    for (size_t i = 0; i < history->count; i++)
        history->numbers[i] = (int64_t)medea_column_number(found->columns, i);
    medea_table_destroy(found);
    return status;
}

/* The run lasts as long as its busiest location. */
static void take_totals(void *context, const medea_profile_cell *cells, size_t count)
{
    medea_history *history = context;
    double seconds = 0;
    for (size_t i = 0; i < count; i++)
        seconds += cells[i].metric == history->time ? cells[i].exclusive : 0;
    history->run_seconds = fmax(history->run_seconds, seconds);
}

medea_status medea_history_of_profile(medea_history *history, medea_store *store,
                                      medea_result *result, medea_error *err)
{
    const medea_run *run = history->run;
    const char *phase = medea_facts_find(&run->metadata, "phase");
    filler self = {history, 0,
                   medea_pool_take(&history->pool, run->location_count, sizeof(size_t))};
    medea_status status = self.reached ? find_numbers(history, store, err) : medea_fail_memory(err);
    if (status != MEDEA_OK || history->count == 0)
        return status;
    history->origin = phase ? medea_pool_format(&history->pool, "one for each turn of %s", phase)
                            : "as the profile gives them";
    status = medea_store_scan_iterations(store, run, take_cells, &self, err);
    keep_common_iterations(&self, result);
    return status == MEDEA_OK ? medea_store_scan_profile(store, run, take_totals, history, err)
                              : status;
}
