/* The CSV of dstat, pcp-dstat and dool: a preamble, a line of groups, a line of names, and samples.
 * A further run appends all of that again. The group becomes the entity. */
#include "ingest/dates.h"
#include "ingest/series/sheet.h"
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { DAY = 86400, HALF_YEAR = 183 * DAY };

typedef enum { IN_PREAMBLE, AFTER_GROUPS, IN_SAMPLES } dstat_stage;

typedef struct {
    medea_log log;
    medea_sheet sheet;
    dstat_stage stage;
    char separator;
    const char *host;
    double started;     /* by the preamble's date */
    double zone_offset; /* the same; NaN unless it names a zone other than the log's */
    size_t epoch_column, clock_column; /* from 1; 0 for none */
    size_t sample_count, untimed_count;
    double last_time;
} dstat_reader;

static bool is_title(medea_field line)
{
    const char *mark = memmem(line.text, MEDEA_MIN(line.length, (size_t)60), " CSV ", 5);
    const size_t quote = medea_field_starts(line, "\"");
    line = (medea_field){line.text + quote, line.length - quote};
    return mark && (medea_field_starts(line, "dstat ") || medea_field_starts(line, "pcp-dstat ") ||
                    medea_field_starts(line, "dool "));
}

/* The value after `label`. The preamble's quotes are not always balanced, so this is no CSV. */
static medea_field labelled(medea_field line, const char *label)
{
    const char *at = strstr(line.text, label);
    if (!at)
        return medea_field_of("");
    at += strlen(label);
    at += strspn(at, "\",;\t ");
    return (medea_field){at, strcspn(at, "\",;\t")};
}

static bool read_preamble(dstat_reader *reader, medea_field line)
{
    const medea_field start = {line.text + (*line.text == '"'), line.length - (*line.text == '"')};
    if (!medea_field_starts(start, "Author:") && !medea_field_starts(start, "Host:") &&
        !medea_field_starts(start, "Cmdline:"))
        return false;
    const medea_field host = labelled(line, "Host:"), stamp = labelled(line, "Date:");
    const char *zone = memrchr(stamp.text, ' ', stamp.length);
    medea_date local, exact;
    if (host.length > 0)
        reader->host =
            medea_pool_format(&reader->log.run->pool, "%.*s", (int)host.length, host.text);
    if (zone && medea_parse_date(medea_field_between(stamp.text, zone), &local)) {
        const double as_local = medea_zone_instant(&reader->log.zone, local.day_first, NAN);
        reader->started = medea_parse_date(stamp, &exact) ? exact.day_first : as_local;
        reader->zone_offset = reader->started == as_local ? NAN : local.day_first - reader->started;
    }
    reader->separator = (char)(strchr(line.text, '\t')   ? '\t'
                               : strstr(line.text, ";;") ? ';'
                                                         : ',');
    return true;
}

static medea_status read_groups(dstat_reader *reader, medea_error *err)
{
    medea_sheet *sheet = &reader->sheet;
    const medea_fields *groups = &sheet->record.fields;
    const medea_status status = medea_sheet_start(sheet, groups->count, err);
    for (size_t i = 0; i < sheet->count; i++)
        sheet->columns[i].entity = groups->items[i].length > 0 || i == 0
                                       ? medea_sheet_keep(sheet, groups->items[i])
                                       : sheet->columns[i - 1].entity;
    reader->stage = AFTER_GROUPS;
    return status;
}

static void describe(medea_sheet_column *column, medea_field group, medea_field name)
{
    const bool is_cpu = medea_field_ends(group, "usage") && !medea_field_starts(group, "mem") &&
                        !medea_field_starts(group, "advanced");
    const bool is_flow = medea_field_starts(group, "dsk") || medea_field_starts(group, "net/");
    column->unit = is_cpu ? "%" : NULL;
    column->is_rate = is_cpu || is_flow || medea_field_starts(group, "io/") ||
                      medea_field_is(name, "new") ||
                      medea_field_is(group, "paging|system|interrupts|virtual memory");
    if (is_flow && medea_field_is(name, "read|writ|recv|send"))
        column->unit = "bytes/s";
    /* Plugins such as --top-cpu print the names of processes. */
    if (medea_field_starts(group, "most ") || medea_field_starts(group, "highest ") ||
        name.length == 0)
        column->metric = NULL;
}

static medea_status read_names(dstat_reader *reader, medea_error *err)
{
    medea_sheet *sheet = &reader->sheet;
    medea_fields *names = &sheet->record.fields;
    medea_fields_trim(names, 0);
    medea_sheet_column *columns = medea_pool_take(&sheet->pool, names->count, sizeof *columns);
    if (!columns || sheet->count == 0)
        return medea_fail_memory(err);
    reader->epoch_column = reader->clock_column = reader->sample_count = 0;
    for (size_t i = 0; i < names->count; i++) {
        medea_field name = medea_field_trim(names->items[i]);
        const char *colon = memrchr(name.text, ':', name.length);
        columns[i].entity = colon ? medea_sheet_keep(sheet, medea_field_between(name.text, colon))
                                  : sheet->columns[MEDEA_MIN(i, sheet->count - 1)].entity;
        name = colon ? medea_field_between(colon + 1, name.text + name.length) : name;
        if (medea_field_is(name, "epoch")) {
            reader->epoch_column = i + 1;
        } else if (medea_field_is(name, "time|date/time")) {
            reader->clock_column = i + 1;
        } else {
            columns[i].metric = medea_sheet_keep(sheet, name);
            describe(&columns[i], medea_field_of(columns[i].entity ? columns[i].entity : ""), name);
        }
    }
    sheet->columns = columns;
    sheet->count = names->count;
    reader->stage = IN_SAMPLES;
    reader->last_time = NAN;
    return MEDEA_OK;
}

static double instant_of(dstat_reader *reader, medea_date date)
{
    return date.has_zone || isnan(reader->zone_offset)
               ? medea_log_instant(&reader->log, date, reader->last_time)
               : medea_date_seconds(date, reader->log.order) - reader->zone_offset;
}

/* "09-12 15:12:54" or "Dec-09 15:12:54" has no year: it is that of the sample before, or the next.
 */
static double read_clock(dstat_reader *reader, medea_field cell)
{
    const double since = isnan(reader->last_time) ? reader->started : reader->last_time;
    const time_t local = (time_t)(since - DAY);
    const char *blank = memchr(cell.text, ' ', cell.length);
    struct tm parts;
    medea_date date;
    if (medea_parse_date(cell, &date))
        return instant_of(reader, date);
    if (!blank || cell.length > 40 || !gmtime_r(&local, &parts))
        return NAN;
    for (int year = parts.tm_year + 1900; year <= parts.tm_year + 1901; year++) {
        char stamp[64];
        snprintf(stamp, sizeof stamp, "%.*s-%d%.*s", (int)(blank - cell.text), cell.text, year,
                 (int)(cell.text + cell.length - blank), blank);
        if (medea_parse_date(medea_field_of(stamp), &date) && date.day_first > since - HALF_YEAR)
            return instant_of(reader, (medea_date){date.day_first, date.day_first, false});
    }
    return NAN;
}

static medea_status read_time(dstat_reader *reader, const medea_field *cells, medea_log_row *when,
                              medea_error *err)
{
    const size_t column = reader->epoch_column ? reader->epoch_column : reader->clock_column;
    when->time = when->interval = NAN;
    if (column == 0) {
        medea_sheet_warn_untimed(&reader->log, "dstat --epoch prints them");
        when->time = (double)reader->untimed_count++;
        return MEDEA_OK;
    }
    if (reader->epoch_column)
        medea_field_number(cells[column - 1], &when->time);
    else
        when->time = read_clock(reader, cells[column - 1]);
    if (!(fabs(when->time) < 1e13))
        return medea_input_fail(reader->log.input, err, "'%.*s' is not a time",
                                MEDEA_QUOTE(cells[column - 1]));
    if (when->time > reader->last_time)
        when->interval = when->time - reader->last_time;
    reader->last_time = when->time;
    return MEDEA_OK;
}

static medea_status read_sample(dstat_reader *reader, medea_error *err)
{
    medea_sheet *sheet = &reader->sheet;
    medea_fields *cells = &sheet->record.fields;
    medea_log_row when = {.host = reader->host};
    medea_fields_trim(cells, sheet->count);
    medea_status status = medea_sheet_check_width(sheet, &reader->log, cells->count, err);
    for (size_t i = 0; status == MEDEA_OK && i < sheet->count; i++)
        status = medea_sheet_set(&sheet->columns[i], &reader->log, cells->items[i], err);
    if (status == MEDEA_OK)
        status = read_time(reader, cells->items, &when, err);
    if (status == MEDEA_OK)
        medea_sheet_add(sheet, &reader->log, when, reader->sample_count++ == 0);
    return status;
}

static medea_status read_line(medea_log *log, medea_field line, medea_error *err)
{
    dstat_reader *reader = (dstat_reader *)log;
    if (!medea_is_digit(*line.text) && is_title(line)) {
        reader->stage = IN_PREAMBLE;
        reader->separator = ',';
        return MEDEA_OK;
    }
    if (!reader->separator || *line.text == '#' || strspn(line.text, ",;\t \"") == line.length ||
        (reader->stage == IN_PREAMBLE && read_preamble(reader, line)))
        return MEDEA_OK;
    const medea_status status =
        medea_sheet_split(&reader->sheet, log, line, reader->separator, err);
    if (status != MEDEA_OK)
        return status;
    return reader->stage == IN_PREAMBLE    ? read_groups(reader, err)
           : reader->stage == AFTER_GROUPS ? read_names(reader, err)
                                           : read_sample(reader, err);
}

static medea_status read_dstat(medea_input *input, medea_sink *sink, medea_error *err)
{
    dstat_reader reader = {
        .log = {MEDEA_TABLE_SAMPLES, read_line, .noun = "sample below a header of dstat"},
        .zone_offset = NAN};
    const medea_status status = medea_log_read(&reader.log, input, sink, err);
    medea_sheet_release(&reader.sheet);
    return status;
}

static medea_match recognise_dstat(const medea_input *input)
{
    medea_field rest = {input->head, input->head_length}, line;
    for (size_t i = 0; i < 5 && medea_field_next_line(&rest, &line); i++)
        if (is_title(line))
            return MEDEA_MATCH_SURE;
    return MEDEA_MATCH_NONE;
}

const medea_format medea_dstat_format = {.name = "dstat",
                                         .description = "the CSV of dstat, pcp-dstat or dool",
                                         .recognise = recognise_dstat,
                                         .read = read_dstat};
