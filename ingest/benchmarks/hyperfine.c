/* hyperfine's JSON, which has every run's time, and its CSV, which has only their summary. */
#include "ingest/benchmarks/sheet.h"

enum { LONGEST_TEMPLATE = 4096 };

static double number_at(const medea_harness_sheet *sheet, size_t index, const char *key)
{
    return medea_harness_number(medea_harness_value(&sheet->records, index, key));
}

static void read_start(medea_harness_sheet *sheet, size_t index, medea_harness_row *row)
{
    static const char prefix[] = "parameter_";
    const medea_harness_records *records = &sheet->records;
    yajl_val parameters = medea_harness_member(records, index, "parameters", NULL);
    medea_harness_start(sheet, index, "command", row);
    for (size_t i = 0; YAJL_IS_OBJECT(parameters) && i < parameters->u.object.len; i++)
        medea_harness_extend(
            sheet, row,
            (medea_harness_extra){parameters->u.object.keys[i],
                                  medea_harness_scalar(parameters->u.object.values[i]), true});
    const char *key;
    for (size_t i = 0; records->table && (key = medea_harness_key(records, index, i)); i++)
        if (medea_field_starts(medea_field_of(key), prefix))
            medea_harness_extend(sheet, row,
                                 (medea_harness_extra){key + strlen(prefix),
                                                       medea_harness_value(records, index, key),
                                                       true});
}

/* Commands come in the same order for each value of the parameters, so a command's family is how
 * many came before it with the same values. */
static size_t family_number(const medea_harness_row *row, medea_map *seen, medea_pool *pool)
{
    uint64_t hash = 0;
    medea_label buffer;
    for (size_t i = 0; i < row->extra_count; i++) {
        for (const char *at = medea_value_text(row->extras[i].value, &buffer); *at; at++)
            hash = medea_mix(hash + (unsigned char)*at);
        hash = medea_mix(hash + 1);
    }
    uint64_t *count = medea_map_insert(seen, hash, 0);
    pool->failed |= !count;
    return count ? (*count)++ : 0;
}

typedef struct {
    const char *text;
    size_t replaced;
} command_template;

/* The command with {NAME} wherever a parameter's value stands. */
static command_template template_of(const medea_harness_row *row, medea_pool *pool)
{
    medea_text text = {0};
    medea_label buffer;
    size_t replaced = 0;
    for (const char *at = row->name; *at;) {
        size_t length = 0, i = text.length < LONGEST_TEMPLATE ? 0 : row->extra_count;
        for (; i < row->extra_count; i++) {
            const char *value = medea_value_text(row->extras[i].value, &buffer);
            length = strlen(value);
            if (length > 0 && medea_starts_with(at, value))
                break;
        }
        if (i < row->extra_count)
            medea_text_format(&text, "{%s}", row->extras[i].name);
        else
            medea_text_add_bytes(&text, at, length = 1);
        replaced += i < row->extra_count;
        at += length;
    }
    return (command_template){medea_text_keep(&text, pool), replaced};
}

/* The CSV does not count the runs. But n values with a deviation s lie at most s sqrt(2 (n - 1))
 * apart, so there were at least this many, and an interval from that is never too narrow. */
static double fewest_runs(double range, double sd)
{
    return sd > 0 ? fmax(2, ceil(1 + range * range / (2 * sd * sd) - 1e-6)) : 1;
}

static void add_runs(medea_harness_sheet *sheet, size_t index, medea_harness_row *row)
{
    yajl_val times = medea_harness_member(&sheet->records, index, "times", NULL);
    yajl_val codes = medea_harness_member(&sheet->records, index, "exit_codes", NULL);
    row->cpu_time = number_at(sheet, index, "user") + number_at(sheet, index, "system");
    if (!YAJL_IS_ARRAY(times) || times->u.array.len == 0) {
        row->real_time = number_at(sheet, index, "mean");
        row->sd = number_at(sheet, index, "stddev");
        row->samples =
            fewest_runs(number_at(sheet, index, "max") - number_at(sheet, index, "min"), row->sd);
        medea_harness_add(sheet, row);
        return;
    }
    for (size_t i = 0; i < times->u.array.len; i++) {
        const double code =
            YAJL_IS_ARRAY(codes) && i < codes->u.array.len
                ? medea_harness_number(medea_harness_scalar(codes->u.array.values[i]))
                : 0;
        row->error = code == 0     ? NULL
                     : isnan(code) ? "it was killed by a signal"
                                   : "its exit status is not 0";
        row->real_time = medea_harness_number(medea_harness_scalar(times->u.array.values[i]));
        medea_harness_add(sheet, row);
    }
}

/* A value may also stand in a command by chance, so a family is named by the template with the
 * fewest replacements. */
static medea_status convert(medea_harness_sheet *sheet, medea_error *err)
{
    const size_t count = sheet->records.count;
    command_template *templates = medea_pool_take(&sheet->pool, count, sizeof *templates);
    medea_harness_row row;
    for (size_t pass = 0; templates && pass < 2; pass++) {
        medea_map seen = {0};
        for (size_t i = 0; i < count; i++) {
            if (pass == 0 && medea_harness_value(&sheet->records, i, "command").type == MEDEA_NULL)
                continue;
            read_start(sheet, i, &row);
            command_template *family = row.name && row.extra_count > 0
                                           ? &templates[family_number(&row, &seen, &sheet->pool)]
                                           : NULL;
            const command_template own =
                family && pass == 0 ? template_of(&row, &sheet->pool) : (command_template){0};
            if (own.text && (!family->text || own.replaced < family->replaced))
                *family = own;
            row.family = family ? family->text : row.family;
            if (pass == 1 && row.name)
                add_runs(sheet, i, &row);
        }
        medea_map_release(&seen);
    }
    return templates ? MEDEA_OK : medea_fail_memory(err);
}

static const medea_harness harness = {
    "results", (const char *const[]){"command", "mean", "stddev", "median", "user", "system", NULL},
    SIZE_MAX, convert};

static medea_status read_hyperfine(medea_input *input, medea_sink *sink, medea_error *err)
{
    return medea_harness_read(&harness, input, sink, err);
}

static medea_match recognise(const medea_input *input)
{
    return medea_harness_has_keys(input, (const char *[]){"results", "command", "mean", NULL}) ||
                   medea_harness_has_keys(input,
                                          (const char *[]){"results", "command", "times", NULL}) ||
                   medea_harness_header_line(&harness, input) > 0
               ? MEDEA_MATCH_SURE
               : MEDEA_MATCH_NONE;
}

const medea_format medea_hyperfine_format = {.name = "hyperfine",
                                             .description = "hyperfine's JSON or CSV",
                                             .recognise = recognise,
                                             .read = read_hyperfine};
