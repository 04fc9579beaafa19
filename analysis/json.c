#include "analysis/json.h"
#include "base/draft.h"
#include "base/number.h"
#include <math.h>
#include <string.h>

enum { DEEPEST = 32 };

/* yajl frees a tree by recursion. */
static size_t deepest_nesting(const char *json, bool *is_closed)
{
    size_t depth = 0, deepest = 0;
    bool quoted = false;
    for (const char *at = json; *at; at++) {
        if (quoted && *at == '\\' && at[1])
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (!quoted && *at == '/')
            return SIZE_MAX; /* a comment, which could hide quotes */
        else if (!quoted && (*at == '[' || *at == '{'))
            depth++;
        else if (!quoted && (*at == ']' || *at == '}') && depth > 0)
            depth--;
        deepest = MEDEA_MAX(deepest, depth);
    }
    *is_closed = depth == 0;
    return deepest;
}

medea_status medea_json_parse(const char *json, yajl_val *out, medea_error *err)
{
    json = medea_skip_bom(json);
    bool is_closed = true;
    const size_t depth = deepest_nesting(json, &is_closed);
    if (depth > DEEPEST || !is_closed)
        return medea_fail(err, MEDEA_ERR_DATA, "%s",
                          depth == SIZE_MAX ? "JSON has no comments, and no / outside a text"
                          : depth > DEEPEST ? "it is nested too deeply"
                                            : "it is cut off, or lacks a closing bracket");
    char why[256] = "";
    *out = yajl_tree_parse(json, why, sizeof why);
    return *out ? MEDEA_OK
                : medea_fail(err, MEDEA_ERR_DATA, "it is not JSON: %.*s", (int)strcspn(why, "\n"),
                             why);
}

medea_status medea_json_load(const char *path, size_t most_mebibytes, yajl_val *out,
                             medea_error *err)
{
    medea_text text = {0};
    medea_status status = medea_file_text(path, most_mebibytes, &text, err);
    if (status == MEDEA_OK)
        status = medea_json_parse(text.data, out, err);
    medea_text_release(&text);
    return status;
}

yajl_val medea_json_member(yajl_val object, const char *key)
{
    return yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_any);
}

double medea_json_amount(yajl_val object, const char *key)
{
    yajl_val value = medea_json_member(object, key);
    double number = NAN;
    if (YAJL_IS_NUMBER(value))
        medea_parse_real(value->u.number.r, strlen(value->u.number.r), &number);
    return number >= 0 ? number : NAN;
}
