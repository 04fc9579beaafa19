/* How long the span of the efficiency factors would be on a perfect network. */
#ifndef MEDEA_TRACE_REPLAY_IDEAL_H
#define MEDEA_TRACE_REPLAY_IDEAL_H
#include "trace/account/account.h"
#include "trace/replay/replay.h"

/** As shares of the measured span. They differ where calls have unknown partners: the low one takes
 * all that time for transfer, and the high one for waiting that stays. */
typedef struct {
    double low, high;
    double part_ns; /* the length of all that is asked about, as for `high`; NaN in a divided run */
} medea_ideal;

/** Where much is unmatched, even a short call may hide a long dependence. */
#define MEDEA_UNKNOWN_IDEAL ((medea_ideal){0, 1, NAN})

/** Replays a scenario, and gives the new start and the negated end of the account's factor span. */
typedef medea_status medea_span_replayer(void *context, const medea_scenario *scenario,
                                         int64_t bounds_ns[2], medea_error *err);

/** Fills such bounds from a replay. Over several parts of a run, the least of each holds. */
void medea_replay_bounds(const medea_replay *replay, const medea_account *account,
                         int64_t bounds_ns[2]);

/** `replayer` may be NULL, for a replay in this process alone. */
MEDEA_MUST_USE medea_status medea_ideal_find(const medea_graph *graph, const medea_account *account,
                                             medea_span_replayer *replayer, void *context,
                                             medea_ideal *out, medea_error *err);

#endif
