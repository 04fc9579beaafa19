/* The recording of this process. It begins with the first event, so that the shells and launchers
 * which also get the preloaded library leave nothing. Nothing here changes errno. */
#ifndef MEDEA_RECORD_PROCESS_H
#define MEDEA_RECORD_PROCESS_H
#include "record/probe/log.h"

enum { MEDEA_PAUSED = 1, MEDEA_STOPPED = 2 };

/* Why new visits are not recorded just now; 0 if they are. */
MEDEA_EXPORT extern _Atomic unsigned medea_process_silence;
extern uint64_t medea_process_origin_ticks;

/* What raw/profile asks for. */
extern bool medea_process_profiles;
extern uint64_t medea_process_budget_ppm;

/** The time of an event that happens now. */
static inline uint64_t medea_now(void)
{
    return medea_clock_ticks() - medea_process_origin_ticks;
}

static inline bool medea_process_is_recording(void)
{
    return atomic_load_explicit(&medea_process_silence, memory_order_relaxed) == 0;
}

/** Returns DIR/raw, or NULL if the process is not run by medea-record or is a forked copy. */
MEDEA_EXPORT const char *medea_process_raw_folder(void);

/** Begins the recording if need be. Returns the folder for its logs, NULL if none can be made. */
const char *medea_process_begin(void);

/** Whether DIR/raw holds the file `request`. */
bool medea_process_is_asked(const char *request);

/** Ends the recording, but not the process, because of `error_number`. */
void medea_process_stop(int error_number);

/** In a forked copy, which records nothing: lets the trace say that it had an event. */
void medea_process_note_lost_events(void);

/** Identifies the host, and so the clock. */
MEDEA_EXPORT uint64_t medea_process_host(void);

/** Adds a note of the forms in common/raw.h. Thread-safe. */
MEDEA_EXPORT __attribute__((format(printf, 1, 2))) void medea_note(const char *format, ...);

/** Adds a warning, unless this process has given the same before. Thread-safe. */
MEDEA_EXPORT void medea_note_warning(const char *text);

/** Notes a reading of the clocks. */
MEDEA_EXPORT void medea_note_clock(void);

#endif
