#include "record/probe/polls.h"

/* A MEDEA_RAW_POLLS event in the buffer. */
typedef struct __attribute__((may_alias)) {
    uint64_t head, function, site, ticks, count;
} polls_event;

static polls_event *find_in_run(const medea_mpi_call *call)
{
    polls_event *end = (polls_event *)(void *)call->thread->log.next;
    for (polls_event *event = end - call->thread->polls.sites; event < end; event++)
        if (event->site == call->site && event->function == call->function)
            return event;
    return NULL;
}

/* An event's time is that of the polls and of spinning between them; longer gaps are work. */
void medea_polls_add(const medea_mpi_call *call)
{
    if (call->thread->profile) {
        MEDEA_WRITE(call->thread, MEDEA_RAW_ENTER_MPI, call->enter, call->function, call->site);
        medea_thread_mark(call->thread, MEDEA_RAW_LEAVE, call->leave);
        return;
    }
    medea_log *log = &call->thread->log;
    medea_poll_run *run = &call->thread->polls;
    if (run->log_bytes != log->header->total_bytes ||
        run->sites * sizeof(polls_event) > (size_t)(log->next - log->buffer))
        run->sites = 0;
    polls_event *event = find_in_run(call);
    if (event) {
        bool spun = call->enter - run->last_leave < medea_clock_rough_ticks(1);
        event->ticks += call->leave - (spun ? run->last_leave : call->enter);
        event->count++;
    } else {
        MEDEA_WRITE(call->thread, MEDEA_RAW_POLLS, call->enter, call->function, call->site,
                    call->leave - call->enter, 1);
        run->sites = run->sites % MEDEA_MAX_POLL_SITES + 1;
        run->log_bytes = log->header->total_bytes;
    }
    run->last_leave = call->leave;
}
