/* The first screen of a report on two sides: the regions that changed most. */
#include "analysis/compare/sections.h"
#include "analysis/cores/cores.h"
#include "base/text.h"

/* A smaller change of the run's time, or of a region's visits, explains nothing. */
static const double least_change = 0.01, least_visit_ratio = 1.2;

/* The call path on which the region changed most, if it has callers; else NULL. */
static const char *main_path(medea_comparison *self, const medea_changes *paths, const char *region)
{
    const char *ending = medea_pool_format(&self->pool, "/%s", region);
    for (size_t i = 0; i < paths->count; i++)
        if (medea_ends_with(paths->parts->parts.strings[paths->order[i]], ending))
            return paths->parts->parts.strings[paths->order[i]];
    return NULL;
}

static const char *remedy(medea_comparison *self, const medea_change *change, uint32_t region)
{
    const double visits = medea_lineup_at(self->lineup, MEDEA_LINEUP_VISITS, 1, region).mean /
                          medea_lineup_at(self->lineup, MEDEA_LINEUP_VISITS, 0, region).mean;
    if (isnan(change->baseline))
        return "Check that this new work is needed.";
    if (visits >= least_visit_ratio)
        return medea_pool_format(&self->pool,
                                 "It is called %s times as often, so look at its callers.",
                                 medea_show_roughly(visits));
    return "Run `medea analyze` on the slower run alone, to see whether it works or waits there.";
}

static void lead_with(medea_comparison *self, const medea_changes *regions,
                      const medea_changes *paths, uint32_t region)
{
    const medea_lineup *lineup = self->lineup;
    const medea_change *change = medea_change_at(regions, 1, region);
    const char *name = regions->parts->parts.strings[region];
    const double seconds = lineup->counted ? 0 : fabs(change->change);
    const double share = fabs(change->change) / fmax(medea_lineup_total(lineup, 0).mean,
                                                     medea_lineup_total(lineup, 1).mean);
    medea_lead_facts facts = {.place = main_path(self, paths, name), .figure = "calls"};
    if (change->change > 0) {
        facts.loss_seconds = seconds;
        facts.loss_share = share;
        facts.remedy = remedy(self, change, region);
    } else {
        facts.gain_seconds = seconds;
        facts.gain_share = share;
    }
    const char *before = medea_lineup_show(lineup, change->baseline, &self->pool),
               *after = medea_lineup_show(lineup, change->seconds, &self->pool);
    if (isnan(change->baseline))
        medea_lead(self->result, &facts, "%s is new, and takes %s.", name, after);
    else if (isnan(change->seconds))
        medea_lead(self->result, &facts, "%s is gone. It took %s.", name, before);
    else
        medea_lead(self->result, &facts, "%s is %s: it takes %s in place of %s%s.", name,
                   change->change > 0 ? "slower" : "faster", after, before,
                   change->error > 0 && change->ratio > 0
                       ? medea_pool_format(&self->pool, ", %s times as long",
                                           medea_show_roughly(change->ratio))
                       : "");
}

/* Threads without a core make any region look slower. The side's worst run is named. */
static void lead_with_cores(medea_comparison *self, const medea_side *side)
{
    medea_lead_facts facts = {.remedy = "Record it again with a free core for each thread."};
    for (const medea_stored_run *run = self->lineup->runs + side->first;
         run < self->lineup->runs + side->first + side->count; run++) {
        medea_cores cores;
        medea_error ignored; /* the lineup has just read these runs */
        if (medea_cores_judge(run->store, run->run, &cores, &ignored) == MEDEA_OK &&
            cores.verdict != MEDEA_CORES_ENOUGH && cores.lost_share > facts.loss_share) {
            facts.loss_seconds = cores.lost_seconds;
            facts.loss_share = cores.lost_share;
            facts.place = side->count > 1 ? run->run->name : NULL;
        }
        medea_cores_release(&cores);
    }
    if (facts.loss_share > 0)
        medea_lead(self->result, &facts,
                   "The threads of %s had no core for %s of their time, so its times are too long.",
                   side->name, medea_show_share(facts.loss_share));
}

void medea_compare_leads(medea_comparison *comparison, const medea_changes *regions,
                         const medea_changes *paths)
{
    lead_with_cores(comparison, &comparison->lineup->sides[0]);
    lead_with_cores(comparison, &comparison->lineup->sides[1]);
    const double least = least_change * medea_lineup_total(comparison->lineup, 0).mean;
    for (size_t i = 0, told = 0; i < regions->count && told < MEDEA_MOST_LEADS; i++) {
        const uint32_t region = (uint32_t)regions->order[i];
        const medea_change *change = medea_change_at(regions, 1, region);
        /* Idling follows from what the busy locations do, and is no place in the code. */
        if (!(fabs(change->change) >= least) || change->p >= MEDEA_SIGNIFICANCE ||
            strcmp(regions->parts->parts.strings[region], MEDEA_IDLE) == 0)
            continue;
        lead_with(comparison, regions, paths, region);
        told++;
    }
}
