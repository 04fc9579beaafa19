/* The start and end of an MPI job, with the measurement of clock offsets, and MPI_Pcontrol. */
#include "record/mpi/communicators.h"
#include "record/mpi/roll_call.h"
#include "record/probe/costs.h"
#include <inttypes.h>
#include <stdlib.h>

enum { ROUND_TRIPS = 32 };

/* Rank 0 and the first rank of each other host, if there are other hosts. */
static MPI_Comm timekeepers;
static bool keeps_time;

static void answer_time_requests(int peer)
{
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        PMPI_Recv(NULL, 0, MPI_BYTE, peer, 0, timekeepers, MPI_STATUS_IGNORE);
        uint64_t now_ns = medea_clock_steady_ns();
        PMPI_Send(&now_ns, 1, MPI_UINT64_T, peer, 0, timekeepers);
    }
}

/* Cristian's method: the answer is taken to be from the middle of the quickest round trip. */
static void ask_for_time(void)
{
    uint64_t quickest_ns = UINT64_MAX, own_ns = 0, reference_ns = 0;
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        uint64_t start_ns = medea_clock_steady_ns(), answer_ns = 0;
        PMPI_Send(NULL, 0, MPI_BYTE, 0, 0, timekeepers);
        PMPI_Recv(&answer_ns, 1, MPI_UINT64_T, 0, 0, timekeepers, MPI_STATUS_IGNORE);
        uint64_t trip_ns = medea_clock_steady_ns() - start_ns;
        if (trip_ns < quickest_ns) {
            quickest_ns = trip_ns;
            own_ns = start_ns + trip_ns / 2;
            reference_ns = answer_ns;
        }
    }
    medea_note("offset %" PRIu64 " %" PRIu64, own_ns, reference_ns);
}

static void measure_offsets(void)
{
    int rank, size;
    PMPI_Comm_rank(timekeepers, &rank);
    PMPI_Comm_size(timekeepers, &size);
    if (rank > 0)
        ask_for_time();
    for (int peer = 1; rank == 0 && peer < size; peer++)
        answer_time_requests(peer);
}

static void choose_timekeepers(int rank)
{
    MPI_Comm host;
    int rank_on_host;
    PMPI_Comm_split(MPI_COMM_WORLD, (int)(medea_process_host() % INT_MAX), rank, &host);
    PMPI_Comm_rank(host, &rank_on_host);
    PMPI_Comm_free(&host);
    keeps_time = rank_on_host == 0;
    PMPI_Comm_split(MPI_COMM_WORLD, keeps_time ? 0 : MPI_UNDEFINED, rank, &timekeepers);
}

/* Returns the job's id. All ranks must be recorded. */
static uint64_t meet_other_ranks(int rank)
{
    /* The maxima of a value and of its complement also tell whether it is the same everywhere. */
    int64_t host = (int64_t)(medea_process_host() >> 1);
    int64_t facts[] = {(int64_t)medea_clock_ns(CLOCK_REALTIME), host, ~host}, maxima[3];
    PMPI_Allreduce(facts, maxima, 3, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    if (maxima[1] != ~maxima[2]) {
        choose_timekeepers(rank);
        if (keeps_time)
            measure_offsets();
        PMPI_Barrier(MPI_COMM_WORLD); /* or the others would wait in the program's first call */
    }
    return (uint64_t)maxima[0];
}

typedef int reduction(const void *, void *, int, MPI_Datatype, MPI_Op, MPI_Comm);

static void reduce_alone(reduction *reduce)
{
    int in = 0, out;
    reduce(&in, &out, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);
}

static void recorded_call(void)
{
    reduce_alone(PMPI_Allreduce);
}

static void unrecorded_call(void)
{
    reduce_alone((reduction *)(void (*)(void))medea_mpi_unrecorded(MEDEA_MPI_Allreduce));
}

static void measure_cost(medea_thread *thread)
{
    uint64_t with_ps = medea_probe_cost_ps(thread, recorded_call);
    uint64_t without_ps = medea_probe_cost_ps(thread, unrecorded_call);
    if (with_ps > without_ps)
        medea_note("call_cost %" PRIu64, with_ps - without_ps);
}

static void begin_job(medea_thread *thread)
{
    int rank, size, level, round = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    PMPI_Query_thread(&level);
    if (level == MPI_THREAD_MULTIPLE)
        medea_mpi_expect_threads();
    medea_log_share_disk((uint64_t)size);
    uint64_t job = medea_roll_call(medea_process_raw_folder(), rank, size, &round)
                       ? meet_other_ranks(rank)
                       : medea_raw_pair((uint32_t)round, (uint32_t)size);
    medea_note("rank %" PRIu64 " %d %d", job, rank, size);
    medea_communicators_begin(job);
    measure_cost(thread);
    medea_note_clock();
}

int medea_mpi_init(medea_mpi_call *call)
{
    int result = medea_call_run(call);
    if (result == MPI_SUCCESS)
        begin_job(call->thread);
    call->leave = medea_mpi_now();
    return medea_call_leave(call, result);
}

int medea_mpi_finalize(medea_mpi_call *call)
{
    call->recorded = !(medea_process_silence & MEDEA_STOPPED); /* it ends the run, paused or not */
    call->enter = medea_mpi_now();
    medea_call_enter(call);
    if (keeps_time) {
        measure_offsets();
        PMPI_Comm_free(&timekeepers);
        keeps_time = false;
    }
    int result = medea_call_forward(call);
    medea_note("finalized");
    medea_note_clock();
    return medea_call_leave(call, result);
}

int medea_mpi_control(medea_mpi_call *call)
{
    int level = medea_call_arguments(call)[0].integer;
    if (level == 0 || level == 1) {
        unsigned before = level == 0 ? atomic_fetch_or(&medea_process_silence, MEDEA_PAUSED)
                                     : atomic_fetch_and(&medea_process_silence, ~MEDEA_PAUSED);
        if (before == (level == 0 ? 0 : MEDEA_PAUSED))
            MEDEA_WRITE(call->thread, MEDEA_RAW_SWITCH, medea_mpi_now(), (uint64_t)level);
    }
    static atomic_flag has_paused = ATOMIC_FLAG_INIT;
    if (level == 0 && !atomic_flag_test_and_set(&has_paused))
        medea_note("remark MPI_Pcontrol paused the recording: paused time counts for the enclosing "
                   "region, and a message that crosses a pause lacks one of its ends");
    return medea_call_forward(call);
}
