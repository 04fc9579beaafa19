#include "study/waits.h"
#include "analysis/causes/critical_path.h"
#include "analysis/check/check.h"
#include "analysis/waits/listing.h"
#include "analysis/waits/waits.h"
#include <string.h>

static medea_status need_trace(const medea_stored_run *stored, const char *command,
                               medea_error *err)
{
    if (strcmp(stored->kind, "trace") == 0)
        return MEDEA_OK;
    return medea_fail(err, MEDEA_ERR_DATA, "%s needs a trace, and %s has no events", command,
                      stored->run->name);
}

medea_status medea_study_waits(const medea_stored_run *stored, const char *const *files,
                               size_t file_count, medea_result *result, medea_error *err)
{
    medea_inquiry inquiry = {stored->store, stored->run, .pattern_files = files,
                             .pattern_file_count = file_count};
    medea_status status = need_trace(stored, "waits", err);
    if (status == MEDEA_OK)
        status = medea_waits(&inquiry, result, err);
    if (status == MEDEA_OK)
        status = medea_tell_straggler(&inquiry, result, err);
    medea_inquiry_release(&inquiry);
    return status;
}

medea_status medea_study_check(const medea_stored_run *stored, medea_result *result,
                               medea_error *err)
{
    medea_inquiry inquiry = {.store = stored->store, .run = stored->run};
    medea_status status = need_trace(stored, "check", err);
    if (status == MEDEA_OK)
        status = medea_check(&inquiry, result, err);
    medea_inquiry_release(&inquiry);
    return status;
}

medea_status medea_study_patterns(const char *name, const char *const *files, size_t file_count,
                                  medea_result *result, medea_error *err)
{
    medea_catalogue catalogue;
    medea_status status = medea_catalogue_load(files, file_count, &catalogue, err);
    if (status == MEDEA_OK)
        status = medea_catalogue_list(&catalogue, name, result, err);
    medea_catalogue_release(&catalogue);
    return status;
}
