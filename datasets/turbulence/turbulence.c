/*
 * A turbulent jet in a channel: vorticity is carried along a mean flow and damped by an eddy
 * viscosity, which is costly only where the flow is sheared. Tracer particles ride in the jet.
 * The tuned version gives the same answer.
 */
#include <math.h>
#include <medea/annotate.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 256, HEIGHT = 256, PARTICLES_PER_ROW = 96, VISCOSITY_ROUNDS = 4 };
enum { JET_FIRST_ROW = 24, JET_END_ROW = 104 };
/* What a row of the jet costs in rows outside it, from the profile of the tuned routines. */
enum { JET_ROW_COST = 6 };

typedef double row[WIDTH];

typedef struct {
    bool tuned;
    int rank, ranks, first_row, end_row;
    row now[HEIGHT + 2], next[HEIGHT + 2], viscosity[HEIGHT + 2]; /* row y is at y + 1 */
    double faces[WIDTH + 1];                                      /* of the cells, along the flow */
    double particles[HEIGHT][PARTICLES_PER_ROW];
} channel;

static bool in_jet(int y)
{
    return y >= JET_FIRST_ROW && y < JET_END_ROW;
}

static double speed_at(int y)
{
    return in_jet(y) ? 0.5 : 0.1;
}

/* Equal numbers of rows, or, when tuned, equal costs. */
static int first_row_of(const channel *self, int rank)
{
    const int jet_cost = self->tuned ? JET_ROW_COST : 1;
    const int total = HEIGHT + (jet_cost - 1) * (JET_END_ROW - JET_FIRST_ROW);
    int y = 0;
    for (int cost = 0; cost * self->ranks < total * rank; y++)
        cost += in_jet(y) ? jet_cost : 1;
    return y;
}

static void exchange(channel *self)
{
    const int below = self->rank > 0 ? self->rank - 1 : MPI_PROC_NULL;
    const int above = self->rank + 1 < self->ranks ? self->rank + 1 : MPI_PROC_NULL;
    MPI_Sendrecv(self->now[self->end_row], WIDTH, MPI_DOUBLE, above, 0, self->now[self->first_row],
                 WIDTH, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(self->now[self->first_row + 1], WIDTH, MPI_DOUBLE, below, 0,
                 self->now[self->end_row + 1], WIDTH, MPI_DOUBLE, above, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

/* A mixing-length model, whose damping depends on the viscosity itself. */
static void eddy_viscosity(channel *self)
{
    for (int y = self->first_row; y < self->end_row; y++)
        for (int x = 0; in_jet(y) && x < WIDTH; x++) {
            const double shear = fabs(self->now[y + 2][x] - self->now[y][x]) + 0.01;
            double viscosity = 0.02;
            for (int round = 0; round < VISCOSITY_ROUNDS; round++) {
                const double ratio = shear / (shear + 20 * viscosity);
                viscosity = 0.02 + 0.1 * (self->tuned ? ratio * ratio * ratio : pow(ratio, 3));
            }
            self->viscosity[y + 1][x] = viscosity - 0.02;
        }
}

static void transport(channel *self)
{
    for (int y = self->first_row + 1; y <= self->end_row; y++)
        for (int x = 0; x < WIDTH; x++) {
            const double here = self->now[y][x], upstream = self->now[y][(x + WIDTH - 1) % WIDTH];
            const double curvature = self->now[y - 1][x] + self->now[y + 1][x] - 2 * here;
            self->next[y][x] = here + speed_at(y - 1) * (upstream - here) +
                               (0.02 + self->viscosity[y][x]) * curvature;
        }
    memcpy(self->now[self->first_row + 1], self->next[self->first_row + 1],
           (self->end_row - self->first_row) * sizeof(row));
}

/* The jet is stirred where it enters. */
static void force(channel *self, int step)
{
    for (int y = self->first_row; y < self->end_row; y++)
        self->now[y + 1][0] = (in_jet(y) ? 1 : 0.05) * sin(0.3 * step + 0.7 * y);
}

static int cell_of(const channel *self, double position)
{
    if (self->tuned) /* the cells are of one width */
        return (int)position;
    int cell = 0;
    while (self->faces[cell + 1] <= position)
        cell++;
    return cell;
}

static void track_particles(channel *self)
{
    for (int y = self->first_row; y < self->end_row; y++)
        for (int i = 0; in_jet(y) && i < PARTICLES_PER_ROW; i++) {
            double *position = &self->particles[y][i];
            *position += speed_at(y) + 0.1 * self->now[y + 1][cell_of(self, *position)];
            *position -= *position >= WIDTH ? WIDTH : 0;
        }
}

/* The sum of the squared vorticity and of the particles' positions, over all ranks. */
static double statistics(const channel *self)
{
    double own = 0, all = 0;
    for (int y = self->first_row; y < self->end_row; y++) {
        for (int x = 0; x < WIDTH; x++)
            own += self->now[y + 1][x] * self->now[y + 1][x];
        for (int i = 0; in_jet(y) && i < PARTICLES_PER_ROW; i++)
            own += self->particles[y][i] / WIDTH;
    }
    MPI_Allreduce(&own, &all, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return all;
}

#define MEASURED(routine, ...)                                                                     \
    do {                                                                                           \
        medea_region_begin(#routine);                                                              \
        routine(__VA_ARGS__);                                                                      \
        medea_region_end(#routine);                                                                \
    } while (0)

static double simulate(channel *self, int steps)
{
    for (int x = 0; x <= WIDTH; x++)
        self->faces[x] = x;
    for (int y = 0; y < HEIGHT; y++)
        for (int i = 0; i < PARTICLES_PER_ROW; i++)
            self->particles[y][i] = (double)WIDTH * i / PARTICLES_PER_ROW;
    for (int step = 0; step < steps; step++) {
        medea_iteration_begin("step", step);
        MEASURED(force, self, step);
        MEASURED(exchange, self);
        MEASURED(eddy_viscosity, self);
        MEASURED(transport, self);
        MEASURED(track_particles, self);
        medea_iteration_end("step");
    }
    return statistics(self);
}

int main(int argc, char **argv)
{
    static channel self;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &self.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &self.ranks);
    self.tuned = argc == 3 && strcmp(argv[1], "tuned") == 0;
    if (argc != 3 || (!self.tuned && strcmp(argv[1], "original") != 0) || self.ranks > 64) {
        fputs("usage: turbulence original|tuned STEPS, on at most 64 ranks\n", stderr);
        return MPI_Abort(MPI_COMM_WORLD, 2);
    }
    self.first_row = first_row_of(&self, self.rank);
    self.end_row = first_row_of(&self, self.rank + 1);
    const double checksum = simulate(&self, atoi(argv[2]));
    if (self.rank == 0)
        printf("%s on %d ranks: checksum %.9g\n", argv[1], self.ranks, checksum);
    return MPI_Finalize();
}
