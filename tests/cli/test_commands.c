/* What all commands share: options, exit statuses, the three outputs, and SOURCEs. */
#include "shell.h"
#include <unistd.h>

static const char *const times = "name,seconds,bytes\nread,1.5,10\nsolve,0.1,\nwrite,4,30\n";

static void wrong_usage_ends_with_2_and_offers_a_fix(void **state)
{
    (void)state;
    assert_refused(2, "did you mean cluster?", "clustr x");
    assert_refused(2, "did you mean --columns?", "describe x --colums a");
    assert_refused(2, "describe needs SOURCE", "describe");
    assert_refused(2, "--threads must be from 1", "runs --threads 0");
    assert_refused(2, "--seed takes a whole number", "runs --seed 1.5");
    assert_refused(2, "needs --output DIR", "analyze x");
    assert_refused(2, "--json or --csv", "runs --json --csv");
    assert_refused(2, "--param takes NAME=VALUE", "import x --param size");
    assert_refused(1, "nowhere.csv: no such file", "describe nowhere.csv");
}

static void every_command_has_help(void **state)
{
    (void)state;
    const char *names =
        shell_ok("medea --help | sed -n '/^Reports/,/^Options/s/^  \\([a-z-]*\\) .*/\\1/p'");
    assert_contains(names, "analyze\n");
    shell_ok("for name in $(echo '%s'); do medea $name --help | grep -q \"^medea $name\" || exit "
             "1; done",
             names);
}

static void a_file_is_analysed_without_a_store(void **state)
{
    (void)state;
    scratch_file("times.csv", times);
    yajl_val json = medea_json("describe times.csv --where \"name != 'solve'\" --columns seconds");
    assert_near(json_number(json, "columns/0/mean"), 2.75, 0);
    assert_near(json_number(json_parse(shell_ok("gzip -c times.csv | medea describe - --json")),
                            "columns/1/missing"),
                1, 0);
    assert_refused(1, "no such column: nope", "describe times.csv --where 'nope > 1'");
    assert_refused(1, "no rows that meet", "describe times.csv --where 'seconds > 9'");
    assert_int_not_equal(access(scratch_path("medea.db"), F_OK), 0);
}

static void a_file_a_table_and_a_query_are_the_same_source(void **state)
{
    (void)state;
    scratch_file("times.csv", times);
    shell_ok("MEDEA_DB=sources.db medea import times.csv --param size=3");
    const char *from_file = shell_ok("medea describe times.csv --csv");
    assert_string_equal(shell_ok("medea describe times --db sources.db --csv"), from_file);
    assert_string_equal(shell_ok("medea --db=sources.db describe 'select * from times;' --csv"),
                        from_file);
    assert_string_equal(json_string(medea_json("runs --db sources.db"), "runs/0/parameters"),
                        "size=3");
}

static void an_import_is_whole_or_not_at_all(void **state)
{
    (void)state;
    scratch_file("times.csv", times);
    scratch_file("other.csv", times);
    scratch_file("empty.csv", "");
    assert_refused(1, "empty.csv", "import times.csv empty.csv --db whole.db");
    assert_int_not_equal(access(scratch_path("whole.db"), F_OK), 0);
    shell_ok("medea import times.csv --db whole.db && cp whole.db before.db");
    assert_refused(1, "already has a run called 'times'",
                   "import other.csv times.csv --db whole.db");
    shell_ok("cmp whole.db before.db");
    shell_ok("medea import other.csv times.csv --replace --db whole.db");
    assert_refused(1, "nothing", "remove times nothing --db whole.db");
    assert_int_equal(json_length(medea_json("runs --db whole.db"), "runs"), 2);
    assert_int_equal(json_length(medea_json("remove '*' --db whole.db"), "removed"), 2);
}

static void a_saved_table_can_be_joined_and_replaced(void **state)
{
    (void)state;
    scratch_file("times.csv", times);
    shell_ok("medea describe times.csv --save kept --db saved.db");
    shell_ok("medea sql 'select name, max from kept' --save kept --db saved.db");
    assert_string_equal(shell_ok("medea sql 'select * from kept' --csv --db saved.db"),
                        "name,max\nseconds,4\nbytes,30\n");
    assert_refused(2, "it has", "describe times.csv --table nope");
}

static void numbers_round_trip_and_missing_is_null(void **state)
{
    (void)state;
    yajl_val json =
        medea_json("sql 'select 0.1 + 0.2 as x, null as y, 9e999 as z, 9007199254740993 as x'");
    assert_near(json_number(json, "rows/0/x"), 0.1 + 0.2, 0);
    assert_true(isnan(json_number(json, "rows/0/y")) && isnan(json_number(json, "rows/0/z")));
    assert_string_equal(json_find(json, "rows/0/x:2")->u.number.r, "9007199254740993");
    assert_int_equal(json_length(json, "summary") + json_length(json, "findings"), 0);
}

static void text_stays_text_in_every_output(void **state)
{
    (void)state;
    const char *query = "sql \"select '=1+1' a, 'x' || char(27) || '[2J' b, cast(x'ff' as text) c, "
                        "'p,' || char(34) d\"";
    assert_string_equal(shell_ok("medea %s --csv", query),
                        "a,b,c,d\n'=1+1,x\033[2J,\xff,\"p,\"\"\"\n");
    assert_contains(shell_ok("medea %s", query), "x\\x1b[2J  \\xff");
    assert_string_equal(json_string(medea_json("%s", query), "rows/0/c"), "\xEF\xBF\xBD");
}

static void output_that_cannot_be_written_is_a_failure(void **state)
{
    (void)state;
    assert_refused(1, "No space left", "sql 'select 1' >/dev/full");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_usage_ends_with_2_and_offers_a_fix),
        cmocka_unit_test(every_command_has_help),
        cmocka_unit_test(a_file_is_analysed_without_a_store),
        cmocka_unit_test(a_file_a_table_and_a_query_are_the_same_source),
        cmocka_unit_test(an_import_is_whole_or_not_at_all),
        cmocka_unit_test(a_saved_table_can_be_joined_and_replaced),
        cmocka_unit_test(numbers_round_trip_and_missing_is_null),
        cmocka_unit_test(text_stays_text_in_every_output),
        cmocka_unit_test(output_that_cannot_be_written_is_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
