/* The whole and its parts are modelled apart, so their predictions disagree. The difference is
 * dealt out in proportion to each one's variance, which is the least-squares answer (Hyndman et
 * al., 2011).
 */
#include "analysis/scaling/measured.h"

/* Measured parts that come this close to the whole are taken to make it up. */
static const double close_enough = 0.01;

static bool is_part_of(const medea_measured_series *series, const medea_measured_series *whole)
{
    return series->metric == whole->metric && series != whole && series->formula &&
           !series->is_beside && isfinite(series->estimate.value);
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
    if (!(fabs(nearest - whole->nearest) <= close_enough * whole->nearest) || !isfinite(variance))
        return;
    const double share = variance > 0 ? (whole->estimate.value - sum) / variance : 0;
    whole->own_value = whole->estimate.value;
    whole->parts_value = sum;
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
