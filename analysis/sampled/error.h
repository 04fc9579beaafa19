/* How sure a sampled time is. */
#ifndef MEDEA_ANALYSIS_SAMPLED_ERROR_H
#define MEDEA_ANALYSIS_SAMPLED_ERROR_H
#include "base/run.h"
#include <math.h>
#include <string.h>

/* An error is this many standard deviations, so that it holds 19 times in 20. */
#define MEDEA_ERROR_DEVIATIONS 1.96

/** Whether a region's own time is an estimate: it was found by sampling, or is what the samples
 * have left of a measured region. Time in MPI, in waiting constructs and in files is exact. */
static inline bool medea_is_estimated(const medea_region *region)
{
    static const char *const roles[] = {"function", "code",     "loop",   "parallel",
                                        "task",     "sections", "single", "master"};
    bool takes_samples = strcmp(region->paradigm, "sampling") == 0;
    for (size_t i = 0; i < MEDEA_COUNT(roles); i++)
        takes_samples |=
            strcmp(region->role, roles[i]) == 0 && strcmp(region->paradigm, "mpi") != 0;
    return takes_samples;
}

/** The variance of `seconds` out of a run's `total`, both summed over locations; NaN if the run was
 * not sampled. The number of samples in it is taken as binomial. */
static inline double medea_sampling_variance(const medea_run *run, double seconds, double total)
{
    return medea_facts_number(&run->metadata, "sample_seconds") * seconds *
           (1 - fmin(seconds / total, 1));
}

/** The error of that much of a region's own time; NaN if it is exact. */
static inline double medea_sampling_error(const medea_run *run, uint32_t region, double seconds,
                                          double total)
{
    return medea_is_estimated(&run->regions[region])
               ? MEDEA_ERROR_DEVIATIONS * sqrt(medea_sampling_variance(run, seconds, total))
               : NAN;
}

#endif
