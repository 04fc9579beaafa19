/* The case studies' scripts, at a tiny size. Every variant of a program must give one answer. */
#include "shell.h"

static const char *run_study(const char *name)
{
    if (shell("test -x '%s' && command -v mpicc && command -v smpicc",
              build_path("record/medea-record"))
            .status != 0)
        skip();
    shell_ok("MEDEA=medea REPETITIONS=1 STEPS=20 SIZE=64 NODES=4 OMPI_MCA_mpi_yield_when_idle=1 "
             "'%s/%s/run' %s > %s.txt",
             project_path("datasets"), name, name, name);
    return shell_ok("awk '/ ranks: / { print $NF }' %s.txt | uniq -c | awk '{ print $1 }'", name);
}

static void jacobi_is_compared_by_policy(void **state)
{
    (void)state;
    assert_string_equal(run_study("jacobi"), "6\n6\n");
    /* The policies cut the plate in 3, 7 and 63 places. Rows cross each both ways, in 2 steps. */
    assert_string_equal(
        shell_ok(
            "medea sql --csv --db jacobi/report-simulated/medea.db \"SELECT sum(bytes) / (64 * "
            "8 * 2 * 2) AS n FROM messages WHERE run GLOB '*ethernet*' GROUP BY run ORDER BY n\""),
        "n\n3\n7\n63\n");
}

static void climate_is_compared_by_protocol(void **state)
{
    (void)state;
    assert_string_equal(run_study("climate"), "8\n8\n");
    assert_contains(read_file(scratch_path("climate.txt"), NULL), "8 configurations side by side");
}

static void tuning_keeps_the_turbulent_flow(void **state)
{
    (void)state;
    assert_string_equal(run_study("turbulence"), "2\n");
    assert_contains(read_file(scratch_path("turbulence/report-clusters/index.html"), NULL),
                    "eddy_viscosity");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jacobi_is_compared_by_policy),
        cmocka_unit_test(climate_is_compared_by_protocol),
        cmocka_unit_test(tuning_keeps_the_turbulent_flow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
