/* Searching for the centres of least SSE among a moderate number of points, on one thread. */
#ifndef MEDEA_STATS_CLUSTER_SEARCH_H
#define MEDEA_STATS_CLUSTER_SEARCH_H
#include "stats/cluster/lloyd.h"

/** After each operation `lloyd` holds the best centres so far, and is assigned to them. */
typedef struct {
    medea_lloyd lloyd;
    gsl_rng *random;
    double tolerance; /* of Lloyd's iteration */
    double *best;     /* [centre][dimension] */
    double *scores;   /* per centre */
    double *costs;    /* per point */
    size_t *order;
    bool *marks;
} medea_search;

/** Takes room for up to `max_k` centres from `pool`. False if that fails. */
bool medea_search_start(medea_search *search, const medea_points *points, size_t max_k,
                        double tolerance, gsl_rng *random, medea_pool *pool);

/** Starts from k points drawn far apart (k-means++); fewer if there are not so many. */
void medea_search_seed(medea_search *search, size_t k);

/** Adds a centre to the worst cluster. */
void medea_search_split(medea_search *search);

/** Moves the least useful centres into the worst clusters, `count` at once and then fewer, until
 * moving one has been in vain `patience` times. */
void medea_search_relocate(medea_search *search, size_t count, size_t patience);

#endif
