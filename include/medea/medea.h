/* medea as a library: import monitor output, ask a question of it, read the answer.
 *
 * Link with `pkg-config --cflags --libs medea`. Nothing here prints or exits. Arguments are
 * borrowed, and only `err` and what is marked so may be NULL. A study and its answers belong to one
 * thread at a time. The library turns off GSL's aborting error handler, which is process-wide. */
#ifndef MEDEA_MEDEA_H
#define MEDEA_MEDEA_H
#include <medea/error.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct medea_study medea_study;
typedef struct medea_answer medea_answer;

/** Such as "0.1.0". */
MEDEA_API const char *medea_version(void);

/** A study kept in the SQLite file `store_path`, which is made by the first import and is open only
 * during a call. NULL if memory runs out. */
MEDEA_API medea_study *medea_study_create(const char *store_path);
MEDEA_API void medea_study_destroy(medea_study *study); /* accepts NULL */

/**
 * Imports a monitor's file or folder, wholly or not at all, as the run `name` (NULL: named after
 * the path). The answer has the table `runs`, and a warning for each thing that was repaired.
 */
MEDEA_API MEDEA_MUST_USE medea_status medea_study_add(medea_study *study, const char *path,
                                                      const char *name, medea_answer **out,
                                                      medea_error *err);

/**
 * Runs a command on the study. `words` are those after `medea` on a command line, and end with
 * NULL:
 * {"cluster", "jobs", "--k", "3", NULL}. The answer has the names of the command's JSON. On failure
 * `*out` is untouched.
 *
 * @retval MEDEA_ERR_USAGE the words are wrong, have --db or --csv, or name `help`, `script` or a
 *                         command that starts other programs: `record`, `cc` and `calibrate`
 */
MEDEA_API MEDEA_MUST_USE medea_status medea_study_command(medea_study *study,
                                                          const char *const *words,
                                                          medea_answer **out, medea_error *err);

/** The same for the command `question` with one argument, such as a RUN or a query, and no option.
 */
MEDEA_API MEDEA_MUST_USE medea_status medea_study_ask(medea_study *study, const char *question,
                                                      const char *subject, medea_answer **out,
                                                      medea_error *err);

/** An answer is whole in memory, and may outlive its study. Its texts last until this. Accepts
 * NULL. */
MEDEA_API void medea_answer_destroy(medea_answer *answer);

/* The sentence numbered `index`, from 0; NULL past the last. */
MEDEA_API const char *medea_answer_finding(const medea_answer *answer, size_t index);
MEDEA_API const char *medea_answer_warning(const medea_answer *answer, size_t index);

/** 1 if a gate such as `compare --fail-above` tripped, else 0. */
MEDEA_API int medea_answer_gate_tripped(const medea_answer *answer);

/** A number of the summary; NaN if it is unknown or not there. */
MEDEA_API double medea_answer_summary(const medea_answer *answer, const char *name);

/** The number of rows of a table; 0 if there is no such table. */
MEDEA_API size_t medea_answer_rows(const medea_answer *answer, const char *table);

/* A cell: NaN, or NULL, if it is missing, of the other type, or not there. Times are seconds. */
MEDEA_API double medea_answer_number(const medea_answer *answer, const char *table, size_t row,
                                     const char *column);
MEDEA_API const char *medea_answer_text(const medea_answer *answer, const char *table, size_t row,
                                        const char *column);

#ifdef __cplusplus
}
#endif
#endif
