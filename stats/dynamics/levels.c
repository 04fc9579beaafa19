/* The series is standardised, and segmented at ever smaller penalties. The segmentation that is
 * likeliest under correlated noise, less the penalty, gives the noise's long-run variance; the
 * answer is the segmentation whose penalty is in units of that. A series that never settles has no
 * such variance, and is cut wherever that explains a fair share of its whole variance. */
#include "stats/dynamics/levels.h"
#include "base/map.h"
#include "stats/dynamics/outliers.h"
#include "stats/dynamics/scales.h"
#include "stats/dynamics/segment.h"
#include "stats/summary.h"
#include <string.h>

/* Added to Schwarz's penalties, it keeps each kind of false alarm near 1%. */
static const double safety_margin = 5;

/* The shares of its variance that a change and a slope explain in a series that wanders. Like the
 * eye, they do not mind how many values there are. */
static const medea_penalty main_movement = {0.05, 0.02};

enum { LONG_SERIES = 50000 }; /* whose penalties go in larger strides */

typedef struct {
    medea_segmenter found;
    medea_penalty unit; /* for noise of variance 1 */
    double length, series_count;
    medea_noise noise; /* around the stretches */
    uint64_t key;      /* of those, since the same come up again and again */
    size_t slopes;     /* among them */
} search;

static medea_penalty scaled(medea_penalty penalty, double variance)
{
    return (medea_penalty){penalty.change * variance, penalty.slope * variance};
}

static void fit_noise(search *self)
{
    const medea_segmenter *found = &self->found;
    uint64_t key = 1;
    self->slopes = 0;
    for (const medea_stretch *at = found->stretches; at < found->stretches + found->count; at++) {
        key = medea_mix(key + 2 * at->to + (at->slope != 0));
        self->slopes += at->slope != 0;
    }
    if (key != self->key)
        self->noise = medea_noise_fit(found->lines, found->stretches, found->count);
    self->key = key;
}

static void segment(search *self, double variance)
{
    medea_segment(&self->found, scaled(self->unit, variance));
    fit_noise(self);
}

/* The variance that gives the likeliest segmentation. */
static double likeliest_variance(search *self, double least)
{
    double best = INFINITY, best_variance = self->length;
    for (double variance = self->length; variance > least / 2;) {
        segment(self, variance);
        const double score = self->noise.deviance +
                             (double)(self->found.count - 1) * self->unit.change +
                             (self->slopes ? (double)self->slopes * self->unit.slope : 0);
        best_variance = score < best ? variance : best_variance;
        best = fmin(score, best);
        /* Nothing more is found until a penalty is less than the error that is left. */
        variance =
            fmin(variance / (self->length < LONG_SERIES ? 1.6 : 4),
                 self->noise.variance * self->length / fmin(self->unit.slope, self->unit.change));
    }
    return best_variance;
}

static double gain_of_change(const medea_line_sums *lines, const medea_stretch *left,
                             double slope_penalty)
{
    const medea_stretch *right = left + 1;
    return medea_stretch_cost(lines, left->from, right->to, slope_penalty) -
           medea_stretch_cost(lines, left->from, left->to, slope_penalty) -
           medea_stretch_cost(lines, right->from, right->to, slope_penalty);
}

/* How much noisier a stretch is than the series. */
static double noisiness(const search *self, const medea_stretch *stretch)
{
    return medea_stretch_error(self->found.lines, stretch) / (double)(stretch->to - stretch->from) /
           self->noise.variance;
}

/* Takes back changes and slopes that only a noisy part of the series makes. */
static void drop_local_noise(search *self)
{
    medea_segmenter *found = &self->found;
    const medea_line_sums *lines = found->lines;
    const medea_penalty usual = scaled(self->unit, self->noise.long_run_variance);
    for (size_t i = 0; i + 1 < found->count;) {
        medea_stretch *left = &found->stretches[i], *right = left + 1;
        /* The shorter one's noise counts more in the difference of their means. */
        const double share = (double)(left->to - left->from) / (double)(right->to - left->from);
        const double local = noisiness(self, left) * (1 - share) + noisiness(self, right) * share;
        const medea_penalty penalty = scaled(usual, fmax(local, 1));
        if (gain_of_change(lines, left, penalty.slope) >= penalty.change) {
            i++;
            continue;
        }
        *left = medea_stretch_fit(lines, left->from, right->to, penalty.slope);
        memmove(right, right + 1, (--found->count - i - 1) * sizeof *left);
        i -= i > 0;
    }
    for (medea_stretch *at = found->stretches; at < found->stretches + found->count; at++)
        if (at->slope != 0)
            *at = medea_stretch_fit(lines, at->from, at->to,
                                    usual.slope * fmax(noisiness(self, at), 1));
}

/* A bound on the chance of a chi-squared gain this large in any of `tries`, taken from 1. */
static double confidence_of(double gain, double tries)
{
    return fmax(1 - tries * erfc(sqrt(fmax(gain, 0) / 2)), 0);
}

/* A joint is a bend if the series can as well be divided where the two lines meet. It moves there.
 */
static medea_joint judge_joint(const search *self, medea_stretch *left, double variance)
{
    const medea_line_sums *lines = self->found.lines;
    medea_stretch *right = left + 1;
    const size_t shortest = self->found.shortest;
    const double gain = gain_of_change(lines, left, self->unit.slope * variance);
    const double at = (double)left->to, tries = self->length * self->series_count;
    const double knot = round(at + (medea_stretch_at(right, at) - medea_stretch_at(left, at)) /
                                       (left->slope - right->slope));
    medea_joint joint = {true, true, .confidence = confidence_of(gain / variance, tries)};
    if (!(knot >= (double)(left->from + shortest) && knot <= (double)(right->to - shortest)) ||
        medea_jump_is_sudden(lines, left->to, shortest))
        return joint;
    const medea_stretch bent[] = {
        medea_stretch_fit(lines, left->from, (size_t)knot, left->slope == 0 ? INFINITY : 0),
        medea_stretch_fit(lines, (size_t)knot, right->to, right->slope == 0 ? INFINITY : 0)};
    if (medea_stretch_error(lines, bent) + medea_stretch_error(lines, bent + 1) -
            medea_stretch_error(lines, left) - medea_stretch_error(lines, right) >
        self->unit.change * variance)
        return joint;
    joint.jumps = false;
    joint.stands_out = left->slope * right->slope <= 0 || gain > main_movement.slope * self->length;
    memcpy(left, bent, sizeof bent);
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

static void judge(search *self, double variance, medea_levels *out)
{
    for (size_t i = 0; i < out->count; i++) {
        medea_stretch *at = &self->found.stretches[i];
        medea_joint *joint = &out->joints[i];
        double gain;
        *joint = i > 0 ? judge_joint(self, at - 1, variance) : (medea_joint){0};
        (void)medea_level_error(self->found.lines, at->from, at->to, &gain);
        joint->stands_out |= i > 0 && out->wanders;
        joint->confidence = out->wanders || joint->confidence < 0.5 ? NAN : joint->confidence;
        joint->slope_confidence =
            out->wanders ? NAN : confidence_of(gain / variance, self->series_count);
    }
}

/* How many times the series forgets its past: n (1 - correlation), taken of the means of blocks so
 * that jitter does not hide a slow movement (after Sargan and Bhargava, 1983). */
static double count_renewals(const medea_line_sums *lines)
{
    enum { MOST_BLOCKS = 80 };
    const size_t blocks = MEDEA_MIN(lines->count, (size_t)MOST_BLOCKS);
    double means[MOST_BLOCKS], jumps = 0, squares = 0;
    medea_bin_means(lines->values, lines->count, means, blocks);
    for (size_t i = 0; i < blocks; i++) {
        jumps += i > 0 ? pow(means[i] - means[i - 1], 2) : 0;
        squares += pow(means[i], 2);
    }
    return (double)blocks * jumps / (2 * squares);
}

/* Whether the series is too slow for steady noise, and the stretches do not explain that. */
static bool wanders(const search *self)
{
    /* Most random walks renew themselves under 8.5 times. Steady noise with a correlation of 0.85
     * seldom does so less than once in 15 values, and one clear step gives under 3. */
    static const double highest_bar = 8.5, values_per_renewal = 15, lowest_bar = 3;
    const double bar = fmin(fmax(self->length / values_per_renewal, lowest_bar), highest_bar);
    const size_t count = self->found.count;
    if (count_renewals(self->found.lines) >= bar / (1 + log10(self->series_count)) ||
        (count > 1 && 2 * self->slopes < count)) /* mostly levels */
        return false;
    /* Lines hold if their noise is fast, or renews itself often in each. */
    static const double slow_inflation = 3, renewals_per_stretch = 10;
    const double inflation = self->noise.long_run_variance / self->noise.variance;
    return inflation > slow_inflation &&
           self->length / (2 * inflation) < renewals_per_stretch * (double)count;
}

/* Returns the variance that the stretches are to be judged by. */
static double choose_stretches(search *self, double least, bool may_wander, medea_levels *out)
{
    double variance = likeliest_variance(self, least);
    for (segment(self, variance); self->noise.long_run_variance > variance; segment(self, variance))
        variance = self->noise.long_run_variance * (self->length < LONG_SERIES ? 1.01 : 1.3);
    out->wanders = may_wander && wanders(self);
    variance = self->noise.long_run_variance;
    if (!out->wanders) {
        drop_local_noise(self);
        fit_noise(self);
        /* The steep end of a curve looks like a noisy level, and has just been dropped. */
        out->wanders = may_wander && self->found.count == 1 && wanders(self);
    }
    if (out->wanders) {
        self->unit = scaled(main_movement, self->length);
        segment(self, 1);
        variance = self->noise.variance;
    }
    if (may_wander && self->noise.correlation > MEDEA_SLOW_CORRELATION)
        medea_split_at_jumps(&self->found, self->unit.slope * variance);
    close_passages(&self->found);
    return variance;
}

bool medea_levels_find(const double *values, size_t count, const medea_levels_options *options,
                       medea_pool *pool, medea_levels *out)
{
    const double length = (double)count, margin = safety_margin + 2 * log(options->series_count);
    search self = {
        .unit = {2 * log(length) + margin, options->only_levels ? INFINITY : log(length) + margin},
        .length = length,
        .series_count = options->series_count};
    medea_pool scratch = {0};
    medea_line_sums lines;
    double *standard = medea_pool_take(&scratch, count, sizeof *standard);
    pool->failed |= !standard;
    if (!standard)
        return false;
    const double jitter = medea_jitter(values, count, standard);
    if (options->tames)
        values = medea_tame_outliers(values, count, options->shortest - 1, jitter, standard);
    const medea_moments moments = medea_moments_of(values, count);
    const double spread = moments.sd > 0 ? moments.sd : 1;
    const double least = fmin(fmax(pow(jitter / spread, 2), MEDEA_LEAST_VARIANCE), 1);
    for (size_t t = 0; t < count; t++)
        standard[t] = (values[t] - moments.mean) / spread;
    if (medea_lines_start(&lines, standard, count, &scratch) &&
        medea_segmenter_start(&self.found, &lines, options->shortest, scaled(self.unit, least),
                              &scratch)) {
        const double variance = choose_stretches(&self, least, !options->only_levels, out);
        out->correlation = self.noise.correlation;
        out->variance = self.noise.variance * spread * spread;
        out->line = (medea_stretch){0, count, moments.mean,
                                    medea_stretch_fit(&lines, 0, count, 0).slope * spread};
        out->count = self.found.count;
        out->joints = medea_pool_take(pool, out->count, sizeof *out->joints);
        if (out->joints)
            judge(&self, variance, out);
        out->stretches =
            medea_pool_copy(pool, self.found.stretches, out->count, sizeof(medea_stretch));
    }
    pool->failed |= scratch.failed;
    medea_pool_release(&scratch);
    for (size_t i = 0; !pool->failed && i < out->count; i++) {
        out->stretches[i].mean = moments.mean + out->stretches[i].mean * spread;
        out->stretches[i].slope *= spread;
    }
    return !pool->failed;
}
