/* Dividing a trace's events and waits among its iterations. */
#include "analysis/dynamics/history.h"
#include "trace/inquiry.h"
#include "trace/walk/amounts.h"
#include <stdlib.h>
#include <string.h>

enum {
    KNOWN_METRICS = 4
}; /* beside time, few call paths have more than visits and their messages */

/* A call path's series on this location, once they have been looked up. */
typedef struct {
    double *seconds;
    uint32_t metrics[KNOWN_METRICS];
    double *values[KNOWN_METRICS];
} known_series;

typedef struct {
    medea_history *history;
    const medea_iterations *iterations;
} division;

/* Of one location. Only its own thread writes a series, but all of them add series. */
typedef struct {
    medea_history *history;
    medea_trace_metrics metrics;
    known_series *known; /* by call path + 1; NULL if the location is left out */

    const medea_walk *walk;
    const medea_span *spans;
    size_t iteration; /* the first that has not ended */
} divider;

static double *find_series(const divider *self, uint32_t metric)
{
    double *values;
#pragma omp critical(medea_history)
    values =
        medea_history_values(self->history, self->walk->location, self->walk->callpath, metric);
    return values;
}

static double *look_up(const divider *self, known_series *known, uint32_t metric)
{
    size_t slot = 0;
    while (slot < KNOWN_METRICS - 1 && known->values[slot])
        slot++;
    known->metrics[slot] = metric;
    return known->values[slot] = find_series(self, metric);
}

static inline void add(divider *self, medea_amount amount)
{
    known_series *known = &self->known[(uint32_t)(self->walk->callpath + 1)];
    double *values = NULL;
    for (size_t slot = 0; !values && slot < KNOWN_METRICS; slot++)
        values = known->metrics[slot] == amount.metric ? known->values[slot] : NULL;
    values = values ? values : look_up(self, known, amount.metric);
    if (values)
        values[self->iteration] += amount.value;
}

static inline void add_time(divider *self, int64_t length_ns)
{
    known_series *known = &self->known[(uint32_t)(self->walk->callpath + 1)];
    if (!known->seconds)
        known->seconds = find_series(self, self->metrics.time);
    if (known->seconds)
        known->seconds[self->iteration] += (double)length_ns / 1e9;
}

/* Gives the time up to `time_ns` to the open call path, in the iterations that it falls in. */
static inline void advance(divider *self, int64_t time_ns)
{
    const medea_walk *walk = self->walk;
    const bool counts =
        !walk->is_paused && (walk->callpath != MEDEA_NONE ||
                             medea_computes_outside(&walk->run->locations[walk->location]));
    for (; self->iteration < self->history->count; self->iteration++) {
        const medea_span *span = &self->spans[self->iteration];
        const int64_t length_ns = medea_span_overlap(*span, walk->previous_ns, time_ns);
        if (length_ns > 0 && counts)
            add_time(self, length_ns);
        if (time_ns <= span->end_ns)
            break;
    }
}

static inline void take(void *state, medea_walk *walk, const medea_event *event)
{
    divider *self = state;
    const size_t iterations = self->history->count;
    advance(self, event->time_ns);
    if (event->kind == MEDEA_EVENT_ENTER) /* on the border, it begins the next iteration */
        self->iteration +=
            self->iteration < iterations && event->time_ns == self->spans[self->iteration].end_ns;
    if (event->kind == MEDEA_EVENT_ENTER || self->iteration == iterations ||
        event->time_ns < self->spans[self->iteration].start_ns)
        return;
    medea_amount amounts[MEDEA_MOST_AMOUNTS];
    const size_t count = medea_event_amounts(&self->metrics, walk, event, amounts);
    if (event->kind != MEDEA_EVENT_COUNTER) {
        for (size_t i = 0; i < count; i++)
            add(self, amounts[i]);
    } else if (count > 0) {
        const medea_profile_cell cell = {walk->location, walk->callpath, amounts->metric,
                                         .exclusive = amounts->value};
#pragma omp critical(medea_history)
        medea_history_add(self->history, &cell, self->iteration);
    }
}

static void take_batch(void *state, medea_walk *walk)
{
    if (((divider *)state)->known)
        medea_walk_batch(state, walk, take);
}

static void begin(void *state, void *context, medea_walk *walk)
{
    const division *all = context;
    divider *self = state;
    *self = (divider){all->history, medea_trace_metrics_of(walk->run), .walk = walk,
                      .spans = all->iterations->spans[walk->location]};
    self->known = self->spans ? calloc(walk->run->callpath_count + 1, sizeof *self->known) : NULL;
    walk->previous_ns = 0;
    if (self->spans && !self->known) {
#pragma omp critical(medea_history)
        self->history->pool.failed = true;
    }
}

static void end(void *state, medea_walk *walk)
{
    (void)walk;
    free(((divider *)state)->known);
}

static medea_status divide_events(medea_history *history, const medea_inquiry *inquiry,
                                  medea_result *result, medea_error *err)
{
    const medea_run *run = history->run;
    size_t left_out = 0;
    for (uint32_t i = 0; i < run->location_count; i++) {
        const medea_location *location = &run->locations[i];
        const int64_t length_ns = location->last_ns - (run->window ? location->first_ns : 0);
        history->run_seconds = fmax(history->run_seconds, (double)length_ns / 1e9);
        left_out += !inquiry->iterations.spans[i];
    }
    if (left_out > 0)
        medea_warn(result,
                   "%zu of the %zu locations end before the last iteration, and are left out",
                   left_out, run->location_count);
    const medea_consumer consumer = {&(division){history, &inquiry->iterations}, sizeof(divider),
                                     begin, take_batch, .end = end};
    const medea_status status = medea_walk_all(inquiry->store, medea_whole_run(run), &consumer, 1,
                                               "dividing events among iterations", err);
    medea_history_order(history);
    return status == MEDEA_OK ? medea_history_check(history, err) : status;
}

static void add_waits(medea_history *history, const medea_location_waits *found,
                      const medea_span *spans, uint32_t first_metric)
{
    size_t iteration = 0;
    for (const medea_wait *wait = found->waits; wait < found->waits + found->wait_count; wait++) {
        while (iteration < history->count && spans[iteration].end_ns <= wait->start_ns)
            iteration++;
        for (size_t i = iteration; i < history->count && spans[i].start_ns < wait->end_ns; i++) {
            const int64_t length_ns = MEDEA_MIN(wait->end_ns, spans[i].end_ns) -
                                      MEDEA_MAX(wait->start_ns, spans[i].start_ns);
            medea_history_add(history,
                              &(medea_profile_cell){wait->location, wait->callpath,
                                                    first_metric + wait->pattern,
                                                    .exclusive = (double)length_ns / 1e9},
                              i);
        }
    }
}

static medea_status divide_waits(medea_history *history, const medea_inquiry *inquiry,
                                 medea_error *err)
{
    const medea_catalogue *catalogue = &inquiry->catalogue;
    const uint32_t first_metric = (uint32_t)history->metric_count;
    if (!medea_reserve(history->metrics, history->metric_capacity, first_metric + catalogue->count))
        return medea_fail_memory(err);
    for (size_t i = 0; i < catalogue->count; i++)
        history->metrics[history->metric_count++] = (medea_metric){
            medea_pool_text(&history->pool, catalogue->patterns[i].name), "s", MEDEA_METRIC_TOTAL};
    for (size_t i = 0; i < inquiry->found.location_count; i++)
        if (inquiry->iterations.spans[i] && inquiry->found.locations[i].wait_count > 0)
            add_waits(history, &inquiry->found.locations[i], inquiry->iterations.spans[i],
                      first_metric);
    return MEDEA_OK;
}

static void take_loop(medea_history *history, const medea_iterations *found, medea_result *result)
{
    const medea_loop *loop = &found->loop;
    const char *name = history->run->regions[loop->region].name;
    bool ascends = loop->numbers != NULL;
    medea_history_resize(history, loop->count);
    for (size_t i = 0; i < history->count; i++)
        history->numbers[i] += (int64_t)found->first;
    for (size_t i = 1; ascends && i < history->count; i++)
        ascends = loop->numbers[i] > loop->numbers[i - 1];
    if (ascends && history->numbers)
        memcpy(history->numbers, loop->numbers, history->count * sizeof *history->numbers);
    else if (loop->numbers)
        medea_warn(result,
                   "the numbers of the iterations do not ascend, so they are counted from 0");
    history->origin =
        loop->evidence == MEDEA_LOOP_MARKED
            ? medea_pool_format(&history->pool, "marked as %s", name)
        : loop->evidence == MEDEA_LOOP_REGION
            ? medea_pool_format(&history->pool, "one for each visit of %s", name)
        : loop->calls == 1
            ? medea_pool_format(&history->pool, "one for each call of %s", name)
            : medea_pool_format(&history->pool, "found from a repeating sequence of %zu calls",
                                loop->calls);
}

medea_status medea_history_of_trace(medea_history *history, const medea_stored_run *stored,
                                    const medea_history_options *options, medea_result *result,
                                    medea_error *err)
{
    const bool wants_waits = history->run->location_count > 1;
    medea_inquiry own, *inquiry = medea_inquiry_for(stored, options->rules, &own);
    own.iteration = options->iteration;
    medea_status status =
        medea_inquire(inquiry, MEDEA_PART_ITERATIONS | (wants_waits ? MEDEA_PART_WAITS : 0), err);
    if (status == MEDEA_OK && inquiry->iterations.loop.count > 0) {
        take_loop(history, &inquiry->iterations, result);
        status = medea_history_fold(history, inquiry->store, err);
    }
    if (status == MEDEA_OK && history->count > 0)
        status = divide_events(history, inquiry, result, err);
    if (status == MEDEA_OK && history->count > 0 && wants_waits)
        status = divide_waits(history, inquiry, err);
    medea_inquiry_release(&own);
    return status;
}
