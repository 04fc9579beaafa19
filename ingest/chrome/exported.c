/* Reads a trace that `export` wrote. */
#include "ingest/chrome/exported.h"
#include "base/number.h"
#include "ingest/chrome/trace.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

const medea_chrome_instant medea_chrome_instants[MEDEA_EVENT_KIND_COUNT] = {
    [MEDEA_EVENT_SEND] = {"send", {"communicator", "to", "tag", "bytes", NULL, "request"}},
    [MEDEA_EVENT_SEND_COMPLETE] = {"send complete", {[5] = "request"}},
    [MEDEA_EVENT_RECEIVE_POST] = {"receive posted", {[5] = "request"}},
    [MEDEA_EVENT_RECEIVE] = {"receive", {"communicator", "from", "tag", "bytes", NULL, "request"}},
    [MEDEA_EVENT_CANCEL] = {"cancel", {[5] = "request"}},
    [MEDEA_EVENT_COLLECTIVE_POST] = {"collective posted", {[5] = "request"}},
    [MEDEA_EVENT_COLLECTIVE] = {"collective",
                                {"communicator", "root", NULL, "sent", "received", "request"}},
    [MEDEA_EVENT_PROBE] = {"probe", {"communicator", "from", "tag"}},
    [MEDEA_EVENT_TEST] = {"test", {[5] = "request"}},
    [MEDEA_EVENT_NEIGHBOUR] = {"neighbour", {"communicator", "from"}},
    [MEDEA_EVENT_WINDOW_SYNC] = {"window sync", {"window", "with"}},
    [MEDEA_EVENT_WINDOW_LOCK] = {"window lock", {"window", "target", "exclusive"}},
    [MEDEA_EVENT_WINDOW_UNLOCK] = {"window unlock", {"window", "target"}},
    [MEDEA_EVENT_WINDOW_ACCESS] = {"window access", {"window", "target", NULL, "sent", "received"}},
    [MEDEA_EVENT_FORK] = {"fork", {"threads"}},
    [MEDEA_EVENT_JOIN] = {"join", {NULL}},
    [MEDEA_EVENT_TEAM_BEGIN] = {"team begin", {"team"}},
    [MEDEA_EVENT_TEAM_END] = {"team end", {"team"}},
    [MEDEA_EVENT_LOCK_ACQUIRE] = {"lock acquired", {"lock", [5] = "sequence"}},
    [MEDEA_EVENT_LOCK_RELEASE] = {"lock released", {"lock", [5] = "sequence"}},
    [MEDEA_EVENT_TASK_CREATE] = {"task created", {"team", [5] = "task"}},
    [MEDEA_EVENT_TASK_SWITCH] = {"task switch", {"team", [5] = "task"}},
    [MEDEA_EVENT_TASK_END] = {"task end", {"team", [5] = "task"}},
    [MEDEA_EVENT_TASK_DEPEND] = {"task depends", {[2] = "written", [5] = "address"}},
    [MEDEA_EVENT_DOACROSS] = {"doacross", {[2] = "posted", [5] = "iteration"}},
    [MEDEA_EVENT_THREAD_CREATE] = {"thread created", {"group", [5] = "sequence"}},
    [MEDEA_EVENT_THREAD_BEGIN] = {"thread begin", {"group", [5] = "sequence"}},
    [MEDEA_EVENT_THREAD_END] = {"thread end", {"group", [5] = "sequence"}},
    [MEDEA_EVENT_THREAD_WAIT] = {"thread joined", {"group", [5] = "sequence"}},
    [MEDEA_EVENT_IO] = {"io", {[3] = "written", "read"}},
    [MEDEA_EVENT_ITERATION] = {"iteration", {[5] = "number"}},
    [MEDEA_EVENT_PAUSE] = {"pause", {NULL}},
    [MEDEA_EVENT_RESUME] = {"resume", {NULL}},
    [MEDEA_EVENT_LAUNCH] = {"launch", {[5] = "call"}},
    [MEDEA_EVENT_ACTIVITY] = {"activity", {"communicator", NULL, "members", "bytes", NULL, "call"}},
    [MEDEA_EVENT_DEVICE_WAIT] = {"device wait", {"device", "awaited", [5] = "call"}},
    [MEDEA_EVENT_STREAM_WAIT] = {"stream wait", {"device", "awaited", "stream", [5] = "call"}}};

static uint64_t number(const chrome_event *event, const char *name, uint64_t otherwise)
{
    const char *text = medea_chrome_argument(event, name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

static uint64_t tid_of(const chrome_event *event)
{
    return strtoull(chrome_text(event, CHROME_THREAD), NULL, 10);
}

static const char *add_location(chrome_trace *trace, const chrome_event *event)
{
    medea_run *run = trace->run;
    const uint64_t process = number(event, "process", 0), thread = number(event, "thread", 0);
    const uint64_t kind = number(event, "kind", 0), state = number(event, "state", 0);
    const medea_stream_place stream = {(uint32_t)number(event, "device_id", 0),
                                       (uint32_t)number(event, "device", 0),
                                       (uint32_t)number(event, "stream", 0)};
    if (stream.device_id >= CHROME_MOST_PROCESSES || process >= CHROME_MOST_PROCESSES ||
        thread >= CHROME_MOST_PROCESSES || kind > MEDEA_LOCATION_SENSOR ||
        state > MEDEA_LOCATION_MISSING)
        return "it does not describe a thread";
    run->pool.failed |=
        !medea_map_insert(&trace->exported_threads, tid_of(event), run->location_count);
    medea_trace_add_location(run, &trace->words,
                             (medea_location){.name = chrome_text(event, CHROME_LABEL),
                                              .host = medea_chrome_argument(event, "host"),
                                              .process = (uint32_t)process,
                                              .thread = (uint32_t)thread,
                                              .kind = (medea_location_kind)kind,
                                              .state = (medea_location_state)state,
                                              .stream = stream});
    return NULL;
}

static const char *add_communicator(medea_run *run, const chrome_event *event)
{
    const char *list = medea_chrome_argument(event, "members");
    const uint64_t kind = number(event, "kind", 0), split = number(event, "first_group", 0);
    uint32_t *members = medea_pool_take(&run->pool, list ? strlen(list) : 0, sizeof *members);
    const size_t limit = kind == MEDEA_COMMUNICATOR_TEAM ? run->location_count : run->process_count;
    size_t count = 0;
    for (char *end; list && members; list = end) {
        const uint64_t member = strtoull(list, &end, 10);
        if (end == list)
            break;
        if (member >= limit)
            return "a member of it is not defined";
        members[count++] = (uint32_t)member;
    }
    if (kind > MEDEA_COMMUNICATOR_TEAM || split > count)
        return "it does not describe a communicator";
    medea_run_add_communicator(run, &(medea_communicator){chrome_text(event, CHROME_LABEL),
                                                          (medea_communicator_kind)kind, members,
                                                          count, split});
    return NULL;
}

static const char *define(chrome_trace *trace, const chrome_event *event)
{
    medea_run *run = trace->run;
    const char *what = chrome_text(event, CHROME_NAME), *name = chrome_text(event, CHROME_LABEL);
    const uint32_t line = (uint32_t)number(event, "line", 0);
    if (strcmp(what, "thread_name") == 0 && medea_chrome_argument(event, "process"))
        return add_location(trace, event);
    if (strcmp(what, "medea_communicator") == 0)
        return add_communicator(run, event);
    if (strcmp(what, "medea_region") == 0)
        medea_run_add_region(run, &(medea_region){name, medea_chrome_argument(event, "paradigm"),
                                                  medea_chrome_argument(event, "role"),
                                                  medea_chrome_argument(event, "file"), line});
    else if (strcmp(what, "medea_site") == 0)
        medea_run_add_site(run, &(medea_site){medea_chrome_argument(event, "function"),
                                              medea_chrome_argument(event, "file"), line});
    else if (strcmp(what, "medea_metric") == 0)
        medea_run_add_metric(
            run, &(medea_metric){name, medea_chrome_argument(event, "unit"),
                                 MEDEA_MIN(number(event, "kind", 0), MEDEA_METRIC_MINIMUM)});
    else if (strcmp(what, "medea_parameter") == 0 && medea_chrome_argument(event, "value"))
        medea_run_set(run, &run->parameters, name, medea_chrome_argument(event, "value"));
    else if (strcmp(what, "medea_warning") == 0 && medea_chrome_argument(event, "message"))
        medea_run_repair(run, name, MEDEA_MAX(number(event, "count", 1) % UINT32_MAX, 1), "%s",
                         medea_chrome_argument(event, "message"));
    return NULL;
}

static bool restore_instant(const chrome_event *event, medea_event *out)
{
    const char *name = chrome_text(event, CHROME_NAME);
    for (size_t kind = 0; kind < MEDEA_EVENT_KIND_COUNT; kind++) {
        const medea_chrome_instant *instant = &medea_chrome_instants[kind];
        if (!instant->name || strcmp(instant->name, name) != 0)
            continue;
        uint64_t values[MEDEA_CHROME_FIELDS];
        for (size_t i = 0; i < MEDEA_CHROME_FIELDS; i++)
            values[i] = instant->fields[i] ? number(event, instant->fields[i], UINT64_MAX) : 0;
        *out = (medea_event){.kind = (uint8_t)kind,
                             .operation = (uint8_t)number(event, "operation", 0),
                             .communicator = (uint32_t)values[0],
                             .peer = (uint32_t)values[1],
                             .tag = (uint32_t)values[2],
                             .bytes = values[3],
                             .bytes_received = values[4],
                             .request = values[5]};
        return true;
    }
    return false;
}

static bool restore_event(medea_run *run, const chrome_event *event, char phase, medea_event *out)
{
    const char *name = chrome_text(event, CHROME_NAME),
               *value = medea_chrome_argument(event, "value");
    if (phase == 'B') {
        *out = (medea_event){.kind = MEDEA_EVENT_ENTER,
                             .region = medea_run_add_region(run, &(medea_region){.name = name}),
                             .site = (uint32_t)number(event, "site", 0)};
    } else if (phase == 'E') {
        *out = (medea_event){.kind = MEDEA_EVENT_LEAVE,
                             .region = MEDEA_NONE,
                             .extra_visits = (int64_t)(number(event, "visits", 1) % INT64_MAX) - 1};
    } else if (phase == 'C') {
        *out = (medea_event){
            .kind = MEDEA_EVENT_COUNTER,
            .metric = medea_trace_add_counter(run, (medea_metric){name, "", MEDEA_METRIC_LEVEL})};
        return value && medea_parse_real(value, strlen(value), &out->value);
    }
    return phase != 'i' || restore_instant(event, out);
}

const char *medea_chrome_restore(chrome_trace *trace, const chrome_event *event)
{
    const char phase = *chrome_text(event, CHROME_PHASE);
    if (phase == 'M')
        return define(trace, event);
    if (phase == 's' || phase == 'f' ||
        !strcmp(chrome_text(event, CHROME_CATEGORY), MEDEA_CHROME_WAIT))
        return NULL;
    const uint64_t *location = medea_map_find(&trace->exported_threads, tid_of(event));
    medea_event restored;
    if (!location || !phase || !strchr("BECi", phase) ||
        !restore_event(trace->run, event, phase, &restored))
        return "it is not as `export` writes it";
    if (!medea_chrome_time(event, CHROME_TIME, &restored.time_ns))
        return "its ts is not a time in microseconds";
    medea_timeline_add(&trace->samples, (uint32_t)*location, restored);
    return NULL;
}

medea_status medea_chrome_deliver_restored(chrome_trace *trace, const char *name, medea_sink *sink,
                                           medea_error *err)
{
    const medea_run *run = trace->run;
    if (run->location_count == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "%s names no threads", name);
    medea_status status = MEDEA_OK;
    for (uint32_t i = 0; i < run->location_count && status == MEDEA_OK; i++)
        status = medea_timeline_deliver(&trace->samples, i, NULL, NULL, sink, i, err);
    return status == MEDEA_OK ? sink->end_run(sink, err) : status;
}
