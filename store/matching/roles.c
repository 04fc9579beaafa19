#include "store/matching/roles.h"
#include "base/text.h"
#include <stdlib.h>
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
    [MEDEA_OPERATION_CREATE] = {"create", MEDEA_SHAPE_OTHER},
    [MEDEA_OPERATION_DESTROY] = {"destroy", MEDEA_SHAPE_OTHER},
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
        "other", "barrier", "all_to_all", "one_to_all", "all_to_one", "scan", "finalize"};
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

static bool is_among(const char *call, const char *const *words)
{
    for (; *words; words++)
        if (is_ending(after(call, *words)))
            return true;
    return false;
}

static uint8_t operation_of(const char *call)
{
    static const char *const forms[] = {"", "v", "w", "_block", NULL};
    for (int operation = MEDEA_OPERATION_BARRIER; operation <= MEDEA_OPERATION_EXSCAN; operation++)
        if (is_among(after(call, operations[operation].word), forms))
            return (uint8_t)operation;
    return MEDEA_OPERATION_OTHER;
}

/* `call` is the name after "MPI_". */
static medea_role mpi_role(const char *call)
{
    static const char *const polling[] = {"test",
                                          "testall",
                                          "testany",
                                          "testsome",
                                          "request_free",
                                          "cancel",
                                          "improbe",
                                          "request_get_status",
                                          NULL};
    static const char *const transferring[] = {
        "send",   "ssend", "bsend", "rsend", "isend",    "issend",           "ibsend",
        "irsend", "recv",  "irecv", "mrecv", "sendrecv", "sendrecv_replace", NULL};
    return (medea_role){.mpi = true,
                        .polls = is_among(call, polling),
                        .completes = after(call, "wait") != NULL,
                        .transfers = is_among(call, transferring),
                        .sparse = strcasestr(call, "neighbor") || strcasestr(call, "alltoallv") ||
                                  strcasestr(call, "alltoallw"),
                        .finalize = is_ending(after(call, "finalize")),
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
    role.acquires = lock || role.critical || strcmp(region->role, "ordered") == 0 ||
                    strcmp(region->role, "atomic") == 0;
    return role;
}

medea_role medea_region_role(const medea_region *region)
{
    const char *name = region->name, *paradigm = region->paradigm;
    const char *call = after(name, "MPI_") ? after(name, "MPI_") : after(name, "PMPI_");
    const bool library = strcmp(paradigm, "mpi") == 0 || strcmp(region->role, "point2point") == 0;
    /* A program's own mpi_exchange is no MPI call. */
    const bool standard = medea_starts_with(name, "MPI_") || medea_starts_with(name, "PMPI_");
    if (call || library) {
        const medea_role role = mpi_role(call ? call : name);
        if (library || standard || role.polls || role.transfers || role.finalize ||
            role.operation || role.completes || is_ending(after(call, "init")))
            return role;
    }
    const char *construct = after(name, "!$omp ");
    if (construct || strcmp(paradigm, "openmp") == 0 || strcmp(paradigm, "ompt") == 0 ||
        after(name, "omp_set_lock") || after(name, "omp_set_nest_lock"))
        return openmp_role(region, construct ? construct : "");
    return (medea_role){.acquires = strcmp(paradigm, "pthread") == 0 || after(name, "pthread_")};
}

medea_role *medea_run_roles(const medea_run *run)
{
    medea_role *roles = calloc(run->region_count + 1, sizeof *roles);
    for (size_t region = 0; roles && region < run->region_count; region++)
        roles[region] = medea_region_role(&run->regions[region]);
    return roles;
}
