/* An offset and a drift for each process, one process after another from the reference on.
 *
 * What the processes placed so far sent to the next one bounds its shift from below, and what they
 * got from it bounds it from above. Its line is the one with the widest margin to both. */
#include "trace/clocks/correction.h"
#include <math.h>
#include <stdlib.h>

enum { BISECTIONS = 44 };
static const double steepest = 0.05; /* far beyond any quartz */

typedef struct {
    double time, shift; /* ns since the process's first event, and the bound there */
    bool upper;
} bound;

typedef struct {
    double offset, slope;
} line;

typedef struct {
    const medea_order *order;
    int64_t *latest_cause_ns, *earliest_effect_ns; /* by link, over the placed processes */
    uint8_t *states;                               /* by process */
    uint32_t *queue;
    size_t queued;
    bound *bounds;
    size_t bound_count, bound_capacity;
} fitter;

enum { HAS_LOWER = 1, HAS_UPPER = 2, QUEUED = 4 };

/* The range of offsets at one slope, and the times of the two bounds that set it. */
typedef struct {
    double lowest, highest, lowest_time, highest_time;
} corridor;

static corridor corridor_at(const fitter *self, double slope)
{
    corridor range = {-INFINITY, INFINITY, 0, 0};
    for (size_t i = 0; i < self->bound_count; i++) {
        const bound *at = &self->bounds[i];
        const double offset = at->shift - slope * at->time;
        if (at->upper && offset < range.highest) {
            range.highest = offset;
            range.highest_time = at->time;
        } else if (!at->upper && offset > range.lowest) {
            range.lowest = offset;
            range.lowest_time = at->time;
        }
    }
    return range;
}

/* The width is concave in the slope. With `least`, stops at the gentlest slope that leaves any. */
static double find_slope(const fitter *self, bool least)
{
    double low = -steepest, high = steepest;
    for (int step = 0; step < BISECTIONS; step++) {
        const double slope = (low + high) / 2;
        const corridor range = corridor_at(self, slope);
        const bool rises = least && range.lowest <= range.highest
                               ? slope < 0
                               : range.lowest_time > range.highest_time;
        *(rises ? &low : &high) = slope;
    }
    return (low + high) / 2;
}

static double excess_of(const fitter *self, line candidate)
{
    double sum = 0;
    for (size_t i = 0; i < self->bound_count; i++) {
        const bound *at = &self->bounds[i];
        const double above = candidate.offset + candidate.slope * at->time - at->shift;
        sum += fmax(at->upper ? above : -above, 0);
    }
    return sum;
}

static line fit(const fitter *self)
{
    const corridor level = corridor_at(self, 0);
    const line none = {0, 0};
    if (isinf(level.lowest) || isinf(level.highest) || (level.lowest <= 0 && level.highest >= 0))
        return (line){fmin(fmax(0, level.lowest), level.highest), 0};
    if (level.lowest <= level.highest)
        return (line){(level.lowest + level.highest) / 2, 0};
    double slope = find_slope(self, false);
    if (fabs(slope) > 0.99 * steepest) /* the bounds leave it open */
        slope = find_slope(self, true);
    const corridor range = corridor_at(self, slope);
    const line best = {(range.lowest + range.highest) / 2, slope};
    /* A few stray times pull the line away from all the others. */
    return excess_of(self, best) < excess_of(self, none) ? best : none;
}

static bool gather_bounds(fitter *self, uint32_t process, int64_t first_ns)
{
    const medea_order *order = self->order;
    const uint32_t first = order->process_start[process], end = order->process_start[process + 1];
    if (!medea_reserve(self->bounds, self->bound_capacity, (size_t)(end - first) + 1))
        return false;
    self->bound_count = 0;
    for (uint32_t i = first; i < end; i++) {
        const medea_clock_moment *moment = &order->moments[order->by_process[i]];
        const bool upper = medea_moment_is_cause(order, order->by_process[i]);
        const int64_t other_ns =
            (upper ? self->earliest_effect_ns : self->latest_cause_ns)[moment->link];
        if (other_ns != MEDEA_NEVER)
            self->bounds[self->bound_count++] = (bound){
                (double)(moment->time_ns - first_ns), (double)(other_ns - moment->time_ns), upper};
    }
    return true;
}

/* A process is ready once it is bounded from both sides. */
static void mark(fitter *self, uint32_t process, unsigned state)
{
    self->states[process] |= (uint8_t)state;
    if (self->states[process] == (HAS_LOWER | HAS_UPPER)) {
        self->states[process] |= QUEUED;
        self->queue[self->queued++] = process;
    }
}

static void place(fitter *self, uint32_t process, const medea_clock_line *lines)
{
    const medea_order *order = self->order;
    for (uint32_t i = order->process_start[process]; i < order->process_start[process + 1]; i++) {
        const medea_clock_moment *moment = &order->moments[order->by_process[i]];
        const medea_link *link = &order->links[moment->link];
        const bool causes = medea_moment_is_cause(order, order->by_process[i]);
        int64_t *known_ns =
            &(causes ? self->latest_cause_ns : self->earliest_effect_ns)[moment->link];
        const int64_t time_ns = medea_moment_time(moment, lines);
        if (*known_ns != MEDEA_NEVER) {
            *known_ns = causes ? MEDEA_MAX(*known_ns, time_ns) : MEDEA_MIN(*known_ns, time_ns);
            continue;
        }
        *known_ns = time_ns;
        for (uint32_t j = causes ? link->effects : link->first;
             j < (causes ? link->end : link->effects); j++)
            mark(self, order->moments[j].process, causes ? HAS_LOWER : HAS_UPPER);
    }
}

static bool fit_all(fitter *self, uint32_t reference, medea_clock_line *lines)
{
    const size_t count = self->order->process_count;
    for (size_t link = 0; link < self->order->link_count; link++)
        self->latest_cause_ns[link] = self->earliest_effect_ns[link] = MEDEA_NEVER;
    for (size_t done = 0, next = reference; done < count; done++) {
        for (; self->queued == done; next = (next + 1) % count)
            mark(self, (uint32_t)next, HAS_LOWER | HAS_UPPER);
        const uint32_t process = self->queue[done];
        medea_clock_knot *ends = lines[process].ends;
        if (!gather_bounds(self, process, ends[0].raw_ns))
            return false;
        const line best = fit(self);
        ends[0].shift_ns = llround(best.offset);
        ends[1].shift_ns =
            ends[0].shift_ns + llround(best.slope * (double)(ends[1].raw_ns - ends[0].raw_ns));
        place(self, process, lines);
    }
    return true;
}

bool medea_clocks_fit_lines(const medea_order *order, uint32_t reference, medea_clock_line *lines)
{
    medea_pool pool = {0};
    fitter self = {.order = order,
                   .latest_cause_ns = medea_pool_take(&pool, order->link_count, sizeof(int64_t)),
                   .earliest_effect_ns = medea_pool_take(&pool, order->link_count, sizeof(int64_t)),
                   .states = medea_pool_take(&pool, order->process_count, sizeof *self.states),
                   .queue = medea_pool_take(&pool, order->process_count, sizeof *self.queue)};
    const bool ok = !pool.failed && fit_all(&self, reference, lines);
    free(self.bounds);
    medea_pool_release(&pool);
    return ok;
}
