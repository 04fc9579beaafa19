#include "analysis/model/jobs/balance.h"
#include <math.h>
#include <stdbool.h>

/* Most groups are soon near their targets, and the few that are not get the later rounds. */
enum { MOST_ROUNDS = 48, OFFERS_PER_ITEM = 8 };

/* A target is taken as at least this share of the mean, so that none has infinite weight. */
static const double least_target_share = 0.01;

typedef struct {
    const medea_deal *deal;
    double scale; /* of the targets */
    double least;
    double allowed; /* of a group's term in the sum of squares */
    gsl_rng *random;
} balancer;

/* Offers a swap to each item of a kind whose group is off its target. Returns how many. */
static size_t offer_swaps(const balancer *self, medea_dealt_item *first, size_t count)
{
    const medea_deal *deal = self->deal;
    double *totals = deal->totals;
    size_t offers = 0;
    for (medea_dealt_item *a = first; a < first + count; a++) {
        const double a_target = self->scale * deal->targets[a->group];
        if (pow(totals[a->group] - a_target, 2) <= self->allowed * (a_target + self->least))
            continue;
        offers++;
        medea_dealt_item *b = first + (size_t)(gsl_rng_uniform(self->random) * (double)count);
        const double b_target = self->scale * deal->targets[b->group];
        const double gain = b->amount - a->amount; /* of a's group */
        if (gain * (gain + 2 * (totals[a->group] - a_target)) * (b_target + self->least) +
                gain * (gain - 2 * (totals[b->group] - b_target)) * (a_target + self->least) >=
            0)
            continue;
        const medea_dealt_item before = *a;
        totals[a->group] += gain;
        totals[b->group] -= gain;
        *a = (medea_dealt_item){a->group, b->item, b->amount};
        *b = (medea_dealt_item){b->group, before.item, before.amount};
    }
    return offers;
}

void medea_deal_balance(const medea_deal *deal, gsl_rng *random)
{
    const size_t count = deal->kind_starts[deal->kind_count];
    double total = 0, wanted = 0;
    for (size_t group = 0; group < deal->group_count; group++) {
        deal->totals[group] = 0;
        wanted += deal->targets[group];
    }
    for (size_t i = 0; i < count; i++) {
        deal->totals[deal->places[i].group] += deal->places[i].amount;
        total += deal->places[i].amount;
    }
    const double mean = total / (double)deal->group_count;
    const balancer self = {deal, total / wanted, least_target_share * mean,
                           deal->tolerance * deal->tolerance * mean, random};
    size_t offers = 0;
    bool goes_on = isfinite(self.scale) && self.scale > 0;
    for (size_t round = 0; goes_on && round < MOST_ROUNDS; round++) {
        const size_t before = offers;
        for (const size_t *start = deal->kind_starts; start < deal->kind_starts + deal->kind_count;
             start++)
            offers += offer_swaps(&self, deal->places + start[0], start[1] - start[0]);
        goes_on = offers > before && offers < OFFERS_PER_ITEM * count;
    }
}
