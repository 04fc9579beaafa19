/*     PARAMETER p n
 *     POINTS (2 100) (4 100)
 *     METRIC time
 *     REGION main->solve
 *     DATA 1.5 1.6        a line per point, in the order of the points, with its repetitions
 */
#include "ingest/extrap/experiment.h"
#include <stdlib.h>

typedef struct {
    medea_experiment *experiment;
    medea_input *input;
    uint32_t *points;
    size_t point_count, point_capacity;
    uint32_t callpath, metric;
    size_t data_lines;    /* since the last REGION or METRIC */
    size_t fewest_values; /* in one of those lines */
    medea_fields words;
    size_t indent; /* of the current line */
} text_reader;

static medea_status read_parameters(text_reader *reader, medea_error *err)
{
    medea_names *names = &reader->experiment->parameters;
    if (reader->point_count > 0)
        return medea_input_fail(reader->input, err, "PARAMETER must come before POINTS");
    for (size_t i = 1; i < reader->words.count; i++) {
        const medea_field name = reader->words.items[i];
        const size_t before = names->count;
        const uint32_t id = medea_names_add(names, name.text, name.length);
        if (id == MEDEA_NONE)
            return medea_fail_memory(err);
        if (id < before)
            return medea_input_fail(reader->input, err, "the parameter %.*s is named twice",
                                    MEDEA_QUOTE(name));
        if (id == MEDEA_MOST_EXPERIMENT_PARAMETERS)
            return medea_input_fail(reader->input, err, "more than %u parameters", id);
    }
    return MEDEA_OK;
}

static medea_status add_point(text_reader *reader, const medea_experiment_point *point,
                              size_t given, medea_error *err)
{
    const size_t wanted = reader->experiment->parameters.count;
    if (given != wanted)
        return medea_input_fail(
            reader->input, err,
            "a point needs one number per parameter (%zu) in brackets, but has %zu", wanted, given);
    if (!medea_reserve(reader->points, reader->point_capacity, reader->point_count + 1))
        return medea_fail_memory(err);
    reader->points[reader->point_count++] = medea_experiment_add_point(reader->experiment, point);
    return MEDEA_OK;
}

/* A point ends where its brackets do; with one parameter each number is one. */
static medea_status read_points(text_reader *reader, const char *at, medea_error *err)
{
    const size_t wanted = reader->experiment->parameters.count;
    if (wanted == 0)
        return medea_input_fail(reader->input, err, "PARAMETER must come before POINTS");
    medea_experiment_point point = {0};
    size_t given = 0;
    long depth = 0;
    medea_status status = MEDEA_OK;
    for (size_t length; status == MEDEA_OK && *at && *at != '#' && depth >= 0;
         at += MEDEA_MAX(length, 1)) {
        length = strcspn(at, "() \t");
        depth += (*at == '(') - (*at == ')');
        if (length && !medea_parse_real(at, length, &point.coordinates[given++ % wanted]))
            return medea_input_fail(reader->input, err, "'%.*s' is not a number",
                                    MEDEA_QUOTE(((medea_field){at, length})));
        if (given && depth == 0) {
            status = add_point(reader, &point, given, err);
            given = 0;
        }
    }
    return status == MEDEA_OK && depth != 0
               ? medea_input_fail(reader->input, err, "the brackets do not match")
               : status;
}

/* Only their order ties values to points, so one line too few would shift all later ones. */
static medea_status begin_series(text_reader *reader, medea_names *names, uint32_t *id,
                                 medea_field name, medea_error *err)
{
    if (reader->data_lines > 0 && reader->data_lines < reader->point_count)
        return medea_input_fail(
            reader->input, err, "the region before this line has %s for %zu points",
            medea_show_count(reader->data_lines, "DATA line"), reader->point_count);
    reader->data_lines = reader->fewest_values = 0;
    *id = medea_names_add(names, name.text, name.length);
    return MEDEA_OK;
}

static medea_status read_data(text_reader *reader, medea_error *err)
{
    if (reader->data_lines == reader->point_count)
        return medea_input_fail(reader->input, err, "more DATA lines than the %s",
                                medea_show_count(reader->point_count, "point"));
    medea_measurement measurement = {reader->points[reader->data_lines], reader->callpath,
                                     reader->metric, 0, 0};
    size_t count = 0;
    for (; count + 1 < reader->words.count && *reader->words.items[count + 1].text != '#';
         count++) {
        const medea_field word = reader->words.items[count + 1];
        measurement.value = NAN;
        if (!medea_parse_real(word.text, word.length, &measurement.value) &&
            !medea_field_is(word, "nan|na"))
            return medea_input_fail(
                reader->input, err,
                "'%.*s' is not a number; values have decimal points, and blanks between them",
                MEDEA_QUOTE(word));
        medea_experiment_add(reader->experiment, measurement);
    }
    reader->experiment->unknown_values += count == 0;
    reader->data_lines++;
    if (!reader->input->line_ended && (reader->data_lines < reader->point_count ||
                                       reader->input->cut_off || count < reader->fewest_values))
        return medea_input_fail(reader->input, err, "the line is cut off");
    reader->fewest_values =
        reader->data_lines == 1 ? count : MEDEA_MIN(reader->fewest_values, count);
    return MEDEA_OK;
}

static medea_status read_line(text_reader *reader, medea_field line, medea_error *err)
{
    medea_experiment *experiment = reader->experiment;
    if (!medea_fields_split(&reader->words, line, ' '))
        return medea_fail_memory(err);
    const medea_field key = reader->words.items[0];
    const medea_field rest =
        medea_field_trim(medea_field_between(key.text + key.length, line.text + line.length));
    if (medea_field_is(key, "DATA"))
        return read_data(reader, err);
    if (medea_field_is(key, "REGION")) {
        const medea_status status =
            begin_series(reader, &experiment->callpaths, &reader->callpath, rest, err);
        experiment->failed |= status == MEDEA_OK &&
                              !medea_map_insert(&experiment->indents, reader->callpath,
                                                (uint64_t)(rest.text - key.text) + reader->indent);
        return status;
    }
    if (medea_field_is(key, "METRIC"))
        return begin_series(reader, &experiment->metrics, &reader->metric, rest, err);
    if (medea_field_is(key, "POINTS"))
        return read_points(reader, key.text + key.length, err);
    if (medea_field_is(key, "PARAMETER"))
        return read_parameters(reader, err);
    return medea_input_fail(reader->input, err,
                            "'%.*s' is not PARAMETER, POINTS, METRIC, REGION or DATA",
                            MEDEA_QUOTE(key));
}

medea_status medea_experiment_read_text(medea_experiment *experiment, medea_input *input,
                                        medea_error *err)
{
    text_reader reader = {.experiment = experiment,
                          .input = input,
                          .callpath = medea_names_add(&experiment->callpaths, "", 0),
                          .metric = medea_names_add(&experiment->metrics, "", 0)};
    char *text;
    size_t length;
    medea_status status;
    while ((status = medea_input_line(input, &text, &length, err)) == MEDEA_OK && text) {
        const medea_field line = medea_field_trim((medea_field){text, length});
        reader.indent = (size_t)(line.text - text);
        const size_t count_before = experiment->count;
        if (line.length && *line.text != '#')
            status = read_line(&reader, line, err);
        if (status == MEDEA_ERR_DATA && !input->line_ended && count_before > 0) {
            experiment->count = count_before;
            experiment->cut_line = input->line_number;
        } else if (status != MEDEA_OK) {
            break;
        }
    }
    if (reader.data_lines < reader.point_count)
        experiment->cut_line = input->line_number;
    free(reader.points);
    free(reader.words.items);
    return status;
}
