/* What a node's monitors say: which resource was saturated, and what the node did during a run. */
#ifndef MEDEA_ANALYSIS_NODE_NODE_H
#define MEDEA_ANALYSIS_NODE_NODE_H
#include "analysis/node/gauges.h"
#include "base/result.h"
#include "trace/inquiry.h"

/** Adds the table `saturation`, and a finding for each resource. Adds nothing for a series whose
 * metrics tell of no resource's limit. */
MEDEA_MUST_USE medea_status medea_saturation(const medea_stored_run *series, medea_result *result,
                                             medea_error *err);

/**
 * Lays the series beside a run. One of another time or host gets a warning, and is left out.
 *
 * @retval MEDEA_ERR_DATA the run's start is unknown
 */
MEDEA_MUST_USE medea_status medea_node_during(medea_inquiry *inquiry,
                                              const medea_stored_run *series, size_t series_count,
                                              medea_result *result, medea_error *err);

/* What the two share. */

/** "disk use of sda on node1", without the host unless `names_host`. */
const char *medea_gauge_name(const medea_gauge *gauge, bool names_host, medea_pool *pool);
const char *medea_gauge_show(const medea_gauge *gauge, double value, medea_pool *pool);
bool medea_gauges_have_hosts(const medea_gauges *gauges);

/** Returns whether any resource was saturated. */
bool medea_saturation_tell(const medea_gauges *gauges, bool leads, medea_result *result);

/** Draws the gauges that came nearest to their ceilings, as the picture of a first screen. */
void medea_levels_draw(const medea_gauges *gauges, medea_result *result);

/** Draws a gauge over `range`, above the `shaded` periods. */
void medea_gauge_draw(const medea_gauge *gauge, const char *title, medea_period range,
                      const medea_layer *shaded, medea_result *result);

#endif
