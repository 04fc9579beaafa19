/*
 * The linear shallow-water equations on a periodic, staggered grid, as in a climate model's
 * dynamical core. Each rank has a band of rows and exchanges halo rows every step. Every few steps
 * a filter needs whole columns, so the height is transposed there and back.
 */
#include <math.h>
#include <medea/annotate.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STEPS_BETWEEN_FILTERS = 4, MOST_RANKS = 1024 };
static const double courant = 0.5;

static int rank, ranks;

/* A protocol moves `count` values to the rank `distance` ahead, and an equal block to every rank.
 */
typedef struct {
    const char *name;
    void (*shift)(const double *out, double *in, int count, int distance);
    void (*all_to_all)(const double *out, double *in, int count);
} protocol;

static int ahead(int distance)
{
    return (rank + distance + ranks) % ranks;
}

/* To a neighbour only. Every second rank receives first, or all would wait to send. */
static void shift_blocking(const double *out, double *in, int count, int distance)
{
    const bool sends_first = rank % 2 == 0;
    if (sends_first)
        MPI_Send(out, count, MPI_DOUBLE, ahead(distance), 0, MPI_COMM_WORLD);
    MPI_Recv(in, count, MPI_DOUBLE, ahead(-distance), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (!sends_first)
        MPI_Send(out, count, MPI_DOUBLE, ahead(distance), 0, MPI_COMM_WORLD);
}

static void shift_sendrecv(const double *out, double *in, int count, int distance)
{
    MPI_Sendrecv(out, count, MPI_DOUBLE, ahead(distance), 0, in, count, MPI_DOUBLE,
                 ahead(-distance), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void shift_nonblocking(const double *out, double *in, int count, int distance)
{
    MPI_Request requests[2];
    MPI_Irecv(in, count, MPI_DOUBLE, ahead(-distance), 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, count, MPI_DOUBLE, ahead(distance), 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void shift_collective(const double *out, double *in, int count, int distance)
{
    int sent[MOST_RANKS] = {0}, received[MOST_RANKS] = {0};
    static const int offsets[MOST_RANKS];
    sent[ahead(distance)] = received[ahead(-distance)] = count;
    MPI_Alltoallv(out, sent, offsets, MPI_DOUBLE, in, received, offsets, MPI_DOUBLE,
                  MPI_COMM_WORLD);
}

static void keep_own_block(const double *out, double *in, int count)
{
    memcpy(in + (size_t)rank * count, out + (size_t)rank * count, count * sizeof *in);
}

/* With a power of two of ranks, each round pairs them all. */
static void all_to_all_blocking(const double *out, double *in, int count)
{
    keep_own_block(out, in, count);
    for (int round = 1; round < ranks; round++) {
        const int peer = rank ^ round;
        const size_t block = (size_t)peer * count;
        if (rank < peer)
            MPI_Send(out + block, count, MPI_DOUBLE, peer, 1, MPI_COMM_WORLD);
        MPI_Recv(in + block, count, MPI_DOUBLE, peer, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank > peer)
            MPI_Send(out + block, count, MPI_DOUBLE, peer, 1, MPI_COMM_WORLD);
    }
}

static void all_to_all_sendrecv(const double *out, double *in, int count)
{
    keep_own_block(out, in, count);
    for (int distance = 1; distance < ranks; distance++)
        shift_sendrecv(out + (size_t)ahead(distance) * count, in + (size_t)ahead(-distance) * count,
                       count, distance);
}

static void all_to_all_nonblocking(const double *out, double *in, int count)
{
    static MPI_Request requests[2 * MOST_RANKS];
    int posted = 0;
    for (int distance = 1; distance < ranks; distance++) {
        const int from = ahead(-distance), to = ahead(distance);
        MPI_Irecv(in + (size_t)from * count, count, MPI_DOUBLE, from, 1, MPI_COMM_WORLD,
                  &requests[posted++]);
        MPI_Isend(out + (size_t)to * count, count, MPI_DOUBLE, to, 1, MPI_COMM_WORLD,
                  &requests[posted++]);
    }
    keep_own_block(out, in, count);
    MPI_Waitall(posted, requests, MPI_STATUSES_IGNORE);
}

static void all_to_all_collective(const double *out, double *in, int count)
{
    MPI_Alltoall(out, count, MPI_DOUBLE, in, count, MPI_DOUBLE, MPI_COMM_WORLD);
}

static const protocol protocols[] = {
    {"blocking", shift_blocking, all_to_all_blocking},
    {"sendrecv", shift_sendrecv, all_to_all_sendrecv},
    {"nonblocking", shift_nonblocking, all_to_all_nonblocking},
    {"collective", shift_collective, all_to_all_collective},
};

typedef struct {
    const protocol *protocol;
    int size, rows;
    double *height, *east, *north; /* each with a halo row on either side */
    double *blocks, *columns;
} ocean;

static void exchange(const ocean *self, const double *edge, double *halo, int distance)
{
    medea_region_begin("halo");
    self->protocol->shift(edge, halo, self->size, distance);
    medea_region_end("halo");
}

/* Forward-backward: the velocities from the height, then the height from the new velocities. */
static void advance(ocean *self)
{
    const int size = self->size, cells = self->rows * size;
    double *height = self->height, *east = self->east, *north = self->north;
    exchange(self, height, height + cells, -1);
    medea_region_begin("momentum");
    for (int row = 0; row < cells; row += size)
        for (int x = 0; x < size; x++) {
            east[row + x] -= courant * (height[row + (x + 1 < size ? x + 1 : 0)] - height[row + x]);
            north[row + x] -= courant * (height[row + size + x] - height[row + x]);
        }
    medea_region_end("momentum");
    exchange(self, north + cells - size, north - size, 1);
    medea_region_begin("continuity");
    for (int row = 0; row < cells; row += size)
        for (int x = 0; x < size; x++)
            height[row + x] -= courant * (east[row + x] - east[row + (x > 0 ? x : size) - 1] +
                                          north[row + x] - north[row - size + x]);
    medea_region_end("continuity");
}

/* Brings this rank all rows of its share of the columns, or takes them back. */
static void transpose(ocean *self, bool back)
{
    medea_region_begin("transpose");
    const int rows = self->rows;
    if (back)
        self->protocol->all_to_all(self->columns, self->blocks, rows * rows);
    for (int peer = 0; peer < ranks; peer++)
        for (int row = 0; row < rows; row++) {
            double *packed = self->blocks + (size_t)(peer * rows + row) * rows;
            double *spread = self->height + (size_t)row * self->size + (size_t)peer * rows;
            memcpy(back ? spread : packed, back ? packed : spread, rows * sizeof *packed);
        }
    if (!back)
        self->protocol->all_to_all(self->blocks, self->columns, rows * rows);
    medea_region_end("transpose");
}

/* A recursive smoother, which runs along the whole of each column. */
static void filter(ocean *self)
{
    transpose(self, false);
    medea_region_begin("filter");
    for (int i = self->rows; i < self->size * self->rows; i++)
        self->columns[i] += 0.01 * (self->columns[i - self->rows] - self->columns[i]);
    medea_region_end("filter");
    transpose(self, true);
}

/* Returns the sum of the squared heights. */
static double simulate(ocean *self, int steps)
{
    const int cells = self->rows * self->size;
    for (int i = 0; i < cells; i++) {
        const int row = rank * self->rows + i / self->size;
        const double x = (double)(i % self->size) / self->size, y = (double)row / self->size;
        self->height[i] = 1 + exp(-50 * ((x - 0.5) * (x - 0.5) + (y - 0.3) * (y - 0.3)));
    }
    for (int step = 0; step < steps; step++) {
        medea_iteration_begin("step", step);
        advance(self);
        if (step % STEPS_BETWEEN_FILTERS == 0)
            filter(self);
        medea_iteration_end("step");
    }
    double own = 0, all = 0;
    for (int i = 0; i < cells; i++)
        own += self->height[i] * self->height[i];
    MPI_Allreduce(&own, &all, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return all;
}

int main(int argc, char **argv)
{
    ocean self = {.size = argc == 4 ? atoi(argv[2]) : 0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (size_t i = 0; self.size > 0 && i < sizeof protocols / sizeof *protocols; i++)
        if (strcmp(protocols[i].name, argv[1]) == 0)
            self.protocol = &protocols[i];
    if (!self.protocol || ranks < 2 || ranks > MOST_RANKS || ranks & (ranks - 1) ||
        self.size % ranks) {
        fputs("usage: shallow blocking|sendrecv|nonblocking|collective SIZE STEPS,\n"
              "on 2, 4, 8... ranks that divide SIZE\n",
              stderr);
        return MPI_Abort(MPI_COMM_WORLD, 2);
    }
    self.rows = self.size / ranks;
    const size_t field = (size_t)(self.rows + 2) * self.size;
    double *memory = calloc(5 * field, sizeof *memory);
    if (!memory)
        return MPI_Abort(MPI_COMM_WORLD, 1);
    self.height = memory + self.size;
    self.east = self.height + field;
    self.north = self.east + field;
    self.blocks = self.north + field;
    self.columns = self.blocks + field;

    const double energy = simulate(&self, atoi(argv[3]));
    if (rank == 0)
        printf("%s on %d ranks: squared height %.9g\n", argv[1], ranks, energy);
    free(memory);
    return MPI_Finalize();
}
