/* Slurm's sacct, parsable or in fixed widths. Nothing is quoted, so a name can hold the separator
 * or a line break: a line is taken apart only in a way that makes sense of every typed column. */
#include "base/text.h"
#include "ingest/csv/record.h"
#include "ingest/sacct/jobs.h"
#include <stdlib.h>

enum { MOST_COLUMNS = 512, MOST_LINES = 1000, LINES_ABOVE = 10 };

typedef struct {
    char separator; /* ' ' for fixed widths */
    size_t count;   /* without the empty one that sacct -p adds */
    bool ends_with_separator, is_quoted;
    const medea_sacct_column *columns[MOST_COLUMNS];
    size_t starts[MOST_COLUMNS], ends[MOST_COLUMNS];
} sacct_header;

typedef struct {
    medea_log log;
    sacct_header header;
    const char *header_line;
    bool awaits_rule;
    medea_csv_record quoted; /* for a file that went through a spreadsheet */
    medea_text joined;       /* the lines so far of a record that has a line break */
    size_t joined_line;
    medea_sacct_jobs jobs;
} sacct_reader;

typedef struct {
    medea_sacct_record record;
    const char *expected; /* NULL if all is well */
    medea_field value;
    size_t column;
} sacct_reading;

static bool has_item(const sacct_header *header, medea_sacct_item item)
{
    for (size_t i = 0; i < header->count; i++)
        if (medea_sacct_column_item(header->columns[i]) == item)
            return true;
    return false;
}

/* Whether most of the line's names are sacct's. With separators that any table may have, nearly all
 * must be, and the id among them. */
static bool read_header(medea_field line, medea_fields *names, sacct_header *header)
{
    header->separator = ' ';
    for (const char *mark = ",;\t|"; *mark; mark++)
        if (memchr(line.text, *mark, line.length))
            header->separator = *mark;
    if (!medea_fields_split(names, line, header->separator) || names->count > MOST_COLUMNS)
        return false;
    const size_t all = names->count;
    medea_fields_trim(names, 0);
    header->count = names->count;
    header->ends_with_separator = names->count < all;
    header->is_quoted = header->separator != '|' || medea_field_starts(line, "\"");
    size_t known = 0;
    for (size_t i = 0; i < names->count; i++) {
        header->columns[i] =
            medea_sacct_column_find(medea_field_unquote(names->items[i]), header->separator == ' ');
        known += header->columns[i] != NULL;
    }
    if (header->separator == '|' || header->separator == ' ')
        return known > 1 && 3 * known >= 2 * header->count;
    return known > 2 && 8 * known >= 7 * header->count && has_item(header, MEDEA_SACCT_ID);
}

static bool is_rule(medea_field line)
{
    for (size_t i = 0; i < line.length; i++)
        if (line.text[i] != '-' && line.text[i] != ' ')
            return false;
    return line.length > 0;
}

static medea_status read_rule(sacct_reader *reader, medea_field line, medea_error *err)
{
    sacct_header *header = &reader->header;
    const medea_fields *dashes = &reader->log.fields;
    const medea_status status = medea_log_split(&reader->log, line, ' ', err);
    if (status != MEDEA_OK)
        return status;
    if (!is_rule(line) || dashes->count != header->count)
        return medea_input_fail(reader->log.input, err,
                                "expected dashes below each of sacct's names");
    for (size_t i = 0; i < header->count; i++) {
        header->starts[i] = (size_t)(dashes->items[i].text - line.text);
        header->ends[i] = header->starts[i] + dashes->items[i].length;
    }
    reader->awaits_rule = false;
    return MEDEA_OK;
}

static void read_value(const sacct_reader *reader, size_t column, medea_field value,
                       sacct_reading *reading)
{
    const char *expected = medea_sacct_read(reader->header.columns[column], value,
                                            reader->log.order, &reading->record);
    if (expected && !reading->expected) {
        reading->expected = expected;
        reading->value = value;
        reading->column = column;
    }
}

static medea_status accept(sacct_reader *reader, sacct_reading *reading, medea_error *err)
{
    if (reading->expected)
        return medea_input_fail(reader->log.input, err, "'%.*s' in column %zu is not %s",
                                MEDEA_QUOTE(reading->value), reading->column + 1,
                                reading->expected);
    return medea_sacct_jobs_add(&reader->jobs, &reading->record, &reader->log)
               ? MEDEA_OK
               : medea_fail_memory(err);
}

/* sacct ends a value that does not fit with '+'. A cut number is unknown; a cut word is kept. */
static medea_field repair_cut(sacct_reader *reader, size_t column, medea_field value,
                              medea_sacct_record *record)
{
    const medea_sacct_item item = medea_sacct_column_item(reader->header.columns[column]);
    const bool is_step = item == MEDEA_SACCT_ID && memchr(value.text, '.', value.length);
    record->id_is_cut |= item == MEDEA_SACCT_ID && !is_step;
    if (item != MEDEA_SACCT_ID && item != MEDEA_SACCT_UNUSED && item != MEDEA_SACCT_STATE &&
        item != MEDEA_SACCT_NODE_LIST && !medea_field_starts(value, "Partition"))
        medea_run_repair(reader->log.run, item < MEDEA_SACCT_ID ? "cut_number" : "cut_text", 1,
                         "line %zu: sacct cut '%.*s' short%s; sacct -P prints whole values",
                         reader->log.input->line_number, MEDEA_QUOTE(value),
                         item < MEDEA_SACCT_ID ? ", so it counts as unknown" : "");
    return item < MEDEA_SACCT_ID ? medea_field_of("") : value;
}

static medea_status read_fixed(sacct_reader *reader, medea_field line, medea_error *err)
{
    const sacct_header *header = &reader->header;
    const medea_input *input = reader->log.input;
    const size_t width = header->ends[header->count - 1];
    sacct_reading reading = {0};
    medea_sacct_record_clear(&reading.record);
    if (!input->line_ended && line.length < width)
        return medea_input_fail(input, err, "the line is incomplete");
    for (size_t i = 0; i < header->count; i++) {
        const size_t start = MEDEA_MIN(header->starts[i], line.length);
        const size_t end = MEDEA_MIN(header->ends[i], line.length);
        if (end < line.length && line.text[end] != ' ')
            return medea_input_fail(input, err, "column %zu does not end where its dashes do",
                                    i + 1);
        medea_field value = medea_field_trim((medea_field){line.text + start, end - start});
        if (value.length > 0 && value.length == header->ends[i] - header->starts[i] &&
            line.text[end - 1] == '+')
            value = repair_cut(reader, i, value, &reading.record);
        read_value(reader, i, value, &reading);
    }
    return accept(reader, &reading, err);
}

/* Reads the fields with all those too many taken as part of column `wide`. */
static void read_fields(const sacct_reader *reader, const medea_fields *fields, size_t wide,
                        sacct_reading *reading)
{
    const size_t surplus = fields->count - reader->header.count;
    reading->expected = NULL;
    medea_sacct_record_clear(&reading->record);
    for (size_t i = 0; i < reader->header.count; i++) {
        const medea_field last = fields->items[i + (i >= wide ? surplus : 0)];
        read_value(reader, i,
                   i == wide ? medea_field_between(fields->items[i].text, last.text + last.length)
                             : last,
                   reading);
    }
}

static bool agree(medea_sacct_record *a, medea_sacct_record *b)
{
    for (size_t i = 0; i < MEDEA_SACCT_NUMBER_COUNT; i++)
        if (a->numbers[i] != b->numbers[i] && !(isnan(a->numbers[i]) && isnan(b->numbers[i])))
            return false;
    for (medea_sacct_item item = MEDEA_SACCT_ID; item < MEDEA_SACCT_UNUSED; item++)
        if (item != MEDEA_SACCT_NAME &&
            !medea_field_equal(*medea_sacct_text(a, item), *medea_sacct_text(b, item)))
            return false;
    return true;
}

static medea_status fail_width(const sacct_reader *reader, size_t count, medea_error *err)
{
    return medea_input_fail(reader->log.input, err, "%zu field%s, but the header has %zu", count,
                            medea_plural(count), reader->header.count);
}

static medea_status read_crowded(sacct_reader *reader, const medea_fields *fields, medea_error *err)
{
    sacct_reading found = {.expected = ""}, other;
    for (size_t i = 0; i < reader->header.count; i++) {
        if (!medea_sacct_is_free_text(reader->header.columns[i]))
            continue;
        read_fields(reader, fields, i, &other);
        if (!other.expected && !found.expected && !agree(&found.record, &other.record))
            return medea_input_fail(reader->log.input, err,
                                    "one of several texts holds the separator, and it is not clear "
                                    "which; run sacct with another --delimiter");
        if (found.expected && !other.expected)
            found = other;
    }
    return found.expected ? fail_width(reader, fields->count, err) : accept(reader, &found, err);
}

static medea_status split(sacct_reader *reader, medea_field line, const medea_fields **out,
                          medea_error *err)
{
    const sacct_header *header = &reader->header;
    medea_fields *fields = &reader->log.fields;
    if (header->is_quoted && memchr(line.text, '"', line.length) && !reader->joined.length) {
        ((char *)line.text)[line.length++] = '\n';
        reader->quoted.separator = header->separator;
        fields = &reader->quoted.fields;
        if (medea_csv_record_read(&reader->quoted, &line) != MEDEA_CSV_RECORD)
            return medea_input_fail(reader->log.input, err, "a quote opens and is not closed");
    } else if (!medea_fields_split(fields, line, header->separator)) {
        return medea_fail_memory(err);
    }
    const bool closed =
        fields->items[fields->count - 1].length == 0 && fields->count > header->count;
    fields->count -= header->ends_with_separator && closed;
    if (header->separator != '|')
        medea_fields_trim(fields, header->count);
    *out = fields;
    return MEDEA_OK;
}

static bool may_break_after(const sacct_header *header, size_t field_count)
{
    for (size_t i = 0; i < field_count; i++)
        if (medea_sacct_is_free_text(header->columns[i]))
            return true;
    return false;
}

static medea_status fail_unfinished(sacct_reader *reader, medea_error *err)
{
    reader->log.input->line_number = reader->joined_line;
    return medea_input_fail(reader->log.input, err, "fewer fields than the %zu of the header",
                            reader->header.count);
}

/* A record waits for the rest of a text, unless the next line is a whole record itself. */
static medea_status join(sacct_reader *reader, medea_field *line, const medea_fields **fields,
                         medea_error *err)
{
    sacct_reading alone = {.expected = ""};
    if ((*fields)->count == reader->header.count &&
        !medea_sacct_is_free_text(reader->header.columns[0]))
        read_fields(reader, *fields, 0, &alone);
    if (!alone.expected || reader->log.input->line_number - reader->joined_line > MOST_LINES)
        return fail_unfinished(reader, err);
    medea_text_add(&reader->joined, "\n");
    medea_text_add_bytes(&reader->joined, line->text, line->length);
    *line = (medea_field){medea_text_string(&reader->joined), reader->joined.length};
    return reader->joined.failed ? medea_fail_memory(err) : split(reader, *line, fields, err);
}

/* After a line break in the last column, the record was already whole. */
static bool continues_last_column(sacct_reader *reader, const medea_fields *fields)
{
    const sacct_header *header = &reader->header;
    sacct_reading reading = {0};
    medea_sacct_record_clear(&reading.record);
    read_value(reader, 0, fields->items[0], &reading);
    if (!medea_sacct_is_free_text(header->columns[header->count - 1]) || reader->jobs.count == 0 ||
        !reading.expected)
        return false;
    medea_run_repair(reader->log.run, "line_break", 1,
                     "line %zu was taken for the rest of the text above it, and skipped",
                     reader->log.input->line_number);
    return true;
}

static medea_status read_parsable(sacct_reader *reader, medea_field line, medea_error *err)
{
    const medea_fields *fields;
    const bool waiting = reader->joined.length > 0;
    medea_status status = split(reader, line, &fields, err);
    if (status == MEDEA_OK && waiting)
        status = join(reader, &line, &fields, err);
    if (status != MEDEA_OK)
        return status;
    if (fields->count < reader->header.count) {
        if (waiting || continues_last_column(reader, fields))
            return MEDEA_OK;
        if (!may_break_after(&reader->header, fields->count))
            return fail_width(reader, fields->count, err);
        reader->joined_line = reader->log.input->line_number;
        medea_text_add_bytes(&reader->joined, line.text, line.length);
        return MEDEA_OK;
    }
    sacct_reading reading;
    if (fields->count > reader->header.count) {
        status = read_crowded(reader, fields, err);
    } else {
        read_fields(reader, fields, 0, &reading);
        status = accept(reader, &reading, err);
    }
    medea_text_clear(&reader->joined);
    return status;
}

static medea_status start_section(sacct_reader *reader, medea_field line, medea_error *err)
{
    medea_log *log = &reader->log;
    const sacct_header *header = &reader->header;
    if (!read_header(line, &log->fields, &reader->header))
        return log->input->line_number < LINES_ABOVE
                   ? MEDEA_OK
                   : medea_input_fail(log->input, err,
                                      "no header of sacct so far; run it without -n");
    reader->header_line = medea_pool_text(&log->run->pool, line.text);
    reader->awaits_rule = header->separator == ' ';
    reader->jobs.has_ids = has_item(header, MEDEA_SACCT_ID);
    reader->jobs.has_owners =
        has_item(header, MEDEA_SACCT_USER) || has_item(header, MEDEA_SACCT_PARTITION);
    if (!reader->jobs.has_ids)
        medea_run_repair(
            log->run, "no_job_id", 1,
            "without JobID, steps may be counted as jobs; ask sacct for it, or use -X");
    return MEDEA_OK;
}

static medea_status read_line(medea_log *log, medea_field line, medea_error *err)
{
    sacct_reader *reader = (sacct_reader *)log;
    if (!reader->header_line)
        return start_section(reader, line, err);
    if (strcmp(line.text, reader->header_line) == 0) {
        reader->awaits_rule = reader->header.separator == ' ';
        return MEDEA_OK;
    }
    if (reader->awaits_rule)
        return read_rule(reader, line, err);
    if (*line.text == reader->header.separator && *line.text != ' ' &&
        strspn(line.text, "|,;\t") == line.length && !reader->joined.length)
        return MEDEA_OK;
    return reader->header.separator == ' ' ? read_fixed(reader, line, err)
                                           : read_parsable(reader, line, err);
}

static medea_status finish(medea_log *log, medea_error *err)
{
    sacct_reader *reader = (sacct_reader *)log;
    if (!reader->header_line)
        return medea_fail(err, MEDEA_ERR_DATA, "%s has no header of sacct; run it without -n",
                          log->input->name);
    if (reader->joined.length > 0)
        medea_run_repair(log->run, "cut_off", 1,
                         "line %zu: the last record is cut off and was dropped",
                         reader->joined_line);
    medea_sacct_jobs_write(&reader->jobs, log);
    return MEDEA_OK;
}

static medea_status read_sacct(medea_input *input, medea_sink *sink, medea_error *err)
{
    sacct_reader reader = {
        .log = {MEDEA_TABLE_JOBS, read_line, finish, .noun = "job", .keeps_styles = true}};
    const medea_status status = medea_log_read(&reader.log, input, sink, err);
    medea_csv_record_release(&reader.quoted);
    medea_text_release(&reader.joined);
    medea_sacct_jobs_release(&reader.jobs);
    return status;
}

/* Other tables have columns called Start or User too, but other values in them. */
static bool has_sacct_values(const sacct_header *header, medea_field line, medea_fields *fields)
{
    if (header->separator == ' ')
        return is_rule(line);
    if ((header->separator == '|' && has_item(header, MEDEA_SACCT_ID)) ||
        !medea_fields_split(fields, line, header->separator) ||
        fields->count != header->count + header->ends_with_separator)
        return true;
    medea_sacct_record record;
    medea_sacct_record_clear(&record);
    for (size_t i = 0; i < header->count; i++) {
        const medea_field value = medea_field_unquote(fields->items[i]);
        if (medea_sacct_read(header->columns[i], value, MEDEA_DAY_FIRST, &record) &&
            medea_sacct_read(header->columns[i], value, MEDEA_MONTH_FIRST, &record))
            return false;
    }
    return true;
}

static medea_match recognise_sacct(const medea_input *input)
{
    medea_field rest = {input->head, input->head_length}, line;
    medea_fields names = {0};
    sacct_header header;
    bool found = false;
    for (size_t i = 0; !found && i < LINES_ABOVE && medea_field_next_line(&rest, &line); i++)
        found = read_header(line, &names, &header);
    found =
        found && (!medea_field_next_line(&rest, &line) || has_sacct_values(&header, line, &names));
    free(names.items);
    return found ? MEDEA_MATCH_LIKELY : MEDEA_MATCH_NONE;
}

const medea_format medea_sacct_format = {.name = "sacct",
                                         .description = "Slurm's job accounting",
                                         .recognise = recognise_sacct,
                                         .read = read_sacct};
