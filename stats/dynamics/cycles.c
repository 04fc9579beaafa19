/* Periods are sought in what the levels leave; each one that is found is taken out, and the levels
 * are found again. */
#include "stats/dynamics/parts.h"
#include "stats/dynamics/period.h"
#include <math.h>

enum { MOST_PERIODS = 3, FEW_CYCLES = 8 };

static const double about_as_good = 1.3; /* the ratio of two fits' errors that noise may make */

/* Fills `spaced`, which has the gaps, with the values less their levels, or less one line. */
static void lay_out(medea_series_parts *parts, bool by_line, double *spaced, size_t length)
{
    medea_stretch line = {0};
    medea_line_sums lines;
    medea_pool scratch = {0};
    if (by_line && medea_lines_start(&lines, parts->tamed, parts->count, &scratch))
        line = medea_stretch_fit(&lines, 0, parts->count, 0);
    parts->pool.failed |= scratch.failed;
    medea_pool_release(&scratch);
    for (size_t t = 0; parts->positions && t < length; t++)
        spaced[t] = NAN;
    for (size_t t = 0; t < parts->count; t++)
        spaced[medea_parts_position(parts, t)] =
            by_line ? parts->values[t] - medea_stretch_at(&line, (double)t) : parts->rest[t];
}

/* A pattern that is mostly at one level has the others as its excess; a wave has its trough. */
static medea_property describe_pattern(const medea_series_parts *parts,
                                       const medea_cycle_period *period, const double *pattern)
{
    double low = INFINITY, high = -INFINITY, sum = 0, level = 0, known = 0;
    size_t top = 0, last = 0;
    for (size_t t = 0; t < parts->count; t++) {
        const size_t position = medea_parts_position(parts, t);
        const double value = pattern[position];
        if (position < period->from || position >= period->to)
            continue;
        if (value > high && known < period->period)
            top = t;
        low = MEDEA_MIN(low, value);
        high = MEDEA_MAX(high, value);
        sum += value;
        level += parts->values[t] - parts->rest[t];
        known++;
        last = t;
    }
    if (!period->is_wave && high > -2 * low && sum > 0)
        low = 0;
    return (medea_property){MEDEA_PROPERTY_PERIODIC,
                            top,
                            last,
                            level / known + low,
                            level / known + high,
                            sum - low * known,
                            period->confidence,
                            .period = period->period};
}

/* The error of the levels, without their slopes, over that of the pattern. */
static double levels_against_pattern(const medea_series_parts *parts, const double *spaced,
                                     const double *pattern)
{
    double by_levels = 0, by_pattern = 0, mean = 0;
    for (size_t t = 0; t < parts->count; t++) {
        const size_t at = medea_parts_position(parts, t);
        by_pattern += (spaced[at] - pattern[at]) * (spaced[at] - pattern[at]);
        mean += (spaced[at] - pattern[at]) / (double)parts->count;
    }
    for (const medea_stretch *at = parts->levels.stretches;
         at < parts->levels.stretches + parts->levels.count; at++)
        for (size_t t = at->from; t < at->to; t++)
            by_levels += pow(parts->values[t] - at->mean, 2);
    return by_levels > parts->rounding * parts->rounding
               ? by_levels / fabs(by_pattern - mean * mean * (double)parts->count)
               : 0;
}

/* The edges of clean steps have power at every frequency, which can pass for any period. */
static bool explains_most(const double *spaced, const double *pattern, size_t length)
{
    double known = 0, sum = 0, before = 0, after = 0;
    for (size_t t = 0; t < length; t++) {
        if (isnan(spaced[t]))
            continue;
        known++;
        sum += spaced[t] - pattern[t];
        before += spaced[t] * spaced[t];
        after += (spaced[t] - pattern[t]) * (spaced[t] - pattern[t]);
    }
    return after - sum * sum / known < before / 2;
}

static bool is_staircase(const medea_levels *levels)
{
    size_t rises = 0;
    for (size_t i = 1; i < levels->count; i++)
        rises += levels->stretches[i].mean > levels->stretches[i - 1].mean;
    return rises == 0 || rises == levels->count - 1;
}

/* Finds a period in the values less their levels or one line, and takes its pattern out. */
static bool take_period(medea_series_parts *parts, bool by_line, double *spaced, double *pattern)
{
    const size_t length = medea_parts_position(parts, parts->count - 1) + 1;
    medea_cycle_period period = {0};
    lay_out(parts, by_line, spaced, length);
    parts->pool.failed |=
        !medea_period_find(spaced, length, parts->series_count, &period) ||
        (period.period > 0 && !medea_period_fit(spaced, length, &period, pattern));
    /* Where most values are missing, a period that has only two of them cannot be told from an
     * alias. */
    const double spacing = (double)length / (double)parts->count;
    if (parts->pool.failed || period.period == 0 ||
        (spacing > 1.5 && period.period < 2.5 * spacing))
        return false;
    medea_property found = describe_pattern(parts, &period, pattern);
    if (!(found.after - found.before > parts->rounding))
        return false;
    /* Stairs, and a few long cycles of clean steps, are better told as steps. */
    if (by_line && levels_against_pattern(parts, spaced, pattern) < about_as_good) {
        if (is_staircase(&parts->levels) || !explains_most(spaced, pattern, length))
            return false;
        if ((double)parts->count < FEW_CYCLES * period.period) {
            medea_parts_add_property(parts, found);
            return false;
        }
    }
    for (size_t t = 0; t < parts->count; t++)
        parts->values[t] -= pattern[medea_parts_position(parts, t)];
    if (!medea_parts_find_levels(parts))
        return false;
    found = describe_pattern(parts, &period, pattern);
    for (size_t i = 0; i < parts->out->property_count; i++) { /* a harmonic, sideband or remnant */
        const medea_property *known = &parts->out->properties[i];
        const double ratio = known->period / period.period;
        const double cycles_apart = fabs(ratio - round(ratio)) * (double)length / known->period;
        if (fabs(ratio - round(ratio)) < 0.02 * ratio || (ratio > 0.5 && cycles_apart < 3) ||
            found.after - found.before < 0.1 * (known->after - known->before))
            return true;
    }
    medea_parts_add_property(parts, found);
    return true;
}

void medea_parts_take_periods(medea_series_parts *parts)
{
    const size_t length = medea_parts_position(parts, parts->count - 1) + 1;
    double *spaced = medea_pool_take(&parts->pool, length, sizeof *spaced);
    double *pattern = medea_pool_take(&parts->pool, length, sizeof *pattern);
    for (size_t i = 0; i < MOST_PERIODS && !parts->pool.failed; i++) {
        const size_t known = parts->out->property_count;
        const bool may_hide_cycles = parts->levels.count >= MEDEA_LEAST_CYCLES;
        if (may_hide_cycles && take_period(parts, true, spaced, pattern))
            continue;
        if (parts->out->property_count > known || !take_period(parts, false, spaced, pattern))
            break;
    }
}
