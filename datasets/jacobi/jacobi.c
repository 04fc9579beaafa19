/*
 * Jacobi relaxation of a square plate with one hot edge. Its rows are dealt to the ranks in strips:
 * one strip each (block), strips of one row (cyclic), or of eight (block-cyclic).
 */
#include <math.h>
#include <medea/annotate.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int rank, ranks;
    int width, strip_rows, strips; /* a rank's strip s is strip s * ranks + rank of the plate */
    double *now, *next;            /* each strip lies between a halo row above and one below */
    double *outgoing, *incoming;
} plate;

static double *row_of(const plate *self, double *values, int strip, int row)
{
    return values + ((size_t)strip * (self->strip_rows + 2) + row + 1) * self->width;
}

/* Hands every strip's last row down (step 1) or first row up (step -1), in one message. */
static void shift_rows(plate *self, int step)
{
    const int last_sender = step > 0 ? self->ranks - 1 : 0;
    const int to = (self->rank + step + self->ranks) % self->ranks;
    const int from = (self->rank - step + self->ranks) % self->ranks;
    /* Between the last rank and the first, a row goes to the next round of strips. */
    const int sent = self->strips - (self->rank == last_sender);
    const int received = self->strips - (from == last_sender);
    const int first_sent = step < 0 && sent < self->strips;
    const int first_received = step > 0 && received < self->strips;
    const int edge = step > 0 ? self->strip_rows - 1 : 0, halo = step > 0 ? -1 : self->strip_rows;
    const size_t row_bytes = self->width * sizeof(double);

    for (int i = 0; i < sent; i++)
        memcpy(self->outgoing + (size_t)i * self->width,
               row_of(self, self->now, first_sent + i, edge), row_bytes);
    MPI_Request requests[2];
    MPI_Irecv(self->incoming, received * self->width, MPI_DOUBLE, from, 0, MPI_COMM_WORLD,
              &requests[0]);
    MPI_Isend(self->outgoing, sent * self->width, MPI_DOUBLE, to, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < received; i++)
        memcpy(row_of(self, self->now, first_received + i, halo),
               self->incoming + (size_t)i * self->width, row_bytes);
}

/* Returns the sum of the squared changes. */
static double relax(plate *self)
{
    double change = 0;
    for (int strip = 0; strip < self->strips; strip++)
        for (int row = 0; row < self->strip_rows; row++) {
            const double *here = row_of(self, self->now, strip, row);
            const double *above = here - self->width, *below = here + self->width;
            double *next = row_of(self, self->next, strip, row);
            for (int x = 1; x < self->width - 1; x++) {
                next[x] = 0.25 * (above[x] + below[x] + here[x - 1] + here[x + 1]);
                change += (next[x] - here[x]) * (next[x] - here[x]);
            }
        }
    double *old = self->now;
    self->now = self->next;
    self->next = old;
    return change;
}

static double solve(plate *self, int steps)
{
    double change = 0;
    for (int step = 0; step < steps; step++) {
        medea_iteration_begin("step", step);
        medea_region_begin("exchange");
        shift_rows(self, 1);
        shift_rows(self, -1);
        medea_region_end("exchange");
        medea_region_begin("relax");
        const double own_change = relax(self);
        medea_region_end("relax");
        MPI_Allreduce(&own_change, &change, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        medea_iteration_end("step");
    }
    return sqrt(change);
}

static int strip_rows_of(const char *policy, int own_rows)
{
    return strcmp(policy, "block") == 0          ? own_rows
           : strcmp(policy, "cyclic") == 0       ? 1
           : strcmp(policy, "block-cyclic") == 0 ? 8
                                                 : 0;
}

int main(int argc, char **argv)
{
    plate self = {.width = argc == 4 ? atoi(argv[2]) : 0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &self.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &self.ranks);
    self.strip_rows = self.width > 0 ? strip_rows_of(argv[1], self.width / self.ranks) : 0;
    if (self.strip_rows < 1 || self.width % (self.strip_rows * self.ranks) != 0) {
        fputs("usage: jacobi block|cyclic|block-cyclic SIZE STEPS, with whole strips\n", stderr);
        return MPI_Abort(MPI_COMM_WORLD, 2);
    }
    self.strips = self.width / (self.strip_rows * self.ranks);
    const size_t halos = (size_t)self.strips * self.width, cells = halos * (self.strip_rows + 2);
    double *memory = malloc(2 * (cells + halos) * sizeof *memory);
    if (!memory)
        return MPI_Abort(MPI_COMM_WORLD, 1);
    for (size_t i = 0; i < 2 * (cells + halos); i++)
        memory[i] = self.rank == 0 && i < 2 * cells && i % cells < (size_t)self.width ? 100 : 20;
    self.now = memory;
    self.next = memory + cells;
    self.outgoing = memory + 2 * cells;
    self.incoming = self.outgoing + halos;

    const double change = solve(&self, atoi(argv[3]));
    if (self.rank == 0)
        printf("%s on %d ranks: last change %.9g\n", argv[1], self.ranks, change);
    free(memory);
    return MPI_Finalize();
}
