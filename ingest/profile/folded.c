/* Folded stacks, the input of flame graphs: "main;solve;dot 12", the outermost caller first. */
#include "ingest/format.h"
#include "ingest/profile/sums.h"
#include "ingest/trace.h"
#include <stdlib.h>

typedef struct {
    medea_run *run;
    medea_sums sums;
    uint32_t metric;   /* MEDEA_NONE until a comment or the first stack sets it */
    double per_unit;   /* the file's counts in one unit of the metric */
    uint32_t *callers; /* the previous stack: sorted files repeat most of it */
    size_t depth, capacity;
} folded_reader;

/* Splits a line at its last blank. */
static bool split_count(medea_field line, medea_field *stack, double *count)
{
    line = medea_field_trim(line);
    const char *end = line.text + line.length, *start = end;
    while (start > line.text && !medea_is_blank(start[-1]))
        start--;
    *stack = medea_field_trim(medea_field_between(line.text, start));
    return medea_parse_real(start, (size_t)(end - start), count);
}

/* "# metric: time (ns)" says what the counts are. */
static void read_metric(folded_reader *reader, char *text)
{
    static const struct {
        const char *name;
        double per_second;
    } units[] = {{"s", 1}, {"ms", 1e3}, {"us", 1e6}, {"ns", 1e9}};
    medea_metric metric = {.unit = ""};
    medea_field name = medea_field_trim(medea_field_of(text));
    char *bracket = strrchr(text, '(');
    if (bracket && medea_field_ends(name, ")")) {
        *strrchr(bracket, ')') = '\0';
        metric.unit = bracket + 1;
        name = medea_field_trim(medea_field_between(name.text, bracket));
    }
    text[name.text - text + (ptrdiff_t)name.length] = '\0';
    metric.name = name.length ? name.text : "samples";
    reader->per_unit = 1;
    for (size_t i = 0; i < MEDEA_COUNT(units); i++)
        if (strcmp(metric.unit, units[i].name) == 0) {
            reader->per_unit = units[i].per_second;
            metric.unit = "s";
            break;
        }
    reader->metric = medea_run_add_metric(reader->run, &metric);
}

static bool is_call_of(const medea_run *run, uint32_t callpath, medea_field frame)
{
    const char *name = run->regions[run->callpaths[callpath].region].name;
    return strncmp(name, frame.text, frame.length) == 0 && !name[frame.length];
}

static uint32_t find_callpath(folded_reader *reader, medea_field stack)
{
    const char *end = stack.text + stack.length;
    uint32_t callpath = MEDEA_NONE;
    size_t depth = 0;
    for (const char *at = stack.text; at < end || depth == 0; depth++) {
        const char *stop = memchr(at, ';', (size_t)(end - at));
        medea_field frame = medea_field_trim(medea_field_between(at, stop ? stop : end));
        frame = frame.length ? frame : medea_field_of("[unknown]");
        at = stop ? stop + 1 : end;
        if (depth >= reader->depth || !is_call_of(reader->run, reader->callers[depth], frame)) {
            callpath =
                medea_profile_call(reader->run, callpath, medea_profile_region(reader->run, frame));
            if (reader->run->pool.failed ||
                !medea_reserve(reader->callers, reader->capacity, depth + 1))
                return MEDEA_NONE;
            reader->callers[depth] = callpath;
            reader->depth = depth + 1;
        }
        callpath = reader->callers[depth];
    }
    return callpath;
}

static medea_status read_line(void *context, char *line, medea_error *err)
{
    static const char metric_comment[] = "# metric:";
    folded_reader *reader = context;
    if (strncmp(line, metric_comment, strlen(metric_comment)) == 0)
        read_metric(reader, line + strlen(metric_comment));
    if (*line == '#')
        return MEDEA_OK;
    medea_field stack;
    double count;
    if (!split_count(medea_field_of(line), &stack, &count) || count < 0)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "a stack must end in a blank and a count that is not negative");
    if (reader->metric == MEDEA_NONE)
        reader->metric = medea_run_add_metric(reader->run, &(medea_metric){.name = "samples"});
    medea_sums_add(&reader->sums, 0, find_callpath(reader, stack), reader->metric, NAN,
                   count / reader->per_unit);
    return MEDEA_OK;
}

/* What the head's whole lines look like. */
typedef struct {
    size_t stacks, nested, two_counts, others;
    bool names_metric;
} line_census;

static line_census take_census(const medea_input *input)
{
    line_census census = {0};
    medea_field rest = {input->head, input->head_length}, line, stack, shorter;
    while (medea_field_next_line(&rest, &line)) {
        double count;
        line = medea_field_trim(line);
        census.names_metric |= medea_field_starts(line, "# metric:");
        if (!line.length || *line.text == '#')
            continue;
        if (!split_count(line, &stack, &count) || medea_field_ends(stack, ";") ||
            medea_field_ends(stack, ",")) {
            census.others += rest.length > 0 || census.stacks == 0;
            continue;
        }
        census.stacks++;
        census.nested += memchr(stack.text, ';', stack.length) != NULL && *stack.text != ';';
        census.two_counts += split_count(stack, &shorter, &count);
    }
    return census;
}

static medea_status read_folded(medea_input *input, medea_sink *sink, medea_error *err)
{
    const line_census census = take_census(input);
    if (census.stacks > 1 && census.two_counts == census.stacks)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s: each stack has two counts, as in a differential flame graph; import "
                          "the two profiles by themselves, and compare them",
                          input->name);
    folded_reader reader = {.metric = MEDEA_NONE, .per_unit = 1};
    medea_status status = sink->begin_run(sink, NULL, &reader.run, err);
    if (status != MEDEA_OK)
        return status;
    medea_profile_whole_program(reader.run);
    status = medea_trace_read_lines(input, reader.run, read_line, &reader, err);
    if (status == MEDEA_OK && reader.sums.count == 0 && !reader.sums.failed)
        status = medea_fail(err, MEDEA_ERR_DATA, "%s holds no stack", input->name);
    if (status == MEDEA_OK)
        status = medea_sums_end_run(&reader.sums, sink, err);
    medea_sums_release(&reader.sums);
    free(reader.callers);
    return status;
}

/* Without any ';' the lines could as well be a table of two columns, so the name decides. */
static medea_match recognise_folded(const medea_input *input)
{
    const line_census census = take_census(input);
    const bool named = strstr(basename(input->path), ".folded") != NULL ||
                       strstr(basename(input->path), ".collapsed") != NULL;
    return census.stacks > 2 * census.others && (census.nested || census.names_metric || named)
               ? MEDEA_MATCH_LIKELY
               : MEDEA_MATCH_NONE;
}

const medea_format medea_folded_format = {.name = "folded",
                                          .description = "folded stacks, as for flame graphs",
                                          .recognise = recognise_folded,
                                          .read = read_folded};
