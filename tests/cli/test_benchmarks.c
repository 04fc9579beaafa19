/* The results of benchmark harnesses, as users compare them. The fixtures are the harnesses' own
 * output, cut down. */
#include "analysis/benchmarks/verdicts.h"
#include "base/text.h"
#include "shell.h"

static const char *fixture(const char *name)
{
    return project_path(test_format("tests/data/benchmarks/%s", name));
}

/* The row of a benchmark on the last side that has it. */
static yajl_val row_of(yajl_val out, const char *name)
{
    for (size_t i = json_length(out, "benchmarks"); i-- > 0;)
        if (strcmp(json_string(out, test_format("benchmarks/%zu/benchmark", i)), name) == 0)
            return json_find(out, test_format("benchmarks/%zu", i));
    fail_now("no row for %s", name);
}

static void units_aggregates_and_errors_are_minded(void **state)
{
    (void)state;
    yajl_val out = medea_json("compare %s %s", fixture("units.csv"), fixture("units.csv"));
    assert_close(json_number(row_of(out, "BM_hash"), "seconds"), 500e-9, 1e-12);
    assert_close(json_number(row_of(out, "BM_sort"), "seconds"), 2e-3, 1e-12);

    /* The CSV has the repetitions and their aggregates, the JSON only aggregates. */
    out = medea_json("compare %s %s", fixture("google.json"), fixture("google.csv"));
    assert_int_equal(json_length(out, "benchmarks"), 6);
    assert_close(json_number(row_of(out, "BM_fill/256"), "seconds"), 237.952e-9, 1e-5);
    assert_near(json_number(json_row(out, "benchmarks", "benchmark", "BM_fill/256"), "n"), 3, 0);
    assert_close(json_number(row_of(out, "BM_pair/rows:10/cols:100/real_time"), "seconds"),
                 2.25936e-6, 1e-5);
    assert_string_equal(json_string(row_of(out, "BM_broken"), "verdict"), "failed");
    assert_contains(json_lines(out, "warnings"), "no disk, sorry");
}

static void each_harness_gives_its_own_means_and_parameters(void **state)
{
    (void)state;
    yajl_val out = medea_json("compare %s %s", fixture("hyperfine.csv"), fixture("hyperfine.json"));
    assert_int_equal(json_length(out, "benchmarks"), 8);
    assert_close(json_number(row_of(out, "sleep 0.02"), "seconds"), 0.023267969, 1e-9);
    assert_close(json_number(row_of(out, "sleep 0.02"), "ratio"), 1, 1e-9);
    assert_string_equal(
        shell_ok("medea sql 'SELECT DISTINCT family FROM hyperfine WHERE n = 2' %s --csv",
                 fixture("hyperfine.json")),
        "family\nsleep 0.0{n}\nhead -c {n}000000 /dev/zero\n");
    out = medea_json("analyze %s -o one", fixture("pytest.json"));
    assert_close(json_number(row_of(out, "test_sum[1000]"), "seconds"), 1.4855324991458474e-05,
                 1e-12);
    shell_ok("head -c 700 %s >cut.json", fixture("google.json"));
    assert_refused(1, "cut off", "compare cut.json cut.json");
}

static void public_results_give_the_ratios_in_their_names(void **state)
{
    (void)state;
    const char *files =
        test_format("%s %s", shared_path("public/benchmarks/gbench-test1_run1.json"),
                    shared_path("public/benchmarks/gbench-test1_run2.json"));
    yajl_val out = medea_json("compare %s", files);
    assert_int_equal(json_length(out, "benchmarks"), 28);
    assert_close(json_number(row_of(out, "BM_2xSlower"), "ratio"), 2, 1e-12);
    assert_close(json_number(row_of(out, "BM_DifferentTimeUnit"), "ratio"), 1e-9, 1e-12);
    assert_int_equal(shell("medea compare %s --fail-above 5", files).status, 3);
}

/* Times are `factor` x size x 1 us, with 2% of noise; BM_other's factor is always 3. */
static void write_result(const char *name, double factor, uint64_t seed, const char *more)
{
    medea_text text = {0};
    medea_text_add(&text, "name,iterations,real_time,cpu_time,time_unit\n");
    for (int size = 4; size <= 64; size *= 2)
        for (int i = 0; i < 10; i++)
            medea_text_format(&text, "BM_%s/%d,1,%.4f,1,us\n", i % 2 ? "copy" : "other", size,
                              (i % 2 ? factor : 3) * size * exp(0.02 * test_normal(&seed)));
    medea_text_add(&text, more);
    scratch_file(name, medea_text_string(&text));
    medea_text_release(&text);
}

static void the_gate_tests_each_benchmark(void **state)
{
    (void)state;
    write_result("old.csv", 1, 1, "BM_gone,1,5,5,ms\n");
    write_result("new.csv", 1.2, 2, "BM_mean,1,5,5,ms\n");
    yajl_val out = medea_json("compare old.csv new.csv --fail-above 30");
    assert_near(json_number(out, "summary/slower"), 5, 0);
    assert_true(json_number(row_of(out, "BM_copy/8"), "low") < 1.2 &&
                json_number(row_of(out, "BM_copy/8"), "high") > 1.2);
    assert_string_equal(json_string(row_of(out, "BM_mean"), "verdict"), "new");
    assert_contains(json_lines(out, "warnings"), "new lacks BM_gone");
    assert_int_equal(shell("medea compare old.csv new.csv --fail-above 10").status, 3);
    assert_int_equal(shell("medea compare new.csv old.csv --fail-above 0").status, 0);
}

static void half_of_a_suite_slowing_down_is_no_noise(void **state)
{
    (void)state;
    scratch_file("once.csv", "test,seconds\na,1\nb,1\nc,1\nd,1\ne,1\nf,1\ng,1\nh,1\ni,1\nj,1\n");
    scratch_file("again.csv", "test,seconds\na,1.01\nb,0.99\nc,1\nd,1.004\ne,0.995\n"
                              "f,2\ng,2.02\nh,1.98\ni,2.01\nj,1.99\n");
    assert_int_equal(shell("medea compare once.csv again.csv --fail-above 10").status, 3);
}

static void the_gate_takes_plain_tables(void **state)
{
    (void)state;
    scratch_file("a.csv", "test,time_ms\nx,10\nx,10.1\nx,9.9\ny,500\ny,510\ny,490\n");
    scratch_file("b.csv", "test,time_ms\nx,13\nx,13.1\nx,12.9\ny,400\ny,410\ny,390\n");
    scratch_file("both.csv", "version,seconds\nb,13\nb,13.1\nb,12.9\na,10\na,10.1\na,9.9\n");
    assert_int_equal(shell("medea compare a.csv b.csv --fail-above 10").status, 3);
    shell_ok("sed s/test/benchmark/ a.csv >c.csv && sed s/test/benchmark/ b.csv >d.csv");
    assert_close(json_number(row_of(medea_json("compare c.csv d.csv"), "x"), "ratio"), 1.3, 1e-9);
    assert_close(
        json_number(row_of(medea_json("compare a.csv b.csv --fail-above 50"), "y"), "seconds"), 0.4,
        1e-12);
    assert_int_equal(
        shell("medea compare both.csv --by version --baseline a --fail-above 10").status, 3);
    assert_int_equal(shell("medea compare both.csv --by version --fail-above 10").status, 0);
}

static void parameters_feed_scaling_and_series(void **state)
{
    (void)state;
    write_result("sizes.csv", 1, 3, "");
    yajl_val out = medea_json("scaling sizes.csv --at arg=256");
    assert_close(json_number(json_row(out, "predictions", "region", "BM_copy"), "value"), 256e-6,
                 0.05);
    assert_close(json_number(json_row(out, "predictions", "region", "BM_other"), "value"), 768e-6,
                 0.05);
    assert_contains(json_lines(medea_json("series sizes.csv --choose benchmark"), "findings"),
                    "BM_copy");
    out = medea_json("series sizes.csv --over arg");
    assert_true(YAJL_IS_NULL(json_find(out, "series/0/communication")));
    assert_null(strstr(shell_ok("medea scaling sizes.csv --where \"family = 'BM_copy'\" --json"),
                       "BM_other"));
}

static void a_folder_names_the_result_at_which_a_benchmark_changed(void **state)
{
    (void)state;
    shell_ok("mkdir history");
    for (int i = 1; i <= 30; i++)
        write_result(test_format("history/build%d.csv", i), i < 19 ? 1 : 1.3, (uint64_t)i, "");
    yajl_val out = medea_json("dynamics history");
    assert_int_equal(json_length(out, "changes"), 5);
    yajl_val change = json_row(out, "changes", "series", "BM_copy/16");
    assert_near(json_number(change, "index"), 18, 0);
    assert_string_equal(json_string(change, "result"), "build19");
    assert_contains(json_lines(out, "findings"), "with the result build19, which follows build18");
    out = medea_json("analyze history -o over-time");
    assert_contains(json_lines(out, "findings"), "with the result build19");
    assert_string_equal(json_string(row_of(out, "BM_copy/16"), "run"), "build30");
}

/* The share of trials in which 100 unchanged benchmarks with skewed noise trip the strictest gate.
 */
static double false_alarms(size_t repetitions)
{
    enum { TRIALS = 300, BENCHMARKS = 100 };
    uint64_t seed = repetitions;
    double tripped = 0;
    medea_table *table = medea_table_create("times", "name:text seconds:real");
    medea_timing_columns columns;
    for (size_t i = 0; i < BENCHMARKS * repetitions; i++)
        MEDEA_ROW(table, medea_string(medea_real_text((double)(i % BENCHMARKS)).text),
                  medea_real(1));
    assert_ok(medea_timing_columns_find(table, NULL, NULL, &columns, &test_error));
    for (size_t trial = 0; trial < TRIALS; trial++) {
        medea_suite suite = {.side_count = 2};
        medea_benchmark_verdicts verdicts;
        for (size_t side = 0; side < 2; side++) {
            for (size_t row = 0; row < table->row_count; row++)
                table->columns[1].reals[row] = 1 + 0.3 * exp(0.3 * test_normal(&seed));
            medea_suite_add(&suite, side, table, &columns, NULL);
        }
        assert_ok(medea_suite_judge(&suite, 1, &suite.pool, &verdicts, &test_error));
        bool trips = false;
        for (size_t i = 0; i < 2 * (size_t)BENCHMARKS; i++)
            trips |= verdicts.of[i].trips;
        tripped += trips;
        medea_suite_release(&suite);
    }
    medea_table_destroy(table);
    return tripped / TRIALS;
}

static void unchanged_benchmarks_seldom_trip_the_gate(void **state)
{
    (void)state;
    static const size_t repetitions[] = {1, 2, 3, 10, 50};
    for (size_t i = 0; i < MEDEA_COUNT(repetitions); i++)
        assert_near(false_alarms(repetitions[i]), 0, 0.05);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_aggregates_and_errors_are_minded),
        cmocka_unit_test(each_harness_gives_its_own_means_and_parameters),
        cmocka_unit_test(public_results_give_the_ratios_in_their_names),
        cmocka_unit_test(the_gate_tests_each_benchmark),
        cmocka_unit_test(half_of_a_suite_slowing_down_is_no_noise),
        cmocka_unit_test(the_gate_takes_plain_tables),
        cmocka_unit_test(parameters_feed_scaling_and_series),
        cmocka_unit_test(a_folder_names_the_result_at_which_a_benchmark_changed),
        cmocka_unit_test(unchanged_benchmarks_seldom_trip_the_gate)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
