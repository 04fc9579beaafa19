/* A run, and the store that has its data. */
#ifndef MEDEA_STORE_STORED_RUN_H
#define MEDEA_STORE_STORED_RUN_H
#include "store/store.h"
#include <string.h>

typedef struct {
    medea_store *store;
    const medea_run *run;
    const char *kind;              /* "trace", "profile", "series", "jobs" or "table" */
    struct medea_inquiry *inquiry; /* if several analyses share what is derived from it; or NULL */
} medea_stored_run;

static inline bool medea_is_trace(const medea_stored_run *run)
{
    return strcmp(run->kind, "trace") == 0;
}

/** Whether it has a call-path profile, as every trace does. */
static inline bool medea_has_profile(const medea_stored_run *run)
{
    return medea_is_trace(run) || strcmp(run->kind, "profile") == 0;
}

#endif
