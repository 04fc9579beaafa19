/* Scripts, and the REPL on a pseudo-terminal. */
#include "base/text.h"
#include "shell.h"
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 60000 };

static void a_script_goes_on_after_an_error_and_ends_with_1(void **state)
{
    (void)state;
    scratch_file("my data.csv", "x\n1\n2\n6\n");
    scratch_file(
        "lines",
        "# a comment\r\nimport 'my data.csv' \\\n --run d\nnonsense\n"
        "SELECT median(x) AS m, ';' AS s -- why; not\n  FROM d\nsql SELECT max(x) AS top FROM d\n"
        "select 'a\n\nb' as t;\nquit\nruns --nope\n");
    const shell_result piped = shell("medea --db piped.db --csv <lines");
    assert_int_equal(piped.status, 1);
    assert_contains(piped.err, "line 4: unknown command 'nonsense'");
    assert_null(strstr(piped.err, "nope"));
    assert_contains(piped.out, "m,s\n2,\";\"\ntop\n6\nt\n\"a\n\nb\"\n");
    const shell_result named = shell("medea script lines --db named.db --csv");
    assert_int_equal(named.status, 1);
    assert_contains(named.err, "lines: line 4:");
    assert_string_equal(named.out, piped.out);
    assert_contains(shell_ok("echo 'select 42' | medea"), "42");
}

static void the_habits_of_sqlite3_work(void **state)
{
    (void)state;
    scratch_file("sizes.csv", "size,my name\n1,a\n5,b\n");
    scratch_file("more.sql", "select count(*) as n from t;\n");
    scratch_file("habits",
                 ".open habits.db\n.import --csv sizes.csv t\n.databases\n.tables vis%\n"
                 ".sch t\n.headers on\n.mode csv\n.once out.csv\nselect max(size) as most from t;\n"
                 ".read more.sql\n.mode json\n.output out.json\nselect 7 as x\n.output\n"
                 ".mode column\n.quit\nnonsense\n");
    assert_contains(shell_ok("medea <habits"), "main: habits.db\nvisits\nCREATE TABLE t (\n");
    assert_contains(shell_ok("echo .schema t | medea --db habits.db"),
                    "  size INTEGER,\n  \"my name\" TEXT\n);\n");
    assert_contains(shell_ok("echo .schema | medea --db habits.db"),
                    "CREATE TABLE messages (\n  run");
    assert_string_equal(
        shell_ok("printf '.mode csv\\n.read more.sql' | medea --db habits.db --json"), "n\n2\n");
    assert_string_equal(read_file(scratch_path("out.csv"), NULL), "most\n5\n");
    assert_contains(read_file(scratch_path("out.json"), NULL), "\"x\":7");

    scratch_file("slips", ".once habits.db\n.once sizes.csv\ndescribe sizes.csv\n.once "
                          "out.csv\nselect nothing from t;\n.dump\n");
    const shell_result slips = shell("medea --db habits.db <slips");
    assert_int_equal(slips.status, 1);
    assert_contains(slips.err, "line 1: ");
    assert_contains(slips.err, "line 3: the output would replace an input");
    assert_contains(slips.err, "line 6: medea has no .dump");
    assert_string_equal(shell_ok("cat sizes.csv out.csv"), "size,my name\n1,a\n5,b\nmost\n5\n");
}

/* Types `keys`, and reads until `awaited` appears. */
static void type(int terminal, const char *keys, const char *awaited)
{
    medea_text seen = {0};
    assert_int_equal(write(terminal, keys, strlen(keys)), strlen(keys));
    while (!strstr(medea_text_string(&seen), awaited)) {
        char bytes[512];
        const bool is_ready = poll(&(struct pollfd){terminal, POLLIN, 0}, 1, PATIENCE_MS) > 0;
        const ssize_t count = is_ready ? read(terminal, bytes, sizeof bytes) : 0;
        if (count <= 0)
            fail_now("after '%s', expected '%s' in: %s", keys, awaited, medea_text_string(&seen));
        medea_text_add_bytes(&seen, bytes, (size_t)count);
    }
    medea_text_release(&seen);
}

static void the_repl_completes_remembers_and_survives_ctrl_c(void **state)
{
    (void)state;
    scratch_file("latencies.csv", "microseconds\n10\n20\n60\n");
    shell_ok("medea import latencies.csv && rm latencies.csv");
    const char *program = build_path("medea"), *folder = scratch_path("");
    int terminal;
    const pid_t child = forkpty(&terminal, NULL, NULL, &(struct winsize){40, 160, 0, 0});
    if (child == 0) {
        signal(SIGINT, SIG_DFL);
        if (chdir(folder) == 0)
            execle(program, "medea", NULL,
                   (const char *[]){test_format("HOME=%s", folder), "TERM=dumb", NULL});
        _exit(127);
    }
    type(terminal, "", "medea> ");
    type(terminal, "desc\tlat\t--col\tmicro\t", "microseconds");
    type(terminal, " --csv --table columns\n", "\nmedea> ");
    type(terminal, "select sum(microseconds) * 7\n", "...> ");
    type(terminal, "from latencies;\n", "630\r\nmedea> ");
    type(terminal,
         "with recursive n as (select 1 union all select 1 from n) select count(*) from n;\n",
         "n;\r\n");
    usleep(200000);
    type(terminal, "\003", "medea> ");
    type(terminal, ".sch\tlat\t\n", "microseconds INTEGER\r\n);\r\nmedea> ");
    type(terminal, ".once typed.txt\n", "\nmedea> ");
    type(terminal, "select 'kept';\n", "\nmedea> ");
    assert_null(strstr(read_file(scratch_path("typed.txt"), NULL), "medea>"));
    type(terminal, "select 6 * 7;\n", "42\r\nmedea> ");
    type(terminal, "\020\n", "42\r\nmedea> ");
    assert_int_equal(write(terminal, "quit\n", 5), 5);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    close(terminal);
    assert_contains(read_file(scratch_path(".medea_history"), NULL),
                    "describe\\040latencies\\040--columns\\040microseconds");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_script_goes_on_after_an_error_and_ends_with_1),
        cmocka_unit_test(the_habits_of_sqlite3_work),
        cmocka_unit_test(the_repl_completes_remembers_and_survives_ctrl_c),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
