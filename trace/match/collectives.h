/* The steps of medea_collectives_pair, for ranks that must agree between them. */
#ifndef MEDEA_TRACE_MATCH_COLLECTIVES_H
#define MEDEA_TRACE_MATCH_COLLECTIVES_H
#include "trace/match/blocks.h"

/** What matching one meeting needs to know of the whole run. Starts as {0}; release `users`. */
typedef struct {
    uint64_t mpi_processes,
        byte_counters; /* those that communicate; whose collectives count bytes */
    medea_map users;   /* the key of a communicator without a list of members, to how many it has */
    bool refuted[UINT8_MAX +
                 1]; /* by operation: without a communicator it does not span all ranks */
} medea_collective_facts;

/** The n-th collective of each process under one key belongs to one meeting. */
uint64_t medea_collective_key(const medea_blocks *blocks, const medea_collective *member,
                              uint32_t process);

/* These two return false if memory runs out. The first finds all facts but `refuted`. */
bool medea_collectives_group(medea_blocks *blocks, medea_collective_facts *facts);
bool medea_collectives_summarise(medea_blocks *blocks, medea_collective_facts *facts);

void medea_collectives_drop_refuted(const medea_blocks *blocks,
                                    const medea_collective_facts *facts);

#endif
