/* Importing a profile through the command line, and asking SQL about it. */
#ifndef MEDEA_TESTS_INGEST_PROFILE_CHECKS_H
#define MEDEA_TESTS_INGEST_PROFILE_CHECKS_H
#include "shell.h"

/** Imports into a new store, and returns the warnings. */
static inline const char *import_anew(const char *path)
{
    shell_ok("rm -f medea.db");
    return json_lines(medea_json("import '%s'", path), "warnings");
}

static inline double sql_number(const char *query)
{
    return json_number(medea_json("sql \"SELECT (%s) AS answer\"", query), "rows/0/answer");
}

static inline const char *sql_text(const char *query)
{
    return json_string(medea_json("sql \"SELECT (%s) AS answer\"", query), "rows/0/answer");
}

/** The sum over locations and runs of `column`; NaN if no cell is there. */
static inline double profile_sum(const char *column, const char *callpath, const char *metric)
{
    return sql_number(
        test_format("SELECT sum(%s) FROM profile WHERE callpath = '%s' AND metric = '%s'", column,
                    callpath, metric));
}

#endif
