/* Extra-P's three JSON forms, told apart by where each value stands:
 *
 *   lines:  {"params": {"p": 2}, "callpath": "main", "metric": "time", "value": [1.5, 1.6]}
 *           (TaLPas says "parameters", and has ';' between the members)
 *   nested: {"parameters": ["p"], "measurements": {"main": {"time": [{"point": [2], "values":
 * []}]}}} by id:  arrays of parameters, callpaths, metrics, coordinates and measurements with ids
 */
#include "base/text.h"
#include "ingest/extrap/experiment.h"
#include "ingest/extrap/ids.h"
#include <yajl/yajl_parse.h>

enum { DEEPEST = 6 };

typedef enum { OTHER, PARAMETERS, VALUE, CALLPATH, METRIC, MEASUREMENTS, LIST } top_key;

typedef struct {
    medea_experiment *experiment;
    medea_experiment_ids ids;
    const char *problem;
    size_t depth;
    top_key top;
    bool is_object[DEEPEST + 1];
    medea_text keys[DEEPEST + 1]; /* the current one of each open object */

    /* The line or nested entry being read. Its values are in the experiment from `first` on. */
    size_t first, coordinate_count, expected_coordinates;
    medea_experiment_point point;
    uint32_t callpath, metric;
    bool has_value;
} json_reader;

static int refuse(json_reader *reader, const char *problem)
{
    reader->problem = problem;
    return 0;
}

static const char *key_at(const json_reader *reader, size_t depth)
{
    return medea_text_string(&reader->keys[depth]);
}

static bool is_by_id(const json_reader *reader)
{
    return reader->depth >= 3 && reader->depth <= 5 && !reader->is_object[2] &&
           reader->is_object[reader->depth] &&
           (reader->top == LIST || reader->top == PARAMETERS || reader->top == MEASUREMENTS);
}

static bool is_nested(const json_reader *reader, size_t depth)
{
    return reader->top == MEASUREMENTS && reader->depth == depth && reader->is_object[2];
}

static uint32_t name_id(medea_names *names, uint32_t id)
{
    return id == MEDEA_NONE ? medea_names_add(names, "", 0) : id;
}

static void begin_record(json_reader *reader)
{
    reader->first = reader->experiment->count;
    reader->coordinate_count = 0;
    reader->has_value = false;
    reader->point = (medea_experiment_point){0};
}

static int end_record(json_reader *reader)
{
    medea_experiment *experiment = reader->experiment;
    if (!reader->has_value)
        return refuse(reader, "a measurement has no value");
    if (reader->expected_coordinates == 0)
        reader->expected_coordinates = reader->coordinate_count;
    if (reader->coordinate_count == 0 || reader->coordinate_count != reader->expected_coordinates ||
        reader->coordinate_count < experiment->parameters.count)
        return refuse(reader, "a measurement must have one number for each parameter");
    const uint32_t point = medea_experiment_add_point(experiment, &reader->point);
    for (size_t i = reader->first; i < experiment->count; i++) {
        experiment->measurements[i].point = point;
        experiment->measurements[i].callpath = name_id(&experiment->callpaths, reader->callpath);
        experiment->measurements[i].metric = name_id(&experiment->metrics, reader->metric);
    }
    begin_record(reader);
    return 1;
}

static int set_coordinate(json_reader *reader, size_t parameter, double value)
{
    if (parameter >= MEDEA_MOST_EXPERIMENT_PARAMETERS)
        return refuse(reader, "more than 16 parameters");
    if (isnan(value))
        return refuse(reader, "a parameter's value must be a number");
    reader->point.coordinates[parameter] = value;
    reader->coordinate_count++;
    return 1;
}

static uint32_t add_name(json_reader *reader, medea_names *names, medea_field name)
{
    name = medea_field_trim(name);
    const uint32_t id = medea_names_add(names, name.text, name.length);
    reader->experiment->failed |= id == MEDEA_NONE;
    return id;
}

/* Numbers and strings are taken alike, since some scripts quote their numbers. Null has no text. */
static int take_scalar(json_reader *reader, medea_field text)
{
    medea_experiment *experiment = reader->experiment;
    double number = NAN;
    text = medea_field_trim(text);
    const bool is_number = medea_parse_real(text.text, text.length, &number) || text.length == 0;
    if (is_by_id(reader)) {
        medea_experiment_ids_set(&reader->ids, key_at(reader, reader->depth), text, number);
    } else if ((reader->top == VALUE && reader->depth <= 2) ||
               (is_nested(reader, 6) && strcmp(key_at(reader, 5), "values") == 0)) {
        reader->has_value = true;
        medea_experiment_add(experiment, (medea_measurement){.value = number});
        return is_number ? 1 : refuse(reader, "a value must be a number");
    } else if (is_nested(reader, 6) && strcmp(key_at(reader, 5), "point") == 0) {
        return set_coordinate(reader, reader->coordinate_count, number);
    } else if (reader->top == PARAMETERS && reader->depth == 2) {
        const bool has_value = reader->is_object[2];
        const uint32_t id = add_name(reader, &experiment->parameters,
                                     has_value ? medea_field_of(key_at(reader, 2)) : text);
        return has_value ? set_coordinate(reader, id, number) : 1;
    } else if (reader->top == CALLPATH && reader->depth == 1) {
        reader->callpath = add_name(reader, &experiment->callpaths, text);
    } else if (reader->top == METRIC && reader->depth == 1) {
        reader->metric = add_name(reader, &experiment->metrics, text);
    }
    return 1;
}

static int on_null(void *context)
{
    return take_scalar(context, medea_field_of(""));
}

static int on_number(void *context, const char *text, size_t length)
{
    return take_scalar(context, (medea_field){text, length});
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    return on_number(context, (const char *)text, length);
}

static top_key top_key_of(medea_field key)
{
    static const struct {
        const char *name;
        top_key key;
    } keys[] = {{"value", VALUE},   {"params", PARAMETERS},     {"callpath", CALLPATH},
                {"metric", METRIC}, {"parameters", PARAMETERS}, {"measurements", MEASUREMENTS},
                {"metrics", LIST},  {"callpaths", LIST},        {"coordinates", LIST}};
    for (size_t i = 0; i < MEDEA_COUNT(keys); i++)
        if (medea_field_equal(key, medea_field_of(keys[i].name)))
            return keys[i].key;
    return OTHER;
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    json_reader *reader = context;
    const medea_field key = {(const char *)text, length};
    if (reader->depth > DEEPEST)
        return 1;
    medea_text_clear(&reader->keys[reader->depth]);
    medea_text_add_bytes(&reader->keys[reader->depth], key.text, length);
    reader->experiment->failed |= reader->keys[reader->depth].failed;
    if (reader->depth == 1)
        reader->top = top_key_of(key);
    else if (is_nested(reader, 2))
        reader->callpath = add_name(reader, &reader->experiment->callpaths, key);
    else if (is_nested(reader, 3))
        reader->metric = add_name(reader, &reader->experiment->metrics, key);
    return 1;
}

static int open_container(json_reader *reader, bool is_object)
{
    if (reader->depth == 0 && !is_object) /* the lines of JSON Lines, as an array */
        return 1;
    if (++reader->depth <= DEEPEST)
        reader->is_object[reader->depth] = is_object;
    if (reader->depth == 1) {
        reader->callpath = reader->metric = MEDEA_NONE;
        reader->top = OTHER;
    }
    return 1;
}

static int on_object(void *context)
{
    return open_container(context, true);
}

static int on_array(void *context)
{
    return open_container(context, false);
}

static int on_end(void *context)
{
    json_reader *reader = context;
    int fine = 1;
    if (reader->depth == 0)
        return fine;
    if (is_by_id(reader)) {
        reader->problem =
            medea_experiment_ids_end(&reader->ids, key_at(reader, 1), reader->depth > 3);
        fine = !reader->problem;
    } else if (is_nested(reader, 5) ||
               (reader->depth == 1 && (reader->has_value || reader->coordinate_count))) {
        fine = end_record(reader);
    }
    if (--reader->depth == 0)
        reader->top = OTHER;
    return fine;
}

/* Outside strings, TaLPas has ';' for ',', and Python writes NaN for a value that is unknown. */
static void mend_line(char *line)
{
    bool quoted = false;
    for (char *at = strpbrk(line, ";N") ? line : NULL; at && *at; at++)
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (*at == ';' && !quoted)
            *at = ',';
        else if (*at == 'N' && !quoted && medea_starts_with(at, "NaN"))
            at = (char *)mempcpy(at, "\" \"", 3) - 1;
}

static medea_status fail_syntax(const json_reader *reader, yajl_handle parser,
                                const medea_input *input, medea_error *err)
{
    char *message = reader->problem ? NULL : (char *)yajl_get_error(parser, 0, NULL, 0);
    const char *problem = reader->problem ? reader->problem : message ? message : "malformed JSON";
    const medea_status status =
        medea_input_fail(input, err, "%.*s", (int)strcspn(problem, "\n"), problem);
    if (message)
        yajl_free_error(parser, (unsigned char *)message);
    return status;
}

/* The parser gets a line at a time, so that errors have one. */
static medea_status parse(json_reader *reader, yajl_handle parser, medea_input *input,
                          medea_error *err)
{
    char *line;
    size_t length;
    medea_status status;
    while ((status = medea_input_line(input, &line, &length, err)) == MEDEA_OK && line) {
        if (reader->depth == 0 && line[strspn(line, " \t")] == '#')
            continue;
        mend_line(line);
        line[length] = '\n';
        const yajl_status parsed =
            yajl_parse(parser, (const unsigned char *)line, length + input->line_ended);
        line[length] = '\0';
        if (parsed != yajl_status_ok)
            return fail_syntax(reader, parser, input, err);
    }
    if (reader->depth > 0) {
        reader->experiment->count = reader->first;
        reader->experiment->cut_line = input->line_number;
    }
    return status;
}

static const char *finish(json_reader *reader)
{
    if (reader->ids.measurement_count > 0)
        return medea_experiment_ids_resolve(&reader->ids, reader->experiment);
    return reader->experiment->count &&
                   reader->expected_coordinates != reader->experiment->parameters.count
               ? "the points do not have one number for each of \"parameters\""
               : NULL;
}

medea_status medea_experiment_read_json(medea_experiment *experiment, medea_input *input,
                                        medea_error *err)
{
    static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                             .yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_end,
                                             .yajl_start_array = on_array,
                                             .yajl_end_array = on_end};
    json_reader reader = {.experiment = experiment};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &reader);
    if (!parser)
        return medea_fail_memory(err);
    yajl_config(parser, yajl_allow_multiple_values, 1);
    yajl_config(parser, yajl_dont_validate_strings, 1); /* each line is checked already */
    medea_status status = parse(&reader, parser, input, err);
    const char *problem = status == MEDEA_OK ? finish(&reader) : NULL;
    if (problem)
        status = medea_fail(err, MEDEA_ERR_DATA, "%s: %s%s", input->name, problem,
                            experiment->cut_line ? "; the file is cut off" : "");
    yajl_free(parser);
    medea_experiment_ids_release(&reader.ids);
    for (size_t i = 0; i <= DEEPEST; i++)
        medea_text_release(&reader.keys[i]);
    return status;
}
