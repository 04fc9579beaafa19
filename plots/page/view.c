/* A view's tables as JSON in the page: {"table": {"column": [cells...]}}. Its script reads them
 * when the view is first unfolded. */
#include "base/json_writer.h"
#include "plots/page/parts.h"
#include <string.h>

/* No "<" is left, so that no text can end the element or start a comment in it. */
static void add_string(medea_text *out, const char *string)
{
    medea_text json = {0};
    medea_json_add_string(&json, string);
    for (const char *at = medea_text_string(&json); *at;) {
        const size_t plain = strcspn(at, "<");
        medea_text_add_bytes(out, at, plain);
        medea_text_add(out, at[plain] ? "\\u003c" : "");
        at += plain + (at[plain] != '\0');
    }
    out->failed |= json.failed;
    medea_text_release(&json);
}

static void add_cell(medea_text *out, medea_value value)
{
    medea_label buffer;
    if (value.type == MEDEA_TEXT)
        add_string(out, value.text);
    else if (value.type == MEDEA_INTEGER)
        medea_text_add(out, medea_value_text(value, &buffer));
    else if (value.type == MEDEA_REAL && isfinite(value.real))
        medea_text_format(out, "%.9g", value.real);
    else
        medea_text_add(out, "null");
}

static void add_table(medea_text *out, const medea_table *table)
{
    medea_text_format(out, "\"%s\":{", table->name);
    for (size_t i = 0; i < table->column_count; i++) {
        medea_text_format(out, "%s\"%s\":[", i ? ",\n" : "", table->columns[i].name);
        for (size_t row = 0; row < table->row_count; row++) {
            medea_text_add(out, row ? "," : "");
            add_cell(out, medea_column_value(&table->columns[i], row));
        }
        medea_text_add(out, "]");
    }
    medea_text_add(out, "}");
}

void medea_page_view(medea_page *page, const medea_item *first)
{
    const medea_item *end = page->result->items + page->result->item_count;
    medea_text_format(page->out,
                      "<div class=\"view\" id=\"view-%s\" data-view=\"%s\">"
                      "<noscript>This view needs JavaScript.</noscript>\n"
                      "<script type=\"application/json\">{",
                      first->text, first->text);
    for (const medea_item *item = first; item < end; item++) {
        if (item->kind == MEDEA_ITEM_VIEW_DATA && strcmp(item->text, first->text) == 0) {
            medea_text_add(page->out, item == first ? "" : ",\n");
            add_table(page->out, item->table);
        }
    }
    medea_text_add(page->out, "}</script></div>\n");
}
