#include "plots/scale.h"
#include <math.h>

static const double largest = 1e300; /* beyond it, and below its inverse, ranges overflow */

bool medea_scale_is_log(const medea_scale *scale)
{
    return scale->axis->log && scale->slots == 0;
}

bool medea_scale_holds(const medea_scale *scale, double value)
{
    return fabs(value) < largest && (!medea_scale_is_log(scale) || value > 1 / largest);
}

void medea_scale_include(medea_scale *scale, double value)
{
    if (!medea_scale_holds(scale, value))
        return;
    scale->min = scale->seen ? fmin(scale->min, value) : value;
    scale->max = scale->seen ? fmax(scale->max, value) : value;
    scale->seen = true;
}

double medea_scale_share(const medea_scale *scale, double value)
{
    if (medea_scale_is_log(scale))
        return (log(value) - log(scale->min)) / (log(scale->max) - log(scale->min));
    return (value - scale->min) / (scale->max - scale->min);
}

double medea_scale_value(const medea_scale *scale, double share)
{
    if (medea_scale_is_log(scale))
        return exp(log(scale->min) + share * (log(scale->max) - log(scale->min)));
    return scale->min + share * (scale->max - scale->min);
}

static bool is_point(double min, double max)
{
    return !(max - min > fmax(1e-12 * fabs(max), 1 / largest));
}

static void widen_point(medea_scale *scale)
{
    const double value = scale->min;
    if (medea_scale_is_log(scale)) {
        scale->min = scale->seen ? value / 2 : 1;
        scale->max = scale->seen ? value * 2 : 10;
    } else if (fabs(value) < 1e3 / largest) {
        scale->min = 0;
        scale->max = 1;
    } else {
        const double reach = fmax(fabs(value) / 10, scale->axis->whole ? 1 : 0);
        scale->min -= reach;
        scale->max += reach;
    }
}

/* Keeps marks off the frame, but an axis that ends at 0, or at 100%, stays there. */
static void pad(medea_scale *scale)
{
    const double min = medea_scale_value(scale, -0.035), max = medea_scale_value(scale, 1.035);
    const bool whole_share = scale->axis->unit == MEDEA_UNIT_SHARE && fabs(scale->max - 1) < 1e-6;
    if (scale->min != 0 && medea_scale_holds(scale, min))
        scale->min = min;
    if (scale->max != 0 && !whole_share && medea_scale_holds(scale, max))
        scale->max = max;
}

void medea_scale_settle(medea_scale *scale)
{
    const medea_axis *axis = scale->axis;
    if (scale->slots > 0) {
        scale->min = -0.5;
        scale->max = (double)scale->slots - 0.5;
    } else if (!is_point(axis->min, axis->max) && medea_scale_holds(scale, axis->min) &&
               medea_scale_holds(scale, axis->max)) {
        scale->min = axis->min;
        scale->max = axis->max;
    } else {
        if (axis->from_zero)
            medea_scale_include(scale, 0);
        if (is_point(scale->min, scale->max))
            widen_point(scale);
        else if (!scale->tight)
            pad(scale);
    }
}
