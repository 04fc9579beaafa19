/* Pieces of a line of text, which need no NUL. */
#ifndef MEDEA_INGEST_FIELD_H
#define MEDEA_INGEST_FIELD_H
#include "base/memory.h"
#include "base/number.h"
#include <string.h>

typedef struct {
    const char *text;
    size_t length;
} medea_field;

/** The arguments of "%.*s", for messages: no more than 60 bytes, and no half character. */
#define MEDEA_QUOTE(field) medea_field_shown(field), (field).text
int medea_field_shown(medea_field field);

static inline medea_field medea_field_of(const char *string)
{
    return (medea_field){string, strlen(string)};
}

static inline medea_field medea_field_between(const char *start, const char *end)
{
    return (medea_field){start, (size_t)(end - start)};
}

static inline bool medea_is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool medea_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline medea_field medea_field_trim(medea_field field)
{
    while (field.length > 0 && medea_is_blank(field.text[field.length - 1]))
        field.length--;
    while (field.length > 0 && medea_is_blank(*field.text))
        field = (medea_field){field.text + 1, field.length - 1};
    return field;
}

/** Without the quotes around it, if it has them. */
static inline medea_field medea_field_unquote(medea_field field)
{
    const bool quoted =
        field.length > 1 && *field.text == '"' && field.text[field.length - 1] == '"';
    return quoted ? medea_field_trim((medea_field){field.text + 1, field.length - 2}) : field;
}

static inline bool medea_field_equal(medea_field a, medea_field b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

/** These three ignore letter case. `words` stand between bars: "na|n/a|null". */
bool medea_field_is(medea_field field, const char *words);
bool medea_field_starts(medea_field field, const char *prefix);
bool medea_field_ends(medea_field field, const char *suffix);

/** A number as a monitor prints it in any locale: with a decimal point or comma. */
bool medea_field_number(medea_field field, double *out);

/** Whether a column of this name says which one, such as job_id, and measures nothing. */
bool medea_is_identifier_name(const char *name);

/** Takes out of `text[0..length)` what a terminal or a web page added: colour codes, and no-break
 * spaces in place of plain ones. Returns the new length, and puts a NUL there. */
size_t medea_unstyle(char *text, size_t length);

/** Takes the next line off `*rest`, without its end. False when nothing is left. */
bool medea_field_next_line(medea_field *rest, medea_field *line);

/** A line's fields. Starts as {0}, and is used again for each line; free `items` at the end. */
typedef struct {
    medea_field *items;
    size_t count, capacity;
} medea_fields;

static inline bool medea_fields_add(medea_fields *fields, medea_field field)
{
    if (!medea_reserve(fields->items, fields->capacity, fields->count + 1))
        return false;
    fields->items[fields->count++] = field;
    return true;
}

/** Splits `line` into trimmed fields, with no regard to quotes. A `separator` of ' ' stands for any
 * run of blanks. False if memory runs out. */
bool medea_fields_split(medea_fields *fields, medea_field line, char separator);

/** Leaves out the empty fields at the end, but keeps at least `least` fields. */
void medea_fields_trim(medea_fields *fields, size_t least);

#endif
