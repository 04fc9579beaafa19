#include "ingest/mpi_calls.h"
#include <string.h>
#include <strings.h>

static const struct {
    const char *name, *role;
    medea_operation operation;
} collectives[] = {
    {"barrier", "barrier", MEDEA_OPERATION_BARRIER},
    {"bcast", "coll_one2all", MEDEA_OPERATION_BCAST},
    {"scatter", "coll_one2all", MEDEA_OPERATION_SCATTER},
    {"scatterv", "coll_one2all", MEDEA_OPERATION_SCATTER},
    {"gather", "coll_all2one", MEDEA_OPERATION_GATHER},
    {"gatherv", "coll_all2one", MEDEA_OPERATION_GATHER},
    {"reduce", "coll_all2one", MEDEA_OPERATION_REDUCE},
    {"allgather", "coll_all2all", MEDEA_OPERATION_ALLGATHER},
    {"allgatherv", "coll_all2all", MEDEA_OPERATION_ALLGATHER},
    {"alltoall", "coll_all2all", MEDEA_OPERATION_ALLTOALL},
    {"alltoallv", "coll_all2all", MEDEA_OPERATION_ALLTOALL},
    {"alltoallw", "coll_all2all", MEDEA_OPERATION_ALLTOALL},
    {"allreduce", "coll_all2all", MEDEA_OPERATION_ALLREDUCE},
    {"reduce_scatter", "coll_all2all", MEDEA_OPERATION_REDUCE_SCATTER},
    {"reduce_scatter_block", "coll_all2all", MEDEA_OPERATION_REDUCE_SCATTER},
    {"scan", "coll_other", MEDEA_OPERATION_SCAN},
    {"exscan", "coll_other", MEDEA_OPERATION_EXSCAN},
};

static const char *const point_to_point[] = {
    "send",   "bsend",  "ssend",  "rsend",     "recv",      "mrecv",    "isend",
    "ibsend", "issend", "irsend", "irecv",     "imrecv",    "sendrecv", "sendrecv_replace",
    "probe",  "iprobe", "mprobe", "send_init", "recv_init", "improbe"};

medea_mpi_call medea_mpi_call_named(const char *name)
{
    if (strncasecmp(name, "MPI_", 4) != 0)
        return (medea_mpi_call){.role = ""};
    const char *call = name + 4;
    for (size_t i = 0; i < MEDEA_COUNT(collectives); i++) {
        const bool blocking = strcasecmp(call, collectives[i].name) == 0;
        if (blocking ||
            ((*call == 'I' || *call == 'i') && strcasecmp(call + 1, collectives[i].name) == 0))
            return (medea_mpi_call){true, blocking, collectives[i].operation, collectives[i].role};
    }
    for (size_t i = 0; i < MEDEA_COUNT(point_to_point); i++)
        if (strcasecmp(call, point_to_point[i]) == 0)
            return (medea_mpi_call){.is_mpi = true, .role = "point2point"};
    const bool is_file = strncasecmp(call, "File_", 5) == 0;
    return (medea_mpi_call){.is_mpi = true, .role = is_file ? "file_io" : "function"};
}

bool medea_mpi_is_rooted(medea_operation operation)
{
    return operation == MEDEA_OPERATION_BCAST || operation == MEDEA_OPERATION_SCATTER ||
           operation == MEDEA_OPERATION_GATHER || operation == MEDEA_OPERATION_REDUCE;
}

uint32_t medea_mpi_add_region(medea_run *run, medea_region region)
{
    const medea_mpi_call call = medea_mpi_call_named(region.name);
    /* A user's own function may well be called mpi_setup. */
    if (call.is_mpi && (region.name[0] == 'M' || strcmp(call.role, "function") != 0)) {
        region.paradigm = "mpi";
        region.role = call.role;
    }
    return medea_run_add_region(run, &region);
}

uint32_t medea_mpi_add_stated_region(medea_run *run, medea_region region)
{
    if (strcmp(region.name, "PARALLEL") == 0 && strcasecmp(region.paradigm, "mpi") == 0)
        region.paradigm = "user";
    return medea_run_add_region(run, &region);
}
