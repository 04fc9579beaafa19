/* Further replays around the one that was asked for: with less of the change, and with transfers
 * that take less or more time than was worked out for them. */
#ifndef MEDEA_ANALYSIS_WHATIF_SWEEP_H
#define MEDEA_ANALYSIS_WHATIF_SWEEP_H
#include "base/result.h"
#include "trace/replay/replay.h"

/** Adds the summary values low and high, which are the replay's own length unless
 * `network_changes`, and the figure of the run's time over the share of the change that is made. */
MEDEA_MUST_USE medea_status medea_sweep(const medea_replay *replay, bool network_changes,
                                        medea_result *result, medea_error *err);

#endif
