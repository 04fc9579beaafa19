/* Levels and periods are taken out of a series; variability and peaks are read from the rest. */
#include "stats/dynamics/outliers.h"
#include "stats/dynamics/parts.h"
#include "stats/summary.h"
#include <math.h>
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

void medea_parts_add_property(medea_series_parts *parts, medea_property property)
{
    medea_behaviour *out = parts->out;
    property.area = area_of(&property);
    if (property.kind != MEDEA_PROPERTY_VARIABILITY) { /* a fit may reach where no value does */
        property.before = fmin(fmax(property.before, parts->low), parts->high);
        property.after = fmin(fmax(property.after, parts->low), parts->high);
    }
    property.before = fabs(property.before) <= parts->rounding ? 0 : property.before;
    property.after = fabs(property.after) <= parts->rounding ? 0 : property.after;
    if (fabs(property.after - property.before) <= parts->rounding)
        return;
    property.from = medea_parts_position(parts, property.from);
    property.to = medea_parts_position(parts, property.to);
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
    change.index = medea_parts_position(parts, change.index);
    size_t at = out->change_count++;
    for (; at > 0 && out->changes[at - 1].index > change.index; at--)
        out->changes[at] = out->changes[at - 1];
    out->changes[at] = change;
}

double medea_parts_level(const medea_series_parts *parts, size_t index)
{
    const medea_stretch *stretch = parts->levels.stretches;
    while (stretch->to <= index)
        stretch++;
    return medea_stretch_at(stretch, (double)index);
}

static void find_rest(medea_series_parts *parts)
{
    medea_levels_subtract(&parts->levels, parts->values, parts->rest);
    for (size_t t = 0; t < parts->count; t++)
        if (fabs(parts->rest[t]) <= parts->rounding)
            parts->rest[t] = 0;
}

bool medea_parts_find_levels(medea_series_parts *parts)
{
    const medea_levels_options options = {medea_widest_peak(parts->count) + 1,
                                          .series_count = parts->series_count};
    medea_tame_outliers(parts->values, parts->count, options.shortest - 1, parts->tamed);
    if (!medea_levels_find(parts->tamed, parts->count, &options, &parts->pool, &parts->levels))
        return false;
    find_rest(parts);
    return true;
}

static double explained_share(const medea_series_parts *parts)
{
    const medea_moments all = medea_moments_of(parts->tamed, parts->count);
    double squares = 0;
    for (size_t i = 0; i < parts->levels.count; i++) {
        const medea_stretch *at = &parts->levels.stretches[i];
        squares += (at->mean - all.mean) * (at->mean - all.mean) * (double)(at->to - at->from);
    }
    return squares / (all.sd * all.sd * (double)parts->count);
}

/* In skewed noise the ranks have the last word on whether there is any change. They show a step
 * that the values' own tail hides, and do not take a burst of correlated noise for one. */
static void look_at_ranks(medea_series_parts *parts)
{
    const bool is_flat = parts->levels.count == 1 && parts->levels.stretches->slope == 0;
    const bool may_be_bursts =
        parts->levels.count > 1 && parts->levels.correlation > 0.3 && explained_share(parts) < 0.5;
    if (parts->levels.wanders || parts->count < 50 || !(is_flat || may_be_bursts) ||
        fabs(medea_tails_fit(parts->rest, parts->count).skew) < (is_flat ? 0.4 : 0.25))
        return;
    const medea_levels_options options = {(is_flat ? 3 : 1) * (medea_widest_peak(parts->count) + 1),
                                          (is_flat ? 4 : 1) * parts->series_count, is_flat};
    medea_levels found;
    medea_line_sums lines;
    medea_grade(parts->values, parts->count, false, parts->rest);
    if (medea_levels_find(parts->rest, parts->count, &options, &parts->pool, &found) &&
        (is_flat ? found.count > 1 && found.correlation < 0.5
                 : found.count == 1 && found.stretches->slope == 0) &&
        medea_lines_start(&lines, parts->tamed, parts->count, &parts->pool)) {
        for (medea_stretch *at = found.stretches; at < found.stretches + found.count; at++)
            *at = medea_stretch_fit(&lines, at->from, at->to, INFINITY);
        parts->levels = found;
    }
    find_rest(parts);
}

/* Copies the known values, scaled by a power of two so that their squares fit. Returns the scale,
 * or 0 if they are all the same. */
static double take_values(medea_series_parts *parts, const double *values, size_t count)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t t = 0, taken = 0; t < count; t++) {
        if (!isfinite(values[t]))
            continue;
        if (parts->positions)
            parts->positions[taken] = t;
        parts->values[taken++] = values[t];
        low = MEDEA_MIN(low, values[t]);
        high = MEDEA_MAX(high, values[t]);
    }
    if (low == high)
        return 0;
    const double scale = ldexp(1, ilogb(fmax(fabs(low), fabs(high))));
    for (size_t t = 0; t < parts->count; t++)
        parts->values[t] /= scale;
    parts->low = low / scale;
    parts->high = high / scale;
    parts->rounding = fmax(1e-9 * (parts->high - parts->low), 1e-14);
    return parts->high - parts->low > 1e-12 ? scale : 0;
}

static void hand_over(medea_series_parts *parts)
{
    const double scale = parts->scale;
    medea_behaviour *out = parts->out;
    out->wanders = parts->levels.wanders;
    out->correlation = parts->levels.correlation;
    out->stretches = calloc(parts->levels.count, sizeof *out->stretches);
    parts->pool.failed |= !out->stretches;
    for (size_t i = 0; out->stretches && i < parts->levels.count; i++) {
        const medea_stretch *found = &parts->levels.stretches[i];
        const size_t from = medea_parts_position(parts, found->from);
        const size_t last = medea_parts_position(parts, found->to - 1);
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
                                .given = values, .out = out};
    if (out->known < count)
        parts.positions = medea_pool_take(&parts.pool, parts.count, sizeof *parts.positions);
    parts.values = medea_pool_take(&parts.pool, parts.count, sizeof *parts.values);
    parts.tamed = medea_pool_take(&parts.pool, parts.count, sizeof *parts.tamed);
    parts.rest = medea_pool_take(&parts.pool, parts.count, sizeof *parts.rest);
    parts.scale = parts.pool.failed ? 0 : take_values(&parts, values, count);
    static void (*const steps[])(medea_series_parts *) = {
        medea_parts_take_periods, look_at_ranks, medea_parts_add_movements,
        medea_parts_add_variability, medea_parts_add_peaks};
    if (parts.scale > 0 && medea_parts_find_levels(&parts)) {
        for (size_t i = 0; i < MEDEA_COUNT(steps) && !parts.pool.failed; i++)
            steps[i](&parts);
        if (!parts.pool.failed)
            hand_over(&parts);
    }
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
