/* Samples set against a baseline, as one family of tests, and what to say of them. */
#ifndef MEDEA_ANALYSIS_DISTRIBUTIONS_CONTRASTS_H
#define MEDEA_ANALYSIS_DISTRIBUTIONS_CONTRASTS_H
#include "base/result.h"
#include "stats/shifts.h"

typedef struct {
    /* Given. */
    const char *column;
    medea_unit unit;
    const char *group, *baseline;             /* in tables: "2" */
    const char *group_title, *baseline_title; /* in sentences: "queue 2" */
    medea_linked_sample sample, baseline_sample;
    /* Measured; the signs are for the baseline against the sample. */
    medea_difference difference;
    medea_median_ratio medians;
    medea_shift shifts[MEDEA_SHIFT_COUNT];
    double adjusted_shifts[MEDEA_SHIFT_COUNT]; /* by Holm, over every shift of the family */
    double adjusted[MEDEA_TEST_COUNT];         /* by Holm, over every test of the family */
} medea_contrast;

/** Measures the contrasts, on all cores. */
MEDEA_MUST_USE medea_status medea_contrasts_measure(medea_contrast *contrasts, size_t count,
                                                    uint64_t seed, medea_error *err);

/** Adds the findings on one or more measured contrasts, and the tables `tests`, `effects` and
 * `shifts`. */
void medea_contrasts_report(const medea_contrast *contrasts, size_t count, medea_result *result);

#endif
