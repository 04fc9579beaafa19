/* Choosing the number of clusters, and the evidence for it. */
#ifndef MEDEA_STATS_CLUSTER_CHOICE_H
#define MEDEA_STATS_CLUSTER_CHOICE_H
#include "stats/cluster/ward.h"

/** One number of clusters. An index that is not defined is NaN. */
typedef struct {
    double *centres; /* [cluster][dimension] */
    double sse;
    double calinski_harabasz, silhouette, omsr;
    size_t groups; /* see medea_distinct_groups; 0 if this k was not worth the test */
    double gap; /* how much better the points divide than a featureless cloud; only if in doubt */
} medea_candidate;

typedef enum {
    MEDEA_STRUCTURE_NONE, /* a featureless cloud: k is 1 */
    MEDEA_STRUCTURE_WEAK, /* an uneven cloud, whose parts mostly adjoin */
    MEDEA_STRUCTURE_CLEAR
} medea_structure;

typedef struct {
    medea_candidate *candidates; /* [1..count] */
    size_t max_k;
    size_t count; /* max_k, or one more if there can be: it shows whether max_k is a bend */
    size_t k;
    medea_structure structure;
    bool by_gap; /* the gap statistic decided, not the Calinski-Harabasz index */
} medea_choice;

/** Takes room from `pool` for up to `max_k` clusters, or as many as the points can tell apart. */
bool medea_choice_start(medea_choice *choice, const medea_points *points, size_t max_k,
                        medea_pool *pool);

/** Fills in each candidate's centres and SSE by k-means, on a sample if there are many points. */
MEDEA_MUST_USE medea_status medea_choice_try_kmeans(medea_choice *choice,
                                                    const medea_points *points, uint64_t seed,
                                                    medea_error *err);

/** The same by cutting a tree. */
MEDEA_MUST_USE medea_status medea_choice_try_tree(medea_choice *choice, const medea_tree *tree,
                                                  medea_error *err);

/** From the centres and SSEs, works out the indices and chooses. */
MEDEA_MUST_USE medea_status medea_choice_make(medea_choice *choice, const medea_points *points,
                                              uint64_t seed, medea_error *err);

#endif
