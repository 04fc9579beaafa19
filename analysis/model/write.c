/* A model as JSON, laid out by hand so that a marginal, a day or a row of a matrix takes a line. */
#include "analysis/json.h"
#include "analysis/model/parts.h"
#include <string.h>

enum { DIGITS = 6, EXACT = 17, KNOTS_PER_LINE = 5 };

const char *const medea_day_names[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday"};

static void put_number(medea_text *json, const char *before, double value, int digits)
{
    medea_label rounded;
    const int length = snprintf(rounded.text, sizeof rounded.text, "%.*g", digits, value);
    medea_parse_real(rounded.text, (size_t)length, &value);
    medea_text_format(json, "%s%s", before,
                      isfinite(value) ? medea_real_text(value + 0.0).text : "null");
}

static void put_numbers(medea_text *json, const double *values, size_t count, double step)
{
    for (size_t i = 0; i < count; i++)
        put_number(json, i ? ", " : "[", medea_round_to(values[i], step), EXACT);
    medea_text_add(json, "]");
}

static void put_knots(medea_text *json, const medea_knot *knots, size_t count, int digits,
                      const char *line)
{
    for (size_t i = 0; i < count; i++) {
        medea_text_format(json, "%s%s", i ? "," : "[",
                          i == 0               ? ""
                          : i % KNOTS_PER_LINE ? " "
                                               : line);
        put_number(json, i && i % KNOTS_PER_LINE == 0 ? "  [" : "[", knots[i].value, digits);
        put_number(json, ", ", knots[i].share, DIGITS);
        medea_text_add(json, "]");
    }
    medea_text_add(json, "]");
}

static void put_rest(medea_text *json, const medea_marginal *marginal, const char *line)
{
    /* Values that differ only in their last digits need those digits. */
    const double size = fmax(fabs(marginal->min), fabs(marginal->max));
    const int digits =
        (int)fmin(EXACT, DIGITS + fmax(0, log10(size / (marginal->max - marginal->min))));
    const medea_distribution *rest = &marginal->rest;
    if (!rest->family) {
        medea_text_format(json, ",%s\"quantiles\": ", line);
        put_knots(json, marginal->knots, marginal->knot_count, digits, line);
        return;
    }
    medea_text_format(json, ",%s\"family\": \"%s\"", line, medea_distribution_name(rest).text);
    put_number(json, ", \"min\": ", marginal->min, digits);
    put_number(json, ", \"max\": ", marginal->max, digits);
    medea_text_format(json, ",%s\"parameters\": {", line);
    for (size_t i = 0; i < medea_parameter_count(rest); i++) {
        medea_text_format(json, "%s\"%s\"", i ? ", " : "", medea_parameter_name(rest, i).text);
        put_number(json, ": ", medea_parameter_value(rest, i), digits);
    }
    medea_text_add(json, "}");
}

/* `line` starts a new line at the marginal's depth. */
static void put_marginal(medea_text *json, const medea_marginal *marginal, const char *line)
{
    put_number(json, "{\"missing\": ", marginal->missing, DIGITS);
    if (marginal->atom_count > 0) {
        medea_text_format(json, ",%s\"values\": ", line);
        put_knots(json, marginal->atoms, marginal->atom_count, EXACT, line);
    }
    if (marginal->knot_count > 0)
        put_rest(json, marginal, line);
    medea_text_add(json, "}");
}

static void put_columns(medea_text *json, const medea_model *model)
{
    medea_text_add(json, ",\n  \"columns\": [");
    for (size_t c = 0; c < model->column_count; c++) {
        const medea_model_column *column = &model->columns[c];
        medea_text_format(json, "%s\n    {\"name\": ", c ? "," : "");
        medea_json_add_string(json, column->name);
        medea_text_format(json, ", \"unit\": \"%s\"", medea_unit_name(column->unit));
        put_number(json, ", \"step\": ", column->step, EXACT);
        for (size_t i = 0; i < column->factor_count; i++) {
            medea_text_add(json, i ? ", " : ", \"per\": [");
            medea_json_add_string(json, model->columns[column->factors[i]].name);
        }
        medea_text_add(json, column->factor_count ? "]}" : "}");
    }
    medea_text_add(json, "\n  ]");
}

static void put_fidelity(medea_text *json, const medea_model *model)
{
    medea_text_add(json, ",\n  \"fidelity\": {\n    \"ks\": {");
    for (size_t c = 0; c < model->column_count; c++) {
        medea_text_add(json, c ? ", " : "");
        medea_json_add_string(json, model->columns[c].name);
        put_number(json, ": ", model->columns[c].ks, 3);
    }
    put_number(json, "},\n    \"rank_correlation_error\": ", model->correlation_error, 3);
    medea_text_add(json, "\n  }");
}

static void put_cluster(medea_text *json, const medea_model *model,
                        const medea_model_cluster *cluster)
{
    const size_t width = model->column_count;
    put_number(json, "\n    {\n      \"weight\": ", cluster->weight, DIGITS);
    for (size_t c = 0; c < width; c++) {
        medea_text_add(json, c ? ",\n        " : ",\n      \"marginals\": {\n        ");
        medea_json_add_string(json, model->columns[c].name);
        medea_text_add(json, ": ");
        put_marginal(json, &cluster->marginals[c], "\n          ");
    }
    for (size_t c = 0; c < width; c++) {
        medea_text_add(json, c ? ",\n        " : "\n      },\n      \"correlation\": [\n        ");
        put_numbers(json, cluster->correlations + c * width, width, 1e-4);
    }
    medea_text_add(json, "\n      ]\n    }");
}

static void put_arrivals(medea_text *json, const medea_arrivals *arrivals)
{
    put_number(json, ",\n  \"arrivals\": {\n    \"per_hour\": ", arrivals->per_hour, DIGITS);
    put_number(json, ",\n    \"start\": ", arrivals->start, EXACT);
    if (!isnan(arrivals->unix_start))
        put_number(json, ",\n    \"unix_start\": ", arrivals->unix_start, EXACT);
    if (arrivals->time_zone) {
        medea_text_add(json, ",\n    \"time_zone\": ");
        medea_json_add_string(json, arrivals->time_zone);
    }
    for (size_t day = 0; day < MEDEA_WEEK_DAYS; day++) {
        medea_text_format(json, ",%s\n      \"%s\": ", day ? "" : "\n    \"cycle\": {",
                          medea_day_names[day]);
        put_numbers(json, arrivals->cycle + day * MEDEA_DAY_HOURS, MEDEA_DAY_HOURS, 1e-3);
    }
    medea_text_add(json, "\n    },\n    \"gaps\": ");
    put_marginal(json, &arrivals->gaps, "\n      ");
    medea_text_add(json, "\n  }");
}

void medea_model_write(const medea_model *model, medea_text *json)
{
    medea_text_format(json, "{\n  \"format\": \"%s\",\n  \"version\": %d,\n  \"source\": ",
                      MEDEA_MODEL_FORMAT, MEDEA_MODEL_VERSION);
    medea_json_add_string(json, model->source);
    medea_text_format(json, ",\n  \"rows\": %zu", model->rows);
    if (!isnan(model->processors))
        put_number(json, ",\n  \"processors\": ", model->processors, EXACT);
    put_columns(json, model);
    put_fidelity(json, model);
    if (model->arrivals)
        put_arrivals(json, model->arrivals);
    for (size_t k = 0; k < model->cluster_count; k++) {
        medea_text_add(json, k ? "," : ",\n  \"clusters\": [");
        put_cluster(json, model, &model->clusters[k]);
    }
    medea_text_add(json, "\n  ]\n}\n");
}
