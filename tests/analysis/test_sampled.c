/* What the analyses say of sampled functions, lines, files and counters. */
#include "shell.h"

static double in_row(yajl_val found, const char *table, const char *region, const char *column)
{
    return json_number(json_row(found, table, "region", region), column);
}

static void another_tools_samples_have_shares_an_error_and_no_visits(void **state)
{
    (void)state;
    yajl_val found = medea_json("profile '%s'", project_path("tests/data/sampled"));
    assert_close(in_row(found, "regions", "solve", "share"), 0.8, 1e-9);
    assert_close(in_row(found, "regions", "update", "share"), 0.2, 1e-9);
    assert_true(isnan(in_row(found, "regions", "solve", "visits")));
    /* 10 samples of 10 ms, each in `solve` with a chance of 0.8. */
    assert_close(in_row(found, "regions", "solve", "error"), 1.96 * 0.01 * sqrt(10 * 0.8 * 0.2),
                 1e-9);
}

/* tests/data/format-2.bursts must stay readable for good. */
static void a_profile_has_its_lines_files_counters_and_threads(void **state)
{
    (void)state;
    const char *path = project_path("tests/data/format-2.bursts");
    yajl_val found = medea_json("profile '%s'", path);
    assert_true(isnan(in_row(found, "regions", "solve", "visits")));
    assert_true(isnan(in_row(found, "regions", "file /data/out", "error")));
    assert_near(json_number(found, "lines/0/line"), 7, 0);
    assert_close(json_number(found, "lines/0/seconds"), 0.008, 1e-9);
    assert_string_equal(json_string(found, "files/0/file"), "/data/out");
    assert_string_equal(json_string(found, "files/0/callpath"), "ring/write");
    assert_near(json_number(found, "files/0/bytes_written"), 400, 0);
    assert_contains(json_lines(found, "findings"), "Files take 45% of all time");
    assert_near(json_number(found, "summary/ipc"), 2, 0);
    shell_ok("medea import '%s' --run kept", path);
    assert_near(json_number(medea_json("sql 'SELECT page_faults FROM medea_threads'"),
                            "rows/0/page_faults"),
                70, 0);
    shell_ok("medea remove kept");
    assert_int_equal(json_length(medea_json("sql 'SELECT run_id FROM medea_thread_usage UNION "
                                            "SELECT run_id FROM medea_line_samples'"),
                                 "rows"),
                     0);
}

static const char *sampled_run(const char *name, int first_ms, int second_ms)
{
    scratch_file(
        name,
        test_format(
            "medea-profile\t2\nlocation\t0\t0\tone\t\nmetadata\tsamples\t1000\nmetadata\tsample_"
            "seconds\t0.002\n"
            "region\tfirst\tsampling\tfunction\t\t0\nregion\tsecond\tsampling\tfunction\t\t0\n"
            "path\t-1\t0\npath\t-1\t1\noutside\t0\n0\t0\t%d000000\n1\t0\t%d000000\nburst\nend\n",
            first_ms, second_ms));
    return name;
}

static void a_difference_within_the_error_is_no_finding(void **state)
{
    (void)state;
    const char *before = sampled_run("before.bursts", 1000, 400);
    const char *found = json_lines(
        medea_json("compare %s %s", before, sampled_run("same.bursts", 1030, 370)), "findings");
    assert_null(strstr(found, "second"));
    assert_null(strstr(found, "first"));
    found = json_lines(medea_json("compare %s %s", before, sampled_run("after.bursts", 950, 800)),
                       "findings");
    assert_contains(found, "second takes 400 ms more");
    assert_contains(found, "2 times as long");
    assert_null(strstr(found, "first"));
}

/* The reference is the sum of PAPI_TOT_INS and PAPI_TOT_CYC over the ends of the files' Running
 * states, by a script of its own. */
static void instruction_and_ipc_scalability_agree_with_the_raw_counters(void **state)
{
    (void)state;
    const char *folder = shared_path("public/paraver/epoch-mpi-scaling");
    yajl_val found =
        medea_json("series '%s/epoch_1proc.prv.gz' '%s/epoch_2proc.prv.gz'", folder, folder);
    assert_close(json_number(found, "pop/0/ipc"), 1.87196422, 1e-5);
    assert_close(json_number(found, "pop/1/instruction_scalability"), 84792039818.0 / 87643808043.0,
                 1e-5);
    assert_close(json_number(found, "pop/1/ipc_scalability"), 1.87037004 / 1.87196422, 1e-5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_tools_samples_have_shares_an_error_and_no_visits),
        cmocka_unit_test(a_profile_has_its_lines_files_counters_and_threads),
        cmocka_unit_test(a_difference_within_the_error_is_no_finding),
        cmocka_unit_test(instruction_and_ipc_scalability_agree_with_the_raw_counters)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
