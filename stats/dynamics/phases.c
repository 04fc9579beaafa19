/* Each series is replaced by its levels, so that only lasting changes that noise does not
 * explain are left. k-means divides the positions by those, into one more phase for as long as that
 * matters. */
#include "stats/dynamics/phases.h"
#include "base/sort.h"
#include "stats/dynamics/levels.h"
#include "stats/dynamics/outliers.h"
#include <string.h>

enum { MOST_SAMPLED = 512, SHORTEST = 3, ROUNDS = 12 };

/* A further phase must explain this share of the noise and of what the others explain. */
static const double least_gain = 0.15;

typedef struct {
    double *levels; /* [position][series], in the series' units */
    size_t count, width;
    size_t stride; /* of the positions that the phases are fitted to */
    double noise;  /* the squares that the levels leave at those */
} timeline;

typedef struct {
    size_t count;
    double centres[MEDEA_MOST_PHASES][MEDEA_MOST_PHASE_SERIES];
    double error;
} model;

static double distance(const timeline *line, size_t t, const double *centre)
{
    double sum = 0;
    for (size_t j = 0; j < line->width; j++)
        sum += pow(line->levels[t * line->width + j] - centre[j], 2);
    return sum;
}

static size_t nearest(const timeline *line, size_t t, const model *phases)
{
    size_t best = 0;
    for (size_t phase = 1; phase < phases->count; phase++)
        if (distance(line, t, phases->centres[phase]) < distance(line, t, phases->centres[best]))
            best = phase;
    return best;
}

/* Lloyd's method. */
static void settle(const timeline *line, model *phases)
{
    for (size_t round = 0; round < ROUNDS; round++) {
        model next = {.count = phases->count};
        double sizes[MEDEA_MOST_PHASES] = {0};
        for (size_t t = 0; t < line->count; t += line->stride) {
            const size_t phase = nearest(line, t, phases);
            double *centre = next.centres[phase];
            next.error += distance(line, t, phases->centres[phase]);
            sizes[phase]++;
            for (size_t j = 0; j < line->width; j++)
                centre[j] += (line->levels[t * line->width + j] - centre[j]) / sizes[phase];
        }
        *phases = next;
    }
}

/* The new one starts at the position where a centre gains most. */
static model with_another_phase(const timeline *line, model phases)
{
    double errors[MOST_SAMPLED], most = -1;
    for (size_t t = 0; t < line->count; t += line->stride)
        errors[t / line->stride] = distance(line, t, phases.centres[nearest(line, t, &phases)]);
    for (size_t seed = 0; seed < line->count; seed += line->stride) {
        const double *centre = line->levels + seed * line->width;
        double gain = 0;
        for (size_t t = 0, i = 0; t < line->count; t += line->stride)
            gain += fmax(errors[i++] - distance(line, t, centre), 0);
        if (gain > most)
            memcpy(phases.centres[phases.count], centre, line->width * sizeof *centre);
        most = fmax(gain, most);
    }
    phases.count++;
    settle(line, &phases);
    return phases;
}

static bool all_differ_enough(const model *phases, size_t width)
{
    for (size_t a = 1; a < phases->count; a++) {
        for (size_t b = 0; b < a; b++) {
            double most = 0;
            for (size_t j = 0; j < width; j++)
                most = fmax(most, fabs(phases->centres[a][j] - phases->centres[b][j]));
            if (most < 1)
                return false;
        }
    }
    return true;
}

static model fit(const timeline *line)
{
    model phases = {.count = 1};
    settle(line, &phases);
    for (const double total = phases.error; phases.count < MEDEA_MOST_PHASES;) {
        const model more = with_another_phase(line, phases);
        if (phases.error - more.error <= least_gain * (line->noise + total - phases.error) ||
            !all_differ_enough(&more, line->width))
            break;
        phases = more;
    }
    return phases;
}

static void take_levels(timeline *line, size_t j, const medea_phase_series *series,
                        medea_pool *pool)
{
    double last, *values = medea_pool_take(pool, 2 * line->count, sizeof *values);
    if (!values || line->count < (size_t)2 * SHORTEST)
        return;
    medea_rough_quantiles(series->values, line->count, false, &(double){0.5}, 1, &last);
    for (size_t t = 0; t < line->count; t++) {
        last = isfinite(series->values[t]) ? series->values[t] : last;
        values[t] = last / series->unit;
    }
    double *tamed = values + line->count;
    medea_tame_outliers(values, line->count, SHORTEST - 1, tamed);
    medea_levels found;
    if (!medea_levels_find(tamed, line->count,
                           &(medea_levels_options){SHORTEST, 1, .only_levels = true}, pool, &found))
        return;
    for (const medea_stretch *at = found.stretches; at < found.stretches + found.count; at++)
        for (size_t t = at->from; t < at->to; t++)
            line->levels[t * line->width + j] = at->mean;
    for (size_t t = 0; t < line->count; t += line->stride)
        line->noise += pow(tamed[t] - line->levels[t * line->width + j], 2);
}

static void hand_over(const timeline *line, const medea_phase_series *series, const model *phases,
                      medea_phasing *out)
{
    double sizes[MEDEA_MOST_PHASES] = {0}, least[MEDEA_MOST_PHASES] = {0};
    size_t order[MEDEA_MOST_PHASES], numbers[MEDEA_MOST_PHASES];
    for (size_t t = 0; t < line->count; t++)
        sizes[out->labels[t] = (uint32_t)nearest(line, t, phases)]++;
    medea_order_descending(sizes, phases->count, order);
    for (size_t number = 0; number < phases->count; number++) {
        numbers[order[number]] = number;
        out->count += sizes[order[number]] > 0;
    }
    for (size_t t = 0; t < line->count; t++) {
        const size_t number = numbers[out->labels[t]];
        double off = 0;
        for (size_t j = 0; j < line->width; j++)
            off +=
                pow(series[j].values[t] / series[j].unit - phases->centres[out->labels[t]][j], 2);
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
    timeline line = {medea_pool_take(&scratch, length * series_count, sizeof(double)), length,
                     series_count, .stride = length / MOST_SAMPLED + 1};
    *out = (medea_phasing){.labels = medea_pool_take(pool, length, sizeof *out->labels)};
    bool had_memory = out->labels && line.levels;
    for (size_t j = 0; j < series_count && had_memory; j++) {
        medea_pool own = {0};
        take_levels(&line, j, &series[j], &own);
        had_memory = !own.failed;
        medea_pool_release(&own);
    }
    if (had_memory) {
        const model phases = fit(&line);
        hand_over(&line, series, &phases, out);
    }
    medea_pool_release(&scratch);
    return had_memory;
}
