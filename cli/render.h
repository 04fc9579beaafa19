/* Any result as text for people, as JSON, or one of its tables as CSV. */
#ifndef MEDEA_CLI_RENDER_H
#define MEDEA_CLI_RENDER_H
#include "base/result.h"
#include <stdio.h>

typedef struct {
    bool all_rows, figures;
} medea_text_style;

MEDEA_MUST_USE medea_status medea_render_text(FILE *stream, medea_result *result,
                                              medea_text_style style, medea_error *err);

/** Prints a report's title, its first screen, and its last note, which says where it is. */
void medea_render_first_screen(FILE *stream, const medea_result *result);

/** Prints at most `row_limit` rows of a table item, aligned. */
MEDEA_MUST_USE medea_status medea_render_table(FILE *stream, medea_item *item, size_t row_limit,
                                               medea_error *err);

MEDEA_MUST_USE medea_status medea_render_json(FILE *stream, medea_result *result, medea_error *err);

/** One table alone, as an array of row objects. */
MEDEA_MUST_USE medea_status medea_render_json_rows(FILE *stream, medea_item *item,
                                                   medea_error *err);

/** Text that a spreadsheet would run as a formula gets an apostrophe before it. */
MEDEA_MUST_USE medea_status medea_render_csv(FILE *stream, medea_item *item, medea_error *err);

#endif
