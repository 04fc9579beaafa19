/* What `export` adds to a Chrome trace so that importing it gives the same run. Viewers skip
 * metadata events that they do not know, and those carry the definitions; every event but an enter,
 * a leave or a counter is an instant event with its fields as arguments. */
#ifndef MEDEA_INGEST_CHROME_EXPORTED_H
#define MEDEA_INGEST_CHROME_EXPORTED_H
#include "base/event.h"

#define MEDEA_CHROME_MARK "medea_trace" /* the name of the first event */
#define MEDEA_CHROME_WAIT "wait_state"  /* the category of spans that only mark a wait */

enum { MEDEA_CHROME_FIELDS = 6 };

/** The names of an instant event and of the fields it has, in medea_event's order from
 * `communicator` to `request`. An argument that is left out has all its bits set: it is unknown. */
typedef struct {
    const char *name, *fields[MEDEA_CHROME_FIELDS];
} medea_chrome_instant;

/** By medea_event_kind; `name` is NULL for a kind that is no instant event. */
extern const medea_chrome_instant medea_chrome_instants[MEDEA_EVENT_KIND_COUNT];

#endif
