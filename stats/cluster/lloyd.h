/* Lloyd's iteration: give each point to its nearest centre, move each centre to its points' mean.
 * Large inputs use all threads, and the result does not depend on their number. */
#ifndef MEDEA_STATS_CLUSTER_LLOYD_H
#define MEDEA_STATS_CLUSTER_LLOYD_H
#include "stats/cluster/points.h"

typedef struct {
    const medea_points *points;
    size_t k;        /* the caller sets it, up to the capacity */
    double *centres; /* [k][dimension]; the caller sets them too */
    uint32_t *labels;
    double sse;

    /* Per cluster, as of medea_lloyd_assign. */
    double *errors;    /* its part of the SSE */
    double *utilities; /* what the SSE would rise by without its centre */

    size_t parts;
    double *totals;  /* per cluster: see lloyd.c */
    double *changes; /* the same per part */
    double *moves, *drifts;
    float *margins;
} medea_lloyd;

/** Takes room for `capacity` centres from `pool`. False if that fails. */
bool medea_lloyd_start(medea_lloyd *lloyd, const medea_points *points, size_t capacity,
                       medea_pool *pool);

/** Labels every point afresh, and measures the SSE, errors and utilities. The centres stay. */
void medea_lloyd_assign(medea_lloyd *lloyd);

/** After medea_lloyd_assign, iterates until a step gains less than `tolerance` of the SSE.
 * Ends with the centres at the means of their points; one without points stays where it is. */
void medea_lloyd_iterate(medea_lloyd *lloyd, double tolerance, size_t max_steps);

/** The number of points labelled `cluster`. */
size_t medea_lloyd_size(const medea_lloyd *lloyd, size_t cluster);

#endif
