/* Makes samples part of a location's events. The sampled frames become visits that divide the time
 * between the measured events, which themselves pass unchanged. A sampled visit stands for no call:
 * its leave has extra_visits -1. */
#ifndef MEDEA_INGEST_DIVIDER_H
#define MEDEA_INGEST_DIVIDER_H
#include "base/sink.h"

/* An event that only the divider takes. `sequence` is its context plus 1, as in an enter, where 0
 * is none. With `bytes` it is no sample, but a stretch of that many nanoseconds in which the thread
 * is known to have slept there. */
enum { MEDEA_EVENT_SAMPLE = MEDEA_EVENT_KIND_COUNT };

/** A frame of a call stack. Its parent comes before it. */
typedef struct {
    uint32_t region; /* MEDEA_NONE leaves the frame out */
    uint32_t parent; /* MEDEA_NONE at a root */
} medea_context;

typedef struct {
    const medea_run *run;
    const medea_context *contexts;
    int64_t period_ns; /* between samples; 0 if unknown */
    uint32_t location;
    medea_sink *sink;
} medea_divider_setting;

/** How finely the samples resolve time. Stretch i of the divided time rests on a sample that stands
 * for w(i) seconds. */
typedef struct {
    uint64_t samples;
    double seconds, weighted; /* the sums of the stretches, and of each times its w */
} medea_resolution;

typedef struct medea_divider medea_divider;

medea_divider *medea_divider_create(medea_divider_setting setting); /* NULL if memory runs out */
void medea_divider_destroy(medea_divider *self);

MEDEA_MUST_USE medea_status medea_divider_add(medea_divider *divider, const medea_event *events,
                                              size_t count, medea_error *err);

/** Gives the sink the rest, and ends the location. */
MEDEA_MUST_USE medea_status medea_divider_end(medea_divider *divider, medea_resolution *resolution,
                                              medea_error *err);

/** Sets the metadata `samples` and `sample_seconds`, from which a sampled time's error follows. */
void medea_resolution_note(medea_run *run, medea_resolution resolution);

#endif
