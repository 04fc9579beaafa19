/* Extra-P's older JSON, whose lists refer to each other by id and come in any order. */
#ifndef MEDEA_INGEST_EXTRAP_IDS_H
#define MEDEA_INGEST_EXTRAP_IDS_H
#include "ingest/extrap/experiment.h"

/** Starts as {0}. */
typedef struct {
    struct medea_id_entry *entries; /* the last is the one being read */
    size_t count, capacity, measurement_count;
    medea_pool pool;
} medea_experiment_ids;

/** Sets a member of the entry being read. `number` is NaN if `text` is none. */
void medea_experiment_ids_set(medea_experiment_ids *ids, const char *key, medea_field text,
                              double number);

/* These two return what is wrong, or NULL. */

/** Ends an entry of `list`, or with `is_pair` one parameter of a coordinate. */
const char *medea_experiment_ids_end(medea_experiment_ids *ids, const char *list, bool is_pair);
const char *medea_experiment_ids_resolve(const medea_experiment_ids *ids,
                                         medea_experiment *experiment);
void medea_experiment_ids_release(medea_experiment_ids *ids);

#endif
