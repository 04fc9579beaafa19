#include "analysis/components/components.h"
#include "shell.h"
#include "trace_builder.h"

/* Rank 0 computes for 6 s and sends for 1 s; rank 1 computes for 2 s, then receives for 5 s. */
static int store_trace(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(scratch_path("medea.db"), "pair", 2);
    trace_script(trace, 0, "0 +main  1 +solve");
    trace_send(trace, 0, 5, 6, 1, 7, 800);
    trace_script(trace, 0, "6 -  7 -");
    trace_script(trace, 1, "0 +main  1 +xfer_halo  2 -");
    trace_receive(trace, 1, 2, 7, 0, 7, 800);
    trace_leave(trace, 1, 7);
    trace_end(trace);
    trace_destroy(trace);
    return 0;
}

static double total(yajl_val json, const char *column)
{
    double sum = 0;
    for (size_t row = 0; row < json_length(json, "components"); row++)
        sum += json_number(json, test_format("components/%zu/%s", row, column));
    return sum;
}

static void locations_split_their_time_by_activity(void **state)
{
    (void)state;
    assert_string_equal(
        shell_ok("medea components pair --by location --csv --columns "
                 "rank,execution,computation,communication,send,receive,visits,bytes_sent"),
        "rank,execution,computation,communication,send,receive,visits,bytes_sent\n"
        "0,7,6,1,1,0,3,800\n1,7,2,5,0,5,3,0\n");
}

static void a_routine_owns_the_calls_that_it_makes(void **state)
{
    (void)state;
    assert_string_equal(
        shell_ok("medea components pair --by routine --csv --columns "
                 "region,execution,communication,visits"),
        "region,execution,communication,visits\nmain,8,5,2\nsolve,5,1,1\nxfer_halo,1,0,1\n");
}

static void bursts_lie_between_calls_and_a_message_is_its_send(void **state)
{
    (void)state;
    assert_string_equal(shell_ok("medea components pair --by burst --csv --columns "
                                 "rank,region,previous_call,next_call,enter,execution"),
                        "rank,region,previous_call,next_call,enter,execution\n"
                        "0,solve,,MPI_Send,0,5\n0,main,MPI_Send,,6,1\n1,xfer_halo,,MPI_Recv,0,2\n");
    assert_string_equal(
        shell_ok(
            "medea components pair --by message --csv --columns rank,receiver,tag,execution,bytes"),
        "rank,receiver,tag,execution,bytes\n0,1,7,1,800\n");
}

static void users_rules_come_first(void **state)
{
    (void)state;
    scratch_file("mine.rules", "# ours\r\nCommunication  xfer_*\r\n");
    assert_near(json_number(medea_json("components pair --by run --rules mine.rules"),
                            "components/0/communication"),
                7, 0);
    scratch_file("bad.rules", "\ntalking xfer_*\n");
    assert_refused(1, "bad.rules: line 2: 'talking' is no activity",
                   "components pair --rules bad.rules");
}

static void names_and_roles_give_activities(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        {"MPI_Issend", "", "", "send"},
        {"mpi_irecv_", "user", "function", "receive"},
        {"PMPI_Waitall", "", "", "exchange"},
        {"MPI_Sendrecv_replace", "mpi", "point2point", "exchange"},
        {"MPI_Reduce_scatter_block", "", "", "collective"},
        {"MPI_File_write_at_all", "mpi", "file_io", "io"},
        {"MPI_Comm_split", "mpi", "coll_other", "management"},
        {"!$omp implicit barrier @a.c:3", "openmp", "implicit_barrier", "synchronization"},
        {"!$omp critical sblock @a.c:3", "openmp", "critical_sblock", "computation"},
        {"ncclKernel_AllReduce_RING_LL_Sum_float", "", "", "collective"},
        {"read_input", "compiler", "function", "computation"},
    };
    medea_run *run = medea_run_create();
    for (size_t i = 0; i < MEDEA_COUNT(cases); i++)
        medea_run_add_region(run, &(medea_region){cases[i][0], cases[i][1], .role = cases[i][2]});
    medea_regions activities;
    assert_ok(medea_regions_classify(run, NULL, &activities, &test_error));
    for (size_t i = 0; i < MEDEA_COUNT(cases); i++)
        assert_string_equal(medea_activity_name(activities.roles[i].activity), cases[i][3]);
    medea_regions_release(&activities);
    medea_run_destroy(run);
}

static void every_granularity_adds_up_to_the_run(void **state)
{
    (void)state;
    uint64_t seed = 5;
    test_trace *trace = trace_begin(scratch_path("medea.db"), "random", 3);
    const char *const regions[] = {"a", "b", "c", "MPI_Wait", "fwrite"};
    for (uint32_t rank = 0; rank < 3; rank++) {
        double time = 0;
        trace_enter(trace, rank, time, "main");
        for (int step = 0, depth = 1; depth > 0; step++) {
            time += test_uniform(&seed);
            const bool enters = step < 200 && (depth == 1 || test_uniform(&seed) < 0.4);
            if (enters)
                trace_enter(trace, rank, time, regions[(int)(test_uniform(&seed) * 5)]);
            else
                trace_leave(trace, rank, time);
            depth += enters ? 1 : -1;
        }
    }
    trace_end(trace);
    trace_destroy(trace);
    yajl_val whole = medea_json("components random --by run");
    const char *const granularities[] = {
        "location", "region",           "callpath", "region-location",
        "routine",  "routine-location", "visit"};
    for (size_t i = 0; i < MEDEA_COUNT(granularities); i++) {
        yajl_val parts = medea_json("components random --by %s", granularities[i]);
        assert_close(total(parts, "execution"), total(whole, "execution"), 1e-12);
        assert_close(total(parts, "io"), total(whole, "io"), 1e-12);
    }
    assert_close(total(medea_json("components random --by burst"), "execution"),
                 total(whole, "computation"), 1e-12);
}

static void counters_accumulate_and_levels_peak(void **state)
{
    (void)state;
    const char *const granularities[] = {"region", "visit"};
    for (size_t i = 0; i < MEDEA_COUNT(granularities); i++) {
        yajl_val json = medea_json("components %s --by %s", project_path("tests/data/two-metrics"),
                                   granularities[i]);
        assert_close(total(json, "cpu"), 2.5, 1e-12);
        assert_near(json_number(json_row(json, "components", "region", "main"), "rss"), 500, 0);
    }
}

static void components_are_a_source(void **state)
{
    (void)state;
    assert_near(
        json_number(medea_json("describe pair --from burst --columns execution --where 'rank = 0'"),
                    "columns/0/mean"),
        3, 0);
    assert_near(
        json_number(medea_json("describe pair --from visits --columns duration"), "columns/0/n"), 6,
        0);
    assert_refused(1, "is a job log, which has no components by visit", "components %s --by visit",
                   project_path("tests/data/header-and-unknowns.swf"));
}

static void the_shape_counts_the_locations_that_compute(void **state)
{
    (void)state;
    yajl_val json = medea_json("report pair -o report");
    assert_near(json_number(json_row(json, "shape", "computing", "2"), "share"), 2.0 / 7, 1e-5);
    assert_near(json_number(json_row(json, "shape", "computing", "0"), "share"), 1.0 / 7, 1e-5);
    assert_near(json_number(json, "summary/mean_parallelism"), 8.0 / 7, 1e-5);
    assert_contains(json_lines(json, "findings"), "1.5 times the mean: rank 0 computes for 6 s");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(locations_split_their_time_by_activity),
        cmocka_unit_test(a_routine_owns_the_calls_that_it_makes),
        cmocka_unit_test(bursts_lie_between_calls_and_a_message_is_its_send),
        cmocka_unit_test(users_rules_come_first),
        cmocka_unit_test(names_and_roles_give_activities),
        cmocka_unit_test(every_granularity_adds_up_to_the_run),
        cmocka_unit_test(counters_accumulate_and_levels_peak),
        cmocka_unit_test(components_are_a_source),
        cmocka_unit_test(the_shape_counts_the_locations_that_compute),
    };
    return cmocka_run_group_tests(tests, store_trace, NULL);
}
