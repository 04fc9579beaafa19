/* How much of a run's time is useful, and what takes the rest: the POP model's factors. */
#ifndef MEDEA_ANALYSIS_EFFICIENCY_EFFICIENCY_H
#define MEDEA_ANALYSIS_EFFICIENCY_EFFICIENCY_H
#include "analysis/causes/inquiry.h"

/** Shares of 1. parallel = load_balance x communication, and that = serialisation x transfer. */
typedef struct {
    double parallel, load_balance, communication, serialisation, transfer;
} medea_factor_tree;

/** What is unknown, or does not apply, is NaN. */
typedef struct {
    medea_factor_tree whole;
    medea_factor_tree mpi, openmp; /* of a hybrid run; their product is the whole */
    double seconds;                /* from MPI_Init to MPI_Finalize, or else of the run */
    double ideal_seconds;          /* the same on a perfect network */
    double useful_seconds;         /* summed over the threads */
    double threads;
} medea_factors;

/**
 * Loads a trace's or profile's saved factors, without reading events, or else computes and saves
 * them, in the SQL table `efficiency`.
 *
 * @retval MEDEA_ERR_DATA the run has no times of threads
 */
MEDEA_MUST_USE medea_status medea_factors_load(medea_store *store, const medea_run *run,
                                               medea_factors *out, medea_error *err);

/** Adds the factors as summary values and a tree, each location's useful time, and the dispersion
 * indices, with findings and figures. `run` is a trace or profile. */
MEDEA_MUST_USE medea_status medea_efficiency(medea_store *store, const medea_run *run,
                                             const medea_cause_options *options,
                                             medea_result *result, medea_error *err);

#endif
