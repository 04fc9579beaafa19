/* Inputs with known answers: each is put to SQL by itself, through the command line. */
#ifndef MEDEA_TESTS_INGEST_ANSWERS_H
#define MEDEA_TESTS_INGEST_ANSWERS_H
#include "base/memory.h"
#include "shell.h"

typedef struct {
    const char *input;            /* a file of tests/data, or a text of several lines */
    const char *query;            /* after SELECT; a text's table is called t */
    const char *answer;           /* the rows as CSV, with blanks for the line ends */
    const char *before, *options; /* around the command; may be NULL */
} known_answer;

static inline void assert_answers(const known_answer *answers, size_t count)
{
    for (const known_answer *known = answers; known < answers + count; known++) {
        const char *path = strchr(known->input, '\n')
                               ? scratch_file("t", known->input)
                               : project_path(test_format("tests/data/%s", known->input));
        const char *got = shell_ok(
            "%s medea sql \"SELECT %s\" '%s' --csv %s > rows && tail -n +2 rows | paste -sd' '",
            known->before ? known->before : "TZ=UTC", known->query, path,
            known->options ? known->options : "");
        if (strcmp(got, test_format("%s\n", known->answer)) != 0)
            fail_now("SELECT %s gives %sinstead of %s, on %s", known->query, got, known->answer,
                     known->input);
    }
}

#endif
