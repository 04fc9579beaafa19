/* Paraver traces: after the header, a record a line, made of numbers between colons. With OBJECT
 * for CPU:APPLICATION:TASK:THREAD, they are
 *
 *     1:OBJECT:BEGIN:END:STATE
 *     2:OBJECT:TIME:TYPE:VALUE[:TYPE:VALUE]...
 *     3:OBJECT:LOGICAL_SEND:PHYSICAL_SEND:OBJECT:LOGICAL_RECEIVE:PHYSICAL_RECEIVE:SIZE:TAG
 *     c:APPLICATION:ID:COUNT:TASK...
 */
#include "base/text.h"
#include "ingest/field.h"
#include "ingest/format.h"
#include "ingest/mpi_calls.h"
#include "ingest/paraver/trace.h"
#include <stdlib.h>
#include <strings.h>

typedef struct {
    paraver_trace trace;
    int64_t *numbers; /* of the line, after its kind */
    size_t count, capacity;
} paraver_reader;

/* Addresses use all 64 bits, and wrap. */
static medea_status split(paraver_reader *reader, const char *cursor, medea_error *err)
{
    for (reader->count = 0; *cursor == ':';) {
        const bool is_negative = *++cursor == '-';
        const char *start = cursor += is_negative;
        uint64_t number = 0;
        while (medea_is_digit(*cursor))
            number = number * 10 + (uint64_t)(*cursor++ - '0');
        if (cursor == start || cursor - start > 20) {
            cursor = ":";
            reader->count++;
            break;
        }
        if (!medea_reserve(reader->numbers, reader->capacity, reader->count + 1))
            return medea_fail_memory(err);
        reader->numbers[reader->count++] = (int64_t)(is_negative ? -number : number);
    }
    if (*cursor && cursor[strspn(cursor, " \t\r")])
        return medea_fail(err, MEDEA_ERR_DATA, "field %zu is not a whole number",
                          reader->count + 1);
    return MEDEA_OK;
}

static const paraver_application *application_at(const paraver_trace *trace, int64_t number)
{
    return number >= 1 && number <= (int64_t)trace->application_count
               ? &trace->applications[number - 1]
               : NULL;
}

/* Reads an OBJECT and the `time_count` times after it, which become nanoseconds. */
static medea_status take_place(paraver_trace *trace, int64_t *fields, size_t time_count,
                               paraver_thread **out, medea_error *err)
{
    const paraver_application *application = application_at(trace, fields[1]);
    const paraver_process *process =
        application && fields[2] >= 1 && fields[2] <= application->process_count
            ? &trace->processes[application->first_process + fields[2] - 1]
            : NULL;
    if (!process || fields[3] < 1 || fields[3] > process->thread_count)
        return medea_fail(err, MEDEA_ERR_DATA, "the header lists no thread %lld.%lld.%lld",
                          (long long)fields[1], (long long)fields[2], (long long)fields[3]);
    *out = &trace->threads[process->first_thread + fields[3] - 1];
    for (int64_t *time = fields + 4; time < fields + 4 + time_count; time++)
        if (*time < 0 || __builtin_mul_overflow(*time, trace->unit_ns, time))
            return medea_fail(err, MEDEA_ERR_DATA, "a time is negative or too large");
    return MEDEA_OK;
}

static medea_status wrong_width(const paraver_reader *reader, const char *record,
                                const char *expected, medea_error *err)
{
    return medea_fail(err, MEDEA_ERR_DATA, "%s record has %s fields, not %zu", record, expected,
                      reader->count + 1);
}

static medea_status read_state(paraver_reader *reader, medea_error *err)
{
    int64_t *fields = reader->numbers;
    paraver_thread *thread;
    if (reader->count != 7)
        return wrong_width(reader, "a state", "8", err);
    const medea_status status = take_place(&reader->trace, fields, 2, &thread, err);
    if (status != MEDEA_OK)
        return status;
    if (fields[5] < fields[4])
        return medea_fail(err, MEDEA_ERR_DATA, "the state ends before it begins");
    reader->trace.last_state_ns = MEDEA_MAX(reader->trace.last_state_ns, fields[5]);
    medea_paraver_state(&reader->trace, thread, fields[4], fields[5], fields[6]);
    return MEDEA_OK;
}

static medea_status read_events(paraver_reader *reader, medea_error *err)
{
    paraver_trace *trace = &reader->trace;
    int64_t *fields = reader->numbers;
    paraver_thread *thread;
    if (reader->count < 7 || reader->count % 2 == 0)
        return wrong_width(reader, "an event", "8, 10, 12...", err);
    const medea_status status = take_place(trace, fields, 1, &thread, err);
    if (status != MEDEA_OK)
        return status;
    if (fields[4] < thread->recorded_ns)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "the event is earlier than the thread's last; sort the records by time");
    trace->last_ns = MEDEA_MAX(trace->last_ns, thread->recorded_ns = fields[4]);
    medea_paraver_advance(trace, thread, MEDEA_MAX(fields[4], thread->now_ns));
    for (size_t i = 5; i < reader->count; i += 2)
        if (fields[i] >= 0 && fields[i] < MEDEA_NONE)
            medea_paraver_event(trace, thread, (uint32_t)fields[i], fields[i + 1]);
    return MEDEA_OK;
}

static medea_status read_message(paraver_reader *reader, medea_error *err)
{
    int64_t *fields = reader->numbers;
    paraver_thread *sender = NULL, *receiver = NULL;
    if (reader->count != 14)
        return wrong_width(reader, "a communication", "15", err);
    medea_status status = take_place(&reader->trace, fields, 2, &sender, err);
    if (status == MEDEA_OK)
        status = take_place(&reader->trace, fields + 6, 2, &receiver, err);
    /* Launches and copies are drawn as messages too. */
    if (status == MEDEA_OK && !sender->is_stream && !receiver->is_stream)
        medea_paraver_message(
            &reader->trace,
            &(paraver_message){sender, receiver, fields[4], fields[10], fields[11],
                               fields[12] < 0 ? MEDEA_UNKNOWN_BYTES : (uint64_t)fields[12],
                               (uint32_t)fields[13]});
    return status;
}

static medea_status read_communicator(paraver_reader *reader, medea_error *err)
{
    const int64_t *fields = reader->numbers;
    if (reader->count < 3 || fields[2] != (int64_t)reader->count - 3)
        return medea_fail(err, MEDEA_ERR_DATA, "the communicator lists too few or too many tasks");
    const paraver_application *application = application_at(&reader->trace, fields[0]);
    if (!application)
        return medea_fail(err, MEDEA_ERR_DATA, "the header lists no application %lld",
                          (long long)fields[0]);
    const size_t count = reader->count - 3;
    uint32_t *members = medea_pool_take(&reader->trace.run->pool, count, sizeof *members);
    for (size_t i = 0; members && i < count; i++) {
        if (fields[3 + i] < 1 || fields[3 + i] > application->process_count)
            return medea_fail(err, MEDEA_ERR_DATA, "the header lists no task %lld",
                              (long long)fields[3 + i]);
        members[i] = application->first_process + (uint32_t)fields[3 + i] - 1;
    }
    if (members)
        medea_paraver_communicator(&reader->trace, (uint32_t)fields[0] - 1, (uint32_t)fields[1],
                                   members, count);
    return MEDEA_OK;
}

/* The rows tell which threads are streams, and that decides what their events mean. */
static medea_status read_header(paraver_trace *trace, const char *line, medea_error *err)
{
    medea_status status = medea_paraver_header(trace, line, err);
    if (status == MEDEA_OK)
        status = medea_paraver_read_rows(trace, err);
    medea_paraver_find_streams(trace);
    return status;
}

static medea_status read_line(void *context, char *line, medea_error *err)
{
    paraver_reader *reader = context;
    paraver_trace *trace = &reader->trace;
    if (trace->thread_count == 0)
        return read_header(trace, line, err);
    if (*line == '#' || *line == 'i' || *line == 'I')
        return MEDEA_OK;
    /* A number may have lost digits, unless this is the record that ends the program. */
    if (!trace->input->line_ended && trace->open_applications > 0 && !strstr(line, ":40000001:0"))
        return medea_fail(err, MEDEA_ERR_DATA, "the record is cut off");
    if (!strchr("1234cC", *line) || line[1] != ':')
        return medea_fail(err, MEDEA_ERR_DATA, "a record begins with 1:, 2:, 3: or c:");
    const medea_status status = split(reader, line + 1, err);
    if (status != MEDEA_OK)
        return status;
    if (*line == '4') {
        medea_run_repair(trace->run, "unknown_record", 1,
                         "line %zu: skipped a record of a global operation, an obsolete kind",
                         trace->input->line_number);
        return MEDEA_OK;
    }
    return *line == '1'   ? read_state(reader, err)
           : *line == '2' ? read_events(reader, err)
           : *line == '3' ? read_message(reader, err)
                          : read_communicator(reader, err);
}

typedef struct {
    paraver_trace *trace;
    bool uses_states;
    uint32_t region; /* last entered, unless left */
} delivery;

static bool keep_visit(delivery *self, medea_event *event)
{
    if ((event->operation == PARAVER_FROM_STATE) != self->uses_states)
        return false;
    if (self->uses_states)
        *event =
            (medea_event){.time_ns = event->time_ns,
                          .kind = event->kind,
                          .region = medea_paraver_state_region(self->trace, (int64_t)event->bytes)};
    self->region = event->kind == MEDEA_EVENT_ENTER ? event->region : MEDEA_NONE;
    return event->region != MEDEA_NONE;
}

/* Which call completes such a send is not recorded. */
static bool returns_at_once(const delivery *self)
{
    const char *name =
        self->region == MEDEA_NONE ? "" : self->trace->run->regions[self->region].name;
    return medea_starts_with(name, "MPI_I") || medea_starts_with(name, "MPI_Start") ||
           medea_starts_with(name, "Immediate");
}

static bool complete_event(void *context, medea_event *event)
{
    delivery *self = context;
    const paraver_trace *trace = self->trace;
    if (event->kind == MEDEA_EVENT_ENTER || event->kind == MEDEA_EVENT_LEAVE)
        return keep_visit(self, event);
    if (event->kind == MEDEA_EVENT_SEND && !returns_at_once(self)) {
        event->request = MEDEA_NO_REQUEST;
    } else if (event->kind == MEDEA_EVENT_COLLECTIVE) {
        const uint64_t *root =
            medea_map_find(&trace->roots, medea_pair_key(event->communicator, event->tag));
        event->peer = root && medea_mpi_is_rooted(event->operation) ? (uint32_t)*root : MEDEA_NONE;
        event->tag = 0;
    } else if (event->kind == MEDEA_EVENT_TEAM_BEGIN || event->kind == MEDEA_EVENT_TEAM_END) {
        event->communicator = trace->teams[event->communicator];
    }
    return trace->open_applications == 0 || event->time_ns <= trace->last_ns;
}

static void finish(paraver_trace *trace)
{
    if (trace->open_applications == 0)
        trace->last_ns = MEDEA_MAX(trace->last_ns, trace->last_state_ns);
    else
        medea_run_repair(trace->run, "unfinished", 1,
                         "the trace is cut off in line %zu, before the program ends",
                         trace->input->line_number);
    for (size_t i = 0; i < trace->process_count; i++)
        medea_paraver_join(trace, &trace->processes[i], trace->last_ns);
    for (size_t i = 0; i < trace->thread_count; i++)
        medea_paraver_end_thread(trace, &trace->threads[i]);
    medea_paraver_add_locations(trace);
}

static medea_status deliver(paraver_trace *trace, medea_sink *sink, medea_error *err)
{
    delivery self = {trace,
                     !trace->has_mpi && !trace->has_devices && trace->states.count > 0 &&
                         (!trace->has_regions || trace->message_count > 0),
                     MEDEA_NONE};
    for (size_t i = 0; self.uses_states && i < trace->states.capacity; i++)
        if (trace->states.slots[i].used)
            medea_paraver_state_region(trace, (int64_t)trace->states.slots[i].key);
    finish(trace);
    if (trace->run->pool.failed)
        return medea_fail_memory(err);
    medea_status status = MEDEA_OK;
    for (uint32_t i = 0; i < trace->thread_count && status == MEDEA_OK; i++)
        status = medea_timeline_deliver(&trace->timeline, i, complete_event, &self, sink, i, err);
    return status == MEDEA_OK ? sink->end_run(sink, err) : status;
}

static void release(paraver_trace *trace)
{
    medea_map *maps[] = {
        &trace->type_ids,    &trace->value_labels, &trace->regions,       &trace->metrics,
        &trace->states,      &trace->sites,        &trace->communicators, &trace->collective_counts,
        &trace->roots,       &trace->channels,     &trace->team_ids,      &trace->lock_ids,
        &trace->lock_counts, &trace->device_types};
    for (size_t i = 0; i < MEDEA_COUNT(maps); i++)
        medea_map_release(maps[i]);
    for (size_t i = 0; i < trace->thread_count; i++) {
        free(trace->threads[i].stack);
        free(trace->threads[i].pending);
    }
    void *arrays[] = {trace->applications,  trace->processes, trace->threads,
                      (void *)trace->nodes, trace->types,     trace->channel_ends,
                      trace->teams};
    for (size_t i = 0; i < MEDEA_COUNT(arrays); i++)
        free(arrays[i]);
    medea_names_release(&trace->words);
    medea_timeline_release(&trace->timeline);
}

static medea_status read_paraver(medea_input *input, medea_sink *sink, medea_error *err)
{
    paraver_reader reader = {.trace = {.input = input}};
    paraver_trace *trace = &reader.trace;
    medea_status status = sink->begin_run(sink, NULL, &trace->run, err);
    if (status == MEDEA_OK)
        status = medea_paraver_read_labels(trace, err);
    if (status == MEDEA_OK)
        status = medea_trace_read_lines(input, trace->run, read_line, &reader, err);
    if (status == MEDEA_OK && trace->last_ns == 0 && trace->last_state_ns == 0 &&
        trace->message_count == 0)
        status = medea_fail(err, MEDEA_ERR_DATA, "%s holds no Paraver records", input->name);
    if (status == MEDEA_OK)
        status = deliver(trace, sink, err);
    release(trace);
    free(reader.numbers);
    return status;
}

static medea_match recognise(const medea_input *input)
{
    const char *head = input->head + strspn(input->head, " \t\r\n");
    return strncasecmp(head, "#Paraver", strlen("#Paraver")) == 0 ? MEDEA_MATCH_SURE
                                                                  : MEDEA_MATCH_NONE;
}

const medea_format medea_paraver_format = {
    .name = "paraver",
    .description = "Paraver trace (Extrae): a .prv with its .pcf and .row",
    .recognise = recognise,
    .read = read_paraver,
};
