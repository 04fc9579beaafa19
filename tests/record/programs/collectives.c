/* Collectives, communicators, MPI-IO and one-sided calls, on 3 ranks. The root is rank 1. */
#include <mpi.h>

#define WORLD MPI_COMM_WORLD
enum { ROOT = 1 };

static int rank, out[64], in[64];
static const int counts[] = {1, 2, 3}, places[] = {0, 8, 16};

static void rooted(void)
{
    MPI_Bcast(in, 5, MPI_INT, ROOT, WORLD);
    MPI_Reduce(out, in, 5, MPI_INT, MPI_SUM, ROOT, WORLD);
    /* What MPI ignores is left invalid, so that reading it would be noticed. */
    if (rank == ROOT) {
        MPI_Gather(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, in, 5, MPI_INT, ROOT, WORLD);
        MPI_Scatter(out, 5, MPI_INT, MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, ROOT, WORLD);
        MPI_Gatherv(out, counts[rank], MPI_INT, in, counts, places, MPI_INT, ROOT, WORLD);
        MPI_Scatterv(out, counts, places, MPI_INT, in, counts[rank], MPI_INT, ROOT, WORLD);
    } else {
        MPI_Gather(out, 5, MPI_INT, 0, -1, MPI_DATATYPE_NULL, ROOT, WORLD);
        MPI_Scatter(0, -1, MPI_DATATYPE_NULL, in, 5, MPI_INT, ROOT, WORLD);
        MPI_Gatherv(out, counts[rank], MPI_INT, 0, 0, 0, MPI_DATATYPE_NULL, ROOT, WORLD);
        MPI_Scatterv(0, 0, 0, MPI_DATATYPE_NULL, in, counts[rank], MPI_INT, ROOT, WORLD);
    }
}

static void among_all(void)
{
    const int own[] = {counts[rank], counts[rank], counts[rank]};
    const MPI_Datatype types[] = {MPI_SHORT, MPI_SHORT, MPI_SHORT};
    MPI_Allreduce(MPI_IN_PLACE, in, 5, MPI_INT, MPI_SUM, WORLD);
    MPI_Allgather(out, 5, MPI_INT, in, 5, MPI_INT, WORLD);
    MPI_Allgatherv(out, counts[rank], MPI_INT, in, counts, places, MPI_INT, WORLD);
    MPI_Alltoall(out, 5, MPI_INT, in, 5, MPI_INT, WORLD);
    MPI_Alltoallv(out, counts, places, MPI_INT, in, own, places, MPI_INT, WORLD);
    MPI_Alltoallw(out, counts, places, types, in, own, places, types, WORLD);
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter_block(out, in, 5, MPI_INT, MPI_SUM, WORLD);
    MPI_Scan(out, in, 5, MPI_INT, MPI_SUM, WORLD);
    MPI_Exscan(out, in, 5, MPI_INT, MPI_SUM, WORLD);
    MPI_Request requests[2];
    MPI_Ibcast(out, 7, MPI_INT, ROOT, WORLD, &requests[0]);
    MPI_Iallreduce(MPI_IN_PLACE, in, 7, MPI_INT, MPI_SUM, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

/* World rank 2 sends to 0 with tag 1 in a reversed half, and 1 to 2 with tag 2 between halves. */
static void communicators(void)
{
    MPI_Comm half, between, copy;
    MPI_Comm_split(WORLD, rank % 2, -rank, &half);
    MPI_Comm_set_name(half, rank % 2 ? "odd" : "even");
    MPI_Intercomm_create(half, 0, WORLD, rank % 2 ? 2 : 1, 0, &between);
    if (rank == 2) {
        MPI_Send(out, 1, MPI_INT, 1, 1, half);
        MPI_Recv(in, 2, MPI_INT, 0, 2, between, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        MPI_Send(out, 2, MPI_INT, 0, 2, between);
    } else {
        MPI_Recv(in, 1, MPI_INT, 0, 1, half, MPI_STATUS_IGNORE);
    }
    MPI_Comm_free(&between);
    MPI_Comm_free(&half);
    for (int round = 0; round < 2; round++) { /* the second may get the first one's handle */
        MPI_Comm_dup(WORLD, &copy);
        MPI_Barrier(copy);
        MPI_Comm_free(&copy);
    }
}

/* Each rank writes 40 and 12 bytes, and gets 8 when it asks for 100 at the end of the file. */
static void files(void)
{
    MPI_File file;
    MPI_Request request;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 40 * (MPI_Offset)rank, out, 10, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(file, 40 * (MPI_Offset)rank, out, 3, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_File_read_at(file, 112, in, 25, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void one_sided(void)
{
    MPI_Win window;
    int *memory;
    MPI_Win_allocate(sizeof in, sizeof *in, MPI_INFO_NULL, WORLD, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, MPI_INT, (rank + 1) % 3, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    if (memory[0] != (rank + 2) % 3)
        MPI_Abort(WORLD, 1);
    MPI_Win_free(&window);
}

int main(int count, char **words)
{
    MPI_Init(&count, &words);
    MPI_Comm_rank(WORLD, &rank);
    rooted();
    among_all();
    communicators();
    files();
    one_sided();
    return MPI_Finalize();
}
