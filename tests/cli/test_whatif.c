/* whatif on traces with known answers. A plain simulator runs one program under two sets of
 * conditions; the replay of the first trace must last as long as the second. */
#include "call_builder.h"
#include "shell.h"

enum { RANKS = 4, ROUNDS = 40, SMALL = 8, MEDIUM = 30000, LARGE = 400000 };

#define CALL_SECONDS 1e-7

typedef struct {
    double latency, bandwidth;
    double solve; /* what the time of that region is multiplied by */
    bool is_balanced;
} conditions;

typedef struct {
    conditions is;
    test_trace *trace;
    uint64_t seed;
    double now[RANKS];
} simulation;

typedef void program(simulation *self, int round);

static double cost(const simulation *self, double bytes)
{
    return self->is.latency + bytes / self->is.bandwidth;
}

static void solve(simulation *self)
{
    double work[RANKS], mean = 0;
    for (int rank = 0; rank < RANKS; rank++)
        mean += (work[rank] = 1e-4 * (1 + rank * test_uniform(&self->seed))) / RANKS;
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        const double start = self->now[rank];
        self->now[rank] += self->is.solve * (self->is.is_balanced ? mean : work[rank]);
        trace_visit(self->trace, rank, start, self->now[rank], "solve");
    }
}

/* A call that cannot end before `ready`. */
static void call(simulation *self, uint32_t rank, double ready, const char *name, medea_event event)
{
    const double start = self->now[rank];
    self->now[rank] = fmax(start, ready) + CALL_SECONDS;
    call_with(self->trace, rank, start, self->now[rank], name, event);
}

static void eager_ring(simulation *self, int round)
{
    const uint64_t bytes = round % 2 ? SMALL : MEDIUM;
    double sent[RANKS];
    solve(self);
    memcpy(sent, self->now, sizeof sent);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        const uint32_t left = (rank + RANKS - 1) % RANKS;
        call(self, rank, 0, "MPI_Send", sending((rank + 1) % RANKS, 0, bytes, MEDEA_NO_REQUEST));
        call(self, rank, sent[left] + cost(self, (double)bytes), "MPI_Recv",
             receiving(left, 0, bytes, MEDEA_NO_REQUEST));
    }
}

static void rendezvous_pairs(simulation *self, int round)
{
    const uint64_t bytes = round % 3 ? LARGE : 3 * LARGE;
    eager_ring(self, 1);
    solve(self);
    for (uint32_t sender = round % 2; sender < RANKS; sender += 2) {
        const uint32_t receiver = (sender + 1) % RANKS;
        const double done =
            fmax(self->now[sender], self->now[receiver]) + cost(self, (double)bytes);
        call(self, sender, done, "MPI_Send", sending(receiver, 1, bytes, MEDEA_NO_REQUEST));
        call(self, receiver, done, "MPI_Recv", receiving(sender, 1, bytes, MEDEA_NO_REQUEST));
    }
}

/* The transfer hides behind the computation, if the network is fast enough. */
static void overlapped_ring(simulation *self, int round)
{
    double sent[RANKS];
    eager_ring(self, round);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        call(self, rank, 0, "MPI_Irecv", about_request(MEDEA_EVENT_RECEIVE_POST, 1));
        sent[rank] = self->now[rank];
        call(self, rank, 0, "MPI_Isend", sending((rank + 1) % RANKS, 2, MEDIUM, 2));
    }
    solve(self);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        const uint32_t left = (rank + RANKS - 1) % RANKS;
        call(self, rank, sent[left] + cost(self, MEDIUM), "MPI_Wait",
             receiving(left, 2, MEDIUM, 1));
        call(self, rank, 0, "MPI_Wait", about_request(MEDEA_EVENT_SEND_COMPLETE, 2));
    }
}

/* Each is a tree of messages, two deep. */
static void collectives(simulation *self, int round)
{
    const uint64_t bytes = round % 2 ? SMALL : MEDIUM;
    const double tree = 2 * cost(self, (double)bytes);
    double last = 0;
    solve(self);
    for (int rank = 0; rank < RANKS; rank++)
        last = fmax(last, self->now[rank]);
    for (uint32_t rank = 0; rank < RANKS; rank++)
        call(self, rank, last + tree, "MPI_Allreduce",
             collective(MEDEA_OPERATION_ALLREDUCE, MEDEA_NONE, RANKS * bytes, RANKS * bytes));
    solve(self);
    const double root = self->now[2];
    for (uint32_t rank = 0; rank < RANKS; rank++)
        call(self, rank, rank == 2 ? 0 : root + tree, "MPI_Bcast",
             collective(MEDEA_OPERATION_BCAST, 2, rank == 2 ? RANKS * bytes : 0,
                        rank == 2 ? 0 : bytes));
}

/* MPI_Alltoallv with one partner is one message. An MPI may wait for all members even so. */
static void shift(simulation *self, int round, bool waits_for_all)
{
    const uint64_t bytes = round % 2 ? SMALL : MEDIUM;
    double entered[RANKS], last = 0;
    solve(self);
    for (int rank = 0; rank < RANKS; rank++)
        last = fmax(last, entered[rank] = self->now[rank]);
    for (uint32_t rank = 0; rank < RANKS; rank++)
        call(self, rank,
             (waits_for_all ? last : fmax(entered[rank], entered[rank ^ 1])) +
                 cost(self, (double)bytes),
             "MPI_Alltoallv", collective(MEDEA_OPERATION_ALLTOALL, MEDEA_NONE, bytes, bytes));
}

static void shift_in_step(simulation *self, int round)
{
    shift(self, round, true);
}

static void shift_in_pairs(simulation *self, int round)
{
    shift(self, round, false);
}

/* The locations are threads here, with a serial part before each parallel region. */
static void parallel_region(simulation *self, int round)
{
    (void)round;
    const double fork = self->now[0] + 5e-5;
    trace_visit(self->trace, 0, self->now[0], fork, "serial");
    team_fork(self->trace, 0, fork);
    for (uint32_t thread = 0; thread < RANKS; thread++)
        team_enter(self->trace, thread, self->now[thread] = fork + CALL_SECONDS, 1);
    for (int part = 0; part < 2; part++) {
        double last = 0;
        solve(self);
        for (int thread = 0; thread < RANKS; thread++)
            last = fmax(last, self->now[thread] + CALL_SECONDS);
        for (uint32_t thread = 0; thread < RANKS; thread++) {
            trace_visit(self->trace, thread, self->now[thread], last,
                        part ? "!$omp implicit barrier" : "!$omp barrier");
            self->now[thread] = last;
        }
    }
    for (uint32_t thread = 0; thread < RANKS; thread++)
        team_leave(self->trace, thread, self->now[thread], 1);
    team_join(self->trace, 0, self->now[0] += CALL_SECONDS);
}

/* Returns the run's length. With a name, the run is kept in the store. */
static double simulate(program *rounds, conditions is, const char *name)
{
    const bool has_threads = rounds == parallel_region;
    simulation self = {is,
                       trace_begin(name ? scratch_path("medea.db") : NULL, name ? name : "other",
                                   has_threads ? 1 : RANKS),
                       .seed = 7};
    for (int thread = 1; has_threads && thread < RANKS; thread++)
        trace_thread(self.trace, 0);
    if (has_threads)
        add_group(self.trace, MEDEA_COMMUNICATOR_TEAM, (uint32_t[]){0, 1, 2, 3}, RANKS);
    for (int round = 0; round < ROUNDS; round++)
        rounds(&self, round);
    trace_end(self.trace);
    trace_destroy(self.trace);
    return fmax(fmax(self.now[0], self.now[1]), fmax(self.now[2], self.now[3]));
}

static const conditions measured = {2e-5, 5e8, 1, false};

static void check_replay(const char *name, program *rounds, const char *options, conditions is)
{
    const double got = json_number(medea_json("whatif %s %s", name, options), "summary/seconds");
    const double want = simulate(rounds, is, NULL);
    if (!(fabs(got / want - 1) <= 0.005))
        fail_now("whatif %s %s gives %g s, not %g s", name, options, got, want);
}

static void check_computation(const char *name, program *rounds)
{
    const double length = simulate(rounds, measured, name);
    yajl_val same = medea_json("whatif %s", name);
    assert_near(json_number(same, "summary/measured"), length, 1e-8);
    assert_near(json_number(same, "summary/seconds"), length, 1e-8);
    check_replay(name, rounds, "--scale solve=0.25", (conditions){2e-5, 5e8, 0.25, false});
    check_replay(name, rounds, "--scale solve=3", (conditions){2e-5, 5e8, 3, false});
    check_replay(name, rounds, "--balance solve", (conditions){2e-5, 5e8, 1, true});
}

static void check_program(const char *name, program *rounds)
{
    check_computation(name, rounds);
    check_replay(name, rounds, "--speed 4", (conditions){2e-5, 5e8, 0.25, false});
    check_replay(name, rounds, "--ideal", (conditions){0, INFINITY, 1, false});
    check_replay(name, rounds, "--latency 300us", (conditions){3e-4, 5e8, 1, false});
    check_replay(name, rounds, "--bandwidth 400Mbit/s", (conditions){2e-5, 5e7, 1, false});
    check_replay(name, rounds, "--latency 1e-6 --bandwidth 10GB/s",
                 (conditions){1e-6, 1e10, 1, false});
}

static void eager_messages(void **state)
{
    (void)state;
    check_program("eager", eager_ring);
}

static void rendezvous_messages(void **state)
{
    (void)state;
    check_program("rendezvous", rendezvous_pairs);
}

static void non_blocking_messages(void **state)
{
    (void)state;
    check_program("overlapped", overlapped_ring);
}

static void collective_operations(void **state)
{
    (void)state;
    check_program("collectives", collectives);
}

/* The dense all-to-all of these files costs several messages, as Bruck's algorithm does. */
static void a_sparse_exchange_costs_what_its_messages_do(void **state)
{
    (void)state;
    const char *format =
        "{\"medea_machine\": 1, \"messages\": [{\"bytes\": 0, \"seconds\": %g}, "
        "{\"bytes\": 1e6, \"seconds\": %g}], \"collectives\": [{\"operation\": \"alltoall\", "
        "\"processes\": 4, \"costs\": [{\"bytes\": 8, \"seconds\": %g}]}]}";
    shell_ok("printf '%s' 2e-5 0.00202 2e-4 >near.json; printf '%s' 3e-4 0.0103 3e-3 >far.json",
             format, format);
    const char *files = "--machine far.json --measured-on near.json";
    const conditions far = {3e-4, 1e8, 1, false};
    simulate(shift_in_step, measured, "in-step");
    check_replay("in-step", shift_in_step, files, far);
    simulate(shift_in_pairs, measured, "in-pairs");
    assert_close(json_number(medea_json("whatif in-pairs %s", files), "summary/seconds"),
                 simulate(shift_in_pairs, far, NULL), 0.03);
}

static void openmp_barriers(void **state)
{
    (void)state;
    check_computation("threads", parallel_region);
}

static void hardware_files_give_network_and_speed(void **state)
{
    (void)state;
    const char *format = "{\"medea_machine\": 1, \"compute_rate\": %g, \"messages\": [{\"bytes\": "
                         "0, \"seconds\": %g}, {\"bytes\": 1e6, \"seconds\": %g}]}";
    shell_ok("printf '%s' 1e9 2e-5 0.00202 >old.json; printf '%s' 2e9 1e-4 0.0101 >new.json",
             format, format);
    simulate(rendezvous_pairs, measured, "moved");
    check_replay("moved", rendezvous_pairs, "--machine new.json --measured-on old.json",
                 (conditions){1e-4, 1e8, 0.5, false});
    check_replay("moved", rendezvous_pairs, "--machine new.json",
                 (conditions){1e-4, 1e8, 1, false});
    assert_contains(json_lines(medea_json("whatif moved --machine new.json"), "warnings"),
                    "--measured-on");
}

/* Three ranks send 1 kB at once. Alone each takes 10 ms there, and each further one adds 4 ms. */
static void messages_that_arrive_together_queue_up(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(scratch_path("medea.db"), "crowd", RANKS);
    trace_enter(trace, 0, 0, "MPI_Waitall");
    for (uint32_t rank = 1; rank < RANKS; rank++) {
        trace_send(trace, rank, 0, 1e-6, 0, 0, 1000);
        trace_event(trace, 0, 1e-5, receiving(rank, 0, 1000, MEDEA_NO_REQUEST));
    }
    trace_leave(trace, 0, 1e-5);
    trace_end(trace);
    trace_destroy(trace);
    scratch_file("queue.json", "{\"medea_machine\": 1, \"messages\": [{\"bytes\": 0, \"seconds\": "
                               "0.01}], \"gaps\": [{\"bytes\": 0, \"seconds\": 0.004}]}");
    assert_close(json_number(medea_json("whatif crowd --machine queue.json"), "summary/seconds"),
                 0.018, 0.001);
    scratch_file("busy.json", "{\"medea_machine\": 1, \"messages\": [{\"bytes\": 0, \"seconds\": "
                              "0.01}], \"overheads\": [{\"bytes\": 1000, \"seconds\": 0.005}]}");
    assert_close(json_number(medea_json("whatif crowd --machine busy.json"), "summary/seconds"),
                 3 * 0.005, 0.001);
}

/* Its 3 s are what 200 bytes take on the old machine, and those take 21 s on the new. */
static void an_unknown_size_is_inferred_from_its_time(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(scratch_path("medea.db"), "sizeless", 2);
    for (uint32_t rank = 0; rank < 2; rank++)
        call_with(trace, rank, 0, 3, "MPI_Allreduce",
                  collective(MEDEA_OPERATION_ALLREDUCE, MEDEA_NONE, MEDEA_UNKNOWN_BYTES,
                             MEDEA_UNKNOWN_BYTES));
    trace_end(trace);
    trace_destroy(trace);
    const char *format = "{\"medea_machine\": 1, \"messages\": [{\"bytes\": 0, \"seconds\": 1}], "
                         "\"collectives\": [{\"operation\": \"allreduce\", "
                         "\"processes\": 2, \"costs\": [{\"bytes\": 0, \"seconds\": 1}, "
                         "{\"bytes\": 100, \"seconds\": %s}]}]}";
    shell_ok("printf '%s' 2 >quick.json; printf '%s' 11 >slow.json", format, format);
    assert_close(
        json_number(medea_json("whatif sizeless --machine slow.json --measured-on quick.json"),
                    "summary/seconds"),
        21, 1e-9);
    assert_contains(json_lines(medea_json("whatif sizeless --machine slow.json"), "warnings"),
                    "sizes of its collectives");
}

/* 200 us more, and a quarter of that less or more. */
static void the_range_is_that_of_transfers_a_quarter_off(void **state)
{
    (void)state;
    simulate(eager_ring, measured, "ranged");
    yajl_val found = medea_json("whatif ranged --latency 220us --report drawn");
    assert_close(json_number(found, "summary/low"),
                 simulate(eager_ring, (conditions){1.7e-4, 5e8, 1, false}, NULL), 0.005);
    assert_close(json_number(found, "summary/high"),
                 simulate(eager_ring, (conditions){2.7e-4, 5e8, 1, false}, NULL), 0.005);
    assert_contains(read_file(scratch_path("drawn/index.html"), NULL),
                    "as more of the change is made");
    shell_ok("medea whatif ranged --balance solve --report balanced");
}

static double waiting(const char *run)
{
    return json_number(medea_json("waits %s", run), "summary/waiting");
}

static void a_saved_replay_is_a_run_like_any_other(void **state)
{
    (void)state;
    const double before = simulate(overlapped_ring, measured, "before");
    const double after = simulate(overlapped_ring, (conditions){1e-4, 5e8, 0.5, false}, "truth");
    shell_ok("medea whatif before --scale solve=0.5 --latency 100us --save-run after");
    assert_close(waiting("after"), waiting("truth"), 0.01);
    assert_near(json_number(medea_json("check after"), "summary/clock_violations"), 0, 0);
    assert_close(json_number(medea_json("compare before after"), "sides/1/ratio"), after / before,
                 0.005);
    assert_refused(1, "already has a run after", "whatif before --save-run after");
}

static void real_traces_replay_to_their_own_length(void **state)
{
    (void)state;
    const char *const names[] = {"heat-hybrid", "lammps-half-unbalanced"};
    for (size_t i = 0; i < MEDEA_COUNT(names); i++) {
        yajl_val found = medea_json("whatif %s/%s", project_path("datasets"), names[i]);
        assert_close(json_number(found, "summary/seconds"), json_number(found, "summary/measured"),
                     1e-9);
    }
}

static void advice_comes_with_its_gain(void **state)
{
    (void)state;
    const double gain = simulate(collectives, measured, "uneven") -
                        simulate(collectives, (conditions){2e-5, 5e8, 1, true}, NULL);
    yajl_val found = medea_json("report uneven -o report");
    assert_close(
        json_number(json_row(found, "gains", "advice", "share the work in solve evenly"), "gain"),
        gain, 0.01);
}

static void wrong_requests_are_refused(void **state)
{
    (void)state;
    simulate(eager_ring, measured, "asked");
    assert_refused(1, "visits no region 'slove'", "whatif asked --scale slove=2");
    assert_refused(2, "REGION=FACTOR", "whatif asked --scale solve=-1");
    assert_refused(2, "--latency takes a time", "whatif asked --latency 3furlongs");
    assert_refused(2, "in one way", "whatif asked --ideal --latency 1us");
    assert_refused(1, "absent.json", "whatif asked --machine absent.json");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eager_messages),
        cmocka_unit_test(rendezvous_messages),
        cmocka_unit_test(non_blocking_messages),
        cmocka_unit_test(collective_operations),
        cmocka_unit_test(a_sparse_exchange_costs_what_its_messages_do),
        cmocka_unit_test(openmp_barriers),
        cmocka_unit_test(hardware_files_give_network_and_speed),
        cmocka_unit_test(messages_that_arrive_together_queue_up),
        cmocka_unit_test(an_unknown_size_is_inferred_from_its_time),
        cmocka_unit_test(the_range_is_that_of_transfers_a_quarter_off),
        cmocka_unit_test(a_saved_replay_is_a_run_like_any_other),
        cmocka_unit_test(real_traces_replay_to_their_own_length),
        cmocka_unit_test(advice_comes_with_its_gain),
        cmocka_unit_test(wrong_requests_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
