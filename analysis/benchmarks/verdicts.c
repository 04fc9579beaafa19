#include "analysis/benchmarks/verdicts.h"
#include "base/sort.h"
#include "stats/summary.h"
#include "stats/two_sample.h"
#include <float.h>
#include <gsl/gsl_cdf.h>

/* Two-sided, so the gate, which minds only one side, trips on noise in at most 2.5% of trials. */
static const double significance = 0.05;

/* Benchmarks that ran once have no noise of their own. Among so many, most are unchanged, and the
 * spread of their ratios stands in for it. */
enum { LEAST_FOR_SHARED_NOISE = 8 };

/* Some benchmarks are noisier than others, which Student's t with so few degrees allows for. */
static const double most_shared_freedom = 5;

/* For normal values, the deviation over the median absolute one, and the latter's efficiency. */
static const double sd_per_mad = 1.4826, mad_efficiency = 0.37;

/* For normal values, the deviation over the lower quartile of the distances between two. */
static const double sd_per_near_distance = 2.2191;

/* Two estimates of one noise seldom differ by more than this factor. */
static const double chance_disagreement = 2;

static medea_benchmark_verdict first_verdict(const medea_suite *suite, size_t benchmark,
                                             size_t side)
{
    const medea_timings *timings = medea_suite_at(suite, benchmark, side);
    const medea_repeated own = medea_timings_repeated(timings);
    const medea_repeated base = medea_timings_repeated(medea_suite_at(suite, benchmark, 0));
    medea_benchmark_verdict verdict = {
        MEDEA_BENCHMARK_UNCLEAR, own.mean, {NAN, NAN, NAN, NAN}, .p_holm = NAN};
    if (own.count == 0) {
        verdict.outcome = timings->failures ? MEDEA_BENCHMARK_FAILED : MEDEA_BENCHMARK_MISSING;
    } else if (side == 0) {
        verdict.outcome = MEDEA_BENCHMARK_BASELINE;
        verdict.ratio.ratio = 1;
    } else if (base.count == 0) {
        verdict.outcome = MEDEA_BENCHMARK_NEW;
    } else {
        verdict.ratio = medea_repeated_compare(own, base);
    }
    return verdict;
}

static bool is_unrepeated(const medea_benchmark_verdict *verdict)
{
    return verdict->outcome == MEDEA_BENCHMARK_UNCLEAR && verdict->ratio.ratio > 0 &&
           isnan(verdict->ratio.p);
}

/* The lower quartile of the distances between two of the sorted values, by bisection. */
static double near_distance(const double *sorted, size_t count)
{
    double low = 0, high = sorted[count - 1] - sorted[0];
    for (int step = 0; step < DBL_MANT_DIG; step++) {
        const double middle = (low + high) / 2;
        size_t pairs = 0;
        for (size_t i = 0, first = 0; i < count; i++) {
            while (sorted[i] - sorted[first] > middle)
                first++;
            pairs += i - first;
        }
        *(8 * pairs < count * (count - 1) ? &low : &high) = middle;
    }
    return high;
}

/* Once half of the benchmarks change, the median deviation measures that change. Their distances
 * from those that changed alike still measure the noise. */
static double shared_noise(const medea_benchmark_verdict *verdicts, size_t count, double *room)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (is_unrepeated(&verdicts[i]))
            room[found++] = log(verdicts[i].ratio.ratio);
    if (found < LEAST_FOR_SHARED_NOISE)
        return NAN;
    medea_sort(room, found);
    const double most = chance_disagreement * sd_per_near_distance * near_distance(room, found);
    const double median = medea_select_quantile(room, found, 0.5);
    for (size_t i = 0; i < found; i++)
        room[i] = fabs(room[i] - median);
    return fmin(sd_per_mad * medea_select_quantile(room, found, 0.5), most);
}

static double p_of(const medea_benchmark_verdicts *all, const medea_benchmark_verdict *verdict)
{
    if (!is_unrepeated(verdict) || isnan(all->shared_noise))
        return verdict->ratio.p;
    const double size = fabs(log(verdict->ratio.ratio));
    return all->shared_noise == 0
               ? size == 0
               : 2 * gsl_cdf_tdist_Q(
                         size / all->shared_noise,
                         fmin(mad_efficiency * (double)all->unrepeated, most_shared_freedom));
}

medea_status medea_suite_judge(const medea_suite *suite, double allowed, medea_pool *pool,
                               medea_benchmark_verdicts *out, medea_error *err)
{
    const size_t count = suite->names.count * suite->side_count;
    medea_benchmark_verdicts all = {.of = medea_pool_take(pool, count, sizeof *all.of)};
    double *p = medea_pool_take(pool, count, sizeof *p);
    if (!all.of || !p)
        return medea_fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        all.of[i] = first_verdict(suite, i / suite->side_count, i % suite->side_count);
        all.compared += all.of[i].outcome == MEDEA_BENCHMARK_UNCLEAR;
        all.unrepeated += is_unrepeated(&all.of[i]);
    }
    all.shared_noise = shared_noise(all.of, count, p);
    for (size_t i = 0; i < count; i++)
        p[i] = p_of(&all, &all.of[i]);
    const medea_status status = medea_holm_adjust(p, count, err);
    for (size_t i = 0; i < count; i++) {
        medea_benchmark_verdict *verdict = &all.of[i];
        if (verdict->outcome != MEDEA_BENCHMARK_UNCLEAR)
            continue;
        verdict->p_holm = p[i];
        verdict->is_over = verdict->ratio.ratio > allowed * (1 + 1e-12);
        verdict->trips = verdict->is_over && !(p[i] >= significance);
        if (p[i] < significance)
            verdict->outcome =
                verdict->ratio.ratio > 1 ? MEDEA_BENCHMARK_SLOWER : MEDEA_BENCHMARK_FASTER;
    }
    *out = all;
    return status;
}
