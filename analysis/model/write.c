/* A model as JSON, in which a marginal, a day or a row of a matrix takes a line. */
#include "analysis/model/model.h"
#include "analysis/model/parts/habits.h"
#include "base/json_writer.h"

enum { DIGITS = 6, HABIT_DIGITS = 4, WORK_DIGITS = 3, EXACT = 17, KNOTS_PER_LINE = 5 };

const char *const medea_day_names[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday"};

static void put_rounded(medea_json_writer *json, const char *key, double value, int digits)
{
    medea_label rounded;
    const int length = snprintf(rounded.text, sizeof rounded.text, "%.*g", digits, value);
    medea_parse_real(rounded.text, (size_t)length, &value);
    medea_json_number(json, key, value + 0.0);
}

static void put_numbers(medea_json_writer *json, const char *key, const double *values,
                        size_t count, double step)
{
    medea_json_open(json, key, MEDEA_JSON_ARRAY);
    for (size_t i = 0; i < count; i++)
        put_rounded(json, NULL, medea_round_to(values[i], step), EXACT);
    medea_json_close(json);
}

static void put_knots(medea_json_writer *json, const char *key, const medea_knot *knots,
                      size_t count, int digits)
{
    medea_json_wrap(json);
    medea_json_open(json, key, MEDEA_JSON_ARRAY);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && i % KNOTS_PER_LINE == 0)
            medea_json_wrap(json);
        medea_json_open(json, NULL, MEDEA_JSON_ARRAY);
        put_rounded(json, NULL, knots[i].value, digits);
        put_rounded(json, NULL, knots[i].share, DIGITS);
        medea_json_close(json);
    }
    medea_json_close(json);
}

static void put_rest(medea_json_writer *json, const medea_marginal *marginal)
{
    /* Values that differ only in their last digits need those digits. */
    const double size = fmax(fabs(marginal->min), fabs(marginal->max));
    const int digits =
        (int)fmin(EXACT, DIGITS + fmax(0, log10(size / (marginal->max - marginal->min))));
    const medea_distribution *rest = &marginal->rest;
    if (!rest->family) {
        put_knots(json, "quantiles", marginal->knots, marginal->knot_count, digits);
        return;
    }
    medea_json_wrap(json);
    medea_json_text(json, "family", medea_distribution_name(rest).text);
    put_rounded(json, "min", marginal->min, digits);
    put_rounded(json, "max", marginal->max, digits);
    medea_json_wrap(json);
    medea_json_open(json, "parameters", MEDEA_JSON_OBJECT);
    for (size_t i = 0; i < medea_parameter_count(rest); i++)
        put_rounded(json, medea_parameter_name(rest, i).text, medea_parameter_value(rest, i),
                    digits);
    medea_json_close(json);
}

static void put_marginal(medea_json_writer *json, const char *key, const medea_marginal *marginal)
{
    medea_json_open(json, key, MEDEA_JSON_OBJECT);
    put_rounded(json, "missing", marginal->missing, DIGITS);
    if (marginal->atom_count > 0)
        put_knots(json, "values", marginal->atoms, marginal->atom_count, EXACT);
    if (marginal->knot_count > 0)
        put_rest(json, marginal);
    medea_json_close(json);
}

static void put_columns(medea_json_writer *json, const medea_model *model)
{
    medea_json_open(json, "columns", MEDEA_JSON_ARRAY_LINES);
    for (size_t c = 0; c < model->column_count; c++) {
        const medea_model_column *column = &model->columns[c];
        medea_json_open(json, NULL, MEDEA_JSON_OBJECT);
        medea_json_text(json, "name", column->name);
        medea_json_text(json, "unit", medea_unit_name(column->unit));
        medea_json_number(json, "step", column->step);
        if (column->factor_count > 0) {
            medea_json_open(json, "per", MEDEA_JSON_ARRAY);
            for (size_t i = 0; i < column->factor_count; i++)
                medea_json_text(json, NULL, model->columns[column->factors[i]].name);
            medea_json_close(json);
        }
        medea_json_close(json);
    }
    medea_json_close(json);
}

static void put_fidelity(medea_json_writer *json, const medea_model *model)
{
    medea_json_open(json, "fidelity", MEDEA_JSON_OBJECT_LINES);
    medea_json_open(json, "ks", MEDEA_JSON_OBJECT);
    for (size_t c = 0; c < model->column_count; c++)
        put_rounded(json, model->columns[c].name, model->columns[c].ks, 3);
    medea_json_close(json);
    put_rounded(json, "rank_correlation_error", model->correlation_error, 3);
    medea_json_close(json);
}

static void put_cluster_habits(medea_json_writer *json, const medea_cluster_habits *habits)
{
    put_rounded(json, "run_length", habits->run_length, HABIT_DIGITS);
    put_rounded(json, "spread", habits->spread, HABIT_DIGITS);
    put_rounded(json, "reached", habits->reached, HABIT_DIGITS);
    put_numbers(json, "hours", habits->hours, MEDEA_DAY_HOURS, 1e-2);
}

static void put_periods(medea_json_writer *json, const medea_model *model)
{
    medea_json_open(json, "periods", MEDEA_JSON_ARRAY_LINES);
    for (size_t i = 0; i < model->habits->period_count; i++) {
        const medea_model_period *period = &model->habits->periods[i];
        medea_json_open(json, NULL, MEDEA_JSON_ARRAY);
        json->is_tight = true;
        put_rounded(json, NULL, period->seconds / MEDEA_HOUR_SECONDS, HABIT_DIGITS);
        put_rounded(json, NULL, period->work / MEDEA_HOUR_SECONDS, WORK_DIGITS);
        medea_json_number(json, NULL, period->users);
        medea_json_number(json, NULL, period->new_users);
        put_numbers(json, NULL, period->jobs, model->cluster_count, 1);
        medea_json_close(json);
        json->is_tight = false;
    }
    medea_json_close(json);
}

static void put_habits(medea_json_writer *json, const medea_model *model)
{
    const medea_job_habits *habits = model->habits;
    medea_json_open(json, "jobs", MEDEA_JSON_OBJECT_LINES);
    put_rounded(json, "repeats", habits->repeats, HABIT_DIGITS);
    put_rounded(json, "restraint", habits->restraint, HABIT_DIGITS);
    put_rounded(json, "patience", habits->patience, HABIT_DIGITS);
    put_rounded(json, "haste", habits->haste, HABIT_DIGITS);
    if (habits->limit_count > 0)
        put_numbers(json, "limits", habits->limits, habits->limit_count, 0);
    medea_json_number(json, "overrun", habits->overrun);
    if (habits->has_users) {
        put_rounded(json, "same_user", habits->same_user, HABIT_DIGITS);
        put_marginal(json, "user_jobs", &habits->user_jobs);
    }
    put_periods(json, model);
    medea_json_close(json);
}

static void put_cluster(medea_json_writer *json, const medea_model *model, size_t index)
{
    const medea_model_cluster *cluster = &model->clusters[index];
    const size_t width = model->column_count;
    medea_json_open(json, NULL, MEDEA_JSON_OBJECT_LINES);
    put_rounded(json, "weight", cluster->weight, DIGITS);
    if (model->habits)
        put_cluster_habits(json, &model->habits->clusters[index]);
    medea_json_open(json, "marginals", MEDEA_JSON_OBJECT_LINES);
    for (size_t c = 0; c < width; c++)
        put_marginal(json, model->columns[c].name, &cluster->marginals[c]);
    medea_json_close(json);
    medea_json_open(json, "correlation", MEDEA_JSON_ARRAY_LINES);
    for (size_t c = 0; c < width; c++)
        put_numbers(json, NULL, cluster->correlations + c * width, width, 1e-4);
    medea_json_close(json);
    medea_json_close(json);
}

static void put_arrivals(medea_json_writer *json, const medea_arrivals *arrivals)
{
    medea_json_open(json, "arrivals", MEDEA_JSON_OBJECT_LINES);
    put_rounded(json, "per_hour", arrivals->per_hour, DIGITS);
    medea_json_number(json, "start", arrivals->start);
    if (!isnan(arrivals->unix_start))
        medea_json_number(json, "unix_start", arrivals->unix_start);
    if (arrivals->time_zone)
        medea_json_text(json, "time_zone", arrivals->time_zone);
    medea_json_open(json, "cycle", MEDEA_JSON_OBJECT_LINES);
    for (size_t day = 0; day < MEDEA_WEEK_DAYS; day++)
        put_numbers(json, medea_day_names[day], arrivals->cycle + day * MEDEA_DAY_HOURS,
                    MEDEA_DAY_HOURS, 1e-3);
    medea_json_close(json);
    put_marginal(json, "gaps", &arrivals->gaps);
    medea_json_close(json);
}

void medea_model_write(const medea_model *model, medea_text *json)
{
    medea_json_writer writer = {.text = *json};
    medea_json_open(&writer, NULL, MEDEA_JSON_OBJECT_LINES);
    medea_json_text(&writer, "format", MEDEA_MODEL_FORMAT);
    medea_json_number(&writer, "version", MEDEA_MODEL_VERSION);
    medea_json_text(&writer, "source", model->source);
    medea_json_value(&writer, "rows", medea_integer(model->rows));
    if (!isnan(model->processors))
        medea_json_number(&writer, "processors", model->processors);
    put_columns(&writer, model);
    put_fidelity(&writer, model);
    if (model->arrivals)
        put_arrivals(&writer, model->arrivals);
    medea_json_open(&writer, "clusters", MEDEA_JSON_ARRAY_LINES);
    for (size_t k = 0; k < model->cluster_count; k++)
        put_cluster(&writer, model, k);
    medea_json_close(&writer);
    if (model->habits)
        put_habits(&writer, model);
    medea_json_close(&writer);
    *json = writer.text;
}
