/* Sudden jumps in a series that drifts, where levels and lines would miss or invent them. */
#ifndef MEDEA_STATS_DYNAMICS_JUMPS_H
#define MEDEA_STATS_DYNAMICS_JUMPS_H
#include "stats/dynamics/segment.h"

/** Whether the mean of the `width` values from `position` on, less that of as many before it,
 * dwarfs every other such difference in the neighbourhood. */
bool medea_jump_is_sudden(const medea_line_sums *lines, size_t position, size_t width);

/** Divides the segmenter's stretches at each sudden jump within them. */
void medea_split_at_jumps(medea_segmenter *segmenter, double slope_penalty);

#endif
