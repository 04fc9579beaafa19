/* Did each thread have a core when it was ready to run, and if not, why? */
#ifndef MEDEA_ANALYSIS_CORES_CORES_H
#define MEDEA_ANALYSIS_CORES_CORES_H
#include "base/result.h"
#include "store/stored_run.h"

typedef enum {
    MEDEA_CORES_ENOUGH,        /* or the run does not tell */
    MEDEA_CORES_TAKEN,         /* by other programs, or by a quota */
    MEDEA_CORES_TOO_FEW,       /* the host has fewer than the run has busy threads there */
    MEDEA_CORES_SHARED_BINDING /* threads are bound to the same cores, though the host has more */
} medea_cores_verdict;

typedef struct {
    medea_cores_verdict verdict;
    double lost_seconds, lost_share; /* without a core: the mean of the busy threads */
    uint32_t worst;                  /* the location that lost most, */
    double worst_share;              /* of its time */

    /* The threads that outnumber their cores most. */
    uint32_t *crowd;
    size_t crowd_count, core_count;
    const char *cores;
    bool is_one_process;

    medea_table *threads; /* a row each, for people; NULL if the run does not tell */
    medea_pool pool;
} medea_cores;

/** Release `*out` whatever the outcome. */
MEDEA_MUST_USE medea_status medea_cores_judge(medea_store *store, const medea_run *run,
                                              medea_cores *out, medea_error *err);
void medea_cores_release(medea_cores *cores);

/** If threads lacked cores, adds that as the finding that comes before all others. Adds the table
 * `threads` too if `lists`. Neither is added twice. */
MEDEA_MUST_USE medea_status medea_cores_tell(medea_store *store, const medea_run *run, bool lists,
                                             medea_result *result, medea_error *err);

/** Narrows the runs of a model to those that had their cores, as far as the others are repetitions
 * of those or, if it `may_lose_configurations`, enough remain. If one must stay, the first finding
 * says so. The result owns the new list. */
MEDEA_MUST_USE medea_status medea_cores_choose_runs(const medea_stored_run **runs, size_t *count,
                                                    bool may_lose_configurations,
                                                    medea_result *result, medea_error *err);

#endif
