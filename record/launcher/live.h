/* A run whose profile is collected while it lasts, by a process beside the command. */
#ifndef MEDEA_RECORD_LIVE_H
#define MEDEA_RECORD_LIVE_H
#include "record/collector/collector.h"
#include "record/launcher/session.h"

/** Is called in that process, once the profile is complete. */
typedef void medea_live_epilogue(const medea_session *session, medea_collector *collector);

/** Returns the command's wait status, with the profile written. `epilogue` may be NULL. */
int medea_live_run(medea_session *session, medea_live_epilogue *epilogue);

#endif
