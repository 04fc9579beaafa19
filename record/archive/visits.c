#include "record/archive/visits.h"
#include "record/archive/contexts.h"
#include "record/logs/clocks.h"
#include "record/logs/files.h"
#include "record/logs/sampled_threads.h"
#include <math.h>
#include <stdlib.h>

enum { TIMER = 0 }; /* the one interrupt generator */

typedef struct medea_open_visit {
    OTF2_RegionRef region;
    OTF2_CallingContextRef context;
    const medea_anchor *anchor;
    bool is_in_task;                     /* of its innermost team */
    OTF2_CallingContextRef around_tasks; /* then where the thread took up the outermost */
} open_visit;

static const open_visit outside = {.region = OTF2_UNDEFINED_REGION,
                                   .context = OTF2_UNDEFINED_CALLING_CONTEXT};

static bool has_contexts(void)
{
    return medea_sampling_asked.hz > 0;
}

static const open_visit *innermost(const medea_visit_writer *self)
{
    return self->depth ? &self->open[self->depth - 1] : &outside;
}

static uint64_t trace_time(const medea_visit_writer *self, uint64_t ticks)
{
    return medea_clocks_convert(self->definitions->process, ticks);
}

static void advance(medea_visit_writer *self, uint64_t time_ns)
{
    time_ns = time_ns < *self->limit_ns ? time_ns : *self->limit_ns;
    *self->time_ns = time_ns > *self->time_ns ? time_ns : *self->time_ns;
}

static void write_total(medea_visit_writer *self, const char *name, const char *unit, double value)
{
    const OTF2_Type type = OTF2_TYPE_DOUBLE;
    OTF2_EvtWriter_Metric(self->writer, NULL, *self->time_ns,
                          medea_define_total(self->definitions, name, unit), 1, &type,
                          &(OTF2_MetricValue){.floating_point = value});
}

static void write_reading(medea_visit_writer *self)
{
    write_total(self, "descheduled", "s", (double)self->ready_ns / 1e9);
    self->owes_reading = false;
}

static void open_visit_of(medea_visit_writer *self, OTF2_AttributeList *attributes,
                          open_visit visit)
{
    if (self->owes_reading)
        write_reading(self);
    if (has_contexts())
        OTF2_EvtWriter_CallingContextEnter(
            self->writer, attributes, *self->time_ns, visit.context,
            1 + medea_context_distance(self->last_context, medea_context_caller(visit.context)));
    else
        OTF2_EvtWriter_Enter(self->writer, attributes, *self->time_ns, visit.region);
    self->last_context = visit.context;
    if (self->depth == self->capacity)
        MEDEA_APPEND(self->open, self->capacity)->anchor = NULL;
    self->open[self->depth++] = visit;
}

static OTF2_CallingContextRef context_of_stack(medea_visit_writer *self, const medea_stack *stack)
{
    const open_visit *outer = innermost(self);
    return medea_context_below(self->definitions, outer->context,
                               medea_stack_inside(stack, outer->anchor));
}

/* For a region that no sample lies in, or that is the thread's first. */
static void enter_plain(medea_visit_writer *self, OTF2_RegionRef region, const medea_stack *callers)
{
    open_visit visit = {.region = region};
    if (has_contexts())
        visit.context =
            medea_context_of(self->definitions, context_of_stack(self, callers), region);
    open_visit_of(self, NULL, visit);
}

void medea_visits_enter_program(medea_visit_writer *self)
{
    enter_plain(self, medea_define_program(self->definitions), NULL);
}

static void add_site(medea_visit_writer *self, OTF2_AttributeList *attributes, medea_call_site call)
{
    const medea_site site =
        call.script ? (medea_site){OTF2_UNDEFINED_SOURCE_CODE_LOCATION,
                                   medea_define_string(self->definitions, call.script->function)}
                    : medea_define_site(self->definitions, call.address);
    if (site.source != OTF2_UNDEFINED_SOURCE_CODE_LOCATION)
        OTF2_AttributeList_AddSourceCodeLocationRef(attributes, MEDEA_ATTRIBUTE_SOURCE,
                                                    site.source);
    OTF2_AttributeList_AddStringRef(attributes, MEDEA_ATTRIBUTE_CALLER, site.caller);
}

static bool enters(const medea_raw_event *event, medea_construct construct)
{
    return event->kind == MEDEA_RAW_ENTER_OPENMP && event->words[0] == construct;
}

/* A task is not called by the one that it interrupts. Recursive tasks would get a path each. */
static open_visit visit_at(medea_visit_writer *self, const medea_raw_event *event,
                           medea_call_site site)
{
    static medea_map known;
    medea_definitions *definitions = self->definitions;
    const open_visit *outer = innermost(self);
    const OTF2_RegionRef region = medea_define_region(definitions, event);
    if (!has_contexts())
        return (open_visit){.region = region};
    medea_map_entry *entry = medea_entry(
        &known, medea_hash_number(medea_hash_number(medea_raw_pair(outer->context, region),
                                                    (uintptr_t)outer->anchor),
                                  (uintptr_t)site.stack + site.has_stack));
    if (!entry->pointer) {
        const medea_described_region described = medea_regions_describe(
            definitions->recording, definitions->process, event->kind, event->words[0], 0);
        open_visit *visit = entry->pointer = medea_zeroed(1, sizeof *visit);
        const bool is_task = enters(event, MEDEA_OMP_TASK);
        const OTF2_CallingContextRef caller =
            is_task && outer->is_in_task ? outer->around_tasks : context_of_stack(self, site.stack);
        *visit = (open_visit){
            region, medea_context_of(definitions, caller, region),
            medea_anchor_of(outer->anchor, &described, site),
            .is_in_task = is_task || (outer->is_in_task && !enters(event, MEDEA_OMP_PARALLEL)),
            .around_tasks = is_task ? caller : outer->around_tasks};
    }
    return *(const open_visit *)entry->pointer;
}

void medea_visits_enter(medea_visit_writer *self, OTF2_AttributeList *attributes,
                        const medea_raw_event *event)
{
    const bool is_iteration = event->kind == MEDEA_RAW_ENTER_ITERATION;
    const medea_call_site site =
        medea_stack_of_site(self->definitions->recording, event->words[1 + is_iteration]);
    medea_raw_event plain = *event;
    plain.words[1] = site.address;
    if (is_iteration)
        OTF2_AttributeList_AddUint64(attributes, MEDEA_ATTRIBUTE_ITERATION, event->words[1]);
    else if (site.address && (event->kind != MEDEA_RAW_ENTER_OPENMP ||
                              (event->words[0] >= MEDEA_OMP_SET_LOCK &&
                               event->words[0] <= MEDEA_OMP_UNSET_NEST_LOCK)))
        add_site(self, attributes, site);
    open_visit_of(self, attributes, visit_at(self, &plain, site));
}

void medea_visits_leave(medea_visit_writer *self, OTF2_AttributeList *attributes)
{
    const open_visit *visit = &self->open[--self->depth];
    if (has_contexts()) {
        OTF2_EvtWriter_CallingContextLeave(self->writer, attributes, *self->time_ns,
                                           visit->context);
        self->last_context = medea_context_caller(visit->context);
    } else {
        OTF2_EvtWriter_Leave(self->writer, attributes, *self->time_ns, visit->region);
    }
}

/* An OpenMP worker outside its team is idle, whatever it runs. */
static bool is_idle(const medea_visit_writer *self)
{
    return self->depth == 0 && self->thread->first_index != UINT64_MAX;
}

/* With `blocked_ns` it stands for that much time from now on, and moves the time to its end. */
static void write_sample(medea_visit_writer *self, OTF2_CallingContextRef context,
                         uint64_t blocked_ns)
{
    if (context == OTF2_UNDEFINED_CALLING_CONTEXT || is_idle(self))
        return;
    if (self->owes_reading)
        write_reading(self);
    if (blocked_ns)
        OTF2_AttributeList_AddUint64(self->attributes, MEDEA_ATTRIBUTE_BLOCKED, blocked_ns);
    OTF2_EvtWriter_CallingContextSample(self->writer, self->attributes, *self->time_ns, context,
                                        medea_context_distance(self->last_context, context), TIMER);
    self->last_context = context;
    advance(self, *self->time_ns + blocked_ns);
}

/* The thread may have been blocked in another part of the silence, such as a barrier, so only what
 * running and waiting for a core cannot explain counts. All that is known of where it was blocked
 * is the outermost function. */
static void cross_silence(medea_visit_writer *self, uint64_t ticks, uint64_t time_ns)
{
    const medea_silence *silence = medea_timeline_silence(&self->timeline, ticks);
    if (!silence)
        return;
    const double silent_ns =
        (double)(time_ns < *self->limit_ns ? time_ns : *self->limit_ns) - (double)*self->time_ns;
    const double blocked_ns = fmin(silence->blocked_share * silent_ns,
                                   silent_ns - (double)self->period_ns - silence->ready_ns);
    if (!(blocked_ns >= 1) || is_idle(self) || (self->depth == 0 && !self->last_stack))
        return;
    const medea_stack *first = self->last_stack;
    while (first && first->caller)
        first = first->caller;
    const open_visit *outer = innermost(self);
    const medea_stack *frames =
        medea_stack_blocked(outer->anchor ? NULL : medea_stack_inside(first, NULL));
    advance(self, *self->time_ns + (uint64_t)((silent_ns - blocked_ns) / 2));
    write_sample(self, medea_context_below(self->definitions, outer->context, frames),
                 (uint64_t)blocked_ns);
}

static void take_sample(medea_visit_writer *self, uint64_t frame)
{
    const medea_stack *stack = medea_stack_of_frame(self->definitions->recording, frame);
    const OTF2_CallingContextRef context = context_of_stack(self, stack);
    if (stack)
        self->last_stack = stack;
    write_sample(self,
                 context != OTF2_UNDEFINED_CALLING_CONTEXT && medea_stack_has_line(frame)
                     ? medea_context_at(self->definitions, context, &stack->place)
                     : context,
                 0);
}

static void take_io(medea_visit_writer *self, const medea_raw_event *record,
                    const medea_stack *stack, uint64_t ns)
{
    const uint64_t function = record->words[3], file = record->words[4], bytes = record->words[5];
    const medea_io_direction direction = medea_files_direction(function);
    enter_plain(self, medea_define_described(self->definitions, medea_files_call(function)), stack);
    enter_plain(self, medea_define_described(self->definitions, medea_files_region(file)), NULL);
    const OTF2_IoHandleRef handle =
        medea_topology_posix_file(self->topology, medea_files_name(file));
    if (direction != MEDEA_IO_NEITHER)
        OTF2_EvtWriter_IoOperationBegin(self->writer, NULL, *self->time_ns, handle,
                                        direction == MEDEA_IO_READS ? OTF2_IO_OPERATION_MODE_READ
                                                                    : OTF2_IO_OPERATION_MODE_WRITE,
                                        OTF2_IO_OPERATION_FLAG_NONE, bytes, ++self->io_count);
    advance(self, *self->time_ns + ns);
    if (direction != MEDEA_IO_NEITHER)
        OTF2_EvtWriter_IoOperationComplete(self->writer, NULL, *self->time_ns, handle, bytes,
                                           self->io_count);
    medea_visits_leave(self, NULL);
    medea_visits_leave(self, NULL);
}

/* A total counts from its first value, which is why that is 0. */
static void take_counts(medea_visit_writer *self, const uint64_t *gains)
{
    for (size_t i = 0; i < medea_sampling_asked.counter_count; i++) {
        if (!self->has_counts)
            write_total(self, medea_sampling_asked.counters[i], "", 0);
        if (gains[i] > 0)
            write_total(self, medea_sampling_asked.counters[i], "",
                        (double)(self->counts[i] += gains[i]));
    }
    self->has_counts = true;
}

static void take(medea_visit_writer *self, const medea_raw_event *record)
{
    const medea_samples_kind kind = medea_samples_kind_of(record);
    const uint64_t *words = record->words, time_ns = trace_time(self, record->ticks);
    const bool is_outside = is_idle(self) || (self->depth == 0 && !self->last_stack);
    if (kind == MEDEA_SAMPLES_COUNTS && is_outside)
        return;
    if (kind == MEDEA_SAMPLES_USAGE && words[MEDEA_USED_READY_NS] != UINT64_MAX) {
        if (!is_outside && self->owes_reading)
            write_reading(self);
        self->owes_reading = true;
        self->ready_ns = words[MEDEA_USED_READY_NS];
    }
    if (kind == MEDEA_SAMPLES_USAGE && is_outside) /* it waits for the thread's next record */
        return;
    cross_silence(self, record->ticks, time_ns);
    advance(self, time_ns);
    if (kind == MEDEA_SAMPLES_SAMPLE) {
        take_sample(self, words[0]);
    } else if (kind == MEDEA_SAMPLES_COUNTS) {
        take_counts(self, words + 1);
    } else if (kind == MEDEA_SAMPLES_USAGE) {
        if (self->owes_reading)
            write_reading(self);
    } else {
        const medea_stack *stack =
            medea_stack_of_site(self->definitions->recording, words[0]).stack;
        const uint64_t ns = trace_time(self, record->ticks + words[2]) - time_ns;
        self->last_stack = stack ? stack : self->last_stack;
        if (kind == MEDEA_SAMPLES_IO)
            take_io(self, record, stack, ns);
        else if (ns > 0)
            write_sample(self, context_of_stack(self, stack), ns);
    }
}

void medea_visits_catch_up(medea_visit_writer *self, uint64_t ticks, uint64_t time_ns)
{
    for (const medea_raw_event *record; (record = medea_timeline_next(&self->timeline, ticks));)
        take(self, record);
    if (self->timeline.next_silence < self->timeline.silence_count && ticks < UINT64_MAX)
        cross_silence(self, ticks, time_ns);
}

void medea_visits_begin(medea_visit_writer *self)
{
    const medea_recorded_process *process = self->definitions->process;
    const medea_thread_usage usage = medea_samples_usage(process, self->thread);
    self->attributes = OTF2_AttributeList_New();
    self->last_context = OTF2_UNDEFINED_CALLING_CONTEXT;
    self->period_ns = self->thread->samples ? self->thread->samples->period_ns : 0;
    self->owes_reading = usage.is_known && usage.used[MEDEA_USED_READY_NS] != UINT64_MAX;
    medea_timeline_read(&self->timeline, self->thread, process->host->ns_per_tick);
}

void medea_visits_end(medea_visit_writer *self)
{
    if (self->owes_reading && *self->time_ns > 0)
        write_reading(self);
    OTF2_AttributeList_Delete(self->attributes);
    medea_timeline_release(&self->timeline);
    free(self->open);
}

static void define_usage(medea_definitions *definitions, const medea_recorded_process *process,
                         const medea_recorded_thread *thread)
{
    medea_usage_fact facts[MEDEA_USAGE_FACTS];
    const size_t count = medea_samples_facts(process, thread, facts);
    for (const medea_usage_fact *fact = facts; fact < facts + count; fact++) {
        char *name = medea_text("MEDEA::%s", fact->name);
        const OTF2_StringRef name_string = medea_define_string(definitions, name);
        const OTF2_Type type = fact->text       ? OTF2_TYPE_STRING
                               : fact->is_count ? OTF2_TYPE_UINT64
                                                : OTF2_TYPE_DOUBLE;
        OTF2_AttributeValue value = {.float64 = fact->value};
        if (fact->text)
            value.stringRef = medea_define_string(definitions, fact->text);
        else if (fact->is_count)
            value.uint64 = (uint64_t)fact->value;
        OTF2_GlobalDefWriter_WriteLocationProperty(definitions->writer, thread->location,
                                                   name_string, type, value);
        free(name);
    }
}

void medea_visits_define(medea_definitions *definitions)
{
    const medea_recording *recording = definitions->recording;
    const uint64_t period_ns = medea_samples_period_ns(recording);
    if (has_contexts())
        OTF2_GlobalDefWriter_WriteInterruptGenerator(
            definitions->writer, TIMER, medea_define_string(definitions, "CPU time"),
            OTF2_INTERRUPT_GENERATOR_MODE_TIME, OTF2_BASE_DECIMAL, -9,
            period_ns ? period_ns : 1000000000 / medea_sampling_asked.hz);
    for (size_t i = 0; i < recording->process_count; i++)
        for (size_t j = 0; j < recording->processes[i].thread_count; j++)
            define_usage(definitions, &recording->processes[i],
                         &recording->processes[i].threads[j]);
}
