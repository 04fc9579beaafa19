/* The critical path and the delay costs, summed over groups of places. */
#ifndef MEDEA_ANALYSIS_CAUSES_BLAME_H
#define MEDEA_ANALYSIS_CAUSES_BLAME_H
#include "base/result.h"
#include "trace/inquiry.h"

/** In seconds. */
typedef struct {
    double on_path;
    double mean; /* a thread's, without its waiting */
    double cost; /* the waiting that extra time here causes */
} medea_blame;

static inline double medea_imbalance(const medea_blame *blame)
{
    return fmax(blame->on_path - blame->mean, 0);
}

/** Places that read alike make one group. */
typedef struct {
    medea_names names;
    uint32_t *of_place;
    medea_blame *sums;
    size_t *order; /* most time on the path first */
} medea_blame_groups;

typedef struct {
    const medea_inquiry *inquiry;
    medea_blame_groups regions, callpaths;
    medea_blame_groups subjects; /* by medea_place_name */
    medea_blame *by_location;    /* without a mean */
    double waiting, explained;   /* seconds in all, and the sum of the costs */
    double device_waiting;       /* of hosts for their devices, which is not in `waiting` */
    double thread_seconds;       /* all of the account */
    double unknown_on_path;
    medea_pool pool;
} medea_blames;

/** Release `*out` whatever the outcome. */
MEDEA_MUST_USE medea_status medea_blames_sum(medea_inquiry *inquiry, medea_blames *out,
                                             medea_error *err);
void medea_blames_release(medea_blames *blames);

/** The groups, costliest first, owned by the pool of `blames`; NULL if memory runs out. */
size_t *medea_blames_by_cost(medea_blames *blames, const medea_blame_groups *groups);

/** "rank 3's extra time in solve causes 61% of all waiting (2 s)." The pool of `self` owns it. */
const char *medea_delay_sentence(medea_blames *self, uint32_t subject);

/** The location with most of a subject's cost; MEDEA_NONE if several share it. */
uint32_t medea_delay_culprit(medea_blames *self, uint32_t subject);

/* Add the findings, tables and figure of the delay costs, and of where the waiting comes from. */
void medea_delays_add_findings(medea_blames *self, medea_result *result);
void medea_delays_add_table(medea_blames *self, medea_result *result);
void medea_delays_draw(medea_blames *self, medea_result *result);

#endif
