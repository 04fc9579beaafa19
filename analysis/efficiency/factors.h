/* The POP model's efficiency factors, from a run's account. */
#ifndef MEDEA_ANALYSIS_EFFICIENCY_FACTORS_H
#define MEDEA_ANALYSIS_EFFICIENCY_FACTORS_H
#include "trace/inquiry.h"

/* A factor that is known to within this is given as one number. */
#define MEDEA_WIDEST_RANGE 0.03

/** Shares of 1. parallel = load_balance x communication, and that = serialisation x transfer. */
typedef struct {
    double parallel, load_balance, communication, serialisation, transfer;
} medea_factor_tree;

/** What is unknown, or does not apply, is NaN. */
typedef struct {
    medea_factor_tree whole;                /* of what was recorded */
    medea_factor_tree low, high;            /* how far the unknown time could move each */
    medea_factor_tree mpi, openmp;          /* of a hybrid run; their product is the whole */
    double seconds;                         /* from MPI_Init to MPI_Finalize, or else of the run */
    double paused_seconds;                  /* left out of that: no process was recording */
    double ideal_seconds;                   /* the same on a perfect network */
    double useful_seconds, unknown_seconds; /* summed over the threads */
    double threads;
} medea_factors;

/**
 * Makes the inquiry's account, and the factors from it. They are all unknown in a part of a run
 * that has only start-up, shutdown or a pause.
 *
 * @retval MEDEA_ERR_DATA the run has no times of threads
 */
MEDEA_MUST_USE medea_status medea_factors_find(medea_inquiry *inquiry, medea_factors *out,
                                               medea_error *err);

/** The account with a row per location. NULL or failed without memory. */
medea_table *medea_account_table(const medea_inquiry *inquiry);

/** Keeps both in the SQL tables `efficiency` and `account`, unless the user's rules shaped them. */
MEDEA_MUST_USE medea_status medea_factors_save(const medea_inquiry *inquiry,
                                               const medea_factors *factors, medea_error *err);

/** Loads a run's saved factors, without reading events, or else finds and saves them. The ranges
 * are not saved. */
MEDEA_MUST_USE medea_status medea_factors_load(medea_store *store, const medea_run *run,
                                               medea_factors *out, medea_error *err);

#endif
