/* CSV and its kin. The text is read in batches of a few megabytes, each cut at line ends into
 * pieces that threads parse. A piece that turns out to end inside quotes voids those after it. */
#include "ingest/csv/csv.h"
#include "ingest/csv/columns.h"
#include "ingest/csv/piece.h"
#include "ingest/format.h"
#include <stdlib.h>

enum { PIECE_COUNT = 16, PIECE_BYTES = 256 * 1024 };

typedef struct {
    medea_input *input;
    medea_run *run;
    medea_csv_layout layout;
    medea_table *table;
    medea_csv_draft *drafts;

    medea_text unread;
    size_t line;          /* the number of its first line */
    bool at_end, unended; /* unended: the last line had no line end */
    medea_csv_piece pieces[PIECE_COUNT];

    medea_csv_oddity *oddities; /* with the file's lines and the table's rows */
    size_t oddity_count, oddity_capacity;
} csv_reader;

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

/* A CR at the very end may be half of a CRLF, so it does not count unless `is_all`. */
static medea_field whole_lines(medea_field text, bool is_all)
{
    text.length -= !is_all && text.length > 0 && text.text[text.length - 1] == '\r';
    while (text.length > 0 && !is_line_end(text.text[text.length - 1]))
        text.length--;
    return text;
}

static medea_field unread_lines(const csv_reader *reader)
{
    const medea_field text = {medea_text_string(&reader->unread), reader->unread.length};
    return whole_lines(text, reader->at_end);
}

static void warn_cut_off(const csv_reader *reader, size_t line)
{
    medea_run_repair(reader->run, "cut_off", 1, "line %zu: the last row is cut off and was dropped",
                     line);
}

static medea_status fill(csv_reader *reader, size_t wanted, medea_error *err)
{
    medea_text *unread = &reader->unread;
    while (!reader->at_end && unread->length < wanted && !unread->failed) {
        const char *bytes;
        size_t length;
        const medea_status status = medea_input_block(reader->input, &bytes, &length, err);
        if (status != MEDEA_OK)
            return status;
        medea_text_add_bytes(unread, bytes, length);
        reader->at_end = length == 0;
        reader->unended = reader->at_end && unread_lines(reader).length < unread->length;
        if (reader->unended && reader->input->cut_off)
            unread->length = unread_lines(reader).length;
        else if (reader->unended)
            medea_text_add(unread, "\n");
        reader->unended &= !reader->input->cut_off;
    }
    return unread->failed ? medea_fail_memory(err) : MEDEA_OK;
}

static void consume(csv_reader *reader, size_t length)
{
    medea_text *unread = &reader->unread;
    unread->length -= length;
    if (length > 0)
        memmove(unread->data, unread->data + length, unread->length);
}

static medea_status check_text(const csv_reader *reader, medea_field text, medea_error *err)
{
    medea_status status = MEDEA_OK;
    if (medea_input_check_text(reader->input, text.text, text.length, NULL) == MEDEA_OK)
        return status;
    medea_field line;
    reader->input->line_number = reader->line - 1;
    while (status == MEDEA_OK && medea_field_next_line(&text, &line)) {
        reader->input->line_number++;
        status = medea_input_check_text(reader->input, line.text, line.length, err);
    }
    return status;
}

static bool add_cells(csv_reader *reader, const medea_csv_piece *piece, size_t index, size_t row,
                      size_t line)
{
    medea_column *column = &reader->table->columns[index];
    medea_csv_draft *draft = &reader->drafts[index];
    const size_t width = reader->layout.width;
    draft->has_fraction |= piece->has_fraction[index];
    for (size_t i = 0; i < piece->row_count; i++) {
        uint64_t cell = piece->cells[i * width + index];
        if (medea_csv_is_word(cell)) {
            const medea_csv_word *word = &piece->words[medea_csv_cell_word(cell)];
            const size_t known = column->words.count;
            const uint32_t id =
                medea_names_add(&column->words, piece->texts.data + word->offset, word->length);
            if (id == MEDEA_NONE ||
                !medea_reserve(draft->first_lines, draft->line_capacity, known + 1))
                return false;
            if (id == known)
                draft->first_lines[id] = line + word->line;
            cell = medea_csv_word_cell(id);
        }
        column->integers[row + i] = (int64_t)cell;
    }
    return true;
}

static bool add_rows(csv_reader *reader, size_t piece_count, size_t first_line, size_t row_count)
{
    const size_t first_row = reader->table->row_count;
    bool fits = medea_table_resize(reader->table, row_count);
    const size_t width = fits ? reader->layout.width : 0;
#pragma omp parallel for schedule(dynamic) reduction(&& : fits) if (piece_count > 1)
    for (size_t column = 0; column < width; column++) {
        size_t row = first_row, line = first_line;
        for (const medea_csv_piece *piece = reader->pieces; piece < reader->pieces + piece_count;
             piece++) {
            fits = add_cells(reader, piece, column, row, line) && fits;
            row += piece->row_count;
            line += piece->line_count;
        }
    }
    return fits;
}

static medea_status fail_ragged(const csv_reader *reader, const medea_csv_oddity *oddity,
                                medea_error *err)
{
    const medea_csv_layout *layout = &reader->layout;
    reader->input->line_number = oddity->line;
    if (oddity->kind == MEDEA_CSV_OVERLONG)
        return medea_input_fail(reader->input, err,
                                "the row is longer than the limit of %d MiB; is a quote left open?",
                                MEDEA_CSV_LONGEST_RECORD >> 20);
    if (oddity->kind == MEDEA_CSV_MISQUOTED)
        return medea_input_fail(reader->input, err, "a quote opens and is not properly closed");
    return medea_input_fail(
        reader->input, err, "%zu field%s, but %s %zu%s", oddity->field_count,
        medea_plural(oddity->field_count),
        layout->header_line ? "the header has" : "other rows have", layout->width,
        oddity->field_count > layout->width ? "; a field that holds the separator needs quotes"
                                            : "");
}

static medea_status take_oddities(csv_reader *reader, const medea_csv_piece *piece, size_t row,
                                  bool is_last, medea_error *err)
{
    for (size_t i = 0; i < piece->oddity_count; i++) {
        medea_csv_oddity oddity = piece->oddities[i];
        oddity.line += reader->line;
        oddity.row += row;
        const bool at_cut = is_last && reader->unended && piece->rest.length == 0;
        if (oddity.kind == MEDEA_CSV_RAGGED && at_cut && oddity.field_count < reader->layout.width)
            warn_cut_off(reader, oddity.line);
        else if (oddity.kind >= MEDEA_CSV_RAGGED)
            return fail_ragged(reader, &oddity, err);
        else if (oddity.kind == MEDEA_CSV_HEADER)
            medea_run_repair(reader->run, "repeated_header", 1,
                             "line %zu repeats the header and was skipped", oddity.line);
        else if (medea_reserve(reader->oddities, reader->oddity_capacity, reader->oddity_count + 1))
            reader->oddities[reader->oddity_count++] = oddity;
        else
            return medea_fail_memory(err);
    }
    return piece->failed ? medea_fail_memory(err) : MEDEA_OK;
}

static bool has_odd_quotes(medea_field text)
{
    size_t count = 0;
    if (memchr(text.text, '"', text.length))
        for (size_t i = 0; i < text.length; i++)
            count += text.text[i] == '"';
    return count % 2;
}

/* An even number of quotes makes it likely, not sure, that a piece ends between records. */
static size_t cut_pieces(csv_reader *reader, medea_field text, size_t piece_bytes)
{
    size_t count = 0;
    for (; text.length > 0 && count < PIECE_COUNT; count++) {
        const char *start = text.text;
        const size_t skipped = MEDEA_MIN(piece_bytes, text.length - 1);
        medea_field line;
        text = (medea_field){start + skipped, text.length - skipped};
        medea_field_next_line(&text, &line);
        bool is_open = has_odd_quotes(medea_field_between(start, text.text));
        while (is_open && (size_t)(text.text - start) < 2 * piece_bytes &&
               medea_field_next_line(&text, &line))
            is_open ^= has_odd_quotes(line);
        reader->pieces[count].rest = medea_field_between(start, text.text);
    }
    return count;
}

/* Parses the start of `text`, and gives how many bytes of it were whole records. */
static medea_status parse_batch(csv_reader *reader, medea_field text, size_t piece_bytes,
                                size_t *used, medea_error *err)
{
    const size_t count = cut_pieces(reader, text, piece_bytes), first_line = reader->line;
#pragma omp parallel for schedule(dynamic) if (count > 1)
    for (size_t i = 0; i < count; i++)
        medea_csv_piece_parse(&reader->pieces[i], &reader->layout);
    size_t good = 0, row_count = reader->table->row_count;
    for (bool closed = true; closed && good < count; good++) {
        const medea_csv_piece *piece = &reader->pieces[good];
        *used = (size_t)(piece->rest.text - text.text);
        const medea_status status =
            take_oddities(reader, piece, row_count, *used == text.length, err);
        if (status != MEDEA_OK)
            return status;
        row_count += piece->row_count;
        reader->line += piece->line_count;
        closed = piece->rest.length == 0;
    }
    return add_rows(reader, good, first_line, row_count) ? MEDEA_OK : medea_fail_memory(err);
}

/* A quote that is open at the end was cut off if it opened on the last line, or the stream broke.
 */
static medea_status end_in_quotes(csv_reader *reader, medea_field text, medea_error *err)
{
    medea_field line;
    medea_field_next_line(&text, &line);
    reader->input->line_number = reader->line;
    if (!reader->input->cut_off && (!reader->unended || text.length > 0))
        return medea_input_fail(reader->input, err, "a quote opens and is never closed");
    warn_cut_off(reader, reader->line);
    return MEDEA_OK;
}

static medea_status read_rows(csv_reader *reader, medea_error *err)
{
    for (size_t piece_bytes = PIECE_BYTES;;) {
        size_t used = 0;
        medea_status status =
            fill(reader, MEDEA_MAX(2 * piece_bytes, (size_t)PIECE_COUNT * PIECE_BYTES), err);
        const medea_field text = unread_lines(reader);
        if (status == MEDEA_OK)
            status = check_text(reader, text, err);
        if (status == MEDEA_OK)
            status = parse_batch(reader, text, piece_bytes, &used, err);
        if (status != MEDEA_OK || (reader->at_end && used == text.length))
            return status;
        if (used == 0 && reader->at_end && piece_bytes >= text.length)
            return end_in_quotes(reader, text, err);
        if (used == 0 && piece_bytes >= MEDEA_CSV_LONGEST_RECORD)
            return fail_ragged(reader,
                               &(medea_csv_oddity){MEDEA_CSV_OVERLONG, .line = reader->line}, err);
        piece_bytes = used == 0 ? 2 * piece_bytes : PIECE_BYTES;
        consume(reader, used);
    }
}

/* Totals and remarks below the last row are no rows. A label that also occurs among them is. */
static medea_status drop_footer(csv_reader *reader, medea_error *err)
{
    size_t count = reader->oddity_count, rows = reader->table->row_count;
    for (; count > 0; count--) {
        const medea_csv_oddity *oddity = &reader->oddities[count - 1];
        const bool is_row = oddity->kind <= MEDEA_CSV_NOTE;
        if (oddity->row + is_row != rows || oddity->row == 0)
            break;
        rows = oddity->row;
    }
    for (size_t i = 0; i < count; i++) {
        const medea_csv_oddity *odd = &reader->oddities[i];
        if (odd->kind == MEDEA_CSV_LOOSE)
            return fail_ragged(reader, odd, err);
        if (odd->kind == MEDEA_CSV_TOTAL && !reader->layout.columns[0].has_values)
            rows = reader->table->row_count;
        if (odd->kind == MEDEA_CSV_GAP && odd->row > 0)
            medea_run_repair(reader->run, "empty_line", 1,
                             "line %zu is empty and was skipped; a missing value is written NA",
                             odd->line);
    }
    for (size_t i = count; i < reader->oddity_count; i++) {
        const medea_csv_oddity *odd = &reader->oddities[i];
        if (odd->kind == MEDEA_CSV_LOOSE || (odd->kind != MEDEA_CSV_GAP && odd->row >= rows))
            medea_run_repair(reader->run, "footer", 1,
                             "line %zu is a total, a remark or an incomplete row below the table, "
                             "and was left out",
                             odd->line);
    }
    reader->table->row_count = rows;
    return rows > 0 ? MEDEA_OK
                    : medea_fail(err, MEDEA_ERR_DATA, "%s has %s", reader->input->name,
                                 reader->layout.header_line ? "a header but no rows" : "no rows");
}

static void describe_layout(const csv_reader *reader)
{
    const medea_csv_layout *layout = &reader->layout;
    const medea_read_options *options = reader->input->options;
    if (!options->header && !layout->header_line)
        medea_run_repair(reader->run, "no_header", 1,
                         "line %zu looks like data, so the columns are called column1, column2 and "
                         "so on; --header %zu takes it for their names",
                         layout->first_line, layout->first_line);
    if (layout->title_count > 0)
        medea_run_repair(
            reader->run, "title", 1,
            "the table begins at line %zu, and the text above it was skipped; --header "
            "names another line",
            layout->header_line ? layout->header_line : layout->first_line);
    if (layout->units_line)
        medea_run_repair(reader->run, "units_row", 1,
                         "line %zu holds units or dashes, and was skipped", layout->units_line);
}

static medea_status start_table(csv_reader *reader, medea_error *err)
{
    medea_csv_layout *layout = &reader->layout;
    medea_status status = fill(reader, (size_t)PIECE_COUNT * PIECE_BYTES, err);
    const medea_field text = unread_lines(reader);
    if (status == MEDEA_OK && text.length == 0 && !reader->at_end)
        return medea_fail(err, MEDEA_ERR_DATA, "%s: line 1 is longer than the limit of %d MiB",
                          reader->input->name, PIECE_COUNT * PIECE_BYTES >> 20);
    if (status == MEDEA_OK)
        status = check_text(reader, text, err);
    if (status == MEDEA_OK)
        status = medea_csv_layout_find(reader->input, text, layout, err);
    if (status != MEDEA_OK)
        return status;
    describe_layout(reader);
    consume(reader, layout->first_byte);
    reader->line = layout->first_line;
    reader->table = medea_table_create("table", "");
    reader->drafts = calloc(layout->width, sizeof *reader->drafts);
    return reader->table && reader->drafts &&
                   medea_csv_add_columns(reader->table, layout, reader->run)
               ? MEDEA_OK
               : medea_fail_memory(err);
}

static void release_reader(csv_reader *reader)
{
    for (size_t i = 0; i < PIECE_COUNT; i++)
        medea_csv_piece_release(&reader->pieces[i]);
    for (size_t i = 0; reader->drafts && i < reader->layout.width; i++)
        free(reader->drafts[i].first_lines);
    free(reader->drafts);
    free(reader->oddities);
    medea_text_release(&reader->unread);
    medea_csv_layout_release(&reader->layout);
}

medea_status medea_csv_read_table(medea_input *input, medea_run *run, size_t least_width,
                                  medea_table **out, medea_error *err)
{
    csv_reader reader = {.input = input, .run = run, .line = 1};
    medea_status status = start_table(&reader, err);
    reader.layout.least_width = MEDEA_MIN(reader.layout.least_width, least_width);
    if (status == MEDEA_OK)
        status = read_rows(&reader, err);
    if (status == MEDEA_OK)
        status = drop_footer(&reader, err);
    if (status == MEDEA_OK)
        status = medea_csv_settle_types(reader.table, reader.drafts, &reader.layout, input,
                                        reader.run, err);
    if (status == MEDEA_OK)
        medea_csv_mark_columns(reader.table, &reader.layout, reader.run);
    release_reader(&reader);
    if (status == MEDEA_OK)
        *out = reader.table;
    else
        medea_table_destroy(reader.table);
    return status;
}

static medea_status read_csv(medea_input *input, medea_sink *sink, medea_error *err)
{
    medea_run *run;
    medea_table *table = NULL;
    medea_status status = sink->begin_run(sink, NULL, &run, err);
    if (status == MEDEA_OK)
        status = medea_csv_read_table(input, run, SIZE_MAX, &table, err);
    if (status == MEDEA_OK)
        status = sink->table(sink, MEDEA_TABLE_PLAIN, table, err);
    return status == MEDEA_OK ? sink->end_run(sink, err) : status;
}

static medea_match recognise_csv(const medea_input *input)
{
    const medea_read_options *options = input->options;
    const char *name = basename(input->path), *start = input->head + strspn(input->head, " \t\r\n");
    const bool named = strcasestr(name, ".csv") || strcasestr(name, ".tsv");
    if (input->is_folder || (medea_input_is_binary(input) && !(named && strchr(input->head, '\n'))))
        return MEDEA_MATCH_NONE;
    if (named || options->separator || options->header)
        return MEDEA_MATCH_WEAK;
    if (strchr("{[<", *start))
        return MEDEA_MATCH_NONE;
    medea_text text = {0};
    medea_text_format(&text, "%s\n", input->head);
    medea_csv_layout layout;
    const medea_status status = medea_csv_layout_find(
        input, (medea_field){medea_text_string(&text), text.failed ? 0 : text.length}, &layout,
        NULL);
    const bool is_table = status != MEDEA_OK || layout.is_regular;
    medea_csv_layout_release(&layout);
    medea_text_release(&text);
    return is_table ? MEDEA_MATCH_WEAK : MEDEA_MATCH_NONE;
}

const medea_format medea_csv_format = {.name = "csv",
                                       .description = "any table in CSV, TSV or columns of numbers",
                                       .recognise = recognise_csv,
                                       .read = read_csv};
