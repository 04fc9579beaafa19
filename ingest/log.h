/* What job logs and time series share: one run, read line by line into batches of rows. */
#ifndef MEDEA_INGEST_LOG_H
#define MEDEA_INGEST_LOG_H
#include "base/zone.h"
#include "ingest/dates.h"
#include "ingest/format.h"
#include <pthread.h>

/** The batch that the sink is taking. Meanwhile the sink and the log's `error` are its thread's. */
typedef struct {
    medea_table *batch;
    pthread_t thread;
    bool is_under_way;
    medea_status status;
} medea_log_delivery;

/** The first member of a format's own reader, which sets the first five fields. */
typedef struct medea_log medea_log;
struct medea_log {
    medea_table_kind kind;

    /* Reads a line, which is never blank. If a last line without its end is malformed, it was cut
     * off: so a line adds no row until all of it is known to be good. */
    medea_status (*line)(medea_log *log, medea_field line, medea_error *err);

    /* Optional: called after the last line. */
    medea_status (*finish)(medea_log *log, medea_error *err);

    /* What to say if the input gives no row: "job", "sample". */
    const char *noun;

    /* Optional: blanks are data, as in fixed widths, so medea_unstyle must not touch a line. */
    bool keeps_styles;

    medea_input *input;
    medea_sink *sink;
    medea_run *run;
    medea_date_order order; /* by --dates, or as the first dates prove */
    medea_zone zone;        /* of the monitor's local times */
    bool has_local_times;
    medea_table *batch;
    medea_log_delivery delivery;
    size_t row_count;
    medea_fields fields; /* for the format's use */
    medea_status status; /* of handing batches over */
    medea_error error;
};

/** Reads the parts of `input` one after the other, as one run. */
MEDEA_MUST_USE medea_status medea_log_read(medea_log *log, medea_input *input, medea_sink *sink,
                                           medea_error *err);

/** Adds a row with all the columns of the log's kind. A failure ends the reading later. */
void medea_log_add(medea_log *log, const medea_value *row);

/** Splits `line` into the log's fields. */
MEDEA_MUST_USE medea_status medea_log_split(medea_log *log, medea_field line, char separator,
                                            medea_error *err);

/** Ends a field of the current line with a NUL, over its separator, and returns it; NULL if it is
 * empty. */
const char *medea_log_string(medea_field field);

/** The Unix time of `date`, which is local unless it names its zone; NaN if its order is unclear.
 * `since`, which may be NaN, is that of the record before: see medea_zone_instant. */
double medea_log_instant(medea_log *log, medea_date date, double since);

/** The same for the text of a stamp, or an error that says what is wrong with it. */
MEDEA_MUST_USE medea_status medea_log_stamp(medea_log *log, medea_field stamp, double since,
                                            double *out, medea_error *err);

/** Sets metadata of the run. */
void medea_log_fact(medea_log *log, const char *name, medea_field value);

/** The places of MEDEA_JOB_COLUMNS. */
enum {
    MEDEA_JOB_NAME,
    MEDEA_JOB_ATTEMPT,
    MEDEA_JOB_SUBMIT_TIME,
    MEDEA_JOB_WAIT_TIME,
    MEDEA_JOB_RUN_TIME,
    MEDEA_JOB_PROCESSORS,
    MEDEA_JOB_NODES,
    MEDEA_JOB_CPU_TIME,
    MEDEA_JOB_MEMORY,
    MEDEA_JOB_REQUESTED_PROCESSORS,
    MEDEA_JOB_REQUESTED_TIME,
    MEDEA_JOB_REQUESTED_MEMORY,
    MEDEA_JOB_STATUS,
    MEDEA_JOB_USER,
    MEDEA_JOB_ACCOUNT,
    MEDEA_JOB_APPLICATION,
    MEDEA_JOB_QUEUE,
    MEDEA_JOB_PARTITION,
    MEDEA_JOB_PRECEDING_JOB,
    MEDEA_JOB_THINK_TIME,
    MEDEA_JOB_GPUS,
    MEDEA_JOB_ELIGIBLE_TIME,
    MEDEA_JOB_ENERGY,
    MEDEA_JOB_COLUMN_COUNT
};

/** A count as a cell; null for NaN. */
static inline medea_value medea_job_count(double count)
{
    return fabs(count) < 1e18 ? medea_integer(llround(count)) : medea_null();
}

/** A row of MEDEA_SAMPLE_COLUMNS. NaN and NULL are missing. */
typedef struct {
    double time, interval;
    const char *host, *entity, *metric;
    double value;
    const char *unit;
} medea_log_row;

void medea_log_sample(medea_log *log, const medea_log_row *sample);

#endif
