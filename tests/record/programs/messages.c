/* Every way of passing a message, on 2 ranks. A message with tag t always holds t integers. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
enum { ROOM = 1000, THREADS = 3, ROUNDS = 200 };

static int rank, peer, out[ROOM], in[4][ROOM];

static void send_tag(int tag)
{
    MPI_Send(out, tag, MPI_INT, peer, tag, WORLD);
}

static void post(int slot, int tag, MPI_Request *requests)
{
    MPI_Irecv(in[slot], ROOM, MPI_INT, MPI_ANY_SOURCE, tag, WORLD, &requests[slot]);
}

/* Tags 1 to 3, from rank 0, which is 100 ms late with the first. */
static void blocking(void)
{
    static char buffer[ROOM + MPI_BSEND_OVERHEAD];
    MPI_Barrier(WORLD);
    if (rank == 0) {
        usleep(100000);
        send_tag(1);
        MPI_Ssend(out, 2, MPI_INT, peer, 2, WORLD);
        MPI_Buffer_attach(buffer, sizeof buffer);
        MPI_Bsend(out, 3, MPI_INT, peer, 3, WORLD);
        return;
    }
    MPI_Status status;
    MPI_Recv(in, ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE); /* late */
    MPI_Probe(peer, 2, WORLD, &status);
    MPI_Recv(in, ROOM, MPI_INT, peer, 2, WORLD, &status);
    MPI_Recv(in, ROOM, MPI_INT, peer, MPI_ANY_TAG, WORLD, &status);
    printf("the third has tag %d\n", status.MPI_TAG);
}

/* Completes 4 requests in the way numbered `form`. */
static void complete(int form, MPI_Request *requests)
{
    int indices[4], flag;
    for (int done = 0, more = 0; done < 4; done += more) {
        more = form < 2 ? 1 : 4;
        if (form == 0)
            MPI_Wait(&requests[done], MPI_STATUS_IGNORE);
        else if (form == 1)
            MPI_Waitany(4, requests, indices, MPI_STATUS_IGNORE);
        else if (form == 2)
            MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        else if (form == 3)
            MPI_Waitsome(4, requests, &more, indices, MPI_STATUSES_IGNORE);
        else if (form == 4)
            MPI_Test(&requests[done], &more, MPI_STATUS_IGNORE);
        else if (form == 5)
            MPI_Testany(4, requests, indices, &more, MPI_STATUS_IGNORE);
        else if (form == 6)
            MPI_Testsome(4, requests, &more, indices, MPI_STATUSES_IGNORE);
        else if (MPI_Testall(4, requests, &flag, MPI_STATUSES_IGNORE), !flag)
            more = 0;
    }
}

/* Tags 10 to 25, both ways. */
static void immediate(void)
{
    for (int form = 0, tag = 10; form < 8; form++, tag += 2) {
        MPI_Request requests[4];
        post(0, tag, requests);
        post(1, tag + 1, requests);
        MPI_Isend(out, tag, MPI_INT, peer, tag, WORLD, &requests[2]);
        MPI_Issend(out, tag + 1, MPI_INT, peer, tag + 1, WORLD, &requests[3]);
        complete(form, requests);
    }
}

/* Tag 30 three times, and tags 31 to 34, both ways. */
static void other_forms(void)
{
    MPI_Request requests[2];
    MPI_Recv_init(in, ROOM, MPI_INT, peer, MPI_ANY_TAG, WORLD, &requests[0]);
    MPI_Send_init(out, 30, MPI_INT, peer, 30, WORLD, &requests[1]);
    for (int round = 0; round < 3; round++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); /* inactive by now */
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Sendrecv(out, 31, MPI_INT, peer, 31, in, ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(in, 32, MPI_INT, peer, 32, peer, 32, WORLD, MPI_STATUS_IGNORE);
    for (int tag = 33; tag <= 34; tag++) {
        MPI_Isend(out, tag, MPI_INT, peer, tag, WORLD, &requests[0]);
        MPI_Request_free(&requests[0]);
    }
    MPI_Message message;
    MPI_Mprobe(peer, 33, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, ROOM, MPI_INT, &message, MPI_STATUS_IGNORE);
    for (int found = 0; !found;)
        MPI_Improbe(peer, 34, WORLD, &found, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv(in, ROOM, MPI_INT, &message, &requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}

/* No message at all: 5,000 failed polls, a cancelled receive, a null peer, an error, a pause. */
static void nothing(void)
{
    MPI_Request request;
    post(0, 99, &request);
    for (int poll = 0, flag; poll < 5000; poll++)
        MPI_Iprobe(peer, 98, WORLD, &flag, MPI_STATUS_IGNORE);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Sendrecv(out, 1, MPI_INT, MPI_PROC_NULL, 1, in, 1, MPI_INT, MPI_PROC_NULL, 1, WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (MPI_Send(out, 1, MPI_INT, 17, 1, WORLD) == MPI_SUCCESS)
        abort();
    MPI_Pcontrol(0);
    MPI_Sendrecv_replace(in, 97, MPI_INT, peer, 97, peer, 97, WORLD, MPI_STATUS_IGNORE);
    MPI_Pcontrol(1);
}

static void *talk(void *argument)
{
    int tag = *(int *)argument, received[ROOM];
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request requests[2];
        MPI_Irecv(received, ROOM, MPI_INT, peer, tag, WORLD, &requests[0]);
        MPI_Isend(out, tag, MPI_INT, peer, tag, WORLD, &requests[1]);
        for (int done = 0; MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE), !done;)
            usleep(1);
    }
    return NULL;
}

/* Tags 40 to 42, 200 times each, both ways. */
static void threads(void)
{
    static int tags[THREADS] = {40, 41, 42};
    pthread_t talkers[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&talkers[i], NULL, talk, &tags[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(talkers[i], NULL);
}

int main(int count, char **words)
{
    int level;
    MPI_Init_thread(&count, &words, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    peer = 1 - rank;
    blocking();
    immediate();
    other_forms();
    nothing();
    threads();
    return MPI_Finalize();
}
