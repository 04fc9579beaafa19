#include "base/text.h"
#include "base/unit.h"
#include <ctype.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool make_room(medea_text *text, size_t length)
{
    if (!text->failed && !medea_reserve(text->data, text->capacity, text->length + length + 1))
        text->failed = true;
    return !text->failed && text->data;
}

void medea_text_add_bytes(medea_text *text, const char *bytes, size_t length)
{
    if (!make_room(text, length))
        return;
    if (length > 0)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void medea_text_add(medea_text *text, const char *string)
{
    medea_text_add_bytes(text, string, strlen(string));
}

void medea_text_format(medea_text *text, const char *format, ...)
{
    char *formatted = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&formatted, format, arguments);
    va_end(arguments);
    if (length < 0) {
        text->failed = true;
        return;
    }
    medea_text_add_bytes(text, formatted, (size_t)length);
    free(formatted);
}

void medea_text_add_quoted(medea_text *text, const char *string, char quote)
{
    medea_text_add_bytes(text, &quote, 1);
    for (const char *inner; (inner = strchr(string, quote)) != NULL; string = inner + 1) {
        medea_text_add_bytes(text, string, (size_t)(inner - string) + 1);
        medea_text_add_bytes(text, &quote, 1);
    }
    medea_text_add(text, string);
    medea_text_add_bytes(text, &quote, 1);
}

void medea_text_add_separator(medea_text *text, size_t index, size_t count)
{
    if (index > 0)
        medea_text_add(text, index + 1 == count ? " and " : ", ");
}

void medea_text_add_some(medea_text *text, const char *const *names, size_t count, size_t most)
{
    const size_t named = count > most + 1 ? most : count;
    for (size_t i = 0; i < named; i++) {
        medea_text_add_separator(text, i, named + (named < count));
        medea_text_add(text, names[i]);
    }
    if (named < count)
        medea_text_format(text, " and %s others", medea_show_number(count - named));
}

const char *medea_text_string(const medea_text *text)
{
    return text->data ? text->data : "";
}

void medea_text_clear(medea_text *text)
{
    text->length = 0;
    if (text->data)
        text->data[0] = '\0';
}

void medea_text_release(medea_text *text)
{
    free(text->data);
    *text = (medea_text){0};
}

const char *medea_text_keep(medea_text *text, medea_pool *pool)
{
    const char *kept = medea_pool_text(pool, medea_text_string(text));
    pool->failed |= text->failed;
    medea_text_release(text);
    return kept;
}

static char *trim(char *item)
{
    while (isspace((unsigned char)*item))
        item++;
    size_t length = strlen(item);
    while (length > 0 && isspace((unsigned char)item[length - 1]))
        item[--length] = '\0';
    return item;
}

const char **medea_split(medea_pool *pool, const char *list, char separator, size_t *count)
{
    *count = 0;
    if (!list)
        return NULL;
    const size_t length = strlen(list);
    char *rest = medea_pool_copy(pool, list, length + 1, 1);
    const char **items = medea_pool_take(pool, length / 2 + 1, sizeof *items);
    if (!items)
        return NULL;
    while (rest) {
        const char *item = trim(strsep(&rest, (const char[]){separator, '\0'}));
        if (*item)
            items[(*count)++] = item;
    }
    return items;
}

bool medea_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool medea_ends_with(const char *string, const char *suffix)
{
    const size_t length = strlen(string), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

size_t medea_bom_length(const char *bytes, size_t length)
{
    static const char mark[] = "\xEF\xBB\xBF";
    size_t found = 0;
    while (length - found >= strlen(mark) && medea_starts_with(bytes + found, mark))
        found += strlen(mark);
    return found;
}

const char *medea_skip_bom(const char *text)
{
    return text + medea_bom_length(text, SIZE_MAX);
}

size_t medea_utf8_length(const char *bytes, size_t length)
{
    const unsigned char *at = (const unsigned char *)bytes;
    if (length == 0 || at[0] < 0x80)
        return length > 0;
    const size_t needed = at[0] < 0xC2 ? 0 : at[0] < 0xE0 ? 2 : at[0] < 0xF0 ? 3 : 4;
    if (needed == 0 || needed > length || at[0] > 0xF4)
        return 0;
    /* The second byte's range rules out overlong forms, surrogates and values past U+10FFFF. */
    const unsigned low = at[0] == 0xE0 ? 0xA0 : at[0] == 0xF0 ? 0x90 : 0x80;
    const unsigned high = at[0] == 0xED ? 0x9F : at[0] == 0xF4 ? 0x8F : 0xBF;
    if (at[1] < low || at[1] > high)
        return 0;
    for (size_t i = 2; i < needed; i++)
        if ((at[i] & 0xC0) != 0x80)
            return 0;
    return needed;
}

void medea_text_add_utf8(medea_text *text, const char *bytes, size_t length)
{
    size_t copied = 0, at = 0;
    for (uint64_t word; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        if (word & UINT64_C(0x8080808080808080))
            break;
    }
    for (size_t size; at < length; at += MEDEA_MAX(size, 1)) {
        size = (unsigned char)bytes[at] < 0x80 ? 1 : medea_utf8_length(bytes + at, length - at);
        if (size == 0) {
            medea_text_add_bytes(text, bytes + copied, at - copied);
            medea_text_add(text, "\xEF\xBF\xBD");
            copied = at + 1;
        }
    }
    medea_text_add_bytes(text, bytes + copied, length - copied);
}

const char *medea_plural(size_t count)
{
    return count == 1 ? "" : "s";
}
