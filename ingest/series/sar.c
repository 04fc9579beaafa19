/* sar's text: a banner with the host and date, then sections whose lines begin with a time of day.
 * A header has the time at which its first interval began. */
#include "ingest/dates.h"
#include "ingest/series/sysstat.h"
#include <stdlib.h>

enum { DAY = 86400, CLOCK_CHANGE = 3600, MOST_SECTIONS = 256 };

typedef struct {
    medea_log log;
    medea_sysstat_header header;
    const char *host;
    double midnight;   /* of the banner's date */
    double first_time; /* below that banner; NaN before it is known */
    double time, interval;

    /* From a file, each section runs through the whole time again; live, they take turns. */
    medea_names sections;
    double section_times[MOST_SECTIONS];
    uint32_t section;
} sar_reader;

/* Linux 6.1.0 (node01) 03/01/24 _x86_64_ (2 CPU) */
static bool read_banner(medea_field line, medea_field *host, medea_field *date)
{
    const char *end = line.text + line.length, *open = memchr(line.text, '(', line.length);
    const char *close = open ? memchr(open, ')', (size_t)(end - open)) : NULL;
    if (!close || !medea_field_starts(line, "Linux "))
        return false;
    const char *machine = memchr(close, '_', (size_t)(end - close));
    *host = medea_field_between(open + 1, close);
    *date = medea_field_trim(medea_field_between(close + 1, machine ? machine : end));
    return true;
}

/* Chinese and Japanese put a character after each number of a time or date. `out` gets the numbers
 * with `mark` between them. */
static medea_field with_marks(medea_field text, char mark, medea_label *out)
{
    size_t length = 0, marks = 0;
    for (size_t i = 0; i < text.length && length < sizeof out->text; i++) {
        if (medea_is_digit(text.text[i]))
            out->text[length++] = text.text[i];
        else if ((unsigned char)text.text[i] < 0x80)
            return text;
        else if (i > 0 && medea_is_digit(text.text[i - 1]) && ++marks < 3)
            out->text[length++] = mark;
    }
    return marks == 3 ? (medea_field){out->text, length} : text;
}

static medea_status start_report(sar_reader *reader, medea_field host, medea_field text,
                                 medea_error *err)
{
    const medea_log *log = &reader->log;
    medea_date date = {0};
    medea_date_order order;
    const medea_status status = medea_date_order_asked(log->input->options, &order, err);
    medea_label buffer;
    if (!medea_parse_date(with_marks(text, '-', &buffer), &date))
        medea_run_repair(
            log->run, "no_date", 1,
            "line %zu: the date '%.*s' is not understood, so times count from midnight",
            log->input->line_number, MEDEA_QUOTE(text));
    reader->midnight = medea_date_seconds(date, order);
    if (isnan(reader->midnight) && order == MEDEA_ORDER_UNKNOWN) {
        reader->midnight = date.month_first;
        medea_run_repair(
            log->run, "date_order", 1,
            "line %zu: %.*s was read with the month first, as sar writes it by default; "
            "--dates day-first reads it the other way",
            log->input->line_number, MEDEA_QUOTE(text));
    }
    if (status == MEDEA_OK && isnan(reader->midnight))
        return medea_input_fail(log->input, err, "'%.*s' is not a date in the order of --dates",
                                MEDEA_QUOTE(text));
    reader->host = medea_pool_format(&log->run->pool, "%.*s", (int)host.length, host.text);
    reader->first_time = NAN;
    reader->header.count = 0;
    medea_names_release(&reader->sections);
    return status;
}

/* The first moment with that time of day that is not before `since`, or only by a clock change. */
static double next_moment(const sar_reader *reader, double time_of_day, double since)
{
    const double moment = reader->midnight + time_of_day;
    return isnan(since) ? moment : moment + DAY * ceil((since - CLOCK_CHANGE - moment) / DAY);
}

static medea_status read_header(sar_reader *reader, const medea_field *names, size_t count,
                                double time_of_day, medea_error *err)
{
    const medea_field last = names[MEDEA_MIN(count - 1, (size_t)1)];
    const size_t known = reader->sections.count;
    reader->section = medea_names_add(&reader->sections, names->text,
                                      (size_t)(last.text + last.length - names->text));
    if (reader->section >= MOST_SECTIONS)
        return medea_input_fail(reader->log.input, err,
                                "more kinds of section than the limit of %d", MOST_SECTIONS);
    reader->time = next_moment(reader, time_of_day,
                               reader->section < known ? reader->section_times[reader->section]
                                                       : reader->first_time);
    reader->section_times[reader->section] = reader->time;
    reader->first_time = isnan(reader->first_time) ? reader->time : reader->first_time;
    reader->interval = NAN;
    return medea_sysstat_header_read(&reader->header, names, count, &reader->log, err);
}

static medea_status read_row(sar_reader *reader, medea_field *cells, size_t count,
                             double time_of_day, medea_error *err)
{
    medea_sysstat_header *header = &reader->header;
    if (header->count == 0)
        return medea_input_fail(reader->log.input, err, "no header of sar comes before this line");
    if (header->is_inventory)
        return MEDEA_OK;
    const bool ends_in_name = header->columns[header->count - 1].role != MEDEA_SYSSTAT_METRIC;
    if (ends_in_name ? count < header->count : count != header->count)
        return medea_input_fail(reader->log.input, err, "%zu values, but the header has %zu", count,
                                header->count);
    cells[header->count - 1] = medea_field_between(cells[header->count - 1].text,
                                                   cells[count - 1].text + cells[count - 1].length);
    const double time = next_moment(reader, time_of_day, reader->time);
    if (time != reader->time)
        reader->interval = time > reader->time ? time - reader->time : NAN;
    reader->time = reader->section_times[reader->section] = time;
    const medea_sample when = {.time = time, .interval = reader->interval, .host = reader->host};
    return medea_sysstat_row_read(header, 0, header->count, cells, when, &reader->log, err);
}

/* Some locales name the zone after AM or PM. It is like IST or +0530. */
static bool is_zone(medea_field word)
{
    if (word.length < 3 || word.length > 5)
        return false;
    return *word.text == '+' || medea_field_is(word, "UTC") ||
           (word.text[word.length - 1] == 'T' && *word.text >= 'A' && *word.text <= 'Z' &&
            !medea_field_is(word, "BAT|MOUNT"));
}

/* How many of the words make up the time of day, with its AM or PM and its zone; or 0. */
static size_t read_time(const medea_fields *words, double *out)
{
    const medea_field *items = words->items;
    medea_label buffer;
    if (words->count == 0)
        return 0;
    const size_t used =
        words->count > 1 && items[1].length == 2 && medea_field_is(items[1], "AM|PM") ? 2 : 1;
    const medea_field time = used == 2 ? medea_field_between(items[0].text, items[1].text + 2)
                                       : with_marks(items[0], ':', &buffer);
    if (!medea_parse_time_of_day(time, out))
        return 0;
    return used + (used == 2 && words->count > 3 && is_zone(items[2]));
}

static bool has_number(const medea_field *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (medea_is_digit(*words[i].text) || *words[i].text == '-')
            return true;
    return false;
}

static medea_status read_line(medea_log *log, medea_field line, medea_error *err)
{
    sar_reader *reader = (sar_reader *)log;
    medea_field host, date;
    if (read_banner(line, &host, &date))
        return start_report(reader, host, date, err);
    const medea_status status = medea_log_split(log, line, ' ', err);
    if (status != MEDEA_OK)
        return status;
    double time_of_day;
    const size_t used = read_time(&log->fields, &time_of_day), count = log->fields.count - used;
    medea_field *words = log->fields.items + used;
    if (used == 0) { /* "Average:" in any language, a comment, or a title */
        const bool is_summary = medea_field_ends(words[0], ":") ||
                                medea_field_starts(words[0], "Average") ||
                                (count > 1 && medea_field_ends(words[1], ":"));
        if (!medea_is_digit(*words->text) &&
            (is_summary || *words->text == '#' || !reader->header.count))
            return MEDEA_OK;
    }
    if (used == 0 || count == 0)
        return medea_input_fail(log->input, err, "expected a time of day and values");
    if (medea_sysstat_note(log, medea_field_between(words->text, line.text + line.length)))
        return MEDEA_OK;
    return has_number(words, count) ? read_row(reader, words, count, time_of_day, err)
                                    : read_header(reader, words, count, time_of_day, err);
}

static medea_status read_sar(medea_input *input, medea_sink *sink, medea_error *err)
{
    sar_reader reader = {.log = {MEDEA_TABLE_SAMPLES, read_line, .noun = "sample"},
                         .first_time = NAN};
    const medea_status status = medea_log_read(&reader.log, input, sink, err);
    medea_pool_release(&reader.header.pool);
    medea_names_release(&reader.sections);
    return status;
}

/* iostat and pidstat print the same banner, but other lines below it. */
static medea_match recognise_sar(const medea_input *input)
{
    medea_field rest = {input->head, input->head_length}, line, host, date;
    medea_fields words = {0};
    bool has_banner = false, found = false;
    for (size_t i = 0; !found && i < 50 && medea_field_next_line(&rest, &line); i++) {
        double time_of_day;
        has_banner |= read_banner(line, &host, &date);
        const size_t used =
            medea_fields_split(&words, line, ' ') ? read_time(&words, &time_of_day) : 0;
        found =
            used > 0 && words.count > used + 1 &&
            !has_number(words.items + used, words.count - used) &&
            !medea_field_is(words.items[used], "UID|PID") &&
            (has_banner || medea_field_is(words.items[used], "CPU|kbmemfree|IFACE|DEV|runq-sz"));
    }
    free(words.items);
    return !found ? MEDEA_MATCH_NONE : has_banner ? MEDEA_MATCH_SURE : MEDEA_MATCH_LIKELY;
}

const medea_format medea_sar_format = {.name = "sar",
                                       .description = "sysstat's report, as sar prints it",
                                       .recognise = recognise_sar,
                                       .read = read_sar};
