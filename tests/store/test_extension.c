/* The loadable extension, in the sqlite3 shell. */
#include "base/memory.h"
#include "shell.h"

static shell_result in_sqlite(const char *store, const char *sql)
{
    scratch_file("script.sql", test_format(".load '%s'\n%s\n", build_path("libmedea_sqlite"), sql));
    return shell("sqlite3 -bail -csv -header %s < script.sql", store);
}

static int make_store(void **state)
{
    (void)state;
    shell_ok("medea import '%s'", project_path("tests/data/subcomm"));
    return 0;
}

static void the_shell_gives_what_medea_gives(void **state)
{
    (void)state;
    static const char *const queries[] = {
        "SELECT run, location, callpath, printf('%.9f', exclusive) AS own FROM visits",
        "SELECT sender, receiver, tag, bytes FROM messages",
        "SELECT count(*) AS n FROM visits JOIN locations USING (run, location) WHERE host = 'n0'",
        "SELECT printf('%.9f', median(duration) + stddev(duration) + percentile(enter, 9)) AS x "
        "FROM visits"};
    for (size_t i = 0; i < MEDEA_COUNT(queries); i++) {
        const shell_result done = in_sqlite("-readonly medea.db", test_format("%s;", queries[i]));
        assert_string_equal(done.err, ""); /* it also closes cleanly */
        assert_true(strlen(done.out) > 3);
        assert_string_equal(done.out, shell_ok("medea sql --csv \"%s\"", queries[i]));
    }
}

static void it_can_be_loaded_twice(void **state)
{
    (void)state;
    const shell_result done = in_sqlite(
        "medea.db", test_format("SELECT load_extension('%s'); SELECT bytes FROM messages;",
                                build_path("libmedea_sqlite")));
    assert_string_equal(done.err, "");
    assert_contains(done.out, "64");
}

static void r_loads_it_beside_a_median_of_its_own(void **state)
{
    (void)state;
    scratch_file(
        "load.R",
        test_format("store <- DBI::dbConnect(RSQLite::SQLite(), 'medea.db')\n"
                    "invisible(DBI::dbGetQuery(store, \"SELECT load_extension('%s')\"))\n"
                    "cat(DBI::dbGetQuery(store, 'SELECT sum(bytes) AS n FROM messages')$n)\n",
                    build_path("libmedea_sqlite")));
    if (shell("test -d /usr/lib/R/site-library/RSQLite").status != 0)
        skip();
    assert_near(strtod(shell_ok("Rscript load.R"), NULL),
                json_number(medea_json("waits subcomm"), "summary/bytes"), 0);
}

static void errors_name_their_cause(void **state)
{
    (void)state;
    assert_contains(in_sqlite(":memory:", "").err, "not a medea store");
    shell_ok("cp medea.db damaged.db");
    assert_contains(
        in_sqlite("damaged.db", "UPDATE medea_blobs SET data = x'00'; SELECT * FROM visits;").err,
        "is damaged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shell_gives_what_medea_gives),
        cmocka_unit_test(it_can_be_loaded_twice),
        cmocka_unit_test(r_loads_it_beside_a_median_of_its_own),
        cmocka_unit_test(errors_name_their_cause),
    };
    return cmocka_run_group_tests(tests, make_store, NULL);
}
