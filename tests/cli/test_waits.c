/* waits, patterns and check, as users run them. */
#include "call_builder.h"
#include "shell.h"

/* Rank 1 waits 2 s for 1 MB, then 1 s for 8 bytes. */
static int store_runs(void **state)
{
    (void)state;
    const char *const names[] = {"late", "twin"};
    for (size_t i = 0; i < MEDEA_COUNT(names); i++) {
        test_trace *trace = trace_begin(scratch_path("medea.db"), names[i], 2);
        trace_visit(trace, 0, 0, 2, "work");
        trace_send(trace, 0, 2, 3, 1, 0, 1000000);
        trace_send(trace, 0, 4, 5, 1, 0, 8);
        trace_receive(trace, 1, 0, 3, 0, 0, 1000000);
        trace_receive(trace, 1, 3, 5, 0, 0, 8);
        trace_end(trace);
        trace_destroy(trace);
    }
    return 0;
}

static double seconds_of(yajl_val found, const char *pattern)
{
    return json_number(json_row(found, "patterns", "pattern", pattern), "seconds");
}

static void waits_are_ranked_and_saved(void **state)
{
    (void)state;
    yajl_val found = medea_json("waits late");
    assert_near(json_number(found, "summary/bytes"), 1000008, 0);
    assert_string_equal(json_string(found, "patterns/0/pattern"), "late_sender");
    assert_near(json_number(found, "patterns/0/share"), 0.3, 1e-12);
    assert_string_equal(json_string(found, "callpaths/0/callpath"), "MPI_Recv");
    assert_string_equal(json_string(found, "locations/0/name"), "rank 1");
    assert_string_equal(json_string(found, "worst/0/waits_for"), "rank 0");
    assert_contains(json_lines(found, "findings"), "send earlier");
    assert_contains(
        shell_ok("medea waits late >/dev/null && medea sql \"SELECT pattern, seconds, instances "
                 "FROM waits WHERE run = 'late'\" --csv"),
        "late_sender,3");
    assert_near(
        json_number(medea_json("describe late --from messages --columns bytes"), "columns/0/mean"),
        500004, 0);
}

static void a_pattern_refines_another(void **state)
{
    (void)state;
    scratch_file("large.pattern",
                 "\xef\xbb\xbfname: large\r\nparent: late_sender\r\nadvice: Split\r\n  it.\r\n\r\n"
                 "SELECT location, callpath_id, enter, leave, 99 AS severity\r\n"
                 "FROM messages WHERE bytes > 1000; -- only these\r\n");
    yajl_val found = medea_json("waits late --patterns large.pattern");
    assert_near(seconds_of(found, "large"), 2, 0);
    assert_near(seconds_of(found, "late_sender"), 3, 0);
    assert_near(json_number(found, "summary/waiting"), 3, 0);
    assert_contains(json_lines(found, "findings"), "Split it.");
    assert_contains(shell_ok("medea patterns --patterns large.pattern"), "\n· large ");
}

static void a_copy_of_a_built_in_pattern_finds_the_same(void **state)
{
    (void)state;
    shell_ok("mkdir own && medea patterns late_sender | sed 's/^name: .*/name: copy/' > "
             "own/copy.pattern");
    scratch_file(
        "own/long.pattern",
        "name: long_work\nWITH long AS (SELECT * FROM visits WHERE region = 'work')\n"
        "SELECT location, callpath_id, enter, leave, duration - 0.5 AS severity FROM long");
    yajl_val found = medea_json("waits late --patterns own");
    assert_near(seconds_of(found, "copy"), 3, 0);
    assert_near(json_number(json_row(found, "patterns", "pattern", "copy"), "instances"), 2, 0);
    assert_near(seconds_of(found, "long_work"), 1.5, 0);
}

static void mistakes_name_their_file_and_cause(void **state)
{
    (void)state;
#define CALL "SELECT location, callpath_id, enter, leave, "
    static const char *const cases[][2] = {
        {"", "has no SELECT"},
        {CALL "1 AS severity FROM messages", "no line 'name"},
        {"name: late_sender\nSELECT 1", "taken by a built-in"},
        {"name: x\ncolour: red\nSELECT 1", "line 2"},
        {"name: x\nparent: nobody\nSELECT 1", "nobody"},
        {"name: x\nparent: x\nSELECT 1", "leads back"},
        {"name: x\nDELETE FROM waits", "can only read"},
        {"name: x\nSELECT 1; DROP TABLE waits", "can only read"},
        {"name: x\nWITH a AS (SELECT 1) DELETE FROM waits", "can only read"},
        {"name: x\n" CALL "size AS severity FROM messages", "no such column: size"},
        {"name: x\n" CALL "bytes FROM messages", "no column called severity"},
        {"name: x\n" CALL "region AS severity FROM messages", "must be a number"},
        {"name: x\n" CALL "1 AS severity, 7 AS cause_location FROM messages",
         "cause_location is 7"}};
    for (size_t i = 0; i < MEDEA_COUNT(cases); i++) {
        scratch_file("bad.pattern", cases[i][0]);
        const shell_result refused = shell("medea waits late --patterns bad.pattern");
        assert_int_equal(refused.status, 1);
        assert_contains(refused.err, "bad.pattern");
        assert_contains(refused.err, cases[i][1]);
    }
    assert_refused(1, "absent.pattern", "waits late --patterns absent.pattern");
    assert_refused(1, "no pattern called", "patterns nobody");
    assert_refused(1, "needs a trace", "check %s", scratch_file("table.csv", "a,b\n1,2\n"));
}

static void check_counts_each_fault(void **state)
{
    (void)state;
    assert_contains(json_lines(medea_json("check late"), "findings"), "can be trusted: nothing");
    test_trace *trace = trace_begin(scratch_path("medea.db"), "faulty", 3);
    trace->run->locations[2].state = MEDEA_LOCATION_MISSING;
    medea_run_set(trace->run, &trace->run->metadata, "call_cost_ns", "1e8");
    trace_send(trace, 0, 5, 6, 1, 0, 8);
    trace_send(trace, 0, 6, 7, 2, 0, 8);
    trace_receive(trace, 1, 0, 1, 0, 0, 8);
    trace_receive(trace, 1, 1, 2, 2, 0, 8);
    trace_receive(trace, 1, 2, 3, 2, 0, 8);
    trace_visit(trace, 1, 3, 3, "MPI_Test"); /* a poll costs nothing */
    trace_enter(trace, 1, 3, "MPI_Comm_rank");
    trace_end(trace);
    trace_destroy(trace);
    yajl_val found = medea_json("check faulty");
    const char *const ones[] = {"clock_violations", "unmatched_sends", "unbalanced_visits",
                                "missing_locations"};
    for (size_t i = 0; i < MEDEA_COUNT(ones); i++)
        assert_near(json_number(found, test_format("summary/%s", ones[i])), 1, 0);
    assert_near(json_number(found, "summary/unmatched_receives"), 2, 0);
    assert_near(json_number(found, "summary/remaining_violations"), 0, 0);
    assert_close(json_number(found, "summary/probe_overhead"), 0.6 / 5, 1e-9);
    assert_contains(json_lines(found, "findings"), "rank 2 are missing");
}

static void public_traces_give_the_reference_values(void **state)
{
    (void)state;
    yajl_val all = json_file(shared_path("public/otf2/expected.json"));
    for (size_t i = 0; i < all->u.object.len; i++) {
        yajl_val expected = all->u.object.values[i], waits = json_find(expected, "waits");
        if (!waits)
            continue;
        yajl_val found =
            medea_json("waits '%s/%s'", shared_path("public/otf2"), all->u.object.keys[i]);
        assert_near(json_number(found, "summary/messages"), json_number(expected, "messages"), 0);
        assert_near(json_number(found, "summary/bytes"), json_number(expected, "bytes"), 0);
        for (size_t j = 0; j < waits->u.object.len; j++)
            assert_close(seconds_of(found, waits->u.object.keys[j]),
                         json_number(waits, waits->u.object.keys[j]), 1e-3);
    }
    const char *hybrid = shared_path("public/otf2/motiv-partdiff-run7");
    assert_string_equal(shell_ok("medea waits '%s' --json --threads 1", hybrid),
                        shell_ok("medea waits '%s' --json --threads 3", hybrid));
}

static void eztrace_clocks_are_corrected_and_its_gaps_named(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        double ahead_ms[3];
    } archives[] = {{"melt", {197.03, 197.38, 196.94}},
                    {"half-unbalanced", {82.69, 78.73, 81.20}},
                    {"half-balanced", {70.18, 74.54, 68.82}}};
    for (size_t i = 0; i < MEDEA_COUNT(archives); i++) {
        yajl_val found =
            medea_json("check '%s-%s'", shared_path("recorded/otf2/lammps"), archives[i].name);
        assert_near(json_number(found, "summary/remaining_violations"), 0, 0);
        for (int rank = 1; rank <= 3; rank++)
            assert_near(-1e3 * json_number(found, test_format("locations/%d/clock_offset", rank)),
                        archives[i].ahead_ms[rank - 1], 0.05);
    }
    yajl_val found = medea_json("waits '%s'", shared_path("recorded/otf2/lammps-melt"));
    assert_true(isnan(seconds_of(found, "late_sender")));
    assert_true(seconds_of(found, "wait_at_nxn") > 0);
    assert_contains(json_lines(found, "warnings"), "no known receive");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waits_are_ranked_and_saved),
        cmocka_unit_test(a_pattern_refines_another),
        cmocka_unit_test(a_copy_of_a_built_in_pattern_finds_the_same),
        cmocka_unit_test(mistakes_name_their_file_and_cause),
        cmocka_unit_test(check_counts_each_fault),
        cmocka_unit_test(public_traces_give_the_reference_values),
        cmocka_unit_test(eztrace_clocks_are_corrected_and_its_gaps_named)};
    return cmocka_run_group_tests(tests, store_runs, NULL);
}
