/* Reading a table as a job log. It may lack any column of `jobs`, as a CSV file does. */
#ifndef MEDEA_ANALYSIS_JOBS_LOG_H
#define MEDEA_ANALYSIS_JOBS_LOG_H
#include "analysis/jobs/scheduler/schedule.h"
#include "base/dataset.h"

/** Whether it has columns of numbers called submit_time, run_time and processors. */
bool medea_is_job_log(const medea_table *table);

/** NaN where the value is missing, or `column` is NULL. */
static inline double medea_job_number(const medea_column *column, size_t row)
{
    const double number = column ? medea_column_number(column, row) : NAN;
    return isfinite(number) ? number : NAN;
}

/** A copy of the column called `name`, with NaN for what is unknown. NULL if the pool fails. */
double *medea_job_numbers(const medea_table *table, const char *name, medea_pool *pool);

/** The jobs that can be replayed, in order of submission. */
typedef struct {
    medea_rigid_job *jobs;
    size_t *rows; /* of each in the table */
    size_t count;
} medea_job_stream;

/** Empty if the pool fails. */
medea_job_stream medea_job_stream_of(const medea_table *table, medea_pool *pool);

/** Processor time that the jobs bring, per second from the first arrival to the last. */
double medea_job_stream_demand(const medea_job_stream *stream);

typedef enum {
    MEDEA_MACHINE_STATED, /* by the log */
    MEDEA_MACHINE_PEAK,   /* the most processors that were in use at once */
    MEDEA_MACHINE_WIDEST  /* the widest job, in a log that does not say when jobs started */
} medea_machine_evidence;

typedef struct {
    double processors;
    medea_machine_evidence evidence;
} medea_job_machine;

medea_job_machine medea_job_machine_of(const medea_dataset *data, const medea_job_stream *stream,
                                       medea_pool *pool);

/** A division of a table's rows. */
typedef struct {
    const char *by; /* the column that it follows */
    const char *const *names;
    size_t count;       /* 0 if there is no such column, or the pool failed */
    const uint32_t *of; /* each row's class, or MEDEA_NONE */
} medea_job_classes;

/** `by` is "all", "processors" (1, 2 to 4, 5 to 16...), "run_time", or any column of names. */
medea_job_classes medea_job_classes_by(const medea_table *table, const char *by, medea_pool *pool);

#endif
