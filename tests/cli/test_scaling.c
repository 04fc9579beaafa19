/* scaling, as users run it. */
#include "shell.h"
#include "trace_builder.h"

/* Two ranks' traces at five sizes: `solve` takes n^2 ms, and `read` 2 + n / 10 seconds. */
static int store_runs(void **state)
{
    (void)state;
    for (int n = 10; n <= 50; n += 10) {
        test_trace *trace = trace_begin(scratch_path("medea.db"), test_format("size-%d", n), 2);
        medea_run_set(trace->run, &trace->run->parameters, "n", test_format("%d", n));
        medea_run_set(trace->run, &trace->run->parameters, "steps", "7");
        const double read = 2 + n / 10.0, solved = read + n * n / 1000.0;
        for (uint32_t rank = 0; rank < 2; rank++)
            trace_script(trace, rank,
                         test_format("0 +main 0 +read %g - %g +solve %g - %g -", read, read, solved,
                                     solved));
        trace_end(trace);
        trace_destroy(trace);
    }
    return 0;
}

static const char *formula_of(yajl_val found, const char *region)
{
    return json_string(json_row(found, "models", "region", region), "formula");
}

static void the_region_that_grows_faster_will_dominate(void **state)
{
    (void)state;
    yajl_val found = medea_json("scaling 'size-*' --at n=400");
    assert_string_equal(formula_of(found, "solve"), "0.001 * n^2");
    assert_string_equal(formula_of(found, "read"), "2 + 0.1 * n");
    assert_close(json_number(found, "summary/value"), 160 + 42, 1e-6);
    assert_string_equal(json_string(found, "ranking/0/region"), "solve");
    assert_close(json_number(found, "ranking/0/share"), 160.0 / 202, 1e-6);
    assert_string_equal(json_string(found, "summary/next_run"), "n=75");
    assert_string_equal(json_lines(found, "warnings"), "");
}

static void assert_parts_add_up(yajl_val found)
{
    double sum = 0;
    for (size_t i = 0; i < json_length(found, "ranking"); i++)
        sum += json_number(found, test_format("ranking/%zu/value", i));
    assert_close(sum, json_number(found, "summary/value"), 1e-9);
    assert_true(json_number(found, "summary/low") <= sum * (1 + 1e-9) &&
                sum <= json_number(found, "summary/high") * (1 + 1e-9));
}

static void assert_all_outputs_agree(const char *runs, const char *parameter, int target)
{
    const char *command = test_format("scaling %s --at %s=%d", runs, parameter, target);
    yajl_val found = medea_json("%s --report agreed", command);
    const double whole = json_number(found, "summary/value");
    assert_parts_add_up(found);
    /* The figure's curve ends in the target's mark. */
    shell_ok("awk '$1 == %d && NF == 2 && ($2 / %.17g - 1) ^ 2 < 1e-12 { found++ } "
             "END { exit found < 2 }' agreed/figures/scaling.dat",
             target, whole);
    found = medea_json("%s --inclusive", command);
    assert_close(json_number(found, "summary/value"), whole, 1e-9);
    for (size_t i = 0; i < json_length(found, "ranking"); i++)
        assert_true(!(json_number(found, test_format("ranking/%zu/share", i)) > 1 + 1e-9));
}

static void the_whole_is_the_sum_of_its_noisy_parts(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int n = 1; n <= 5; n++) {
        test_trace *trace = trace_begin(scratch_path("medea.db"), test_format("noisy-%d", n), 1);
        medea_run_set(trace->run, &trace->run->parameters, "n", test_format("%d", n));
        double now = 0;
        for (int part = 0; part < 4; part++) {
            const double seconds = pow(n, part) / pow(8, part) * exp(0.2 * test_normal(&seed));
            trace_visit(trace, 0, now, now + seconds, test_format("part %d", part));
            now += seconds;
        }
        trace_end(trace);
        trace_destroy(trace);
    }
    assert_all_outputs_agree("'noisy-*'", "n", 20);
    const char *threaded = shared_path("public/cube/simple-threaded");
    shell_ok(
        "for f in 1 2 3 4 5; do medea import %s/example.f$f --run threads-$f --param f=$f; done",
        threaded);
    assert_all_outputs_agree("'threads-*'", "f", 20);
}

static void shrinking_terms_and_regimes_need_no_flag(void **state)
{
    (void)state;
    yajl_val found =
        medea_json("scaling %s --at p=64", project_path("tests/data/strong-scaling.txt"));
    assert_string_equal(formula_of(found, "main"), "2 + 64 / p");
    assert_close(json_number(found, "predictions/0/value"), 3, 1e-9);
    found = medea_json("scaling %s --at p=20", project_path("tests/data/two-regimes.txt"));
    assert_string_equal(formula_of(found, "main"), "3 * p for p <= 5; 100 + p^2 for p >= 6");
    assert_close(json_number(found, "predictions/0/value"), 500, 1e-9);
}

static double predicted(const char *file, const char *at, const char *region)
{
    yajl_val found = medea_json("scaling %s/%s --at %s", shared_path("public/extrap"), file, at);
    return json_number(json_row(found, "predictions", "region", region), "value");
}

/* The references are the models that Extra-P's own tests state for these files. */
static void the_models_of_extra_p_are_recovered(void **state)
{
    (void)state;
    assert_close(predicted("one_parameter_1.txt", "x=240", "compute"),
                 -0.88979 + 0.20168 * 240 * 240, 0.01);
    assert_close(predicted("one_parameter_6.txt", "p=64000", "met1"), 4.068, 0.001);
    assert_close(predicted("one_parameter_6.txt", "p=64000", "met2"), 4096, 0.001);
    assert_close(predicted("one_parameter_segmented_1.txt", "p=40", "main"), 70, 1e-9);
    assert_close(predicted("two_parameter_1.txt", "x=60,y=4", "reg"),
                 1.3742 + 2 * (6.6981 + 0.043842 * pow(60, 1.5) * pow(log2(60), 2)), 0.01);
}

static void doubts_say_what_to_measure(void **state)
{
    (void)state;
    assert_contains(json_lines(medea_json("scaling 'size-*' --at n=5000"), "warnings"),
                    "far extrapolation");
    assert_contains(json_lines(medea_json("scaling 'size-*' --where 'n < 40'"), "warnings"),
                    "measure at 2 more");
    assert_refused(1, "measure at 3 or more", "scaling size-10 size-20");
    assert_refused(1, "no parameter varies", "scaling size-10");
    assert_refused(1, "steps is 7 in every run", "scaling 'size-*' --at steps=9");
    assert_refused(1, "they vary n", "scaling 'size-*' --at m=9");
    assert_refused(2, "NAME=NUMBER", "scaling 'size-*' --at n=many");
}

static void the_report_of_a_series_draws_the_model(void **state)
{
    (void)state;
    assert_contains(shell_ok("medea report 'size-*' -o report"), "is predicted to be");
    const char *page = read_file(scratch_path("report/index.html"), NULL);
    assert_contains(page, "At n=100, time of the whole program is predicted to be 22 s");
    assert_contains(page, "The whole program, over n");
}

static void a_series_without_times_is_reported_by_its_counts(void **state)
{
    (void)state;
    scratch_file("flops.txt", "PARAMETER n\nPOINTS 1 2 4 8 64\nMETRIC flops\nREGION solve\n"
                              "DATA 3\nDATA 12\nDATA 48\nDATA 192\nDATA 12288\n");
    const char *said = shell_ok("medea analyze flops.txt -o flops");
    assert_contains(said, "At n=128, flops of solve is predicted to be 49,152");
    assert_contains(said, "4,096 times as much");
    assert_refused(1, "`scaling` and `compare` take their other metrics", "series flops.txt");
}

static void a_value_that_a_repetition_lacks_is_not_zero(void **state)
{
    (void)state;
    scratch_file("uneven.txt", "PARAMETER p\nPOINTS 1 2\nMETRIC time\nREGION read\n"
                               "DATA 1 1 1\nDATA 1 1 1\nREGION solve\nDATA 8 10\nDATA 4 4 4\n"
                               "METRIC visits\nDATA 7\nDATA 7\n");
    shell_ok("medea import uneven.txt");
    yajl_val found = medea_json("compare 'uneven/p=1.*' 'uneven/p=2.*'");
    assert_close(json_number(found, "sides/0/seconds"), 10, 1e-12);
    assert_close(json_number(found, "sides/1/repetitions"), 3, 0);
    assert_contains(json_lines(found, "warnings"), "leave out 1 repetition in");
    assert_contains(json_lines(found, "warnings"), "too much if some include others");
    assert_close(json_number(medea_json("series uneven.txt"), "series/1/speedup"), 2, 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_region_that_grows_faster_will_dominate),
        cmocka_unit_test(the_whole_is_the_sum_of_its_noisy_parts),
        cmocka_unit_test(shrinking_terms_and_regimes_need_no_flag),
        cmocka_unit_test(the_models_of_extra_p_are_recovered),
        cmocka_unit_test(doubts_say_what_to_measure),
        cmocka_unit_test(the_report_of_a_series_draws_the_model),
        cmocka_unit_test(a_series_without_times_is_reported_by_its_counts),
        cmocka_unit_test(a_value_that_a_repetition_lacks_is_not_zero)};
    return cmocka_run_group_tests(tests, store_runs, NULL);
}
