/* How long a trace's run would take under other conditions. */
#ifndef MEDEA_ANALYSIS_WHATIF_WHATIF_H
#define MEDEA_ANALYSIS_WHATIF_WHATIF_H
#include "base/result.h"
#include "trace/inquiry.h"

/** All zero changes nothing. Texts are as the user types them, and a REGION may be a glob. */
typedef struct {
    const char *rules;         /* a file of activity rules */
    const char *const *scales; /* each "REGION=FACTOR" */
    size_t scale_count;
    const char *const *balanced; /* each a REGION */
    size_t balanced_count;
    double speed; /* of the processors, against those measured */
    bool ideal;
    const char *latency, *bandwidth;   /* "5us"; "12.5GB/s" */
    const char *machine, *measured_on; /* hardware files: the one to predict, and the trace's own */
    const char *save_name;             /* if set, the replay becomes a run of `save_store` */
    medea_store *save_store;
} medea_whatif_options;

/** Adds the summary values seconds and measured, with findings, a table and a figure. */
MEDEA_MUST_USE medea_status medea_whatif(medea_store *store, const medea_run *run,
                                         const medea_whatif_options *options, medea_result *result,
                                         medea_error *err);

/**
 * Tries the remedies that the trace's waits and critical path call for, one at a time, and adds the
 * table `gains` of the time that each would save.
 *
 * @retval MEDEA_ERR_DATA the trace does not tell enough of its communication
 */
MEDEA_MUST_USE medea_status medea_gains(medea_inquiry *inquiry, medea_result *result,
                                        medea_error *err);

#endif
