/* The totals of a run that is divided among ranks. All ranks call these functions. */
#ifndef MEDEA_TRACE_SPREAD_GATHER_H
#define MEDEA_TRACE_SPREAD_GATHER_H
#include "trace/account/account.h"
#include "trace/patterns/engine.h"

/** A user's pattern may charge a row to any location. Moves `lists`, by location, to their keepers.
 */
MEDEA_MUST_USE medea_status medea_matches_deliver(const medea_run *run, medea_matches *lists,
                                                  medea_error *err);

/** Gives the leader all that a ranking needs. */
MEDEA_MUST_USE medea_status medea_found_waits_gather(const medea_run *run, medea_found_waits *found,
                                                     medea_error *err);

/** Gives the leader the account of all locations, and all ranks that by place. */
MEDEA_MUST_USE medea_status medea_account_gather(const medea_places *places, medea_account *account,
                                                 medea_error *err);

/** Gives the leader the forks of all locations. */
MEDEA_MUST_USE medea_status medea_forks_gather(medea_pieces *pieces, medea_error *err);

#endif
