/* Linear probing, at most half full. Removal shifts entries back, so there are no tombstones. */
#include "record/common/map.h"
#include <stdlib.h>

static size_t home_of(const medea_map *map, uint64_t key)
{
    return (size_t)((key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (map->capacity - 1);
}

static medea_map_entry *slot_of(const medea_map *map, uint64_t key)
{
    size_t index = home_of(map, key);
    while (map->entries[index].used && map->entries[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->entries[index];
}

static bool grow(medea_map *map)
{
    medea_map larger = {.capacity = map->capacity ? 2 * map->capacity : 64, .count = map->count};
    larger.entries = calloc(larger.capacity, sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].used)
            *slot_of(&larger, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = larger;
    return true;
}

medea_map_entry *medea_map_find(const medea_map *map, uint64_t key)
{
    if (map->count == 0)
        return NULL;
    medea_map_entry *entry = slot_of(map, key);
    return entry->used ? entry : NULL;
}

medea_map_entry *medea_map_insert(medea_map *map, uint64_t key)
{
    if (2 * map->count >= map->capacity && !grow(map))
        return NULL;
    medea_map_entry *entry = slot_of(map, key);
    if (!entry->used) {
        *entry = (medea_map_entry){.key = key, .used = true};
        map->count++;
    }
    return entry;
}

void medea_map_remove(medea_map *map, medea_map_entry *entry)
{
    size_t mask = map->capacity - 1, hole = (size_t)(entry - map->entries);
    for (size_t i = (hole + 1) & mask; map->entries[i].used; i = (i + 1) & mask) {
        size_t displacement = (i - home_of(map, map->entries[i].key)) & mask;
        if (displacement >= ((i - hole) & mask)) {
            map->entries[hole] = map->entries[i];
            hole = i;
        }
    }
    map->entries[hole].used = false;
    map->count--;
}

void medea_map_clear(medea_map *map)
{
    free(map->entries);
    *map = (medea_map){0};
}

uint64_t medea_hash_number(uint64_t hash, uint64_t value)
{
    /* The finaliser of SplitMix64. */
    uint64_t mixed = (hash + 1) * UINT64_C(0x9e3779b97f4a7c15) + value;
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

uint64_t medea_hash_text(const char *text)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return hash;
}
