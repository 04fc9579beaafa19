/* Writes the OTF2 trace of a made-up MPI solver, of any size:
 *
 *     bench_make_trace FOLDER EVENTS RANKS [solver|stencil|loading]
 *
 * A step of the solver has nested kernels, a non-blocking halo exchange on a ring, a blocking
 * message from each even rank to the next, and an allreduce; every tenth starts with a broadcast.
 * The stencil has one kernel and six neighbours, so most of its events are MPI's. "loading" is the
 * solver with a region of a new name in each step. The last quarter of the ranks has more work.
 * Times are noisy, and no effect precedes its cause.
 *
 * Every duration is a hash of its rank and step, so a rank knows when its partners are ready, and
 * the ranks can be written one after another. */
#include "base/map.h"
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCKS = 12, STEPS_PER_BROADCAST = 10 };
enum { CALL_NS = 900, LATENCY_NS = 2500, BLOCK_NS = 9000, START_NS = 40000000 };
enum { WORLD, HALO_TAG = 7, EDGE_TAG = 1, RANKS_PER_HOST = 64 };

enum { MAIN, STEP, SOLVE, SMOOTH, STENCIL, RESIDUAL, EXCHANGE, BOUNDARY, FIRST_MPI };
enum { INIT = FIRST_MPI, FINALIZE, IRECV, ISEND, WAITALL, SEND, RECV, ALLREDUCE, BCAST, REGIONS };

static const char *const region_names[REGIONS] = {
    "main",        "step",     "solve",    "smooth",        "stencil",   "residual",
    "exchange",    "boundary", "MPI_Init", "MPI_Finalize",  "MPI_Irecv", "MPI_Isend",
    "MPI_Waitall", "MPI_Send", "MPI_Recv", "MPI_Allreduce", "MPI_Bcast"};

typedef struct {
    const char *name;
    int sides, events_per_step;
    bool is_nested, loads;
} shape;

static const shape shapes[] = {{"solver", 2, 81, .is_nested = true},
                               {"stencil", 6, 62, .is_nested = false},
                               {"loading", 2, 83, .is_nested = true, .loads = true}};

typedef struct {
    shape shape;
    uint32_t ranks;
    uint64_t steps;
    uint64_t *starts_ns; /* of each step, and of the end */
} program;

/* One rank in one step. */
typedef struct {
    const program *all;
    uint32_t rank;
    uint64_t step;
} place;

typedef struct {
    OTF2_EvtWriter *out;
    uint64_t now_ns, draws, requests;
} writer;

static void check(OTF2_ErrorCode code)
{
    if (code != OTF2_SUCCESS)
        exit(1); /* the library has said why */
}

static uint64_t noise(place at, uint64_t purpose, uint64_t range)
{
    return medea_mix(medea_mix(at.step + 1) + medea_pair_key(at.rank, purpose)) % range;
}

static place neighbour(place at, int side)
{
    const uint32_t distance = (1U << side / 2) % at.all->ranks;
    at.rank = (at.rank + (side % 2 ? distance : at.all->ranks - distance)) % at.all->ranks;
    return at;
}

static uint64_t halo_bytes(place sender)
{
    return 4096 + 8 * noise(sender, 0, 64);
}

/* When a rank has solved, has its halos, has done its boundary, and is ready for the allreduce. */
static uint64_t solved_ns(place at)
{
    const uint64_t block_ns =
        at.rank >= at.all->ranks - at.all->ranks / 4 ? BLOCK_NS * 4 / 3 : BLOCK_NS;
    return at.all->starts_ns[at.step] + 8 * CALL_NS + BLOCKS * block_ns + noise(at, 1, 20000);
}

static uint64_t exchanged_ns(place at)
{
    uint64_t last_ns = solved_ns(at);
    for (int side = 0; side < at.all->shape.sides; side++) {
        const uint64_t other_ns = solved_ns(neighbour(at, side));
        last_ns = MEDEA_MAX(last_ns, other_ns);
    }
    return last_ns + 7 * (uint64_t)at.all->shape.sides * CALL_NS + LATENCY_NS + noise(at, 2, 1000);
}

static uint64_t bounded_ns(place at)
{
    return exchanged_ns(at) + 6 * CALL_NS + noise(at, 3, 8000);
}

static uint64_t ready_ns(place at)
{
    const uint64_t sent_ns = at.rank % 2 ? bounded_ns(neighbour(at, 0)) + LATENCY_NS : 0;
    return MEDEA_MAX(bounded_ns(at), sent_ns) + 3 * CALL_NS + noise(at, 4, 500);
}

static void schedule(program *all)
{
    all->starts_ns[0] = START_NS;
    for (uint64_t step = 0; step < all->steps; step++) {
        uint64_t last_ns = 0;
        for (uint32_t rank = 0; rank < all->ranks; rank++) {
            const uint64_t rank_ns = ready_ns((place){all, rank, step});
            last_ns = MEDEA_MAX(last_ns, rank_ns);
        }
        all->starts_ns[step + 1] = last_ns + 2 * LATENCY_NS;
    }
}

/* Lets up to `most_ns` pass, and at least two thirds of that. */
static uint64_t pass(writer *self, uint64_t most_ns)
{
    return self->now_ns += most_ns - medea_mix(++self->draws) % (most_ns / 3);
}

static void enter(writer *self, uint32_t region)
{
    check(OTF2_EvtWriter_Enter(self->out, NULL, pass(self, CALL_NS / 4), region));
}

static void leave(writer *self, uint32_t region)
{
    check(OTF2_EvtWriter_Leave(self->out, NULL, pass(self, CALL_NS / 4), region));
}

static void write_collective(writer *self, uint32_t region, uint64_t end_ns)
{
    const bool rooted = region == BCAST;
    enter(self, region);
    check(OTF2_EvtWriter_MpiCollectiveBegin(self->out, NULL, self->now_ns));
    self->now_ns = end_ns;
    check(OTF2_EvtWriter_MpiCollectiveEnd(
        self->out, NULL, end_ns, rooted ? OTF2_COLLECTIVE_OP_BCAST : OTF2_COLLECTIVE_OP_ALLREDUCE,
        WORLD, rooted ? 0 : OTF2_UNDEFINED_UINT32, 8, 8));
    leave(self, region);
}

static void write_solve(writer *self, place at)
{
    enter(self, SOLVE);
    const uint64_t end_ns = solved_ns(at);
    for (uint64_t block = 0; at.all->shape.is_nested && block < BLOCKS; block++) {
        const uint32_t kernel = block % 4 == 3 ? RESIDUAL : STENCIL;
        const uint64_t share_ns = (end_ns - self->now_ns) / (BLOCKS - block);
        enter(self, SMOOTH);
        enter(self, kernel);
        pass(self, share_ns - CALL_NS);
        leave(self, kernel);
        leave(self, SMOOTH);
    }
    self->now_ns = end_ns;
    leave(self, SOLVE);
}

static void write_exchange(writer *self, place at)
{
    const uint64_t first = self->requests;
    const int sides = at.all->shape.sides;
    enter(self, EXCHANGE);
    for (int side = 0; side < sides; side++) {
        enter(self, IRECV);
        check(
            OTF2_EvtWriter_MpiIrecvRequest(self->out, NULL, pass(self, CALL_NS), self->requests++));
        leave(self, IRECV);
    }
    for (int side = 0; side < sides; side++) {
        enter(self, ISEND);
        check(OTF2_EvtWriter_MpiIsend(self->out, NULL, pass(self, CALL_NS),
                                      neighbour(at, side).rank, WORLD, HALO_TAG + side,
                                      halo_bytes(at), self->requests++));
        leave(self, ISEND);
    }
    enter(self, WAITALL);
    self->now_ns = exchanged_ns(at);
    for (int side = 0; side < sides; side++) {
        const place sender = neighbour(at, side);
        check(OTF2_EvtWriter_MpiIrecv(self->out, NULL, pass(self, CALL_NS / 8), sender.rank, WORLD,
                                      HALO_TAG + (side ^ 1), halo_bytes(sender), first + side));
        check(OTF2_EvtWriter_MpiIsendComplete(self->out, NULL, pass(self, CALL_NS / 8),
                                              first + sides + side));
    }
    leave(self, WAITALL);
    leave(self, EXCHANGE);
}

static void write_edge(writer *self, place at)
{
    const uint64_t end_ns = ready_ns(at) - CALL_NS;
    if (at.rank % 2) {
        enter(self, RECV);
        self->now_ns = end_ns;
        check(OTF2_EvtWriter_MpiRecv(self->out, NULL, end_ns, at.rank - 1, WORLD, EDGE_TAG, 256));
        leave(self, RECV);
    } else if (at.rank + 1 < at.all->ranks) {
        enter(self, SEND);
        check(OTF2_EvtWriter_MpiSend(self->out, NULL, self->now_ns, at.rank + 1, WORLD, EDGE_TAG,
                                     256));
        self->now_ns = end_ns;
        leave(self, SEND);
    }
}

static void write_step(writer *self, place at)
{
    const uint64_t *starts_ns = at.all->starts_ns + at.step;
    enter(self, STEP);
    if (at.step % STEPS_PER_BROADCAST == 0)
        write_collective(self, BCAST, starts_ns[0] + 4 * CALL_NS + noise(at, 5, CALL_NS));
    if (at.all->shape.loads) {
        enter(self, REGIONS + (uint32_t)at.step);
        leave(self, REGIONS + (uint32_t)at.step);
    }
    write_solve(self, at);
    write_exchange(self, at);
    enter(self, BOUNDARY);
    self->now_ns = bounded_ns(at);
    leave(self, BOUNDARY);
    if (at.all->shape.is_nested)
        write_edge(self, at);
    else
        self->now_ns = ready_ns(at) - CALL_NS;
    write_collective(self, ALLREDUCE, starts_ns[1] + noise(at, 6, CALL_NS));
    leave(self, STEP);
}

/* Returns the number of records. */
static uint64_t write_rank(OTF2_Archive *archive, const program *all, uint32_t rank)
{
    writer self = {OTF2_Archive_GetEvtWriter(archive, rank), 0, medea_mix(rank), 0};
    enter(&self, MAIN);
    enter(&self, INIT);
    self.now_ns = START_NS;
    leave(&self, INIT);
    for (uint64_t step = 0; step < all->steps; step++)
        write_step(&self, (place){all, rank, step});
    enter(&self, FINALIZE);
    self.now_ns = all->starts_ns[all->steps] + 10 * LATENCY_NS;
    leave(&self, FINALIZE);
    leave(&self, MAIN);
    uint64_t count = 0;
    check(OTF2_EvtWriter_GetNumberOfEvents(self.out, &count));
    check(OTF2_Archive_CloseEvtWriter(archive, self.out));
    check(OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, rank)));
    return count;
}

static uint32_t define_string(OTF2_GlobalDefWriter *out, const char *text, int64_t number)
{
    static uint32_t count;
    char numbered[64];
    snprintf(numbered, sizeof numbered, "%s%lld", text, (long long)number);
    check(OTF2_GlobalDefWriter_WriteString(out, count, number < 0 ? text : numbered));
    return count++;
}

static void define_regions(OTF2_GlobalDefWriter *out, const program *all, uint32_t nothing)
{
    for (uint32_t region = 0; region < REGIONS + all->shape.loads * all->steps; region++) {
        const bool is_mpi = region >= FIRST_MPI && region < REGIONS;
        const uint32_t name = region < REGIONS ? define_string(out, region_names[region], -1)
                                               : define_string(out, "load ", region - REGIONS);
        const OTF2_RegionRole role = region == BCAST             ? OTF2_REGION_ROLE_COLL_ONE2ALL
                                     : region == ALLREDUCE       ? OTF2_REGION_ROLE_COLL_ALL2ALL
                                     : is_mpi && region >= IRECV ? OTF2_REGION_ROLE_POINT2POINT
                                                                 : OTF2_REGION_ROLE_FUNCTION;
        check(OTF2_GlobalDefWriter_WriteRegion(out, region, name, name, nothing, role,
                                               is_mpi ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_COMPILER,
                                               0, nothing, 0, 0));
    }
}

/* Overwrites `counts`, of each rank's records. */
static void define_ranks(OTF2_GlobalDefWriter *out, uint32_t ranks, uint64_t *counts,
                         uint32_t nothing)
{
    const uint32_t node = define_string(out, "node", -1),
                   master = define_string(out, "Master thread", -1);
    for (uint32_t host = 0; host * RANKS_PER_HOST < ranks; host++)
        check(OTF2_GlobalDefWriter_WriteSystemTreeNode(out, host, define_string(out, "node", host),
                                                       node, OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    for (uint32_t rank = 0; rank < ranks; rank++) {
        check(OTF2_GlobalDefWriter_WriteLocationGroup(
            out, rank, define_string(out, "MPI Rank ", rank), OTF2_LOCATION_GROUP_TYPE_PROCESS,
            rank / RANKS_PER_HOST, OTF2_UNDEFINED_LOCATION_GROUP));
        check(OTF2_GlobalDefWriter_WriteLocation(out, rank, master, OTF2_LOCATION_TYPE_CPU_THREAD,
                                                 counts[rank], rank));
        counts[rank] = rank;
    }
    check(OTF2_GlobalDefWriter_WriteGroup(out, 0, nothing, OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                          OTF2_PARADIGM_MPI, 0, ranks, counts));
    check(OTF2_GlobalDefWriter_WriteGroup(out, 1, nothing, OTF2_GROUP_TYPE_COMM_GROUP,
                                          OTF2_PARADIGM_MPI, 0, ranks, counts));
    check(OTF2_GlobalDefWriter_WriteComm(out, WORLD, define_string(out, "MPI_COMM_WORLD", -1), 1,
                                         OTF2_UNDEFINED_COMM, 0));
}

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final)
{
    (void)data, (void)type, (void)location, (void)caller, (void) final;
    return OTF2_FLUSH;
}

static void write_archive(const char *folder, const program *all, uint64_t *counts)
{
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    OTF2_Archive *archive =
        OTF2_Archive_Open(folder, "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
                          OTF2_CHUNK_SIZE_MIN + 16 * (uint64_t)all->ranks, OTF2_SUBSTRATE_POSIX,
                          OTF2_COMPRESSION_NONE);
    check(OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive));
    check(OTF2_Archive_OpenEvtFiles(archive));
    check(OTF2_Archive_OpenDefFiles(archive));
    for (uint32_t rank = 0; rank < all->ranks; rank++)
        counts[rank] = write_rank(archive, all, rank);
    check(OTF2_Archive_CloseEvtFiles(archive));
    check(OTF2_Archive_CloseDefFiles(archive));

    OTF2_GlobalDefWriter *out = OTF2_Archive_GetGlobalDefWriter(archive);
    check(OTF2_GlobalDefWriter_WriteClockProperties(out, 1000000000, 0,
                                                    all->starts_ns[all->steps] + 11 * LATENCY_NS,
                                                    OTF2_UNDEFINED_TIMESTAMP));
    const uint32_t nothing = define_string(out, "", -1);
    define_regions(out, all, nothing);
    define_ranks(out, all->ranks, counts, nothing);
    check(OTF2_Archive_Close(archive));
}

int main(int count, char **arguments)
{
    const double events = count > 3 ? strtod(arguments[2], NULL) : 0;
    const double ranks = count > 3 ? strtod(arguments[3], NULL) : 0;
    const shape *chosen = count > 4 ? NULL : shapes;
    for (size_t i = 0; count == 5 && i < MEDEA_COUNT(shapes); i++)
        if (strcmp(arguments[4], shapes[i].name) == 0)
            chosen = &shapes[i];
    if (!chosen || !(events >= 1 && events <= 1e12 && ranks >= 2 && ranks <= 5e5)) {
        fputs("usage: bench_make_trace FOLDER EVENTS RANKS [SHAPE], with 2 or more ranks\n",
              stderr);
        return 2;
    }
    program all = {*chosen, (uint32_t)ranks,
                   .steps = (uint64_t)(events / ranks / chosen->events_per_step) + 1};
    all.starts_ns = calloc(all.steps + 1, sizeof *all.starts_ns);
    uint64_t *counts = calloc(all.ranks, sizeof *counts);
    const bool has_memory = all.starts_ns && counts;
    if (has_memory) {
        schedule(&all);
        write_archive(arguments[1], &all, counts);
    }
    free(all.starts_ns);
    free(counts);
    return has_memory ? 0 : 1;
}
