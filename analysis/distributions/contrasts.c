#include "analysis/distributions/contrasts.h"
#include "base/progress.h"
#include "base/sort.h"
#include "base/text.h"
#include <gsl/gsl_sf_gamma.h>

enum { TOLD_CONTRASTS = 8 };

static const double significance = 0.05;

/* The usual bounds of the words for Cliff's delta. */
static const double negligible_delta = 0.147, small_delta = 0.33, medium_delta = 0.474;

static const double notable_tail_change = 0.1;

static medea_status adjust(medea_contrast *contrasts, size_t count, medea_error *err)
{
    medea_pool pool = {0};
    const size_t tests = count * MEDEA_TEST_COUNT;
    double *p = medea_pool_take(&pool, tests, sizeof *p);
    if (!p)
        return medea_fail_memory(err);
    for (size_t i = 0; i < tests; i++)
        p[i] = contrasts[i / MEDEA_TEST_COUNT].difference.tests[i % MEDEA_TEST_COUNT].p;
    medea_status status = medea_holm_adjust(p, tests, err);
    for (size_t i = 0; i < tests; i++)
        contrasts[i / MEDEA_TEST_COUNT].adjusted[i % MEDEA_TEST_COUNT] = p[i];
    const size_t shifts = count * MEDEA_SHIFT_COUNT; /* fewer than the tests */
    for (size_t i = 0; i < shifts; i++)
        p[i] = contrasts[i / MEDEA_SHIFT_COUNT].shifts[i % MEDEA_SHIFT_COUNT].p;
    if (status == MEDEA_OK)
        status = medea_holm_adjust(p, shifts, err);
    for (size_t i = 0; i < shifts; i++)
        contrasts[i / MEDEA_SHIFT_COUNT].adjusted_shifts[i % MEDEA_SHIFT_COUNT] = p[i];
    medea_pool_release(&pool);
    return status;
}

/* Then the tests of independent rows have no say, and the resampled shifts decide. */
static bool is_linked(const medea_contrast *contrast)
{
    return contrast->sample.times != NULL;
}

static medea_median_ratio medians_of(const medea_contrast *contrast, uint64_t seed)
{
    const medea_shift *shift = &contrast->shifts[MEDEA_SHIFT_MEDIAN];
    return is_linked(contrast) ? (medea_median_ratio){shift->ratio > 0 ? shift->ratio : NAN,
                                                      shift->low, shift->high}
                               : medea_medians_compare(contrast->sample.sorted,
                                                       contrast->baseline_sample.sorted, seed);
}

medea_status medea_contrasts_measure(medea_contrast *contrasts, size_t count, uint64_t seed,
                                     medea_error *err)
{
    medea_status status = MEDEA_OK;
#pragma omp parallel for schedule(dynamic) if (count > 1)
    for (size_t i = 0; i < count; i++) {
        medea_contrast *contrast = &contrasts[i];
        medea_error cause;
        medea_status own = medea_progress("comparing", (double)i / (double)count, &cause);
        if (own == MEDEA_OK)
            own = medea_samples_compare(contrast->baseline_sample.sorted, contrast->sample.sorted,
                                        &contrast->difference, &cause);
        if (own == MEDEA_OK)
            own = medea_shifts_measure(&contrast->sample, &contrast->baseline_sample, seed,
                                       contrast->shifts, &cause);
        if (own == MEDEA_OK) {
            contrast->medians = medians_of(contrast, seed);
            continue;
        }
#pragma omp critical
        status = medea_fail(err, own, "%s", cause.message);
    }
    return status == MEDEA_OK ? adjust(contrasts, count, err) : status;
}

/* Welch's test has no say. For 10 values against 200 of one lognormal distribution, its p is below
 * 0.05 in 14% of trials, where the three others keep to 5%. */
static double evidence(const medea_contrast *contrast)
{
    const double *shifts = contrast->adjusted_shifts;
    if (is_linked(contrast))
        return fmin(1, fmin(shifts[MEDEA_SHIFT_MEDIAN],
                            fmin(shifts[MEDEA_SHIFT_MEAN], shifts[MEDEA_SHIFT_P95])));
    return fmin(contrast->adjusted[MEDEA_TEST_KS],
                fmin(contrast->adjusted[MEDEA_TEST_ANDERSON_DARLING],
                     contrast->adjusted[MEDEA_TEST_MANN_WHITNEY]));
}

static bool differs(const medea_contrast *contrast)
{
    return evidence(contrast) < significance;
}

/* Whether even samples that do not overlap could not be told apart among so many tests. */
static bool is_too_small(const medea_contrast *contrast, size_t family)
{
    if (is_linked(contrast))
        return isnan(contrast->shifts[MEDEA_SHIFT_MEAN].p);
    const size_t m = contrast->sample.sorted.count, n = contrast->baseline_sample.sorted.count;
    const double ways = gsl_sf_lnchoose((unsigned)(m + n), (unsigned)m);
    return ways < log((m == n ? 2 : 1) * (double)family * MEDEA_TEST_COUNT / significance);
}

static double median(medea_sorted_sample sample)
{
    return medea_quantile(sample.values, sample.count, 0.5);
}

static const char *magnitude(double delta)
{
    const double size = fabs(delta);
    return size < negligible_delta ? "negligible"
           : size < small_delta    ? "small"
           : size < medium_delta   ? "medium"
                                   : "large";
}

static void tell_medians(medea_text *text, const medea_contrast *contrast)
{
    const medea_median_ratio medians = contrast->medians;
    medea_text_format(text, "the median is %s against %s",
                      medea_show(median(contrast->sample.sorted), contrast->unit).text,
                      medea_show(median(contrast->baseline_sample.sorted), contrast->unit).text);
    if (isnan(medians.ratio) || (medians.low == 1 && medians.high == 1))
        return;
    const double spread = fmax(medians.high - medians.low, fabs(medians.ratio - 1)) / medians.ratio;
    const int digits = medians.ratio >= 1000         ? 6
                       : spread > 0 && spread < 0.05 ? (int)fmin(2 - floor(log10(spread)), 9)
                                                     : 3;
    medea_text_format(text, " (%.*g times", digits, medians.ratio);
    if (medians.low < medians.high)
        medea_text_format(text, ", 95%% interval %.*g to %.*g", digits, medians.low, digits,
                          medians.high);
    medea_text_add(text, ")");
}

/* Whether the 95th percentiles are clearly apart, and by enough to matter. */
static bool tail_differs(const medea_contrast *contrast)
{
    const medea_shift *tail = &contrast->shifts[MEDEA_SHIFT_P95];
    return differs(contrast) && tail->p < significance &&
           fabs(tail->value - tail->baseline) >
               notable_tail_change * fmax(fabs(tail->value), fabs(tail->baseline));
}

static void tell_shift(medea_text *text, const char *name, const medea_contrast *contrast,
                       medea_shift_kind kind)
{
    const medea_shift *shift = &contrast->shifts[kind];
    medea_text_format(text, "; the %s is %s against %s", name,
                      medea_show(shift->value, contrast->unit).text,
                      medea_show(shift->baseline, contrast->unit).text);
    if (shift->low < shift->high)
        medea_text_format(text, " (%s times, 95%% interval %s to %s)",
                          medea_show_roughly(shift->ratio), medea_show_roughly(shift->low),
                          medea_show_roughly(shift->high));
}

/* Whether most values have moved one way. A small shift beside a changed tail is not the story. */
static bool is_shifted(const medea_contrast *contrast)
{
    const double size = fabs(contrast->difference.cliffs_delta);
    if (size < negligible_delta && (tail_differs(contrast) || is_linked(contrast)))
        return false;
    return contrast->adjusted[MEDEA_TEST_MANN_WHITNEY] < significance || size >= small_delta;
}

static void tell_verdict(medea_text *text, const medea_contrast *contrast, size_t family)
{
    const medea_shift *tail = &contrast->shifts[MEDEA_SHIFT_P95];
    const char *column = contrast->column, *group = contrast->group_title,
               *baseline = contrast->baseline_title;
    if (differs(contrast) && is_shifted(contrast))
        medea_text_format(text, "%s differs, and tends to be %s in %s than in %s: ", column,
                          contrast->difference.cliffs_delta < 0 ? "larger" : "smaller", group,
                          baseline);
    else if (tail_differs(contrast))
        medea_text_format(text, "%s differs between %s and %s in shape, with a %s tail: ", column,
                          group, baseline, tail->value > tail->baseline ? "longer" : "shorter");
    else if (differs(contrast))
        medea_text_format(
            text, "%s differs between %s and %s in shape or spread, with no clear shift: ", column,
            group, baseline);
    else if (is_too_small(contrast, family))
        medea_text_format(
            text,
            "There are too few values (%zu and %zu) to tell whether %s differs between %s and %s: ",
            contrast->sample.sorted.count, contrast->baseline_sample.sorted.count, column, group,
            baseline);
    else
        medea_text_format(text, "No significant difference in %s between %s and %s: ", column,
                          group, baseline);
}

static void tell(medea_text *text, const medea_contrast *contrast, size_t family)
{
    const double p = evidence(contrast);
    tell_verdict(text, contrast, family);
    tell_medians(text, contrast);
    if (differs(contrast) && is_shifted(contrast))
        medea_text_format(text, ", a %s effect", magnitude(contrast->difference.cliffs_delta));
    else if (differs(contrast) && !tail_differs(contrast))
        medea_text_format(text, ", and the CDFs are up to %s apart",
                          medea_show_share(contrast->difference.tests[MEDEA_TEST_KS].statistic));
    if (tail_differs(contrast))
        tell_shift(text, "95th percentile", contrast, MEDEA_SHIFT_P95);
    else if (contrast->adjusted_shifts[MEDEA_SHIFT_MEAN] < significance)
        tell_shift(text, "mean", contrast, MEDEA_SHIFT_MEAN);
    if (p < 0.001)
        medea_text_add(text, "; adjusted p < 0.001.");
    else
        medea_text_format(text, "; adjusted p = %.2g.", p);
}

/* The gap between the CDFs, less what chance gives samples of those sizes one time in twenty. */
static double assured_gap(const medea_contrast *contrast)
{
    const double noise = 1 / (double)contrast->sample.sorted.count +
                         1 / (double)contrast->baseline_sample.sorted.count;
    return contrast->difference.tests[MEDEA_TEST_KS].statistic - 1.36 * sqrt(noise);
}

/* Real differences come first, the largest of them at the top. */
static size_t *rank_contrasts(const medea_contrast *contrasts, size_t count, medea_pool *pool)
{
    double *scores = medea_pool_take(pool, count, sizeof *scores);
    size_t *order = medea_pool_take(pool, count, sizeof *order);
    if (!scores || !order)
        return NULL;
    for (size_t i = 0; i < count; i++)
        scores[i] =
            differs(&contrasts[i]) ? 3 + assured_gap(&contrasts[i]) : -evidence(&contrasts[i]);
    medea_order_descending(scores, count, order);
    return order;
}

static void add_findings(const medea_contrast *contrasts, const size_t *order, size_t count,
                         medea_result *result)
{
    size_t different = 0;
    for (size_t i = 0; i < count; i++)
        different += differs(&contrasts[i]);
    if (count > 1 && different > 0)
        medea_headline(result,
                       "%zu of %zu comparisons with %s show%s a significant difference, after "
                       "Holm's correction.",
                       different, count, contrasts->baseline_title, different == 1 ? "s" : "");
    else if (count > 1)
        medea_headline(result,
                       "None of %zu comparisons with %s shows a significant difference, after "
                       "Holm's correction.",
                       count, contrasts->baseline_title);
    medea_text text = {0};
    for (size_t i = 0; i < MEDEA_MIN(count, TOLD_CONTRASTS); i++) {
        medea_text_clear(&text);
        tell(&text, &contrasts[order[i]], count);
        if (i == 0 && (count == 1 || different > 0))
            medea_headline(result, "%s", medea_text_string(&text));
        else
            medea_finding(result, "%s", medea_text_string(&text));
    }
    result->pool.failed |= text.failed;
    medea_text_release(&text);
    medea_result_value(result, "comparisons", medea_integer(count), MEDEA_UNIT_NONE);
    medea_result_value(result, "different", medea_integer(different), MEDEA_UNIT_NONE);
}

static void add_tests(medea_table *table, const medea_contrast *contrast, medea_result *result)
{
    static const char *const names[] = {"ks", "anderson_darling", "mann_whitney", "welch"};
    for (size_t i = 0; i < MEDEA_TEST_COUNT; i++) {
        const medea_test_outcome test = contrast->difference.tests[i];
        MEDEA_ROW(table, medea_string(contrast->column), medea_string(contrast->baseline),
                  medea_string(contrast->group), medea_string(names[i]), medea_real(test.statistic),
                  medea_real(test.p), medea_real(contrast->adjusted[i]),
                  medea_string(isnan(test.p) ? NULL
                               : test.exact  ? "exact"
                                             : "approximate"));
        if (isnan(test.p) || isnan(test.statistic))
            medea_warn(result,
                       "the %s statistic is unknown where groups are too small or do not vary",
                       names[i]);
    }
}

static void add_shifts(medea_table *table, const medea_contrast *contrast)
{
    static const char *const names[MEDEA_SHIFT_COUNT] = {"median", "mean", "p95"};
    for (size_t i = 0; i < MEDEA_SHIFT_COUNT; i++) {
        const medea_shift *shift = &contrast->shifts[i];
        const bool is_median = i == MEDEA_SHIFT_MEDIAN;
        MEDEA_ROW(table, medea_string(contrast->column), medea_string(contrast->baseline),
                  medea_string(contrast->group), medea_string(names[i]),
                  medea_real(shift->baseline), medea_real(shift->value), medea_real(shift->ratio),
                  medea_real(is_median ? contrast->medians.low : shift->low),
                  medea_real(is_median ? contrast->medians.high : shift->high),
                  medea_real(contrast->adjusted_shifts[i]));
    }
}

void medea_contrasts_report(const medea_contrast *contrasts, size_t count, medea_result *result)
{
    const size_t *order = rank_contrasts(contrasts, count, &result->pool);
    if (!order)
        return;
    add_findings(contrasts, order, count, result);
    medea_table *tests = medea_result_table(
        result, "tests", "Tests", is_linked(contrasts) ? MEDEA_SHOW_DETAIL : MEDEA_SHOW_HEAD,
        "column:text baseline:text group:text test:text "
        "statistic:real p:real p_holm:real method:text");
    medea_table *effects =
        medea_result_table(result, "effects", "Sizes of the differences", MEDEA_SHOW_HEAD,
                           "column:text baseline:text group:text wasserstein:real "
                           "cliffs_delta:real median_ratio:real low:real high:real p95_ratio:real");
    medea_table *shifts = medea_result_table(
        result, "shifts", "Medians, means and tails", MEDEA_SHOW_DETAIL,
        "column:text baseline:text group:text statistic:text baseline_value:real value:real "
        "ratio:real low:real high:real p_holm:real");
    for (size_t i = 0; i < count; i++) {
        const medea_contrast *contrast = &contrasts[order[i]];
        add_tests(tests, contrast, result);
        MEDEA_ROW(effects, medea_string(contrast->column), medea_string(contrast->baseline),
                  medea_string(contrast->group), medea_real(contrast->difference.wasserstein),
                  medea_real(contrast->difference.cliffs_delta),
                  medea_real(contrast->medians.ratio), medea_real(contrast->medians.low),
                  medea_real(contrast->medians.high),
                  medea_real(contrast->shifts[MEDEA_SHIFT_P95].ratio));
        add_shifts(shifts, contrast);
    }
    medea_note(result,
               "Signs are for the baseline against the group, so a negative cliffs_delta means "
               "that the group is larger. median_ratio is the group's over the baseline's, with "
               "a 95%% interval. %s",
               is_linked(contrasts) ? "Jobs are not independent, so verdicts and intervals come "
                                      "from resampling days and users."
                                    : "The tests take rows to be independent.");
}
