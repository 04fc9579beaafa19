#include "base/json_writer.h"
#include <string.h>

enum { BLOCK_BYTES = 64 * 1024 };

void medea_json_add_string(medea_text *text, const char *string)
{
    static const char special[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    medea_text_add_bytes(text, "\"", 1);
    for (;;) {
        size_t plain = 0;
        while ((unsigned char)string[plain] >= ' ' && string[plain] != '"' && string[plain] != '\\')
            plain++;
        medea_text_add_utf8(text, string, plain);
        string += plain;
        if (!*string)
            break;
        const char *named = strchr(special, *string);
        if (named)
            medea_text_add_bytes(text, (const char[]){'\\', letters[named - special]}, 2);
        else
            medea_text_format(text, "\\u%04X", (unsigned)*string);
        string++;
    }
    medea_text_add_bytes(text, "\"", 1);
}

static bool has_lines(medea_json_container container)
{
    return container == MEDEA_JSON_OBJECT_LINES || container == MEDEA_JSON_ARRAY_LINES;
}

static bool is_object(medea_json_container container)
{
    return container == MEDEA_JSON_OBJECT || container == MEDEA_JSON_OBJECT_LINES;
}

static void start_line(medea_json_writer *json, size_t indent)
{
    medea_text_format(&json->text, "\n%*s", (int)(2 * indent), "");
}

static void flush(medea_json_writer *json)
{
    if (!json->stream || json->text.failed)
        return;
    fwrite(json->text.data, 1, json->text.length, json->stream);
    medea_text_clear(&json->text);
}

static void start_member(medea_json_writer *json, const char *key)
{
    const bool in_lines = json->depth > 0 && has_lines(json->open[json->depth - 1]);
    const bool breaks = in_lines || json->wraps;
    if (json->text.length > BLOCK_BYTES)
        flush(json);
    if (json->has_member)
        medea_text_add_bytes(&json->text, ", ", json->is_tight || breaks ? 1 : 2);
    if (breaks)
        start_line(json, json->indent + !in_lines);
    if (key) {
        medea_json_add_string(&json->text, key);
        medea_text_add_bytes(&json->text, ": ", json->is_tight ? 1 : 2);
    }
    json->has_member = true;
    json->wraps = false;
}

void medea_json_open(medea_json_writer *json, const char *key, medea_json_container container)
{
    if (json->depth == MEDEA_JSON_DEEPEST) {
        json->text.failed = true;
        return;
    }
    start_member(json, key);
    medea_text_add(&json->text, is_object(container) ? "{" : "[");
    json->open[json->depth++] = container;
    json->indent += has_lines(container);
    json->has_member = false;
}

void medea_json_close(medea_json_writer *json)
{
    if (json->depth == 0)
        return;
    const medea_json_container container = json->open[--json->depth];
    json->indent -= has_lines(container);
    if (has_lines(container) && json->has_member)
        start_line(json, json->indent);
    medea_text_add(&json->text, is_object(container) ? "}" : "]");
    json->has_member = json->depth > 0;
    if (json->depth == 0) {
        medea_text_add(&json->text, "\n");
        flush(json);
    }
}

void medea_json_wrap(medea_json_writer *json)
{
    json->wraps = true;
}

void medea_json_value(medea_json_writer *json, const char *key, medea_value value)
{
    medea_label buffer;
    start_member(json, key);
    if (value.type == MEDEA_TEXT)
        medea_json_add_string(&json->text, value.text);
    else if (!isfinite(medea_value_number(value)))
        medea_text_add(&json->text, "null");
    else if (value.type == MEDEA_REAL && json->digits)
        medea_text_format(&json->text, "%.*g", json->digits, value.real);
    else
        medea_text_add(&json->text, medea_value_text(value, &buffer));
}

void medea_json_number(medea_json_writer *json, const char *key, double number)
{
    medea_json_value(json, key, medea_real(number));
}

void medea_json_text(medea_json_writer *json, const char *key, const char *text)
{
    medea_json_value(json, key, medea_string(text));
}

void medea_json_bool(medea_json_writer *json, const char *key, bool truth)
{
    start_member(json, key);
    medea_text_add(&json->text, truth ? "true" : "false");
}

/* Adds the integers from `*row` on that fit one block, each after a comma. */
static void add_integers(medea_json_writer *json, const int64_t *integers, size_t count,
                         size_t *row)
{
    char block[4096], *end = block;
    for (; *row < count && integers[*row] != MEDEA_MISSING_INTEGER &&
           end < block + sizeof block - MEDEA_INTEGER_BYTES - 1;
         ++*row) {
        *end++ = ',';
        end = medea_integer_write(integers[*row], end);
    }
    medea_text_add_bytes(&json->text, block, (size_t)(end - block));
}

void medea_json_column(medea_json_writer *json, const medea_table *table, size_t column)
{
    const medea_column *cells = &table->columns[column];
    medea_json_open(json, cells->name, MEDEA_JSON_ARRAY);
    for (size_t row = 0; row < table->row_count;) {
        medea_json_value(json, NULL, medea_column_value(cells, row++));
        if (cells->type == MEDEA_INTEGER && json->is_tight)
            add_integers(json, cells->integers, table->row_count, &row);
    }
    medea_json_close(json);
}
