/* Reading inputs into a store, under the names and parameters that the user asked for. */
#ifndef MEDEA_STUDY_INTAKE_H
#define MEDEA_STUDY_INTAKE_H
#include "base/read_options.h"
#include "base/result.h"
#include "store/store.h"

typedef struct {
    const char *const *paths;
    size_t path_count;
    const char *name;              /* of the run; with it, several paths are parts of one run */
    const char *const *parameters; /* each "name=value" */
    size_t parameter_count;
    bool replace; /* a stored run of the same name; else that is an error */
    medea_read_options read;
} medea_import;

typedef struct {
    bool renames;        /* a name that is taken gets a number instead */
    bool catches_tables; /* a plain table or job log goes to `table` and not into the store */
    medea_table *table;
    bool is_job_log;
    medea_names names; /* of the runs that were added */
} medea_intake;

/** Adds every run of `import` to `store`, or none. Repairs become warnings of `result`. */
MEDEA_MUST_USE medea_status medea_intake_read(medea_intake *intake, medea_store *store,
                                              const medea_import *import, medea_result *result,
                                              medea_error *err);
void medea_intake_release(medea_intake *intake);

#endif
