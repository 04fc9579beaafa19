/*
 * Bytes are counted as Score-P does: as if each member sent its part straight to every member that
 * needs it, itself included. Only arguments that MPI calls significant on this rank are read.
 */
#include "record/mpi/collectives.h"
#include "record/mpi/communicators.h"
#include "record/mpi/requests.h"
#include <otf2/OTF2_Events.h>

typedef struct {
    const medea_argument *arguments;
    medea_communicator comm;
    uint64_t peers;
    bool is_root;
    bool is_leaf; /* exchanges data with the root, as the root of an intra-communicator does too */
} member;

typedef struct {
    uint64_t sent, received;
} volume;

/* The bytes of the arguments (count, type) at `index`. */
static uint64_t block(const member *self, int index)
{
    return medea_mpi_bytes(self->arguments[index].integer, self->arguments[index + 1].type);
}

/* The bytes of the arguments (counts, displacements, type) at `index`, for one rank. */
static uint64_t block_of(const member *self, int index, int rank)
{
    return medea_mpi_bytes(self->arguments[index].integers[rank], self->arguments[index + 2].type);
}

static uint64_t sum_of(const int *counts, int length, MPI_Datatype type)
{
    uint64_t sum = 0;
    for (int i = 0; i < length; i++)
        sum += (uint64_t)counts[i];
    return sum ? sum * medea_mpi_bytes(1, type) : 0;
}

static uint64_t all_blocks(const member *self, int index)
{
    return sum_of(self->arguments[index].integers, self->comm.peers,
                  self->arguments[index + 2].type);
}

/* The same for (counts, displacements, types). */
static uint64_t all_typed_blocks(const member *self, int index)
{
    uint64_t bytes = 0;
    for (int i = 0; i < self->comm.peers; i++)
        bytes += medea_mpi_bytes(self->arguments[index].integers[i],
                                 self->arguments[index + 2].types[i]);
    return bytes;
}

static bool in_place(const member *self, int index)
{
    return self->arguments[index].pointer == MPI_IN_PLACE; // NOLINT(performance-no-int-to-ptr)
}

static volume barrier(const member *self)
{
    (void)self;
    return (volume){0, 0};
}

static volume broadcast(const member *self)
{
    return (volume){self->is_root ? self->peers * block(self, 1) : 0,
                    self->is_leaf ? block(self, 1) : 0};
}

static volume scatter(const member *self)
{
    return (volume){self->is_root ? self->peers * block(self, 1) : 0,
                    self->is_leaf ? block(self, in_place(self, 3) ? 1 : 4) : 0};
}

static volume scatter_varying(const member *self)
{
    volume bytes = {self->is_root ? all_blocks(self, 1) : 0, 0};
    if (self->is_leaf)
        bytes.received = in_place(self, 4) ? block_of(self, 1, self->comm.rank) : block(self, 5);
    return bytes;
}

static volume gather(const member *self)
{
    return (volume){self->is_leaf ? block(self, in_place(self, 0) ? 4 : 1) : 0,
                    self->is_root ? self->peers * block(self, 4) : 0};
}

static volume gather_varying(const member *self)
{
    volume bytes = {0, self->is_root ? all_blocks(self, 4) : 0};
    if (self->is_leaf)
        bytes.sent = in_place(self, 0) ? block_of(self, 4, self->comm.rank) : block(self, 1);
    return bytes;
}

static volume reduce(const member *self)
{
    return (volume){self->is_leaf ? block(self, 2) : 0,
                    self->is_root ? self->peers * block(self, 2) : 0};
}

static volume all_to_all(const member *self)
{
    return (volume){self->peers * block(self, in_place(self, 0) ? 4 : 1),
                    self->peers * block(self, 4)};
}

static volume all_gather_varying(const member *self)
{
    uint64_t own = in_place(self, 0) ? block_of(self, 4, self->comm.rank) : block(self, 1);
    return (volume){self->peers * own, all_blocks(self, 4)};
}

static volume all_reduce(const member *self)
{
    uint64_t bytes = self->peers * block(self, 2);
    return (volume){bytes, bytes};
}

static volume all_to_all_varying(const member *self)
{
    return (volume){all_blocks(self, in_place(self, 0) ? 5 : 1), all_blocks(self, 5)};
}

static volume all_to_all_typed(const member *self)
{
    return (volume){all_typed_blocks(self, in_place(self, 0) ? 5 : 1), all_typed_blocks(self, 5)};
}

static volume reduce_scatter(const member *self)
{
    const int *counts = self->arguments[2].integers;
    MPI_Datatype type = self->arguments[3].type;
    return (volume){sum_of(counts, self->comm.size, type),
                    self->peers * medea_mpi_bytes(counts[self->comm.rank], type)};
}

static volume exclusive_scan(const member *self)
{
    uint64_t bytes = block(self, 2), below = (uint64_t)self->comm.rank;
    return (volume){(self->peers - below - 1) * bytes, below * bytes};
}

static volume scan(const member *self)
{
    uint64_t bytes = block(self, 2), below = (uint64_t)self->comm.rank;
    return (volume){(self->peers - below) * bytes, (below + 1) * bytes};
}

typedef struct {
    volume (*measure)(const member *self);
    OTF2_CollectiveOp operation;
    int comm_index; /* a root stands just before it, and a request just after */
    bool has_root, is_blocking;
} collective;

#define BOTH(blocking, immediate, measure, operation, comm_index, has_root)                        \
    [MEDEA_MPI_##                                                                                  \
        blocking] = {measure, OTF2_COLLECTIVE_OP_##operation, comm_index, has_root, true},         \
      [MEDEA_MPI_##                                                                                \
          immediate] = {measure, OTF2_COLLECTIVE_OP_##operation, comm_index, has_root, false}

static const collective collectives[MEDEA_MPI_FUNCTION_COUNT] = {
    BOTH(Barrier, Ibarrier, barrier, BARRIER, 0, false),
    BOTH(Bcast, Ibcast, broadcast, BCAST, 4, true),
    BOTH(Scatter, Iscatter, scatter, SCATTER, 7, true),
    BOTH(Scatterv, Iscatterv, scatter_varying, SCATTERV, 8, true),
    BOTH(Gather, Igather, gather, GATHER, 7, true),
    BOTH(Gatherv, Igatherv, gather_varying, GATHERV, 8, true),
    BOTH(Reduce, Ireduce, reduce, REDUCE, 6, true),
    BOTH(Allgather, Iallgather, all_to_all, ALLGATHER, 6, false),
    BOTH(Allgatherv, Iallgatherv, all_gather_varying, ALLGATHERV, 7, false),
    BOTH(Allreduce, Iallreduce, all_reduce, ALLREDUCE, 5, false),
    BOTH(Alltoall, Ialltoall, all_to_all, ALLTOALL, 6, false),
    BOTH(Alltoallv, Ialltoallv, all_to_all_varying, ALLTOALLV, 8, false),
    BOTH(Alltoallw, Ialltoallw, all_to_all_typed, ALLTOALLW, 8, false),
    BOTH(Reduce_scatter, Ireduce_scatter, reduce_scatter, REDUCE_SCATTER, 5, false),
    BOTH(Reduce_scatter_block, Ireduce_scatter_block, all_reduce, REDUCE_SCATTER_BLOCK, 5, false),
    BOTH(Scan, Iscan, scan, SCAN, 5, false),
    BOTH(Exscan, Iexscan, exclusive_scan, EXSCAN, 5, false),
};

static void record(medea_mpi_call *call, uint64_t comm, uint64_t operation_and_root, volume bytes,
                   const MPI_Request *handle)
{
    if (!comm || !call->recorded)
        return;
    if (!handle) {
        medea_thread_mark(call->thread, MEDEA_RAW_COLLECTIVE_BEGIN, call->enter);
        MEDEA_WRITE(call->thread, MEDEA_RAW_COLLECTIVE_END, call->leave, comm, operation_and_root,
                    bytes.sent, bytes.received);
        return;
    }
    medea_request request = {.kind = MEDEA_REQUEST_COLLECTIVE,
                             .active = true,
                             .id = medea_request_new_id(call),
                             .object = comm,
                             .pair = operation_and_root,
                             .bytes = bytes.sent,
                             .received_bytes = bytes.received};
    MEDEA_WRITE(call->thread, MEDEA_RAW_COLLECTIVE_BEGIN, call->enter, request.id);
    medea_request_keep(call, (uintptr_t)*handle, &request);
}

void medea_collective_record_creation(medea_mpi_call *call, uint64_t parent,
                                      const MPI_Request *handle)
{
    record(call, parent,
           medea_raw_pair(OTF2_COLLECTIVE_OP_CREATE_HANDLE, OTF2_COLLECTIVE_ROOT_NONE),
           (volume){0, 0}, handle);
}

/* Sets the member's part in a rooted operation, and returns the root as OTF2 writes it. */
static uint32_t place_root(member *self, int root)
{
    self->is_root = self->comm.is_inter ? root == MPI_ROOT : root == self->comm.rank;
    self->is_leaf = root >= 0;
    if (self->is_leaf)
        return (uint32_t)root;
    return self->is_root ? OTF2_COLLECTIVE_ROOT_SELF : OTF2_COLLECTIVE_ROOT_THIS_GROUP;
}

int medea_mpi_collective(medea_mpi_call *call)
{
    int result = medea_call_run(call);
    if (result != MPI_SUCCESS)
        return medea_call_leave(call, result);
    const collective *kind = &collectives[call->function];
    member self = {.arguments = medea_call_arguments(call)};
    const medea_argument *comm = &self.arguments[kind->comm_index];
    self.comm = medea_communicator_of(comm->comm);
    self.peers = (uint64_t)self.comm.peers;
    uint32_t root =
        kind->has_root ? place_root(&self, comm[-1].integer) : OTF2_COLLECTIVE_ROOT_NONE;
    record(call, self.comm.id, medea_raw_pair(kind->operation, root), kind->measure(&self),
           kind->is_blocking ? NULL : comm[1].requests);
    return medea_call_leave(call, result);
}
