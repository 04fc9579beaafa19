/* A hash map from 64-bit keys to a number or a pointer. All zeros is an empty map. */
#ifndef MEDEA_RECORD_MAP_H
#define MEDEA_RECORD_MAP_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    union {
        uint64_t number;
        void *pointer;
    };
    bool used;
} medea_map_entry;

typedef struct {
    medea_map_entry *entries;
    size_t capacity, count;
} medea_map;

/** Returns the key's entry or NULL. An entry is valid until the next insertion or removal. */
medea_map_entry *medea_map_find(const medea_map *map, uint64_t key);

/** Returns the key's entry, with the value 0 if it is new; NULL without memory. */
medea_map_entry *medea_map_insert(medea_map *map, uint64_t key);

void medea_map_remove(medea_map *map, medea_map_entry *entry);
void medea_map_clear(medea_map *map);

/** Folds `value` into `hash`. The order matters, and results serve as identities. */
uint64_t medea_hash_number(uint64_t hash, uint64_t value);
uint64_t medea_hash_text(const char *text);

#endif
