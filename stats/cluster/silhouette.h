/* The mean silhouette (Rousseeuw, 1987) of a sample whose points go to their nearest centres. */
#ifndef MEDEA_STATS_CLUSTER_SILHOUETTE_H
#define MEDEA_STATS_CLUSTER_SILHOUETTE_H
#include "stats/cluster/points.h"

/** What all silhouettes of one set of points share. They only read it. */
typedef struct {
    medea_points points;
    float *distances; /* between them */
} medea_silhouette_sample;

/** `pool` owns the sample, and is marked if it fails. */
medea_silhouette_sample medea_silhouette_draw(const medea_points *points, gsl_rng *random,
                                              medea_pool *pool);

/** From -1 to 1; NaN if the sample is all in one cluster. False without memory. */
bool medea_silhouette(const medea_silhouette_sample *sample, const double *centres, size_t k,
                      double *out);

#endif
