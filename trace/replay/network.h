/* What messages and collectives cost on a network, by a line or by measured curves. */
#ifndef MEDEA_TRACE_REPLAY_NETWORK_H
#define MEDEA_TRACE_REPLAY_NETWORK_H
#include "trace/replay/graph.h"

typedef struct {
    double bytes, seconds;
} medea_cost;

/** Times by size, rising in bytes. Between them it is linear, and past them the last slope holds.
 */
typedef struct {
    const medea_cost *points;
    size_t count;
    medea_operation operation; /* of a collective, with the size that each member contributes */
    uint32_t processes;
} medea_cost_curve;

typedef struct {
    double latency_seconds, byte_seconds; /* a message's time, where `messages` has no points */
    medea_cost_curve messages;
    medea_cost_curve
        gaps; /* what each further message adds when several arrive at once, if known */
    medea_cost_curve overheads; /* what sending or receiving costs the process itself, if known */
    const medea_cost_curve *collectives; /* one without a curve is a tree of messages */
    size_t collective_count;
} medea_network;

double medea_message_seconds(const medea_network *network, double bytes);

/** Without a measured curve, the time of its bytes alone. */
double medea_gap_seconds(const medea_network *network, double bytes);

/** 0 if it is not known, as beyond the sizes that were measured. */
double medea_overhead_seconds(const medea_network *network, double bytes);

/** For `members` that each contribute a block of `bytes`. */
double medea_collective_seconds(const medea_network *network, medea_operation operation,
                                uint32_t members, double bytes);

/** The time from when a need is met until its data has arrived; 0 for one that moves none. */
typedef struct {
    double old_ns, new_ns;
} medea_transfer;

/** The need's step ended `since_ns` after it was met. */
medea_transfer medea_transfer_of(const medea_network *measured, const medea_network *network,
                                 const medea_graph *graph, const medea_need *need, double since_ns);

/** Whether some collective of the graph moves data whose size the trace does not tell. */
bool medea_network_lacks_sizes(const medea_graph *graph);

typedef struct {
    medea_network network;
    uint64_t sample_count; /* 0 if nothing communicates */
    bool is_separable;     /* the sizes differ enough to tell latency from bandwidth */
} medea_network_fit;

/** Fits the line to the median times of the trace's awaited messages. With `shares_link`, those
 * that one call receives count as one. False without memory. */
bool medea_network_estimate(const medea_graph *graph, bool shares_link, medea_network_fit *out);

#endif
