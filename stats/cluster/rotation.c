#include "stats/cluster/rotation.h"

static medea_status keep_axes(size_t count, medea_pool *pool, medea_principal_axes *out,
                              medea_error *err)
{
    *out = (medea_principal_axes){count, medea_pool_take(pool, count, sizeof(double)),
                                  medea_pool_take(pool, count, sizeof(double)),
                                  medea_pool_take(pool, count * count, sizeof(double))};
    if (pool->failed)
        return medea_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        out->vectors[i * count + i] = 1;
    return MEDEA_OK;
}

medea_status medea_points_axes(const medea_points *points, medea_pool *pool,
                               medea_principal_axes *out, medea_error *err)
{
    const size_t count = points->count, dimensions = points->dimensions;
    medea_pool scratch = {0};
    const double **columns = medea_pool_take(&scratch, dimensions, sizeof *columns);
    double *values = medea_pool_take(&scratch, dimensions * count, sizeof *values);
    for (size_t j = 0; !scratch.failed && j < dimensions; j++) {
        columns[j] = values + j * count;
        for (size_t i = 0; i < count; i++)
            values[j * count + i] = medea_point(points, i)[j];
    }
    const medea_status status =
        scratch.failed ? medea_fail_memory(err)
                       : medea_principal_axes_of(columns, dimensions, count, pool, out, err);
    medea_pool_release(&scratch);
    return status == MEDEA_ERR_DATA ? keep_axes(dimensions, pool, out, err) : status;
}

void medea_point_project(const medea_principal_axes *axes, const double *point, size_t count,
                         double *out)
{
    for (size_t axis = 0; axis < count; axis++) {
        const double *direction = axes->vectors + axis * axes->count;
        double score = 0;
        for (size_t j = 0; j < axes->count; j++)
            score += (point[j] - axes->means[j]) * direction[j];
        out[axis] = score;
    }
}
