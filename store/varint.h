/* Integers in 7 bits a byte, low bits first, for the blobs. */
#ifndef MEDEA_STORE_VARINT_H
#define MEDEA_STORE_VARINT_H
#include "store/blobs.h"

enum { MEDEA_VARINT_MAX_BYTES = 10 };

/** Makes room for `count` more varints, and always for some. False if memory runs out. */
static inline bool medea_varint_reserve(medea_bytes *bytes, size_t count)
{
    const size_t needed = bytes->size + (count + 1) * MEDEA_VARINT_MAX_BYTES;
    return medea_reserve(bytes->data, bytes->capacity, needed) && bytes->data;
}

/** Needs reserved room. */
static inline void medea_varint_put(medea_bytes *bytes, uint64_t value)
{
    uint8_t *at = bytes->data + bytes->size;
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    bytes->size = (size_t)(at - bytes->data);
}

typedef struct {
    const uint8_t *at, *end;
    bool failed; /* it was read past its end: check once, after a run of reads */
} medea_varint_reader;

static inline medea_varint_reader medea_varint_open(const medea_bytes *bytes)
{
    return (medea_varint_reader){bytes->data, bytes->size ? bytes->data + bytes->size : bytes->data,
                                 false};
}

static inline uint64_t medea_varint_get(medea_varint_reader *reader)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && reader->at < reader->end; shift += 7) {
        const uint8_t byte = *reader->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    reader->failed = true;
    return 0;
}

/** Folds a signed number, or a wrapped difference, so that it is short on either side of 0. */
static inline uint64_t medea_zigzag(uint64_t value)
{
    return value << 1 ^ (0 - (value >> 63));
}

static inline uint64_t medea_unzigzag(uint64_t value)
{
    return value >> 1 ^ (0 - (value & 1));
}

#endif
