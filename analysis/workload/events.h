/* The distributions of a trace's bursts of computation and of its messages' sizes. Each is fitted
 * to an even sample of what the inquiry holds already. */
#ifndef MEDEA_ANALYSIS_WORKLOAD_EVENTS_H
#define MEDEA_ANALYSIS_WORKLOAD_EVENTS_H
#include "base/result.h"
#include "trace/inquiry.h"

typedef struct {
    const char *noun;
    medea_table *table; /* of one column; NULL if memory ran out */
    size_t seen;
    uint64_t seed, stream; /* the latter is where its random numbers start */
} medea_event_sample;

/* The caller destroys the table, which is NULL once it has been fitted. */
medea_event_sample medea_sample_bursts(const medea_pieces *pieces, uint64_t seed);
medea_event_sample medea_sample_sizes(const medea_blocks *blocks, uint64_t seed);

/** `run` is the trace's name. */
MEDEA_MUST_USE medea_status medea_sample_fit(medea_event_sample *sample, const char *run,
                                             medea_result *result, medea_error *err);

#endif
