/* The Standard Workload Format of the Parallel Workloads Archive: a header of ';' comments, then
 * 18 numbers for each job, with -1 for what is unknown. */
#include "base/text.h"
#include "ingest/log.h"
#include <ctype.h>
#include <stdlib.h>

enum {
    JOB,
    SUBMIT,
    WAIT,
    RUN,
    PROCESSORS,
    CPU_TIME,
    MEMORY,
    REQUESTED_PROCESSORS,
    REQUESTED_TIME,
    REQUESTED_MEMORY,
    STATUS,
    USER,
    GROUP,
    APPLICATION,
    QUEUE,
    PARTITION,
    PRECEDING_JOB,
    THINK_TIME,
    FIELD_COUNT
};
enum { FIRST_PART_STATUS = 2, LAST_PART_STATUS = 4, KILOBYTE = 1024, LONGEST_FACT = 4096 };

typedef struct {
    double values[FIELD_COUNT]; /* NaN where unknown */
} swf_record;

typedef struct {
    medea_log log;
    size_t width;                 /* of the first record; some logs add fields of their own */
    medea_map queues, partitions; /* number -> id in `names` */
    medea_names names;
    char last_key[32];  /* of the header, which the next line may continue */
    double *whole_jobs; /* the numbers of jobs that have a line for all of their execution */
    swf_record *parts;
    size_t whole_count, whole_capacity, part_count, part_capacity;
} swf_reader;

static medea_field first_word(medea_field text, medea_field *rest)
{
    size_t length = 0;
    while (length < text.length && !medea_is_blank(text.text[length]))
        length++;
    *rest = medea_field_trim((medea_field){text.text + length, text.length - length});
    return (medea_field){text.text, length};
}

/* "Queue: 3 normal". A longer description is no name. */
static bool name_number(swf_reader *reader, medea_map *map, medea_field value)
{
    medea_field name, rest;
    const medea_field word = first_word(value, &name);
    int64_t number;
    first_word(name, &rest);
    if (!medea_parse_integer(word.text, word.length, &number) || name.length == 0 ||
        (rest.length > 0 && name.length > 24))
        return false;
    const uint32_t id = medea_names_add(&reader->names, name.text, name.length);
    reader->log.run->pool.failed |=
        id == MEDEA_NONE || !medea_map_insert(map, (uint64_t)number, id);
    return true;
}

static void append_fact(swf_reader *reader, const char *joint, medea_field value)
{
    medea_run *run = reader->log.run;
    const char *known = medea_facts_find(&run->metadata, reader->last_key);
    if (known ? strlen(known) > LONGEST_FACT : run->metadata.count > 200)
        return;
    medea_text joined = {0};
    medea_text_format(&joined, "%s%s%.*s", known ? known : "", known ? joint : "",
                      (int)value.length, value.text);
    medea_run_set(run, &run->metadata, reader->last_key, medea_text_string(&joined));
    run->pool.failed |= joined.failed;
    medea_text_release(&joined);
}

static void read_fact(swf_reader *reader, medea_field key, medea_field value)
{
    medea_log *log = &reader->log;
    medea_field rest;
    const medea_field word = first_word(value, &rest);
    int64_t number;
    const bool is_count = medea_parse_integer(word.text, word.length, &number) && number >= 0;
    memcpy(reader->last_key, key.text, key.length);
    reader->last_key[key.length] = '\0';
    if ((medea_field_is(key, "Queue") && name_number(reader, &reader->queues, value)) ||
        (medea_field_is(key, "Partition") && name_number(reader, &reader->partitions, value)))
        reader->last_key[0] = '\0';
    else if (medea_field_is(key, "UnixStartTime") && is_count)
        medea_log_fact(log, "start_time", word);
    else if (medea_field_is(key, "TimeZoneString"))
        medea_log_fact(log, "time_zone", word);
    else if (medea_field_starts(key, "Max") && is_count)
        medea_log_fact(log, reader->last_key, word); /* sizes of partitions may follow */
    else
        append_fact(reader, "; ", value);
    if (medea_field_is(key, "MaxProcs") && is_count && number > 0)
        medea_log_fact(log, "processors", word);
}

static void read_comment(swf_reader *reader, medea_field line)
{
    const medea_field text = medea_field_trim((medea_field){line.text + 1, line.length - 1});
    size_t length = 0;
    while (length < text.length && isalpha((unsigned char)text.text[length]))
        length++;
    const medea_field key = {text.text, length};
    const bool has_key = length > 0 && length < sizeof reader->last_key && length < text.length &&
                         text.text[length] == ':' && !medea_field_is(key, "http|https|ftp");
    const medea_field value =
        has_key ? medea_field_trim((medea_field){text.text + length + 1, text.length - length - 1})
                : text;
    if (value.length == 0 || reader->width > 0)
        reader->last_key[0] = '\0';
    else if (has_key)
        read_fact(reader, key, value);
    else if (reader->last_key[0] && medea_field_starts(line, ";   "))
        append_fact(reader, " ", value);
}

/* snprintf would take most of the time of reading a log. */
static medea_value number_text(double number, medea_label *buffer)
{
    if (isnan(number))
        return medea_null();
    if (number > 1e15 || number != (double)(uint64_t)number) {
        *buffer = medea_real_text(number);
        return medea_string(buffer->text);
    }
    char *at = buffer->text + sizeof buffer->text - 1;
    *at = '\0';
    uint64_t whole = (uint64_t)number;
    do
        *--at = (char)('0' + whole % 10);
    while ((whole /= 10) > 0);
    return medea_string(at);
}

static medea_value named_number(const swf_reader *reader, const medea_map *map, double number,
                                medea_label *buffer)
{
    const uint64_t *id = number < 1e15 ? medea_map_find(map, (uint64_t)number) : NULL;
    return id ? medea_string(reader->names.strings[*id]) : number_text(number, buffer);
}

static medea_value status_text(double status, medea_label *buffer)
{
    static const char *const words[] = {"failed",    "completed", "preempted",
                                        "completed", "failed",    "cancelled"};
    return status <= 5 ? medea_string(words[(size_t)status]) : number_text(status, buffer);
}

/* The file gives CPU time and memory per processor. */
static void add_job(swf_reader *reader, const double *values, size_t attempt)
{
    medea_label texts[FIELD_COUNT];
    const double asked =
        isnan(values[REQUESTED_PROCESSORS]) ? values[PROCESSORS] : values[REQUESTED_PROCESSORS];
    const medea_value row[MEDEA_JOB_COLUMN_COUNT] = {
        [MEDEA_JOB_NAME] = number_text(values[JOB], &texts[JOB]),
        [MEDEA_JOB_ATTEMPT] = medea_integer(attempt),
        [MEDEA_JOB_SUBMIT_TIME] = medea_real(values[SUBMIT]),
        [MEDEA_JOB_WAIT_TIME] = medea_real(values[WAIT]),
        [MEDEA_JOB_RUN_TIME] = medea_real(values[RUN]),
        [MEDEA_JOB_PROCESSORS] = medea_job_count(values[PROCESSORS]),
        [MEDEA_JOB_CPU_TIME] = medea_real(values[CPU_TIME] * values[PROCESSORS]),
        [MEDEA_JOB_MEMORY] = medea_real(values[MEMORY] * KILOBYTE * values[PROCESSORS]),
        [MEDEA_JOB_REQUESTED_PROCESSORS] = medea_job_count(values[REQUESTED_PROCESSORS]),
        [MEDEA_JOB_REQUESTED_TIME] = medea_real(values[REQUESTED_TIME]),
        [MEDEA_JOB_REQUESTED_MEMORY] = medea_real(values[REQUESTED_MEMORY] * KILOBYTE * asked),
        [MEDEA_JOB_STATUS] = status_text(values[STATUS], &texts[STATUS]),
        [MEDEA_JOB_USER] = number_text(values[USER], &texts[USER]),
        [MEDEA_JOB_ACCOUNT] = number_text(values[GROUP], &texts[GROUP]),
        [MEDEA_JOB_APPLICATION] = number_text(values[APPLICATION], &texts[APPLICATION]),
        [MEDEA_JOB_QUEUE] = named_number(reader, &reader->queues, values[QUEUE], &texts[QUEUE]),
        [MEDEA_JOB_PARTITION] =
            named_number(reader, &reader->partitions, values[PARTITION], &texts[PARTITION]),
        [MEDEA_JOB_PRECEDING_JOB] = number_text(values[PRECEDING_JOB], &texts[PRECEDING_JOB]),
        [MEDEA_JOB_THINK_TIME] = medea_real(values[THINK_TIME])};
    medea_log_add(&reader->log, row);
}

static medea_status read_values(swf_reader *reader, swf_record *record, medea_error *err)
{
    const medea_log *log = &reader->log;
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        const medea_field field = log->fields.items[i];
        double value = -1;
        const bool unknown = field.length == 2 && field.text[0] == '-' && field.text[1] == '1';
        if (!unknown && !medea_parse_real(field.text, field.length, &value))
            return medea_input_fail(log->input, err, "field %zu is '%.*s', not a number", i + 1,
                                    MEDEA_QUOTE(field));
        if (value < 0 && value != -1)
            medea_run_repair(log->run, "negative_value", 1,
                             "line %zu: field %zu is %.*s, and counts as unknown",
                             log->input->line_number, i + 1, MEDEA_QUOTE(field));
        record->values[i] = value < 0 ? NAN : fabs(value);
    }
    return MEDEA_OK;
}

static medea_status check_width(swf_reader *reader, medea_error *err)
{
    const medea_log *log = &reader->log;
    const size_t count = log->fields.count;
    if (reader->width == 0 && count > FIELD_COUNT)
        medea_run_repair(log->run, "extra_fields", 1,
                         "line %zu: records have %zu fields; those after the 18th are ignored",
                         log->input->line_number, count);
    if (reader->width == 0)
        reader->width = MEDEA_MAX(count, (size_t)FIELD_COUNT);
    if (count != reader->width)
        return medea_input_fail(log->input, err, "%zu field%s, but a job has %zu", count,
                                medea_plural(count), reader->width);
    return MEDEA_OK;
}

static medea_status read_line(medea_log *log, medea_field line, medea_error *err)
{
    swf_reader *reader = (swf_reader *)log;
    line = medea_field_trim(line);
    if (*line.text == ';' || *line.text == '#') {
        read_comment(reader, line);
        return MEDEA_OK;
    }
    const char *comment = memchr(line.text, ';', line.length);
    swf_record record;
    medea_status status =
        medea_log_split(log, comment ? medea_field_between(line.text, comment) : line, ' ', err);
    if (status == MEDEA_OK)
        status = check_width(reader, err);
    if (status == MEDEA_OK)
        status = read_values(reader, &record, err);
    if (status != MEDEA_OK)
        return status;
    if (record.values[STATUS] >= FIRST_PART_STATUS && record.values[STATUS] <= LAST_PART_STATUS) {
        if (!medea_reserve(reader->parts, reader->part_capacity, reader->part_count + 1))
            return medea_fail_memory(err);
        reader->parts[reader->part_count++] = record;
        return MEDEA_OK;
    }
    if (!medea_reserve(reader->whole_jobs, reader->whole_capacity, reader->whole_count + 1))
        return medea_fail_memory(err);
    reader->whole_jobs[reader->whole_count++] = record.values[JOB];
    add_job(reader, record.values, 1);
    return MEDEA_OK;
}

static uint64_t job_key(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

/* A job that ran in parts counts once if it also has a whole line. Else each part is an attempt,
 * and one without a submit time waits from the end of the one before. */
static medea_status add_parts(medea_log *log, medea_error *err)
{
    swf_reader *reader = (swf_reader *)log;
    medea_map latest = {0}; /* job -> attempts so far and the index of the last; or `whole` */
    const uint64_t whole = UINT64_MAX;
    bool fits = true;
    for (size_t i = 0; fits && reader->part_count > 0 && i < reader->whole_count; i++)
        fits = medea_map_insert(&latest, job_key(reader->whole_jobs[i]), whole) != NULL;
    for (size_t i = 0; fits && i < reader->part_count; i++) {
        double *values = reader->parts[i].values;
        uint64_t *known = medea_map_insert(&latest, job_key(values[JOB]), 0);
        fits = known != NULL;
        if (fits && *known == whole) {
            medea_run_repair(log->run, "partial_execution", 1,
                             "job %s has a line for its whole execution, so those for its parts "
                             "were left out",
                             medea_real_text(values[JOB]).text);
        } else if (fits) {
            const uint32_t attempt = (uint32_t)(*known >> 32) + 1;
            const double *before = reader->parts[(uint32_t)*known].values;
            if (attempt > 1 && isnan(values[SUBMIT]))
                values[SUBMIT] = before[SUBMIT] + before[WAIT] + before[RUN];
            *known = medea_pair_key(attempt, (uint32_t)i);
            add_job(reader, values, attempt);
        }
    }
    medea_map_release(&latest);
    return fits ? MEDEA_OK : medea_fail_memory(err);
}

static medea_status read_swf(medea_input *input, medea_sink *sink, medea_error *err)
{
    swf_reader reader = {.log = {MEDEA_TABLE_JOBS, read_line, add_parts, .noun = "job"}};
    const medea_status status = medea_log_read(&reader.log, input, sink, err);
    medea_map_release(&reader.queues);
    medea_map_release(&reader.partitions);
    medea_names_release(&reader.names);
    free(reader.whole_jobs);
    free(reader.parts);
    return status;
}

static size_t count_numbers(medea_field line, size_t *unknowns)
{
    size_t count = 0;
    for (double value; line.length > 0; count++) {
        const medea_field word = first_word(line, &line);
        if (!medea_parse_real(word.text, word.length, &value))
            return 0;
        *unknowns += value == -1;
    }
    return count;
}

/* Eighteen numbers alone could be any matrix, but no real log knows every field. */
static medea_match recognise_swf(const medea_input *input)
{
    medea_field rest = {input->head, input->head_length}, line;
    bool has_header = false;
    const bool named = strcasestr(basename(input->path), ".swf") != NULL;
    while (medea_field_next_line(&rest, &line)) {
        line = medea_field_trim(line);
        if (line.length == 0 || *line.text == '#' || *line.text == '`')
            continue;
        if (*line.text != ';') {
            size_t unknowns = 0;
            const size_t count = count_numbers(line, &unknowns);
            if (count > 0 && (named || (count == FIELD_COUNT && unknowns > 0)))
                return has_header ? MEDEA_MATCH_SURE : MEDEA_MATCH_LIKELY;
            break;
        }
        line = medea_field_trim((medea_field){line.text + 1, line.length - 1});
        has_header |= medea_field_is(first_word(line, &line),
                                     "MaxJobs:|MaxRecords:|MaxProcs:|MaxNodes:|UnixStartTime:");
    }
    return has_header ? MEDEA_MATCH_SURE : MEDEA_MATCH_NONE;
}

const medea_format medea_swf_format = {.name = "swf",
                                       .description = "job log in the Standard Workload Format",
                                       .recognise = recognise_swf,
                                       .read = read_swf};
