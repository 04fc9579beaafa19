#include "ingest/series/sysstat.h"

static const char *unit_of(medea_field name)
{
    if (medea_field_starts(name, "%"))
        return "%";
    if (medea_field_starts(name, "kb") || medea_field_is(name, "areq-sz"))
        return "KiB";
    if (medea_field_starts(name, "MBfs"))
        return "MiB";
    if (medea_field_ends(name, "kB/s") || medea_field_is(name, "pgpgin/s|pgpgout/s"))
        return "KiB/s";
    if (medea_field_is(name, "await|svctm"))
        return "ms";
    return medea_field_ends(name, "/s") || medea_field_ends(name, "tps") ? "1/s" : NULL;
}

static medea_sysstat_column describe(medea_field name, const medea_field *names, medea_pool *pool)
{
    static const char *const entities[][2] = {
        {"CPU", "cpu"},   {"INTR", "irq"}, {"TTY", "tty"},     {"FAN", "fan"},
        {"TEMP", "temp"}, {"IN", "in"},    {"BAT", "bat"},     {"DEV", ""},
        {"IFACE", ""},    {"FCHOST", ""},  {"FILESYSTEM", ""}, {"MOUNTPOINT", ""}};
    const char *text = medea_pool_format(pool, "%.*s", (int)name.length, name.text);
    for (size_t i = 0; i < MEDEA_COUNT(entities); i++)
        if (strcasecmp(text, entities[i][0]) == 0)
            return (medea_sysstat_column){MEDEA_SYSSTAT_ENTITY, entities[i][0], NULL,
                                          entities[i][1]};
    if (medea_field_is(name, "all|CPU*"))
        return (medea_sysstat_column){MEDEA_SYSSTAT_METRIC, "intr/s", "1/s", NULL};
    if (medea_field_is(name, "DEVICE|status") || medea_field_starts(name, "CPU"))
        return (medea_sysstat_column){MEDEA_SYSSTAT_LABEL, text, NULL, NULL};
    /* Older versions call TCP's like NFS's; this is the newer name. */
    if (medea_field_is(name, "retrans/s") && medea_field_is(names[0], "atmptf/s"))
        text = "retrseg/s";
    return (medea_sysstat_column){MEDEA_SYSSTAT_METRIC, text, unit_of(name), NULL};
}

medea_status medea_sysstat_header_read(medea_sysstat_header *header, const medea_field *names,
                                       size_t count, medea_log *log, medea_error *err)
{
    medea_pool_release(&header->pool);
    header->columns = medea_pool_take(&header->pool, count, sizeof *header->columns);
    header->values = medea_pool_take(&header->pool, count, sizeof *header->values);
    header->count = count;
    header->is_inventory = false;
    for (size_t i = 0; !header->pool.failed && i < count; i++) {
        header->columns[i] = describe(names[i], names, &header->pool);
        header->is_inventory |= medea_field_is(names[i], "idvendor");
        if (i > 0 && medea_field_is(names[i - 1], "INTR") && !medea_field_is(names[i], "intr/s"))
            medea_run_repair(log->run, "interrupts_by_cpu", 1,
                             "line %zu: interrupts are kept for all CPUs together, not for each",
                             log->input->line_number);
    }
    return header->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
}

/* sar --human adds % or the letter of a size. */
static bool read_value(medea_field cell, const char *unit, double *out)
{
    static const char sizes[] = "BkMGTP";
    if (medea_field_number(cell, out))
        return true;
    *out = NAN;
    if (medea_field_is(cell, "|nan|-nan|inf|N/A"))
        return true;
    const char last = cell.text[--cell.length], *size = strchr(sizes, last);
    if (!unit || !medea_field_number(cell, out))
        return false;
    if (size && (*unit == 'K' || *unit == 'M'))
        *out = ldexp(*out, 10 * ((int)(size - sizes) - (*unit == 'K' ? 1 : 2)));
    return size ? *unit == 'K' || *unit == 'M' : last == '%';
}

static void name_entity(const medea_sysstat_column *column, medea_field cell, char *name,
                        size_t size)
{
    const bool numbered = cell.length > 0 && medea_is_digit(*cell.text);
    if (*column->prefix && medea_field_equal(cell, medea_field_of("-1")))
        cell = medea_field_of(strcmp(column->name, "INTR") == 0 ? "sum" : "all");
    const size_t prefix_length = numbered ? strlen(column->prefix) : 0;
    cell.length = MEDEA_MIN(cell.length, size - prefix_length - 1);
    memcpy(name, column->prefix, prefix_length);
    memcpy(name + prefix_length, cell.text, cell.length);
    name[prefix_length + cell.length] = '\0';
}

medea_status medea_sysstat_row_read(medea_sysstat_header *header, size_t first, size_t end,
                                    const medea_field *cells, medea_sample when, medea_log *log,
                                    medea_error *err)
{
    char entity[1024];
    for (size_t i = first; i < end; i++) {
        const medea_sysstat_column *column = &header->columns[i];
        const medea_field cell = cells[i - first];
        if (column->role == MEDEA_SYSSTAT_ENTITY) {
            int64_t number;
            if (*column->prefix == 'c' && !medea_parse_integer(cell.text, cell.length, &number) &&
                !medea_field_is(cell, "all"))
                return medea_input_fail(log->input, err, "'%.*s' is not a CPU", MEDEA_QUOTE(cell));
            name_entity(column, cell, entity, sizeof entity);
            when.entity = entity;
        } else if (column->role == MEDEA_SYSSTAT_METRIC &&
                   !read_value(cell, column->unit, &header->values[i])) {
            return medea_input_fail(log->input, err, "'%.*s' under %s is not a number",
                                    MEDEA_QUOTE(cell), column->name);
        }
    }
    for (size_t i = first; i < end; i++) {
        when.metric = header->columns[i].name;
        when.unit = header->columns[i].unit;
        when.value = header->values[i];
        if (header->columns[i].role == MEDEA_SYSSTAT_METRIC)
            medea_log_sample(log, &when);
    }
    return MEDEA_OK;
}

bool medea_sysstat_note(medea_log *log, medea_field text)
{
    const size_t line = log->input->line_number;
    if (medea_field_starts(text, "LINUX") && memmem(text.text, text.length, "RESTART", 7))
        medea_run_repair(log->run, "restart", 1, "line %zu: the machine restarted", line);
    else if (text.length > 3 && memcmp(text.text, "COM ", 4) == 0)
        medea_run_repair(log->run, "comment", 1, "line %zu is a comment, not a sample: %.*s", line,
                         MEDEA_QUOTE(((medea_field){text.text + 4, text.length - 4})));
    else
        return false;
    return true;
}
