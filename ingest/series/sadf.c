/* sadf -d: host, interval and time, then the columns that the last header named. With -h one line
 * holds all activities, and a group of columns marked [...] repeats for each CPU or device. */
#include "ingest/series/sysstat.h"
#include <stdlib.h>

#define ENTITIES "CPU|INTR|TTY|DEV|IFACE|FCHOST|FILESYSTEM|MOUNTPOINT|FAN|TEMP|IN|BAT"

enum { HOST, INTERVAL, STAMP, FIRST_CELL, MOST_GROUPS = 128, LINES_ABOVE = 50 };

typedef struct {
    size_t first, end; /* columns */
    bool repeats;
    bool open_ended; /* CPU*: a value for all CPUs, then one for each */
} column_group;

typedef struct {
    medea_log log;
    medea_sysstat_header header;
    char separator;
    size_t places[FIRST_CELL]; /* of the leading columns */
    bool is_reordered;
    column_group groups[MOST_GROUPS];
    size_t group_count;
    unsigned char *ways; /* see count_ways */
    size_t way_capacity;
    char last_stamp[64];
    double last_time;
} sadf_reader;

/* The place among `names` of each of the leading columns; false unless all are there. */
static bool find_leading(const medea_fields *names, size_t *places)
{
    static const char *const leading[] = {"# hostname|#hostname|hostname", "interval", "timestamp"};
    bool is_marked = false;
    for (size_t which = 0; which < FIRST_CELL; which++) {
        size_t i = 0;
        while (i < names->count &&
               !medea_field_is(medea_field_unquote(names->items[i]), leading[which]))
            i++;
        if (i == names->count)
            return false;
        places[which] = i;
    }
    /* Without its #, only sysstat's own names tell the header from any table's. */
    for (size_t i = 0; i < names->count; i++) {
        const medea_field name = medea_field_unquote(names->items[i]);
        is_marked |= medea_field_starts(name, "#") ||
                     medea_field_is(name, "%idle|kbmemfree|%util|rxpck/s|runq-sz|cswch/s");
    }
    return is_marked;
}

/* The separator if `line` is a header, whose names `names` then holds; else NUL. */
static char header_separator(medea_field line, medea_fields *names)
{
    size_t places[FIRST_CELL];
    for (const char *mark = ";,\t|"; *mark; mark++)
        if (memchr(line.text, *mark, line.length) && medea_fields_split(names, line, *mark) &&
            find_leading(names, places))
            return *mark;
    return '\0';
}

/* A file that went through a spreadsheet may have quotes, and empty fields at the end. */
static medea_status split(sadf_reader *reader, medea_field line, bool is_header, medea_error *err)
{
    medea_fields *fields = &reader->log.fields;
    const medea_status status = medea_log_split(&reader->log, line, reader->separator, err);
    for (size_t i = 0; i < fields->count; i++)
        fields->items[i] = medea_field_unquote(fields->items[i]);
    const size_t all = fields->count, width = reader->header.count + FIRST_CELL;
    medea_fields_trim(fields, 0);
    fields->count = fields->count > FIRST_CELL && !is_header && all >= width
                        ? MEDEA_MAX(fields->count, width)
                        : fields->count;
    return status;
}

/* It may also have its columns in another order. This moves the leading ones back to the front. */
static void restore_order(const sadf_reader *reader, medea_fields *fields)
{
    const size_t *places = reader->places;
    const size_t last = MEDEA_MAX(places[HOST], MEDEA_MAX(places[INTERVAL], places[STAMP]));
    if (!reader->is_reordered || last >= fields->count)
        return;
    const medea_field leading[] = {fields->items[places[HOST]], fields->items[places[INTERVAL]],
                                   fields->items[places[STAMP]]};
    for (size_t from = last + 1, to = last; from-- > 0;)
        if (from != places[HOST] && from != places[INTERVAL] && from != places[STAMP])
            fields->items[to--] = fields->items[from];
    memcpy(fields->items, leading, sizeof leading);
}

/* With -h the CPUs always repeat, and no activity ends in its entity. */
static bool is_one_activity(const sadf_reader *reader, const medea_field *names, size_t count)
{
    bool is_one = reader->is_reordered || medea_field_is(names[count - 1], ENTITIES);
    for (size_t i = 0; i < count; i++) {
        if (medea_field_ends(names[i], "[...]") || medea_field_is(names[i], "CPU*"))
            return false;
        is_one |= medea_field_is(names[i], "CPU");
    }
    return is_one;
}

static medea_status read_header(sadf_reader *reader, medea_field line, medea_error *err)
{
    medea_log *log = &reader->log;
    medea_status status = split(reader, line, true, err);
    find_leading(&log->fields, reader->places);
    reader->is_reordered = reader->places[HOST] != HOST || reader->places[INTERVAL] != INTERVAL ||
                           reader->places[STAMP] != STAMP;
    restore_order(reader, &log->fields);
    if (status == MEDEA_OK && log->fields.count <= FIRST_CELL)
        return medea_input_fail(log->input, err, "the header names no measurement");
    medea_field *names = log->fields.items + FIRST_CELL;
    const size_t count = log->fields.count - FIRST_CELL;
    const bool is_one = status == MEDEA_OK && is_one_activity(reader, names, count);
    reader->group_count = 0;
    for (size_t i = 0, first = 0; status == MEDEA_OK && i < count; i++) {
        const bool repeats = medea_field_ends(names[i], "[...]");
        names[i].length -= repeats ? strlen("[...]") : 0;
        const bool open_ended = medea_field_is(names[i], "CPU*");
        if (!repeats && !open_ended && i + 1 < count &&
            (is_one || (!medea_field_is(names[i], "%idle|%util|%ifutil") &&
                        !medea_field_is(names[i + 1], ENTITIES))))
            continue;
        if (reader->group_count == MOST_GROUPS)
            return medea_input_fail(log->input, err, "more activities than the limit of %d",
                                    MOST_GROUPS);
        reader->groups[reader->group_count++] = (column_group){first, i + 1, repeats, open_ended};
        first = i + 1;
    }
    return status == MEDEA_OK ? medea_sysstat_header_read(&reader->header, names, count, log, err)
                              : status;
}

static bool is_fraction(medea_field cell)
{
    double value;
    int64_t whole;
    return medea_field_number(cell, &value) && !medea_parse_integer(cell.text, cell.length, &whole);
}

static bool suits(const medea_sysstat_column *column, medea_field cell)
{
    double value;
    if (column->role == MEDEA_SYSSTAT_LABEL)
        return true;
    const bool is_number = medea_field_number(cell, &value);
    if (column->role == MEDEA_SYSSTAT_METRIC)
        return is_number;
    if (strcmp(column->name, "INTR") == 0)
        return !is_fraction(cell);
    return *column->prefix ? is_number && !is_fraction(cell) : !is_number;
}

/* How many cells one turn of `group` takes from cells[0..count); 0 if they do not suit it. */
static size_t turn_length(const sadf_reader *reader, const column_group *group,
                          const medea_field *cells, size_t count)
{
    size_t length = group->end - group->first;
    if (length > count)
        return 0;
    for (size_t i = 0; i < length; i++)
        if (!suits(&reader->header.columns[group->first + i], cells[i]))
            return 0;
    while (group->open_ended && length < count && is_fraction(cells[length]))
        length++;
    return length;
}

static unsigned char *ways_at(const sadf_reader *reader, size_t group, size_t cell)
{
    return &reader->ways[cell * (reader->group_count + 1) + group];
}

/* The ways, up to 2, in which the cells from each one on can be divided among the groups from each
 * one on. A line does not say how often a group repeats, so only a single way can be trusted.
 * Where interrupts have a sum, it comes first. */
static void count_ways(const sadf_reader *reader, const medea_field *cells, size_t count)
{
    size_t sum = 0;
    while (sum < count && !medea_field_is(cells[sum], "sum"))
        sum++;
    memset(reader->ways, 0, (count + 1) * (reader->group_count + 1));
    *ways_at(reader, reader->group_count, count) = 1;
    for (size_t cell = count; cell-- > 0;)
        for (size_t i = 0; i < reader->group_count; i++) {
            const column_group *group = &reader->groups[i];
            const bool early = sum < count && cell < sum && group->open_ended;
            const size_t length =
                early ? 0 : turn_length(reader, group, cells + cell, count - cell);
            const int ways = *ways_at(reader, i + 1, cell + length) +
                             (group->repeats ? *ways_at(reader, i, cell + length) : 0);
            *ways_at(reader, i, cell) = (unsigned char)(length ? MEDEA_MIN(ways, 2) : 0);
        }
}

static medea_status read_horizontal(sadf_reader *reader, const medea_field *cells, size_t count,
                                    medea_log_row when, medea_error *err)
{
    medea_log *log = &reader->log;
    if (!medea_reserve(reader->ways, reader->way_capacity, (count + 1) * (reader->group_count + 1)))
        return medea_fail_memory(err);
    count_ways(reader, cells, count);
    if (*ways_at(reader, 0, 0) != 1)
        return medea_input_fail(
            log->input, err, "%s",
            *ways_at(reader, 0, 0)
                ? "it is not clear where one activity ends; run sadf -d without -h"
                : "the fields do not match the header");
    medea_status status = MEDEA_OK;
    for (size_t i = 0, cell = 0; status == MEDEA_OK && i < reader->group_count;) {
        const column_group *group = &reader->groups[i];
        status = medea_sysstat_row_read(&reader->header, group->first, group->end, cells + cell,
                                        when, log, err);
        cell += turn_length(reader, group, cells + cell, count - cell);
        i += *ways_at(reader, i + 1, cell);
    }
    return status;
}

/* Many lines in a row have the same stamp. */
static medea_status read_time(sadf_reader *reader, medea_field stamp, double *out, medea_error *err)
{
    if (stamp.length > 0 && medea_field_equal(stamp, medea_field_of(reader->last_stamp))) {
        *out = reader->last_time;
        return MEDEA_OK;
    }
    const medea_status status =
        medea_parse_real(stamp.text, stamp.length, out)
            ? MEDEA_OK
            : medea_log_stamp(&reader->log, stamp, reader->last_time, out, err);
    if (status != MEDEA_OK)
        return status;
    const size_t length = stamp.length < sizeof reader->last_stamp ? stamp.length : 0;
    memcpy(reader->last_stamp, stamp.text, length);
    reader->last_stamp[length] = '\0';
    reader->last_time = *out;
    return MEDEA_OK;
}

static medea_status read_record(sadf_reader *reader, medea_error *err)
{
    medea_log *log = &reader->log;
    const medea_field *fields = log->fields.items;
    const size_t count = log->fields.count - FIRST_CELL, width = reader->header.count;
    medea_log_row when = {0};
    if (!medea_field_number(fields[INTERVAL], &when.interval) || when.interval < 0)
        return medea_input_fail(log->input, err, "'%.*s' is not an interval",
                                MEDEA_QUOTE(fields[INTERVAL]));
    const medea_status status = read_time(reader, fields[STAMP], &when.time, err);
    if (status != MEDEA_OK)
        return status;
    when.host = medea_log_string(fields[HOST]);
    const column_group *group = reader->groups;
    if (reader->group_count > 1 || group->repeats)
        return read_horizontal(reader, fields + FIRST_CELL, count, when, err);
    if (group->open_ended ? count < width : count != width)
        return medea_input_fail(log->input, err, "%zu fields, but the header has %zu",
                                count + FIRST_CELL, width + FIRST_CELL);
    return medea_sysstat_row_read(&reader->header, 0, width, fields + FIRST_CELL, when, log, err);
}

static medea_status read_line(medea_log *log, medea_field line, medea_error *err)
{
    sadf_reader *reader = (sadf_reader *)log;
    const char separator =
        (char)(strcasestr(line.text, "hostname") ? header_separator(line, &log->fields) : '\0');
    if (separator) {
        reader->separator = separator;
        return read_header(reader, line, err);
    }
    if (line.text[*line.text == '"'] == '#')
        return MEDEA_OK;
    if (!reader->group_count)
        reader->separator = memchr(line.text, ';', line.length) ? ';' : ',';
    const medea_status status = split(reader, line, false, err);
    const medea_fields *fields = &log->fields;
    if (status != MEDEA_OK)
        return status;
    for (size_t i = 0; reader->is_reordered && i < fields->count; i++)
        if (medea_sysstat_note(log, fields->items[i]))
            return MEDEA_OK;
    restore_order(reader, &log->fields);
    if (fields->count > FIRST_CELL && *fields->items[INTERVAL].text == '-' &&
        medea_sysstat_note(
            log, medea_field_between(fields->items[FIRST_CELL].text, line.text + line.length)))
        return MEDEA_OK;
    if (fields->count == 0 || (!reader->group_count && fields->count <= FIRST_CELL))
        return MEDEA_OK;
    if (!reader->group_count || fields->count <= FIRST_CELL)
        return medea_input_fail(log->input, err, "%s",
                                reader->group_count
                                    ? "too few fields for a record of sadf -d"
                                    : "no header of sadf -d comes before this line");
    return reader->header.is_inventory && reader->group_count == 1 ? MEDEA_OK
                                                                   : read_record(reader, err);
}

static medea_status read_sadf(medea_input *input, medea_sink *sink, medea_error *err)
{
    sadf_reader reader = {.log = {MEDEA_TABLE_SAMPLES, read_line, .noun = "sample"}};
    const medea_status status = medea_log_read(&reader.log, input, sink, err);
    medea_pool_release(&reader.header.pool);
    free(reader.ways);
    return status;
}

/* The first column after the leading ones tells the activity: CPU, DEV, kbmemfree. Its text is NULL
 * if there is no header. */
static medea_field first_activity(const medea_input *input)
{
    medea_field rest = {input->head, input->head_length}, line, name = {0};
    medea_fields names = {0};
    for (size_t i = 0; !name.text && i < LINES_ABOVE && medea_field_next_line(&rest, &line); i++)
        if (header_separator(line, &names))
            name = names.count > FIRST_CELL ? medea_field_unquote(names.items[FIRST_CELL]) : line;
    free(names.items);
    return name;
}

static medea_match recognise_sadf(const medea_input *input)
{
    return first_activity(input).text ? MEDEA_MATCH_SURE : MEDEA_MATCH_NONE;
}

const medea_format medea_sadf_format = {.name = "sadf",
                                        .description = "sysstat's records, from sadf -d",
                                        .recognise = recognise_sadf,
                                        .read = read_sadf,
                                        .reads_parts = true,
                                        .subject = first_activity};
