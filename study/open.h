/* A store that understands its traces. */
#ifndef MEDEA_STUDY_OPEN_H
#define MEDEA_STUDY_OPEN_H
#include "store/store.h"

/** As medea_store_open. SQL then has the tables of traces, and new traces get their clocks checked.
 */
MEDEA_MUST_USE medea_status medea_trace_store_open(const char *path, medea_store_mode mode,
                                                   medea_store **out, medea_error *err);

#endif
