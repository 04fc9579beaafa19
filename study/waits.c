#include "study/waits.h"
#include "analysis/waits.h"
#include <string.h>

medea_status medea_study_waits(const medea_stored_run *stored, const char *const *files,
                               size_t file_count, medea_result *result, medea_error *err)
{
    if (strcmp(stored->kind, "trace") != 0)
        return medea_fail(err, MEDEA_ERR_DATA, "%s has no events, and waits are found only in a trace",
                          stored->run->name);
    const medea_waits_options options = {.pattern_files = files, .pattern_file_count = file_count};
    return medea_waits(stored->store, stored->run, &options, result, err);
}
