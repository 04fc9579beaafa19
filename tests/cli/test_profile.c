/* The profile command, on traces with known answers and on real archives. */
#include "shell.h"
#include "trace_builder.h"

static int make_store(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(scratch_path("medea.db"), "known", 2);
    trace_script(trace, 0, "0 +main 1 +solve 2 +step 3 +solve 5 - 6 - 8 -");
    trace_send(trace, 0, 8, 9, 1, 0, 4096);
    trace_leave(trace, 0, 10);
    trace_script(trace, 1, "0 +main 1 +solve 2 -");
    trace_receive(trace, 1, 2, 9.5, 0, 0, 4096);
    trace_leave(trace, 1, 10);
    trace_end(trace);
    trace_destroy(trace);
    return 0;
}

static void assert_amounts(yajl_val row, double visits, double inclusive, double exclusive)
{
    assert_near(json_number(row, "visits"), visits, 0);
    assert_near(json_number(row, "inclusive"), inclusive, 1e-12);
    assert_near(json_number(row, "exclusive"), exclusive, 1e-12);
}

static void recursion_counts_once(void **state)
{
    (void)state;
    const yajl_val out = medea_json("profile known");
    assert_int_equal(json_length(out, "regions"), 5);
    assert_string_equal(json_string(out, "regions/0/region"), "MPI_Recv");
    const yajl_val solve = json_row(out, "regions", "region", "solve");
    assert_amounts(solve, 3, 8, 6);
    assert_near(json_number(solve, "share"), 0.3, 1e-12);
    assert_near(json_number(solve, "imbalance"), 5.0 / 3, 1e-12);
    assert_amounts(json_row(out, "regions", "region", "main"), 2, 20, 3.5);
    assert_contains(json_lines(out, "findings"), "solve is uneven: rank 0 has 5 s");
}

static void the_tree_has_the_heaviest_callee_first(void **state)
{
    (void)state;
    const yajl_val out = medea_json("profile known --by callpath");
    const char *const paths[] = {
        "main",          "main/solve",   "main/solve/step", "main/solve/step/solve",
        "main/MPI_Recv", "main/MPI_Send"};
    assert_int_equal(json_length(out, "callpaths"), MEDEA_COUNT(paths));
    for (size_t i = 0; i < MEDEA_COUNT(paths); i++)
        assert_string_equal(json_string(out, test_format("callpaths/%zu/callpath", i)), paths[i]);
    assert_amounts(json_find(out, "callpaths/3"), 1, 2, 2);
    assert_contains(shell_ok("medea profile known --by callpath"), "\n. . . solve ");
    assert_int_equal(json_length(medea_json("profile known --by callpath --top 3"), "callpaths"),
                     3);
}

static void locations_and_other_metrics(void **state)
{
    (void)state;
    yajl_val out = medea_json("profile known --by location --top 2");
    assert_int_equal(json_length(out, "locations"), 3);
    assert_amounts(json_find(out, "locations/1"), 2, 7, 5);
    assert_string_equal(json_string(out, "locations/2/name"), "rank 1");
    out = medea_json("profile known --metric bytes_sent");
    assert_amounts(json_find(out, "regions/0"), 1, 4096, 4096);
    assert_amounts(json_row(out, "regions", "region", "main"), 2, 4096, 0);
    assert_refused(1, "it has time, visits", "profile known --metric joules");
    assert_refused(1, "no regions", "profile '%s'", project_path("tests/data/weibull.csv"));
}

static void a_level_has_a_peak_and_no_share(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(scratch_path("medea.db"), "levels", 2);
    const medea_metric memory = {"memory", "bytes", MEDEA_METRIC_LEVEL};
    const uint32_t metric = medea_run_add_metric(trace->run, &memory);
    for (uint32_t rank = 0; rank < 2; rank++) {
        trace_enter(trace, rank, 0, "main");
        trace_event(
            trace, rank, 1,
            (medea_event){.kind = MEDEA_EVENT_COUNTER, .metric = metric, .value = 100 + rank});
        trace_leave(trace, rank, 2);
    }
    trace_end(trace);
    trace_destroy(trace);
    const yajl_val out = medea_json("profile levels --metric memory");
    assert_amounts(json_find(out, "regions/0"), 2, 101, 101);
    assert_true(isnan(json_number(out, "regions/0/share")));
    assert_contains(json_lines(out, "findings"), "in main on rank 1");
}

/* In a Cube profile, a worker thread has time below main without ever visiting it. */
static void only_visitors_count_for_the_imbalance(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(scratch_path("medea.db"), "workers", 2);
    medea_run *run = trace->run;
    const uint32_t time = medea_run_add_metric(run, &(medea_metric){.name = "time", .unit = "s"});
    const uint32_t visits =
        medea_run_add_metric(run, &(medea_metric){.name = "visits", .unit = ""});
    const uint32_t root =
        medea_run_add_callpath(run, (medea_callpath){MEDEA_NONE, trace_region(trace, "main"), 0});
    const uint32_t loop =
        medea_run_add_callpath(run, (medea_callpath){root, trace_region(trace, "loop"), 0});
    const medea_profile_cell cells[] = {{0, root, time, MEDEA_NONE, NAN, 3},
                                        {0, root, visits, MEDEA_NONE, NAN, 1},
                                        {1, loop, time, MEDEA_NONE, NAN, 2},
                                        {1, loop, visits, MEDEA_NONE, NAN, 1}};
    assert_ok(trace->sink->profile(trace->sink, cells, MEDEA_COUNT(cells), &test_error));
    trace_end(trace);
    trace_destroy(trace);
    const yajl_val row = json_row(medea_json("profile workers"), "regions", "region", "main");
    assert_amounts(row, 1, 5, 3);
    assert_near(json_number(row, "locations"), 1, 0);
    assert_true(isnan(json_number(row, "imbalance")));
}

static void deep_recursion_is_no_trouble(void **state)
{
    (void)state;
    enum { DEPTH = 20000 };
    test_trace *trace = trace_begin(scratch_path("deep.db"), "deep", 1);
    for (int i = 0; i < DEPTH; i++)
        trace_enter(trace, 0, i, "descend");
    for (int i = 0; i < DEPTH; i++)
        trace_leave(trace, 0, DEPTH + i);
    trace_end(trace);
    trace_destroy(trace);
    assert_amounts(json_find(medea_json("profile deep --db deep.db"), "regions/0"), DEPTH,
                   2 * DEPTH - 1, 2 * DEPTH - 1);
}

static void assert_agrees(yajl_val out, yajl_val expected)
{
    double visits = 0;
    for (size_t i = 0; i < json_length(out, "regions"); i++)
        visits += json_number(out, test_format("regions/%zu/visits", i));
    assert_near(visits, json_number(expected, "visits"), 0);
    const yajl_val regions = json_find(expected, "regions");
    for (size_t i = 0; i < regions->u.object.len; i++) {
        const yajl_val want = regions->u.object.values[i];
        const yajl_val got = json_row(out, "regions", "region", regions->u.object.keys[i]);
        assert_near(json_number(got, "visits"), json_number(want, "visits"), 0);
        /* Each event's time is rounded to a nanosecond. */
        assert_near(json_number(got, "exclusive"), json_number(want, "exclusive"), 1e-6);
    }
}

static void real_archives_agree_with_their_reference(void **state)
{
    (void)state;
    const yajl_val expected = json_file(shared_path("public/otf2/expected.json"));
    size_t compared = 0;
    for (size_t i = 0; i < expected->u.object.len; i++) {
        if (!json_find(expected->u.object.values[i], "visits"))
            continue;
        const char *path = shared_path(test_format("public/otf2/%s", expected->u.object.keys[i]));
        assert_agrees(medea_json("profile '%s'", path), expected->u.object.values[i]);
        compared++;
    }
    assert_true(compared >= 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recursion_counts_once),
        cmocka_unit_test(the_tree_has_the_heaviest_callee_first),
        cmocka_unit_test(locations_and_other_metrics),
        cmocka_unit_test(a_level_has_a_peak_and_no_share),
        cmocka_unit_test(only_visitors_count_for_the_imbalance),
        cmocka_unit_test(deep_recursion_is_no_trouble),
        cmocka_unit_test(real_archives_agree_with_their_reference),
    };
    return cmocka_run_group_tests(tests, make_store, NULL);
}
