/* Whether a trace can be trusted: its clocks, its gaps, and what recording it cost. */
#ifndef MEDEA_ANALYSIS_CHECK_CHECK_H
#define MEDEA_ANALYSIS_CHECK_CHECK_H
#include "base/result.h"
#include "store/matching/blocks.h"

/** All zero is the default. */
typedef struct {
    const medea_blocks *blocks; /* the run's, if the caller has matched it already */
} medea_check_options;

/**
 * Adds a verdict, a finding for each fault, the counts as summary values, and the tables `repairs`
 * and `locations`. `run` is a trace; a faulty one is no error.
 */
MEDEA_MUST_USE medea_status medea_check(medea_store *store, const medea_run *run,
                                        const medea_check_options *options, medea_result *result,
                                        medea_error *err);

#endif
