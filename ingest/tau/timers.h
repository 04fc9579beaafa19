/* One file of a TAU profile: the timers of one thread, for one metric. */
#ifndef MEDEA_INGEST_TAU_TIMERS_H
#define MEDEA_INGEST_TAU_TIMERS_H
#include "ingest/input.h"
#include "ingest/profile/sums.h"

/** A function's totals if `depth` is 1, else those of a call path. */
typedef struct {
    size_t first, depth; /* in `regions`, the outermost caller first */
    double calls, exclusive, inclusive;
} medea_tau_timer;

typedef struct {
    double count, total;
} medea_tau_event;

/** Starts as {0}. */
typedef struct {
    const char *metric, *host; /* the host may be NULL */
    medea_tau_timer *timers;
    uint32_t *regions;
    size_t timer_count, timer_capacity, region_count, region_capacity;
    medea_tau_event sent, received; /* messages, and their bytes */
    medea_pool pool;
} medea_tau_file;

/** Reads a file, and adds its regions to `run`. One that holds no whole timer is not an error. */
MEDEA_MUST_USE medea_status medea_tau_file_read(medea_tau_file *file, medea_input *input,
                                                medea_run *run, medea_error *err);
void medea_tau_file_release(medea_tau_file *file);

/** Gives each timer its call path in `run`, or MEDEA_NONE if it only repeats what others hold.
 * The file's pool owns the array; NULL without memory. `*top` is the outermost timer's path. */
const uint32_t *medea_tau_place_timers(medea_tau_file *file, medea_run *run, uint32_t *top);

#endif
