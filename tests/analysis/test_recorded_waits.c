/* The patterns in real programs, recorded by `medea record`. Each wait is made by a sleep of 150
 * ms, of which a loaded machine may take most. */
#include "shell.h"

static void record(const char *name, const char *compiler, const char *launcher)
{
    if (shell("test -x '%s' && %s --version", build_path("record/medea-record"), compiler).status !=
        0)
        skip();
    shell_ok("%s -g '%s/%s.c' -o %s.out", compiler, project_path("tests/analysis/programs"), name,
             name);
    shell_ok(
        "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1 "
        "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader medea record -o %s -- %s ./%s.out",
        name, launcher, name);
    shell_ok("medea import %s --run %s && medea waits %s", name, name, name);
    yajl_val check = medea_json("check %s", name);
    assert_near(json_number(check, "summary/clock_violations") +
                    json_number(check, "summary/unmatched_sends") +
                    json_number(check, "summary/unmatched_receives") +
                    json_number(check, "summary/unbalanced_visits"),
                0, 0);
}

static double seconds(const char *pattern, const char *region, int location)
{
    return json_number(
        medea_json("sql \"SELECT total(seconds) AS seconds FROM waits WHERE pattern = '%s' AND "
                   "ifnull(region, '') GLOB '%s' AND location = %d\"",
                   pattern, region, location),
        "rows/0/seconds");
}

static void assert_waits(const char *pattern, const char *region, int location)
{
    if (!(seconds(pattern, region, location) > 0.02))
        fail_now("location %d has no %s in %s", location, pattern, region);
}

static void mpi(void **state)
{
    (void)state;
    record("mpi_waits", "mpicc.openmpi", "mpirun.openmpi --oversubscribe -n 3");
    assert_waits("late_sender", "MPI_Recv", 1);
    assert_waits("late_sender_wrong_order", "MPI_Recv", 2);
    assert_waits("late_sender_wrong_order_same_source", "MPI_Recv", 1);
    assert_waits("late_sender_wrong_order_different_source", "MPI_Recv", 2);
    assert_near(seconds("late_sender_wrong_order_same_source", "*", 2), 0, 0);
    assert_waits("late_receiver", "MPI_Ssend", 0);
    assert_waits("wait_at_barrier", "MPI_Barrier", 0);
    assert_waits("wait_at_nxn", "MPI_Allreduce", 2);
    assert_waits("late_broadcast", "MPI_Bcast", 0);
    assert_near(seconds("late_broadcast", "*", 1), 0, 0);
    assert_waits("early_reduce", "MPI_Reduce", 2);
    assert_waits("wait_for_last_sender", "MPI_Reduce", 2);
    assert_waits("early_scan", "MPI_Scan", 2);
    assert_near(seconds("early_scan", "*", 0), 0, 0);
    assert_waits("wait_at_finalize", "MPI_Finalize", 1);

    yajl_val found = medea_json("waits mpi_waits");
    assert_near(json_number(found, "summary/messages"), 5, 0);
    assert_near(
        json_number(json_row(found, "patterns", "pattern", "barrier_completion"), "instances"), 2,
        0);
    assert_true(json_number(json_row(found, "patterns", "pattern", "nxn_completion"), "seconds") >
                0);
    assert_contains(json_string(json_row(found, "callpaths", "pattern", "late_receiver"), "source"),
                    "mpi_waits.c:");
    assert_in_range(1e6 * json_number(medea_json("check mpi_waits"), "summary/probe_overhead"), 0,
                    50000);
}

static void openmp(void **state)
{
    (void)state;
    record("openmp_waits", "cc -fopenmp", "");
    assert_waits("omp_barrier_wait_explicit", "*barrier*", 1);
    assert_waits("omp_barrier_wait_implicit", "*barrier*", 1);
    assert_waits("omp_lock_contention", "*lock*", 1);
    assert_waits("omp_critical_contention", "*critical*", 1);
    assert_waits("omp_idle_threads", "*", 1);
    assert_true(seconds("omp_fork", "*", 1) > 0);
    assert_true(seconds("omp_join", "*", 0) + seconds("omp_join", "*", 1) > 0);
    assert_near(seconds("omp_lock_contention", "*", 0) + seconds("omp_critical_contention", "*", 0),
                0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(mpi), cmocka_unit_test(openmp)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
