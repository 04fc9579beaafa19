/* The fast clustering methods beside slow plain versions, on random points. */
#include "check.h"
#include "stats/cluster/dbscan.h"
#include "stats/cluster/kmeans.h"
#include "stats/cluster/nearest.h"
#include "stats/cluster/ward.h"

enum { COUNT = 150, MOST_DIMENSIONS = 19, TRIALS = 12 };

static medea_points random_points(uint64_t seed, size_t dimensions)
{
    static double values[COUNT * MOST_DIMENSIONS];
    for (size_t i = 0; i < COUNT * dimensions; i++)
        values[i] = test_uniform(&seed);
    return (medea_points){values, COUNT, dimensions, NULL};
}

static double squared(const medea_points *points, size_t a, size_t b)
{
    return medea_squared_distance(medea_point(points, a), medea_point(points, b),
                                  points->dimensions);
}

static size_t plain_nearest(const medea_points *points, size_t i, const double *centres, size_t k,
                            double *least)
{
    size_t best = 0;
    *least = INFINITY;
    for (size_t c = 0; c < k; c++) {
        const double distance = medea_squared_distance(
            medea_point(points, i), centres + c * points->dimensions, points->dimensions);
        best = distance < *least ? c : best;
        *least = fmin(*least, distance);
    }
    return best;
}

static void every_kernel_gives_the_plain_bits(void **state)
{
    (void)state;
    for (size_t dimensions = 1; dimensions <= MOST_DIMENSIONS; dimensions += 3) {
        const medea_points points = random_points(dimensions, dimensions);
        const size_t k = 2 * dimensions - 1;
        medea_nearest_kernel *kernel;
        for (size_t i = 0; (kernel = medea_nearest_kernel_at(i)) != NULL; i++) {
            medea_batch batch = {.count = COUNT - dimensions};
            for (size_t j = 0; j < batch.count; j++)
                batch.indices[j] = (uint32_t)(COUNT - 1 - j);
            kernel(&points, points.values, k, &batch);
            for (size_t j = 0; j < batch.count; j++) {
                double least;
                assert_int_equal(batch.labels[j],
                                 plain_nearest(&points, COUNT - 1 - j, points.values, k, &least));
                assert_near(batch.first[j], least, 0);
            }
        }
    }
}

static void kmeans_leaves_each_point_with_its_nearest_mean(void **state)
{
    (void)state;
    for (size_t k = 2; k < TRIALS; k++) {
        const medea_points points = random_points(k, 1 + k % 5);
        uint32_t labels[COUNT];
        double centres[TRIALS * MOST_DIMENSIONS], sizes[TRIALS], least;
        assert_ok(medea_kmeans(&points, k, NULL, k, labels, &test_error));
        assert_true(medea_points_means(&points, labels, k, centres, sizes));
        for (size_t i = 0; i < COUNT; i++)
            assert_int_equal(labels[i], plain_nearest(&points, i, centres, k, &least));
    }
}

/* Lance and Williams' recurrence on the whole matrix of costs. */
static void plain_ward(const medea_points *points, double *merge_costs)
{
    static double costs[COUNT][COUNT];
    double sizes[COUNT];
    for (size_t a = 0; a < COUNT; a++) {
        sizes[a] = 1;
        for (size_t b = 0; b < COUNT; b++)
            costs[a][b] = squared(points, a, b) / 2;
    }
    for (size_t merge = 0; merge < COUNT - 1; merge++) {
        size_t kept = 0, gone = 0;
        for (size_t a = 0; a < COUNT; a++)
            for (size_t b = a + 1; sizes[a] > 0 && b < COUNT; b++)
                if (sizes[b] > 0 && (gone == 0 || costs[a][b] < costs[kept][gone]))
                    kept = a, gone = b;
        const double cost = merge_costs[merge] = costs[kept][gone];
        for (size_t c = 0; c < COUNT; c++)
            costs[c][kept] = costs[kept][c] =
                ((sizes[kept] + sizes[c]) * costs[kept][c] +
                 (sizes[gone] + sizes[c]) * costs[gone][c] - sizes[c] * cost) /
                (sizes[kept] + sizes[gone] + sizes[c]);
        sizes[kept] += sizes[gone];
        sizes[gone] = 0;
    }
}

static void ward_joins_the_cheapest_pair(void **state)
{
    (void)state;
    for (size_t dimensions = 1; dimensions <= 4; dimensions++) {
        const medea_points points = random_points(dimensions, dimensions);
        medea_pool pool = {0};
        medea_tree tree;
        double costs[COUNT - 1];
        assert_ok(medea_ward(&points, 1, 0, &pool, &tree, &test_error));
        plain_ward(&points, costs);
        for (size_t i = 0; i < COUNT - 1; i++)
            assert_close(tree.merges[i].cost, costs[i], 1e-9);
        medea_pool_release(&pool);
    }
}

/* Gives each core point the lowest one that it is linked to, and any other COUNT. */
static void plain_dbscan(const medea_points *points, medea_density density, size_t *lowest)
{
    const double reach = density.radius * density.radius;
    for (size_t a = 0; a < COUNT; a++) {
        size_t neighbours = 0;
        for (size_t b = 0; b < COUNT; b++)
            neighbours += squared(points, a, b) <= reach;
        lowest[a] = neighbours >= density.min_points ? a : COUNT;
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t a = 0; a < COUNT; a++)
            for (size_t b = 0; lowest[a] < COUNT && b < COUNT; b++)
                if (lowest[b] < lowest[a] && squared(points, a, b) <= reach)
                    lowest[a] = lowest[b], changed = true;
    }
}

static void dbscan_links_the_same_core_points(void **state)
{
    (void)state;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        const medea_points points = random_points(trial, 2);
        medea_density density = {0.05 + 0.005 * (double)trial, 3 + trial % 3};
        uint32_t labels[COUNT];
        size_t lowest[COUNT], k, plain_k = 0;
        assert_ok(medea_dbscan(&points, &density, labels, &k, &test_error));
        plain_dbscan(&points, density, lowest);
        for (size_t a = 0; a < COUNT; a++) {
            bool is_reached = false;
            for (size_t b = 0; b < COUNT; b++)
                is_reached |= lowest[b] < COUNT && sqrt(squared(&points, a, b)) <= density.radius;
            assert_int_equal(labels[a] != MEDEA_NOISE, is_reached);
            assert_true(lowest[a] == COUNT || labels[a] == labels[lowest[a]]);
            plain_k += lowest[a] == a;
        }
        assert_int_equal(k, plain_k);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_gives_the_plain_bits),
        cmocka_unit_test(kmeans_leaves_each_point_with_its_nearest_mean),
        cmocka_unit_test(ward_joins_the_cheapest_pair),
        cmocka_unit_test(dbscan_links_the_same_core_points),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
