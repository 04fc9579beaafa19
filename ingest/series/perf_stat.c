/* perf stat -x. There is no header and no quoting, and the options decide which fields there are:
 *
 *     [time] [CPU, or socket and its number of CPUs] value unit event [cgroup] [spread]
 *     time_running percent_running [derived value and its unit] */
#include "ingest/dates.h"
#include "ingest/log.h"
#include <stdio.h>
#include <stdlib.h>

#define STARTED "# started on"

enum { LINES_ABOVE = 100 };

typedef struct {
    double time, value, spread, running; /* NaN where not given */
    medea_field entity, unit, event, group;
    bool is_summary; /* of the intervals before it */
    bool is_derived; /* only a further value derived from the line above */
} perf_count;

typedef struct {
    medea_log log;
    char separator;
    bool has_running, has_times;
    double started, time, previous_time;
} perf_reader;

typedef struct {
    const medea_field *at, *end;
} field_cursor;

static medea_field peek(const field_cursor *fields, size_t ahead)
{
    return ahead < (size_t)(fields->end - fields->at) ? fields->at[ahead] : medea_field_of("");
}

static medea_field take(field_cursor *fields)
{
    return fields->at < fields->end ? *fields->at++ : medea_field_of("");
}

static medea_field join(medea_field first, medea_field last)
{
    return medea_field_between(first.text, last.text + last.length);
}

static bool is_whole(medea_field field)
{
    int64_t value;
    return medea_parse_integer(field.text, field.length, &value);
}

/* A locale's decimal comma can part a number with two decimals into two fields. */
static medea_field take_number(field_cursor *fields, size_t suffix_length)
{
    const medea_field first = take(fields), next = peek(fields, 0);
    const bool parted = next.length == 2 + suffix_length && next.text[-1] == ',' &&
                        is_whole(first) && is_whole((medea_field){next.text, 2});
    return parted ? join(first, take(fields)) : first;
}

static void read_place(field_cursor *fields, perf_count *count)
{
    const medea_field first = peek(fields, 0);
    count->is_summary = medea_field_equal(first, medea_field_of("summary"));
    if (count->is_summary || (first.length > 10 && strchr(".,", first.text[first.length - 10]) &&
                              medea_field_number(first, &count->time)))
        take(fields);
    const medea_field place = peek(fields, 0);
    double number;
    if (place.length == 0 || *place.text == '<' || medea_field_number(place, &number))
        return;
    count->entity = take(fields);
    if (place.length > 1 && strchr("SN", *place.text) && medea_is_digit(place.text[1]))
        take(fields);
}

/* cpu/event=0x3c,umask=0x0/ runs on to its second slash. */
static medea_field take_event(field_cursor *fields)
{
    medea_field event = take(fields);
    const char *slash = memchr(event.text, '/', event.length);
    while (slash && !medea_field_starts(event, "mem:") && fields->at < fields->end &&
           slash == memrchr(event.text, '/', event.length))
        event = join(event, take(fields));
    return event;
}

/* Returns NULL, or what is wrong. */
static const char *read_count(const medea_fields *all, perf_count *count)
{
    field_cursor fields = {all->items, all->items + all->count};
    *count = (perf_count){.time = NAN, .value = NAN, .spread = NAN, .running = NAN};
    read_place(&fields, count);
    const medea_field value = take_number(&fields, 0);
    count->unit = take(&fields);
    count->event = take_event(&fields);
    count->is_derived = value.length == 0 && count->event.length == 0 && fields.at < fields.end;
    if (count->is_derived)
        return NULL;
    if (!medea_field_number(value, &count->value) && !medea_field_starts(value, "<not "))
        return "no counter's value stands where perf stat -x puts it";
    double number;
    if (count->event.length == 0 || medea_field_number(count->event, &number) ||
        medea_field_number(count->unit, &number))
        return "no event's name stands where perf stat -x puts it";
    if (fields.at < fields.end &&
        (peek(&fields, 0).length == 0 || !medea_is_digit(*peek(&fields, 0).text)))
        count->group = take(&fields);
    if (medea_field_ends(peek(&fields, 0), "%") || medea_field_ends(peek(&fields, 1), "%")) {
        const medea_field spread = take_number(&fields, 1);
        medea_field_number((medea_field){spread.text, spread.length - (spread.length > 0)},
                           &count->spread);
    }
    if (is_whole(take(&fields))) {
        const medea_field running = take_number(&fields, 0);
        if (running.length > 3 && strchr(".,", running.text[running.length - 3]))
            medea_field_number(running, &count->running);
    }
    return NULL;
}

/* Old versions print no running time; only the comment of -o tells their lines from a table's. */
static char find_separator(medea_field line, medea_fields *fields, bool is_sure)
{
    perf_count count;
    for (const char *mark = ";|\t,:"; *mark; mark++)
        if (memchr(line.text, *mark, line.length) && medea_fields_split(fields, line, *mark) &&
            !read_count(fields, &count) && !count.is_derived &&
            (is_sure || (count.running <= 100 && (count.unit.length == 0 || fields->count > 6))))
            return *mark;
    return '\0';
}

static void add_count(perf_reader *reader, const perf_count *count)
{
    medea_log *log = &reader->log;
    char text[1024];
    if (count->time != reader->time && !isnan(count->time)) {
        reader->previous_time = count->time > reader->time ? reader->time : 0;
        reader->time = count->time;
    }
    medea_sample sample = {.time = reader->started + reader->time,
                           .interval = count->time - reader->previous_time,
                           .entity = medea_log_string(count->entity),
                           .metric = medea_log_string(count->event),
                           .value = count->value,
                           .unit = medea_log_string(count->unit)};
    if (count->group.length > 0) {
        snprintf(text, sizeof text / 2, "%s%s%s", sample.entity ? sample.entity : "",
                 sample.entity ? " " : "", medea_log_string(count->group));
        sample.entity = text;
    }
    medea_log_sample(log, &sample);
    if (isnan(count->value))
        medea_run_repair(log->run, "not_counted", 1, "line %zu: %s was not counted, and is missing",
                         log->input->line_number, sample.metric);
    else if (count->running < 100)
        medea_run_repair(log->run, "multiplexed", 1,
                         "line %zu: %s was counted for %.4g%% of the time, and perf scaled it up",
                         log->input->line_number, sample.metric, count->running);
    if (isnan(count->spread) || isnan(count->value))
        return;
    char *metric = text + sizeof text / 2;
    snprintf(metric, sizeof text / 2, "%s spread", sample.metric);
    medea_log_sample(log, &(medea_sample){sample.time, sample.interval, NULL, sample.entity, metric,
                                          count->spread, "%"});
}

static void read_comment(perf_reader *reader, medea_field line)
{
    medea_date date;
    if (medea_field_starts(line, STARTED) &&
        medea_parse_date(medea_field_trim(medea_field_of(line.text + strlen(STARTED))), &date)) {
        reader->started = date.day_first;
        reader->time = reader->previous_time = 0;
        reader->has_times = false;
    }
}

static medea_status read_line(medea_log *log, medea_field line, medea_error *err)
{
    perf_reader *reader = (perf_reader *)log;
    perf_count count;
    if (*line.text == '#') {
        read_comment(reader, line);
        return MEDEA_OK;
    }
    if (!reader->separator)
        reader->separator =
            find_separator(line, &log->fields, reader->started > 0 || log->input->options->format);
    if (!reader->separator) { /* what the measured program printed */
        medea_run_repair(log->run, "other_text", 1, "line %zu is no count, and was skipped",
                         log->input->line_number);
        return MEDEA_OK;
    }
    const medea_status status = medea_log_split(log, line, reader->separator, err);
    if (status != MEDEA_OK)
        return status;
    const char *problem = read_count(&log->fields, &count);
    if (!problem && !count.is_derived && reader->has_running && isnan(count.running))
        problem = "the counter's running time is missing";
    if (problem)
        return medea_input_fail(log->input, err, "%s", problem);
    if (count.is_derived || count.is_summary || (reader->has_times && isnan(count.time)))
        return MEDEA_OK;
    reader->has_running |= !isnan(count.running);
    reader->has_times |= !isnan(count.time);
    add_count(reader, &count);
    return MEDEA_OK;
}

static medea_status read_perf_stat(medea_input *input, medea_sink *sink, medea_error *err)
{
    perf_reader reader = {.log = {MEDEA_TABLE_SAMPLES, read_line, .noun = "count"}};
    return medea_log_read(&reader.log, input, sink, err);
}

static medea_match recognise_perf_stat(const medea_input *input)
{
    medea_field rest = {input->head, input->head_length}, line;
    medea_fields fields = {0};
    bool started = false, found = false;
    for (size_t i = 0; !found && i < LINES_ABOVE && medea_field_next_line(&rest, &line); i++) {
        started |= medea_field_starts(line, STARTED);
        /* Without that comment, a line of words with separators is some table's header. */
        found = find_separator(line, &fields, started) != '\0';
        if (!found && !started && medea_fields_split(&fields, line, ',') && fields.count > 4)
            break;
    }
    free(fields.items);
    return found ? MEDEA_MATCH_LIKELY : MEDEA_MATCH_NONE;
}

const medea_format medea_perf_stat_format = {.name = "perf-stat",
                                             .description = "counters, from perf stat -x",
                                             .recognise = recognise_perf_stat,
                                             .read = read_perf_stat};
