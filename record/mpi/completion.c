/* The Wait and Test functions. MPI overwrites the handles it completes, so they are copied first;
 * statuses that the program ignores are still needed, for the sender, tag and size. */
#include "record/mpi/requests.h"
#include <stdlib.h>
#include <string.h>

enum { NONE = -1 };

/* Where a function has its arguments. */
typedef struct {
    int count, requests, statuses;
    int flag;          /* 0 there means that a poll failed; NONE for the Wait forms */
    int done, indices; /* how many requests completed, and which */
    bool one_status;
} layout;

static bool reserve_scratch(medea_thread *thread, size_t bytes)
{
    if (bytes <= thread->scratch_bytes)
        return true;
    free(thread->scratch);
    thread->scratch = malloc(2 * bytes);
    thread->scratch_bytes = thread->scratch ? 2 * bytes : 0;
    return thread->scratch != NULL;
}

static void finish(medea_mpi_call *call, MPI_Request handle, const MPI_Status *status)
{
    medea_request request;
    if (handle != MPI_REQUEST_NULL && medea_request_take(call, (uintptr_t)handle, &request))
        medea_request_finish(call, &request, status);
}

static void finish_completed(medea_mpi_call *call, const layout *at, const MPI_Request *handles,
                             int count, int result)
{
    const medea_argument *arguments = medea_call_arguments(call);
    const MPI_Status *statuses = arguments[at->statuses].statuses;
    if (result != MPI_SUCCESS && (at->one_status || result != MPI_ERR_IN_STATUS)) {
        for (int i = 0; i < count; i++) /* forget those that the error has used up */
            if (arguments[at->requests].requests[i] == MPI_REQUEST_NULL)
                finish(call, handles[i], NULL);
        return;
    }
    int done = at->done != NONE ? *arguments[at->done].integers : at->one_status ? 1 : count;
    for (int i = 0; i < done && i < count; i++) {
        int index = at->indices != NONE ? arguments[at->indices].integers[i] : i;
        bool is_pending = result != MPI_SUCCESS && statuses[i].MPI_ERROR == MPI_ERR_PENDING;
        if (index >= 0 && index < count && !is_pending)
            finish(call, handles[index], &statuses[i]);
    }
}

/* A request that a poll cannot succeed without: any if it wants all, else the only one. */
static uintptr_t awaited_handle(const layout *at, const MPI_Request *handles, int count)
{
    uintptr_t awaited = 0;
    for (int i = 0; i < count; i++) {
        if (handles[i] == MPI_REQUEST_NULL)
            continue;
        if (awaited)
            return at->indices == NONE ? awaited : 0;
        awaited = (uintptr_t)handles[i];
    }
    return awaited;
}

static inline int complete(medea_mpi_call *call, const layout *at)
{
    medea_argument *arguments = medea_call_arguments(call);
    int count = at->count == NONE ? 1 : arguments[at->count].integer;
    size_t status_bytes = (at->one_status ? 1 : (size_t)count) * sizeof(MPI_Status);
    size_t handle_bytes = (size_t)count * sizeof(MPI_Request);
    if (count <= 0 || !arguments[at->requests].requests ||
        !reserve_scratch(call->thread, handle_bytes + status_bytes))
        return medea_mpi_timed(call);
    MPI_Request *handles =
        memcpy(call->thread->scratch, arguments[at->requests].requests, handle_bytes);
    medea_call_status(call, at->statuses, (MPI_Status *)(void *)(handles + count));

    int result;
    if (at->flag == NONE)
        result = medea_call_run(call);
    else if (!medea_call_poll(call, at->flag, awaited_handle(at, handles, count), &result))
        return result;
    finish_completed(call, at, handles, count, result);
    return medea_call_leave(call, result);
}

#define COMPLETION(name, ...)                                                                      \
    int medea_mpi_##name(medea_mpi_call *call)                                                     \
    {                                                                                              \
        static const layout at = {__VA_ARGS__};                                                    \
        return complete(call, &at);                                                                \
    }

/* count, requests, statuses, flag, done, indices, one_status */
COMPLETION(wait, NONE, 0, 1, NONE, NONE, NONE, true)
COMPLETION(wait_all, 0, 1, 2, NONE, NONE, NONE, false)
COMPLETION(wait_any, 0, 1, 3, NONE, NONE, 2, true)
COMPLETION(wait_some, 0, 1, 4, NONE, 2, 3, false)
COMPLETION(test, NONE, 0, 2, 1, NONE, NONE, true)
COMPLETION(test_all, 0, 1, 3, 2, NONE, NONE, false)
COMPLETION(test_any, 0, 1, 4, 3, NONE, 2, true)
COMPLETION(test_some, 0, 1, 4, 2, 2, 3, false)
