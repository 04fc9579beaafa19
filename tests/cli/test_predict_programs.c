/* predict on recorded programs. Times are noise here, so only counts are checked. */
#include "shell.h"

static void need(const char *compiler)
{
    if (shell("test -x '%s' && command -v %s", build_path("record/medea-record"), compiler)
            .status != 0)
        skip();
}

static double largest_count(yajl_val found, const char *prefix)
{
    double largest = 0;
    for (size_t i = 0; i < json_length(found, "counts"); i++)
        if (strstr(json_string(found, test_format("counts/%zu/count", i)), prefix))
            largest = fmax(largest, json_number(found, test_format("counts/%zu/value", i)));
    return largest;
}

/* The source is gone by then, as on a cluster's nodes. */
static yajl_val predict_with_gcov(const char *compiler, const char *name, const char *source)
{
    need(compiler);
    scratch_file(name, source);
    shell_ok("%s --coverage %s -o %s.out && rm %s && for n in 10 20 30 40 50; do "
             "echo $n | medea record -o %s.runs/n=$n -- ./%s.out || exit; done; ! ls *.gcda",
             compiler, name, name, name, name, name);
    return medea_json("predict %s.runs --at n=1000", name);
}

static void gcov_counts_fortran(void **state)
{
    (void)state;
    yajl_val found = predict_with_gcov("gfortran", "pairs.f90",
                                       "read *, n\nk = 0\ndo i = 1, n\n do j = 1, i\n  k = k + 1\n "
                                       "end do\nend do\nprint *, k\nend\n");
    /* gfortran counts the leaving of a loop for its last line too. */
    assert_close(largest_count(found, "pairs.f90:5"), 1000 * 1001 / 2.0, 0.003);
}

/* Both uses of the template count for its line. */
static void gcov_counts_c_plus_plus(void **state)
{
    (void)state;
    yajl_val found =
        predict_with_gcov("g++", "cube.cpp",
                          "#include <cstdio>\ntemplate <class T> T cube(int n) {\n T sum = 0;\n "
                          "for (int i = 0; i < n * n * n; i++)\n  sum += 1;\n return sum;\n}\n"
                          "int main() {\n int n;\n return std::scanf(\"%d\", &n) != 1 || "
                          "cube<int>(n) != cube<double>(n);\n}\n");
    assert_close(largest_count(found, "cube.cpp:5"), 2e9, 1e-6);
}

static void run_example(const char *name, const char *compiler, const char *sizes)
{
    need(compiler);
    if (shell("test -x '%s'", build_path("record/medea-cc")).status != 0)
        skip();
    const char *told =
        shell_ok("MEDEA=medea REPETITIONS=1 %s OMPI_MCA_mpi_yield_when_idle=1 '%s/%s/run' %s",
                 sizes, project_path("datasets"), name, name);
    assert_contains(told, "without them:");
}

/* The trips of the largest loop, in a run that was not among those modelled. */
static double counted_trips(const char *command)
{
    shell_ok(
        "rm -rf truth; medea record --profile -o truth -- %s; medea import truth --db truth/db",
        command);
    return json_number(medea_json("sql --db truth/db \"SELECT max(n) AS n FROM (SELECT "
                                  "sum(exclusive) AS n FROM profile WHERE metric = 'trips' "
                                  "AND iteration IS NULL GROUP BY region)\""),
                       "rows/0/n");
}

static void the_sort_s_scans_are_predicted(void **state)
{
    (void)state;
    run_example("quicksort", "cc", "SIZES='4000 8000 16000 32000 64000' TARGET=256000");
    assert_close(largest_count(json_file(scratch_path("quicksort/prediction.json")), "trips of"),
                 counted_trips("quicksort/counting 256000 9"), 0.15);
}

static void the_solver_s_sweeps_and_messages_are_predicted(void **state)
{
    (void)state;
    run_example("bratu", "mpicc", "SIZES='16 24 32' TARGET=96");
    yajl_val found = json_file(scratch_path("bratu/prediction.json"));
    const double sweeps =
        json_number(medea_json("sql --db bratu/runs.db \"SELECT count(*) / 2 AS n FROM collectives "
                               "WHERE operation = 'allreduce'\""),
                    "rows/0/n");
    assert_close(json_number(json_row(found, "steps", "operation", "allreduce"), "calls"), sweeps,
                 0.05);
    assert_close(json_number(json_row(found, "steps", "operation", "message"), "bytes"), 8 * 98,
                 1e-6);
    assert_close(largest_count(found, "trips of"), sweeps * 96 * 96 / 2, 0.05);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gcov_counts_fortran), cmocka_unit_test(gcov_counts_c_plus_plus),
        cmocka_unit_test(the_sort_s_scans_are_predicted),
        cmocka_unit_test(the_solver_s_sweeps_and_messages_are_predicted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
