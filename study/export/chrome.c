/* A trace as Chrome trace-event JSON, an event a line. See ingest/chrome/exported.h. */
#include "analysis/components/components.h"
#include "base/json_writer.h"
#include "ingest/chrome/exported.h"
#include "study/export.h"
#include "trace/inquiry.h"
#include "trace/patterns/engine.h"
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

typedef struct {
    const medea_run *run;
    FILE *stream;
    medea_pool pool;
    const char **regions, **metrics; /* their names, quoted */
    uint64_t flow_count, wait_count;
} writer;

/* A JSON string, or null. */
static const char *quoted(writer *self, const char *text)
{
    if (!text)
        return "null";
    medea_text json = {0};
    medea_json_add_string(&json, text);
    return medea_text_keep(&json, &self->pool);
}

/* Viewers give a meaning to pid 0, and to a tid that is a pid. Each location has two tids. */
static uint64_t tid_of(const writer *self, uint32_t location)
{
    return self->run->process_count + 1 + 2 * (uint64_t)location;
}

static uint32_t pid_of(const writer *self, uint32_t location)
{
    return self->run->locations[location].process + 1;
}

/* Opens an event's object. The run's times are not negative. */
static void begin(writer *self, char phase, uint32_t location, bool is_wait, int64_t time_ns)
{
    fprintf(self->stream,
            ",\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%" PRIu64 ",\"ts\":%" PRId64 ".%03d", phase,
            pid_of(self, location), tid_of(self, location) + is_wait, time_ns / 1000,
            (int)(time_ns % 1000));
}

MEDEA_PRINTF(5)
static void put_metadata(writer *self, const char *what, uint32_t location, bool is_wait,
                         const char *format, ...)
{
    fprintf(self->stream,
            ",\n{\"ph\":\"M\",\"pid\":%u,\"tid\":%" PRIu64 ",\"name\":\"%s\",\"args\":{",
            pid_of(self, location), tid_of(self, location) + is_wait, what);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(self->stream, format, arguments);
    va_end(arguments);
    fputs("}}", self->stream);
}

static void put_locations(writer *self)
{
    for (uint32_t i = 0; i < self->run->location_count; i++) {
        const medea_location *at = &self->run->locations[i];
        if (at->thread == 0) {
            put_metadata(self, "process_name", i, false, "\"name\":\"rank %u\"", at->process);
            put_metadata(self, "process_sort_index", i, false, "\"sort_index\":%u", at->process);
        }
        put_metadata(
            self, "thread_name", i, false,
            "\"name\":%s,\"process\":%u,\"thread\":%u,\"kind\":%d,\"state\":%d,\"host\":%s,"
            "\"device_id\":%u,\"device\":%u,\"stream\":%u",
            quoted(self, at->name), at->process, at->thread, (int)at->kind, (int)at->state,
            quoted(self, at->host), at->stream.device_id, at->stream.device, at->stream.number);
    }
}

static void put_communicator(writer *self, const medea_communicator *communicator)
{
    medea_text members = {0};
    for (size_t i = 0; i < communicator->member_count; i++)
        medea_text_format(&members, "%s%u", i ? " " : "", communicator->members[i]);
    put_metadata(self, "medea_communicator", 0, false,
                 "\"name\":%s,\"kind\":%d,\"first_group\":%zu,\"members\":\"%s\"",
                 quoted(self, communicator->name), (int)communicator->kind,
                 communicator->first_group_size, medea_text_string(&members));
    self->pool.failed |= members.failed;
    medea_text_release(&members);
}

static void put_definitions(writer *self)
{
    const medea_run *run = self->run;
    put_locations(self);
    for (size_t i = 0; i < run->region_count; i++) {
        const medea_region *region = &run->regions[i];
        put_metadata(self, "medea_region", 0, false,
                     "\"name\":%s,\"paradigm\":%s,\"role\":%s,\"file\":%s,\"line\":%u",
                     self->regions[i] = quoted(self, region->name), quoted(self, region->paradigm),
                     quoted(self, region->role), quoted(self, region->file), region->line);
    }
    for (size_t i = 1; i < run->site_count; i++)
        put_metadata(self, "medea_site", 0, false, "\"function\":%s,\"file\":%s,\"line\":%u",
                     quoted(self, run->sites[i].function), quoted(self, run->sites[i].file),
                     run->sites[i].line);
    for (size_t i = 0; i < run->communicator_count; i++)
        put_communicator(self, &run->communicators[i]);
    for (size_t i = 0; i < run->metric_count; i++) {
        const medea_metric *metric = &run->metrics[i];
        self->metrics[i] = quoted(self, metric->name);
        if (strcmp(metric->name, "time") != 0 && strcmp(metric->name, "visits") != 0)
            put_metadata(self, "medea_metric", 0, false, "\"name\":%s,\"unit\":%s,\"kind\":%d",
                         self->metrics[i], quoted(self, metric->unit), (int)metric->kind);
    }
    for (size_t i = 0; i < run->parameters.count; i++)
        put_metadata(self, "medea_parameter", 0, false, "\"name\":%s,\"value\":%s",
                     quoted(self, run->parameters.items[i].name),
                     quoted(self, run->parameters.items[i].value));
    for (size_t i = 0; i < run->repair_count; i++)
        put_metadata(self, "medea_warning", 0, false,
                     "\"name\":%s,\"message\":%s,\"count\":%" PRIu64,
                     quoted(self, run->repairs[i].kind), quoted(self, run->repairs[i].message),
                     run->repairs[i].count);
}

static void put_instant(writer *self, uint32_t location, const medea_event *event)
{
    const medea_chrome_instant *instant = &medea_chrome_instants[event->kind];
    const uint64_t values[MEDEA_CHROME_FIELDS] = {
        event->communicator, event->peer,           event->tag,
        event->bytes,        event->bytes_received, event->request};
    begin(self, 'i', location, false, event->time_ns);
    fprintf(self->stream, ",\"s\":\"t\",\"name\":\"%s\",\"args\":{", instant->name);
    const char *comma = "";
    for (size_t i = 0; i < MEDEA_CHROME_FIELDS; i++) {
        if (instant->fields[i] && values[i] != (i < 3 ? MEDEA_NONE : UINT64_MAX)) {
            fprintf(self->stream, "%s\"%s\":%" PRIu64, comma, instant->fields[i], values[i]);
            comma = ",";
        }
    }
    if (event->kind == MEDEA_EVENT_COLLECTIVE)
        fprintf(self->stream, "%s\"operation\":%u", comma, event->operation);
    fputs_unlocked("}}", self->stream);
}

static void put_event(writer *self, uint32_t location, const medea_event *event)
{
    if (event->kind == MEDEA_EVENT_ENTER || event->kind == MEDEA_EVENT_LEAVE) {
        const bool enters = event->kind == MEDEA_EVENT_ENTER;
        begin(self, enters ? 'B' : 'E', location, false, event->time_ns);
        fputs_unlocked(",\"name\":", self->stream);
        fputs_unlocked(self->regions[event->region], self->stream);
        if (enters && event->site)
            fprintf(self->stream, ",\"args\":{\"site\":%u}", event->site);
        else if (!enters && event->extra_visits)
            fprintf(self->stream, ",\"args\":{\"visits\":%" PRIu64 "}",
                    (uint64_t)event->extra_visits + 1);
        fputc_unlocked('}', self->stream);
    } else if (event->kind != MEDEA_EVENT_COUNTER) {
        put_instant(self, location, event);
    } else if (isfinite(event->value)) {
        begin(self, 'C', location, false, event->time_ns);
        fprintf(self->stream, ",\"name\":%s,\"id\":\"%u\",\"args\":{\"value\":%s}}",
                self->metrics[event->metric], self->run->locations[location].thread,
                medea_real_text(event->value).text);
    }
}

static medea_status put_events(writer *self, medea_store *store, uint32_t location,
                               medea_error *err)
{
    medea_walk walk;
    medea_walk_open(&walk, store, self->run, location);
    for (const medea_event *event;
         !ferror_unlocked(self->stream) && (event = medea_walk_next(&walk));)
        put_event(self, location, event);
    return medea_walk_close(&walk, err);
}

/* An arrow's end belongs to the span around it, so it must lie before its call is left. */
static int64_t within(const medea_block_call *call, int64_t time_ns)
{
    return call ? MEDEA_MAX(call->enter_ns, MEDEA_MIN(time_ns, call->leave_ns - 1)) : time_ns;
}

static void put_flows(writer *self, const medea_blocks *blocks, uint32_t location)
{
    static const char rest[] = ",\"cat\":\"message\",\"name\":\"message\",\"id\":";
    const medea_location_blocks *at = &blocks->locations[location];
    for (const medea_message_end *send = at->sends; send && send < at->sends + at->send_count;
         send++) {
        if (send->partner.index == MEDEA_NONE)
            continue;
        const medea_message_end *receive = medea_blocks_at(blocks, receives, send->partner);
        const medea_block_call *call =
            medea_blocks_call(blocks, receive->end_location, receive->end_call);
        if (!medea_span_holds(medea_window_at(blocks->window, location), send->time_ns) ||
            !medea_span_holds(medea_window_at(blocks->window, receive->end_location),
                              receive->time_ns))
            continue;
        begin(self, 's', location, false,
              within(medea_blocks_call(blocks, location, send->start_call), send->time_ns));
        fprintf(self->stream, "%s%" PRIu64 "}", rest, ++self->flow_count);
        begin(self, 'f', receive->end_location, false, within(call, receive->time_ns));
        fprintf(self->stream, "%s%" PRIu64 ",\"bp\":\"e\"}", rest, self->flow_count);
    }
}

static void put_waits(writer *self, const medea_catalogue *catalogue,
                      const medea_location_waits *found, uint32_t location)
{
    if (found->wait_count > 0)
        put_metadata(self, "thread_name", location, true, "\"name\":%s",
                     quoted(self, medea_pool_format(&self->pool, "%s waits",
                                                    self->run->locations[location].name)));
    for (size_t i = 0; i < found->wait_count; i++) {
        const medea_wait *wait = &found->waits[i];
        const medea_span part = medea_span_common(medea_window_at(self->run->window, location),
                                                  (medea_span){wait->start_ns, wait->end_ns});
        const int64_t length_ns = part.end_ns - part.start_ns;
        if (length_ns == 0)
            continue;
        self->wait_count++;
        begin(self, 'X', location, true, part.start_ns);
        fprintf(self->stream,
                ",\"dur\":%" PRId64 ".%03d,\"cat\":\"" MEDEA_CHROME_WAIT "\",\"name\":\"%s\"",
                length_ns / 1000, (int)(length_ns % 1000), catalogue->patterns[wait->pattern].name);
        if (wait->cause_location != MEDEA_NONE)
            fprintf(self->stream, ",\"args\":{\"waits_for_rank\":%u,\"waits_for_thread\":%u}",
                    self->run->locations[wait->cause_location].process,
                    self->run->locations[wait->cause_location].thread);
        fputc_unlocked('}', self->stream);
    }
}

static medea_status put_findings(writer *self, medea_store *store, medea_error *err)
{
    medea_inquiry inquiry = {.store = store, .run = self->run};
    const medea_status status = medea_inquire(&inquiry, MEDEA_PART_WAITS, err);
    for (uint32_t i = 0; status == MEDEA_OK && i < inquiry.found.location_count; i++) {
        put_flows(self, inquiry.blocks, i);
        put_waits(self, &inquiry.catalogue, &inquiry.found.locations[i], i);
    }
    medea_inquiry_release(&inquiry);
    return status;
}

medea_status medea_export_chrome(const medea_stored_run *stored, FILE *stream, medea_result *result,
                                 medea_error *err)
{
    const medea_run *run = stored->run;
    if (strcmp(stored->kind, "trace") != 0 || run->location_count == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "%s is %s, and only a trace has a timeline",
                          run->name, medea_kind_phrase(stored->kind));
    writer self = {.run = run, .stream = stream};
    self.regions = medea_pool_take(&self.pool, run->region_count, sizeof *self.regions);
    self.metrics = medea_pool_take(&self.pool, run->metric_count, sizeof *self.metrics);
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
          "{\"ph\":\"M\",\"pid\":1,\"name\":\"" MEDEA_CHROME_MARK "\",\"args\":{\"version\":1}}",
          stream);
    if (!self.pool.failed)
        put_definitions(&self);
    medea_status status = self.pool.failed ? medea_fail_memory(err) : MEDEA_OK;
    uint64_t event_count = 0;
    for (uint32_t i = 0; i < run->location_count && status == MEDEA_OK; i++) {
        status = put_events(&self, stored->store, i, err);
        event_count += run->locations[i].event_count;
    }
    if (status == MEDEA_OK)
        status = put_findings(&self, stored->store, err);
    if (status == MEDEA_OK && self.pool.failed)
        status = medea_fail_memory(err);
    if (status == MEDEA_OK)
        fputs("\n]}\n", stream);
    medea_result_value(result, "events", medea_integer(event_count), MEDEA_UNIT_NONE);
    medea_result_value(result, "messages", medea_integer(self.flow_count), MEDEA_UNIT_NONE);
    medea_result_value(result, "waits", medea_integer(self.wait_count), MEDEA_UNIT_NONE);
    medea_pool_release(&self.pool);
    return status;
}
