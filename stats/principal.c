#include "stats/principal.h"
#include "stats/correlation.h"
#include "stats/gsl_setup.h"
#include "stats/summary.h"
#include <float.h>
#include <gsl/gsl_eigen.h>
#include <math.h>

/* The sign of the largest entry. Of entries that differ only by rounding, the first counts. */
static double leading_sign(const double *entries, size_t count)
{
    size_t largest = 0;
    for (size_t i = 1; i < count; i++)
        if (fabs(entries[i]) > fabs(entries[largest]) * (1 + 1e-10))
            largest = i;
    return entries[largest] < 0 ? -1 : 1;
}

static void multiply(double *entries, size_t count, double factor)
{
    for (size_t i = 0; i < count; i++)
        entries[i] = entries[i] * factor + 0.0; /* no negative zero */
}

static medea_status decompose(double *covariances, medea_principal_axes *axes, medea_error *err)
{
    const size_t count = axes->count;
    double trace = 0;
    for (size_t i = 0; i < count; i++)
        trace += covariances[i * count + i];
    if (!isnormal(trace))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "the variances are beyond the range of numbers; scale the columns");
    multiply(covariances, count * count, 1 / trace);

    medea_gsl_setup();
    gsl_eigen_symmv_workspace *workspace = gsl_eigen_symmv_alloc(count);
    if (!workspace)
        return medea_fail_memory(err);
    gsl_matrix_view matrix = gsl_matrix_view_array(covariances, count, count);
    gsl_matrix_view vectors = gsl_matrix_view_array(axes->vectors, count, count);
    gsl_vector_view values = gsl_vector_view_array(axes->eigenvalues, count);
    gsl_eigen_symmv(&matrix.matrix, &values.vector, &vectors.matrix, workspace);
    gsl_eigen_symmv_free(workspace);
    gsl_eigen_symmv_sort(&values.vector, &vectors.matrix, GSL_EIGEN_SORT_VAL_DESC);
    gsl_matrix_transpose(&vectors.matrix);

    for (size_t axis = 0; axis < count; axis++) {
        double *vector = axes->vectors + axis * count, *value = &axes->eigenvalues[axis];
        multiply(vector, count, leading_sign(vector, count));
        *value = *value > 4 * DBL_EPSILON ? *value * trace : 0;
    }
    return MEDEA_OK;
}

medea_status medea_principal_axes_of(const double *const *columns, size_t count, size_t rows,
                                     medea_pool *pool, medea_principal_axes *out, medea_error *err)
{
    medea_principal_axes axes = {count, medea_pool_take(pool, count, sizeof(double)),
                                 medea_pool_take(pool, count, sizeof(double)),
                                 medea_pool_take(pool, count * count, sizeof(double))};
    double *covariances = medea_pool_take(pool, count * count, sizeof *covariances);
    if (pool->failed)
        return medea_fail_memory(err);
#pragma omp parallel for schedule(dynamic) if (rows > 100000)
    for (size_t i = 0; i < count; i++)
        axes.means[i] = medea_moments_of(columns[i], rows).mean;
    medea_status status =
        medea_covariances(columns, count, rows, axes.means, NULL, covariances, err);
    if (status == MEDEA_OK)
        status = decompose(covariances, &axes, err);
    if (status == MEDEA_OK)
        *out = axes;
    return status;
}

double medea_principal_score(const medea_principal_axes *axes, const double *direction,
                             const double *const *columns, size_t row)
{
    double score = 0;
    for (size_t i = 0; i < axes->count; i++)
        score += (columns[i][row] - axes->means[i]) * direction[i];
    return score;
}

static double sum_of_squares(const double *entries, size_t count, size_t stride)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += entries[i * stride] * entries[i * stride];
    return sum;
}

/* Kaiser (1958). With u = x^2 - y^2 and v = 2xy of the normalised loadings, the best turn of two
 * factors has tan 4a = (2 sum uv - 2 sum u sum v / p) / (sum (u^2 - v^2) - (sum^2 u - sum^2 v) /
 * p).
 */
static double best_angle(const double *loadings, size_t factors, size_t variables, size_t first,
                         size_t second)
{
    double sum_u = 0, sum_v = 0, difference = 0, product = 0;
    for (size_t i = 0; i < variables; i++) {
        const double communality = sum_of_squares(loadings + i, factors, variables);
        if (communality == 0)
            continue;
        const double x = loadings[first * variables + i], y = loadings[second * variables + i];
        const double u = (x * x - y * y) / communality, v = 2 * x * y / communality;
        sum_u += u;
        sum_v += v;
        difference += u * u - v * v;
        product += u * v;
    }
    const double sine = 2 * (product - sum_u * sum_v / (double)variables);
    const double cosine = difference - (sum_u * sum_u - sum_v * sum_v) / (double)variables;
    return hypot(sine, cosine) < 1e-12 ? 0 : atan2(sine, cosine) / 4;
}

/* Replaces two rows by (cosine x + sine y, cosine y - sine x). */
static void turn(double *matrix, size_t variables, size_t first, size_t second, double cosine,
                 double sine)
{
    double *x = matrix + first * variables, *y = matrix + second * variables;
    for (size_t i = 0; i < variables; i++) {
        const double turned = cosine * x[i] + sine * y[i];
        y[i] = cosine * y[i] - sine * x[i];
        x[i] = turned;
    }
}

static void order_factors(double *loadings, double *weights, size_t factors, size_t variables)
{
    for (size_t first = 0; first < factors; first++) {
        double *factor = loadings + first * variables;
        for (size_t second = first + 1; second < factors; second++)
            if (sum_of_squares(loadings + second * variables, variables, 1) >
                sum_of_squares(factor, variables, 1) * (1 + 1e-10)) {
                turn(loadings, variables, first, second, 0, 1); /* a quarter turn swaps them */
                turn(weights, variables, first, second, 0, 1);
            }
        const double sign = leading_sign(factor, variables);
        multiply(factor, variables, sign);
        multiply(weights + first * variables, variables, sign);
    }
}

void medea_varimax(double *loadings, double *weights, size_t factors, size_t variables)
{
    enum { MAX_SWEEPS = 1000 };
    double largest = 1;
    for (int sweep = 0; sweep < MAX_SWEEPS && largest > 1e-13; sweep++) {
        largest = 0;
        for (size_t first = 0; first < factors; first++)
            for (size_t second = first + 1; second < factors; second++) {
                const double angle = best_angle(loadings, factors, variables, first, second);
                turn(loadings, variables, first, second, cos(angle), sin(angle));
                turn(weights, variables, first, second, cos(angle), sin(angle));
                largest = fmax(largest, fabs(angle));
            }
    }
    order_factors(loadings, weights, factors, variables);
}
