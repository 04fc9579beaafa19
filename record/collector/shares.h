/* Dividing the time of a profile's call paths among the samples, sleeps and I/O that fell in them.
 */
#ifndef MEDEA_RECORD_SHARES_H
#define MEDEA_RECORD_SHARES_H
#include "record/collector/sheet.h"
#include "record/logs/stacks.h"
#include "record/logs/timeline.h"

/** What a node of a thread's call tree has become. */
typedef struct {
    uint32_t path;
    const medea_anchor *anchor;
    bool takes_samples;
} medea_sampled_node;

/** The samples of one set of rows, which is an iteration or lies outside all. Starts as {0}. */
typedef struct {
    struct medea_share *items;
    size_t count, capacity;
    double blocked_ticks, ready_ticks;
} medea_shares;

/** What lasts from one set to the next. Starts as {0}. */
typedef struct {
    medea_timeline timeline;
    uint64_t ticks; /* up to which that has been taken */
    double period_ticks, ns_per_tick;
    uint64_t ready_ns;
    const medea_stack *first_frame;
    medea_map recent; /* by path */
} medea_sharing;

/** The path of `stack` inside a node. */
uint32_t medea_shares_path(medea_sheet *sheet, medea_sampled_node node, const medea_stack *stack);

/** Takes a record of the thread's timeline, which happened in `node`. */
void medea_shares_take(medea_sharing *sharing, medea_shares *shares, medea_sheet_rows *rows,
                       medea_sheet *sheet, medea_recording *recording, medea_sampled_node node,
                       const medea_raw_event *record);

/** Adds the time in which the thread was blocked, up to `ticks`. */
void medea_shares_advance(medea_sharing *sharing, medea_shares *shares, uint64_t ticks);

/** Moves the rows' time to the paths of their samples, and forgets those. */
void medea_shares_divide(medea_sharing *sharing, medea_shares *shares, medea_sheet_rows *rows,
                         medea_sheet *sheet);

void medea_sharing_release(medea_sharing *sharing);

#endif
