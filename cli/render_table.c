/* Aligned tables. Rows are printed a page at a time, so a long table is never in memory. */
#include "base/progress.h"
#include "cli/render.h"
#include "cli/terminal.h"
#include <stdlib.h>
#include <string.h>

enum { PAGE_ROWS = 2000, NARROWEST_TEXT = 14, GAP = 2 };

typedef struct {
    int width, heading_width;
    bool has_text, is_hidden;
} column_layout;

typedef struct {
    FILE *stream;
    const medea_table *shape;
    bool exact;
    column_layout *columns;
    medea_text cells; /* the page's, each ended by a NUL */
    size_t row_count;
} page;

static void add_cell(page *self, size_t column, const char *text)
{
    const size_t start = self->cells.length;
    medea_add_printable(&self->cells, text);
    const int width = medea_text_width(medea_text_string(&self->cells) + start);
    medea_text_add_bytes(&self->cells, "", 1);
    self->columns[column].width = MEDEA_MAX(self->columns[column].width, width);
}

static void add_row(page *self, const medea_value *row)
{
    for (size_t i = 0; i < self->shape->column_count; i++) {
        medea_label buffer;
        add_cell(self, i,
                 self->exact && row[i].type != MEDEA_NULL
                     ? medea_value_text(row[i], &buffer)
                     : medea_value_show(row[i], self->shape->columns[i].unit, &buffer));
        self->columns[i].has_text |= row[i].type == MEDEA_TEXT;
    }
    self->row_count++;
}

/* Narrows the widest text columns until a line fits the terminal, as far as that is readable. */
static void fit_terminal(page *self)
{
    const int available = medea_terminal_width(self->stream);
    int total = -GAP;
    for (size_t i = 0; i < self->shape->column_count; i++)
        total += self->columns[i].is_hidden ? 0 : self->columns[i].width + GAP;
    for (; available > 0 && total >= available; total--) {
        column_layout *widest = NULL;
        for (column_layout *column = self->columns;
             column < self->columns + self->shape->column_count; column++)
            if (column->has_text &&
                column->width > MEDEA_MAX(NARROWEST_TEXT, column->heading_width) &&
                (!widest || column->width > widest->width))
                widest = column;
        if (!widest)
            return;
        widest->width--;
    }
}

/* Keeps both ends of a text that is too wide: a call path's last part says the most. */
static int print_shortened(FILE *stream, const char *text, int width)
{
    const char *tail = text;
    int printed = 1;
    for (; *tail && printed <= width / 3; printed++)
        tail += MEDEA_MAX(medea_utf8_length(tail, strlen(tail)), 1);
    fprintf(stream, "%.*s…", (int)(tail - text), text);
    if (strlen(tail) > 4 * (size_t)width)
        tail += strlen(tail) - 4 * (size_t)width;
    while (*tail && ((*tail & 0xC0) == 0x80 || printed + medea_text_width(tail) > width))
        tail++;
    fputs(tail, stream);
    return printed + medea_text_width(tail);
}

static const char *print_line(const page *self, const char *cell)
{
    for (size_t i = 0; i < self->shape->column_count; i++, cell += strlen(cell) + 1) {
        const column_layout *column = &self->columns[i];
        if (column->is_hidden)
            continue;
        int width = medea_text_width(cell);
        fprintf(self->stream, "%*s", (i ? GAP : 0) + (column->has_text ? 0 : column->width - width),
                "");
        if (width > column->width)
            width = print_shortened(self->stream, cell, column->width);
        else
            fputs(cell, self->stream);
        if (column->has_text && i + 1 < self->shape->column_count)
            fprintf(self->stream, "%*s", column->width - width, "");
    }
    fputc('\n', self->stream);
    return cell;
}

static void print_rule(const page *self)
{
    for (size_t i = 0; i < self->shape->column_count; i++) {
        if (self->columns[i].is_hidden)
            continue;
        fprintf(self->stream, "%*s", i ? GAP : 0, "");
        for (int dash = 0; dash < self->columns[i].width; dash++)
            fputc('-', self->stream);
    }
    fputc('\n', self->stream);
}

static void print_page(page *self, bool is_first)
{
    const char *cell = medea_text_string(&self->cells);
    if (!self->exact)
        fit_terminal(self);
    if (is_first) {
        cell = print_line(self, cell);
        print_rule(self);
    }
    for (; self->row_count > 0; self->row_count--)
        cell = print_line(self, cell);
    medea_text_clear(&self->cells);
}

static medea_status print_rows(page *self, medea_rows *rows, size_t row_limit, bool *has_more,
                               medea_error *err)
{
    for (size_t i = 0; i < self->shape->column_count; i++) {
        add_cell(self, i, self->shape->columns[i].name);
        self->columns[i].heading_width = self->columns[i].width;
    }
    for (size_t count = 0;; count++) {
        const medea_value *row = NULL;
        medea_status status = rows->next(rows, &row, err);
        const bool is_last = !row || count == row_limit;
        if (status == MEDEA_OK && self->cells.failed)
            status = medea_fail_memory(err);
        if (status == MEDEA_OK)
            status = medea_progress("printing", -1, err);
        if (status != MEDEA_OK)
            return status;
        if ((is_last || self->row_count == PAGE_ROWS) && self->shape->column_count > 0)
            print_page(self, count <= PAGE_ROWS);
        *has_more = row != NULL;
        if (is_last || ferror(self->stream))
            return MEDEA_OK;
        add_row(self, row);
    }
}

medea_status medea_render_table(FILE *stream, medea_item *item, size_t row_limit, medea_error *err)
{
    medea_rows *rows = medea_item_rows(item);
    if (!rows)
        return medea_fail_memory(err);
    page self = {.stream = stream,
                 .shape = rows->shape,
                 .exact = item->show == MEDEA_SHOW_EXACT,
                 .columns = calloc(rows->shape->column_count + 1, sizeof *self.columns)};
    /* A summary for people leaves out the columns that say nothing. */
    for (size_t i = 1;
         self.columns && item->table && row_limit < SIZE_MAX && i < item->table->column_count; i++)
        self.columns[i].is_hidden = medea_column_is_blank(item->table, &item->table->columns[i]);
    bool has_more = false;
    const medea_status status =
        self.columns ? print_rows(&self, rows, row_limit, &has_more, err) : medea_fail_memory(err);
    if (status == MEDEA_OK && has_more)
        fprintf(stream, "(%s%smore: --table %s)\n",
                item->table ? medea_show_number(item->table->row_count - row_limit) : "",
                item->table ? " " : "", item->name);
    medea_text_release(&self.cells);
    free(self.columns);
    medea_rows_close(rows);
    return status;
}
