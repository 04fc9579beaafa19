/* Three ranks try each way of waiting, in a region of its name. Before most ways rank 1 sleeps, in
 * the region "late", and rank 0 waits for it. In the near misses, rank 0 does not have to.
 * Arguments choose some of the ways. */
#include <medea/annotate.h>
#include <mpi.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

enum { LATE_US = 50000, NOBODY = -1 };
#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, value, got[4], done, which;
static MPI_Request requests[2];
static MPI_Comm line, made;
static MPI_Group others[2]; /* of rank 0 alone, and of rank 1 alone */
static MPI_Win window, own_memory;
static MPI_File file;

static void pause_in(const char *region, useconds_t length_us)
{
    medea_region_begin(region);
    usleep(length_us);
    medea_region_end(region);
}

/* Rank 1 sends with tag 1. Returns whether this is rank 0, which is to receive. */
static bool sent(void)
{
    if (rank == 1)
        MPI_Send(&value, 1, MPI_INT, 0, 1, WORLD);
    return rank == 0;
}

static bool posted(void)
{
    if (sent())
        MPI_Irecv(got, 1, MPI_INT, 1, 1, WORLD, &requests[0]);
    return rank == 0;
}

static void probe(void)
{
    if (sent()) {
        MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, IGNORE);
        MPI_Recv(got, 1, MPI_INT, 1, 1, WORLD, IGNORE);
    }
}

/* The first receive after the probe is of another message, which came early. */
static void probe_other(void)
{
    if (rank == 2)
        MPI_Send(&value, 1, MPI_INT, 0, 2, WORLD);
    if (sent()) {
        MPI_Probe(1, 1, WORLD, IGNORE);
        MPI_Recv(got, 1, MPI_INT, 2, 2, WORLD, IGNORE);
        MPI_Recv(got, 1, MPI_INT, 1, 1, WORLD, IGNORE);
    }
}

static void mprobe(void)
{
    MPI_Message message;
    if (sent()) {
        MPI_Mprobe(1, 1, WORLD, &message, IGNORE);
        MPI_Mrecv(got, 1, MPI_INT, &message, IGNORE);
    }
}

static void iprobe(void)
{
    if (sent()) {
        while (!done)
            MPI_Iprobe(1, 1, WORLD, &done, IGNORE);
        MPI_Recv(got, 1, MPI_INT, 1, 1, WORLD, IGNORE);
    }
}

static void improbe(void)
{
    MPI_Message message = MPI_MESSAGE_NULL;
    if (sent()) {
        while (!done)
            MPI_Improbe(1, 1, WORLD, &done, &message, IGNORE);
        MPI_Imrecv(got, 1, MPI_INT, &message, &requests[0]);
        MPI_Wait(&requests[0], IGNORE);
    }
}

/* The polls are for a message that never comes. */
static void iprobe_in_vain(void)
{
    if (sent()) {
        for (double until = MPI_Wtime() + LATE_US / 2e6; MPI_Wtime() < until;)
            MPI_Iprobe(2, 9, WORLD, &done, IGNORE);
        pause_in("work", 2 * LATE_US);
        MPI_Recv(got, 1, MPI_INT, 1, 1, WORLD, IGNORE);
    }
}

static void test_until_done(void)
{
    while (!done)
        MPI_Test(&requests[0], &done, IGNORE);
}

static void test(void)
{
    if (posted())
        test_until_done();
}

static void test_between_work(void)
{
    for (bool polls = posted(); polls && !done; usleep(LATE_US / 20))
        MPI_Test(&requests[0], &done, IGNORE);
}

static void test_then_wait(void)
{
    if (posted()) {
        for (double until = MPI_Wtime() + LATE_US / 2e6; !done && MPI_Wtime() < until;)
            MPI_Test(&requests[0], &done, IGNORE);
        MPI_Wait(&requests[0], IGNORE);
    }
}

static void get_status(void)
{
    if (posted()) {
        while (!done)
            MPI_Request_get_status(requests[0], &done, IGNORE);
        MPI_Wait(&requests[0], IGNORE);
    }
}

/* Adds a message from rank 2, which comes early. */
static bool posted_two(void)
{
    if (rank == 2)
        MPI_Send(&value, 1, MPI_INT, 0, 2, WORLD);
    if (rank == 0)
        MPI_Irecv(got + 1, 1, MPI_INT, 2, 2, WORLD, &requests[1]);
    return posted();
}

static void testall(void)
{
    for (bool polls = posted_two(); polls && !done;)
        MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
}

static void testany(void)
{
    for (int left = posted_two() ? 2 : 0; left > 0; left -= done)
        MPI_Testany(2, requests, &which, &done, IGNORE);
}

static void testsome(void)
{
    for (int left = posted_two() ? 2 : 0, indices[2]; left > 0; left -= done)
        MPI_Testsome(2, requests, &done, indices, MPI_STATUSES_IGNORE);
}

static void test_send(void)
{
    if (rank == 1)
        MPI_Recv(got, 1, MPI_INT, 0, 1, WORLD, IGNORE);
    if (rank == 0) {
        MPI_Issend(&value, 1, MPI_INT, 1, 1, WORLD, &requests[0]);
        test_until_done();
    }
}

static void test_barrier(void)
{
    MPI_Ibarrier(WORLD, &requests[0]);
    test_until_done();
}

static void iallreduce(void)
{
    MPI_Iallreduce(&value, got, 1, MPI_INT, MPI_SUM, WORLD, &requests[0]);
    MPI_Wait(&requests[0], IGNORE);
}

static void iallreduce_overlapped(void)
{
    MPI_Iallreduce(&value, got, 1, MPI_INT, MPI_SUM, WORLD, &requests[0]);
    if (rank == 0)
        pause_in("work", 2 * LATE_US);
    MPI_Wait(&requests[0], IGNORE);
}

static void neighbours(void)
{
    MPI_Neighbor_allgather(&value, 1, MPI_INT, got, 1, MPI_INT, line);
}

static void ineighbours(void)
{
    static const int counts[] = {1, 1}, places[] = {0, 1};
    MPI_Ineighbor_alltoallv(got + 2, counts, places, MPI_INT, got, counts, places, MPI_INT, line,
                            &requests[0]);
    MPI_Wait(&requests[0], IGNORE);
}

static void comm_dup(void)
{
    MPI_Comm_dup(WORLD, &made);
    MPI_Comm_free(&made);
}

static void comm_create_group(void)
{
    MPI_Group pair;
    MPI_Group_union(others[0], others[1], &pair);
    if (rank < 2) {
        MPI_Comm_create_group(WORLD, pair, 0, &made);
        MPI_Comm_free(&made);
    }
    MPI_Group_free(&pair);
}

static void win_create(void)
{
    int *cell;
    MPI_Win other;
    MPI_Win_allocate(sizeof *cell, sizeof *cell, MPI_INFO_NULL, WORLD, &cell, &other);
    MPI_Win_free(&other);
}

static void fence(void)
{
    MPI_Win_fence(0, window);
    MPI_Put(&value, 1, MPI_INT, (rank + 1) % 3, 0, 1, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
}

static void epochs(int origin, bool polls)
{
    if (rank == origin) {
        MPI_Win_start(others[1 - origin], 0, window);
        MPI_Put(&value, 1, MPI_INT, 1 - origin, 0, 1, MPI_INT, window);
        MPI_Win_complete(window);
    } else if (rank == 1 - origin) {
        MPI_Win_post(others[origin], 0, window);
        while (polls && !done)
            MPI_Win_test(window, &done);
        if (!polls)
            MPI_Win_wait(window);
    }
}

static void win_start(void)
{
    epochs(0, false);
}

static void win_wait(void)
{
    epochs(1, false);
}

static void win_test(void)
{
    epochs(1, true);
}

/* Rank 1 sleeps while it holds the lock of rank 2's memory. Then rank 0 wants that of `target`. */
static void locks(int type, int target)
{
    if (rank == 2)
        return;
    if (rank == 0)
        MPI_Recv(got, 1, MPI_INT, 1, 1, WORLD, IGNORE);
    MPI_Win_lock(type, rank == 1 ? 2 : target, 0, window);
    MPI_Get(got, 1, MPI_INT, rank == 1 ? 2 : target, 0, 1, MPI_INT, window);
    MPI_Win_flush(rank == 1 ? 2 : target, window);
    if (!sent())
        pause_in("late", LATE_US);
    MPI_Win_unlock(rank == 1 ? 2 : target, window);
}

static void lock(void)
{
    locks(MPI_LOCK_EXCLUSIVE, 2);
}

static void lock_shared(void)
{
    locks(MPI_LOCK_SHARED, 2);
}

static void lock_elsewhere(void)
{
    locks(MPI_LOCK_EXCLUSIVE, 0);
}

/* Rank 1 is away from MPI. Some libraries serve rank 0 without it. */
static void passive_target(void)
{
    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, own_memory);
        MPI_Fetch_and_op(&value, got, MPI_INT, 1, 0, MPI_SUM, own_memory);
        MPI_Win_unlock(1, own_memory);
    }
    MPI_Barrier(WORLD);
}

static void open_file(const char *name, MPI_File *opened)
{
    MPI_File_open(WORLD, name, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, opened);
}

static void file_open(void)
{
    MPI_File other;
    open_file("waits-other.bin", &other);
    MPI_File_close(&other);
}

static void set_view(void)
{
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
}

static void write_all(void)
{
    MPI_File_write_at_all(file, rank, &value, 1, MPI_INT, IGNORE);
}

static void write_split(void)
{
    MPI_File_write_at_all_begin(file, rank, &value, 1, MPI_INT);
    MPI_File_write_at_all_end(file, &value, IGNORE);
}

static void write_alone(void)
{
    MPI_File_write_at(file, rank, &value, 1, MPI_INT, IGNORE);
}

#if MPI_VERSION >= 4
static void large_counts(void)
{
    if (rank == 1)
        MPI_Send_c(got, 3, MPI_INT, 0, 1, WORLD);
    if (rank == 0)
        MPI_Recv_c(got, 4, MPI_INT, 1, 1, WORLD, IGNORE);
}

static void large_collective(void)
{
    MPI_Allgatherv_c(got + 3, 1, MPI_INT, got, (MPI_Count[]){1, 1, 1}, (MPI_Aint[]){0, 1, 2},
                     MPI_INT, WORLD);
}

static void isendrecv(void)
{
    if (rank < 2) {
        MPI_Isendrecv(got, 2, MPI_INT, 1 - rank, 3, got + 2, 2, MPI_INT, 1 - rank, 3, WORLD,
                      &requests[0]);
        MPI_Wait(&requests[0], IGNORE);
    }
}

static MPI_Request persistents[2];

/* The ranks start the two in different orders. */
static void persistent(void)
{
    MPI_Start(&persistents[rank % 2]);
    MPI_Start(&persistents[1 - rank % 2]);
    MPI_Wait(&persistents[0], IGNORE);
    MPI_Wait(&persistents[1], IGNORE);
}
#endif

#define WAY(name)                                                                                  \
    {                                                                                              \
#name, name, 1                                                                             \
    }

static const struct {
    const char *name;
    void (*run)(void);
    int late_rank;
} ways[] = {
    WAY(probe),
    {"probe_ready", probe, 0},
    WAY(probe_other),
    WAY(mprobe),
    WAY(iprobe),
    WAY(improbe),
    WAY(iprobe_in_vain),
    WAY(test),
    WAY(test_between_work),
    WAY(test_then_wait),
    WAY(get_status),
    WAY(testall),
    WAY(testany),
    WAY(testsome),
    WAY(test_send),
    WAY(test_barrier),
    WAY(iallreduce),
    WAY(iallreduce_overlapped),
    WAY(neighbours),
    {"neighbours_far", neighbours, 2},
    WAY(ineighbours),
    WAY(comm_dup),
    WAY(comm_create_group),
    {"comm_create_outside", comm_create_group, 2},
    WAY(win_create),
    WAY(fence),
    {"fence_last", fence, 0},
    WAY(win_start),
    WAY(win_wait),
    WAY(win_test),
    {"win_wait_outside", win_wait, 2},
    {"lock", lock, NOBODY},
    {"lock_shared", lock_shared, NOBODY},
    {"lock_elsewhere", lock_elsewhere, NOBODY},
    WAY(passive_target),
    WAY(file_open),
    WAY(set_view),
    WAY(write_all),
    WAY(write_split),
    WAY(write_alone),
#if MPI_VERSION >= 4
    WAY(large_counts),
    WAY(large_collective),
    WAY(isendrecv),
    WAY(persistent),
#endif
};

static bool is_chosen(const char *name, char **names)
{
    bool chosen = !*names;
    for (; *names; names++)
        chosen |= strcmp(*names, name) == 0;
    return chosen;
}

static void try_ways(char **names)
{
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        if (!is_chosen(ways[i].name, names))
            continue;
        done = 0;
        MPI_Barrier(WORLD);
        medea_region_begin(ways[i].name);
        if (rank == ways[i].late_rank)
            pause_in("late", LATE_US);
        ways[i].run();
        medea_region_end(ways[i].name);
    }
    MPI_Barrier(WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){0}, 0, &line);
    MPI_Group all;
    MPI_Comm_group(WORLD, &all);
    for (int i = 0; i < 2; i++)
        MPI_Group_incl(all, 1, &i, &others[i]);
    int *cell;
    MPI_Win_allocate(sizeof *cell, sizeof *cell, MPI_INFO_NULL, WORLD, &cell, &window);
    static int counter[4];
    MPI_Win_create(counter, sizeof counter, sizeof *counter, MPI_INFO_NULL, WORLD, &own_memory);
    open_file("waits.bin", &file);
#if MPI_VERSION >= 4
    MPI_Allreduce_init(&value, got, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &persistents[0]);
    MPI_Bcast_init(got + 1, 1, MPI_INT, 0, WORLD, MPI_INFO_NULL, &persistents[1]);
#endif
    try_ways(argv + 1);
#if MPI_VERSION >= 4
    MPI_Request_free(&persistents[0]);
    MPI_Request_free(&persistents[1]);
#endif
    MPI_File_close(&file);
    MPI_Win_free(&own_memory);
    MPI_Win_free(&window);
    return MPI_Finalize();
}
