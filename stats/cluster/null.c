#include "stats/cluster/null.h"
#include "base/sort.h"
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>

bool medea_points_rank(const medea_points *points, size_t dimension, uint32_t *ranks)
{
    medea_pool pool = {0};
    double *values = medea_pool_take(&pool, points->count, sizeof *values);
    size_t *order = medea_pool_take(&pool, points->count, sizeof *order);
    const bool had_memory = !pool.failed;
    if (had_memory) {
        for (size_t i = 0; i < points->count; i++)
            values[i] = -medea_point(points, i)[dimension];
        medea_order_descending(values, points->count, order);
        for (size_t rank = 0; rank < points->count; rank++)
            ranks[order[rank]] = (uint32_t)rank;
    }
    medea_pool_release(&pool);
    return had_memory;
}

/* Walks `steps` values from `first` in `direction`, and evens out the spacings until none is wider
 * than one before it: Grenander's estimate of a density that rises along the way. */
static void make_rising(double *first, ptrdiff_t direction, size_t steps, size_t *corners)
{
    size_t count = 1;
    corners[0] = 0;
#define AT(step) first[(ptrdiff_t)(step)*direction]
    for (size_t step = 1; step <= steps; step++) {
        for (; count > 1; count--) {
            const size_t a = corners[count - 2], b = corners[count - 1];
            if (fabs(AT(step) - AT(b)) * (double)(b - a) < fabs(AT(b) - AT(a)) * (double)(step - b))
                break;
        }
        corners[count++] = step;
    }
    for (size_t i = 1; i < count; i++) {
        const size_t a = corners[i - 1], b = corners[i];
        for (size_t step = a + 1; step < b; step++)
            AT(step) = AT(a) + (AT(b) - AT(a)) * (double)(step - a) / (double)(b - a);
    }
#undef AT
}

/* The peak is in the middle of the narrowest stretch that holds half of the values. */
static void make_unimodal(double *sorted, size_t count, size_t *corners)
{
    const size_t half = count / 2;
    size_t from = 0;
    for (size_t i = 1; i + half < count; i++)
        from = sorted[i + half] - sorted[i] < sorted[from + half] - sorted[from] ? i : from;
    const size_t peak = from + half / 2;
    make_rising(sorted, 1, peak, corners);
    make_rising(sorted + count - 1, -1, count - 1 - peak, corners);
}

medea_status medea_null_cloud_fit(const medea_points *points, medea_pool *pool,
                                  medea_null_cloud *out, medea_error *err)
{
    const size_t count = points->count, dimensions = points->dimensions;
    medea_pool scratch = {0};
    *out = (medea_null_cloud){count, .quantiles =
                                         medea_pool_take(pool, dimensions * count, sizeof(double))};
    const double **columns = medea_pool_take(&scratch, dimensions, sizeof *columns);
    double *scores = medea_pool_take(&scratch, dimensions * count, sizeof *scores);
    uint32_t *ranks = medea_pool_take(&scratch, count, sizeof *ranks);
    size_t *corners = medea_pool_take(&scratch, count, sizeof *corners);
    bool had_memory = !pool->failed && !scratch.failed;
    for (size_t j = 0; had_memory && j < dimensions; j++) {
        had_memory = medea_points_rank(points, j, ranks);
        columns[j] = scores + j * count;
        for (size_t i = 0; i < count; i++) {
            out->quantiles[j * count + ranks[i]] = medea_point(points, i)[j];
            scores[j * count + i] = gsl_cdf_ugaussian_Pinv((ranks[i] + 0.5) / (double)count);
        }
        make_unimodal(out->quantiles + j * count, count, corners);
    }
    const medea_status status =
        had_memory ? medea_principal_axes_of(columns, dimensions, count, pool, &out->axes, err)
                   : medea_fail_memory(err);
    medea_pool_release(&scratch);
    return status;
}

medea_points medea_null_cloud_draw(const medea_null_cloud *cloud, gsl_rng *random, medea_pool *pool)
{
    const size_t count = cloud->count, dimensions = cloud->axes.count;
    double *values = medea_pool_take(pool, count * dimensions, sizeof *values);
    for (size_t i = 0; values && i < count; i++) {
        double *point = values + i * dimensions;
        for (size_t axis = 0; axis < dimensions; axis++) {
            const double score =
                gsl_ran_gaussian_ziggurat(random, 1) * sqrt(cloud->axes.eigenvalues[axis]);
            for (size_t j = 0; j < dimensions; j++)
                point[j] += score * cloud->axes.vectors[axis * dimensions + j];
        }
        for (size_t j = 0; j < dimensions; j++)
            point[j] =
                medea_quantile(cloud->quantiles + j * count, count, gsl_cdf_ugaussian_P(point[j]));
    }
    return (medea_points){values, values ? count : 0, dimensions, NULL};
}
