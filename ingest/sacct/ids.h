/* The tasks of a job array that one id lists, as in 40_[3-6,8,10-20:2%4]. */
#ifndef MEDEA_INGEST_SACCT_IDS_H
#define MEDEA_INGEST_SACCT_IDS_H
#include "ingest/field.h"

/* Of a whole log, since a few bytes can name any number. Slurm's own limit for one array is
 * 4,000,001. */
enum { MEDEA_SACCT_MOST_TASKS = 4000001 };

typedef struct {
    medea_field job, rest;
    int64_t next, last, step;
} medea_sacct_array;

/** Returns the number of tasks; 0 if `id` holds no whole list. Borrows `id`. */
size_t medea_sacct_array_open(medea_sacct_array *array, medea_field id);

/** Gives the next task's id, such as 40_3. False at the end. */
bool medea_sacct_array_next(medea_sacct_array *array, medea_label *id);

#endif
