/* medea-calibrate-mpi [FILE]: an MPI program that writes a whole hardware file. With processor.c it
 * needs only a compiler: mpicc -O2 network.c processor.c
 *
 * Every rank makes the same calls; only rank 0 has a file. */
#include "measure.h"
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#ifdef SMPI_H /* simulated times repeat exactly, and cost real time */
enum { IS_SIMULATED = 1, BATCHES = 1, MOST_CALLS = 2 };
#else
enum { IS_SIMULATED = 0, BATCHES = 21, MOST_CALLS = 200 };
#endif
enum {
    CROWD = 4,
    MOST_EAGER_BYTES = 1 << 15,
    MOST_BYTES = 1 << 22,
    MOST_COLLECTIVE_BYTES = 1 << 21,
    MOST_SIZES = 20
};

#define BATCH_SECONDS 5e-4

typedef enum {
    BARRIER,
    ALLREDUCE,
    ALLGATHER,
    ALLTOALL,
    BCAST, /* from here on they have a root */
    REDUCE,
    GATHER,
    SCATTER,
    ROUND_TRIP,
    ONE_EACH_WAY,
    CROWD_EACH_WAY
} operation;

static const char *const names[] = {"barrier", "allreduce", "allgather", "alltoall",
                                    "bcast",   "reduce",    "gather",    "scatter"};

typedef struct {
    FILE *file;
    MPI_Comm group;
    int rank, size; /* in the group */
    double *sent, *received;
} bench;

typedef struct {
    operation kind;
    int bytes;
    double delay; /* of rank 0 before each exchange, in seconds */
    int calls;    /* in a batch */
    double batches[BATCHES], seconds;
} trial;

static void round_trip(const bench *self, int count)
{
    const int other = 1 - self->rank;
    for (int turn = 0; turn < 2; turn++)
        if (turn == self->rank)
            MPI_Send(self->sent, count, MPI_DOUBLE, other, 0, self->group);
        else
            MPI_Recv(self->received, count, MPI_DOUBLE, other, 0, self->group, MPI_STATUS_IGNORE);
}

static void exchange(const bench *self, int count, int messages, double delay)
{
    MPI_Request requests[2 * CROWD];
    const int other = 1 - self->rank;
    const double start = self->rank == 0 && delay > 0 ? MPI_Wtime() : 0;
    while (self->rank == 0 && delay > 0 && MPI_Wtime() < start + delay)
        continue;
    for (int i = 0; i < messages; i++)
        MPI_Irecv(self->received + (size_t)i * count, count, MPI_DOUBLE, other, 0, self->group,
                  &requests[i]);
    for (int i = 0; i < messages; i++)
        MPI_Isend(self->sent + (size_t)i * count, count, MPI_DOUBLE, other, 0, self->group,
                  &requests[messages + i]);
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it ignores the count */
    MPI_Waitall(2 * messages, requests, MPI_STATUSES_IGNORE);
}

/* A barrier follows an operation with a root, or the next would overlap it. */
static void call(const bench *self, const trial *what)
{
    const operation kind = what->kind;
    const int count = what->bytes / (int)sizeof(double);
    double *sent = self->sent, *received = self->received;
    if (kind == ALLREDUCE)
        MPI_Allreduce(sent, received, count, MPI_DOUBLE, MPI_SUM, self->group);
    else if (kind == ALLGATHER)
        MPI_Allgather(sent, count, MPI_DOUBLE, received, count, MPI_DOUBLE, self->group);
    else if (kind == ALLTOALL)
        MPI_Alltoall(sent, count, MPI_DOUBLE, received, count, MPI_DOUBLE, self->group);
    else if (kind == BCAST)
        MPI_Bcast(sent, count, MPI_DOUBLE, 0, self->group);
    else if (kind == REDUCE)
        MPI_Reduce(sent, received, count, MPI_DOUBLE, MPI_SUM, 0, self->group);
    else if (kind == GATHER)
        MPI_Gather(sent, count, MPI_DOUBLE, received, count, MPI_DOUBLE, 0, self->group);
    else if (kind == SCATTER)
        MPI_Scatter(sent, count, MPI_DOUBLE, received, count, MPI_DOUBLE, 0, self->group);
    if (kind == ROUND_TRIP)
        round_trip(self, count);
    else if (kind > ROUND_TRIP)
        exchange(self, count, kind == ONE_EACH_WAY ? 1 : CROWD, what->delay);
    else if (kind == BARRIER || kind >= BCAST)
        MPI_Barrier(self->group);
}

/* The mean time of a call, the same on every rank. A first call brings the ranks into step. */
static double time_batch(const bench *self, const trial *what, int calls)
{
    call(self, what);
    const double start = MPI_Wtime();
    for (int i = 0; i < calls; i++)
        call(self, what);
    double own = (MPI_Wtime() - start) / calls, sum = 0;
    MPI_Reduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, self->group);
    MPI_Bcast(&sum, 1, MPI_DOUBLE, 0, self->group);
    return sum / self->size;
}

static int ascending(const void *first, const void *second)
{
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* A machine's speed changes from one moment to the next. So the trials take turns, each batch of
 * one falls in another moment, and their median counts. */
static void measure(const bench *self, trial *trials, int count)
{
    for (trial *at = trials; at < trials + count; at++) {
        const double wanted = IS_SIMULATED ? MOST_CALLS : BATCH_SECONDS / time_batch(self, at, 1);
        at->calls = wanted < MOST_CALLS ? (int)wanted + 1 : MOST_CALLS;
    }
    for (int i = 0; i < BATCHES; i++)
        for (trial *at = trials; at < trials + count; at++)
            at->batches[i] = time_batch(self, at, at->calls);
    for (trial *at = trials; at < trials + count; at++) {
        qsort(at->batches, BATCHES, sizeof *at->batches, ascending);
        at->seconds = at->batches[BATCHES / 2];
    }
}

/* With no data, and from 64 bytes on with twice as much each time. Returns their number. */
static int list_messages(trial *trials, operation kind, int most_bytes)
{
    int count = 0;
    for (int bytes = 0; bytes <= most_bytes; bytes = bytes ? 2 * bytes : 64)
        trials[count++] = (trial){kind, .bytes = bytes};
    return count;
}

static void put(const bench *self, const char *text)
{
    if (self->file)
        fputs(text, self->file);
}

/* A difference of two times may be below 0 by noise. */
static void put_costs(const bench *self, const char *indent, const trial *trials, int count)
{
    for (int i = 0; self->file && i < count; i++)
        fprintf(self->file, "%s\n%s{\"bytes\": %d, \"seconds\": %.4g}", i ? "," : "", indent,
                trials[i].bytes, trials[i].seconds > 0 ? trials[i].seconds : 0);
}

static void put_curve(const bench *self, const char *key, const trial *trials, int count)
{
    if (self->file)
        fprintf(self->file, ",\n  \"%s\": [", key);
    put_costs(self, "    ", trials, count);
    put(self, "\n  ]");
}

/* False for a rank that is no member. */
static bool join(bench *self, bool is_member)
{
    MPI_Comm_split(MPI_COMM_WORLD, is_member ? 0 : MPI_UNDEFINED, 0, &self->group);
    if (is_member) {
        MPI_Comm_rank(self->group, &self->rank);
        MPI_Comm_size(self->group, &self->size);
    }
    return is_member;
}

/* A rank that comes so late that its message is there still pays for sending and for receiving.
 * Two messages that cross may take longer than that and than one alone, and share the excess. */
static void add_overheads(const bench *self, const trial *messages, const trial *exchanges)
{
    trial late[MOST_SIZES];
    const int count = list_messages(late, ONE_EACH_WAY, MOST_EAGER_BYTES);
    for (int i = 0; i < count; i++)
        late[i].delay = 2 * exchanges[i].seconds;
    measure(self, late, count);
    for (int i = 0; i < count; i++) {
        const double own = late[i].seconds - late[i].delay;
        const double excess =
            exchanges[i].seconds - (own > messages[i].seconds ? own : messages[i].seconds);
        late[i].seconds = (own + (excess > 0 ? excess : 0)) / 2;
    }
    put_curve(self, "overheads", late, count);
}

/* Between the first and the last rank, which are the likeliest to be on different nodes. */
static void add_messages(bench self)
{
    if (!join(&self, self.rank == 0 || self.rank == self.size - 1))
        return;
    trial trips[3 * MOST_SIZES];
    const int trip_count = list_messages(trips, ROUND_TRIP, MOST_BYTES);
    trial *exchanges = trips + trip_count;
    const int count = list_messages(exchanges, ONE_EACH_WAY, MOST_BYTES / CROWD);
    trial *crowds = exchanges + count;
    list_messages(crowds, CROWD_EACH_WAY, MOST_BYTES / CROWD);
    measure(&self, trips, trip_count + 2 * count);
    for (int i = 0; i < trip_count; i++)
        trips[i].seconds /= 2;
    for (int i = 0; i < count; i++)
        crowds[i].seconds = (crowds[i].seconds - exchanges[i].seconds) / (CROWD - 1);
    put_curve(&self, "messages", trips, trip_count);
    put_curve(&self, "gaps", crowds, count);
    if (!IS_SIMULATED)
        add_overheads(&self, trips, exchanges);
    MPI_Comm_free(&self.group);
}

/* From one number on, with 4 times as much each time. Returns how many sizes that makes. */
static int list_collectives(const bench *self, trial *trials, operation kind)
{
    const bool has_blocks = kind != ALLREDUCE && kind != BCAST && kind != REDUCE;
    const int most = kind == BARRIER ? 0 : MOST_COLLECTIVE_BYTES / (has_blocks ? self->size : 1);
    int count = 0;
    /* SimGrid's default all-to-all aborts unless the ranks are a power of two. */
    if (IS_SIMULATED && kind == ALLTOALL && self->size & (self->size - 1))
        return 0;
    for (int bytes = kind == BARRIER ? 0 : (int)sizeof(double); bytes <= most;
         bytes = bytes ? 4 * bytes : 1)
        trials[count++] = (trial){kind, .bytes = bytes};
    return count;
}

static void add_group(const bench *self)
{
    trial trials[ROUND_TRIP * MOST_SIZES];
    int starts[ROUND_TRIP + 1] = {0};
    for (operation kind = BARRIER; kind < ROUND_TRIP; kind++)
        starts[kind + 1] = starts[kind] + list_collectives(self, trials + starts[kind], kind);
    measure(self, trials, starts[ROUND_TRIP]);
    for (int i = starts[BCAST]; i < starts[ROUND_TRIP]; i++)
        trials[i].seconds -= trials[starts[BARRIER]].seconds;
    for (operation kind = BARRIER; self->file && kind < ROUND_TRIP; kind++) {
        if (starts[kind + 1] == starts[kind])
            continue;
        fprintf(self->file, "%s\n    {\"operation\": \"%s\", \"processes\": %d, \"costs\": [",
                kind == BARRIER && self->size == 2 ? "" : ",", names[kind], self->size);
        put_costs(self, "      ", trials + starts[kind], starts[kind + 1] - starts[kind]);
        put(self, "]}");
    }
}

/* Over the first 2, 4, 8... ranks, and over all. */
static void add_collectives(const bench *world)
{
    put(world, ",\n  \"collectives\": [");
    for (int size = 2; size / 2 < world->size; size *= 2) {
        bench self = *world;
        if (!join(&self, world->rank < size))
            continue;
        add_group(&self);
        MPI_Comm_free(&self.group);
    }
    put(world, "\n  ]");
}

static double now(void)
{
    return MPI_Wtime();
}

static bool start(bench *world, const char *path)
{
    if (world->size < 2) {
        fputs("medea: messages need 2 ranks or more, started by the launcher of the MPI that "
              "medea-calibrate-mpi was built with\n",
              stderr);
        return false;
    }
    if (!world->sent || !world->received)
        return false;
    /* Untouched pages would all be one page of zeros, which copies too quickly. */
    memset(world->sent, 0x3f, MOST_BYTES);
    return world->rank > 0 || (world->file = medea_hardware_begin(path, now)) != NULL;
}

int main(int count, char **words)
{
    MPI_Init(&count, &words);
    bench world = {NULL, MPI_COMM_WORLD, .sent = malloc(MOST_BYTES),
                   .received = malloc(MOST_BYTES)};
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world.size);
    int is_ready = start(&world, count > 1 ? words[1] : NULL), is_fine = 0;
    MPI_Allreduce(&is_ready, &is_fine, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (is_fine) {
        add_messages(world);
        add_collectives(&world);
    }
    if (world.file)
        is_fine &= medea_hardware_end(world.file);
    free(world.sent);
    free(world.received);
    MPI_Finalize();
    return is_fine ? EXIT_SUCCESS : EXIT_FAILURE;
}
