#include "base/json_writer.h"
#include "base/progress.h"
#include "cli/render.h"
#include <string.h>

static void put_sentences(medea_json_writer *json, const medea_result *result, const char *key,
                          medea_item_kind kind)
{
    medea_json_open(json, key, MEDEA_JSON_ARRAY);
    for (size_t i = 0; i < result->item_count; i++)
        if (result->items[i].kind == kind)
            medea_json_text(json, NULL, result->items[i].text);
    medea_json_close(json);
}

static void put_summary(medea_json_writer *json, const medea_result *result)
{
    medea_json_open(json, "summary", MEDEA_JSON_OBJECT);
    for (size_t i = 0; i < result->item_count; i++)
        if (result->items[i].kind == MEDEA_ITEM_SUMMARY)
            medea_json_value(json, result->items[i].name, result->items[i].value);
    medea_json_close(json);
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

static medea_status put_table(medea_json_writer *json, const char *key, medea_item *item,
                              medea_error *err)
{
    medea_names keys = {0};
    medea_rows *rows = medea_item_rows(item);
    medea_status status = rows && make_keys(rows->shape, &keys) ? MEDEA_OK : medea_fail_memory(err);
    medea_json_open(json, key, MEDEA_JSON_ARRAY);
    while (status == MEDEA_OK && !ferror(json->stream)) {
        const medea_value *row = NULL;
        status = rows->next(rows, &row, err);
        if (status != MEDEA_OK || !row)
            break;
        medea_json_open(json, NULL, MEDEA_JSON_OBJECT);
        for (size_t i = 0; i < keys.count; i++)
            medea_json_value(json, keys.strings[i], row[i]);
        medea_json_close(json);
        status = medea_progress("writing rows", -1, err);
    }
    medea_names_release(&keys);
    medea_rows_close(rows);
    return status;
}

/* A result that broke off must not parse, so it stays open. */
static medea_status finish(medea_json_writer *json, medea_status status, medea_error *err)
{
    if (status == MEDEA_OK)
        medea_json_close(json);
    if (status == MEDEA_OK && json->text.failed)
        status = medea_fail_memory(err);
    medea_text_release(&json->text);
    return status;
}

medea_status medea_render_json_rows(FILE *stream, medea_item *item, medea_error *err)
{
    medea_json_writer json = {.stream = stream, .is_tight = true};
    return finish(&json, put_table(&json, NULL, item, err), err);
}

medea_status medea_render_json(FILE *stream, medea_result *result, medea_error *err)
{
    medea_json_writer json = {.stream = stream, .is_tight = true};
    medea_status status = MEDEA_OK;
    medea_json_open(&json, NULL, MEDEA_JSON_OBJECT);
    put_summary(&json, result);
    put_sentences(&json, result, "findings", MEDEA_ITEM_FINDING);
    put_sentences(&json, result, "warnings", MEDEA_ITEM_WARNING);
    for (size_t i = 0; status == MEDEA_OK && i < result->item_count; i++) {
        if (result->items[i].kind != MEDEA_ITEM_TABLE)
            continue;
        status = put_table(&json, result->items[i].name, &result->items[i], err);
        if (status == MEDEA_OK)
            medea_json_close(&json);
    }
    return finish(&json, status, err);
}
