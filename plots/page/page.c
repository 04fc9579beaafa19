/* The page's frame: its head, style and scripts around the first screen and the sections. */
#include "base/embedded.h"
#include "plots/page/parts.h"
#include <string.h>

/* In the order in which they need each other. A view's scripts come only with its data. */
static const struct {
    const char *file, *view;
} scripts[] = {{"common.js", NULL},
               {"tables.js", NULL},
               {"call_tree.js", "calls"},
               {"call_flame.js", "calls"},
               {"call_table.js", "calls"},
               {"calls.js", "calls"},
               {"timeline_data.js", "timeline"},
               {"timeline_states.js", "timeline"},
               {"timeline_paint.js", "timeline"},
               {"timeline_explain.js", "timeline"},
               {"timeline.js", "timeline"},
               {"page.js", NULL}};

void medea_page_sentence(medea_page *page, const char *before, const char *text, const char *after)
{
    medea_text_add(page->out, before);
    for (const char *open, *close; (open = strchr(text, '`')) && (close = strchr(open + 1, '`'));
         text = close + 1) {
        medea_html_add(page->out, "",
                       medea_pool_format(&page->pool, "%.*s", (int)(open - text), text), "<code>");
        medea_html_add(page->out, "",
                       medea_pool_format(&page->pool, "%.*s", (int)(close - open - 1), open + 1),
                       "</code>");
    }
    medea_html_add(page->out, "", text, after);
}

size_t medea_word_count(const char *text)
{
    size_t count = 0;
    for (const char *at = text; at && *at; at++)
        count += *at != ' ' && (at == text || at[-1] == ' ');
    return count;
}

const medea_item *medea_page_view_start(const medea_page *page, const char *view)
{
    const medea_item *items = page->result->items;
    for (const medea_item *item = items; item < items + page->result->item_count; item++)
        if (item->kind == MEDEA_ITEM_VIEW_DATA && strcmp(item->text, view) == 0)
            return item;
    return NULL;
}

static void add_head(medea_page *page)
{
    medea_text_add(
        page->out,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n" MEDEA_PAGE_MARK
        " " MEDEA_VERSION "\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
    medea_html_add(page->out, "<title>", page->result->title ? page->result->title : "Report",
                   "</title>\n");
    medea_text_format(page->out, "<style>\n%s%s</style>\n</head>\n<body>\n",
                      medea_embedded("plots/page/page.css"),
                      medea_embedded("plots/page/views.css"));
}

static void add_end(medea_page *page)
{
    medea_text_add(page->out, "<footer>Written by medea " MEDEA_VERSION ".</footer>\n<script>\n");
    for (size_t i = 0; i < MEDEA_COUNT(scripts); i++)
        if (!scripts[i].view || medea_page_view_start(page, scripts[i].view))
            medea_text_add(page->out, medea_embedded(medea_pool_format(&page->pool, "plots/page/%s",
                                                                       scripts[i].file)));
    medea_text_add(page->out, "</script>\n</body>\n</html>\n");
}

medea_status medea_page_compose(medea_result *result, const medea_picture *pictures,
                                medea_text *out, medea_error *err)
{
    medea_page page = {.result = result, .pictures = pictures, .out = out};
    page.lead_count = medea_result_leads(result, page.leads);
    page.lead_picture = medea_gallery_lead(result);
    if (page.lead_picture && !medea_page_picture(&page, page.lead_picture))
        page.lead_picture = NULL;
    add_head(&page);
    medea_page_first_screen(&page);
    const medea_status status = medea_page_sections(&page, err);
    add_end(&page);
    out->failed |= page.pool.failed;
    medea_pool_release(&page.pool);
    return status;
}
