/* Steps and trends, read from a series' levels and lines. */
#include "stats/dynamics/parts.h"

enum { MOST_PEAK_PARTS = 5, WIDEST_FLAT_PEAK = 15 };

static double first_level(const medea_stretch *stretch)
{
    return medea_stretch_at(stretch, (double)stretch->from);
}

static double last_level(const medea_stretch *stretch)
{
    return medea_stretch_at(stretch, (double)stretch->to - 1);
}

static double size_of_change(const medea_stretch *left, const medea_stretch *right)
{
    return fmax(fabs(first_level(right) - last_level(left)),
                fmax(fabs(last_level(left) - first_level(left)),
                     fabs(last_level(right) - first_level(right))));
}

/* A line that goes on through a gap seems to jump there. */
static bool jumps(const medea_series_parts *parts, size_t index)
{
    const medea_stretch *right = &parts->levels.stretches[index], *left = right - 1;
    const size_t missed = parts->positions[right->from] - parts->positions[right->from - 1] - 1;
    const double jump = first_level(right) - last_level(left) - left->slope;
    return parts->levels.joints[index].jumps &&
           fabs(jump - left->slope * (double)missed) > fabs(jump) / 2;
}

/* The step at the start of stretch `index`. It lasts until half of it is undone. If the stretch
 * that does that comes back to about the old level, `ended` gets the area of the step there. */
static void add_step(medea_series_parts *parts, size_t index, double *ended)
{
    const medea_levels *levels = &parts->levels;
    const medea_stretch *first = &levels->stretches[index];
    const double before = medea_parts_within(parts, last_level(first - 1) + first[-1].slope,
                                             first[-1].from, first->from);
    const double after = medea_parts_within(parts, first_level(first), first->from, first->to),
                 jump = after - before;
    const bool returns = ended[index] > 0;
    bool comes_back = false;
    double excess = 0;
    size_t end = index;
    for (; end < levels->count; end++) {
        const medea_stretch *at = &levels->stretches[end];
        const double left = (first_level(at) - before) / jump;
        if (left < 0.5) {
            comes_back = left > -0.5 && !returns;
            break;
        }
        const double share = fmax(fmin((at->mean - before) / jump, 1), 0);
        excess += jump * share * (double)(at->to - at->from);
    }
    const size_t last = levels->stretches[MEDEA_MAX(end, index + 1) - 1].to - 1;
    medea_parts_add_property(parts, (medea_property){MEDEA_PROPERTY_STEP, first->from, last, before,
                                                     after, returns ? NAN : excess,
                                                     levels->joints[index].confidence,
                                                     .returns = returns, .area = ended[index]});
    if (comes_back)
        ended[end] = fmax(ended[end], 0.99 * fabs(excess));
}

/* Lines that go one way without a jump are one trend. Its excess includes the level that it
 * leaves behind. Returns the stretch after it. */
static size_t add_trend(medea_series_parts *parts, size_t index)
{
    const medea_levels *levels = &parts->levels;
    const medea_stretch *first = &levels->stretches[index];
    medea_property trend = {MEDEA_PROPERTY_TREND, first->from, .before = first_level(first),
                            .confidence = levels->joints[index].slope_confidence};
    size_t end = index;
    for (; end < levels->count && (end == index || !jumps(parts, end)); end++) {
        const medea_stretch *at = &levels->stretches[end];
        if (at->slope * first->slope < 0 || (end > index && at[-1].slope == 0))
            break;
        trend.excess += (at->mean - trend.before) * (double)(at->to - at->from);
        if (at->slope == 0)
            continue;
        trend.to = at->to - 1;
        trend.after = last_level(at);
        trend.confidence = fmax(trend.confidence, levels->joints[end].slope_confidence);
    }
    medea_parts_add_property(parts, trend);
    return end;
}

/* A short way out from stretch `index` - 1 and back to its level is one wide peak. Returns the
 * stretch after it, or `index` if there is none. */
static size_t add_excursion(medea_series_parts *parts, size_t index)
{
    const medea_levels *levels = &parts->levels;
    const medea_stretch *first = &levels->stretches[index];
    medea_property peak = {MEDEA_PROPERTY_PEAK, first->from, .before = last_level(first - 1),
                           .confidence = levels->joints[index].confidence};
    double height = 0;
    bool slopes = false;
    for (size_t end = index + 1; end < levels->count && end <= index + MOST_PEAK_PARTS; end++) {
        const medea_stretch *at = &levels->stretches[end - 1], *next = at + 1;
        const size_t width = at->to - first->from;
        const double ends[] = {first_level(at) - peak.before, last_level(at) - peak.before};
        const double farthest = ends[fabs(ends[1]) > fabs(ends[0])];
        height = fabs(farthest) > fabs(height) ? farthest : height;
        slopes |= at->slope != 0;
        peak.excess += (at->mean - peak.before) * (double)(at->to - at->from);
        if (width > (slopes ? parts->count / 5 : MEDEA_MIN(parts->count / 20, WIDEST_FLAT_PEAK)))
            break;
        if (fmax(fabs(first_level(next) - peak.before), fabs(next->slope) * (double)width) <
            fabs(height) / 5) {
            peak.to = at->to - 1;
            peak.after = peak.before + height;
            medea_parts_add_property(parts, peak);
            return end;
        }
    }
    return index;
}

void medea_parts_add_movements(medea_series_parts *parts)
{
    const medea_levels *levels = &parts->levels;
    double *ended = medea_pool_take(&parts->pool, levels->count, sizeof *ended);
    for (size_t i = 0, peak_end = 0, trend_end = 0; ended && i < levels->count; i++) {
        const medea_stretch *stretch = &levels->stretches[i];
        const medea_joint *joint = &levels->joints[i];
        const bool is_step = i > 0 && jumps(parts, i);
        if (is_step || (joint->stands_out && !joint->jumps))
            medea_parts_add_change(
                parts, (medea_change_point){
                           stretch->from, is_step ? MEDEA_PROPERTY_STEP : MEDEA_PROPERTY_TREND,
                           joint->confidence, size_of_change(stretch - 1, stretch)});
        const size_t end = i > peak_end && i >= trend_end ? add_excursion(parts, i) : i;
        peak_end = end > i ? end : peak_end;
        if (is_step && i > peak_end)
            add_step(parts, i, ended);
        if (stretch->slope != 0 && i >= peak_end && i >= trend_end)
            trend_end = add_trend(parts, i);
    }
}
