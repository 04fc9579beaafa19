/* Replacing a report whole or not at all: it is written in a hidden folder, and then moved. */
#ifndef MEDEA_PLOTS_STAGING_H
#define MEDEA_PLOTS_STAGING_H
#include "base/fail.h"
#include "base/memory.h"

typedef struct {
    const char *folder; /* the report's; borrowed */
    const char *draft;  /* where to write index.html and the figures' folder */
    medea_pool pool;
} medea_staging;

/** Makes `folder` if need be, and the draft in it. Only on success must it be closed. */
MEDEA_MUST_USE medea_status medea_staging_open(medea_staging *staging, const char *folder,
                                               medea_error *err);

/** If `status` is OK, the draft replaces the earlier page and its figures; other files stay. On any
 * failure, which it returns, the folder stays as it was. */
MEDEA_MUST_USE medea_status medea_staging_close(medea_staging *staging, medea_status status,
                                                medea_error *err);

#endif
