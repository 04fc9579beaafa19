#include "study/profile.h"
#include "analysis/calls/calls.h"

medea_status medea_study_profile(medea_study *study, const char *text,
                                 const medea_read_options *read,
                                 const medea_profile_options *options, medea_result *result,
                                 medea_error *err)
{
    medea_stored_run stored;
    medea_status status = medea_study_run(study, text, read, result, &stored, err);
    if (status == MEDEA_OK)
        status = medea_profile(stored.store, stored.run, options, result, err);
    if (status != MEDEA_OK)
        return status;
    /* A metric that does not add up has a profile, but no flame graph. */
    status = medea_call_view(&(medea_call_side){stored.run->name, &stored, 1}, 1, options->metric,
                             result, err);
    return status == MEDEA_ERR_DATA ? MEDEA_OK : status;
}
