#include "plots/escape.h"
#include <ctype.h>
#include <string.h>

#define WORD_JOINER "\xE2\x81\xA0" /* has no width */

enum { TICK_FORMAT_BYTES = 48 }; /* gnuplot cuts a formatted tick label here, even mid-character */

static size_t character_length(const char *at)
{
    const size_t length = medea_utf8_length(at, strnlen(at, 4));
    return length ? length : 1;
}

/* What stands for the character at `at` if XML or a terminal cannot take it; else NULL. */
static const char *replacement(const char *at)
{
    const unsigned char first = (unsigned char)at[0];
    if (first < ' ' || first == 0x7F)
        return " ";
    const bool stray = first >= 0x80 && character_length(at) == 1;
    const bool control = first == 0xC2 && (unsigned char)at[1] < 0xA0;
    const bool reserved =
        medea_starts_with(at, "\xEF\xBF\xBE") || medea_starts_with(at, "\xEF\xBF\xBF");
    return stray || control || reserved ? "\xEF\xBF\xBD" : NULL;
}

size_t medea_character_count(const char *string)
{
    size_t count = 0;
    for (; string && *string; string += character_length(string))
        count++;
    return count;
}

static const char *skip(const char *string, size_t characters)
{
    for (; characters > 0; characters--)
        string += character_length(string);
    return string;
}

/* Call paths and numbered names differ at their ends, so the cut is in the middle. */
const char *medea_shorten(medea_pool *pool, const char *string, size_t limit)
{
    const size_t count = medea_character_count(string);
    limit = MEDEA_MAX(limit, 3);
    if (count <= limit)
        return string;
    const size_t head = limit / 2, tail = limit - head - 1;
    return medea_pool_format(pool, "%.*s…%s", (int)(skip(string, head) - string), string,
                             skip(string, count - tail));
}

/* gnuplot copies these into SVG as markup, or reads them as the number of a character. */
static bool starts_markup(const char *at)
{
    return medea_starts_with(at, "]]>") || medea_starts_with(at, "&#") ||
           medea_starts_with(at, "\\U+");
}

/* Backticks run commands even in double quotes, so all but a few signs are written in octal. A
 * digit after an escape would be read as part of it. */
const char *medea_gnuplot_string(medea_pool *pool, const char *string)
{
    medea_text text = {0};
    bool escaped = false;
    medea_text_add(&text, "\"");
    for (const char *at = string; *at; at += character_length(at)) {
        const unsigned char first = (unsigned char)*at;
        const char *other = replacement(at);
        const bool plain = first >= 0x80 || isalpha(first) || strchr(" _.,:-()/%+=", first);
        escaped = !other && !plain && (escaped || !isdigit(first));
        if (other)
            medea_text_add(&text, other);
        else if (escaped)
            medea_text_format(&text, "\\%03o%s", first, starts_markup(at) ? WORD_JOINER : "");
        else
            medea_text_add_bytes(&text, at, character_length(at));
    }
    medea_text_add(&text, "\"");
    return medea_text_keep(&text, pool);
}

const char *medea_gnuplot_tick_string(medea_pool *pool, const char *string)
{
    const bool fits = strlen(medea_gnuplot_string(pool, string)) < TICK_FORMAT_BYTES;
    medea_text text = {0};
    for (const char *at = string; *at; at++) {
        if (*at == '%')
            medea_text_add(&text, fits ? "%%" : "％");
        else
            medea_text_add_bytes(&text, at, 1);
    }
    return medea_gnuplot_string(pool, medea_text_keep(&text, pool));
}

void medea_html_add(medea_text *out, const char *before, const char *string, const char *after)
{
    static const char signs[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    medea_text_add(out, before);
    for (const char *at = string; at && *at; at += character_length(at)) {
        const char *sign = strchr(signs, *at);
        const char *other = sign ? entities[sign - signs] : replacement(at);
        if (other)
            medea_text_add(out, other);
        else
            medea_text_add_bytes(out, at, character_length(at));
    }
    medea_text_add(out, after);
}
