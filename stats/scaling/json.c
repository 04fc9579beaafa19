#include "stats/scaling/json.h"
#include "base/number.h"
#include <math.h>
#include <string.h>

static void write_term(medea_json_writer *json, const char *const *names,
                       const medea_scaling_formula *formula, size_t term)
{
    medea_json_open(json, NULL, MEDEA_JSON_OBJECT);
    medea_json_number(json, "coefficient", formula->terms[term].coefficient);
    medea_json_open(json, "factors", MEDEA_JSON_ARRAY);
    for (size_t j = 0; j < MEDEA_SCALING_PARAMETERS; j++) {
        const medea_scaling_factor factor = formula->terms[term].factors[j];
        if (!factor.numerator && !factor.logs)
            continue;
        medea_json_open(json, NULL, MEDEA_JSON_OBJECT);
        medea_json_text(json, "parameter", names[j]);
        medea_json_number(json, "numerator", factor.numerator);
        medea_json_number(json, "denominator", MEDEA_MAX(factor.denominator, 1));
        medea_json_number(json, "logs", factor.logs);
        medea_json_close(json);
    }
    medea_json_close(json);
    medea_json_open(json, "errors", MEDEA_JSON_ARRAY);
    for (size_t column = 0; column < formula->term_count; column++)
        medea_json_number(json, NULL, formula->errors[term][column]);
    medea_json_close(json);
    medea_json_close(json);
}

static void write_regime(medea_json_writer *json, const char *const *names,
                         const medea_scaling_regime *regime)
{
    medea_json_open(json, NULL, MEDEA_JSON_OBJECT);
    medea_json_number(json, "from", regime->from);
    medea_json_number(json, "to", regime->to);
    medea_json_open(json, "formulas", MEDEA_JSON_ARRAY);
    for (size_t i = 0; i < regime->formula_count; i++) {
        const medea_scaling_formula *formula = &regime->formulas[i];
        medea_json_open(json, NULL, MEDEA_JSON_OBJECT);
        medea_json_number(json, "probability", formula->probability);
        medea_json_number(json, "freedom", formula->freedom);
        medea_json_number(json, "scatter", formula->scatter);
        medea_json_open(json, "terms", MEDEA_JSON_ARRAY);
        for (size_t term = 0; term < formula->term_count; term++)
            write_term(json, names, formula, term);
        medea_json_close(json);
        medea_json_close(json);
    }
    medea_json_close(json);
    medea_json_close(json);
}

static void write_drifts(medea_json_writer *json, const char *const *names,
                         const medea_scaling_model *model)
{
    medea_json_open(json, "drifts", MEDEA_JSON_ARRAY);
    for (size_t j = 0; j < model->parameter_count; j++) {
        if (!(model->drifts[j].down > 0 || model->drifts[j].up > 0))
            continue;
        medea_json_open(json, NULL, MEDEA_JSON_OBJECT);
        medea_json_text(json, "parameter", names[j]);
        medea_json_number(json, "beyond", model->drifts[j].to);
        medea_json_number(json, "rate", model->drifts[j].up);
        medea_json_number(json, "rate_down", model->drifts[j].down);
        medea_json_close(json);
    }
    medea_json_close(json);
}

void medea_scaling_write(const medea_scaling_model *model, const char *const *names,
                         medea_json_writer *json, const char *key)
{
    medea_text formula = {0};
    medea_scaling_describe(model, names, &formula);
    json->text.failed |= formula.failed;
    medea_json_open(json, key, MEDEA_JSON_OBJECT);
    medea_json_text(json, "formula", medea_text_string(&formula));
    medea_text_release(&formula);
    medea_json_number(json, "points", (double)model->place_count);
    medea_json_number(json, "error", model->error);
    medea_json_bool(json, "never_negative", model->never_negative);
    if (model->regime_count == 2)
        medea_json_text(json, "changes_with", names[0]);
    write_drifts(json, names, model);
    medea_json_open(json, "regimes", MEDEA_JSON_ARRAY);
    for (size_t i = 0; i < model->regime_count; i++)
        write_regime(json, names, &model->regimes[i]);
    medea_json_close(json);
    medea_json_close(json);
}

typedef struct {
    const char *const *names;
    size_t parameter_count;
    const char *wrong; /* the first member that is */
} reader;

static yajl_val member(yajl_val object, const char *key)
{
    return yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_any);
}

static void note_wrong(reader *self, const char *key)
{
    self->wrong = self->wrong ? self->wrong : key;
}

static double number_of(reader *self, yajl_val value, const char *key, double least, double most)
{
    double number;
    if (YAJL_IS_NUMBER(value) &&
        medea_parse_real(value->u.number.r, strlen(value->u.number.r), &number) &&
        number >= least && number <= most)
        return number;
    note_wrong(self, key);
    return 0;
}

static double get_number(reader *self, yajl_val object, const char *key, double least, double most)
{
    return number_of(self, member(object, key), key, least, most);
}

/* Returns the array's length; 0 if it is wrong. */
static size_t get_array(reader *self, yajl_val object, const char *key, size_t least, size_t most,
                        yajl_val **items)
{
    const yajl_val array = member(object, key);
    if (!YAJL_IS_ARRAY(array) || array->u.array.len < least || array->u.array.len > most) {
        note_wrong(self, key);
        return 0;
    }
    *items = array->u.array.values;
    return array->u.array.len;
}

static size_t get_parameter(reader *self, yajl_val object, const char *key)
{
    const yajl_val name = member(object, key);
    for (size_t j = 0; YAJL_IS_STRING(name) && j < self->parameter_count; j++)
        if (strcmp(name->u.string, self->names[j]) == 0)
            return j;
    note_wrong(self, key);
    return 0;
}

static void read_term(reader *self, yajl_val object, medea_scaling_formula *formula, size_t term)
{
    yajl_val *items;
    formula->terms[term].coefficient = get_number(self, object, "coefficient", -INFINITY, INFINITY);
    for (size_t i =
             get_array(self, object, "factors", 0, term ? MEDEA_SCALING_PARAMETERS : 0, &items);
         i-- > 0;)
        formula->terms[term].factors[get_parameter(self, items[i], "parameter")] =
            (medea_scaling_factor){(int8_t)get_number(self, items[i], "numerator", -100, 100),
                                   (int8_t)get_number(self, items[i], "denominator", 1, 100),
                                   (int8_t)get_number(self, items[i], "logs", 0, 100)};
    for (size_t i =
             get_array(self, object, "errors", formula->term_count, formula->term_count, &items);
         i-- > 0;)
        formula->errors[term][i] = number_of(self, items[i], "errors", -INFINITY, INFINITY);
}

static void read_regime(reader *self, yajl_val object, medea_scaling_regime *regime)
{
    yajl_val *formulas, *terms;
    regime->from = get_number(self, object, "from", -INFINITY, INFINITY);
    regime->to = get_number(self, object, "to", regime->from, INFINITY);
    regime->formula_count =
        get_array(self, object, "formulas", 1, MEDEA_SCALING_FORMULAS, &formulas);
    for (size_t i = 0; i < regime->formula_count; i++) {
        medea_scaling_formula *formula = &regime->formulas[i];
        formula->probability = get_number(self, formulas[i], "probability", 1e-12, 1);
        formula->freedom = get_number(self, formulas[i], "freedom", 1, 1e12);
        formula->scatter = get_number(self, formulas[i], "scatter", 0, INFINITY);
        formula->term_count = get_array(self, formulas[i], "terms", 1, MEDEA_SCALING_TERMS, &terms);
        for (size_t term = 0; term < formula->term_count; term++)
            read_term(self, terms[term], formula, term);
    }
}

/* One rate holds for both directions. */
static void read_drift(reader *self, yajl_val object, medea_scaling_drift *drift)
{
    drift->to = get_number(self, object, "beyond", 1e-300, INFINITY);
    drift->up = get_number(self, object, "rate", 0, INFINITY);
    drift->down = member(object, "rate_down") ? get_number(self, object, "rate_down", 0, INFINITY)
                                              : drift->up;
}

medea_status medea_scaling_read(yajl_val object, const char *const *names, size_t parameter_count,
                                medea_scaling_model *out, medea_error *err)
{
    reader self = {names, MEDEA_MIN(parameter_count, MEDEA_SCALING_PARAMETERS), NULL};
    medea_scaling_model model = {.parameter_count = self.parameter_count};
    const yajl_val never_negative = member(object, "never_negative");
    yajl_val *regimes, *drifts;
    model.regime_count =
        get_array(&self, object, "regimes", 1, MEDEA_COUNT(model.regimes), &regimes);
    model.place_count = (size_t)get_number(&self, object, "points", 0, 1e9);
    model.error = get_number(&self, object, "error", 0, INFINITY);
    model.never_negative = YAJL_IS_TRUE(never_negative);
    if (model.regime_count == 2 && get_parameter(&self, object, "changes_with") != 0)
        note_wrong(&self, "changes_with");
    for (size_t i = 0; i < model.regime_count; i++)
        read_regime(&self, regimes[i], &model.regimes[i]);
    for (size_t i = get_array(&self, object, "drifts", 0, MEDEA_SCALING_PARAMETERS, &drifts);
         i-- > 0;)
        read_drift(&self, drifts[i], &model.drifts[get_parameter(&self, drifts[i], "parameter")]);
    if (self.wrong)
        return medea_fail(err, MEDEA_ERR_DATA, "a scaling model's \"%s\" is missing or wrong",
                          self.wrong);
    *out = model;
    return MEDEA_OK;
}
