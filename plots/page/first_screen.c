/* What shows on opening: what the run is, one picture, and at most three findings. */
#include "plots/page/parts.h"
#include <ctype.h>
#include <string.h>

/* Long names could make a sentence of any length. The whole of it is in its section. */
enum { SENTENCE_WORDS = 60, REMEDY_WORDS = 45, PLACE_WORDS = 24, TITLE_WORDS = 25 };

static void add_at_most(medea_page *page, const char *before, const char *text, size_t words,
                        const char *after)
{
    const char *end = text;
    for (size_t i = 0; i < words && *end; i++) {
        end += strspn(end, " ");
        end += strcspn(end, " ");
    }
    if (*end)
        text = medea_pool_format(&page->pool, "%.*s …", (int)(end - text), text);
    page->shown_words += medea_word_count(text);
    medea_page_sentence(page, before, text, after);
}

/* The result makes a figure's name fit for a file, and may put its section's name first. */
static bool has_name(const char *given, const char *wanted)
{
    for (; *given && *wanted; given++, wanted++)
        if (*given != tolower((unsigned char)*wanted) &&
            (*given != '_' || isalnum((unsigned char)*wanted)))
            return false;
    return *given == *wanted;
}

static const char *anchor_among(medea_page *page, const medea_item *first, const medea_item *end,
                                const char *name)
{
    for (const medea_item *item = first; item < end; item++) {
        if (medea_page_starts_view(page, item) && (!name || strcmp(item->text, name) == 0))
            return medea_pool_format(&page->pool, "view-%s", item->text);
        if (medea_page_picture(page, item) && (!name || has_name(item->name, name)))
            return medea_pool_format(&page->pool, "figure-%s", item->name);
    }
    return NULL;
}

/* The figure that the finding names, or else the next one in its section. */
static void add_link(medea_page *page, const medea_item *finding)
{
    const medea_page_section section = medea_page_section_of(page, finding);
    const medea_item *items = page->result->items;
    const char *name = finding->lead ? finding->lead->figure : NULL, *anchor = NULL;
    if (name) {
        anchor = anchor_among(page, section.first, section.end,
                              medea_pool_format(&page->pool, "%s_%s", section.name, name));
        anchor = anchor ? anchor : anchor_among(page, section.first, section.end, name);
        anchor =
            anchor ? anchor : anchor_among(page, items, items + page->result->item_count, name);
    }
    anchor = anchor ? anchor : anchor_among(page, finding, section.end, NULL);
    anchor = anchor ? anchor : anchor_among(page, section.first, section.end, NULL);
    medea_html_add(page->out, "<a href=\"#", anchor ? anchor : section.name,
                   anchor ? "\">See the figure</a>\n" : "\">See the details</a>\n");
    page->shown_words += 3;
}

static void add_fact(medea_page *page, const char *label, const char *text, size_t words)
{
    if (!text || !*text)
        return;
    medea_text_format(page->out, "<dt>%s</dt>", label);
    add_at_most(page, "<dd>", text, words, "</dd>\n");
    page->shown_words++;
}

static void add_lead(medea_page *page, const medea_item *finding)
{
    const medea_lead_facts *facts = finding->lead;
    add_at_most(page, "<li>\n<p>", facts ? facts->sentence : finding->text, SENTENCE_WORDS,
                "</p>\n");
    if (facts) {
        medea_text_add(page->out, "<dl>\n");
        add_fact(page, "Loss",
                 medea_show_amount(&page->pool, facts->loss_seconds, facts->loss_share), SIZE_MAX);
        add_fact(page, "Where", facts->place, PLACE_WORDS);
        add_fact(page, "Remedy", facts->remedy, REMEDY_WORDS);
        add_fact(page, "Gain",
                 medea_show_amount(&page->pool, facts->gain_seconds, facts->gain_share), SIZE_MAX);
        medea_text_add(page->out, "</dl>\n");
    }
    add_link(page, finding);
    medea_text_add(page->out, "</li>\n");
}

static void add_warnings(medea_page *page)
{
    const medea_result *result = page->result;
    const medea_item *first = medea_result_find(result, MEDEA_ITEM_WARNING, NULL);
    size_t count = 0;
    for (size_t i = 0; i < result->item_count; i++)
        count += result->items[i].kind == MEDEA_ITEM_WARNING;
    if (!first)
        return;
    medea_text_format(page->out, "<details class=\"warnings\"><summary>%zu warning%s", count,
                      medea_plural(count));
    add_at_most(page, " <span>", first->text, TITLE_WORDS, "</span></summary>\n<ul>\n");
    for (size_t i = 0; i < result->item_count; i++)
        if (result->items[i].kind == MEDEA_ITEM_WARNING)
            medea_page_sentence(page, "<li>", result->items[i].text, "</li>\n");
    medea_text_add(page->out, "</ul>\n</details>\n");
}

void medea_page_first_screen(medea_page *page)
{
    const medea_result *result = page->result;
    const char *title = result->title ? result->title : "Report";
    medea_html_add(page->out, "<header>\n<h1>", title, "</h1>\n");
    page->shown_words += medea_word_count(title);
    if (result->subtitle)
        add_at_most(page, "<p class=\"kind\">", result->subtitle, TITLE_WORDS, "</p>\n");
    if (result->introduction)
        add_at_most(page, "<p>", result->introduction, SENTENCE_WORDS, "</p>\n");
    medea_text_add(page->out, "</header>\n<div class=\"answer\">\n");
    if (page->lead_picture) {
        medea_text_add(page->out, "<figure>\n");
        medea_page_image(page, page->lead_picture);
        medea_text_add(page->out, "</figure>\n");
        page->shown_words += medea_word_count(page->lead_picture->text);
    }
    if (page->lead_count > 0) {
        medea_text_add(page->out, "<ol class=\"findings\">\n");
        for (size_t i = 0; i < page->lead_count; i++)
            add_lead(page, page->leads[i]);
        medea_text_add(page->out, "</ol>\n");
    }
    medea_text_add(page->out, "</div>\n");
    add_warnings(page);
}
