#include "study/distributions.h"

medea_status medea_study_compare_groups(medea_study *study, medea_source source,
                                        const medea_distribution_options *options,
                                        medea_result *result, medea_error *err)
{
    medea_dataset data = {0};
    source.except = options->by;
    medea_status status = medea_study_load(study, &source, result, &data, err);
    if (status == MEDEA_OK) {
        medea_result_title(result,
                           medea_pool_format(&result->pool, "Distributions by %s", options->by),
                           data.table->name);
        status = medea_distributions_compare(&data, options, result, err);
    }
    medea_dataset_release(&data);
    return status;
}
