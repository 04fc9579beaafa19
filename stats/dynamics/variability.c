/* Changes of variability: levels in the sizes of the noise, bounded so that no tail sways them. */
#include "stats/dynamics/outliers.h"
#include "stats/dynamics/parts.h"

enum { SHORTEST = 15 };

static const double least_ratio = 1.5;

/* The standard deviation of the rest in a stretch, as if its tails were normal. */
static double spread_in(const medea_series_parts *parts, const medea_stretch *stretch)
{
    double q[2];
    medea_rough_quantiles(parts->rest + stretch->from, stretch->to - stretch->from, false,
                          (const double[]){0.1, 0.9}, 2, q);
    return q[1] - q[0] > parts->rounding ? (q[1] - q[0]) / 2.563 : 0;
}

static bool is_notable(double ratio)
{
    return ratio > least_ratio || ratio < 1 / least_ratio;
}

static bool level_changes_near(const medea_series_parts *parts, size_t index)
{
    const size_t reach = MEDEA_MAX(SHORTEST, parts->count / 20);
    for (size_t i = 1; i < parts->levels.count; i++)
        if (fabs((double)parts->levels.stretches[i].from - (double)index) <= (double)reach)
            return true;
    return false;
}

static void add_change_of_spread(medea_series_parts *parts, size_t index)
{
    const medea_stretch *right = &parts->spreads.stretches[index], *left = right - 1;
    const double before = spread_in(parts, left), after = spread_in(parts, right);
    const double growth = medea_parts_level(parts, (right->from + right->to) / 2) /
                          medea_parts_level(parts, (left->from + left->to) / 2);
    const double confidence = parts->spreads.joints[index].confidence;
    /* Noise that keeps its proportion to the level, or its square root, is no news; nor is that a
     * new level has its own noise. */
    const double ratio = after / before, expected = growth > 0 ? growth : 1;
    if (!is_notable(ratio) || !is_notable(ratio / expected) ||
        !is_notable(ratio / sqrt(expected)) || level_changes_near(parts, right->from))
        return;
    medea_parts_add_property(parts, (medea_property){MEDEA_PROPERTY_VARIABILITY, right->from,
                                                     right->to - 1, before, after, NAN,
                                                     .confidence = confidence});
    if (parts->levels.correlation < MEDEA_SLOW_CORRELATION) /* else a drift may pass for it */
        medea_parts_add_change(parts, (medea_change_point){right->from, MEDEA_PROPERTY_VARIABILITY,
                                                           confidence, fabs(after - before)});
}

void medea_parts_add_variability(medea_series_parts *parts)
{
    double *noise = medea_pool_take(&parts->pool, parts->count, sizeof *noise);
    if (!noise)
        return;
    const double correlation = parts->levels.correlation;
    for (size_t t = 0; t < parts->count; t++)
        noise[t] = parts->rest[t] - (t ? correlation * parts->rest[t - 1] : 0);
    const double usual = pow(medea_rough_spread(noise, parts->count) + parts->rounding, 2);
    for (size_t t = 0; t < parts->count; t++) /* about the square of its rank (Conover's test) */
        noise[t] = noise[t] * noise[t] / (noise[t] * noise[t] + usual);
    const medea_levels_options options = {MEDEA_MIN(SHORTEST, parts->count), parts->series_count,
                                          .only_levels = true};
    if (!medea_levels_find(noise, parts->count, &options, &parts->pool, &parts->spreads))
        return;
    for (size_t i = 1; i < parts->spreads.count && !parts->levels.wanders; i++)
        add_change_of_spread(parts, i);
}
