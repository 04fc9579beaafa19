/* The two signals between long work and whoever waits for it. Both are process-wide. */
#ifndef MEDEA_BASE_PROGRESS_H
#define MEDEA_BASE_PROGRESS_H
#include <medea/error.h>
#include <stdbool.h>

/** Asks running work to stop, or withdraws that. Safe in a signal handler. */
void medea_interrupt(bool wanted);
bool medea_interrupted(void);

typedef void medea_progress_listener(const char *task, double share);
void medea_progress_listen(medea_progress_listener *listener);

/**
 * Long loops call this some times a second, from any thread. `task` reads like "reading events";
 * `share` runs from 0 to 1, or is negative if unknown.
 *
 * @retval MEDEA_ERR_INTERRUPTED the work should stop
 */
MEDEA_MUST_USE medea_status medea_progress(const char *task, double share, medea_error *err);

#endif
