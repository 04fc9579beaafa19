#include "stats/dynamics/segment.h"
#include <string.h>

enum { NEIGHBOURHOOD = 12 }; /* widths on either side */

/* Over the largest other difference nearby; and in standard deviations beyond the largest that
 * normal noise has in a series this long. */
static const double least_contrast = 2.5, least_margin = 2.5;

static double jump_at(const medea_line_sums *lines, size_t position, size_t width)
{
    const medea_running_sums *at = &lines->sums[position];
    return (at[width].values - 2 * at->values + (at - width)->values) / (double)width;
}

bool medea_jump_is_sudden(const medea_line_sums *lines, size_t position, size_t width)
{
    const size_t reach = NEIGHBOURHOOD * width;
    const size_t first = position - MEDEA_MIN(reach, position - width);
    const size_t last = MEDEA_MIN(position + reach, lines->count - width);
    if (last - first < reach)
        return false;
    const double drift =
        jump_at(lines, position >= first + width ? position - width : position + width, width);
    const double size = fabs(jump_at(lines, position, width) - drift);
    double squares = 0, others = 0;
    for (size_t t = first; t <= last; t++) {
        const bool shares_values = t + width > position && t < position + width;
        const double other = fabs(jump_at(lines, t, width) - drift);
        if (t != position && other * (shares_values ? 1 : least_contrast) >= size)
            return false;
        squares += shares_values ? 0 : other * other;
        others += !shares_values;
    }
    return size * size > MEDEA_LEAST_VARIANCE &&
           size > (sqrt(2 * log((double)lines->count)) + least_margin) * sqrt(squares / others);
}

void medea_split_at_jumps(medea_segmenter *segmenter, double slope_penalty)
{
    const size_t width = segmenter->shortest;
    for (size_t i = 0; i < segmenter->count && segmenter->count <= MEDEA_MOST_CUTS; i++) {
        medea_stretch *at = &segmenter->stretches[i];
        size_t t = at->from + width;
        while (t + width <= at->to && !medea_jump_is_sudden(segmenter->lines, t, width))
            t++;
        if (t + width > at->to)
            continue;
        memmove(at + 1, at, (segmenter->count++ - i) * sizeof *at);
        at[1] = medea_stretch_fit(segmenter->lines, t, at->to, slope_penalty);
        at[0] = medea_stretch_fit(segmenter->lines, at->from, t, slope_penalty);
    }
}
