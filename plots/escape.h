/* Users' text, made safe for a figure and for a page, whatever its bytes. */
#ifndef MEDEA_PLOTS_ESCAPE_H
#define MEDEA_PLOTS_ESCAPE_H
#include "base/text.h"

/** The characters in `string`, counting each stray byte as one. 0 for NULL. */
size_t medea_character_count(const char *string);

/** `string`, or if it has over `limit` characters, its start and end around an ellipsis. */
const char *medea_shorten(medea_pool *pool, const char *string, size_t limit);

/** `string` as a gnuplot string in double quotes, which gnuplot draws as well-formed SVG. */
const char *medea_gnuplot_string(medea_pool *pool, const char *string);

/** The same for the label of a tick, which gnuplot reads as a format. */
const char *medea_gnuplot_tick_string(medea_pool *pool, const char *string);

/** Adds `before` and `after` as they are, and `string` (or nothing for NULL) between them as HTML
 * text, which is also safe in a quoted attribute. */
void medea_html_add(medea_text *out, const char *before, const char *string, const char *after);

#endif
