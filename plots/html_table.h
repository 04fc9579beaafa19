/* A result's table in a page. */
#ifndef MEDEA_PLOTS_HTML_TABLE_H
#define MEDEA_PLOTS_HTML_TABLE_H
#include "base/result.h"
#include "base/text.h"

/** Adds as much of the table as people should see. Rows that can be read only once are kept in
 * `item` as a table, so that they can be rendered again. */
MEDEA_MUST_USE medea_status medea_html_table(medea_text *out, medea_item *item, medea_error *err);

#endif
