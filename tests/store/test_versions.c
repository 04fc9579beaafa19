/* Files of format version 1, which every later medea must open. Never make them anew. */
#include "base/memory.h"
#include "shell.h"

static int unpack(void **state)
{
    (void)state;
    shell_ok("xz -dc '%s' > medea.db && tar -xJf '%s'", project_path("tests/data/store-v1.db.xz"),
             project_path("tests/data/recording-v1.tar.xz"));
    return 0;
}

static double number(const char *query)
{
    return json_number(medea_json("sql \"SELECT (SELECT %s) AS x\"", query), "rows/0/x");
}

/* Two ranks pass 20 messages of 4 bytes each way. */
static void assert_is_the_ring(const char *run)
{
    yajl_val waits = medea_json("waits %s", run);
    assert_near(json_number(waits, "summary/messages"), 40, 0);
    assert_near(json_number(waits, "summary/bytes"), 160, 0);
    assert_near(json_number(json_row(medea_json("profile %s", run), "regions", "region",
                                     "MPI_Sendrecv_replace"),
                            "visits"),
                40, 0);
}

static void a_store_keeps_every_kind_of_data(void **state)
{
    (void)state;
    static const struct {
        const char *query;
        double value;
    } facts[] = {
        {"count(*) FROM runs", 7},
        {"count(*) FROM visits WHERE run = 'lammps'", 15932}, /* as otf2-print counts */
        {"sum(duration) FROM visits WHERE run = 'lammps'", 7.872053292},
        {"clock_offset FROM locations WHERE run = 'lammps' AND location = 1", -0.082685626},
        {"count(*) FROM counter_readings", 4},
        {"sum(exclusive) FROM profile WHERE run = 'stacks'", 40},
        {"sum(run_time) FROM jobs", 150.5},
        {"sum(value) FROM samples", 502},
        {"count(*) FROM plain", 4},
        {"answer FROM saved", 42},
        {"number FROM run_parameters WHERE name = 'size'", 2},
        {"parallel FROM efficiency", 0.010968642157},
        {"sum(seconds) FROM waits WHERE additive AND loss = 'waiting'", 0.003780731}};
    for (size_t i = 0; i < MEDEA_COUNT(facts); i++)
        assert_close(number(facts[i].query), facts[i].value, 1e-9);
    assert_is_the_ring("ring");
    shell_ok("medea import finished && medea compare ring finished && medea remove lammps");
    assert_near(number("count(*) FROM runs"), 7, 0);
}

static void a_read_only_store_opens_and_stays_as_it_is(void **state)
{
    (void)state;
    /* Permissions do not bind root, but a write version that SQLite does not know does. */
    shell_ok("mkdir copies && xz -dc '%s' > old.db && printf '\\3' | dd of=old.db bs=1 seek=18 "
             "conv=notrunc && chmod a-w old.db && cp old.db before.db",
             project_path("tests/data/store-v1.db.xz"));
    assert_string_equal(shell_ok("TMPDIR=copies medea sql --db old.db --csv "
                                 "'SELECT sum(run_time) AS run, count(gpus) AS gpus FROM jobs'"),
                        "run,gpus\n150.5,0\n");
    assert_is_the_ring("ring --db old.db");
    assert_refused(1, "cannot change old.db", "remove ring --db old.db");
    shell_ok("cmp old.db before.db && rmdir copies");
}

static void a_newer_store_is_refused(void **state)
{
    (void)state;
    shell_ok("cp medea.db newer.db && sqlite3 newer.db 'PRAGMA user_version = 1000'");
    assert_refused(1, "newer medea", "runs --db newer.db");
}

static void a_recording_is_read_even_if_it_was_never_finished(void **state)
{
    (void)state;
    assert_is_the_ring("./finished");
    if (shell("test -x '%s'", build_path("record/medea-record")).status != 0)
        skip();
    assert_is_the_ring("./unfinished");
}

static void a_model_gives_jobs(void **state)
{
    (void)state;
    shell_ok("medea synth '%s' --rows 50 -o drawn.swf", project_path("tests/data/model-v1.json"));
    assert_near(json_number(medea_json("describe drawn.swf --columns run_time"), "columns/0/n"), 50,
                0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_store_keeps_every_kind_of_data),
        cmocka_unit_test(a_read_only_store_opens_and_stays_as_it_is),
        cmocka_unit_test(a_newer_store_is_refused),
        cmocka_unit_test(a_recording_is_read_even_if_it_was_never_finished),
        cmocka_unit_test(a_model_gives_jobs)};
    return cmocka_run_group_tests(tests, unpack, NULL);
}
