/* raw/run (common/raw.h). A lock on it shows that the recording is still under way. */
#ifndef MEDEA_RECORD_RUN_NOTES_H
#define MEDEA_RECORD_RUN_NOTES_H
#include "record/launcher/options.h"
#include <stdio.h>

/** Creates and locks the file, for as long as this process lives. Exits on failure. */
FILE *medea_run_notes_begin(const char *raw_folder, const medea_record_options *options);

void medea_run_notes_signalled(FILE *notes);

/** Notes how the command ended, given its wait status. */
void medea_run_notes_end(FILE *notes, int status);

/** Locks the file of an earlier recording. Exits if there is none, or it is still in use. */
void medea_run_notes_lock(const char *folder);

/** Locks the file too, but returns false unless it is sure that no recorder has it any more. */
bool medea_run_notes_are_abandoned(const char *folder);

#endif
