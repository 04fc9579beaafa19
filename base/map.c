/* Open addressing with linear probing, at most half full. */
#include "base/map.h"
#include <stdlib.h>
#include <string.h>

bool medea_map_grow(medea_map *map)
{
    medea_map grown = {.count = map->count, .capacity = MEDEA_MAX(2 * map->capacity, 8)};
    grown.slots = calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].used)
            *medea_map_probe(&grown, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = grown;
    return true;
}

void medea_map_vacate(medea_map *map, medea_map_slot *slot)
{
    slot->used = false;
    map->count--;
    /* The gap would hide the rest of the cluster, so that is put in again. */
    const size_t mask = map->capacity - 1;
    for (size_t at = (size_t)(slot - map->slots + 1) & mask; map->slots[at].used;
         at = (at + 1) & mask) {
        const medea_map_slot moved = map->slots[at];
        map->slots[at].used = false;
        *medea_map_probe(map, moved.key) = moved;
    }
}

void medea_map_release(medea_map *map)
{
    free(map->slots);
    *map = (medea_map){0};
}

static uint32_t hash_text(const char *text, size_t length)
{
    uint64_t hash = length;
    size_t done = 0;
    for (uint64_t word; done + sizeof word <= length; done += sizeof word) {
        memcpy(&word, text + done, sizeof word);
        hash = medea_mix(hash ^ word);
    }
    for (; done < length; done++)
        hash = hash * 257 + (unsigned char)text[done];
    return (uint32_t)medea_mix(hash);
}

static bool is_text(const char *known, const char *text, size_t length)
{
    return strncmp(known, text, length) == 0 && known[length] == '\0';
}

static medea_name_slot *probe_names(const medea_names *names, uint32_t hash, const char *text,
                                    size_t length)
{
    for (size_t at = hash;; at++) {
        medea_name_slot *slot = &names->slots[at & (names->slot_count - 1)];
        if (slot->number == 0 ||
            (slot->hash == hash && is_text(names->strings[slot->number - 1], text, length)))
            return slot;
    }
}

uint32_t medea_names_find(const medea_names *names, const char *text, size_t length)
{
    length = strnlen(text, length);
    return names->count ? probe_names(names, hash_text(text, length), text, length)->number - 1
                        : MEDEA_NONE;
}

static bool grow_names(medea_names *names)
{
    const size_t slot_count = MEDEA_MAX(2 * names->slot_count, 16);
    medea_name_slot *slots = slot_count <= UINT32_MAX ? calloc(slot_count, sizeof *slots) : NULL;
    if (!slots)
        return false;
    for (size_t i = 0; i < names->slot_count; i++) {
        if (names->slots[i].number == 0)
            continue;
        size_t at = names->slots[i].hash & (slot_count - 1);
        while (slots[at].number != 0)
            at = (at + 1) & (slot_count - 1);
        slots[at] = names->slots[i];
    }
    free(names->slots);
    names->slots = slots;
    names->slot_count = slot_count;
    return true;
}

uint32_t medea_names_add(medea_names *names, const char *text, size_t length)
{
    length = strnlen(text, length);
    if (2 * (names->count + 1) > names->slot_count && !grow_names(names))
        return MEDEA_NONE;
    const uint32_t hash = hash_text(text, length);
    medea_name_slot *slot = probe_names(names, hash, text, length);
    if (slot->number != 0)
        return slot->number - 1;
    char *copy = medea_pool_take(&names->pool, length + 1, 1);
    if (!copy || !medea_reserve(names->strings, names->capacity, names->count + 1))
        return MEDEA_NONE;
    names->strings[names->count++] = memcpy(copy, text, length);
    *slot = (medea_name_slot){(uint32_t)names->count, hash};
    return slot->number - 1;
}

void medea_names_release(medea_names *names)
{
    free(names->strings);
    free(names->slots);
    medea_pool_release(&names->pool);
    *names = (medea_names){0};
}
