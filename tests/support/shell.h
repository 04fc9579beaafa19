/* Running medea as a user does, and reading JSON. Results last until the program ends. */
#ifndef MEDEA_TESTS_SHELL_H
#define MEDEA_TESTS_SHELL_H
#include "check.h"
#include <yajl/yajl_tree.h>

typedef struct {
    int status;
    const char *out, *err;
} shell_result;

/** Runs a shell line in the scratch folder, with the built `medea` first on the PATH. */
MEDEA_PRINTF(1) shell_result shell(const char *format, ...);

/** The same, but it must succeed. Returns its output. */
MEDEA_PRINTF(1) const char *shell_ok(const char *format, ...);

/** Runs `medea ARGUMENTS --json`, which must succeed, and parses its output. */
MEDEA_PRINTF(1) yajl_val medea_json(const char *format, ...);

/** Runs `medea ARGUMENTS`, which must end with `status` and say `message` on standard error. */
MEDEA_PRINTF(3) void assert_refused(int status, const char *message, const char *format, ...);

yajl_val json_parse(const char *text);
yajl_val json_file(const char *path);

/** Follows a path such as "fits/0/aic"; NULL if it is not there. */
yajl_val json_find(yajl_val root, const char *path);

/* These fail the test if the path is not there. null is NaN, or NULL. */
double json_number(yajl_val root, const char *path);
const char *json_string(yajl_val root, const char *path);
size_t json_length(yajl_val root, const char *path);

/** The first row of `table` whose `column` holds `text`; fails the test if there is none. */
yajl_val json_row(yajl_val root, const char *table, const char *column, const char *text);

/** The strings of an array such as "warnings", a line each. */
const char *json_lines(yajl_val root, const char *path);

#endif
