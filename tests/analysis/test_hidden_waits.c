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
        cmocka_unit_test(senseless_traces_wait_no_longer_than_they_run),
        cmocka_unit_test(polls_for_nothing_known_are_unknown)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
