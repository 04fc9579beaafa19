/* One run of the command under the recorder. */
#ifndef MEDEA_RECORD_SESSION_H
#define MEDEA_RECORD_SESSION_H
#include "record/common/rules.h"
#include "record/launcher/options.h"
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct {
    const medea_record_options *options;
    const char *folder;
    medea_rules rules;
    bool profiles;
    uint64_t budget_ppm; /* for probes that switch themselves off; 0: none do */
    bool is_new_folder;
    FILE *notes;
    char *raw, *preload;
} medea_session;

/** Makes the folder and those above it. Exits unless it is new or empty; returns which. */
bool medea_session_make_folder(const char *folder);

/** Prepares the folder. Set the first five members before. Exits on failure. */
void medea_session_begin(medea_session *session);

/** Starts the command. Exits as a shell does if it cannot be run. */
pid_t medea_session_start(medea_session *session);

/** Returns its wait status. */
int medea_session_wait(medea_session *session, pid_t command);
void medea_session_end(medea_session *session);

/** Writes the trace in a process of its own, so that no failure there changes the exit status. */
void medea_session_write_trace(const medea_session *session);

#endif
