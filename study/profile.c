#include "study/profile.h"

medea_status medea_study_profile(medea_study *study, const char *text,
                                 const medea_read_options *read,
                                 const medea_profile_options *options, medea_result *result,
                                 medea_error *err)
{
    medea_stored_run stored;
    const medea_status status = medea_study_run(study, text, read, result, &stored, err);
    return status == MEDEA_OK ? medea_profile(stored.store, stored.run, options, result, err)
                              : status;
}
