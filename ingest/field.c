#include "ingest/field.h"
#include <ctype.h>

int medea_field_shown(medea_field field)
{
    size_t length = MEDEA_MIN(field.length, (size_t)60);
    while (length > 0 && length < field.length && (field.text[length] & 0xC0) == 0x80)
        length--;
    return (int)length;
}

bool medea_field_is(medea_field field, const char *words)
{
    for (const char *end;; words = end + 1) {
        end = strchrnul(words, '|');
        if ((size_t)(end - words) == field.length &&
            strncasecmp(words, field.text, field.length) == 0)
            return true;
        if (!*end)
            return false;
    }
}

bool medea_field_starts(medea_field field, const char *prefix)
{
    const size_t length = strlen(prefix);
    return field.length >= length && strncasecmp(field.text, prefix, length) == 0;
}

bool medea_field_ends(medea_field field, const char *suffix)
{
    const size_t length = strlen(suffix);
    return field.length >= length &&
           strncasecmp(field.text + field.length - length, suffix, length) == 0;
}

bool medea_field_number(medea_field field, double *out)
{
    if (medea_parse_real(field.text, field.length, out))
        return true;
    char copy[64];
    const char *comma = memchr(field.text, ',', field.length);
    if (!comma || field.length > sizeof copy)
        return false;
    memcpy(copy, field.text, field.length);
    copy[comma - field.text] = '.';
    return medea_parse_real(copy, field.length, out);
}

size_t medea_unstyle(char *text, size_t length)
{
    if (!memchr(text, '\033', length) && !memchr(text, '\xA0', length))
        return length;
    size_t kept = 0;
    for (size_t at = 0; at < length; at++) {
        const size_t code = text[at] == '\033' && text[at + 1] == '['
                                ? 2 + strspn(text + at + 2, "0123456789;")
                                : 0;
        const bool is_space = text[at] == '\xC2' && text[at + 1] == '\xA0';
        /* Some locales put that space between thousands. */
        if (is_space && !(kept > 0 && medea_is_digit(text[kept - 1]) &&
                          strspn(text + at + 2, "0123456789") == 3)) {
            text[kept++] = ' ';
            at++;
        } else if (code && (text[at + code] == 'm' || text[at + code] == 'K')) {
            at += code;
        } else {
            text[kept++] = text[at];
        }
    }
    text[kept] = '\0';
    return kept;
}

bool medea_field_next_line(medea_field *rest, medea_field *line)
{
    if (rest->length == 0)
        return false;
    const char *end = rest->text + rest->length, *at = rest->text;
    while (at < end && *at != '\n' && *at != '\r')
        at++;
    *line = medea_field_between(rest->text, at);
    at += at < end && *at == '\r';
    at += at < end && *at == '\n';
    *rest = medea_field_between(at, end);
    return true;
}

static bool split_words(medea_fields *fields, const char *at, const char *end)
{
    for (;;) {
        while (at < end && medea_is_blank(*at))
            at++;
        if (at == end)
            return true;
        const char *start = at;
        while (at < end && !medea_is_blank(*at))
            at++;
        if (!medea_fields_add(fields, medea_field_between(start, at)))
            return false;
    }
}

bool medea_fields_split(medea_fields *fields, medea_field line, char separator)
{
    const char *at = line.text, *end = at + line.length;
    fields->count = 0;
    if (separator == ' ')
        return split_words(fields, at, end);
    for (;; at++) {
        const char *start = at;
        while (at < end && *at != separator)
            at++;
        if (!medea_fields_add(fields, medea_field_trim(medea_field_between(start, at))))
            return false;
        if (at == end)
            return true;
    }
}

void medea_fields_trim(medea_fields *fields, size_t least)
{
    while (fields->count > least && fields->items[fields->count - 1].length == 0)
        fields->count--;
}

bool medea_is_identifier_name(const char *name)
{
    const medea_field field = medea_field_of(name);
    if (medea_field_is(field, "id|pid|tid|ppid|uid|gid|uuid|jobid|userid|taskid|nodeid|threadid|"
                              "runid|hostid"))
        return true;
    if (field.length < 3 || !medea_field_ends(field, "id"))
        return false;
    const char before = name[field.length - 3];
    return strchr("_-. ", before) ||
           (name[field.length - 2] == 'I' && islower((unsigned char)before));
}
