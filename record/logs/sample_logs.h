/* The logs of common/samples.h: a first reading of each, and which thread it belongs to. */
#ifndef MEDEA_RECORD_LOGS_SAMPLE_LOGS_H
#define MEDEA_RECORD_LOGS_SAMPLE_LOGS_H
#include "record/common/samples.h"
#include "record/logs/recording.h"

/** It lasts until the program ends, and is read on whenever the recording is loaded again. */
typedef struct medea_sample_log {
    char *path;
    medea_raw_header header;
    uint64_t position;             /* the end of what has been read */
    struct medea_sample_log *next; /* of the same thread */

    bool is_main, has_owner, has_usage;
    uint64_t owner, period_ns, origin_ticks, first_ticks, last_ticks;
    uint64_t samples, io_ticks;
    uint64_t used[MEDEA_USED_COUNT], used_ticks; /* the last reading */
    uint64_t peak_bytes;
    char *cores, *notes;
    size_t notes_size;
} medea_sample_log;

/** The logs of one process. */
typedef struct {
    char *key;
    medea_sample_log **logs;
    size_t count;
} medea_sampled_process;

typedef struct {
    uint64_t hz;
    const char *counters[MEDEA_MOST_COUNTERS];
    size_t counter_count;
} medea_sampling;

/** What raw/sampling asked for, as of the last medea_sample_logs_read. */
extern medea_sampling medea_sampling_asked;

/** Reads all logs on, and learns the stacks in them. The list is for medea_sample_logs_free. */
medea_sampled_process *medea_sample_logs_read(const char *raw_folder, size_t *count);
void medea_sample_logs_free(medea_sampled_process *all, size_t count);

/** Such a log is read like one of events. */
static inline medea_samples_kind medea_samples_kind_of(const medea_raw_event *record)
{
    return (medea_samples_kind)record->kind;
}

#endif
