/* Three ranks, one of which sleeps before each operation. */
#include <mpi.h>
#include <unistd.h>

static int rank, value, other;

static void delay(int late_rank)
{
    MPI_Allgather(&rank, 1, MPI_INT, (int[3]){0}, 1, MPI_INT, MPI_COMM_WORLD);
    if (rank == late_rank)
        usleep(150000);
}

static void send_to(int receiver, int tag)
{
    MPI_Send(&value, 1, MPI_INT, receiver, tag, MPI_COMM_WORLD);
}

static void receive_from(int sender, int tag)
{
    MPI_Recv(&value, 1, MPI_INT, sender, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* `receiver` waits for rank 0's late message, though `early_sender` has long sent another. */
static void overtake(int receiver, int early_sender)
{
    MPI_Request request;
    if (rank == early_sender)
        MPI_Isend(&other, 1, MPI_INT, receiver, 1, MPI_COMM_WORLD, &request);
    delay(0);
    if (rank == 0)
        send_to(receiver, 2);
    if (rank == receiver) {
        receive_from(0, 2);
        receive_from(early_sender, 1);
    }
    if (rank == early_sender)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    overtake(1, 0);
    overtake(2, 1);
    delay(1);
    if (rank == 0)
        MPI_Ssend(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    if (rank == 1)
        receive_from(0, 0);
    delay(2);
    MPI_Barrier(MPI_COMM_WORLD);
    delay(0);
    MPI_Allreduce(&value, &other, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    delay(1);
    MPI_Bcast(&value, 1, MPI_INT, 1, MPI_COMM_WORLD);
    delay(rank == 2 ? -1 : rank);
    MPI_Reduce(&value, &other, 1, MPI_INT, MPI_SUM, 2, MPI_COMM_WORLD);
    delay(1);
    MPI_Scan(&value, &other, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    delay(0);
    return MPI_Finalize();
}
