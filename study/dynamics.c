#include "study/dynamics.h"
#include "study/benchmarks.h"

medea_status medea_study_dynamics(medea_study *study, medea_source source,
                                  const medea_dynamics_options *options, medea_result *result,
                                  medea_error *err)
{
    medea_stored_run stored = {0};
    medea_dataset data = {0};
    const bool picks = source.columns || source.where || source.from || options->by;
    if (picks && options->history.iteration)
        return medea_fail(err, MEDEA_ERR_USAGE,
                          "--iteration is for a whole trace, and does not go with --columns, "
                          "--where, --from or --by");
    source.except = options->by;
    source.from_profiles = "iteration";
    source.whole_run = picks ? NULL : &stored;
    medea_status status = medea_study_load(study, &source, result, &data, err);
    if (status == MEDEA_OK && !stored.run && options->history.iteration)
        status = medea_fail(err, MEDEA_ERR_DATA, "--iteration needs a trace, and %s has no events",
                            data.table->name);
    if (status == MEDEA_OK) {
        medea_result_title(result, "Dynamics", stored.run ? stored.run->name : data.table->name);
        status = stored.run ? medea_dynamics_of_run(&stored, options, result, err)
                            : medea_dynamics_of_columns(&data, options, result, err);
    }
    if (status == MEDEA_OK && data.table && strcmp(data.noun, "result") == 0)
        medea_benchmark_history_explain(data.table, result);
    medea_dataset_release(&data);
    return status;
}
