#include "random_program.h"
#include "call_builder.h"

enum { MOST_RANKS = 16, GROUPS = 4, STEPS = 400 };

typedef struct {
    uint32_t id, count, members[MOST_RANKS];
} group;

typedef struct {
    test_trace *trace;
    uint64_t seed, requests;
    uint32_t ranks;
    bool has_gaps;
    double now[MOST_RANKS];
    uint32_t workers[MOST_RANKS], teams[MOST_RANKS];
    group groups[GROUPS];
} program;

static uint32_t draw(program *self, uint32_t count)
{
    return (uint32_t)(test_uniform(&self->seed) * count);
}

/* Moves a rank's clock on by some quarters of a second, but at least to `until`. */
static double pass(program *self, uint32_t rank, double until)
{
    return self->now[rank] = fmax(self->now[rank], until) + (1 + draw(self, 4)) / 4.0;
}

static void call(program *self, uint32_t rank, double until, const char *region, medea_event event)
{
    const double enter = self->now[rank];
    call_with(self->trace, rank, enter, pass(self, rank, until), region, event);
}

static bool is_lost(program *self)
{
    return self->has_gaps && draw(self, 12) == 0;
}

static void compute(program *self, uint32_t rank)
{
    const double start = self->now[rank];
    trace_visit(self->trace, rank, start, pass(self, rank, start + draw(self, 3)),
                draw(self, 2) ? "solve" : "update");
}

static void run_team(program *self, uint32_t rank)
{
    const double start = self->now[rank], end = pass(self, rank, start + 1);
    const uint32_t threads[] = {rank, self->workers[rank]}, slow = draw(self, 2);
    team_fork(self->trace, rank, start);
    for (uint32_t i = 0; i < 2; i++) {
        team_enter(self->trace, threads[i], start, self->teams[rank]);
        trace_visit(self->trace, threads[i], i == slow ? end : start + 0.5, end, "!$omp barrier");
        team_leave(self->trace, threads[i], end, self->teams[rank]);
    }
    team_join(self->trace, rank, end);
}

static void send_blocking(program *self, uint32_t from, uint32_t to)
{
    const bool is_large = draw(self, 3) == 0;
    const uint64_t bytes = is_large ? 1 << 20 : 8;
    const uint32_t tag = draw(self, 3);
    const double sent = self->now[from];
    call(self, from, is_large ? self->now[to] : 0, "MPI_Send",
         sending(to, tag, bytes, MEDEA_NO_REQUEST));
    call(self, to, sent, "MPI_Recv",
         receiving(from, is_lost(self) ? 9 + tag : tag, bytes, MEDEA_NO_REQUEST));
}

/* Each of two ranks sends to a third, which may complete the receives in either order. */
static void send_two(program *self, uint32_t to)
{
    const uint32_t senders[] = {(to + 1) % self->ranks,
                                (to + 2 + draw(self, self->ranks - 2)) % self->ranks};
    const uint64_t first = self->requests += 4;
    double sent[2];
    for (uint32_t i = 0; i < 2; i++) {
        call(self, to, 0, "MPI_Irecv", about_request(MEDEA_EVENT_RECEIVE_POST, first + i));
        sent[i] = self->now[senders[i]];
        call(self, senders[i], 0, "MPI_Isend", sending(to, 5, 64, first + 2 + i));
        call(self, senders[i], 0, "MPI_Wait",
             about_request(is_lost(self) ? MEDEA_EVENT_CANCEL : MEDEA_EVENT_SEND_COMPLETE,
                           first + 2 + i));
    }
    const uint32_t swap = draw(self, 2);
    for (uint32_t turn = 0, i = swap; turn < 2; turn++, i = !i)
        if (!is_lost(self))
            call(self, to, sent[i], "MPI_Wait", receiving(senders[i], 5, 64, first + i));
}

static void meet(program *self, const group *among)
{
    static const char *const names[] = {"MPI_Barrier", "MPI_Bcast", "MPI_Reduce", "MPI_Allreduce",
                                        "MPI_Scan"};
    static const medea_operation operations[] = {MEDEA_OPERATION_BARRIER, MEDEA_OPERATION_BCAST,
                                                 MEDEA_OPERATION_REDUCE, MEDEA_OPERATION_ALLREDUCE,
                                                 MEDEA_OPERATION_SCAN};
    const uint32_t kind = draw(self, MEDEA_COUNT(names)), is_posted = draw(self, 4) == 0;
    const uint32_t root =
        kind == 1 || kind == 2 ? among->members[draw(self, among->count)] : MEDEA_NONE;
    const uint64_t request = is_posted ? ++self->requests : MEDEA_NO_REQUEST;
    double last = 0;
    for (uint32_t i = 0; i < among->count; i++)
        last = fmax(last, self->now[among->members[i]]);
    for (uint32_t i = 0; i < among->count; i++) {
        const uint32_t rank = among->members[i];
        const bool is_free = kind == 1 ? rank == root : kind == 2 && rank != root;
        medea_event event = on_communicator(
            among->id, collective(operations[kind], root, draw(self, 8) ? 8 : 0, 8));
        event.request = request;
        if (is_posted)
            call(self, rank, 0, "MPI_Icollective",
                 about_request(MEDEA_EVENT_COLLECTIVE_POST, request));
        if (self->has_gaps && draw(self, 60) == 0)
            event.operation = MEDEA_OPERATION_GATHER;
        call(self, rank, is_free ? 0 : last, is_posted ? "MPI_Wait" : names[kind], event);
    }
}

/* All ranks; the odd ones, backwards; all in two groups; and some that the trace does not list. */
static void define_groups(program *self)
{
    group *groups = self->groups;
    for (uint32_t rank = 0; rank < self->ranks; rank++) {
        groups[0].members[groups[0].count++] = rank;
        if ((self->ranks - 1 - rank) % 2)
            groups[1].members[groups[1].count++] = self->ranks - 1 - rank;
        if (rank != 1)
            groups[3].members[groups[3].count++] = rank;
    }
    groups[2] = groups[0];
    groups[1].id =
        add_group(self->trace, MEDEA_COMMUNICATOR_PROCESSES, groups[1].members, groups[1].count);
    groups[2].id =
        add_group(self->trace, MEDEA_COMMUNICATOR_PROCESSES, groups[2].members, groups[2].count);
    groups[3].id = add_group(self->trace, MEDEA_COMMUNICATOR_PROCESSES, NULL, 0);
    self->trace->run->communicators[groups[2].id].first_group_size = 2;
}

void play_random_program(test_trace *trace, uint64_t seed, bool has_gaps)
{
    program self = {trace, seed, .ranks = (uint32_t)trace->run->process_count,
                    .has_gaps = has_gaps};
    assert_in_range(self.ranks, 3, MOST_RANKS);
    define_groups(&self);
    for (uint32_t rank = 0; rank < self.ranks; rank++) {
        self.workers[rank] = trace_thread(trace, rank);
        self.teams[rank] =
            add_group(trace, MEDEA_COMMUNICATOR_TEAM, (uint32_t[]){rank, self.workers[rank]}, 2);
        trace_visit(trace, rank, 0, pass(&self, rank, 0), "MPI_Init");
    }
    for (int step = 0; step < STEPS; step++) {
        const uint32_t choice = draw(&self, 16), rank = draw(&self, self.ranks);
        if (choice < 2)
            meet(&self, &self.groups[draw(&self, GROUPS)]);
        else if (choice < 6)
            send_blocking(&self, rank, (rank + 1 + draw(&self, self.ranks - 1)) % self.ranks);
        else if (choice < 8)
            send_two(&self, rank);
        else if (choice < 9)
            run_team(&self, rank);
        else if (choice < 10 && is_lost(&self))
            trace_visit(trace, rank, self.now[rank], self.now[rank], "MPI_Allgather");
        else
            compute(&self, rank);
    }
    for (uint32_t rank = 0; seed % 2 && rank < self.ranks; rank++)
        trace_visit(trace, rank, self.now[rank], self.now[rank] + 9, "MPI_Finalize");
}
