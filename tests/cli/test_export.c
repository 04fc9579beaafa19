#include "base/memory.h"
#include "shell.h"

static void assert_same_output(const char *command, const char *original, const char *copy)
{
    const char *expected = shell_ok("medea %s %s --csv --quiet", command, original);
    assert_non_null(strchr(expected, '\n'));
    assert_string_equal(shell_ok("medea %s %s --csv --quiet", command, copy), expected);
}

static void assert_trace_returns(const char *path)
{
    static const char *const commands[] = {
        "sql 'SELECT location, callpath, metric, inclusive FROM profile ORDER BY 1, 2, 3, 4'",
        "sql 'SELECT location, region, enter, leave FROM visits'",
        "sql 'SELECT sender, receiver, tag, bytes, send_enter, receive_leave FROM messages'",
        "sql 'SELECT location, operation, instance, enter FROM collectives'",
        "sql 'SELECT name, host FROM locations'"};
    shell_ok("medea export %s -o copy.json.gz", path);
    for (size_t i = 0; i < MEDEA_COUNT(commands); i++)
        assert_same_output(commands[i], path, "copy.json.gz");
}

static void a_trace_returns_with_the_same_values(void **state)
{
    (void)state;
    const char *const names[] = {"two-metrics", "overlap.json", "subcomm", "paraver/hybrid.prv"};
    for (size_t i = 0; i < MEDEA_COUNT(names); i++)
        assert_trace_returns(project_path(test_format("tests/data/%s", names[i])));
    assert_same_output("waits", project_path("tests/data/paraver/hybrid.prv"), "copy.json.gz");
}

static void a_real_trace_returns_with_the_same_waits(void **state)
{
    (void)state;
    const char *path = shared_path("public/otf2/casita-mpi-ls-barr");
    assert_trace_returns(path);
    assert_same_output("waits", path, "copy.json.gz");
}

static void a_timeline_has_arrows_and_marks(void **state)
{
    (void)state;
    yajl_val result = medea_json("export %s -o t.json", project_path("tests/data/exchange.trf"));
    assert_near(json_number(result, "summary/messages"), 2, 0);
    yajl_val file = json_file(scratch_path("t.json"));
    yajl_val wait = json_row(file, "traceEvents", "name", "late_sender");
    assert_near(json_number(wait, "ts"), 200, 0);
    assert_near(json_number(wait, "dur"), 200, 0);
    yajl_val start = json_row(file, "traceEvents", "ph", "s"),
             end = json_row(file, "traceEvents", "ph", "f");
    assert_near(json_number(start, "id"), json_number(end, "id"), 0);
    assert_near(json_number(start, "ts"), 600, 0);
    assert_near(json_number(end, "ts"), 619.999, 1e-9);
}

static void tables_return_with_the_same_values(void **state)
{
    (void)state;
    const char *query =
        "\"SELECT 0.1 + 0.2 AS x, 9007199254740993 AS n, '=a,' || char(34, 10, 233) AS t "
        "UNION ALL SELECT NULL, -1, 'b' UNION ALL SELECT 1e-300, NULL, NULL\"";
    shell_ok("medea export %s -o t.csv && medea export %s -o t.json", query, query);
    assert_same_output("export", query, "t.csv");
    assert_same_output("export", query, "t.json");
    shell_ok("medea export t.csv --json > result.json");
    assert_same_output("export", query, "result.json");
    assert_string_equal(shell_ok("medea export t.csv --to json --columns n --where 'n < 0'"),
                        "[{\"n\":-1}]\n");
}

static void a_json_table_names_its_faults(void **state)
{
    (void)state;
    scratch_file("cut.json", "[{\"a\":1},\n{\"b\":true,\"a\":2},\n{\"a\":3");
    const shell_result cut = shell("medea export cut.json");
    assert_string_equal(cut.out, "a,b\n1,\n2,1\n");
    assert_contains(cut.err, "cut off in line 3");
    scratch_file("bad.json", "[{\"a\":1},\n7]");
    assert_refused(1, "line 2: a row is not an object", "export bad.json");
}

static void stacks_return_with_the_same_values(void **state)
{
    (void)state;
    const char *path = project_path("tests/data/exchange.trf");
    assert_contains(shell_ok("medea export %s --to folded", path),
                    "\nApplication;MPI_Wait 80000\n");
    shell_ok("medea export %s -o t.folded", path);
    assert_same_output("sql 'SELECT callpath, round(sum(inclusive), 9) FROM profile "
                       "WHERE metric = char(116, 105, 109, 101) GROUP BY 1'",
                       path, "t.folded");
    scratch_file("odd.json", "[{\"ph\":\"X\",\"name\":\"#a;b\\n\",\"ts\":0,\"dur\":1}]");
    assert_contains(shell_ok("medea export odd.json --to folded"), "\n_a:b  1000\n");
}

static void a_failure_leaves_the_old_file(void **state)
{
    (void)state;
    const char *old = scratch_file("old.csv", "a\n1\n");
    assert_refused(
        1, "overflow",
        "export 'SELECT abs(column1) FROM (VALUES (1), (-9223372036854775808))' -o old.csv");
    assert_refused(2, "an input", "export old.csv -o ./old.csv");
    assert_refused(1, "only a trace", "export old.csv --to chrome -o new.json");
    assert_refused(2, "--to", "export old.csv -o new.txt");
    assert_refused(1, "No space", "export old.csv --to csv -o /dev/full");
    assert_string_equal(read_file(old, NULL), "a\n1\n");
    assert_string_equal(shell("ls *.part new.*").out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_returns_with_the_same_values),
        cmocka_unit_test(a_real_trace_returns_with_the_same_waits),
        cmocka_unit_test(a_timeline_has_arrows_and_marks),
        cmocka_unit_test(tables_return_with_the_same_values),
        cmocka_unit_test(a_json_table_names_its_faults),
        cmocka_unit_test(stacks_return_with_the_same_values),
        cmocka_unit_test(a_failure_leaves_the_old_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
