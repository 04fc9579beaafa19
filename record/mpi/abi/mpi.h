/* What the handlers need of MPI 5's standard binary interface, version 1. The standard fixes these
 * types and numbers, so programs linked to any libmpi_abi are recorded without a new build. */
#ifndef MEDEA_RECORD_ABI_MPI_H
#define MEDEA_RECORD_ABI_MPI_H
#include <stddef.h>
#include <stdint.h>

typedef int64_t MPI_Count;
typedef void *MPI_Comm, *MPI_Datatype, *MPI_File, *MPI_Group, *MPI_Message, *MPI_Op, *MPI_Request,
    *MPI_Win;

typedef struct {
    int MPI_SOURCE, MPI_TAG, MPI_ERROR, internal[5];
} MPI_Status;

// NOLINTBEGIN(performance-no-int-to-ptr)
#define MPI_SUM ((MPI_Op)0x21)
#define MPI_MAX ((MPI_Op)0x23)
#define MPI_NO_OP ((MPI_Op)0x3d)
#define MPI_COMM_NULL ((MPI_Comm)0x100)
#define MPI_COMM_WORLD ((MPI_Comm)0x101)
#define MPI_COMM_SELF ((MPI_Comm)0x102)
#define MPI_MESSAGE_NO_PROC ((MPI_Message)0x129)
#define MPI_REQUEST_NULL ((MPI_Request)0x180)
#define MPI_DATATYPE_NULL ((MPI_Datatype)0x200)
#define MPI_INT ((MPI_Datatype)0x209)
#define MPI_BYTE ((MPI_Datatype)0x247)
#define MPI_INT64_T ((MPI_Datatype)0x258)
#define MPI_UINT64_T ((MPI_Datatype)0x259)
#define MPI_IN_PLACE ((void *)1)
#define MPI_STATUS_IGNORE NULL
// NOLINTEND(performance-no-int-to-ptr)

enum { MPI_SUCCESS = 0, MPI_ERR_TRUNCATE = 15, MPI_ERR_PENDING = 18, MPI_ERR_IN_STATUS = 19 };
enum { MPI_MODE_CREATE = 2, MPI_MODE_EXCL = 8, MPI_MODE_RDONLY = 16, MPI_MODE_WRONLY = 256 };
enum {
    MPI_ANY_SOURCE = -1,
    MPI_ANY_TAG = -2,
    MPI_PROC_NULL = -3,
    MPI_ROOT = -4,
    MPI_UNDEFINED = -32766
};
enum { MPI_CART = 211, MPI_GRAPH = 212, MPI_DIST_GRAPH = 213 };
enum { MPI_LOCK_EXCLUSIVE = 301, MPI_THREAD_MULTIPLE = 4096 };

int PMPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op,
                   MPI_Comm comm);
int PMPI_Barrier(MPI_Comm comm);
int PMPI_Cart_shift(MPI_Comm comm, int axis, int step, int *source, int *destination);
int PMPI_Cartdim_get(MPI_Comm comm, int *dimensions);
int PMPI_Comm_free(MPI_Comm *comm);
int PMPI_Comm_group(MPI_Comm comm, MPI_Group *group);
int PMPI_Comm_rank(MPI_Comm comm, int *rank);
int PMPI_Comm_remote_group(MPI_Comm comm, MPI_Group *group);
int PMPI_Comm_remote_size(MPI_Comm comm, int *size);
int PMPI_Comm_size(MPI_Comm comm, int *size);
int PMPI_Comm_split(MPI_Comm comm, int colour, int key, MPI_Comm *part);
int PMPI_Comm_test_inter(MPI_Comm comm, int *flag);
int PMPI_Dist_graph_neighbors(MPI_Comm comm, int in_count, int *sources, int *source_weights,
                              int out_count, int *destinations, int *destination_weights);
int PMPI_Dist_graph_neighbors_count(MPI_Comm comm, int *in_count, int *out_count, int *is_weighted);
int PMPI_Error_class(int code, int *error_class);
int PMPI_Get_count(const MPI_Status *status, MPI_Datatype type, int *count);
int PMPI_Get_elements_x(const MPI_Status *status, MPI_Datatype type, MPI_Count *count);
int PMPI_Graph_neighbors(MPI_Comm comm, int rank, int count, int *neighbours);
int PMPI_Graph_neighbors_count(MPI_Comm comm, int rank, int *count);
int PMPI_Group_free(MPI_Group *group);
int PMPI_Group_incl(MPI_Group group, int count, const int *ranks, MPI_Group *part);
int PMPI_Group_size(MPI_Group group, int *size);
int PMPI_Group_translate_ranks(MPI_Group from, int count, const int *ranks, MPI_Group to,
                               int *translated);
int PMPI_Query_thread(int *level);
int PMPI_Recv(void *buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
              MPI_Status *status);
int PMPI_Send(const void *buffer, int count, MPI_Datatype type, int destination, int tag,
              MPI_Comm comm);
int PMPI_Test_cancelled(const MPI_Status *status, int *flag);
int PMPI_Topo_test(MPI_Comm comm, int *topology);
int PMPI_Type_size_x(MPI_Datatype type, MPI_Count *size);

#endif
