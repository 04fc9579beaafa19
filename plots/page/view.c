/* A view's tables as JSON in the page: {"table": {"column": [cells...]}}. Its script reads them
 * when the view is first unfolded. */
#include "base/json_writer.h"
#include "plots/page/parts.h"
#include <string.h>

static void add_table(medea_json_writer *json, const medea_table *table)
{
    medea_json_open(json, table->name, MEDEA_JSON_OBJECT_LINES);
    for (size_t i = 0; i < table->column_count; i++)
        medea_json_column(json, table, i);
    medea_json_close(json);
}

/* No "<" is left, so that no text can end the element or start a comment in it. */
static void add_script_text(medea_text *out, const char *json)
{
    for (const char *sign; (sign = strchr(json, '<')) != NULL; json = sign + 1)
        medea_text_format(out, "%.*s\\u003c", (int)(sign - json), json);
    medea_text_add(out, json);
}

void medea_page_view(medea_page *page, const medea_item *first)
{
    const medea_item *end = page->result->items + page->result->item_count;
    medea_json_writer json = {.is_tight = true, .digits = 9};
    medea_json_open(&json, NULL, MEDEA_JSON_OBJECT);
    for (const medea_item *item = first; item < end; item++)
        if (item->kind == MEDEA_ITEM_VIEW_DATA && strcmp(item->text, first->text) == 0)
            add_table(&json, item->table);
    medea_json_close(&json);
    medea_text_format(page->out,
                      "<div class=\"view\" id=\"view-%s\" data-view=\"%s\">"
                      "<noscript>This view needs JavaScript.</noscript>\n"
                      "<script type=\"application/json\">",
                      first->text, first->text);
    add_script_text(page->out, medea_text_string(&json.text));
    medea_text_add(page->out, "</script></div>\n");
    page->out->failed |= json.text.failed;
    medea_text_release(&json.text);
}
