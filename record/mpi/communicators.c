/*
 * A communicator's id is a hash of its parent, its members and how many such came before it. All
 * its members made each of those, in one order, so they count alike.
 */
#include "record/mpi/communicators.h"
#include "record/common/map.h"
#include "record/mpi/collectives.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static medea_map communicators, id_counts, noted_groups;
static uint64_t own_job;

uint64_t medea_mpi_next_id(uint64_t kind)
{
    medea_mpi_lock();
    medea_map_entry *count = medea_map_insert(&id_counts, kind);
    uint64_t id = count ? medea_hash_number(kind, count->number++) : 0;
    medea_mpi_unlock();
    return id;
}

/* Returns the group's world ranks, to be freed; NULL if a member is from another job. */
static int *world_ranks_of(MPI_Group group, int size)
{
    int *ranks = calloc(2 * (size_t)size + 1, sizeof *ranks);
    if (!ranks)
        return NULL;
    for (int i = 0; i < size; i++)
        ranks[size + i] = i;
    MPI_Group world;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_translate_ranks(group, size, ranks + size, world, ranks);
    PMPI_Group_free(&world);
    for (int i = 0; i < size; i++)
        if (ranks[i] == MPI_UNDEFINED) {
            free(ranks);
            return NULL;
        }
    return ranks;
}

static uint64_t hash_ranks(const int *ranks, int size)
{
    uint64_t hash = own_job;
    for (int i = 0; i < size; i++)
        hash = medea_hash_number(hash, (uint64_t)ranks[i]);
    return hash;
}

/* As runs of equal stride. */
static void print_ranks(const int *ranks, int size, FILE *text)
{
    for (int first = 0, count; first < size; first += count) {
        int stride = first + 1 < size ? ranks[first + 1] - ranks[first] : 1;
        for (count = 1; first + count < size; count++)
            if (ranks[first + count] != ranks[first] + count * stride)
                break;
        fprintf(text, " %d %d %d", ranks[first], count, stride);
    }
}

/* Prints the members, and frees the group. Returns their hash, or 0. */
static uint64_t describe_group(MPI_Group group, int size, FILE *text)
{
    int *ranks = world_ranks_of(group, size);
    PMPI_Group_free(&group);
    if (!ranks)
        return 0;
    print_ranks(ranks, size, text);
    uint64_t hash = hash_ranks(ranks, size);
    free(ranks);
    return hash;
}

static void note_group(uint64_t id, const int *ranks, int size)
{
    char *members = NULL;
    size_t length;
    FILE *text = open_memstream(&members, &length);
    if (text)
        print_ranks(ranks, size, text);
    if (text && fclose(text) == 0)
        medea_note("group %" PRIu64 "%s", id, members);
    free(members);
}

uint64_t medea_group_id(MPI_Group group)
{
    int size = 0;
    PMPI_Group_size(group, &size);
    int *ranks = world_ranks_of(group, size);
    if (!ranks)
        return 0;
    uint64_t id = hash_ranks(ranks, size);
    medea_mpi_lock();
    bool is_new = !medea_map_find(&noted_groups, id) && medea_map_insert(&noted_groups, id);
    medea_mpi_unlock();
    if (is_new)
        note_group(id, ranks, size);
    free(ranks);
    return id;
}

static uint64_t describe_members(MPI_Comm comm, const medea_communicator *shape, FILE *text)
{
    MPI_Group group;
    PMPI_Comm_group(comm, &group);
    uint64_t local = describe_group(group, shape->size, text);
    if (!shape->is_inter)
        return local;
    fputs(" /", text);
    PMPI_Comm_remote_group(comm, &group);
    uint64_t remote = describe_group(group, shape->peers, text);
    return local && remote ? local + remote : 0; /* the same from both sides */
}

static medea_communicator identify(MPI_Comm comm, uint64_t parent, uint64_t tag)
{
    medea_communicator found = {0};
    int is_inter = 0;
    PMPI_Comm_test_inter(comm, &is_inter);
    PMPI_Comm_rank(comm, &found.rank);
    PMPI_Comm_size(comm, &found.size);
    found.peers = found.size;
    found.is_inter = is_inter;
    if (is_inter)
        PMPI_Comm_remote_size(comm, &found.peers);

    char *members = NULL;
    size_t length;
    FILE *text = open_memstream(&members, &length);
    uint64_t hash = text ? describe_members(comm, &found, text) : 0;
    if (text && fclose(text) == 0 && hash) {
        found.id = medea_mpi_next_id(medea_hash_number(medea_hash_number(hash, parent), tag));
        medea_note("comm %" PRIu64 " %" PRIu64 "%s", found.id, parent, members);
    } else {
        medea_note_warning("messages to and from other MPI jobs were timed but not recorded");
    }
    free(members);
    return found;
}

static medea_communicator remember(MPI_Comm comm, medea_communicator described)
{
    medea_mpi_lock();
    medea_map_entry *entry = medea_map_insert(&communicators, (uintptr_t)comm);
    if (entry && !entry->pointer)
        entry->pointer = malloc(sizeof described);
    if (entry && entry->pointer)
        *(medea_communicator *)entry->pointer = described;
    medea_mpi_unlock();
    return described;
}

medea_communicator medea_communicator_of(MPI_Comm comm)
{
    medea_mpi_lock();
    const medea_map_entry *entry = medea_map_find(&communicators, (uintptr_t)comm);
    if (entry && entry->pointer) {
        medea_communicator known = *(const medea_communicator *)entry->pointer;
        medea_mpi_unlock();
        return known;
    }
    medea_mpi_unlock();
    return remember(comm, identify(comm, 0, 0)); /* made by a function that is not recorded */
}

uint64_t medea_communicator_copy(MPI_Comm comm)
{
    return identify(comm, medea_communicator_of(comm).id, 0).id;
}

static void note_name(MPI_Comm comm, const char *name)
{
    medea_note("comm_name %" PRIu64 " %s", medea_communicator_of(comm).id, name);
}

void medea_communicators_begin(uint64_t job)
{
    own_job = job;
    note_name(MPI_COMM_WORLD, "MPI_COMM_WORLD");
    note_name(MPI_COMM_SELF, "MPI_COMM_SELF");
}

/* Which argument receives the new communicator. The old one is always the first. */
static const int result_index[MEDEA_MPI_FUNCTION_COUNT] = {
    [MEDEA_MPI_Comm_dup] = 1,
    [MEDEA_MPI_Comm_dup_with_info] = 2,
    [MEDEA_MPI_Comm_idup] = 1,
    [MEDEA_MPI_Comm_create] = 2,
    [MEDEA_MPI_Comm_create_group] = 3,
    [MEDEA_MPI_Comm_split] = 3,
    [MEDEA_MPI_Comm_split_type] = 4,
    [MEDEA_MPI_Cart_create] = 5,
    [MEDEA_MPI_Cart_sub] = 2,
    [MEDEA_MPI_Graph_create] = 5,
    [MEDEA_MPI_Dist_graph_create] = 8,
    [MEDEA_MPI_Dist_graph_create_adjacent] = 9,
    [MEDEA_MPI_Intercomm_create] = 5,
    [MEDEA_MPI_Intercomm_merge] = 2,
    [MEDEA_MPI_Comm_idup_with_info] = 2,
};

int medea_mpi_comm_create(medea_mpi_call *call)
{
    enum { GROUP_TAG = 2 };
    int result = medea_call_run(call);
    if (result != MPI_SUCCESS)
        return medea_call_leave(call, result);
    const medea_argument *arguments = medea_call_arguments(call);
    const medea_argument *made = &arguments[result_index[call->function]];
    MPI_Comm old = arguments[0].comm, created = *made->comms;
    uint64_t parent = medea_communicator_of(old).id;
    bool is_idup =
        call->function == MEDEA_MPI_Comm_idup || call->function == MEDEA_MPI_Comm_idup_with_info;
    bool is_by_group = call->function == MEDEA_MPI_Comm_create_group;
    bool is_inter = call->function == MEDEA_MPI_Intercomm_create;
    if (!is_by_group)
        medea_collective_record_creation(call, parent, is_idup ? made[1].requests : NULL);
    if (created == MPI_COMM_NULL)
        return medea_call_leave(call, result);
    uint64_t tag = is_by_group ? (uint64_t)arguments[GROUP_TAG].integer + 1 : 0;
    /* An idup's result must not be used yet, but equals the old. The two sides of an
     * inter-communicator have different parents. */
    uint64_t id =
        remember(created, identify(is_idup ? old : created, is_inter ? 0 : parent, tag)).id;
    if (is_by_group || is_inter) /* those who meet are not the members of the old one */
        medea_collective_record_creation(call, id, NULL);
    return medea_call_leave(call, result);
}

int medea_mpi_comm_free(medea_mpi_call *call)
{
    /* Forget it first: once it is freed, another thread may be given the same handle. */
    const MPI_Comm *comm = medea_call_arguments(call)[0].comms;
    if (comm && *comm != MPI_COMM_WORLD && *comm != MPI_COMM_SELF) {
        medea_mpi_lock();
        medea_map_entry *entry = medea_map_find(&communicators, (uintptr_t)*comm);
        if (entry) {
            free(entry->pointer);
            medea_map_remove(&communicators, entry);
        }
        medea_mpi_unlock();
    }
    return medea_mpi_timed(call);
}

int medea_mpi_comm_name(medea_mpi_call *call)
{
    enum { COMM, NAME };
    int result = medea_call_run(call);
    if (result == MPI_SUCCESS)
        note_name(medea_call_arguments(call)[COMM].comm, medea_call_arguments(call)[NAME].text);
    return medea_call_leave(call, result);
}
