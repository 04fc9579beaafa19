#include "analysis/whatif/sweep.h"

enum { POINTS = 6 };

#define TRANSFER_DOUBT 0.25 /* assumed: one trace cannot tell it */

typedef struct {
    double value, low, high;
} outcome;

static bool weaken(const medea_replay *whole, double share, medea_scenario *out)
{
    const medea_graph *graph = whole->graph;
    const medea_scenario *full = whole->scenario;
    *out = *full;
    out->pool = (medea_pool){0};
    out->withheld = 1 - share;
    if (share == 1)
        return true;
    out->factors = medea_pool_take(&out->pool, graph->places->count, sizeof *out->factors);
    for (size_t i = 0; out->factors && i < graph->places->count; i++)
        out->factors[i] = 1 + share * (full->factors[i] - 1);
    out->weights = medea_pool_copy(&out->pool, full->weights, graph->row_count, sizeof(float *));
    for (size_t i = 0; out->weights && i < graph->row_count; i++) {
        const size_t count = graph->pieces->lanes[i].count;
        out->weights[i] = medea_pool_take(&out->pool, count, sizeof(float));
        for (size_t j = 0; out->weights[i] && j < count; j++)
            out->weights[i][j] = 1 + (float)share * (full->weights[i][j] - 1);
    }
    return !out->pool.failed;
}

static medea_status length_of(const medea_graph *graph, medea_scenario *scenario, double bias,
                              double *seconds, medea_error *err)
{
    medea_replay replay;
    scenario->bias = bias;
    const medea_status status = medea_replay_run(graph, scenario, &replay, err);
    *seconds = replay.part_ns / 1e9;
    medea_replay_release(&replay);
    return status;
}

static medea_status try_share(const medea_replay *whole, double share, bool is_doubtful,
                              outcome *out, medea_error *err)
{
    medea_scenario scenario;
    medea_status status = weaken(whole, share, &scenario) ? MEDEA_OK : medea_fail_memory(err);
    out->value = whole->part_ns / 1e9;
    if (status == MEDEA_OK && share < 1)
        status = length_of(whole->graph, &scenario, 0, &out->value, err);
    out->low = out->high = out->value;
    if (status == MEDEA_OK && is_doubtful)
        status = length_of(whole->graph, &scenario, -TRANSFER_DOUBT, &out->low, err);
    if (status == MEDEA_OK && is_doubtful)
        status = length_of(whole->graph, &scenario, TRANSFER_DOUBT, &out->high, err);
    medea_scenario_release(&scenario);
    return status;
}

static medea_status draw(const medea_replay *whole, bool is_doubtful, outcome last,
                         medea_result *result, medea_error *err)
{
    double x[POINTS] = {0}, y[POINTS], low[POINTS], high[POINTS];
    y[0] = low[0] = high[0] = medea_pieces_seconds(whole->graph->pieces);
    for (size_t i = 1; i < POINTS; i++) {
        outcome at = last;
        x[i] = (double)i / (POINTS - 1);
        const medea_status status =
            i + 1 < POINTS ? try_share(whole, x[i], is_doubtful, &at, err) : MEDEA_OK;
        if (status != MEDEA_OK)
            return status;
        y[i] = at.value;
        low[i] = at.low;
        high[i] = at.high;
    }
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){
            .name = "whatif-sweep",
            .title = "The run's time, as more of the change is made",
            .caption = "Where the line bends, something else has come to decide the run's length.",
            .x = {"share of the change", MEDEA_UNIT_SHARE},
            .y = {"time", MEDEA_UNIT_SECONDS, .from_zero = true}});
    if (is_doubtful)
        medea_figure_add(figure,
                         &(medea_layer){MEDEA_MARK_BAND, "transfers 25% off", MEDEA_COLOUR_LIGHT,
                                        .count = POINTS, .x = x, .y = low, .y2 = high});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_LINE_POINTS, "replayed", MEDEA_COLOUR_BLACK,
                                            .count = POINTS, .x = x, .y = y});
    medea_figure_add(figure,
                     &(medea_layer){MEDEA_MARK_POINTS, "measured", 0, .count = 1, .x = x, .y = y});
    return MEDEA_OK;
}

medea_status medea_sweep(const medea_replay *replay, bool network_changes, medea_result *result,
                         medea_error *err)
{
    outcome whole;
    const medea_status status = try_share(replay, 1, network_changes, &whole, err);
    if (status != MEDEA_OK)
        return status;
    medea_result_value(result, "low", medea_real(whole.low), MEDEA_UNIT_SECONDS);
    medea_result_value(result, "high", medea_real(whole.high), MEDEA_UNIT_SECONDS);
    if (whole.high - whole.low > 0.005 * whole.value)
        medea_finding(result, "If the new transfers' times are a quarter off, it takes %s to %s.",
                      medea_show_seconds(whole.low), medea_show_seconds(whole.high));
    const bool differs =
        fabs(replay->part_ns - 1e9 * medea_pieces_seconds(replay->graph->pieces)) >= 1;
    return result->wants_figures && differs ? draw(replay, network_changes, whole, result, err)
                                            : MEDEA_OK;
}
