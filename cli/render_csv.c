#include "base/progress.h"
#include "cli/render.h"
#include "cli/terminal.h"
#include <csv.h>
#include <string.h>

typedef struct {
    FILE *stream;
    bool to_terminal;
    medea_text field;
} writer;

static void put_text(writer *self, const char *text)
{
    medea_text_clear(&self->field);
    /* Apostrophes that are already there get one more, so that reading can take one off. */
    const char first = text[strspn(text, "'")];
    if (first && strchr("=+-@\t\r", first))
        medea_text_add(&self->field, "'");
    if (self->to_terminal)
        medea_add_printable(&self->field, text);
    else
        medea_text_add(&self->field, text);
    const char *field = medea_text_string(&self->field);
    const size_t length = self->field.length;
    if (length == 0 || strpbrk(field, ",\"\r\n\t;|") || field[0] == ' ' || field[0] == '#' ||
        field[length - 1] == ' ')
        csv_fwrite(self->stream, field, length);
    else
        fputs_unlocked(field, self->stream);
}

static void put_row(writer *self, const medea_value *row, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        medea_label buffer;
        if (row[i].type == MEDEA_TEXT)
            put_text(self, row[i].text);
        else if (row[i].type == MEDEA_NULL && count == 1) /* readers skip an empty line */
            fputs_unlocked("\"\"", self->stream);
        else
            fputs_unlocked(medea_value_text(row[i], &buffer), self->stream);
        fputc_unlocked(i + 1 < count ? ',' : '\n', self->stream);
    }
}

medea_status medea_render_csv(FILE *stream, medea_item *item, medea_error *err)
{
    medea_rows *rows = medea_item_rows(item);
    if (!rows)
        return medea_fail_memory(err);
    writer self = {stream, medea_terminal_width(stream) > 0, {0}};
    const size_t count = rows->shape->column_count;
    for (size_t i = 0; i < count; i++) {
        put_text(&self, rows->shape->columns[i].name);
        fputc(i + 1 < count ? ',' : '\n', stream);
    }
    medea_status status = MEDEA_OK;
    while (status == MEDEA_OK && !ferror(stream)) {
        const medea_value *row = NULL;
        status = rows->next(rows, &row, err);
        if (status != MEDEA_OK || !row)
            break;
        put_row(&self, row, count);
        status =
            self.field.failed ? medea_fail_memory(err) : medea_progress("writing rows", -1, err);
    }
    medea_text_release(&self.field);
    medea_rows_close(rows);
    return status;
}
