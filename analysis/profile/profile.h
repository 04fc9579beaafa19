/* Where a run's time, or another metric, goes: by region, call path or location. */
#ifndef MEDEA_ANALYSIS_PROFILE_PROFILE_H
#define MEDEA_ANALYSIS_PROFILE_PROFILE_H
#include "base/result.h"
#include "store/store.h"

#define MEDEA_PROFILE_VIEWS "region|callpath|location"
typedef enum { MEDEA_VIEW_REGION, MEDEA_VIEW_CALLPATH, MEDEA_VIEW_LOCATION } medea_profile_view;

typedef struct {
    medea_profile_view view;
    const char *metric; /* NULL: time, or else the first that the run has */
    size_t top;         /* how many of the heaviest regions or call paths are kept; 0 for all */
} medea_profile_options;

/** @retval MEDEA_ERR_DATA the run has no profile, or not that metric */
MEDEA_MUST_USE medea_status medea_profile(medea_store *store, const medea_run *run,
                                          const medea_profile_options *options,
                                          medea_result *result, medea_error *err);

#endif
