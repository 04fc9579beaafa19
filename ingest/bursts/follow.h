/* Reading the profile of `medea record --profile` burst by burst, also while it is being written.
 * Memory grows with the definitions and with one burst, not with the iterations. */
#ifndef MEDEA_INGEST_BURSTS_FOLLOW_H
#define MEDEA_INGEST_BURSTS_FOLLOW_H
#include "base/sink.h"

typedef struct medea_follower medea_follower;

typedef enum {
    MEDEA_BURST_READ,      /* here is one */
    MEDEA_BURST_AWAITED,   /* none is ready; ask again later */
    MEDEA_BURST_RESTARTED, /* another loop turned out to be the main one: forget all, and read on */
    MEDEA_BURST_ENDED      /* there will be no more; a run that was killed has a "cut_off" repair */
} medea_burst_state;

/** Lent until the next call. */
typedef struct {
    medea_burst_state state;
    const medea_run *run; /* all definitions so far; indices stay valid until a restart */
    /* Whole iterations, with exclusive values only: `inclusive` is NaN. The cells of one location
     * and iteration follow each other, and each location's iterations ascend. */
    const medea_profile_cell *cells;
    size_t cell_count;
} medea_burst;

/** `path` is the folder of a recording, or its profile.bursts. */
MEDEA_MUST_USE medea_status medea_follower_open(const char *path, medea_follower **out,
                                                medea_error *err);

/** Never waits. */
MEDEA_MUST_USE medea_status medea_follower_next(medea_follower *follower, medea_burst *out,
                                                medea_error *err);
void medea_follower_close(medea_follower *follower);

#endif
