/* What a region does in MPI or OpenMP, from its paradigm and role, or failing those its name. */
#include "base/text.h"
#include "trace/regions/regions.h"
#include <string.h>
#include <strings.h>

static const struct {
    const char *word;
    medea_shape shape;
} operations[MEDEA_OPERATION_COUNT] = {
    [MEDEA_OPERATION_OTHER] = {"other", MEDEA_SHAPE_OTHER},
    [MEDEA_OPERATION_BARRIER] = {"barrier", MEDEA_SHAPE_BARRIER},
    [MEDEA_OPERATION_BCAST] = {"bcast", MEDEA_SHAPE_ONE_TO_ALL},
    [MEDEA_OPERATION_SCATTER] = {"scatter", MEDEA_SHAPE_ONE_TO_ALL},
    [MEDEA_OPERATION_GATHER] = {"gather", MEDEA_SHAPE_ALL_TO_ONE},
    [MEDEA_OPERATION_REDUCE] = {"reduce", MEDEA_SHAPE_ALL_TO_ONE},
    [MEDEA_OPERATION_ALLGATHER] = {"allgather", MEDEA_SHAPE_ALL_TO_ALL},
    [MEDEA_OPERATION_ALLTOALL] = {"alltoall", MEDEA_SHAPE_ALL_TO_ALL},
    [MEDEA_OPERATION_ALLREDUCE] = {"allreduce", MEDEA_SHAPE_ALL_TO_ALL},
    [MEDEA_OPERATION_REDUCE_SCATTER] = {"reduce_scatter", MEDEA_SHAPE_ALL_TO_ALL},
    [MEDEA_OPERATION_SCAN] = {"scan", MEDEA_SHAPE_SCAN},
    [MEDEA_OPERATION_EXSCAN] = {"exscan", MEDEA_SHAPE_SCAN},
    [MEDEA_OPERATION_CREATE] = {"create", MEDEA_SHAPE_CREATION},
    [MEDEA_OPERATION_DESTROY] = {"destroy", MEDEA_SHAPE_CREATION},
    [MEDEA_OPERATION_FENCE] = {"fence", MEDEA_SHAPE_FENCE},
    [MEDEA_OPERATION_NEIGHBOURS] = {"neighbours", MEDEA_SHAPE_NEIGHBOURS},
    [MEDEA_OPERATION_FILE] = {"file", MEDEA_SHAPE_FILE},
};

medea_shape medea_operation_shape(medea_operation operation)
{
    return operation < MEDEA_OPERATION_COUNT ? operations[operation].shape : MEDEA_SHAPE_OTHER;
}

const char *medea_operation_word(medea_operation operation)
{
    return operations[operation < MEDEA_OPERATION_COUNT ? operation : MEDEA_OPERATION_OTHER].word;
}

const char *medea_shape_word(medea_shape shape)
{
    static const char *const words[MEDEA_SHAPE_COUNT] = {
        "other",    "barrier",  "all_to_all", "one_to_all", "all_to_one", "scan",
        "finalize", "creation", "fence",      "file",       "neighbours"};
    return words[shape];
}

/* What follows `prefix` in any letter case, or NULL. */
static const char *after(const char *name, const char *prefix)
{
    return name && strncasecmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

/* Fortran adds underscores to a name, large counts "_c", and some monitors "()". */
static bool is_ending(const char *rest)
{
    return rest && (rest[strspn(rest, "_")] == '\0' || strcmp(rest, "_c") == 0 || *rest == '(' ||
                    *rest == ' ');
}

/* `words` stand between blanks. One that ends in * may be followed by anything. */
static bool is_among(const char *call, const char *words)
{
    for (size_t length; call && *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        const bool is_open = words[length - 1] == '*';
        if (strncasecmp(call, words, length - is_open) == 0 &&
            (is_open || is_ending(call + length)))
            return true;
    }
    return false;
}

static uint8_t operation_of(const char *call)
{
    for (int operation = MEDEA_OPERATION_BARRIER; operation <= MEDEA_OPERATION_EXSCAN;
         operation++) {
        const char *form = after(call, operations[operation].word);
        if (is_ending(form) || is_among(form, "v w _block"))
            return (uint8_t)operation;
    }
    return MEDEA_OPERATION_OTHER;
}

/* Besides the blocking collectives, these may wait for another rank. */
static const char blocking_calls[] =
    "send ssend rsend recv mrecv sendrecv sendrecv_replace probe mprobe wait* buffer_detach "
    "finalize neighbor_allgather neighbor_allgatherv neighbor_alltoall neighbor_alltoallv "
    "neighbor_alltoallw comm_dup* comm_create comm_create_group comm_create_from_group comm_split* "
    "comm_spawn* comm_accept comm_connect comm_disconnect intercomm_* cart_create cart_sub "
    "graph_create dist_graph_create* win_create win_create_dynamic win_allocate* win_free "
    "win_fence win_start win_complete win_wait win_lock* win_unlock* win_flush* file_open "
    "file_close file_sync file_set_view file_set_size file_set_info file_set_atomicity "
    "file_preallocate file_seek_shared "
    "file_read_all* file_write_all* file_read_at_all* file_write_at_all* file_read_ordered* "
    "file_write_ordered*";

static medea_epoch_step epoch_step_of(const char *call)
{
    return is_among(call, "win_start")           ? MEDEA_EPOCH_START
           : is_among(call, "win_complete")      ? MEDEA_EPOCH_COMPLETE
           : is_among(call, "win_post")          ? MEDEA_EPOCH_POST
           : is_among(call, "win_wait win_test") ? MEDEA_EPOCH_WAIT
                                                 : MEDEA_EPOCH_NONE;
}

/* `call` is the name after "MPI_". */
static medea_role mpi_role(const char *call)
{
    const bool tests =
        is_among(call, "test testall testany testsome iprobe improbe win_test request_get_status");
    return (medea_role){
        .mpi = true,
        .can_block = operation_of(call) || is_among(call, blocking_calls),
        .polls = tests || is_among(call, "request_free cancel"),
        .tests = tests,
        .probes = is_among(call, "probe iprobe mprobe improbe"),
        .epoch_step = (uint8_t)epoch_step_of(call),
        .transfers = is_among(call, "send ssend bsend rsend isend issend ibsend irsend recv irecv "
                                    "mrecv sendrecv sendrecv_replace"),
        .completes = is_among(call, "wait*"),
        .synchronous = is_among(call, "ssend* issend"),
        .sparse = strcasestr(call, "neighbor") || strcasestr(call, "alltoallv") ||
                  strcasestr(call, "alltoallw"),
        .initialises = is_among(call, "init init_thread"),
        .finalize = is_among(call, "finalize"),
        .operation = operation_of(call)};
}

/* `construct` is the name after "!$omp ", or "". */
static medea_role openmp_role(const medea_region *region, const char *construct)
{
    const bool named = *region->role == '\0' || strcmp(region->role, "function") == 0;
    medea_role role = {.openmp = true, .polls = after(region->name, "omp_test_") != NULL};
    role.implicit = strcmp(region->role, "implicit_barrier") == 0 ||
                    after(construct, "implicit barrier") || after(construct, "ibarrier");
    role.barrier = role.implicit || strcmp(region->role, "barrier") == 0 ||
                   (named && after(construct, "barrier"));
    role.parallel =
        strcmp(region->role, "parallel") == 0 || (named && after(construct, "parallel"));
    /* Every construct can be what a thread is in when it takes a lock, but only these wait. */
    const bool lock = after(region->name, "omp_") || after(construct, "wait_lock") ||
                      after(construct, "wait_nest_lock") || after(construct, "lock");
    role.critical =
        !lock && (strcmp(region->role, "critical") == 0 || (named && after(construct, "critical")));
    role.ordered = strcmp(region->role, "ordered") == 0;
    role.ordered_block = strcmp(region->role, "ordered_sblock") == 0;
    role.awaits_descendants = after(construct, "taskgroup") || after(construct, "wait_taskgroup");
    role.awaits_tasks =
        strcmp(region->role, "task_wait") == 0 || (named && after(construct, "taskwait"));
    role.acquires = lock || role.critical || role.ordered || strcmp(region->role, "atomic") == 0;
    return role;
}

static medea_role library_role(const medea_region *region)
{
    const char *name = region->name, *paradigm = region->paradigm;
    const char *call = after(name, "MPI_") ? after(name, "MPI_") : after(name, "PMPI_");
    const bool library = strcmp(paradigm, "mpi") == 0 || strcmp(region->role, "point2point") == 0;
    /* A program's own mpi_exchange is no MPI call. */
    const bool standard = medea_starts_with(name, "MPI_") || medea_starts_with(name, "PMPI_");
    if (call || library) {
        const medea_role role = mpi_role(call ? call : name);
        if (library || standard || role.polls || role.transfers || role.can_block ||
            role.initialises)
            return role;
    }
    if (after(name, "MPI Collective Sync"))
        return (medea_role){.mpi = true, .can_block = true}; /* TAU's barrier before a collective */
    const char *construct = after(name, "!$omp ");
    if (construct || strcmp(paradigm, "openmp") == 0 || strcmp(paradigm, "ompt") == 0 ||
        after(name, "omp_set_lock") || after(name, "omp_set_nest_lock"))
        return openmp_role(region, construct ? construct : "");
    return (medea_role){.monitor = strcmp(paradigm, "measurement_system") == 0 ||
                                   medea_starts_with(name, "EZTrace "),
                        .acquires = strcmp(paradigm, "pthread") == 0 || after(name, "pthread_")};
}

medea_role medea_region_role(const medea_region *region)
{
    const medea_role role = library_role(region);
    if (strcmp(region->paradigm, "sampling") != 0)
        return role;
    return (medea_role){.mpi = role.mpi,
                        .sampled = true,
                        .can_block = role.can_block || role.polls,
                        .initialises = role.initialises};
}
