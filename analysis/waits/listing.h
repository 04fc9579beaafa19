/* The catalogue as a result. */
#ifndef MEDEA_ANALYSIS_WAITS_LISTING_H
#define MEDEA_ANALYSIS_WAITS_LISTING_H
#include "base/result.h"
#include "trace/patterns/catalogue.h"

/** Adds the table `patterns`: of all, or if `name` is not NULL of that one, with its file's text.
 */
MEDEA_MUST_USE medea_status medea_catalogue_list(const medea_catalogue *catalogue, const char *name,
                                                 medea_result *result, medea_error *err);

#endif
