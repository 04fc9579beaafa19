/* Moving rows of the store's tables from one rank's store to another's, in bounded rounds. */
#ifndef MEDEA_TRACE_SPREAD_SHIPPING_H
#define MEDEA_TRACE_SPREAD_SHIPPING_H
#include "store/store.h"

/* In a job, all ranks call these. Those that receive are in a transaction. */

/** Adds the other ranks' chunks of events to the leader's store, as those of its `run`. Many go
 * into parts (store/parts.h), which the ranks write themselves. */
MEDEA_MUST_USE medea_status medea_ship_chunks_in(medea_store *store, const medea_run *run,
                                                 medea_error *err);

/** Gives each rank the definitions of the leader's divided `run`, and the blobs of the locations
 * that it keeps. The others pass NULL. */
MEDEA_MUST_USE medea_status medea_ship_run_out(medea_store *store, const medea_run *run,
                                               medea_error *err);

#endif
