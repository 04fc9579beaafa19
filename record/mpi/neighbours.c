#include "record/mpi/neighbours.h"
#include "record/common/map.h"
#include "record/mpi/communicators.h"
#include <stdlib.h>

static medea_map known; /* by the communicator's id */

/* One block holds both lists, and as much room again for MPI's weights. */
static medea_neighbours *create(int in_count, int out_count)
{
    medea_neighbours *made =
        calloc(1, sizeof *made + 2 * ((size_t)in_count + (size_t)out_count) * sizeof(int));
    if (made) {
        made->in = (medea_neighbour_list){in_count, (int *)(made + 1)};
        made->out = (medea_neighbour_list){out_count, made->in.ranks + in_count};
    }
    return made;
}

static medea_neighbours *in_grid(MPI_Comm comm)
{
    int dimensions = 0;
    PMPI_Cartdim_get(comm, &dimensions);
    medea_neighbours *made = create(2 * dimensions, 0);
    for (int axis = 0; made && axis < dimensions; axis++) {
        int *pair = &made->in.ranks[2 * (size_t)axis];
        PMPI_Cart_shift(comm, axis, 1, &pair[0], &pair[1]);
    }
    if (made)
        made->out = made->in;
    return made;
}

static medea_neighbours *in_graph(MPI_Comm comm, int rank)
{
    int count = 0;
    PMPI_Graph_neighbors_count(comm, rank, &count);
    medea_neighbours *made = create(count, 0);
    if (made) {
        PMPI_Graph_neighbors(comm, rank, count, made->in.ranks);
        made->out = made->in;
    }
    return made;
}

static medea_neighbours *in_distributed_graph(MPI_Comm comm)
{
    int in_count = 0, out_count = 0, is_weighted;
    PMPI_Dist_graph_neighbors_count(comm, &in_count, &out_count, &is_weighted);
    medea_neighbours *made = create(in_count, out_count);
    if (made) {
        int *weights = made->out.ranks + out_count;
        PMPI_Dist_graph_neighbors(comm, in_count, made->in.ranks, weights, out_count,
                                  made->out.ranks, weights + in_count);
    }
    return made;
}

static int compare_ranks(const void *left, const void *right)
{
    const int a = *(const int *)left, b = *(const int *)right;
    return (a > b) - (a < b);
}

/* A rank may be a neighbour on several sides, but is in a group only once. */
static uint64_t group_of(MPI_Comm comm, const medea_neighbour_list *list)
{
    int *ranks = calloc((size_t)list->count + 1, sizeof *ranks), count = 0;
    if (!ranks)
        return 0;
    for (int i = 0; i < list->count; i++)
        ranks[i] = list->ranks[i];
    qsort(ranks, (size_t)list->count, sizeof *ranks, compare_ranks);
    for (int i = 0; i < list->count; i++)
        if (ranks[i] != MPI_PROC_NULL && (count == 0 || ranks[count - 1] != ranks[i]))
            ranks[count++] = ranks[i];
    MPI_Group all, sources;
    PMPI_Comm_group(comm, &all);
    PMPI_Group_incl(all, count, ranks, &sources);
    uint64_t id = medea_group_id(sources);
    if (count > 0)
        PMPI_Group_free(&sources);
    PMPI_Group_free(&all);
    free(ranks);
    return id;
}

const medea_neighbours *medea_neighbours_of(MPI_Comm comm)
{
    const medea_communicator described = medea_communicator_of(comm);
    medea_mpi_lock();
    medea_map_entry *entry = medea_map_find(&known, described.id);
    medea_neighbours *found = entry ? entry->pointer : NULL;
    medea_mpi_unlock();
    if (found || !described.id)
        return found;
    int topology = MPI_UNDEFINED;
    PMPI_Topo_test(comm, &topology);
    found = topology == MPI_CART         ? in_grid(comm)
            : topology == MPI_GRAPH      ? in_graph(comm, described.rank)
            : topology == MPI_DIST_GRAPH ? in_distributed_graph(comm)
                                         : NULL;
    if (found)
        found->sources = group_of(comm, &found->in);
    medea_mpi_lock();
    entry = found && found->sources ? medea_map_insert(&known, described.id) : NULL;
    if (entry)
        entry->pointer = found;
    medea_mpi_unlock();
    if (!entry)
        free(found);
    return entry ? found : NULL;
}
