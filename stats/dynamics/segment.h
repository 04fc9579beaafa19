/* Penalised segmentation: the levels and lines whose squared error, plus a penalty for each change
 * and each slope, is least; and the noise and the jumps that they leave. */
#ifndef MEDEA_STATS_DYNAMICS_SEGMENT_H
#define MEDEA_STATS_DYNAMICS_SEGMENT_H
#include "stats/dynamics/lines.h"

enum { MEDEA_MOST_CUTS = 1000 };

typedef struct {
    double change, slope;
} medea_penalty;

typedef struct {
    const medea_line_sums *lines;
    size_t shortest; /* stretch; 2 or more */
    size_t *cuts;    /* where a stretch may begin or end, from 0 to the series' length */
    size_t cut_count;
    double *costs;
    size_t *previous;

    medea_stretch *stretches; /* the latest answer */
    size_t count;
} medea_segmenter;

/**
 * Prepares for penalties of `least` and above. In a short series every position may be a cut; in a
 * long one, the MEDEA_MOST_CUTS best splits of windows of all sizes (seeded binary segmentation,
 * Kovacs et al. 2023), which takes linear time. `pool` owns the arrays. False if it fails.
 */
bool medea_segmenter_start(medea_segmenter *self, const medea_line_sums *lines, size_t shortest,
                           medea_penalty least, medea_pool *pool);

/** Finds the best stretches between cuts by PELT (Killick et al. 2012), then moves each change to
 * the best position between its neighbours. */
void medea_segment(medea_segmenter *self, medea_penalty penalty);

/* Sudden jumps in a series that drifts, where levels and lines would miss or invent them. */

/** Whether the mean of the `width` values from `position` on, less that of as many before it,
 * dwarfs every other such difference in the neighbourhood. */
bool medea_jump_is_sudden(const medea_line_sums *lines, size_t position, size_t width);

/** Divides the segmenter's stretches at each sudden jump within them. */
void medea_split_at_jumps(medea_segmenter *segmenter, double slope_penalty);

/** In a series of variance 1, noise below this is rounding. */
#define MEDEA_LEAST_VARIANCE 1e-8

/** What stretches leave, as ARMA(1,1) noise: a slow drift under fast jitter. */
typedef struct {
    double variance, correlation; /* the second at lag 1, and 0 or more */
    double deviance;              /* -2 log likelihood, with a penalty for the noise's parameters */
    double long_run_variance;     /* of a long mean, times its length */
} medea_noise;

/** The noise around stretches that cover the series. */
medea_noise medea_noise_fit(const medea_line_sums *lines, const medea_stretch *stretches,
                            size_t count);

#endif
