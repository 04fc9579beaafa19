/* A trace's messages: who sends how much to whom, and in what sizes. */
#ifndef MEDEA_ANALYSIS_OVERVIEW_TRAFFIC_H
#define MEDEA_ANALYSIS_OVERVIEW_TRAFFIC_H
#include "base/result.h"
#include "store/matching/blocks.h"

/**
 * Adds the communication matrix, and the table and figure `message_sizes`, with findings.
 *
 * @retval MEDEA_ERR_DATA the trace has no messages
 */
MEDEA_MUST_USE medea_status medea_traffic(const medea_blocks *blocks, medea_result *result,
                                          medea_error *err);

#endif
