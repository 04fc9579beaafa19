/* Plain EM crawls where components overlap, so each cycle extrapolates from two of its steps
 * (SQUAREM: Varadhan and Roland, 2008) and keeps the jump only if the likelihood rose. */
#include "stats/fit/em.h"
#include <math.h>

enum { COORDINATES = 3 * MEDEA_MAX_COMPONENTS, TIES_TO_BE_FREE = 30 };

#define NARROWEST 0.1
#define NARROWEST_IF_FREE 1e-4
#define COLLAPSED_SHARE 0.75

typedef struct {
    double mass, heaviest, sums[2];
} tally;

static double expect(const medea_mixture *mixture, const medea_member *members,
                     const medea_weighted_points *points, tally *tallies)
{
    const medea_family *family = mixture->family;
    double log_weights[MEDEA_MAX_COMPONENTS], loglik = 0;
    for (size_t j = 0; j < mixture->count; j++)
        log_weights[j] = log(mixture->weights[j]);
    for (size_t i = 0; i < points->count; i++) {
        const medea_point *at = &points->items[i];
        const bool censored = i >= points->observed;
        double shares[MEDEA_MAX_COMPONENTS];
        for (size_t j = 0; j < mixture->count; j++)
            shares[j] = log_weights[j] + (censored ? family->tails(&members[j], at).above
                                                   : family->log_density(&members[j], at));
        loglik += at->weight * medea_log_sum(shares, mixture->count);
        for (size_t j = 0; j < mixture->count; j++) {
            const double mass = at->weight * shares[j];
            double statistics[2];
            if (!(mass > 0))
                continue;
            family->kernel->statistics(&members[j], at, censored, statistics);
            tallies[j].mass += mass;
            tallies[j].sums[0] += mass * statistics[0];
            tallies[j].sums[1] += mass * statistics[1];
            if (!censored && mass > tallies[j].heaviest)
                tallies[j].heaviest = mass;
        }
    }
    return loglik;
}

static void limit_widths(medea_mixture *mixture, const medea_weighted_points *points)
{
    const medea_kernel *kernel = mixture->family->kernel;
    double widest = 0;
    for (size_t j = 0; j < mixture->count; j++) {
        double *width = &mixture->places[j].width;
        *width = fmin(kernel->max_width, fmax(kernel->min_width, *width));
        widest = fmax(widest, *width);
    }
    mixture->held = false;
    for (size_t j = 0; j < mixture->count; j++) {
        const bool is_free =
            mixture->weights[j] * points->total >= TIES_TO_BE_FREE * points->heaviest;
        const double least = widest * (is_free ? NARROWEST_IF_FREE : NARROWEST);
        mixture->held |= mixture->places[j].width < least;
        mixture->places[j].width = fmax(mixture->places[j].width, least);
    }
}

/* One step. The log-likelihood that it leaves is that of before, so a lower bound. */
static medea_mixture step(const medea_mixture *from, const medea_weighted_points *points)
{
    const medea_kernel *kernel = from->family->kernel;
    medea_member members[MEDEA_MAX_COMPONENTS];
    tally tallies[MEDEA_MAX_COMPONENTS] = {0};
    medea_mixture to = *from;
    for (size_t j = 0; j < from->count; j++)
        kernel->put(&members[j], from->places[j]);
    to.loglik = expect(from, members, points, tallies);
    to.collapsed = false;
    for (size_t j = 0; j < from->count; j++) {
        const tally *own = &tallies[j];
        const double means[] = {own->sums[0] / own->mass, own->sums[1] / own->mass};
        to.weights[j] = own->mass / points->total;
        to.places[j] = kernel->update(&members[j], means);
        if (from->fixed_widths)
            to.places[j].width = from->places[j].width;
        to.collapsed |= kernel->min_width == 0 && own->heaviest > COLLAPSED_SHARE * own->mass;
        if (!(own->mass > 1e-6) || !isfinite(to.places[j].centre) || !isfinite(to.loglik))
            to.loglik = -INFINITY;
    }
    if (!from->fixed_widths)
        limit_widths(&to, points);
    return to;
}

/* Centres count in widths of `unit`, so that the jump is the same at every scale. */
static void coordinates(const medea_mixture *mixture, const medea_mixture *unit, double *out)
{
    for (size_t j = 0; j < mixture->count; j++) {
        out[3 * j] = log(mixture->weights[j]);
        out[3 * j + 1] = mixture->places[j].centre / unit->places[j].width;
        out[3 * j + 2] = log(mixture->places[j].width);
    }
}

/* Extrapolates three mixtures in a row by at most `reach`, and returns how far it went. */
static double jump(const medea_mixture *path, double reach, medea_mixture *out)
{
    double at[3][COORDINATES] = {0}, speed[COORDINATES], bend[COORDINATES];
    double speeds = 0, bends = 0, total = 0;
    for (int i = 0; i < 3; i++)
        coordinates(&path[i], &path[0], at[i]);
    for (size_t i = 0; i < COORDINATES; i++) {
        speed[i] = at[1][i] - at[0][i];
        bend[i] = at[2][i] - at[1][i] - speed[i];
        speeds += speed[i] * speed[i];
        bends += bend[i] * bend[i];
    }
    const double length = fmax(1, fmin(reach, sqrt(speeds / bends)));
    for (size_t i = 0; i < COORDINATES; i++)
        at[0][i] += 2 * length * speed[i] + length * length * bend[i];
    *out = path[2];
    for (size_t j = 0; j < out->count; j++) {
        total += out->weights[j] = exp(at[0][3 * j]);
        out->places[j].centre = at[0][3 * j + 1] * path[0].places[j].width;
        if (!out->fixed_widths)
            out->places[j].width = exp(at[0][3 * j + 2]);
    }
    for (size_t j = 0; j < out->count; j++)
        out->weights[j] /= total;
    return length;
}

void medea_em_climb(medea_mixture *mixture, const medea_weighted_points *points, double tolerance,
                    int cycles)
{
    double reach = 4, before = -INFINITY;
    if (!mixture->fixed_widths)
        limit_widths(mixture, points);
    for (int cycle = 0, quiet = 0; cycle < cycles && quiet < 2; cycle++) {
        medea_mixture path[3] = {*mixture, step(mixture, points)}, far;
        *mixture = path[2] = isfinite(path[1].loglik) ? step(&path[1], points) : path[1];
        if (!isfinite(mixture->loglik))
            return;
        const double length = jump(path, reach, &far);
        if (!far.fixed_widths)
            limit_widths(&far, points);
        far = step(&far, points);
        if (far.loglik >= mixture->loglik) {
            *mixture = far;
            reach *= length == reach ? 4 : 1;
        } else {
            reach = fmax(2, length / 4);
        }
        quiet = fabs(mixture->loglik - before) < tolerance * points->total ? quiet + 1 : 0;
        before = mixture->loglik;
    }
}
