/* A study: one store, opened when first needed, and the files that a command names beside it. */
#ifndef MEDEA_STUDY_STUDY_H
#define MEDEA_STUDY_STUDY_H
#include "base/dataset.h"
#include "base/read_options.h"
#include "base/result.h"
#include "store/stored_run.h"
#include "trace/part.h"
#include <medea/medea.h>

/** Ends a command, after its result is released: frees its runs and closes the stores. */
void medea_study_tidy(medea_study *study);

/** Until it is tidied, the traces that the study loads are that part of themselves. */
void medea_study_choose_part(medea_study *study, medea_part_choice part);

const char *medea_study_path(const medea_study *study);
bool medea_study_has_store(const medea_study *study);

/** Lends the study's store, or for MEDEA_STORE_TEMPORARY the one that holds files given directly.
 */
MEDEA_MUST_USE medea_status medea_study_store(medea_study *study, medea_store_mode mode,
                                              medea_store **out, medea_error *err);

/**
 * Resolves a RUN: the name of a stored run, or else a monitor's file or folder, which is read
 * without touching the study's store. What was repaired in it becomes warnings of `result`.
 * The study owns the run and its store until it is tidied.
 */
MEDEA_MUST_USE medea_status medea_study_run(medea_study *study, const char *text,
                                            const medea_read_options *options, medea_result *result,
                                            medea_stored_run *out, medea_error *err);

/** The same for a text that may stand for several: a glob of names or paths, a folder of runs. */
MEDEA_MUST_USE medea_status medea_study_runs(medea_study *study, const char *text,
                                             const medea_read_options *options,
                                             medea_result *result, const medea_stored_run **out,
                                             size_t *count, medea_error *err);

typedef struct {
    const char *text;    /* a file, a run, a table or view, or a SELECT */
    const char *from;    /* which rows of a run: a granularity, or an SQL name such as messages */
    const char *columns; /* comma-separated; NULL for every measurement */
    const char *where;   /* an SQL condition, or NULL */
    const char *rules;   /* a file of activity rules, or NULL */
    const char *except;  /* columns that are not chosen by default, such as the one that groups */
    bool any_columns;    /* choose none: the caller takes the table as it is */
    const char
        *from_profiles; /* stands for a missing `from` in a trace or a profile; may be NULL */
    medea_stored_run
        *whole_run; /* if not NULL, one trace or profile is lent here, and not loaded */
    medea_read_options read;
} medea_source;

/** Loads all rows and columns of a SOURCE, and chooses among them. An empty one is an error. */
MEDEA_MUST_USE medea_status medea_study_load(medea_study *study, const medea_source *source,
                                             medea_result *result, medea_dataset *out,
                                             medea_error *err);

/** Opens a SOURCE as a stream of rows, cut down to `columns` if given. Close it before tidying. */
MEDEA_MUST_USE medea_status medea_study_rows(medea_study *study, const medea_source *source,
                                             medea_result *result, medea_rows **out,
                                             medea_error *err);

/** The same, unless the SOURCE is one trace: that is lent in `*trace`, and `*out` is left alone. */
MEDEA_MUST_USE medea_status medea_study_trace_or_rows(medea_study *study,
                                                      const medea_source *source,
                                                      medea_result *result, medea_stored_run *trace,
                                                      medea_rows **out, medea_error *err);

#endif
