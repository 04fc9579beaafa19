/* vmstat of Linux, narrow or wide, and of the BSDs, Solaris and AIX. Time stamps are those of -t at
 * the end of a line, or ones that a script put at its start. */
#include "ingest/series/sheet.h"
#include <stdio.h>

typedef struct {
    medea_log log;
    medea_sheet sheet;
    const char *zone; /* named by the header of -t */
    bool is_local;    /* that is the log's own zone */
    size_t sample_count;
    double last_time;
} vmstat_reader;

/* Where "r b swpd" begins; the number of words if nowhere. */
static size_t find_names(const medea_fields *words)
{
    for (size_t i = 0; i + 2 < words->count; i++)
        if (words->items[i].length == 1 && medea_field_is(words->items[i], "r") &&
            medea_field_is(words->items[i + 1], "b|s") &&
            medea_field_is(words->items[i + 2], "swpd|w|avm"))
            return i;
    return words->count;
}

static const char *unit_of(medea_field name)
{
    return medea_field_is(name, "swpd|free|buff|cache|inact|active|avm|fre|swap") ? "KiB"
           : medea_field_is(name, "si|so|bi|bo")                                  ? "KiB/s"
           : medea_field_is(name, "in|int|cs")                                    ? "1/s"
           : medea_field_is(name, "us|sy|id|wa|st|gu|ec")                         ? "%"
                                                                                  : NULL;
}

/* Outside Linux, all between the free memory and the CPU's shares are rates, of which one is also
 * called sy. AIX counts memory in pages. */
static void describe_rates(medea_sheet *sheet)
{
    bool is_rate = false, is_aix = false;
    for (medea_sheet_column *column = sheet->columns; column < sheet->columns + sheet->count;
         column++) {
        const medea_field name = medea_field_of(column->metric);
        is_rate &= !medea_field_is(name, "us");
        is_aix |= medea_field_is(name, "cy");
        if (is_rate && medea_field_is(name, "sy|sys"))
            *column = (medea_sheet_column){.metric = "syscalls"};
        if (is_rate && !column->unit)
            *column =
                (medea_sheet_column){.metric = column->metric, .unit = "1/s", .is_rate = true};
        if (medea_field_is(name, "--"))
            column->metric = NULL;
        is_rate |= medea_field_is(name, "fre|free");
    }
    for (size_t i = 0; is_aix && i < sheet->count; i++)
        if (sheet->columns[i].unit && !sheet->columns[i].is_rate)
            sheet->columns[i].unit = "pages";
}

static medea_status read_names(vmstat_reader *reader, const medea_field *names, size_t count,
                               medea_error *err)
{
    const bool has_zone = !unit_of(names[count - 1]);
    const medea_status status = medea_sheet_start(&reader->sheet, count - has_zone, err);
    reader->zone = has_zone ? medea_sheet_keep(&reader->sheet, names[count - 1]) : "";
    for (size_t i = 0; i < reader->sheet.count; i++) {
        const char *unit = unit_of(names[i]);
        reader->sheet.columns[i] =
            (medea_sheet_column){.metric = medea_sheet_keep(&reader->sheet, names[i]),
                                 .unit = unit,
                                 .is_rate = unit && strcmp(unit, "KiB") != 0};
    }
    describe_rates(&reader->sheet);
    return status;
}

/* The BSDs write 812M and 3.1G. */
static medea_status read_value(medea_sheet_column *column, const medea_log *log, medea_field cell,
                               medea_error *err)
{
    static const char sizes[] = "BKMGT";
    const char *size = strchr(sizes, cell.text[cell.length - 1]);
    const bool is_size = size && column->unit && strcmp(column->unit, "KiB") == 0;
    cell.length -= is_size;
    const medea_status status = medea_sheet_set(column, log, cell, err);
    column->value = ldexp(column->value, is_size ? 10 * (int)(size - sizes - 1) : 0);
    return status;
}

/* The header names the zone only as it was at the start, so where it agrees with the log's zone,
 * that one is taken, with its clock changes. */
static double read_stamp(vmstat_reader *reader, const medea_field *words, size_t count)
{
    const medea_field stamp =
        medea_field_between(words->text, words[count - 1].text + words[count - 1].length);
    medea_log *log = &reader->log;
    char text[100];
    medea_date date, zoned;
    double seconds;
    if (!medea_parse_date(stamp, &date))
        return medea_parse_real(stamp.text, stamp.length, &seconds) && seconds > 1e9 &&
                       seconds < 4e9
                   ? seconds
                   : NAN;
    snprintf(text, sizeof text, "%.*s %s", MEDEA_QUOTE(stamp), reader->zone);
    if (!medea_parse_date(medea_field_of(text), &zoned))
        zoned = date;
    seconds = medea_date_seconds(zoned, log->order);
    if (reader->sample_count == 0)
        reader->is_local = medea_date_seconds(date, log->order) - seconds ==
                           medea_zone_offset(&log->zone, seconds);
    return medea_log_instant(log, reader->is_local ? date : zoned, reader->last_time);
}

static medea_status read_sample(vmstat_reader *reader, medea_error *err)
{
    medea_log *log = &reader->log;
    medea_sheet *sheet = &reader->sheet;
    const medea_field *cells = log->fields.items;
    size_t count = log->fields.count;
    double time = NAN;
    if (count > sheet->count) {
        const size_t extra = count - sheet->count;
        time = read_stamp(reader, *reader->zone ? cells + sheet->count : cells, extra);
        cells += *reader->zone ? 0 : extra;
        count -= isnan(time) ? 0 : extra;
    }
    medea_status status = medea_sheet_check_width(sheet, log, count, err);
    if (status == MEDEA_OK && isnan(time) && (*reader->zone || !isnan(reader->last_time)))
        status = medea_input_fail(log->input, err, "the time stamp is missing");
    for (size_t i = 0; status == MEDEA_OK && i < count; i++)
        status = read_value(&sheet->columns[i], log, cells[i], err);
    if (status != MEDEA_OK)
        return status;
    if (isnan(time))
        medea_sheet_warn_untimed(log, "vmstat -t prints them");
    const medea_log_row when = {.time = isnan(time) ? (double)reader->sample_count : time,
                                .interval =
                                    time > reader->last_time ? time - reader->last_time : NAN};
    medea_sheet_add(sheet, log, when, reader->sample_count++ == 0);
    reader->last_time = time;
    return MEDEA_OK;
}

static medea_status read_line(medea_log *log, medea_field line, medea_error *err)
{
    vmstat_reader *reader = (vmstat_reader *)log;
    const medea_status status = medea_log_split(log, line, ' ', err);
    if (status != MEDEA_OK || *line.text == '#' || strstr(line.text, "memory") ||
        strspn(line.text, "- ") == line.length)
        return status;
    const size_t first = find_names(&log->fields);
    if (first < log->fields.count)
        return read_names(reader, log->fields.items + first, log->fields.count - first, err);
    return reader->sheet.count ? read_sample(reader, err) : MEDEA_OK;
}

static medea_status read_vmstat(medea_input *input, medea_sink *sink, medea_error *err)
{
    vmstat_reader reader = {
        .log = {MEDEA_TABLE_SAMPLES, read_line, .noun = "sample below a header of vmstat"},
        .last_time = NAN};
    const medea_status status = medea_log_read(&reader.log, input, sink, err);
    medea_sheet_release(&reader.sheet);
    return status;
}

static bool names_columns(medea_field line, medea_fields *words)
{
    return medea_fields_split(words, line, ' ') && find_names(words) < words->count;
}

static medea_match recognise_vmstat(const medea_input *input)
{
    return medea_input_has_line(input, 10, names_columns) ? MEDEA_MATCH_SURE : MEDEA_MATCH_NONE;
}

const medea_format medea_vmstat_format = {.name = "vmstat",
                                          .description = "vmstat's samples of a whole machine",
                                          .recognise = recognise_vmstat,
                                          .read = read_vmstat};
