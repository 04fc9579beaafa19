/* The processes, threads and streams of a vendor's profiler, while they are read. */
#ifndef MEDEA_INGEST_GPU_CAPTURE_H
#define MEDEA_INGEST_GPU_CAPTURE_H
#include "ingest/spans/spans.h"

typedef struct {
    uint64_t pid;
    int64_t rank;     /* -1 if it has none */
    const char *host; /* may be NULL */
    /* Processes with the same number here mean the same GPU by the same device number. */
    uint32_t machine;
    uint32_t number; /* in the run, once its locations are added; else MEDEA_NONE */
} medea_capture_process;

typedef struct {
    uint32_t process;
    uint64_t thread;
    medea_stream_place stream; /* if spans.is_stream */
    medea_span_lane spans;
} medea_capture_lane;

/** Starts as {0}, with book.run set. A lack of memory is noted in the run's pool. */
typedef struct {
    medea_span_book book;
    medea_capture_process *processes;
    medea_capture_lane *lanes;
    size_t process_count, process_capacity, lane_count, lane_capacity;
    medea_map process_ids, lane_ids;
} medea_capture;

/** The index of the process that `key` names, added as `process` if new; else MEDEA_NONE. */
uint32_t medea_capture_process_of(medea_capture *capture, uint64_t key,
                                  medea_capture_process process);

/* Each adds a span without a name, valid until the next. NULL if memory runs out, or if the times
 * make no sense, which is counted. The scope of a call's id is its process. */
medea_raw_span *medea_capture_on_thread(medea_capture *capture, uint32_t process, uint64_t thread,
                                        int64_t start_ns, int64_t end_ns);
medea_raw_span *medea_capture_on_stream(medea_capture *capture, uint32_t process, uint32_t device,
                                        uint32_t stream, int64_t start_ns, int64_t end_ns);

/** Defines the regions and locations. Processes are in the order of their ranks, else of their
 * pids. Fails if there is no span; `name` is the input's. */
MEDEA_MUST_USE medea_status medea_capture_define(medea_capture *capture, const char *name,
                                                 medea_error *err);

/** Gives `sink` the events, and ends the run. */
MEDEA_MUST_USE medea_status medea_capture_deliver(medea_capture *capture, medea_sink *sink,
                                                  medea_error *err);
void medea_capture_release(medea_capture *capture);

#endif
