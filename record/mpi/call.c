#include "record/mpi/call.h"
#include <pthread.h>

#define HANDLER(name, fortran, handler, role) medea_mpi_##handler,
MEDEA_EXPORT medea_mpi_handler *const medea_mpi_handlers[] = {MEDEA_MPI_FUNCTIONS(HANDLER)};

/* A MEDEA_RAW_POLLS event in the buffer. */
typedef struct __attribute__((may_alias)) {
    uint64_t head, function, site, ticks, count;
} polls_event;

static pthread_mutex_t tables_lock = PTHREAD_MUTEX_INITIALIZER;
static bool has_threads;

void medea_mpi_expect_threads(void)
{
    has_threads = true;
}

void medea_mpi_lock(void)
{
    if (has_threads)
        pthread_mutex_lock(&tables_lock);
}

void medea_mpi_unlock(void)
{
    if (has_threads)
        pthread_mutex_unlock(&tables_lock);
}

uint64_t medea_mpi_bytes(int count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count <= 0 || type == MPI_DATATYPE_NULL || PMPI_Type_size_x(type, &size) != MPI_SUCCESS)
        return 0;
    return (uint64_t)count * (uint64_t)size;
}

uint64_t medea_mpi_status_bytes(const MPI_Status *status)
{
    int bytes = 0;
    PMPI_Get_count(status, MPI_BYTE, &bytes);
    if (bytes >= 0)
        return (uint64_t)bytes;
    MPI_Count many_bytes = 0;
    PMPI_Get_elements_x(status, MPI_BYTE, &many_bytes);
    return many_bytes > 0 ? (uint64_t)many_bytes : 0;
}

static polls_event *find_in_run(const medea_mpi_call *call)
{
    polls_event *end = (polls_event *)(void *)call->thread->log.next;
    for (polls_event *event = end - call->thread->polls.sites; event < end; event++)
        if (event->site == call->site && event->function == call->function)
            return event;
    return NULL;
}

/* A run lasts as long as nothing else is logged, and has one event for each call site in it. Its
 * time is that of the polls and of spinning between them; longer gaps are the program's work. */
static void add_failed_poll(const medea_mpi_call *call)
{
    medea_log *log = &call->thread->log;
    medea_poll_run *run = &call->thread->polls;
    if (run->log_bytes != log->header->total_bytes ||
        run->sites * sizeof(polls_event) > (size_t)(log->next - log->buffer))
        run->sites = 0;
    polls_event *event = find_in_run(call);
    if (event) {
        bool spun = call->enter - run->last_leave < medea_mpi_spin_ticks();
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

bool medea_call_poll(medea_mpi_call *call, int flag, int *result)
{
    call->enter = medea_mpi_now();
    *result = medea_call_forward(call);
    if (*result != MPI_SUCCESS || *medea_call_arguments(call)[flag].integers != 0) {
        medea_call_enter(call);
        return true;
    }
    if (call->recorded)
        add_failed_poll(call);
    return false;
}

int medea_mpi_timed(medea_mpi_call *call)
{
    return medea_call_leave(call, medea_call_run(call));
}

static int timed_poll(medea_mpi_call *call, int flag)
{
    int result;
    return medea_call_poll(call, flag, &result) ? medea_call_leave(call, result) : result;
}

int medea_mpi_iprobe(medea_mpi_call *call)
{
    enum { SOURCE, TAG, COMM, FLAG };
    return timed_poll(call, FLAG);
}

int medea_mpi_get_status(medea_mpi_call *call)
{
    enum { REQUEST, FLAG };
    return timed_poll(call, FLAG);
}

int medea_mpi_window_test(medea_mpi_call *call)
{
    enum { WINDOW, FLAG };
    return timed_poll(call, FLAG);
}
