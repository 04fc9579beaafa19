/* efficiency and critical-path on traces whose answers were worked out by hand, and on random
 * programs beside a plain simulation. */
#include "base/memory.h"
#include "call_builder.h"
#include "shell.h"

static test_trace *trace;
static yajl_val efficiency, path;

static void begin(const char *name, uint32_t ranks)
{
    trace = trace_begin(scratch_path("medea.db"), name, ranks);
}

static void analyse(void)
{
    const char *name = test_format("%s", trace_end(trace)->name);
    trace_destroy(trace);
    efficiency = medea_json("efficiency %s", name);
    path = medea_json("critical-path %s", name);
}

static double summary(yajl_val result, const char *key)
{
    return json_number(result, test_format("summary/%s", key));
}

static double of_region(yajl_val result, const char *region, const char *column)
{
    return json_number(json_row(result, "regions", "region", region), column);
}

static double sum_of(yajl_val result, const char *table, const char *column)
{
    double sum = 0;
    for (size_t i = 0; i < json_length(result, table); i++)
        sum += json_number(result, test_format("%s/%zu/%s", table, i, column));
    return sum;
}

#define assert_exact(got, want) assert_near(got, want, 1e-9)

static void one_slow_rank_is_named(void **state)
{
    (void)state;
    begin("slow", 4);
    for (uint32_t rank = 0; rank < 4; rank++) {
        const double done = rank == 3 ? 7 : 3;
        trace_visit(trace, rank, 0, 1, "MPI_Init");
        trace_visit(trace, rank, 1, done, "solve");
        trace_collective(trace, rank, done, 7.5, MEDEA_OPERATION_BARRIER, MEDEA_NONE);
        trace_visit(trace, rank, 7.5, 8, "MPI_Finalize");
    }
    analyse();
    assert_exact(summary(efficiency, "parallel"), 3 / 6.5);
    assert_exact(summary(efficiency, "load_balance"), 0.5);
    assert_exact(summary(efficiency, "serialisation"), 1);
    assert_exact(summary(efficiency, "transfer"), 6 / 6.5);
    /* The shares are 1/6, 1/6, 1/6 and 1/2, against 1/4. */
    assert_exact(of_region(efficiency, "solve", "dispersion"), sqrt(3.0 / 144 + 1.0 / 16));
    assert_contains(json_lines(efficiency, "findings"), "The load is on rank 3");
    assert_exact(
        json_number(medea_json("sql 'SELECT load_balance FROM efficiency'"), "rows/0/load_balance"),
        0.5);

    assert_exact(summary(path, "seconds"), 8);
    assert_exact(of_region(path, "solve", "seconds"), 6);
    assert_exact(of_region(path, "solve", "imbalance"), 3);
    assert_exact(json_number(path, "delays/0/direct"), 12);
    assert_contains(json_lines(path, "findings"),
                    "rank 3's extra time in solve causes 100% of all waiting");
}

/* Rank 2 waits 6 s for rank 1, which worked for 2 of them and waited 4 s for rank 0. */
static void waiting_is_handed_back_along_a_chain(void **state)
{
    (void)state;
    begin("chain", 3);
    trace_visit(trace, 0, 0, 4, "first");
    trace_send(trace, 0, 4, 4.5, 1, 0, 8);
    trace_receive(trace, 1, 0, 5, 0, 0, 8);
    trace_visit(trace, 1, 5, 6, "second");
    trace_send(trace, 1, 6, 6.5, 2, 0, 8);
    trace_receive(trace, 2, 0, 7, 1, 0, 8);
    trace_visit(trace, 2, 7, 9, "third");
    analyse();
    assert_exact(summary(efficiency, "serialisation"), 4.0 / 7);
    assert_exact(summary(efficiency, "transfer"), 7.0 / 9);
    assert_exact(of_region(path, "first", "seconds"), 4);
    assert_exact(of_region(path, "MPI_Recv", "seconds"), 2);
    assert_exact(of_region(path, "third", "seconds"), 2);
    assert_exact(summary(path, "waiting"), 10);
    assert_string_equal(json_string(path, "delays/0/callpath"), "first");
    assert_exact(json_number(path, "delays/0/direct"), 4);
    assert_exact(json_number(path, "delays/0/indirect"), 4);
    assert_exact(of_region(path, "second", "delay_cost"), 1);
    assert_exact(of_region(path, "MPI_Recv", "delay_cost"), 1);
}

/* Each rank has as much work as the other, but at another time. */
static void a_delay_counts_from_the_last_meeting(void **state)
{
    (void)state;
    begin("turns", 2);
    for (uint32_t step = 0; step < 2; step++) {
        for (uint32_t rank = 0; rank < 2; rank++) {
            const double done = 3 * step + (rank == step ? 3 : 1);
            trace_visit(trace, rank, 3 * step, done, "work");
            trace_collective(trace, rank, done, 3 * step + 3, MEDEA_OPERATION_ALLREDUCE,
                             MEDEA_NONE);
        }
    }
    analyse();
    assert_exact(summary(efficiency, "load_balance"), 1);
    assert_exact(summary(efficiency, "serialisation"), 4.0 / 6);
    assert_exact(of_region(path, "work", "imbalance"), 2);
    for (int rank = 0; rank < 2; rank++) {
        assert_exact(json_number(path, test_format("locations/%d/seconds", rank)), 3);
        assert_exact(json_number(path, test_format("locations/%d/delay_cost", rank)), 2);
    }
}

/* From 2 s on, the master works for 3 s and its worker until `end`. */
static void add_team(uint32_t rank, double end)
{
    const uint32_t threads[] = {rank, trace_thread(trace, rank)};
    const uint32_t team = add_group(trace, MEDEA_COMMUNICATOR_TEAM, threads, 2);
    trace_visit(trace, rank, 0, 2, "serial");
    team_fork(trace, rank, 2);
    for (int i = 0; i < 2; i++) {
        team_enter(trace, threads[i], 2, team);
        trace_visit(trace, threads[i], 2, i ? end : 5, "work");
        trace_visit(trace, threads[i], i ? end : 5, end, "!$omp implicit barrier");
        team_leave(trace, threads[i], end, team);
    }
    team_join(trace, rank, end);
}

static void the_path_follows_the_slowest_thread(void **state)
{
    (void)state;
    begin("threads", 1);
    add_team(0, 8);
    trace_visit(trace, 0, 8, 10, "serial");
    analyse();
    assert_exact(summary(efficiency, "load_balance"), 6.5 / 7);
    assert_exact(summary(efficiency, "communication"), 0.7);
    assert_exact(of_region(path, "serial", "seconds"), 4);
    assert_exact(of_region(path, "work", "seconds"), 6);
    assert_exact(json_number(path, "locations/1/seconds"), 6);
    assert_exact(json_number(path, "locations/1/delay_cost"), 3);
}

/* The threads have 5, 4, 5 and 7 s of work, and the ranks are outside MPI for 6 and 9 s of 10. */
static void hybrid_factors_multiply(void **state)
{
    (void)state;
    begin("hybrid", 2);
    for (uint32_t rank = 0; rank < 2; rank++) {
        add_team(rank, rank ? 9 : 6);
        trace_collective(trace, rank, rank ? 9 : 6, 10, MEDEA_OPERATION_ALLREDUCE, MEDEA_NONE);
    }
    analyse();
    assert_exact(summary(efficiency, "parallel"), 0.525);
    assert_exact(summary(efficiency, "mpi_load_balance"), 7.5 / 9);
    assert_exact(summary(efficiency, "mpi_transfer"), 0.9);
    assert_exact(summary(efficiency, "mpi_serialisation"), 1);
    assert_exact(summary(efficiency, "openmp_parallel"), 0.525 / 0.75);
    assert_exact(summary(efficiency, "openmp_load_balance"), 0.75 / (7.5 / 9));
    assert_exact(of_region(path, "work", "seconds"), 7);
    assert_exact(summary(path, "waiting"), 1 + 4 + 3);
}

static void a_worker_shares_its_masters_routine(void **state)
{
    (void)state;
    begin("even", 1);
    const uint32_t threads[] = {0, trace_thread(trace, 0)};
    const uint32_t team = add_group(trace, MEDEA_COMMUNICATOR_TEAM, threads, 2);
    trace_enter(trace, 0, 0, "solve");
    team_fork(trace, 0, 0);
    for (int i = 0; i < 2; i++) {
        team_enter(trace, threads[i], 0, team);
        team_leave(trace, threads[i], 5, team);
    }
    team_join(trace, 0, 5);
    trace_leave(trace, 0, 5);
    analyse();
    assert_exact(of_region(efficiency, "solve", "seconds"), 10);
    assert_exact(of_region(efficiency, "solve", "dispersion"), 0);
}

static void what_cannot_be_known_is_null(void **state)
{
    (void)state;
    begin("gaps", 3);
    trace->run->locations[2].state = MEDEA_LOCATION_MISSING;
    for (uint32_t rank = 0; rank < 2; rank++) {
        trace_visit(trace, rank, 0, 1 + rank, "work");
        trace_receive(trace, rank, 1 + rank, 4, 2, 0, 8);
    }
    analyse();
    assert_exact(summary(efficiency, "load_balance"), 0.75);
    assert_true(isnan(summary(efficiency, "transfer")));
    assert_contains(json_lines(efficiency, "warnings"), "1 missing location");
    assert_true(isnan(summary(path, "waiting")));
}

enum { MOST_RANKS = 6 };

/* A program's clocks, as traced and on a network that takes no time. */
typedef struct {
    uint64_t seed;
    uint32_t ranks;
    double now[MOST_RANKS], ideal[MOST_RANKS], useful[MOST_RANKS];
} program;

static uint32_t draw(program *self, uint32_t count)
{
    return (uint32_t)(test_uniform(&self->seed) * count);
}

/* Times are multiples of 1/4, so that many things happen at the same instant. */
static void compute(program *self, uint32_t rank)
{
    const double seconds = (1 + draw(self, 12)) / 4.0;
    trace_visit(trace, rank, self->now[rank], self->now[rank] + seconds,
                test_format("work%u", draw(self, 3)));
    self->now[rank] += seconds;
    self->ideal[rank] += seconds;
    self->useful[rank] += seconds;
}

static void exchange(program *self)
{
    const uint32_t from = draw(self, self->ranks),
                   to = (from + 1 + draw(self, self->ranks - 1)) % self->ranks;
    const double arrival = fmax(self->now[from], self->now[to]) + draw(self, 2) / 4.0;
    trace_send(trace, from, self->now[from], self->now[from], to, 0, 8);
    trace_receive(trace, to, self->now[to], arrival, from, 0, 8);
    self->now[to] = arrival;
    self->ideal[to] = fmax(self->ideal[to], self->ideal[from]);
}

static void meet(program *self, medea_operation operation)
{
    const program before = *self;
    const bool is_rooted =
        operation == MEDEA_OPERATION_BCAST || operation == MEDEA_OPERATION_REDUCE;
    const uint32_t root = is_rooted ? draw(self, self->ranks) : MEDEA_NONE;
    for (uint32_t rank = 0; rank < self->ranks; rank++) {
        for (uint32_t other = 0; other < self->ranks; other++) {
            if (is_rooted && root != (operation == MEDEA_OPERATION_BCAST ? other : rank))
                continue;
            self->now[rank] = fmax(self->now[rank], before.now[other]);
            self->ideal[rank] = fmax(self->ideal[rank], before.ideal[other]);
        }
        /* A member that lingers while others arrive would be taken to wait for them. */
        if (!is_rooted || (operation == MEDEA_OPERATION_REDUCE && rank == root))
            self->now[rank] += draw(self, 2) / 4.0;
        trace_collective(trace, rank, before.now[rank], self->now[rank], operation, root);
    }
}

static void play(program *self)
{
    const medea_operation operations[] = {MEDEA_OPERATION_BARRIER, MEDEA_OPERATION_ALLREDUCE,
                                          MEDEA_OPERATION_BCAST, MEDEA_OPERATION_REDUCE};
    for (uint32_t rank = 0; rank < self->ranks; rank++)
        compute(self, rank);
    for (int step = 0; step < 300; step++) {
        const uint32_t choice = draw(self, 40);
        if (choice < MEDEA_COUNT(operations))
            meet(self, operations[choice]);
        else if (choice < 18)
            exchange(self);
        else
            compute(self, draw(self, self->ranks));
    }
    for (uint32_t rank = 0; rank < self->ranks; rank++)
        compute(self, rank);
}

static double largest(const double *values)
{
    double most = 0;
    for (size_t i = 0; i < MOST_RANKS; i++)
        most = fmax(most, values[i]);
    return most;
}

static void random_programs_keep_the_laws(void **state)
{
    (void)state;
    for (uint32_t seed = 1; seed <= 8; seed++) {
        program played = {.seed = seed, .ranks = 2 + seed % (MOST_RANKS - 1)};
        begin(test_format("random%u", seed), played.ranks);
        play(&played);
        analyse();
        const double length = largest(played.now),
                     waiting = summary(medea_json("waits random%u", seed), "waiting");
        assert_exact(summary(efficiency, "communication"), largest(played.useful) / length);
        assert_exact(summary(efficiency, "ideal_seconds"), largest(played.ideal));
        assert_exact(summary(path, "seconds"), length);
        assert_exact(sum_of(path, "regions", "seconds"), length);
        assert_exact(sum_of(path, "locations", "seconds"), length);
        assert_exact(summary(path, "waiting"), waiting);
        assert_true(sum_of(path, "delays", "seconds") <= waiting + 1e-9);
        assert_true(sum_of(path, "delays", "seconds") > 0.9 * waiting);
    }
}

static void public_traces_agree_and_keep_the_laws(void **state)
{
    (void)state;
    yajl_val all = json_file(shared_path("public/otf2/expected.json"));
    for (size_t i = 0; i < all->u.object.len; i++) {
        const char *folder =
            test_format("%s/%s", shared_path("public/otf2"), all->u.object.keys[i]);
        yajl_val factors = json_find(all->u.object.values[i], "efficiency");
        efficiency = medea_json("efficiency '%s'", folder);
        for (size_t j = 0; factors && j < factors->u.object.len; j++)
            assert_close(summary(efficiency, factors->u.object.keys[j]),
                         json_number(factors, factors->u.object.keys[j]), 1e-3);
        assert_false(summary(efficiency, "serialisation") > 1 + 1e-9);
        assert_false(summary(efficiency, "transfer") > 1 + 1e-9);
        path = medea_json("critical-path '%s'", folder);
        assert_close(sum_of(path, "regions", "seconds"), summary(path, "seconds"), 1e-9);
        assert_false(sum_of(path, "delays", "seconds") > summary(path, "waiting") + 1e-9);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_slow_rank_is_named),
                                       cmocka_unit_test(waiting_is_handed_back_along_a_chain),
                                       cmocka_unit_test(a_delay_counts_from_the_last_meeting),
                                       cmocka_unit_test(the_path_follows_the_slowest_thread),
                                       cmocka_unit_test(hybrid_factors_multiply),
                                       cmocka_unit_test(a_worker_shares_its_masters_routine),
                                       cmocka_unit_test(what_cannot_be_known_is_null),
                                       cmocka_unit_test(random_programs_keep_the_laws),
                                       cmocka_unit_test(public_traces_agree_and_keep_the_laws)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
