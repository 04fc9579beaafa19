/* A line of perf stat, in each of its three forms. The options decide which fields there are:
 *
 *     [time] [CPU, or socket and its number of CPUs] value unit event [cgroup] [spread]
 *     time_running percent_running [derived value and its unit] */
#ifndef MEDEA_INGEST_SERIES_PERF_COUNTS_H
#define MEDEA_INGEST_SERIES_PERF_COUNTS_H
#include "ingest/field.h"

typedef struct {
    double time, value, spread, running, running_ns; /* NaN where not given */
    medea_field entity, unit, event, group;
    bool is_cpu_number; /* the entity lacks the "CPU" that the other forms put before it */
    bool is_summary;    /* of the intervals before it */
    bool is_derived;    /* only a further value derived from the line above */
} medea_perf_count;

/* Each returns NULL, or what is wrong. */
const char *medea_perf_count_of_fields(const medea_fields *all, medea_perf_count *count); /* -x */
const char *medea_perf_count_of_words(const medea_fields *all, medea_perf_count *count);  /* text */
const char *medea_perf_count_of_json(medea_field line, medea_perf_count *count);          /* -j */

#endif
