/* Walks through a process's events, keeping the stack of visits for the blocks found in them. */
#include "store/events.h"
#include "store/matching/scanner.h"
#include <stdlib.h>

uint32_t medea_scanner_call(medea_scanner *scanner, bool fits, int64_t time_ns)
{
    medea_frame *frame = medea_scanner_top(scanner);
    fits = fits && frame;
    if (fits && frame->call != MEDEA_NONE)
        return frame->call;
    medea_block_call *call = medea_scanner_add(scanner, calls, call_count);
    if (!call)
        return MEDEA_NONE;
    *call = (medea_block_call){.enter_ns = fits ? frame->enter_ns : time_ns,
                               .leave_ns = time_ns,
                               .callpath = frame ? frame->callpath : MEDEA_NONE,
                               .can_wait = fits && !scanner->blocks->roles[frame->region].polls};
    const uint32_t index = (uint32_t)(scanner->at->call_count - 1);
    if (fits)
        frame->call = index;
    return index;
}

static void enter(medea_scanner *scanner, const medea_event *event)
{
    if (!medea_reserve(scanner->frames, scanner->frame_capacity, scanner->depth + 1)) {
        scanner->failed = true;
        return;
    }
    medea_frame *frame = &scanner->frames[scanner->depth++];
    *frame = (medea_frame){.enter_ns = event->time_ns,
                           .region = event->region,
                           .callpath = event->callpath,
                           .call = MEDEA_NONE,
                           .barrier = MEDEA_NONE};
    if (scanner->awaits_enter || scanner->blocks->roles[event->region].barrier)
        medea_threads_enter(scanner, frame);
}

/* A collective that is known only by its name. */
static void assume_collective(medea_scanner *scanner, const medea_role *role, int64_t time_ns)
{
    const medea_event event = {.time_ns = time_ns,
                               .kind = MEDEA_EVENT_COLLECTIVE,
                               .operation =
                                   role->finalize ? MEDEA_OPERATION_DESTROY : role->operation,
                               .communicator = MEDEA_NONE,
                               .peer = MEDEA_NONE,
                               .bytes = MEDEA_UNKNOWN_BYTES,
                               .bytes_received = MEDEA_UNKNOWN_BYTES,
                               .request = MEDEA_NO_REQUEST};
    medea_requests_take(scanner, &event);
    if (role->finalize && !scanner->failed)
        scanner->at->collectives[scanner->at->collective_count - 1].shape = MEDEA_SHAPE_FINALIZE;
}

static void leave_mpi(medea_scanner *scanner, const medea_frame *frame, int64_t time_ns)
{
    const medea_role *role = &scanner->blocks->roles[frame->region];
    medea_frame *outer = scanner->depth > 1 ? &scanner->frames[scanner->depth - 2] : NULL;
    const medea_role *outer_role = outer ? &scanner->blocks->roles[outer->region] : NULL;
    /* Where MPI_X calls PMPI_X, the inner visit stands for both. */
    const bool wrapped = outer_role && outer_role->mpi && outer_role->finalize == role->finalize;
    if (role->finalize ? !wrapped : role->operation && !frame->recorded)
        assume_collective(scanner, role, time_ns);
    if (frame->recorded)
        scanner->uses[frame->region].recorded = true;
    else if (role->transfers)
        scanner->uses[frame->region].silent_visits++;
    if (wrapped && frame->recorded)
        outer->recorded = true;
}

static void leave(medea_scanner *scanner, int64_t time_ns)
{
    const medea_frame *frame = medea_scanner_top(scanner);
    if (!frame)
        return;
    if (scanner->blocks->roles[frame->region].mpi)
        leave_mpi(scanner, frame, time_ns);
    if (scanner->team_depth > 0)
        medea_threads_leave(scanner, frame, time_ns);
    if (frame->call != MEDEA_NONE)
        scanner->at->calls[frame->call].leave_ns = time_ns;
    scanner->depth--;
}

static void take(medea_scanner *scanner, const medea_event *event)
{
    if (scanner->largest_team)
        medea_threads_count_idle(scanner, event->time_ns);
    if (event->kind == MEDEA_EVENT_ENTER)
        enter(scanner, event);
    else if (event->kind == MEDEA_EVENT_LEAVE)
        leave(scanner, event->time_ns);
    else if (event->kind <= MEDEA_EVENT_COLLECTIVE)
        medea_requests_take(scanner, event);
    else
        medea_threads_take(scanner, event);
}

/* Gives back what doubling took beyond the need. */
static void *trimmed(void *items, size_t count, size_t item_size)
{
    void *smaller = count > 0 ? realloc(items, count * item_size) : NULL;
    return smaller ? smaller : items;
}

static void trim(medea_location_blocks *at)
{
    at->calls = trimmed(at->calls, at->call_count, sizeof *at->calls);
    at->sends = trimmed(at->sends, at->send_count, sizeof *at->sends);
    at->receives = trimmed(at->receives, at->receive_count, sizeof *at->receives);
    at->collectives = trimmed(at->collectives, at->collective_count, sizeof *at->collectives);
    at->barriers = trimmed(at->barriers, at->barrier_count, sizeof *at->barriers);
}

static medea_status scan_location(medea_store *store, medea_scanner *scanner, medea_error *err)
{
    medea_events *cursor = NULL;
    medea_status status =
        medea_events_open(store, scanner->blocks->run, scanner->location, &cursor, err);
    medea_threads_begin(scanner);
    for (size_t count = 1; status == MEDEA_OK && count > 0 && !scanner->failed;) {
        const medea_event *events = NULL;
        status = medea_events_next(cursor, &events, &count, err);
        for (size_t i = 0; status == MEDEA_OK && i < count && !scanner->failed; i++)
            take(scanner, &events[i]);
    }
    medea_events_close(cursor);
    trim(scanner->at);
    medea_threads_end(scanner);
    return status;
}

medea_status medea_scan_process(medea_store *store, medea_blocks *blocks, uint32_t process,
                                medea_region_use *uses, medea_coverage *coverage, medea_error *err)
{
    const uint32_t first = blocks->process_start[process], end = blocks->process_start[process + 1];
    medea_scanner scanner = {
        .blocks = blocks, .uses = uses, .coverage = coverage, .defers = end - first > 1};
    medea_status status = MEDEA_OK;
    for (uint32_t i = first; i < end && status == MEDEA_OK && !scanner.failed; i++) {
        scanner.location = blocks->by_process[i];
        scanner.at = &blocks->locations[scanner.location];
        scanner.depth = 0;
        scanner.capacity = (medea_scanner){0}.capacity;
        if (blocks->run->locations[scanner.location].kind == MEDEA_LOCATION_THREAD)
            status = scan_location(store, &scanner, err);
    }
    medea_requests_finish(&scanner);
    free(scanner.frames);
    free(scanner.teams);
    return status == MEDEA_OK && scanner.failed ? medea_fail_memory(err) : status;
}
