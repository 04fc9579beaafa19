#include "base/parcel.h"
#include <stdlib.h>
#include <string.h>

void medea_parcel_put(medea_parcel *parcel, const void *bytes, size_t size)
{
    parcel->failed |= !medea_reserve(parcel->data, parcel->capacity, parcel->size + size);
    if (parcel->failed || size == 0)
        return;
    memcpy(parcel->data + parcel->size, bytes, size);
    parcel->size += size;
}

void medea_parcel_put_number(medea_parcel *parcel, uint64_t number)
{
    MEDEA_PUT(parcel, number);
}

void medea_parcel_put_text(medea_parcel *parcel, const char *text)
{
    const size_t size = text ? strlen(text) + 1 : 0;
    medea_parcel_put_number(parcel, size);
    medea_parcel_put(parcel, text, size);
}

const void *medea_parcel_skip(medea_parcel *parcel, size_t size)
{
    if (size == 0 || size > parcel->size - parcel->position)
        return NULL;
    parcel->position += size;
    return parcel->data + parcel->position - size;
}

void medea_parcel_take(medea_parcel *parcel, void *bytes, size_t size)
{
    const void *next = medea_parcel_skip(parcel, size);
    if (next)
        memcpy(bytes, next, size);
    else if (size > 0)
        memset(bytes, 0, size);
}

uint64_t medea_parcel_take_number(medea_parcel *parcel)
{
    uint64_t number = 0;
    MEDEA_TAKE(parcel, number);
    return number;
}

const char *medea_parcel_take_text(medea_parcel *parcel)
{
    return medea_parcel_skip(parcel, medea_parcel_take_number(parcel));
}

void *medea_parcel_take_array(medea_parcel *parcel, size_t count, size_t item_size)
{
    void *items = reallocarray(NULL, count + 1, item_size);
    if (items)
        medea_parcel_take(parcel, items, count * item_size);
    return items;
}
