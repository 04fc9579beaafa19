/* Keeping the store: importing, listing, removing, querying and saving. */
#ifndef MEDEA_STUDY_MANAGE_H
#define MEDEA_STUDY_MANAGE_H
#include "study/intake.h"
#include "study/study.h"

/** Imports in one transaction, and lists the new runs in `result`. */
MEDEA_MUST_USE medea_status medea_study_import(medea_study *study, const medea_import *import,
                                               medea_result *result, medea_error *err);

/** Lists the runs whose names match the glob `pattern`, or all for NULL. */
MEDEA_MUST_USE medea_status medea_study_list(medea_study *study, const char *pattern,
                                             medea_result *result, medea_error *err);

/** Removes runs (by name or glob) and saved tables: all of them or none. */
MEDEA_MUST_USE medea_status medea_study_remove(medea_study *study, const char *const *names,
                                               size_t count, medea_result *result,
                                               medea_error *err);

/** Runs SQL on the store or, if `inputs` has paths, on those files alone. */
MEDEA_MUST_USE medea_status medea_study_sql(medea_study *study, const char *sql,
                                            const medea_import *inputs, medea_result *result,
                                            medea_error *err);

/** Saves a table of a result in the store. */
MEDEA_MUST_USE medea_status medea_study_save(medea_study *study, const char *name, medea_item *item,
                                             medea_error *err);

/** For completion: the names of runs, and of the tables and columns that SQL knows. */
MEDEA_MUST_USE medea_status medea_study_names(medea_study *study, medea_table **runs,
                                              medea_table **catalogue, medea_error *err);

#endif
