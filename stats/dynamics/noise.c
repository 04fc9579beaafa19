/* ARMA(1,1) noise. With r the residuals, u[t] = r[t] + memory u[t-1] is AR(1) if `memory` is the
 * moving-average coefficient. A few values of it are tried at once. */
#include "stats/dynamics/segment.h"
#include <stdint.h>

static const double memories[] = {0, 0.4, 0.65, 0.8};

enum { MEMORIES = MEDEA_COUNT(memories) };

/* Side by side, so that the compiler can take several memories in one instruction. */
typedef struct {
    double last[MEMORIES], squares[MEMORIES], jumps[MEMORIES];
} filtered;

static medea_noise noise_with(const filtered *sums, size_t which, double length, double parameters)
{
    const double memory = memories[which], squares = sums->squares[which],
                 jumps = sums->jumps[which];
    const double seen = fmax(1 - jumps / (2 * squares), memory);
    const double innovation = ((1 - seen) * (1 - seen) * squares + seen * jumps) / length;
    const double gain = (1 - memory) / fmax(1 - seen, 1 / length);
    return (medea_noise){squares / length, seen, length * log(innovation) + (memory > 0 ? 2 : 0),
                         innovation * gain * gain * length / fmax(length - parameters, 1)};
}

medea_noise medea_noise_fit(const medea_line_sums *lines, const medea_stretch *stretches,
                            size_t count)
{
    const double length = (double)lines->count;
    const double first = lines->values[0] - medea_stretch_at(stretches, 0);
    filtered sums = {0};
    for (size_t i = 0; i < MEMORIES; i++) /* the first value is no jump */
        sums.jumps[i] = -first * first;
    double parameters = -1;
    for (const medea_stretch *at = stretches; at < stretches + count; at++) {
        const double start = medea_stretch_at(at, 0);
        parameters += 2 + (at->slope != 0);
        for (int64_t t = (int64_t)at->from; t < (int64_t)at->to; t++) {
            const double residual = lines->values[t] - start - at->slope * (double)t;
#pragma GCC unroll 4
            for (size_t i = 0; i < MEMORIES; i++) {
                const double value = residual + memories[i] * sums.last[i];
                sums.squares[i] += value * value;
                sums.jumps[i] += (value - sums.last[i]) * (value - sums.last[i]);
                sums.last[i] = value;
            }
        }
    }
    if (sums.squares[0] < MEDEA_LEAST_VARIANCE * length)
        return (medea_noise){MEDEA_LEAST_VARIANCE, 0, length * log(MEDEA_LEAST_VARIANCE),
                             MEDEA_LEAST_VARIANCE};
    medea_noise best = noise_with(&sums, 0, length, parameters);
    for (size_t i = 1; i < MEMORIES; i++) {
        const medea_noise other = noise_with(&sums, i, length, parameters);
        if (other.deviance < best.deviance) {
            best.deviance = other.deviance;
            best.long_run_variance = other.long_run_variance;
        }
    }
    return best;
}
