/* Points seen along their principal axes. */
#ifndef MEDEA_STATS_CLUSTER_ROTATION_H
#define MEDEA_STATS_CLUSTER_ROTATION_H
#include "stats/cluster/points.h"
#include "stats/principal.h"

/** The principal axes of two or more points; `pool` owns them. Identical points keep the axes that
 * they have. */
MEDEA_MUST_USE medea_status medea_points_axes(const medea_points *points, medea_pool *pool,
                                              medea_principal_axes *out, medea_error *err);

/** Fills out[0..count) with where `point` lies along the first axes. */
void medea_point_project(const medea_principal_axes *axes, const double *point, size_t count,
                         double *out);

#endif
