/* Stands for the user's program in the manual's commands. */
#include <medea/annotate.h>
#include <mpi.h>
#include <stdlib.h>

static double solve(long rounds)
{
    double sum = 0;
    for (long i = 1; i <= rounds; i++)
        sum += 1 / (double)i;
    return sum;
}

int main(int argc, char **argv)
{
    static double out[256], in[256];
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const long size = argc > 1 ? atol(argv[1]) : 1000;
    for (int step = 0; step < 60; step++) {
        medea_iteration_begin("step", step);
        medea_region_begin("solve");
        out[0] = solve(size * (rank + 1));
        medea_region_end("solve");
        MPI_Sendrecv(out, 200 + step % 50, MPI_DOUBLE, (rank + 1) % ranks, 0, in, 256, MPI_DOUBLE,
                     (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        medea_iteration_end("step");
    }
    return MPI_Finalize();
}
