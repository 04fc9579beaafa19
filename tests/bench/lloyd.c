/* Times one full Lloyd iteration on random points, and the processor's peak arithmetic rate.
 * Usage: bench_lloyd ROWS DIMENSIONS K. Prints seconds, then floating-point operations a second. */
#include "stats/cluster/lloyd.h"
#include "check.h"
#include <omp.h>
#include <stdio.h>

enum { REPEATS = 10, CHAINS = 12, ROUNDS = 5000000 };

static volatile double sink;

/* Independent fused multiply-adds in registers. Returns the operations done. */
#define PEAK_LOOP(name, target, lanes)                                                             \
    target static double name(void)                                                                \
    {                                                                                              \
        typedef double vector __attribute__((vector_size(8 * (lanes))));                           \
        const vector factor = (vector){0} + (0.5 + sink);                                          \
        vector sums[CHAINS];                                                                       \
        _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++) sums[i] = factor + (double)i;    \
        for (int round = 0; round < ROUNDS; round++)                                               \
            _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++) sums[i] =                    \
                sums[i] * factor + factor;                                                         \
        _Pragma("GCC unroll 12") for (int i = 1; i < CHAINS; i++) sums[0] += sums[i];              \
        return sums[0][0] > 0 ? 2.0 * ROUNDS * CHAINS * (lanes) : 0;                               \
    }

PEAK_LOOP(peak_portable, __attribute__((optimize("fp-contract=fast"))), 2)
#ifdef __x86_64__
PEAK_LOOP(peak_avx2, __attribute__((target("avx2,fma"), optimize("fp-contract=fast"))), 4)
PEAK_LOOP(peak_avx512, __attribute__((target("avx512f"), optimize("fp-contract=fast"))), 8)
#endif

static double run_peak_loop(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return peak_avx512();
    if (__builtin_cpu_supports("fma"))
        return peak_avx2();
#endif
    return peak_portable();
}

static double peak_rate(void)
{
    double best = 0;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        double operations = 0;
        const double start = omp_get_wtime();
#pragma omp parallel reduction(+ : operations)
        operations += run_peak_loop();
        best = fmax(best, operations / (omp_get_wtime() - start));
    }
    return best;
}

/* No bound helps here: every distance is computed. */
static double time_iteration(medea_lloyd *lloyd)
{
    double best = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        const double start = omp_get_wtime();
        medea_lloyd_assign(lloyd);
        medea_lloyd_iterate(lloyd, 0, 0);
        best = fmin(best, omp_get_wtime() - start);
    }
    return best;
}

int main(int count, char **arguments)
{
    if (count != 4)
        return 2;
    const size_t rows = strtoul(arguments[1], NULL, 10),
                 dimensions = strtoul(arguments[2], NULL, 10);
    const size_t k = strtoul(arguments[3], NULL, 10);
    medea_pool pool = {0};
    double *values = medea_pool_take(&pool, rows * dimensions, sizeof *values);
    const medea_points points = {values, rows, dimensions, NULL};
    medea_lloyd lloyd;
    if (!values || k > rows || !medea_lloyd_start(&lloyd, &points, k, &pool))
        return 1;
    uint64_t seed = 1;
    for (size_t i = 0; i < rows * dimensions; i++)
        values[i] = test_uniform(&seed);
    lloyd.k = k;
    memcpy(lloyd.centres, values, k * dimensions * sizeof *values);
    printf("%g %g\n", time_iteration(&lloyd), peak_rate());
    medea_pool_release(&pool);
    return 0;
}
