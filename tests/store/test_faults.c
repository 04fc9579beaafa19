/* Nothing stored is lost to a kill, a full disk or another program. */
#include "study_steps.h"
#include "trace_builder.h"
#include <errno.h>
#include <fcntl.h>
#include <omp.h>
#include <signal.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *trace_path, *log_path;

/* SQLite's writes go through here. The one numbered `fatal_write` is cut in half. */
static long write_count, fatal_write;
static bool kills;

static ssize_t faulty_write(int file, const void *bytes, size_t size, off_t at)
{
    if (++write_count != fatal_write)
        return pwrite(file, bytes, size, at);
    if (pwrite(file, bytes, size / 2, at) >= 0 && kills)
        raise(SIGKILL);
    errno = ENOSPC;
    return -1;
}

static int set_up(void **state)
{
    (void)state;
    omp_set_num_threads(1); /* OpenMP's threads would not survive a fork */
    sqlite3_vfs *files = sqlite3_vfs_find(NULL);
    files->xSetSystemCall(files, "pwrite64", (sqlite3_syscall_ptr)faulty_write);
    files->xSetSystemCall(files, "pwrite", (sqlite3_syscall_ptr)faulty_write);
    trace_path = project_path("tests/data/subcomm");
    log_path = scratch_path("log.swf");
    shell_ok("for n in $(seq 1500); do echo $n $n 5 100 4 -1 -1 4 200 -1 1 3 1 -1 1 -1 -1 -1; done "
             "> log.swf");
    return 0;
}

static snapshot fresh_store(void)
{
    shell_ok("rm -f medea.db* && medea import '%s' --run old && medea import '%s' --run new",
             trace_path, trace_path);
    return take_snapshot(scratch_path("medea.db"));
}

static long count_writes(const snapshot *before, study_step *step, const char *argument)
{
    write_count = fatal_write = 0;
    assert_ok(take_step(before->path, step, argument));
    restore(before);
    assert_true(write_count > 10);
    return write_count;
}

static void kill_at_each_write(study_step *step, const char *argument)
{
    const snapshot before = fresh_store();
    const long count = count_writes(&before, step, argument);
    for (long at = 1; at <= count; at++) {
        const pid_t child = fork();
        if (child == 0) {
            write_count = 0, fatal_write = at, kills = true;
            _exit(take_step(before.path, step, argument));
        }
        int how = 0;
        assert_int_equal(waitpid(child, &how, 0), child);
        assert_true(WIFSIGNALED(how) && WTERMSIG(how) == SIGKILL);
        assert_ok(take_step(before.path, sql_step, "SELECT count(*) FROM visits"));
        if (!is_unchanged(&before))
            fail_now("a kill at write %ld of %ld changed the store", at, count);
    }
}

/* The import replaces a run, so it deletes as well as adds. */
static void a_kill_at_any_write_leaves_the_store_as_it_was(void **state)
{
    (void)state;
    kill_at_each_write(import_step, log_path);
    kill_at_each_write(remove_step, "old");
}

static void a_disk_that_fills_at_any_write_leaves_it_too(void **state)
{
    (void)state;
    const snapshot before = fresh_store();
    const long count = count_writes(&before, import_step, log_path);
    for (long at = 1; at <= count; at++) {
        write_count = 0, fatal_write = at;
        assert_fails(take_step(before.path, import_step, log_path), "the disk is full");
        assert_true(is_unchanged(&before));
    }
    fatal_write = 0;
}

/* The ROLLBACK stands for an error after which SQLite undoes the transaction by itself. */
static void no_write_outlives_an_undone_transaction(void **state)
{
    (void)state;
    const snapshot before = fresh_store();
    medea_store *store;
    assert_ok(medea_store_open(before.path, MEDEA_STORE_EXISTING, &store, &test_error));
    assert_ok(medea_store_begin(store, &test_error));
    assert_ok(medea_store_execute(store, "ROLLBACK", NULL, 0, NULL, &test_error));
    assert_fails(medea_store_execute(store, "DELETE FROM medea_blobs", NULL, 0, NULL, &test_error),
                 "an earlier error");
    assert_fails(medea_store_end(store, MEDEA_OK, &test_error), "an earlier error");
    medea_store_close(store);
    assert_true(is_unchanged(&before));
}

static void a_file_size_limit_is_reported(void **state)
{
    (void)state;
    const snapshot before = fresh_store();
    shell_result done = shell("prlimit --fsize=%zu medea import log.swf", before.size);
    assert_int_equal(done.status, 1);
    assert_contains(done.err, "file size limit");
    assert_true(is_unchanged(&before));
    done = shell("prlimit --fsize=20000 medea import log.swf --db first.db");
    assert_contains(done.err, "file size limit");
    assert_string_equal(shell_ok("find . -name 'first.db*' -o -name '*-journal'"), "");
}

static int lock_failure;

static int faulty_control(int file, int command, void *argument)
{
    if (command != F_SETLK && command != F_GETLK)
        return fcntl(file, command, argument);
    errno = lock_failure;
    return -1;
}

/* NFS without its lock service, and Lustre without the option flock. */
static void a_file_system_without_locks_is_named(void **state)
{
    (void)state;
    static const int causes[] = {ENOLCK, ENOSYS, EOPNOTSUPP};
    sqlite3_vfs *files = sqlite3_vfs_find(NULL);
    files->xSetSystemCall(files, "fcntl", (sqlite3_syscall_ptr)faulty_control);
    for (size_t i = 0; i < MEDEA_COUNT(causes); i++) {
        medea_store *store = NULL;
        lock_failure = causes[i];
        assert_fails(
            medea_store_open(scratch_path("no-locks.db"), MEDEA_STORE_CREATE, &store, &test_error),
            "no working locks");
        assert_int_not_equal(access(scratch_path("no-locks.db"), F_OK), 0);
    }
    files->xSetSystemCall(files, "fcntl", NULL);
}

static void writers_at_once_all_succeed(void **state)
{
    (void)state;
    assert_string_equal(
        shell("for n in 1 2 3 4 5 6; do medea import log.swf --db shared.db --run r$n --quiet "
              ">/dev/null & done; wait")
            .err,
        "");
    assert_string_equal(shell_ok("medea sql --db shared.db --csv 'SELECT count(DISTINCT run) AS "
                                 "runs, count(*) AS jobs FROM jobs'"),
                        "runs,jobs\n6,9000\n");
}

static void a_reader_beside_a_writer_sees_only_whole_runs(void **state)
{
    (void)state;
    const snapshot before = fresh_store();
    test_trace *trace = trace_begin(before.path, "pending", 1);
    trace_visit(trace, 0, 0, 1, "main");
    assert_int_equal(json_length(medea_json("runs"), "runs"), 2);
    assert_true(json_length(medea_json("profile old"), "regions") > 0);
    trace_end(trace);
    assert_int_equal(json_length(medea_json("runs"), "runs"), 3);
    trace_destroy(trace);
}

static medea_status cache_step(medea_study *study, const char *name, medea_result *result)
{
    medea_stored_run stored;
    medea_status status =
        medea_study_run(study, name, &(medea_read_options){0}, result, &stored, &test_error);
    medea_table *table = medea_result_table(result, "kept", NULL, MEDEA_SHOW_ALL, "x:int");
    if (status == MEDEA_OK)
        status = medea_store_save_results(stored.store, stored.run, &table, 1, &test_error);
    return status;
}

/* Permissions do not bind root, who steps down for this. */
static void a_read_only_store_can_be_analysed(void **state)
{
    (void)state;
    const snapshot before = fresh_store();
    const uid_t user = geteuid();
    for (int file_mode = 0444; file_mode <= 0666; file_mode += 0222) {
        assert_int_equal(chmod(before.path, file_mode) | chmod(scratch_path(""), 0555), 0);
        assert_true(user != 0 || seteuid(65534) == 0);
        const medea_status read =
            take_step(before.path, sql_step, "SELECT * FROM visits ORDER BY duration");
        const medea_status cached = take_step(before.path, cache_step, "old");
        const medea_status removed = take_step(before.path, remove_step, "old");
        assert_int_equal(seteuid(user) | chmod(scratch_path(""), 0700), 0);
        assert_ok(read);
        assert_ok(cached);
        assert_fails(removed, "read-only");
        assert_true(is_unchanged(&before));
    }
}

static void other_files_are_refused_and_left_alone(void **state)
{
    (void)state;
    fresh_store();
    static const struct {
        const char *making, *message;
    } cases[] = {{"cp log.swf x.db", "no SQLite database"},
                 {"sqlite3 x.db 'CREATE TABLE t (x)'", "another program's"},
                 {"cp medea.db x.db; sqlite3 x.db 'PRAGMA user_version = 999'", "newer medea"},
                 {"head -c 20000 medea.db > x.db", "damaged"}};
    for (size_t i = 0; i < MEDEA_COUNT(cases); i++) {
        shell_ok("rm -f x.db; %s", cases[i].making);
        const snapshot before = take_snapshot(scratch_path("x.db"));
        assert_refused(1, cases[i].message, "import log.swf --db x.db");
        assert_refused(1, cases[i].message, "runs --db x.db");
        assert_true(is_unchanged(&before));
    }
    assert_refused(1, "a folder", "runs --db .");
    assert_refused(1, "No such file", "import log.swf --db nowhere/x.db");
}

static void one_bad_input_stops_the_whole_import(void **state)
{
    (void)state;
    const snapshot before = fresh_store();
    scratch_file("empty.csv", "");
    assert_refused(1, "empty", "import log.swf empty.csv");
    assert_refused(1, "no run or saved table", "remove old absent");
    assert_true(is_unchanged(&before));
    assert_refused(1, "empty", "import empty.csv --db unborn.db");
    assert_int_equal(access(scratch_path("unborn.db"), F_OK), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kill_at_any_write_leaves_the_store_as_it_was),
        cmocka_unit_test(a_disk_that_fills_at_any_write_leaves_it_too),
        cmocka_unit_test(no_write_outlives_an_undone_transaction),
        cmocka_unit_test(a_file_size_limit_is_reported),
        cmocka_unit_test(a_file_system_without_locks_is_named),
        cmocka_unit_test(writers_at_once_all_succeed),
        cmocka_unit_test(a_reader_beside_a_writer_sees_only_whole_runs),
        cmocka_unit_test(a_read_only_store_can_be_analysed),
        cmocka_unit_test(other_files_are_refused_and_left_alone),
        cmocka_unit_test(one_bad_input_stops_the_whole_import),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
