/* What the small JSON files of the analyses share: workload, application and hardware models. */
#ifndef MEDEA_ANALYSIS_JSON_H
#define MEDEA_ANALYSIS_JSON_H
#include "base/text.h"
#include <yajl/yajl_tree.h>

/** The caller frees `*out` with yajl_tree_free. The error is a clause, such as "it is cut off". */
MEDEA_MUST_USE medea_status medea_json_parse(const char *json, yajl_val *out, medea_error *err);

/** The same for a file of at most `most_mebibytes`. The error does not name the file. */
MEDEA_MUST_USE medea_status medea_json_load(const char *path, size_t most_mebibytes, yajl_val *out,
                                            medea_error *err);

/** NULL if `object` is none, or lacks the key. */
yajl_val medea_json_member(yajl_val object, const char *key);

/** A member that is a finite number, 0 or more; else NaN. */
double medea_json_amount(yajl_val object, const char *key);

#endif
