/* With r the residuals, u[t] = r[t] + memory u[t-1] is AR(1) if `memory` is the moving-average
 * coefficient. A few values of it are tried at once. */
#include "stats/dynamics/noise.h"
#include <math.h>

static const double memories[] = {0, 0.4, 0.65, 0.8};

typedef struct {
    double last, squares, jumps;
} filtered;

double medea_noise_variance(const medea_line_sums *lines, const medea_stretch *stretches,
                            size_t count)
{
    double squares = 0;
    for (const medea_stretch *at = stretches; at < stretches + count; at++) {
        double gain;
        squares += medea_level_error(lines, at->from, at->to, &gain);
        squares -= at->slope != 0 ? gain : 0;
    }
    return fmax(squares / (double)(stretches[count - 1].to - stretches->from),
                MEDEA_LEAST_VARIANCE);
}

static void filter(const medea_line_sums *lines, const medea_stretch *stretch, filtered *sums)
{
    const double start = medea_stretch_at(stretch, 0), slope = stretch->slope;
    for (size_t t = stretch->from; t < stretch->to; t++) {
        const double residual = lines->values[t] - start - slope * (double)t;
        for (size_t i = 0; i < MEDEA_COUNT(memories); i++) {
            const double value = residual + memories[i] * sums[i].last;
            sums[i].squares += value * value;
            sums[i].jumps += t ? (value - sums[i].last) * (value - sums[i].last) : 0;
            sums[i].last = value;
        }
    }
}

static medea_noise noise_with(const filtered *sums, double memory, double length, double parameters)
{
    const double seen = fmax(1 - sums->jumps / (2 * sums->squares), memory);
    const double innovation =
        ((1 - seen) * (1 - seen) * sums->squares + seen * sums->jumps) / length;
    /* Each fitted parameter hides about (1 + correlation) / n of the correlation. */
    const double hidden = fmin(parameters * (1 + seen) / length, seen - memory);
    const double gain = (1 - memory) / fmax(1 - seen - hidden, 1 / length);
    return (medea_noise){sums->squares / length, seen,
                         length * log(innovation) + (memory > 0 ? 2 : 0),
                         innovation * gain * gain * length / fmax(length - parameters, 1)};
}

medea_noise medea_noise_fit(const medea_line_sums *lines, const medea_stretch *stretches,
                            size_t count)
{
    const double length = (double)lines->count;
    filtered sums[MEDEA_COUNT(memories)] = {0};
    double parameters = -1;
    for (size_t i = 0; i < count; i++) {
        filter(lines, &stretches[i], sums);
        parameters += 2 + (stretches[i].slope != 0);
    }
    if (sums->squares < MEDEA_LEAST_VARIANCE * length)
        return (medea_noise){MEDEA_LEAST_VARIANCE, 0, length * log(MEDEA_LEAST_VARIANCE),
                             MEDEA_LEAST_VARIANCE};
    medea_noise best = noise_with(sums, 0, length, parameters);
    for (size_t i = 1; i < MEDEA_COUNT(memories); i++) {
        const medea_noise other = noise_with(&sums[i], memories[i], length, parameters);
        if (other.deviance < best.deviance) {
            best.deviance = other.deviance;
            best.long_run_variance = other.long_run_variance;
        }
    }
    return best;
}
