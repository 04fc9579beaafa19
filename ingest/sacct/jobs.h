/* Gathering sacct's lines into jobs. Steps may come anywhere after their job, and times count from
 * the earliest submission, so rows are given only at the end. */
#ifndef MEDEA_INGEST_SACCT_JOBS_H
#define MEDEA_INGEST_SACCT_JOBS_H
#include "ingest/log.h"
#include "ingest/sacct/columns.h"

/** Starts as {0}. */
typedef struct {
    struct medea_sacct_job *items;
    size_t count, capacity;
    medea_names ids, words;
    size_t *latest; /* for each id, the index of its last attempt */
    size_t latest_capacity;
    size_t task_count;        /* the jobs made from lists of an array's tasks */
    bool has_ids, has_owners; /* there is a column of ids; of users or partitions */
} medea_sacct_jobs;

/** Adds a job, or a step to its job. False if memory runs out. */
bool medea_sacct_jobs_add(medea_sacct_jobs *jobs, medea_sacct_record *record, medea_log *log);
void medea_sacct_jobs_write(const medea_sacct_jobs *jobs, medea_log *log);
void medea_sacct_jobs_release(medea_sacct_jobs *jobs);

#endif
