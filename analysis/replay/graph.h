/* A trace as a graph: each thread is a row of steps, such as MPI calls, barriers and forks, and a
 * step may need others to have begun before it can end. Between steps a thread just runs.
 *
 * No step needs one that began after it ended, so the measured times always satisfy the graph. */
#ifndef MEDEA_ANALYSIS_REPLAY_GRAPH_H
#define MEDEA_ANALYSIS_REPLAY_GRAPH_H
#include "analysis/replay/links.h"

typedef enum {
    MEDEA_NEED_MESSAGE,   /* a receive needs its send */
    MEDEA_NEED_HANDSHAKE, /* a rendezvous needs its posted receive */
    MEDEA_NEED_DELIVERY,  /* and its sender stays for the transfer */
    MEDEA_NEED_BUFFER,    /* nothing: data is handed over, at a cost that depends on the network */
    MEDEA_NEED_COLLECTIVE,
    MEDEA_NEED_MPI_BARRIER,
    MEDEA_NEED_TEAM, /* this and the last two name a gathering */
    MEDEA_NEED_LOCK,
    MEDEA_NEED_OTHER
} medea_need_kind;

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
    uint32_t place;
    uint32_t first_need; /* its needs end where the next step's begin */
} medea_step;

typedef struct {
    medea_step *steps; /* in order, not overlapping; one more ends the needs */
    size_t count;
    medea_need *needs;
} medea_row;

typedef struct {
    medea_ref step;
    int64_t latest_ns; /* the last beginning among the gathering's givers up to this one */
} medea_giver;

/** One collective operation or barrier. */
typedef struct {
    size_t first_giver;
    uint32_t giver_count, member_count;
    medea_operation operation;
} medea_gathering;

typedef struct {
    const medea_places *places;
    const medea_pieces *pieces;
    medea_row *rows; /* by location */
    size_t row_count;
    medea_gathering *gatherings;
    medea_giver *givers;
    size_t gathering_count, giver_count;
    uint32_t **call_steps; /* of a divided run: by location and call of its blocks */
    medea_pool pool;
} medea_graph;

/** Borrows `places` and `pieces`. False if memory runs out; release `*out` even then. */
bool medea_graph_build(const medea_blocks *blocks, const medea_places *places,
                       const medea_pieces *pieces, const medea_links *links, medea_graph *out);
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
