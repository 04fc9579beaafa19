/* nvidia-smi --query-gpu=... --format=csv: a line for each GPU and sample. Units stand in brackets
 * after the names, and after each value too unless `nounits` was asked for. */
#include "ingest/series/sheet.h"
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    medea_log log;
    medea_sheet sheet;
    char separator;
    bool spaced; /* fields are parted by ", ", so that a bare comma is a decimal one */
    size_t time_column, entity_column; /* from 1; 0 for none */
    const char *entity_prefix;
    double last_time;
    medea_names entities;
    double *last_times; /* of each entity */
    size_t time_capacity;
} smi_reader;

static bool names_measurement(medea_field name)
{
    static const char *const starts[] = {
        "utilization.", "memory.",        "power.",          "temperature.",  "clocks.",
        "fan.speed",    "clocks_",        "used_gpu_memory", "used_memory [", "pcie.link.",
        "ecc.errors.",  "encoder.stats.", "enforced.power.", "retired_pages."};
    for (size_t i = 0; i < MEDEA_COUNT(starts); i++)
        if (medea_field_starts(name, starts[i]))
            return !medea_field_ends(name, "reasons.active") &&
                   !medea_field_ends(name, "reasons.supported") &&
                   !medea_field_is(name, "power.management|retired_pages.pending");
    return false;
}

/* The separator if `line` is a header; else NUL. Other tables may have a name such as memory.used,
 * so most of its names must be nvidia-smi's. */
static char header_separator(medea_field line, medea_fields *names)
{
    const char separator = (char)(memchr(line.text, '\t', line.length)  ? '\t'
                                  : memchr(line.text, ';', line.length) ? ';'
                                                                        : ',');
    size_t measured = 0, known = 0;
    bool is_marked = false;
    if (!medea_fields_split(names, line, separator))
        return '\0';
    for (size_t i = 0; i < names->count; i++) {
        const medea_field name = medea_field_unquote(names->items[i]);
        measured += names_measurement(name);
        known +=
            medea_field_is(name, "|timestamp|index|name|gpu_name|uuid|gpu_uuid|pci.bus_id|pstate|"
                                 "driver_version|serial|count|pid|process_name");
        is_marked |= names_measurement(name) &&
                     (medea_field_ends(name, "]") || medea_field_ends(name, ".gpu"));
    }
    return (char)(is_marked && 3 * (measured + known) >= 2 * names->count ? separator : '\0');
}

/* Joins fields again that a decimal comma parted. */
static medea_status split(smi_reader *reader, medea_field line, medea_error *err)
{
    medea_fields *fields = &reader->sheet.record.fields;
    const medea_status status =
        medea_sheet_split(&reader->sheet, &reader->log, line, reader->separator, err);
    if (status != MEDEA_OK)
        return status;
    size_t count = 0;
    for (size_t i = 0; i < fields->count; i++) {
        const medea_field field = medea_field_trim(fields->items[i]);
        medea_field *before = count ? &fields->items[count - 1] : NULL;
        if (reader->spaced && !reader->sheet.record.quoted && before && field.length > 0 &&
            medea_is_digit(*field.text) && field.text == before->text + before->length + 1)
            before->length += 1 + field.length;
        else
            fields->items[count++] = field;
    }
    fields->count = count;
    medea_fields_trim(fields, reader->sheet.count);
    return MEDEA_OK;
}

static void choose_entity(smi_reader *reader, const medea_fields *names)
{
    static const char *const keys[][2] = {
        {"pid", "pid"},        {"index", "gpu"},          {"pci.bus_id|gpu_bus_id", ""},
        {"uuid|gpu_uuid", ""}, {"serial|gpu_serial", ""}, {"name|gpu_name", ""}};
    reader->entity_column = 0;
    for (size_t key = 0; key < MEDEA_COUNT(keys) && !reader->entity_column; key++)
        for (size_t i = 0; i < names->count; i++)
            if (medea_field_is(names->items[i], keys[key][0])) {
                reader->entity_column = i + 1;
                reader->entity_prefix = keys[key][1];
            }
}

static bool all_commas_are_spaced(medea_field line)
{
    line = medea_field_trim(line);
    for (size_t i = 0; i + 1 < line.length; i++)
        if (line.text[i] == ',' && line.text[i + 1] != ' ' && line.text[i + 1] != ',')
            return false;
    return memmem(line.text, line.length, ", ", 2) != NULL;
}

static medea_status read_header(smi_reader *reader, medea_field line, medea_error *err)
{
    medea_sheet *sheet = &reader->sheet;
    const medea_fields *names = &sheet->record.fields;
    reader->spaced = reader->separator == ',' && all_commas_are_spaced(line);
    reader->time_column = sheet->count = 0;
    medea_status status = split(reader, line, err);
    if (status == MEDEA_OK)
        status = medea_sheet_start(sheet, names->count, err);
    for (size_t i = 0; i < sheet->count; i++) {
        const medea_field name = names->items[i];
        const char *open =
            medea_field_ends(name, "]") ? memrchr(name.text, '[', name.length) : NULL;
        if (open)
            sheet->columns[i].unit =
                medea_sheet_keep(sheet, medea_field_between(open + 1, name.text + name.length - 1));
        if (open || names_measurement(name))
            sheet->columns[i].metric = medea_sheet_keep(
                sheet, open ? medea_field_trim(medea_field_between(name.text, open)) : name);
        if (medea_field_is(name, "timestamp"))
            reader->time_column = i + 1;
    }
    choose_entity(reader, names);
    return status;
}

static medea_field bare_value(const medea_sheet_column *column, medea_field cell)
{
    if (cell.length > 0 && !medea_is_digit(*cell.text)) {
        if (*cell.text == '[' || medea_field_is(cell, "ERR!|Unknown Error|Not Supported"))
            return medea_field_of("");
        if (medea_field_is(cell, "Active|Not Active"))
            return medea_field_of(medea_field_is(cell, "Active") ? "1" : "0");
    }
    if (column->unit && medea_field_ends(cell, column->unit))
        cell.length -= strlen(column->unit);
    return medea_field_trim(cell);
}

static medea_status add_sample(smi_reader *reader, const medea_field *cells, double time,
                               medea_error *err)
{
    char entity[80] = "";
    if (reader->entity_column)
        snprintf(entity, sizeof entity, "%s%.*s", reader->entity_prefix,
                 MEDEA_QUOTE(cells[reader->entity_column - 1]));
    const size_t known = reader->entities.count;
    const uint32_t id = medea_names_add(&reader->entities, entity, strlen(entity));
    if (id == MEDEA_NONE || !medea_reserve(reader->last_times, reader->time_capacity, known + 1))
        return medea_fail_memory(err);
    const double before = id < known ? reader->last_times[id] : NAN;
    medea_log_row when = {.time = time,
                          .interval = time > before ? time - before : NAN,
                          .entity = *entity ? entity : NULL};
    if (!reader->time_column) {
        medea_sheet_warn_untimed(&reader->log, "add timestamp to --query-gpu");
        when.time = id < known ? before + 1 : 0;
    } else if (time == before) {
        medea_run_repair(reader->log.run, "repeated_time", 1,
                         "line %zu has the time and GPU of an earlier line%s",
                         reader->log.input->line_number,
                         reader->entity_column && *reader->entity_prefix
                             ? ""
                             : "; add index to --query-gpu to tell GPUs apart");
    }
    reader->last_times[id] = when.time;
    medea_sheet_add(&reader->sheet, &reader->log, when, false);
    return MEDEA_OK;
}

static medea_status read_line(medea_log *log, medea_field line, medea_error *err)
{
    smi_reader *reader = (smi_reader *)log;
    medea_sheet *sheet = &reader->sheet;
    const char separator =
        (char)(medea_is_digit(*line.text) ? '\0' : header_separator(line, &log->fields));
    if (separator) {
        reader->separator = separator;
        return read_header(reader, line, err);
    }
    if (!reader->separator || *line.text == '#' || strspn(line.text, ",;\t \"") == line.length)
        return MEDEA_OK;
    const medea_fields *cells = &sheet->record.fields;
    double time = NAN;
    medea_status status = split(reader, line, err);
    if (status == MEDEA_OK)
        status = medea_sheet_check_width(sheet, log, cells->count, err);
    for (size_t i = 0; status == MEDEA_OK && i < sheet->count; i++)
        status = medea_sheet_set(&sheet->columns[i], log,
                                 bare_value(&sheet->columns[i], cells->items[i]), err);
    if (status == MEDEA_OK && reader->time_column)
        status = medea_log_stamp(log, cells->items[reader->time_column - 1], reader->last_time,
                                 &time, err);
    reader->last_time = time;
    return status == MEDEA_OK ? add_sample(reader, cells->items, time, err) : status;
}

static medea_status read_nvidia_smi(medea_input *input, medea_sink *sink, medea_error *err)
{
    smi_reader reader = {
        .log = {MEDEA_TABLE_SAMPLES, read_line, .noun = "sample below a header of nvidia-smi"}};
    const medea_status status = medea_log_read(&reader.log, input, sink, err);
    medea_sheet_release(&reader.sheet);
    medea_names_release(&reader.entities);
    free(reader.last_times);
    return status;
}

static bool names_columns(medea_field line, medea_fields *words)
{
    return header_separator(line, words) != '\0';
}

static medea_match recognise_nvidia_smi(const medea_input *input)
{
    return medea_input_has_line(input, 10, names_columns) ? MEDEA_MATCH_LIKELY : MEDEA_MATCH_NONE;
}

const medea_format medea_nvidia_smi_format = {.name = "nvidia-smi",
                                              .description =
                                                  "GPU samples, from nvidia-smi --format=csv",
                                              .recognise = recognise_nvidia_smi,
                                              .read = read_nvidia_smi};
