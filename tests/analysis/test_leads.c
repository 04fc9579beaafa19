/* The first screen names the loss that a run was built to have, with its place and gain. */
#include "shell.h"
#include "trace_builder.h"

enum { STEPS = 10 };

static const char *first_screen(test_trace *trace, const char *name)
{
    trace_end(trace);
    trace_destroy(trace);
    return shell_ok("medea report %s --db leads.db -o %s", name, name);
}

/* Of 4 ranks, rank 2 solves for 4 s a step and the others for 2 s. Evenly, it would take 2.5 s. */
static void uneven_work_is_one_finding(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(scratch_path("leads.db"), "uneven", 4);
    for (uint32_t rank = 0; rank < 4; rank++) {
        trace_enter(trace, rank, 0, "main");
        for (int step = 0; step < STEPS; step++) {
            const double done = 4 * step + (rank == 2 ? 4 : 2);
            trace_visit(trace, rank, 4 * step, done, "solve");
            trace_collective(trace, rank, done, 4 * step + 4, MEDEA_OPERATION_ALLREDUCE, 0);
        }
        trace_leave(trace, rank, 4 * STEPS);
    }
    assert_string_equal(first_screen(trace, "uneven"),
                        "uneven\n"
                        "The run took 40 s on 4 processes. Its parallel efficiency is 62.5%.\n"
                        "- Uneven work in solve causes 100% of all waiting.\n"
                        "  Loss:   15 s (37.5%)\n"
                        "  Where:  solve, called from main, most on rank 2\n"
                        "  Remedy: Share that work evenly.\n"
                        "  Gain:   15 s (37.5%)\n"
                        "The report is uneven/index.html\n");
}

static void a_serial_run_leads_with_its_largest_piece_of_work(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(scratch_path("leads.db"), "serial", 1);
    trace_script(trace, 0, "0 +main 1 +read 3 - 3 +solve 9 - 10 -");
    const char *screen = first_screen(trace, "serial");
    assert_contains(screen, "The largest piece of work is solve, with 6 s (60% of");
    assert_contains(screen, "Gain:   3 s (30%)");
}

static void a_run_without_a_replay_leads_with_its_account(void **state)
{
    (void)state;
    const char *screen =
        shell_ok("medea analyze '%s' -o blind", project_path("datasets/lammps-half-unbalanced"));
    const yajl_val factors = medea_json("efficiency lammps-half-unbalanced --db blind/medea.db");
    const double uneven = json_number(factors, "summary/communication") *
                          (1 - json_number(factors, "summary/load_balance"));
    const char *unknown = strstr(screen, "of the threads' time is unknown");
    assert_non_null(unknown);
    assert_null(strstr(unknown, "Loss:"));
    assert_contains(screen, test_format("(%s)\n", medea_show_share(uneven)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uneven_work_is_one_finding),
        cmocka_unit_test(a_serial_run_leads_with_its_largest_piece_of_work),
        cmocka_unit_test(a_run_without_a_replay_leads_with_its_account)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
