/* Building strings, and taking comma-separated lists apart. */
#ifndef MEDEA_BASE_TEXT_H
#define MEDEA_BASE_TEXT_H
#include "base/fail.h"
#include "base/memory.h"

/** A growing string. Starts as {0}. After a failure it ignores additions. */
typedef struct {
    char *data;
    size_t length, capacity;
    bool failed; /* memory ran out: check once, at the end */
} medea_text;

void medea_text_add(medea_text *text, const char *string);
void medea_text_add_bytes(medea_text *text, const char *bytes, size_t length);
MEDEA_PRINTF(2) void medea_text_format(medea_text *text, const char *format, ...);

/** Adds `string` between two `quote`s, doubling any inside: '"' for an SQL name or a CSV field,
 * '\'' for an SQL string. */
void medea_text_add_quoted(medea_text *text, const char *string, char quote);

/** Adds what stands before item `index` of `count` in prose: nothing, ", " or " and ". */
void medea_text_add_separator(medea_text *text, size_t index, size_t count);

/** Adds `count` names in prose: all if there are at most `most` + 1, which is all that it reads,
 * else `most` of them "and 5 others". */
void medea_text_add_some(medea_text *text, const char *const *names, size_t count, size_t most);

/** The string so far; never NULL. Valid until the next change. */
const char *medea_text_string(const medea_text *text);
void medea_text_clear(medea_text *text); /* keeps the memory */
void medea_text_release(medea_text *text);
/** Releases `text`, and returns a copy in `pool`, which fails if the text did. */
const char *medea_text_keep(medea_text *text, medea_pool *pool);

/** Splits `list` at `separator` into trimmed items, dropping empty ones. `pool` owns them.
 * Gives no item for NULL, or if the pool fails. */
const char **medea_split(medea_pool *pool, const char *list, char separator, size_t *count);

bool medea_starts_with(const char *string, const char *prefix);
bool medea_ends_with(const char *string, const char *suffix);

/** Editors put byte-order marks before UTF-8: how many bytes they take, and `text` without them. */
size_t medea_bom_length(const char *bytes, size_t length);
const char *medea_skip_bom(const char *text);

/** The length of the well-formed UTF-8 character that begins `bytes[0..length)`, or 0. */
size_t medea_utf8_length(const char *bytes, size_t length);

/** Adds `bytes[0..length)`, with U+FFFD for each byte that is not part of a UTF-8 character. */
void medea_text_add_utf8(medea_text *text, const char *bytes, size_t length);

/** "s" unless `count` is 1. */
const char *medea_plural(size_t count);

#endif
