/* The samples that `perf script` prints, summed into a profile per thread. */
#include "base/text.h"
#include "ingest/format.h"
#include "ingest/profile/perf_lines.h"
#include "ingest/profile/sums.h"
#include <stdlib.h>

/* A metric's name depends on which other events turn up, so until the end the cells hold
 * 2 * event for the number of samples, and the next number for the sum of their periods. */
typedef struct {
    medea_input *input;
    medea_run *run;
    medea_sums sums;
    medea_names events;
    medea_map locations, processes, thread_counts;
    medea_text name;
    bool has_modules; /* frames end in their module, so one without is cut off */

    /* The sample being read. */
    bool open;
    uint32_t location, event, own_frame;
    int64_t period;
    uint32_t *frames; /* regions, the innermost first */
    size_t depth, capacity;
} perf_reader;

static uint32_t find_region(perf_reader *reader, const medea_perf_frame *frame)
{
    if (frame->symbol.length)
        return medea_profile_region(reader->run, frame->symbol);
    const medea_field module = frame->module.length ? frame->module : medea_field_of("unknown");
    medea_text_clear(&reader->name);
    medea_text_format(&reader->name, *module.text == '[' ? "%.*s" : "[%.*s]", (int)module.length,
                      module.text);
    return medea_profile_region(reader->run, medea_field_of(medea_text_string(&reader->name)));
}

/* A thread goes by its last command, since the first is often the shell's, before exec. */
static uint32_t find_location(perf_reader *reader, const medea_perf_header *header)
{
    medea_run *run = reader->run;
    const uint64_t *known =
        medea_map_insert(&reader->locations, (uint64_t)header->thread, run->location_count);
    const uint64_t *process =
        medea_map_insert(&reader->processes, (uint64_t)header->process, reader->processes.count);
    uint64_t *threads = process ? medea_map_insert(&reader->thread_counts, *process, 0) : NULL;
    if (!known || !threads)
        return MEDEA_NONE;
    const bool is_new = *known == run->location_count;
    const medea_location added = {.host = medea_facts_find(&run->metadata, "host"),
                                  .process = (uint32_t)*process,
                                  .thread = (uint32_t)*threads};
    if (is_new && medea_run_add_location(run, &added) == MEDEA_NONE)
        return MEDEA_NONE;
    *threads += is_new;
    medea_location *location = &run->locations[*known];
    const medea_field command = header->command.length ? header->command : medea_field_of("thread");
    if (header->thread == -1)
        location->name = "program";
    else if (is_new ||
             (header->thread && strncmp(location->name, command.text, command.length) != 0))
        location->name = medea_pool_format(&run->pool, "%.*s %lld", MEDEA_QUOTE(command),
                                           (long long)header->thread);
    return (uint32_t)*known;
}

static void end_sample(perf_reader *reader)
{
    if (!reader->open)
        return;
    reader->open = false;
    uint32_t callpath = MEDEA_NONE;
    if (reader->depth == 0 && reader->own_frame == MEDEA_NONE)
        reader->own_frame = find_region(reader, &(medea_perf_frame){0});
    if (reader->depth == 0)
        callpath = medea_profile_call(reader->run, MEDEA_NONE, reader->own_frame);
    for (size_t i = reader->depth; i-- > 0;)
        callpath = medea_profile_call(reader->run, callpath, reader->frames[i]);
    medea_sums_add(&reader->sums, reader->location, callpath, 2 * reader->event, NAN, 1);
    if (reader->period >= 0)
        medea_sums_add(&reader->sums, reader->location, callpath, 2 * reader->event + 1, NAN,
                       (double)reader->period);
}

static void begin_sample(perf_reader *reader, const medea_perf_header *header)
{
    end_sample(reader);
    if (medea_field_starts(header->event, "PERF_RECORD_LOST"))
        medea_run_repair(reader->run, "lost_samples", 1, "line %zu: perf lost samples here",
                         reader->input->line_number);
    if (medea_field_starts(header->event, "PERF_RECORD_"))
        return;
    medea_perf_frame frame;
    reader->open = true;
    reader->depth = 0;
    reader->period = header->period;
    reader->location = find_location(reader, header);
    reader->event = medea_names_add(&reader->events, header->event.text, header->event.length);
    reader->sums.failed |= reader->event == MEDEA_NONE;
    reader->own_frame = MEDEA_NONE;
    if (medea_perf_frame_read(header->rest, &frame)) {
        reader->own_frame = find_region(reader, &frame);
        reader->has_modules |= frame.closed;
    }
}

static void add_frame(perf_reader *reader, const medea_perf_frame *frame)
{
    reader->has_modules |= frame->closed;
    if (medea_reserve(reader->frames, reader->capacity, reader->depth + 1))
        reader->frames[reader->depth++] = find_region(reader, frame);
    else
        reader->sums.failed = true;
}

static void read_comment(medea_run *run, const char *line)
{
    static const medea_fact wanted[] = {
        {"host", "# hostname : "}, {"command", "# cmdline : "}, {"cpu", "# cpudesc : "}};
    for (size_t i = 0; i < MEDEA_COUNT(wanted); i++)
        if (medea_starts_with(line, wanted[i].value))
            medea_run_set(run, &run->metadata, wanted[i].name, line + strlen(wanted[i].value));
}

/* Frames follow a tab, unless copying lost it. A header may follow blanks, and its command may look
 * like an address. */
static bool is_header(medea_field line, medea_perf_header *header)
{
    return *line.text != '\t' && medea_perf_header_read(line, header);
}

static medea_status read_line(perf_reader *reader, medea_field line, medea_error *err)
{
    medea_perf_header header;
    medea_perf_frame frame;
    if (*line.text == '#')
        read_comment(reader->run, line.text);
    else if (medea_field_trim(line).length == 0)
        end_sample(reader);
    else if (is_header(line, &header))
        begin_sample(reader, &header);
    else if (reader->open && medea_perf_frame_read(line, &frame))
        add_frame(reader, &frame);
    else if (!reader->open || !medea_starts_with(line.text, "  ")) /* -F +srcline adds these */
        return medea_input_fail(reader->input, err,
                                "'%.*s' is neither a sample nor a frame of its stack",
                                MEDEA_QUOTE(medea_field_trim(line)));
    return MEDEA_OK;
}

static bool is_broken_last_line(const perf_reader *reader, medea_field line)
{
    medea_perf_header header;
    medea_perf_frame frame;
    if (reader->input->line_ended || *line.text == '#')
        return false;
    return reader->input->cut_off ||
           !medea_perf_frame_read(is_header(line, &header) ? header.rest : line, &frame) ||
           (reader->has_modules && !frame.closed);
}

/* perf ends each stack with a blank line. Editors drop the last, but so does a cut. */
static void end_last_sample(perf_reader *reader)
{
    if (reader->open && reader->depth > 0 && reader->sums.count > 0 &&
        medea_run_find_callpath(
            reader->run, (medea_callpath){MEDEA_NONE, reader->frames[reader->depth - 1], 0}) ==
            MEDEA_NONE)
        medea_run_repair(reader->run, "cut_off", 1,
                         "line %zu: the last stack may be cut off, and lack its outer callers",
                         reader->input->line_number);
    end_sample(reader);
}

static medea_status read_samples(perf_reader *reader, medea_error *err)
{
    char *text;
    size_t length;
    medea_status status;
    while ((status = medea_input_line(reader->input, &text, &length, err)) == MEDEA_OK && text) {
        const medea_field line = {text, length};
        if (is_broken_last_line(reader, line)) {
            if (reader->depth == 0 && reader->own_frame != MEDEA_NONE)
                end_sample(reader);
            reader->open = false;
            medea_run_repair(reader->run, "cut_off", 1,
                             "line %zu: the last sample is cut off and was dropped",
                             reader->input->line_number);
        } else if ((status = read_line(reader, line, err)) != MEDEA_OK) {
            return status;
        }
    }
    end_last_sample(reader);
    return status;
}

/* The periods of the two clocks are nanoseconds. */
static uint32_t add_metric(perf_reader *reader, uint32_t number)
{
    medea_run *run = reader->run;
    const char *event = reader->events.strings[number / 2];
    const bool is_clock =
        medea_starts_with(event, "cpu-clock") || medea_starts_with(event, "task-clock");
    medea_metric metric = {*event ? event : "period", is_clock ? "s" : "", MEDEA_METRIC_TOTAL};
    if (number % 2 == 0)
        metric = (medea_metric){.name = reader->events.count == 1
                                            ? "samples"
                                            : medea_pool_format(&run->pool, "%s samples", event)};
    else if (is_clock && medea_run_find_metric(run, "time") == MEDEA_NONE)
        metric.name = "time";
    return medea_run_add_metric(run, &metric);
}

static medea_status name_metrics(perf_reader *reader, medea_error *err)
{
    medea_run *run = reader->run;
    const size_t count = 2 * reader->events.count;
    uint32_t *metrics = medea_pool_take(&run->pool, count, sizeof *metrics);
    if (!metrics || reader->sums.failed)
        return medea_fail_memory(err);
    medea_profile_cell *cells = reader->sums.cells;
    for (size_t i = 0; i < reader->sums.count; i++)
        metrics[cells[i].metric] = true;
    for (uint32_t i = 0; i < count; i++) /* periods first: they weigh samples rightly */
        if (metrics[i ^ 1])
            metrics[i ^ 1] = add_metric(reader, i ^ 1);
    if (run->pool.failed)
        return medea_fail_memory(err);
    for (size_t i = 0; i < reader->sums.count; i++) {
        cells[i].metric = metrics[cells[i].metric];
        if (*run->metrics[cells[i].metric].unit)
            cells[i].exclusive /= 1e9;
    }
    return MEDEA_OK;
}

static medea_status read_perf_script(medea_input *input, medea_sink *sink, medea_error *err)
{
    perf_reader reader = {.input = input};
    if (medea_starts_with(input->head, "PERFILE2"))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s is perf's binary recording; give medea the output of `perf script`",
                          input->name);
    medea_status status = sink->begin_run(sink, NULL, &reader.run, err);
    if (status == MEDEA_OK)
        status = read_samples(&reader, err);
    if (status == MEDEA_OK && reader.sums.count == 0 && !reader.sums.failed)
        status = medea_fail(err, MEDEA_ERR_DATA, "%s holds no whole sample", input->name);
    if (status == MEDEA_OK)
        status = name_metrics(&reader, err);
    if (status == MEDEA_OK)
        status = medea_sums_end_run(&reader.sums, sink, err);
    medea_sums_release(&reader.sums);
    medea_names_release(&reader.events);
    medea_map_release(&reader.locations);
    medea_map_release(&reader.processes);
    medea_map_release(&reader.thread_counts);
    medea_text_release(&reader.name);
    free(reader.frames);
    return status;
}

/* The first sample decides. A binary recording is only claimed to say what to do with it. */
static medea_match recognise_perf_script(const medea_input *input)
{
    medea_field rest = {input->head, input->head_length}, line = {0};
    if (medea_starts_with(input->head, "PERFILE2"))
        return MEDEA_MATCH_WEAK;
    while (medea_field_next_line(&rest, &line))
        if (medea_field_trim(line).length && *line.text != '#')
            break;
    medea_perf_header header;
    medea_perf_frame frame;
    if (!line.length || !medea_perf_header_read(line, &header))
        return MEDEA_MATCH_NONE;
    const bool has_stack = medea_field_next_line(&rest, &line) && line.length &&
                           medea_perf_frame_read(line, &frame) &&
                           (medea_is_blank(*line.text) || frame.closed);
    const bool has_frame = medea_perf_frame_read(header.rest, &frame) && frame.closed;
    return has_stack || has_frame || (header.has_time && header.event.length && header.thread >= 0)
               ? MEDEA_MATCH_SURE
               : MEDEA_MATCH_NONE;
}

const medea_format medea_perf_script_format = {.name = "perf-script",
                                               .description = "the samples of perf script",
                                               .recognise = recognise_perf_script,
                                               .read = read_perf_script};
