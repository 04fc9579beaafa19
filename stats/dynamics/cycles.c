/* Periods are sought in what the levels leave; each one that is found is taken out, and the levels
 * are found again. */
#include "stats/dynamics/parts.h"
#include "stats/dynamics/period.h"

enum { MOST_PERIODS = 3, FEW_CYCLES = 8 };

static const double about_as_good = 1.3; /* the ratio of two fits' errors that noise may make */

/* A pattern that is mostly at one level has the others as its excess; a wave has its trough. */
static medea_property describe_pattern(const medea_series_parts *parts,
                                       const medea_cycle_period *period, const double *pattern)
{
    double low = INFINITY, high = -INFINITY, sum = 0, level = 0, known = 0;
    size_t top = 0, last = 0;
    for (size_t t = 0; t < parts->count; t++) {
        const size_t position = parts->positions[t];
        const double value = pattern[position];
        if (position < period->from || position >= period->to)
            continue;
        if (value > high && known < period->period)
            top = t;
        low = MEDEA_MIN(low, value);
        high = MEDEA_MAX(high, value);
        sum += value;
        level += medea_parts_level(parts, t);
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

typedef enum { CYCLES, STEPS, BOTH } reading;

/* What to make of a period that the levels follow too. Stairs are steps, and so is what a pattern
 * explains little of, since the edges of steps have power at every frequency. */
static reading read_levels(const medea_series_parts *parts, const double *spaced,
                           const double *pattern, double period)
{
    const medea_stretch *at = parts->levels.stretches;
    double by_line = 0, by_levels = 0, by_pattern = 0, sum = 0;
    size_t rises = 0;
    for (size_t t = 0; t < parts->count; t++) {
        const size_t position = parts->positions[t];
        rises += t == at->to && at[1].mean > at->mean;
        at += t == at->to;
        by_line += pow(spaced[position], 2);
        by_levels += pow(parts->values[t] - at->mean, 2);
        by_pattern += pow(spaced[position] - pattern[position], 2);
        sum += spaced[position] - pattern[position];
    }
    by_pattern = fabs(by_pattern - sum * sum / (double)parts->count);
    if (by_levels > about_as_good * by_pattern + parts->rounding * parts->rounding)
        return CYCLES;
    if (rises == 0 || rises == parts->levels.count - 1 || by_pattern >= by_line / 2)
        return STEPS;
    return (double)parts->count < FEW_CYCLES * period ? BOTH : CYCLES;
}

/* Finds a period in the values less their levels or one line, and takes its pattern out. */
static reading take_period(medea_series_parts *parts, bool by_line, double *spaced, double *pattern)
{
    const size_t length = parts->positions[parts->count - 1] + 1;
    medea_cycle_period period = {0};
    for (size_t t = 0; t < parts->count; t++)
        spaced[parts->positions[t]] =
            by_line ? parts->values[t] - medea_stretch_at(&parts->levels.line, (double)t)
                    : parts->rest[t];
    parts->pool.failed |=
        !medea_period_find(spaced, length, parts->series_count, &period) ||
        (period.period > 0 && !medea_period_fit(spaced, length, &period, pattern));
    /* Where most values are missing, a period that has only two of them cannot be told from an
     * alias. */
    const double spacing = (double)length / (double)parts->count;
    if (parts->pool.failed || period.period == 0 ||
        (spacing > 1.5 && period.period < 2.5 * spacing))
        return STEPS;
    const reading found = by_line ? read_levels(parts, spaced, pattern, period.period) : CYCLES;
    for (size_t t = 0; found == CYCLES && t < parts->count; t++)
        parts->values[t] -= pattern[parts->positions[t]];
    if (found == BOTH || (found == CYCLES && medea_parts_find_levels(parts)))
        medea_parts_add_property(parts, describe_pattern(parts, &period, pattern));
    return found;
}

void medea_parts_take_periods(medea_series_parts *parts)
{
    const size_t length = parts->positions[parts->count - 1] + 1;
    double *spaced = medea_pool_take(&parts->pool, length, sizeof *spaced);
    double *pattern = medea_pool_take(&parts->pool, length, sizeof *pattern);
    for (size_t t = 0; !parts->pool.failed && t < length; t++)
        spaced[t] = NAN; /* the gaps stay so */
    reading found = CYCLES;
    for (size_t i = 0; i < MOST_PERIODS && found == CYCLES && !parts->pool.failed; i++) {
        const bool may_hide_cycles = parts->levels.count >= MEDEA_LEAST_CYCLES;
        found = may_hide_cycles ? take_period(parts, true, spaced, pattern) : STEPS;
        found = found == STEPS ? take_period(parts, false, spaced, pattern) : found;
    }
}

/* Whether `later` is a remnant, a harmonic, a sideband or a multiple of `known`. A multiple that is
 * much higher has a cause of its own, like a checkpoint among rebuilds. */
static bool echoes(const medea_property *later, const medea_property *known, size_t count)
{
    const double size = fabs((later->after - later->before) / (known->after - known->before));
    const double ratio = fmax(known->period / later->period, later->period / known->period);
    const double off = fabs(ratio - round(ratio));
    const bool is_related = later->period > 1.5 * known->period
                                ? off < 0.05
                                : off < 0.02 * ratio || off * (double)count < 3 * known->period;
    return size < (is_related ? 2 : 0.1);
}

void medea_parts_drop_echoes(medea_series_parts *parts)
{
    medea_property *all = parts->out->properties;
    size_t kept = 0;
    for (size_t i = 0; i < parts->out->property_count; i++) {
        bool is_echo = false;
        for (size_t j = 0; j < kept && all[i].period > 0; j++)
            is_echo |= all[j].period > 0 && echoes(&all[i], &all[j], parts->count);
        all[kept] = all[i];
        kept += !is_echo;
    }
    parts->out->property_count = kept;
}
