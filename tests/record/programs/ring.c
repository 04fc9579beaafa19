/* Ranks pass 20 messages round a ring. Then "crash" kills rank 1, "abort" aborts it, and "hang"
 * leaves all waiting for ever, once the file "hanging" has been made. "newer" only
 * prints whether the MPI seems to have a function of MPI 4. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#if MPI_VERSION < 4
int MPI_Isendrecv(void);
#endif
#pragma weak MPI_Isendrecv

int main(int count, char **words)
{
    const char *ending = count > 1 ? words[1] : "";
    int rank, size, token = 0;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int round = 0; round < 20; round++)
        MPI_Sendrecv_replace(&token, 1, MPI_INT, (rank + 1) % size, 1, (rank + size - 1) % size, 1,
                             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1 && strcmp(ending, "crash") == 0)
        raise(SIGKILL);
    if (rank == 1 && strcmp(ending, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 5);
    if (strcmp(ending, "hang") == 0)
        fclose(fopen("hanging", "w"));
    if (strcmp(ending, "newer") == 0)
        puts(MPI_Isendrecv ? "has it" : "lacks it");
    else if (ending[0])
        MPI_Recv(&token, 1, MPI_INT, MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
