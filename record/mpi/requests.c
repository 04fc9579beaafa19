/*
 * A handle may stand for several requests at once: MPI gives one and the same to all sends that
 * finish at once, and may give a completed request's to another thread before the first has
 * returned. So each handle has a queue, from which a thread takes its own oldest.
 */
#include "record/mpi/requests.h"
#include "record/common/map.h"
#include <stdlib.h>

/* Queues are rings, held by their newest node. */
typedef struct node {
    medea_request request;
    const medea_thread *owner;
    struct node *next;
} node;

static medea_map queues;
static node *spare_nodes;
static _Atomic uint64_t last_id;
static _Atomic bool has_cancelled;

uint64_t medea_request_new_id(const medea_mpi_call *call)
{
    return call->recorded ? ++last_id : 0;
}

void medea_request_start(medea_mpi_call *call, medea_request *request)
{
    request->active = true;
    request->id = medea_request_new_id(call);
    if (request->kind == MEDEA_REQUEST_SEND)
        MEDEA_CALL_WRITE(call, MEDEA_RAW_SEND, call->enter, request->object, request->pair,
                         request->bytes, request->id);
    else if (request->kind == MEDEA_REQUEST_RECEIVE)
        MEDEA_CALL_WRITE(call, MEDEA_RAW_RECEIVE_POSTED, call->enter, request->id);
    else
        MEDEA_CALL_WRITE(call, MEDEA_RAW_COLLECTIVE_BEGIN, call->enter, request->id);
}

static bool was_cancelled(const medea_request *request, const MPI_Status *status)
{
    int cancelled = 0;
    if (has_cancelled && status && !request->lacks_status && request->kind <= MEDEA_REQUEST_RECEIVE)
        PMPI_Test_cancelled(status, &cancelled);
    return cancelled;
}

void medea_request_finish(medea_mpi_call *call, const medea_request *request,
                          const MPI_Status *status)
{
    if (!call->recorded)
        return;
    medea_thread *thread = call->thread;
    if (request->send_id)
        MEDEA_WRITE(thread, MEDEA_RAW_SEND_COMPLETE, call->leave, request->send_id);
    if (was_cancelled(request, status)) {
        if (request->id)
            MEDEA_WRITE(thread, MEDEA_RAW_CANCELLED, call->leave, request->id);
    } else if (request->kind == MEDEA_REQUEST_RECEIVE) {
        if (request->lacks_status)
            MEDEA_WRITE(thread, MEDEA_RAW_RECEIVE, call->leave, request->object, request->pair,
                        request->bytes, request->id);
        else if (status && status->MPI_SOURCE >= 0)
            MEDEA_WRITE(thread, MEDEA_RAW_RECEIVE, call->leave, request->object,
                        medea_raw_pair((uint32_t)status->MPI_SOURCE, (uint32_t)status->MPI_TAG),
                        medea_mpi_status_bytes(status), request->id);
    } else if (!request->id) {
        return;
    } else if (request->kind == MEDEA_REQUEST_SEND) {
        MEDEA_WRITE(thread, MEDEA_RAW_SEND_COMPLETE, call->leave, request->id);
    } else if (request->kind == MEDEA_REQUEST_COLLECTIVE) {
        MEDEA_WRITE(thread, MEDEA_RAW_COLLECTIVE_END, call->leave, request->object, request->pair,
                    request->bytes, request->received_bytes, request->id, request->sources);
    } else if (request->kind == MEDEA_REQUEST_WINDOW) {
        MEDEA_WRITE(thread, MEDEA_RAW_WINDOW, call->leave, MEDEA_WINDOW_DONE, request->object,
                    request->id);
    } else {
        MEDEA_WRITE(thread, MEDEA_RAW_IO_COMPLETE, call->leave, request->object,
                    status ? medea_mpi_status_bytes(status) : request->bytes, request->id,
                    request->pair);
    }
}

void medea_request_keep(const medea_mpi_call *call, uintptr_t handle, const medea_request *request)
{
    medea_mpi_lock();
    node *added = spare_nodes ? spare_nodes : calloc(1, sizeof *added);
    medea_map_entry *queue = added ? medea_map_insert(&queues, handle) : NULL;
    if (queue) {
        spare_nodes = added->next;
        node *newest = queue->pointer;
        *added = (node){*request, call->thread, newest ? newest->next : added};
        if (newest)
            newest->next = added;
        queue->pointer = added;
    } else {
        spare_nodes = added;
    }
    medea_mpi_unlock();
}

/* Returns the node before the thread's oldest, or else before the oldest of all. */
static node *before_choice(const medea_map_entry *queue, const medea_thread *thread)
{
    node *newest = queue->pointer, *before = newest;
    do {
        if (before->next->owner == thread)
            return before;
        before = before->next;
    } while (before != newest);
    return newest;
}

uint64_t medea_request_id(const medea_mpi_call *call, uintptr_t handle)
{
    medea_mpi_lock();
    const medea_map_entry *queue = medea_map_find(&queues, handle);
    const medea_request *request =
        queue ? &before_choice(queue, call->thread)->next->request : NULL;
    /* Requests on files and windows have no start that a failed poll could refer to. */
    uint64_t id =
        request && request->active && request->kind <= MEDEA_REQUEST_COLLECTIVE ? request->id : 0;
    medea_mpi_unlock();
    return id;
}

static void remove_after(medea_map_entry *queue, node *before)
{
    node *removed = before->next;
    before->next = removed->next;
    if (removed == before)
        medea_map_remove(&queues, queue);
    else if (removed == queue->pointer)
        queue->pointer = before;
    removed->next = spare_nodes;
    spare_nodes = removed;
}

static bool take(const medea_mpi_call *call, uintptr_t handle, bool freed, medea_request *request)
{
    medea_mpi_lock();
    medea_map_entry *queue = medea_map_find(&queues, handle);
    if (queue) {
        node *before = before_choice(queue, call->thread);
        *request = before->next->request;
        before->next->request.active = false;
        if (freed || !request->persistent)
            remove_after(queue, before);
    }
    medea_mpi_unlock();
    return queue && request->active;
}

bool medea_request_take(const medea_mpi_call *call, uintptr_t handle, medea_request *request)
{
    return take(call, handle, false, request);
}

static int start_persistent(medea_mpi_call *call, int count, const MPI_Request *handles)
{
    int result = medea_call_run(call);
    medea_mpi_lock();
    for (int i = 0; result == MPI_SUCCESS && i < count; i++) {
        const medea_map_entry *queue = medea_map_find(&queues, (uintptr_t)handles[i]);
        node *newest = queue ? queue->pointer : NULL;
        if (newest && newest->request.persistent)
            medea_request_start(call, &newest->request);
    }
    medea_mpi_unlock();
    return medea_call_leave(call, result);
}

int medea_mpi_start(medea_mpi_call *call)
{
    return start_persistent(call, 1, medea_call_arguments(call)[0].requests);
}

int medea_mpi_start_all(medea_mpi_call *call)
{
    const medea_argument *arguments = medea_call_arguments(call);
    return start_persistent(call, arguments[0].integer, arguments[1].requests);
}

int medea_mpi_cancel(medea_mpi_call *call)
{
    has_cancelled = true;
    return medea_mpi_timed(call);
}

int medea_mpi_request_free(medea_mpi_call *call)
{
    const MPI_Request *handle = medea_call_arguments(call)[0].requests;
    medea_request request;
    bool was_active = handle && take(call, (uintptr_t)*handle, true, &request);
    int result = medea_call_run(call);
    if (was_active && request.kind == MEDEA_REQUEST_RECEIVE)
        medea_note_warning("a receive was freed before it completed, so its message is unknown");
    else if (was_active)
        medea_request_finish(call, &request, NULL);
    return medea_call_leave(call, result);
}
