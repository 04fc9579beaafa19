/* The views of a lineup that come from saved results. */
#include "analysis/compare/lineup.h"
#include "analysis/efficiency/factors.h"
#include "analysis/waits/waits.h"

static medea_status add_waits(medea_lineup *lineup, size_t index, medea_result *result,
                              medea_error *err)
{
    const medea_stored_run *stored = &lineup->runs[index];
    medea_breakdown *view = &lineup->views[MEDEA_LINEUP_WAITS];
    medea_wait_totals totals = {0};
    const medea_status status = medea_wait_totals_load(stored->store, stored->run, &totals, err);
    const double locations = (double)medea_counted_locations(stored->run);
    for (size_t row = 0; status == MEDEA_OK && row < totals.patterns->row_count; row++) {
        const char *name = medea_table_value(totals.patterns, "pattern", row).text;
        const char *known = medea_table_value(totals.patterns, "known", row).text;
        const double seconds =
            medea_value_number(medea_table_value(totals.patterns, "seconds", row));
        if (!name || !known ||
            medea_value_number(medea_table_value(totals.patterns, "additive", row)) != 1)
            continue;
        if (strcmp(known, "all") != 0)
            medea_warn(
                result,
                "some wait states cannot be known in full, and are not compared; `check` says why");
        if (strcmp(known, "all") != 0 || seconds > 0)
            medea_breakdown_add(view, index, medea_breakdown_part(view, name),
                                strcmp(known, "all") == 0 ? seconds / locations : NAN);
    }
    medea_wait_totals_release(&totals);
    return status;
}

static medea_status add_factors(medea_lineup *lineup, size_t index, medea_error *err)
{
    medea_factors factors;
    const medea_status status =
        medea_factors_load(lineup->runs[index].store, lineup->runs[index].run, &factors, err);
    if (status != MEDEA_OK)
        return status == MEDEA_ERR_DATA ? MEDEA_OK : status; /* as for a trace of devices alone */
    const medea_factor_tree *tree = &factors.whole;
    const double values[] = {tree->parallel,      tree->load_balance,
                             tree->communication, tree->serialisation,
                             tree->transfer,      factors.useful_seconds / factors.threads,
                             factors.seconds};
    for (uint32_t factor = 0; factor < MEDEA_COUNT(values); factor++)
        medea_breakdown_add(&lineup->views[MEDEA_LINEUP_FACTORS], index, factor, values[factor]);
    return MEDEA_OK;
}

static bool all_know(const medea_lineup *lineup, medea_lineup_factor factor)
{
    for (size_t run = 0; run < lineup->run_count; run++)
        if (isnan(medea_breakdown_value(&lineup->views[MEDEA_LINEUP_FACTORS], run, factor)))
            return false;
    return true;
}

/* The run's time, as the steps from the mean useful time up to the busiest location's, to the
 * run on an ideal network, to the window between MPI_Init and MPI_Finalize, and to the whole. */
static void add_losses(medea_lineup *lineup, size_t run, bool knows_transfer)
{
    const medea_breakdown *factors = &lineup->views[MEDEA_LINEUP_FACTORS];
    medea_breakdown *losses = &lineup->views[MEDEA_LINEUP_LOSSES];
    const double window = medea_breakdown_value(factors, run, MEDEA_FACTOR_WINDOW);
    const struct {
        const char *name;
        double end;
    } steps[] = {
        {"useful work", medea_breakdown_value(factors, run, MEDEA_FACTOR_USEFUL)},
        {"load imbalance",
         window * medea_breakdown_value(factors, run, MEDEA_FACTOR_COMMUNICATION)},
        {knows_transfer ? "serialisation" : NULL,
         window * medea_breakdown_value(factors, run, MEDEA_FACTOR_TRANSFER)},
        {knows_transfer ? "transfer" : "communication", window},
        {"starting and ending", medea_breakdown_value(&lineup->views[MEDEA_LINEUP_TOTAL], run, 0)}};
    double reached = 0;
    for (size_t i = 0; i < MEDEA_COUNT(steps); i++) {
        if (!steps[i].name)
            continue;
        const double seconds = steps[i].end - reached;
        medea_breakdown_add(losses, run, medea_breakdown_part(losses, steps[i].name),
                            fabs(seconds) > 1e-12 * window ? seconds : 0);
        reached = steps[i].end;
    }
}

medea_status medea_lineup_add_saved(medea_lineup *lineup, medea_result *result, medea_error *err)
{
    bool all_are_traces = true; /* a profile's waits are unknown, not absent */
    for (size_t run = 0; run < lineup->run_count; run++)
        all_are_traces &= medea_is_trace(&lineup->runs[run]);
    medea_status status = MEDEA_OK;
    for (size_t run = 0; status == MEDEA_OK && run < lineup->run_count; run++) {
        status = add_factors(lineup, run, err);
        if (status == MEDEA_OK && all_are_traces)
            status = add_waits(lineup, run, result, err);
    }
    if (status != MEDEA_OK || !all_know(lineup, MEDEA_FACTOR_COMMUNICATION))
        return status;
    const bool knows_transfer = all_know(lineup, MEDEA_FACTOR_TRANSFER);
    for (size_t run = 0; run < lineup->run_count; run++)
        add_losses(lineup, run, knows_transfer);
    return MEDEA_OK;
}
