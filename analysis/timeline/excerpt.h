/* An excerpt of a trace whose size does not grow with the trace. Each location has the shares of
 * its time in bins over the whole run, and its longest calls and waits. A few stretches around the
 * longest waits have everything. A small trace is one such stretch. */
#ifndef MEDEA_ANALYSIS_TIMELINE_EXCERPT_H
#define MEDEA_ANALYSIS_TIMELINE_EXCERPT_H
#include "analysis/timeline/longest.h"
#include "trace/inquiry.h"

enum { MEDEA_MOST_STRETCHES = 8, MEDEA_WHOLE_SHARE = 63 };

/** The lists are in order of time. */
typedef struct {
    uint32_t location;
    const medea_lane *lane;
    uint8_t *shares;        /* by bin and medea_time_kind; a bin's add up to MEDEA_WHOLE_SHARE */
    medea_longest states;   /* `what` is a medea_time_kind */
    medea_longest calls;    /* a call path */
    medea_longest waits;    /* an index among the location's waits */
    medea_longest messages; /* an index among its sends; from the send to the receive */
} medea_excerpt_row;

typedef struct {
    medea_span span;
    size_t bin_count;
    medea_span stretches[MEDEA_MOST_STRETCHES]; /* in order, and apart */
    size_t stretch_count;

    medea_excerpt_row *rows; /* by process, its master first */
    size_t row_count, hidden_count;
    uint32_t *row_of; /* by location; MEDEA_NONE if it is not shown */
    bool is_thinned;  /* even the stretches lack their shortest calls, waits or messages */

    medea_leg *legs; /* of the critical path; outside the stretches, where it is at even steps */
    size_t leg_count, leg_capacity;
    medea_pool pool;
} medea_excerpt;

/** The inquiry has its blocks and its path. Release `*out` whatever the outcome. */
MEDEA_MUST_USE medea_status medea_excerpt_make(const medea_inquiry *inquiry, medea_excerpt *out,
                                               medea_error *err);
void medea_excerpt_release(medea_excerpt *excerpt);

/** Whether `span` meets a stretch. */
static inline bool medea_excerpt_details(const medea_excerpt *excerpt, medea_span span)
{
    size_t i = 0;
    while (i < excerpt->stretch_count && excerpt->stretches[i].end_ns <= span.start_ns)
        i++;
    return i < excerpt->stretch_count && span.end_ns >= excerpt->stretches[i].start_ns;
}

/* The steps of making one. */

/** Sets the rows' locations and lanes, the bins and the stretches. False if memory runs out. */
bool medea_excerpt_choose(const medea_inquiry *inquiry, medea_excerpt *excerpt);

/** The pieces of a lane that meet `span`. */
static inline size_t medea_lane_count_in(const medea_lane *lane, medea_span span)
{
    return medea_lane_find(lane, span.end_ns - 1) - medea_lane_find(lane, span.start_ns) + 1;
}

static inline bool medea_is_waiting(const medea_inquiry *inquiry, const medea_wait *wait)
{
    return inquiry->catalogue.patterns[wait->pattern].loss == MEDEA_LOSS_WAITING;
}

#endif
