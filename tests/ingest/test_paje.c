#include "shell.h"
#include "trace_totals.h"

static const char header[] =
    "%EventDef PajeDefineStateType 1\n% Alias string\n% Type string\n% Name string\n%EndEventDef\n"
    "%EventDef PajeCreateContainer 2\n% Time date\n% Alias string\n% Type string\n"
    "% Container string\n% Name string\n%EndEventDef\n"
    "%EventDef PajePushState 3\n% Time date\n% Type string\n% Container string\n% Value string\n"
    "%EndEventDef\n"
    "%EventDef PajePopState 4\n% Time date\n% Type string\n% Container string\n%EndEventDef\n"
    "%EventDef PajeSetState 5\n% Time date\n% Type string\n% Container string\n% Value string\n"
    "%EndEventDef\n"
    "%EventDef PajeStartLink 6\n% Time date\n% Type string\n% StartContainer string\n"
    "% Key string\n% Size int\n%EndEventDef\n"
    "%EventDef PajeEndLink 7\n% Time date\n% Type string\n% EndContainer string\n% Key string\n"
    "%EndEventDef\n"
    "%EventDef PajeAddVariable 8\n% Time date\n% Type string\n% Container string\n"
    "% Value double\n%EndEventDef\n"
    "1 S P State\n2 0 b P 0 rank-1\n2 0 a P 0 \"rank-0\"\n";

static const memory_run *paje(const char *records)
{
    return ingest_text("made.paje", test_format("%s%s", header, records));
}

static void states_nest_and_each_type_has_its_lane(void **state)
{
    (void)state;
    const memory_run *kept = paje("5 0 S a \"set up\"\n3 1 State rank-0 f\n3 2 Other a g\n"
                                  "5 3 S a h\n4 4 Other a\n8 4 load a 2\n8 5 load a 1.5\n");
    assert_string_equal(visits_text(kept, 0, 1000000000), "set up@0 f@1 /3 /3 h@3 /5");
    assert_string_equal(visits_text(kept, location_named(kept, "rank 0 (Other)"), 1000000000),
                        "g@2 /4");
    assert_near(event_at(kept, 0, MEDEA_EVENT_COUNTER, 1)->value, 3.5, 0);
}

static void idle_states_are_not_useful(void **state)
{
    (void)state;
    const char *path = scratch_file(
        "idle.paje", test_format("%s5 0 S a f\n5 0 S b f\n5 2 S b Idle\n4 4 S a\n", header));
    assert_close(json_number(medea_json("efficiency %s", path), "summary/parallel"), 0.75, 1e-12);
}

static void variables_alone_can_be_queried(void **state)
{
    (void)state;
    const char *path =
        scratch_file("load.paje", test_format("%s8 4 load a 2\n8 5 load a 1.5\n", header));
    assert_string_equal(
        shell_ok("medea export %s --from counter_readings --columns time,value", path),
        "time,value\n0,2\n1,3.5\n");
    assert_contains(shell_ok("medea analyze %s -o report", path), "counter_readings");
}

static void a_link_is_a_message_whichever_end_comes_first(void **state)
{
    (void)state;
    const memory_run *kept =
        paje("3 0 S a PMPI_Recv\n7 3 L a 2_1_9_1\n4 3 S a\n"
             "3 2 S b PMPI_Send\n6 2 L b 2_1_9_1 800\n6 2 L b lost 1\n4 2 S b\n");
    const medea_event *receive = event_at(kept, 0, MEDEA_EVENT_RECEIVE, 0);
    assert_int_equal(receive->peer, 1);
    assert_int_equal(receive->bytes, 800);
    assert_int_equal(receive->tag, 9);
    assert_int_equal(event_at(kept, 1, MEDEA_EVENT_SEND, 0)->peer, 0);
    assert_int_equal(repair_count(kept, "half_link"), 1);
}

/* As SimGrid 3.32 writes them: the message follows MPI_Wait's end, and MPI_Sendrecv's keys have the
 * peer's rank where all others have its rank plus one. */
static void simgrid_messages_reach_the_right_calls(void **state)
{
    (void)state;
    const char *path = scratch_file(
        "simgrid.paje",
        test_format(
            "%s3 0 S b PMPI_Irecv\n4 0 S b\n3 0 S b PMPI_Wait\n"
            "3 1 S a PMPI_Send\n6 1 L a 1_2_5_1 4\n4 1 S a\n4 1 S b\n7 1 L b 1_2_5_1\n"
            "3 1 S b PMPI_Recv\n3 3 S a PMPI_Sendrecv\n6 3 L a 1_1_6_2 4\n7 3 L b 1_2_6_3\n"
            "4 3 S b\n3 7 S b PMPI_Send\n6 7 L b 2_1_6_4 4\n4 7 S b\n7 7 L a 1_1_6_2\n4 7 S a\n",
            header));
    const yajl_val waits = medea_json("waits %s", path);
    assert_near(json_number(waits, "summary/messages"), 3, 0);
    assert_near(json_number(json_row(waits, "patterns", "pattern", "late_sender"), "seconds"),
                1 + 2 + 4, 0);
    assert_string_equal(json_lines(waits, "warnings"), "");
}

static void collectives_that_differ_are_not_matched(void **state)
{
    (void)state;
    const memory_run *kept = paje("3 0 S a MPI_Barrier\n4 1 S a\n3 0 S b MPI_Bcast\n4 1 S b\n");
    assert_int_equal(event_count(kept, MEDEA_EVENT_COLLECTIVE), 0);
    assert_int_equal(repair_count(kept, "unknown_communicator"), 1);
}

static void bad_records_are_named_and_a_cut_one_is_dropped(void **state)
{
    (void)state;
    const char *path = scratch_file("bad.paje", test_format("%s3 x S a f\n", header));
    assert_contains(ingest_error(path, NULL), "line 52: 'x' is not a time");
    path = scratch_file("bad.paje", test_format("%s3 1 S a two words\n", header));
    assert_contains(ingest_error(path, NULL), "more than its 4 fields");
    const memory_run *kept = paje("3 0 S a f\n4 1 S a\n3 2 S");
    assert_string_equal(visits_text(kept, 0, 1000000000), "f@0 /1");
    assert_int_equal(repair_count(kept, "cut_off"), 1);
}

/* The counts are those of the files' lines by their first word. */
static void real_traces_load(void **state)
{
    (void)state;
    const memory_run *kept = ingest_run(shared_path("recorded/paje/jacobi64-fast.paje"), NULL);
    assert_well_formed(kept);
    assert_int_equal(location_named(kept, "rank 63"), 63);
    assert_int_equal(totals_of(kept, NULL).visits, 9008);
    assert_int_equal(event_bytes(kept, MEDEA_EVENT_RECEIVE), 2520 * 16384);
    assert_int_equal(event_count(kept, MEDEA_EVENT_COLLECTIVE),
                     totals_of(kept, "MPI_Allreduce").visits);
    static const struct {
        const char *name;
        size_t visits, samples;
    } files[] = {{"batsim-schedule", 4392, 0},
                 {"pajeng-g5k", 0, 7812},
                 {"pajeng-ms", 0, 87 + 306 + 286},
                 {"pajeng-native_sample", 2439 + 659 + 220, 880}};
    for (size_t i = 0; i < MEDEA_COUNT(files); i++) {
        kept = ingest_run(shared_path(test_format("public/paje/%s.trace", files[i].name)), NULL);
        assert_well_formed(kept);
        assert_int_equal(totals_of(kept, NULL).visits, files[i].visits);
        assert_int_equal(event_count(kept, MEDEA_EVENT_COUNTER), files[i].samples);
        assert_int_equal(event_count(kept, MEDEA_EVENT_SEND), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(states_nest_and_each_type_has_its_lane),
        cmocka_unit_test(idle_states_are_not_useful),
        cmocka_unit_test(variables_alone_can_be_queried),
        cmocka_unit_test(a_link_is_a_message_whichever_end_comes_first),
        cmocka_unit_test(simgrid_messages_reach_the_right_calls),
        cmocka_unit_test(collectives_that_differ_are_not_matched),
        cmocka_unit_test(bad_records_are_named_and_a_cut_one_is_dropped),
        cmocka_unit_test(real_traces_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
