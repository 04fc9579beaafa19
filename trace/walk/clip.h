/* Cutting a location's events down to a span, for the walk. */
#ifndef MEDEA_TRACE_WALK_CLIP_H
#define MEDEA_TRACE_WALK_CLIP_H
#include "store/events.h"
#include "store/window.h"

typedef struct medea_clipper medea_clipper;

/** NULL if memory runs out. */
medea_clipper *medea_clipper_create(const medea_run *run, medea_span span);
void medea_clipper_destroy(medea_clipper *clipper);

/** As medea_events_next, for the events that the span shows. */
MEDEA_MUST_USE medea_status medea_clipper_next(medea_clipper *clipper, medea_events *cursor,
                                               const medea_event **events, size_t *count,
                                               medea_error *err);

#endif
