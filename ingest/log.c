#include "ingest/log.h"
#include <omp.h>
#include <stdlib.h>

enum { BATCH_ROWS = 32768 };

static void *deliver(void *context)
{
    medea_log *log = context;
    medea_log_delivery *delivery = &log->delivery;
    delivery->status = log->sink->table(log->sink, log->kind, delivery->batch, &log->error);
    return NULL;
}

static void await_delivery(medea_log *log)
{
    if (log->delivery.is_under_way)
        pthread_join(log->delivery.thread, NULL);
    log->delivery.is_under_way = false;
    if (log->status == MEDEA_OK)
        log->status = log->delivery.status;
}

/* Storing a batch takes about as long as reading the next, so a full one gets its own thread. */
static void hand_over(medea_log *log)
{
    medea_table *batch = log->batch;
    log->batch = NULL;
    await_delivery(log);
    if (log->status == MEDEA_OK && (!batch || batch->failed))
        log->status = medea_fail_memory(&log->error);
    if (log->status != MEDEA_OK) {
        medea_table_destroy(batch);
        return;
    }
    log->delivery.batch = batch;
    log->delivery.is_under_way = batch->row_count == BATCH_ROWS && omp_get_max_threads() > 1 &&
                                 pthread_create(&log->delivery.thread, NULL, deliver, log) == 0;
    if (!log->delivery.is_under_way)
        deliver(log);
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

void medea_log_sample(medea_log *log, const medea_log_row *sample)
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

double medea_log_instant(medea_log *log, medea_date date, double since)
{
    const double seconds = medea_date_seconds(date, log->order);
    log->has_local_times |= !date.has_zone;
    return date.has_zone ? seconds : medea_zone_instant(&log->zone, seconds, since);
}

medea_status medea_log_stamp(medea_log *log, medea_field stamp, double since, double *out,
                             medea_error *err)
{
    /* A zone whose abbreviation is not known, or not unique, is taken for the local one. */
    const char *blank = memrchr(stamp.text, ' ', stamp.length);
    medea_date date;
    const bool is_date = medea_parse_date(stamp, &date) ||
                         (blank && blank + 1 < stamp.text + stamp.length && blank[1] >= 'A' &&
                          medea_parse_date(medea_field_between(stamp.text, blank), &date));
    *out = is_date ? medea_log_instant(log, date, since) : NAN;
    if (isnan(*out))
        return medea_input_fail(log->input, err, "'%.*s' is not a %s", MEDEA_QUOTE(stamp),
                                is_date ? "clear date; see --dates" : "date and time");
    return MEDEA_OK;
}

/* Of the number that ends `line`. */
static size_t count_decimals(medea_field line)
{
    size_t count = 0;
    while (count < line.length && medea_is_digit(line.text[line.length - 1 - count]))
        count++;
    return count < line.length && line.text[line.length - 1 - count] == '.' ? count : 0;
}

/* Monitors end every line, but editors do not: a last line that is otherwise whole is kept, unless
 * a series' last number is short of the decimals that the line before had. */
static medea_status read_last_line(medea_log *log, medea_field line, size_t decimals,
                                   medea_error *err)
{
    const bool is_cut = log->input->cut_off ||
                        (log->kind == MEDEA_TABLE_SAMPLES && count_decimals(line) < decimals);
    const size_t rows_before = log->row_count;
    const medea_status status = is_cut ? medea_input_fail(log->input, err, "the line is cut off")
                                       : log->line(log, line, err);
    if (status == MEDEA_OK && log->row_count > rows_before)
        medea_input_note_open_line(log->input, log->run);
    if (status != MEDEA_ERR_DATA || log->input->line_number == 1)
        return status;
    medea_run_repair(log->run, "cut_off", 1, "line %zu: the last record is cut off and was dropped",
                     log->input->line_number);
    return MEDEA_OK;
}

static medea_status read_lines(medea_log *log, medea_error *err)
{
    medea_status status = MEDEA_OK;
    size_t decimals = 0;
    while (status == MEDEA_OK && log->status == MEDEA_OK) {
        char *text;
        size_t length;
        status = medea_input_line(log->input, &text, &length, err);
        if (status != MEDEA_OK || !text)
            break;
        const medea_field line = {text, log->keeps_styles ? length : medea_unstyle(text, length)};
        /* Text copied from a page or a chat keeps its code fence. */
        if (medea_field_trim(line).length == 0 || (*text == '`' && medea_field_starts(line, "```")))
            continue;
        if (!log->input->line_ended)
            return read_last_line(log, line, decimals, err);
        decimals = count_decimals(line);
        status = log->line(log, line, err);
    }
    return status;
}

static medea_status end_log(medea_log *log, const char *name, medea_status status, medea_error *err)
{
    if (status == MEDEA_OK && log->batch)
        hand_over(log);
    await_delivery(log);
    if (status == MEDEA_OK && log->status != MEDEA_OK)
        status = medea_fail(err, log->status, "%s", log->error.message);
    if (status == MEDEA_OK && log->row_count == 0)
        status = medea_fail(err, MEDEA_ERR_DATA, "%s holds no whole %s", name, log->noun);
    if (status == MEDEA_OK && log->has_local_times)
        medea_log_fact(log, "time_zone", medea_field_of(log->zone.name));
    medea_table_destroy(log->batch);
    free(log->fields.items);
    return status == MEDEA_OK ? log->sink->end_run(log->sink, err) : status;
}

/* The order of day and month that the first date to prove one does, among those in the head. */
static medea_date_order find_order(const char *head)
{
    for (const char *at = head; *(at += strcspn(at, "0123456789"));) {
        const medea_field word = {at, strspn(at, "0123456789/")};
        medea_date date;
        if (word.length >= 6 && medea_parse_date(word, &date) && medea_date_proof(date))
            return medea_date_proof(date);
        at += word.length;
    }
    return MEDEA_ORDER_UNKNOWN;
}

static medea_status read_part(void *context, medea_input *input, medea_error *err)
{
    medea_log *log = context;
    log->input = input;
    log->order = input->options->dates ? log->order : find_order(input->head);
    const medea_status status = read_lines(log, err);
    return status == MEDEA_OK && log->finish ? log->finish(log, err) : status;
}

static medea_status begin_log(medea_log *log, const medea_read_options *options, medea_sink *sink,
                              medea_error *err)
{
    log->sink = sink;
    medea_status status = medea_date_order_asked(options, &log->order, err);
    if (status == MEDEA_OK)
        status = medea_zone_load(options->zone, &log->zone, err);
    return status == MEDEA_OK ? sink->begin_run(sink, NULL, &log->run, err) : status;
}

medea_status medea_log_read(medea_log *log, medea_input *input, medea_sink *sink, medea_error *err)
{
    medea_status status = begin_log(log, input->options, sink, err);
    if (status == MEDEA_OK)
        status = medea_input_each(input, read_part, log, err);
    return end_log(log, input->name, status, err);
}
