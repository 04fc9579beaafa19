/* Storing a replay as a run of its own. */
#ifndef MEDEA_ANALYSIS_WHATIF_SAVE_H
#define MEDEA_ANALYSIS_WHATIF_SAVE_H
#include "trace/replay/replay.h"

/** Copies the run that `source` holds into `target`, which may be the same store, with the replay's
 * times, as `name`. `changes` goes into its metadata. On failure nothing is stored. */
MEDEA_MUST_USE medea_status medea_replay_save(const medea_replay *replay, medea_store *source,
                                              medea_store *target, const char *name,
                                              const char *changes, medea_error *err);

#endif
