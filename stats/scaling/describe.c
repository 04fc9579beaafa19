#include "base/number.h"
#include "stats/scaling/model.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_power(medea_text *text, const char *name, int numerator, int denominator)
{
    if (denominator > 1)
        medea_text_format(text, "%s^(%d/%d)", name, numerator, denominator);
    else if (numerator > 1)
        medea_text_format(text, "%s^%d", name, numerator);
    else
        medea_text_add(text, name);
}

/* Without its sign. A coefficient of 1 is left out before a factor. */
static void add_term(medea_text *text, const medea_scaling_term *term, const char *const *names)
{
    const double size = fabs(term->coefficient);
    bool multiplies = false;
    for (size_t j = 0; j < MEDEA_SCALING_PARAMETERS; j++)
        multiplies |= term->factors[j].numerator > 0 || term->factors[j].logs > 0;
    const char *times = multiplies && fabs(size - 1) < 5e-6 ? "" : " * ";
    if (*times)
        medea_text_format(text, size >= 1e4 && size < 1e7 ? "%.0f" : "%.5g", size);
    for (size_t j = 0; j < MEDEA_SCALING_PARAMETERS; j++) {
        const medea_scaling_factor factor = term->factors[j];
        if (factor.numerator > 0) {
            medea_text_add(text, times);
            add_power(text, names[j], factor.numerator, factor.denominator);
            times = " * ";
        }
        if (factor.logs > 0) {
            medea_text_format(text, "%slog2(%s", times, names[j]);
            add_power(text, ")", factor.logs, 1);
            times = " * ";
        }
    }
    for (size_t j = 0; j < MEDEA_SCALING_PARAMETERS; j++)
        if (term->factors[j].numerator < 0) {
            medea_text_add(text, " / ");
            add_power(text, names[j], -term->factors[j].numerator, term->factors[j].denominator);
        }
}

static double growth_of(const medea_scaling_term *term)
{
    double growth = 0;
    for (size_t j = 0; j < MEDEA_SCALING_PARAMETERS; j++) {
        const medea_scaling_factor factor = term->factors[j];
        growth += (factor.numerator ? (double)factor.numerator / factor.denominator : 0) +
                  0.01 * factor.logs;
    }
    return growth;
}

static int by_growth(const void *first, const void *second)
{
    const double a = growth_of(first), b = growth_of(second);
    return (a > b) - (a < b);
}

/* The constant, and then the terms by how fast they grow; but what is taken away comes last. */
static void add_formula(medea_text *text, medea_scaling_formula formula, const char *const *names)
{
    qsort(formula.terms + 1, formula.term_count - 1, sizeof *formula.terms, by_growth);
    size_t written = 0;
    for (int negative = 0; negative <= 1; negative++)
        for (size_t term = 0; term < formula.term_count; term++) {
            const double coefficient = formula.terms[term].coefficient;
            if (negative ? coefficient >= 0 : coefficient <= 0)
                continue;
            medea_text_add(text, written++ ? (negative ? " - " : " + ") : (negative ? "-" : ""));
            add_term(text, &formula.terms[term], names);
        }
    if (written == 0)
        medea_text_add(text, "0");
}

void medea_scaling_describe(const medea_scaling_model *model, const char *const *names,
                            medea_text *text)
{
    const medea_scaling_regime *regimes = model->regimes;
    add_formula(text, regimes[0].formulas[0], names);
    if (model->regime_count == 1)
        return;
    medea_text_format(text, " for %s <= %s; ", names[0], medea_real_text(regimes[0].to).text);
    add_formula(text, regimes[1].formulas[0], names);
    medea_text_format(text, " for %s >= %s", names[0], medea_real_text(regimes[1].from).text);
}
