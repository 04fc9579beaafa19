/* What -o never replaces, and that a report is replaced whole or not at all. */
#include "base/memory.h"
#include "shell.h"

static int prepare(void **state)
{
    (void)state;
    shell_ok("seq 40 | sed 's/.*/&,1&/; 1i a,b' > t.csv && medea model t.csv -o model.json && "
             "mkdir kept && cd kept && tar -xJf '%s' && medea import ../t.csv --db store.db && "
             "sqlite3 other.svg 'CREATE TABLE t (x)' && gzip -k store.db && "
             "echo x > store.db-wal && ln -s kept/store.db ../link.csv && mkdir tables && "
             "cp ../t.csv tables/a.csv && echo 'main;f 3' > tables/b.folded && cp -r . ../before",
             project_path("tests/data/recording-v1.tar.xz"));
    return 0;
}

static void no_command_replaces_a_database_or_a_recording(void **state)
{
    (void)state;
    static const char *const commands[] = {"export t.csv --to csv", "plot t.csv",
                                           "model t.csv",           "synth model.json --rows 5",
                                           "predict model.json",    "calibrate"};
    static const char *const kept[][2] = {
        {"kept/store.db", "SQLite"},
        {"kept/other.svg", "SQLite"},
        {"kept/store.db.gz", "SQLite"},
        {"kept/store.db-wal", "SQLite"},
        {"link.csv", "SQLite"},
        {"kept/finished/traces.otf2", "recording"},
        {"kept/finished/traces.def", "recording"},
        {"kept/finished/traces/1.evt", "recording"},
        {"kept/unfinished/raw/run", "recording"},
        {"kept/unfinished/raw/process-dr8SQz/notes", "recording"}};
    for (size_t i = 0; i < MEDEA_COUNT(kept); i++)
        for (size_t j = 0; j < (i ? 1 : MEDEA_COUNT(commands)); j++)
            assert_refused(2, kept[i][1], "%s -o %s", commands[j], kept[i][0]);
    shell_ok("diff -r --no-dereference kept before");
}

static void no_command_replaces_its_input(void **state)
{
    (void)state;
    static const char *const lines[] = {
        "export kept/tables/a.csv -o kept/./tables/a.csv",
        "export - -o kept/tables/a.csv < kept/tables/a.csv",
        "export 'kept/tables/*.csv' -o kept/tables/a.csv",
        "export kept/tables -o kept/tables/a.csv",
        "export kept/tables -o kept/tables/b.folded",
        "export t.csv --rules kept/tables/a.csv -o kept/tables/a.csv"};
    for (size_t i = 0; i < MEDEA_COUNT(lines); i++)
        assert_refused(2, "an input of this command", "%s", lines[i]);
    shell_ok("diff -r --no-dereference kept before");
}

static void an_earlier_output_is_replaced(void **state)
{
    (void)state;
    shell_ok(
        "cp -r kept/finished run && for i in 1 2; do medea export run -o run/visits.csv && "
        "medea export t.csv -o t.json && medea export t.csv -o /dev/null --to csv || exit; done");
}

static void a_report_that_fails_leaves_the_earlier_one(void **state)
{
    (void)state;
    shell_ok("medea plot t.csv --x a --report report && cp -r report earlier");
    /* The limit lets the figure's files through, and stops the page. */
    const shell_result failed = shell("mkdir bin; ln -s /bin/true bin/gnuplot; trap '' XFSZ; "
                                      "PATH=$PWD/bin:$PATH prlimit --fsize=4000 "
                                      "medea plot t.csv --x b --report report");
    assert_int_equal(failed.status, 1);
    assert_contains(failed.err, "index.html");
    shell_ok("diff -r report earlier");

    shell_ok("medea analyze t.csv -o whole && echo mine > whole/index.html && cp -r whole first");
    assert_refused(1, "is not a report", "analyze kept/tables/b.folded --run t -o whole");
    shell_ok("diff -r whole first");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_command_replaces_a_database_or_a_recording),
        cmocka_unit_test(no_command_replaces_its_input),
        cmocka_unit_test(an_earlier_output_is_replaced),
        cmocka_unit_test(a_report_that_fails_leaves_the_earlier_one)};
    return cmocka_run_group_tests(tests, prepare, NULL);
}
