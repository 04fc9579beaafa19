#include "stats/scaling/search.h"
#include <math.h>
#include <string.h>

enum { TERMS = MEDEA_SCALING_TERMS - 1, LINEAR = 1, NEAR_EVIDENCE = 5, MOST_ROUNDS = 12 };

typedef struct {
    const medea_regression *regression;
    medea_shortlist *list;
    medea_ranked_shape summit; /* of the current climb */
} search;

/* Sorts the terms, the largest bytes first, and drops one that is there twice. */
static medea_formula_shape in_order(medea_formula_shape shape)
{
    const size_t size = sizeof shape.terms[0];
    for (size_t i = 0; i < TERMS; i++)
        for (size_t j = i + 1; j < TERMS; j++) {
            uint8_t other[sizeof shape.terms[0]];
            memcpy(other, shape.terms[j], size);
            const int order = memcmp(shape.terms[i], other, size);
            if (order < 0) {
                memcpy(shape.terms[j], shape.terms[i], size);
                memcpy(shape.terms[i], other, size);
            } else if (order == 0) {
                memset(shape.terms[j], 0, size);
            }
        }
    return shape;
}

static void enlist(medea_shortlist *list, medea_ranked_shape entry)
{
    size_t place = list->count;
    while (place > 0 && list->best[place - 1].evidence < entry.evidence)
        place--;
    for (size_t i = place; i-- > 0 && list->best[i].evidence == entry.evidence;)
        if (memcmp(&list->best[i].shape, &entry.shape, sizeof entry.shape) == 0)
            return;
    if (place == MEDEA_SCALING_FORMULAS)
        return;
    list->count += list->count < MEDEA_SCALING_FORMULAS;
    memmove(&list->best[place + 1], &list->best[place], (list->count - place - 1) * sizeof entry);
    list->best[place] = entry;
}

static void try_shape(search *self, medea_formula_shape shape)
{
    medea_solution solution;
    shape = in_order(shape);
    if (!medea_regression_solve(self->regression, &shape, &solution))
        return;
    const medea_ranked_shape entry = {shape, solution.evidence};
    enlist(self->list, entry);
    if (entry.evidence > self->summit.evidence)
        self->summit = entry;
}

/* Tries every factor of a parameter in one term, and in all terms that share that one's. */
static void vary_factor(search *self, size_t term, size_t parameter)
{
    const medea_formula_shape start = self->summit.shape;
    const uint8_t old = start.terms[term][parameter];
    for (int choice = 0; choice < MEDEA_FACTOR_CHOICES; choice++) {
        medea_formula_shape alone = start, shared = start;
        alone.terms[term][parameter] = (uint8_t)choice;
        for (size_t other = term; other < TERMS; other++)
            if (other == term || (old && start.terms[other][parameter] == old))
                shared.terms[other][parameter] = (uint8_t)choice;
        try_shape(self, alone);
        if (memcmp(&alone, &shared, sizeof alone) != 0)
            try_shape(self, shared);
    }
}

/* Tries every sum of products of the factors in use; a set of parameters is a number's bits. */
static void vary_structure(search *self)
{
    const size_t parameters = self->regression->parameter_count;
    uint8_t factors[MEDEA_SCALING_PARAMETERS] = {LINEAR, LINEAR, LINEAR};
    for (size_t term = TERMS; term-- > 0;)
        for (size_t j = 0; j < parameters; j++)
            if (self->summit.shape.terms[term][j])
                factors[j] = self->summit.shape.terms[term][j];
    for (unsigned sets = 1; sets < 1U << ((1U << parameters) - 1); sets++) {
        medea_formula_shape shape = {0};
        if (__builtin_popcount(sets) > TERMS)
            continue;
        for (unsigned set = 1, term = 0; set < 1U << parameters; set++) {
            if (!(sets >> (set - 1) & 1))
                continue;
            for (size_t j = 0; j < parameters; j++)
                shape.terms[term][j] = set >> j & 1 ? factors[j] : 0;
            term++;
        }
        try_shape(self, shape);
    }
}

static bool is_used(const medea_formula_shape *shape, size_t term)
{
    return shape->terms[term][0] || shape->terms[term][1] || shape->terms[term][2];
}

/* The factors settle first, for a structure chosen before them is chosen blindly. */
static void climb(search *self, medea_formula_shape start)
{
    const size_t parameters = self->regression->parameter_count;
    self->summit = (medea_ranked_shape){start, -INFINITY};
    for (size_t round = 0, may_grow = false; round < MOST_ROUNDS; round++) {
        const double before = self->summit.evidence;
        if (may_grow)
            vary_structure(self);
        for (size_t term = 0; term < TERMS; term++)
            for (size_t j = 0; j < parameters; j++)
                if (is_used(&self->summit.shape, term) ||
                    (may_grow && (term == 0 || is_used(&self->summit.shape, term - 1))))
                    vary_factor(self, term, j);
        if (self->summit.evidence == before && may_grow)
            break;
        may_grow |= round > 0;
    }
}

static void try_pairs(search *self, int from, int to)
{
    for (int first = from; first < to; first++)
        for (int second = 1; second < MEDEA_MIN(first, MEDEA_USUAL_CHOICES); second++)
            try_shape(self, (medea_formula_shape){{{(uint8_t)first}, {(uint8_t)second}}});
}

/* Pairs with a rare factor are many, and are tried only if a usual pair comes near the best. */
static void search_one_parameter(search *self, bool one_term)
{
    for (int choice = 1; choice < MEDEA_FACTOR_CHOICES; choice++)
        try_shape(self, (medea_formula_shape){{{(uint8_t)choice}}});
    if (one_term)
        return;
    const double single = self->summit.evidence;
    self->summit.evidence = -INFINITY;
    try_pairs(self, 1, MEDEA_USUAL_CHOICES);
    if (self->summit.evidence > single - NEAR_EVIDENCE)
        try_pairs(self, MEDEA_USUAL_CHOICES, MEDEA_FACTOR_CHOICES);
}

void medea_scaling_search(const medea_regression *regression, bool one_term, medea_shortlist *out)
{
    search self = {regression, out, {.evidence = -INFINITY}};
    out->count = 0;
    try_shape(&self, (medea_formula_shape){0});
    if (regression->parameter_count == 1) {
        search_one_parameter(&self, one_term);
        return;
    }
    medea_formula_shape product = {0}, sum = {0}, both = {0};
    for (size_t j = 0; j < regression->parameter_count; j++)
        product.terms[0][j] = sum.terms[j][j] = both.terms[0][j] = both.terms[1 + j % 2][j] =
            LINEAR;
    climb(&self, product);
    climb(&self, sum);
    climb(&self, both);
}

double medea_shortlist_evidence(const medea_shortlist *list)
{
    double sum = 0;
    for (size_t i = 0; i < list->count; i++)
        sum += exp(list->best[i].evidence - list->best[0].evidence);
    return list->count ? list->best[0].evidence + log(sum) : -INFINITY;
}
