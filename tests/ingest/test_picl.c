#include "shell.h"
#include "trace_totals.h"

static const memory_run *picl(const char *text)
{
    return ingest_run(scratch_file("made.trf", text), NULL);
}

static void calls_give_the_waits_they_were_built_with(void **state)
{
    (void)state;
    yajl_val waits = medea_json("waits %s", project_path("tests/data/exchange.trf"));
    assert_near(json_number(waits, "summary/bytes"), 864, 0);
    assert_close(json_number(json_row(waits, "patterns", "pattern", "late_sender"), "seconds"),
                 250e-6, 1e-12);
    assert_close(json_number(json_row(waits, "patterns", "pattern", "late_broadcast"), "seconds"),
                 30e-6, 1e-12);
    assert_string_equal(json_lines(waits, "warnings"), "");
}

static void labels_name_the_users_events(void **state)
{
    (void)state;
    const memory_run *kept = ingest_run(project_path("tests/data/exchange.trf"), NULL);
    assert_well_formed(kept);
    assert_int_equal(totals_of(kept, "solve").inclusive_ns, 300000);
    assert_string_equal(visits_text(picl("-3 4 -1 0 0 0\n-4 4 2 0 0 0"), 0, 1000000000),
                        "event 4@-1 /2");
}

static void calls_that_overlap_make_one_visit(void **state)
{
    (void)state;
    const memory_run *kept = picl("-3 -61 1 0 0 1 2 0\n-3 -61 1 0 0 1 2 1\n"
                                  "-4 -61 3 0 0 3 2 8 1 5\n-4 -61 3 0 0 3 2 16 1 5\n");
    assert_string_equal(visits_text(kept, 0, 1000000000), "MPI_Wait@1 /3");
    assert_int_equal(event_bytes(kept, MEDEA_EVENT_RECEIVE), 24);
    assert_int_equal(event_at(kept, 0, MEDEA_EVENT_RECEIVE, 0)->peer, 1);
    assert_contains(repair_of(kept, "missing_location")->message, "rank 5");
}

static void faults_are_named_by_their_line(void **state)
{
    (void)state;
    const char *start = "-3 -901 0 0 0 0\n-3 -21 1 0 0 3 2 800";
    assert_contains(repair_of(picl(start), "cut_off")->message, "line 2");
    assert_contains(ingest_error(scratch_file("bad.trf", test_format("%s\n", start)), NULL),
                    "line 2: the record announces 3 data fields and has 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_give_the_waits_they_were_built_with),
        cmocka_unit_test(labels_name_the_users_events),
        cmocka_unit_test(calls_that_overlap_make_one_visit),
        cmocka_unit_test(faults_are_named_by_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
