#include "base/progress.h"
#include "base/text.h"
#include "cli/render.h"
#include <string.h>
#include <yajl/yajl_gen.h>

static void write_bytes(void *stream, const char *bytes, size_t length)
{
    fwrite_unlocked(bytes, 1, length, stream);
}

/* JSON must be UTF-8, so a stray byte becomes U+FFFD. */
static void put_string(yajl_gen json, const char *text)
{
    const size_t length = strlen(text);
    size_t sound = 0;
    for (size_t step = 1; sound < length && step > 0; sound += step)
        step = medea_utf8_length(text + sound, length - sound);
    medea_text mended = {0};
    if (sound < length)
        medea_text_add_utf8(&mended, text, length);
    if (sound == length || mended.failed)
        yajl_gen_string(json, (const unsigned char *)text, sound);
    else
        yajl_gen_string(json, (const unsigned char *)mended.data, mended.length);
    medea_text_release(&mended);
}

static void put_value(yajl_gen json, medea_value value)
{
    medea_label buffer;
    const char *text = medea_value_text(value, &buffer);
    if (value.type == MEDEA_TEXT)
        put_string(json, text);
    else if (isfinite(medea_value_number(value)))
        yajl_gen_number(json, text, strlen(text));
    else
        yajl_gen_null(json);
}

static void put_sentences(yajl_gen json, const medea_result *result, const char *key,
                          medea_item_kind kind)
{
    put_string(json, key);
    yajl_gen_array_open(json);
    for (size_t i = 0; i < result->item_count; i++)
        if (result->items[i].kind == kind)
            put_string(json, result->items[i].text);
    yajl_gen_array_close(json);
}

static void put_summary(yajl_gen json, const medea_result *result)
{
    put_string(json, "summary");
    yajl_gen_map_open(json);
    for (size_t i = 0; i < result->item_count; i++) {
        if (result->items[i].kind == MEDEA_ITEM_SUMMARY) {
            put_string(json, result->items[i].name);
            put_value(json, result->items[i].value);
        }
    }
    yajl_gen_map_close(json);
}

/* A query may give two columns one name; in an object the second would hide the first. */
static bool make_keys(const medea_table *shape, medea_names *keys)
{
    for (size_t i = 0; i < shape->column_count; i++) {
        const char *name = shape->columns[i].name, *key = name;
        for (int number = 2; medea_names_find(keys, key, strlen(key)) != MEDEA_NONE; number++) {
            key = medea_pool_format(&keys->pool, "%s:%d", name, number);
            if (keys->pool.failed)
                return false;
        }
        if (medea_names_add(keys, key, strlen(key)) == MEDEA_NONE)
            return false;
    }
    return true;
}

static medea_status put_table(yajl_gen json, FILE *stream, medea_item *item, medea_error *err)
{
    medea_names keys = {0};
    medea_rows *rows = medea_item_rows(item);
    medea_status status = rows && make_keys(rows->shape, &keys) ? MEDEA_OK : medea_fail_memory(err);
    yajl_gen_array_open(json);
    while (status == MEDEA_OK && !ferror(stream)) {
        const medea_value *row = NULL;
        status = rows->next(rows, &row, err);
        if (status != MEDEA_OK || !row)
            break;
        yajl_gen_map_open(json);
        for (size_t i = 0; i < keys.count; i++) {
            put_string(json, keys.strings[i]);
            put_value(json, row[i]);
        }
        yajl_gen_map_close(json);
        status = medea_progress("writing rows", -1, err);
    }
    if (status == MEDEA_OK)
        yajl_gen_array_close(json);
    medea_names_release(&keys);
    medea_rows_close(rows);
    return status;
}

medea_status medea_render_json_rows(FILE *stream, medea_item *item, medea_error *err)
{
    yajl_gen json = yajl_gen_alloc(NULL);
    if (!json) {
        medea_rows_close(medea_item_rows(item));
        return medea_fail_memory(err);
    }
    yajl_gen_config(json, yajl_gen_print_callback, write_bytes, stream);
    const medea_status status = put_table(json, stream, item, err);
    fputc('\n', stream);
    yajl_gen_free(json);
    return status;
}

medea_status medea_render_json(FILE *stream, medea_result *result, medea_error *err)
{
    yajl_gen json = yajl_gen_alloc(NULL);
    if (!json)
        return medea_fail_memory(err);
    medea_status status = MEDEA_OK;
    yajl_gen_config(json, yajl_gen_print_callback, write_bytes, stream);
    yajl_gen_map_open(json);
    put_summary(json, result);
    put_sentences(json, result, "findings", MEDEA_ITEM_FINDING);
    put_sentences(json, result, "warnings", MEDEA_ITEM_WARNING);
    for (size_t i = 0; status == MEDEA_OK && i < result->item_count; i++) {
        if (result->items[i].kind == MEDEA_ITEM_TABLE) {
            put_string(json, result->items[i].name);
            status = put_table(json, stream, &result->items[i], err);
        }
    }
    if (status == MEDEA_OK) { /* a broken-off result must not parse */
        yajl_gen_map_close(json);
        fputc('\n', stream);
    }
    yajl_gen_free(json);
    return status;
}
