#include "analysis/model/jobs/balance.h"
#include <math.h>

/* Each item is offered twice as many swaps. More change no result by over a percent or two. */
enum { ROUNDS = 8 };

/* Keeps a target of 0 from having infinite weight. */
static const double least_target_share = 1e-3;

void medea_deal_balance(const medea_deal *deal, gsl_rng *random)
{
    medea_dealt_item *places = deal->places;
    double *totals = deal->totals, total = 0, wanted = 0;
    for (size_t group = 0; group < deal->group_count; group++) {
        totals[group] = 0;
        wanted += deal->targets[group];
    }
    for (size_t i = 0; i < deal->kind_starts[deal->kind_count]; i++) {
        totals[places[i].group] += places[i].amount;
        total += places[i].amount;
    }
    const double scale = total / wanted,
                 least = least_target_share * total / (double)deal->group_count;
    for (size_t step = 0; isfinite(scale) && scale > 0 && step < ROUNDS * deal->kind_count;
         step++) {
        const size_t first = deal->kind_starts[step % deal->kind_count];
        const size_t count = deal->kind_starts[step % deal->kind_count + 1] - first;
        for (medea_dealt_item *a = places + first; a < places + first + count; a++) {
            medea_dealt_item *b =
                places + first + (size_t)(gsl_rng_uniform(random) * (double)count);
            const double gain = b->amount - a->amount; /* of a's group */
            const double a_target = scale * deal->targets[a->group],
                         b_target = scale * deal->targets[b->group];
            if (gain * (gain + 2 * (totals[a->group] - a_target)) * (b_target + least) +
                    gain * (gain - 2 * (totals[b->group] - b_target)) * (a_target + least) >=
                0)
                continue;
            const medea_dealt_item before = *a;
            totals[a->group] += gain;
            totals[b->group] -= gain;
            *a = (medea_dealt_item){a->group, b->item, b->amount};
            *b = (medea_dealt_item){b->group, before.item, before.amount};
        }
    }
}
