/*
 * Bratu's equation of thermal ignition, -laplace(u) = lambda exp(u), on a square of n x n points.
 * Red-black over-relaxation runs until it converges, so only a run tells how many sweeps it takes.
 * Each rank has a band of rows.
 */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static const double lambda = 5, tolerance = 1e-7;

typedef struct {
    int n, first_row, rows;
    int above, below; /* ranks */
    double *u;        /* with a border all round */
} band;

static void exchange(const band *self)
{
    const int width = self->n + 2;
    double *top = self->u + width, *bottom = self->u + (size_t)self->rows * width;
    MPI_Sendrecv(top, width, MPI_DOUBLE, self->above, 0, bottom + width, width, MPI_DOUBLE,
                 self->below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(bottom, width, MPI_DOUBLE, self->below, 1, top - width, width, MPI_DOUBLE,
                 self->above, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* A Newton step at each point of one colour. Returns the sum of the steps' squares. */
static double relax(const band *self, int colour)
{
    const int width = self->n + 2;
    const double step = 1.0 / (self->n + 1), weight = 2 / (1 + 2.4 * step);
    double squares = 0;
    for (int row = 1; row <= self->rows; row++) {
        double *u = self->u + (size_t)row * width;
        for (int x = 1 + (self->first_row + row + colour) % 2; x <= self->n; x += 2) {
            const double heat = step * step * lambda * exp(u[x]);
            const double around = u[x - 1] + u[x + 1] + u[x - width] + u[x + width];
            const double change = (around - 4 * u[x] + heat) / (4 - heat);
            u[x] += weight * change;
            squares += change * change;
        }
    }
    return squares;
}

static int solve(const band *self)
{
    int sweeps = 0;
    double all = 1;
    while (all > tolerance * tolerance) {
        double own = 0;
        for (int colour = 0; colour < 2; colour++) {
            exchange(self);
            own += relax(self, colour);
        }
        MPI_Allreduce(&own, &all, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        sweeps++;
    }
    return sweeps;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    band self = {.n = argc == 2 ? atoi(argv[1]) : 0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    self.first_row = self.n * rank / ranks;
    self.rows = self.n * (rank + 1) / ranks - self.first_row;
    self.above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    self.below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    self.u =
        self.n >= ranks ? calloc((size_t)(self.rows + 2) * (self.n + 2), sizeof *self.u) : NULL;
    if (!self.u) {
        fputs("usage: bratu N, with a row or more for each rank\n", stderr);
        return MPI_Abort(MPI_COMM_WORLD, 2);
    }
    const int sweeps = solve(&self);
    if (rank == 0)
        printf("n=%d on %d ranks: %d sweeps\n", self.n, ranks, sweeps);
    free(self.u);
    return MPI_Finalize();
}
