#include "study/components.h"

medea_status medea_study_components(medea_study *study, const medea_source *source,
                                    medea_result *result, medea_error *err)
{
    medea_rows *rows = NULL;
    const medea_status status = medea_study_rows(study, source, result, &rows, err);
    if (status == MEDEA_OK)
        medea_result_adopt_rows(result, "components", "Components", MEDEA_SHOW_HEAD, rows);
    return status;
}
