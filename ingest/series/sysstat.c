#include "ingest/series/sysstat.h"
#include <ctype.h>
#include <stdio.h>

static const char *unit_of(medea_field name)
{
    const bool is_rate = medea_field_ends(name, "/s");
    if (medea_field_starts(name, "%"))
        return "%";
    if (medea_field_starts(name, "kb") || medea_field_ends(name, "kB/s") ||
        medea_field_ends(name, "areq-sz") ||
        medea_field_is(name, "pgpgin/s|pgpgout/s|VSZ|RSS|StkSize|StkRef"))
        return is_rate ? "KiB/s" : "KiB";
    if (medea_field_starts(name, "MB") || medea_field_ends(name, "MB/s"))
        return is_rate ? "MiB/s" : "MiB";
    if (medea_field_ends(name, "await") || medea_field_ends(name, "-ms") ||
        medea_field_is(name, "svctm"))
        return "ms";
    return is_rate || medea_field_ends(name, "tps") ? "1/s" : NULL;
}

/* In pidstat's rows, and those of mpstat -T, CPU and NODE only say where something is. */
static medea_sysstat_role role_beside(medea_field name, const medea_field *names, size_t count)
{
    const bool is_of_tasks = medea_field_is(names[count - 1], "Command");
    if (is_of_tasks && medea_field_is(name, "PID|TGID|TID"))
        return MEDEA_SYSSTAT_TASK;
    if (is_of_tasks ? medea_field_is(name, "CPU|UID|USER|policy")
                    : medea_field_is(names[0], "CPU") && medea_field_is(name, "CORE|SOCK|NODE"))
        return MEDEA_SYSSTAT_LABEL;
    return MEDEA_SYSSTAT_METRIC;
}

static medea_sysstat_column describe(medea_field name, const medea_field *names, size_t count,
                                     medea_pool *pool)
{
    static const char *const entities[][2] = {
        {"CPU", "cpu"},     {"INTR", "irq"},    {"TTY", "tty"},   {"FAN", "fan"}, {"TEMP", "temp"},
        {"IN", "in"},       {"BAT", "bat"},     {"DEV", ""},      {"IFACE", ""},  {"FCHOST", ""},
        {"FILESYSTEM", ""}, {"MOUNTPOINT", ""}, {"NODE", "node"}, {"Command", ""}};
    const char *text = medea_pool_format(pool, "%.*s", (int)name.length, name.text);
    const medea_sysstat_role role = role_beside(name, names, count);
    if (role != MEDEA_SYSSTAT_METRIC)
        return (medea_sysstat_column){role, text, NULL, NULL};
    /* iostat's Device is a disk, and sar's DEVICE the chip of a sensor. */
    if (strcmp(text, "Device") == 0 || medea_field_is(name, "Device:"))
        return (medea_sysstat_column){MEDEA_SYSSTAT_ENTITY, "DEV", NULL, ""};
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
        header->columns[i] = describe(names[i], names, count, &header->pool);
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
    /* pidstat prints -1 for what it may not read. */
    if (medea_field_number(cell, out)) {
        *out = *out == -1 && unit && *unit == 'K' ? NAN : *out;
        return true;
    }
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
                                    const medea_field *cells, medea_log_row when, medea_log *log,
                                    medea_error *err)
{
    char *entity = header->entity;
    medea_field task = {"", 0};
    for (size_t i = first; i < end; i++) {
        medea_sysstat_column *column = &header->columns[i];
        medea_field cell = cells[i - first];
        if (column->role == MEDEA_SYSSTAT_ENTITY) {
            int64_t number;
            cell.length -= *column->prefix && medea_field_ends(cell, ".0") ? 2 : 0;
            if (*column->prefix == 'c' && !medea_parse_integer(cell.text, cell.length, &number) &&
                !medea_field_is(cell, "all"))
                return medea_input_fail(log->input, err, "'%.*s' is not a CPU", MEDEA_QUOTE(cell));
            name_entity(column, cell, entity, sizeof header->entity);
            if (task.length > 0)
                snprintf(entity, sizeof header->entity, "%.*s %.*s", MEDEA_QUOTE(cell),
                         MEDEA_QUOTE(task));
            when.entity = entity;
        } else if (column->role == MEDEA_SYSSTAT_TASK) {
            task = medea_field_is(cell, "-") ? task : cell;
        } else if (column->role == MEDEA_SYSSTAT_METRIC &&
                   !read_value(cell, column->unit, &header->values[i])) {
            /* sysstat's own names with a capital have a unit, or are in capitals throughout. */
            if (column->unit || !isupper((unsigned char)*column->name) ||
                !islower((unsigned char)column->name[1]))
                return medea_input_fail(log->input, err, "'%.*s' under %s is not a number",
                                        MEDEA_QUOTE(cell), column->name);
            column->role = MEDEA_SYSSTAT_LABEL;
            medea_run_repair(log->run, "text_column", 1, "line %zu: %s holds text, and is left out",
                             log->input->line_number, column->name);
        }
    }
    for (size_t i = first; i < end; i++) {
        when.metric = header->columns[i].name;
        when.unit = header->columns[i].unit;
        when.value = header->is_since_boot ? NAN : header->values[i];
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

medea_field medea_sysstat_with_marks(medea_field text, char mark, medea_label *out)
{
    size_t length = 0, marks = 0;
    for (size_t i = 0; i < text.length && length < sizeof out->text; i++) {
        if (medea_is_digit(text.text[i]))
            out->text[length++] = text.text[i];
        else if ((unsigned char)text.text[i] < 0x80)
            return text;
        else if (i > 0 && medea_is_digit(text.text[i - 1]) && ++marks < 3)
            out->text[length++] = mark;
    }
    return marks == 3 ? (medea_field){out->text, length} : text;
}

static bool split_banner(medea_field line, medea_field *host, medea_field *date)
{
    const char *end = line.text + line.length, *open = memchr(line.text, '(', line.length);
    const char *close = open ? memchr(open, ')', (size_t)(end - open)) : NULL;
    if (!close || !medea_field_starts(line, "Linux "))
        return false;
    const char *machine = memchr(close, '_', (size_t)(end - close));
    *host = medea_field_between(open + 1, close);
    *date = medea_field_trim(medea_field_between(close + 1, machine ? machine : end));
    return true;
}

bool medea_sysstat_is_banner(medea_field line)
{
    medea_field host, date;
    return split_banner(line, &host, &date);
}

medea_status medea_sysstat_banner_read(medea_log *log, medea_field line, const char **host,
                                       double *midnight, medea_error *err)
{
    medea_field name = {"", 0}, text = {"", 0};
    medea_date date = {0};
    medea_label buffer;
    split_banner(line, &name, &text);
    *host = medea_pool_format(&log->run->pool, "%.*s", (int)name.length, name.text);
    if (!medea_parse_date(medea_sysstat_with_marks(text, '-', &buffer), &date))
        medea_run_repair(
            log->run, "no_date", 1,
            "line %zu: the date '%.*s' is not understood, so times count from midnight",
            log->input->line_number, MEDEA_QUOTE(text));
    *midnight = medea_date_seconds(date, log->order);
    if (isnan(*midnight) && log->order == MEDEA_ORDER_UNKNOWN) {
        *midnight = date.month_first;
        medea_run_repair(
            log->run, "date_order", 1,
            "line %zu: %.*s was read with the month first, as sysstat writes it by default; "
            "--dates day-first reads it the other way",
            log->input->line_number, MEDEA_QUOTE(text));
    }
    if (isnan(*midnight))
        return medea_input_fail(log->input, err, "'%.*s' is not a date in the order of --dates",
                                MEDEA_QUOTE(text));
    return MEDEA_OK;
}
