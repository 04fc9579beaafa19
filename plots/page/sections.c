/* The folded sections. Each has its findings, views, figures, values, tables and notes. */
#include "plots/page/parts.h"
#include <stdio.h>
#include <string.h>

/* What a reader takes in within about a minute is 700 words. Headings get the last of them. */
enum { WORDS_WITH_PREVIEWS = 600, PREVIEW_WORDS = 32 };

medea_page_section medea_page_section_of(const medea_page *page, const medea_item *item)
{
    medea_item *items = page->result->items, *first = items + (item - items), *end = first + 1;
    while (first > items && first->kind != MEDEA_ITEM_SECTION)
        first--;
    while (end < items + page->result->item_count && end->kind != MEDEA_ITEM_SECTION)
        end++;
    if (first->kind != MEDEA_ITEM_SECTION)
        return (medea_page_section){first, end, "details", "Findings, figures and tables"};
    return (medea_page_section){first, end, first->name, first->text ? first->text : first->name};
}

static bool is_shown_table(const medea_item *item)
{
    return item->kind == MEDEA_ITEM_TABLE && item->show != MEDEA_SHOW_NONE && item->table &&
           (item->table->row_count > 0 || item->show == MEDEA_SHOW_EXACT);
}

static bool has_something_to_say(const medea_page *page, const medea_page_section *section)
{
    bool only_notes = true, has_note = false;
    for (const medea_item *item = section->first; item < section->end; item++) {
        if (item->kind == MEDEA_ITEM_FINDING || medea_page_starts_view(page, item) ||
            item->kind == MEDEA_ITEM_SUMMARY || is_shown_table(item) ||
            medea_page_picture(page, item))
            return true;
        has_note |= item->kind == MEDEA_ITEM_NOTE;
        only_notes &= item->kind == MEDEA_ITEM_NOTE || item->kind == MEDEA_ITEM_SECTION;
    }
    return has_note && only_notes;
}

static bool is_on_first_screen(const medea_page *page, const medea_item *finding)
{
    for (size_t i = 0; i < page->lead_count; i++)
        if (page->leads[i] == finding)
            return true;
    return finding->text == page->result->introduction;
}

/* The first sentence of the section's first finding that the reader has not seen yet. */
static const char *preview(medea_page *page, const medea_page_section *section)
{
    for (const medea_item *item = section->first; item < section->end; item++) {
        if (item->kind != MEDEA_ITEM_FINDING || is_on_first_screen(page, item))
            continue;
        const char *stop = strstr(item->text, ". ");
        const char *text =
            stop ? medea_pool_format(&page->pool, "%.*s.", (int)(stop - item->text), item->text)
                 : item->text;
        const size_t words = medea_word_count(text);
        if (words > PREVIEW_WORDS || page->shown_words + words > WORDS_WITH_PREVIEWS)
            return NULL;
        page->shown_words += words;
        return text;
    }
    return NULL;
}

void medea_page_image(medea_page *page, const medea_item *figure)
{
    const medea_picture *picture = medea_page_picture(page, figure);
    medea_html_add(page->out, "<h3>", figure->figure->title, "</h3>\n<picture>");
    if (picture->narrow.drawn)
        medea_text_format(
            page->out,
            "<source media=\"screen and (max-width: 600px)\" srcset=\"" MEDEA_GALLERY_FOLDER
            "/%s.svg\" width=\"%d\" height=\"%d\">",
            picture->narrow.name, picture->narrow.width, picture->narrow.height);
    medea_text_format(page->out,
                      "<img src=\"" MEDEA_GALLERY_FOLDER "/%s.svg\" width=\"%d\" height=\"%d\"",
                      picture->usual.name, picture->usual.width, picture->usual.height);
    /* Reading all the folded pictures would take longer than the rest of the page. */
    medea_text_add(page->out, figure == page->lead_picture ? "" : " loading=\"lazy\"");
    medea_html_add(page->out, " alt=\"", figure->figure->title, "\"></picture>\n");
}

static void add_figure(medea_page *page, const medea_item *item)
{
    static const char *const files[][2] = {{"svg", "SVG"}, {"gp", "script"}, {"dat", "data"}};
    const char *name = medea_page_picture(page, item)->usual.name;
    medea_html_add(page->out, "<figure id=\"figure-", item->name,
                   item == page->lead_picture ? "\" class=\"repeated\">\n"
                   : item->figure->small      ? "\" class=\"small\">\n"
                                              : "\">\n");
    medea_page_image(page, item);
    medea_html_add(page->out, "<figcaption>", item->figure->caption, " <span class=\"files\">");
    for (size_t i = 0; i < MEDEA_COUNT(files); i++)
        medea_text_format(page->out,
                          "<a href=\"" MEDEA_GALLERY_FOLDER "/%s.%s\" download=\"%s.%s\">%s</a> ",
                          name, files[i][0], name, files[i][0], files[i][1]);
    medea_text_add(page->out, "</span></figcaption>\n</figure>\n");
}

static void add_value(medea_page *page, const medea_item *item)
{
    char name[128];
    snprintf(name, sizeof name, "%s", item->name);
    for (char *at = name; (at = strchr(at, '_')) != NULL;)
        *at = ' ';
    medea_label buffer;
    medea_html_add(page->out, "<div><dt>", name, "</dt>");
    medea_html_add(page->out, item->value.type == MEDEA_TEXT ? "<dd class=\"words\">" : "<dd>",
                   item->value.type == MEDEA_NULL
                       ? "unknown"
                       : medea_value_show(item->value, item->unit, &buffer),
                   "</dd></div>\n");
}

static void add_finding(medea_page *page, const medea_item *item)
{
    medea_page_sentence(page, "<li>", item->text, "</li>\n");
}

static void add_note(medea_page *page, const medea_item *item)
{
    medea_page_sentence(page, "<p>", item->text, "</p>\n");
}

/* Adds the section's items of one kind between `before` and `after`. False if it has none. */
static bool add_all(medea_page *page, const medea_page_section *section, medea_item_kind kind,
                    void (*add)(medea_page *page, const medea_item *item), const char *before,
                    const char *after)
{
    bool any = false;
    for (const medea_item *item = section->first; item < section->end; item++) {
        if (item->kind != kind || item->show == MEDEA_SHOW_NONE ||
            (item->figure && !medea_page_picture(page, item)))
            continue;
        medea_text_add(page->out, any ? "" : before);
        add(page, item);
        any = true;
    }
    medea_text_add(page->out, any ? after : "");
    return any;
}

static bool add_views(medea_page *page, const medea_page_section *section)
{
    bool any = false;
    for (const medea_item *item = section->first; item < section->end; item++) {
        if (medea_page_starts_view(page, item)) {
            medea_page_view(page, item);
            any = true;
        }
    }
    return any;
}

static void add_section(medea_page *page, const medea_page_section *section, bool is_background)
{
    /* A query's rows have no first screen to stand behind. */
    const bool is_all = page->lead_count == 0 && section->first == page->result->items &&
                        section->end == page->result->items + page->result->item_count;
    medea_html_add(page->out, "<details class=\"section\" id=\"", section->name,
                   is_all ? "\" open>" : "\">");
    medea_html_add(page->out, "<summary><h2>", section->title, "</h2>");
    page->shown_words += is_background ? 0 : medea_word_count(section->title);
    const char *first_words = is_background ? NULL : preview(page, section);
    if (first_words)
        medea_page_sentence(page, " <span>", first_words, "</span>");
    medea_text_add(page->out, "</summary>\n");
    add_all(page, section, MEDEA_ITEM_FINDING, add_finding, "<ul class=\"said\">\n", "</ul>\n");
    bool is_shown = add_views(page, section);
    is_shown |= add_all(page, section, MEDEA_ITEM_FIGURE, add_figure, "<div class=\"figures\">\n",
                        "</div>\n");
    add_all(page, section, MEDEA_ITEM_SUMMARY, add_value, "<dl class=\"values\">\n", "</dl>\n");
    for (const medea_item *item = section->first; item < section->end; item++) {
        if (!is_shown_table(item))
            continue;
        const bool open = !is_shown && item->show != MEDEA_SHOW_DETAIL;
        medea_page_table(page, item, open);
        is_shown |= open;
    }
    add_all(page, section, MEDEA_ITEM_NOTE, add_note, "<div class=\"notes\">\n", "</div>\n");
    medea_text_add(page->out, "</details>\n");
}

typedef enum { TO_EXPLORE, TO_READ, BACKGROUND } section_group;

static section_group group_of(const medea_page *page, const medea_page_section *section)
{
    for (const medea_item *item = section->first; item < section->end; item++)
        if (medea_page_starts_view(page, item))
            return TO_EXPLORE;
    const medea_item *heading = section->first;
    return heading->kind == MEDEA_ITEM_SECTION && heading->show == MEDEA_SHOW_DETAIL ? BACKGROUND
                                                                                     : TO_READ;
}

static void add_group(medea_page *page, section_group group, const char *before, const char *after)
{
    const medea_item *items = page->result->items;
    bool any = false;
    for (const medea_item *item = items; item < items + page->result->item_count;) {
        const medea_page_section section = medea_page_section_of(page, item);
        if (group_of(page, &section) == group && has_something_to_say(page, &section)) {
            medea_text_add(page->out, any ? "" : before);
            add_section(page, &section, group == BACKGROUND);
            any = true;
        }
        item = section.end;
    }
    medea_text_add(page->out, any ? after : "");
}

medea_status medea_page_sections(medea_page *page, medea_error *err)
{
    medea_status status = MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && i < page->result->item_count; i++)
        if (page->result->items[i].show != MEDEA_SHOW_NONE)
            status = medea_item_collect(&page->result->items[i], err);
    if (status != MEDEA_OK)
        return status;
    medea_text_add(page->out, "<main>\n");
    add_group(page, TO_EXPLORE, "", "");
    add_group(page, TO_READ, "", "");
    add_group(page, BACKGROUND, "<div class=\"background\">\n<p>Background</p>\n", "</div>\n");
    medea_text_add(page->out, "</main>\n");
    return MEDEA_OK;
}
