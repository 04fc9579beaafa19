#include "record/budget/strategies.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A probe costs more than where it was timed: it also hinders the optimiser and fills caches. */
static const double aim = 0.5;          /* of the budget */
static const double negligible = 0.001; /* of the budget: dropping such a probe gains nothing */
static const double matters = 0.05;     /* of the run's time */

static bool may_drop(const medea_weighed_region *region, double budget)
{
    return region->function && !region->is_kept && !region->is_dropped &&
           region->overhead > negligible * budget;
}

static char *counts_of(const medea_weighed_region *region)
{
    const char *visits = region->visits == 1 ? "visit" : "visits";
    return region->trips > region->visits ? medea_text("%" PRIu64 " %s and %" PRIu64 " trips",
                                                       region->visits, visits, region->trips)
                                          : medea_text("%" PRIu64 " %s", region->visits, visits);
}

/* A function takes its loops and branches with it. */
static void drop(medea_selection *selection, medea_overhead *weighed, medea_weighed_region *region,
                 double share, const char *of_what)
{
    char *counts = counts_of(region);
    medea_selection_drop(
        selection, region->name,
        medea_text("%s added %.*f%% to %s", counts, share < 0.1 ? 2 : 0, 100 * share, of_what));
    free(counts);
    region->is_dropped = true;
    for (size_t i = 0; region->is_function && i < weighed->count; i++)
        if (weighed->regions[i].function && strcmp(weighed->regions[i].function, region->name) == 0)
            weighed->regions[i].is_dropped = true;
}

void medea_drop_by_region(medea_selection *selection, medea_overhead *weighed, double budget)
{
    for (size_t i = 0; i < weighed->count; i++) {
        medea_weighed_region *region = &weighed->regions[i];
        if (may_drop(region, budget) && region->pure_ns > 0 &&
            region->cost_ns > budget * region->pure_ns)
            drop(selection, weighed, region, region->cost_ns / region->pure_ns, "its own time");
    }
}

/* What stays whatever is dropped uses up the budget too, but is no reason to drop everything. */
static bool fits(const medea_overhead *weighed, double budget)
{
    double rest = 0, all = 0;
    for (size_t i = 0; i < weighed->count; i++) {
        const medea_weighed_region *region = &weighed->regions[i];
        rest += may_drop(region, budget) ? region->overhead : 0;
        all += may_drop(region, budget) || region->is_dropped ? region->overhead : 0;
    }
    const double fixed = weighed->overhead > all ? weighed->overhead - all : 0;
    return rest <= aim * (fixed < budget ? budget - fixed : budget);
}

void medea_drop_by_total(medea_selection *selection, medea_overhead *weighed, double budget)
{
    for (size_t i = 0; i < weighed->count; i++)
        if (may_drop(&weighed->regions[i], budget) && !fits(weighed, budget))
            drop(selection, weighed, &weighed->regions[i], weighed->regions[i].overhead, "the run");
}

size_t medea_refine_what_matters(medea_call_graph *graph, const medea_overhead *weighed,
                                 bool is_quiet)
{
    size_t count = 0;
    for (size_t i = 0; i < weighed->count; i++) {
        const medea_weighed_region *region = &weighed->regions[i];
        const double share = region->pure_ns / weighed->pure_ns;
        if (!region->is_function || region->is_dropped || share < matters ||
            !medea_call_graph_refine(graph, region->symbol))
            continue;
        count++;
        if (!is_quiet)
            medea_say("  looking into %s: it takes %.0f%% of the time", region->name,
                      100 * (share < 1 ? share : 1));
    }
    return count;
}
