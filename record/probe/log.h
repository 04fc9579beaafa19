/* Writing one raw log (common/raw.h). No function fails, blocks for long or changes errno: a log
 * that cannot be written discards what it is given, and stops the process's recording. */
#ifndef MEDEA_RECORD_LOG_H
#define MEDEA_RECORD_LOG_H
#include "record/common/raw.h"
#include <limits.h>
#include <stdatomic.h>
#include <stddef.h>

/* For what the MPI libraries, or the program, take from the preloaded library. */
#define MEDEA_EXPORT __attribute__((visibility("default")))

typedef struct {
    char *next, *end, *buffer;
    medea_raw_header *header;
    void *mapping;
    size_t mapping_bytes;
    bool shared; /* the mapping is the file itself */
    medea_raw_header discarded_header;
    uint64_t discarded[64];
    char path[PATH_MAX];
} medea_log;

/** Creates the log `folder`/`name`. A NULL folder gives a log that discards. */
void medea_log_open(medea_log *log, const char *folder, const char *name, size_t buffer_bytes);

/** Empties the buffer. */
MEDEA_EXPORT void medea_log_flush(medea_log *log);

/** Makes the file current for readers on other hosts. Any thread may call it. */
void medea_log_save(const medea_log *log);

/** Drops an event whose writing was cut short. */
void medea_log_mend(medea_log *log);

void medea_log_close(medea_log *log);
void medea_log_append(medea_log *log, const char *bytes, size_t size);

/** Says how many processes fill the disk together, so that room is left for their trace. */
MEDEA_EXPORT void medea_log_share_disk(uint64_t processes);

/** Takes back the last `size` bytes, which must still be in the buffer. */
static inline void medea_log_rewind(medea_log *log, size_t size)
{
    if (size <= (size_t)(log->next - log->buffer)) {
        log->header->total_bytes -= size;
        log->next -= size;
    }
}

static inline void medea_log_event(medea_log *log, medea_raw_kind kind, uint64_t time,
                                   const uint64_t *words, size_t count)
{
    size_t size = (count + 1) * sizeof *words;
    if (__builtin_expect((size_t)(log->end - log->next) < size, 0))
        medea_log_flush(log);
    uint64_t *event = (uint64_t *)(void *)log->next;
    event[0] = time << MEDEA_RAW_TIME_SHIFT | count << MEDEA_RAW_KIND_BITS | kind;
    for (size_t i = 0; i < count; i++)
        event[i + 1] = words[i];
    log->next += size;
    atomic_signal_fence(memory_order_release); /* a killed process leaves no half event */
    log->header->total_bytes += size;
}

#endif
