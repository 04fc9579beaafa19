/* pidstat lists a task only for the intervals in which it did something. This adds the others: its
 * rates were 0 in them, and between two listings its sizes stayed as they were. Means then cover
 * the whole recording, as pidstat's own averages do. */
#ifndef MEDEA_INGEST_SERIES_IDLE_TASKS_H
#define MEDEA_INGEST_SERIES_IDLE_TASKS_H
#include "ingest/series/sysstat.h"

/** One kind of section of a report. Starts as {0}. */
typedef struct {
    struct medea_idle_interval *intervals;
    struct medea_idle_series *series;
    struct medea_idle_gap *gaps;
    size_t interval_count, interval_capacity, series_capacity, gap_count, gap_capacity;
    size_t sample_count;
    size_t headers;   /* since the last row; each stands for an interval */
    medea_names keys; /* of the series: a metric, a blank and a task */
} medea_idle_tasks;

/** Notes the row that `header` has just read. False without memory. */
bool medea_idle_tasks_note(medea_idle_tasks *tasks, const medea_sysstat_header *header,
                           medea_log_row when);

/** Adds the samples that pidstat left out, and makes `tasks` {0} again. `log` may be NULL. */
void medea_idle_tasks_finish(medea_idle_tasks *tasks, const char *host, medea_log *log);

#endif
