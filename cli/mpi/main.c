/* medea-mpi: rank 0 is medea, and the other ranks serve it. This is the only file that calls MPI.
 */
#include "base/ranks.h"
#include "cli/program.h"
#include "cli/terminal.h"
#include "study/serve.h"
#include <mpi.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { PIECE_BYTES = 1 << 30 }; /* MPI counts in int */

static medea_transport transport;
static MPI_Request *requests; /* two for each rank */
static MPI_Status *statuses;  /* gcc takes MPICH's MPI_STATUSES_IGNORE for an overflow */

/* MPI's own waiting would keep a core busy for as long as the leader works alone. */
static void wait_for(int count)
{
    const double start = MPI_Wtime();
    for (int done = 0; MPI_Testall(count, requests, &done, statuses), !done;) {
        if (MPI_Wtime() - start < 2e-3)
            sched_yield();
        else
            nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    }
}

static void swap_numbers(const uint64_t *out, uint64_t *in)
{
    MPI_Ialltoall(out, 1, MPI_UINT64_T, in, 1, MPI_UINT64_T, MPI_COMM_WORLD, requests);
    wait_for(1);
}

static int piece_of(const medea_parcel *parcel, size_t done)
{
    return parcel->size > done ? (int)MEDEA_MIN(parcel->size - done, PIECE_BYTES) : 0;
}

static void swap_parcels(const medea_parcel *const *out, const medea_parcel *in)
{
    int count = 1;
    for (size_t done = 0; count > 0; done += PIECE_BYTES) {
        count = 0;
        for (uint32_t step = 1; step < transport.count; step++) {
            const int rank = (int)((transport.rank + step) % transport.count);
            if (piece_of(&in[rank], done) > 0)
                MPI_Irecv(in[rank].data + done, piece_of(&in[rank], done), MPI_BYTE, rank, 0,
                          MPI_COMM_WORLD, &requests[count++]);
            if (piece_of(out[rank], done) > 0)
                MPI_Isend(out[rank]->data + done, piece_of(out[rank], done), MPI_BYTE, rank, 0,
                          MPI_COMM_WORLD, &requests[count++]);
        }
        wait_for(count);
    }
}

/* Ranks that are not bound to cores of their own would each start a thread for every core. */
static void share_cores(void)
{
    MPI_Comm node;
    int neighbours = 1;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &neighbours);
    MPI_Comm_free(&node);
    const int share = (int)MEDEA_MAX(sysconf(_SC_NPROCESSORS_ONLN) / neighbours, 1);
    if (!getenv("OMP_NUM_THREADS"))
        omp_set_num_threads(MEDEA_MIN(omp_get_max_threads(), share));
}

static int lead(int argc, char **argv)
{
    static char output_buffer[1 << 16];
    /* mpirun puts a terminal in between, wherever the output goes. */
    medea_terminal_ignore();
    setvbuf(stdout, output_buffer, _IOFBF, sizeof output_buffer);
    const int status = medea_program_run(argc, argv);
    const char *reason = medea_ranks_why_alone();
    for (int i = 1; i < argc; i++)
        reason = strcmp(argv[i], "--quiet") == 0 || strcmp(argv[i], "--version") == 0 ||
                         strcmp(argv[i], "--help") == 0
                     ? NULL
                     : reason;
    if (reason && status == 0)
        medea_print_message("rank 0 worked alone", reason);
    while (medea_ranks_summon(MEDEA_JOB_NONE, NULL) != MEDEA_OK)
        continue;
    return status;
}

int main(int argc, char **argv)
{
    int provided = 0, rank = 0, count = 1, status = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    share_cores();
    transport = (medea_transport){(uint32_t)rank, (uint32_t)count, swap_numbers, swap_parcels};
    requests = calloc(2 * (size_t)count, sizeof(MPI_Request));
    statuses = calloc(2 * (size_t)count, sizeof *statuses);
    if (!requests || !statuses || !medea_ranks_start(&transport)) {
        medea_print_message("error", "out of memory");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    medea_survive_file_limit();
    if (rank == 0)
        status = lead(argc, argv);
    else
        medea_study_serve();
    medea_ranks_stop();
    free(requests);
    free(statuses);
    MPI_Finalize();
    return status;
}
