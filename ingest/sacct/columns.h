/* The columns of sacct that say something about a job, and the spellings of their values. */
#ifndef MEDEA_INGEST_SACCT_COLUMNS_H
#define MEDEA_INGEST_SACCT_COLUMNS_H
#include "ingest/dates.h"

typedef enum {
    /* numbers, from the four stamps in their order on */
    MEDEA_SACCT_SUBMIT,
    MEDEA_SACCT_ELIGIBLE,
    MEDEA_SACCT_START,
    MEDEA_SACCT_END,
    MEDEA_SACCT_ELAPSED,
    MEDEA_SACCT_PLANNED,
    MEDEA_SACCT_SUSPENDED,
    MEDEA_SACCT_LIMIT,
    MEDEA_SACCT_ALLOCATED_TIME,
    MEDEA_SACCT_TOTAL_CPU,
    MEDEA_SACCT_USER_CPU,
    MEDEA_SACCT_SYSTEM_CPU,
    MEDEA_SACCT_CPUS,
    MEDEA_SACCT_NODES,
    MEDEA_SACCT_TASKS,
    MEDEA_SACCT_ASKED_CPUS,
    MEDEA_SACCT_ASKED_NODES,
    MEDEA_SACCT_ASKED_MEMORY,
    MEDEA_SACCT_PEAK_MEMORY,
    MEDEA_SACCT_MEAN_MEMORY,
    MEDEA_SACCT_TOTAL_MEMORY,
    MEDEA_SACCT_GPUS,
    MEDEA_SACCT_ASKED_GPUS,
    MEDEA_SACCT_ENERGY,
    /* texts */
    MEDEA_SACCT_ID,
    MEDEA_SACCT_NAME,
    MEDEA_SACCT_STATE,
    MEDEA_SACCT_USER,
    MEDEA_SACCT_ACCOUNT,
    MEDEA_SACCT_QOS,
    MEDEA_SACCT_PARTITION,
    MEDEA_SACCT_NODE_LIST,
    MEDEA_SACCT_UNUSED
} medea_sacct_item;

enum {
    MEDEA_SACCT_NUMBER_COUNT = MEDEA_SACCT_ID,
    MEDEA_SACCT_TEXT_COUNT = MEDEA_SACCT_UNUSED - MEDEA_SACCT_ID
};

/** A job's or a step's line, in seconds and bytes. Its texts are borrowed. */
typedef struct {
    double numbers[MEDEA_SACCT_NUMBER_COUNT]; /* NaN where unknown */
    medea_field texts[MEDEA_SACCT_TEXT_COUNT];
    char memory_per;    /* the memory asked for is per 'c'pu or 'n'ode; NUL: for the whole job */
    bool never_started; /* Start is there, and is no time */
    bool id_is_cut;
    bool has_zone; /* its stamps are Unix times, and not local ones */
} medea_sacct_record;

typedef struct medea_sacct_column medea_sacct_column;

/** The column called `name` in any letter case, or NULL. If `is_cut`, the name may lack its end. */
const medea_sacct_column *medea_sacct_column_find(medea_field name, bool is_cut);

/** Whether users write the column's text, which can then hold separators and line breaks. */
bool medea_sacct_is_free_text(const medea_sacct_column *column);
medea_sacct_item medea_sacct_column_item(const medea_sacct_column *column);

void medea_sacct_record_clear(medea_sacct_record *record);

/** Puts `value` into `record`. Returns NULL, or what the value should have been: "a duration".
 * `column` may be NULL. */
const char *medea_sacct_read(const medea_sacct_column *column, medea_field value,
                             medea_date_order order, medea_sacct_record *record);

static inline medea_field *medea_sacct_text(medea_sacct_record *record, medea_sacct_item item)
{
    return &record->texts[item - MEDEA_SACCT_ID];
}

#endif
