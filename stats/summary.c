#include "stats/summary.h"
#include "base/map.h"
#include "base/sort.h"
#include <math.h>

/* Two passes in extended precision, whose range also holds the fourth power of any double. */
medea_moments medea_moments_of(const double *values, size_t count)
{
    medea_moments moments = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    if (count == 0)
        return moments;
    const long double n = (long double)count;
    long double sum = 0;
    double min = values[0], max = values[0];
    for (size_t i = 0; i < count; i++) {
        sum += (long double)values[i] - values[0];
        min = MEDEA_MIN(min, values[i]);
        max = MEDEA_MAX(max, values[i]);
    }
    const long double mean = values[0] + sum / n;
    long double squares = 0, cubes = 0, fourths = 0, lagged = 0, previous = 0;
    for (size_t i = 0; i < count; i++) {
        const long double deviation = values[i] - mean;
        lagged += deviation * previous;
        previous = deviation;
        const long double square = deviation * deviation;
        squares += square;
        cubes += square * deviation;
        fourths += square * square;
    }
    moments.sum = (double)(sum + n * values[0]);
    moments.mean = (double)mean;
    moments.min = min;
    moments.max = max;
    if (count > 1)
        moments.sd = (double)sqrtl(squares / (n - 1));
    if (squares > 0) {
        moments.skewness = (double)(cubes / squares / sqrtl(squares / n));
        moments.kurtosis = (double)(n * fourths / squares / squares - 3);
        moments.autocorrelation = (double)(lagged / squares);
    }
    return moments;
}

size_t medea_copy_finite(const double *values, size_t count, double *out)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        out[kept] = values[i];
        kept += isfinite(values[i]) != 0;
    }
    return kept;
}

/* It has no branch to mispredict. */
size_t medea_move_below(double *values, size_t count, double limit)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += value < limit;
    }
    return below;
}

static double pivot_of(const double *values, size_t count, int depth)
{
    double three[3];
    for (int i = 0; i < 3; i++)
        three[i] = values[medea_mix(count + (uint64_t)(3 * depth + i)) % count];
    return fmax(fmin(three[0], three[1]), fmin(fmax(three[0], three[1]), three[2]));
}

typedef struct {
    double *values;
    size_t count;
    const double *shares;
    size_t share_count;
} selection;

/* Whether a quantile is interpolated from a position in [from, to). */
static bool is_needed(const selection *wanted, size_t from, size_t to)
{
    for (size_t i = 0; i < wanted->share_count; i++) {
        const size_t below = (size_t)(wanted->shares[i] * (double)(wanted->count - 1));
        if (below + 1 >= from && below < to)
            return true;
    }
    return false;
}

/* Quicksort that skips the stretches which no quantile needs. */
static void select_within(const selection *wanted, size_t from, size_t to, int depth)
{
    enum { MAX_DEPTH = 100, SHORT_STRETCH = 8 };
    if (to - from < 2 || !is_needed(wanted, from, to))
        return;
    double *values = wanted->values + from;
    const size_t count = to - from;
    if (count <= SHORT_STRETCH || depth == MAX_DEPTH) {
        medea_sort(values, count);
        return;
    }
    const double pivot = pivot_of(values, count, depth);
    size_t split = medea_move_below(values, count, pivot);
    if (split > 0)
        select_within(wanted, from, from + split, depth + 1);
    else /* the pivot is the least value: set all its ties aside */
        split = medea_move_below(values, count, nextafter(pivot, INFINITY));
    select_within(wanted, from + split, to, depth + 1);
}

void medea_select_quantiles(double *values, size_t count, const double *shares, size_t share_count,
                            double *out)
{
    select_within(&(selection){values, count, shares, share_count}, 0, count, 0);
    for (size_t i = 0; i < share_count; i++)
        out[i] = medea_quantile(values, count, shares[i]);
}

double medea_select_quantile(double *values, size_t count, double share)
{
    double quantile;
    medea_select_quantiles(values, count, &share, 1, &quantile);
    return quantile;
}
