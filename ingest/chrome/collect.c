/* Files each event under its process and thread. */
#include "base/number.h"
#include "ingest/chrome/exported.h"
#include "ingest/chrome/trace.h"
#include <string.h>

static void *no_memory(chrome_trace *trace)
{
    trace->run->pool.failed = true;
    return NULL;
}

static uint32_t word_of(chrome_trace *trace, const chrome_event *event, chrome_field field)
{
    return medea_names_add(&trace->words, chrome_text(event, field), event->fields[field].length);
}

chrome_process *medea_chrome_process(chrome_trace *trace, const chrome_event *event)
{
    const uint32_t word = word_of(trace, event, CHROME_PROCESS);
    const uint64_t *index = NULL;
    if (word != MEDEA_NONE &&
        medea_reserve(trace->processes, trace->process_capacity, trace->process_count + 1))
        index = medea_map_insert(&trace->process_ids, word, trace->process_count);
    if (!index)
        return no_memory(trace);
    if (*index == trace->process_count)
        trace->processes[trace->process_count++] =
            (chrome_process){.id = trace->words.strings[word], .label = ""};
    return &trace->processes[*index];
}

/* Without a tid, as in uftrace's output, an event is on the thread that has the pid's number. */
chrome_lane *medea_chrome_lane(chrome_trace *trace, const chrome_event *event,
                               chrome_lane_kind kind, uint32_t device)
{
    const chrome_process *process = medea_chrome_process(trace, event);
    const uint32_t word =
        word_of(trace, event, event->fields[CHROME_THREAD].length ? CHROME_THREAD : CHROME_PROCESS);
    if (!process || word == MEDEA_NONE ||
        !medea_reserve(trace->lanes, trace->lane_capacity, trace->lane_count + 1))
        return no_memory(trace);
    const uint32_t api = trace->files[trace->file].first_api;
    const uint32_t owner = process->is_api ? api - 1 : (uint32_t)(process - trace->processes);
    const bool is_shared = kind == CHROME_ASYNC || kind == CHROME_COUNTERS;
    const uint64_t key =
        medea_mix(medea_pair_key(owner, is_shared ? 0 : word)) + medea_pair_key(device, kind);
    const uint64_t *index = medea_map_insert(&trace->lane_ids, key, trace->lane_count);
    if (!index)
        return no_memory(trace);
    if (*index == trace->lane_count)
        trace->lanes[trace->lane_count++] =
            (chrome_lane){.file = trace->file,
                          .process = owner,
                          .thread = trace->words.strings[word],
                          .label = "",
                          .kind = kind,
                          .spans = {.is_stream = kind == CHROME_STREAM, .scope = trace->file}};
    return &trace->lanes[*index];
}

const char *medea_chrome_argument(const chrome_event *event, const char *name)
{
    const char *at = chrome_text(event, CHROME_VALUES);
    for (const char *end = at + event->fields[CHROME_VALUES].length; at < end;) {
        const char *value = at + strlen(at) + 1;
        if (strcmp(at, name) == 0)
            return value;
        at = value + strlen(value) + 1;
    }
    return NULL;
}

bool medea_chrome_time(const chrome_event *event, chrome_field field, int64_t *out)
{
    return medea_parse_scaled(chrome_text(event, field), event->fields[field].length, 3, out) &&
           *out > INT64_MIN / 2 && *out < INT64_MAX / 2;
}

static void note_time(chrome_trace *trace, int64_t time_ns)
{
    chrome_file *file = &trace->files[trace->file];
    file->first_ns = MEDEA_MIN(file->first_ns, time_ns);
    file->last_ns = MEDEA_MAX(file->last_ns, time_ns);
}

/* An operation is known by its category, scope and id. One with a global id stays in the process
 * that first names it, wherever it ends. */
static chrome_lane *async_lane(chrome_trace *trace, const chrome_event *event, uint64_t *key)
{
    *key = medea_mix(medea_pair_key(word_of(trace, event, CHROME_CATEGORY),
                                    word_of(trace, event, CHROME_SCOPE))) +
           medea_pair_key(event->is_global, word_of(trace, event, CHROME_ID));
    chrome_lane *own = medea_chrome_lane(trace, event, CHROME_ASYNC, 0);
    if (!own || !event->is_global)
        return own;
    const uint64_t *first =
        medea_map_insert(&trace->global_lanes, *key, (uint64_t)(own - trace->lanes));
    return first ? &trace->lanes[*first] : no_memory(trace);
}

static void add_mark(chrome_trace *trace, const chrome_event *event, int64_t time_ns, bool is_end,
                     bool is_async)
{
    chrome_mark mark = {time_ns, 0, CHROME_UNNAMED, trace->book.order++ & INT32_MAX, is_end};
    medea_span_kind kind = MEDEA_SPAN_RANGE;
    chrome_lane *lane =
        is_async ? async_lane(trace, event, &mark.key) : medea_chrome_place(trace, event, &kind);
    if (!lane)
        return;
    if (!medea_reserve(lane->marks, lane->mark_capacity, lane->mark_count + 1)) {
        no_memory(trace);
        return;
    }
    const char *name = chrome_text(event, CHROME_NAME);
    const size_t length = event->fields[CHROME_NAME].length;
    if (!is_end)
        mark.name = medea_span_name(&trace->book, kind, name, length);
    else if (length > 0)
        mark.name = medea_span_find_name(&trace->book, lane->spans.is_stream, name, length);
    lane->marks[lane->mark_count++] = mark;
    note_time(trace, time_ns);
}

/* clang's totals, PyTorch's span of the whole recording and medea's own marks of waits are drawn as
 * spans, but nothing ran. */
static bool is_summary(const chrome_event *event)
{
    const char *name = chrome_text(event, CHROME_NAME);
    return (event->is_summary && medea_starts_with(name, "Total ")) ||
           strcmp(chrome_text(event, CHROME_CATEGORY), MEDEA_CHROME_WAIT) == 0 ||
           (strcmp(chrome_text(event, CHROME_CATEGORY), "Trace") == 0 &&
            medea_starts_with(name, "PyTorch Profiler")) ||
           strcmp(chrome_text(event, CHROME_PROCESS), "Spans") == 0 ||
           strcmp(chrome_text(event, CHROME_PROCESS), "Traces") == 0;
}

static const char *add_span(chrome_trace *trace, const chrome_event *event, int64_t start_ns)
{
    if (is_summary(event))
        return NULL;
    /* One that had not ended when the recording did has no duration, or -1. */
    if (!event->fields[CHROME_DURATION].length ||
        !strcmp(chrome_text(event, CHROME_DURATION), "-1"))
        return "it never ended (it has no dur)";
    int64_t duration_ns;
    if (!medea_chrome_time(event, CHROME_DURATION, &duration_ns) || duration_ns < 0)
        return "its dur is not a duration";
    medea_span_kind kind;
    chrome_lane *lane = medea_chrome_place(trace, event, &kind);
    medea_raw_span *span =
        lane ? medea_span_add(&trace->book, &lane->spans, start_ns, start_ns + duration_ns) : NULL;
    if (!span)
        return NULL;
    const char *name = chrome_text(event, CHROME_NAME);
    const size_t length = event->fields[CHROME_NAME].length;
    if (kind == MEDEA_SPAN_RANGE) {
        medea_span_name_range(&trace->book, span, name, length, false);
    } else {
        span->name = medea_span_name(&trace->book, kind, name, length);
        if (kind >= MEDEA_SPAN_CALL)
            medea_chrome_describe(trace, event, kind, span);
    }
    note_time(trace, start_ns);
    note_time(trace, start_ns + duration_ns);
    return NULL;
}

static void add_samples(chrome_trace *trace, const chrome_event *event, int64_t time_ns)
{
    chrome_lane *lane = medea_chrome_lane(trace, event, CHROME_COUNTERS, 0);
    const char *series = chrome_text(event, CHROME_VALUES), *id = chrome_text(event, CHROME_ID);
    const char *name = chrome_text(event, CHROME_NAME);
    for (const char *end = series + event->fields[CHROME_VALUES].length; lane && series < end;) {
        const char *value = series + strlen(series) + 1;
        medea_event sample = {.time_ns = time_ns, .kind = MEDEA_EVENT_COUNTER};
        if (medea_parse_real(value, strlen(value), &sample.value)) {
            const bool is_plain = strcmp(series, "value") == 0 || strcmp(series, name) == 0;
            medea_text_clear(&trace->scratch);
            medea_text_format(&trace->scratch, "%s%s%s%s%s", name, *id ? " " : "", id,
                              is_plain ? "" : ".", is_plain ? "" : series);
            sample.metric = medea_trace_add_counter(
                trace->run,
                (medea_metric){medea_text_string(&trace->scratch), "", MEDEA_METRIC_LEVEL});
            medea_timeline_add(&trace->samples, (uint32_t)(lane - trace->lanes), sample);
            lane->has_samples = true;
        }
        series = value + strlen(value) + 1;
    }
}

/* rocprof shows each API that one process's threads call under a pid of its own. */
static void name_process(chrome_trace *trace, chrome_process *process, const char *label)
{
    chrome_file *file = &trace->files[trace->file];
    process->label = label;
    process->is_api = strcmp(label, "CPU HIP API") == 0 || strcmp(label, "CPU HSA API") == 0;
    file->is_one_process |= process->is_api;
    if (process->is_api && !file->first_api)
        file->first_api = (uint32_t)(process - trace->processes) + 1;
}

static void add_label(chrome_trace *trace, const chrome_event *event)
{
    const char *name = chrome_text(event, CHROME_NAME);
    const uint32_t word = word_of(trace, event, CHROME_LABEL);
    const char *label = word == MEDEA_NONE ? "" : trace->words.strings[word];
    if (strcmp(name, "thread_name") == 0) {
        chrome_lane *lane = medea_chrome_lane(trace, event, CHROME_STACK, 0);
        if (lane && !(*lane->label && medea_starts_with(label, "stream ")))
            lane->label = label;
    } else if (strcmp(name, "process_name") == 0) {
        chrome_process *process = medea_chrome_process(trace, event);
        if (process)
            name_process(trace, process, label);
    }
}

const char *medea_chrome_collect(chrome_trace *trace, const chrome_event *event)
{
    const char phase = *chrome_text(event, CHROME_PHASE);
    if (trace->is_exported)
        return medea_chrome_restore(trace, event);
    trace->is_exported = phase == 'M' && trace->is_alone && trace->lane_count == 0 &&
                         strcmp(chrome_text(event, CHROME_NAME), MEDEA_CHROME_MARK) == 0;
    if (phase == 'M')
        add_label(trace, event);
    if (!phase)
        return event->fields[CHROME_TIME].length ? "it has no ph" : NULL;
    if (!strchr("XBEbeSFC", phase))
        return NULL;
    int64_t time_ns;
    if (!medea_chrome_time(event, CHROME_TIME, &time_ns))
        return "its ts is not a time in microseconds";
    if (phase == 'X')
        return add_span(trace, event, time_ns);
    if (phase == 'C')
        add_samples(trace, event, time_ns);
    else
        add_mark(trace, event, time_ns, strchr("EeF", phase) != NULL, phase != 'B' && phase != 'E');
    return NULL;
}
