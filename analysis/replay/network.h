/* What messages and collectives cost on a network, by a line or by measured curves. */
#ifndef MEDEA_ANALYSIS_REPLAY_NETWORK_H
#define MEDEA_ANALYSIS_REPLAY_NETWORK_H
#include "analysis/replay/graph.h"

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
    const medea_cost_curve *collectives; /* one without a curve is a tree of messages */
    size_t collective_count;
} medea_network;

/** The time from when a need is met until its data has arrived; 0 for one that moves none. */
double medea_network_seconds(const medea_network *network, const medea_graph *graph,
                             const medea_need *need);

/** Whether that time comes from a curve measured for the need's own collective operation. */
bool medea_network_knows(const medea_network *network, const medea_graph *graph,
                         const medea_need *need);

typedef struct {
    medea_network network;
    uint64_t sample_count; /* 0 if nothing communicates */
    bool is_separable;     /* the sizes differ enough to tell latency from bandwidth */
} medea_network_fit;

/** Fits the line to the median times of the trace's awaited messages. False without memory. */
bool medea_network_estimate(const medea_graph *graph, medea_network_fit *out);

#endif
