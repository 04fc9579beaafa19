/* A stored trace, divided among the ranks of medea-mpi for one job (base/ranks.h). */
#ifndef MEDEA_TRACE_SPREAD_SHARE_H
#define MEDEA_TRACE_SPREAD_SHARE_H
#include "base/ranks.h"
#include "store/store.h"

typedef struct {
    medea_store *store; /* has at least the events of the locations that this rank keeps */
    medea_run run;      /* a view of the run, with `keepers` */
    const char **arguments;
    size_t argument_count;
    medea_store *opened;
    medea_run *loaded;
    medea_pool pool;
} medea_share;

/**
 * Summons the others to `job` on `run`, with `arguments`, which may be NULL each. They read a file
 * store themselves, and are sent their parts of a temporary one. Whatever the outcome, finish the
 * job and release `*out`.
 */
MEDEA_MUST_USE medea_status medea_share_offer(medea_job job, medea_store *store,
                                              const medea_run *run, const char *const *arguments,
                                              size_t argument_count, medea_share *out,
                                              medea_error *err);

/** The others' answer. Release `*out` whatever the outcome. */
MEDEA_MUST_USE medea_status medea_share_accept(medea_share *out, medea_error *err);
void medea_share_release(medea_share *share);

#endif
