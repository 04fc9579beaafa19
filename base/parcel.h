/* Bytes on their way from one rank of medea-mpi to another. Both run the same program, so values
 * travel as they lie in memory, and are taken out in the order in which they were put in. */
#ifndef MEDEA_BASE_PARCEL_H
#define MEDEA_BASE_PARCEL_H
#include "base/memory.h"
#include <stdint.h>
#include <string.h>

/** Starts as {0}; free `data`. */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
    size_t position; /* of the next byte to take */
    bool failed;     /* memory ran out, which the next exchange reports */
} medea_parcel;

static inline void medea_parcel_put(medea_parcel *parcel, const void *bytes, size_t size)
{
    parcel->failed |= !medea_reserve(parcel->data, parcel->capacity, parcel->size + size);
    if (parcel->failed || size == 0)
        return;
    memcpy(parcel->data + parcel->size, bytes, size);
    parcel->size += size;
}

void medea_parcel_put_number(medea_parcel *parcel, uint64_t number);
void medea_parcel_put_text(medea_parcel *parcel, const char *text); /* may be NULL */

/* Past the end, these give zeros and NULL. Pointers lead into the parcel, and are not aligned. */
uint64_t medea_parcel_take_number(medea_parcel *parcel);
const char *medea_parcel_take_text(medea_parcel *parcel);

static inline const void *medea_parcel_skip(medea_parcel *parcel, size_t size)
{
    if (size == 0 || size > parcel->size - parcel->position)
        return NULL;
    parcel->position += size;
    return parcel->data + parcel->position - size;
}

static inline void medea_parcel_take(medea_parcel *parcel, void *bytes, size_t size)
{
    const void *next = medea_parcel_skip(parcel, size);
    if (next)
        memcpy(bytes, next, size);
    else if (size > 0)
        memset(bytes, 0, size);
}

/** A copy of the next `count` items, to be freed; NULL if memory runs out. */
void *medea_parcel_take_array(medea_parcel *parcel, size_t count, size_t item_size);

static inline bool medea_parcel_has_more(const medea_parcel *parcel)
{
    return parcel->position < parcel->size;
}

#define MEDEA_PUT(parcel, variable) medea_parcel_put(parcel, &(variable), sizeof(variable))
#define MEDEA_TAKE(parcel, variable) medea_parcel_take(parcel, &(variable), sizeof(variable))

#endif
