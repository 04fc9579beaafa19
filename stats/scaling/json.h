/* A scaling model as one JSON object, to stand inside a larger file. It reads back exactly. */
#ifndef MEDEA_STATS_SCALING_JSON_H
#define MEDEA_STATS_SCALING_JSON_H
#include "base/json_writer.h"
#include "stats/scaling/model.h"
#include <yajl/yajl_tree.h>

/** Writes the object as the member `key`. Its first member, "formula", is for people and
 * is not read back. Terms name their parameters, so a reader may have them in another order. */
void medea_scaling_write(const medea_scaling_model *model, const char *const *names,
                         medea_json_writer *json, const char *key);

/** @retval MEDEA_ERR_DATA a member is missing or wrong, or uses a parameter not among `names` */
MEDEA_MUST_USE medea_status medea_scaling_read(yajl_val object, const char *const *names,
                                               size_t parameter_count, medea_scaling_model *out,
                                               medea_error *err);

#endif
