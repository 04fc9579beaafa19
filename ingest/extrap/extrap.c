/* The inputs of the performance modeller Extra-P: text, two kinds of JSON, JSON Lines and TaLPas.
 */
#include "ingest/extrap/experiment.h"
#include "ingest/format.h"

static bool is_json(const medea_input *input)
{
    const char *at = input->head + strspn(input->head, " \t\r\n");
    while (*at == '#') {
        at += strcspn(at, "\n");
        at += strspn(at, " \t\r\n");
    }
    return *at == '{' || *at == '[';
}

static medea_status read_extrap(medea_input *input, medea_sink *sink, medea_error *err)
{
    medea_experiment experiment = {0};
    medea_status status = is_json(input) ? medea_experiment_read_json(&experiment, input, err)
                                         : medea_experiment_read_text(&experiment, input, err);
    if (status == MEDEA_OK)
        status = medea_experiment_give(&experiment, input->name, sink, err);
    medea_experiment_release(&experiment);
    return status;
}

static bool has_json_keys(const char *head)
{
    const bool has_parameters = strstr(head, "\"parameters\"") || strstr(head, "\"params\"");
    return !strstr(head, "\"traceEvents\"") && !strstr(head, "\"ph\"") &&
           (strstr(head, "\"parameter_value_pairs\"") ||
            (strstr(head, "\"measurements\"") && (has_parameters || strstr(head, "\"point\""))) ||
            (strstr(head, "\"callpaths\"") && strstr(head, "\"id\"")) ||
            (has_parameters && strstr(head, "\"value\"")));
}

static medea_match recognise_extrap(const medea_input *input)
{
    if (is_json(input))
        return has_json_keys(input->head) ? MEDEA_MATCH_SURE : MEDEA_MATCH_NONE;
    medea_field rest = {input->head, input->head_length}, line;
    while (medea_field_next_line(&rest, &line)) {
        line = medea_field_trim(line);
        if (line.length == 0 || *line.text == '#' || medea_field_starts(line, "METRIC "))
            continue;
        const bool names_parameter =
            medea_field_starts(line, "PARAMETER ") || medea_field_starts(line, "PARAMETER\t");
        return (names_parameter && strcasestr(rest.text, "POINTS")) ||
                       (medea_field_starts(line, "POINTS ") && strstr(rest.text, "DATA"))
                   ? MEDEA_MATCH_SURE
                   : MEDEA_MATCH_NONE;
    }
    return MEDEA_MATCH_NONE;
}

const medea_format medea_extrap_format = {.name = "extrap",
                                          .description =
                                              "Extra-P's text, JSON, JSON Lines or TaLPas input",
                                          .recognise = recognise_extrap,
                                          .read = read_extrap};
