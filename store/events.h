/* Reading a location's events back, a chunk at a time.
 *
 * They are checked: time stays in the location's span and never runs backwards, and enters and
 * leaves nest and balance, each with its region and call path. Times count from the run's first
 * event, with clocks corrected. */
#ifndef MEDEA_STORE_EVENTS_H
#define MEDEA_STORE_EVENTS_H
#include "base/event.h"
#include "store/store.h"

typedef struct medea_events medea_events;

/** Borrows `store` and `run`. Several threads may each read through a cursor of their own. */
MEDEA_MUST_USE medea_status medea_events_open(medea_store *store, const medea_run *run,
                                              uint32_t location, medea_events **out,
                                              medea_error *err);

/** Lends the next events until the next call; a count of 0 is the end. Notices an interrupt. */
MEDEA_MUST_USE medea_status medea_events_next(medea_events *cursor, const medea_event **events,
                                              size_t *count, medea_error *err);

void medea_events_close(medea_events *cursor);

#endif
