/* Files that release 0.1.0 made, which every later medea must open whole. Never make them anew.
 *
 * The store has a run of each kind, saved results, and a user's own tables and views. answers/ has
 * what that release gave for each SQL name. In the recordings, rank 1 waits 20 ms for a message of
 * rank 0 in each of 8 steps. */
#include "base/memory.h"
#include "shell.h"

static int unpack(void **state)
{
    (void)state;
    shell_ok("tar -xJf '%s' --strip-components=1", project_path("tests/data/release-0.1.0.tar.xz"));
    return 0;
}

static void every_sql_name_has_the_rows_that_it_had(void **state)
{
    (void)state;
    assert_string_equal(
        shell_ok("for file in answers/*.csv; do "
                 "columns=$(head -1 $file | sed 's/[^,]*/\"&\"/g'); "
                 "medea sql --csv \"SELECT $columns FROM $(basename $file .csv)\" | sort > now; "
                 "sort $file | diff - now | head -3; done; ls answers | wc -l"),
        "24\n");
}

static void assert_waits_for_rank_0(const char *run)
{
    yajl_val waits = medea_json("waits %s", run);
    assert_near(json_number(waits, "summary/messages"), 8, 0);
    assert_close(json_number(json_row(waits, "patterns", "pattern", "late_sender"), "seconds"),
                 0.176117, 1e-3);
}

static void its_runs_can_be_analysed_and_removed(void **state)
{
    (void)state;
    assert_waits_for_rank_0("trace");
    shell_ok("for run in trace profile hybrid gpu-annotation log restart; do "
             "medea report $run -o report || exit; done");
    assert_near(json_number(medea_json("scaling 'two-regimes/*' --at p=20"), "predictions/0/value"),
                500, 1e-6);
    shell_ok("cp medea.db emptied.db && medea remove --db emptied.db '*'");
    assert_string_equal(
        shell_ok("sqlite3 emptied.db 'PRAGMA integrity_check; SELECT note FROM notes'"),
        "ok\nfirst try\n");
}

static void its_recordings_are_read(void **state)
{
    (void)state;
    assert_waits_for_rank_0("./trace");
    assert_near(json_number(medea_json("dynamics ./profile"), "summary/iterations"), 8, 0);
    if (shell("test -x '%s'", build_path("record/medea-record")).status != 0)
        skip();
    assert_waits_for_rank_0("./unfinished");
}

static void its_models_are_read(void **state)
{
    (void)state;
    shell_ok("medea synth jobs-model.json --rows 50 -o drawn.swf && "
             "medea synth table-model.json --rows 50 -o drawn.csv");
    assert_near(json_number(medea_json("describe drawn.swf --columns run_time"), "columns/0/n"), 50,
                0);
    assert_near(json_number(medea_json("describe drawn.csv"), "columns/0/n"), 50, 0);
    assert_close(json_number(medea_json("predict application.json --at n=1000"), "summary/seconds"),
                 0.6794776201131402, 1e-9);
    assert_true(json_number(medea_json("whatif trace --machine machine.json"), "summary/seconds") >
                0.16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_sql_name_has_the_rows_that_it_had),
                                       cmocka_unit_test(its_runs_can_be_analysed_and_removed),
                                       cmocka_unit_test(its_recordings_are_read),
                                       cmocka_unit_test(its_models_are_read)};
    return cmocka_run_group_tests(tests, unpack, NULL);
}
