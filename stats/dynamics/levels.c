/* The series is standardised, and segmented at ever smaller penalties. The segmentation that is
 * likeliest under correlated noise, less the penalty, gives the noise's long-run variance; the
 * answer is the segmentation whose penalty is in units of that. A series that never settles has no
 * such variance, and its penalty is in units of its whole variance instead. */
#include "stats/dynamics/levels.h"
#include "base/map.h"
#include "stats/dynamics/jumps.h"
#include "stats/dynamics/noise.h"
#include "stats/summary.h"
#include <math.h>
#include <string.h>

/* Added to Schwarz's penalties, it keeps each kind of false alarm under 1%. */
static const double safety_margin = 4;

/* Noise is slow from this correlation at lag 1 on, where its long-run variance is 3 times its own.
 */
static const double slow_correlation = 0.5, slow_inflation = 3;

enum {
    REMEMBERED_FITS = 32,
    MOST_BLOCKS = 80,
    LONG_SERIES = 50000 /* whose penalties go in larger strides */
};

typedef struct {
    medea_segmenter segmenter;
    medea_penalty unit; /* for noise of variance 1 */
    double length, series_count;
    struct {
        uint64_t key; /* of the stretches; 0 for none */
        medea_noise noise;
    } fits[REMEMBERED_FITS];
    size_t fit_count;
} search;

static medea_penalty scaled(medea_penalty penalty, double variance)
{
    return (medea_penalty){penalty.change * variance, penalty.slope * variance};
}

/* A fit takes a pass over the series, and the same stretches come up again and again. */
static medea_noise noise_around(search *self, const medea_stretch *stretches, size_t count)
{
    uint64_t key = 1;
    for (size_t i = 0; i < count; i++)
        key = medea_mix(key + 2 * stretches[i].to + (stretches[i].slope != 0)) | 1;
    for (size_t i = 0; i < REMEMBERED_FITS; i++)
        if (self->fits[i].key == key)
            return self->fits[i].noise;
    const size_t slot = self->fit_count++ % REMEMBERED_FITS;
    self->fits[slot].key = key;
    return self->fits[slot].noise = medea_noise_fit(self->segmenter.lines, stretches, count);
}

static medea_noise current_noise(search *self)
{
    return noise_around(self, self->segmenter.stretches, self->segmenter.count);
}

static double current_penalty(const search *self)
{
    double penalty = (double)(self->segmenter.count - 1) * self->unit.change;
    for (size_t i = 0; i < self->segmenter.count; i++)
        penalty += self->segmenter.stretches[i].slope != 0 ? self->unit.slope : 0;
    return penalty;
}

/* The noise's variance if it were white, from differences, which changes hardly touch. */
static double white_variance(const double *values, size_t count, double unit, double *scratch)
{
    enum { MOST = 4096 };
    const size_t stride = (count + MOST - 1) / MOST;
    size_t taken = 0;
    for (size_t t = 1; t < count; t += stride)
        scratch[taken++] = fabs(values[t] - values[t - 1]);
    const double spread = medea_select_quantile(scratch, taken, 0.8) / 1.2816 / unit;
    return fmin(fmax(spread * spread / 2, MEDEA_LEAST_VARIANCE), 1);
}

/* The unit of penalty whose segmentation is likeliest. */
static double likeliest_unit(search *self, double least)
{
    double best = INFINITY, best_unit = self->length;
    for (double unit = self->length; unit > least / 2;) {
        medea_segment(&self->segmenter, scaled(self->unit, unit));
        const double penalty = current_penalty(self);
        const medea_noise left = current_noise(self);
        if (left.deviance + penalty < best) {
            best = left.deviance + penalty;
            best_unit = unit;
        }

        /* Nothing more is found until a penalty is less than the error that is left. */
        unit = fmin(unit / (self->length < LONG_SERIES ? 1.6 : 4),
                    left.variance * self->length / fmin(self->unit.slope, self->unit.change));
    }
    return best_unit;
}

/* Raises the penalty until it is no less than the noise that it leaves. Returns its unit. */
static double segment_above_noise(search *self, double unit)
{
    for (;;) {
        medea_segment(&self->segmenter, scaled(self->unit, unit));
        const double needed = current_noise(self).long_run_variance;
        if (needed <= unit)
            return needed;
        unit = needed * (self->length < LONG_SERIES ? 1.01 : 1.3);
    }
}

static double gain_of_change(const medea_line_sums *lines, const medea_stretch *left,
                             double slope_penalty)
{
    const medea_stretch *right = left + 1;
    return medea_stretch_cost(lines, left->from, right->to, slope_penalty) -
           medea_stretch_cost(lines, left->from, left->to, slope_penalty) -
           medea_stretch_cost(lines, right->from, right->to, slope_penalty);
}

/* How much noisier than the whole series a stretch and its neighbour are: the variance of the
 * difference of their means, over what it would be; 1 or more. */
static double local_excess(const medea_line_sums *lines, const medea_stretch *left, double variance)
{
    const double first = (double)(left->to - left->from), second = (double)(left[1].to - left->to);
    return fmax((medea_noise_variance(lines, left, 1) * second +
                 medea_noise_variance(lines, left + 1, 1) * first) /
                    (first + second) / variance,
                1);
}

/* Takes back changes and slopes that only a noisy part of the series makes. */
static void drop_local_noise(search *self, double unit)
{
    medea_segmenter *found = &self->segmenter;
    const double variance = current_noise(self).variance;
    for (size_t i = 0; i + 1 < found->count;) {
        medea_stretch *left = &found->stretches[i];
        const medea_penalty penalty =
            scaled(self->unit, unit * local_excess(found->lines, left, variance));
        if (gain_of_change(found->lines, left, penalty.slope) >= penalty.change) {
            i++;
            continue;
        }
        *left = medea_stretch_fit(found->lines, left->from, left[1].to, penalty.slope);
        memmove(left + 1, left + 2, (--found->count - i - 1) * sizeof *left);
        i -= i > 0;
    }
    for (medea_stretch *at = found->stretches; at < found->stretches + found->count; at++)
        if (at->slope != 0)
            *at = medea_stretch_fit(
                found->lines, at->from, at->to,
                self->unit.slope * unit *
                    fmax(medea_noise_variance(found->lines, at, 1) / variance, 1));
}

/* A bound on the chance of a chi-squared gain this large in any of `tries`, taken from 1. */
static double confidence_of(double gain, double tries)
{
    return fmax(1 - tries * erfc(sqrt(fmax(gain, 0) / 2)), 0);
}

static double error_of(const medea_line_sums *lines, const medea_stretch *like, size_t from,
                       size_t to)
{
    return medea_stretch_cost(lines, from, to, like->slope == 0 ? INFINITY : 0);
}

/* A joint is a bend if the series can as well be divided where the two lines meet. It moves there.
 */
static medea_joint judge_joint(const search *self, medea_stretch *left, double unit)
{
    const medea_line_sums *lines = self->segmenter.lines;
    medea_stretch *right = left + 1;
    const size_t shortest = self->segmenter.shortest, at = left->to;
    const double gain = gain_of_change(lines, left, self->unit.slope * unit);
    medea_joint joint = {true, true, confidence_of(gain / unit, self->length * self->series_count)};
    if (left->slope == right->slope || medea_jump_is_sudden(lines, at, shortest))
        return joint;
    const double meeting = round(
        (double)at + (medea_stretch_at(right, (double)at) - medea_stretch_at(left, (double)at)) /
                         (left->slope - right->slope));
    if (!(meeting >= (double)(left->from + shortest) && meeting <= (double)(right->to - shortest)))
        return joint;
    const size_t knot = (size_t)meeting;
    if (error_of(lines, left, left->from, knot) + error_of(lines, right, knot, right->to) -
            error_of(lines, left, left->from, at) - error_of(lines, right, at, right->to) >
        self->unit.change * unit)
        return joint;
    joint.jumps = false;
    joint.stands_out = left->slope * right->slope <= 0 || gain > self->unit.slope;
    *left = medea_stretch_fit(lines, left->from, knot, left->slope == 0 ? INFINITY : 0);
    *right = medea_stretch_fit(lines, knot, right->to, right->slope == 0 ? INFINITY : 0);
    return joint;
}

static void stretch_over(medea_stretch *stretch, size_t from, size_t to)
{
    *stretch = (medea_stretch){from, to, medea_stretch_at(stretch, (double)(from + to - 1) / 2),
                               stretch->slope};
}

/* A step that takes a few values is one change. Its two sides share the stretch between them. */
static void close_passages(medea_segmenter *found)
{
    for (size_t i = 1; i + 1 < found->count; i++) {
        medea_stretch *at = &found->stretches[i], *left = at - 1, *right = at + 1;
        const size_t length = at->to - at->from, middle = at->from + length / 2;
        const double before = medea_stretch_at(left, (double)at->from),
                     after = medea_stretch_at(right, (double)at->to);
        if (length > MEDEA_MAX(found->shortest, (size_t)MEDEA_SHORTEST_LINE) + 1 ||
            2 * length > MEDEA_MIN(left->to - left->from, right->to - right->from) ||
            (at->mean - before) * (after - at->mean) <= 0)
            continue;
        stretch_over(left, left->from, middle);
        stretch_over(right, middle, right->to);
        memmove(at, right, (--found->count - i) * sizeof *at);
    }
}

static void judge(search *self, double unit, medea_levels *out)
{
    medea_stretch *stretches = self->segmenter.stretches;
    for (size_t i = 1; i < out->count; i++) {
        out->joints[i] = judge_joint(self, &stretches[i - 1], unit);
        out->joints[i].stands_out |= out->wanders;
        if (out->wanders || out->joints[i].confidence < 0.5)
            out->joints[i].confidence = NAN;
    }
    for (size_t i = 0; i < out->count; i++) {
        double gain;
        (void)medea_level_error(self->segmenter.lines, stretches[i].from, stretches[i].to, &gain);
        out->slope_confidences[i] =
            out->wanders ? NAN : confidence_of(gain / unit, self->series_count);
    }
}

/* How many times the series forgets its past: n (1 - correlation), taken of the means of blocks so
 * that jitter does not hide a slow movement (after Sargan and Bhargava, 1983). */
static double count_renewals(const medea_line_sums *lines)
{
    const size_t blocks = MEDEA_MIN(lines->count, (size_t)MOST_BLOCKS);
    double jumps = 0, squares = 0, last = 0;
    for (size_t i = 0; i < blocks; i++) {
        const double mean = medea_stretch_fit(lines, i * lines->count / blocks,
                                              (i + 1) * lines->count / blocks, INFINITY)
                                .mean;
        jumps += i ? (mean - last) * (mean - last) : 0;
        squares += mean * mean;
        last = mean;
    }
    return (double)blocks * jumps / (2 * squares);
}

/* A smooth curve may be steep in one place only, and then passes that test. */
static bool goes_one_way(const medea_line_sums *lines)
{
    double balance = 0;
    for (size_t t = 1; t < lines->count; t++)
        balance +=
            (lines->values[t] > lines->values[t - 1]) - (lines->values[t] < lines->values[t - 1]);
    return fabs(balance) > 0.8 * (double)lines->count;
}

/* Levels alone leave under a hundredth of the variance, and not much more than with slopes. */
static bool is_stepwise(const medea_segmenter *found, double variance)
{
    double error = 0;
    for (const medea_stretch *at = found->stretches; at < found->stretches + found->count; at++)
        error += medea_stretch_cost(found->lines, at->from, at->to, INFINITY);
    return error / (double)found->lines->count < fmin(0.01, 4 * variance);
}

/* Whether the series is too slow for steady noise, and the stretches do not explain that: there is
 * only one level, or their noise renews itself under ten times in each. */
static bool wanders(search *self)
{
    /* Half of all random walks renew themselves under 5 times, and most under 8.5. A short
     * series gets the lower bar, since steady noise with a correlation of 0.85 would pass the
     * other. */
    static const double lowest_bar = 5, highest_bar = 8.5, values_per_renewal = 9,
                        renewals_per_stretch = 10;
    const medea_segmenter *found = &self->segmenter;
    const medea_noise left = current_noise(self);
    const double bar = fmin(fmax(self->length / values_per_renewal, lowest_bar), highest_bar) /
                       (1 + log10(self->series_count));
    const double inflation = left.long_run_variance / left.variance;
    if (found->count == 1 && found->stretches->slope == 0)
        return count_renewals(found->lines) < bar || goes_one_way(found->lines);
    return count_renewals(found->lines) < bar && inflation > slow_inflation &&
           !is_stepwise(found, left.variance) &&
           self->length / (2 * inflation) < renewals_per_stretch * (double)found->count;
}

/* Returns the unit of penalty that the stretches are to be judged by. */
static double choose_stretches(search *self, double least, bool may_wander, medea_levels *out)
{
    const double unit = segment_above_noise(self, likeliest_unit(self, least));
    out->wanders = may_wander && wanders(self);
    if (!out->wanders) {
        drop_local_noise(self, unit);
        return unit;
    }
    /* Schwarz's log n for each parameter: 2 or 3 for a change, and 1 for a slope. */
    self->unit = (medea_penalty){2.5 * log(self->length), log(self->length)};
    medea_segment(&self->segmenter, self->unit);
    return current_noise(self).variance;
}

bool medea_levels_find(const double *values, size_t count, const medea_levels_options *options,
                       medea_pool *pool, medea_levels *out)
{
    const medea_moments moments = medea_moments_of(values, count);
    const double spread = moments.sd > 0 ? moments.sd : 1, length = (double)count;
    const double margin = safety_margin + 2 * log(options->series_count);
    search self = {
        .unit = {2 * log(length) + margin, options->only_levels ? INFINITY : log(length) + margin},
        .length = length,
        .series_count = options->series_count};
    medea_pool scratch = {0};
    medea_line_sums lines;
    double *standard = medea_pool_take(&scratch, count, sizeof *standard);
    const double least =
        standard ? white_variance(values, count, spread, standard) : MEDEA_LEAST_VARIANCE;
    for (size_t t = 0; standard && t < count; t++)
        standard[t] = (values[t] - moments.mean) / spread;
    if (standard && medea_lines_start(&lines, standard, count, &scratch) &&
        medea_segmenter_start(&self.segmenter, &lines, options->shortest, scaled(self.unit, least),
                              &scratch)) {
        const double unit = choose_stretches(&self, least, !options->only_levels, out);
        out->correlation = current_noise(&self).correlation;
        if (out->correlation > slow_correlation && !options->only_levels)
            medea_split_at_jumps(&self.segmenter, self.unit.slope * unit);
        close_passages(&self.segmenter);
        out->count = self.segmenter.count;
        out->joints = medea_pool_take(pool, out->count, sizeof *out->joints);
        out->slope_confidences = medea_pool_take(pool, out->count, sizeof(double));
        if (!pool->failed)
            judge(&self, unit, out);
        out->stretches =
            medea_pool_copy(pool, self.segmenter.stretches, out->count, sizeof(medea_stretch));
    }
    pool->failed |= scratch.failed;
    medea_pool_release(&scratch);
    for (size_t i = 0; !pool->failed && i < out->count; i++) {
        out->stretches[i].mean = moments.mean + out->stretches[i].mean * spread;
        out->stretches[i].slope *= spread;
    }
    return !pool->failed;
}

void medea_levels_subtract(const medea_levels *levels, const double *values, double *out)
{
    for (const medea_stretch *at = levels->stretches; at < levels->stretches + levels->count; at++)
        for (size_t t = at->from; t < at->to; t++)
            out[t] = values[t] - medea_stretch_at(at, (double)t);
}
