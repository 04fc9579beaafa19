/* Chrome trace events while they are read. json.c streams a file's events to collect.c, which files
 * them by thread; spans.c pairs and nests them; chrome.c makes the run. */
#ifndef MEDEA_INGEST_CHROME_TRACE_H
#define MEDEA_INGEST_CHROME_TRACE_H
#include "base/text.h"
#include "ingest/timeline.h"
#include "ingest/trace.h"

typedef enum {
    CHROME_NAME,
    CHROME_CATEGORY,
    CHROME_PHASE,
    CHROME_TIME,
    CHROME_DURATION,
    CHROME_PROCESS,
    CHROME_THREAD,
    CHROME_ID,
    CHROME_LABEL,  /* args.name */
    CHROME_VALUES, /* a counter's or exported event's args: a name and a value in turn, each ending
                      in a NUL */
    CHROME_FIELD_COUNT
} chrome_field;

/** An event's members as text, numbers too; empty where it has none. */
typedef struct {
    medea_text fields[CHROME_FIELD_COUNT];
    bool is_summary; /* one of clang's totals */
} chrome_event;

static inline const char *chrome_text(const chrome_event *event, chrome_field field)
{
    return medea_text_string(&event->fields[field]);
}

typedef struct {
    int64_t start_ns, end_ns;
    uint32_t region;
    uint32_t order; /* in the file; after nesting, its level */
} chrome_span;

/** A begin or an end. */
typedef struct {
    int64_t time_ns;
    uint64_t key;    /* of an asynchronous operation; else 0 */
    uint32_t region; /* an end's may be CHROME_UNNAMED, or MEDEA_NONE for an unknown name */
    uint32_t order : 31;
    uint32_t is_end : 1;
} chrome_mark;

#define CHROME_UNNAMED (MEDEA_NONE - 1)
#define CHROME_MOST_LEVELS 256
#define CHROME_MOST_PROCESSES (1 << 24)

typedef enum { CHROME_STACK, CHROME_ASYNC, CHROME_COUNTERS } chrome_lane_kind;

typedef struct {
    uint32_t file, process; /* the process is an index into the trace's */
    const char *thread, *label;
    chrome_lane_kind kind;
    bool on_device, has_samples;
    chrome_span *spans;
    chrome_mark *marks;
    size_t span_count, span_capacity, mark_count, mark_capacity;
    /* Spans that overlap without nesting go to further levels, each a location. */
    uint32_t level_count, first_location;
    uint64_t moved_count;
    double busy_s;
} chrome_lane;

typedef struct {
    const char *id, *label;
    bool is_api; /* its threads are those of the file's `first_api` */
} chrome_process;

typedef struct {
    int64_t rank;    /* -1 if it names none */
    int64_t base_ns; /* what its times count from */
    int64_t last_ns;
    uint32_t first_api;  /* a process + 1, or 0 */
    bool is_one_process; /* its pids only arrange the display */
} chrome_file;

typedef struct {
    medea_run *run; /* a lack of memory is noted in its pool */
    chrome_file *files;
    uint32_t file; /* being read */
    medea_names words;
    medea_map process_ids, lane_ids; /* of that file */
    medea_timeline samples;
    medea_text scratch;
    chrome_process *processes;
    chrome_lane *lanes;
    size_t process_count, process_capacity, lane_count, lane_capacity;
    uint32_t order;
    /* A lone file that `export` wrote: its events go into `samples` as they are, by location. */
    bool is_alone, is_exported;
    medea_map exported_threads;
} chrome_trace;

/** Whether each line is an event, with no comma after it. */
bool medea_chrome_is_lines(const medea_input *input);

/** Reads the file numbered trace->file. */
MEDEA_MUST_USE medea_status medea_chrome_parse(chrome_trace *trace, medea_input *input,
                                               medea_error *err);

/** Files an event. Returns NULL, or why it had to be dropped. */
const char *medea_chrome_collect(chrome_trace *trace, const chrome_event *event);

/** Reads microseconds as nanoseconds. No sum or difference of two such times overflows. */
bool medea_chrome_time(const chrome_event *event, chrome_field field, int64_t *out);

/* Collecting and delivering, for a trace that `export` wrote. */
const char *medea_chrome_restore(chrome_trace *trace, const chrome_event *event);
MEDEA_MUST_USE medea_status medea_chrome_deliver_restored(chrome_trace *trace, const char *name,
                                                          medea_sink *sink, medea_error *err);

/** Turns a lane's marks into spans, sorts them all and gives each a level. False without memory. */
bool medea_chrome_nest(chrome_trace *trace, chrome_lane *lane);

/** Gives `sink` the spans of each level as a location's visits. */
MEDEA_MUST_USE medea_status medea_chrome_deliver(const chrome_trace *trace, const chrome_lane *lane,
                                                 medea_sink *sink, medea_error *err);

#endif
