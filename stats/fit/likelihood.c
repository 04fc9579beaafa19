/* Derivatives are central differences on scales without bounds (logarithms and log-odds). Each
 * axis is measured in its own step, sized by the curvature, so no unit of the data matters. */
#include "stats/fit/likelihood.h"
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <string.h>

enum { MOST = MEDEA_MAX_PARAMETERS, MAX_CLIMBS = 200 };

/* How much one step should lower the log-likelihood of one value. */
#define STEP_DROP 1e-6

typedef struct {
    medea_distribution centre;
    const medea_weighted_points *points;
    size_t count, indices[MOST]; /* of the parameters that may move */
    double steps[MOST];
    double height, gradient[MOST], curvature[MOST * MOST]; /* the last is minus the Hessian */
} surface;

double medea_log_likelihood(const medea_distribution *distribution,
                            const medea_weighted_points *points)
{
    double sum = 0;
    for (size_t i = 0; i < points->count; i++) {
        const medea_point *at = &points->items[i];
        sum +=
            at->weight * (i < points->observed ? medea_distribution_log_density(distribution, at)
                                               : medea_distribution_tails(distribution, at).above);
    }
    return sum;
}

static double shifted(const medea_distribution *distribution, size_t index, double shift)
{
    const double value = medea_parameter_value(distribution, index);
    const medea_parameter_kind kind = medea_parameter_kind_at(distribution, index);
    if (kind == MEDEA_PARAMETER_REAL)
        return value + shift;
    return kind == MEDEA_PARAMETER_SHARE ? value / (value + (1 - value) * exp(-shift))
                                         : value * exp(shift);
}

static double height_after(const surface *around, const double *moves, medea_distribution *moved)
{
    *moved = around->centre;
    for (size_t i = 0; i < around->count; i++)
        medea_parameter_set(moved, around->indices[i],
                            shifted(moved, around->indices[i], moves[i] * around->steps[i]));
    return medea_distribution_prepare(moved) ? medea_log_likelihood(moved, around->points)
                                             : -INFINITY;
}

/* One step along axis i, and along axis j too if that is another. */
static double rise(const surface *around, size_t i, size_t j, double direction)
{
    double moves[MOST] = {0};
    medea_distribution moved;
    moves[i] = moves[j] = direction;
    return height_after(around, moves, &moved) - around->height;
}

static surface surface_at(const medea_distribution *distribution,
                          const medea_weighted_points *points)
{
    surface around = {.centre = *distribution, .points = points};
    for (size_t i = 0; i < medea_parameter_count(distribution); i++) {
        const medea_parameter_kind kind = medea_parameter_kind_at(distribution, i);
        if (kind == MEDEA_PARAMETER_WHOLE || kind == MEDEA_PARAMETER_EDGE)
            continue;
        /* A location is followed by its scale. */
        around.steps[around.count] =
            1e-3 * (kind == MEDEA_PARAMETER_REAL ? medea_parameter_value(distribution, i + 1) : 1);
        around.indices[around.count++] = i;
    }
    around.height = medea_log_likelihood(distribution, points);
    return around;
}

static void measure_axis(surface *around, size_t i)
{
    const double wanted = STEP_DROP * around->points->total;
    for (int attempt = 0;; attempt++) {
        const double up = rise(around, i, i, 1), down = rise(around, i, i, -1);
        const double factor = sqrt(wanted / fabs(up + down));
        around->gradient[i] = (up - down) / 2;
        around->curvature[i * around->count + i] = -(up + down);
        if ((factor > 0.3 && factor < 10) || attempt == 8)
            return;
        around->steps[i] *= fmin(10, fmax(0.01, factor));
    }
}

static void measure(surface *around)
{
    const size_t count = around->count;
    double *curvature = around->curvature;
    for (size_t i = 0; i < count; i++) {
        measure_axis(around, i);
        for (size_t j = 0; j < i; j++) {
            const double along_both = -rise(around, i, j, 1) - rise(around, i, j, -1);
            curvature[i * count + j] = curvature[j * count + i] =
                (along_both - curvature[i * count + i] - curvature[j * count + j]) / 2;
        }
    }
}

/* Solves (curvature + damping) out = right. False unless that matrix is positive definite. */
static bool solve(const surface *around, double damping, const double *right, double *out)
{
    const size_t count = around->count;
    double factors[MOST * MOST];
    memcpy(factors, around->curvature, sizeof factors);
    memcpy(out, right, count * sizeof *out);
    for (size_t i = 0; i < count; i++)
        factors[i * count + i] += damping * STEP_DROP * around->points->total;
    gsl_matrix_view matrix = gsl_matrix_view_array(factors, count, count);
    gsl_vector_view vector = gsl_vector_view_array(out, count);
    return gsl_linalg_cholesky_decomp1(&matrix.matrix) == 0 &&
           gsl_linalg_cholesky_svx(&matrix.matrix, &vector.vector) == 0 && isfinite(out[0]);
}

/* Takes Newton's step, damped until it leads upwards, and returns the gain. */
static double step_up(surface *around)
{
    for (int attempt = 0; attempt < 16; attempt++) {
        double moves[MOST];
        medea_distribution moved;
        if (!solve(around, attempt ? pow(10, attempt - 5) : 0, around->gradient, moves))
            continue;
        const double height = height_after(around, moves, &moved);
        const double gain = height - around->height;
        if (gain >= 0) {
            around->centre = moved;
            around->height = height;
            return gain;
        }
    }
    return 0;
}

bool medea_likelihood_climb(medea_distribution *distribution, const medea_weighted_points *points)
{
    surface around = surface_at(distribution, points);
    for (int i = 0; i < MAX_CLIMBS && isfinite(around.height); i++) {
        measure(&around);
        if (step_up(&around) < 1e-11 * points->total) {
            *distribution = around.centre;
            return true;
        }
    }
    return false;
}

/* Wald's intervals, from the inverse of the observed information. */
void medea_likelihood_intervals(const medea_distribution *distribution,
                                const medea_weighted_points *points, medea_bounds *out)
{
    surface around = surface_at(distribution, points);
    measure(&around);
    for (size_t i = 0; i < medea_parameter_count(distribution); i++)
        out[i] = (medea_bounds){NAN, NAN};
    for (size_t i = 0; i < around.count; i++) {
        double unit[MOST] = {0}, column[MOST];
        unit[i] = 1;
        if (!solve(&around, 0, unit, column))
            break;
        const size_t index = around.indices[i];
        const double reach = MEDEA_Z_95 * sqrt(column[i]) * around.steps[i];
        if (isfinite(shifted(distribution, index, reach)))
            out[index] = (medea_bounds){shifted(distribution, index, -reach),
                                        shifted(distribution, index, reach)};
    }
    if (distribution->family->intervals)
        distribution->family->intervals(&distribution->members[0], points, out);
}
