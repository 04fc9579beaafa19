/* medea-mpi against medea: the same output and the same store. Starting MPI takes long, so each
 * test gives it a script. */
#include "base/text.h"
#include "call_builder.h"
#include "random_program.h"
#include "shell.h"

#ifndef MPIEXEC
#define MPIEXEC ""
#endif

static const char *launcher(void)
{
    if (!*MPIEXEC)
        skip();
    return "export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 "
           "OMPI_MCA_btl=self,vader OMPI_MCA_odls_base_sigkill_timeout=0 "
           "OMPI_MCA_rmaps_base_oversubscribe=1 "
           "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe "
           "ASAN_OPTIONS=detect_leaks=0; " MPIEXEC;
}

static const char *contents(const char *folder)
{
    return shell_ok("sqlite3 %s/medea.db .dump | sort | cksum", folder);
}

/* Both start from a copy of the store, if there is one. Returns what rank 0 says that it did alone.
 */
static const char *assert_same(int ranks, const char *script)
{
    scratch_file("script", script);
    shell_ok("rm -rf one many && mkdir one many && if [ -f medea.db ]; then cp medea.db one && mv "
             "medea.db many; fi");
    shell_ok("cd many && %s -n %d medea-mpi script ../script >out 2>err || { cat err >&2; false; }",
             launcher(), ranks);
    shell_ok("cd one && medea script ../script >out 2>err");
    shell_ok("test -s one/out && diff one/out many/out | cut -c 1-300 >&2 && cmp one/out many/out");
    shell_ok("grep -v 'worked alone' many/err | diff one/err - >&2");
    if (shell("test -f one/medea.db").status == 0)
        assert_string_equal(contents("one"), contents("many"));
    return shell("grep 'worked alone' many/err").out;
}

/* Between them, these patterns show every column that depends on another location. */
static void write_patterns(void)
{
    static const char *const queries[] = {
        "location, (sender + poster + send_enter + 2 * send_leave + post_enter + latency + bytes % "
        "7) / 1e5 AS severity FROM messages",
        "receiver AS location, (1 + ifnull(post_enter + 2 * receive_enter + receive_leave, 0) + "
        "ifnull(length(overtook), 0)) / 1e5 AS severity FROM sends",
        "location, (1 + ifnull(instance + members + first_enter + 2 * last_enter + last_location + "
        "first_leave, 0) + complete + can_wait + "
        "ifnull(awaited_enter + awaited_location, 0) + ifnull(root_enter, 0) + "
        "ifnull(first_sender_enter + first_sender, 0)) / 1e5 AS severity FROM collectives",
        "location, duration / 2 AS severity FROM visits WHERE region = 'solve'"};
    shell_ok("mkdir -p own");
    for (size_t i = 0; i < MEDEA_COUNT(queries); i++)
        scratch_file(
            test_format("own/%zu.pattern", i),
            test_format("name: own%zu\nSELECT callpath_id, enter, leave, %s", i, queries[i]));
}

static void random_programs_give_the_same_waits_and_factors(void **state)
{
    (void)state;
    medea_text script = {0};
    write_patterns();
    for (uint32_t seed = 1; seed <= 6; seed++) {
        test_trace *trace =
            trace_begin(scratch_path("medea.db"), test_format("run%u", seed), 1 + 2 * seed);
        play_random_program(trace, seed, seed % 3 == 0);
        trace_end(trace);
        trace_destroy(trace);
        medea_text_format(
            &script, "waits run%u --patterns ../own --json\nefficiency run%u --json\n", seed, seed);
    }
    assert_string_equal(assert_same(4, script.data), "");
    assert_contains(shell_ok("grep -c '\"ideal_seconds\":[0-9]' many/out"), "4");
    medea_text_release(&script);
}

static void archives_give_the_same_store(void **state)
{
    (void)state;
    const char *hybrid = project_path("datasets/heat-hybrid");
    shell_ok(
        "cp -r %s cut && chmod -R u+w cut && set -- cut/*/*.evt && rm $2 && truncate -s 300 $4",
        hybrid);
    const char *alone = assert_same(
        3, test_format(
               "import %s --run heat --param size=2\nwaits heat --json\nefficiency heat --json\n"
               "profile %s --json\nefficiency %s --json\nimport ../cut %s\nwaits ../cut "
               "--json\nefficiency cut --json\n"
               "waits lammps-half-unbalanced --json\n",
               hybrid, hybrid, hybrid, project_path("datasets/lammps-half-unbalanced")));
    assert_null(strstr(alone, "clocks"));
}

static void public_archives_too(void **state)
{
    (void)state;
    const char *folder = shared_path("public/otf2");
    assert_same(
        2, test_format(
               "import %s/tracer-stencil4d-32 %s/pipit-ping-pong-papi %s/casita-mpi-cuda-simple\n"
               "waits tracer-stencil4d-32 --json\nefficiency tracer-stencil4d-32 --json\n",
               folder, folder, folder));
}

/* Each receive ends at the instant at which the other rank's send starts, after its own receive. */
static void what_cannot_be_divided_is_done_alone(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(scratch_path("medea.db"), "knot", 2);
    for (uint32_t rank = 0; rank < 2; rank++) {
        trace_visit(trace, rank, 0, 1 + rank, "work");
        trace_receive(trace, rank, 1 + rank, 3, 1 - rank, 0, 8);
        trace_send(trace, rank, 3, 4, 1 - rank, 0, 8);
    }
    trace_end(trace);
    trace_destroy(trace);
    scratch_file("longest.pattern", "name: longest\nSELECT location, callpath_id, enter, leave, "
                                    "max(duration) AS severity FROM messages");
    assert_contains(
        assert_same(2, "efficiency knot --json\nwaits knot --patterns ../longest.pattern --json\n"),
        "entangled");
}

static void rows_give_the_same_clusters(void **state)
{
    (void)state;
    medea_text table = {0};
    uint64_t seed = 1;
    medea_text_add(&table, "x,y\n");
    for (int row = 0; row < 70000; row++)
        medea_text_format(&table, "%.3f,%.3f\n", test_normal(&seed) + 3 * (row % 3),
                          test_normal(&seed) + 2 * (row % 2));
    scratch_file("rows.csv", table.data);
    medea_text_release(&table);
    assert_contains(assert_same(3, "cluster ../rows.csv --k 6 --json --save classes\n"), "alone");
}

static void assert_one_error(shell_result failed, const char *message, const char *store)
{
    assert_int_equal(failed.status, 1);
    const char *first = strstr(failed.err, "medea: error: ");
    assert_non_null(first);
    assert_contains(first, message);
    assert_null(strstr(first + 1, "medea: error: "));
    assert_string_equal(failed.out, "");
    assert_string_equal(contents("."), store);
}

static void an_error_on_one_rank_ends_all_and_leaves_the_store(void **state)
{
    (void)state;
    const char *hybrid = project_path("datasets/heat-hybrid");
    shell_ok("medea import %s --run heat && cp -r %s here && mkdir elsewhere", hybrid, hybrid);
    const char *command = "medea-mpi import here --run heat --replace";
    const char *before = contents(".");
    assert_one_error(
        shell("%s -n 2 %s : -n 1 -wdir \"$PWD/elsewhere\" %s", launcher(), command, command),
        "on MPI rank 2: here", before);
    shell_ok("sqlite3 medea.db \"UPDATE medea_blobs SET data = x'00' WHERE kind = 'events' AND "
             "location = (SELECT max(location) FROM medea_blobs)\"");
    before = contents(".");
    assert_one_error(shell("%s -n 2 medea-mpi waits heat", launcher()), "is damaged", before);
}

static void a_large_import_is_written_in_parts(void **state)
{
    (void)state;
    const char *hybrid = project_path("datasets/heat-hybrid");
    const char *import = test_format(
        "%s -n 3 env MEDEA_PARTS_ABOVE=0 medea-mpi import %s --run heat --replace --db parted.db",
        launcher(), hybrid);
    shell_ok("%s && %s", import, import);
    assert_string_equal(shell_ok("ls parted.db-parts/*"),
                        "1\n2\n"); /* the first import's are gone */
    const char *whole = shell_ok(
        "medea import %s --run heat --db whole.db >&2 && medea waits heat --db whole.db --json",
        hybrid);
    assert_string_equal(shell_ok("medea waits heat --db parted.db --json"), whole);
    const shell_result moved =
        shell("cp parted.db moved.db && medea critical-path heat --db moved.db");
    assert_int_equal(moved.status, 1);
    assert_contains(moved.err, "must be moved together");
    shell_ok("medea remove heat --db moved.db && test -d parted.db-parts");
    shell_ok("truncate -s 10 parted.db-parts/*/1");
    assert_contains(shell("medea critical-path heat --db parted.db").err, "is damaged");
    shell_ok("medea remove heat --db parted.db && test ! -e parted.db-parts");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_programs_give_the_same_waits_and_factors),
        cmocka_unit_test(archives_give_the_same_store),
        cmocka_unit_test(public_archives_too),
        cmocka_unit_test(a_large_import_is_written_in_parts),
        cmocka_unit_test(what_cannot_be_divided_is_done_alone),
        cmocka_unit_test(rows_give_the_same_clusters),
        cmocka_unit_test(an_error_on_one_rank_ends_all_and_leaves_the_store)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
