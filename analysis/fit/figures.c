/* A sample beside its best fits: density, Q-Q, distribution function and tail. */
#include "analysis/fit/subject.h"
#include "base/cdf_figure.h"
#include "base/sort.h"

enum { CURVE_POINTS = 200, MOST_BINS = 50, DRAWN_FITS = 3, QUANTILES = 99, DRAWN_VALUES = 16 };

typedef struct {
    const medea_subject *subject;
    const medea_sample *sample;
    const medea_distribution *fits[DRAWN_FITS];
    size_t fit_count;
    bool log;
    double low, high;
    const char *rows, *title; /* "jobs"; "run_time above 0" */
    medea_result *result;
} sheet;

static double along(double low, double high, double share, bool on_logs)
{
    return on_logs ? exp(log(low) * (1 - share) + log(high) * share)
                   : low * (1 - share) + high * share;
}

static double share_up_to(const medea_sample *sample, double value)
{
    return medea_sample_share(sample, medea_count_up_to(sample->values, sample->count, value));
}

static medea_figure *start(const sheet *self, const char *kind, const char *title,
                           const char *caption, medea_axis x, medea_axis y)
{
    medea_pool *pool = &self->result->pool;
    return medea_result_figure(
        self->result, &(medea_figure){medea_pool_format(pool, "%s_%s", kind, self->subject->title),
                                      medea_pool_format(pool, "%s: %s", self->title, title),
                                      caption, x, y, .small = true});
}

static medea_axis value_axis(const sheet *self, const char *label, bool on_logs)
{
    return (medea_axis){label ? label : self->subject->column->name, self->subject->column->unit,
                        .log = on_logs};
}

static void add_curve(const sheet *self, medea_figure *figure, size_t fit, medea_mark mark,
                      const double *x, const double *y, size_t count)
{
    const medea_label title = medea_distribution_title(self->fits[fit]);
    medea_figure_add(figure,
                     &(medea_layer){mark, title.text, (int)fit, .count = count, .x = x, .y = y});
}

/* Whole numbers get bins with edges between them, or the bars would form a comb. */
static void add_histogram(const sheet *self, medea_figure *figure, size_t bins, double width)
{
    double left[MOST_BINS], right[MOST_BINS], height[MOST_BINS], floor_line[MOST_BINS] = {0};
    const double margin = self->sample->whole && self->high < 1e9 ? 0.5 : 0;
    double edge = self->low - margin, below = 0;
    size_t used = 0;
    for (size_t i = 1; i <= bins; i++) {
        double next = i == bins ? self->high
                                : along(self->low, self->high, (double)i / (double)bins, self->log);
        next = margin > 0 ? floor(next) + margin : next;
        if (next <= edge)
            continue;
        const double share = share_up_to(self->sample, next);
        height[used] = (share - below) * width / (self->log ? log(next / edge) : next - edge);
        left[used] = edge;
        right[used++] = edge = next;
        below = share;
    }
    medea_figure_add(figure,
                     &(medea_layer){MEDEA_MARK_BOXES, NULL, MEDEA_COLOUR_LIGHT, .count = used,
                                    .x = left, .y = floor_line, .x2 = right, .y2 = height});
}

static void draw_density(const sheet *self)
{
    const size_t bins = (size_t)fmin(MOST_BINS, 2 + 2 * cbrt((double)self->sample->count));
    const double width =
        (self->log ? log(self->high) - log(self->low) : self->high - self->low) / (double)bins;
    medea_figure *figure =
        start(self, "density", "density", "The bars are the data, the lines the best fits.",
              value_axis(self, NULL, self->log),
              (medea_axis){self->rows, MEDEA_UNIT_SHARE, .from_zero = true});
    add_histogram(self, figure, bins, width);
    for (size_t fit = 0; fit < self->fit_count; fit++) {
        double x[CURVE_POINTS], y[CURVE_POINTS];
        const bool counts = self->fits[fit]->family->support == MEDEA_SUPPORT_COUNTS;
        for (size_t i = 0; i < CURVE_POINTS; i++) {
            /* A bar's worth of probability, so that a narrow peak does not dwarf the bars. */
            x[i] = along(self->low, self->high, (double)i / (CURVE_POINTS - 1), self->log);
            x[i] = counts ? round(x[i]) : x[i];
            const double reach = counts ? 0.5 : (self->log ? x[i] : 1) * width / 4;
            const double mass = medea_distribution_cdf(self->fits[fit], x[i] + reach) -
                                medea_distribution_cdf(self->fits[fit], x[i] - reach);
            y[i] = mass / (2 * reach) * width * (self->log ? x[i] : 1);
        }
        add_curve(self, figure, fit, MEDEA_MARK_LINE, x, y, CURVE_POINTS);
    }
}

static void draw_quantiles(const sheet *self)
{
    const medea_sample *sample = self->sample;
    const size_t count = MEDEA_MIN(sample->count, (size_t)QUANTILES);
    double seen[QUANTILES], fitted[QUANTILES], ends[2] = {INFINITY, -INFINITY};
    medea_figure *figure = start(
        self, "qq", "Q-Q plot", "A fit is right where its points lie on the diagonal.",
        value_axis(self, "fitted quantile", self->log), value_axis(self, "observed", self->log));
    for (size_t fit = 0; fit < self->fit_count; fit++) {
        size_t used = 0;
        for (size_t i = 0; i < count; i++) {
            const size_t index = (2 * i + 1) * sample->count / (2 * count);
            const double share =
                (medea_sample_share(sample, index) + medea_sample_share(sample, index + 1)) / 2;
            seen[used] = sample->values[index];
            fitted[used] = medea_distribution_quantile(self->fits[fit], share, seen[used]);
            ends[0] = fmin(ends[0], seen[used]);
            ends[1] = fmax(ends[1], seen[used]);
            used += isfinite(fitted[used]) && (!self->log || fitted[used] > 0);
        }
        add_curve(self, figure, fit, MEDEA_MARK_POINTS, fitted, seen, used);
    }
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_LINE, NULL, MEDEA_COLOUR_GREY,
                                            .dashed = true, .count = 2, .x = ends, .y = ends});
}

static void add_shares(const sheet *self, medea_figure *figure, double low, bool above)
{
    const medea_sample *sample = self->sample;
    const bool on_logs = figure && figure->x.log;
    const double least = above ? 0.1 / sample->fine.total : 0;
    double x[CURVE_POINTS], y[CURVE_POINTS];
    for (size_t i = 0; i < CURVE_POINTS; i++) {
        x[i] = along(low, sample->fine.max, (double)i / (CURVE_POINTS - 1), on_logs);
        y[i] = share_up_to(sample, x[i]);
        y[i] = !above ? y[i] : 1 - y[i] > least ? 1 - y[i] : NAN;
    }
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_STEPS, "data", MEDEA_COLOUR_BLACK,
                                            .count = CURVE_POINTS, .x = x, .y = y});
    for (size_t fit = 0; fit < self->fit_count; fit++) {
        for (size_t i = 0; i < CURVE_POINTS; i++) {
            y[i] = above ? medea_distribution_survival(self->fits[fit], x[i])
                         : medea_distribution_cdf(self->fits[fit], x[i]);
            y[i] = y[i] >= least ? y[i] : NAN;
        }
        add_curve(self, figure, fit, MEDEA_MARK_LINE, x, y, CURVE_POINTS);
    }
}

static void draw_shares(const sheet *self)
{
    add_shares(self,
               start(self, "cdf", "distribution function", "The share up to each value.",
                     value_axis(self, NULL, self->log),
                     (medea_axis){self->rows, MEDEA_UNIT_SHARE, .from_zero = true}),
               self->low, false);
    const double low = medea_quantile(self->sample->values, self->sample->count, 0.25);
    if (low < self->sample->fine.max && !self->subject->is_discrete)
        add_shares(self,
                   start(self, "tail", "tail",
                         "The share above each value. On two logarithmic axes a power law is "
                         "straight.",
                         value_axis(self, NULL, low > 0), (medea_axis){"share above", .log = true}),
                   low, true);
}

static void draw_values(const sheet *self)
{
    const medea_subject *subject = self->subject;
    medea_tie ties[DRAWN_VALUES];
    const size_t count = medea_commonest(subject->values, subject->count, ties, DRAWN_VALUES);
    double values[DRAWN_VALUES], shares[DRAWN_VALUES];
    size_t order[DRAWN_VALUES];
    medea_label labels[DRAWN_VALUES];
    const char *names[DRAWN_VALUES];
    for (size_t i = 0; i < count; i++)
        values[i] = -ties[i].value;
    medea_order_descending(values, count, order);
    for (size_t i = 0; i < count; i++) {
        labels[i] = medea_show(ties[order[i]].value, subject->column->unit);
        names[i] = labels[i].text;
        shares[i] = (double)ties[order[i]].count / (double)subject->count;
    }
    medea_figure *figure =
        start(self, "values", "commonest values", NULL,
              (medea_axis){self->rows, MEDEA_UNIT_SHARE, .from_zero = true},
              (medea_axis){subject->column->name, .categories = names, .category_count = count});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_BARS, .count = count, .y = shares});
}

/* The best fit, and after it the best plain ones of its kind: more mixtures would only hide it. */
static void choose_fits(sheet *self, size_t most)
{
    const medea_subject *subject = self->subject;
    for (size_t i = 0; i < subject->success_count && self->fit_count < most; i++) {
        const medea_distribution *fit = &subject->fits[i].distribution;
        if (medea_subject_sample(subject, fit->family) == self->sample &&
            (i == 0 || !fit->family->mixes || subject->tried.named))
            self->fits[self->fit_count++] = fit;
    }
}

void medea_subject_draw(const medea_subject *subject, const char *noun, bool quick,
                        medea_result *result)
{
    sheet self = {subject, .rows = medea_pool_format(&result->pool, "%ss", noun),
                  .title = subject->title, .result = result};
    if (subject->is_discrete)
        draw_values(&self);
    if (subject->success_count == 0 || (subject->is_discrete && quick))
        return;
    const medea_sample *sample = self.sample =
        medea_subject_sample(subject, subject->fits->distribution.family);
    if (sample == &subject->rest)
        self.title = medea_pool_format(&result->pool, "%s above 0", subject->title);
    self.low = sample->fine.min;
    self.high = sample->fine.max;
    self.log = self.low > 0 && (medea_suits_log_axis(sample->values, sample->count) ||
                                medea_quantile(sample->values, sample->count, 0.9) >
                                    100 * medea_quantile(sample->values, sample->count, 0.1));
    choose_fits(&self, quick ? 2 : DRAWN_FITS);
    if (!subject->is_discrete) {
        draw_density(&self);
        draw_quantiles(&self);
    }
    if (!quick)
        draw_shares(&self);
}
