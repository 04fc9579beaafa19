/* From DIR/raw to DIR/traces.otf2. */
#ifndef MEDEA_RECORD_FINISH_H
#define MEDEA_RECORD_FINISH_H
#include <stdbool.h>

/** Writes the trace and removes the raw logs. On failure it exits, leaving the logs and no part of
 * a trace. The caller must hold the lock on raw/run. */
void medea_finish(const char *folder, bool is_quiet);

#endif
