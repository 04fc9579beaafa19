/* Which benchmarks of a suite changed, with control for their number. */
#ifndef MEDEA_ANALYSIS_BENCHMARKS_VERDICTS_H
#define MEDEA_ANALYSIS_BENCHMARKS_VERDICTS_H
#include "analysis/benchmarks/suite.h"

typedef enum {
    MEDEA_BENCHMARK_BASELINE,
    MEDEA_BENCHMARK_SLOWER,
    MEDEA_BENCHMARK_FASTER,
    MEDEA_BENCHMARK_UNCLEAR,
    MEDEA_BENCHMARK_FAILED,
    MEDEA_BENCHMARK_NEW, /* the baseline has no time for it */
    MEDEA_BENCHMARK_MISSING,
    MEDEA_BENCHMARK_OUTCOMES
} medea_benchmark_outcome;

typedef struct {
    medea_benchmark_outcome outcome;
    double seconds;
    medea_repeated_ratio ratio; /* to the baseline */
    double p_holm;              /* NaN if nothing tells its noise; the outcome is then unclear */
    bool is_over, trips;        /* it is slower than allowed; and that is no noise */
} medea_benchmark_verdict;

typedef struct {
    medea_benchmark_verdict *of; /* in the order of the suite's timings */
    size_t compared;
    size_t unrepeated;   /* of those, with one measurement a side */
    double shared_noise; /* the deviation of log ratios that judges them; NaN if they are too few */
} medea_benchmark_verdicts;

/** A benchmark may be `allowed` times as slow as in the baseline. `pool` owns the verdicts. */
MEDEA_MUST_USE medea_status medea_suite_judge(const medea_suite *suite, double allowed,
                                              medea_pool *pool, medea_benchmark_verdicts *out,
                                              medea_error *err);

#endif
