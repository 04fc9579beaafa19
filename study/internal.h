/* What the files of study/ share. */
#ifndef MEDEA_STUDY_INTERNAL_H
#define MEDEA_STUDY_INTERNAL_H
#include "study/intake.h"
#include "study/study.h"

struct medea_study {
    char *path;
    /* Both are closed between commands, so an idle REPL holds no file open. */
    medea_store *store, *temporary;
    medea_run **runs;
    size_t run_count, run_capacity;
    medea_part_choice part;
    medea_pool pool;
};

/** Loads the stored runs that `text` names, as a name or a glob; there may be none. */
MEDEA_MUST_USE medea_status medea_study_find_runs(medea_study *study, const char *text,
                                                  medea_result *result,
                                                  const medea_stored_run **out, size_t *count,
                                                  medea_error *err);

/** Reads the path, or glob of paths, into the temporary store, and loads its one or more runs. */
MEDEA_MUST_USE medea_status medea_study_read_runs(medea_study *study, const char *text,
                                                  const medea_read_options *options,
                                                  medea_intake *intake, medea_result *result,
                                                  const medea_stored_run **out, size_t *count,
                                                  medea_error *err);

/** Loads the runs that `intake` added to `store`. */
MEDEA_MUST_USE medea_status medea_study_added_runs(medea_study *study, medea_store *store,
                                                   const medea_intake *intake, medea_result *result,
                                                   const medea_stored_run **out, size_t *count,
                                                   medea_error *err);

/** Loads the rows that stand for `run` by default, as its name would as a SOURCE, and chooses none.
 */
MEDEA_MUST_USE medea_status medea_load_run_rows(const medea_stored_run *run, const char *rules,
                                                medea_dataset *out, medea_error *err);

/** The study's store if `text` could name something in it, else NULL. A file that is no store does
 * not stand in the way of a path that exists. */
MEDEA_MUST_USE medea_status medea_study_store_for(medea_study *study, const char *text,
                                                  medea_store **out, medea_error *err);

/** The rows of `table` that meet an SQL condition, ascending. The table's pool owns the array. */
MEDEA_MUST_USE medea_status medea_study_matching_rows(medea_study *study, medea_table *table,
                                                      const char *where, size_t **out,
                                                      size_t *count, medea_error *err);

bool medea_is_input(const char *text); /* a path that exists, or "-" */

/** Warns of each thing that was repaired in `run`. */
void medea_warn_repairs(medea_result *result, const medea_run *run);

#endif
