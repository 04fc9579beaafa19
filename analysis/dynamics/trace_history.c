/* Dividing a trace's events and waits among its iterations. */
#include "analysis/dynamics/history.h"
#include "analysis/dynamics/iterations.h"
#include "analysis/patterns/engine.h"
#include "base/progress.h"
#include "store/events.h"
#include <string.h>

enum {
    VISITS,
    MESSAGES_SENT,
    BYTES_SENT,
    BYTES_RECEIVED,
    BYTES_WRITTEN,
    BYTES_READ,
    TIME,
    COUNTED
};

static const char *const counted_names[COUNTED] = {
    "visits",           "messages_sent", "bytes_sent", "bytes_received",
    "io_bytes_written", "io_bytes_read", "time"};

typedef struct {
    medea_history *history;
    uint32_t metrics[COUNTED];
    double *(*known)[COUNTED]; /* by call path + 1: this location's series, once looked up */
    double *readings;          /* by metric: the last sample of a running total, or NaN */

    uint32_t location, callpath;
    const medea_span *spans;
    size_t iteration; /* the first that has not ended */
    int64_t now_ns;
} divider;

static void add(divider *self, int what, size_t iteration, double value)
{
    double **values = &self->known[(uint32_t)(self->callpath + 1)][what];
    if (!*values && self->metrics[what] != MEDEA_NONE)
        *values = medea_history_values(self->history, self->location, self->callpath,
                                       self->metrics[what]);
    if (*values)
        (*values)[iteration] += value;
}

/* Gives the time up to `time_ns` to the open call path, in the iterations that it falls in. */
static void advance(divider *self, int64_t time_ns)
{
    const bool counts = self->callpath != MEDEA_NONE ||
                        medea_computes_outside(&self->history->run->locations[self->location]);
    for (; self->iteration < self->history->count; self->iteration++) {
        const medea_span *span = &self->spans[self->iteration];
        const int64_t length_ns =
            MEDEA_MIN(time_ns, span->end_ns) - MEDEA_MAX(self->now_ns, span->start_ns);
        if (length_ns > 0 && counts)
            add(self, TIME, self->iteration, (double)length_ns / 1e9);
        if (time_ns <= span->end_ns)
            break;
    }
    self->now_ns = time_ns;
}

static void add_bytes(divider *self, int what, uint64_t bytes)
{
    if (bytes != 0)
        add(self, what, self->iteration, bytes == MEDEA_UNKNOWN_BYTES ? NAN : (double)bytes);
}

static void count_sample(divider *self, const medea_event *event, bool is_inside)
{
    const bool is_total = self->history->metrics[event->metric].kind == MEDEA_METRIC_TOTAL;
    const double value = event->value - (is_total ? self->readings[event->metric] : 0);
    self->readings[event->metric] = event->value;
    if (is_inside && isfinite(value))
        medea_history_add(self->history,
                          &(medea_profile_cell){self->location, self->callpath, event->metric,
                                                .exclusive = value},
                          self->iteration);
}

static void count(divider *self, const medea_event *event)
{
    const bool is_io = event->kind == MEDEA_EVENT_IO;
    if (event->kind == MEDEA_EVENT_ENTER)
        add(self, VISITS, self->iteration, 1);
    if (event->kind == MEDEA_EVENT_LEAVE && event->extra_visits != 0)
        add(self, VISITS, self->iteration, (double)event->extra_visits);
    if (event->kind == MEDEA_EVENT_SEND)
        add(self, MESSAGES_SENT, self->iteration, 1);
    if (event->kind == MEDEA_EVENT_SEND || event->kind == MEDEA_EVENT_RECEIVE)
        add_bytes(self, event->kind == MEDEA_EVENT_SEND ? BYTES_SENT : BYTES_RECEIVED,
                  event->bytes);
    if (is_io || event->kind == MEDEA_EVENT_COLLECTIVE) {
        add_bytes(self, is_io ? BYTES_WRITTEN : BYTES_SENT, event->bytes);
        add_bytes(self, is_io ? BYTES_READ : BYTES_RECEIVED, event->bytes_received);
    }
}

static void take(divider *self, const medea_event *event)
{
    const size_t iterations = self->history->count;
    advance(self, event->time_ns);
    if (event->kind == MEDEA_EVENT_ENTER) { /* on the border, it begins the next iteration */
        self->callpath = event->callpath;
        self->iteration +=
            self->iteration < iterations && event->time_ns == self->spans[self->iteration].end_ns;
    }
    const bool is_inside =
        self->iteration < iterations && event->time_ns >= self->spans[self->iteration].start_ns;
    if (event->kind == MEDEA_EVENT_COUNTER)
        count_sample(self, event, is_inside);
    else if (is_inside)
        count(self, event);
    if (event->kind == MEDEA_EVENT_LEAVE)
        self->callpath = self->history->run->callpaths[event->callpath].parent;
}

static medea_status divide_location(divider *self, medea_store *store, medea_error *err)
{
    const medea_run *run = self->history->run;
    medea_events *cursor = NULL;
    memset(self->known, 0, (run->callpath_count + 1) * sizeof *self->known);
    for (size_t i = 0; i < run->metric_count; i++)
        self->readings[i] = NAN;
    self->callpath = MEDEA_NONE;
    self->iteration = 0;
    self->now_ns = 0;
    medea_status status = medea_events_open(store, run, self->location, &cursor, err);
    for (size_t count = 1; status == MEDEA_OK && count > 0;) {
        const medea_event *events = NULL;
        status = medea_events_next(cursor, &events, &count, err);
        for (size_t i = 0; status == MEDEA_OK && i < count; i++)
            take(self, &events[i]);
        if (status == MEDEA_OK)
            status = medea_history_check(self->history, err);
    }
    medea_events_close(cursor);
    return status;
}

static medea_status divide_events(medea_history *history, medea_store *store,
                                  const medea_iterations *found, medea_result *result,
                                  medea_error *err)
{
    const medea_run *run = history->run;
    divider self = {
        history,
        .known = medea_pool_take(&history->pool, run->callpath_count + 1, sizeof *self.known),
        .readings = medea_pool_take(&history->pool, run->metric_count, sizeof(double))};
    medea_status status = medea_history_check(history, err);
    size_t left_out = 0;
    for (size_t i = 0; i < COUNTED; i++)
        self.metrics[i] = medea_run_find_metric(run, counted_names[i]);
    for (; status == MEDEA_OK && self.location < run->location_count; self.location++) {
        const medea_location *location = &run->locations[self.location];
        history->run_seconds = fmax(history->run_seconds, (double)location->last_ns / 1e9);
        self.spans = found->spans[self.location];
        left_out += !self.spans;
        status = medea_progress("dividing events among iterations",
                                (double)self.location / (double)run->location_count, err);
        if (status == MEDEA_OK && self.spans && location->event_count > 0)
            status = divide_location(&self, store, err);
    }
    if (left_out > 0)
        medea_warn(result,
                   "%zu of the %zu locations end before the last iteration, and are left out",
                   left_out, run->location_count);
    return status;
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

static medea_status divide_waits(medea_history *history, medea_store *store,
                                 const medea_iterations *iterations, medea_error *err)
{
    medea_catalogue catalogue = {0};
    medea_blocks *blocks = NULL;
    medea_found_waits found = {0};
    const uint32_t first_metric = (uint32_t)history->metric_count;
    medea_status status = medea_catalogue_load(NULL, 0, &catalogue, err);
    if (status == MEDEA_OK)
        status = medea_blocks_create(store, history->run, &blocks, err);
    if (status == MEDEA_OK)
        status = medea_patterns_search(store, blocks, &catalogue, true, &found, err);
    medea_blocks_destroy(blocks);
    if (status == MEDEA_OK &&
        !medea_reserve(history->metrics, history->metric_capacity, first_metric + catalogue.count))
        status = medea_fail_memory(err);
    for (size_t i = 0; status == MEDEA_OK && i < catalogue.count; i++)
        history->metrics[history->metric_count++] = (medea_metric){
            medea_pool_text(&history->pool, catalogue.patterns[i].name), "s", MEDEA_METRIC_TOTAL};
    for (size_t i = 0; status == MEDEA_OK && i < found.location_count; i++)
        if (iterations->spans[i] && found.locations[i].wait_count > 0)
            add_waits(history, &found.locations[i], iterations->spans[i], first_metric);
    medea_found_waits_release(&found);
    medea_catalogue_release(&catalogue);
    return status;
}

static void take_loop(medea_history *history, const medea_loop *loop, medea_result *result)
{
    const char *name = history->run->regions[loop->region].name;
    bool ascends = loop->numbers != NULL;
    medea_history_resize(history, loop->count);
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

medea_status medea_history_of_trace(medea_history *history, medea_store *store,
                                    const medea_history_options *options, medea_result *result,
                                    medea_error *err)
{
    medea_iterations found;
    medea_status status = medea_iterations_find(store, history->run, &history->activities,
                                                options->iteration, &found, err);
    if (status == MEDEA_OK && found.loop.count > 0) {
        take_loop(history, &found.loop, result);
        status = divide_events(history, store, &found, result, err);
    }
    if (status == MEDEA_OK && history->count > 0 && history->run->location_count > 1 &&
        !options->skips_waits)
        status = divide_waits(history, store, &found, err);
    medea_pool_release(&found.pool);
    return status;
}
