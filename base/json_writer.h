/* Writing JSON, into memory or a stream.
 *
 *     medea_json_writer json = {0};
 *     medea_json_open(&json, NULL, MEDEA_JSON_OBJECT_LINES);
 *     medea_json_number(&json, "seconds", 1.5);
 *     medea_json_close(&json);
 *     ... json.text ..., then medea_text_release(&json.text)
 *
 * `key` is NULL in an array and at the top. A failure shows in `text.failed`. */
#ifndef MEDEA_BASE_JSON_WRITER_H
#define MEDEA_BASE_JSON_WRITER_H
#include "base/table.h"
#include "base/text.h"
#include <stdio.h>

/** With _LINES, each member starts a line. */
typedef enum {
    MEDEA_JSON_OBJECT,
    MEDEA_JSON_ARRAY,
    MEDEA_JSON_OBJECT_LINES,
    MEDEA_JSON_ARRAY_LINES
} medea_json_container;

enum { MEDEA_JSON_DEEPEST = 32 };

typedef struct {
    medea_text text; /* what is not yet in `stream` */
    FILE *stream;    /* optional; it has everything once the outermost container is closed */
    bool is_tight;   /* no blank after a comma or colon */

    int digits; /* to which reals are rounded; 0 for none */
    medea_json_container open[MEDEA_JSON_DEEPEST];
    size_t depth, indent;
    bool has_member, wraps;
} medea_json_writer;

void medea_json_open(medea_json_writer *json, const char *key, medea_json_container container);

/** Closes the innermost container. The outermost is followed by a line end. */
void medea_json_close(medea_json_writer *json);

/** Starts the next member on a new line. */
void medea_json_wrap(medea_json_writer *json);

/* Numbers read back exactly. NaN, infinity and NULL become null. */
void medea_json_value(medea_json_writer *json, const char *key, medea_value value);
void medea_json_number(medea_json_writer *json, const char *key, double number);
void medea_json_text(medea_json_writer *json, const char *key, const char *text);
void medea_json_bool(medea_json_writer *json, const char *key, bool truth);

/** A column of a table as an array, under its name. */
void medea_json_column(medea_json_writer *json, const medea_table *table, size_t column);

/** Adds `string` in quotes. JSON must be UTF-8, so a stray byte becomes U+FFFD. */
void medea_json_add_string(medea_text *text, const char *string);

#endif
