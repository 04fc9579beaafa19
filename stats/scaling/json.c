#include "stats/scaling/json.h"
#include "base/number.h"
#include <math.h>
#include <string.h>

typedef struct {
    yajl_gen json;
    const char *const *names;
    bool failed;
} writer;

static void check(writer *self, yajl_gen_status status)
{
    self->failed |= status != yajl_gen_status_ok;
}

static void put_text(writer *self, const char *text)
{
    check(self, yajl_gen_string(self->json, (const unsigned char *)text, strlen(text)));
}

/* `key` is NULL inside an array. */
static void put_number(writer *self, const char *key, double number)
{
    const medea_label label = medea_real_text(number);
    if (key)
        put_text(self, key);
    self->failed |= !isfinite(number);
    check(self, yajl_gen_number(self->json, label.text, strlen(label.text)));
}

static void open_array(writer *self, const char *key)
{
    put_text(self, key);
    check(self, yajl_gen_array_open(self->json));
}

static void write_term(writer *self, const medea_scaling_formula *formula, size_t term)
{
    check(self, yajl_gen_map_open(self->json));
    put_number(self, "coefficient", formula->terms[term].coefficient);
    open_array(self, "factors");
    for (size_t j = 0; j < MEDEA_SCALING_PARAMETERS; j++) {
        const medea_scaling_factor factor = formula->terms[term].factors[j];
        if (!factor.numerator && !factor.logs)
            continue;
        check(self, yajl_gen_map_open(self->json));
        put_text(self, "parameter");
        put_text(self, self->names[j]);
        put_number(self, "numerator", factor.numerator);
        put_number(self, "denominator", MEDEA_MAX(factor.denominator, 1));
        put_number(self, "logs", factor.logs);
        check(self, yajl_gen_map_close(self->json));
    }
    check(self, yajl_gen_array_close(self->json));
    open_array(self, "errors");
    for (size_t column = 0; column < formula->term_count; column++)
        put_number(self, NULL, formula->errors[term][column]);
    check(self, yajl_gen_array_close(self->json));
    check(self, yajl_gen_map_close(self->json));
}

static void write_regime(writer *self, const medea_scaling_regime *regime)
{
    check(self, yajl_gen_map_open(self->json));
    put_number(self, "from", regime->from);
    put_number(self, "to", regime->to);
    open_array(self, "formulas");
    for (size_t i = 0; i < regime->formula_count; i++) {
        const medea_scaling_formula *formula = &regime->formulas[i];
        check(self, yajl_gen_map_open(self->json));
        put_number(self, "probability", formula->probability);
        put_number(self, "freedom", formula->freedom);
        put_number(self, "scatter", formula->scatter);
        open_array(self, "terms");
        for (size_t term = 0; term < formula->term_count; term++)
            write_term(self, formula, term);
        check(self, yajl_gen_array_close(self->json));
        check(self, yajl_gen_map_close(self->json));
    }
    check(self, yajl_gen_array_close(self->json));
    check(self, yajl_gen_map_close(self->json));
}

static void write_drifts(writer *self, const medea_scaling_model *model)
{
    open_array(self, "drifts");
    for (size_t j = 0; j < model->parameter_count; j++) {
        if (!(model->drifts[j].rate > 0))
            continue;
        check(self, yajl_gen_map_open(self->json));
        put_text(self, "parameter");
        put_text(self, self->names[j]);
        put_number(self, "beyond", model->drifts[j].to);
        put_number(self, "rate", model->drifts[j].rate);
        check(self, yajl_gen_map_close(self->json));
    }
    check(self, yajl_gen_array_close(self->json));
}

medea_status medea_scaling_write(const medea_scaling_model *model, const char *const *names,
                                 yajl_gen json, medea_error *err)
{
    medea_text formula = {0};
    medea_scaling_describe(model, names, &formula);
    writer self = {json, names, formula.failed};
    check(&self, yajl_gen_map_open(json));
    put_text(&self, "formula");
    put_text(&self, medea_text_string(&formula));
    medea_text_release(&formula);
    put_number(&self, "points", (double)model->place_count);
    put_number(&self, "error", model->error);
    put_text(&self, "never_negative");
    check(&self, yajl_gen_bool(json, model->never_negative));
    if (model->regime_count == 2) {
        put_text(&self, "changes_with");
        put_text(&self, names[0]);
    }
    write_drifts(&self, model);
    open_array(&self, "regimes");
    for (size_t i = 0; i < model->regime_count; i++)
        write_regime(&self, &model->regimes[i]);
    check(&self, yajl_gen_array_close(json));
    check(&self, yajl_gen_map_close(json));
    return self.failed
               ? medea_fail(err, MEDEA_ERR_DATA, "a scaling model cannot be written as JSON")
               : MEDEA_OK;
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
        model.drifts[get_parameter(&self, drifts[i], "parameter")] =
            (medea_scaling_drift){.to = get_number(&self, drifts[i], "beyond", 1e-300, INFINITY),
                                  .rate = get_number(&self, drifts[i], "rate", 0, INFINITY)};
    if (self.wrong)
        return medea_fail(err, MEDEA_ERR_DATA, "a scaling model's \"%s\" is missing or wrong",
                          self.wrong);
    *out = model;
    return MEDEA_OK;
}
