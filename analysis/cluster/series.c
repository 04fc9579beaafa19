/* Which columns phases are found in, and what difference in each matters. */
#include "analysis/cluster/internal.h"
#include "analysis/dynamics/magnitude.h"

enum { MOST_NAMED = 8 };

/* A drift follows time this closely, and makes no jump of this share of its range. */
static const double least_drift_correlation = 0.9, least_jump = 0.15;

/* Phases differ by this share of a series' magnitude. */
static const double least_difference = 0.2;

static bool drifts(const double *values, size_t count)
{
    double low = NAN, high = NAN, jump = 0, known = 0, mean_row = 0, mean = 0;
    double products = 0, row_squares = 0, squares = 0; /* about the means, by Welford's method */
    for (size_t row = 0; row < count; row++) {
        if (!isfinite(values[row]))
            continue;
        low = fmin(low, values[row]);
        high = fmax(high, values[row]);
        jump = row > 0 ? fmax(jump, fabs(values[row] - values[row - 1])) : 0;
        const double across = (double)row - mean_row, up = values[row] - mean;
        known++;
        mean_row += across / known;
        mean += up / known;
        products += across * (values[row] - mean);
        row_squares += across * ((double)row - mean_row);
        squares += up * (values[row] - mean);
    }
    return fabs(products) > least_drift_correlation * sqrt(row_squares * squares) &&
           jump < least_jump * (high - low);
}

/* A series that only drifts, as free memory does, would cut each phase into an early and a late
 * one. */
void medea_cluster_choose_series(medea_cluster_work *work, medea_result *result)
{
    const medea_prepared *prepared = &work->found.prepared;
    const size_t rows = prepared->data->table->row_count;
    const char *drifting[MEDEA_MOST_PHASE_SERIES] = {0};
    size_t drifting_count = 0;
    if (prepared->variable_count > MEDEA_MOST_PHASE_SERIES)
        medea_warn(result,
                   "phases are found in the first %d of the %zu columns; choose with --columns",
                   MEDEA_MOST_PHASE_SERIES, prepared->variable_count);
    for (size_t i = 0; i < MEDEA_MIN(prepared->variable_count, (size_t)MEDEA_MOST_PHASE_SERIES);
         i++) {
        const medea_column *column = prepared->variables[i].column;
        const double high = medea_series_magnitude(column->name, column->reals, rows);
        if (drifts(column->reals, rows))
            drifting[drifting_count++] = column->name;
        else if (high > 0)
            work->series[work->series_count++] =
                (medea_phase_series){column->reals, least_difference * high};
    }
    medea_text text = {0};
    medea_text_add_some(&text, drifting, drifting_count, MOST_NAMED);
    if (drifting_count > 0)
        medea_note(result, "The phases leave out what only drifts over time: %s.",
                   medea_text_string(&text));
    medea_text_release(&text);
}
