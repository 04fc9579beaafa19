/* Each resample gives every unit (a stretch of time, an owner) a random weight, the same in both
 * samples: Rubin's Bayesian bootstrap. The spread over the resamples is a standard error, which
 * Student's t widens where there are few units. */
#include "stats/shifts.h"
#include "base/memory.h"
#include "base/sort.h"
#include "stats/random.h"
#include "stats/repetitions.h"
#include "stats/summary.h"
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <string.h>

enum { RESAMPLES = 300, CHUNKS = 64, MOST_UNITS = 1024, LEAST_UNITS = 5 };

/* Stretches grow while so many remain, and one correlates with the next by over `alike`. */
enum { LEAST_STRETCHES = 8 };
static const double day = 86400, alike = 0.15, most_correlation = 0.7;

/* With fewer, the 95th percentile is just the largest value or two. */
enum { LEAST_FOR_TAIL = 40 };

static const double shares[MEDEA_SHIFT_COUNT] = {0.5, NAN, 0.95};

typedef struct {
    uint16_t unit;
    double count;
} unit_count;

/* A sample by units. Its counts are kept for each chunk of the sorted values, so that a weighted
 * quantile needs to read the values of one chunk only. */
typedef struct {
    medea_sorted_sample sorted;
    uint16_t *units; /* of each value */
    double counts[MOST_UNITS], sums[MOST_UNITS];
    unit_count *cells;
    size_t cell_starts[CHUNKS + 1];
    double effective_units; /* as many equal ones would give as much */
    double inflation;       /* of a variance, for what neighbouring units still have in common */
    double drawn[MEDEA_SHIFT_COUNT][RESAMPLES];
} divided_sample;

static size_t chunk_start(const divided_sample *self, size_t chunk)
{
    return chunk * self->sorted.count / CHUNKS;
}

static void count_units(divided_sample *self)
{
    size_t cell_count = 0, places[MOST_UNITS] = {0};
    double squares = 0;
    memset(self->counts, 0, sizeof self->counts);
    memset(self->sums, 0, sizeof self->sums);
    for (size_t chunk = 0; chunk < CHUNKS; chunk++) {
        for (size_t i = chunk_start(self, chunk); i < chunk_start(self, chunk + 1); i++) {
            const uint16_t unit = self->units[i];
            if (places[unit] <= self->cell_starts[chunk]) {
                self->cells[cell_count++] = (unit_count){.unit = unit};
                places[unit] = cell_count;
            }
            self->cells[places[unit] - 1].count++;
            self->counts[unit]++;
            self->sums[unit] += self->sorted.values[i];
        }
        self->cell_starts[chunk + 1] = cell_count;
    }
    for (size_t unit = 0; unit < MOST_UNITS; unit++)
        squares += self->counts[unit] * self->counts[unit];
    self->effective_units = pow((double)self->sorted.count, 2) / squares;
    self->inflation = 1;
}

static double weighted_quantile(const divided_sample *self, const double *weights,
                                const double *chunk_weights, double wanted)
{
    size_t chunk = 0;
    for (; chunk + 1 < CHUNKS && chunk_weights[chunk] < wanted; chunk++)
        wanted -= chunk_weights[chunk];
    size_t i = MEDEA_MIN(chunk_start(self, chunk), self->sorted.count - 1);
    for (; i + 1 < chunk_start(self, chunk + 1) && weights[self->units[i]] < wanted; i++)
        wanted -= weights[self->units[i]];
    return self->sorted.values[i];
}

static void resample(divided_sample *self, const double *weights, size_t unit_total, size_t number)
{
    double chunk_weights[CHUNKS] = {0}, total = 0, sum = 0;
    for (size_t chunk = 0; chunk < CHUNKS; chunk++) {
        for (size_t i = self->cell_starts[chunk]; i < self->cell_starts[chunk + 1]; i++)
            chunk_weights[chunk] += weights[self->cells[i].unit] * self->cells[i].count;
        total += chunk_weights[chunk];
    }
    for (size_t unit = 0; unit < unit_total; unit++)
        sum += weights[unit] * self->sums[unit];
    for (size_t kind = 0; kind < MEDEA_SHIFT_COUNT; kind++)
        self->drawn[kind][number] =
            kind == MEDEA_SHIFT_MEAN
                ? sum / total
                : weighted_quantile(self, weights, chunk_weights, shares[kind] * total);
}

/* Widens `shift` to what the resamples show. Ratios are judged as logarithms where they can be. */
static void judge(const double *drawn, const double *base_drawn, double inflation, double freedom,
                  medea_shift *shift)
{
    bool is_positive = shift->ratio > 0;
    medea_repeated gaps = MEDEA_NO_REPETITIONS;
    for (size_t i = 0; i < RESAMPLES; i++)
        is_positive &= drawn[i] > 0 && base_drawn[i] > 0;
    for (size_t i = 0; i < RESAMPLES; i++)
        medea_repeated_add(&gaps,
                           is_positive ? log(drawn[i] / base_drawn[i]) : drawn[i] - base_drawn[i]);
    const double error = sqrt(gaps.variance * inflation);
    const double size = fabs(is_positive ? log(shift->ratio) : shift->value - shift->baseline);
    const bool is_rounding = fabs(shift->value - shift->baseline) <= 1e-12 * fabs(shift->baseline);
    const double p = is_rounding ? 1 : error > 0 ? 2 * gsl_cdf_tdist_Q(size / error, freedom) : 0;
    const double spread = is_positive ? exp(gsl_cdf_tdist_Qinv(0.025, freedom) * error) : NAN;
    const bool is_first = isnan(shift->p);
    if (is_first || isnan(spread) || shift->ratio * spread > shift->high) {
        shift->low = shift->ratio / spread;
        shift->high = shift->ratio * spread;
    }
    shift->p = fmax(shift->p, p);
}

static void resample_units(divided_sample *sides, uint64_t seed, medea_shift *out)
{
    const double units = fmin(sides[0].effective_units, sides[1].effective_units);
    double weights[MOST_UNITS];
    size_t unit_total = 0, used[2] = {0};
    medea_random random;
    gsl_rng *generator = medea_random_start(&random, seed, 1);
    for (size_t i = 0; i < 2 * (size_t)MOST_UNITS; i++) {
        used[i % 2] += sides[i % 2].counts[i / 2] > 0;
        unit_total = sides[i % 2].counts[i / 2] > 0 ? i / 2 + 1 : unit_total;
    }
    if (MEDEA_MIN(used[0], used[1]) < LEAST_UNITS)
        return;
    for (size_t number = 0; number < RESAMPLES; number++) {
        for (size_t unit = 0; unit < unit_total; unit++)
            weights[unit] = gsl_ran_exponential(generator, 1);
        resample(&sides[0], weights, unit_total, number);
        resample(&sides[1], weights, unit_total, number);
    }
    /* Such weights give (n - 1) / (n + 1) of the variance. The smaller side has at least n - 1
     * degrees of freedom, and the other adds some. */
    const double n = fmax(units, LEAST_UNITS);
    const double inflation = (n + 1) / (n - 1) * (sides[0].inflation + sides[1].inflation) / 2;
    for (size_t kind = 0; kind < MEDEA_SHIFT_COUNT; kind++)
        judge(sides[0].drawn[kind], sides[1].drawn[kind], inflation, n - 1, &out[kind]);
}

/* Of the sums of centred ranks in neighbouring stretches, less its bias in a short series. */
static double correlation_of_stretches(const divided_sample *self)
{
    const medea_sorted_sample sorted = self->sorted;
    double sums[MOST_UNITS] = {0};
    size_t first = MOST_UNITS, last = 0;
    for (size_t i = 0, tie = 0, end = 0; i < sorted.count; i++) {
        for (tie = i == end ? i : tie;
             end < sorted.count && sorted.values[end] == sorted.values[i];)
            end++;
        sums[self->units[i]] += (double)(tie + end) - (double)sorted.count;
        first = MEDEA_MIN(first, self->units[i]);
        last = MEDEA_MAX(last, self->units[i]);
    }
    const double found = medea_moments_of(sums + first, last - first + 1).autocorrelation;
    return fmax(0, found + (1 + 3 * found) / (double)(last - first + 1));
}

static void divide_by_time(divided_sample *sides, const medea_linked_sample *const *samples)
{
    double starts[2], ends[2], correlations[2] = {0};
    for (size_t side = 0; side < 2; side++) {
        const medea_moments moments =
            medea_moments_of(samples[side]->times, samples[side]->sorted.count);
        starts[side] = moments.min;
        ends[side] = moments.max;
    }
    const double start = fmin(starts[0], starts[1]), all = fmax(ends[0], ends[1]) - start;
    const double shorter = fmin(ends[0] - starts[0], ends[1] - starts[1]);
    double length = fmax(fmin(day, shorter / LEAST_STRETCHES), all / (MOST_UNITS - 1));
    for (bool grows = true; grows; length *= 2) {
        for (size_t side = 0; side < 2; side++) {
            for (size_t i = 0; i < samples[side]->sorted.count; i++)
                sides[side].units[i] = (uint16_t)fmin(
                    fmax((samples[side]->times[i] - start) / length, 0), MOST_UNITS - 1);
            correlations[side] = correlation_of_stretches(&sides[side]);
        }
        grows = fmax(correlations[0], correlations[1]) > alike && length > 0 &&
                2 * length * LEAST_STRETCHES <= shorter;
    }
    for (size_t side = 0; side < 2; side++) {
        const double correlation = fmin(correlations[side], most_correlation);
        count_units(&sides[side]);
        sides[side].inflation = (1 + correlation) / (1 - correlation);
    }
}

static void measure_linked(divided_sample *sides, const medea_linked_sample *const *samples,
                           uint64_t seed, medea_shift *out)
{
    divide_by_time(sides, samples);
    resample_units(sides, seed, out);
    if (!samples[0]->owners || !samples[1]->owners)
        return;
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < samples[side]->sorted.count; i++)
            sides[side].units[i] = (uint16_t)(samples[side]->owners[i] % MOST_UNITS);
        count_units(&sides[side]);
    }
    resample_units(sides, seed, out);
}

/* A resample's kth value is the sample's at a share that follows Beta(k, n + 1 - k). */
static void measure_independent_tail(divided_sample *sides, uint64_t seed, medea_shift *out)
{
    medea_random random;
    gsl_rng *generator = medea_random_start(&random, seed, 1);
    const size_t least = MEDEA_MIN(sides[0].sorted.count, sides[1].sorted.count);
    if (least < LEAST_FOR_TAIL)
        return;
    for (size_t i = 0; i < 2 * (size_t)RESAMPLES; i++) {
        const medea_sorted_sample sorted = sides[i % 2].sorted;
        const double places = (double)sorted.count + 1, rank = shares[MEDEA_SHIFT_P95] * places;
        sides[i % 2].drawn[MEDEA_SHIFT_P95][i / 2] = medea_quantile(
            sorted.values, sorted.count, gsl_ran_beta(generator, rank, places - rank));
    }
    judge(sides[0].drawn[MEDEA_SHIFT_P95], sides[1].drawn[MEDEA_SHIFT_P95], 1, (double)least - 1,
          &out[MEDEA_SHIFT_P95]);
}

static double statistic_of(medea_sorted_sample sorted, size_t kind)
{
    return kind == MEDEA_SHIFT_MEAN ? medea_moments_of(sorted.values, sorted.count).mean
                                    : medea_quantile(sorted.values, sorted.count, shares[kind]);
}

medea_status medea_shifts_measure(const medea_linked_sample *sample,
                                  const medea_linked_sample *baseline, uint64_t seed,
                                  medea_shift out[MEDEA_SHIFT_COUNT], medea_error *err)
{
    const medea_linked_sample *const samples[] = {sample, baseline};
    const bool is_linked = sample->times && baseline->times;
    medea_pool pool = {0};
    divided_sample *sides = medea_pool_take(&pool, 2, sizeof *sides);
    for (size_t side = 0; sides && side < 2; side++) {
        const size_t count = is_linked ? samples[side]->sorted.count : 0;
        sides[side].sorted = samples[side]->sorted;
        sides[side].units = medea_pool_take(&pool, count, sizeof(uint16_t));
        sides[side].cells = medea_pool_take(&pool, MEDEA_MIN(count, (size_t)CHUNKS * MOST_UNITS),
                                            sizeof(unit_count));
    }
    const bool has_room = sides && !pool.failed;
    for (size_t kind = 0; kind < MEDEA_SHIFT_COUNT; kind++) {
        const double base = statistic_of(baseline->sorted, kind),
                     value = statistic_of(sample->sorted, kind);
        out[kind] = (medea_shift){base, value, base > 0 ? value / base : NAN, NAN, NAN, NAN};
    }
    if (has_room && is_linked)
        measure_linked(sides, samples, seed, out);
    else if (has_room)
        measure_independent_tail(sides, seed, out);
    medea_pool_release(&pool);
    return has_room ? MEDEA_OK : medea_fail_memory(err);
}
