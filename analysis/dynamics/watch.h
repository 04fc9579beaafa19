/* Watching a dynamic profile as it grows. Only its latest iterations are kept, so memory does not
 * grow with the run. */
#ifndef MEDEA_ANALYSIS_DYNAMICS_WATCH_H
#define MEDEA_ANALYSIS_DYNAMICS_WATCH_H
#include "base/result.h"
#include "base/sink.h"

enum { MEDEA_WATCH_WINDOW = 1024 }; /* iterations */

typedef struct medea_watch medea_watch;

/** Hears each new finding at once. */
typedef void medea_watch_listener(const char *sentence);

/** Adds the tables `changes` and `properties` to `result`, which it borrows, and fills them as it
 * goes. `rules` may be NULL. NULL if memory runs out. */
medea_watch *medea_watch_create(const char *rules, medea_watch_listener *listener,
                                medea_result *result);
void medea_watch_destroy(medea_watch *watch);

/** Takes the cells of whole iterations, each location's in order. It looks at them if many have
 * gathered. `run` has all definitions so far. */
MEDEA_MUST_USE medea_status medea_watch_add(medea_watch *watch, const medea_run *run,
                                            const medea_profile_cell *cells, size_t count,
                                            medea_error *err);

/** Searches the latest iterations, if there are new ones, and tells what it has not told before. */
MEDEA_MUST_USE medea_status medea_watch_look(medea_watch *watch, const medea_run *run, bool is_last,
                                             medea_error *err);

/** Forgets the iterations so far. */
void medea_watch_restart(medea_watch *watch);

/** Adds the summary and the closing finding. With `repeats`, the result gets the findings that the
 * listener has heard too. */
void medea_watch_finish(medea_watch *watch, bool repeats);

#endif
