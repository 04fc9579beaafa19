#include "call_builder.h"

void call_with(test_trace *trace, uint32_t location, double enter, double leave, const char *region,
               medea_event event)
{
    const bool starts = event.kind == MEDEA_EVENT_SEND || event.kind == MEDEA_EVENT_RECEIVE_POST ||
                        event.kind == MEDEA_EVENT_COLLECTIVE_POST;
    trace_enter(trace, location, enter, region);
    trace_event(trace, location, starts ? enter : leave, event);
    trace_leave(trace, location, leave);
}

medea_event sending(uint32_t receiver, uint32_t tag, uint64_t bytes, uint64_t request)
{
    return (medea_event){
        .kind = MEDEA_EVENT_SEND, .peer = receiver, .tag = tag, .bytes = bytes, .request = request};
}

medea_event receiving(uint32_t sender, uint32_t tag, uint64_t bytes, uint64_t request)
{
    return (medea_event){.kind = MEDEA_EVENT_RECEIVE,
                         .peer = sender,
                         .tag = tag,
                         .bytes = bytes,
                         .request = request};
}

medea_event about_request(medea_event_kind kind, uint64_t request)
{
    return (medea_event){.kind = (uint8_t)kind, .request = request};
}

medea_event collective(medea_operation operation, uint32_t root, uint64_t sent, uint64_t received)
{
    return (medea_event){.kind = MEDEA_EVENT_COLLECTIVE,
                         .operation = (uint8_t)operation,
                         .peer = root,
                         .bytes = sent,
                         .bytes_received = received,
                         .request = MEDEA_NO_REQUEST};
}

medea_event on_communicator(uint32_t communicator, medea_event event)
{
    event.communicator = communicator;
    return event;
}

uint32_t add_group(test_trace *trace, medea_communicator_kind kind, const uint32_t *members,
                   size_t count)
{
    return medea_run_add_communicator(trace->run,
                                      &(medea_communicator){"group", kind, members, count, 0});
}

void team_fork(test_trace *trace, uint32_t location, double time)
{
    trace_event(trace, location, time, (medea_event){.kind = MEDEA_EVENT_FORK});
}

void team_enter(test_trace *trace, uint32_t location, double time, uint32_t team)
{
    trace_event(trace, location, time,
                (medea_event){.kind = MEDEA_EVENT_TEAM_BEGIN, .communicator = team});
    trace_enter(trace, location, time, "!$omp parallel");
}

void team_leave(test_trace *trace, uint32_t location, double time, uint32_t team)
{
    trace_leave(trace, location, time);
    trace_event(trace, location, time,
                (medea_event){.kind = MEDEA_EVENT_TEAM_END, .communicator = team});
}

void team_join(test_trace *trace, uint32_t location, double time)
{
    trace_event(trace, location, time, (medea_event){.kind = MEDEA_EVENT_JOIN});
}

void hold_lock(test_trace *trace, uint32_t location, const char *region, uint32_t lock,
               double enter, double acquired, double released)
{
    call_with(trace, location, enter, acquired, region,
              (medea_event){.kind = MEDEA_EVENT_LOCK_ACQUIRE, .lock = lock});
    trace_event(trace, location, released,
                (medea_event){.kind = MEDEA_EVENT_LOCK_RELEASE, .lock = lock});
}
