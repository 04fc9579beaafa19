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

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(gcov_counts_fortran),
                                       cmocka_unit_test(gcov_counts_c_plus_plus)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
