#include "base/result.h"
#include "base/text.h"
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void release_item(medea_item *item)
{
    medea_table_destroy(item->table);
    medea_rows_close(item->rows);
    medea_figure_destroy(item->figure);
}

void medea_result_truncate(medea_result *result, size_t item_count)
{
    while (result->item_count > item_count)
        release_item(&result->items[--result->item_count]);
}

void medea_result_release(medea_result *result)
{
    medea_result_truncate(result, 0);
    free(result->items);
    medea_pool_release(&result->pool);
    *result = (medea_result){0};
}

medea_status medea_result_check(const medea_result *result, medea_error *err)
{
    bool failed = result->pool.failed;
    for (size_t i = 0; i < result->item_count; i++) {
        const medea_item *item = &result->items[i];
        failed |=
            (item->table && item->table->failed) || (item->figure && item->figure->pool.failed);
    }
    return failed ? medea_fail_memory(err) : MEDEA_OK;
}

medea_item *medea_result_find(const medea_result *result, medea_item_kind kind, const char *name)
{
    for (size_t i = 0; i < result->item_count; i++) {
        medea_item *item = &result->items[i];
        if (item->kind == kind && (!name || (item->name && strcmp(item->name, name) == 0)))
            return item;
    }
    return NULL;
}

static const char *unique_name(medea_result *result, medea_item_kind kind, const char *name)
{
    medea_pool *pool = &result->pool;
    const char *stem = medea_pool_text(pool, name);
    if (medea_result_find(result, kind, stem) && result->section && kind != MEDEA_ITEM_SECTION)
        stem = medea_pool_format(pool, "%s_%s", result->section, name);
    name = stem;
    for (int number = 2; medea_result_find(result, kind, name) && !pool->failed; number++)
        name = medea_pool_format(pool, "%s_%d", stem, number);
    return name;
}

/* Owns what `item` holds, and copies its texts. */
static medea_item *add(medea_result *result, medea_item item)
{
    if (!medea_reserve(result->items, result->item_capacity, result->item_count + 1)) {
        result->pool.failed = true;
        release_item(&item);
        return NULL;
    }
    item.name = item.name ? unique_name(result, item.kind, item.name) : NULL;
    item.text = medea_pool_text(&result->pool, item.text);
    result->items[result->item_count] = item;
    return &result->items[result->item_count++];
}

void medea_result_title(medea_result *result, const char *title, const char *subtitle)
{
    result->title = medea_pool_text(&result->pool, title);
    result->subtitle = medea_pool_text(&result->pool, subtitle);
}

void medea_result_section(medea_result *result, const char *name, const char *title)
{
    const medea_item *item = add(result, (medea_item){MEDEA_ITEM_SECTION, name, .text = title});
    result->section = item ? item->name : NULL;
}

static bool has_warning(const medea_result *result, const char *text)
{
    for (size_t i = 0; i < result->item_count; i++)
        if (result->items[i].kind == MEDEA_ITEM_WARNING && !strcmp(result->items[i].text, text))
            return true;
    return false;
}

__attribute__((format(printf, 3, 0))) static void
add_sentence(medea_result *result, medea_item item, const char *format, va_list arguments)
{
    char *text = NULL;
    if (!result)
        return;
    if (vasprintf(&text, format, arguments) < 0) {
        result->pool.failed = true;
        return;
    }
    item.text = text;
    if (item.kind != MEDEA_ITEM_WARNING || !has_warning(result, text))
        add(result, item);
    free(text);
}

#define DEFINE_SENTENCE(function, ...)                                                             \
    void function(medea_result *result, const char *format, ...)                                   \
    {                                                                                              \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        add_sentence(result, (medea_item){__VA_ARGS__}, format, arguments);                        \
        va_end(arguments);                                                                         \
    }

DEFINE_SENTENCE(medea_headline, .kind = MEDEA_ITEM_FINDING, .headline = true)
DEFINE_SENTENCE(medea_finding, .kind = MEDEA_ITEM_FINDING)
DEFINE_SENTENCE(medea_warn, .kind = MEDEA_ITEM_WARNING)
DEFINE_SENTENCE(medea_note, .kind = MEDEA_ITEM_NOTE)

const char *medea_show_amount(medea_pool *pool, double seconds, double share)
{
    if (seconds > 0 && share > 0)
        return medea_pool_format(pool, "%s (%s)", medea_show_seconds(seconds),
                                 medea_show_share(share));
    return medea_pool_text(pool, seconds > 0 ? medea_show_seconds(seconds)
                                 : share > 0 ? medea_show_share(share)
                                             : "");
}

/* The finding that was just added, if `count` items came before it. */
static medea_item *added_since(medea_result *result, size_t count)
{
    return result->item_count > count ? &result->items[count] : NULL;
}

static void complete_lead(medea_result *result, medea_item *item, const medea_lead_facts *facts)
{
    medea_pool *pool = &result->pool;
    medea_lead_facts *kept = medea_pool_copy(pool, facts, 1, sizeof *facts);
    if (!kept)
        return;
    kept->place = medea_pool_text(pool, facts->place);
    kept->remedy = medea_pool_text(pool, facts->remedy);
    kept->figure = medea_pool_text(pool, facts->figure);
    kept->sentence = item->text;
    const char *gain = medea_show_amount(pool, facts->gain_seconds, facts->gain_share);
    medea_text text = {0};
    medea_text_add(&text, item->text);
    if (facts->place)
        medea_text_format(&text, " Where: %s.", facts->place);
    if (facts->remedy)
        medea_text_format(&text, " %s", facts->remedy);
    if (*gain)
        medea_text_format(&text, " %s: %s.", facts->remedy ? "Expected gain" : "Gain", gain);
    item->text = medea_text_keep(&text, pool);
    item->lead = kept;
}

void medea_lead(medea_result *result, const medea_lead_facts *facts, const char *format, ...)
{
    if (!result)
        return;
    const size_t before = result->item_count;
    va_list arguments;
    va_start(arguments, format);
    add_sentence(result, (medea_item){MEDEA_ITEM_FINDING, .headline = true}, format, arguments);
    va_end(arguments);
    medea_item *item = added_since(result, before);
    if (item)
        complete_lead(result, item, facts);
}

void medea_introduce(medea_result *result, const char *format, ...)
{
    if (!result)
        return;
    const size_t before = result->item_count;
    va_list arguments;
    va_start(arguments, format);
    add_sentence(result, (medea_item){.kind = MEDEA_ITEM_FINDING}, format, arguments);
    va_end(arguments);
    const medea_item *item = added_since(result, before);
    if (item && !result->introduction)
        result->introduction = item->text;
}

/* In a comparison, what got faster has a gain, and neither loss nor remedy. */
static double loss_of(const medea_item *item)
{
    const medea_lead_facts *lead = item->lead;
    if (lead && lead->comes_first)
        return INFINITY;
    return !lead ? 0
                 : fmax(lead->loss_share > 0 || lead->remedy ? lead->loss_share : lead->gain_share,
                        0);
}

/* Leads if there are any, else headlines, else any findings. */
static int prominence(const medea_result *result, const medea_item *item)
{
    if (item->kind != MEDEA_ITEM_FINDING || item->text == result->introduction)
        return 0;
    return !item->headline ? 1 : !item->lead ? 2 : 3;
}

size_t medea_result_leads(const medea_result *result, const medea_item *leads[MEDEA_MOST_LEADS])
{
    int highest = 1;
    for (size_t i = 0; i < result->item_count; i++)
        highest = MEDEA_MAX(highest, prominence(result, &result->items[i]));
    size_t count = 0;
    for (size_t i = 0; i < result->item_count; i++) {
        const medea_item *item = &result->items[i];
        if (prominence(result, item) != highest)
            continue;
        size_t at = count;
        for (; at > 0 && loss_of(leads[at - 1]) < loss_of(item); at--)
            if (at < MEDEA_MOST_LEADS)
                leads[at] = leads[at - 1];
        if (at < MEDEA_MOST_LEADS)
            leads[at] = item;
        count = MEDEA_MIN(count + 1, MEDEA_MOST_LEADS);
    }
    return count;
}

void medea_result_value(medea_result *result, const char *name, medea_value value, medea_unit unit)
{
    if (value.type == MEDEA_TEXT)
        value.text = medea_pool_text(&result->pool, value.text);
    add(result, (medea_item){MEDEA_ITEM_SUMMARY, name, .value = value, .unit = unit});
}

void medea_result_adopt_table(medea_result *result, const char *name, const char *title,
                              medea_table_show show, medea_table *table)
{
    if (table)
        add(result, (medea_item){MEDEA_ITEM_TABLE, name, title, .table = table, .show = show});
    else
        result->pool.failed = true;
}

void medea_result_adopt_rows(medea_result *result, const char *name, const char *title,
                             medea_table_show show, medea_rows *rows)
{
    if (rows)
        add(result, (medea_item){MEDEA_ITEM_TABLE, name, title, .rows = rows, .show = show});
    else
        result->pool.failed = true;
}

medea_table *medea_result_table(medea_result *result, const char *name, const char *title,
                                medea_table_show show, const char *columns)
{
    const size_t before = result->item_count;
    medea_result_adopt_table(result, name, title, show, medea_table_create(name, columns));
    return result->item_count > before ? result->items[before].table : NULL;
}

medea_figure *medea_result_figure(medea_result *result, const medea_figure *description)
{
    if (!result->wants_figures)
        return NULL;
    char name[48]; /* becomes a file's name, and may come from a user's column */
    snprintf(name, sizeof name, "%s", description->name);
    for (char *at = name; *at; at++)
        *at =
            (char)(isascii(*at) && isalnum((unsigned char)*at) ? tolower((unsigned char)*at) : '_');

    medea_figure *figure = medea_figure_create(description);
    const medea_item *item =
        figure ? add(result, (medea_item){MEDEA_ITEM_FIGURE, name, figure->title, .figure = figure})
               : NULL;
    if (!item) {
        result->pool.failed = true;
        return NULL;
    }
    figure->name = item->name;
    return figure;
}

medea_table *medea_result_view_data(medea_result *result, const char *view, const char *part,
                                    const char *columns)
{
    if (!result->wants_figures)
        return NULL;
    medea_table *table = medea_table_create(part, columns);
    const medea_item data = {MEDEA_ITEM_VIEW_DATA, .text = view, .table = table};
    if (table && add(result, data))
        return table;
    result->pool.failed = true;
    return NULL;
}

medea_rows *medea_item_rows(medea_item *item)
{
    medea_rows *rows = item->table ? medea_rows_open(item->table) : item->rows;
    item->rows = NULL;
    return rows;
}

medea_status medea_item_collect(medea_item *item, medea_error *err)
{
    if (!item->rows)
        return MEDEA_OK;
    const medea_status status = medea_rows_collect(item->rows, &item->table, err);
    medea_rows_close(item->rows);
    item->rows = NULL;
    return status;
}
