/* Drawing figures with gnuplot, and results as an HTML report. */
#ifndef MEDEA_PLOTS_PLOTS_H
#define MEDEA_PLOTS_PLOTS_H
#include "base/result.h"
#include "base/text.h"

/** Draws `figure` into `path`, as SVG, PNG or PDF by its ending. */
MEDEA_MUST_USE medea_status medea_draw_file(const medea_figure *figure, const char *path,
                                            medea_error *err);

/** Draws `figure` in characters, `width` by `height`, and adds them to `out`. */
MEDEA_MUST_USE medea_status medea_draw_text(const medea_figure *figure, int width, int height,
                                            bool colour, medea_text *out, medea_error *err);

/**
 * Writes `folder`/index.html, and each figure as SVG beside its script and data, making the folder
 * if need be. If gnuplot is missing or fails, the rest is still written and `result` gains a
 * warning.
 */
MEDEA_MUST_USE medea_status medea_report_write(medea_result *result, const char *folder,
                                               medea_error *err);

#endif
