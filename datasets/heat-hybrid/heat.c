/*
 * Heat spreading through a plate, with MPI and OpenMP: ./heat [STEPS]
 *
 * Each rank has a band of rows, and each thread a block of those. The rows near the top edge burn,
 * and cost four times as much as the others; the fire moves down as time goes on. So rank 0 is the
 * slowest, and gets slower until the fire fills its first thread's block.
 *
 * A row's cost is spent asleep. That way the waits are those of a machine with a core for each
 * thread, even on one that has fewer.
 */
#include <medea/annotate.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROWS = 16, COLUMNS = 1024, ROW_COST_NS = 1000000, STEPS_PER_BURNING_ROW = 8 };

static double plate[ROWS + 2][COLUMNS], next[ROWS + 2][COLUMNS];
static int rank, ranks;

static void exchange_halos(void)
{
    const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    const int below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    MPI_Request requests[4];
    medea_region_begin("exchange_halos");
    MPI_Irecv(plate[0], COLUMNS, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(plate[ROWS + 1], COLUMNS, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(plate[1], COLUMNS, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(plate[ROWS], COLUMNS, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    medea_region_end("exchange_halos");
}

/* Returns the sum of the squared changes. */
static double update_row(int row, int step)
{
    const int burns = rank * ROWS + row <= 3 + step / STEPS_PER_BURNING_ROW;
    double change = 0;
    for (int column = 1; column < COLUMNS - 1; column++) {
        const double around = plate[row - 1][column] + plate[row + 1][column] +
                              plate[row][column - 1] + plate[row][column + 1];
        next[row][column] = around / 4 + burns;
        change +=
            (next[row][column] - plate[row][column]) * (next[row][column] - plate[row][column]);
    }
    nanosleep(&(struct timespec){.tv_nsec = burns ? 4 * ROW_COST_NS : ROW_COST_NS}, NULL);
    return change;
}

static double sweep(int step)
{
    double change = 0;
    medea_region_begin("sweep");
#pragma omp parallel for schedule(static) reduction(+ : change)
    for (int row = 1; row <= ROWS; row++)
        change += update_row(row, step);
    memcpy(plate[1], next[1], ROWS * sizeof *plate);
    medea_region_end("sweep");
    return change;
}

int main(int count, char **words)
{
    int level;
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int steps = count > 1 ? (int)strtol(words[1], NULL, 10) : 80;
    medea_parameter("steps", steps);
    double residual = 0;
    for (int step = 0; step < steps; step++) {
        medea_iteration_begin("step", (unsigned long)step);
        exchange_halos();
        const double change = sweep(step);
        if (step % 4 == 3) {
            MPI_Allreduce(&change, &residual, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
            medea_counter("residual", residual);
        }
        medea_iteration_end("step");
    }
    if (rank == 0)
        printf("residual %.6g\n", residual);
    return MPI_Finalize();
}
