/* What interrupts a thread for a sample. It runs on the thread's CPU time and fires only in the
 * program's own code, so no system call is ever cut short. */
#ifndef MEDEA_RECORD_TIMER_H
#define MEDEA_RECORD_TIMER_H
#include "record/common/samples.h"
#include <signal.h>

/* Hardly any program uses it, and one that arrives after an exec is ignored. */
#define MEDEA_SAMPLE_SIGNAL SIGURG

typedef struct {
    uint64_t hz;
    size_t counter_count;
    struct {
        uint64_t type, config;
    } counters[MEDEA_MOST_COUNTERS];
} medea_sampling_request;

/** Starts as {0}. */
typedef struct {
    uint64_t period_ns;                   /* 0 if it does not run */
    void *pages[1 + MEDEA_MOST_COUNTERS]; /* of the task clock and its counters */
    size_t counter_count;
    uint64_t counts[MEDEA_MOST_COUNTERS];
    int cpu_timer;
} medea_timer;

/** Starts it for the calling thread. Without `perf_event` it has no counters. */
void medea_timer_start(medea_timer *timer, const medea_sampling_request *request);

/** Any thread may call it. */
void medea_timer_stop(medea_timer *timer);

/** What the counters have gained up to this sample. Returns false if that is not known. */
bool medea_timer_count(medea_timer *timer, uint64_t *gains);

/** The same up to now, for the thread's own last reading. */
bool medea_timer_count_rest(medea_timer *timer, uint64_t *gains);

/** Whether a timer sent the signal, and not a socket or another process. */
static inline bool medea_timer_sent(const siginfo_t *signal)
{
    return signal->si_code == POLL_IN || signal->si_code == SI_TIMER;
}

#endif
