/* Choosing which probes to drop, and where to add some. */
#ifndef MEDEA_RECORD_STRATEGIES_H
#define MEDEA_RECORD_STRATEGIES_H
#include "record/budget/overhead.h"
#include "record/budget/selection.h"

/* `budget` is a fraction of the run's pure time. */

/** Drops each region whose probes cost more than the budget of its own pure time. */
void medea_drop_by_region(medea_selection *selection, medea_overhead *weighed, double budget);

/** Drops the costliest until the rest fits the budget with room to spare. */
void medea_drop_by_total(medea_selection *selection, medea_overhead *weighed, double budget);

/** Refines the functions that take a good part of the time. Returns how many were new. */
size_t medea_refine_what_matters(medea_call_graph *graph, const medea_overhead *weighed,
                                 bool is_quiet);

#endif
