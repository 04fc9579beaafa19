/* The building blocks, read through their SQL tables. */
#include "call_builder.h"

static void assert_rows(test_trace *trace, const char *row, const char *from, const char *expected)
{
    const char *got = store_text(
        trace->store,
        test_format("SELECT group_concat(x, ' ') FROM (SELECT %s AS x FROM %s)", row, from));
    assert_string_equal(got ? got : "", expected);
}

/* "BYTES>TIME": which message, by its size, was received when. */
static void assert_deliveries(test_trace *trace, const char *expected)
{
    assert_int_equal(trace_end(trace)->repair_count, 0);
    assert_rows(trace, "bytes || '>' || ifnull(CAST(receive_leave AS INTEGER), '?')",
                "messages ORDER BY bytes", expected);
}

static void channels_keep_their_own_order(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(NULL, "run", 3);
    const uint32_t reversed = add_group(trace, MEDEA_COMMUNICATOR_PROCESSES, (uint32_t[]){2, 0}, 2);
    trace_send(trace, 0, 0, 1, 2, 5, 1);
    trace_send(trace, 0, 1, 2, 2, 6, 2);
    call_with(trace, 0, 2, 3, "MPI_Send",
              on_communicator(reversed, sending(2, 5, 3, MEDEA_NO_REQUEST)));
    trace_send(trace, 0, 3, 4, 2, 5, 4);
    trace_send(trace, 1, 0, 1, 2, 5, 5);
    call_with(trace, 2, 10, 11, "MPI_Recv",
              on_communicator(reversed, receiving(0, 5, 3, MEDEA_NO_REQUEST)));
    trace_receive(trace, 2, 11, 12, 1, 5, 5);
    trace_receive(trace, 2, 12, 13, 0, 6, 2);
    trace_receive(trace, 2, 13, 14, 0, 5, 1);
    trace_receive(trace, 2, 14, 15, 0, 5, 4);
    assert_deliveries(trace, "1>14 2>13 3>11 4>15 5>12");
    assert_rows(trace, "bytes", "messages WHERE sender = 1 AND receiver = 2 AND run = 'run'", "5");
    assert_rows(trace, "bytes", "messages WHERE tag = 5 AND communicator = 0 ORDER BY 1", "1 4 5");
    assert_rows(trace, "bytes", "sends WHERE location = 1", "5");
    assert_rows(trace, "bytes", "messages WHERE overtook = 'same source' ORDER BY 1", "2 3");
    trace_destroy(trace);
}

static void receives_match_in_the_order_of_posting(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(NULL, "run", 2);
    trace_send(trace, 0, 0, 1, 1, 0, 1);
    trace_send(trace, 0, 1, 2, 1, 0, 2);
    call_with(trace, 1, 3, 4, "MPI_Irecv", about_request(MEDEA_EVENT_RECEIVE_POST, 70));
    call_with(trace, 1, 4, 5, "MPI_Irecv", about_request(MEDEA_EVENT_RECEIVE_POST, 60));
    call_with(trace, 1, 5, 6, "MPI_Wait", receiving(0, 0, 2, 60));
    call_with(trace, 1, 6, 7, "MPI_Wait", receiving(0, 0, 1, 70));
    assert_deliveries(trace, "1>7 2>6");
    assert_rows(trace, "post_enter", "messages ORDER BY bytes", "3.0 4.0");
    trace_destroy(trace);
}

static void persistent_requests_use_one_id_again(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(NULL, "run", 2);
    for (uint64_t round = 0; round < 3; round++) {
        const double time = 10.0 * (double)round;
        call_with(trace, 0, time, time + 1, "MPI_Start", sending(1, 0, round + 1, 9));
        call_with(trace, 0, time + 2, time + 3, "MPI_Wait",
                  about_request(MEDEA_EVENT_SEND_COMPLETE, 9));
        call_with(trace, 1, time, time + 1, "MPI_Start",
                  about_request(MEDEA_EVENT_RECEIVE_POST, 9));
        call_with(trace, 1, time + 4, time + 5, "MPI_Wait", receiving(0, 0, round + 1, 9));
    }
    assert_deliveries(trace, "1>5 2>15 3>25");
    assert_rows(trace, "region || leave", "sends", "MPI_Wait3.0 MPI_Wait13.0 MPI_Wait23.0");
    trace_destroy(trace);
}

static void cancelled_requests_are_no_messages(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(NULL, "run", 2);
    call_with(trace, 0, 0, 1, "MPI_Isend", sending(1, 0, 1, 4));
    call_with(trace, 0, 1, 2, "MPI_Wait", about_request(MEDEA_EVENT_CANCEL, 4));
    trace_send(trace, 0, 2, 3, 1, 0, 2);
    call_with(trace, 1, 0, 1, "MPI_Irecv", about_request(MEDEA_EVENT_RECEIVE_POST, 4));
    call_with(trace, 1, 1, 2, "MPI_Wait", about_request(MEDEA_EVENT_CANCEL, 4));
    trace_receive(trace, 1, 4, 5, 0, 0, 2);
    assert_deliveries(trace, "2>5");
    trace_destroy(trace);
}

/* The receive that never ends may have taken the first message, so the next must not claim it. */
static void a_lost_completion_pairs_nothing_wrongly(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(NULL, "run", 2);
    trace_send(trace, 0, 0, 1, 1, 0, 1);
    trace_send(trace, 0, 1, 2, 1, 0, 2);
    trace_send(trace, 0, 2, 3, 1, 7, 3);
    call_with(trace, 1, 0, 1, "MPI_Irecv", about_request(MEDEA_EVENT_RECEIVE_POST, 4));
    trace_receive(trace, 1, 4, 5, 0, 0, 2);
    trace_receive(trace, 1, 5, 6, 0, 7, 3);
    assert_deliveries(trace, "1>? 2>? 3>6");
    trace_destroy(trace);
}

static void threads_share_their_rank_and_its_requests(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(NULL, "run", 2);
    const uint32_t sender = trace_thread(trace, 0), receiver = trace_thread(trace, 1);
    trace_send(trace, sender, 0, 1, 1, 0, 1);
    trace_send(trace, 0, 1, 2, 1, 0, 2);
    call_with(trace, receiver, 2, 3, "MPI_Irecv", about_request(MEDEA_EVENT_RECEIVE_POST, 4));
    trace_receive(trace, 1, 4, 5, 0, 0, 2);
    call_with(trace, 1, 6, 7, "MPI_Wait", receiving(0, 0, 1, 4));
    assert_deliveries(trace, "1>7 2>5");
    assert_rows(trace, "printf('%d,%d,%d', sender, poster, receiver)", "messages ORDER BY bytes",
                "2,3,1 0,1,1");
    trace_destroy(trace);
}

static void collectives_meet_per_communicator(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(NULL, "run", 3);
    const uint32_t pair = add_group(trace, MEDEA_COMMUNICATOR_PROCESSES, (uint32_t[]){2, 0}, 2);
    const medea_event scan =
        on_communicator(pair, collective(MEDEA_OPERATION_SCAN, MEDEA_NONE, 8, 8));
    medea_event barrier = collective(MEDEA_OPERATION_BARRIER, MEDEA_NONE, 0, 0);
    barrier.request = 3;
    call_with(trace, 0, 0, 4, "MPI_Scan", scan);
    call_with(trace, 2, 2, 3, "MPI_Scan", scan);
    for (uint32_t rank = 0; rank < 3; rank++) {
        call_with(trace, rank, 5 + rank, 8, "MPI_Ibarrier",
                  about_request(MEDEA_EVENT_COLLECTIVE_POST, 3));
        trace_collective(trace, rank, 8 + rank, 11, MEDEA_OPERATION_BCAST, 1);
        call_with(trace, rank, 12, 13, "MPI_Wait", barrier);
    }
    assert_int_equal(trace_end(trace)->repair_count, 0);
    assert_rows(trace, "printf('%s,%d,%d,%g', operation, instance, members, awaited_enter)",
                "collectives WHERE location = 0", "scan,0,2,2 barrier,0,3,7 bcast,1,3,9");
    assert_rows(trace, "enter", "collectives WHERE operation = 'bcast'", "8.0 9.0 10.0");
    assert_rows(trace, "blocking", "collectives WHERE shape = 'barrier' AND operation = 'barrier'",
                "0 0 0");
    trace_destroy(trace);
}

static void teams_have_barriers_and_locks(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(NULL, "run", 1);
    const uint32_t team =
        add_group(trace, MEDEA_COMMUNICATOR_TEAM, (uint32_t[]){0, trace_thread(trace, 0)}, 2);
    team_fork(trace, 0, 0);
    for (uint32_t thread = 0; thread < 2; thread++) {
        team_enter(trace, thread, 1 + thread, team);
        hold_lock(trace, thread, "omp_set_lock", 5, 3, 4 + 2 * thread, 5 + 3 * thread);
        trace_visit(trace, thread, 9 - thread, 10, "!$omp barrier");
        team_leave(trace, thread, 11, team);
    }
    team_join(trace, 0, 12);
    trace_end(trace);
    assert_rows(trace, "printf('%g,%g,%g', fork_time, enter, join_time)", "parallel_regions",
                "0,1,12 0,2,12");
    assert_rows(trace, "printf('%g,%d', last_enter, last_location)",
                "barriers WHERE kind = 'explicit'", "9,0 9,0");
    assert_rows(trace, "printf('%g,%s', held, previous_release)", "lock_handoffs", "1, 2,5.0");
    trace_destroy(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(channels_keep_their_own_order),
                                       cmocka_unit_test(receives_match_in_the_order_of_posting),
                                       cmocka_unit_test(persistent_requests_use_one_id_again),
                                       cmocka_unit_test(cancelled_requests_are_no_messages),
                                       cmocka_unit_test(a_lost_completion_pairs_nothing_wrongly),
                                       cmocka_unit_test(threads_share_their_rank_and_its_requests),
                                       cmocka_unit_test(collectives_meet_per_communicator),
                                       cmocka_unit_test(teams_have_barriers_and_locks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
