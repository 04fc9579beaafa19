/* A host's answer: what each rank needs to know of the meetings that its members are in. */
#ifndef MEDEA_STORE_MATCHING_BORDER_MEETINGS_H
#define MEDEA_STORE_MATCHING_BORDER_MEETINGS_H
#include "store/matching/border/border.h"

/** `hosted` has only ghosts; `indices[l][i]` is where the keeper of location l has its member i.
 * False if memory runs out. */
bool medea_meetings_put(const medea_blocks *hosted, uint32_t *const *indices);

/** Replaces the meetings that `blocks` has of its own members alone. False if memory runs out. */
bool medea_meetings_take(medea_blocks *blocks);

#endif
