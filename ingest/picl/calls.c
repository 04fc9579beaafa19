#include "ingest/picl/calls.h"
#include "base/memory.h"
#include <stdlib.h>

/* In falling order. PICL tells a call that had to block from one that did not; the times tell too.
 */
static const picl_call calls[] = {
    {-11, PICL_PLAIN, "MPI_Init", "", ""},
    {-12, PICL_PLAIN, "MPI_Finalize", "", ""},
    {-13, PICL_PLAIN, "MPI_Comm_rank", "", ""},
    {-14, PICL_PLAIN, "MPI_Get_count", "", ""},
    {-15, PICL_PLAIN, "MPI_Buffer_attach", "", ""},
    {-16, PICL_PLAIN, "MPI_Test", "", ""},
    {-21, PICL_SEND, "MPI_Send", "", ""},
    {-22, PICL_SEND, "MPI_Bsend", "", ""},
    {-23, PICL_SEND, "MPI_Ssend", "", ""},
    {-24, PICL_SEND, "MPI_Rsend", "", ""},
    {-27, PICL_SEND_BEGIN, "MPI_Isend", "", ""},
    {-28, PICL_SEND_END, "MPI_Test", "", ""},
    {-29, PICL_PLAIN, "MPI_Test", "", ""},
    {-30, PICL_SEND_END, "MPI_Wait", "", ""},
    {-31, PICL_SEND_END, "MPI_Wait", "", ""},
    {-32, PICL_SEND_CANCEL, "MPI_Cancel", "", ""},
    {-33, PICL_SEND_BEGIN, "MPI_Ibsend", "", ""},
    {-34, PICL_SEND_END, "MPI_Test", "", ""},
    {-35, PICL_PLAIN, "MPI_Test", "", ""},
    {-36, PICL_SEND_END, "MPI_Wait", "", ""},
    {-37, PICL_SEND_END, "MPI_Wait", "", ""},
    {-38, PICL_SEND_CANCEL, "MPI_Cancel", "", ""},
    {-39, PICL_SEND_BEGIN, "MPI_Issend", "", ""},
    {-40, PICL_SEND_END, "MPI_Test", "", ""},
    {-41, PICL_PLAIN, "MPI_Test", "", ""},
    {-42, PICL_SEND_END, "MPI_Wait", "", ""},
    {-43, PICL_SEND_END, "MPI_Wait", "", ""},
    {-44, PICL_SEND_CANCEL, "MPI_Cancel", "", ""},
    {-45, PICL_SEND_BEGIN, "MPI_Irsend", "", ""},
    {-46, PICL_SEND_END, "MPI_Test", "", ""},
    {-47, PICL_PLAIN, "MPI_Test", "", ""},
    {-48, PICL_SEND_END, "MPI_Wait", "", ""},
    {-49, PICL_SEND_END, "MPI_Wait", "", ""},
    {-50, PICL_SEND_CANCEL, "MPI_Cancel", "", ""},
    {-51, PICL_RECEIVE, "MPI_Recv", "", ""},
    {-52, PICL_RECEIVE, "MPI_Recv", "", ""},
    {-53, PICL_PLAIN, "MPI_Iprobe", "", ""},
    {-54, PICL_PLAIN, "MPI_Iprobe", "", ""},
    {-55, PICL_PLAIN, "MPI_Probe", "", ""},
    {-56, PICL_PLAIN, "MPI_Probe", "", ""},
    {-57, PICL_RECEIVE_BEGIN, "MPI_Irecv", "", ""},
    {-58, PICL_RECEIVE_END, "MPI_Test", "", ""},
    {-59, PICL_PLAIN, "MPI_Test", "", ""},
    {-60, PICL_RECEIVE_END, "MPI_Wait", "", ""},
    {-61, PICL_RECEIVE_END, "MPI_Wait", "", ""},
    {-62, PICL_RECEIVE_CANCEL, "MPI_Cancel", "", ""},
    {-201, PICL_PLAIN, "open", "io", "file_io"},
    {-202, PICL_PLAIN, "close", "io", "file_io"},
    {-221, PICL_PLAIN, "write", "io", "file_io"},
    {-251, PICL_PLAIN, "read", "io", "file_io"},
    {-401, PICL_PLAIN, "clock synchronization", "mpi", "barrier"},
    {-402, PICL_COLLECTIVE, "MPI_Barrier", "", ""},
    {-601, PICL_BLOCK, "idle", "", "thread_wait"},
    {-602, PICL_BLOCK, "system overhead", "measurement_system", ""},
    {-603, PICL_BLOCK, "user overhead", "", ""},
    {-756, PICL_PLAIN, "MPI_Pack", "", ""},
    {-773, PICL_PLAIN, "MPI_Unpack", "", ""},
    {-780, PICL_COLLECTIVE, "MPI_Allgather", "", ""},
    {-782, PICL_COLLECTIVE, "MPI_Allreduce", "", ""},
    {-783, PICL_COLLECTIVE, "MPI_Alltoall", "", ""},
    {-785, PICL_COLLECTIVE, "MPI_Bcast", "", ""},
    {-786, PICL_COLLECTIVE, "MPI_Gather", "", ""},
    {-790, PICL_COLLECTIVE, "MPI_Reduce", "", ""},
    {-791, PICL_COLLECTIVE, "MPI_Reduce_scatter", "", ""},
    {-792, PICL_COLLECTIVE, "MPI_Scan", "", ""},
    {-793, PICL_COLLECTIVE, "MPI_Scatter", "", ""},
    {-804, PICL_PLAIN, "MPI_Comm_create", "", ""},
    {-805, PICL_PLAIN, "MPI_Comm_dup", "", ""},
    {-806, PICL_PLAIN, "MPI_Comm_free", "", ""},
    {-812, PICL_PLAIN, "MPI_Comm_split", "", ""},
    {-826, PICL_PLAIN, "MPI_Intercomm_create", "", ""},
    {-827, PICL_PLAIN, "MPI_Intercomm_merge", "", ""},
    {-841, PICL_PLAIN, "MPI_Cart_create", "", ""},
    {-846, PICL_PLAIN, "MPI_Cart_sub", "", ""},
    {-849, PICL_PLAIN, "MPI_Graph_create", "", ""},
    {-901, PICL_BLOCK, "Application", "", ""},
    {-911, PICL_PLAIN, "trace message", "measurement_system", ""},
    {-912, PICL_PLAIN, "trace flush", "measurement_system", ""},
};

static int compare(const void *key, const void *call)
{
    const int64_t wanted = *(const int64_t *)key, type = ((const picl_call *)call)->type;
    return (wanted < type) - (wanted > type);
}

const picl_call *medea_picl_call(int64_t type)
{
    static const picl_call unknown = {.kind = PICL_BLOCK};
    const picl_call *call = bsearch(&type, calls, MEDEA_COUNT(calls), sizeof *calls, compare);
    return call ? call : &unknown;
}
