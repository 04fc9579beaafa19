/* Local time of the week, for the daily and weekly cycle of a log. */
#ifndef MEDEA_BASE_WEEK_H
#define MEDEA_BASE_WEEK_H
#include "base/run.h"

enum { MEDEA_HOUR_SECONDS = 3600, MEDEA_WEEK_HOURS = 168 };

/**
 * Turns `times`, in seconds since the start of `run`, into seconds since Monday 00:00 in the run's
 * `time_zone` (else UTC), in place. NaN stays. Without a `start_time`, or for a NULL run, the start
 * is taken as Monday 00:00 and false is returned. It sets TZ meanwhile: not for several threads.
 */
bool medea_times_of_week(const medea_run *run, double *times, size_t count);

#endif
