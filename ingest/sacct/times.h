/* A job's times. sacct's stamps are local and its durations are true, so the durations come first.
 */
#ifndef MEDEA_INGEST_SACCT_TIMES_H
#define MEDEA_INGEST_SACCT_TIMES_H
#include "ingest/log.h"
#include "ingest/sacct/columns.h"

/** NaN where unknown. */
typedef struct {
    double submit, eligible, start; /* Unix seconds */
    double wait, run;
} medea_sacct_times;

static inline double medea_either(double first, double second)
{
    return isnan(first) ? second : first;
}

medea_sacct_times medea_sacct_times_of(const medea_sacct_record *record, medea_log *log);

#endif
