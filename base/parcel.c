#include "base/parcel.h"
#include <stdlib.h>
#include <string.h>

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
