/* Measuring and keeping the efficiency factors, and the dispersion indices that go with them. */
#ifndef MEDEA_ANALYSIS_CAUSES_FACTORS_H
#define MEDEA_ANALYSIS_CAUSES_FACTORS_H
#include "analysis/efficiency/efficiency.h"

typedef struct {
    bool counts;                    /* it is a thread with something recorded */
    double seconds[MEDEA_USE_NONE]; /* in the window, by medea_use */
} medea_thread_use;

typedef struct {
    medea_factors factors;
    medea_thread_use *uses; /* by location; free it */
    const char *blind_spot; /* why serialisation and transfer are unknown, or NULL */
    bool has_mpi, has_openmp, has_window;
} medea_usage;

/** What qualifies the numbers becomes warnings of `result`, which may be NULL. Unless the inquiry
 * has rules of the user's, the factors are saved. Free `out->uses` whatever the outcome. */
MEDEA_MUST_USE medea_status medea_usage_measure(medea_inquiry *inquiry, medea_usage *out,
                                                medea_result *result, medea_error *err);

/** The part of a rank other than the leader in MEDEA_JOB_EFFICIENCY, whose argument is the rules.
 * The leader calls medea_usage_measure on the divided run, which finishes the job. */
MEDEA_MUST_USE medea_status medea_usage_serve(medea_error *err);

/** Adds the tables `regions`, `activities` and `locations`, the last with `usage` in it. */
MEDEA_MUST_USE medea_status medea_dispersion(const medea_inquiry *inquiry, const medea_usage *usage,
                                             medea_result *result, medea_error *err);

#endif
