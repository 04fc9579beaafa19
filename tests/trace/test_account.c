/* All commands tell of the same time, of whole runs and of their parts. */
#include "call_builder.h"
#include "random_program.h"
#include "shell.h"

static const char *const kinds[] = {"useful", "waiting", "transfer", "overhead", "idle", "unknown"};

#define assert_exact(got, want) assert_near(got, want, 1e-8)

static test_trace *begin(const char *name, uint32_t ranks)
{
    return trace_begin(scratch_path("medea.db"), name, ranks);
}

static void end(test_trace *trace)
{
    trace_end(trace);
    trace_destroy(trace);
}

static double sum_of(yajl_val result, const char *table, const char *column)
{
    double sum = 0;
    for (size_t i = 0; i < json_length(result, table); i++)
        sum += json_number(result, test_format("%s/%zu/%s", table, i, column));
    return sum;
}

static double query(const char *sql)
{
    return json_number(medea_json("sql \"SELECT (%s) AS x\"", sql), "rows/0/x");
}

/* `run` may carry options. Returns the result of efficiency. */
static yajl_val assert_commands_agree(const char *run)
{
    yajl_val efficiency = medea_json("efficiency %s", run), waits = medea_json("waits %s", run);
    for (size_t i = 0; i < json_length(efficiency, "account"); i++) {
        double sum = 0;
        for (size_t kind = 0; kind < MEDEA_COUNT(kinds); kind++) {
            const double part =
                json_number(efficiency, test_format("account/%zu/%s", i, kinds[kind]));
            assert_true(part >= 0);
            sum += part;
        }
        assert_exact(sum, json_number(efficiency, test_format("account/%zu/seconds", i)));
    }
    const double waiting = sum_of(efficiency, "account", "waiting");
    assert_exact(json_number(waits, "summary/waiting"), waiting);
    assert_exact(json_number(waits, "summary/thread_time"),
                 sum_of(efficiency, "account", "seconds"));
    assert_exact(json_number(waits, "summary/unknown"), sum_of(efficiency, "account", "unknown"));
    assert_exact(json_number(efficiency, "summary/useful_seconds"),
                 sum_of(efficiency, "account", "useful"));
    assert_exact(json_number(medea_json("critical-path %s", run), "summary/waiting"), waiting);
    return efficiency;
}

static double computation(const char *run, const char *part)
{
    return sum_of(medea_json("components %s %s --by location", run, part), "components",
                  "computation");
}

static void assert_parts_add_up(const char *run, const char *first, const char *second)
{
    yajl_val whole = assert_commands_agree(run);
    yajl_val parts[] = {assert_commands_agree(test_format("%s %s", run, first)),
                        assert_commands_agree(test_format("%s %s", run, second))};
    for (size_t kind = 0; kind < MEDEA_COUNT(kinds); kind++)
        assert_exact(sum_of(parts[0], "account", kinds[kind]) +
                         sum_of(parts[1], "account", kinds[kind]),
                     sum_of(whole, "account", kinds[kind]));
    /* The profile of a whole run keeps the durations from before its clocks were corrected. */
    if (!strstr(json_lines(whole, "warnings"), "clocks were corrected"))
        assert_exact(computation(run, first) + computation(run, second), computation(run, ""));
}

static void random_programs_have_one_account(void **state)
{
    (void)state;
    for (uint32_t seed = 1; seed <= 8; seed++) {
        const char *name = test_format("run%u", seed);
        test_trace *trace = begin(name, 2 + seed);
        play_random_program(trace, seed, seed % 3 == 0);
        end(trace);
        yajl_val replay = medea_json("whatif %s", name);
        const double seconds = json_number(replay, "summary/measured");
        assert_exact(json_number(replay, "summary/seconds"), seconds);
        const double cut = seconds * (0.2 + 0.07 * seed);
        assert_parts_add_up(name, test_format("--window :%.9f", cut),
                            test_format("--window %.9f:", cut));
    }
}

static void recorded_runs_have_one_account(void **state)
{
    (void)state;
    shell_ok("medea import %s --run heat", project_path("datasets/heat-hybrid"));
    assert_parts_add_up("heat", "--window :1.1", "--window 1.1:");
    yajl_val parts[] = {assert_commands_agree("heat --iterations 2:9"),
                        assert_commands_agree("heat --iterations 2:5"),
                        assert_commands_agree("heat --iterations 5:9")};
    for (size_t kind = 0; kind < MEDEA_COUNT(kinds); kind++)
        assert_exact(sum_of(parts[1], "account", kinds[kind]) +
                         sum_of(parts[2], "account", kinds[kind]),
                     sum_of(parts[0], "account", kinds[kind]));
}

/* Each rank works for 3 s around a pause of 10. Rank 1 then waits for 1 s. */
static void start_up_has_an_empty_account(void **state)
{
    (void)state;
    test_trace *trace = begin("starting", 2);
    for (uint32_t rank = 0; rank < 2; rank++) {
        trace_visit(trace, rank, 0, 2, "MPI_Init");
        trace_visit(trace, rank, 2, 5, "solve");
    }
    end(trace);
    const yajl_val efficiency = medea_json("efficiency starting --window :1");
    assert_int_equal(json_length(efficiency, "account"), 2);
    assert_exact(sum_of(efficiency, "account", "seconds"), 0);
    assert_true(YAJL_IS_NULL(json_find(efficiency, "summary/parallel")));
    assert_parts_add_up("starting", "--window :1", "--window 1:");
}

/* The fork takes 1 s and the join 2 s, in `main`'s own time. */
static void forks_and_joins_are_no_computation(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(scratch_path("medea.db"), "forks", 1);
    const uint32_t threads[] = {0, trace_thread(trace, 0)};
    const uint32_t team = add_group(trace, MEDEA_COMMUNICATOR_TEAM, threads, 2);
    trace_enter(trace, 0, 0, "main");
    team_fork(trace, 0, 4);
    for (size_t i = 0; i < 2; i++) {
        team_enter(trace, threads[i], 5, team);
        team_leave(trace, threads[i], 8, team);
    }
    team_join(trace, 0, 10);
    trace_leave(trace, 0, 10);
    end(trace);
    assert_exact(sum_of(assert_commands_agree("forks"), "account", "useful"), 10);
    assert_exact(computation("forks", ""), 10);
    yajl_val report = medea_json("report forks -o forks");
    assert_exact(json_number(report, "activities/0/seconds"), 10);
    assert_exact(json_number(report, "overview_activities/0/seconds"), 10);
    assert_exact(computation("forks", "--window 4.5:9"), 6);
    assert_exact(sum_of(medea_json("components forks --by region"), "components", "management"), 3);
}

static void paused_time_is_unknown_everywhere(void **state)
{
    (void)state;
    test_trace *trace = begin("paused", 2);
    for (uint32_t rank = 0; rank < 2; rank++) {
        trace_enter(trace, rank, 0, "solve");
        trace_event(trace, rank, 2, (medea_event){.kind = MEDEA_EVENT_PAUSE});
        trace_event(trace, rank, 12, (medea_event){.kind = MEDEA_EVENT_RESUME});
        trace_leave(trace, rank, 14 - rank);
        trace_collective(trace, rank, 14 - rank, 14, MEDEA_OPERATION_BARRIER, MEDEA_NONE);
    }
    end(trace);
    yajl_val efficiency = assert_commands_agree("paused");
    assert_exact(sum_of(efficiency, "account", "useful"), 7);
    assert_exact(sum_of(efficiency, "account", "waiting"), 1);
    assert_exact(sum_of(efficiency, "account", "unknown"), 20);
    assert_exact(sum_of(medea_json("components paused --by region"), "components", "computation"),
                 7);
    assert_exact(query("SELECT sum(exclusive) FROM profile WHERE run = 'paused' AND metric = "
                       "'time' AND region = 'solve'"),
                 7);
    assert_contains(json_lines(medea_json("waits paused"), "findings"), "(20 s) was not recorded");
    assert_contains(json_lines(efficiency, "findings"), "12.5% of the 4 s that remain");
    efficiency = medea_json("efficiency paused --window 3:9");
    assert_exact(sum_of(efficiency, "account", "unknown"), 12);
    assert_true(YAJL_IS_NULL(json_find(efficiency, "summary/parallel")));
    assert_contains(json_lines(efficiency, "findings"), "paused for all");
    assert_parts_add_up("paused", "--window :5", "--window 5:");
}

/* Rank 1 waits from 1 to 9 for a message, and rank 0 from 10 to 19 in a barrier. */
static void a_wait_counts_in_a_window_where_nothing_starts(void **state)
{
    (void)state;
    test_trace *trace = begin("long", 2);
    trace_visit(trace, 0, 0, 9, "solve");
    trace_send(trace, 0, 9, 10, 1, 0, 8);
    trace_collective(trace, 0, 10, 20, MEDEA_OPERATION_BARRIER, MEDEA_NONE);
    trace_visit(trace, 1, 0, 1, "solve");
    trace_receive(trace, 1, 1, 10, 0, 0, 8);
    trace_visit(trace, 1, 10, 19, "solve");
    trace_collective(trace, 1, 19, 20, MEDEA_OPERATION_BARRIER, MEDEA_NONE);
    end(trace);
    assert_exact(sum_of(assert_commands_agree("long --window 3:8"), "account", "waiting"), 5);
    assert_exact(sum_of(assert_commands_agree("long --window 12:18"), "account", "waiting"), 6);
    const yajl_val later = medea_json("waits long --window 5:");
    assert_exact(sum_of(later, "callpaths", "instances"), 1); /* the first began earlier */
    assert_int_equal(json_length(later, "callpaths"), 2);
    assert_contains(json_lines(later, "findings"), "Late sender: 4 s");
    assert_parts_add_up("long", "--window :5", "--window 5:");
}

static void a_stream_is_no_idle_thread(void **state)
{
    (void)state;
    shell_ok("medea import %s --run cuda", shared_path("public/otf2/casita-mpi-cuda-simple"));
    assert_exact(query("SELECT count(DISTINCT l.location) FROM idle_threads i JOIN locations l "
                       "USING (run, location) WHERE run = 'cuda' AND l.kind = 'thread'"),
                 2);
}

/* uftrace shows the time in which a thread has no core as a call. */
static void time_off_the_core_is_no_work(void **state)
{
    (void)state;
    test_trace *trace = begin("asleep", 1);
    trace_script(trace, 0, "0 +main 1 +pthread_join 2 +linux:schedule 7 - 8 - 9 - ");
    end(trace);
    assert_exact(json_number(medea_json("efficiency asleep"), "account/0/useful"), 2);
}

/* As in EZTrace's traces, the end of the receive is not recorded. */
static void a_call_without_partners_is_unknown(void **state)
{
    (void)state;
    test_trace *trace = begin("blind", 2);
    for (uint32_t rank = 0; rank < 2; rank++) {
        trace_visit(trace, rank, 0, 1 + 4 * rank, "solve");
        trace_visit(trace, rank, 1 + 4 * rank, 6, "MPI_Waitall");
    }
    end(trace);
    yajl_val efficiency = assert_commands_agree("blind");
    assert_exact(sum_of(efficiency, "account", "unknown"), 6);
    assert_exact(sum_of(efficiency, "account", "transfer"), 0);
    assert_exact(json_number(medea_json("whatif blind --ideal"), "summary/speedup"), 1);
}

/* With the role that stores of format 1 have. */
static void waiting_for_an_unrecorded_device_is_unknown(void **state)
{
    (void)state;
    test_trace *trace = begin("host", 1);
    medea_run_add_region(trace->run,
                         &(medea_region){"cudaDeviceSynchronize", "cuda", .role = "wrapper"});
    trace_script(trace, 0, "0 +step 1 +cudaDeviceSynchronize 5 - 6 -");
    end(trace);
    assert_exact(json_number(medea_json("efficiency host"), "account/0/unknown"), 4);
}

/* Score-P wraps a run in a region of its own that bears the program's name. */
static void only_the_monitors_work_is_overhead(void **state)
{
    (void)state;
    test_trace *trace = begin("wrapped", 1);
    medea_run_add_region(trace->run,
                         &(medea_region){"heat", "measurement_system", .role = "artificial"});
    medea_run_add_region(trace->run, &(medea_region){"TRACE BUFFER FLUSH", "measurement_system",
                                                     .role = "artificial"});
    trace_script(trace, 0, "0 +heat 1 +solve 3 - 7 - ");
    trace_visit(trace, 0, 7, 7.5, "TRACE BUFFER FLUSH");
    end(trace);
    yajl_val efficiency = medea_json("efficiency wrapped");
    assert_exact(json_number(efficiency, "account/0/useful"), 7);
    assert_exact(json_number(efficiency, "account/0/overhead"), 0.5);
}

static void the_edges_name_who_was_waited_for(void **state)
{
    (void)state;
    test_trace *trace = begin("late", 2);
    trace_visit(trace, 0, 0, 3, "solve");
    trace_send(trace, 0, 3, 3.5, 1, 0, MEDEA_UNKNOWN_BYTES);
    trace_receive(trace, 1, 1, 4, 0, 0, MEDEA_UNKNOWN_BYTES);
    end(trace);
    yajl_val edges = medea_json("sql \"SELECT * FROM edges WHERE run = 'late' AND location = 1\"");
    assert_int_equal(json_length(edges, "rows"), 1);
    assert_exact(json_number(edges, "rows/0/cause_location"), 0);
    assert_exact(json_number(edges, "rows/0/cause_time"), 3);
    assert_true(
        isnan(json_number(medea_json("components late --by location"), "components/0/bytes_sent")));
}

static void tau_synchronization_is_no_computation(void **state)
{
    (void)state;
    assert_near(
        json_number(medea_json("efficiency %s", shared_path("small/tau-sync")), "summary/parallel"),
        0.6, 1e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_programs_have_one_account),
        cmocka_unit_test(recorded_runs_have_one_account),
        cmocka_unit_test(start_up_has_an_empty_account),
        cmocka_unit_test(forks_and_joins_are_no_computation),
        cmocka_unit_test(paused_time_is_unknown_everywhere),
        cmocka_unit_test(a_wait_counts_in_a_window_where_nothing_starts),
        cmocka_unit_test(a_stream_is_no_idle_thread),
        cmocka_unit_test(time_off_the_core_is_no_work),
        cmocka_unit_test(a_call_without_partners_is_unknown),
        cmocka_unit_test(waiting_for_an_unrecorded_device_is_unknown),
        cmocka_unit_test(only_the_monitors_work_is_overhead),
        cmocka_unit_test(the_edges_name_who_was_waited_for),
        cmocka_unit_test(tau_synchronization_is_no_computation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
