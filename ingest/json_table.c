/* A table in JSON: an array of row objects, bare or as the first such member of an object. */
#include "ingest/format.h"
#include "ingest/json_stream.h"
#include <string.h>

enum { MOST_COLUMNS = 2000, MOST_CELLS_PER_VALUE = 200, FEW_CELLS = 1 << 20 };

typedef struct {
    medea_json_stream json; /* first, for the callbacks of both */
    medea_run *run;
    medea_table *table;
    medea_names keys; /* numbered as the columns */
    medea_text text;
    size_t depth, rows_depth; /* the latter is that inside the array of rows, else 0 */
    size_t value_count;
    uint32_t column;
    bool is_done;
} table_reader;

static bool is_in_row(const table_reader *reader)
{
    return reader->rows_depth > 0 && reader->depth == reader->rows_depth + 1;
}

static const char *valid_text(table_reader *reader, const unsigned char *text, size_t length)
{
    medea_text_clear(&reader->text);
    medea_text_add_utf8(&reader->text, (const char *)text, length);
    reader->table->failed |= reader->text.failed;
    return medea_text_string(&reader->text);
}

static int refuse(table_reader *reader, const char *cause)
{
    reader->json.refusal = cause;
    return 0;
}

static int put(table_reader *reader, medea_value value)
{
    if (is_in_row(reader) && reader->column != MEDEA_NONE)
        medea_table_set(reader->table, reader->table->row_count - 1, reader->column, value);
    else if (reader->rows_depth == reader->depth && reader->table->row_count > 0)
        return refuse(reader, "a row is not an object");
    return !reader->table->failed;
}

static int on_boolean(void *context, int value)
{
    return put(context, medea_integer(value != 0));
}

static int on_number(void *context, const char *text, size_t length)
{
    int64_t integer;
    double real;
    if (medea_parse_integer(text, length, &integer) && integer != MEDEA_MISSING_INTEGER)
        return put(context, medea_integer(integer));
    return medea_parse_real(text, length, &real) ? put(context, medea_real(real))
                                                 : refuse(context, "a number is too large");
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    return put(context, medea_string(valid_text(context, text, length)));
}

static int on_key(void *context, const unsigned char *key, size_t length)
{
    table_reader *reader = context;
    medea_table *table = reader->table;
    if (!is_in_row(reader))
        return 1;
    const char *name = valid_text(reader, key, length);
    reader->value_count++;
    reader->column = medea_names_add(&reader->keys, name, strlen(name));
    table->failed |= reader->column == MEDEA_NONE;
    if (reader->column == MOST_COLUMNS)
        return refuse(reader, "a table may have at most 2000 columns");
    if (reader->column == table->column_count) {
        const bool is_taken = !*name || medea_table_find(table, name);
        medea_table_add_column(table,
                               is_taken
                                   ? medea_pool_format(&table->pool, "%s_%u",
                                                       *name ? name : "column", reader->column + 1)
                                   : name,
                               MEDEA_INTEGER, MEDEA_UNIT_NONE);
    }
    return !table->failed;
}

static int on_open(table_reader *reader, bool is_array)
{
    if (is_in_row(reader))
        medea_run_repair(reader->run, "nested_value", 1,
                         "objects and arrays inside a row were read as missing");
    reader->depth++;
    if (is_array && reader->depth <= 2 && !reader->rows_depth && !reader->is_done)
        reader->rows_depth = reader->depth;
    if (!is_in_row(reader))
        return 1;
    if (is_array)
        return refuse(reader, "a row is not an object");
    const size_t row_count = reader->table->row_count + 1;
    if (row_count * reader->table->column_count >
        FEW_CELLS + MOST_CELLS_PER_VALUE * reader->value_count)
        return refuse(reader, "the objects have too few keys in common to be a table");
    return medea_table_resize(reader->table, row_count);
}

static int on_object(void *context)
{
    return on_open(context, false);
}

static int on_array(void *context)
{
    return on_open(context, true);
}

static int on_close(void *context)
{
    table_reader *reader = context;
    if (reader->depth-- == reader->rows_depth) {
        reader->rows_depth = 0;
        reader->is_done = reader->table->row_count > 0;
    }
    return 1;
}

static medea_status finish(table_reader *reader, medea_error *err)
{
    medea_table *table = reader->table;
    if (reader->depth > 0)
        medea_json_cut_off(&reader->json, reader->run, "rows");
    if (reader->rows_depth > 0 && reader->depth > reader->rows_depth)
        medea_table_resize(table, table->row_count - 1);
    if (table->row_count == 0 || table->column_count == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "%s holds no array of row objects",
                          reader->json.input->name);
    for (medea_column *column = table->columns; column < table->columns + table->column_count;
         column++)
        if (column->type != MEDEA_TEXT && medea_is_identifier_name(column->name))
            column->unit = MEDEA_UNIT_IDENTIFIER;
    return MEDEA_OK;
}

static medea_status read_table(medea_input *input, medea_sink *sink, medea_error *err)
{
    static const yajl_callbacks callbacks = {.yajl_boolean = on_boolean,
                                             .yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_close,
                                             .yajl_start_array = on_array,
                                             .yajl_end_array = on_close};
    table_reader reader = {.json.input = input, .table = medea_table_create("rows", "")};
    medea_status status =
        reader.table ? sink->begin_run(sink, NULL, &reader.run, err) : medea_fail_memory(err);
    if (status == MEDEA_OK)
        status = medea_json_read(&reader.json, &callbacks, err);
    if (status == MEDEA_OK)
        status = finish(&reader, err);
    medea_names_release(&reader.keys);
    medea_text_release(&reader.text);
    if (status != MEDEA_OK) {
        medea_table_destroy(reader.table);
        return status;
    }
    status = sink->table(sink, MEDEA_TABLE_PLAIN, reader.table, err);
    return status == MEDEA_OK ? sink->end_run(sink, err) : status;
}

/* Of the objects, only those that --json prints are taken without being asked. */
static medea_match recognise(const medea_input *input)
{
    static const char blanks[] = " \t\r\n";
    const char *head = input->head + strspn(input->head, blanks);
    const bool is_array = *head == '[' && head[1 + strspn(head + 1, blanks)] == '{';
    const bool is_result =
        *head == '{' && strstr(head, "\"summary\"") && strstr(head, "\"findings\"");
    return is_array || is_result ? MEDEA_MATCH_WEAK : MEDEA_MATCH_NONE;
}

const medea_format medea_json_format = {
    .name = "json",
    .description = "any table as a JSON array of row objects",
    .recognise = recognise,
    .read = read_table,
};
