/* Pairing the two ends of a link by their key. */
#include "base/number.h"
#include "ingest/paje/trace.h"
#include <string.h>

enum { SOURCE, DESTINATION, TAG, NUMBER, KEY_PARTS };

/* SimGrid's keys read SOURCE_DESTINATION_TAG_NUMBER, with the ids of processes. */
static bool split_key(const char *key, int64_t parts[KEY_PARTS])
{
    for (size_t i = 0; i < KEY_PARTS; i++) {
        const size_t length = strcspn(key, "_");
        if (!medea_parse_integer(key, length, &parts[i]) || parts[i] != (int32_t)parts[i] ||
            (key[length] == '\0') != (i == NUMBER))
            return false;
        key += length + (i < NUMBER);
    }
    return true;
}

/* In MPI_Sendrecv, SimGrid names the peer by its rank instead, and so pairs the wrong ends. The
 * peer is mended, and the ends on each channel are numbered anew. */
static bool mend_key(paje_trace *trace, const paje_lane *lane, size_t side, int64_t *parts)
{
    const int64_t rank = medea_paje_rank_in(trace->containers[lane->container].name);
    if (lane->depth > 0 && trace->regions[lane->stack[lane->depth - 1]].exchanges)
        parts[1 - side] += parts[side] - rank;
    uint64_t channel = side;
    for (size_t i = 0; i < NUMBER; i++)
        channel = medea_mix(channel) + (uint64_t)parts[i];
    uint64_t *count = medea_map_insert(&trace->channel_ends, medea_mix(channel), 0);
    if (count)
        parts[NUMBER] = (int64_t)(*count)++;
    return count;
}

uint32_t medea_paje_find_link(paje_trace *trace, const paje_lane *lane, uint32_t type,
                              const char *key, size_t side)
{
    int64_t parts[KEY_PARTS];
    const bool is_simgrid = split_key(key, parts) &&
                            medea_paje_rank_in(trace->containers[lane->container].name) < INT32_MAX;
    if (is_simgrid && !mend_key(trace, lane, side, parts))
        return MEDEA_NONE;
    uint64_t hash = medea_mix(type);
    for (size_t i = 0; is_simgrid ? i < KEY_PARTS : key[i] != '\0'; i++)
        hash = medea_mix(hash + (is_simgrid ? (uint64_t)parts[i] : (unsigned char)key[i]));
    uint64_t *open = medea_map_insert(&trace->open_links, hash, MEDEA_NONE);
    if (!open || !medea_reserve(trace->links, trace->link_capacity, trace->link_count + 1))
        return MEDEA_NONE;
    const uint32_t link = (uint32_t)*open;
    if (link != MEDEA_NONE && trace->links[link].lanes[side] == MEDEA_NONE) {
        medea_map_remove(&trace->open_links, hash);
        return link;
    }
    trace->links[trace->link_count] = (paje_link){
        {MEDEA_NONE, MEDEA_NONE}, is_simgrid ? (uint32_t)parts[TAG] : 0, MEDEA_UNKNOWN_BYTES};
    *open = trace->link_count++;
    return (uint32_t)*open;
}
