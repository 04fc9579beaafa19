#include "trace_builder.h"
#include "base/text.h"
#include "study/open.h"

test_trace *trace_begin(const char *path, const char *name, uint32_t ranks)
{
    test_trace *trace = calloc(1, sizeof *trace);
    uint32_t *members = calloc(ranks + 1, sizeof *members);
    assert_non_null(trace);
    assert_non_null(members);
    assert_ok(medea_trace_store_open(path, path ? MEDEA_STORE_CREATE : MEDEA_STORE_TEMPORARY,
                                     &trace->store, &test_error));
    assert_ok(medea_store_begin(trace->store, &test_error));
    assert_ok(medea_store_sink_open(trace->store, &trace->sink, &test_error));
    assert_ok(trace->sink->begin_run(trace->sink, name, &trace->run, &test_error));
    trace->run->format = "test";
    for (uint32_t rank = 0; rank < ranks; rank++) {
        const medea_location location = {.name = test_format("rank %u", rank), .process = rank};
        members[rank] = medea_run_add_location(trace->run, &location);
    }
    const medea_communicator world = {
        .name = "MPI_COMM_WORLD", .members = members, .member_count = ranks};
    medea_run_add_communicator(trace->run, &world);
    free(members);
    return trace;
}

const medea_run *trace_end(test_trace *trace)
{
    assert_ok(trace->sink->end_run(trace->sink, &test_error));
    assert_ok(medea_store_end(trace->store, MEDEA_OK, &test_error));
    return trace->run;
}

void trace_destroy(test_trace *trace)
{
    medea_store_sink_close(trace->sink);
    medea_store_close(trace->store);
    free(trace);
}

uint32_t trace_thread(test_trace *trace, uint32_t rank)
{
    uint32_t thread = 0;
    for (size_t i = 0; i < trace->run->location_count; i++)
        thread += trace->run->locations[i].process == rank;
    const medea_location location = {
        .name = test_format("rank %u thread %u", rank, thread), .process = rank, .thread = thread};
    return medea_run_add_location(trace->run, &location);
}

static const struct {
    const char *name, *role;
} collectives[MEDEA_OPERATION_COUNT] = {
    {"MPI_Other", "coll_other"},       {"MPI_Barrier", "barrier"},
    {"MPI_Bcast", "coll_one2all"},     {"MPI_Scatter", "coll_one2all"},
    {"MPI_Gather", "coll_all2one"},    {"MPI_Reduce", "coll_all2one"},
    {"MPI_Allgather", "coll_all2all"}, {"MPI_Alltoall", "coll_all2all"},
    {"MPI_Allreduce", "coll_all2all"}, {"MPI_Reduce_scatter", "coll_all2all"},
    {"MPI_Scan", "coll_other"},        {"MPI_Exscan", "coll_other"},
    {"MPI_Init", "function"},          {"MPI_Finalize", "function"},
    {"MPI_Win_fence", "rma"},          {"MPI_Neighbor_alltoall", "coll_other"},
    {"MPI_File_write_all", "file_io"},
};

static const char *role_of(const char *name)
{
    static const struct {
        const char *prefix, *role;
    } roles[] = {{"MPI_", "point2point"},        {"!$omp parallel", "parallel"},
                 {"!$omp barrier", "barrier"},   {"!$omp implicit barrier", "implicit_barrier"},
                 {"!$omp critical", "critical"}, {"!$omp for", "loop"}};
    for (size_t i = 0; i < MEDEA_COUNT(collectives); i++)
        if (strcmp(name, collectives[i].name) == 0)
            return collectives[i].role;
    for (size_t i = 0; i < MEDEA_COUNT(roles); i++)
        if (medea_starts_with(name, roles[i].prefix))
            return roles[i].role;
    return "function";
}

uint32_t trace_region(test_trace *trace, const char *name)
{
    const char *paradigm = medea_starts_with(name, "MPI_")    ? "mpi"
                           : medea_starts_with(name, "!$omp") ? "openmp"
                                                              : "user";
    return medea_run_add_region(
        trace->run, &(medea_region){.name = name, .paradigm = paradigm, .role = role_of(name)});
}

void trace_event(test_trace *trace, uint32_t location, double time, medea_event event)
{
    event.time_ns = llround(time * 1e9);
    assert_ok(trace->sink->events(trace->sink, location, &event, 1, &test_error));
}

void trace_enter(test_trace *trace, uint32_t location, double time, const char *region)
{
    trace_event(trace, location, time,
                (medea_event){.kind = MEDEA_EVENT_ENTER, .region = trace_region(trace, region)});
}

void trace_leave(test_trace *trace, uint32_t location, double time)
{
    trace_event(trace, location, time,
                (medea_event){.kind = MEDEA_EVENT_LEAVE, .region = MEDEA_NONE});
}

void trace_visit(test_trace *trace, uint32_t location, double enter, double leave,
                 const char *region)
{
    trace_enter(trace, location, enter, region);
    trace_leave(trace, location, leave);
}

void trace_script(test_trace *trace, uint32_t location, const char *script)
{
    medea_pool pool = {0};
    size_t count = 0;
    const char **words = medea_split(&pool, script, ' ', &count);
    assert_int_equal(count % 2, 0);
    for (size_t i = 0; i < count; i += 2) {
        const char *name = words[i + 1] + 1;
        const medea_event event = {.kind = name[-1] == '+' ? MEDEA_EVENT_ENTER : MEDEA_EVENT_LEAVE,
                                   .region = *name ? trace_region(trace, name) : MEDEA_NONE};
        trace_event(trace, location, strtod(words[i], NULL), event);
    }
    medea_pool_release(&pool);
}

/* A send starts at the enter; all else is done at the leave. */
static void add_call(test_trace *trace, uint32_t location, double enter, double leave,
                     const char *region, medea_event event)
{
    event.request = MEDEA_NO_REQUEST;
    trace_enter(trace, location, enter, region);
    trace_event(trace, location, event.kind == MEDEA_EVENT_SEND ? enter : leave, event);
    trace_leave(trace, location, leave);
}

void trace_send(test_trace *trace, uint32_t location, double enter, double leave, uint32_t receiver,
                uint32_t tag, uint64_t bytes)
{
    add_call(trace, location, enter, leave, "MPI_Send",
             (medea_event){.kind = MEDEA_EVENT_SEND, .peer = receiver, .tag = tag, .bytes = bytes});
}

void trace_receive(test_trace *trace, uint32_t location, double enter, double leave,
                   uint32_t sender, uint32_t tag, uint64_t bytes)
{
    add_call(
        trace, location, enter, leave, "MPI_Recv",
        (medea_event){.kind = MEDEA_EVENT_RECEIVE, .peer = sender, .tag = tag, .bytes = bytes});
}

void trace_collective(test_trace *trace, uint32_t location, double enter, double leave,
                      medea_operation operation, uint32_t root)
{
    const uint64_t bytes = operation == MEDEA_OPERATION_BARRIER ? 0 : 8;
    add_call(trace, location, enter, leave, collectives[operation].name,
             (medea_event){.kind = MEDEA_EVENT_COLLECTIVE,
                           .operation = (uint8_t)operation,
                           .peer = root,
                           .bytes = bytes,
                           .bytes_received = bytes});
}

const char *store_text(medea_store *store, const char *sql)
{
    medea_rows *rows = NULL;
    const medea_value *row = NULL;
    assert_ok(medea_store_query(store, sql, false, &rows, &test_error));
    assert_ok(rows->next(rows, &row, &test_error));
    medea_label buffer;
    const char *text = row && row[0].type != MEDEA_NULL
                           ? test_format("%s", medea_value_text(row[0], &buffer))
                           : NULL;
    medea_rows_close(rows);
    return text;
}

double store_number(medea_store *store, const char *sql)
{
    const char *text = store_text(store, sql);
    return text ? strtod(text, NULL) : NAN;
}
