/* Seeded programs are recorded by good and by bad clocks, and their waits compared. */
#include "call_builder.h"
#include "trace/clocks/clocks.h"
#include "trace/clocks/correction.h"
#include "trace/inquiry.h"

enum { RANKS = 6, STEPS = 120, SEEDS = 6 };
static const double latency = 2e-6, longest_work = 1e-3;

typedef struct {
    double offsets[RANKS], drifts[RANKS];
    double step;   /* the last rank's clock is set back by this much half-way */
    double jitter; /* of every reading */
    double tick;   /* readings are multiples of this, if it is given */
    bool messages_only;
} clocks;

typedef struct {
    test_trace *trace;
    const clocks *clocks;
    uint64_t seed, noise;
    double now[RANKS], last_reading[RANKS];
    double waited[RANKS]; /* in truth, for senders and in collectives */
} simulation;

static double reading(simulation *self, uint32_t rank, double time)
{
    const clocks *bad = self->clocks;
    double seen = 100 + time * (1 + bad->drifts[rank]) + bad->offsets[rank] +
                  bad->jitter * test_uniform(&self->noise);
    if (rank == RANKS - 1 && time > STEPS * longest_work / 3)
        seen -= bad->step;
    if (bad->tick > 0)
        seen = floor(seen / bad->tick) * bad->tick;
    return self->last_reading[rank] = fmax(seen, self->last_reading[rank]);
}

static void call(simulation *self, uint32_t rank, double ready, const char *region,
                 medea_event event)
{
    const double enter = reading(self, rank, self->now[rank]);
    self->waited[rank] += fmax(ready - self->now[rank], 0);
    self->now[rank] = fmax(self->now[rank], ready) + latency;
    call_with(self->trace, rank, enter, reading(self, rank, self->now[rank]), region, event);
}

static void shift(simulation *self, uint32_t distance)
{
    double sent[RANKS];
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        sent[rank] = self->now[rank];
        call(self, rank, 0, "MPI_Bsend",
             sending((rank + distance) % RANKS, 0, 8, MEDEA_NO_REQUEST));
    }
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        const uint32_t sender = (rank + RANKS - distance) % RANKS;
        call(self, rank, sent[sender], "MPI_Recv", receiving(sender, 0, 8, MEDEA_NO_REQUEST));
    }
}

static void meet(simulation *self, medea_operation operation, uint32_t root)
{
    double last = 0, prefix = 0;
    const double root_enter = self->now[root];
    for (uint32_t rank = 0; rank < RANKS; rank++)
        last = fmax(last, self->now[rank]);
    const bool rooted = operation == MEDEA_OPERATION_BCAST || operation == MEDEA_OPERATION_REDUCE;
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        prefix = fmax(prefix, self->now[rank]);
        const double ready = operation == MEDEA_OPERATION_BCAST  ? root_enter
                             : operation == MEDEA_OPERATION_SCAN ? prefix
                             : rooted && rank != root            ? 0
                                                                 : last;
        call(self, rank, ready, test_format("MPI_%s", medea_operation_word(operation)),
             collective(operation, rooted ? root : MEDEA_NONE, 8, 8));
    }
}

static simulation simulate(uint64_t seed, const clocks *bad)
{
    static const medea_operation operations[] = {MEDEA_OPERATION_ALLREDUCE, MEDEA_OPERATION_BCAST,
                                                 MEDEA_OPERATION_REDUCE, MEDEA_OPERATION_SCAN};
    simulation self = {
        .trace = trace_begin(NULL, "run", RANKS), .clocks = bad, .seed = seed, .noise = seed};
    for (int step = 0; step < STEPS; step++) {
        for (uint32_t rank = 0; rank < RANKS; rank++)
            self.now[rank] += longest_work * test_uniform(&self.seed);
        const uint32_t choice = (uint32_t)(8 * test_uniform(&self.seed));
        if (choice < 4 && !bad->messages_only)
            meet(&self, operations[choice], (uint32_t)(RANKS * test_uniform(&self.seed)));
        else
            shift(&self, choice % 2 ? 1 : RANKS - 1);
    }
    trace_end(self.trace);
    return self;
}

static double seconds(int64_t time_ns)
{
    return (double)time_ns / 1e9;
}

/* Each wait lies in a call of its own. Returns the time spent waiting for partners. */
static double check_waits(const medea_location_waits *found, const medea_location_blocks *blocks,
                          const medea_catalogue *catalogue)
{
    double waited = 0;
    size_t call = 0;
    for (size_t i = 0; i < found->wait_count; i++) {
        const medea_wait *wait = &found->waits[i];
        while (call + 1 < blocks->call_count && blocks->calls[call].leave_ns <= wait->start_ns)
            call++;
        assert_true(wait->start_ns < wait->end_ns);
        assert_true(blocks->calls[call].enter_ns <= wait->start_ns &&
                    wait->end_ns <= blocks->calls[call].leave_ns);
        const medea_pattern *pattern = &catalogue->patterns[wait->pattern];
        if (pattern->loss == MEDEA_LOSS_WAITING && strcmp(pattern->name, "late_receiver") != 0)
            waited += seconds(wait->end_ns - wait->start_ns);
    }
    return waited;
}

/* No violation is left, and each rank's waiting is right to within `error` a wait. */
static void check_run(uint64_t seed, const clocks *bad, const char *means, double error)
{
    const simulation done = simulate(seed, bad);
    const medea_run *run = done.trace->run;
    const char *correction = medea_facts_find(&run->metadata, MEDEA_CLOCK_CORRECTION);
    if (means)
        assert_contains(correction, means);
    else
        assert_null(correction);
    medea_inquiry inquiry = {.store = done.trace->store, .run = run};
    bool suspect = true;
    assert_ok(medea_inquire(&inquiry, MEDEA_PART_WAITS, &test_error));
    assert_int_equal(inquiry.blocks->stock.early_messages, 0);
    assert_int_equal(inquiry.blocks->stock.early_collectives, 0);
    assert_ok(medea_clocks_screen(done.trace->store, run, &suspect, &test_error));
    assert_false(suspect);
    for (uint32_t rank = 0; rank < RANKS; rank++)
        assert_near(check_waits(&inquiry.found.locations[rank], &inquiry.blocks->locations[rank],
                                &inquiry.catalogue),
                    done.waited[rank], STEPS * error);
    medea_inquiry_release(&inquiry);
    trace_destroy(done.trace);
}

static void good_clocks_are_left_alone(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        check_run(seed, &(clocks){0}, NULL, 1e-9);
        check_run(seed, &(clocks){.offsets[2] = latency / 2}, NULL, latency);
    }
}

static void offsets_are_found(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        clocks bad = {.messages_only = seed % 2};
        bad.offsets[seed % RANKS] = seed % 3 ? 0.25 : -40e-6;
        check_run(seed, &bad, "offsets", latency);
        for (uint64_t rank = 0, random = seed; rank < RANKS; rank++)
            bad.offsets[rank] = 10 * test_normal(&random);
        check_run(seed, &bad, "offsets", latency);
    }
}

static void right_clocks_keep_their_times(void **state)
{
    (void)state;
    const simulation done = simulate(1, &(clocks){.offsets[3] = 0.5});
    assert_near(trace_number(done.trace, "SELECT clock_offset FROM locations WHERE location = 3"),
                -0.5, latency);
    assert_near(trace_number(done.trace,
                             "SELECT total(abs(clock_offset)) FROM locations WHERE location <> 3"),
                0, 0);
    trace_destroy(done.trace);
}

static void drifts_are_found(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        clocks bad = {.messages_only = seed % 2};
        for (uint64_t rank = 0, random = seed; rank < RANKS; rank++) {
            bad.offsets[rank] = test_normal(&random);
            bad.drifts[rank] = 1e-3 * test_normal(&random);
        }
        check_run(seed, &bad, "drifts", latency);
    }
}

static void the_logical_clock_mends_the_rest(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        check_run(seed, &(clocks){.step = 50e-6}, "forward", 50e-6);
        check_run(seed, &(clocks){.jitter = 20e-6, .offsets[1] = 3, .drifts[2] = 1e-3}, "forward",
                  20e-6);
    }
}

/* Many calls then take no time, so that causes and effects tie. */
static void coarse_clocks_are_mended(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        check_run(seed, &(clocks){.tick = 10e-6, .offsets = {0, 3e-6, 1.000007, 0, 0, 2e-6}}, "",
                  20e-6);
}

/* Each rank receives before it sends, so the messages cannot be the ones that were meant. */
static void a_cycle_is_given_up(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(NULL, "run", 2);
    for (uint32_t rank = 0; rank < 2; rank++) {
        trace_receive(trace, rank, 0, 1, !rank, 0, 8);
        trace_send(trace, rank, 2, 3, !rank, 0, 8);
    }
    assert_string_equal(trace_end(trace)->repairs[0].kind, MEDEA_CLOCK_VIOLATIONS);
    assert_near(trace_number(trace, "SELECT count(*) FROM messages WHERE latency < 0"), 1, 0);
    trace_destroy(trace);
}

/* In the order of completion, both messages would seem to be in time. */
static void the_screen_follows_the_order_of_posting(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(NULL, "run", 2);
    trace_send(trace, 0, 2, 3, 1, 0, 8);
    trace_send(trace, 0, 6, 7, 1, 0, 8);
    call_with(trace, 1, 0, 1, "MPI_Irecv", about_request(MEDEA_EVENT_RECEIVE_POST, 1));
    trace_receive(trace, 1, 4, 5, 0, 0, 8);
    call_with(trace, 1, 8, 9, "MPI_Wait", receiving(0, 0, 8, 1));
    assert_int_equal(trace_end(trace)->repair_count, 1);
    assert_near(trace_number(trace, "SELECT min(latency) FROM messages"), 0, 0);
    trace_destroy(trace);
}

/* Rank 1 leaves before rank 0 enters, which is wrong only if it needs rank 0. */
static void only_a_needed_partner_binds(void **state)
{
    (void)state;
    static const struct {
        medea_operation operation;
        uint32_t root;
        size_t repairs;
    } cases[] = {{MEDEA_OPERATION_BARRIER, MEDEA_NONE, 1},
                 {MEDEA_OPERATION_ALLREDUCE, MEDEA_NONE, 1},
                 {MEDEA_OPERATION_SCAN, MEDEA_NONE, 1},
                 {MEDEA_OPERATION_BCAST, 0, 1},
                 {MEDEA_OPERATION_BCAST, 1, 0},
                 {MEDEA_OPERATION_REDUCE, 1, 1},
                 {MEDEA_OPERATION_REDUCE, 0, 0},
                 {MEDEA_OPERATION_DESTROY, MEDEA_NONE, 0}};
    for (size_t i = 0; i < MEDEA_COUNT(cases); i++) {
        test_trace *trace = trace_begin(NULL, "run", 2);
        trace_collective(trace, 0, 2, 3, cases[i].operation, cases[i].root);
        trace_collective(trace, 1, 0, 1, cases[i].operation, cases[i].root);
        assert_int_equal(trace_end(trace)->repair_count, cases[i].repairs);
        trace_destroy(trace);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(good_clocks_are_left_alone),
                                       cmocka_unit_test(offsets_are_found),
                                       cmocka_unit_test(right_clocks_keep_their_times),
                                       cmocka_unit_test(drifts_are_found),
                                       cmocka_unit_test(the_logical_clock_mends_the_rest),
                                       cmocka_unit_test(coarse_clocks_are_mended),
                                       cmocka_unit_test(a_cycle_is_given_up),
                                       cmocka_unit_test(only_a_needed_partner_binds),
                                       cmocka_unit_test(the_screen_follows_the_order_of_posting)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
