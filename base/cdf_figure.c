#include "base/cdf_figure.h"

enum { STEPS = 400 };

void medea_figure_add_cdf(medea_figure *figure, const double *sorted, size_t count,
                          const char *label, int colour)
{
    double x[STEPS + 3], y[STEPS + 3];
    size_t first = 0, used = 1;
    while (figure && figure->x.log && first < count && sorted[first] <= 0)
        first++;
    if (first == count)
        return;
    x[0] = sorted[first];
    y[0] = (double)first / (double)count;
    for (size_t i = first; i < count; i++) {
        const double share = (double)(i + 1) / (double)count;
        const bool ends_tie = i + 1 == count || sorted[i + 1] != sorted[i];
        if (ends_tie && (used == 1 || i + 1 == count || share - y[used - 1] >= 1.0 / STEPS)) {
            x[used] = sorted[i];
            y[used++] = share;
        }
    }
    medea_figure_add(
        figure, &(medea_layer){MEDEA_MARK_STEPS, label, colour, .count = used, .x = x, .y = y});
}

bool medea_suits_log_axis(const double *sorted, size_t count)
{
    size_t zeros = 0;
    while (zeros < count && sorted[zeros] == 0)
        zeros++;
    const size_t positive = count - zeros;
    return positive >= 10 && positive >= count / 4 && sorted[0] >= 0 &&
           sorted[count - 1] > 40 * sorted[zeros + positive / 2];
}
