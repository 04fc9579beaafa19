/* Quantile sketches of visit times and message sizes, so that runs can be compared without reading
 * their events.
 *
 * A sketch counts whole numbers in buckets: exact below 64, and then 32 to each power of two, so a
 * quantile is within 1.6% of a true one. Merging is exact, whatever the order. */
#ifndef MEDEA_STORE_SKETCH_H
#define MEDEA_STORE_SKETCH_H
#include "store/store.h"

/** Starts as {0}. counts[i] belongs to the bucket `first` + i. */
typedef struct {
    uint64_t *counts;
    uint32_t first, length;
} medea_sketch;

/* These return false if memory runs out. */
bool medea_sketch_add(medea_sketch *sketch, uint64_t value, uint64_t count);
bool medea_sketch_merge(medea_sketch *into, const medea_sketch *from);
void medea_sketch_release(medea_sketch *sketch);

uint64_t medea_sketch_count(const medea_sketch *sketch);

/** The value that stands for those counted in counts[index]: the middle of their bucket. */
double medea_sketch_value(const medea_sketch *sketch, size_t index);

/** The least value that `share` (0 to 1) of all do not exceed; NaN if the sketch is empty. */
double medea_sketch_quantile(const medea_sketch *sketch, double share);

/** The sketches of a trace, each over all locations. Both arrays are by call path. */
typedef struct {
    medea_sketch *visit_ns;      /* inclusive times of its visits */
    medea_sketch *message_bytes; /* sizes of the messages that it sent */
    size_t count;
} medea_sketches;

/** Makes `count` empty sketches of each kind. False if memory runs out. */
bool medea_sketches_create(medea_sketches *sketches, size_t count);
void medea_sketches_release(medea_sketches *sketches);

/** Those of a run that is no trace, or a part of one, are empty. */
MEDEA_MUST_USE medea_status medea_sketches_load(medea_store *store, const medea_run *run,
                                                medea_sketches *out, medea_error *err);
MEDEA_MUST_USE medea_status medea_sketches_save(medea_store *store, const medea_run *run,
                                                const medea_sketches *sketches, medea_error *err);

#endif
