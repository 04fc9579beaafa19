/* A thread's samples, sleeps, I/O and readings, in order of time. */
#ifndef MEDEA_RECORD_LOGS_TIMELINE_H
#define MEDEA_RECORD_LOGS_TIMELINE_H
#include "record/logs/sample_logs.h"

/** A stretch without samples, of which the thread spent a part blocked in calls that are not timed,
 * such as pthread_join. */
typedef struct {
    uint64_t from_ticks, to_ticks;
    double blocked_share, ready_ns;
} medea_silence;

/** Starts as {0}. In a reading, the time without a core counts from the thread's first log. */
typedef struct {
    medea_raw_event *records;
    size_t count, capacity, next;
    medea_silence *silences;
    size_t silence_count, next_silence;
    struct medea_log_place *places; /* by log */
    size_t place_count;
    uint64_t ready_ns;
} medea_timeline;

/** Adds what is new in the thread's logs, and may drop the records before `next`. */
void medea_timeline_read(medea_timeline *timeline, const medea_recorded_thread *thread,
                         double ns_per_tick);
void medea_timeline_release(medea_timeline *timeline);

/** Takes the next record if it is earlier than `ticks`; else NULL. */
static inline const medea_raw_event *medea_timeline_next(medea_timeline *timeline, uint64_t ticks)
{
    const bool is_due =
        timeline->next < timeline->count && timeline->records[timeline->next].ticks < ticks;
    return is_due ? &timeline->records[timeline->next++] : NULL;
}

/** The silence that ends no earlier than `ticks` and began before; else NULL. Calls must come in
 * order of time. */
const medea_silence *medea_timeline_silence(medea_timeline *timeline, uint64_t ticks);

#endif
