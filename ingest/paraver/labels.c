/* The two files beside a trace: .pcf names its states, event types and values, .row its threads and
 * nodes. Both are made of sections, and most sections only concern the display. */
#include "base/text.h"
#include "ingest/field.h"
#include "ingest/paraver/trace.h"
#include <unistd.h>

typedef enum { IGNORED, STATES, TYPES, VALUES, THREADS, NODES } section;

typedef struct {
    paraver_trace *trace;
    section section;
    uint32_t group[64]; /* the types that share the next values */
    size_t group_size, row;
} label_reader;

paraver_type *medea_paraver_type(paraver_trace *trace, uint32_t type)
{
    const uint64_t *index = medea_map_find(&trace->type_ids, type);
    return index ? &trace->types[*index] : NULL;
}

const char *medea_paraver_full_name(paraver_trace *trace, const char *label)
{
    const char *dots = strstr(label, ".."), *whole = dots ? strstr(dots, " [") : NULL;
    if (!whole || !medea_ends_with(whole, "]"))
        return label;
    return medea_pool_format(&trace->run->pool, "%.*s", (int)strlen(whole) - 3, whole + 2);
}

const char *medea_paraver_label(const paraver_trace *trace, uint32_t type, int64_t value)
{
    const uint64_t *word = medea_map_find(&trace->value_labels, medea_paraver_key(type, value));
    return word ? trace->words.strings[*word] : NULL;
}

static bool take_number(char **cursor, int64_t *out)
{
    const char *word = medea_trace_word(cursor);
    return word && medea_parse_integer(word, strlen(word), out);
}

static uint32_t add_word(paraver_trace *trace, const char *text)
{
    const medea_field label = medea_field_unquote(medea_field_trim(medea_field_of(text)));
    const uint32_t word = medea_names_add(&trace->words, label.text, label.length);
    trace->run->pool.failed |= word == MEDEA_NONE;
    return word;
}

/* A line is "COLOUR TYPE LABEL". */
static void add_type(label_reader *reader, char *rest)
{
    paraver_trace *trace = reader->trace;
    int64_t type;
    if (!take_number(&rest, &type) || type < 0 || type >= MEDEA_NONE)
        return;
    const uint32_t word = add_word(trace, rest);
    if (!medea_reserve(trace->types, trace->type_capacity, trace->type_count + 1))
        trace->run->pool.failed = true;
    if (trace->run->pool.failed)
        return;
    if (*medea_paraver_slot(trace, &trace->type_ids, (uint64_t)type, trace->type_count) ==
        trace->type_count)
        trace->types[trace->type_count++] = (paraver_type){trace->words.strings[word], false};
    if (reader->group_size < MEDEA_COUNT(reader->group) && !trace->run->pool.failed)
        reader->group[reader->group_size++] = (uint32_t)type;
}

static void add_value(label_reader *reader, int64_t value, const char *label)
{
    paraver_trace *trace = reader->trace;
    const uint32_t word = add_word(trace, label);
    if (word == MEDEA_NONE || !*trace->words.strings[word])
        return;
    if (reader->section == STATES)
        medea_paraver_slot(trace, &trace->value_labels, medea_paraver_key(PARAVER_STATES, value),
                           word);
    for (size_t i = 0; reader->section == VALUES && i < reader->group_size; i++) {
        medea_paraver_slot(trace, &trace->value_labels, medea_paraver_key(reader->group[i], value),
                           word);
        medea_paraver_type(trace, reader->group[i])->has_values = true;
    }
}

static medea_status read_pcf_line(void *context, char *line, medea_error *err)
{
    (void)err;
    label_reader *reader = context;
    const char *word = medea_trace_word(&line);
    int64_t number;
    if (!word || *word == '#' || strcmp(word, "PRECISION") == 0)
        return MEDEA_OK;
    if (!medea_parse_integer(word, strlen(word), &number)) {
        reader->section = strcmp(word, "STATES") == 0       ? STATES
                          : strcmp(word, "EVENT_TYPE") == 0 ? TYPES
                          : strcmp(word, "VALUES") == 0     ? VALUES
                                                            : IGNORED;
        if (reader->section != VALUES)
            reader->group_size = 0;
    } else if (reader->section == TYPES) {
        add_type(reader, line);
    } else if (reader->section != IGNORED) {
        add_value(reader, number, line);
    }
    return MEDEA_OK;
}

static medea_status read_row_line(void *context, char *line, medea_error *err)
{
    label_reader *reader = context;
    paraver_trace *trace = reader->trace;
    const medea_field text = medea_field_trim(medea_field_of(line));
    if (medea_field_starts(text, "LEVEL ")) {
        reader->section = medea_field_starts(text, "LEVEL THREAD ") ? THREADS
                          : medea_field_starts(text, "LEVEL NODE ") ? NODES
                                                                    : IGNORED;
        reader->row = 0;
        return MEDEA_OK;
    }
    const uint32_t word = reader->section == IGNORED ? MEDEA_NONE : add_word(trace, line);
    if (word == MEDEA_NONE)
        return MEDEA_OK;
    if (reader->section == NODES) {
        if (!medea_reserve(trace->nodes, trace->node_capacity, trace->node_count + 1))
            return medea_fail_memory(err);
        trace->nodes[trace->node_count++] = trace->words.strings[word];
    } else if (reader->row < trace->thread_count) {
        trace->threads[reader->row++].label = trace->words.strings[word];
    }
    return MEDEA_OK;
}

/* The file with another extension, compressed like the trace or not at all; NULL if there is none.
 */
static const char *companion(paraver_trace *trace, const char *extension)
{
    const char *path = trace->input->path, *ending = NULL;
    for (const char *at = basename(path); (at = strcasestr(at, ".prv")); at++)
        ending = at;
    for (int packed = 0; ending && packed < 2; packed++) {
        const char *other = medea_pool_format(&trace->run->pool, "%.*s.%s%s", (int)(ending - path),
                                              path, extension, packed ? ending + 4 : "");
        if (access(other, F_OK) == 0)
            return other;
    }
    return NULL;
}

static medea_status read_file(paraver_trace *trace, const char *path, medea_record_reader *read,
                              medea_error *err)
{
    medea_input *input = NULL;
    label_reader reader = {.trace = trace};
    medea_status status = medea_input_open(path, trace->input->options, &input, err);
    if (status == MEDEA_OK && !input->is_folder)
        status = medea_trace_read_lines(input, trace->run, read, &reader, err);
    medea_input_close(input);
    return status;
}

medea_status medea_paraver_read_labels(paraver_trace *trace, medea_error *err)
{
    const char *pcf = companion(trace, "pcf");
    if (!pcf)
        medea_run_repair(trace->run, "no_labels", 1,
                         "there is no .pcf file beside the trace, so only the common MPI calls and "
                         "states have names");
    return pcf ? read_file(trace, pcf, read_pcf_line, err) : MEDEA_OK;
}

medea_status medea_paraver_read_rows(paraver_trace *trace, medea_error *err)
{
    const char *row = companion(trace, "row");
    return row ? read_file(trace, row, read_row_line, err) : MEDEA_OK;
}
