/* Each series is replaced by its levels, so that only lasting changes that noise does not
 * explain are left. k-means divides the positions by those, into one more phase for as long as that
 * matters. */
#include "stats/dynamics/phases.h"
#include "base/sort.h"
#include "stats/cluster/nearest.h"
#include "stats/cluster/search.h"
#include "stats/dynamics/levels.h"
#include "stats/dynamics/outliers.h"
#include "stats/random.h"
#include <string.h>

enum { MOST_SAMPLED = 1000, SHORTEST = 3, MOST_UNITS = 1000000 };

/* A further phase must explain this share of the noise and of what the others explain. */
static const double least_gain = 0.15;

static bool all_differ_enough(const double *centres, size_t count, size_t width)
{
    for (size_t a = 1; a < count; a++) {
        for (size_t b = 0; b < a; b++) {
            double most = 0;
            for (size_t j = 0; j < width; j++)
                most = fmax(most, fabs(centres[a * width + j] - centres[b * width + j]));
            if (most < 1)
                return false;
        }
    }
    return true;
}

/* Fills in the centres, and counts them. `noise` is the mean square that the levels leave. */
static size_t fit(const medea_points *levels, double noise, double *centres, medea_pool *pool)
{
    medea_random stream;
    gsl_rng *random = medea_random_start(&stream, 1, 0);
    const medea_points sample = medea_points_draw(levels, MOST_SAMPLED, random, NULL, pool);
    medea_search search;
    double total = 0, error = 0;
    size_t count = 0;
    while (count < MEDEA_MOST_PHASES && (count == 0 || error > 0) && !pool->failed &&
           medea_search_start(&search, &sample, count + 1, 1e-4, random, pool)) {
        medea_search_seed(&search, count + 1);
        medea_search_relocate(&search, count + 1, 4);
        const double left = search.lloyd.sse / (double)sample.count;
        if (count > 0 &&
            (search.lloyd.k <= count || error - left <= least_gain * (noise + total - error) ||
             !all_differ_enough(search.lloyd.centres, count + 1, sample.dimensions)))
            break;
        total = fmax(total, error = left);
        memcpy(centres, search.lloyd.centres, ++count * sample.dimensions * sizeof *centres);
    }
    return count;
}

/* Fills every `width`th of `levels`, in the series' unit. Returns the mean square that they leave,
 * or NaN without memory. */
static double take_levels(const medea_phase_series *series, size_t count, size_t width,
                          double *levels)
{
    medea_pool pool = {0};
    medea_levels found = {0};
    double *values = medea_pool_take(&pool, count, sizeof *values);
    double last = medea_rough_median(series->values, count);
    for (size_t t = 0; values && t < count; t++) {
        last = isfinite(series->values[t]) ? series->values[t] : last;
        values[t] = fmax(fmin(last / series->unit, MOST_UNITS), -MOST_UNITS);
    }
    const medea_levels_options options = {SHORTEST, 1, .only_levels = true, .tames = true};
    const bool had_memory = values && medea_levels_find(values, count, &options, &pool, &found);
    for (size_t i = 0; had_memory && i < found.count; i++)
        for (size_t t = found.stretches[i].from; t < found.stretches[i].to; t++)
            levels[t * width] = found.stretches[i].mean;
    medea_pool_release(&pool);
    return had_memory ? found.variance : NAN;
}

/* Numbers the phases by their size, and finds the position that is most like each. */
static void hand_over(const medea_phase_series *series, const medea_points *levels,
                      const double *centres, medea_phasing *out)
{
    double sizes[MEDEA_MOST_PHASES] = {0}, least[MEDEA_MOST_PHASES] = {0};
    size_t order[MEDEA_MOST_PHASES], numbers[MEDEA_MOST_PHASES];
    for (size_t t = 0; t < levels->count; t++)
        out->count += sizes[out->labels[t]]++ == 0;
    medea_order_descending(sizes, MEDEA_MOST_PHASES, order);
    for (size_t number = 0; number < MEDEA_MOST_PHASES; number++)
        numbers[order[number]] = number;
    for (size_t t = 0; t < levels->count; t++) {
        const double *centre = centres + out->labels[t] * levels->dimensions;
        const size_t number = numbers[out->labels[t]];
        double off = 0;
        for (size_t j = 0; j < levels->dimensions; j++)
            off += pow(series[j].values[t] / series[j].unit - centre[j], 2);
        out->labels[t] = (uint32_t)number;
        if (out->sizes[number]++ == 0 || off < least[number] || isnan(least[number])) {
            least[number] = off;
            out->typical[number] = t;
        }
    }
}

bool medea_phases_find(const medea_phase_series *series, size_t series_count, size_t length,
                       medea_pool *pool, medea_phasing *out)
{
    medea_pool scratch = {0};
    double centres[MEDEA_MOST_PHASES * MEDEA_MOST_PHASE_SERIES] = {0}, noise = 0;
    double *values = medea_pool_take(&scratch, length * series_count, sizeof *values);
    const medea_points levels = {values, length, .dimensions = series_count};
    *out = (medea_phasing){.labels = medea_pool_take(pool, length, sizeof *out->labels)};
    const bool may_change = values && series_count > 0 && length >= (size_t)2 * SHORTEST;
    for (size_t j = 0; may_change && j < series_count; j++)
        noise += take_levels(&series[j], length, series_count, values + j);
    const size_t count = may_change ? fit(&levels, noise, centres, &scratch) : 0;
    const bool had_memory = out->labels && !scratch.failed && !isnan(noise);
    if (had_memory && count > 1)
        medea_nearest_label(&levels, centres, count, out->labels);
    if (had_memory)
        hand_over(series, &levels, centres, out);
    medea_pool_release(&scratch);
    return had_memory;
}
