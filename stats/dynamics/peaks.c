/* Peaks: values that the tail of the series' own noise does not explain, and that stand clear of
 * all that it does. Peaks at even distances are a period. */
#include "stats/dynamics/outliers.h"
#include "stats/dynamics/parts.h"
#include "stats/dynamics/period.h"
#include <gsl/gsl_cdf.h>

enum { MOST_STRAYS = 4 }; /* among the first peaks, whose distances are tried as periods */

static const double false_alarm_chance = 0.002;
static const double least_clearance = 1.5; /* over the highest value that is no peak */

/* The least size of a peak on one side: `bar`, or above the first wide gap in the sizes beyond it.
 * Neighbours of a higher value are part of its slope, and do not count. */
static double clear_bar(const double *rest, size_t count, double side, double median, double bar)
{
    for (int round = 0; round < 64; round++) {
        double below = 0, above = INFINITY;
        for (size_t t = 0; t < count; t++) {
            const double size = side * (rest[t] - median);
            if (size < bar / (2 * least_clearance) ||
                (t > 0 && side * rest[t - 1] > side * rest[t]) ||
                (t + 1 < count && side * rest[t + 1] > side * rest[t]))
                continue;
            below = size <= bar ? fmax(below, size) : below;
            above = size > bar ? fmin(above, size) : above;
        }
        if (above >= least_clearance * below)
            return isinf(above) ? INFINITY : bar;
        bar = least_clearance * below;
    }
    return INFINITY;
}

/* A value on the way from one level to the next is part of that change. */
static bool is_on_the_way(const medea_series_parts *parts, size_t at)
{
    const size_t reach = medea_widest_peak(parts->count) + 1;
    const double before = medea_parts_level(parts, at - MEDEA_MIN(at, reach));
    const double after = medea_parts_level(parts, MEDEA_MIN(at + reach, parts->count - 1));
    return (parts->values[at] - before) * (after - parts->values[at]) >= 0;
}

static void add_peaks_in(medea_series_parts *parts, const medea_stretch *stretch, double side)
{
    const double *rest = parts->rest;
    const size_t count = stretch->to - stretch->from;
    const double tries = (double)parts->count * parts->series_count;
    const medea_g_and_h tails = medea_tails_fit(rest + stretch->from, count);
    const double z = gsl_cdf_ugaussian_Qinv(false_alarm_chance / tries);
    const double least = side * (medea_tails_value(&tails, side * z) - tails.median);
    const double bar = clear_bar(rest + stretch->from, count, side, tails.median,
                                 fmax(least, 1000 * parts->rounding));
    for (size_t t = stretch->from, free_from = t; t < stretch->to && isfinite(bar); t++) {
        if (side * (rest[t] - tails.median) <= bar)
            continue;
        size_t from = t, top = t;
        while (from > free_from && side * (rest[from - 1] - tails.median) > bar / 2)
            from--;
        while (t + 1 < stretch->to && side * (rest[t + 1] - tails.median) > bar / 2)
            t++;
        double excess = 0;
        for (size_t i = from; i <= t; i++) {
            excess += rest[i] - tails.median;
            top = side * rest[i] > side * rest[top] ? i : top;
        }
        const double value = parts->given[top];
        if (!is_on_the_way(parts, top))
            medea_parts_add_property(
                parts,
                (medea_property){MEDEA_PROPERTY_PEAK, from, t, value - rest[top] + tails.median,
                                 value, excess,
                                 .confidence = 1 - tries * medea_tails_chance(&tails, rest[top])});
        free_from = t + 1;
    }
}

/* Folds the peaks that are in step with peaks[first] into one periodic property, if they are most
 * of the peaks and miss few beats. Returns the new count. */
static size_t fold(medea_property *peaks, size_t count, size_t first, size_t period)
{
    size_t in_step = 0;
    for (size_t i = first; i < count; i++)
        in_step += (peaks[i].from - peaks[first].from) % period == 0;
    const size_t beats = (peaks[count - 1].from - peaks[first].from) / period + 1;
    if (in_step < MEDEA_LEAST_CYCLES || 2 * in_step < count || 4 * in_step < 3 * beats)
        return count;
    medea_property all = {MEDEA_PROPERTY_PERIODIC, peaks[first].from, .period = (double)period,
                          .confidence = 1 - pow((double)period, 2 - (double)in_step)};
    size_t kept = first;
    for (size_t i = first; i < count; i++) {
        if ((peaks[i].from - all.from) % period != 0) {
            peaks[kept++] = peaks[i];
            continue;
        }
        all.to = peaks[i].to;
        all.before += peaks[i].before / (double)in_step;
        all.after += peaks[i].after / (double)in_step;
        all.excess += peaks[i].excess;
        all.area += peaks[i].area;
    }
    peaks[kept] = all;
    return kept + 1;
}

void medea_parts_add_peaks(medea_series_parts *parts)
{
    medea_behaviour *out = parts->out;
    for (int side = 1; side >= -1; side -= 2) {
        const size_t first = out->property_count;
        for (size_t i = 0; i < parts->spreads.count; i++)
            add_peaks_in(parts, &parts->spreads.stretches[i], side);
        const size_t found = out->property_count - first;
        size_t left = found;
        medea_property *peaks = found > 0 ? out->properties + first : NULL;
        for (size_t a = 0; a < MOST_STRAYS; a++)
            for (size_t b = a + 1; b < MEDEA_MIN(a + MOST_STRAYS, found) && left == found; b++)
                left = fold(peaks, found, a, peaks[b].from - peaks[a].from);
        /* What happens this often is the series' noise. */
        out->property_count = first + (left > MEDEA_MAX(5, parts->count / 50) ? 0 : left);
    }
}
