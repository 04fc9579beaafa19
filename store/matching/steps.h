/* The steps of medea_blocks_create. Those that return bool give false if memory runs out. */
#ifndef MEDEA_STORE_MATCHING_STEPS_H
#define MEDEA_STORE_MATCHING_STEPS_H
#include "store/matching/blocks.h"

/** How a process used one region. */
typedef struct {
    uint64_t silent_visits; /* without a record of a message */
    bool recorded;          /* some visit has one */
} medea_region_use;

/** Fills the locations of one process with unmatched blocks, and adds to the caller's counts. */
MEDEA_MUST_USE medea_status medea_scan_process(medea_store *store, medea_blocks *blocks,
                                               uint32_t process, medea_region_use *uses,
                                               medea_coverage *coverage, medea_error *err);

bool medea_match_messages(medea_blocks *blocks);
bool medea_match_collectives(medea_blocks *blocks);

/** Barriers, parallel regions and locks. */
bool medea_match_threads(medea_blocks *blocks);

void medea_location_blocks_release(medea_location_blocks *at);

#endif
