/* A mixture grows one component at a time. Each size starts from many guesses, which climb on the
 * coarse points; the best few finish on the fine ones. */
#include "stats/fit/mixture.h"
#include "base/memory.h"
#include "stats/fit/em.h"
#include <math.h>
#include <stdlib.h>

enum { MAX_STARTS = 32, FINALISTS = 3, VALUES_PER_COMPONENT = 5, DISTINCT_PER_COMPONENT = 3 };

static const double start_shares[] = {0.5, 0.1, 0.9, 0.3, 0.7, 0.02, 0.98, 0.8, 0.2};
enum { QUICK_SHARES = 3 };

typedef struct {
    const medea_sample *sample;
    bool quick;
} search;

static medea_log_extent place_of(const medea_point *items, size_t count, double *mass)
{
    medea_weighted_points part = {.items = (medea_point *)items, .count = count};
    for (size_t i = 0; i < count; i++)
        part.total += items[i].weight;
    const medea_spread logs = medea_points_spread(&part, true);
    *mass = part.total;
    return (medea_log_extent){logs.mean, logs.sd};
}

/* Two components: the values below a quantile, and those above. */
static medea_mixture cut_at(const medea_mixture *single, const medea_sample *sample, double share)
{
    const medea_weighted_points *points = &sample->coarse;
    medea_mixture cut = {.family = single->family, .count = 2};
    size_t lower = 1;
    while (lower + 1 < points->observed &&
           points->items[lower].rank < share * (double)sample->count)
        lower++;
    cut.places[0] = place_of(points->items, lower, &cut.weights[0]);
    cut.places[1] = place_of(points->items + lower, points->count - lower, &cut.weights[1]);
    for (size_t j = 0; j < 2; j++)
        cut.weights[j] /= points->total;
    return cut;
}

/* One more component, a narrow one at a quantile. */
static medea_mixture insert_at(medea_mixture mixture, const medea_sample *sample, double share)
{
    const double weight = fmin(0.5 / (double)mixture.count, 2 * fmin(share, 1 - share));
    double width = 0;
    for (size_t j = 0; j < mixture.count; j++) {
        width += mixture.weights[j] * mixture.places[j].width;
        mixture.weights[j] *= 1 - weight;
    }
    const double value = sample->values[(size_t)(share * (double)sample->count)];
    mixture.weights[mixture.count] = weight;
    mixture.places[mixture.count++] = (medea_log_extent){log(value), 0.4 * width};
    return mixture;
}

static medea_mixture split(medea_mixture mixture, size_t j)
{
    const medea_log_extent old = mixture.places[j];
    mixture.weights[mixture.count] = mixture.weights[j] /= 2;
    mixture.places[j] = (medea_log_extent){old.centre - 0.6 * old.width, 0.8 * old.width};
    mixture.places[mixture.count++] =
        (medea_log_extent){old.centre + 0.6 * old.width, 0.8 * old.width};
    return mixture;
}

/* A true maximum beats one that only the limit on widths keeps from collapsing. */
static int standing(const medea_mixture *mixture)
{
    return !isfinite(mixture->loglik) || mixture->collapsed ? 0 : mixture->held ? 1 : 2;
}

static int best_first(const void *left, const void *right)
{
    const medea_mixture *a = left, *b = right;
    if (standing(a) != standing(b))
        return standing(b) - standing(a);
    return (a->loglik < b->loglik) - (a->loglik > b->loglik);
}

static size_t make_starts(const search *task, const medea_mixture *smaller, medea_mixture *starts)
{
    size_t count = 0;
    for (size_t i = 0; i < (task->quick ? QUICK_SHARES : MEDEA_COUNT(start_shares)); i++) {
        starts[count++] = insert_at(*smaller, task->sample, start_shares[i]);
        if (smaller->count == 1)
            starts[count++] = cut_at(smaller, task->sample, start_shares[i]);
    }
    for (size_t j = 0; j < smaller->count; j++)
        starts[count++] = split(*smaller, j);
    return count;
}

static medea_mixture grow(const search *task, const medea_mixture *smaller)
{
    const medea_sample *sample = task->sample;
    const bool thorough = !task->quick && smaller->count == 1;
    medea_mixture starts[MAX_STARTS], best = {.loglik = -INFINITY};
    const size_t count = make_starts(task, smaller, starts);
    for (size_t i = 0; i < count; i++)
        medea_em_climb(&starts[i], &sample->coarse, thorough ? 1e-8 : 1e-6, thorough ? 60 : 15);
    qsort(starts, count, sizeof *starts, best_first);
    for (size_t i = 0, finished = 0; i < count && isfinite(starts[i].loglik); i++) {
        if (i > 0 && fabs(starts[i].loglik - starts[i - 1].loglik) < 1e-6 * sample->fine.total)
            continue; /* the same maximum again */
        medea_mixture finalist = starts[i];
        medea_em_climb(&finalist, &sample->fine,
                       task->quick ? 1e-8
                       : thorough  ? 1e-13
                                   : 1e-10,
                       task->quick ? 20
                       : thorough  ? 300
                                   : 100);
        if (best_first(&finalist, &best) < 0)
            best = finalist;
        if (++finished >= FINALISTS || (!thorough && standing(&best) > 0))
            break;
    }
    return best;
}

/* Moves the widths to those that the family has, then tries their neighbours. */
static medea_mixture snap_widths(medea_mixture best, const medea_sample *sample)
{
    double (*snap)(double, int) = best.family->kernel->snap;
    if (!snap)
        return best;
    best.fixed_widths = true;
    for (size_t j = 0; j < best.count; j++)
        best.places[j].width = snap(best.places[j].width, 0);
    medea_em_climb(&best, &sample->coarse, 1e-9, 30);
    for (size_t i = 0; i < 2 * best.count; i++) {
        medea_mixture other = best;
        other.places[i / 2].width = snap(best.places[i / 2].width, i % 2 ? 1 : -1);
        medea_em_climb(&other, &sample->coarse, 1e-9, 15);
        if (best_first(&other, &best) < 0 && !best.held)
            best = other;
    }
    medea_em_climb(&best, &sample->fine, 1e-12, 100);
    return best;
}

/* Components are numbered from the smallest values to the largest. */
static bool to_distribution(medea_mixture mixture, medea_distribution *out)
{
    out->components = mixture.count;
    for (size_t j = 0; j < mixture.count; j++) {
        size_t first = 0;
        for (size_t i = 1; i < mixture.count; i++)
            if (mixture.places[i].centre < mixture.places[first].centre)
                first = i;
        out->weights[j] = mixture.weights[first];
        mixture.family->kernel->put(&out->members[j], mixture.places[first]);
        mixture.places[first].centre = INFINITY;
    }
    return isfinite(mixture.loglik) && medea_distribution_prepare(out);
}

/* The smaller mixture, with its first component written as two equal halves. */
static medea_mixture padded(medea_mixture mixture)
{
    mixture.weights[mixture.count] = mixture.weights[0] /= 2;
    mixture.places[mixture.count++] = mixture.places[0];
    return mixture;
}

static double bic(const medea_mixture *mixture, const medea_sample *sample)
{
    const double parameters = (double)(mixture->count * (mixture->family->parameter_count + 1) - 1);
    return parameters * log(sample->fine.total) - 2 * mixture->loglik;
}

static size_t most_components(const medea_sample *sample)
{
    const size_t most = MEDEA_MIN(sample->count / VALUES_PER_COMPONENT,
                                  sample->fine.distinct / DISTINCT_PER_COMPONENT);
    return MEDEA_MIN(most, (size_t)MEDEA_MAX_COMPONENTS);
}

void medea_mixture_search(medea_candidate candidate, const medea_sample *sample, bool quick,
                          medea_fitted *out)
{
    const search task = {sample, quick};
    const size_t last = candidate.components ? candidate.components : most_components(sample);
    out->failure = "there are too few distinct values for its components";
    if (last < 2 || last > most_components(sample))
        return;
    const medea_spread logs = medea_points_spread(&sample->fine, true);
    medea_mixture current = {candidate.family->mixes, 1, {1}, {{logs.mean, logs.sd}}, .loglik = 0};
    medea_em_climb(&current, &sample->fine, 1e-13, 50);
    medea_mixture best = {.loglik = -INFINITY};
    while (current.count < last) {
        medea_mixture larger = grow(&task, &current);
        if (standing(&larger) == 0)
            break;
        const bool idle = larger.loglik < current.loglik + 1e-9 * sample->fine.total;
        current = idle ? padded(current) : larger;
        larger = snap_widths(current, sample);
        if (!candidate.components && best.count && bic(&larger, sample) >= bic(&best, sample))
            break;
        best = larger;
        out->degenerate = idle;
    }
    out->failure = "a component collapses onto tied values";
    if (standing(&best) == 0 || best.count < candidate.components ||
        !to_distribution(best, &out->distribution))
        return;
    out->failure = NULL;
    out->remark = out->degenerate ? "fewer components fit as well"
                  : best.held     ? "a component is held at the least width allowed"
                                  : NULL;
    out->degenerate |= best.held;
}

bool medea_mixture_refit(medea_distribution *distribution, const medea_weighted_points *points)
{
    const medea_family *family = distribution->family->mixes;
    medea_mixture mixture = {family, distribution->components, .loglik = 0};
    mixture.fixed_widths = family->kernel->snap != NULL;
    for (size_t j = 0; j < mixture.count; j++) {
        mixture.weights[j] = distribution->weights[j];
        mixture.places[j] = family->kernel->place(&distribution->members[j]);
    }
    medea_em_climb(&mixture, points, 1e-6, 15);
    return to_distribution(mixture, distribution);
}
