/* A series at several scales: the energy of its Haar wavelets, and its shape in scale space. */
#ifndef MEDEA_STATS_DYNAMICS_SCALES_H
#define MEDEA_STATS_DYNAMICS_SCALES_H
#include "base/memory.h"

enum { MEDEA_MOST_SCALES = 40, MEDEA_MOST_EPISODES = 12 };

/** Scale j sets 2^j values against the next 2^j. */
typedef struct {
    size_t count;
    double shares[MEDEA_MOST_SCALES]; /* of the variation about the mean; they sum to 1, or to 0 */
} medea_energies;

/**
 * The Haar transform, unbalanced at the end so that it keeps the energy of any length, and of a
 * series with gaps. Unless it is NULL, `scalogram` gets [scale][column]: the root of the mean
 * energy a value, with the finest scale first; it has room for MEDEA_MOST_SCALES rows.
 * False if memory runs out.
 */
bool medea_wavelet_energies(const double *values, size_t count, medea_energies *out,
                            double *scalogram, size_t columns);

/** A part of a series between two turns or inflections. */
typedef struct {
    size_t from, to; /* its first and last value */
    int direction;   /* 1 rising, -1 falling, 0 constant */
    int bend;        /* 1 steepening, -1 flattening, 0 linear */
} medea_episode;

/** The qualitative summary: fills up to MEDEA_MOST_EPISODES, and returns how many. It goes by the
 * means of whole cycles of `cycle` values, since a period's highs may grow while its level stays.
 */
size_t medea_shape_find(const double *values, size_t count, size_t cycle, medea_episode *out);

/** Fills means[0..bins) with the means of the finite values in even bins; NaN where there is none.
 */
void medea_bin_means(const double *values, size_t count, double *means, size_t bins);

#endif
