/* A result for the terminal: in each section the findings, then the summary, then the rest. */
#include "cli/render.h"
#include "cli/terminal.h"
#include "study/present.h"
#include <string.h>

enum { HEAD_ROWS = 20, FIGURE_ROWS = 26, WIDEST_FIGURE = 120 };

typedef struct {
    FILE *stream;
    medea_text_style style;
    medea_item *first, *end; /* the section's items */
    bool has_printed;
} writer;

static void start_block(writer *self)
{
    if (self->has_printed)
        fputc('\n', self->stream);
    self->has_printed = true;
}

static size_t count_items(const writer *self, medea_item_kind kind)
{
    size_t count = 0;
    for (const medea_item *item = self->first; item < self->end; item++)
        count += item->kind == kind;
    return count;
}

static void print_sentences(writer *self, medea_item_kind kind)
{
    const size_t count = count_items(self, kind);
    if (count > 0)
        start_block(self);
    const int indent = count > 1 && kind == MEDEA_ITEM_FINDING ? 2 : 0;
    for (const medea_item *item = self->first; item < self->end; item++) {
        if (item->kind == kind) {
            fputs(indent ? "- " : "", self->stream);
            medea_print_wrapped(self->stream, item->text, indent, indent);
        }
    }
}

static bool is_shown_value(const medea_item *item)
{
    return item->kind == MEDEA_ITEM_SUMMARY && item->show != MEDEA_SHOW_NONE;
}

static void print_summary(writer *self)
{
    int width = 0;
    for (const medea_item *item = self->first; item < self->end; item++)
        if (is_shown_value(item))
            width = MEDEA_MAX(width, (int)strlen(item->name) + 2);
    if (width > 0)
        start_block(self);
    for (const medea_item *item = self->first; item < self->end; item++) {
        if (!is_shown_value(item))
            continue;
        medea_label buffer;
        fprintf(self->stream, "%-*s", width, item->name);
        medea_print_wrapped(self->stream,
                            item->value.type == MEDEA_NULL
                                ? "unknown"
                                : medea_value_show(item->value, item->unit, &buffer),
                            width, width);
    }
}

static medea_status print_figure(writer *self, const medea_figure *figure, medea_error *err)
{
    const int width = medea_terminal_width(self->stream);
    medea_text drawing = {0};
    const medea_status status =
        medea_draw_text(figure, width ? MEDEA_MIN(width - 1, WIDEST_FIGURE) : 100, FIGURE_ROWS,
                        medea_terminal_has_colour(self->stream), &drawing, err);
    if (status == MEDEA_OK) {
        start_block(self);
        fputs(medea_text_string(&drawing), self->stream);
    }
    medea_text_release(&drawing);
    return status;
}

static medea_status print_table(writer *self, medea_item *item, medea_text *unprinted,
                                medea_error *err)
{
    const bool is_empty = item->table && item->table->row_count == 0;
    const bool is_alone = self->end - self->first == 1;
    if (item->show == MEDEA_SHOW_NONE || (is_empty && !is_alone))
        return MEDEA_OK;
    if (item->show == MEDEA_SHOW_DETAIL && !self->style.all_rows) {
        medea_text_format(unprinted, "%s%s", unprinted->length ? ", " : "", item->name);
        return MEDEA_OK;
    }
    start_block(self);
    if (item->text && count_items(self, MEDEA_ITEM_TABLE) > 1)
        medea_print_heading(self->stream, item->text);
    const bool is_cut = item->show == MEDEA_SHOW_HEAD && !self->style.all_rows;
    return medea_render_table(self->stream, item, is_cut ? HEAD_ROWS : SIZE_MAX, err);
}

static medea_status print_section(writer *self, medea_error *err)
{
    medea_status status = MEDEA_OK;
    medea_text unprinted = {0};
    const size_t unseen = count_items(self, MEDEA_ITEM_VIEW_DATA);
    if (self->first->kind == MEDEA_ITEM_SECTION && self->first + 1 + unseen < self->end) {
        start_block(self);
        medea_print_heading(self->stream, self->first->text);
    }
    print_sentences(self, MEDEA_ITEM_FINDING);
    print_summary(self);
    for (medea_item *item = self->first; status == MEDEA_OK && item < self->end; item++) {
        if (item->kind == MEDEA_ITEM_TABLE)
            status = print_table(self, item, &unprinted, err);
        else if (item->kind == MEDEA_ITEM_FIGURE && self->style.figures)
            status = print_figure(self, item->figure, err);
    }
    if (status == MEDEA_OK)
        print_sentences(self, MEDEA_ITEM_NOTE);
    if (status == MEDEA_OK && unprinted.length > 0) {
        start_block(self);
        fprintf(self->stream, "More with --table: %s\n", unprinted.data);
    }
    medea_text_release(&unprinted);
    return status;
}

medea_status medea_render_text(FILE *stream, medea_result *result, medea_text_style style,
                               medea_error *err)
{
    medea_status status = MEDEA_OK;
    writer self = {.stream = stream, .style = style};
    for (size_t at = 0; status == MEDEA_OK && at < result->item_count;) {
        self.first = &result->items[at++];
        while (at < result->item_count && result->items[at].kind != MEDEA_ITEM_SECTION)
            at++;
        self.end = result->items + at;
        status = print_section(&self, err);
    }
    return status;
}

static void print_fact(FILE *stream, const char *label, const char *text)
{
    if (text && *text) {
        const int indent = fprintf(stream, "  %-8s", label);
        medea_print_wrapped(stream, text, indent, indent);
    }
}

static void print_lead(FILE *stream, const medea_item *item)
{
    const medea_lead_facts *facts = item->lead;
    medea_print_wrapped(stream, facts ? facts->sentence : item->text, fprintf(stream, "- "), 2);
    if (!facts)
        return;
    medea_pool pool = {0};
    print_fact(stream, "Loss:", medea_show_amount(&pool, facts->loss_seconds, facts->loss_share));
    print_fact(stream, "Where:", facts->place);
    print_fact(stream, "Remedy:", facts->remedy);
    print_fact(stream, "Gain:", medea_show_amount(&pool, facts->gain_seconds, facts->gain_share));
    medea_pool_release(&pool);
}

void medea_render_first_screen(FILE *stream, const medea_result *result)
{
    medea_print_heading(stream, result->title);
    if (result->introduction)
        medea_print_wrapped(stream, result->introduction, 0, 0);
    const medea_item *leads[MEDEA_MOST_LEADS];
    const size_t count = medea_result_leads(result, leads);
    for (size_t i = 0; i < count; i++)
        print_lead(stream, leads[i]);
    const char *last_note = "";
    for (size_t i = 0; i < result->item_count; i++)
        if (result->items[i].kind == MEDEA_ITEM_NOTE)
            last_note = result->items[i].text;
    medea_print_wrapped(stream, last_note, 0, 0);
}
