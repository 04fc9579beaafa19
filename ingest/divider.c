/*
 * A gap is the time between two measured enters or leaves. The samples in a gap share it: each gets
 * about the time that is nearer to it than to the others.
 *
 * Most gaps between short calls hold no sample. Gaps that lie between the same two calls
 * are of one kind, and an empty one goes to a recent sample of its kind. A sample stands for one
 * period, so it is drawn with the weight of what its own gap left of that. Each function then gets,
 * on average, its samples times the period, however long or short its gaps are.
 */
#include "ingest/divider.h"
#include "ingest/trace.h"
#include <stdlib.h>
#include <string.h>

enum {
    RECENT_SAMPLES = 32, /* of a kind: enough to even out the draws, few enough to follow phases */
    MOST_PENDING = 4096  /* events of one gap; a longer one is cut into several */
};

typedef struct {
    uint32_t *regions; /* outermost first */
    size_t count, capacity;
} chain;

typedef struct {
    uint32_t region;
    uint64_t context;
    size_t outer_base;
    bool takes_samples;
} measured_frame;

typedef struct {
    uint64_t contexts[RECENT_SAMPLES];
    int64_t weights_ns[RECENT_SAMPLES], total_ns;
    uint32_t count, draws;
} gap_kind;

struct medea_divider {
    medea_divider_setting setting;
    medea_event_batch out;
    int64_t last_ns; /* of what went out */
    bool failed;     /* memory ran out */

    measured_frame *measured;
    size_t depth, measured_capacity;
    chain open;  /* the sampled frames */
    size_t base; /* how many of them lie outside the innermost measured frame */
    chain next;  /* scratch */
    bool is_paused, is_worker;

    bool has_start;
    int64_t start_ns; /* of the gap */
    uint64_t start_key;
    medea_event *pending;
    size_t pending_count, pending_capacity, sent_count;

    int64_t period_ns, last_sample_ns;
    medea_map kind_places;
    gap_kind *kinds;
    size_t kind_count, kind_capacity;
    medea_resolution resolution;
};

medea_divider *medea_divider_create(medea_divider_setting setting)
{
    medea_divider *self = calloc(1, sizeof *self);
    if (self) {
        self->setting = setting;
        self->out.sink = setting.sink;
        self->out.location = setting.location;
        self->period_ns = setting.period_ns;
        self->last_ns = self->last_sample_ns = INT64_MIN;
    }
    return self;
}

void medea_divider_destroy(medea_divider *self)
{
    if (!self)
        return;
    free(self->measured);
    free(self->open.regions);
    free(self->next.regions);
    free(self->pending);
    free(self->kinds);
    medea_map_release(&self->kind_places);
    free(self);
}

/* Damaged times may lie anywhere, so differences are capped where sums of them stay in range. */
static int64_t between(int64_t from_ns, int64_t to_ns)
{
    const uint64_t ns = (uint64_t)to_ns - (uint64_t)from_ns;
    return to_ns > from_ns ? (int64_t)MEDEA_MIN(ns, INT64_MAX / 2 / RECENT_SAMPLES) : 0;
}

static int64_t shifted(int64_t time_ns, int64_t by_ns)
{
    int64_t sum;
    return __builtin_add_overflow(time_ns, by_ns, &sum) ? time_ns : sum;
}

static void send(medea_divider *self, medea_event event)
{
    self->last_ns = MEDEA_MAX(self->last_ns, event.time_ns);
    medea_batch_add(&self->out, event);
}

static void append(medea_divider *self, chain *frames, uint32_t region)
{
    if (medea_reserve(frames->regions, frames->capacity, frames->count + 1))
        frames->regions[frames->count++] = region;
    else
        self->failed = true;
}

static bool is_sampled(const medea_divider *self, uint32_t region)
{
    return strcmp(self->setting.run->regions[region].paradigm, "sampling") == 0;
}

/* Sets `next` to the frames of a context that lie inside the innermost measured one. */
static void find_frames(medea_divider *self, uint64_t context)
{
    const uint32_t outer = self->depth ? self->measured[self->depth - 1].region : MEDEA_NONE;
    const medea_context *contexts = self->setting.contexts;
    chain *next = &self->next;
    next->count = 0;
    uint32_t at = context ? (uint32_t)(context - 1) : MEDEA_NONE;
    for (; at != MEDEA_NONE && (outer == MEDEA_NONE || contexts[at].region != outer);
         at = contexts[at].parent)
        if (contexts[at].region != MEDEA_NONE)
            append(self, next, contexts[at].region);
    if (at == MEDEA_NONE && outer != MEDEA_NONE) { /* as in a task that has changed threads */
        size_t sampled = 0;
        while (sampled < next->count && is_sampled(self, next->regions[sampled]))
            sampled++;
        next->count = sampled;
    }
    for (size_t i = 0; i < next->count / 2; i++) {
        const uint32_t inner = next->regions[i];
        next->regions[i] = next->regions[next->count - 1 - i];
        next->regions[next->count - 1 - i] = inner;
    }
}

/* Leaves the open frames that `next` does not begin with. */
static void leave_others(medea_divider *self, int64_t time_ns)
{
    size_t kept = self->base;
    while (kept < self->open.count && kept - self->base < self->next.count &&
           self->open.regions[kept] == self->next.regions[kept - self->base])
        kept++;
    while (self->open.count > kept)
        send(self, (medea_event){.time_ns = MEDEA_MAX(time_ns, self->last_ns),
                                 .kind = MEDEA_EVENT_LEAVE,
                                 .region = self->open.regions[--self->open.count],
                                 .extra_visits = -1});
}

static void move_to(medea_divider *self, uint64_t context, int64_t time_ns)
{
    find_frames(self, context);
    leave_others(self, time_ns);
    for (size_t i = self->open.count - self->base; i < self->next.count; i++) {
        append(self, &self->open, self->next.regions[i]);
        send(self, (medea_event){.time_ns = MEDEA_MAX(time_ns, self->last_ns),
                                 .kind = MEDEA_EVENT_ENTER,
                                 .region = self->next.regions[i]});
    }
}

/* Sends the pending events before number `end` that are no later than `until_ns`. */
static void send_pending(medea_divider *self, size_t end, int64_t until_ns)
{
    for (; self->sent_count < end && self->pending[self->sent_count].time_ns <= until_ns;
         self->sent_count++)
        if (self->pending[self->sent_count].kind != MEDEA_EVENT_SAMPLE)
            send(self, self->pending[self->sent_count]);
}

static void remember(medea_divider *self, uint64_t key, uint64_t context, int64_t weight_ns)
{
    const uint64_t *place = NULL;
    if (medea_reserve(self->kinds, self->kind_capacity, self->kind_count + 1))
        place = medea_map_insert(&self->kind_places, key, self->kind_count);
    self->failed |= !place;
    if (!place)
        return;
    if (*place == self->kind_count)
        self->kinds[self->kind_count++] = (gap_kind){0};
    gap_kind *kind = &self->kinds[*place];
    if (weight_ns <= 0 && kind->total_ns > RECENT_SAMPLES)
        return;
    weight_ns = MEDEA_MAX(weight_ns, 1); /* a sample that is used up is still better than none */
    const size_t slot = kind->count++ % RECENT_SAMPLES;
    kind->total_ns += weight_ns - kind->weights_ns[slot];
    kind->contexts[slot] = context;
    kind->weights_ns[slot] = weight_ns;
}

/* Multiples of the golden ratio spread more evenly than random numbers, and are repeatable. */
static uint64_t draw(gap_kind *kind)
{
    const double fraction = (double)(++kind->draws * UINT32_C(2654435769)) / 0x1p32;
    int64_t rest_ns = (int64_t)(fraction * (double)kind->total_ns);
    size_t slot = 0;
    while (slot + 1 < MEDEA_MIN(kind->count, RECENT_SAMPLES) && rest_ns >= kind->weights_ns[slot])
        rest_ns -= kind->weights_ns[slot++];
    return kind->contexts[slot];
}

static void count_stretch(medea_divider *self, int64_t ns, int64_t sample_ns)
{
    self->resolution.seconds += (double)ns / 1e9;
    self->resolution.weighted += (double)ns / 1e9 * (double)sample_ns / 1e9;
}

/* The part of a gap that can be divided, and the pending events in it. */
typedef struct {
    int64_t from_ns, to_ns;
    size_t first, end;
    uint64_t key;
} span;

static size_t next_sample(const medea_divider *self, size_t at, size_t end)
{
    while (at < end && self->pending[at].kind != MEDEA_EVENT_SAMPLE)
        at++;
    return at;
}

/* How much further than half a period a sample lies from the gap's edge. */
static double edge_excess_ns(const medea_divider *self, int64_t from_ns, int64_t to_ns)
{
    return (double)MEDEA_MIN(between(from_ns, to_ns), self->period_ns) -
           (double)self->period_ns / 2;
}

/* By nearness alone, a function next to a call would get half a period for each sample, and lose
 * the rest to its neighbour. So the borders move to give evenly spaced samples equal parts. */
static void share_among_samples(medea_divider *self, const span *gap)
{
    const size_t first = next_sample(self, gap->first, gap->end);
    size_t last = first, count = 0, done = 0;
    for (size_t at = first; at < gap->end; at = next_sample(self, at + 1, gap->end), count++)
        last = at;
    const double early_ns = edge_excess_ns(self, gap->from_ns, self->pending[first].time_ns);
    const double late_ns = edge_excess_ns(self, self->pending[last].time_ns, gap->to_ns);
    int64_t from_ns = gap->from_ns;
    for (size_t at = first, after; at < gap->end; at = after) {
        const medea_event *sample = &self->pending[at];
        after = next_sample(self, at + 1, gap->end);
        int64_t to_ns = gap->to_ns;
        if (after < gap->end) {
            const double part = (double)++done / (double)count;
            to_ns = sample->time_ns + between(sample->time_ns, self->pending[after].time_ns) / 2;
            to_ns = shifted(to_ns, (int64_t)(part * late_ns - (1 - part) * early_ns));
        }
        to_ns = MEDEA_MIN(to_ns, gap->to_ns);
        send_pending(self, gap->end, from_ns);
        move_to(self, sample->sequence, from_ns);
        const int64_t ns = between(from_ns, to_ns);
        count_stretch(self, ns, MEDEA_MAX(ns, self->period_ns));
        const bool is_short = between(gap->from_ns, gap->to_ns) < self->period_ns;
        remember(self, gap->key, sample->sequence, is_short ? self->period_ns - ns : 0);
        from_ns = MEDEA_MAX(from_ns, to_ns);
    }
}

/* Without a sample of its kind, the gap stays in the frames that both its ends have. */
static void fill_empty(medea_divider *self, const span *gap, uint64_t end_context)
{
    const uint64_t *place = medea_map_find(&self->kind_places, gap->key);
    const int64_t ns = between(gap->from_ns, gap->to_ns);
    send_pending(self, gap->end, gap->from_ns);
    if (place && ns > 0) {
        move_to(self, draw(&self->kinds[*place]), gap->from_ns);
        count_stretch(self, ns, MEDEA_MAX(ns, self->period_ns));
    } else {
        find_frames(self, end_context);
        leave_others(self, gap->from_ns);
    }
}

static bool follows_region(const medea_event *event)
{
    return event->kind == MEDEA_EVENT_TEAM_END || event->kind == MEDEA_EVENT_JOIN ||
           event->kind == MEDEA_EVENT_TASK_END ||
           (event->kind == MEDEA_EVENT_TASK_SWITCH && event->task == 0);
}

static bool precedes_region(const medea_event *event)
{
    return event->kind == MEDEA_EVENT_FORK || event->kind == MEDEA_EVENT_TEAM_BEGIN ||
           event->kind == MEDEA_EVENT_TASK_SWITCH;
}

/* No frame may come between a fork and its parallel region, or between that and its join. */
static span find_span(const medea_divider *self, int64_t end_ns, uint64_t end_key)
{
    span gap = {.from_ns = self->has_start ? self->start_ns : end_ns,
                .to_ns = end_ns,
                .key = medea_mix(self->start_key) + end_key};
    const size_t sample = next_sample(self, 0, self->pending_count);
    if (!self->has_start && sample < self->pending_count)
        gap.from_ns = shifted(self->pending[sample].time_ns, -self->period_ns / 2);
    for (size_t i = 0; i < self->pending_count; i++)
        if (follows_region(&self->pending[i])) {
            gap.first = i + 1;
            gap.from_ns = self->pending[i].time_ns;
        }
    for (gap.end = gap.first; gap.end < self->pending_count; gap.end++)
        if (precedes_region(&self->pending[gap.end])) {
            gap.to_ns = self->pending[gap.end].time_ns;
            break;
        }
    gap.from_ns = MEDEA_MIN(gap.from_ns, gap.to_ns);
    return gap;
}

/* Sends the gap, and goes to the frames of `context`. `key` tells what ends it. */
static void end_gap(medea_divider *self, int64_t end_ns, uint64_t context, uint64_t key)
{
    const span gap = find_span(self, end_ns, key);
    send_pending(self, gap.first, INT64_MAX);
    if (next_sample(self, gap.first, gap.end) < gap.end)
        share_among_samples(self, &gap);
    else if (!self->is_paused)
        fill_empty(self, &gap, context);
    send_pending(self, gap.end, INT64_MAX);
    move_to(self, context, gap.to_ns);
    send_pending(self, self->pending_count, INT64_MAX);
    self->pending_count = self->sent_count = 0;
    self->has_start = true;
    self->start_ns = end_ns;
    self->start_key = key;
}

/* What MPI or a waiting construct does inside is part of the call, which keeps its events. */
static bool takes_samples(const medea_region *region)
{
    static const char *const closed_roles[] = {"barrier", "implicit_barrier", "critical",
                                               "ordered", "task_wait",        "thread_wait",
                                               "file_io", "file_io_metadata"};
    if (strcmp(region->paradigm, "compiler") == 0)
        return true;
    if (strcmp(region->paradigm, "mpi") == 0 ||
        (strcmp(region->role, "wrapper") == 0 && strcmp(region->paradigm, "user") != 0))
        return false;
    for (size_t i = 0; i < MEDEA_COUNT(closed_roles); i++)
        if (strcmp(region->role, closed_roles[i]) == 0)
            return false;
    return true;
}

static void enter(medea_divider *self, medea_event event)
{
    const uint64_t context = event.sequence;
    const uint32_t caller = context ? self->setting.contexts[context - 1].parent : MEDEA_NONE;
    const uint64_t identity =
        (medea_pair_key(event.region, (uint32_t)context) + medea_mix(event.site)) * 4;
    end_gap(self, event.time_ns, caller == MEDEA_NONE ? 0 : (uint64_t)caller + 1, identity);
    if (!medea_reserve(self->measured, self->measured_capacity, self->depth + 1)) {
        self->failed = true;
        return;
    }
    self->measured[self->depth++] =
        (measured_frame){event.region, identity, self->base,
                         takes_samples(&self->setting.run->regions[event.region])};
    self->base = self->open.count;
    event.sequence = 0;
    send(self, event);
}

/* A leave that fits nothing is for the sink to mend. */
static void leave(medea_divider *self, const medea_event *event)
{
    const measured_frame *top = self->depth ? &self->measured[self->depth - 1] : NULL;
    end_gap(self, event->time_ns, 0, top ? top->context + 1 : 1);
    send(self, *event);
    if (top && top->region == event->region) {
        self->base = top->outer_base;
        self->depth--;
    }
}

static void keep(medea_divider *self, const medea_event *event)
{
    if (self->pending_count == MOST_PENDING) {
        const medea_event last = self->pending[MOST_PENDING - 1];
        end_gap(self, last.time_ns + between(last.time_ns, event->time_ns) / 2,
                event->kind == MEDEA_EVENT_SAMPLE ? event->sequence : 0, 2);
    }
    if (medea_reserve(self->pending, self->pending_capacity, self->pending_count + 1))
        self->pending[self->pending_count++] = *event;
    else
        self->failed = true;
}

/* A worker outside its team is idle, though it may spin. */
static void take_sample(medea_divider *self, const medea_event *sample)
{
    if (sample->bytes == 0) {
        if (self->setting.period_ns == 0 && self->last_sample_ns != INT64_MIN)
            self->period_ns = between(self->last_sample_ns, sample->time_ns);
        self->last_sample_ns = sample->time_ns;
    }
    if (self->is_paused ||
        (self->depth ? !self->measured[self->depth - 1].takes_samples : self->is_worker))
        return;
    if (sample->bytes == 0) {
        self->resolution.samples++;
        keep(self, sample);
        return;
    }
    end_gap(self, sample->time_ns, sample->sequence, sample->sequence * 4 + 3);
    self->start_ns = shifted(sample->time_ns, (int64_t)(sample->bytes & INT64_MAX));
}

static void take(medea_divider *self, const medea_event *event)
{
    if (event->kind == MEDEA_EVENT_ENTER) {
        enter(self, *event);
    } else if (event->kind == MEDEA_EVENT_LEAVE) {
        leave(self, event);
    } else if (event->kind == MEDEA_EVENT_SAMPLE) {
        take_sample(self, event);
    } else if (event->kind == MEDEA_EVENT_PAUSE || event->kind == MEDEA_EVENT_RESUME) {
        end_gap(self, event->time_ns, 0, 2);
        self->is_paused = event->kind == MEDEA_EVENT_PAUSE;
        send(self, *event);
    } else {
        self->is_worker |= event->kind == MEDEA_EVENT_TEAM_BEGIN &&
                           self->setting.run->locations[self->setting.location].thread > 0;
        keep(self, event);
    }
}

medea_status medea_divider_add(medea_divider *self, const medea_event *events, size_t count,
                               medea_error *err)
{
    self->out.err = err;
    for (size_t i = 0; i < count && !self->failed; i++)
        take(self, &events[i]);
    return self->failed ? medea_fail_memory(err) : self->out.status;
}

medea_status medea_divider_end(medea_divider *self, medea_resolution *resolution, medea_error *err)
{
    self->out.err = err;
    int64_t end_ns = self->has_start ? self->start_ns : INT64_MIN;
    for (size_t i = 0; i < self->pending_count; i++)
        if (self->pending[i].kind == MEDEA_EVENT_SAMPLE)
            end_ns = MEDEA_MAX(end_ns, shifted(self->pending[i].time_ns, self->period_ns / 2));
    end_gap(self, end_ns, 0, 2);
    *resolution = self->resolution;
    return self->failed ? medea_fail_memory(err) : medea_batch_end(&self->out);
}

void medea_resolution_note(medea_run *run, medea_resolution resolution)
{
    if (resolution.samples == 0 || !(resolution.seconds > 0))
        return;
    medea_run_set(run, &run->metadata, "samples",
                  medea_pool_format(&run->pool, "%llu", (unsigned long long)resolution.samples));
    medea_run_set(run, &run->metadata, "sample_seconds",
                  medea_pool_format(&run->pool, "%.3g", resolution.weighted / resolution.seconds));
}
