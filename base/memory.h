/* Scratch memory that is checked and freed in one place, and growing arrays. */
#ifndef MEDEA_BASE_MEMORY_H
#define MEDEA_BASE_MEMORY_H
#include <stdbool.h>
#include <stddef.h>

#define MEDEA_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MEDEA_MIN(a, b) ((a) < (b) ? (a) : (b))
#define MEDEA_MAX(a, b) ((a) > (b) ? (a) : (b))

/** Owns blocks until it is released. Starts as {0}. Not for use by several threads at once. */
typedef struct {
    struct medea_block *blocks;
    bool failed; /* some request was refused: check once, after a run of requests */
} medea_pool;

/** Returns `count` zeroed items (0 is fine), or NULL with `failed` set. */
void *medea_pool_take(medea_pool *pool, size_t count, size_t item_size);

/** Returns a copy of `count` items, or NULL with `failed` set. A NULL `items` gives NULL. */
void *medea_pool_copy(medea_pool *pool, const void *items, size_t count, size_t item_size);

/** Return a copy of `text` (NULL for NULL), or formatted text; "" with `failed` set. */
const char *medea_pool_text(medea_pool *pool, const char *text);
__attribute__((format(printf, 2, 3))) const char *medea_pool_format(medea_pool *pool,
                                                                    const char *format, ...);

/** Frees every block. The pool can be used again. */
void medea_pool_release(medea_pool *pool);

bool medea_grow(void *array_address, size_t *capacity, size_t needed, size_t item_size);

/** Makes room for `needed` items in a malloc'd array, doubling it. New items are not zeroed.
 * On false, memory ran out and the array is as it was. */
#define medea_reserve(array, capacity, needed)                                                     \
    ((needed) <= (capacity) || medea_grow(&(array), &(capacity), needed, sizeof *(array)))

/** Gives back the room beyond `count` items, if there are any. Returns the array. */
void *medea_trimmed(void *array, size_t count, size_t item_size);
#define medea_trim(array, count) ((array) = medea_trimmed(array, count, sizeof *(array)))

/* A loop that reaches into other arrays asks the cache for what it needs so many turns later. */
enum { MEDEA_LOOKAHEAD = 16 };

#endif
