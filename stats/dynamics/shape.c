/* The scale-space summary (Witkin 1983). The series is smoothed with Gaussians of growing width,
 * and cut where its first or second derivative crosses zero by more than noise would. The sequence
 * of labels that survives the widest range of scales is its shape, and the finest of those scales
 * places the cuts. */
#include "stats/dynamics/outliers.h"
#include "stats/dynamics/scales.h"
#include "stats/summary.h"
#include <math.h>
#include <stdint.h>

enum { BINS = 256 };

/* The first Gaussian's width in bins; its growth; and what noise reaches in few of the bins. */
static const double finest = 1.5, growth = 1.2, least_z = 3.5;

typedef struct {
    double means[BINS];
    size_t count;
    double noise, range;
} outline;

typedef struct {
    medea_episode episodes[BINS];
    size_t count;
    uint64_t labels; /* of all episodes, as the digits of one number */
} summary;

/* Labels a bin by a parabola fitted with Gaussian weights, which unlike plain smoothing does not
 * bend a line at the ends. `line` and `curve` are orthogonal polynomials under those weights. */
static medea_episode label(const outline *self, size_t bin, const double *weights, double width)
{
    double moments[4] = {0}, products[2] = {0}, variances[2] = {0}, norms[2] = {0};
    for (size_t t = 0; t < self->count; t++) {
        const double x = (double)t - (double)bin, weight = weights[(size_t)fabs(x)];
        moments[0] += weight;
        moments[1] += weight * x;
        moments[2] += weight * x * x;
        moments[3] += weight * x * x * x;
    }
    const double centre = moments[1] / moments[0], square = moments[2] / moments[0];
    const double lean = (moments[3] - centre * moments[2]) / (moments[2] - centre * moments[1]);
    for (size_t t = 0; t < self->count; t++) {
        const double x = (double)t - (double)bin, weight = weights[(size_t)fabs(x)];
        const double line = x - centre, curve = x * x - square - lean * line;
        const double terms[] = {line, curve};
        for (size_t i = 0; i < 2; i++) {
            products[i] += weight * terms[i] * self->means[t];
            variances[i] += weight * weight * terms[i] * terms[i];
            norms[i] += weight * terms[i] * terms[i];
        }
    }
    int signs[2];
    for (size_t i = 0; i < 2; i++) {
        const double visible = 0.005 * self->range / (i ? 4 * width * width : width) * norms[i];
        const double bar = fmax(least_z * self->noise * sqrt(variances[i]), visible);
        signs[i] = (products[i] > bar) - (products[i] < -bar);
    }
    return (medea_episode){bin, bin, signs[0], signs[0] * signs[1]};
}

/* From 1 to 9. */
static unsigned digit_of(const medea_episode *episode)
{
    return (unsigned)(3 * episode->direction + episode->bend + 5);
}

/* A run of labels shorter than the Gaussian is only the passage between its neighbours. */
static void summarise(const outline *self, double width, summary *out)
{
    double weights[BINS];
    for (size_t i = 0; i < BINS; i++)
        weights[i] = (double)i < 5 * width ? exp(-(double)(i * i) / (2 * width * width)) : 0;
    out->count = out->labels = 0;
    medea_episode run = label(self, 0, weights, width);
    for (size_t bin = 1, end = 0; bin <= self->count; bin++) {
        const medea_episode next = bin < self->count ? label(self, bin, weights, width) : run;
        if (bin < self->count && digit_of(&next) == digit_of(&run))
            continue;
        if ((double)(bin - run.from) >= width && out->labels % 10 != digit_of(&run)) {
            run.from = out->count > 0 ? (end + run.from) / 2 : 0;
            out->episodes[out->count++] = run;
            out->labels = out->labels % UINT64_C(1000000000000) * 10 + digit_of(&run);
        }
        end = out->labels % 10 == digit_of(&run) ? bin : end;
        run = next;
    }
}

/* From second differences, which a line does not touch. A lag above 1 sees correlated noise. */
static double noise_at(const outline *self, size_t lag)
{
    double differences[BINS];
    for (size_t i = 2 * lag; i < self->count; i++)
        differences[i] = self->means[i] - 2 * self->means[i - lag] + self->means[i - 2 * lag];
    return medea_rough_spread(differences + 2 * lag, self->count - 2 * lag) / sqrt(6);
}

static void make_outline(const double *values, size_t bins, size_t width, outline *out)
{
    double means[BINS], last = NAN;
    out->count = bins;
    medea_bin_means(values, bins * width, means, bins);
    for (size_t i = 0; i < 2 * bins; i++) { /* gaps hold the value before, or else after */
        double *mean = &means[i < bins ? i : 2 * bins - 1 - i];
        last = *mean = isnan(*mean) ? last : *mean;
    }
    medea_tame_outliers(means, bins, medea_widest_peak(bins), medea_jitter(means, bins, out->means),
                        out->means);
    const medea_moments moments = medea_moments_of(out->means, bins);
    for (size_t i = 0; i < bins; i++)
        out->means[i] -= moments.min;
    out->noise = fmax(noise_at(out, 1), noise_at(out, 1 + bins / 50));
    out->range = moments.max - moments.min;
}

size_t medea_shape_find(const double *values, size_t count, size_t cycle, medea_episode *out)
{
    outline series;
    summary best = {.count = 0}, first = {.count = 0}, now;
    size_t longest = 0, life = 0;
    if (count < 8 * cycle)
        return 0;
    const size_t bin = cycle * ((count / cycle + BINS - 1) / BINS);
    make_outline(values, count / bin, bin, &series);
    for (int level = 0; level == 0 || 6 * finest * pow(growth, level) <= (double)series.count;
         level++) {
        summarise(&series, finest * pow(growth, level), &now);
        if (now.labels != first.labels) {
            first = now;
            life = 0;
        }
        /* At fine scales noise hides any shape, so "constant" wins only if nothing else lasts. */
        const bool is_flat = now.count == 1 && now.episodes->direction == 0;
        life = is_flat ? 1 : life + 1;
        if (life > longest && first.count <= MEDEA_MOST_EPISODES) {
            longest = life;
            best = first;
        }
    }
    for (size_t i = 0; i < best.count; i++) {
        out[i] = best.episodes[i];
        out[i].from *= bin;
        out[i].to = (i + 1 < best.count ? best.episodes[i + 1].from * bin : count) - 1;
    }
    return best.count;
}
