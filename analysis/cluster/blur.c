/* Equal values are spread out before k is chosen, or each step of a count would be a cluster. */
#include "analysis/cluster/internal.h"
#include "base/sort.h"
#include <gsl/gsl_randist.h>

enum { SAMPLED_VALUES = 2000, FEWEST_STEPS = 4, MOST_DECIMALS = 9 };

/* A gap of this share of a value parts it from 0, unless so few values leave one by chance.
 * A hundred lognormal values of sigma 1 leave half of that share. */
static const double least_parting_gap = 0.25;

/* What is less likely than this is no chance. */
static const double least_chance = 0.01;

static size_t sample_size(const medea_prepared *prepared)
{
    return MEDEA_MIN(prepared->row_count, (size_t)SAMPLED_VALUES);
}

static size_t sampled_row(const medea_prepared *prepared, size_t index)
{
    return medea_prepared_row(prepared, index * prepared->row_count / sample_size(prepared));
}

static bool is_multiple(double value, double step, double tolerance)
{
    return fabs(value / step - round(value / step)) < tolerance;
}

/* The distance between most neighbours among distinct, ascending values, or else 0. If it
 * `is_relative`, distances are over the lower value. */
static double usual_gap(const double *values, size_t count, bool is_relative, double *least)
{
    size_t steps = 0;
    *least = INFINITY;
    for (size_t i = 1; i < count; i++)
        *least = fmin(*least, (values[i] - values[i - 1]) / (is_relative ? values[i - 1] : 1));
    for (size_t i = 1; i < count; i++)
        steps += values[i] - values[i - 1] < 1.5 * *least * (is_relative ? values[i - 1] : 1);
    return steps >= FEWEST_STEPS && 2 * steps >= count ? *least : 0;
}

/* What all distances are multiples of: the least one, as with sizes in pages, or a power of ten. */
static double common_unit(const double *values, size_t count, double least)
{
    size_t multiples = 1;
    while (multiples < count && is_multiple(values[multiples] - values[0], least, 1e-4))
        multiples++;
    if (multiples == count && count >= FEWEST_STEPS)
        return least;
    double decimal = 1;
    for (size_t i = 1, decimals = 0; i < count; i++)
        for (; !is_multiple(values[i] - values[i - 1], decimal, 1e-4) && decimals < MOST_DECIMALS;
             decimals++)
            decimal /= 10;
    return fmin(decimal, least);
}

/* Zeros that the other values run down to are the end of their range, and no class of their own.
 * They reach as far as no gap parts the values from them, and at most to their median. */
static double reach_of_zeros(const double *sorted, size_t count)
{
    size_t zeros = 0;
    while (zeros < count && sorted[zeros] == 0)
        zeros++;
    if (zeros < 2)
        return 0;
    const size_t lower = (count - zeros + 1) / 2; /* how many of the others reach the median */
    double reach = 0, widest = 0;
    for (size_t i = zeros; i < zeros + lower; i++) {
        widest = fmax(widest, sorted[i] - sorted[i - 1]);
        reach = widest < least_parting_gap * sorted[i] ? sorted[i] : reach;
    }
    /* Few values leave wide gaps. This bounds the chance of one, were they uniform. */
    const double median = sorted[zeros + lower - 1], few = (double)lower;
    return lower > 1 && few * pow(1 - widest / median, few - 1) > least_chance ? median : reach;
}

static medea_blur blur_of(const medea_prepared *prepared, const medea_variable *variable)
{
    double values[SAMPLED_VALUES], least;
    const size_t count = sample_size(prepared);
    for (size_t i = 0; i < count; i++)
        values[i] = variable->column->reals[sampled_row(prepared, i)];
    medea_sort(values, count);
    medea_blur out = {.zero = reach_of_zeros(values, count)};
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++)
        if (values[i] > values[distinct - 1])
            values[distinct++] = values[i];
    if (distinct == 1 || distinct == count)
        return out;
    out.step = usual_gap(values, distinct, false, &least);
    if (out.step > 0)
        return out;
    out.step = common_unit(values, distinct, least);
    const size_t zeros = values[0] == 0;
    if (values[0] >= 0)
        out.growth = usual_gap(values + zeros, distinct - zeros, true, &least);
    return out;
}

/* The sampled rows in which a variable is 0. */
typedef struct {
    uint64_t bits[(SAMPLED_VALUES + 63) / 64];
    unsigned count;
} zero_set;

/* Whether one set lies within the other or its complement, as it would with less than `chance` if
 * they were independent (Fisher's exact test). */
static bool follow_a_rule(const zero_set *a, const zero_set *b, unsigned rows, double chance)
{
    unsigned both = 0;
    for (size_t word = 0; a->count && b->count && word < MEDEA_COUNT(a->bits); word++)
        both += (unsigned)__builtin_popcountll(a->bits[word] & b->bits[word]);
    const bool is_extreme =
        both == 0 || both == a->count || both == b->count || both + rows == a->count + b->count;
    return is_extreme &&
           gsl_ran_hypergeometric_pdf(both, a->count, rows - a->count, b->count) < chance;
}

/* Zeros that follow a rule do mark a class: calls that send have no time in collectives. */
static void find_ruled_zeros(const medea_prepared *prepared, zero_set *sets, medea_blur *blurs)
{
    const size_t count = prepared->variable_count, rows = sample_size(prepared);
    for (size_t j = 0; j < count; j++) {
        for (size_t i = 0; i < rows; i++) {
            const bool is_zero =
                prepared->variables[j].column->reals[sampled_row(prepared, i)] == 0;
            sets[j].bits[i / 64] |= (uint64_t)is_zero << i % 64;
            sets[j].count += is_zero;
        }
        for (size_t other = 0; other < j; other++)
            if (follow_a_rule(&sets[j], &sets[other], (unsigned)rows,
                              least_chance / (double)(count * count)))
                blurs[j].has_ruled_zeros = blurs[other].has_ruled_zeros = true;
    }
}

bool medea_cluster_find_blurs(medea_cluster_work *work)
{
    const medea_prepared *prepared = &work->found.prepared;
    work->blurs = medea_pool_take(&work->pool, prepared->variable_count, sizeof *work->blurs);
    zero_set *sets = medea_pool_take(&work->pool, prepared->variable_count, sizeof *sets);
    if (!work->blurs || !sets)
        return false;
    for (size_t j = 0; j < prepared->variable_count; j++)
        work->blurs[j] = blur_of(prepared, &prepared->variables[j]);
    find_ruled_zeros(prepared, sets, work->blurs);
    return true;
}
