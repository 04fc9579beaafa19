#include "study/plot.h"
#include "plots/plots.h"

medea_status medea_study_plot(medea_study *study, medea_source source,
                              const medea_chart_options *options, const char *path,
                              medea_result *result, medea_error *err)
{
    medea_dataset data = {0};
    source.any_columns = true;
    result->wants_figures = true;
    medea_status status = medea_study_load(study, &source, result, &data, err);
    if (status == MEDEA_OK)
        status = medea_chart_add(&data, options, result, err);
    if (status == MEDEA_OK)
        status = medea_result_check(result, err);
    if (status == MEDEA_OK) {
        const medea_figure *figure = medea_result_find(result, MEDEA_ITEM_FIGURE, NULL)->figure;
        medea_result_title(result, figure->title, data.table->name);
        status = path ? medea_draw_file(figure, path, err) : MEDEA_OK;
    }
    medea_dataset_release(&data);
    return status;
}
