#include "ingest/extrap/nesting.h"
#include <math.h>

/* Timers are read at slightly different moments, and are often the largest over several ranks. */
static const double SLACK = 0.02;

enum { DEEPEST_INDENT = 1000 };

/* By metric and then region: the mean of the values at all points, or at the first only. */
static double *mean_values(const medea_experiment *experiment, bool at_first, medea_pool *pool)
{
    const size_t width = experiment->callpaths.count, size = width * experiment->metrics.count;
    double *means = medea_pool_take(pool, size, sizeof *means);
    double *counts = medea_pool_take(pool, size, sizeof *counts);
    for (size_t i = 0; means && counts && i < experiment->count; i++) {
        const medea_measurement *at = &experiment->measurements[i];
        if (at_first && at->point != experiment->measurements->point)
            continue;
        means[at->metric * width + at->callpath] += at->value;
        counts[at->metric * width + at->callpath]++;
    }
    for (size_t i = 0; means && counts && i < size; i++)
        means[i] = counts[i] ? means[i] / counts[i] : NAN;
    return means;
}

static void nest_by_indent(const medea_experiment *experiment, uint32_t *parents)
{
    uint32_t above = MEDEA_NONE;
    for (uint32_t i = 0; i < experiment->callpaths.count; i++) {
        const uint64_t *indent = medea_map_find(&experiment->indents, i);
        while (indent && above != MEDEA_NONE &&
               *medea_map_find(&experiment->indents, above) >= *indent)
            above = parents[above];
        parents[i] = indent ? above : MEDEA_NONE;
        above = indent && *indent < DEEPEST_INDENT ? i : above;
    }
}

static bool is_sum_of_others(const uint32_t *parents, size_t count, const double *values,
                             uint32_t whole)
{
    double sum = 0;
    size_t parts = 0;
    for (size_t i = 0; i < count; i++)
        if (i != whole && parents[i] == MEDEA_NONE && values[i] > 0) {
            sum += values[i];
            parts += values[i] > SLACK * values[whole];
        }
    return parts > 1 && fabs(sum - values[whole]) <= SLACK * values[whole];
}

/* The outermost region that is the largest, if its name or the others' sum says it is all. */
static uint32_t find_whole(const medea_experiment *experiment, const uint32_t *parents,
                           const double *means, const double *firsts)
{
    const size_t count = experiment->callpaths.count;
    uint32_t largest = MEDEA_NONE, named = MEDEA_NONE;
    for (uint32_t i = 0; i < count; i++) {
        if (parents[i] != MEDEA_NONE || !(means[i] > 0))
            continue;
        largest = largest == MEDEA_NONE || means[i] > means[largest] ? i : largest;
        if (medea_field_is(medea_field_of(experiment->callpaths.strings[i]),
                           "main|main()|MAIN__|total|total time|total_time|overall|all|program|"
                           "application|runtime|walltime|wall time"))
            named = named == MEDEA_NONE || means[i] > means[named] ? i : named;
    }
    if (named != MEDEA_NONE && means[named] >= (1 - SLACK) * means[largest])
        return named;
    return largest != MEDEA_NONE && is_sum_of_others(parents, count, means, largest) &&
                   is_sum_of_others(parents, count, firsts, largest)
               ? largest
               : MEDEA_NONE;
}

static bool holds_its_parts(const uint32_t *parents, size_t count, const double *means)
{
    bool has_parts = false;
    for (size_t i = 0; i < count; i++) {
        const double outer = parents[i] == MEDEA_NONE ? NAN : means[parents[i]];
        if (outer < (1 - SLACK) * means[i] || means[i] < 0)
            return false;
        has_parts |= outer > 0 && means[i] > 0;
    }
    return has_parts;
}

/* Time, or else the first that has values. */
static size_t leading_metric(const medea_experiment *experiment)
{
    for (size_t i = 0; i < experiment->metrics.count; i++)
        if (strcasecmp(experiment->metrics.strings[i], "time") == 0)
            return i;
    return experiment->measurements->metric;
}

medea_nesting medea_nesting_find(const medea_experiment *experiment, medea_pool *pool)
{
    const size_t count = experiment->callpaths.count, metrics = experiment->metrics.count;
    /* Most metrics have a value for most regions; if not, the table of means would be huge. */
    if (count * metrics > 4 * (experiment->count + count + metrics))
        return (medea_nesting){0};
    for (size_t i = 0; i < count; i++)
        if (strstr(experiment->callpaths.strings[i], "->"))
            return (medea_nesting){0};
    const medea_nesting nesting = {medea_pool_take(pool, count, sizeof(uint32_t)),
                                   medea_pool_take(pool, count, sizeof(uint32_t)),
                                   medea_pool_take(pool, metrics, sizeof(bool))};
    const double *means = mean_values(experiment, false, pool);
    const double *firsts = mean_values(experiment, true, pool);
    if (pool->failed)
        return (medea_nesting){0};
    const size_t leading = leading_metric(experiment);
    nest_by_indent(experiment, nesting.parents);
    const uint32_t whole =
        find_whole(experiment, nesting.parents, means + leading * count, firsts + leading * count);
    nesting.order[0] = whole;
    for (uint32_t i = 0, placed = whole != MEDEA_NONE; i < count; i++) {
        if (i == whole)
            continue;
        nesting.parents[i] = nesting.parents[i] == MEDEA_NONE ? whole : nesting.parents[i];
        nesting.order[placed++] = i;
    }
    for (size_t i = 0; i < metrics; i++)
        nesting.is_inclusive[i] = holds_its_parts(nesting.parents, count, means + i * count);
    return nesting.is_inclusive[leading] ? nesting : (medea_nesting){0};
}

uint32_t medea_nesting_divide(const medea_nesting *nesting, size_t count, const double *inclusive,
                              double *exclusive)
{
    uint32_t overlapping = MEDEA_NONE;
    for (size_t i = 0; i < count; i++) {
        const uint32_t region = nesting->order[i];
        uint32_t outer = nesting->parents[region];
        while (outer != MEDEA_NONE && isnan(inclusive[outer]))
            outer = nesting->parents[outer];
        exclusive[region] = inclusive[region];
        if (outer == MEDEA_NONE || isnan(inclusive[region]))
            continue;
        exclusive[region] = fmin(inclusive[region], exclusive[outer]);
        exclusive[outer] -= exclusive[region];
        if (overlapping == MEDEA_NONE &&
            inclusive[region] - exclusive[region] > SLACK * inclusive[outer])
            overlapping = region;
    }
    return overlapping;
}
