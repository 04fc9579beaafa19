/* Non-blocking MPI calls and OpenMP constructs for trace_builder.h. Times are seconds. */
#ifndef MEDEA_TESTS_CALL_BUILDER_H
#define MEDEA_TESTS_CALL_BUILDER_H
#include "trace_builder.h"

/** A visit of `region` with one event, at its enter if that starts something, else at its leave. */
void call_with(test_trace *trace, uint32_t location, double enter, double leave, const char *region,
               medea_event event);

/* Events on communicator 0. A request may be MEDEA_NO_REQUEST. */
medea_event sending(uint32_t receiver, uint32_t tag, uint64_t bytes, uint64_t request);
medea_event receiving(uint32_t sender, uint32_t tag, uint64_t bytes, uint64_t request);
medea_event about_request(medea_event_kind kind, uint64_t request);
medea_event collective(medea_operation operation, uint32_t root, uint64_t sent, uint64_t received);

/** The same event on another communicator. */
medea_event on_communicator(uint32_t communicator, medea_event event);

/** Adds a communicator or team, and returns it. */
uint32_t add_group(test_trace *trace, medea_communicator_kind kind, const uint32_t *members,
                   size_t count);

/* A thread's part in a parallel region. The master forks before, and joins after. */
void team_fork(test_trace *trace, uint32_t location, double time);
void team_enter(test_trace *trace, uint32_t location, double time, uint32_t team);
void team_leave(test_trace *trace, uint32_t location, double time, uint32_t team);
void team_join(test_trace *trace, uint32_t location, double time);

/** A visit of `region` that asks for a lock at `enter` and leaves with it; then its release. */
void hold_lock(test_trace *trace, uint32_t location, const char *region, uint32_t lock,
               double enter, double acquired, double released);

#endif
