#include "ingest/bursts/parser.h"
#include "ingest/field.h"
#include "ingest/trace.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { VERSION = 2, MOST_FIELDS = MEDEA_BURSTS_COLUMNS + 1 };

static const medea_metric columns[MEDEA_BURSTS_COLUMNS] = {
    {.name = "visits", .unit = ""},
    {.name = "time", .unit = "s"},
    {.name = "probe_time", .unit = "s"},
    {.name = "trips", .unit = ""},
    {.name = "taken", .unit = ""},
    {.name = "messages_sent", .unit = ""},
    {.name = "messages_received", .unit = ""},
    {.name = "bytes_sent", .unit = "bytes"},
    {.name = "bytes_received", .unit = "bytes"},
    {.name = "io_bytes_written", .unit = "bytes"},
    {.name = "io_bytes_read", .unit = "bytes"}};

/* The fields after a line's keyword, and what was first wrong with them. */
typedef struct {
    const char *texts[MOST_FIELDS + 1];
    size_t count;
    medea_status status;
    medea_error *err;
} fields;

/* Gives 0 after a failure. */
static int64_t number_at(fields *line, size_t index, int64_t least, int64_t most, const char *what)
{
    const medea_field field = medea_field_of(line->texts[index]);
    int64_t number = 0;
    if (line->status != MEDEA_OK)
        return 0;
    if (medea_parse_integer(field.text, field.length, &number) && number >= least && number <= most)
        return number;
    line->status =
        medea_fail(line->err, MEDEA_ERR_DATA, "\"%.*s\" is not %s", MEDEA_QUOTE(field), what);
    return 0;
}

static uint32_t index_at(fields *line, size_t index, const medea_bursts_indices *known,
                         const char *what)
{
    const int64_t number = number_at(line, index, 0, (int64_t)known->count - 1, what);
    return line->status == MEDEA_OK ? known->items[number] : MEDEA_NONE;
}

static uint32_t location_at(fields *line, const medea_bursts_parser *parser)
{
    return (uint32_t)number_at(line, 0, 0, (int64_t)parser->next_iterations.count - 1,
                               "a defined location");
}

static void keep_index(fields *line, medea_bursts_indices *known, uint32_t index)
{
    if (index != MEDEA_NONE && medea_reserve(known->items, known->capacity, known->count + 1))
        known->items[known->count++] = index;
    else
        line->status = medea_fail_memory(line->err);
}

static const char *or_null(const char *text)
{
    return text[0] ? text : NULL;
}

static void read_parameter(medea_bursts_parser *parser, fields *line)
{
    medea_run_set(parser->run, &parser->run->parameters, line->texts[0], line->texts[1]);
}

static void read_metadata(medea_bursts_parser *parser, fields *line)
{
    medea_run_set(parser->run, &parser->run->metadata, line->texts[0], line->texts[1]);
}

static void read_warning(medea_bursts_parser *parser, fields *line)
{
    medea_run *run = parser->run;
    medea_run_repair(run, medea_pool_format(&run->pool, "recorder_%zu", run->repair_count + 1), 1,
                     "%s", line->texts[0]);
}

static void read_cut(medea_bursts_parser *parser, fields *line)
{
    medea_run_repair(parser->run, "cut_off", 1, "the recording is cut off: %s", line->texts[0]);
}

/* Processes and their threads come in order, without gaps. */
static void read_location(medea_bursts_parser *parser, fields *line)
{
    medea_run *run = parser->run;
    const medea_location *last =
        run->location_count ? &run->locations[run->location_count - 1] : NULL;
    const int64_t next = last ? last->process + 1 : 0;
    const int64_t process = number_at(line, 0, last ? next - 1 : 0, next, "the next process");
    const int64_t thread = last && process == last->process ? last->thread + 1 : 0;
    number_at(line, 1, thread, thread, "the next thread");
    if (line->status != MEDEA_OK)
        return;
    const medea_location location = {.name = line->texts[2],
                                     .host = or_null(line->texts[3]),
                                     .process = (uint32_t)process,
                                     .thread = (uint32_t)thread};
    const uint32_t index = medea_trace_add_location(run, &parser->location_names, location);
    keep_index(line, &parser->next_iterations, index == MEDEA_NONE ? index : 0);
}

static void read_state(medea_bursts_parser *parser, fields *line)
{
    const uint32_t location = location_at(line, parser);
    if (line->status == MEDEA_OK)
        parser->run->locations[location].state = strcmp(line->texts[1], "missing") == 0
                                                     ? MEDEA_LOCATION_MISSING
                                                     : MEDEA_LOCATION_CUT_OFF;
}

static void read_region(medea_bursts_parser *parser, fields *line)
{
    const char *const *texts = line->texts;
    const medea_region region = {texts[0][0] ? texts[0] : "unnamed", texts[1], texts[2],
                                 or_null(texts[3]),
                                 (uint32_t)number_at(line, 4, 0, UINT32_MAX, "a line")};
    if (line->status == MEDEA_OK)
        keep_index(line, &parser->regions, medea_run_add_region(parser->run, &region));
}

static void read_path(medea_bursts_parser *parser, fields *line)
{
    medea_callpath path = {.parent = MEDEA_NONE};
    if (strcmp(line->texts[0], "-1") != 0)
        path.parent = index_at(line, 0, &parser->paths, "a defined path");
    path.region = index_at(line, 1, &parser->regions, "a defined region");
    if (line->count > 2) {
        const medea_site site = {or_null(line->texts[2]), or_null(line->texts[3]),
                                 (uint32_t)number_at(line, 4, 0, UINT32_MAX, "a line")};
        path.site = medea_run_add_site(parser->run, &site);
    }
    if (line->status == MEDEA_OK)
        keep_index(line, &parser->paths,
                   path.site == MEDEA_NONE ? MEDEA_NONE
                                           : medea_run_add_callpath(parser->run, path));
}

static void read_outside(medea_bursts_parser *parser, fields *line)
{
    parser->location = location_at(line, parser);
    parser->iteration = MEDEA_NONE;
    parser->has_block = true;
}

static void read_iteration(medea_bursts_parser *parser, fields *line)
{
    read_outside(parser, line);
    if (line->status != MEDEA_OK)
        return;
    uint32_t *next = &parser->next_iterations.items[parser->location];
    parser->iteration = (uint32_t)number_at(line, 1, *next, MEDEA_NONE - 1, "a later iteration");
    *next = parser->iteration + 1;
}

static void add_cell(medea_bursts_parser *parser, fields *line, uint32_t path, uint32_t metric,
                     double value)
{
    if (!parser->has_block)
        line->status = medea_fail(line->err, MEDEA_ERR_DATA, "values come before their location");
    else if (metric == MEDEA_NONE ||
             !medea_reserve(parser->cells, parser->cell_capacity, parser->cell_count + 1))
        line->status = medea_fail_memory(line->err);
    else
        parser->cells[parser->cell_count++] =
            (medea_profile_cell){parser->location, path, metric, parser->iteration, NAN, value};
}

static uint32_t metric_of(medea_bursts_parser *parser, size_t column)
{
    if (!parser->metrics[column])
        parser->metrics[column] = medea_run_add_metric(parser->run, &columns[column]) + 1;
    return parser->metrics[column] - 1;
}

static void read_row(medea_bursts_parser *parser, fields *line)
{
    const uint32_t path = index_at(line, 0, &parser->paths, "a defined path");
    for (size_t i = 1; i < line->count; i++) {
        const double value = (double)number_at(line, i, 0, INT64_MAX, "a count");
        if (value > 0)
            add_cell(parser, line, path, metric_of(parser, i - 1),
                     columns[i - 1].unit[0] == 's' ? value / 1e9 : value);
    }
}

static void read_counter(medea_bursts_parser *parser, fields *line, medea_metric_kind kind)
{
    const uint32_t path = index_at(line, 0, &parser->paths, "a defined path");
    const medea_field field = medea_field_of(line->texts[1]);
    double value = 0;
    if (line->status == MEDEA_OK && !medea_parse_real(field.text, field.length, &value))
        line->status =
            medea_fail(line->err, MEDEA_ERR_DATA, "\"%.*s\" is not a number", MEDEA_QUOTE(field));
    if (line->status != MEDEA_OK)
        return;
    char renamed[32];
    medea_metric metric = {line->texts[2], "", kind};
    for (size_t i = 0; i < MEDEA_BURSTS_COLUMNS; i++)
        if (strcmp(line->texts[2], columns[i].name) == 0) {
            snprintf(renamed, sizeof renamed, "%s counter", columns[i].name);
            metric.name = renamed;
        }
    add_cell(parser, line, path, medea_run_add_metric(parser->run, &metric), value);
}

static void read_peak(medea_bursts_parser *parser, fields *line)
{
    read_counter(parser, line, MEDEA_METRIC_LEVEL);
}

static void read_count(medea_bursts_parser *parser, fields *line)
{
    read_counter(parser, line, MEDEA_METRIC_TOTAL);
}

static void read_thread(medea_bursts_parser *parser, fields *line)
{
    const uint32_t location = location_at(line, parser);
    if (!parser->threads)
        parser->threads = medea_table_create("threads", MEDEA_THREAD_COLUMNS);
    medea_table *table = parser->threads;
    while (table && !table->failed && table->row_count <= location)
        MEDEA_ROW(table, medea_integer(table->row_count));
    if (!table || table->failed)
        line->status = medea_fail_memory(line->err);
    const medea_column *column =
        line->status == MEDEA_OK ? medea_table_find(table, line->texts[1]) : NULL;
    if (!column || column == table->columns)
        return;
    const medea_field field = medea_field_of(line->texts[2]);
    medea_value value = medea_string(line->texts[2]);
    double real = 0;
    if (column->type == MEDEA_INTEGER)
        value = medea_integer(number_at(line, 2, 0, INT64_MAX, "a count"));
    else if (column->type == MEDEA_REAL)
        value = medea_real(medea_parse_real(field.text, field.length, &real) ? real : NAN);
    medea_table_set(table, location, (size_t)(column - table->columns), value);
}

static void read_source_line(medea_bursts_parser *parser, fields *line)
{
    const uint32_t region = index_at(line, 0, &parser->regions, "a defined region");
    const int64_t samples = number_at(line, 1, 0, UINT32_MAX, "a count");
    const int64_t number = number_at(line, 2, 0, UINT32_MAX, "a line");
    if (!parser->lines)
        parser->lines = medea_table_create("lines", MEDEA_LINE_COLUMNS);
    MEDEA_ROW(parser->lines, medea_integer(region), medea_string(line->texts[3]),
              medea_integer(number), medea_integer(samples));
    if (!parser->lines || parser->lines->failed)
        line->status = medea_fail_memory(line->err);
}

static void read_version(medea_bursts_parser *parser, fields *line)
{
    const int64_t version = number_at(line, 0, 1, INT32_MAX, "a version");
    if (version > VERSION)
        line->status = medea_fail(line->err, MEDEA_ERR_DATA,
                                  "the profile has format %d, and this medea reads up to %d",
                                  (int)version, VERSION);
    parser->has_version = true;
    metric_of(parser, 1);
    metric_of(parser, 0);
    medea_run_set(parser->run, &parser->run->metadata, "compensated", "yes");
}

static const struct {
    const char *keyword;
    size_t least_fields;
    void (*read)(medea_bursts_parser *parser, fields *line);
    medea_bursts_step step;
} kinds[] = {{"iteration", 2, .read = read_iteration}, {"outside", 1, .read = read_outside},
             {"peak", 3, .read = read_peak},           {"count", 3, .read = read_count},
             {"thread", 3, .read = read_thread},       {"line", 4, .read = read_source_line},
             {"burst", .step = MEDEA_BURSTS_WHOLE},    {"path", 2, .read = read_path},
             {"region", 5, .read = read_region},       {"location", 4, .read = read_location},
             {"state", 2, .read = read_state},         {"parameter", 2, .read = read_parameter},
             {"metadata", 2, .read = read_metadata},   {"warning", 1, .read = read_warning},
             {"cut_off", 1, .read = read_cut},         {"restart", .step = MEDEA_BURSTS_RESTART},
             {"end", .step = MEDEA_BURSTS_END},        {"medea-profile", 1, .read = read_version}};

static void split(fields *line, char *rest)
{
    while (rest && line->count <= MOST_FIELDS)
        line->texts[line->count++] = strsep(&rest, "\t");
    for (size_t i = line->count; i <= MOST_FIELDS; i++)
        line->texts[i] = "";
    if (line->count > MOST_FIELDS)
        line->status = medea_fail(line->err, MEDEA_ERR_DATA, "there are too many fields");
}

static medea_status read_keyword_line(medea_bursts_parser *parser, char *rest, medea_error *err)
{
    const char *keyword = strsep(&rest, "\t");
    fields line = {.err = err};
    split(&line, rest);
    size_t kind = 0;
    while (kind < MEDEA_COUNT(kinds) && strcmp(keyword, kinds[kind].keyword) != 0)
        kind++;
    if (kind == MEDEA_COUNT(kinds))
        return medea_fail(err, MEDEA_ERR_DATA, "\"%.*s\" begins no line of a profile",
                          MEDEA_QUOTE(medea_field_of(keyword)));
    if (line.count < kinds[kind].least_fields)
        return medea_fail(err, MEDEA_ERR_DATA, "%s needs %s", keyword,
                          medea_show_count(kinds[kind].least_fields, "field"));
    parser->step = kinds[kind].step;
    parser->has_block &= parser->step == MEDEA_BURSTS_WITHIN;
    if (kinds[kind].read && line.status == MEDEA_OK)
        kinds[kind].read(parser, &line);
    return line.status == MEDEA_OK && parser->run->pool.failed ? medea_fail_memory(err)
                                                               : line.status;
}

medea_status medea_bursts_parse(medea_bursts_parser *parser, char *text, medea_error *err)
{
    if (!parser->has_version && !medea_field_starts(medea_field_of(text), MEDEA_BURSTS_MARK))
        return medea_fail(err, MEDEA_ERR_DATA, "this is no profile from `medea record`");
    parser->step = MEDEA_BURSTS_WITHIN;
    for (size_t length = strlen(text); length > 0 && text[length - 1] == ' ';)
        text[--length] = '\0';
    if (!medea_is_digit(text[0]))
        return text[0] ? read_keyword_line(parser, text, err) : MEDEA_OK;
    fields line = {.err = err};
    split(&line, text);
    if (line.status == MEDEA_OK)
        read_row(parser, &line);
    return line.status;
}

void medea_bursts_note_unfinished(medea_bursts_parser *parser)
{
    medea_run_repair(parser->run, "cut_off", 1,
                     "the profile is not finished, because the program still runs or was killed; "
                     "its whole bursts were read");
}

void medea_bursts_release(medea_bursts_parser *parser)
{
    medea_table_destroy(parser->threads);
    medea_table_destroy(parser->lines);
    free(parser->cells);
    free(parser->regions.items);
    free(parser->paths.items);
    free(parser->next_iterations.items);
    medea_names_release(&parser->location_names);
    *parser = (medea_bursts_parser){0};
}
