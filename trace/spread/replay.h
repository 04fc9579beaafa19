/* Replaying a run that is divided among ranks, on a network that takes no time. Each rank runs its
 * own threads as far as it can, tells the others when the steps that they have ghosts of began, and
 * goes on with what it is told. */
#ifndef MEDEA_TRACE_SPREAD_REPLAY_H
#define MEDEA_TRACE_SPREAD_REPLAY_H
#include "trace/replay/replay.h"

/**
 * As medea_replay_run, called by all ranks. `out` has the times of this rank's locations, and the
 * length of the whole run.
 *
 * Some traces cannot be replayed apart with the same result: those with unmatched sends, nested MPI
 * calls, requests that pass between threads, or calls that need each other at one instant. Then
 * `*is_exact` is false on all ranks, and `out` means nothing.
 */
MEDEA_MUST_USE medea_status medea_replay_divided(const medea_blocks *blocks,
                                                 const medea_graph *graph,
                                                 const medea_scenario *scenario, medea_replay *out,
                                                 bool *is_exact, medea_error *err);

#endif
