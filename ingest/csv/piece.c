#include "ingest/csv/piece.h"
#include "base/text.h"
#include "ingest/csv/cell.h"
#include <stdlib.h>

static void note(medea_csv_piece *piece, medea_csv_oddity_kind kind)
{
    if (medea_reserve(piece->oddities, piece->oddity_capacity, piece->oddity_count + 1))
        piece->oddities[piece->oddity_count++] = (medea_csv_oddity){
            kind, piece->line_count, piece->row_count, piece->record.fields.count};
    else
        piece->failed = true;
}

static uint64_t keep_word(medea_csv_piece *piece, medea_field field)
{
    if (!medea_reserve(piece->words, piece->word_capacity, piece->word_count + 1)) {
        piece->failed = true;
        return MEDEA_CSV_EMPTY;
    }
    piece->words[piece->word_count] =
        (medea_csv_word){piece->line_count, piece->texts.length, field.length};
    medea_text_add_bytes(&piece->texts, field.text, field.length);
    return medea_csv_word_cell(piece->word_count++);
}

static void add_row(medea_csv_piece *piece, const medea_csv_layout *layout)
{
    const medea_fields *fields = &piece->record.fields;
    const size_t width = layout->width;
    if (!medea_reserve(piece->cells, piece->cell_capacity, (piece->row_count + 1) * width)) {
        piece->failed = true;
        return;
    }
    uint64_t *cells = piece->cells + piece->row_count++ * width;
    for (size_t i = 0; i < width; i++) {
        const char mark = layout->columns[i].plain_mark;
        double value;
        bool whole;
        if (i >= fields->count || fields->items[i].length == 0) {
            cells[i] = MEDEA_CSV_EMPTY;
        } else if (mark && medea_cell_plain(fields->items[i], mark, &value, &whole)) {
            memcpy(&cells[i], &value, sizeof value);
            piece->has_fraction[i] |= !whole;
            if (layout->columns[i].may_be_versions && !whole &&
                medea_field_ends(fields->items[i], "0"))
                cells[i] = keep_word(piece, fields->items[i]);
        } else {
            cells[i] = keep_word(piece, fields->items[i]);
        }
    }
}

/* Joined files repeat the header, each with its own byte-order mark. */
static bool repeats_header(const medea_fields *fields, const medea_csv_layout *layout)
{
    if (!layout->header_line || fields->count < layout->least_width ||
        (layout->width == 1 && !layout->columns[0].has_values))
        return false;
    for (size_t i = 0; i < layout->least_width; i++) {
        medea_field field = medea_field_trim(fields->items[i]);
        const size_t mark = medea_bom_length(field.text, field.length);
        field = (medea_field){field.text + mark, field.length - mark};
        if (!medea_field_equal(field, layout->columns[i].name))
            return false;
    }
    return true;
}

/* Among other words, "mean" may well be a row of its own. */
static bool is_total(medea_field label, const medea_csv_column_plan *column)
{
    label.length -= medea_field_ends(label, ":");
    return medea_field_is(label, "total|totals|grand total|sum|summe|gesamt|totale") ||
           (column->has_values &&
            medea_field_is(label, "average|avg|mean|median|min|max|minimum|maximum|count|all|"
                                  "overall|summary|stdev|stddev|std|sd"));
}

/* Looks at a record whose first filled field, at `first`, is no number. True if it is dealt with.
 */
static bool sort_out(medea_csv_piece *piece, const medea_csv_layout *layout, size_t first)
{
    const medea_fields *fields = &piece->record.fields;
    const medea_field label = fields->items[first];
    const medea_csv_column_plan *column = &layout->columns[MEDEA_MIN(first, layout->width - 1)];
    const bool fits = fields->count >= layout->least_width && fields->count <= layout->width;
    if (first == 0 && medea_csv_is_comment(label) &&
        (!fits || column->has_values || (layout->width == 1 && *label.text == '`')))
        return true;
    if (repeats_header(fields, layout)) {
        note(piece, MEDEA_CSV_HEADER);
        return true;
    }
    size_t filled = 0;
    for (size_t i = first; i < fields->count && filled < 2; i++)
        filled += fields->items[i].length > 0;
    const bool total = layout->width > 1 && is_total(label, column);
    const bool alone = first == 0 && filled == 1 && layout->width > 1;
    if (!fits && (total || alone || (column->has_values && fields->count < layout->width)) &&
        medea_cell_read(label).kind == MEDEA_CELL_TEXT) {
        note(piece, MEDEA_CSV_LOOSE);
        return true;
    }
    if (fits && total)
        note(piece, MEDEA_CSV_TOTAL);
    else if (fits && alone && (column->has_values || memmem(label.text, label.length, ": ", 2)) &&
             medea_cell_read(label).kind == MEDEA_CELL_TEXT)
        note(piece, MEDEA_CSV_NOTE);
    return false;
}

/* False if the record ends the piece. */
static bool take_record(medea_csv_piece *piece, const medea_csv_layout *layout)
{
    medea_fields *fields = &piece->record.fields;
    size_t first = 0;
    while (first < fields->count && fields->items[first].length == 0)
        first++;
    if (first == fields->count) {
        if (layout->width == 1 && piece->record.quoted)
            add_row(piece, layout);
        else if (layout->width == 1)
            note(piece, MEDEA_CSV_GAP);
        return true;
    }
    if (fields->count > layout->width)
        medea_fields_trim(fields, layout->width);
    const bool may_be_odd = !medea_is_digit(*fields->items[first].text) ||
                            (layout->header_line && !layout->columns[0].name.length);
    if (may_be_odd && sort_out(piece, layout, first))
        return true;
    if (fields->count < layout->least_width || fields->count > layout->width) {
        note(piece, MEDEA_CSV_RAGGED);
        return false;
    }
    add_row(piece, layout);
    return true;
}

void medea_csv_piece_parse(medea_csv_piece *piece, const medea_csv_layout *layout)
{
    piece->line_count = piece->row_count = piece->word_count = piece->oddity_count = 0;
    piece->record.separator = layout->separator;
    medea_text_clear(&piece->texts);
    if (!piece->has_fraction) /* the excess keeps threads out of each other's cache lines */
        piece->has_fraction = malloc(layout->width + 128);
    piece->failed |= !piece->has_fraction;
    if (piece->has_fraction)
        memset(piece->has_fraction, 0, layout->width);
    while (piece->rest.length > 0 && !piece->failed) {
        const size_t unread = piece->rest.length;
        const medea_csv_outcome outcome = medea_csv_record_read(&piece->record, &piece->rest);
        if (unread - piece->rest.length > MEDEA_CSV_LONGEST_RECORD) {
            note(piece, MEDEA_CSV_OVERLONG);
            break;
        }
        piece->failed |= outcome == MEDEA_CSV_NO_MEMORY;
        if (outcome == MEDEA_CSV_BAD_QUOTES)
            note(piece, MEDEA_CSV_MISQUOTED);
        if (outcome != MEDEA_CSV_RECORD || !take_record(piece, layout))
            break;
        piece->line_count += piece->record.line_count;
    }
    piece->failed |= piece->texts.failed;
}

void medea_csv_piece_release(medea_csv_piece *piece)
{
    free(piece->cells);
    free(piece->has_fraction);
    free(piece->words);
    free(piece->oddities);
    medea_text_release(&piece->texts);
    medea_csv_record_release(&piece->record);
}
