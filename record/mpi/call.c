#include "record/mpi/call.h"
#include "record/mpi/requests.h"
#include "record/probe/polls.h"
#include <pthread.h>

#define HANDLER(name, fortran, handler, role) medea_mpi_##handler,
MEDEA_EXPORT medea_mpi_handler *const medea_mpi_handlers[] = {MEDEA_MPI_FUNCTIONS(HANDLER)};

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

uint64_t medea_mpi_bytes(MPI_Count count, MPI_Datatype type)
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

bool medea_call_poll(medea_mpi_call *call, int flag, uintptr_t awaited, int *result)
{
    call->enter = medea_mpi_now();
    *result = medea_call_forward(call);
    if (*result != MPI_SUCCESS || *medea_call_arguments(call)[flag].integers != 0) {
        medea_call_enter(call);
        return true;
    }
    uint64_t *request = call->recorded ? medea_polls_add(call, awaited) : NULL;
    if (request)
        *request = medea_request_id(call, awaited);
    return false;
}

int medea_mpi_timed(medea_mpi_call *call)
{
    return medea_call_leave(call, medea_call_run(call));
}

int medea_mpi_get_status(medea_mpi_call *call)
{
    enum { REQUEST, FLAG };
    int result;
    uintptr_t request = (uintptr_t)medea_call_arguments(call)[REQUEST].request;
    return medea_call_poll(call, FLAG, request, &result) ? medea_call_leave(call, result) : result;
}
