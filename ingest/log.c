#include "ingest/log.h"
#include <stdlib.h>

enum { BATCH_ROWS = 32768 };

static void hand_over(medea_log *log)
{
    medea_table *batch = log->batch;
    log->batch = NULL;
    if (batch && !batch->failed) {
        log->status = log->sink->table(log->sink, log->kind, batch, &log->error);
        return;
    }
    medea_table_destroy(batch);
    log->status = medea_fail_memory(&log->error);
}

void medea_log_add(medea_log *log, const medea_value *row)
{
    if (log->status != MEDEA_OK)
        return;
    if (!log->batch)
        log->batch = log->kind == MEDEA_TABLE_JOBS
                         ? medea_table_create("jobs", MEDEA_JOB_COLUMNS)
                         : medea_table_create("samples", MEDEA_SAMPLE_COLUMNS);
    if (log->batch)
        medea_table_append(log->batch, row, log->batch->column_count);
    log->row_count++;
    if (!log->batch || log->batch->row_count == BATCH_ROWS)
        hand_over(log);
}

void medea_log_sample(medea_log *log, const medea_sample *sample)
{
    const medea_value row[] = {medea_real(sample->time),     medea_real(sample->interval),
                               medea_string(sample->host),   medea_string(sample->entity),
                               medea_string(sample->metric), medea_real(sample->value),
                               medea_string(sample->unit)};
    medea_log_add(log, row);
}

medea_status medea_log_split(medea_log *log, medea_field line, char separator, medea_error *err)
{
    return medea_fields_split(&log->fields, line, separator) ? MEDEA_OK : medea_fail_memory(err);
}

const char *medea_log_string(medea_field field)
{
    if (field.length == 0)
        return NULL;
    ((char *)field.text)[field.length] = '\0';
    return field.text;
}

void medea_log_fact(medea_log *log, const char *name, medea_field value)
{
    char *copy = strndup(value.text, value.length);
    if (copy)
        medea_run_set(log->run, &log->run->metadata, name, copy);
    else
        log->run->pool.failed = true;
    free(copy);
}

/* Monitors end every line, but editors do not: a last line that is otherwise whole is kept. */
static medea_status read_last_line(medea_log *log, medea_field line, medea_error *err)
{
    const size_t rows_before = log->row_count;
    const medea_status status = log->input->cut_off ? MEDEA_ERR_DATA : log->line(log, line, err);
    if (status == MEDEA_OK && log->row_count > rows_before)
        medea_run_repair(log->run, "no_line_end", 1,
                         "line %zu has no line end; if the file was cut off there, its last value "
                         "may be incomplete",
                         log->input->line_number);
    if (status != MEDEA_ERR_DATA || log->input->line_number == 1)
        return status;
    medea_run_repair(log->run, "cut_off", 1, "line %zu: the last record is cut off and was dropped",
                     log->input->line_number);
    return MEDEA_OK;
}

static medea_status read_lines(medea_log *log, medea_error *err)
{
    medea_status status = MEDEA_OK;
    while (status == MEDEA_OK && log->status == MEDEA_OK) {
        char *text;
        size_t length;
        status = medea_input_line(log->input, &text, &length, err);
        if (status != MEDEA_OK || !text)
            break;
        const medea_field line = {text, length};
        /* Text copied from a page or a chat keeps its code fence. */
        if (medea_field_trim(line).length == 0 || (*text == '`' && medea_field_starts(line, "```")))
            continue;
        status = log->input->line_ended ? log->line(log, line, err) : read_last_line(log, line, err);
    }
    return status;
}

medea_status medea_log_read(medea_log *log, medea_input *input, medea_sink *sink, medea_error *err)
{
    log->input = input;
    log->sink = sink;
    medea_status status = sink->begin_run(sink, NULL, &log->run, err);
    if (status == MEDEA_OK)
        status = read_lines(log, err);
    if (status == MEDEA_OK && log->finish)
        status = log->finish(log, err);
    if (status == MEDEA_OK && log->batch)
        hand_over(log);
    if (status == MEDEA_OK && log->status != MEDEA_OK)
        status = medea_fail(err, log->status, "%s", log->error.message);
    if (status == MEDEA_OK && log->row_count == 0)
        status = medea_fail(err, MEDEA_ERR_DATA, "%s holds no whole %s", input->name, log->noun);
    medea_table_destroy(log->batch);
    free(log->fields.items);
    return status == MEDEA_OK ? sink->end_run(sink, err) : status;
}
