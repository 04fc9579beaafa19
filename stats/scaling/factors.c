#include "stats/scaling/regression.h"
#include <math.h>

/* Whole exponents are what algorithms mostly have; then halves and thirds, from cutting up planes
 * and volumes. The rest let a formula follow what is none of these. */
/* clang-format off */
const medea_factor_choice medea_factor_choices[] = {
    {{0, 1, 0}, 0},
    {{1, 1, 0}, 0},    {{0, 1, 1}, 0},    {{2, 1, 0}, 0},    {{-1, 1, 0}, 0},   {{1, 1, 1}, 0},
    {{3, 1, 0}, 0},    {{1, 2, 0}, 0.3},  {{3, 2, 0}, 0.5},  {{2, 1, 1}, 0.7},  {{0, 1, 2}, 0.7},
    {{1, 3, 0}, 1},    {{2, 3, 0}, 1},    {{-1, 2, 0}, 1},   {{-2, 3, 0}, 1},   {{4, 1, 0}, 1},
    {{1, 2, 1}, 1.5},  {{1, 1, 2}, 1.5},  {{-1, 1, 1}, 1.5}, {{-1, 3, 0}, 1.5}, {{3, 1, 1}, 1.5},
    {{5, 2, 0}, 1.5},  {{-2, 1, 0}, 1.5},
    {{3, 2, 1}, 2.2},  {{2, 1, 2}, 2.2},  {{4, 3, 0}, 2.2},  {{5, 3, 0}, 2.5},  {{1, 4, 0}, 2.5},
    {{3, 4, 0}, 2.5},  {{-3, 2, 0}, 2.5}, {{7, 2, 0}, 2.5},  {{5, 1, 0}, 2.5},  {{5, 4, 0}, 3},
    {{7, 4, 0}, 3},    {{9, 4, 0}, 3},    {{7, 3, 0}, 3},    {{8, 3, 0}, 3},    {{11, 4, 0}, 3},
    {{4, 5, 0}, 3},    {{1, 3, 1}, 3},    {{2, 3, 1}, 3},    {{5, 2, 1}, 3},    {{-3, 4, 0}, 3},
    {{-1, 2, 1}, 3},   {{-3, 1, 0}, 3},   {{4, 1, 1}, 3},    {{9, 2, 0}, 3},    {{6, 1, 0}, 3},
    {{1, 2, 2}, 3},    {{3, 2, 2}, 3},    {{1, 4, 1}, 3.5},  {{3, 4, 1}, 3.5},  {{5, 4, 1}, 3.5},
    {{4, 3, 1}, 3.5},  {{5, 2, 2}, 4},    {{1, 4, 2}, 4},    {{1, 3, 2}, 4},    {{2, 3, 2}, 4},
    {{3, 4, 2}, 4}};
/* clang-format on */

double medea_scaling_factor_at(medea_scaling_factor factor, double x)
{
    double value = factor.numerator ? pow(x, (double)factor.numerator / factor.denominator) : 1;
    for (int i = 0; i < factor.logs; i++)
        value *= log2(x);
    return value;
}
