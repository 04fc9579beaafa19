/* From labels to numbered clusters with their sizes, centres and traits. */
#include "analysis/cluster/internal.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
    const double *centres, *sizes;
    size_t dimensions;
} ranking;

/* The largest first; of equals, the one whose centre is lower. So neither the seed nor the order of
 * the rows decides a cluster's number. */
static int compare_clusters(const void *left, const void *right, void *context)
{
    const ranking *by = context;
    const size_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    if (by->sizes[a] != by->sizes[b])
        return by->sizes[a] > by->sizes[b] ? -1 : 1;
    for (size_t j = 0; j < by->dimensions; j++) {
        const double x = by->centres[a * by->dimensions + j],
                     y = by->centres[b * by->dimensions + j];
        if (x != y)
            return x < y ? -1 : 1;
    }
    return (a > b) - (a < b);
}

/* Noise has the label k here. */
static bool renumber(medea_cluster_work *work, size_t k)
{
    const size_t dimensions = work->points.dimensions, count = work->points.count;
    double *centres = medea_pool_take(&work->pool, (k + 1) * dimensions, sizeof *centres);
    double *sizes = medea_pool_take(&work->pool, k + 1, sizeof *sizes);
    uint32_t *order = medea_pool_take(&work->pool, k + 1, sizeof *order);
    uint32_t *numbers = medea_pool_take(&work->pool, k + 1, sizeof *numbers);
    work->centres = medea_pool_take(&work->pool, (k + 1) * dimensions, sizeof *centres);
    if (work->pool.failed ||
        !medea_points_means(&work->points, work->labels, k + 1, centres, sizes))
        return false;
    for (size_t number = 0; number <= k; number++)
        order[number] = (uint32_t)(number ? number - 1 : k);
    qsort_r(order + 1, k, sizeof *order, compare_clusters, &(ranking){centres, sizes, dimensions});
    for (size_t number = 0; number <= k; number++) {
        numbers[order[number]] = (uint32_t)number;
        work->found.sizes[number] = (size_t)sizes[order[number]];
        if (work->found.sizes[number] > 0)
            work->found.k = number;
        memcpy(work->centres + number * dimensions, centres + order[number] * dimensions,
               dimensions * sizeof *centres);
    }
    for (size_t i = 0; i < count; i++)
        work->labels[i] = numbers[work->labels[i]];
    work->first = work->found.sizes[0] ? 0 : 1;
    return true;
}

static void measure_errors(medea_cluster_work *work, double *least)
{
    medea_clustering *found = &work->found;
    const medea_points *points = &work->points;
    for (size_t cluster = 0; cluster <= found->k; cluster++)
        least[cluster] = INFINITY;
    for (size_t i = 0; i < points->count; i++) {
        const size_t cluster = work->labels[i], row = medea_prepared_row(&found->prepared, i);
        const double squared = medea_squared_distance(medea_point(points, i),
                                                      work->centres + cluster * points->dimensions,
                                                      points->dimensions);
        found->labels[row] = (uint32_t)cluster;
        found->errors[cluster] += squared;
        if (squared < least[cluster]) {
            least[cluster] = squared;
            found->typical[cluster] = row;
        }
    }
}

/* The part of the total SSE that lies between the centres. */
static double error_between(const medea_cluster_work *work)
{
    const medea_clustering *found = &work->found;
    const size_t dimensions = work->points.dimensions;
    const double rows = (double)(work->points.count - found->sizes[0]);
    double between = 0;
    for (size_t j = 0; found->k > 1 && j < dimensions; j++) {
        double mean = 0;
        for (size_t cluster = 1; cluster <= found->k; cluster++)
            mean += (double)found->sizes[cluster] * work->centres[cluster * dimensions + j] / rows;
        for (size_t cluster = 1; cluster <= found->k; cluster++)
            between += (double)found->sizes[cluster] *
                       pow(work->centres[cluster * dimensions + j] - mean, 2);
    }
    return between;
}

static void convert_to_scaled_space(medea_cluster_work *work)
{
    medea_clustering *found = &work->found;
    const size_t dimensions = work->points.dimensions;
    for (size_t cluster = 0; cluster <= found->k; cluster++) {
        found->errors[cluster] = found->errors[cluster] * work->unit * work->unit;
        found->sse += cluster ? found->errors[cluster] : 0;
        for (size_t j = 0; j < dimensions; j++)
            found->centres[cluster * dimensions + j] =
                work->origins[j] + work->centres[cluster * dimensions + j] * work->unit;
    }
    found->total_sse = found->sse + error_between(work) * work->unit * work->unit;
}

bool medea_cluster_measure(medea_cluster_work *work, size_t k)
{
    medea_clustering *found = &work->found;
    const size_t rows = found->prepared.data->table->row_count;
    found->labels = malloc(rows * sizeof *found->labels);
    found->sizes = calloc(k + 1, sizeof *found->sizes);
    found->centres = calloc((k + 1) * work->points.dimensions, sizeof *found->centres);
    found->typical = calloc(k + 1, sizeof *found->typical);
    found->errors = calloc(k + 1, sizeof *found->errors);
    double *least = medea_pool_take(&work->pool, k + 1, sizeof *least);
    for (size_t i = 0; i < work->points.count; i++)
        work->labels[i] = MEDEA_MIN(work->labels[i], (uint32_t)k);
    if (!found->labels || !found->sizes || !found->centres || !found->typical || !found->errors ||
        !least || !renumber(work, k))
        return false;
    for (size_t row = 0; found->prepared.rows && row < rows; row++)
        found->labels[row] = MEDEA_NONE;
    measure_errors(work, least);
    convert_to_scaled_space(work);
    return true;
}

/* Sums offsets from each cluster's typical row, in parts of the range: that loses no digits and
 * cannot overflow. The sums wait in `mean` and `sd`. */
static void sum_offsets(const medea_cluster_work *work, const medea_variable *variable,
                        double per_range, medea_trait *traits)
{
    const medea_clustering *found = &work->found;
    const double *values = variable->column->reals;
    for (size_t cluster = work->first; cluster <= found->k; cluster++) {
        const double typical = values[found->typical[cluster]];
        traits[cluster] = (medea_trait){.min = typical, .max = typical, .typical = typical};
    }
    for (size_t i = 0; i < work->points.count; i++) {
        medea_trait *trait = &traits[work->labels[i]];
        const double value = values[medea_prepared_row(&found->prepared, i)];
        const double offset = (value - trait->typical) * per_range;
        trait->mean += offset;
        trait->sd += offset * offset;
        trait->min = MEDEA_MIN(trait->min, value);
        trait->max = MEDEA_MAX(trait->max, value);
    }
}

static bool find_traits_of(medea_cluster_work *work, size_t index)
{
    const medea_clustering *found = &work->found;
    const medea_variable *variable = &found->prepared.variables[index];
    medea_trait *traits = calloc(found->k + 1, sizeof *traits);
    if (!traits)
        return false;
    const double range = ldexp(1, MEDEA_MAX(ilogb(variable->max - variable->min), -1000));
    sum_offsets(work, variable, 1 / range, traits);
    double overall = 0;
    for (size_t cluster = work->first; cluster <= found->k; cluster++) {
        medea_trait *trait = &traits[cluster];
        const double size = (double)found->sizes[cluster], offset = trait->mean / size;
        trait->sd =
            size > 1 ? range * sqrt(fmax(trait->sd - offset * trait->mean, 0) / (size - 1)) : NAN;
        trait->mean = trait->typical + offset * range;
        trait->share = trait->mean * (size / (double)work->points.count);
        overall += trait->share;
    }
    for (size_t cluster = work->first; cluster <= found->k; cluster++) {
        traits[cluster].share = variable->min >= 0 ? traits[cluster].share / overall : NAN;
        traits[cluster].deviation =
            (found->centres[cluster * work->points.dimensions + index] - variable->scaled_mean) /
            variable->scaled_sd;
        work->traits[cluster * work->points.dimensions + index] = traits[cluster];
    }
    free(traits);
    return true;
}

bool medea_cluster_find_traits(medea_cluster_work *work)
{
    const size_t dimensions = work->points.dimensions;
    work->traits =
        medea_pool_take(&work->pool, (work->found.k + 1) * dimensions, sizeof *work->traits);
    if (!work->traits)
        return false;
    bool done = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : done) if (work->points.count > 20000)
    for (size_t index = 0; index < dimensions; index++)
        done = find_traits_of(work, index) && done;
    return done;
}
