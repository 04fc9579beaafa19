#include "shell.h"
#include "base/memory.h"
#include <stdio.h>
#include <sys/wait.h>

/* Kept reachable, so that the leak checker reports only the product's leaks. */
static yajl_val *trees;
static size_t tree_count, tree_capacity;

__attribute__((format(printf, 2, 0))) static shell_result
run_line(const char *prefix, const char *format, va_list arguments, const char *suffix)
{
    char line[16384];
    assert_in_range(vsnprintf(line, sizeof line, format, arguments), 0, sizeof line - 1);
    const int status =
        system(test_format("cd '%s' && PATH='%s':$PATH && unset MEDEA_DB MEDEA_RULES && "
                           "export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 && { "
                           "%s%s%s\n} </dev/null >.out 2>.err",
                           scratch_path(""), build_path(""), prefix, line, suffix));
    return (shell_result){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                          read_file(scratch_path(".out"), NULL),
                          read_file(scratch_path(".err"), NULL)};
}

#define RUN_LINE(result, prefix, suffix)                                                           \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    const shell_result result = run_line(prefix, format, arguments, suffix);                       \
    va_end(arguments)

static void require_status(shell_result result, int status, const char *format)
{
    if (result.status != status)
        fail_now("'%s' ended with %d, not %d: %s", format, result.status, status, result.err);
}

shell_result shell(const char *format, ...)
{
    RUN_LINE(result, "", "");
    return result;
}

const char *shell_ok(const char *format, ...)
{
    RUN_LINE(result, "", "");
    require_status(result, 0, format);
    return result.out;
}

yajl_val medea_json(const char *format, ...)
{
    RUN_LINE(result, "medea ", " --json");
    require_status(result, 0, format);
    return json_parse(result.out);
}

void assert_refused(int status, const char *message, const char *format, ...)
{
    RUN_LINE(result, "medea ", "");
    require_status(result, status, format);
    assert_contains(result.err, message);
}

yajl_val json_parse(const char *text)
{
    char problem[256];
    yajl_val tree = yajl_tree_parse(text, problem, sizeof problem);
    if (!tree)
        fail_now("not JSON (%s): %.500s", problem, text);
    if (!medea_reserve(trees, tree_capacity, tree_count + 1) || !trees)
        fail_now("%s", "out of memory");
    return trees[tree_count++] = tree;
}

yajl_val json_file(const char *path)
{
    return json_parse(read_file(path, NULL));
}

yajl_val json_find(yajl_val root, const char *path)
{
    while (root && *path) {
        char key[256];
        const size_t length = strcspn(path, "/");
        snprintf(key, sizeof key, "%.*s", (int)length, path);
        path += length + (path[length] == '/');
        const size_t index = strtoul(key, NULL, 10);
        if (YAJL_IS_ARRAY(root))
            root = index < root->u.array.len ? root->u.array.values[index] : NULL;
        else
            root = yajl_tree_get(root, (const char *[]){key, NULL}, yajl_t_any);
    }
    return root;
}

static yajl_val require(yajl_val root, const char *path, yajl_type type, bool may_be_null)
{
    yajl_val value = json_find(root, path);
    if (!value || (value->type != type && !(may_be_null && value->type == yajl_t_null)))
        fail_now("the JSON has no fitting value at '%s'", path);
    return value;
}

double json_number(yajl_val root, const char *path)
{
    yajl_val value = require(root, path, yajl_t_number, true);
    return value->type == yajl_t_null ? NAN : strtod(value->u.number.r, NULL);
}

const char *json_string(yajl_val root, const char *path)
{
    yajl_val value = require(root, path, yajl_t_string, true);
    return YAJL_GET_STRING(value);
}

size_t json_length(yajl_val root, const char *path)
{
    yajl_val value = json_find(root, path);
    return YAJL_IS_OBJECT(value) ? value->u.object.len
                                 : require(root, path, yajl_t_array, false)->u.array.len;
}

yajl_val json_row(yajl_val root, const char *table, const char *column, const char *text)
{
    yajl_val rows = require(root, table, yajl_t_array, false);
    for (size_t i = 0; i < rows->u.array.len; i++) {
        yajl_val cell = json_find(rows->u.array.values[i], column);
        const char *found = YAJL_IS_NUMBER(cell) ? cell->u.number.r : YAJL_GET_STRING(cell);
        if (found && strcmp(found, text) == 0)
            return rows->u.array.values[i];
    }
    fail_now("%s has no row whose %s is '%s'", table, column, text);
}

const char *json_lines(yajl_val root, const char *path)
{
    yajl_val array = require(root, path, yajl_t_array, false);
    const char *lines = "";
    for (size_t i = 0; i < array->u.array.len; i++)
        lines = test_format("%s%s\n", lines, json_string(array->u.array.values[i], ""));
    return lines;
}
