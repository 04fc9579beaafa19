/* iostat: a banner, then reports. Each has a time stamp under -t, the shares of the CPUs, and one
 * or more tables of devices. */
#include "ingest/series/sheet.h"
#include "ingest/series/sysstat.h"

enum { LINES_ABOVE = 50, BANNER_TO_REPORT = 2 };

typedef struct {
    medea_log log;
    medea_sysstat_header header;
    bool is_of_cpus;
    const char *host;
    const char *first_header; /* its coming again starts the next report */
    const char *device;       /* old versions put a long name on a line of its own */
    size_t banner_line, first_line;
    size_t report_count, untimed_count; /* since the banner; in all */
    double midnight, stamp, time, interval;
} iostat_reader;

static bool is_header(const medea_fields *words)
{
    const medea_field *names = words->items;
    const size_t first = words->count > 2 && medea_field_is(names[0], "Device|Device:");
    if (words->count < 3 || (!first && !medea_field_is(names[words->count - 1], "Device|Device:")))
        return words->count > 2 && medea_field_is(names[0], "avg-cpu:");
    return medea_field_is(names[first], "tps|r/s|w/s|d/s|f/s|rrqm/s|aqu-sz");
}

/* The first report covers the time since the machine started, unless -y left it out. That shows
 * only by one more empty line below the banner. A report that has none after it is kept. */
static void judge_first_report(iostat_reader *reader)
{
    medea_log *log = &reader->log;
    const char *head = log->input->head, *first = strstr(head, reader->first_header);
    if (reader->first_line == reader->banner_line + BANNER_TO_REPORT + 1 || !reader->banner_line)
        return;
    reader->header.is_since_boot = !first || strstr(first + 1, reader->first_header);
    medea_run_repair(log->run, "since_boot", 1,
                     "line %zu: the first report has averages since the machine started%s",
                     log->input->line_number,
                     reader->header.is_since_boot ? ", which count as missing" : "");
}

static void start_report(iostat_reader *reader)
{
    reader->header.is_since_boot = false;
    if (reader->report_count++ == 0)
        judge_first_report(reader);
    if (isnan(reader->stamp))
        medea_sheet_warn_untimed(&reader->log, "iostat -t prints them");
    reader->interval = reader->report_count > 1 && reader->stamp > reader->time
                           ? reader->stamp - reader->time
                           : NAN;
    reader->time = isnan(reader->stamp) ? (double)reader->untimed_count++ : reader->stamp;
    reader->stamp = NAN;
}

static medea_status read_header(iostat_reader *reader, medea_field line, medea_error *err)
{
    medea_log *log = &reader->log;
    const medea_fields *words = &log->fields;
    if (!reader->first_header)
        reader->first_header = medea_pool_text(&log->run->pool, line.text);
    if (strcmp(line.text, reader->first_header) == 0)
        start_report(reader);
    reader->is_of_cpus = medea_field_is(words->items[0], "avg-cpu:");
    return medea_sysstat_header_read(&reader->header, words->items + reader->is_of_cpus,
                                     words->count - reader->is_of_cpus, log, err);
}

static medea_status read_row(iostat_reader *reader, medea_error *err)
{
    medea_log *log = &reader->log;
    medea_sysstat_header *header = &reader->header;
    const size_t first = reader->device != NULL, count = log->fields.count + first;
    const medea_log_row when = {.time = reader->time,
                                .interval = reader->interval,
                                .host = reader->host,
                                .entity = reader->is_of_cpus ? "all" : reader->device};
    reader->device = NULL;
    if (count == 1 && header->columns->role == MEDEA_SYSSTAT_ENTITY && log->input->line_ended) {
        reader->device = medea_pool_text(&header->pool, medea_log_string(log->fields.items[0]));
        return MEDEA_OK;
    }
    if (count != header->count)
        return medea_input_fail(log->input, err, "%s, but the header has %zu",
                                medea_show_count(count, "value"), header->count);
    return medea_sysstat_row_read(header, first, count, log->fields.items, when, log, err);
}

/* Of the two readings of 03/04/24, the one nearer to the report before is taken. */
static bool read_stamp(iostat_reader *reader, medea_field line)
{
    medea_log *log = &reader->log;
    const double since = reader->report_count ? reader->time : NAN;
    const double near = isnan(since) ? reader->midnight : since;
    medea_date date;
    line = medea_field_trim(line);
    const char *blank = memrchr(line.text, ' ', line.length); /* before a zone such as IST */
    if (!memchr(line.text, ':', line.length) ||
        !(medea_parse_date(line, &date) ||
          (blank && blank[1] >= 'A' &&
           medea_parse_date(medea_field_between(line.text, blank), &date))))
        return false;
    const double local =
        fabs(date.day_first - near) < fabs(date.month_first - near) || isnan(date.month_first)
            ? date.day_first
            : date.month_first;
    reader->stamp = medea_log_instant(log, (medea_date){local, local, date.has_zone}, since);
    return true;
}

static medea_status read_line(medea_log *log, medea_field line, medea_error *err)
{
    iostat_reader *reader = (iostat_reader *)log;
    if (medea_sysstat_is_banner(line)) {
        reader->banner_line = log->input->line_number;
        reader->first_line = reader->report_count = reader->header.count = 0;
        reader->first_header = NULL;
        return medea_sysstat_banner_read(log, line, &reader->host, &reader->midnight, err);
    }
    reader->first_line = reader->first_line ? reader->first_line : log->input->line_number;
    const medea_status status = medea_log_split(log, line, ' ', err);
    if (status != MEDEA_OK || *line.text == '#' || read_stamp(reader, line))
        return status;
    if (is_header(&log->fields)) {
        reader->device = NULL;
        return read_header(reader, line, err);
    }
    return reader->header.count ? read_row(reader, err) : MEDEA_OK;
}

static medea_status read_iostat(medea_input *input, medea_sink *sink, medea_error *err)
{
    iostat_reader reader = {
        .log = {MEDEA_TABLE_SAMPLES, read_line, .noun = "sample below a header of iostat"},
        .midnight = NAN,
        .stamp = NAN};
    const medea_status status = medea_log_read(&reader.log, input, sink, err);
    medea_pool_release(&reader.header.pool);
    return status;
}

static bool names_columns(medea_field line, medea_fields *words)
{
    return medea_fields_split(words, line, ' ') && is_header(words);
}

static medea_match recognise_iostat(const medea_input *input)
{
    return medea_input_has_line(input, LINES_ABOVE, names_columns) ? MEDEA_MATCH_SURE
                                                                   : MEDEA_MATCH_NONE;
}

const medea_format medea_iostat_format = {.name = "iostat",
                                          .description = "iostat's samples of each disk",
                                          .recognise = recognise_iostat,
                                          .read = read_iostat};
