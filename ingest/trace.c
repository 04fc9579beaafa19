#include "ingest/trace.h"
#include "base/progress.h"
#include <string.h>

uint32_t medea_trace_add_location(medea_run *run, medea_names *taken, medea_location location)
{
    medea_pool scratch = {0};
    while (!scratch.failed &&
           medea_names_find(taken, location.name, strlen(location.name)) != MEDEA_NONE)
        location.name = medea_pool_format(&scratch, "%s #%zu", location.name, run->location_count);
    if (scratch.failed ||
        medea_names_add(taken, location.name, strlen(location.name)) == MEDEA_NONE)
        run->pool.failed = true;
    const uint32_t index = medea_run_add_location(run, &location);
    medea_pool_release(&scratch);
    return index;
}

uint32_t medea_trace_add_counter(medea_run *run, medea_metric metric)
{
    if (strcmp(metric.name, "time") == 0)
        metric.name = "time counter";
    else if (strcmp(metric.name, "visits") == 0)
        metric.name = "visits counter";
    return medea_run_add_metric(run, &metric);
}

uint32_t medea_trace_add_world(medea_run *run, size_t count)
{
    uint32_t *members = medea_pool_take(&run->pool, count, sizeof *members);
    if (!members)
        return MEDEA_NONE;
    for (size_t i = 0; i < count; i++)
        members[i] = (uint32_t)i;
    return medea_run_add_communicator(
        run,
        &(medea_communicator){"MPI_COMM_WORLD", MEDEA_COMMUNICATOR_PROCESSES, members, count, 0});
}

void medea_trace_set_size(medea_run *run)
{
    uint32_t *threads = medea_pool_take(&run->pool, run->process_count, sizeof *threads);
    size_t ranks = 0, most = 0;
    for (size_t i = 0; threads && i < run->location_count; i++) {
        if (run->locations[i].kind != MEDEA_LOCATION_THREAD)
            continue;
        const uint32_t count = ++threads[run->locations[i].process];
        ranks += count == 1;
        most = MEDEA_MAX(most, count);
    }
    if (ranks == 0)
        return;
    medea_run_set(run, &run->parameters, "ranks", medea_pool_format(&run->pool, "%zu", ranks));
    medea_run_set(run, &run->parameters, "threads", medea_pool_format(&run->pool, "%zu", most));
}

medea_status medea_trace_read_lines(medea_input *input, medea_run *run, medea_record_reader *read,
                                    void *context, medea_error *err)
{
    for (;;) {
        char *line;
        size_t length;
        medea_status status = medea_input_line(input, &line, &length, err);
        if (status != MEDEA_OK || !line)
            return status;
        line += strspn(line, " \t\r");
        const bool is_broken = !input->line_ended && input->cut_off;
        if (*line && !is_broken)
            status = read(context, line, err);
        if (is_broken ||
            (status == MEDEA_ERR_DATA && !input->line_ended && input->line_number > 1)) {
            medea_run_repair(run, "cut_off", 1,
                             "line %zu: the last record is cut off and was dropped",
                             input->line_number);
            return MEDEA_OK;
        }
        if (status == MEDEA_OK && *line && !input->line_ended)
            medea_input_note_open_line(input, run);
        if (status == MEDEA_OK && run->pool.failed)
            return medea_fail_memory(err);
        if (status != MEDEA_OK) {
            medea_error_prefix(err, "%s: line %zu", input->name, input->line_number);
            return status;
        }
    }
}

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\r';
}

char *medea_trace_word(char **cursor)
{
    char *word = *cursor;
    while (is_blank(*word))
        word++;
    if (!*word)
        return NULL;
    char *end = word;
    if (*word == '"')
        end = strchr(++word, '"');
    else
        while (*end && !is_blank(*end))
            end++;
    if (!end)
        return NULL;
    *cursor = *end ? end + 1 : end;
    *end = '\0';
    return word;
}

static void flush(medea_event_batch *batch)
{
    if (batch->status == MEDEA_OK && batch->count > 0)
        batch->status = batch->sink->events(batch->sink, batch->location, batch->events,
                                            batch->count, batch->err);
    if (batch->status == MEDEA_OK && medea_interrupted())
        batch->status = medea_progress("storing events", -1, batch->err);
    batch->count = 0;
}

void medea_batch_add(medea_event_batch *batch, medea_event event)
{
    batch->events[batch->count++] = event;
    if (batch->count == MEDEA_COUNT(batch->events))
        flush(batch);
}

medea_status medea_batch_end(medea_event_batch *batch)
{
    flush(batch);
    if (batch->status != MEDEA_OK || !batch->sink->end_location)
        return batch->status;
    return batch->sink->end_location(batch->sink, batch->location, batch->err);
}
