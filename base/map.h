/* Hash maps: from 64-bit keys to numbers, and from strings to dense ids. */
#ifndef MEDEA_BASE_MAP_H
#define MEDEA_BASE_MAP_H
#include "base/memory.h"
#include <stdint.h>

#define MEDEA_NONE UINT32_MAX /* no id, no index */

typedef struct {
    uint64_t key, value;
    bool used;
} medea_map_slot;

/** Starts as {0}. To walk it, take the `used` ones of slots[0..capacity). */
typedef struct {
    medea_map_slot *slots;
    size_t count, capacity;
} medea_map;

/** The slot that has `key`, or would get it. The map has slots. Fibonacci hashing keeps keys that
 * count up apart, so that they seldom collide. */
static inline medea_map_slot *medea_map_probe(const medea_map *map, uint64_t key)
{
    size_t at =
        (key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> (__builtin_clzll(map->capacity) + 1);
    while (map->slots[at].used && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

/* For the functions below. */
bool medea_map_grow(medea_map *map);
void medea_map_vacate(medea_map *map, medea_map_slot *slot);

/** Where the value of `key` is, until the next change; NULL if there is none. */
static inline uint64_t *medea_map_find(const medea_map *map, uint64_t key)
{
    medea_map_slot *slot = map->count ? medea_map_probe(map, key) : NULL;
    return slot && slot->used ? &slot->value : NULL;
}

/** The same, adding `key` with the value `initial` if it is new. NULL if memory runs out. */
static inline uint64_t *medea_map_insert(medea_map *map, uint64_t key, uint64_t initial)
{
    if (2 * (map->count + 1) > map->capacity && !medea_map_grow(map))
        return NULL;
    medea_map_slot *slot = medea_map_probe(map, key);
    if (!slot->used) {
        *slot = (medea_map_slot){key, initial, true};
        map->count++;
    }
    return &slot->value;
}

static inline void medea_map_remove(medea_map *map, uint64_t key)
{
    medea_map_slot *slot = map->count ? medea_map_probe(map, key) : NULL;
    if (slot && slot->used)
        medea_map_vacate(map, slot);
}

void medea_map_release(medea_map *map);

static inline uint64_t medea_pair_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/** Spreads the bits of `value`, one to one (the finaliser of SplitMix64). */
static inline uint64_t medea_mix(uint64_t value)
{
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

/** Random or mixed bits as a number from 0 up to, but not including, 1. */
static inline double medea_share_of_bits(uint64_t bits)
{
    return (double)(bits >> 11) * 0x1p-53;
}

typedef struct {
    uint32_t number; /* the id + 1, or 0 */
    uint32_t hash;   /* spares a look at the string, which is seldom in the cache */
} medea_name_slot;

/** Distinct strings, numbered from 0 in order of arrival. Starts as {0}.
 * A string stays where it is until the set is released. */
typedef struct {
    const char **strings;
    size_t count, capacity;
    medea_name_slot *slots;
    size_t slot_count;
    medea_pool pool;
} medea_names;

/** The id of `text[0..length)`, which ends at any NUL, added if new. MEDEA_NONE without memory. */
uint32_t medea_names_add(medea_names *names, const char *text, size_t length);

/** The id of `text[0..length)`, or MEDEA_NONE. */
uint32_t medea_names_find(const medea_names *names, const char *text, size_t length);

void medea_names_release(medea_names *names);

#endif
