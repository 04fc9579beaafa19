/* Integers in 7 bits a byte, low bits first, for the blobs. */
#ifndef MEDEA_STORE_VARINT_H
#define MEDEA_STORE_VARINT_H
#include "store/blobs.h"
#include <endian.h>
#include <string.h>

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

/** The same without a branch on the length, for a column in which that cannot be foreseen. */
static inline void medea_varint_put_any(medea_bytes *bytes, uint64_t value)
{
    if (value >> 28 != 0) {
        medea_varint_put(bytes, value);
        return;
    }
    const unsigned more = (unsigned)(value >> 7 != 0) + (value >> 14 != 0) + (value >> 21 != 0);
    uint32_t word = (uint32_t)((value & 0x3fff) | (value >> 14) << 16);
    word = (word & 0x007f007f) | (word & 0x3f803f80) << 1;
    word = htole32(word | (0x808080 & ((1U << 8 * more) - 1)));
    const size_t size = bytes->size;
    memcpy(bytes->data + size, &word, sizeof word);
    bytes->size = size + more + 1;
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

/** Reads at `*at`, and moves it on. It checks no end, so MEDEA_VARINT_MAX_BYTES must be readable.
 */
static inline uint64_t medea_varint_take(const uint8_t **at)
{
    uint64_t value = *(*at)++;
    if (__builtin_expect(value < 0x80, 1))
        return value;
    value &= 0x7f;
    for (unsigned shift = 7; shift < 64; shift += 7) {
        const uint64_t byte = *(*at)++;
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

/** The same for a column in which it cannot be foreseen whether a value has one byte or two. */
static inline uint64_t medea_varint_take_any(const uint8_t **at)
{
    const uint64_t first = (*at)[0], second = (*at)[1], more = first >> 7;
    if (__builtin_expect((first & second) >= 0x80, 0))
        return medea_varint_take(at);
    *at += 1 + more;
    return (first & 0x7f) | (second << 7 & (0 - more));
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
