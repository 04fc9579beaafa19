#include "stats/fit/copula.h"
#include "base/memory.h"
#include "stats/gsl_setup.h"
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_eigen.h>
#include <gsl/gsl_randist.h>
#include <math.h>

enum { STEPS = 512, BISECTIONS = 30 };

/* With h(k) the orthonormal polynomials, a step of height d at the score z adds
 * d density(z) h(k - 1, z) / sqrt(k) to term k. */
static void add_step(medea_hermite_shape *shape, double score, double height)
{
    double before = 0, polynomial = height * gsl_ran_ugaussian_pdf(score);
    for (int k = 1; k <= MEDEA_SHAPE_TERMS; k++) {
        shape->terms[k - 1] += polynomial / sqrt(k);
        const double next = (score * polynomial - sqrt(k - 1) * before) / sqrt(k);
        before = polynomial;
        polynomial = next;
    }
}

medea_hermite_shape medea_shape_of(const double *sorted, size_t count)
{
    medea_hermite_shape shape = {{0}};
    const size_t steps = MEDEA_MIN(count, (size_t)STEPS);
    double before = 0, mean = 0, squares = 0;
    for (size_t i = 0; i < steps; i++) {
        const double value = sorted[(2 * i + 1) * count / (2 * steps)] - sorted[0];
        if (i > 0 && value > before)
            add_step(&shape, gsl_cdf_ugaussian_Pinv((double)i / (double)steps), value - before);
        mean += value / (double)steps;
        squares += value * value / (double)steps;
        before = value;
    }
    const double variance = squares - mean * mean;
    for (int k = 0; k < MEDEA_SHAPE_TERMS && variance > 0; k++)
        shape.terms[k] /= sqrt(variance);
    return shape;
}

/* Mehler's formula: the sum of first(k) second(k) r^k. It rises with r. */
static double column_correlation(const medea_hermite_shape *first,
                                 const medea_hermite_shape *second, double r)
{
    double sum = 0;
    for (int k = MEDEA_SHAPE_TERMS; k > 0; k--)
        sum = (sum + first->terms[k - 1] * second->terms[k - 1]) * r;
    return sum;
}

double medea_score_correlation(const medea_hermite_shape *first, const medea_hermite_shape *second,
                               double correlation)
{
    if (isnan(correlation) || first->terms[0] == 0 || second->terms[0] == 0)
        return 0;
    double low = -1, high = 1;
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = (low + high) / 2;
        *(column_correlation(first, second, middle) < correlation ? &low : &high) = middle;
    }
    return (low + high) / 2;
}

/* The symmetric square root, without the negative eigenvalues; then each row gets length 1. */
static void take_root(const double *values, const double *vectors, size_t count, double *factor)
{
    for (size_t i = 0; i < count; i++) {
        double *row = factor + i * count, squares = 0;
        for (size_t j = 0; j < count; j++) {
            row[j] = 0;
            for (size_t k = 0; k < count; k++)
                row[j] +=
                    vectors[i * count + k] * sqrt(fmax(0, values[k])) * vectors[j * count + k];
            squares += row[j] * row[j];
        }
        for (size_t j = 0; j < count; j++)
            row[j] /= sqrt(squares);
    }
}

medea_status medea_copula_factor(const double *correlations, size_t count, double *factor,
                                 medea_error *err)
{
    medea_gsl_setup();
    medea_pool pool = {0};
    double *copy = medea_pool_copy(&pool, correlations, count * count, sizeof *copy);
    double *vectors = medea_pool_take(&pool, count * count, sizeof *vectors);
    double *values = medea_pool_take(&pool, count, sizeof *values);
    gsl_eigen_symmv_workspace *work = gsl_eigen_symmv_alloc(count);
    const bool has_room = copy && vectors && values && work;
    if (has_room) {
        gsl_matrix_view matrix = gsl_matrix_view_array(copy, count, count);
        gsl_matrix_view vector_view = gsl_matrix_view_array(vectors, count, count);
        gsl_vector_view value_view = gsl_vector_view_array(values, count);
        gsl_eigen_symmv(&matrix.matrix, &value_view.vector, &vector_view.matrix, work);
        take_root(values, vectors, count, factor);
    }
    gsl_eigen_symmv_free(work);
    medea_pool_release(&pool);
    return has_room ? MEDEA_OK : medea_fail_memory(err);
}
