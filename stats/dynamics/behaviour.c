/* Levels and periods are taken out of a series; variability and peaks are read from the rest. */
#include "stats/dynamics/outliers.h"
#include "stats/dynamics/parts.h"
#include <stdlib.h>

static double area_of(const medea_property *property)
{
    const double size = fabs(property->after - property->before);
    const double length = (double)(property->to - property->from + 1);
    if (property->returns)
        return property->area;
    if (property->kind == MEDEA_PROPERTY_VARIABILITY)
        return size * length / 4;
    /* An early step down is a warm-up, which matters by its own length. */
    if (property->kind == MEDEA_PROPERTY_STEP && property->excess < 0)
        return size * fmin(length, (double)property->from);
    return fabs(property->excess);
}

double medea_parts_within(const medea_series_parts *parts, double level, size_t from, size_t to)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t t = from; t < to && !(low <= level && level <= high); t++) {
        low = fmin(low, parts->given[t]);
        high = fmax(high, parts->given[t]);
    }
    return fmin(fmax(level, low), high);
}

void medea_parts_add_property(medea_series_parts *parts, medea_property property)
{
    medea_behaviour *out = parts->out;
    property.area = area_of(&property);
    if (property.kind != MEDEA_PROPERTY_VARIABILITY && property.kind != MEDEA_PROPERTY_STEP) {
        const bool is_peak = property.kind == MEDEA_PROPERTY_PEAK;
        property.before = medea_parts_within(parts, property.before, is_peak ? 0 : property.from,
                                             is_peak ? parts->count : property.to + 1);
        property.after = medea_parts_within(parts, property.after, property.from, property.to + 1);
    }
    /* A pattern that was fitted to a few cycles can have a trough far below the data. */
    double above = 0;
    for (size_t t = 0; property.period > 0 && t < parts->count; t++)
        above += fmax(parts->given[t] - property.before, 0);
    if (property.period > 0)
        property.area = property.excess = fmin(property.excess, above);
    property.before = fabs(property.before) <= parts->rounding ? 0 : property.before;
    property.after = fabs(property.after) <= parts->rounding ? 0 : property.after;
    if (fabs(property.after - property.before) <= parts->rounding)
        return;
    property.from = parts->positions[property.from];
    property.to = parts->positions[property.to];
    if (medea_reserve(out->properties, parts->property_capacity, out->property_count + 1))
        out->properties[out->property_count++] = property;
    else
        parts->pool.failed = true;
}

void medea_parts_add_change(medea_series_parts *parts, medea_change_point change)
{
    medea_behaviour *out = parts->out;
    if (!medea_reserve(out->changes, parts->change_capacity, out->change_count + 1)) {
        parts->pool.failed = true;
        return;
    }
    change.size *= parts->scale;
    change.index = parts->positions[change.index];
    size_t at = out->change_count++;
    for (; at > 0 && out->changes[at - 1].index > change.index; at--)
        out->changes[at] = out->changes[at - 1];
    out->changes[at] = change;
}

static void find_rest(medea_series_parts *parts)
{
    const medea_stretch *at = parts->levels.stretches;
    for (size_t t = 0; t < parts->count; t++) {
        at += t == at->to;
        const double rest = parts->values[t] - medea_stretch_at(at, (double)t);
        parts->rest[t] = fabs(rest) <= parts->rounding ? 0 : rest;
    }
}

/* Whether a stretch lies far from the series' median, by its own noise too. A burst is about as
 * noisy as it is high. */
static bool has_plateau(const medea_series_parts *parts, medea_g_and_h all)
{
    /* In standard deviations, chosen to add no false alarms. A few values can be close by chance.
     */
    enum { FEW_VALUES = 5, CLEAR_DISTANCE = 5, CLEAR_FOR_FEW = 25 };
    const medea_levels *levels = &parts->levels;
    for (const medea_stretch *at = levels->stretches; at < levels->stretches + levels->count;
         at++) {
        const size_t length = at->to - at->from;
        const double noise = fmax(all.scale, medea_rough_spread(parts->rest + at->from, length));
        if (fabs(at->mean - all.median) >
            noise * (length > FEW_VALUES ? CLEAR_DISTANCE : CLEAR_FOR_FEW))
            return true;
    }
    return false;
}

/* Skewed, correlated noise comes in bursts, which look like levels until its tail is squeezed. */
bool medea_parts_find_levels(medea_series_parts *parts)
{
    static const double least_correlation = 0.2, least_skew = 0.25;
    medea_levels_options options = {medea_widest_peak(parts->count) + 1, parts->series_count,
                                    .tames = true};
    medea_levels *found = &parts->levels, squeezed;
    if (!medea_levels_find(parts->values, parts->count, &options, &parts->pool, found))
        return false;
    find_rest(parts);
    if (found->count == 1 || found->wanders || found->correlation < least_correlation ||
        fabs(medea_tails_fit(parts->rest, parts->count).skew) < least_skew)
        return true;
    const medea_g_and_h all = medea_tails_fit(parts->values, parts->count);
    if (has_plateau(parts, all))
        return true;
    for (size_t t = 0; t < parts->count; t++)
        parts->rest[t] = atan2(parts->values[t] - all.median, all.scale);
    options.tames = false;
    if (!medea_levels_find(parts->rest, parts->count, &options, &parts->pool, &squeezed))
        return false;
    if (squeezed.count == 1 && squeezed.stretches->slope == 0) {
        squeezed.stretches->mean = found->line.mean;
        *found = squeezed;
    }
    find_rest(parts);
    return true;
}

/* Copies the known values, scaled by a power of two so that their squares fit. False if they are
 * all the same. */
static bool take_values(medea_series_parts *parts, const double *values, size_t count)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t t = 0, taken = 0; t < count; t++) {
        if (isfinite(values[t])) {
            parts->positions[taken++] = t;
            low = MEDEA_MIN(low, values[t]);
            high = MEDEA_MAX(high, values[t]);
        }
    }
    parts->scale = low < high ? ldexp(1, ilogb(fmax(fabs(low), fabs(high)))) : 1;
    for (size_t t = 0; t < parts->count; t++)
        parts->given[t] = parts->values[t] = values[parts->positions[t]] / parts->scale;
    const double range = high / parts->scale - low / parts->scale;
    parts->rounding = fmax(1e-9 * range, 1e-14);
    return range > 1e-12;
}

static void hand_over(medea_series_parts *parts)
{
    const double scale = parts->scale;
    medea_behaviour *out = parts->out;
    out->noise = medea_rough_spread(parts->rest, parts->count) * scale;
    out->wanders = parts->levels.wanders;
    out->correlation = parts->levels.correlation;
    out->stretches = calloc(parts->levels.count, sizeof *out->stretches);
    parts->pool.failed |= !out->stretches;
    for (size_t i = 0; out->stretches && i < parts->levels.count; i++) {
        const medea_stretch *found = &parts->levels.stretches[i];
        const size_t from = parts->positions[found->from];
        const size_t last = parts->positions[found->to - 1];
        out->stretches[out->stretch_count++] = (medea_stretch){
            from, last + 1, found->mean * scale,
            found->slope * scale * (double)(found->to - 1 - found->from) / (double)(last - from)};
    }
    for (size_t i = 0; i < out->property_count; i++) {
        out->properties[i].before *= scale;
        out->properties[i].after *= scale;
        out->properties[i].excess *= scale;
        out->properties[i].area *= scale;
    }
}

bool medea_behaviour_find(const double *values, size_t count, size_t series_count,
                          medea_behaviour *out)
{
    *out = (medea_behaviour){0};
    for (size_t t = 0; t < count; t++)
        out->known += isfinite(values[t]) != 0;
    if (out->known < MEDEA_SHORTEST_SERIES)
        return true;
    medea_series_parts parts = {out->known, .series_count = fmax((double)series_count, 1),
                                .out = out};
    parts.positions = medea_pool_take(&parts.pool, parts.count, sizeof *parts.positions);
    parts.given = medea_pool_take(&parts.pool, parts.count, sizeof *parts.given);
    parts.values = medea_pool_take(&parts.pool, parts.count, sizeof *parts.values);
    parts.rest = medea_pool_take(&parts.pool, parts.count, sizeof *parts.rest);
    static void (*const steps[])(medea_series_parts *) = {
        medea_parts_take_periods, medea_parts_add_movements, medea_parts_add_variability,
        medea_parts_add_peaks,    medea_parts_drop_echoes,   hand_over};
    if (!parts.pool.failed && take_values(&parts, values, count) && medea_parts_find_levels(&parts))
        for (size_t i = 0; i < MEDEA_COUNT(steps) && !parts.pool.failed; i++)
            steps[i](&parts);
    const bool had_memory = !parts.pool.failed;
    medea_pool_release(&parts.pool);
    return had_memory;
}

void medea_behaviour_release(medea_behaviour *behaviour)
{
    free(behaviour->stretches);
    free(behaviour->changes);
    free(behaviour->properties);
    *behaviour = (medea_behaviour){0};
}
