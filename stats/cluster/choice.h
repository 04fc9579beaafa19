/* Choosing the number of clusters, and the evidence for it. */
#ifndef MEDEA_STATS_CLUSTER_CHOICE_H
#define MEDEA_STATS_CLUSTER_CHOICE_H
#include "stats/cluster/valleys.h"
#include "stats/cluster/ward.h"

/** Up to here every k is searched for valleys; beyond, only where the SSE bends. */
enum { MEDEA_SMALL_K = 10 };

/** One number of clusters. An index that is not defined is NaN. */
typedef struct {
    double *centres; /* [cluster][dimension] */
    double sse;
    double calinski_harabasz, silhouette, omsr;
    medea_groups_apart groups; /* all 0 if this k was not worth the test */
    double score; /* +1 for each group, -2 for each further cluster; only where the SSE bends and
                     most clusters stand apart */
    double
        gap; /* how much better the points divide than clouds without clusters; only if in doubt */
} medea_k_candidate;

typedef enum {
    MEDEA_STRUCTURE_NONE, /* one cloud: k is 1 */
    MEDEA_STRUCTURE_WEAK, /* there is a valley, but at every k most clusters adjoin */
    MEDEA_STRUCTURE_CLEAR
} medea_structure;

typedef struct {
    medea_k_candidate *candidates; /* [1..count] */
    size_t max_k;
    size_t count; /* max_k, or one more if there can be: it shows whether max_k is a bend */
    size_t k;
    size_t best_scored; /* k is more if it has a higher Calinski-Harabasz index */
    medea_structure structure;
} medea_choice;

/**
 * Chooses among up to `max_k` clusters, or as many as the points can tell apart: those of `tree`,
 * or of k-means if that is NULL. Values that come in steps must be spread over them first, or each
 * step is a cluster. `pool` owns the candidates.
 */
MEDEA_MUST_USE medea_status medea_choose_k(const medea_points *points, const medea_tree *tree,
                                           size_t max_k, medea_pool *pool, medea_choice *out,
                                           medea_error *err);

/** Sets is_noise[j] for each dimension that only blurs the clusters of others: it is in a block of
 * dimensions that has no clusters, and is independent of the rest. */
MEDEA_MUST_USE medea_status medea_find_noise_dimensions(const medea_points *points, size_t max_k,
                                                        bool *is_noise, medea_error *err);

#endif
