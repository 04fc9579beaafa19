#include "base/memory.h"
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct medea_block {
    struct medea_block *next;
    max_align_t items[];
};

void *medea_pool_take(medea_pool *pool, size_t count, size_t item_size)
{
    struct medea_block *block = NULL;
    if (item_size == 0 || count <= (SIZE_MAX / 2) / item_size)
        block = calloc(1, sizeof *block + count * item_size);
    if (!block) {
        pool->failed = true;
        return NULL;
    }
    block->next = pool->blocks;
    pool->blocks = block;
    return block->items;
}

void *medea_pool_copy(medea_pool *pool, const void *items, size_t count, size_t item_size)
{
    void *copy = items ? medea_pool_take(pool, count, item_size) : NULL;
    return copy ? memcpy(copy, items, count * item_size) : NULL;
}

const char *medea_pool_text(medea_pool *pool, const char *text)
{
    if (!text)
        return NULL;
    const char *copy = medea_pool_copy(pool, text, strlen(text) + 1, 1);
    return copy ? copy : "";
}

const char *medea_pool_format(medea_pool *pool, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        pool->failed = true;
        return "";
    }
    const char *copy = medea_pool_text(pool, text);
    free(text);
    return copy;
}

void medea_pool_release(medea_pool *pool)
{
    while (pool->blocks) {
        struct medea_block *next = pool->blocks->next;
        free(pool->blocks);
        pool->blocks = next;
    }
    pool->failed = false;
}

bool medea_grow(void *array_address, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed > (SIZE_MAX / 4) / item_size)
        return false;
    const size_t grown = MEDEA_MAX(needed, MEDEA_MAX(2 * *capacity, 8));
    void *array;
    memcpy(&array, array_address, sizeof array);
    array = realloc(array, grown * item_size);
    if (!array)
        return false;
    memcpy(array_address, &array, sizeof array);
    *capacity = grown;
    return true;
}

void *medea_trimmed(void *array, size_t count, size_t item_size)
{
    void *smaller = count > 0 ? realloc(array, count * item_size) : NULL;
    return smaller ? smaller : array;
}
