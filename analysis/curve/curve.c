#include "analysis/curve/curve.h"
#include "base/sort.h"
#include "base/text.h"
#include "stats/fit/curve.h"
#include <string.h>
#include <strings.h>

enum {
    MOST_FORMS = 16,
    DRAWN_POINTS = 1500,
    CURVE_POINTS = 600,
    DRAWN_COLUMNS = 12,
    DRAWN_CURVES = 2
};

static const char *const kind_names[MEDEA_CURVE_KIND_COUNT] = {"polynomial", "exponential", "power",
                                                               "trigonometric"};

typedef struct {
    medea_curve_kind kind;
    size_t terms;
} form;

typedef struct {
    const medea_dataset *data;
    const medea_column *along; /* or NULL */
    const char *x_name;
    form forms[MOST_FORMS];
    size_t form_count;
    bool named;
    double *positions; /* of each row, negated */
    size_t *order;     /* the rows by ascending x */
    medea_table *curves, *parameters, *residuals;

    /* Of the column at hand. */
    const medea_column *column;
    double *x, *y;
    size_t count;
    medea_curve fitted[MOST_FORMS];
    size_t fitted_count;

    size_t done;
    const char *refusal; /* why the first column or curve that failed did */
    medea_pool pool;
} fitting;

static bool read_form(const char *name, form *out)
{
    for (int kind = 0; kind < MEDEA_CURVE_KIND_COUNT; kind++) {
        const size_t length = strlen(kind_names[kind]);
        int64_t degree = -1;
        if (strncasecmp(name, kind_names[kind], length) == 0 &&
            (!name[length] || (kind == MEDEA_CURVE_POLYNOMIAL &&
                               medea_parse_integer(name + length, strlen(name + length), &degree) &&
                               degree >= 0 && degree <= MEDEA_MOST_DEGREE))) {
            *out = (form){(medea_curve_kind)kind, (size_t)(degree + 1)};
            return true;
        }
    }
    return false;
}

static medea_status read_forms(fitting *self, const char *list, medea_error *err)
{
    const char *const *names = kind_names;
    self->form_count = MEDEA_CURVE_KIND_COUNT;
    if (list)
        names = medea_split(&self->pool, list, ',', &self->form_count);
    if (self->form_count == 0 || self->form_count > MOST_FORMS)
        return medea_fail(err, MEDEA_ERR_USAGE, "--family takes 1 to %d names", MOST_FORMS);
    for (size_t i = 0; i < self->form_count; i++)
        if (!read_form(names[i], &self->forms[i]))
            return medea_fail(err, MEDEA_ERR_USAGE,
                              "there is no curve '%.60s'; there are polynomial, polynomialN (of "
                              "degree 0 to %d), exponential, power and trigonometric",
                              names[i], MEDEA_MOST_DEGREE);
    return MEDEA_OK;
}

static medea_status order_rows(fitting *self, const char *name, medea_error *err)
{
    const medea_table *table = self->data->table;
    medea_column *along = NULL;
    const medea_status status =
        name ? medea_dataset_column(self->data, name, &along, err) : MEDEA_OK;
    if (status != MEDEA_OK)
        return status;
    if (along && along->type == MEDEA_TEXT)
        return medea_fail(err, MEDEA_ERR_DATA, "%s: column '%s' holds text, not numbers",
                          table->name, along->name);
    self->along = along;
    self->x_name = along ? along->name : "row";
    self->positions = medea_pool_take(&self->pool, table->row_count, sizeof *self->positions);
    self->order = medea_pool_take(&self->pool, table->row_count, sizeof *self->order);
    self->x = medea_pool_take(&self->pool, table->row_count, sizeof *self->x);
    self->y = medea_pool_take(&self->pool, table->row_count, sizeof *self->y);
    if (!self->positions || !self->order || !self->x || !self->y)
        return medea_fail_memory(err);
    for (size_t row = 0; row < table->row_count; row++)
        self->positions[row] = -(along ? medea_column_number(along, row) : (double)(row + 1));
    medea_order_descending(self->positions, table->row_count, self->order);
    return MEDEA_OK;
}

static void take_points(fitting *self, medea_result *result)
{
    const size_t rows = self->data->table->row_count;
    self->count = 0;
    for (size_t i = 0; i < rows; i++) {
        self->x[self->count] = -self->positions[self->order[i]];
        self->y[self->count] = self->column->reals[self->order[i]];
        self->count += isfinite(self->x[self->count]) && isfinite(self->y[self->count]);
    }
    if (self->count < rows)
        medea_warn(result, "%s: left out %s with a missing or infinite value", self->column->name,
                   medea_show_count(rows - self->count, self->data->noun));
}

static void add_term(medea_text *text, double coefficient, bool is_first)
{
    medea_text_format(text, "%s%.6g",
                      coefficient < 0 ? (is_first ? "-" : " - ")
                      : is_first      ? ""
                                      : " + ",
                      fabs(coefficient));
}

static const char *formula_of(fitting *self, const medea_curve *curve)
{
    const char *u = curve->origin == 0
                        ? self->x_name
                        : medea_pool_format(&self->pool, "(%s %c %s)", self->x_name,
                                            curve->origin < 0 ? '+' : '-',
                                            medea_real_text(fabs(curve->origin)).text);
    const double last = curve->parameters[medea_curve_parameter_count(curve) - 1];
    medea_text text = {0};
    for (size_t i = 0; i < curve->terms; i++) {
        add_term(&text, curve->parameters[i], i == 0);
        if (curve->kind == MEDEA_CURVE_POLYNOMIAL && i > 0)
            medea_text_format(&text, " * %s%s%.0zu", u, i > 1 ? "^" : "", i > 1 ? i : 0);
        else if (curve->kind == MEDEA_CURVE_TRIGONOMETRIC && i > 0)
            medea_text_format(&text, " * %s(%zu * pi * %s / %.8g)", i % 2 ? "cos" : "sin",
                              i + i % 2, u, last);
        else if (curve->kind == MEDEA_CURVE_EXPONENTIAL && i == 0)
            medea_text_format(&text, " * exp(%.6g * %s)", last, u);
        else if (curve->kind == MEDEA_CURVE_POWER && i == 0)
            medea_text_format(&text, " * %s^%.6g", u, last);
    }
    return medea_text_keep(&text, &self->pool);
}

/* A polynomial keeps the name that it was asked for by. */
static const char *name_of(fitting *self, const medea_curve *curve)
{
    for (size_t i = 0; i < self->form_count; i++)
        if (self->forms[i].kind == curve->kind && self->forms[i].terms == curve->terms)
            return medea_pool_format(&self->pool, "%s%zu", kind_names[curve->kind],
                                     curve->terms - 1);
    return kind_names[curve->kind];
}

static void refuse(fitting *self, const char *reason, bool warns, medea_result *result)
{
    self->refusal = self->refusal ? self->refusal : reason;
    if (warns)
        medea_warn(result, "%s", reason);
}

static medea_status fit_forms(fitting *self, medea_result *result, medea_error *err)
{
    const medea_profile_points points = {self->x, self->y, self->count};
    for (const form *wanted = self->forms; wanted < self->forms + self->form_count; wanted++) {
        medea_curve curve;
        const medea_status status =
            medea_curve_fit(wanted->kind, wanted->terms, points, &curve, err);
        if (status != MEDEA_OK)
            return status;
        if (curve.failure) {
            refuse(self,
                   medea_pool_format(&self->pool, "no %s curve is fitted to %s: %s",
                                     name_of(self, &curve), self->column->name, curve.failure),
                   self->named, result);
            continue;
        }
        size_t at = self->fitted_count++;
        for (; at > 0 && curve.bic < self->fitted[at - 1].bic; at--)
            self->fitted[at] = self->fitted[at - 1];
        self->fitted[at] = curve;
    }
    return MEDEA_OK;
}

static void tabulate(fitting *self, const medea_curve *curve)
{
    const medea_value column = medea_string(self->column->name);
    const medea_value family = medea_string(name_of(self, curve));
    MEDEA_ROW(self->curves, column, family, medea_real(curve->r_squared),
              medea_real(sqrt(curve->rss / (double)self->count)), medea_real(curve->bic),
              medea_string(formula_of(self, curve)));
    for (size_t i = 0; i < medea_curve_parameter_count(curve); i++) {
        const medea_label name = medea_curve_parameter_name(curve, i);
        const double value = curve->parameters[i], margin = curve->margins[i];
        MEDEA_ROW(self->parameters, column, family, medea_string(name.text), medea_real(value),
                  medea_real(value - margin), medea_real(value + margin));
    }
    if (curve->origin != 0)
        MEDEA_ROW(self->parameters, column, family, medea_string("origin"),
                  medea_real(curve->origin));
}

/* Returns the correlation of each residual with the next. */
static double list_residuals(const fitting *self)
{
    double before = 0, products = 0, squares = 0;
    for (size_t i = 0; i < self->count; i++) {
        const double fitted = medea_curve_value(self->fitted, self->x[i]);
        const double residual = self->y[i] - fitted;
        MEDEA_ROW(self->residuals, medea_string(self->column->name), medea_real(self->x[i]),
                  medea_real(self->y[i]), medea_real(fitted), medea_real(residual));
        products += before * residual;
        squares += residual * residual;
        before = residual;
    }
    return products / squares;
}

static void explain(fitting *self, double autocorrelation, medea_result *result)
{
    const medea_curve *best = self->fitted;
    const char *name = self->column->name;
    const medea_label error = medea_show(sqrt(best->rss / (double)self->count), self->column->unit);
    const bool is_exact = best->r_squared > 1 - 1e-13;
    const bool patterned = autocorrelation > fmax(0.3, 2 / sqrt((double)self->count));
    void (*add)(medea_result *, const char *, ...) = self->done ? medea_finding : medea_headline;
    const char *remark =
        patterned ? " The residuals run in streaks, so the curve misses some of the shape and the "
                    "intervals are too narrow."
                  : "";
    if (best->kind == MEDEA_CURVE_POLYNOMIAL && best->terms == 1)
        add(result, "%s follows no curve in %s better than the constant %s.%s", name, self->x_name,
            medea_show(best->parameters[0], self->column->unit).text, remark);
    else if (is_exact)
        add(result, "%s = %s, exactly.", name, formula_of(self, best));
    else
        add(result,
            "%s = %s. This %s curve explains %s of the variance, with residuals of about %s.%s",
            name, formula_of(self, best), kind_names[best->kind],
            medea_show_share(fmax(0, best->r_squared)), error.text, remark);
}

static medea_figure *start_figure(fitting *self, const char *kind, const char *label,
                                  medea_result *result)
{
    const char *name = self->column->name;
    return medea_result_figure(
        result,
        &(medea_figure){.name = medea_pool_format(&self->pool, "%s_%s", kind, name),
                        .title = medea_pool_format(&self->pool, "%s: %s", name, kind),
                        .x = {self->x_name, self->along ? self->along->unit : MEDEA_UNIT_NONE},
                        .y = {label, self->column->unit},
                        .small = true});
}

static void draw(fitting *self, medea_result *result)
{
    double x[DRAWN_POINTS], y[DRAWN_POINTS], residuals[DRAWN_POINTS];
    const size_t count = MEDEA_MIN(self->count, (size_t)DRAWN_POINTS);
    for (size_t i = 0; i < count; i++) {
        x[i] = self->x[i * (self->count - 1) / (count - 1)];
        y[i] = self->y[i * (self->count - 1) / (count - 1)];
        residuals[i] = y[i] - medea_curve_value(self->fitted, x[i]);
    }
    medea_figure *figure = start_figure(self, "curves", self->column->name, result);
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_POINTS, NULL, MEDEA_COLOUR_GREY,
                                            .count = count, .x = x, .y = y});
    medea_figure_add(start_figure(self, "residuals", "residual", result),
                     &(medea_layer){MEDEA_MARK_POINTS, .count = count, .x = x, .y = residuals});
    const double low = x[0], span = x[count - 1] - low;
    for (size_t fit = 0; fit < MEDEA_MIN(self->fitted_count, (size_t)DRAWN_CURVES); fit++) {
        for (size_t i = 0; i < CURVE_POINTS; i++) {
            x[i] = low + span * (double)i / (CURVE_POINTS - 1);
            y[i] = medea_curve_value(&self->fitted[fit], x[i]);
        }
        medea_figure_add(figure, &(medea_layer){MEDEA_MARK_LINE, name_of(self, &self->fitted[fit]),
                                                (int)fit, .dashed = fit > 0, .count = CURVE_POINTS,
                                                .x = x, .y = y});
    }
}

static const char *obstacle(const fitting *self)
{
    if (self->count < 2 || self->x[0] == self->x[self->count - 1])
        return "it has values at fewer than two different x";
    if (!isfinite(self->x[self->count - 1] - self->x[0]))
        return "x spans more than a double can hold";
    for (size_t i = 1; i < self->count; i++)
        if (self->y[i] != self->y[0])
            return NULL;
    return "it is constant";
}

static medea_status fit_column(fitting *self, medea_result *result, medea_error *err)
{
    take_points(self, result);
    self->fitted_count = 0;
    const char *failure = obstacle(self);
    if (failure)
        refuse(self,
               medea_pool_format(&self->pool, "no curve is fitted to %s: %s", self->column->name,
                                 failure),
               true, result);
    const medea_status status = failure ? MEDEA_OK : fit_forms(self, result, err);
    if (status != MEDEA_OK || self->fitted_count == 0)
        return status;
    for (size_t i = 0; i < self->fitted_count; i++)
        tabulate(self, &self->fitted[i]);
    explain(self, list_residuals(self), result);
    if (result->wants_figures && self->done < DRAWN_COLUMNS)
        draw(self, result);
    self->done++;
    return MEDEA_OK;
}

medea_status medea_curves(const medea_dataset *data, const medea_curve_options *options,
                          medea_result *result, medea_error *err)
{
    fitting self = {data, .named = options->families != NULL};
    self.curves =
        medea_result_table(result, "curves", "Curves, best first", MEDEA_SHOW_HEAD,
                           "column:text family:text r2:real rmse:real bic:real formula:text");
    self.parameters =
        medea_result_table(result, "parameters", "Parameters, with 95% intervals", MEDEA_SHOW_HEAD,
                           "column:text family:text name:text value:real low:real high:real");
    self.residuals =
        medea_result_table(result, "residuals", "Residuals of the best curves", MEDEA_SHOW_DETAIL,
                           "column:text x:real y:real fitted:real residual:real");
    medea_status status = read_forms(&self, options->families, err);
    if (status == MEDEA_OK)
        status = order_rows(&self, options->x, err);
    for (size_t i = 0; status == MEDEA_OK && i < data->chosen_count; i++) {
        self.column = data->chosen[i];
        if (self.column != self.along)
            status = fit_column(&self, result, err);
    }
    if (status == MEDEA_OK && self.done == 0)
        status = medea_fail(err, MEDEA_ERR_DATA, "%s: %s", data->table->name,
                            self.refusal ? self.refusal : "there is no column to fit but x");
    result->pool.failed |= self.pool.failed;
    medea_pool_release(&self.pool);
    return status;
}
