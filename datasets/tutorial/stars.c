/* The tutorial's slow program: stars that attract each other along a line, in MPI. */
#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { STARS = 2400, STEPS = 40 };

static double position[STARS], force[STARS];

static bool is_mine(int star, int rank, int ranks)
{
    return star * ranks / STARS == rank;
}

/* Each pair is visited once, from its later star. */
__attribute__((noinline)) static void add_forces(int rank, int ranks)
{
    memset(force, 0, sizeof force);
    for (int star = 0; star < STARS; star++) {
        if (!is_mine(star, rank, ranks))
            continue;
        for (int other = 0; other < star; other++) {
            const double gap = position[other] - position[star], square = gap * gap + 0.01;
            const double pull = gap / (square * sqrt(square));
            force[star] += pull;
            force[other] -= pull;
        }
    }
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int star = 0; star < STARS; star++)
        position[star] = star + sin(star) / 4;
    for (int step = 0; step < STEPS; step++) {
        add_forces(rank, ranks);
        MPI_Allreduce(MPI_IN_PLACE, force, STARS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        for (int star = 0; star < STARS; star++)
            position[star] += 1e-3 * force[star];
    }
    if (rank == 0)
        printf("The stars span %.4f.\n", position[STARS - 1] - position[0]);
    MPI_Finalize();
    return 0;
}
