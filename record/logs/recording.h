/* What DIR/raw holds, apart from the events themselves. */
#ifndef MEDEA_RECORD_LOGS_RECORDING_H
#define MEDEA_RECORD_LOGS_RECORDING_H
#include "record/logs/log_reader.h"
#include "record/support/support.h"

typedef struct {
    uint64_t own_ns, reference_ns;
} medea_offset;

typedef struct {
    const char *name, *boot;
    uint32_t node; /* in the system tree; 0 until it is written */
    medea_clock_sample first, last;
    size_t offset_count;
    medea_offset first_offset, last_offset;
    double start_ns, ns_per_tick; /* trace time at first.ticks, and its rate */
} medea_recorded_host;

typedef struct {
    uint64_t bias, start, end, modified;
    const char *path;
} medea_module;

typedef struct {
    char *path; /* NULL for a main thread without events */
    medea_raw_header header;
    uint64_t number;      /* as in its file's name */
    uint64_t first_index; /* in the first team that it joined */
    uint64_t location, event_count;
    uint32_t position;                /* among all threads of the trace */
    struct medea_sample_log *samples; /* the first of its logs of samples, or NULL */
} medea_recorded_thread;

typedef struct {
    const char *program;
    medea_recorded_host *host;
    uint64_t origin_ticks, origin_wall_ns, last_ticks;
    uint64_t end_ns;
    bool is_rank, is_missing, has_finalized, has_exited;
    uint64_t job, job_start_ns, rank, size;
    uint64_t probe_cost_ps, call_cost_ps;
    int stop_errno;
    char *notes; /* each ends in a NUL */
    size_t notes_size;
    medea_module *modules;
    size_t module_count;
    medea_recorded_thread *threads; /* the main thread is first */
    size_t thread_count;
} medea_recorded_process;

typedef struct {
    medea_recorded_process launcher;
    medea_recorded_process *processes; /* ranks by job and rank, then the others by their start */
    size_t process_count, rank_count, thread_count;
    medea_recorded_host **hosts;
    size_t host_count;
    const char *command;
    uint64_t signalled_ticks; /* when medea-record first passed on a signal that ends a job */
    int killed_by;
    uint64_t start_wall_ns, end_ns;
    const char *damage; /* what was wrong with the logs, or NULL */
    char **warnings;
    size_t warning_count;
    bool is_bare;           /* no process left a log, and the launcher stands for the command */
    bool has_lost_children; /* forked copies of a process had events */
    bool is_quiet;
} medea_recording;

/** Reads the notes and headers. Ranks that left nothing get empty processes. */
void medea_recording_load(medea_recording *recording, const char *raw_folder);

/** Adds a process by its notes, which it takes. Returns NULL if they lack its start. */
medea_recorded_process *medea_recording_add_process(medea_recording *recording,
                                                    medea_recorded_process process);

/** Frees all, so that a recording that is under way can be loaded again. */
void medea_recording_release(medea_recording *recording);

/** Adds a warning unless it is there already. */
MEDEA_FORMAT(2) void medea_recording_warn(medea_recording *recording, const char *format, ...);

/** Returns the rest of the next note with `keyword` after `previous` (NULL at first), or NULL. */
const char *medea_next_note(const medea_recorded_process *process, const char *keyword,
                            const char *previous);

/** The number of the first note with `keyword`, or 0. */
uint64_t medea_first_number(const medea_recorded_process *process, const char *keyword);

/** Reads a number of a note, and moves `*text` past it and one space. */
uint64_t medea_note_number(const char **text);

#endif
