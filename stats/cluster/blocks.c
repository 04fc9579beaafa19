#include "stats/cluster/blocks.h"
#include "stats/cluster/null.h"
#include <gsl/gsl_cdf.h>
#include <math.h>

enum { FINEST_GRID = 12, POINTS_PER_CELL = 6 };

/* That any two of many independent columns are joined. */
static const double FALSE_LINK_CHANCE = 0.01;

typedef struct {
    size_t count, grid;
    double least_correlation, least_chi_squared;
} dependence_test;

/* Spearman's correlation sees a weak trend, and Pearson's test on a grid of ranks any pattern. */
static bool are_dependent(const dependence_test *test, const uint32_t *first,
                          const uint32_t *second)
{
    const uint32_t count = (uint32_t)test->count, grid = (uint32_t)test->grid;
    const double n = count, expected = n / (grid * grid);
    double cells[FINEST_GRID * FINEST_GRID] = {0}, squares = 0, chi_squared = 0;
    for (size_t i = 0; i < count; i++) {
        cells[first[i] * grid / count * grid + second[i] * grid / count]++;
        squares += ((double)first[i] - second[i]) * ((double)first[i] - second[i]);
    }
    for (size_t cell = 0; cell < test->grid * test->grid; cell++)
        chi_squared += (cells[cell] - expected) * (cells[cell] - expected) / expected;
    return fabs(1 - 6 * squares / (n * (n * n - 1))) > test->least_correlation ||
           chi_squared > test->least_chi_squared;
}

static dependence_test make_test(size_t count, size_t dimensions)
{
    const double chance = FALSE_LINK_CHANCE / (double)MEDEA_MAX(dimensions * (dimensions - 1), 1);
    const double grid = fmax(fmin(floor(sqrt((double)count / POINTS_PER_CELL)), FINEST_GRID), 2);
    return (dependence_test){count, (size_t)grid,
                             gsl_cdf_ugaussian_Qinv(chance / 2) / sqrt((double)count - 1),
                             gsl_cdf_chisq_Qinv(chance, (grid - 1) * (grid - 1))};
}

bool medea_independent_blocks(const medea_points *points, size_t *blocks)
{
    const size_t count = points->count, dimensions = points->dimensions;
    const dependence_test test = make_test(count, dimensions);
    medea_pool pool = {0};
    uint32_t *ranks = medea_pool_take(&pool, dimensions * count, sizeof *ranks);
    bool had_memory = ranks != NULL;
    for (size_t j = 0; had_memory && j < dimensions; j++) {
        had_memory = medea_points_rank(points, j, ranks + j * count);
        blocks[j] = j;
        for (size_t other = 0; other < j; other++) {
            const size_t kept = MEDEA_MIN(blocks[j], blocks[other]),
                         gone = MEDEA_MAX(blocks[j], blocks[other]);
            if (kept != gone && are_dependent(&test, ranks + j * count, ranks + other * count))
                for (size_t i = 0; i <= j; i++)
                    blocks[i] = blocks[i] == gone ? kept : blocks[i];
        }
    }
    medea_pool_release(&pool);
    return had_memory;
}
