/* The text of sar, mpstat and pidstat: a banner with the host and date, then sections whose lines
 * begin with a time of day. A header has the time at which its first interval began, except under
 * pidstat -h. */
#include "ingest/series/idle_tasks.h"
#include <stdlib.h>

enum { DAY = 86400, CLOCK_CHANGE = 3600, MOST_SECTIONS = 256, LINES_ABOVE = 50 };

/* A line's time: one of the day, a Unix time (pidstat -H), or none (a header of pidstat -h). */
typedef struct {
    double of_day, unix_time; /* NaN if it is not given so */
} line_time;

typedef struct {
    medea_log log;
    medea_sysstat_header header;
    const char *host;
    double midnight;   /* of the banner's date, in local time */
    double first_time; /* below that banner; NaN before it is known */
    double time, interval;
    bool has_cpus; /* mpstat gave the shares of all CPUs */

    /* From a file, each section runs through the whole time again; live, they take turns. */
    medea_names sections;
    double section_times[MOST_SECTIONS];
    uint32_t section;

    medea_idle_tasks tasks[MOST_SECTIONS];
    bool lists_tasks, header_has_time; /* of the section */
} sar_reader;

/* Without a log, it only frees. */
static void end_sections(sar_reader *reader, medea_log *log)
{
    for (size_t i = 0; i < MEDEA_MIN((size_t)reader->sections.count, (size_t)MOST_SECTIONS); i++)
        medea_idle_tasks_finish(&reader->tasks[i], reader->host, log);
    medea_names_release(&reader->sections);
}

static medea_status finish(medea_log *log, medea_error *err)
{
    (void)err;
    end_sections((sar_reader *)log, log);
    return MEDEA_OK;
}

static medea_status start_report(sar_reader *reader, medea_field banner, medea_error *err)
{
    reader->first_time = NAN;
    reader->header.count = 0;
    end_sections(reader, &reader->log);
    return medea_sysstat_banner_read(&reader->log, banner, &reader->host, &reader->midnight, err);
}

/* The first moment with that time of day that is not before `since`, or only by a clock change. */
static double next_moment(sar_reader *reader, line_time time, double since)
{
    if (isnan(time.of_day))
        return isnan(time.unix_time) ? since : time.unix_time;
    const double local_since = since + medea_zone_offset(&reader->log.zone, since);
    double local = reader->midnight + time.of_day;
    local += isnan(since) ? 0 : DAY * ceil((local_since - CLOCK_CHANGE - local) / DAY);
    return medea_log_instant(&reader->log, (medea_date){local, local, reader->midnight == 0},
                             since);
}

static medea_status read_header(sar_reader *reader, const medea_field *names, size_t count,
                                line_time time, medea_error *err)
{
    const medea_field last = names[MEDEA_MIN(count - 1, (size_t)3)];
    const size_t known = reader->sections.count;
    reader->section = medea_names_add(&reader->sections, names->text,
                                      (size_t)(last.text + last.length - names->text));
    if (reader->section >= MOST_SECTIONS)
        return medea_input_fail(reader->log.input, err,
                                "more kinds of section than the limit of %d", MOST_SECTIONS);
    reader->time = next_moment(reader, time,
                               reader->section < known ? reader->section_times[reader->section]
                                                       : reader->first_time);
    reader->section_times[reader->section] = reader->time;
    reader->first_time = isnan(reader->first_time) ? reader->time : reader->first_time;
    reader->interval = NAN;
    reader->lists_tasks = medea_field_is(names[count - 1], "Command");
    reader->header_has_time = !isnan(time.of_day) || !isnan(time.unix_time);
    reader->tasks[reader->section].headers++;
    reader->has_cpus |= medea_field_is(names[0], "CPU") && medea_field_starts(last, "%");
    return medea_sysstat_header_read(&reader->header, names, count, &reader->log, err);
}

/* mpstat -T leaves the core, socket and node of "all" blank. */
static bool fill_topology(medea_fields *words, size_t first, const medea_sysstat_header *header)
{
    for (size_t i = 1;
         i < header->count && header->columns[i].role == MEDEA_SYSSTAT_LABEL &&
         words->count - first < header->count && medea_field_is(words->items[first], "all");
         i++) {
        if (!medea_fields_add(words, words->items[first]))
            return false;
        memmove(words->items + first + 1, words->items + first,
                (words->count - first - 1) * sizeof *words->items);
    }
    return true;
}

static medea_status read_row(sar_reader *reader, size_t first, line_time at, medea_error *err)
{
    medea_sysstat_header *header = &reader->header;
    medea_log *log = &reader->log;
    if (header->count == 0)
        return medea_input_fail(log->input, err, "no header comes before this line");
    if (!fill_topology(&log->fields, first, header))
        return medea_fail_memory(err);
    medea_field *cells = log->fields.items + first;
    const size_t count = log->fields.count - first;
    const bool repeats_cpus = reader->has_cpus && strcmp(header->columns->name, "NODE") == 0 &&
                              medea_field_is(cells[0], "all");
    if (header->is_inventory || repeats_cpus)
        return MEDEA_OK;
    const bool ends_in_name = header->columns[header->count - 1].role != MEDEA_SYSSTAT_METRIC;
    if (ends_in_name ? count < header->count : count != header->count)
        return medea_input_fail(log->input, err, "%s, but the header has %zu",
                                medea_show_count(count, "value"), header->count);
    cells[header->count - 1] = medea_field_between(cells[header->count - 1].text,
                                                   cells[count - 1].text + cells[count - 1].length);
    const double time = next_moment(reader, at, reader->time);
    medea_idle_tasks *tasks = &reader->tasks[reader->section];
    const double intervals = reader->header_has_time ? 1 : fmax((double)tasks->headers, 1);
    if (time != reader->time)
        reader->interval = time > reader->time ? (time - reader->time) / intervals : NAN;
    else if (time == reader->first_time && log->row_count == 0)
        medea_run_repair(log->run, "since_boot", 1,
                         "line %zu: without an interval, the values are averages since the machine "
                         "or the task started",
                         log->input->line_number);
    reader->time = reader->section_times[reader->section] = time;
    const medea_log_row when = {.time = time, .interval = reader->interval, .host = reader->host};
    const medea_status status =
        medea_sysstat_row_read(header, 0, header->count, cells, when, log, err);
    return status == MEDEA_OK && reader->lists_tasks && !medea_idle_tasks_note(tasks, header, when)
               ? medea_fail_memory(err)
               : status;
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

/* How many of the words make up the time, with its AM or PM and its zone; or 0. */
static size_t read_time(const medea_fields *words, line_time *out)
{
    const medea_field *items = words->items;
    medea_label buffer;
    int64_t unix_time;
    *out = (line_time){NAN, NAN};
    if (words->count == 0)
        return 0;
    if (words->count > 2 && medea_field_is(items[0], "#") && medea_field_is(items[1], "Time") &&
        medea_field_is(items[words->count - 1], "Command"))
        return 2;
    if (items->length == 10 && medea_parse_integer(items->text, items->length, &unix_time)) {
        out->unix_time = (double)unix_time;
        return 1;
    }
    const size_t used =
        words->count > 1 && items[1].length == 2 && medea_field_is(items[1], "AM|PM") ? 2 : 1;
    const medea_field time = used == 2 ? medea_field_between(items[0].text, items[1].text + 2)
                                       : medea_sysstat_with_marks(items[0], ':', &buffer);
    if (!medea_parse_time_of_day(time, &out->of_day))
        return 0;
    return used + (used == 2 && words->count > 3 && is_zone(items[2]));
}

/* mpstat names the rate of interrupt 24 "24/s". */
static bool has_number(const medea_field *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if ((medea_is_digit(*words[i].text) || *words[i].text == '-') &&
            !medea_field_ends(words[i], "/s"))
            return true;
    return false;
}

static medea_status read_line(medea_log *log, medea_field line, medea_error *err)
{
    sar_reader *reader = (sar_reader *)log;
    if (medea_sysstat_is_banner(line))
        return start_report(reader, line, err);
    const medea_status status = medea_log_split(log, line, ' ', err);
    if (status != MEDEA_OK)
        return status;
    line_time time;
    const size_t used = read_time(&log->fields, &time), count = log->fields.count - used;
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
    return has_number(words, count) ? read_row(reader, used, time, err)
                                    : read_header(reader, words, count, time, err);
}

static medea_status read_sar(medea_input *input, medea_sink *sink, medea_error *err)
{
    sar_reader reader = {.log = {MEDEA_TABLE_SAMPLES, read_line, finish, .noun = "sample"},
                         .first_time = NAN};
    const medea_status status = medea_log_read(&reader.log, input, sink, err);
    medea_pool_release(&reader.header.pool);
    end_sections(&reader, NULL);
    return status;
}

typedef enum { SAR, MPSTAT, PIDSTAT } sysstat_program;

/* sar -u ALL has the same names as mpstat, but %steal before %irq. */
static sysstat_program program_of(const medea_field *names, size_t count)
{
    if (medea_field_is(names[count - 1], "Command"))
        return PIDSTAT;
    bool is_mpstat = medea_field_is(names[0], "NODE") ||
                     (medea_field_is(names[0], "CPU") && medea_field_ends(names[1], "/s") &&
                      !medea_field_is(names[1], "total/s"));
    for (size_t i = 1; i < count; i++)
        is_mpstat |= medea_field_is(names[i - 1], "%iowait") && medea_field_is(names[i], "%irq");
    return is_mpstat ? MPSTAT : SAR;
}

/* The first header decides. iostat prints the same banner, but other lines below it. */
static medea_match recognise(const medea_input *input, sysstat_program program)
{
    medea_field rest = {input->head, input->head_length}, line;
    medea_fields words = {0};
    bool has_banner = false, found = false, is_same = false;
    for (size_t i = 0; !found && i < LINES_ABOVE && medea_field_next_line(&rest, &line); i++) {
        line_time time;
        has_banner |= medea_sysstat_is_banner(line);
        const size_t used = medea_fields_split(&words, line, ' ') ? read_time(&words, &time) : 0;
        found = used > 0 && words.count > used + 1 &&
                !has_number(words.items + used, words.count - used) &&
                (has_banner ||
                 medea_field_is(words.items[used], "CPU|kbmemfree|IFACE|DEV|runq-sz|UID|USER|PID"));
        is_same = found && program_of(words.items + used, words.count - used) == program;
    }
    free(words.items);
    return !is_same ? MEDEA_MATCH_NONE : has_banner ? MEDEA_MATCH_SURE : MEDEA_MATCH_LIKELY;
}

static medea_match recognise_sar(const medea_input *input)
{
    return recognise(input, SAR);
}

static medea_match recognise_mpstat(const medea_input *input)
{
    return recognise(input, MPSTAT);
}

static medea_match recognise_pidstat(const medea_input *input)
{
    return recognise(input, PIDSTAT);
}

const medea_format medea_sar_format = {.name = "sar",
                                       .description = "sysstat's report, as sar prints it",
                                       .recognise = recognise_sar,
                                       .read = read_sar};

const medea_format medea_mpstat_format = {.name = "mpstat",
                                          .description = "mpstat's samples of each CPU",
                                          .recognise = recognise_mpstat,
                                          .read = read_sar};

const medea_format medea_pidstat_format = {.name = "pidstat",
                                           .description = "pidstat's samples of each task",
                                           .recognise = recognise_pidstat,
                                           .read = read_sar};
