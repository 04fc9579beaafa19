/* What a run's GPUs did, and why they were idle. */
#ifndef MEDEA_ANALYSIS_DEVICES_DEVICES_H
#define MEDEA_ANALYSIS_DEVICES_DEVICES_H
#include "analysis/devices/usage.h"
#include "base/result.h"

/** @retval MEDEA_ERR_DATA the run has no kernels or copies */
MEDEA_MUST_USE medea_status medea_devices(medea_inquiry *inquiry, medea_result *result,
                                          medea_error *err);

/** "GPU 1", or "GPU 0 of rank 3" in a run of several processes. */
const char *medea_device_name(const medea_run *run, uint32_t stream, medea_pool *pool);

/* The parts of the answer. */
typedef struct {
    medea_device_usage usage;
    medea_idle_paths idle;
    medea_device_ranking ranking;
} medea_device_answer;

void medea_devices_tell(const medea_device_answer *answer, medea_result *result);
void medea_devices_draw(const medea_device_answer *answer, medea_result *result);

#endif
