#include "trace/replay/ideal.h"

/* On a perfect network, replayed times are whole nanoseconds. */
void medea_replay_bounds(const medea_replay *replay, const medea_account *account,
                         int64_t bounds_ns[2])
{
    const medea_pieces *pieces = replay->graph->pieces;
    const medea_span span = account->factor_span;
    bounds_ns[0] =
        account->from_init ? INT64_MAX : (int64_t)medea_replay_moment(replay, span.start_ns);
    bounds_ns[1] = account->to_finalize ? 0 : -(int64_t)medea_replay_moment(replay, span.end_ns);
    for (uint32_t i = 0; i < pieces->lane_count; i++) {
        const medea_lane *lane = &pieces->lanes[i];
        medea_replay_cursor cursor = {.location = i};
        if (lane->count > 0 && account->from_init && lane->initialised_ns >= 0) {
            const double new_ns = medea_replay_advance(replay, &cursor, lane->initialised_ns);
            bounds_ns[0] = MEDEA_MIN(bounds_ns[0], (int64_t)new_ns);
        }
        if (lane->count > 0 && account->to_finalize && lane->finalising_ns >= 0) {
            const double new_ns = medea_replay_advance(replay, &cursor, lane->finalising_ns);
            bounds_ns[1] = MEDEA_MIN(bounds_ns[1], -(int64_t)new_ns);
        }
    }
}

typedef struct {
    const medea_graph *graph;
    const medea_account *account;
    double part_ns;
} plain_replayer;

static medea_status replay_alone(void *context, const medea_scenario *scenario,
                                 int64_t bounds_ns[2], medea_error *err)
{
    plain_replayer *self = context;
    medea_replay replay;
    const medea_status status = medea_replay_run(self->graph, scenario, &replay, err);
    if (status == MEDEA_OK)
        medea_replay_bounds(&replay, self->account, bounds_ns);
    self->part_ns = replay.part_ns;
    medea_replay_release(&replay);
    return status;
}

static double share_of(const medea_account *account, const int64_t bounds_ns[2])
{
    const medea_span span = account->factor_span;
    return fmin((double)(-bounds_ns[1] - bounds_ns[0]) / (double)(span.end_ns - span.start_ns), 1);
}

medea_status medea_ideal_find(const medea_graph *graph, const medea_account *account,
                              medea_span_replayer *replayer, void *context, medea_ideal *out,
                              medea_error *err)
{
    plain_replayer plain = {graph, account, NAN};
    context = replayer ? context : &plain;
    replayer = replayer ? replayer : replay_alone;
    medea_scenario scenario;
    int64_t bounds_ns[2] = {0};
    medea_status status = medea_scenario_init(graph, &scenario) ? MEDEA_OK : medea_fail_memory(err);
    if (status == MEDEA_OK) {
        medea_scenario_idealise(&scenario, graph);
        status = replayer(context, &scenario, bounds_ns, err);
    }
    out->low = out->high = share_of(account, bounds_ns);
    out->part_ns = plain.part_ns;
    scenario.keeps_unknown = false;
    if (status == MEDEA_OK && medea_account_blind_ns(account, graph->places) > 0) {
        status = replayer(context, &scenario, bounds_ns, err);
        out->low = share_of(account, bounds_ns);
    }
    medea_scenario_release(&scenario);
    return status;
}
