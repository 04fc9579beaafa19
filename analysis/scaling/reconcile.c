/* The whole and its parts are modelled apart, so their predictions disagree. The difference is
 * dealt out in proportion to each one's variance, which is the least-squares answer (Hyndman et
 * al., 2011).
 */
#include "analysis/scaling/measured.h"
#include <stdlib.h>

/* Measured parts that come this close to the whole are taken to make it up. */
static const double close_enough = 0.01;

static bool has_prediction(const medea_measured_series *series)
{
    return series->formula && isfinite(series->estimate.value);
}

static bool is_part_of(const medea_measured_series *series, const medea_measured_series *whole)
{
    return series->metric == whole->metric && series != whole && !series->is_beside &&
           has_prediction(series);
}

static double variance_of(const medea_measured_series *series)
{
    return pow(series->estimate.high - series->estimate.low, 2);
}

/* The interval stretches to hold both what it held, and as much around the new value. */
static void move(medea_scaling_estimate *estimate, double value)
{
    const double ratio = estimate->value > 0 ? value / estimate->value : 1;
    *estimate =
        (medea_scaling_estimate){value, fmin(value, estimate->low * fmin(ratio, 1)),
                                 fmax(estimate->high, estimate->high + value - estimate->value)};
}

static bool make_up(double parts, const medea_measured_series *whole)
{
    return fabs(parts - whole->nearest) <= close_enough * whole->nearest;
}

static void reconcile(medea_measured *measured, medea_measured_series *whole)
{
    medea_measured_series *const end = measured->series + measured->count;
    double sum = 0, nearest = 0, variance = variance_of(whole);
    for (const medea_measured_series *part = measured->series; part < end; part++) {
        if (is_part_of(part, whole)) {
            sum += part->estimate.value;
            nearest += part->nearest;
            variance += variance_of(part);
        }
    }
    if (!make_up(nearest, whole) || !isfinite(variance))
        return;
    const double share = variance > 0 ? (whole->estimate.value - sum) / variance : 0;
    sum = 0;
    for (medea_measured_series *part = measured->series; part < end; part++) {
        if (is_part_of(part, whole)) {
            const double value = part->estimate.value;
            move(&part->estimate, fmax(value + share * variance_of(part), fmin(value, 0)));
            sum += part->estimate.value;
        }
    }
    move(&whole->estimate, sum);
}

void medea_measured_reconcile(medea_measured *measured)
{
    for (size_t i = 0; i < measured->count; i++)
        if (measured->series[i].callpath == MEDEA_NONE && measured->series[i].formula)
            reconcile(measured, &measured->series[i]);
}

bool medea_measured_adopt_sums(medea_measured *inclusive, const medea_measured *exclusive)
{
    struct {
        double value, nearest;
    } *sums = calloc(inclusive->count + 1, sizeof *sums);
    if (!sums)
        return false;
    for (size_t i = 0; i < exclusive->count; i++) {
        const medea_measured_series *part = &exclusive->series[i];
        if (part->callpath == MEDEA_NONE || !has_prediction(part))
            continue;
        for (uint32_t path = part->callpath;; path = exclusive->merged->callpaths[path].parent) {
            const uint64_t *place =
                medea_map_find(&inclusive->places, medea_pair_key(path, part->metric));
            if (place && inclusive->series[*place].is_beside == part->is_beside) {
                sums[*place].value += part->estimate.value;
                sums[*place].nearest += part->nearest;
            }
            if (path == MEDEA_NONE)
                break;
        }
    }
    for (size_t i = 0; i < inclusive->count; i++) {
        medea_measured_series *series = &inclusive->series[i];
        if (series->formula && series->nearest > 0 && make_up(sums[i].nearest, series))
            move(&series->estimate, sums[i].value);
    }
    free(sums);
    return true;
}

medea_scaling_estimate medea_measured_predict(const medea_measured_series *series,
                                              const medea_scaling_model *model, const double *at)
{
    medea_scaling_estimate estimate = medea_scaling_predict(model, at);
    const double shift = series->estimate.value - series->own.value;
    if (shift != 0 && isfinite(shift) && isfinite(estimate.value)) {
        /* A formula that has fallen to 0 gives nothing to be relative to. */
        const bool is_relative = series->own.value > 0;
        const double size = is_relative ? estimate.value / series->own.value : 1;
        const double doubt =
            (estimate.high - estimate.low) / size / (series->own.high - series->own.low);
        const double share = is_relative || estimate.value <= 0 ? fmin(doubt * doubt, 1) : 0;
        move(&estimate, estimate.value + share * size * shift);
    }
    return estimate;
}
