/* What a model says, for people. */
#include "analysis/model/model.h"

enum { WORKING_DAYS = 5 };

static void list_clusters(const medea_model *model, medea_result *result)
{
    medea_table *table = medea_result_table(result, "clusters", "Clusters and their medians",
                                            MEDEA_SHOW_HEAD, "cluster:id weight:share");
    for (size_t k = 0; k < model->cluster_count; k++)
        MEDEA_ROW(table, medea_integer(k + 1), medea_real(model->clusters[k].weight));
    for (size_t c = 0; table && c < model->column_count; c++) {
        const medea_model_column *column = &model->columns[c];
        if (column->factor_count > 0 ||
            !medea_table_add_column(table, column->name, MEDEA_REAL, column->unit))
            continue;
        for (size_t k = 0; k < model->cluster_count; k++) {
            const double median = medea_marginal_quantile(&model->clusters[k].marginals[c], 0.5);
            medea_table_set(table, k, table->column_count - 1,
                            medea_real(medea_round_to(median, column->step)));
        }
    }
}

static void list_marginals(const medea_model *model, medea_result *result)
{
    medea_table *table = medea_result_table(
        result, "marginals", "Marginals", MEDEA_SHOW_DETAIL,
        "cluster:id column:text missing:share values:int rest:share family:text");
    for (size_t i = 0; i < model->cluster_count * model->column_count; i++) {
        const size_t k = i / model->column_count, c = i % model->column_count;
        const medea_marginal *marginal = &model->clusters[k].marginals[c];
        const medea_label family = marginal->rest.family ? medea_distribution_name(&marginal->rest)
                                                         : (medea_label){"quantiles"};
        MEDEA_ROW(table, medea_integer(k + 1), medea_string(model->columns[c].name),
                  medea_real(marginal->missing), medea_integer(marginal->atom_count),
                  medea_real(marginal->rest_share),
                  medea_string(marginal->knot_count ? family.text : NULL));
    }
}

static void explain_arrivals(const medea_arrivals *arrivals, medea_result *result)
{
    double hours[MEDEA_DAY_HOURS] = {0}, weekend = 0, working = 0;
    for (size_t i = 0; i < MEDEA_WEEK_HOURS; i++) {
        hours[i % MEDEA_DAY_HOURS] += arrivals->cycle[i];
        *(i / MEDEA_DAY_HOURS < WORKING_DAYS ? &working : &weekend) += arrivals->cycle[i];
    }
    size_t busiest = 0, quietest = 0;
    for (size_t i = 0; i < MEDEA_DAY_HOURS; i++) {
        busiest = hours[i] > hours[busiest] ? i : busiest;
        quietest = hours[i] < hours[quietest] ? i : quietest;
    }
    const bool is_dated = !isnan(arrivals->unix_start);
    const double weekend_rate =
        weekend / (MEDEA_WEEK_DAYS - WORKING_DAYS) / (working / WORKING_DAYS);
    medea_text text = {0};
    medea_text_format(&text, "On average %s arrive an hour",
                      medea_show_roughly(arrivals->per_hour));
    if (busiest != quietest)
        medea_text_format(&text,
                          ", %.2g times as many in the day's busiest hour as in its quietest",
                          hours[busiest] / hours[quietest]);
    if (busiest != quietest && is_dated)
        medea_text_format(&text, " (from %zu:00, and from %zu:00)", busiest, quietest);
    if (is_dated && fabs(weekend_rate - 1) > 1e-9)
        medea_text_format(&text, ". Weekends have %s of the rate of working days",
                          medea_show_share(weekend_rate));
    medea_finding(result, "%s.", medea_text_string(&text));
    medea_text_release(&text);
}

static void draw_arrivals(const medea_arrivals *arrivals, medea_result *result)
{
    double days[MEDEA_WEEK_HOURS + 1], rates[MEDEA_WEEK_HOURS + 1];
    for (size_t i = 0; i <= MEDEA_WEEK_HOURS; i++) {
        days[i] = (double)i / MEDEA_DAY_HOURS;
        rates[i] = arrivals->per_hour * arrivals->cycle[i % MEDEA_WEEK_HOURS];
    }
    medea_figure *figure = medea_result_figure(
        result, &(medea_figure){.name = "arrivals",
                                .title = "The model's arrivals over a week",
                                .x = {isnan(arrivals->unix_start) ? "day of the log's week"
                                                                  : "days since Monday 00:00",
                                      .whole = true},
                                .y = {"arrivals an hour", .from_zero = true}});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_STEPS, .count = MEDEA_COUNT(days), .x = days,
                                            .y = rates});
}

void medea_model_describe(const medea_model *model, medea_result *result)
{
    list_clusters(model, result);
    list_marginals(model, result);
    if (model->arrivals) {
        explain_arrivals(model->arrivals, result);
        draw_arrivals(model->arrivals, result);
    }
}
