/* One location's events on their way from the library's callbacks to the sink. */
#ifndef MEDEA_INGEST_OTF2_STREAM_H
#define MEDEA_INGEST_OTF2_STREAM_H
#include "ingest/otf2/archive.h"

enum { OTF2_BATCH_SIZE = 512, OTF2_KEPT_ACCESSES = 256 };

/** What was met on a location and has to be told. */
typedef struct {
    medea_location_state state;
    bool has_local_definitions;
    uint64_t record_count, undefined_count, unknown_count, transfer_count, flush_count;
    double flush_s;
    medea_resolution resolution;
} otf2_outcome;

typedef struct {
    uint32_t region, site;
    uint64_t context; /* plus 1, or 0 */
    bool resumed;
} otf2_frame;

typedef struct {
    otf2_frame *frames;
    size_t count, capacity;
} otf2_stack;

/** An explicit task. The regions of a thread's implicit task stay open beneath it. */
typedef struct otf2_task {
    otf2_stack open;
    uint64_t key;
    struct otf2_task *outer; /* the task that started the team which this one runs in */
    size_t team_depth;
} otf2_task;

/** A one-sided transfer. The record of its end does not name the target. */
typedef struct {
    uint64_t request;
    uint32_t window, target;
} otf2_access;

typedef struct {
    const otf2_archive *archive;
    struct otf2_shared *shared; /* between the threads */
    uint32_t location, process;
    uint64_t whole_ns, fraction_ns; /* per tick; the fraction in units of 2^-64 */
    otf2_outcome outcome;
    medea_status status;
    medea_error error;

    otf2_task *task;  /* the explicit task that is running, or NULL */
    otf2_task *outer; /* the innermost one that waits for a team of its own to end */
    size_t team_depth;
    medea_map suspended;    /* task key to otf2_task */
    medea_divider *divider; /* takes the events, if the archive has calling contexts */
    medea_map io_modes;     /* of the operations under way */
    medea_map sides;        /* inter-communicator to whether this process is in its first group */
    medea_map listed;       /* the communicators whose neighbours have been given */
    medea_map held_values;  /* metric to the bits of an amount that the next sample will end */
    uint64_t held_tick;     /* of the latest of those */
    size_t coming_count,
        coming_end;  /* levels that hold from now on, and where they end in `events` */
    medea_map sites; /* (source line, caller) to site; outlives the location */

    otf2_access accesses[OTF2_KEPT_ACCESSES]; /* the latest, by the remainder of their request */
    bool is_copying;                          /* of a device's stream */

    size_t count;
    medea_event events[OTF2_BATCH_SIZE];
} otf2_stream;

/* The arguments that every event callback starts with. */
#define OTF2_RECORD                                                                                \
    UNUSED OTF2_LocationRef location, UNUSED OTF2_TimeStamp tick, UNUSED uint64_t position,        \
        void *data, UNUSED OTF2_AttributeList *attributes

/** Empties the batch into the sink. A failure is kept in `status`. */
void medea_otf2_flush(otf2_stream *stream);

/** The run's site for a call made in `caller` at `source_line`. */
uint32_t medea_otf2_site(otf2_stream *stream, uint32_t source_line, uint32_t caller);

/** Each sets the callbacks of its file. */
void medea_otf2_watch_visits(OTF2_EvtReaderCallbacks *all);
void medea_otf2_watch_messages(OTF2_EvtReaderCallbacks *all);
void medea_otf2_watch_windows(OTF2_EvtReaderCallbacks *all);
void medea_otf2_watch_io(OTF2_EvtReaderCallbacks *all);
void medea_otf2_watch_counters(OTF2_EvtReaderCallbacks *all);
void medea_otf2_watch_others(OTF2_EvtReaderCallbacks *all);
void medea_otf2_watch_samples(OTF2_EvtReaderCallbacks *all);

/** Tells the run and the sink what the samples of all locations add up to. */
MEDEA_MUST_USE medea_status medea_otf2_end_samples(const otf2_archive *archive,
                                                   const otf2_outcome *outcomes, medea_sink *sink,
                                                   medea_error *err);

/** The process that has `rank` in a communicator or window, or MEDEA_NONE. */
uint32_t medea_otf2_process_at(otf2_stream *stream, const otf2_definition *defined, uint32_t rank);

/** Adds an event of `kind` for each process in one of MPI's groups, or one without a peer. */
OTF2_CallbackCode medea_otf2_add_group(otf2_stream *stream, uint64_t tick, medea_event_kind kind,
                                       uint32_t communicator, uint32_t group_id);

/** Adds the end of a collective operation that has no root and counts no bytes. */
medea_event *medea_otf2_add_meeting(otf2_stream *stream, uint64_t tick, medea_operation operation,
                                    uint32_t communicator);

/** Adds the events that the attributes of an MPI call's leave stand for. */
void medea_otf2_add_outcome(otf2_stream *stream, uint64_t tick,
                            const OTF2_AttributeList *attributes);

/** A one-sided transfer on a device's stream is a copy. Both return false anywhere else. */
bool medea_otf2_begin_copy(otf2_stream *stream, uint64_t tick, uint32_t target, uint64_t sent,
                           uint64_t received);
bool medea_otf2_end_copy(otf2_stream *stream, uint64_t tick);

/** Moves the event just added before the levels that hold from its time on. */
void medea_otf2_pass_levels(otf2_stream *stream);

/** Adds the amounts that no later sample has ended. */
void medea_otf2_end_counters(otf2_stream *stream);

/** Frees what the location's tasks hold. */
void medea_otf2_end_visits(otf2_stream *stream);

/** The nearest nanosecond, exactly, without a division: the fixed-point product is at most 2 short,
 * which the remainder shows. */
static inline int64_t medea_otf2_time(const otf2_stream *stream, uint64_t tick)
{
    __extension__ typedef unsigned __int128 wide;
    const uint64_t first = stream->archive->first_tick, rate = stream->archive->ticks_per_second;
    const uint64_t ticks = tick >= first ? tick - first : first - tick;
    uint64_t ns = ticks * stream->whole_ns + (uint64_t)((wide)ticks * stream->fraction_ns >> 64);
    const uint64_t remainder = ticks * 1000000000 - ns * rate + rate / 2;
    ns += (uint64_t)(remainder >= rate) + (uint64_t)(remainder >= 2 * rate);
    return (int64_t)(tick >= first ? ns : 0 - ns);
}

/** Appends an event for the caller to fill in. */
static inline medea_event *medea_otf2_add(otf2_stream *stream, uint64_t tick, medea_event_kind kind)
{
    if (stream->count == OTF2_BATCH_SIZE)
        medea_otf2_flush(stream);
    medea_event *event = &stream->events[stream->count++];
    *event = (medea_event){.time_ns = medea_otf2_time(stream, tick), .kind = (uint8_t)kind};
    return event;
}

/** Drops a record that refers to something the archive does not define. */
static inline OTF2_CallbackCode medea_otf2_undefined(otf2_stream *stream)
{
    stream->outcome.undefined_count++;
    return OTF2_CALLBACK_SUCCESS;
}

static inline OTF2_CallbackCode medea_otf2_no_memory(otf2_stream *stream)
{
    stream->status = medea_fail_memory(&stream->error);
    return OTF2_CALLBACK_INTERRUPT;
}

/** The run's index of a definition, or MEDEA_NONE. */
static inline uint32_t medea_otf2_index(const otf2_stream *stream, otf2_definition_kind kind,
                                        uint64_t id)
{
    const otf2_definition *found = medea_otf2_find(stream->archive, kind, id);
    return found ? found->index : MEDEA_NONE;
}

#endif
