/* For formats that give whole spans, in any order: spans are gathered lane by lane, sorted, nested
 * and given to the sink as visits. names.c keeps what they are called, spans.c does the rest. */
#ifndef MEDEA_INGEST_SPANS_SPANS_H
#define MEDEA_INGEST_SPANS_SPANS_H
#include "ingest/trace.h"

#define MEDEA_MOST_SPAN_LEVELS 256

typedef enum {
    MEDEA_SPAN_RANGE, /* a function, an operator or an annotation of the host */
    MEDEA_SPAN_FRAME, /* of an interpreter: a range may begin in one frame and end in another */
    MEDEA_SPAN_CALL,  /* of an accelerator's runtime or driver */
    MEDEA_SPAN_OVERHEAD,
    MEDEA_SPAN_KERNEL, /* from here on, activities on a stream */
    MEDEA_SPAN_COPY,
    MEDEA_SPAN_FILL,
    MEDEA_SPAN_ACTIVITY /* its name tells which */
} medea_span_kind;

typedef struct {
    int64_t start_ns, end_ns;
    uint32_t name;
    uint32_t order;  /* in the file; after nesting, its level */
    uint32_t call;   /* the monitor's id of this call, or of an activity's launch; or MEDEA_NONE */
    uint32_t detail; /* the latest that was added, or MEDEA_NONE */
} medea_raw_span;

/** An event inside a span. It stands at the span's end if it completes something. */
typedef struct {
    medea_event event;
    uint32_t earlier; /* of the same span, or MEDEA_NONE */
} medea_span_detail;

typedef struct {
    medea_span_kind kind;
    uint32_t region;
    bool is_referred_to, waits;
} medea_span_meaning;

/** What the lanes of a run share. Set `run`; a lack of memory is noted in its pool. */
typedef struct {
    medea_run *run;
    /* The host's names and the devices': an operator may be called as its kernel is. */
    struct {
        medea_names names;
        medea_span_meaning *meanings;
        size_t capacity;
    } sides[2];
    medea_span_detail *details;
    size_t detail_count, detail_capacity;
    medea_map waits; /* (scope, call) -> a detail */
    uint32_t order;
    bool is_hip, has_frames;
} medea_span_book;

/** A stretch in which nothing was recorded. */
typedef struct {
    int64_t start_ns, end_ns;
    uint32_t scope; /* of what follows it */
} medea_span_pause;

/** Starts as {0}. */
typedef struct {
    medea_raw_span *items;
    size_t count, capacity;
    bool is_stream; /* its spans are activities, which never nest */
    /* Spans that overlap without nesting go to further levels, each a location. */
    uint32_t level_count, first_location;
    uint64_t moved_count; /* but for frames */
    double busy_s;
    uint32_t scope; /* in which the ids of calls are unique, such as a file */
    const medea_span_pause *pauses;
    size_t pause_count;
} medea_span_lane;

/** The number of a name, which is added if it is new; its first kind counts. */
uint32_t medea_span_name(medea_span_book *book, medea_span_kind kind, const char *text,
                         size_t length);

/** The same, or MEDEA_NONE for a new name. */
uint32_t medea_span_find_name(const medea_span_book *book, bool on_stream, const char *text,
                              size_t length);
const char *medea_span_name_text(const medea_span_book *book, uint32_t name);

static inline const medea_span_meaning *medea_span_meaning_of(const medea_span_book *book,
                                                              uint32_t name)
{
    return &book->sides[name % 2].meanings[name / 2];
}

/** Adds a region for each name. */
void medea_span_define_regions(medea_span_book *book);

/** Names a range of the host. PyTorch's "ProfilerStep#12" becomes iteration 12 of "ProfilerStep",
 * and with `any_step`, "step 12" and its like do the same. */
void medea_span_name_range(medea_span_book *book, medea_raw_span *span, const char *text,
                           size_t length, bool any_step);

/** Adds a span without a name, which is valid until the next. NULL if memory runs out. */
medea_raw_span *medea_span_add(medea_span_book *book, medea_span_lane *lane, int64_t start_ns,
                               int64_t end_ns);

void medea_span_attach(medea_span_book *book, medea_raw_span *span, medea_event event);

/** An activity's event where nothing is known. Its `request` comes from the span. */
#define MEDEA_PLAIN_ACTIVITY                                                                       \
    ((medea_event){.kind = MEDEA_EVENT_ACTIVITY,                                                   \
                   .communicator = MEDEA_NONE,                                                     \
                   .member_count = MEDEA_NONE,                                                     \
                   .bytes = MEDEA_UNKNOWN_BYTES})

/** Says what the call `call` waits for, before or after its span is added. The event's `request` is
 * the monitor's id of a call, or MEDEA_NO_REQUEST. */
void medea_span_attach_wait(medea_span_book *book, uint32_t scope, uint32_t call,
                            medea_event event);

/** Sorts a lane's spans and gives each a level. Threads may do so for different lanes. False if
 * memory runs out. */
bool medea_span_nest(const medea_span_book *book, medea_span_lane *lane);

/** Adds a location for each level, counting `location->thread` on. An overlap is a fault of the
 * file if `is_stack`. */
void medea_span_add_locations(medea_span_book *book, medea_span_lane *lane, medea_names *taken,
                              medea_location *location, bool is_stack);

/** Gives `sink` each level's visits, and frees the spans. Threads as above. */
MEDEA_MUST_USE medea_status medea_span_deliver(const medea_span_book *book, medea_span_lane *lane,
                                               medea_sink *sink, medea_error *err);

void medea_span_book_release(medea_span_book *book);

#endif
