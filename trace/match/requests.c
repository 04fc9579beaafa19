/* Turns MPI events into message ends and collectives, joining the two halves of each request.
 *
 * A block takes its place when it is posted, since that order decides what matches what. An id
 * that is posted again while open has lost its completion. */
#include "trace/match/scanner.h"
#include <stdlib.h>

/* A location's first, which an open receive has. */
static const medea_envelope no_envelope = {MEDEA_UNKNOWN_BYTES, MEDEA_NONE, MEDEA_NONE, 0};

static const medea_message_end open_end = {.time_ns = MEDEA_NEVER,
                                           .start_call = MEDEA_NONE,
                                           .end_call = MEDEA_NONE,
                                           .partner = {MEDEA_NONE, MEDEA_NONE}};

static const medea_collective open_collective = {.start_call = MEDEA_NONE,
                                                 .end_call = MEDEA_NONE,
                                                 .communicator = MEDEA_NONE,
                                                 .root = MEDEA_NONE,
                                                 .meeting = MEDEA_NONE,
                                                 .awaited = {MEDEA_NONE, MEDEA_NONE}};

static inline void describe_end(medea_scanner *scanner, uint32_t location, medea_message_end *end,
                                const medea_event *event)
{
    end->time_ns = event->time_ns;
    end->envelope =
        medea_envelope_index(&scanner->blocks->locations[location], &scanner->envelopes,
                             (medea_envelope){event->kind == MEDEA_EVENT_SEND ? event->bytes : 0,
                                              event->peer, event->communicator, event->tag});
    scanner->failed |= end->envelope == MEDEA_NONE;
}

/* MPI_Init, MPI_Comm_free and their like make or free a handle too, but wait for no one by that. */
static medea_shape shape_of(const medea_blocks *blocks, const medea_request_step *step)
{
    const medea_shape shape = medea_operation_shape(step->event->operation);
    const medea_role *role =
        medea_call_role(blocks, medea_blocks_call(blocks, step->location, step->call));
    const bool meets =
        step->event->request != MEDEA_NO_REQUEST || (role->can_block && !role->finalize);
    return shape == MEDEA_SHAPE_CREATION && !meets ? MEDEA_SHAPE_OTHER : shape;
}

/* Ends the block `ref`, which an event of the kind `opener` started. */
static inline void complete(medea_scanner *scanner, uint8_t opener, medea_ref ref,
                            const medea_request_step *step)
{
    medea_blocks *blocks = scanner->blocks;
    const medea_event *event = step->event;
    if (ref.location != step->location)
        blocks->locations[step->location].shares_requests = true;
    if (opener == MEDEA_EVENT_COLLECTIVE_POST) {
        medea_collective *member = medea_blocks_at(blocks, collectives, ref);
        member->end_call = step->call;
        member->end_location = step->location;
        member->operation = event->operation;
        member->shape = (uint8_t)shape_of(blocks, step);
        member->communicator = event->communicator;
        member->root = event->peer;
        member->bytes_sent = event->bytes;
        member->bytes_received = event->bytes_received;
        return;
    }
    medea_message_end *end = opener == MEDEA_EVENT_SEND ? medea_blocks_at(blocks, sends, ref)
                                                        : medea_blocks_at(blocks, receives, ref);
    end->end_call = step->call;
    end->end_location = step->location;
    end->cancelled = event->kind == MEDEA_EVENT_CANCEL;
    if (event->kind == MEDEA_EVENT_RECEIVE)
        describe_end(scanner, ref.location, end, event);
}

/* The kind of event that starts what an event of `kind` is about. */
static uint8_t opener_of(uint8_t kind)
{
    return kind == MEDEA_EVENT_SEND_COMPLETE ? MEDEA_EVENT_SEND
           : kind == MEDEA_EVENT_RECEIVE     ? MEDEA_EVENT_RECEIVE_POST
           : kind == MEDEA_EVENT_COLLECTIVE  ? MEDEA_EVENT_COLLECTIVE_POST
                                             : kind;
}

/* Adds a block to the step's location, started by `call`. Returns its index. */
static inline uint32_t start(medea_scanner *scanner, const medea_request_step *step, uint32_t call)
{
    const uint8_t opener = opener_of(step->event->kind);
    if (opener == MEDEA_EVENT_COLLECTIVE_POST) {
        medea_collective *member = medea_scanner_add(scanner, collectives, collective_count);
        if (!member)
            return MEDEA_NONE;
        *member = open_collective;
        member->start_call = call;
        member->start_ns = call == MEDEA_NONE ? 0 : scanner->at->calls[call].enter_ns;
        member->is_sparse = call != MEDEA_NONE &&
                            medea_call_role(scanner->blocks, &scanner->at->calls[call])->sparse;
        member->end_location = step->location;
        return (uint32_t)(member - scanner->at->collectives);
    }
    const bool sends = opener == MEDEA_EVENT_SEND;
    medea_message_end *end = sends ? medea_scanner_add(scanner, sends, send_count)
                                   : medea_scanner_add(scanner, receives, receive_count);
    if (!end)
        return MEDEA_NONE;
    if (scanner->at->envelope_count == 0)
        scanner->failed |=
            medea_envelope_index(scanner->at, &scanner->envelopes, no_envelope) == MEDEA_NONE;
    *end = open_end;
    end->start_call = call;
    end->end_location = step->location;
    if (sends)
        describe_end(scanner, step->location, end, step->event);
    return (uint32_t)(end - (sends ? scanner->at->sends : scanner->at->receives));
}

/* A receive or collective whose posting was not recorded goes last among its location's. */
static void complete_unposted(medea_scanner *scanner, const medea_request_step *step)
{
    if (scanner->defers) {
        scanner->at = &scanner->blocks->locations[step->location];
        scanner->capacity.receives = scanner->at->receive_count;
        scanner->capacity.collectives = scanner->at->collective_count;
    }
    const bool receives = step->event->kind == MEDEA_EVENT_RECEIVE;
    const uint32_t index = start(scanner, step, receives ? MEDEA_NONE : step->call);
    if (index != MEDEA_NONE)
        complete(scanner, opener_of(step->event->kind), (medea_ref){step->location, index}, step);
}

static void add_test(medea_scanner *scanner, const medea_request_step *step, uint8_t opener,
                     medea_ref block)
{
    medea_location_blocks *at = &scanner->blocks->locations[step->location];
    if (at->test_count > 0 && at->tests[at->test_count - 1].call == step->call)
        at->tests[at->test_count - 1].block = MEDEA_NO_REF;
    else if (medea_reserve(at->tests, at->test_capacity, at->test_count + 1))
        at->tests[at->test_count++] = (medea_test){block, step->call, opener};
    else
        scanner->failed = true;
}

enum { LOCATION_BITS = 28 };

static inline void follow(medea_scanner *scanner, const medea_request_step *step)
{
    const uint8_t kind = step->event->kind;
    const uint64_t request = step->event->request;
    if (step->index != MEDEA_NONE) {
        uint64_t *open = medea_map_insert(&scanner->requests, request, 0);
        if (open)
            *open = medea_pair_key((uint32_t)kind << LOCATION_BITS | step->location, step->index);
        scanner->failed |= !open;
        return;
    }
    const uint64_t *open = medea_map_find(&scanner->requests, request);
    const uint8_t opener = open ? (uint8_t)(*open >> (32 + LOCATION_BITS)) : 0;
    const bool cancels = kind == MEDEA_EVENT_CANCEL && opener != MEDEA_EVENT_COLLECTIVE_POST;
    const medea_ref block =
        open ? (medea_ref){(uint32_t)(*open >> 32) & ((1U << LOCATION_BITS) - 1), (uint32_t)*open}
             : MEDEA_NO_REF;
    if (kind == MEDEA_EVENT_TEST) {
        add_test(scanner, step, opener, block);
    } else if (open && (cancels || opener == opener_of(kind))) {
        complete(scanner, opener, block, step);
        medea_map_remove(&scanner->requests, request);
    } else if (kind == MEDEA_EVENT_RECEIVE || kind == MEDEA_EVENT_COLLECTIVE) {
        complete_unposted(scanner, step);
    }
}

void medea_requests_take(medea_scanner *scanner, const medea_event *event)
{
    medea_frame *frame = medea_scanner_top(scanner);
    const medea_role *role = frame ? &scanner->blocks->roles[frame->region] : NULL;
    const bool in_call =
        role && (role->mpi || medea_is_communication(role->activity)) && !role->sampled;
    if (in_call && event->kind != MEDEA_EVENT_TEST)
        frame->recorded = true;
    medea_request_step step = {event, scanner->location,
                               medea_scanner_call(scanner, in_call, event->time_ns), MEDEA_NONE};
    const uint8_t opener = opener_of(event->kind);
    const bool blocks = event->request == MEDEA_NO_REQUEST;
    const bool whole = event->kind == MEDEA_EVENT_SEND || event->kind == MEDEA_EVENT_RECEIVE ||
                       event->kind == MEDEA_EVENT_COLLECTIVE;
    if (blocks
            ? whole
            : event->kind == opener && opener != MEDEA_EVENT_CANCEL && opener != MEDEA_EVENT_TEST)
        step.index = start(scanner, &step, step.call);
    if (scanner->failed)
        return;
    if (blocks) {
        if (whole)
            complete(scanner, opener, (medea_ref){step.location, step.index}, &step);
    } else if (!scanner->defers) {
        follow(scanner, &step);
    } else if (medea_reserve(scanner->steps, scanner->step_capacity, scanner->step_count + 1)) {
        scanner->steps[scanner->step_count] =
            (medea_deferred_step){*event, step, scanner->step_count};
        scanner->step_count++;
    } else {
        scanner->failed = true;
    }
}

static int by_time(const void *left, const void *right)
{
    const medea_deferred_step *a = left, *b = right;
    if (a->event.time_ns != b->event.time_ns)
        return a->event.time_ns < b->event.time_ns ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

void medea_requests_finish(medea_scanner *scanner)
{
    const size_t count = scanner->step_count;
    if (count > 0 && scanner->steps[0].step.location != scanner->steps[count - 1].step.location)
        qsort(scanner->steps, count, sizeof *scanner->steps, by_time);
    for (size_t i = 0; i < count && !scanner->failed; i++) {
        scanner->steps[i].step.event = &scanner->steps[i].event;
        follow(scanner, &scanner->steps[i].step);
    }
    free(scanner->steps);
    medea_map_release(&scanner->requests);
}
