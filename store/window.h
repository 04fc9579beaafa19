/* A part of a stored trace. A run with a `window` is a view: it has the definitions of the whole
 * run, and the profile, event counts and first and last times of the part. */
#ifndef MEDEA_STORE_WINDOW_H
#define MEDEA_STORE_WINDOW_H
#include "base/sink.h"

/** From its start up to, but without, its end. */
typedef struct {
    int64_t start_ns, end_ns;
} medea_span;

#define MEDEA_ALL_TIME ((medea_span){-1, INT64_MAX})

typedef struct medea_window {
    const medea_run *whole;
    medea_span span;
    const medea_span *spans; /* by location: each begins an iteration at a time of its own */
    const medea_profile_cell *cells;
    size_t cell_count;
} medea_window;

static inline const medea_run *medea_whole_run(const medea_run *run)
{
    return run->window ? run->window->whole : run;
}

/** A location's part. `window` may be NULL. */
static inline medea_span medea_window_at(const medea_window *window, uint32_t location)
{
    return window ? window->spans[location] : MEDEA_ALL_TIME;
}

static inline bool medea_span_holds(medea_span span, int64_t time_ns)
{
    return time_ns >= span.start_ns && time_ns < span.end_ns;
}

/** What both have; a span of no length if that is nothing. */
static inline medea_span medea_span_common(medea_span a, medea_span b)
{
    const int64_t start_ns = MEDEA_MAX(a.start_ns, b.start_ns),
                  end_ns = MEDEA_MIN(a.end_ns, b.end_ns);
    return (medea_span){start_ns, MEDEA_MAX(start_ns, end_ns)};
}

static inline int64_t medea_span_overlap(medea_span span, int64_t start_ns, int64_t end_ns)
{
    const medea_span common = medea_span_common(span, (medea_span){start_ns, end_ns});
    return common.end_ns - common.start_ns;
}

#endif
