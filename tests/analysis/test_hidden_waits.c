/* Probes and polls as Score-P records them, with enter and leave alone, and how the critical path,
 * the delay costs and the replay follow them. Rank 1 assembles for 10 s, and then sends. */
#include "shell.h"
#include "trace_builder.h"

static test_trace *begin(const char *name)
{
    test_trace *trace = trace_begin(scratch_path("medea.db"), name, 2);
    trace_visit(trace, 1, 0, 10, "assemble");
    trace_send(trace, 1, 10, 10, 0, 0, 8);
    return trace;
}

static void call(test_trace *trace, double enter, double leave, const char *region,
                 medea_event event)
{
    trace_enter(trace, 0, enter, region);
    trace_event(trace, 0, leave, event);
    trace_leave(trace, 0, leave);
}

static const medea_event posted = {.kind = MEDEA_EVENT_RECEIVE_POST, .request = 1},
                         failed = {.kind = MEDEA_EVENT_TEST, .request = 1},
                         received = {
                             .kind = MEDEA_EVENT_RECEIVE, .peer = 1, .bytes = 8, .request = 1};

/* Rank 0 ends with 2 s of output. */
static void end(test_trace *trace, double time)
{
    trace_visit(trace, 0, time, time + 2, "output");
    trace_end(trace);
    trace_destroy(trace);
}

static void assert_answers(const char *run, double waiting, const char *critical, double halved)
{
    assert_near(json_number(medea_json("waits %s", run), "summary/waiting"), waiting, 1e-6);
    const yajl_val path = medea_json("critical-path %s", run);
    assert_string_equal(YAJL_GET_STRING(json_find(path, "regions/0/region")), critical);
    const yajl_val same = medea_json("whatif %s", run);
    assert_near(json_number(same, "summary/seconds"), json_number(same, "summary/measured"), 1e-6);
    assert_near(json_number(medea_json("whatif %s --scale assemble=0.5", run), "summary/seconds"),
                halved, 1e-6);
}

static void a_probe_waits_for_the_message_of_the_next_receive(void **state)
{
    (void)state;
    test_trace *trace = begin("probe");
    trace_visit(trace, 0, 0, 10, "MPI_Probe");
    trace_receive(trace, 0, 10, 10, 1, 0, 8);
    end(trace, 10);
    assert_answers("probe", 10, "assemble", 7);
    assert_string_equal(
        YAJL_GET_STRING(json_find(medea_json("critical-path probe"), "delays/0/callpath")),
        "assemble");
}

static void a_loop_of_probes_waits_like_one(void **state)
{
    (void)state;
    test_trace *trace = begin("iprobe");
    for (int second = 0; second < 11; second++)
        trace_visit(trace, 0, second, second + 1, "MPI_Iprobe");
    trace_visit(trace, 0, 11, 11, "MPI_Iprobe");
    trace_receive(trace, 0, 11, 11, 1, 0, 8);
    end(trace, 11);
    assert_answers("iprobe", 10, "assemble", 8);
}

static void a_loop_of_tests_shrinks_with_its_partners_work(void **state)
{
    (void)state;
    test_trace *trace = begin("test");
    call(trace, 0, 0, "MPI_Irecv", posted);
    for (int second = 0; second < 12; second += 3)
        call(trace, second, second + 3, "MPI_Test", failed);
    call(trace, 12, 12, "MPI_Test", received);
    end(trace, 12);
    assert_answers("test", 10, "assemble", 9);
    assert_string_equal(
        YAJL_GET_STRING(json_find(medea_json("critical-path test"), "delays/0/callpath")),
        "assemble");
}

/* Rank 0 has 16 s of work of its own, and polls for 1% of that time. */
static void polls_amid_work_hold_nothing_up(void **state)
{
    (void)state;
    test_trace *trace = begin("overlap");
    call(trace, 0, 0, "MPI_Irecv", posted);
    for (int second = 0; second < 16; second += 4) {
        call(trace, second, second + 0.04, "MPI_Test", failed);
        trace_visit(trace, 0, second + 0.04, second + 4, "solve");
    }
    call(trace, 16, 16, "MPI_Wait", received);
    end(trace, 16);
    assert_answers("overlap", 0.12, "solve", 18);
}

/* Rank 1 sends only after the message that rank 0 sends between two of its polls. */
static void a_send_amid_polls_keeps_its_time_in_a_replay(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(scratch_path("medea.db"), "amid", 2);
    call(trace, 0, 0, "MPI_Irecv", posted);
    call(trace, 0, 4, "MPI_Test", failed);
    trace_send(trace, 0, 4, 4, 1, 0, 8);
    trace_receive(trace, 1, 0, 4, 0, 0, 8);
    trace_visit(trace, 1, 4, 10, "assemble");
    trace_send(trace, 1, 10, 10, 0, 0, 8);
    call(trace, 4, 10, "MPI_Test", failed);
    call(trace, 10, 10, "MPI_Test", received);
    end(trace, 10);
    assert_answers("amid", 14, "assemble", 9);
}

static void polls_for_nothing_known_are_unknown(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(scratch_path("medea.db"), "vain", 2);
    trace_visit(trace, 0, 0, 3, "MPI_Iprobe");
    trace_visit(trace, 1, 0, 5, "assemble");
    end(trace, 3);
    const yajl_val efficiency = medea_json("efficiency vain");
    assert_near(json_number(efficiency, "account/0/unknown"), 3, 1e-6);
    assert_near(json_number(efficiency, "account/0/waiting"), 0, 0);
}

static const medea_event cancelled = {.kind = MEDEA_EVENT_CANCEL, .request = 1};

static void polls_for_a_cancelled_request_wait_with_their_loop(void **state)
{
    (void)state;
    test_trace *trace = begin("stray");
    call(trace, 0, 0, "MPI_Irecv", posted);
    for (int time = 0; time < 10; time += 2) {
        trace_visit(trace, 0, time, time + 1, "MPI_Iprobe");
        call(trace, time + 1, time + 2, "MPI_Test", failed);
    }
    trace_visit(trace, 0, 10, 10, "MPI_Iprobe");
    trace_receive(trace, 0, 10, 10, 1, 0, 8);
    call(trace, 10, 10, "MPI_Wait", cancelled);
    end(trace, 10);
    assert_answers("stray", 10, "assemble", 7);

    trace = trace_begin(scratch_path("medea.db"), "given_up", 2);
    trace_visit(trace, 1, 0, 5, "assemble");
    call(trace, 0, 0, "MPI_Irecv", posted);
    call(trace, 0, 3, "MPI_Test", failed);
    call(trace, 3, 3, "MPI_Wait", cancelled);
    end(trace, 3);
    assert_near(json_number(medea_json("efficiency given_up"), "account/0/unknown"), 3, 1e-6);
}

static void tests_that_turn_into_a_wait_share_its_partner(void **state)
{
    (void)state;
    test_trace *trace = begin("impatient");
    call(trace, 0, 0, "MPI_Irecv", posted);
    trace_visit(trace, 0, 0, 4, "MPI_Testany");
    call(trace, 4, 10, "MPI_Waitany", received);
    end(trace, 10);
    assert_answers("impatient", 10, "assemble", 7);
}

/* A stray message in one part must not make the probe unknown in that part alone. */
static void a_gap_elsewhere_leaves_a_poll_known(void **state)
{
    (void)state;
    test_trace *trace = begin("gap");
    trace_send(trace, 1, 11, 11, 0, 7, 8);
    trace_visit(trace, 0, 0, 10, "MPI_Iprobe");
    trace_visit(trace, 0, 10, 10.5, "MPI_Iprobe");
    trace_receive(trace, 0, 10.5, 10.5, 1, 0, 8);
    end(trace, 10.5);
    const char *const parts[] = {"", "--window :10.75"};
    for (size_t i = 0; i < MEDEA_COUNT(parts); i++) {
        const yajl_val efficiency = medea_json("efficiency gap %s", parts[i]);
        assert_near(json_number(efficiency, "account/0/transfer"), 0.5, 1e-9);
        assert_near(json_number(efficiency, "account/0/unknown"), 0, 0);
    }
}

/* Rank 0 is in MPI_Win_unlock from 0 to `leave`, and its target computes until `back`. */
static yajl_val unlock_until(const char *name, uint64_t bytes, double back, double leave)
{
    test_trace *trace = trace_begin(scratch_path("medea.db"), name, 2);
    trace_visit(trace, 1, 0, back, "assemble");
    trace_collective(trace, 1, back, MEDEA_MAX(back, leave), MEDEA_OPERATION_BARRIER, MEDEA_NONE);
    call(trace, 0, 0, "MPI_Win_lock", (medea_event){.kind = MEDEA_EVENT_WINDOW_LOCK, .peer = 1});
    call(trace, 0, 0, "MPI_Put",
         (medea_event){.kind = MEDEA_EVENT_WINDOW_ACCESS, .peer = 1, .bytes = bytes});
    call(trace, 0, leave, "MPI_Win_unlock",
         (medea_event){.kind = MEDEA_EVENT_WINDOW_UNLOCK, .peer = 1});
    trace_collective(trace, 0, leave, MEDEA_MAX(back, leave), MEDEA_OPERATION_BARRIER, MEDEA_NONE);
    end(trace, MEDEA_MAX(back, leave));
    return medea_json("efficiency %s", name);
}

static void an_origin_waits_for_its_target_to_enter_mpi(void **state)
{
    (void)state;
    unlock_until("passive", 8, 10, 10);
    assert_answers("passive", 10, "assemble", 7);
    const uint64_t much = UINT64_C(1) << 34;
    assert_near(json_number(unlock_until("slow", 8, 4, 10), "account/0/waiting"), 4, 1e-9);
    assert_near(json_number(unlock_until("held", much, 9, 10), "account/0/waiting"), 9, 1e-9);
    /* The data explains the time; or the call ended without its target. */
    assert_near(json_number(unlock_until("moving", much, 4, 10), "account/0/transfer"), 10, 1e-9);
    assert_near(json_number(unlock_until("direct", 8, 10, 4), "account/0/transfer"), 4, 1e-9);
}

static uint32_t below(uint64_t *seed, size_t limit)
{
    return (uint32_t)(test_uniform(seed) * (double)limit);
}

static medea_event any_event(uint64_t *seed)
{
    static const uint8_t kinds[] = {MEDEA_EVENT_SEND,
                                    MEDEA_EVENT_SEND_COMPLETE,
                                    MEDEA_EVENT_RECEIVE_POST,
                                    MEDEA_EVENT_RECEIVE,
                                    MEDEA_EVENT_COLLECTIVE_POST,
                                    MEDEA_EVENT_COLLECTIVE,
                                    MEDEA_EVENT_PROBE,
                                    MEDEA_EVENT_TEST,
                                    MEDEA_EVENT_NEIGHBOUR,
                                    MEDEA_EVENT_WINDOW_SYNC,
                                    MEDEA_EVENT_WINDOW_LOCK,
                                    MEDEA_EVENT_WINDOW_UNLOCK,
                                    MEDEA_EVENT_WINDOW_ACCESS};
    medea_event event = {.kind = kinds[below(seed, MEDEA_COUNT(kinds))]};
    event.operation = (uint8_t)(MEDEA_OPERATION_CREATE + below(seed, 5));
    event.peer = below(seed, 8) ? below(seed, 3) : MEDEA_NONE;
    event.tag = below(seed, 2);
    event.request = below(seed, 3) ? below(seed, 2) : MEDEA_NO_REQUEST;
    return event;
}

/* Any event may be in any call, and on two threads of one rank. */
static void senseless_traces_wait_no_longer_than_they_run(void **state)
{
    (void)state;
    static const char *const regions[] = {
        "MPI_Probe",     "MPI_Iprobe",       "MPI_Test",     "MPI_Testany",  "MPI_Wait",
        "MPI_Win_start", "MPI_Win_complete", "MPI_Win_post", "MPI_Win_test", "work"};
    for (uint64_t round = 1; round <= 8; round++) {
        uint64_t seed = round;
        test_trace *trace =
            trace_begin(scratch_path("medea.db"), test_format("odd%u", (unsigned)round), 3);
        for (uint32_t location = trace_thread(trace, 0) + 1; location-- > 0;) {
            double time = 0;
            for (int visit = 0; visit < 300; visit++) {
                trace_enter(trace, location, time += below(&seed, 2),
                            regions[below(&seed, MEDEA_COUNT(regions))]);
                for (uint32_t left = below(&seed, 3); left > 0; left--)
                    trace_event(trace, location, time, any_event(&seed));
                trace_leave(trace, location, time += below(&seed, 4));
            }
        }
        trace_end(trace);
        trace_destroy(trace);
        const yajl_val waits = medea_json("waits odd%u", (unsigned)round);
        assert_true(json_number(waits, "summary/waiting") <=
                    json_number(waits, "summary/thread_time"));
        medea_json("critical-path odd%u", (unsigned)round);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_probe_waits_for_the_message_of_the_next_receive),
        cmocka_unit_test(a_loop_of_probes_waits_like_one),
        cmocka_unit_test(a_loop_of_tests_shrinks_with_its_partners_work),
        cmocka_unit_test(polls_amid_work_hold_nothing_up),
        cmocka_unit_test(a_send_amid_polls_keeps_its_time_in_a_replay),
        cmocka_unit_test(polls_for_a_cancelled_request_wait_with_their_loop),
        cmocka_unit_test(tests_that_turn_into_a_wait_share_its_partner),
        cmocka_unit_test(a_gap_elsewhere_leaves_a_poll_known),
        cmocka_unit_test(an_origin_waits_for_its_target_to_enter_mpi),
        cmocka_unit_test(senseless_traces_wait_no_longer_than_they_run),
        cmocka_unit_test(polls_for_nothing_known_are_unknown)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
