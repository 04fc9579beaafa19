/* Building a trace with a known answer through the store's sink. Any failure fails the test.
 *
 *     test_trace *trace = trace_begin(NULL, "late", 2);
 *     trace_script(trace, 0, "0 +main  5 +MPI_Send  6 -  9 -");
 *     trace_enter(trace, 1, 0, "main"); ...
 *     const medea_run *run = trace_end(trace);
 *     assert_close(trace_number(trace, "SELECT sum(duration) FROM visits"), ...);
 *     trace_destroy(trace);
 *
 * Times are seconds. Location i is rank i, and communicator 0 holds all ranks. A region's paradigm
 * and role follow from its name if that starts with "MPI_" or "!$omp". */
#ifndef MEDEA_TESTS_TRACE_BUILDER_H
#define MEDEA_TESTS_TRACE_BUILDER_H
#include "check.h"
#include "store/runs.h"

typedef struct {
    medea_store *store;
    medea_sink *sink;
    medea_run *run; /* add further definitions here */
} test_trace;

/** Starts a run in the store at `path`, which is made if missing; NULL is a temporary store. */
test_trace *trace_begin(const char *path, const char *name, uint32_t ranks);

/** Stores and commits the run. It and the store last until trace_destroy. */
const medea_run *trace_end(test_trace *trace);
void trace_destroy(test_trace *trace);

/** Adds a thread to a rank, and returns its location. */
uint32_t trace_thread(test_trace *trace, uint32_t rank);
uint32_t trace_region(test_trace *trace, const char *name);

/** Any event; its time is set from `time`. */
void trace_event(test_trace *trace, uint32_t location, double time, medea_event event);

void trace_enter(test_trace *trace, uint32_t location, double time, const char *region);
void trace_leave(test_trace *trace, uint32_t location, double time);
void trace_visit(test_trace *trace, uint32_t location, double enter, double leave,
                 const char *region);

/** Enters and leaves: "TIME +REGION", "TIME -" or "TIME -REGION", between blanks. */
void trace_script(test_trace *trace, uint32_t location, const char *script);

/* Whole blocking calls on communicator 0: MPI_Send, MPI_Recv, and the collective's own. */
void trace_send(test_trace *trace, uint32_t location, double enter, double leave, uint32_t receiver,
                uint32_t tag, uint64_t bytes);
void trace_receive(test_trace *trace, uint32_t location, double enter, double leave,
                   uint32_t sender, uint32_t tag, uint64_t bytes);
void trace_collective(test_trace *trace, uint32_t location, double enter, double leave,
                      medea_operation operation, uint32_t root);

/* The first value that a query gives: NaN or NULL for null. */
double store_number(medea_store *store, const char *sql);
const char *store_text(medea_store *store, const char *sql);
#define trace_number(trace, sql) store_number((trace)->store, sql)

#endif
