/* Which threads and processes count, of those that have samples and no events. */
#ifndef MEDEA_RECORD_LOGS_SAMPLED_THREADS_H
#define MEDEA_RECORD_LOGS_SAMPLED_THREADS_H
#include "record/logs/sample_logs.h"

/** Gives the recording's threads their logs of samples. Adds the threads without events that did a
 * fair part of the work; and such processes too, if no process has events. */
void medea_samples_join(medea_recording *recording, const char *raw_folder);

/** Nanoseconds between the samples of the slowest timer; 0 if nothing was sampled. */
uint64_t medea_samples_period_ns(const medea_recording *recording);

/** What a thread has used in all. */
typedef struct {
    bool is_known;
    uint64_t used[MEDEA_USED_COUNT], ticks, peak_bytes;
    const char *cores; /* may be NULL */
} medea_thread_usage;

medea_thread_usage medea_samples_usage(const medea_recorded_process *process,
                                       const medea_recorded_thread *thread);

/** The same under the names of the store's table of threads. */
typedef struct {
    const char *name, *text; /* the second is NULL for a number */
    double value;
    bool is_count;
} medea_usage_fact;

enum { MEDEA_USAGE_FACTS = 9 };

/** Returns how many are known. */
size_t medea_samples_facts(const medea_recorded_process *process,
                           const medea_recorded_thread *thread,
                           medea_usage_fact facts[MEDEA_USAGE_FACTS]);

#endif
