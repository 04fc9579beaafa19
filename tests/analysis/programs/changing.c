/* A solver whose work is a sleep, with known changes. Usage: changing STEPS
 * From 80% of the steps on, rank 1 solves 50 ms longer; every 10th step saves. */
#include <medea/annotate.h>
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

static void work(const char *name, long microseconds)
{
    medea_region_begin(name);
    nanosleep(&(struct timespec){.tv_nsec = 1000 * microseconds}, NULL);
    medea_region_end(name);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const unsigned long steps = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;

    for (unsigned long step = 0; step < steps; step++) {
        double residual = 1;
        medea_iteration_begin("step", step);
        work("solve", rank == 1 && step >= steps * 8 / 10 ? 53000 : 3000);
        if (step % 10 == 9)
            work("save", 10000);
        MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        medea_iteration_end("step");
    }
    MPI_Finalize();
    return 0;
}
