/* Dealing items to groups so that each group's total comes near its target. */
#ifndef MEDEA_ANALYSIS_MODEL_JOBS_BALANCE_H
#define MEDEA_ANALYSIS_MODEL_JOBS_BALANCE_H
#include <gsl/gsl_rng.h>
#include <stdint.h>

typedef struct {
    uint32_t group; /* stays with the place, */
    uint32_t item;  /* and these two move */
    double amount;
} medea_dealt_item;

typedef struct {
    medea_dealt_item *places;
    const size_t *kind_starts; /* only items of one kind may change places */
    size_t kind_count;
    const double *targets; /* of each group; only their proportions count */
    double *totals;        /* room for each group; filled */
    size_t group_count;
    double tolerance; /* a group of mean size within this share of its target asks for no swap */
} medea_deal;

/** Swaps random pairs wherever that lowers the sum of (total - target)^2 / target. Linear time. */
void medea_deal_balance(const medea_deal *deal, gsl_rng *random);

#endif
