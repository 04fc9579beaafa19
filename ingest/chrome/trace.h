/* Chrome trace events while they are read. json.c streams a file's events to collect.c, which files
 * them by thread, and devices.c by stream; marks.c pairs begins and ends; windows.c joins the files
 * of one process; chrome.c makes the run. parts.c tells which files make one. */
#ifndef MEDEA_INGEST_CHROME_TRACE_H
#define MEDEA_INGEST_CHROME_TRACE_H
#include "base/text.h"
#include "ingest/spans/spans.h"
#include "ingest/timeline.h"

typedef enum {
    CHROME_NAME,
    CHROME_CATEGORY,
    CHROME_PHASE,
    CHROME_TIME,
    CHROME_DURATION,
    CHROME_PROCESS,
    CHROME_THREAD,
    CHROME_ID,
    CHROME_SCOPE,
    CHROME_LABEL,  /* args.name */
    CHROME_VALUES, /* the args that matter: a name and a value in turn, each ending in a NUL */
    CHROME_FIELD_COUNT
} chrome_field;

/** An event's members as text, numbers too; empty where it has none. */
typedef struct {
    medea_text fields[CHROME_FIELD_COUNT];
    bool is_summary; /* one of clang's totals */
    bool is_global;  /* its id holds across processes */
} chrome_event;

static inline const char *chrome_text(const chrome_event *event, chrome_field field)
{
    return medea_text_string(&event->fields[field]);
}

/** The value of one of its args, or NULL. */
const char *medea_chrome_argument(const chrome_event *event, const char *name);

/** A begin or an end. */
typedef struct {
    int64_t time_ns;
    uint64_t key;  /* of an asynchronous operation; else 0 */
    uint32_t name; /* an end's may be CHROME_UNNAMED, or MEDEA_NONE for an unknown name */
    uint32_t order : 31;
    uint32_t is_end : 1;
} chrome_mark;

#define CHROME_UNNAMED (MEDEA_NONE - 1)
#define CHROME_MOST_PROCESSES (1 << 24)

typedef enum { CHROME_STACK, CHROME_ASYNC, CHROME_COUNTERS, CHROME_STREAM } chrome_lane_kind;

typedef struct {
    uint32_t file, process; /* the process is an index into the trace's */
    const char *thread, *label;
    chrome_lane_kind kind;
    bool has_samples;
    medea_stream_place stream;
    uint32_t begun_stream; /* the lane + 1 that an end without a category belongs to */
    medea_span_lane spans;
    chrome_mark *marks;
    size_t mark_count, mark_capacity;
} chrome_lane;

typedef struct {
    const char *id, *label;
    bool is_api;  /* its threads are those of the file's `first_api` */
    bool is_host; /* it has more than PyTorch files under made-up pids */
} chrome_process;

typedef struct {
    int64_t rank;    /* -1 if it names none */
    int64_t base_ns; /* what its times count from */
    int64_t first_ns, last_ns;
    int64_t world_size;  /* 0 if it names none */
    uint32_t first_api;  /* a process + 1, or 0 */
    bool is_one_process; /* its pids only arrange the display */
    bool is_pytorch;
} chrome_file;

typedef struct {
    medea_run *run; /* a lack of memory is noted in its pool */
    chrome_file *files;
    uint32_t file; /* being read */
    medea_names words;
    medea_span_book book;
    /* Of that file: the lanes of global asynchronous ids, and the bytes that calls asked to copy.
     */
    medea_map process_ids, lane_ids, global_lanes, copy_bytes;
    medea_names groups; /* of collectives, by communicator */
    medea_timeline samples;
    medea_text scratch;
    chrome_process *processes;
    chrome_lane *lanes;
    size_t process_count, process_capacity, lane_count, lane_capacity;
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

/** The process and the lane of an event, added if new. NULL if memory runs out. */
chrome_process *medea_chrome_process(chrome_trace *trace, const chrome_event *event);
chrome_lane *medea_chrome_lane(chrome_trace *trace, const chrome_event *event,
                               chrome_lane_kind kind, uint32_t device);

/** Turns a lane's marks into spans. */
void medea_chrome_pair_marks(chrome_trace *trace, chrome_lane *lane);

/* devices.c */

/** Whether an argument of that name tells something about a device. */
bool medea_chrome_is_device_argument(const char *key, size_t length);

/** The lane of a span's or a mark's event, and what kind of span it is. NULL if it is no span: an
 * annotation of a stream, or a note about a call, which is then kept. */
chrome_lane *medea_chrome_place(chrome_trace *trace, const chrome_event *event,
                                medea_span_kind *kind);

/** Gives a call or an activity what its args tell. */
void medea_chrome_describe(chrome_trace *trace, const chrome_event *event, medea_span_kind kind,
                           medea_raw_span *span);

/** Gives the copies of a stream the sizes that only their calls have stated. */
void medea_chrome_size_copies(chrome_trace *trace, const chrome_lane *lane);

/** Makes one process of the files that it wrote for its profiling windows. */
void medea_chrome_join_windows(chrome_trace *trace, size_t file_count);

/** As medea_format's `are_parts`. */
bool medea_chrome_are_parts(const char *const *paths, size_t count,
                            const medea_read_options *options, bool are_named_so);

#endif
