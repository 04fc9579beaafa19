/* What the files that write the page share. */
#ifndef MEDEA_PLOTS_PAGE_PARTS_H
#define MEDEA_PLOTS_PAGE_PARTS_H
#include "plots/escape.h"
#include "plots/page/page.h"

typedef struct {
    medea_result *result;
    const medea_picture *pictures;
    const medea_item *leads[MEDEA_MOST_LEADS];
    size_t lead_count;
    const medea_item *lead_picture; /* or NULL */
    size_t shown_words;             /* so far, of those that show before anything is unfolded */
    medea_text *out;
    medea_pool pool;
} medea_page;

/** A section's heading and items, or the items before the first heading. */
typedef struct {
    medea_item *first, *end;
    const char *name, *title;
} medea_page_section;

medea_page_section medea_page_section_of(const medea_page *page, const medea_item *item);

/** The files of a figure that was drawn; NULL for any other item. */
static inline const medea_picture *medea_page_picture(const medea_page *page,
                                                      const medea_item *item)
{
    const size_t index = (size_t)(item - page->result->items);
    return item->figure && page->pictures[index].usual.drawn ? &page->pictures[index] : NULL;
}

/** Adds `text` as HTML between `before` and `after`, with what is in backticks as code. */
void medea_page_sentence(medea_page *page, const char *before, const char *text, const char *after);

size_t medea_word_count(const char *text);

void medea_page_first_screen(medea_page *page);

/** Adds the picture of a figure that was drawn, under its title. */
void medea_page_image(medea_page *page, const medea_item *figure);

MEDEA_MUST_USE medea_status medea_page_sections(medea_page *page, medea_error *err);

/** Adds a table that is in memory, in a fold. Its size on the page is bounded. */
void medea_page_table(medea_page *page, const medea_item *item, bool open);

/** A view stands where its first table does; later sections may add others. NULL if it has none. */
const medea_item *medea_page_view_start(const medea_page *page, const char *view);

static inline bool medea_page_starts_view(const medea_page *page, const medea_item *item)
{
    return item->kind == MEDEA_ITEM_VIEW_DATA && medea_page_view_start(page, item->text) == item;
}

void medea_page_view(medea_page *page, const medea_item *first);

#endif
