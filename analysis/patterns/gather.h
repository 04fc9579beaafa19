/* Searching a run that is divided among ranks: what has to cross between them. All ranks call the
 * functions that return a status. */
#ifndef MEDEA_ANALYSIS_PATTERNS_GATHER_H
#define MEDEA_ANALYSIS_PATTERNS_GATHER_H
#include "analysis/patterns/engine.h"
#include "analysis/patterns/matches.h"

/** A user's pattern may charge a row to any location. Moves `lists`, by location, to their keepers.
 */
MEDEA_MUST_USE medea_status medea_matches_deliver(const medea_run *run, medea_matches *lists,
                                                  medea_error *err);

/** Gives the leader all that a ranking needs. */
MEDEA_MUST_USE medea_status medea_found_waits_gather(const medea_run *run, medea_found_waits *found,
                                                     medea_error *err);

#endif
