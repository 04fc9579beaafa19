/* For bench_record.py. Prints the nanoseconds that a call takes: of an empty function, or with any
 * argument of MPI, where a rank passes messages to itself so that it never waits. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

#define UNINSTRUMENTED __attribute__((no_instrument_function))
enum { FUNCTION_CALLS = 3000000, ROUNDS = 200000, CALLS_PER_ROUND = 5 };

UNINSTRUMENTED static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void empty(void)
{
}

UNINSTRUMENTED static double time_functions(void)
{
    const double start_ns = now_ns();
    for (int call = 0; call < FUNCTION_CALLS; call++)
        empty();
    return (now_ns() - start_ns) / FUNCTION_CALLS;
}

UNINSTRUMENTED static double time_mpi(void)
{
    MPI_Init(NULL, NULL);
    const double start_ns = now_ns();
    for (int round = 0, in; round < ROUNDS; round++) {
        MPI_Request request;
        MPI_Irecv(&in, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
        MPI_Send(&round, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Allreduce(&round, &in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    const double call_ns = (now_ns() - start_ns) / (ROUNDS * CALLS_PER_ROUND);
    MPI_Finalize();
    return call_ns;
}

int main(int count, char **words)
{
    (void)words;
    printf("call_ns %.2f\n", count > 1 ? time_mpi() : time_functions());
    return 0;
}
