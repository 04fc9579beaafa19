/* What the two halves of building a graph share: graph.c finds the steps, needs.c their needs. */
#ifndef MEDEA_ANALYSIS_REPLAY_BUILDER_H
#define MEDEA_ANALYSIS_REPLAY_BUILDER_H
#include "analysis/replay/graph.h"

typedef struct {
    const medea_blocks *blocks;
    const medea_links *links;
    medea_graph *graph;
    uint32_t **call_steps;               /* by location and call; MEDEA_NONE for a lock's call */
    uint32_t *link_steps, *source_steps; /* by link: at its location, and at its cause */
    medea_pool pool;
} medea_graph_builder;

/** False if memory runs out. */
bool medea_graph_add_needs(medea_graph_builder *builder);

#endif
