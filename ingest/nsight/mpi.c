/* The tables of MPI. A row names ranks and a process's own handle of a communicator. What those are
 * in the run is known only when every rank's export has been read. */
#include "ingest/mpi_calls.h"
#include "ingest/nsight/export.h"
#include <stdlib.h>

#define ON_THREAD "start! end globalTid textId "
enum { START, END, THREAD, NAME, HANDLE, PEER, BYTES, REQUEST, TAG, RECEIVED = TAG };
enum { MOST_RANKS = 1 << 20, MOST_MEMBERS = 1 << 25 /* of all communicators together */ };

/** A communicator, as one process knows it. */
typedef struct {
    uint32_t process;
    int64_t local_rank, size; /* NSIGHT_NULL unless the export lists its communicators */
    uint64_t identity;
    uint32_t communicator;
} handle;

struct nsight_mpi {
    handle *handles;
    size_t handle_count, handle_capacity;
    medea_map handle_ids, processes; /* the latter by rank */
    /* What a later MPI_Wait completes, in the order of the starting calls. */
    struct request {
        uint64_t key;
        int64_t start_ns;
        medea_event completion;
    } * requests;
    size_t request_count, request_capacity;
    /* A call with several messages or requests has a row for each. */
    int64_t last_call[NAME + 1];
    medea_raw_span *last_span;
};

static handle *handle_of(nsight_export *self, uint32_t process, int64_t value)
{
    struct nsight_mpi *mpi = self->mpi;
    const uint64_t *index =
        process != MEDEA_NONE &&
                medea_reserve(mpi->handles, mpi->handle_capacity, mpi->handle_count + 1)
            ? medea_map_insert(&mpi->handle_ids, medea_mix((uint64_t)value) + process,
                               mpi->handle_count)
            : NULL;
    self->capture.book.run->pool.failed |= !index;
    if (index && *index == mpi->handle_count)
        mpi->handles[mpi->handle_count++] =
            (handle){process, NSIGHT_NULL, NSIGHT_NULL, 0, MEDEA_NONE};
    return index ? &mpi->handles[*index] : NULL;
}

static void read_rank(void *context, const nsight_row *row)
{
    nsight_export *self = context;
    const uint32_t process = medea_nsight_process(self, row->at[0]);
    if (process != MEDEA_NONE && row->at[1] >= 0 && row->at[1] < MOST_RANKS)
        self->capture.processes[process].rank = row->at[1];
}

/* Older versions only name the main thread after the rank. */
static void read_thread_name(void *context, const nsight_row *row)
{
    static const char prefix[] = "MPI Rank ";
    const char *name = medea_nsight_string(context, row->at[1]);
    if (name && medea_starts_with(name, prefix))
        read_rank(context,
                  &(nsight_row){.at = {row->at[0], strtol(name + strlen(prefix), NULL, 10)}});
}

static void read_communicator(void *context, const nsight_row *row)
{
    enum { RANK, OWN_HANDLE, LOCAL_RANK, SIZE, ROOT, ROOTS_ID };
    nsight_export *self = context;
    const uint64_t *process = medea_map_find(&self->mpi->processes, (uint64_t)row->at[RANK]);
    handle *known = process ? handle_of(self, (uint32_t)*process, row->at[OWN_HANDLE]) : NULL;
    if (!known || row->at[LOCAL_RANK] < 0 || row->at[LOCAL_RANK] >= row->at[SIZE] ||
        row->at[SIZE] > MOST_RANKS)
        return;
    known->local_rank = row->at[LOCAL_RANK];
    known->size = row->at[SIZE];
    known->identity = medea_mix(medea_pair_key((uint32_t)row->at[ROOT], (uint32_t)known->size)) +
                      (uint64_t)row->at[ROOTS_ID];
}

/* Returns the call's span, and whether the row before was of the same call. */
static medea_raw_span *call_of(nsight_export *self, const nsight_row *row, bool *is_repeated)
{
    struct nsight_mpi *mpi = self->mpi;
    *is_repeated = mpi->last_span && memcmp(mpi->last_call, row->at, sizeof mpi->last_call) == 0;
    if (*is_repeated)
        return mpi->last_span;
    memcpy(mpi->last_call, row->at, sizeof mpi->last_call);
    mpi->last_span = medea_nsight_on_thread(self, row);
    if (mpi->last_span)
        mpi->last_span->name = medea_nsight_name(self, row->at[NAME], MEDEA_SPAN_RANGE);
    return self->capture.book.run->pool.failed ? NULL : mpi->last_span;
}

static uint64_t bytes_of(int64_t value)
{
    return value < 0 ? MEDEA_UNKNOWN_BYTES : (uint64_t)value;
}

/* Until the end, `communicator` is an index into the handles, and `peer` a rank in it. */
static medea_event event_of(nsight_export *self, const nsight_row *row, medea_event_kind kind)
{
    const handle *known =
        handle_of(self, medea_nsight_process(self, row->at[THREAD]), row->at[HANDLE]);
    return (medea_event){.kind = (uint8_t)kind,
                         .communicator = known ? (uint32_t)(known - self->mpi->handles) : 0,
                         .peer = row->at[PEER] < 0 ? MEDEA_NONE : (uint32_t)row->at[PEER],
                         .bytes = bytes_of(row->at[BYTES]),
                         .request = MEDEA_NO_REQUEST};
}

static uint64_t request_key(nsight_export *self, const nsight_row *row, int64_t request)
{
    return medea_mix((uint64_t)request) + medea_nsight_process(self, row->at[THREAD]);
}

static void start_request(nsight_export *self, const nsight_row *row, medea_raw_span *span,
                          medea_event start, medea_event completion)
{
    struct nsight_mpi *mpi = self->mpi;
    start.request = completion.request = mpi->request_count;
    medea_span_attach(&self->capture.book, span, start);
    if (medea_reserve(mpi->requests, mpi->request_capacity, mpi->request_count + 1))
        mpi->requests[mpi->request_count++] =
            (struct request){request_key(self, row, row->at[REQUEST]), span->start_ns, completion};
    else
        self->capture.book.run->pool.failed = true;
}

static void read_message(void *context, const nsight_row *row)
{
    nsight_export *self = context;
    bool is_repeated;
    medea_raw_span *span = call_of(self, row, &is_repeated);
    const char *name = medea_nsight_string(self, row->at[NAME]);
    if (!span || !name || row->at[PEER] == NSIGHT_NULL || strstr(name, "_init") ||
        strcasestr(name, "probe"))
        return;
    const bool sends = strcasestr(name, "send") && !is_repeated;
    medea_event event = event_of(self, row, sends ? MEDEA_EVENT_SEND : MEDEA_EVENT_RECEIVE);
    event.tag = row->at[TAG] < 0 ? MEDEA_NONE : (uint32_t)row->at[TAG];
    if (!medea_starts_with(name, "MPI_I"))
        medea_span_attach(&self->capture.book, span, event);
    else if (sends)
        start_request(self, row, span, event, (medea_event){.kind = MEDEA_EVENT_SEND_COMPLETE});
    else
        start_request(self, row, span, (medea_event){.kind = MEDEA_EVENT_RECEIVE_POST}, event);
}

static void read_collective(void *context, const nsight_row *row)
{
    nsight_export *self = context;
    bool is_repeated;
    medea_raw_span *span = call_of(self, row, &is_repeated);
    const char *name = medea_nsight_string(self, row->at[NAME]);
    const medea_mpi_call call = medea_mpi_call_named(name ? name : "");
    if (!span || is_repeated || call.operation == MEDEA_OPERATION_OTHER)
        return;
    medea_event event = event_of(self, row, MEDEA_EVENT_COLLECTIVE);
    event.operation = (uint8_t)call.operation;
    event.bytes_received = bytes_of(row->at[RECEIVED]);
    if (!medea_mpi_is_rooted(call.operation))
        event.peer = MEDEA_NONE;
    if (call.is_collective)
        medea_span_attach(&self->capture.book, span, event);
    else
        start_request(self, row, span, (medea_event){.kind = MEDEA_EVENT_COLLECTIVE_POST}, event);
}

static int compare_requests(const void *left, const void *right)
{
    const struct request *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

/* MPI uses a handle again once it is free, so a wait completes the latest request that had it. */
static void read_wait(void *context, const nsight_row *row)
{
    nsight_export *self = context;
    struct nsight_mpi *mpi = self->mpi;
    bool is_repeated;
    medea_raw_span *span = call_of(self, row, &is_repeated);
    const char *name = medea_nsight_string(self, row->at[NAME]);
    if (!span || !name || medea_starts_with(name, "MPI_Start"))
        return;
    const struct request wanted = {request_key(self, row, row->at[NAME + 1]), span->start_ns, {0}};
    size_t low = 0, high = mpi->request_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (compare_requests(&mpi->requests[middle], &wanted) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    struct request *found = low > 0 ? &mpi->requests[low - 1] : NULL;
    if (found && found->key == wanted.key && found->completion.kind != MEDEA_EVENT_KIND_COUNT) {
        medea_span_attach(&self->capture.book, span, found->completion);
        found->completion.kind = MEDEA_EVENT_KIND_COUNT;
    }
}

static void read_other(void *context, const nsight_row *row)
{
    bool is_repeated;
    call_of(context, row, &is_repeated);
}

static medea_status read_ranks(nsight_export *self, medea_error *err)
{
    const nsight_database *database = &self->database;
    medea_status status =
        medea_nsight_scan(database, "ThreadNames", "globalTid nameId", read_thread_name, self, err);
    if (status == MEDEA_OK)
        status = medea_nsight_scan(database, "MPI_RANKS", "globalTid rank", read_rank, self, err);
    for (size_t i = self->first_process; i < self->capture.process_count; i++)
        if (self->capture.processes[i].rank >= 0)
            self->capture.book.run->pool.failed |= !medea_map_insert(
                &self->mpi->processes, (uint64_t)self->capture.processes[i].rank, i);
    if (status == MEDEA_OK)
        status = medea_nsight_scan(database, "MPI_COMMUNICATORS",
                                   "rank commHandle localRank size groupRoot groupRootUid",
                                   read_communicator, self, err);
    return status;
}

medea_status medea_nsight_read_mpi(nsight_export *self, medea_error *err)
{
    static const struct {
        const char *table, *columns;
        nsight_row_reader *read;
    } tables[] = {
        {"MPI_P2P_EVENTS", ON_THREAD "commHandle remoteRank size requestHandle tag", read_message},
        {"MPI_COLLECTIVES_EVENTS", ON_THREAD "commHandle rootRank size requestHandle recvSize",
         read_collective},
        {"MPI_START_WAIT_EVENTS", ON_THREAD "requestHandle", read_wait},
        {"MPI_OTHER_EVENTS", ON_THREAD, read_other},
    };
    if (!self->mpi && !(self->mpi = calloc(1, sizeof *self->mpi)))
        return medea_fail_memory(err);
    struct nsight_mpi *mpi = self->mpi;
    mpi->request_count = 0;
    medea_status status = read_ranks(self, err);
    for (size_t i = 0; status == MEDEA_OK && i < MEDEA_COUNT(tables); i++) {
        if (tables[i].read == read_wait && mpi->request_count > 0)
            qsort(mpi->requests, mpi->request_count, sizeof *mpi->requests, compare_requests);
        mpi->last_span = NULL;
        status = medea_nsight_scan(&self->database, tables[i].table, tables[i].columns,
                                   tables[i].read, self, err);
    }
    return status;
}

/* Where the export does not list them, a process's only communicator is taken to be the world. */
static void presume_worlds(nsight_export *self, medea_pool *pool)
{
    const medea_capture *capture = &self->capture;
    struct nsight_mpi *mpi = self->mpi;
    uint32_t *counts = medea_pool_take(pool, capture->process_count, sizeof *counts);
    int64_t size = 0;
    for (size_t i = 0; i < capture->process_count; i++)
        size = MEDEA_MAX(size, capture->processes[i].rank + 1);
    for (size_t i = 0; counts && i < mpi->handle_count; i++)
        counts[mpi->handles[i].process]++;
    for (size_t i = 0; counts && i < mpi->handle_count; i++) {
        handle *known = &mpi->handles[i];
        const int64_t rank = capture->processes[known->process].rank;
        if (known->size == NSIGHT_NULL && counts[known->process] == 1 && rank >= 0)
            *known = (handle){known->process, rank, size, 0, MEDEA_NONE};
    }
}

static int compare_handles(const void *left, const void *right)
{
    const handle *a = *(handle *const *)left, *b = *(handle *const *)right;
    if (a->identity != b->identity)
        return a->identity < b->identity ? -1 : 1;
    return (a->size > b->size) - (a->size < b->size);
}

static void add_communicators(nsight_export *self, medea_pool *pool)
{
    medea_run *run = self->capture.book.run;
    const size_t count = self->mpi->handle_count;
    handle **order = (handle **)medea_pool_take(pool, count, sizeof *order);
    uint32_t *members = medea_pool_take(pool, MOST_RANKS, sizeof *members);
    if (!order || !members)
        return;
    for (size_t i = 0; i < count; i++)
        order[i] = &self->mpi->handles[i];
    qsort((void *)order, count, sizeof *order, compare_handles);
    size_t room = MOST_MEMBERS;
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && compare_handles(&order[first], &order[end]) == 0;)
            end++;
        const int64_t size = order[first]->size;
        if (size == NSIGHT_NULL || (size_t)size > room)
            continue;
        room -= (size_t)size;
        memset(members, 0xFF, (size_t)size * sizeof *members);
        for (size_t i = first; i < end; i++) {
            members[order[i]->local_rank] = self->capture.processes[order[i]->process].number;
            order[i]->communicator = (uint32_t)run->communicator_count;
        }
        const char *name = medea_pool_format(pool, "communicator %zu", run->communicator_count);
        medea_run_add_communicator(run, &(medea_communicator){name, MEDEA_COMMUNICATOR_PROCESSES,
                                                              members, (size_t)size, 0});
    }
}

void medea_nsight_finish_mpi(nsight_export *self)
{
    medea_span_book *book = &self->capture.book;
    medea_run *run = book->run;
    if (self->mpi->handle_count == 0)
        return;
    medea_pool pool = {0};
    presume_worlds(self, &pool);
    add_communicators(self, &pool);
    run->pool.failed |= pool.failed;
    medea_pool_release(&pool);
    for (size_t i = 0; !run->pool.failed && i < book->detail_count; i++) {
        medea_event *event = &book->details[i].event;
        if (event->kind != MEDEA_EVENT_SEND && event->kind != MEDEA_EVENT_RECEIVE &&
            event->kind != MEDEA_EVENT_COLLECTIVE)
            continue;
        event->communicator = self->mpi->handles[event->communicator].communicator;
        if (event->communicator == MEDEA_NONE) {
            event->kind = MEDEA_EVENT_KIND_COUNT;
            medea_run_repair(run, "unknown_communicator", 1,
                             "the export does not say which ranks some MPI calls are between, so "
                             "their waiting is unknown");
            continue;
        }
        const medea_communicator *group = &run->communicators[event->communicator];
        event->peer = event->peer < group->member_count ? group->members[event->peer] : MEDEA_NONE;
    }
}

void medea_nsight_release_mpi(nsight_export *self)
{
    if (!self->mpi)
        return;
    free(self->mpi->handles);
    free(self->mpi->requests);
    medea_map_release(&self->mpi->handle_ids);
    medea_map_release(&self->mpi->processes);
    free(self->mpi);
}
