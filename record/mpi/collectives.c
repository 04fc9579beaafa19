/*
 * Bytes are counted as Score-P does: as if each member sent its part straight to every member that
 * needs it, itself included. Only arguments that MPI calls significant on this rank are read.
 */
#include "record/mpi/collectives.h"
#include "record/mpi/communicators.h"
#include "record/mpi/neighbours.h"
#include "record/mpi/requests.h"
#include <otf2/OTF2_Events.h>

typedef struct {
    medea_mpi_call *call;
    const medea_argument *arguments;
    medea_communicator comm;
    const medea_neighbours *neighbours; /* in a neighbourhood collective */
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
    return medea_call_bytes(self->call, index);
}

/* An item of the array of counts at `index`. */
static MPI_Count count_of(const member *self, int index, int rank)
{
    const medea_argument *array = &self->arguments[index];
    return self->call->is_large ? array->counts[rank] : array->integers[rank];
}

/* The bytes of the arguments (counts, displacements, type) at `index`, for one rank. */
static uint64_t block_of(const member *self, int index, int rank)
{
    return medea_mpi_bytes(count_of(self, index, rank), self->arguments[index + 2].type);
}

/* The same for (counts, displacements, types). */
static uint64_t typed_block_of(const member *self, int index, int rank)
{
    return medea_mpi_bytes(count_of(self, index, rank), self->arguments[index + 2].types[rank]);
}

static MPI_Count sum_of(const member *self, int index, int length)
{
    MPI_Count sum = 0;
    for (int i = 0; i < length; i++)
        sum += count_of(self, index, i);
    return sum;
}

static uint64_t all_blocks(const member *self, int index)
{
    return medea_mpi_bytes(sum_of(self, index, self->comm.peers), self->arguments[index + 2].type);
}

static uint64_t all_typed_blocks(const member *self, int index)
{
    uint64_t bytes = 0;
    for (int i = 0; i < self->comm.peers; i++)
        bytes += typed_block_of(self, index, i);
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
    MPI_Datatype type = self->arguments[3].type;
    return (volume){medea_mpi_bytes(sum_of(self, 2, self->comm.size), type),
                    self->peers * medea_mpi_bytes(count_of(self, 2, self->comm.rank), type)};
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

/* What goes to or comes from neighbours. A grid's edge has places without one. */
static uint64_t along(const member *self, const medea_neighbour_list *list, int index,
                      uint64_t (*bytes_of)(const member *self, int index, int place))
{
    uint64_t bytes = 0;
    for (int place = 0; place < list->count; place++)
        if (list->ranks[place] != MPI_PROC_NULL)
            bytes += bytes_of ? bytes_of(self, index, place) : block(self, index);
    return bytes;
}

static volume neighbours(const member *self)
{
    return (volume){along(self, &self->neighbours->out, 1, NULL),
                    along(self, &self->neighbours->in, 4, NULL)};
}

static volume neighbours_gather_varying(const member *self)
{
    return (volume){along(self, &self->neighbours->out, 1, NULL),
                    along(self, &self->neighbours->in, 4, block_of)};
}

static volume neighbours_varying(const member *self)
{
    return (volume){along(self, &self->neighbours->out, 1, block_of),
                    along(self, &self->neighbours->in, 5, block_of)};
}

static volume neighbours_typed(const member *self)
{
    return (volume){along(self, &self->neighbours->out, 1, typed_block_of),
                    along(self, &self->neighbours->in, 5, typed_block_of)};
}

typedef enum { BLOCKING, IMMEDIATE, PERSISTENT } manner;
typedef enum { ALL, ROOTED, NEIGHBOURS } reach;

typedef struct {
    volume (*measure)(const member *self);
    OTF2_CollectiveOp operation;
    int comm_index; /* a root stands just before it; a request, or an info and a request, after */
    reach reach;
    manner manner;
} collective;

#define FORM(name, manner, measure, operation, ...)                                                \
    [MEDEA_MPI_##name] = {measure, OTF2_COLLECTIVE_OP_##operation, __VA_ARGS__, manner}
#define FORMS(blocking, immediate, ...)                                                            \
    FORM(blocking, BLOCKING, __VA_ARGS__), FORM(immediate, IMMEDIATE, __VA_ARGS__),                \
        FORM(blocking##_init, PERSISTENT, __VA_ARGS__)

static const collective collectives[MEDEA_MPI_FUNCTION_COUNT] = {
    FORMS(Barrier, Ibarrier, barrier, BARRIER, 0, ALL),
    FORMS(Bcast, Ibcast, broadcast, BCAST, 4, ROOTED),
    FORMS(Scatter, Iscatter, scatter, SCATTER, 7, ROOTED),
    FORMS(Scatterv, Iscatterv, scatter_varying, SCATTERV, 8, ROOTED),
    FORMS(Gather, Igather, gather, GATHER, 7, ROOTED),
    FORMS(Gatherv, Igatherv, gather_varying, GATHERV, 8, ROOTED),
    FORMS(Reduce, Ireduce, reduce, REDUCE, 6, ROOTED),
    FORMS(Allgather, Iallgather, all_to_all, ALLGATHER, 6, ALL),
    FORMS(Allgatherv, Iallgatherv, all_gather_varying, ALLGATHERV, 7, ALL),
    FORMS(Allreduce, Iallreduce, all_reduce, ALLREDUCE, 5, ALL),
    FORMS(Alltoall, Ialltoall, all_to_all, ALLTOALL, 6, ALL),
    FORMS(Alltoallv, Ialltoallv, all_to_all_varying, ALLTOALLV, 8, ALL),
    FORMS(Alltoallw, Ialltoallw, all_to_all_typed, ALLTOALLW, 8, ALL),
    FORMS(Reduce_scatter, Ireduce_scatter, reduce_scatter, REDUCE_SCATTER, 5, ALL),
    FORMS(Reduce_scatter_block, Ireduce_scatter_block, all_reduce, REDUCE_SCATTER_BLOCK, 5, ALL),
    FORMS(Scan, Iscan, scan, SCAN, 5, ALL),
    FORMS(Exscan, Iexscan, exclusive_scan, EXSCAN, 5, ALL),
    FORMS(Neighbor_allgather, Ineighbor_allgather, neighbours, ALLGATHER, 6, NEIGHBOURS),
    FORMS(Neighbor_allgatherv, Ineighbor_allgatherv, neighbours_gather_varying, ALLGATHERV, 7,
          NEIGHBOURS),
    FORMS(Neighbor_alltoall, Ineighbor_alltoall, neighbours, ALLTOALL, 6, NEIGHBOURS),
    FORMS(Neighbor_alltoallv, Ineighbor_alltoallv, neighbours_varying, ALLTOALLV, 8, NEIGHBOURS),
    FORMS(Neighbor_alltoallw, Ineighbor_alltoallw, neighbours_typed, ALLTOALLW, 8, NEIGHBOURS),
};

/* `handle` is NULL in a blocking call. */
static void record(medea_mpi_call *call, medea_request *request, const MPI_Request *handle)
{
    if (!request->object || !call->recorded)
        return;
    if (handle) {
        medea_request_start(call, request);
        medea_request_keep(call, (uintptr_t)*handle, request);
    } else {
        medea_thread_mark(call->thread, MEDEA_RAW_COLLECTIVE_BEGIN, call->enter);
        MEDEA_WRITE(call->thread, MEDEA_RAW_COLLECTIVE_END, call->leave, request->object,
                    request->pair, request->bytes, request->received_bytes, 0, request->sources);
    }
}

void medea_collective_record_creation(medea_mpi_call *call, uint64_t parent,
                                      const MPI_Request *handle)
{
    medea_request request = {
        .kind = MEDEA_REQUEST_COLLECTIVE,
        .object = parent,
        .pair = medea_raw_pair(OTF2_COLLECTIVE_OP_CREATE_HANDLE, OTF2_COLLECTIVE_ROOT_NONE)};
    record(call, &request, handle);
}

/* Members may start their persistent collectives in different orders, so each gets a communicator
 * of its own. */
static void keep_persistent(medea_mpi_call *call, medea_request *request,
                            const medea_argument *comm)
{
    medea_collective_record_creation(call, request->object, NULL);
    request->object = medea_communicator_copy(comm->comm);
    request->persistent = true;
    if (request->object)
        medea_request_keep(call, (uintptr_t)*comm[2].requests, request);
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
    member self = {.call = call, .arguments = medea_call_arguments(call)};
    const medea_argument *comm = &self.arguments[kind->comm_index];
    self.comm = medea_communicator_of(comm->comm);
    self.peers = (uint64_t)self.comm.peers;
    if (kind->reach == NEIGHBOURS && !(self.neighbours = medea_neighbours_of(comm->comm)))
        return medea_call_leave(call, result);
    uint32_t root =
        kind->reach == ROOTED ? place_root(&self, comm[-1].integer) : OTF2_COLLECTIVE_ROOT_NONE;
    volume bytes = kind->measure(&self);
    medea_request request = {.kind = MEDEA_REQUEST_COLLECTIVE,
                             .object = self.comm.id,
                             .pair = medea_raw_pair(kind->operation, root),
                             .bytes = bytes.sent,
                             .received_bytes = bytes.received,
                             .sources = self.neighbours ? self.neighbours->sources : 0};
    if (kind->manner == PERSISTENT)
        keep_persistent(call, &request, comm);
    else
        record(call, &request, kind->manner == IMMEDIATE ? comm[1].requests : NULL);
    return medea_call_leave(call, result);
}
