/* What the files of matching share. Those that return bool give false if memory runs out. */
#ifndef MEDEA_TRACE_MATCH_STEPS_H
#define MEDEA_TRACE_MATCH_STEPS_H
#include "trace/match/blocks.h"

bool medea_messages_pair(medea_blocks *blocks);
/** Marks the receives that overtook others, as linking does, for those who need that earlier. */
bool medea_messages_mark_order(medea_blocks *blocks);
bool medea_collectives_pair(medea_blocks *blocks);

/** Messages are many, so their edges are not stored, but added to `out` when they are asked for. */
bool medea_message_edges(const medea_blocks *blocks, uint32_t location, uint64_t kinds,
                         medea_edges *out);

void medea_location_blocks_release(medea_location_blocks *at);

#endif
