#include "stats/dynamics/scales.h"
#include <math.h>
#include <stdlib.h>

typedef struct {
    double mean, weight;
} block;

void medea_bin_means(const double *values, size_t count, double *means, size_t bins)
{
    for (size_t bin = 0; bin < bins; bin++) {
        double sum = 0, known = 0;
        for (size_t t = bin * count / bins; t < (bin + 1) * count / bins; t++) {
            sum += isfinite(values[t]) ? values[t] : 0;
            known += isfinite(values[t]) != 0;
        }
        means[bin] = known > 0 ? sum / known : NAN;
    }
}

/* Joins the blocks in pairs, in place. Two of a and b values whose means differ by d have the
 * energy d^2 a b / (a + b), which goes to energies[pair]. */
static double join_pairs(block *blocks, size_t count, double *energies)
{
    double total = 0;
    for (size_t i = 0; i < count; i += 2) {
        const block left = blocks[i], right = i + 1 < count ? blocks[i + 1] : (block){0};
        const double weight = left.weight + right.weight, difference = right.mean - left.mean;
        const double share = weight > 0 ? right.weight / weight : 0;
        energies[i / 2] = difference * difference * left.weight * share;
        total += energies[i / 2];
        blocks[i / 2] = (block){left.mean + difference * share, weight};
    }
    return total;
}

static void fill_row(const double *energies, size_t span, size_t count, double *row, size_t columns)
{
    for (size_t column = 0; column < columns; column++) {
        const size_t first = column * count / columns / span;
        const size_t last = MEDEA_MAX((column + 1) * count / columns, 1) - 1;
        double mean;
        medea_bin_means(energies + first, MEDEA_MAX(last / span, first) - first + 1, &mean, 1);
        row[column] = sqrt(mean / (double)span);
    }
}

bool medea_wavelet_energies(const double *values, size_t count, medea_energies *out,
                            double *scalogram, size_t columns)
{
    block *blocks = calloc(count + 1, sizeof *blocks);
    double *energies = calloc(count / 2 + 1, sizeof *energies), total = 0;
    const bool had_memory = blocks && energies;
    *out = (medea_energies){0};
    for (size_t t = 0; had_memory && t < count; t++)
        blocks[t] = isfinite(values[t]) ? (block){values[t], 1} : (block){0};
    for (size_t left = count; had_memory && left > 1; left = (left + 1) / 2, out->count++) {
        out->shares[out->count] = join_pairs(blocks, left, energies);
        total += out->shares[out->count];
        if (scalogram)
            fill_row(energies, (size_t)2 << out->count, count, scalogram + out->count * columns,
                     columns);
    }
    for (size_t i = 0; i < out->count && total > 0; i++)
        out->shares[i] /= total;
    free(blocks);
    free(energies);
    return had_memory;
}
