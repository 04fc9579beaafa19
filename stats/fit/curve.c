/* Every curve is linear in all parameters but one. So the linear ones are solved for exactly, and
 * only that one is searched: over a grid, then by Brent's method. No starting value is needed. */
#include "stats/fit/curve.h"
#include "base/memory.h"
#include "base/progress.h"
#include "stats/gsl_setup.h"
#include <gsl/gsl_blas.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_fft_real.h>
#include <gsl/gsl_min.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST = MEDEA_MOST_CURVE_PARAMETERS,
    MOST_CHOSEN_DEGREE = 6,
    MOST_HARMONICS = 4,
    GRID_SIDE = 40,
    GRID_POINTS = 2000, /* a grid is searched on about so many of the points */
    OVERSAMPLING = 8,
    MOST_CELLS = 1 << 22,
    BRENT_STEPS = 60
};

static void take_basis(const medea_curve *curve, double x, double *out)
{
    const double u = x - curve->origin, last = curve->parameters[MEDEA_MIN(curve->terms, MOST - 1)];
    out[0] = out[1] = 1;
    if (curve->kind == MEDEA_CURVE_EXPONENTIAL)
        out[0] = exp(last * u);
    else if (curve->kind == MEDEA_CURVE_POWER)
        out[0] = pow(x, last);
    for (size_t i = 1; curve->kind == MEDEA_CURVE_POLYNOMIAL && i < curve->terms; i++)
        out[i] = out[i - 1] * u;
    if (curve->kind != MEDEA_CURVE_TRIGONOMETRIC)
        return;
    out[1] = cos(2 * M_PI * u / last);
    out[2] = sin(2 * M_PI * u / last);
    for (size_t i = 3; i < curve->terms; i += 2) {
        out[i] = out[i - 2] * out[1] - out[i - 1] * out[2];
        out[i + 1] = out[i - 1] * out[1] + out[i - 2] * out[2];
    }
}

double medea_curve_value(const medea_curve *curve, double x)
{
    double basis[MOST] = {0}, sum = 0;
    take_basis(curve, x, basis);
    for (size_t i = 0; i < curve->terms; i++)
        sum += curve->parameters[i] * basis[i];
    return sum;
}

/* The derivative by the last parameter. */
static double slope_of(const medea_curve *curve, double x, const double *basis)
{
    const double *parameters = curve->parameters, u = x - curve->origin;
    if (curve->kind != MEDEA_CURVE_TRIGONOMETRIC)
        return parameters[0] * basis[0] * (curve->kind == MEDEA_CURVE_POWER && x > 0 ? log(x) : u);
    const double period = parameters[curve->terms];
    double sum = 0;
    for (size_t i = 1; i < curve->terms; i += 2)
        sum += (double)(i + 1) * (parameters[i] * basis[i + 1] - parameters[i + 1] * basis[i]);
    return sum * M_PI * u / (period * period);
}

/* R of a QR decomposition, with Q'y as one more column. Rows join one at a time, by Givens
 * rotations, so no matrix of the points' size is held. */
typedef struct {
    size_t size;
    double cells[MOST][MOST + 1], rss;
} triangle;

static void absorb(triangle *self, double *row)
{
    for (size_t i = 0; i < self->size; i++) {
        double *own = self->cells[i];
        const double length = sqrt(own[i] * own[i] + row[i] * row[i]);
        if (length == 0)
            continue;
        const double cosine = own[i] / length, sine = row[i] / length;
        for (size_t j = i; j <= self->size; j++) {
            const double kept = cosine * own[j] + sine * row[j];
            row[j] = cosine * row[j] - sine * own[j];
            own[j] = kept;
        }
    }
    self->rss += row[self->size] * row[self->size];
}

static bool has_full_rank(const triangle *self)
{
    for (size_t j = 0; j < self->size; j++) {
        double largest = 0;
        for (size_t i = 0; i <= j; i++)
            largest = fmax(largest, fabs(self->cells[i][j]));
        if (!(fabs(self->cells[j][j]) > 1e-13 * largest))
            return false;
    }
    return true;
}

static void substitute(const triangle *self, double *values)
{
    gsl_matrix_const_view matrix =
        gsl_matrix_const_view_array_with_tda(*self->cells, self->size, self->size, MOST + 1);
    gsl_vector_view vector = gsl_vector_view_array(values, self->size);
    gsl_blas_dtrsv(CblasUpper, CblasNoTrans, CblasNonUnit, &matrix.matrix, &vector.vector);
}

/* Sets the linear parameters from every `stride`th point, and returns the squared residuals. */
static double solve_linear(medea_curve *curve, medea_profile_points points, size_t stride)
{
    triangle system = {.size = curve->terms};
    double row[MOST + 1] = {0};
    for (size_t i = 0; i < points.count; i += stride) {
        take_basis(curve, points.x[i], row);
        row[curve->terms] = points.y[i];
        absorb(&system, row);
    }
    for (size_t i = 0; i < curve->terms; i++)
        curve->parameters[i] = system.cells[i][curve->terms];
    substitute(&system, curve->parameters);
    return curve->rss = has_full_rank(&system) && isfinite(system.rss) ? system.rss : INFINITY;
}

static void find_margins(medea_curve *curve, medea_profile_points points)
{
    triangle system = {.size = medea_curve_parameter_count(curve)};
    double row[MOST + 1] = {0}, variances[MOST] = {0};
    for (size_t i = 0; i < points.count; i++) {
        take_basis(curve, points.x[i], row);
        if (system.size > curve->terms)
            row[curve->terms] = slope_of(curve, points.x[i], row);
        absorb(&system, row);
    }
    for (size_t j = 0; j < system.size; j++) {
        double column[MOST] = {0};
        column[j] = 1;
        substitute(&system, column);
        for (size_t i = 0; i < system.size; i++)
            variances[i] += column[i] * column[i];
    }
    const double freedom = (double)(points.count - system.size);
    for (size_t i = 0; i < system.size; i++)
        curve->margins[i] =
            freedom > 0 && has_full_rank(&system)
                ? gsl_cdf_tdist_Pinv(0.975, freedom) * sqrt(variances[i] * curve->rss / freedom)
                : NAN;
}

typedef struct {
    medea_curve curve;
    medea_profile_points points;
    size_t stride;
    double span;
} search;

/* The search is over a pure number: cycles or e-foldings in the span of x, or the exponent. */
static double squares_at(double place, void *context)
{
    search *self = context;
    const medea_curve_kind kind = self->curve.kind;
    self->curve.parameters[self->curve.terms] = kind == MEDEA_CURVE_POWER ? place
                                                : kind == MEDEA_CURVE_EXPONENTIAL
                                                    ? place / self->span
                                                    : self->span / place;
    return fmin(solve_linear(&self->curve, self->points, self->stride), 1e300);
}

/* Walks downhill from `place` until both neighbours are higher, then closes in. */
static bool descend(search *self, double place, double step, double low, double high)
{
    double before = squares_at(place - step, self), here = squares_at(place, self);
    double after = squares_at(place + step, self);
    for (int i = 0; i < GRID_SIDE && fmin(before, after) < here; i++) {
        const bool upwards = after < before;
        place += upwards ? step : -step;
        if (place - step <= low || place + step >= high)
            return false;
        *(upwards ? &before : &after) = here;
        here = squares_at(place, self);
        *(upwards ? &after : &before) = squares_at(upwards ? place + step : place - step, self);
    }
    gsl_function function = {squares_at, self};
    gsl_min_fminimizer *brent = gsl_min_fminimizer_alloc(gsl_min_fminimizer_brent);
    const bool found =
        brent && gsl_min_fminimizer_set_with_values(brent, &function, place, here, place - step,
                                                    before, place + step, after) == 0;
    for (int i = 0;
         found && i < BRENT_STEPS && !medea_interrupted() && gsl_min_fminimizer_iterate(brent) == 0;
         i++) {
        place = gsl_min_fminimizer_x_minimum(brent);
        if (gsl_min_fminimizer_x_upper(brent) - gsl_min_fminimizer_x_lower(brent) <
            1e-7 * fabs(place))
            break;
    }
    gsl_min_fminimizer_free(brent);
    squares_at(place, self);
    return found;
}

/* The grid leaves out 0, where a constant term could not be told from the other. */
static bool search_growth(search *self)
{
    const double step = self->curve.kind == MEDEA_CURVE_POWER ? 0.2 : 1.5;
    double best = 0, least = INFINITY;
    self->stride = 1 + self->points.count / GRID_POINTS;
    for (int i = -GRID_SIDE; i < GRID_SIDE; i++) {
        const double place = (i + 0.45) * step, squares = squares_at(place, self);
        best = squares < least ? place : best;
        least = fmin(least, squares);
    }
    self->stride = 1;
    return descend(self, best, step, -GRID_SIDE * step, GRID_SIDE * step);
}

/* A harmonic may be stronger than the period's own wave, so its fractions are tried too. */
static bool search_period(search *self, double strongest, double fastest)
{
    const size_t harmonics = self->curve.terms / 2;
    const double step = 0.25 / (double)harmonics;
    medea_curve best = {.rss = INFINITY};
    for (size_t part = 1; part <= harmonics; part++) {
        const double cycles = strongest / (double)part;
        if (cycles > 2 * step && (part == 1 || cycles >= 1.5) &&
            descend(self, cycles, step, 0.25, fastest / (double)harmonics + 2 * step) &&
            self->curve.rss < best.rss * (1 - 1e-6))
            best = self->curve;
    }
    if (isfinite(best.rss))
        self->curve = best;
    return isfinite(best.rss);
}

typedef struct {
    size_t distinct;      /* values of x */
    double mean, squares; /* of y, and about its mean */
    double strongest;     /* cycles in the span of x */
} survey;

/* The peak of the periodogram, with each point moved to the nearest of many even cells. */
static bool find_strongest(medea_profile_points points, survey *facts)
{
    size_t cells = 256;
    while (cells < MOST_CELLS && cells < 4 * OVERSAMPLING * facts->distinct)
        cells *= 2;
    double *waves = calloc(cells, sizeof *waves), peak = 0;
    if (!waves)
        return false;
    const double span = points.x[points.count - 1] - points.x[0];
    for (size_t i = 0; i < points.count; i++)
        waves[lround((points.x[i] - points.x[0]) / span * (double)cells / OVERSAMPLING)] +=
            points.y[i] - facts->mean;
    gsl_fft_real_radix2_transform(waves, 1, cells);
    for (size_t i = OVERSAMPLING * 3 / 4;
         i < cells / 2 && 2 * i <= OVERSAMPLING * (facts->distinct - 1); i++) {
        const double power = hypot(waves[i], waves[cells - i]);
        facts->strongest = power > peak ? (double)i / OVERSAMPLING : facts->strongest;
        peak = fmax(peak, power);
    }
    free(waves);
    return true;
}

static survey survey_of(medea_profile_points points)
{
    survey facts = {0};
    for (size_t i = 0; i < points.count; i++) {
        const double change = points.y[i] - facts.mean;
        facts.distinct += i == 0 || points.x[i] != points.x[i - 1];
        facts.mean += change / (double)(i + 1);
        facts.squares += change * (points.y[i] - facts.mean);
    }
    return facts;
}

/* BIC, with a penalty that grows as the parameters near the points in number. Residuals at the
 * level of rounding count as equal, so that the simplest exact curve wins. */
static void score(medea_curve *curve, size_t count, const survey *facts)
{
    const double points = (double)count, parameters = (double)medea_curve_parameter_count(curve);
    const double rounding =
        1e-14 * facts->squares + 1e-28 * points * facts->mean * facts->mean + 1e-300;
    const bool is_constant = curve->kind == MEDEA_CURVE_POLYNOMIAL && curve->terms == 1;
    curve->r_squared = is_constant ? 0 : facts->squares > 0 ? 1 - curve->rss / facts->squares : NAN;
    curve->bic = points * log(fmax(curve->rss, rounding) / points) +
                 parameters * log(points) * points / fmax(0.5, points - parameters - 1);
}

static medea_curve fit_with(medea_curve_kind kind, size_t terms, medea_profile_points points,
                            const survey *facts)
{
    const double low = points.x[0], high = points.x[points.count - 1];
    search self = {{kind, terms, .rss = INFINITY}, points, 1, high - low};
    if (kind != MEDEA_CURVE_POWER && fmin(fabs(low), fabs(high)) > 2 * self.span)
        self.curve.origin = low;
    if (medea_curve_parameter_count(&self.curve) > facts->distinct)
        self.curve.failure = "there are too few different values of x";
    else if (kind == MEDEA_CURVE_POWER && low < 0)
        self.curve.failure = "it takes no x below 0";
    else if (kind == MEDEA_CURVE_POLYNOMIAL)
        solve_linear(&self.curve, points, 1);
    else if (kind != MEDEA_CURVE_TRIGONOMETRIC && !search_growth(&self))
        self.curve.failure = "no rate of growth fits best";
    else if (kind == MEDEA_CURVE_TRIGONOMETRIC &&
             !search_period(&self, facts->strongest, (double)(facts->distinct - 1) / 2))
        self.curve.failure = "no period fits best";
    if (!self.curve.failure && !isfinite(self.curve.rss))
        self.curve.failure = "its parameters are beyond what doubles can hold or tell apart";
    score(&self.curve, points.count, facts);
    return self.curve;
}

medea_status medea_curve_fit(medea_curve_kind kind, size_t terms, medea_profile_points points,
                             medea_curve *out, medea_error *err)
{
    static const struct {
        size_t first, step, last;
    } choices[] = {
        {1, 1, MOST_CHOSEN_DEGREE + 1}, {1, 1, 2}, {1, 1, 2}, {3, 2, 2 * MOST_HARMONICS + 1}};
    medea_gsl_setup();
    survey facts = survey_of(points);
    if (kind == MEDEA_CURVE_TRIGONOMETRIC && !find_strongest(points, &facts))
        return medea_fail_memory(err);
    *out = fit_with(kind, terms ? terms : choices[kind].first, points, &facts);
    for (size_t more = out->terms + choices[kind].step;
         terms == 0 && more <= choices[kind].last &&
         more + (kind != MEDEA_CURVE_POLYNOMIAL) < points.count && !medea_interrupted();
         more += choices[kind].step) {
        const medea_curve other = fit_with(kind, more, points, &facts);
        if (!other.failure && (out->failure || other.bic < out->bic))
            *out = other;
        else if (kind == MEDEA_CURVE_TRIGONOMETRIC && more >= out->terms + 2 * choices[kind].step)
            break; /* a square wave lacks every second harmonic, but few lack two in a row */
    }
    if (!out->failure)
        find_margins(out, points);
    return medea_progress("fitting curves", -1, err);
}

medea_label medea_curve_parameter_name(const medea_curve *curve, size_t index)
{
    const bool is_wave = curve->kind == MEDEA_CURVE_TRIGONOMETRIC;
    medea_label name = {"c"};
    if (curve->kind == MEDEA_CURVE_POLYNOMIAL)
        snprintf(name.text, sizeof name.text, "c%zu", index);
    else if (index == curve->terms)
        name = is_wave ? (medea_label){"period"} : (medea_label){"b"};
    else if (is_wave && index > 0)
        snprintf(name.text, sizeof name.text, "%c%zu", index % 2 ? 'a' : 'b', (index + 1) / 2);
    else if (!is_wave && index == 0)
        name = (medea_label){"a"};
    return name;
}
