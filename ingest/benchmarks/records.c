/* Loading a harness's file, in JSON or CSV, and reading its records alike. */
#include "ingest/benchmarks/sheet.h"
#include "ingest/csv/csv.h"
#include <ctype.h>
#include <stdio.h>

enum { LARGEST_MIB = 128, DEEPEST = 64 };

static yajl_val member_of(yajl_val object, const char *key)
{
    return object ? yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_any) : NULL;
}

medea_value medea_harness_scalar(yajl_val value)
{
    int64_t integer;
    double real;
    if (!YAJL_IS_NUMBER(value))
        return YAJL_IS_TRUE(value) || YAJL_IS_FALSE(value) ? medea_integer(YAJL_IS_TRUE(value))
               : YAJL_IS_STRING(value)                     ? medea_string(value->u.string)
                                                           : medea_null();
    const char *text = value->u.number.r;
    return medea_parse_integer(text, strlen(text), &integer) ? medea_integer(integer)
           : medea_parse_real(text, strlen(text), &real)     ? medea_real(real)
                                                             : medea_null();
}

yajl_val medea_harness_member(const medea_harness_records *records, size_t index, const char *key,
                              const char *inner)
{
    yajl_val value = records->array ? member_of(records->array->u.array.values[index], key) : NULL;
    return inner ? member_of(value, inner) : value;
}

medea_value medea_harness_value(const medea_harness_records *records, size_t index, const char *key)
{
    return records->table ? medea_table_value(records->table, key, index)
                          : medea_harness_scalar(medea_harness_member(records, index, key, NULL));
}

const char *medea_harness_key(const medea_harness_records *records, size_t index, size_t number)
{
    if (records->table)
        return number < records->table->column_count ? records->table->columns[number].name : NULL;
    yajl_val object = records->array->u.array.values[index];
    return YAJL_IS_OBJECT(object) && number < object->u.object.len ? object->u.object.keys[number]
                                                                   : NULL;
}

static bool is_json(const medea_input *input)
{
    return input->head[strspn(input->head, " \t\r\n")] == '{';
}

bool medea_harness_has_keys(const medea_input *input, const char *const *keys)
{
    for (char quoted[64]; *keys; keys++) {
        snprintf(quoted, sizeof quoted, "\"%s\"", *keys);
        if (!strstr(input->head, quoted))
            return false;
    }
    return is_json(input) && !strstr(input->head, "\"traceEvents\"");
}

static bool has_word(medea_field line, const char *word)
{
    for (size_t first = 0, end = 0; first < line.length; first = ++end) {
        while (end < line.length &&
               (isalnum((unsigned char)line.text[end]) || line.text[end] == '_'))
            end++;
        if (medea_field_is((medea_field){line.text + first, end - first}, word))
            return true;
    }
    return false;
}

size_t medea_harness_header_line(const medea_harness *harness, const medea_input *input)
{
    enum { LONGEST_PREAMBLE = 100 };
    medea_field rest = {input->head, input->head_length}, line;
    if (strchr("{[", input->head[strspn(input->head, " \t\r\n")]))
        return 0;
    for (size_t number = 1; number <= LONGEST_PREAMBLE && medea_field_next_line(&rest, &line);
         number++) {
        const char *const *name = harness->csv_names;
        while (name && *name && has_word(line, *name))
            name++;
        if (name && !*name && !memchr(line.text, '{', line.length))
            return number;
    }
    return 0;
}

/* Copies JSON with null for each NaN and Infinity, which harnesses write although JSON has none.
 * Returns why it cannot be parsed safely, or NULL. */
static const char *clean_json(const char *json, medea_text *out)
{
    size_t depth = 0;
    const char *copied = json, *at = json;
    for (bool quoted = false; *at; at++) {
        if (*at == '"' || (quoted && *at == '\\' && at[1])) {
            quoted ^= *at == '"';
            at += *at == '\\';
        } else if (!quoted && (*at == '/' || (strchr("[{", *at) && ++depth > DEEPEST))) {
            return *at == '/' ? "JSON has no comments" : "it is nested too deeply";
        } else if (!quoted && strchr("]}", *at)) {
            depth -= depth > 0;
        } else if (!quoted && (medea_starts_with(at, "NaN") ||
                               medea_starts_with(at + (*at == '-'), "Infinity"))) {
            medea_text_add_utf8(out, copied, (size_t)(at - copied));
            medea_text_add(out, "null");
            copied = at + (*at == 'N' ? strlen("NaN") : (*at == '-') + strlen("Infinity"));
            at = copied - 1;
        }
    }
    medea_text_add_utf8(out, copied, (size_t)(at - copied));
    return depth > 0 ? "it is cut off, as when the harness is stopped" : NULL;
}

static medea_status load_json(const medea_harness *harness, medea_input *input,
                              medea_harness_records *out, medea_error *err)
{
    medea_text raw = {0}, clean = {0};
    char why[256] = "";
    medea_status status = medea_input_whole(input, LARGEST_MIB, &raw, err);
    const char *fault = status == MEDEA_OK ? clean_json(medea_text_string(&raw), &clean) : NULL;
    if (status == MEDEA_OK && (raw.failed || clean.failed))
        status = medea_fail_memory(err);
    medea_text_release(&raw);
    if (status == MEDEA_OK && !fault)
        out->root = yajl_tree_parse(medea_text_string(&clean), why, sizeof why);
    medea_text_release(&clean);
    if (status != MEDEA_OK)
        return status;
    fault = fault ? fault : why;
    if (!out->root)
        return medea_fail(err, MEDEA_ERR_DATA, "%s is not valid JSON: %.*s", input->name,
                          (int)strcspn(fault, "\n"), fault);
    yajl_val array = member_of(out->root, harness->array);
    if (!YAJL_IS_ARRAY(array))
        return medea_fail(err, MEDEA_ERR_DATA, "%s has no list called \"%s\"", input->name,
                          harness->array);
    out->array = array;
    out->count = array->u.array.len;
    return MEDEA_OK;
}

/* The harness may have put a description of the machine above the header. */
static medea_status load_csv(const medea_harness *harness, medea_input *input, medea_run *run,
                             medea_harness_records *out, medea_error *err)
{
    const medea_read_options *given = input->options;
    const size_t header = medea_harness_header_line(harness, input);
    const medea_label line = medea_real_text((double)header);
    if (header == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "%s is neither the JSON nor the CSV of that harness",
                          input->name);
    medea_read_options options = *given;
    options.header = given->header ? given->header : line.text;
    input->options = &options;
    const medea_status status =
        medea_csv_read_table(input, run, harness->least_width, &out->table, err);
    input->options = given;
    out->count = status == MEDEA_OK ? out->table->row_count : 0;
    return status;
}

static medea_status finish(medea_harness_sheet *sheet, medea_error *err)
{
    medea_text list = {0};
    for (size_t i = 0; i < sheet->parameters.count; i++)
        medea_text_format(&list, "%s%s", i ? "," : "", sheet->parameters.strings[i]);
    medea_run_set(sheet->run, &sheet->run->metadata, "benchmark_parameters",
                  medea_text_string(&list));
    const bool failed = list.failed || sheet->pool.failed || sheet->table->failed;
    medea_text_release(&list);
    if (failed)
        return medea_fail_memory(err);
    return sheet->table->row_count > 0
               ? MEDEA_OK
               : medea_fail(err, MEDEA_ERR_DATA, "%s holds no benchmark with a name",
                            sheet->input->name);
}

medea_status medea_harness_read(const medea_harness *harness, medea_input *input, medea_sink *sink,
                                medea_error *err)
{
    medea_harness_sheet sheet = {
        input, .table = medea_table_create(
                   "benchmarks", "name:text family:text real_time:seconds cpu_time:seconds "
                                 "iterations:int sd:seconds samples:int error:text")};
    medea_status status =
        sheet.table ? sink->begin_run(sink, NULL, &sheet.run, err) : medea_fail_memory(err);
    if (status == MEDEA_OK)
        status = is_json(input) ? load_json(harness, input, &sheet.records, err)
                                : load_csv(harness, input, sheet.run, &sheet.records, err);
    if (status == MEDEA_OK)
        status = harness->convert(&sheet, err);
    if (status == MEDEA_OK)
        status = finish(&sheet, err);
    yajl_tree_free(sheet.records.root);
    medea_table_destroy(sheet.records.table);
    medea_names_release(&sheet.parameters);
    medea_pool_release(&sheet.pool);
    if (status != MEDEA_OK) {
        medea_table_destroy(sheet.table);
        return status;
    }
    status = sink->table(sink, MEDEA_TABLE_PLAIN, sheet.table, err);
    return status == MEDEA_OK ? sink->end_run(sink, err) : status;
}
