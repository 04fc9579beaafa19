#include "study/devices.h"
#include "analysis/devices/devices.h"

medea_status medea_study_devices(const medea_stored_run *stored, const char *rules,
                                 medea_result *result, medea_error *err)
{
    medea_inquiry own;
    const medea_status status = medea_devices(medea_inquiry_for(stored, rules, &own), result, err);
    medea_inquiry_release(&own);
    return status;
}
