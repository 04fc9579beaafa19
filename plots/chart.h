/* A figure of any table's columns, chosen from the columns alone where the user does not say. */
#ifndef MEDEA_PLOTS_CHART_H
#define MEDEA_PLOTS_CHART_H
#include "base/dataset.h"
#include "base/result.h"

#define MEDEA_CHART_KINDS "histogram|cdf|scatter|line|bar|box"

typedef enum {
    MEDEA_CHART_HISTOGRAM,
    MEDEA_CHART_CDF,
    MEDEA_CHART_SCATTER,
    MEDEA_CHART_LINE,
    MEDEA_CHART_BAR,
    MEDEA_CHART_BOX,
    MEDEA_CHART_SUITABLE
} medea_chart_kind;

typedef enum {
    MEDEA_LOG_NONE,
    MEDEA_LOG_X,
    MEDEA_LOG_Y,
    MEDEA_LOG_XY,
    MEDEA_LOG_SUITABLE
} medea_chart_log;

/** Any name may be NULL. */
typedef struct {
    const char *x, *by;
    const char *y;       /* comma-separated */
    const char *columns; /* comma-separated: those to choose from, in order */
    medea_chart_kind kind;
    medea_chart_log log;
} medea_chart_options;

/**
 * Adds one figure to `result`, which must want figures, with warnings of what it leaves out. The
 * figure's size does not grow with the rows. Changes the chosen columns of `data`.
 *
 * @retval MEDEA_ERR_DATA a column is unknown or does not suit the kind, or no row can be drawn
 */
MEDEA_MUST_USE medea_status medea_chart_add(medea_dataset *data, const medea_chart_options *options,
                                            medea_result *result, medea_error *err);

#endif
