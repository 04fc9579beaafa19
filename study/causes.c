#include "study/causes.h"
#include "analysis/critical_path.h"
#include "analysis/efficiency.h"

medea_status medea_study_efficiency(const medea_stored_run *stored, const char *rules, medea_result *result, medea_error *err)
{
    return medea_efficiency(stored->store, stored->run, &(medea_cause_options){.rules = rules}, result, err);
}

medea_status medea_study_critical_path(const medea_stored_run *stored, const char *rules, medea_result *result, medea_error *err)
{
    return medea_critical_path(stored->store, stored->run, &(medea_cause_options){.rules = rules}, result, err);
}
