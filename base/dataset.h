/* A SOURCE in memory: its rows, and the columns of numbers that an analysis should work on. */
#ifndef MEDEA_BASE_DATASET_H
#define MEDEA_BASE_DATASET_H
#include "base/run.h"
#include "base/table.h"

typedef struct {
    medea_table *table;          /* owned; its name is the source's, as people would say it */
    const medea_column **chosen; /* one or more of the table's, each of type MEDEA_REAL */
    size_t chosen_count;
    bool chosen_by_user;
    const char *noun;     /* what a row is, in the singular: "row", "job", "visit" */
    const medea_run *run; /* borrowed: the one run that the rows are of, or NULL */
} medea_dataset;

/**
 * Chooses the columns named in the comma-separated `list`, and turns them into reals. Without a
 * list it takes every column of numbers that has a value and is no identifier or instant, except
 * those in the list `except`.
 *
 * @retval MEDEA_ERR_DATA a name is unknown or repeated, a named column holds text, or none is left
 */
MEDEA_MUST_USE medea_status medea_dataset_choose(medea_dataset *data, const char *list,
                                                 const char *except, medea_error *err);

/** Like medea_table_find, with an error that lists the columns there are. */
MEDEA_MUST_USE medea_status medea_dataset_column(const medea_dataset *data, const char *name,
                                                 medea_column **out, medea_error *err);

void medea_dataset_release(medea_dataset *data);

#endif
