#include "study/scaling.h"
#include "base/outline.h"
#include "study/compare.h"

medea_status medea_study_scaling(medea_study *study, const char *const *texts, size_t count,
                                 const char *where, const medea_read_options *read,
                                 const medea_scaling_options *options, medea_result *result,
                                 medea_error *err)
{
    medea_selection selection = {.benchmarks = MEDEA_BENCHMARKS_AS_REGIONS};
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

medea_status medea_study_predict(medea_study *study, const char *const *texts, size_t count,
                                 const char *where, const medea_read_options *read,
                                 const medea_predict_options *options, medea_result *result,
                                 medea_error *err)
{
    medea_result_title(result, "Prediction", "From counted loops, branches and messages");
    if (count == 1 && medea_is_application_file(texts[0]))
        return where ? medea_fail(err, MEDEA_ERR_USAGE,
                                  "--where chooses among runs, and %s is a model", texts[0])
                     : medea_predict_file(texts[0], options, result, err);
    medea_selection selection = {0};
    medea_status status =
        medea_study_select(study, texts, count, where, read, result, &selection, err);
    if (status == MEDEA_OK)
        status = medea_predict(selection.runs, selection.run_count, options, result, err);
    medea_selection_release(&selection);
    return status;
}

medea_status medea_report_predictions(const medea_stored_run *runs, size_t count, bool is_main,
                                      medea_result *result, medea_error *err)
{
    medea_outline outline = {.result = result, .answered = 1};
    if (MEDEA_STEP(
            &outline, "larger", "A larger run",
            medea_scaling(runs, count, &(medea_scaling_options){0}, result, &outline.error)) &&
        !is_main)
        medea_outline_demote(&outline);
    bool has_counts = false;
    for (size_t i = 0; i < count; i++)
        has_counts |= medea_has_counts(runs[i].run);
    if (has_counts &&
        MEDEA_STEP(&outline, "counted", "A larger run, from the counts",
                   medea_predict(runs, count, &(medea_predict_options){0}, result, &outline.error)))
        medea_outline_demote(&outline);
    return medea_outline_finish(&outline, err);
}
