#include "study/fit.h"
#include <string.h>

medea_status medea_study_fit(medea_study *study, medea_source source,
                             const medea_fit_options *options, medea_result *result,
                             medea_error *err)
{
    medea_dataset data = {0};
    source.except = options->by;
    medea_status status = medea_study_load(study, &source, result, &data, err);
    /* Of a job's columns, a time limit cuts off only one. */
    if (status == MEDEA_OK && (options->limit || options->censored) && !source.columns &&
        strcmp(data.noun, "job") == 0)
        status = medea_dataset_choose(&data, "run_time", NULL, err);
    if (status == MEDEA_OK) {
        medea_result_title(result, "Fitted distributions", data.table->name);
        status = medea_fit(&data, options, result, err);
    }
    medea_dataset_release(&data);
    return status;
}

medea_status medea_study_curves(medea_study *study, medea_source source,
                                const medea_curve_options *options, medea_result *result,
                                medea_error *err)
{
    medea_dataset data = {0};
    source.except = options->x;
    medea_status status = medea_study_load(study, &source, result, &data, err);
    if (status == MEDEA_OK) {
        medea_result_title(result, "Fitted curves", data.table->name);
        status = medea_curves(&data, options, result, err);
    }
    medea_dataset_release(&data);
    return status;
}
