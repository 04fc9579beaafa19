#include "trace/walk/clip.h"
#include <math.h>
#include <stdlib.h>

struct medea_clipper {
    const medea_run *run;
    medea_span span;
    enum { BEFORE, INSIDE, AFTER, DONE } phase;

    uint32_t callpath;    /* the innermost open one that is shown, or will be */
    size_t depth;         /* of those */
    size_t resumed_depth; /* so many of them began before the span */
    size_t hidden_depth;  /* of the visits that began after it */
    bool is_paused, failed;
    double *readings;

    medea_event *shown;
    size_t count, capacity;
};

medea_clipper *medea_clipper_create(const medea_run *run, medea_span span)
{
    medea_clipper *self = malloc(sizeof *self);
    double *readings = malloc((run->metric_count + 1) * sizeof *readings);
    if (!self || !readings) {
        free(self);
        free(readings);
        return NULL;
    }
    for (size_t i = 0; i < run->metric_count; i++)
        readings[i] = NAN;
    *self = (medea_clipper){run, span, .callpath = MEDEA_NONE, .readings = readings};
    return self;
}

void medea_clipper_destroy(medea_clipper *clipper)
{
    if (!clipper)
        return;
    free(clipper->readings);
    free(clipper->shown);
    free(clipper);
}

/* At the border itself, what ends there belongs to the part before. */
static bool is_past(const medea_event *event, int64_t border_ns)
{
    return event->time_ns > border_ns ||
           (event->time_ns == border_ns && event->kind == MEDEA_EVENT_ENTER);
}

static void show(medea_clipper *self, medea_event event)
{
    self->failed |= !medea_reserve(self->shown, self->capacity, self->count + 1);
    if (!self->failed)
        self->shown[self->count++] = event;
}

static void follow(medea_clipper *self, const medea_event *event)
{
    if (event->kind == MEDEA_EVENT_ENTER) {
        self->callpath = event->callpath;
        self->depth++;
    } else if (event->kind == MEDEA_EVENT_LEAVE) {
        self->callpath = self->run->callpaths[self->callpath].parent;
        self->depth--;
    } else if (event->kind == MEDEA_EVENT_PAUSE || event->kind == MEDEA_EVENT_RESUME) {
        self->is_paused = event->kind == MEDEA_EVENT_PAUSE;
    }
}

static void skip(medea_clipper *self, const medea_event *event)
{
    follow(self, event);
    if (event->kind == MEDEA_EVENT_COUNTER)
        self->readings[event->metric] = event->value;
}

static medea_event border_event(const medea_clipper *self, uint8_t kind, uint32_t callpath,
                                int64_t time_ns)
{
    const medea_callpath *path = &self->run->callpaths[callpath];
    return (medea_event){time_ns, kind, .region = path->region, .callpath = callpath,
                         .site = kind == MEDEA_EVENT_ENTER ? path->site : 0};
}

/* Brings back the state that the skipped events left. */
static void resume(medea_clipper *self)
{
    const int64_t time_ns = self->span.start_ns;
    for (uint32_t i = 0; i < self->run->metric_count; i++)
        if (!isnan(self->readings[i]) && self->run->metrics[i].kind != MEDEA_METRIC_INCREMENT)
            show(self, (medea_event){time_ns, MEDEA_EVENT_COUNTER, .metric = i,
                                     .value = self->readings[i]});
    self->failed |= !medea_reserve(self->shown, self->capacity, self->count + self->depth);
    uint32_t callpath = self->callpath;
    for (size_t i = self->depth; !self->failed && i-- > 0;) {
        self->shown[self->count + i] = border_event(self, MEDEA_EVENT_ENTER, callpath, time_ns);
        callpath = self->run->callpaths[callpath].parent;
    }
    self->count += self->failed ? 0 : self->depth;
    if (self->is_paused)
        show(self, (medea_event){time_ns, .kind = MEDEA_EVENT_PAUSE});
    self->resumed_depth = self->depth;
    self->phase = INSIDE;
}

static void show_own(medea_clipper *self, medea_event event)
{
    if (event.kind == MEDEA_EVENT_LEAVE && self->depth == self->resumed_depth) {
        self->resumed_depth--;
        event.extra_visits = -1;
    }
    event.time_ns = MEDEA_MIN(event.time_ns, self->span.end_ns);
    follow(self, &event);
    show(self, event);
}

/* Only its real leave tells how many calls a visit stands for, so that is waited for. */
static void wind_down(medea_clipper *self, const medea_event *event)
{
    if (event->kind == MEDEA_EVENT_ENTER)
        self->hidden_depth++;
    else if (event->kind == MEDEA_EVENT_LEAVE && self->hidden_depth > 0)
        self->hidden_depth--;
    else if (event->kind == MEDEA_EVENT_LEAVE)
        show_own(self, *event);
    if (self->depth > self->resumed_depth)
        return;
    while (self->depth > 0)
        show_own(self, border_event(self, MEDEA_EVENT_LEAVE, self->callpath, self->span.end_ns));
    self->phase = DONE;
}

static void clip(medea_clipper *self, const medea_event *event)
{
    if (self->phase == BEFORE && is_past(event, self->span.start_ns))
        resume(self);
    if (self->phase == INSIDE && is_past(event, self->span.end_ns)) {
        /* A pause is counted at the event after it, and no region may be open to give one. */
        if (self->is_paused)
            show(self, (medea_event){self->span.end_ns, .kind = MEDEA_EVENT_RESUME});
        self->phase = AFTER;
    }
    if (self->phase == BEFORE)
        skip(self, event);
    else if (self->phase == INSIDE)
        show_own(self, *event);
    else if (self->phase == AFTER)
        wind_down(self, event);
}

medea_status medea_clipper_next(medea_clipper *clipper, medea_events *cursor,
                                const medea_event **events, size_t *count, medea_error *err)
{
    medea_status status = MEDEA_OK;
    clipper->count = 0;
    for (size_t read = 1; status == MEDEA_OK && read > 0 && clipper->count == 0 &&
                          clipper->phase != DONE && !clipper->failed;) {
        const medea_event *raw = NULL;
        status = medea_events_next(cursor, &raw, &read, err);
        for (size_t i = 0; status == MEDEA_OK && i < read; i++)
            clip(clipper, &raw[i]);
    }
    *events = clipper->shown;
    *count = clipper->count;
    return clipper->failed ? medea_fail_memory(err) : status;
}
