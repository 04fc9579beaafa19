/* One-sided communication. */
#include "record/common/map.h"
#include "record/mpi/communicators.h"
#include "record/mpi/requests.h"
#include <inttypes.h>
#include <otf2/OTF2_Events.h>

enum { NONE = -1 };

/* By window: its id, and the groups of its latest MPI_Win_start and MPI_Win_post. */
static medea_map ids, access_groups, exposure_groups;

static void keep(medea_map *map, MPI_Win window, uint64_t number)
{
    medea_mpi_lock();
    medea_map_entry *entry = medea_map_insert(map, (uintptr_t)window);
    if (entry)
        entry->number = number;
    medea_mpi_unlock();
}

static uint64_t kept(const medea_map *map, MPI_Win window)
{
    medea_mpi_lock();
    const medea_map_entry *entry = medea_map_find(map, (uintptr_t)window);
    uint64_t number = entry ? entry->number : 0;
    medea_mpi_unlock();
    return number;
}

static int end_collective(medea_mpi_call *call, medea_window_step step, uint64_t id, int result)
{
    if (result == MPI_SUCCESS) {
        MEDEA_CALL_WRITE(call, MEDEA_RAW_WINDOW, call->enter, MEDEA_WINDOW_COLLECTIVE, id);
        MEDEA_CALL_WRITE(call, MEDEA_RAW_WINDOW, call->leave, step, id);
    }
    return medea_call_leave(call, result);
}

int medea_mpi_window_create(medea_mpi_call *call)
{
    const bool is_dynamic = call->function == MEDEA_MPI_Win_create_dynamic;
    const int comm_index = is_dynamic ? 1 : call->function == MEDEA_MPI_Win_create ? 4 : 3;
    const medea_argument *arguments = medea_call_arguments(call);
    int result = medea_call_run(call);
    if (result != MPI_SUCCESS)
        return medea_call_leave(call, result);
    uint64_t comm = medea_communicator_of(arguments[comm_index].comm).id;
    uint64_t id = medea_mpi_next_id(comm);
    medea_note("window %" PRIu64 " %" PRIu64, id, comm);
    keep(&ids, *arguments[is_dynamic ? 2 : 5].windows, id);
    return end_collective(call, MEDEA_WINDOW_CREATED, id, result);
}

int medea_mpi_window_free(medea_mpi_call *call)
{
    const MPI_Win *window = medea_call_arguments(call)[0].windows;
    uint64_t id = window ? kept(&ids, *window) : 0;
    return end_collective(call, MEDEA_WINDOW_FREED, id, medea_call_run(call));
}

int medea_mpi_window_fence(medea_mpi_call *call)
{
    uint64_t id = kept(&ids, medea_call_arguments(call)[1].window);
    return end_collective(call, MEDEA_WINDOW_FENCED, id, medea_call_run(call));
}

static int end_epoch_call(medea_mpi_call *call, medea_window_step step, MPI_Win window,
                          const medea_map *groups, int result)
{
    uint64_t group = result == MPI_SUCCESS ? kept(groups, window) : 0;
    if (group)
        MEDEA_CALL_WRITE(call, MEDEA_RAW_WINDOW, call->leave, step, kept(&ids, window), group);
    return medea_call_leave(call, result);
}

int medea_mpi_epoch_open(medea_mpi_call *call)
{
    enum { GROUP, ASSERTION, WINDOW };
    const medea_argument *arguments = medea_call_arguments(call);
    medea_map *groups = call->function == MEDEA_MPI_Win_start ? &access_groups : &exposure_groups;
    int result = medea_call_run(call);
    if (result == MPI_SUCCESS)
        keep(groups, arguments[WINDOW].window, medea_group_id(arguments[GROUP].group));
    return end_epoch_call(call, MEDEA_WINDOW_EPOCH_OPENED, arguments[WINDOW].window, groups,
                          result);
}

int medea_mpi_epoch_close(medea_mpi_call *call)
{
    MPI_Win window = medea_call_arguments(call)[0].window;
    int result = medea_call_run(call);
    if (call->function == MEDEA_MPI_Win_complete)
        return end_epoch_call(call, MEDEA_WINDOW_ACCESS_CLOSED, window, &access_groups, result);
    return end_epoch_call(call, MEDEA_WINDOW_EXPOSURE_CLOSED, window, &exposure_groups, result);
}

int medea_mpi_window_test(medea_mpi_call *call)
{
    enum { WINDOW, FLAG };
    int result;
    if (!medea_call_poll(call, FLAG, 0, &result))
        return result;
    return end_epoch_call(call, MEDEA_WINDOW_EXPOSURE_CLOSED,
                          medea_call_arguments(call)[WINDOW].window, &exposure_groups, result);
}

/* Where a function has its arguments. */
static const struct {
    medea_window_step step;
    int target, window;
} passive_calls[MEDEA_MPI_FUNCTION_COUNT] = {
    [MEDEA_MPI_Win_lock] = {MEDEA_WINDOW_LOCKED, 1, 3},
    [MEDEA_MPI_Win_lock_all] = {MEDEA_WINDOW_LOCKED, NONE, 1},
    [MEDEA_MPI_Win_unlock] = {MEDEA_WINDOW_UNLOCKED, 0, 1},
    [MEDEA_MPI_Win_unlock_all] = {MEDEA_WINDOW_UNLOCKED, NONE, 0},
    [MEDEA_MPI_Win_flush] = {MEDEA_WINDOW_FLUSHED, 0, 1},
    [MEDEA_MPI_Win_flush_all] = {MEDEA_WINDOW_FLUSHED, NONE, 0},
    [MEDEA_MPI_Win_flush_local] = {MEDEA_WINDOW_FLUSHED, 0, 1},
    [MEDEA_MPI_Win_flush_local_all] = {MEDEA_WINDOW_FLUSHED, NONE, 0},
};

int medea_mpi_passive_target(medea_mpi_call *call)
{
    const medea_argument *arguments = medea_call_arguments(call);
    const int target = passive_calls[call->function].target;
    int result = medea_call_run(call);
    if (result == MPI_SUCCESS && (target == NONE || arguments[target].integer != MPI_PROC_NULL))
        MEDEA_CALL_WRITE(call, MEDEA_RAW_WINDOW, call->leave, passive_calls[call->function].step,
                         kept(&ids, arguments[passive_calls[call->function].window].window),
                         target == NONE ? UINT32_MAX : (uint32_t)arguments[target].integer,
                         call->function == MEDEA_MPI_Win_lock &&
                             arguments[0].integer == MPI_LOCK_EXCLUSIVE);
    return medea_call_leave(call, result);
}

typedef struct {
    medea_window_step step;
    int sent, received; /* where (count, type) stands; in calls on one item, the type */
    int target, window; /* an operation stands before the window, and a request after it */
    OTF2_RmaAtomicType atomic;
    bool has_request;
} transfer;

#define BOTH(plain, with_request, step, ...)                                                       \
    [MEDEA_MPI_##plain] = {MEDEA_WINDOW_##step, __VA_ARGS__, false},                               \
    [MEDEA_MPI_##with_request] = {MEDEA_WINDOW_##step, __VA_ARGS__, true}

static const transfer transfers[MEDEA_MPI_FUNCTION_COUNT] = {
    BOTH(Put, Rput, PUT, 1, NONE, 3, 7, 0),
    BOTH(Get, Rget, GET, NONE, 1, 3, 7, 0),
    BOTH(Accumulate, Raccumulate, ATOMIC, 1, NONE, 3, 8, OTF2_RMA_ATOMIC_TYPE_ACCUMULATE),
    BOTH(Get_accumulate, Rget_accumulate, ATOMIC, 1, 4, 6, 11,
         OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE),
    [MEDEA_MPI_Fetch_and_op] = {MEDEA_WINDOW_ATOMIC, 2, 2, 3, 6,
                                OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE, false},
    [MEDEA_MPI_Compare_and_swap] = {MEDEA_WINDOW_ATOMIC, 3, 3, 4, 6,
                                    OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP, false},
};

static uint64_t bytes_at(medea_mpi_call *call, const transfer *kind, int index)
{
    if (index == NONE)
        return 0;
    return kind->sent == kind->received ? medea_mpi_bytes(1, medea_call_arguments(call)[index].type)
                                        : medea_call_bytes(call, index);
}

int medea_mpi_window_access(medea_mpi_call *call)
{
    const transfer *kind = &transfers[call->function];
    const medea_argument *arguments = medea_call_arguments(call),
                         *window = &arguments[kind->window];
    int result = medea_call_run(call);
    if (result != MPI_SUCCESS || arguments[kind->target].integer == MPI_PROC_NULL)
        return medea_call_leave(call, result);
    medea_request request = {
        .kind = MEDEA_REQUEST_WINDOW, .active = true, .object = kept(&ids, window->window)};
    if (kind->has_request) {
        request.id = medea_request_new_id(call);
        medea_request_keep(call, (uintptr_t)*window[1].requests, &request);
    }
    /* With MPI_NO_OP nothing is sent, and the arguments that describe it may be anything. */
    bool only_fetches =
        kind->atomic == OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE && window[-1].op == MPI_NO_OP;
    MEDEA_CALL_WRITE(call, MEDEA_RAW_WINDOW, call->enter, kind->step, request.object,
                     (uint32_t)arguments[kind->target].integer,
                     only_fetches ? 0 : bytes_at(call, kind, kind->sent),
                     bytes_at(call, kind, kind->received), request.id, kind->atomic);
    return medea_call_leave(call, result);
}
