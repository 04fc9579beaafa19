/* `dynamics` on dynamic profiles, whole and while they are written, and on a recorded program. */
#include "shell.h"
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static FILE *begin_profile(const char *folder)
{
    mkdir(scratch_path(folder), 0777);
    FILE *file = fopen(scratch_path(test_format("%s/profile.bursts", folder)), "we");
    assert_non_null(file);
    assert_int_equal(flock(fileno(file), LOCK_EX), 0); /* as a recorder that is alive does */
    fputs("medea-profile\t1\nlocation\t0\t0\trank 0\tnode\nlocation\t1\t0\trank 1\tnode\n"
          "region\tsolve\tuser\tfunction\t\t0\nregion\tMPI_Allreduce\tmpi\tcoll_all2all\t\t0\n"
          "path\t-1\t0\npath\t-1\t1\n",
          file);
    return file;
}

/* From iteration `change` on, rank 1 solves for 1.6 ms in place of 1 ms, and rank 0 waits. */
static void write_iterations(FILE *file, int from, int to, int change)
{
    uint64_t seed = (uint64_t)from + 1;
    for (int i = from; i < to; i++) {
        const double work[] = {1e6 + 2e4 * test_normal(&seed),
                               (i < change ? 1e6 : 1.6e6) + 2e4 * test_normal(&seed)};
        for (int rank = 0; rank < 2; rank++)
            fprintf(file, "iteration\t%d\t%d\n0\t1\t%.0f\n1\t1\t%.0f\n", rank, i, work[rank],
                    fmax(work[0], work[1]) + 1e4 - work[rank]);
        if (i % 100 == 99 || i + 1 == to)
            fputs("burst\n", file);
    }
    fflush(file);
}

static void end_profile(FILE *file)
{
    fputs("end\n", file);
    assert_int_equal(fclose(file), 0);
}

static void a_change_is_told_once_with_or_without_following(void **state)
{
    (void)state;
    FILE *file = begin_profile("whole");
    write_iterations(file, 0, 5000, 3130);
    end_profile(file);
    for (int follows = 0; follows < 2; follows++) {
        yajl_val found = medea_json("dynamics whole %s", follows ? "--follow" : "");
        assert_near(json_number(found, "summary/iterations"), 5000, 0);
        assert_string_equal(json_string(found, "changes/0/series"), "solve on rank 1");
        assert_contains(json_string(found, "findings/0"), "wait for it in MPI_Allreduce");
        for (size_t i = 0; i < json_length(found, "changes"); i++)
            assert_near(json_number(found, test_format("changes/%zu/index", i)), 3130, 0);
        if (follows)
            assert_int_equal(json_length(found, "findings"), 1);
        else
            assert_close(json_number(found, "properties/0/seconds"), 1870 * 0.6e-3, 0.01);
    }
    assert_refused(2, "--follow does not go with --columns",
                   "dynamics whole --follow --columns time");
}

static bool comes_to_hold(const char *name, const char *part)
{
    for (int tries = 0; tries < 1200; tries++) {
        if (strstr(read_file(scratch_path(name), NULL), part))
            return true;
        usleep(50000);
    }
    return false;
}

static void a_change_is_told_while_the_run_goes_on(void **state)
{
    (void)state;
    FILE *file = begin_profile("live");
    write_iterations(file, 0, 313, 313);
    scratch_file("heard", "");
    shell_ok("(medea dynamics live --follow; echo status $?) > heard 2>&1 &");
    write_iterations(file, 313, 325, 313);
    const bool is_told = comes_to_hold("heard", "After iteration 324: solve on rank 1 steps up");
    fclose(file); /* without its end, as if the program were killed */
    assert_true(is_told);
    assert_true(comes_to_hold("heard", "status 0"));
    assert_contains(read_file(scratch_path("heard"), NULL), "warning");
}

/* The step is a sleep of 50 ms, so that it stands out on a loaded machine. */
static void changes_planted_in_a_real_program_are_found(void **state)
{
    (void)state;
    if (shell("test -x '%s' && mpicc.openmpi --version", build_path("record/medea-record"))
            .status != 0)
        skip();
    shell_ok("mpicc.openmpi -I'%s' '%s' -o changing", project_path("record/include"),
             project_path("tests/analysis/programs/changing.c"));
    shell_ok(
        "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1 "
        "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader medea record -o real -- mpirun.openmpi "
        "--oversubscribe -n 2 ./changing 80");
    yajl_val found = medea_json("dynamics real --save found");
    assert_near(json_number(found, "summary/iterations"), 80, 0);
    yajl_val planted =
        medea_json("sql \"SELECT total(series GLOB '*solve on rank 1' AND property = 'step' AND "
                   "abs(\\\"from\\\" - 64) <= 1) AS steps, "
                   "total(series GLOB '*save*' AND period = 10) AS periods FROM found\"");
    assert_true(json_number(planted, "rows/0/steps") >= 1);
    assert_true(json_number(planted, "rows/0/periods") >= 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_is_told_once_with_or_without_following),
        cmocka_unit_test(a_change_is_told_while_the_run_goes_on),
        cmocka_unit_test(changes_planted_in_a_real_program_are_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
