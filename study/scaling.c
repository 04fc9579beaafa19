#include "study/scaling.h"
#include "analysis/outline.h"
#include "study/compare.h"

medea_status medea_study_scaling(medea_study *study, const char *const *texts, size_t count,
                                 const char *where, const medea_read_options *read,
                                 const medea_scaling_options *options, medea_result *result,
                                 medea_error *err)
{
    medea_selection selection = {0};
    medea_status status =
        medea_study_select(study, texts, count, where, read, result, &selection, err);
    if (status == MEDEA_OK) {
        medea_result_title(result, "Scaling models",
                           medea_pool_format(&result->pool, "From %s runs",
                                             medea_show_number(selection.run_count)));
        status = medea_scaling(selection.runs, selection.run_count, options, result, err);
    }
    medea_selection_release(&selection);
    return status;
}

medea_status medea_report_predictions(const medea_stored_run *runs, size_t count,
                                      medea_result *result, medea_error *err)
{
    medea_outline outline = {.result = result, .answered = 1};
    if (MEDEA_STEP(&outline, "larger", "A larger run",
                   medea_scaling(runs, count, &(medea_scaling_options){0}, result, &outline.error)))
        medea_outline_demote(&outline);
    return medea_outline_finish(&outline, err);
}
