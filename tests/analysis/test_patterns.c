/* Every built-in pattern on a trace with an exact answer, and on one that it must not match. */
#include "analysis/waits/waits.h"
#include "call_builder.h"

static test_trace *trace;

static void begin(uint32_t ranks)
{
    trace = trace_begin(NULL, "run", ranks);
}

static void search(void)
{
    const medea_run *run = trace_end(trace);
    medea_wait_totals totals;
    assert_ok(medea_wait_totals_load(trace->store, run, &totals, &test_error));
    assert_int_equal(run->repair_count, 0);
    medea_wait_totals_release(&totals);
}

static int end(void **state)
{
    (void)state;
    trace_destroy(trace);
    return 0;
}

static void again(uint32_t ranks)
{
    trace_destroy(trace);
    begin(ranks);
}

static double total(const char *pattern)
{
    return trace_number(
        trace, test_format("SELECT seconds FROM wait_patterns WHERE pattern = '%s'", pattern));
}

static double at(const char *pattern, int location)
{
    return trace_number(
        trace,
        test_format("SELECT total(seconds) FROM waits WHERE pattern = '%s' AND location = %d",
                    pattern, location));
}

#define assert_seconds(got, want) assert_near(got, want, 1e-9)

static void late_sender(void **state)
{
    (void)state;
    begin(2);
    trace_send(trace, 0, 3, 3.5, 1, 0, 8);
    trace_receive(trace, 1, 1, 4, 0, 0, 8);
    trace_send(trace, 0, 5, 5.5, 1, 0, 8); /* just in time */
    trace_receive(trace, 1, 5, 9, 0, 0, 8);
    search();
    assert_seconds(at("late_sender", 1), 2);
    assert_seconds(total("late_sender"), 2);
    assert_seconds(total("late_sender_wrong_order"), 0);
    assert_seconds(total("late_receiver"), 0);
}

static void waitall_counts_its_longest_wait_and_test_none(void **state)
{
    (void)state;
    const char *const calls[] = {"MPI_Waitall", "MPI_Testall"};
    begin(3);
    for (int polls = 0; polls <= 1; polls++) {
        again(3);
        for (uint32_t rank = 1; rank <= 2; rank++) {
            call_with(trace, 0, rank, rank + 0.1, "MPI_Irecv",
                      about_request(MEDEA_EVENT_RECEIVE_POST, rank));
            trace_send(trace, rank, 9 - 2 * rank, 9, 0, 0, 8);
        }
        trace_enter(trace, 0, 4, calls[polls]);
        trace_event(trace, 0, 8, receiving(2, 0, 8, 2));
        trace_event(trace, 0, 8, receiving(1, 0, 8, 1));
        trace_leave(trace, 0, 8);
        search();
        assert_seconds(total("late_sender"), polls ? 0 : 3);
        assert_seconds(total("late_sender_wrong_order"), 0);
    }
}

static void wrong_order(uint32_t other_sender, double other_time)
{
    again(3);
    if (other_time < 4)
        trace_send(trace, other_sender, other_time, other_time + 0.1, 0, 1, 8);
    trace_send(trace, 1, 4, 4.1, 0, 2, 8);
    if (other_time > 4)
        trace_send(trace, other_sender, other_time, other_time + 0.1, 0, 1, 8);
    trace_receive(trace, 0, 1, 5, 1, 2, 8);
    trace_receive(trace, 0, 6, 7, other_sender, 1, 8);
    search();
    assert_seconds(total("late_sender"), 3);
}

static void late_sender_wrong_order(void **state)
{
    (void)state;
    begin(3);
    for (uint32_t sender = 1; sender <= 2; sender++) {
        wrong_order(sender, 2);
        assert_seconds(total("late_sender_wrong_order"), 3);
        assert_seconds(total("late_sender_wrong_order_same_source"), sender == 1 ? 3 : 0);
        assert_seconds(total("late_sender_wrong_order_different_source"), sender == 2 ? 3 : 0);
        wrong_order(sender, 4.2);
        assert_seconds(total("late_sender_wrong_order"), 0);
    }
}

static void late_receiver(void **state)
{
    (void)state;
    begin(2);
    trace_send(trace, 0, 1, 4, 1, 0, 8);
    trace_receive(trace, 1, 3, 4, 0, 0, 8);
    trace_send(trace, 0, 5, 6, 1, 0, 8); /* buffered: it returns before the receive is posted */
    trace_receive(trace, 1, 6.1, 7, 0, 0, 8);
    call_with(trace, 0, 10, 10.1, "MPI_Isend", sending(1, 0, 8, 7));
    call_with(trace, 0, 11, 13, "MPI_Wait", about_request(MEDEA_EVENT_SEND_COMPLETE, 7));
    call_with(trace, 1, 11.5, 11.6, "MPI_Irecv", about_request(MEDEA_EVENT_RECEIVE_POST, 7));
    call_with(trace, 1, 12.5, 13, "MPI_Wait", receiving(0, 0, 8, 7));
    search();
    assert_seconds(at("late_receiver", 0), 2.5);
    assert_seconds(total("late_receiver"), 2.5);
}

static void an_exchange_waits_only_once(void **state)
{
    (void)state;
    begin(2);
    for (uint32_t rank = 0; rank < 2; rank++) {
        trace_enter(trace, rank, 1 + 2 * rank, "MPI_Sendrecv");
        trace_event(trace, rank, 1 + 2 * rank, sending(!rank, 0, 8, MEDEA_NO_REQUEST));
        trace_event(trace, rank, 4, receiving(!rank, 0, 8, MEDEA_NO_REQUEST));
        trace_leave(trace, rank, 4);
    }
    search();
    assert_seconds(total("late_sender"), 2);
    assert_seconds(total("late_receiver"), 0);
}

/* Three ranks enter at the given times, and leave at 6, 6.25 and 7. */
static void meet(medea_operation operation, uint32_t root, double first, double second,
                 double third)
{
    again(3);
    trace_collective(trace, 0, first, 6, operation, root);
    trace_collective(trace, 1, second, 6.25, operation, root);
    trace_collective(trace, 2, third, 7, operation, root);
    search();
}

static void barriers_and_all_to_all(void **state)
{
    (void)state;
    static const char *const waits[] = {"wait_at_barrier", "wait_at_nxn"};
    static const char *const completions[] = {"barrier_completion", "nxn_completion"};
    begin(3);
    for (int all = 0; all <= 1; all++) {
        const medea_operation operation = all ? MEDEA_OPERATION_ALLREDUCE : MEDEA_OPERATION_BARRIER;
        meet(operation, MEDEA_NONE, 1, 5, 2);
        assert_seconds(at(waits[all], 0), 4);
        assert_seconds(total(waits[all]), 7);
        assert_seconds(total(completions[all]), 1.25);
        assert_seconds(total(waits[!all]) + total(completions[!all]), 0);
        again(2);
        trace_collective(trace, 0, 1, 6, operation, MEDEA_NONE);
        trace_collective(trace, 1, 1, 6, operation, MEDEA_NONE);
        search();
        assert_seconds(total(waits[all]) + total(completions[all]), 0);
    }
}

static void only_senders_are_awaited_and_only_receivers_wait(void **state)
{
    (void)state;
    begin(3);
    call_with(trace, 0, 1, 9, "MPI_Allgatherv",
              collective(MEDEA_OPERATION_ALLGATHER, MEDEA_NONE, 8, 8));
    call_with(trace, 1, 8, 9, "MPI_Allgatherv",
              collective(MEDEA_OPERATION_ALLGATHER, MEDEA_NONE, 0, 8));
    call_with(trace, 2, 3, 9, "MPI_Allgatherv",
              collective(MEDEA_OPERATION_ALLGATHER, MEDEA_NONE, 8, 0));
    search();
    assert_seconds(total("wait_at_nxn"), 2);
}

static void late_broadcast(void **state)
{
    (void)state;
    begin(3);
    meet(MEDEA_OPERATION_BCAST, 1, 1, 3, 5);
    assert_seconds(at("late_broadcast", 0), 2);
    assert_seconds(total("late_broadcast"), 2);
    meet(MEDEA_OPERATION_SCATTER, 0, 1, 3, 5);
    assert_seconds(total("late_broadcast"), 0);
}

static void early_reduce(void **state)
{
    (void)state;
    begin(3);
    meet(MEDEA_OPERATION_REDUCE, 1, 5, 1, 2);
    assert_seconds(at("early_reduce", 1), 1);
    assert_seconds(total("wait_for_last_sender"), 4);
    meet(MEDEA_OPERATION_GATHER, 1, 5, 3, 2);
    assert_seconds(total("early_reduce"), 0);
    assert_seconds(total("wait_for_last_sender"), 2);
    meet(MEDEA_OPERATION_REDUCE, 0, 5, 3, 2);
    assert_seconds(total("wait_for_last_sender"), 0);
}

static void early_scan(void **state)
{
    (void)state;
    begin(3);
    meet(MEDEA_OPERATION_SCAN, MEDEA_NONE, 2, 5, 1);
    assert_seconds(at("early_scan", 2), 4);
    assert_seconds(total("early_scan"), 4);
    meet(MEDEA_OPERATION_SCAN, MEDEA_NONE, 1, 2, 5);
    assert_seconds(total("early_scan"), 0);
}

static void wait_at_finalize(void **state)
{
    (void)state;
    begin(3);
    trace_visit(trace, 0, 1, 2, "MPI_Finalize"); /* it need not wait for the last */
    trace_visit(trace, 1, 3, 6, "MPI_Finalize");
    trace_visit(trace, 2, 5, 6, "MPI_Finalize");
    search();
    assert_seconds(total("wait_at_finalize"), 3);
    assert_seconds(at("wait_at_finalize", 2), 0);
}

/* Location 0 runs main from 0 to 20, and a team of two from 2 to 18. */
static uint32_t begin_team(double worker_enter)
{
    again(1);
    const uint32_t team =
        add_group(trace, MEDEA_COMMUNICATOR_TEAM, (uint32_t[]){0, trace_thread(trace, 0)}, 2);
    trace_enter(trace, 0, 0, "main");
    team_fork(trace, 0, 2);
    team_enter(trace, 0, 2, team);
    team_enter(trace, 1, worker_enter, team);
    return team;
}

static void end_team(uint32_t team, double worker_leave)
{
    team_leave(trace, 1, worker_leave, team);
    team_leave(trace, 0, 18, team);
    team_join(trace, 0, 18);
    trace_leave(trace, 0, 20);
    search();
}

static void openmp_barriers(void **state)
{
    (void)state;
    begin(1);
    const uint32_t team = begin_team(2);
    trace_visit(trace, 0, 3, 6, "!$omp barrier");
    trace_visit(trace, 1, 5, 6, "!$omp barrier");
    trace_enter(trace, 0, 7, "!$omp barrier"); /* busy with a task for all the time */
    trace_visit(trace, 0, 7, 9, "task");
    trace_leave(trace, 0, 9);
    trace_visit(trace, 1, 8, 9, "!$omp barrier");
    trace_visit(trace, 0, 15, 16, "!$omp implicit barrier");
    trace_enter(trace, 1, 10, "!$omp implicit barrier");
    trace_visit(trace, 1, 11, 12.5, "task");
    trace_leave(trace, 1, 16);
    end_team(team, 18);
    assert_seconds(total("omp_barrier_wait"), 5.5);
    assert_seconds(at("omp_barrier_wait_explicit", 0), 2);
    assert_seconds(at("omp_barrier_wait_implicit", 1), 3.5);
}

static void locks_and_critical_sections(void **state)
{
    (void)state;
    static const char *const regions[] = {"omp_set_lock", "!$omp critical"};
    static const char *const patterns[] = {"omp_lock_contention", "omp_critical_contention"};
    begin(1);
    for (int critical = 0; critical <= 1; critical++) {
        const uint32_t team = begin_team(2);
        hold_lock(trace, 0, regions[critical], 1, 3, 3.1, 6);
        hold_lock(trace, 1, regions[critical], 1, 4, 6.5, 7);
        hold_lock(trace, 0, regions[critical], 1, 7, 8, 12);  /* free again */
        hold_lock(trace, 1, regions[critical], 2, 9, 13, 14); /* another lock */
        end_team(team, 18);
        assert_seconds(at(patterns[critical], 1), 2);
        assert_seconds(total(patterns[critical]), 2);
        assert_seconds(total(patterns[!critical]), 0);
    }
}

static void fork_join_and_idling(void **state)
{
    (void)state;
    begin(1);
    end_team(begin_team(2.5), 17.75);
    assert_seconds(at("omp_fork", 1), 0.5);
    assert_seconds(at("omp_join", 1), 0.25);
    assert_seconds(at("omp_idle_threads", 1), 4);
    assert_string_equal(
        store_text(trace->store, "SELECT callpath FROM waits WHERE pattern = 'omp_idle_threads'"),
        "main");
    assert_seconds(
        trace_number(trace, "SELECT share FROM wait_patterns WHERE pattern = 'omp_idle_threads'"),
        0.1);

    again(1);
    const uint32_t team =
        add_group(trace, MEDEA_COMMUNICATOR_TEAM, (uint32_t[]){0, trace_thread(trace, 0)}, 2);
    team_fork(trace, 0, 0);
    for (uint32_t thread = 0; thread < 2; thread++) {
        team_enter(trace, thread, 0, team);
        team_leave(trace, thread, 5, team);
    }
    team_join(trace, 0, 5);
    search();
    assert_seconds(total("omp_fork") + total("omp_join") + total("omp_idle_threads"), 0);
}

static void what_cannot_be_known_is_not_zero(void **state)
{
    (void)state;
    begin(2);
    trace_send(trace, 0, 3, 4, 1, 0, 8);
    call_with(trace, 1, 0, 1, "MPI_Irecv", about_request(MEDEA_EVENT_RECEIVE_POST, 1));
    trace_visit(trace, 1, 1, 4, "MPI_Wait");
    trace_collective(trace, 0, 5, 7, MEDEA_OPERATION_BARRIER, MEDEA_NONE);
    trace_collective(trace, 1, 6, 7, MEDEA_OPERATION_BARRIER, MEDEA_NONE);
    search();
    assert_true(isnan(total("late_sender")) && isnan(total("late_receiver")));
    assert_seconds(total("wait_at_barrier"), 1);

    again(3);
    trace->run->locations[2].state = MEDEA_LOCATION_MISSING;
    trace_collective(trace, 0, 5, 7, MEDEA_OPERATION_BARRIER, MEDEA_NONE);
    trace_collective(trace, 1, 6, 7, MEDEA_OPERATION_BARRIER, MEDEA_NONE);
    search();
    assert_seconds(total("wait_at_barrier"), 1);
    assert_string_equal(
        store_text(trace->store,
                   "SELECT known FROM wait_patterns WHERE pattern = 'wait_at_barrier'"),
        "part");
    assert_true(isnan(total("barrier_completion")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(late_sender, end),
        cmocka_unit_test_teardown(waitall_counts_its_longest_wait_and_test_none, end),
        cmocka_unit_test_teardown(late_sender_wrong_order, end),
        cmocka_unit_test_teardown(late_receiver, end),
        cmocka_unit_test_teardown(an_exchange_waits_only_once, end),
        cmocka_unit_test_teardown(barriers_and_all_to_all, end),
        cmocka_unit_test_teardown(only_senders_are_awaited_and_only_receivers_wait, end),
        cmocka_unit_test_teardown(late_broadcast, end),
        cmocka_unit_test_teardown(early_reduce, end),
        cmocka_unit_test_teardown(early_scan, end),
        cmocka_unit_test_teardown(wait_at_finalize, end),
        cmocka_unit_test_teardown(openmp_barriers, end),
        cmocka_unit_test_teardown(locks_and_critical_sections, end),
        cmocka_unit_test_teardown(fork_join_and_idling, end),
        cmocka_unit_test_teardown(what_cannot_be_known_is_not_zero, end)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
