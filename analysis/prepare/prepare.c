#include "analysis/prepare/prepare.h"
#include "base/text.h"
#include "stats/summary.h"
#include <stdlib.h>

/* Beyond this skewness a few large values decide every distance. An exponential has 2. */
static const double HEAVY_SKEWNESS = 1.5;

static size_t count_finite(const double *values, size_t count)
{
    size_t finite = 0;
    for (size_t i = 0; i < count; i++)
        finite += isfinite(values[i]) != 0;
    return finite;
}

/* Takes the chosen columns, and returns whether all of those taken are complete. */
static bool take_columns(medea_prepared *prepared, medea_result *result)
{
    const medea_dataset *data = prepared->data;
    const size_t rows = data->table->row_count;
    size_t finite[MEDEA_MAX_VARIABLES], most = 0;
    for (size_t i = 0; i < data->chosen_count; i++) {
        finite[i] = count_finite(data->chosen[i]->reals, rows);
        most = MEDEA_MAX(most, finite[i]);
    }
    bool complete = true;
    for (size_t i = 0; i < data->chosen_count; i++) {
        if (data->chosen_by_user ? finite[i] == 0 && most > 0 : 2 * finite[i] < most) {
            medea_warn(result, "left out '%s', which is missing in %s of the %ss",
                       data->chosen[i]->name,
                       medea_show_share(1 - (double)finite[i] / (double)rows), data->noun);
            continue;
        }
        prepared->variables[prepared->variable_count++].column = data->chosen[i];
        complete &= finite[i] == rows;
    }
    return complete;
}

static bool list_rows(medea_prepared *prepared)
{
    if (prepared->rows)
        return true;
    prepared->rows = calloc(prepared->row_count + 1, sizeof *prepared->rows);
    for (size_t i = 0; prepared->rows && i < prepared->row_count; i++)
        prepared->rows[i] = (uint32_t)i;
    return prepared->rows != NULL;
}

/* Keeps the listed rows whose value is finite and within the bounds. */
static void keep_within(medea_prepared *prepared, const medea_column *column, double low,
                        double high)
{
    const size_t before = prepared->row_count;
    size_t kept = 0;
    for (size_t i = 0; i < before; i++) {
        const double value = column->reals[prepared->rows[i]];
        prepared->rows[kept] = prepared->rows[i];
        kept += isfinite(value) && value >= low && value <= high;
    }
    prepared->row_count = kept;
}

static medea_status drop_incomplete(medea_prepared *prepared, medea_result *result,
                                    medea_error *err)
{
    if (!list_rows(prepared))
        return medea_fail_memory(err);
    const size_t rows = prepared->row_count;
    medea_text names = {0};
    for (size_t i = 0; i < prepared->variable_count; i++) {
        const medea_column *column = prepared->variables[i].column;
        keep_within(prepared, column, -INFINITY, INFINITY);
        if (count_finite(column->reals, rows) < rows)
            medea_text_format(&names, "%s%s", names.length ? ", " : "", column->name);
    }
    medea_warn(result, "dropped %s of %s %ss for a missing or infinite value in %s",
               medea_show_number(rows - prepared->row_count), medea_show_number(rows),
               prepared->data->noun, medea_text_string(&names));
    medea_text_release(&names);
    return MEDEA_OK;
}

static void gather(const medea_prepared *prepared, const medea_column *column, double *out)
{
    for (size_t i = 0; i < prepared->row_count; i++)
        out[i] = column->reals[medea_prepared_row(prepared, i)];
}

static medea_status trim(medea_prepared *prepared, double percent, medea_result *result,
                         medea_error *err)
{
    const size_t rows = prepared->row_count, count = prepared->variable_count;
    double *values = calloc(rows + 2 * count + 1, sizeof *values);
    if (!values || !list_rows(prepared)) {
        free(values);
        return medea_fail_memory(err);
    }
    double *bounds = values + rows;
    for (size_t i = 0; i < count; i++) {
        gather(prepared, prepared->variables[i].column, values);
        medea_select_quantiles(values, rows, (double[]){percent / 100, 1 - percent / 100}, 2,
                               bounds + 2 * i);
    }
    for (size_t i = 0; i < count; i++)
        keep_within(prepared, prepared->variables[i].column, bounds[2 * i], bounds[2 * i + 1]);
    free(values);
    medea_warn(result, "trimmed %s of %s %ss, which lie in the lowest or highest %g%% of a column",
               medea_show_number(rows - prepared->row_count), medea_show_number(rows),
               prepared->data->noun, percent);
    return MEDEA_OK;
}

static medea_transform wanted_transform(const medea_prepare_options *options,
                                        const medea_variable *variable, double min)
{
    if (options->transform != MEDEA_TRANSFORM_NONE)
        return options->transform;
    if (options->scale == MEDEA_SCALE_LOG ||
        (options->scale == MEDEA_SCALE_AUTO && variable->heavy_tailed && min >= 0))
        return MEDEA_TRANSFORM_LOG;
    return MEDEA_TRANSFORM_NONE;
}

/* What is added before taking logarithms of a column with zeros: a small value of its own, so that
 * the unit does not matter. Reorders `values`. */
static double shift_for_zeros(double *values, size_t count)
{
    size_t positive = 0;
    for (size_t i = 0; i < count; i++)
        if (values[i] > 0)
            values[positive++] = values[i];
    return medea_select_quantile(values, positive, 0.01);
}

/* Transforms the variable, and replaces `moments` by those of the result. */
static bool apply_transform(const medea_prepared *prepared, medea_variable *variable,
                            medea_moments *moments)
{
    const size_t rows = prepared->row_count;
    double *values = calloc(rows, sizeof *values);
    if (!values)
        return false;
    if (variable->transform == MEDEA_TRANSFORM_LOG && moments->min == 0) {
        gather(prepared, variable->column, values);
        variable->shift = shift_for_zeros(values, rows);
    }
    gather(prepared, variable->column, values);
    for (size_t i = 0; i < rows; i++)
        values[i] = medea_variable_scale(variable, values[i]);
    *moments = medea_moments_of(values, rows);
    free(values);
    return true;
}

static bool measure(const medea_prepared *prepared, const medea_column *column, medea_moments *out)
{
    double *values = prepared->rows ? calloc(prepared->row_count, sizeof *values) : column->reals;
    if (!values)
        return false;
    if (prepared->rows)
        gather(prepared, column, values);
    *out = medea_moments_of(values, prepared->row_count);
    if (prepared->rows)
        free(values);
    return true;
}

typedef enum { SCALED, NEGATIVE, CONSTANT, TOO_WIDE, NO_MEMORY } outcome;

static outcome scale_variable(const medea_prepared *prepared, const medea_prepare_options *options,
                              medea_variable *variable)
{
    medea_moments moments;
    if (!measure(prepared, variable->column, &moments))
        return NO_MEMORY;
    variable->spread = 1;
    variable->min = moments.min;
    variable->max = moments.max;
    variable->heavy_tailed = moments.skewness > HEAVY_SKEWNESS;
    const medea_transform wanted = wanted_transform(options, variable, moments.min);
    if (wanted != MEDEA_TRANSFORM_NONE && moments.min >= 0 && moments.min < moments.max) {
        variable->transform = wanted;
        if (!apply_transform(prepared, variable, &moments))
            return NO_MEMORY;
    }
    if (moments.min == moments.max || moments.sd == 0)
        return CONSTANT;
    if (!isfinite(moments.max - moments.min))
        return TOO_WIDE;
    if (options->scale != MEDEA_SCALE_NONE) {
        const bool minmax = options->scale == MEDEA_SCALE_MINMAX;
        variable->origin = minmax ? moments.min : moments.mean;
        variable->spread = minmax ? moments.max - moments.min : moments.sd;
    }
    variable->scaled_mean = (moments.mean - variable->origin) / variable->spread;
    variable->scaled_sd = moments.sd / variable->spread;
    return variable->transform == wanted ? SCALED : NEGATIVE;
}

static medea_status scale_variables(medea_prepared *prepared, const medea_prepare_options *options,
                                    medea_result *result, medea_error *err)
{
    outcome outcomes[MEDEA_MAX_VARIABLES];
    const size_t count = prepared->variable_count;
#pragma omp parallel for schedule(dynamic) if (prepared->row_count > 20000)
    for (size_t i = 0; i < count; i++)
        outcomes[i] = scale_variable(prepared, options, &prepared->variables[i]);
    prepared->variable_count = 0;
    for (size_t i = 0; i < count; i++) {
        const char *name = prepared->variables[i].column->name;
        if (outcomes[i] == NO_MEMORY)
            return medea_fail_memory(err);
        if (outcomes[i] == TOO_WIDE)
            return medea_fail(err, MEDEA_ERR_DATA, "%s: the range of '%s' overflows a number",
                              prepared->data->table->name, name);
        if (outcomes[i] == NEGATIVE)
            medea_warn(result, "'%s' has negative values, so it is not transformed", name);
        if (outcomes[i] == CONSTANT)
            medea_warn(result, "left out '%s', which is constant", name);
        else
            prepared->variables[prepared->variable_count++] = prepared->variables[i];
    }
    if (prepared->variable_count == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "%s: every column is constant: all %ss are alike",
                          prepared->data->table->name, prepared->data->noun);
    return MEDEA_OK;
}

static medea_status refuse_few_rows(const medea_prepared *prepared, medea_error *err)
{
    const medea_dataset *data = prepared->data;
    const size_t rows = prepared->row_count;
    return medea_fail(err, MEDEA_ERR_DATA, "%s has %zu %s%s%s; this needs 2 or more",
                      data->table->name, rows, data->noun, medea_plural(rows),
                      rows < data->table->row_count ? " left without missing or trimmed values"
                                                    : "");
}

medea_status medea_prepare(const medea_dataset *data, const medea_prepare_options *options,
                           medea_result *result, medea_prepared *out, medea_error *err)
{
    if (!(options->trim_percent >= 0 && options->trim_percent < 50))
        return medea_fail(err, MEDEA_ERR_USAGE, "--trim cuts both tails, so it must be below 50");
    if (data->chosen_count > MEDEA_MAX_VARIABLES)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s has %zu columns, over the limit of %d; choose with --columns",
                          data->table->name, data->chosen_count, MEDEA_MAX_VARIABLES);
    if (data->table->row_count >= MEDEA_NONE)
        return medea_fail(err, MEDEA_ERR_DATA, "%s is over the limit of 4 billion rows",
                          data->table->name);
    medea_prepared prepared = {data, calloc(data->chosen_count + 1, sizeof(medea_variable)),
                               .row_count = data->table->row_count};
    medea_status status = prepared.variables ? MEDEA_OK : medea_fail_memory(err);
    if (status == MEDEA_OK && !take_columns(&prepared, result))
        status = drop_incomplete(&prepared, result, err);
    if (status == MEDEA_OK && options->trim_percent > 0 && prepared.row_count > 1)
        status = trim(&prepared, options->trim_percent, result, err);
    if (status == MEDEA_OK && prepared.row_count < 2)
        status = refuse_few_rows(&prepared, err);
    if (status == MEDEA_OK)
        status = scale_variables(&prepared, options, result, err);
    if (status == MEDEA_OK)
        *out = prepared;
    else
        medea_prepared_release(&prepared);
    return status;
}

void medea_prepared_release(medea_prepared *prepared)
{
    free(prepared->variables);
    free(prepared->rows);
    *prepared = (medea_prepared){0};
}

const double **medea_prepared_columns(const medea_prepared *prepared, medea_pool *pool)
{
    const size_t rows = prepared->row_count, count = prepared->variable_count;
    const double **columns = medea_pool_take(pool, count, sizeof *columns);
    double *values = medea_pool_take(pool, count * rows, sizeof *values);
    if (pool->failed)
        return NULL;
#pragma omp parallel for schedule(dynamic) if (rows > 20000)
    for (size_t variable = 0; variable < count; variable++) {
        columns[variable] = values + variable * rows;
        for (size_t i = 0; i < rows; i++)
            values[variable * rows + i] = medea_prepared_value(prepared, i, variable);
    }
    return columns;
}

void medea_prepared_explain(const medea_prepared *prepared, const medea_prepare_options *options,
                            medea_result *result)
{
    enum { MOST_NAMED = 20 };
    const size_t count = prepared->variable_count, named = MEDEA_MIN(count, (size_t)MOST_NAMED);
    medea_text list = {0};
    for (size_t i = 0; i < named; i++) {
        const medea_variable *variable = &prepared->variables[i];
        const char *name = variable->column->name;
        medea_text_add_separator(&list, i, named + (named < count));
        if (variable->transform == MEDEA_TRANSFORM_NONE)
            medea_text_add(&list, name);
        else if (variable->shift > 0)
            medea_text_format(&list, "log10(%s + %g)", name, variable->shift);
        else
            medea_text_format(&list, "%s(%s)",
                              variable->transform == MEDEA_TRANSFORM_LOG ? "log10" : "sqrt", name);
    }
    if (named < count)
        medea_text_format(&list, " and %zu more", count - named);
    medea_note(result, "Based on %s %ss and on %s, %s.", medea_show_number(prepared->row_count),
               prepared->data->noun, medea_text_string(&list),
               options->scale == MEDEA_SCALE_NONE     ? "not scaled"
               : options->scale == MEDEA_SCALE_MINMAX ? "scaled from 0 to 1"
                                                      : "as z-scores");
    medea_text_release(&list);
}
