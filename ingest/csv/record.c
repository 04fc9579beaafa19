#include "ingest/csv/record.h"
#include <stdlib.h>

/* Only the lengths are kept here, since the text may still move. */
static void take_field(void *text, size_t length, void *context)
{
    medea_csv_record *record = context;
    if (!text && record->separator == ' ')
        return;
    if (text)
        medea_text_add_bytes(&record->unquoted, text, length);
    record->failed |= !medea_fields_add(&record->fields, (medea_field){NULL, length});
}

static void end_record(int terminator, void *context)
{
    (void)terminator;
    ((medea_csv_record *)context)->ended = true;
}

static medea_csv_outcome parse_quoted(medea_csv_record *record, medea_field *rest, bool strict)
{
    struct csv_parser *parser = &record->parser;
    if (!parser->realloc_func && csv_init(parser, 0) != 0)
        return MEDEA_CSV_NO_MEMORY;
    csv_set_opts(parser, 0);
    csv_fini(parser, NULL, NULL, NULL);
    csv_set_opts(parser, CSV_EMPTY_IS_NULL | (strict ? CSV_STRICT : 0));
    csv_set_delim(parser, record->separator == '\n' ? '\0' : (unsigned char)record->separator);
    csv_set_blk_size(parser, 64 * 1024);
    medea_text_clear(&record->unquoted);
    record->fields.count = record->line_count = 0;
    record->ended = false;
    medea_field line;
    while (!record->ended && medea_field_next_line(rest, &line)) {
        const size_t length = (size_t)(rest->text - line.text);
        if (csv_parse(parser, line.text, length, take_field, end_record, record) != length)
            return csv_error(parser) == CSV_EPARSE ? MEDEA_CSV_BAD_QUOTES : MEDEA_CSV_NO_MEMORY;
        record->line_count++;
    }
    if (record->failed || record->unquoted.failed)
        return MEDEA_CSV_NO_MEMORY;
    const char *text = medea_text_string(&record->unquoted);
    for (size_t i = 0; i < record->fields.count; text += record->fields.items[i++].length)
        record->fields.items[i].text = text;
    return record->ended ? MEDEA_CSV_RECORD : MEDEA_CSV_UNCLOSED;
}

/* A stray quote, as in 5" disk, is forgiven only within one line, where it cannot swallow rows. */
static medea_csv_outcome read_quoted(medea_csv_record *record, medea_field *rest)
{
    medea_field after = *rest, line;
    record->quoted = true;
    const medea_csv_outcome outcome = parse_quoted(record, &after, true);
    if (outcome == MEDEA_CSV_RECORD)
        *rest = after;
    if (outcome != MEDEA_CSV_BAD_QUOTES)
        return outcome;
    medea_field_next_line(rest, &line);
    medea_field whole_line = medea_field_between(line.text, rest->text);
    if (parse_quoted(record, &whole_line, false) == MEDEA_CSV_RECORD)
        return MEDEA_CSV_RECORD;
    record->line_count = 1;
    record->fields.count = 0;
    return medea_fields_add(&record->fields, line) ? MEDEA_CSV_BAD_QUOTES : MEDEA_CSV_NO_MEMORY;
}

static medea_csv_outcome read_words(medea_csv_record *record, medea_field *rest)
{
    medea_field after = *rest, line;
    medea_field_next_line(&after, &line);
    if (memchr(line.text, '"', line.length))
        return read_quoted(record, rest);
    *rest = after;
    return medea_fields_split(&record->fields, line, ' ') ? MEDEA_CSV_RECORD : MEDEA_CSV_NO_MEMORY;
}

medea_csv_outcome medea_csv_record_read(medea_csv_record *record, medea_field *rest)
{
    const char separator = record->separator, *at = rest->text, *end = at + rest->length;
    record->fields.count = 0;
    record->line_count = 1;
    record->quoted = false;
    if (separator == ' ')
        return read_words(record, rest);
    for (;; at++) {
        const char *start = at;
        while (*at != separator && ((unsigned char)*at > '\r' || (*at != '\n' && *at != '\r')))
            at++;
        const medea_field field = medea_field_trim(medea_field_between(start, at));
        if (field.length > 0 && *field.text == '"')
            return read_quoted(record, rest);
        if (!medea_fields_add(&record->fields, field))
            return MEDEA_CSV_NO_MEMORY;
        if (*at == '\n' || *at == '\r')
            break;
    }
    at += *at == '\r' && at + 1 < end && at[1] == '\n';
    *rest = medea_field_between(at + 1, end);
    return MEDEA_CSV_RECORD;
}

void medea_csv_record_release(medea_csv_record *record)
{
    csv_free(&record->parser);
    medea_text_release(&record->unquoted);
    free(record->fields.items);
}
