/*     3 templated_functions_MULTI_TIME
 *     # Name Calls Subrs Excl Incl ProfileCalls # <metadata>...</metadata>
 *     "main [{a.c} {3,1}-{9,1}] => MPI_Init()  " 1 0 17983 17983 0 GROUP="TAU_CALLPATH|MPI"
 *     ...
 *     0 aggregates
 *     2 userevents
 *     # eventname numevents max min mean sumsqr
 *     "Message size sent to all nodes" 10 8 8 8 640
 */
#include "ingest/tau/timers.h"
#include "base/text.h"
#include "ingest/mpi_calls.h"
#include "ingest/trace.h"
#include <stdlib.h>

typedef struct {
    medea_tau_file *file;
    medea_run *run;
    int64_t stated, seen; /* timers */
    bool past_timers;
    medea_names frames; /* as they are written, since call paths repeat each many times */
    uint32_t *frame_regions;
    size_t frame_capacity;
} tau_reader;

static medea_status read_title(tau_reader *reader, char *line, medea_error *err)
{
    static const char mark[] = "templated_functions";
    const char *count = medea_trace_word(&line);
    line += strspn(line, " \t");
    if (!count || !medea_parse_integer(count, strlen(count), &reader->stated) ||
        !medea_starts_with(line, mark))
        return medea_fail(err, MEDEA_ERR_DATA, "a TAU profile begins with 'N %s'", mark);
    const char *metric = line + strlen(mark);
    metric = medea_starts_with(metric, "_MULTI_") ? metric + strlen("_MULTI_")
             : *metric == '_'                     ? metric + 1
                                                  : "TIME";
    reader->file->metric = medea_pool_format(&reader->file->pool, "%.*s",
                                             MEDEA_QUOTE(medea_field_trim(medea_field_of(metric))));
    return MEDEA_OK;
}

static void read_host(medea_tau_file *file, const char *line)
{
    static const char mark[] = "<name>Hostname</name><value>";
    const char *host = strstr(line, mark);
    if (host)
        file->host = medea_pool_format(&file->pool, "%.*s", (int)strcspn(host + strlen(mark), "<"),
                                       host + strlen(mark));
}

/* "solve [{file.c} {3,1}-{9,1}]" loses its place. Loops and OpenMP constructs, whose names have a
 * colon or begin with "OpenMP", are told apart by nothing else, and keep it. */
static uint32_t add_region(medea_run *run, char *name)
{
    medea_region region = {0};
    char *place = strstr(name, " [{"), *file_end = place ? strstr(place, "} {") : NULL;
    if (file_end && !strstr(name, ": ") && !medea_starts_with(name, "OpenMP")) {
        *place = *file_end = '\0';
        region.file = place + strlen(" [{");
        region.line = (uint32_t)strtoul(file_end + strlen("} {"), NULL, 10);
    }
    const medea_field trimmed = medea_field_trim(medea_field_of(name));
    name += trimmed.text - name;
    name[trimmed.length] = '\0';
    region.name = name;
    if (medea_starts_with(name, "MPI_") && medea_ends_with(name, "()")) {
        name[trimmed.length - 2] = '\0';
        region.role = medea_mpi_call_named(name).role;
        region.paradigm = "mpi";
        name[trimmed.length - 2] = '(';
    }
    return medea_run_add_region(run, &region);
}

static uint32_t region_of_frame(tau_reader *reader, char *frame, size_t length)
{
    const size_t known = reader->frames.count;
    const uint32_t id = medea_names_add(&reader->frames, frame, length);
    if (id == MEDEA_NONE ||
        !medea_reserve(reader->frame_regions, reader->frame_capacity, (size_t)id + 1)) {
        reader->run->pool.failed = true;
        return MEDEA_NONE;
    }
    frame[length] = '\0';
    if (id == known)
        reader->frame_regions[id] = add_region(reader->run, frame);
    return reader->frame_regions[id];
}

/* Splits `"NAME" N N N...`. A name may hold quotes itself, so it ends at the last before `end`. */
static bool split_record(char *line, char *end, double *numbers, size_t count)
{
    char *quote = memrchr(line, '"', (size_t)(end - line));
    if (*line != '"' || quote == line)
        return false;
    *end = *quote++ = '\0';
    for (size_t i = 0; i < count; i++) {
        const char *word = medea_trace_word(&quote);
        if (!word || !medea_field_number(medea_field_of(word), &numbers[i]))
            return false;
    }
    return true;
}

/* TAU lists samples, call sites and calls by argument beside the timers that hold the same time. */
static bool repeats_others(const char *name, const char *groups)
{
    static const char *const marks[] = {"[CALLSITE]", "[SAMPLE]", "[CONTEXT]", "[UNWIND]",
                                        "[SUMMARY]"};
    for (; (name = strchr(name, '[')) != NULL; name++)
        for (size_t i = 0; name[1] != '{' && i < MEDEA_COUNT(marks); i++)
            if (medea_starts_with(name, marks[i]))
                return true;
    return strstr(groups, "TAU_PARAM");
}

static medea_status add_timer(tau_reader *reader, char *name, medea_tau_timer timer,
                              medea_error *err)
{
    medea_tau_file *file = reader->file;
    timer.first = file->region_count;
    for (char *arrow; name; name = arrow ? arrow + strlen(" => ") : NULL, timer.depth++) {
        arrow = strstr(name, " => ");
        if (!medea_reserve(file->regions, file->region_capacity, file->region_count + 1))
            return medea_fail_memory(err);
        const uint32_t region =
            region_of_frame(reader, name, arrow ? (size_t)(arrow - name) : strlen(name));
        if (region == MEDEA_NONE)
            return medea_fail_memory(err);
        file->regions[file->region_count++] = region;
    }
    if (!medea_reserve(file->timers, file->timer_capacity, file->timer_count + 1))
        return medea_fail_memory(err);
    file->timers[file->timer_count++] = timer;
    return MEDEA_OK;
}

static medea_status read_timer(tau_reader *reader, char *line, medea_error *err)
{
    char *groups = strstr(line, " GROUP=\"");
    double numbers[5];
    if (!split_record(line, groups ? groups : line + strlen(line), numbers, MEDEA_COUNT(numbers)))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "a timer needs its name in quotes, then calls, subroutines, exclusive, "
                          "inclusive and profiled calls");
    reader->seen++;
    if (!repeats_others(line, groups ? groups + 1 : ""))
        return add_timer(reader, line + 1,
                         (medea_tau_timer){0, 0, numbers[0], numbers[2], numbers[3]}, err);
    medea_run_repair(reader->run, "skipped_timer", 1,
                     "'%.*s' was left out: samples, call sites and parameters repeat the time of "
                     "other timers",
                     MEDEA_QUOTE(medea_field_of(line + 1)));
    return MEDEA_OK;
}

static medea_status read_event(medea_tau_file *file, char *line, medea_error *err)
{
    double numbers[5]; /* count, most, least, mean, sum of squares */
    const bool sent = medea_starts_with(line, "\"Message size sent to all nodes\"");
    if (!sent && !medea_starts_with(line, "\"Message size received from all nodes\""))
        return MEDEA_OK;
    if (!split_record(line, line + strlen(line), numbers, MEDEA_COUNT(numbers)))
        return medea_fail(err, MEDEA_ERR_DATA, "an event needs five numbers after its name");
    *(sent ? &file->sent : &file->received) =
        (medea_tau_event){numbers[0], round(numbers[0] * numbers[3])};
    return MEDEA_OK;
}

static medea_status read_line(void *context, char *line, medea_error *err)
{
    tau_reader *reader = context;
    if (!reader->file->metric)
        return read_title(reader, line, err);
    if (*line == '#') {
        read_host(reader->file, line);
        return MEDEA_OK;
    }
    reader->past_timers |= medea_is_digit(*line) && strstr(line, "aggregates");
    return reader->past_timers ? read_event(reader->file, line, err)
                               : read_timer(reader, line, err);
}

medea_status medea_tau_file_read(medea_tau_file *file, medea_input *input, medea_run *run,
                                 medea_error *err)
{
    tau_reader reader = {.file = file, .run = run};
    const medea_status status = medea_trace_read_lines(input, run, read_line, &reader, err);
    if (status == MEDEA_OK &&
        (!file->metric || (!reader.past_timers && reader.seen < reader.stated)))
        medea_run_repair(run, "missing_timers", 1, "%s is cut off after %lld timer%s", input->name,
                         (long long)reader.seen, medea_plural((size_t)reader.seen));
    medea_names_release(&reader.frames);
    free(reader.frame_regions);
    return status == MEDEA_OK && file->pool.failed ? medea_fail_memory(err) : status;
}

void medea_tau_file_release(medea_tau_file *file)
{
    free(file->timers);
    free(file->regions);
    medea_pool_release(&file->pool);
}
