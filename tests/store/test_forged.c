/* A store that is damaged, or made by a stranger, gives errors: no crash, code or file. */
#include "shell.h"
#include "store/blobs.h"
#include "store/events.h"
#include "trace_builder.h"
#include <unistd.h>

static int make_store(void **state)
{
    (void)state;
    shell_ok("medea import '%s' --run a --db sound.db", project_path("tests/data/subcomm"));
    return 0;
}

static void forge(const char *sql)
{
    scratch_file("forge.sql", sql);
    shell_ok("cp sound.db medea.db && sqlite3 -bail medea.db < forge.sql");
}

static void references_out_of_range_are_refused(void **state)
{
    (void)state;
    static const char *const forgeries[] = {
        "UPDATE medea_callpaths SET parent_id = id",
        "UPDATE medea_callpaths SET region_id = 1000000",
        "UPDATE medea_callpaths SET site_id = -2",
        "UPDATE medea_locations SET id = id + 7",
        "UPDATE medea_locations SET process = 4294967295",
        "UPDATE medea_locations SET first_ns = -9223372036854775807",
        "UPDATE medea_locations SET last_ns = first_ns",
        "UPDATE medea_locations SET events = events + 1",
        "UPDATE medea_locations SET events = 1",
        "UPDATE medea_communicators SET members = '0 99999'",
        "UPDATE medea_communicators SET first_group_size = 50",
        "UPDATE medea_regions SET name = 'same'",
        "DELETE FROM medea_communicators",
        "DELETE FROM medea_callpaths",
        "DELETE FROM medea_blobs WHERE kind = 'layout'",
        "DELETE FROM medea_blobs WHERE kind = 'events'",
        "UPDATE medea_blobs SET data = x''",
        "UPDATE medea_blobs SET data = x'28b52ffde0ffffffffffffff7f'", /* claims to be huge */
        "DROP TABLE medea_sites",
        "ALTER TABLE medea_profile RENAME TO p; CREATE VIEW medea_profile AS SELECT * FROM p",
        "DROP VIEW runs; CREATE VIEW runs AS SELECT 1"};
    for (size_t i = 0; i < MEDEA_COUNT(forgeries); i++) {
        forge(forgeries[i]);
        const shell_result done = shell("medea sql 'SELECT count(*) FROM visits'");
        if (done.status != 1 || !strstr(done.err, "is damaged"))
            fail_now("%s gave status %d: %s", forgeries[i], done.status, done.err);
    }
    forge("UPDATE medea_profile SET callpath_id = callpath_id + 1000");
    assert_refused(1, "is damaged", "profile a");
}

/* With the schema edited for a moment, even a STRICT table takes values of any type. */
static void cells_of_the_wrong_type_do_no_harm(void **state)
{
    (void)state;
    forge("CREATE TABLE kept AS SELECT sql FROM sqlite_schema WHERE name = 'medea_runs';"
          "PRAGMA writable_schema = ON;"
          "UPDATE sqlite_schema SET sql = replace(replace(sql, ' TEXT', ''), 'STRICT', '') WHERE "
          "name = 'medea_runs';"
          "PRAGMA writable_schema = RESET;"
          "UPDATE medea_runs SET kind = NULL, format = 1.5, table_name = 9;"
          "INSERT INTO medea_runs (name, events) VALUES (12345, 1);"
          "PRAGMA writable_schema = ON;"
          "UPDATE sqlite_schema SET sql = (SELECT sql FROM kept) WHERE name = 'medea_runs';");
    assert_int_equal(json_length(medea_json("runs"), "runs"), 2);
    assert_true(json_length(medea_json("profile a"), "regions") > 0);
    assert_refused(1, "removed", "profile 12345");
    assert_refused(1, "removed", "sql 'SELECT count(*) FROM visits'");
}

static void a_strangers_sql_is_not_run(void **state)
{
    (void)state;
    forge("CREATE TABLE witness (x);"
          "CREATE TRIGGER t AFTER INSERT ON medea_runs BEGIN INSERT INTO witness VALUES (1); END;"
          "CREATE VIEW writes AS SELECT writefile('made', 'x');"
          "CREATE VIEW loads AS SELECT load_extension('./absent');"
          "CREATE VIRTUAL TABLE words USING fts5 (x);");
    assert_refused(1, "no such function", "sql 'SELECT * FROM writes'");
    assert_refused(1, "load_extension", "sql 'SELECT * FROM loads'");
    assert_refused(1, "no such module", "sql 'SELECT * FROM words'");
    shell_ok("medea import '%s'", project_path("tests/data/weibull.csv"));
    assert_int_equal(json_length(medea_json("sql 'SELECT * FROM witness'"), "rows"), 0);
    assert_int_equal(access(scratch_path("made"), F_OK), -1);
}

static void users_sql_stays_within_their_own_tables(void **state)
{
    (void)state;
    forge("");
    assert_refused(1, "other files", "sql \"ATTACH 'made' AS m\"");
    assert_refused(1, "other files", "sql \"VACUUM INTO 'made'\"");
    assert_refused(1, "not authorized", "sql \"SELECT load_extension('./absent')\"");
    assert_refused(1, "not allowed", "sql 'PRAGMA writable_schema = ON'");
    assert_refused(1, "belongs to medea", "sql 'DELETE FROM medea_blobs'");
    assert_refused(1, "belongs to medea", "sql 'DROP VIEW jobs'");
    assert_refused(1, "belongs to medea", "sql 'CREATE TABLE visits (x)'");
    assert_refused(1, "no such column", "sql 'SELECT avg(\"misspelt\") FROM visits'");
    shell_ok("cmp sound.db medea.db && test ! -e made");
    assert_refused(1, "cannot rename", "sql 'CREATE TABLE t (x); ALTER TABLE t RENAME TO visits'");
    shell_ok("medea sql 'CREATE TABLE mine AS SELECT * FROM visits; DELETE FROM mine; VACUUM'");
}

static medea_status read_events(medea_store *store, const medea_run *run, size_t *total)
{
    medea_events *cursor = NULL;
    medea_status status = medea_events_open(store, run, 0, &cursor, &test_error);
    const medea_event *events;
    *total = 0;
    for (size_t count = 1; status == MEDEA_OK && count > 0; *total += count)
        status = medea_events_next(cursor, &events, &count, &test_error);
    medea_events_close(cursor);
    return status;
}

static test_trace *small_trace(void)
{
    test_trace *trace = trace_begin(NULL, "small", 2);
    trace_script(trace, 0, "0 +main 1 +solve 2 - 3 +solve 5 -");
    trace_send(trace, 0, 6, 7, 1, 3, 100);
    trace_leave(trace, 0, 9);
    trace_end(trace);
    assert_ok(medea_store_begin(trace->store, &test_error));
    return trace;
}

static void any_changed_byte_of_a_chunk_is_noticed(void **state)
{
    (void)state;
    test_trace *trace = small_trace();
    const int size =
        (int)trace_number(trace, "SELECT length(data) FROM medea_blobs WHERE kind = 'events'");
    assert_true(size > 30);
    for (int at = 1; at <= size; at++) {
        assert_ok(medea_store_begin(trace->store, &test_error));
        assert_ok(medea_store_execute(trace->store,
                                      "UPDATE medea_blobs SET data = CAST(substr(data, 1, ?1 - 1) "
                                      "|| iif(substr(data, ?1, 1) = x'55', x'aa', x'55') "
                                      "|| substr(data, ?1 + 1) AS BLOB) WHERE kind = 'events'",
                                      (medea_value[]){medea_integer(at)}, 1, NULL, &test_error));
        size_t count;
        const medea_status status = read_events(trace->store, trace->run, &count);
        assert_fails(medea_store_end(trace->store, status, NULL),
                     "chunk 0 of the events of location 0");
    }
    trace_destroy(trace);
}

/* A forger can make the checksum right. */
static void a_forged_chunk_is_refused_or_well_formed(void **state)
{
    (void)state;
    test_trace *trace = small_trace();
    const medea_blob_key key = {trace->run->id, "events", 0, 0};
    medea_bytes bytes = {0};
    assert_ok(medea_blob_read(trace->store, key, &bytes, &test_error));
    size_t refused = 0, count;
    for (size_t bit = 0; bit < 8 * bytes.size; bit++) {
        bytes.data[bit / 8] ^= 1 << bit % 8;
        assert_ok(medea_blob_write(trace->store, key, &bytes, 1, &test_error));
        bytes.data[bit / 8] ^= 1 << bit % 8;
        if (read_events(trace->store, trace->run, &count) != MEDEA_OK) {
            refused++;
            continue;
        }
        assert_int_equal(count, trace->run->locations[0].event_count);
        assert_true(
            trace_number(trace, "SELECT min(exclusive) >= 0 AND max(leave) <= 9 FROM visits") == 1);
    }
    assert_true(refused > bytes.size);
    free(bytes.data);
    trace_destroy(trace);
}

static void hostile_names_stay_text(void **state)
{
    (void)state;
    static const char name[] = "x'; DROP TABLE medea_runs; --\"%s%n\x1b[2J<script>`touch made`\\";
    test_trace *trace = trace_begin(scratch_path("names.db"), name, 2);
    trace_visit(trace, 0, 0, 1, name);
    trace_end(trace);
    trace_destroy(trace);
    setenv("NAME", name, 1);
    assert_string_equal(json_string(medea_json("profile \"$NAME\" --db names.db --report report"),
                                    "regions/0/region"),
                        name);
    assert_null(strchr(
        shell_ok("medea profile \"$NAME\" --db names.db --by callpath; medea runs --db names.db"),
        '\x1b'));
    assert_null(strstr(read_file(scratch_path("report/index.html"), NULL), "<script>`"));

    scratch_file("odd.csv", "\"a\"\"); DROP TABLE x; --\",run,RUN,%n\n1,2,3,4\n");
    shell_ok("medea remove \"$NAME\" --db names.db && medea import odd.csv --db names.db --run "
             "\"$NAME\" --param \"k=$NAME\"");
    shell_ok("medea import odd.csv --db names.db --run medea_runs && medea import odd.csv --db "
             "names.db --run visits");
    const yajl_val runs = medea_json("runs --db names.db");
    assert_string_equal(json_string(runs, "runs/0/table_name"), name);
    assert_string_equal(json_string(runs, "runs/1/table_name"), "table_medea_runs");
    assert_string_equal(json_string(runs, "runs/2/table_name"), "visits_2");
    shell_ok("medea remove '*' --db names.db && test -z \"$(find . -name made)\"");
    assert_int_equal(
        json_length(
            medea_json(
                "sql \"SELECT * FROM medea_tables WHERE name NOT LIKE 'wait%%'\" --db names.db"),
            "rows"),
        0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(references_out_of_range_are_refused),
        cmocka_unit_test(cells_of_the_wrong_type_do_no_harm),
        cmocka_unit_test(a_strangers_sql_is_not_run),
        cmocka_unit_test(users_sql_stays_within_their_own_tables),
        cmocka_unit_test(any_changed_byte_of_a_chunk_is_noticed),
        cmocka_unit_test(a_forged_chunk_is_refused_or_well_formed),
        cmocka_unit_test(hostile_names_stay_text),
    };
    return cmocka_run_group_tests(tests, make_store, NULL);
}
