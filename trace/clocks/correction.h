/* The steps of correcting clocks, from the gentlest on. The threads of a process share one clock.
 * Each step returns false if memory runs out. */
#ifndef MEDEA_TRACE_CLOCKS_CORRECTION_H
#define MEDEA_TRACE_CLOCKS_CORRECTION_H
#include "store/clock_map.h"
#include "trace/clocks/order.h"

/** A process's shift at its first and after its last event: an offset and a drift. */
typedef struct {
    medea_clock_knot ends[2];
} medea_clock_line;

static inline int64_t medea_clock_line_apply(const medea_clock_line *line, int64_t raw_ns)
{
    size_t hint = 0;
    if (line->ends[0].shift_ns == line->ends[1].shift_ns)
        return raw_ns + line->ends[0].shift_ns;
    return medea_clock_map_apply(&(medea_clock_map){line->ends, 2}, raw_ns, &hint);
}

static inline int64_t medea_moment_time(const medea_clock_moment *moment,
                                        const medea_clock_line *lines)
{
    return medea_clock_line_apply(&lines[moment->process], moment->time_ns);
}

/**
 * Tells, in a fraction of the time and memory that matching takes, whether a trace may have a
 * violation. Where events are missing, it may suspect one that is not there.
 */
MEDEA_MUST_USE medea_status medea_clocks_screen(medea_store *store, const medea_run *run,
                                                bool *suspect, medea_error *err);

/** Adds to `lines` the offsets that leave no violation, if there are any such, as `*solved` tells.
 * The process `reference` is taken to be right. */
bool medea_clocks_find_offsets(const medea_order *order, uint32_t reference,
                               medea_clock_line *lines, bool *solved);

/** Sets the shifts of `lines` to those that best fit an indexed order that is not divided. */
bool medea_clocks_fit_lines(const medea_order *order, uint32_t reference, medea_clock_line *lines);

typedef struct {
    medea_clock_knot *knots;
    size_t count, capacity;
} medea_clock_knots;

typedef struct {
    uint64_t count;
    int64_t largest_ns;
} medea_clock_jumps;

/** Fills `maps`, one for each process, with `lines` and the jumps forward that the order still
 * needs; of a divided one, for the processes kept here. The caller frees the knots, even after
 * false. */
bool medea_clocks_move_forward(medea_order *order, const medea_clock_line *lines,
                               medea_clock_knots *maps, medea_clock_jumps *jumps);

#endif
