/* What the readers of benchmark harnesses share. A result file becomes one plain table, with a row
 * for each measurement and every time in seconds:
 *
 *     name, family   the benchmark, and that without its parameters
 *     real_time, cpu_time, iterations
 *     sd, samples    only in a row that stands for several measurements, whose mean it has
 *     error          why there is no time
 *
 * Parameters and counters follow. The run's metadata list the former as `benchmark_parameters`, and
 * give the `date`, in Unix seconds, and the `commit` where the file does. */
#ifndef MEDEA_INGEST_BENCHMARKS_SHEET_H
#define MEDEA_INGEST_BENCHMARKS_SHEET_H
#include "base/text.h"
#include "ingest/format.h"
#include <yajl/yajl_tree.h>

/** A file's records, which are the objects of a JSON array or the rows of a CSV table. */
typedef struct {
    yajl_val root, array;
    medea_table *table;
    size_t count;
} medea_harness_records;

/** A scalar member or a cell; null if there is none. true and false are 1 and 0. */
medea_value medea_harness_value(const medea_harness_records *records, size_t index,
                                const char *key);

/** The key number `number` of a record, or NULL past its last. */
const char *medea_harness_key(const medea_harness_records *records, size_t index, size_t number);

/** What a JSON record has under `key`, and under `inner` in that unless it is NULL; or NULL. */
yajl_val medea_harness_member(const medea_harness_records *records, size_t index, const char *key,
                              const char *inner);

medea_value medea_harness_scalar(yajl_val value);

/** The number that a value is or spells; else NaN. */
double medea_harness_number(medea_value value);

enum { MEDEA_MOST_HARNESS_EXTRAS = 64 };

typedef struct {
    const char *name;
    medea_value value;
    bool is_parameter; /* else a counter */
} medea_harness_extra;

typedef struct {
    const char *name, *family, *error;
    double real_time, cpu_time, iterations, sd, samples;
    medea_harness_extra extras[MEDEA_MOST_HARNESS_EXTRAS];
    size_t extra_count;
} medea_harness_row;

typedef struct {
    const medea_input *input;
    medea_harness_records records;
    medea_run *run;
    medea_table *table;
    medea_names parameters;
    medea_pool pool;
} medea_harness_sheet;

/** A row of unknown times. Its name is the record's `key` as valid text, or NULL if it has none. */
void medea_harness_start(medea_harness_sheet *sheet, size_t index, const char *key,
                         medea_harness_row *row);
void medea_harness_extend(medea_harness_sheet *sheet, medea_harness_row *row,
                          medea_harness_extra extra);
void medea_harness_add(medea_harness_sheet *sheet, const medea_harness_row *row);

/** Sets the run's `date` from text, if that is one. */
void medea_harness_date(medea_harness_sheet *sheet, medea_value text);

typedef struct {
    const char *array; /* the member that holds the records in JSON */
    const char *const
        *csv_names;     /* columns that its CSV has; ends with NULL. NULL if it has no CSV */
    size_t least_width; /* of a row of its CSV */
    medea_status (*convert)(medea_harness_sheet *sheet, medea_error *err);
} medea_harness;

/** The line, from 1, of the head that names the harness's columns; 0 if there is none. */
size_t medea_harness_header_line(const medea_harness *harness, const medea_input *input);

/** Whether the head is a JSON object with each of these keys; the list ends with NULL. */
bool medea_harness_has_keys(const medea_input *input, const char *const *keys);

MEDEA_MUST_USE medea_status medea_harness_read(const medea_harness *harness, medea_input *input,
                                               medea_sink *sink, medea_error *err);

#endif
