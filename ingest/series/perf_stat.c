/* perf stat: its text, its fields (-x) or its JSON (-j). Only the text has a header. */
#include "base/text.h"
#include "ingest/log.h"
#include "ingest/series/perf_counts.h"
#include <stdio.h>
#include <stdlib.h>

#define STARTED "# started on"
#define TITLE "Performance counter stats for"

/* A form is known by its separator: one of -x, or one of these. */
enum { TEXT = ' ', JSON = '{', LINES_ABOVE = 100 };

typedef struct {
    medea_log log;
    char form;
    bool has_running, has_times;
    double started, time, previous_time;
    medea_names counted; /* the entities and events of the current interval or run */
    double enabled_ns;   /* of the first of them */
    medea_text name;
} perf_reader;

/* Old versions print no running time; only the comment of -o tells their lines from a table's. */
static char find_form(medea_field line, medea_fields *fields, bool is_sure)
{
    medea_perf_count count;
    line = medea_field_trim(line);
    if (medea_field_starts(line, TITLE) ||
        (medea_field_starts(line, "# ") && memmem(line.text, line.length, " time ", 6) &&
         memmem(line.text, line.length, " counts ", 8) && medea_field_ends(line, " events")))
        return TEXT;
    if (medea_field_starts(line, "{") && !medea_perf_count_of_json(line, &count) &&
        !count.is_derived)
        return JSON;
    for (const char *mark = ";|\t,:"; *mark && !medea_field_starts(line, "#"); mark++)
        if (memchr(line.text, *mark, line.length) && medea_fields_split(fields, line, *mark) &&
            !medea_perf_count_of_fields(fields, &count) && !count.is_derived &&
            (is_sure || (count.running <= 100 && (count.unit.length == 0 || fields->count > 6))))
            return *mark;
    return '\0';
}

/* Where the output of several runs follows undated, `time` counts them. */
static void start_run(perf_reader *reader, double started)
{
    const bool is_later = reader->counted.count == 0 || started > reader->started;
    reader->started = is_later ? started : reader->started + reader->time + 1;
    reader->time = reader->previous_time = 0;
    reader->has_times = false;
    medea_names_release(&reader->counted);
}

/* Whether the count, called `name`, was given before in this interval or run. Counters of one run
 * are enabled equally long, as far as the two decimals of their running share tell. */
static bool is_repeated(perf_reader *reader, const medea_perf_count *count, const medea_text *name)
{
    const double enabled_ns = count->running_ns * 100 / count->running;
    const double slack = count->running < 100 ? 2e-3 : 1e-5;
    const uint32_t known = medea_names_find(&reader->counted, name->data, name->length);
    if (known == 0 && isnan(count->time) && fabs(enabled_ns / reader->enabled_ns - 1) > slack)
        start_run(reader, reader->started);
    else if (known != MEDEA_NONE)
        return true;
    reader->enabled_ns = reader->counted.count ? reader->enabled_ns : enabled_ns;
    reader->log.run->pool.failed |=
        medea_names_add(&reader->counted, name->data, name->length) == MEDEA_NONE;
    return false;
}

static void add_samples(medea_log *log, const medea_perf_count *count, medea_log_row sample,
                        medea_text *name)
{
    const size_t line = log->input->line_number, metric = (size_t)(sample.metric - name->data);
    medea_log_sample(log, &sample);
    if (isnan(count->value))
        medea_run_repair(log->run, "not_counted", 1, "line %zu: %s was not counted, and is missing",
                         line, sample.metric);
    else if (count->running < 100)
        medea_run_repair(log->run, "multiplexed", 1,
                         "line %zu: %s was counted for %.4g%% of the time, and perf scaled it up",
                         line, sample.metric, count->running);
    if (isnan(count->spread) || isnan(count->value))
        return;
    medea_text_add(name, " spread");
    medea_log_sample(log, &(medea_log_row){sample.time, sample.interval, NULL,
                                           *name->data ? name->data : NULL, name->data + metric,
                                           count->spread, "%"});
}

static medea_status add_count(perf_reader *reader, const medea_perf_count *count, medea_error *err)
{
    medea_log *log = &reader->log;
    medea_text *name = &reader->name; /* the entity, a line end, and the event */
    if (count->time != reader->time && !isnan(count->time)) {
        reader->previous_time = count->time > reader->time ? reader->time : 0;
        reader->time = count->time;
        medea_names_release(&reader->counted);
    }
    medea_text_clear(name);
    medea_text_add(name, count->is_cpu_number ? "CPU" : "");
    medea_text_add_bytes(name, count->entity.text, count->entity.length);
    medea_text_add(name, count->entity.length && count->group.length ? " " : "");
    medea_text_add_bytes(name, count->group.text, count->group.length);
    const size_t entity_length = name->length;
    medea_text_add(name, "\n");
    medea_text_add_bytes(name, count->event.text, count->event.length);
    if (name->failed)
        return medea_fail_memory(err);
    if (is_repeated(reader, count, name)) {
        medea_run_repair(log->run, "repeated_event", 1, "line %zu gives %.*s again; it counts once",
                         log->input->line_number, MEDEA_QUOTE(count->event));
        return MEDEA_OK;
    }
    medea_label unit;
    snprintf(unit.text, sizeof unit.text, "%.*s", MEDEA_QUOTE(count->unit));
    name->data[entity_length] = '\0';
    add_samples(log, count,
                (medea_log_row){.time = reader->started + reader->time,
                                .interval = count->time - reader->previous_time,
                                .entity = entity_length ? name->data : NULL,
                                .metric = name->data + entity_length + 1,
                                .value = count->value,
                                .unit = *unit.text ? unit.text : NULL},
                name);
    return MEDEA_OK;
}

/* A comment or a title. */
static bool read_heading(perf_reader *reader, medea_field line)
{
    medea_date date;
    line = medea_field_trim(line);
    if (medea_field_starts(line, STARTED) &&
        medea_parse_date(medea_field_trim(medea_field_of(line.text + strlen(STARTED))), &date))
        start_run(reader, medea_log_instant(&reader->log, date, reader->started));
    else if (medea_field_starts(line, TITLE) && !reader->has_times)
        start_run(reader, reader->started);
    return *line.text == '#' || medea_field_starts(line, TITLE);
}

static medea_status read_line(medea_log *log, medea_field line, medea_error *err)
{
    perf_reader *reader = (perf_reader *)log;
    if (!reader->form)
        reader->form =
            find_form(line, &log->fields, reader->started > 0 || log->input->options->format);
    if (read_heading(reader, line))
        return MEDEA_OK;
    const medea_status status =
        medea_log_split(log, line, (char)(reader->form ? reader->form : TEXT), err);
    if (status != MEDEA_OK)
        return status;
    medea_perf_count count;
    const char *problem = !reader->form          ? ""
                          : reader->form == JSON ? medea_perf_count_of_json(line, &count)
                          : reader->form == TEXT ? medea_perf_count_of_words(&log->fields, &count)
                                                 : medea_perf_count_of_fields(&log->fields, &count);
    /* The measured program's own output, and perf's hints, stand around the counts. */
    if (problem &&
        (!reader->form || reader->form == TEXT || (reader->form == JSON && *line.text != '{'))) {
        medea_run_repair(log->run, "other_text", 1, "line %zu is no count, and was skipped",
                         log->input->line_number);
        return MEDEA_OK;
    }
    if (!problem && !count.is_derived && reader->has_running && isnan(count.running))
        problem = "the counter's running time is missing";
    if (problem)
        return medea_input_fail(log->input, err, "%s", problem);
    if (count.is_derived || count.is_summary || (reader->has_times && isnan(count.time)))
        return MEDEA_OK;
    reader->has_running |= !isnan(count.running_ns) && !isnan(count.running);
    reader->has_times |= !isnan(count.time);
    return add_count(reader, &count, err);
}

static medea_status read_perf_stat(medea_input *input, medea_sink *sink, medea_error *err)
{
    perf_reader reader = {.log = {MEDEA_TABLE_SAMPLES, read_line, .noun = "count"}};
    const medea_status status = medea_log_read(&reader.log, input, sink, err);
    medea_names_release(&reader.counted);
    medea_text_release(&reader.name);
    return status;
}

static medea_match recognise_perf_stat(const medea_input *input)
{
    medea_field rest = {input->head, input->head_length}, line;
    medea_fields fields = {0};
    bool started = false;
    char form = '\0';
    for (size_t i = 0; !form && i < LINES_ABOVE && medea_field_next_line(&rest, &line); i++) {
        started |= medea_field_starts(line, STARTED);
        /* Without that comment, a line of words with separators is some table's header. */
        form = find_form(line, &fields, started);
        if (!form && !started && medea_fields_split(&fields, line, ',') && fields.count > 4)
            break;
    }
    free(fields.items);
    return form == TEXT || form == JSON || strstr(input->head, "\n " TITLE) ? MEDEA_MATCH_SURE
           : form                                                           ? MEDEA_MATCH_LIKELY
                                                                            : MEDEA_MATCH_NONE;
}

const medea_format medea_perf_stat_format = {.name = "perf-stat",
                                             .description = "counters, from perf stat",
                                             .recognise = recognise_perf_stat,
                                             .read = read_perf_stat};
