/* A trace's messages: who sends how much to whom, and in what sizes. */
#ifndef MEDEA_ANALYSIS_OVERVIEW_TRAFFIC_H
#define MEDEA_ANALYSIS_OVERVIEW_TRAFFIC_H
#include "base/result.h"
#include "trace/match/blocks.h"

typedef struct medea_traffic medea_traffic;

/** Counts the messages of the window. Free it with free. NULL if memory runs out. */
medea_traffic *medea_traffic_count(const medea_blocks *blocks);

/**
 * Adds the communication matrix, and the table and figure `message_sizes`, with findings. Of the
 * blocks it needs only the stock.
 *
 * @retval MEDEA_ERR_DATA the trace has no messages
 */
MEDEA_MUST_USE medea_status medea_traffic_present(medea_traffic *self, medea_result *result,
                                                  medea_error *err);

#endif
