/* A trace as a graph: each thread is a row of steps, the calls that edges name, and a
 * step may need others to have begun before it can end. Between steps a thread just runs.
 *
 * No step needs one that began after it ended, so the measured times always satisfy the graph. */
#ifndef MEDEA_TRACE_REPLAY_GRAPH_H
#define MEDEA_TRACE_REPLAY_GRAPH_H
#include "trace/account/pieces.h"
#include "trace/match/blocks.h"

typedef struct {
    union {
        medea_ref source; /* a step */
        struct {
            uint32_t gathering, giver_count; /* so many of its first givers; at least one */
        };
    };
    float bytes;
    uint8_t kind;    /* medea_need_kind */
    bool lacks_size; /* of a collective, whose `bytes` is then 0 */
} medea_need;

static inline bool medea_need_gathers(const medea_need *need)
{
    return need->kind >= MEDEA_NEED_COLLECTIVE && need->kind <= MEDEA_NEED_TEAM;
}

typedef struct {
    int64_t from_ns, to_ns;
    unsigned place : 30;
    unsigned only_spins : 1; /* it takes no time of its own */
    unsigned is_blind : 1;
    uint32_t first_need; /* its needs end where the next step's begin */
} medea_step;

typedef struct {
    medea_step *steps; /* in order, not overlapping; one more ends the needs */
    size_t count;
    medea_need *needs;
    bool blurs_shared; /* a call that another rank has a copy of is only part of its step */
} medea_row;

typedef struct {
    medea_ref step;
    int64_t latest_ns; /* the last beginning among the gathering's givers up to this one */
} medea_giver;

typedef struct {
    const medea_places *places;
    const medea_pieces *pieces;
    medea_row *rows; /* by location */
    size_t row_count;
    medea_gathering *gatherings;
    medea_giver *givers;
    size_t gathering_count, giver_count;
    uint32_t *
        *call_steps; /* by location and call, while there are blocks; MEDEA_NONE for no step */
} medea_graph;

/** Borrows `pieces`. If it `consumes` the blocks, it empties them as it goes. False if memory runs
 * out; release `*out` even then. */
bool medea_graph_build(medea_blocks *blocks, const medea_pieces *pieces, bool consumes,
                       medea_graph *out);
void medea_graph_release(medea_graph *graph);

/** When the last of the steps that `need` names began; MEDEA_NEVER if it names none. */
static inline int64_t medea_need_met_ns(const medea_graph *graph, const medea_need *need)
{
    if (need->kind == MEDEA_NEED_BUFFER)
        return MEDEA_NEVER;
    if (medea_need_gathers(need))
        return graph->givers[graph->gatherings[need->gathering].first_giver + need->giver_count - 1]
            .latest_ns;
    return graph->rows[need->source.location].steps[need->source.index].from_ns;
}

#endif
