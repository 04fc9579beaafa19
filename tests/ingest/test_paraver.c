#include "shell.h"
#include "trace_totals.h"

#define HEADER "#Paraver (01/02/24 at 10:00):100_ns:0:1:2(1:0,1:0)\n"

static const char *hybrid(void)
{
    return project_path("tests/data/paraver/hybrid.prv");
}

static double lost(yajl_val waits, const char *pattern)
{
    return json_number(json_row(waits, "patterns", "pattern", pattern), "seconds");
}

static void calls_and_teams_give_the_waits_they_were_built_with(void **state)
{
    (void)state;
    yajl_val waits = medea_json("waits %s", hybrid());
    assert_near(json_number(waits, "summary/bytes"), 4096, 0);
    assert_close(lost(waits, "late_sender"), 200e-6, 1e-12);
    assert_close(lost(waits, "late_broadcast"), 50e-6, 1e-12);
    assert_close(lost(waits, "omp_barrier_wait"), 100e-6, 1e-12);
    assert_close(lost(waits, "omp_lock_contention"), 20e-6, 1e-12);
    assert_string_equal(json_lines(waits, "warnings"), "");
}

static void labels_name_regions_sites_and_hosts(void **state)
{
    (void)state;
    const memory_run *kept = ingest_run(hybrid(), NULL);
    assert_well_formed(kept);
    assert_string_equal(kept->run->locations[2].host, "beta");
    assert_string_equal(visits_text(kept, 2, 1000),
                        "Application@0 setup@0 MPI_Send@300 /320 MPI_Bcast@450 /460 relax@560 /580 "
                        "/580 relax@580 solve@580 /620 /620 solve@620 /900 /1000");
    const medea_site *site = &kept->run->sites[event_at(kept, 0, MEDEA_EVENT_ENTER, 1)->site];
    assert_string_equal(site->file, "relax.c");
    assert_int_equal(site->line, 71);
}

static void a_counter_read_at_an_entry_belongs_to_the_caller(void **state)
{
    (void)state;
    yajl_val profile = medea_json("profile %s --metric PAPI_TOT_INS", hybrid());
    assert_near(json_number(json_row(profile, "regions", "region", "MPI_Recv"), "exclusive"), 5, 0);
}

static void states_stand_in_for_calls(void **state)
{
    (void)state;
    const char *path = scratch_file("states.prv", HEADER "1:0:1:1:1:0:10:1\n1:0:1:1:1:10:50:3\n"
                                                         "1:0:1:2:1:0:5:2\n1:0:1:2:1:5:40:1\n"
                                                         "1:0:1:2:1:40:45:4\n"
                                                         "3:0:1:2:1:40:45:0:1:1:1:10:50:8:1\n");
    assert_string_equal(visits_text(ingest_run(path, NULL), 1, 1),
                        "Running@5 /40 Blocking Send@40 /45");
    assert_close(lost(medea_json("waits %s", path), "late_sender"), 30e-9, 1e-12);
}

static void a_message_that_overtakes_keeps_its_partner(void **state)
{
    (void)state;
    const char *path = scratch_file("cross.prv", HEADER "3:0:1:1:1:10:10:0:1:2:1:50:60:1:0\n"
                                                        "3:0:1:1:1:20:20:0:1:2:1:30:40:2:0\n");
    yajl_val rows =
        medea_json("sql 'SELECT receive_leave AS t FROM messages WHERE bytes = 1' %s", path);
    assert_close(json_number(rows, "rows/0/t"), 50e-9, 1e-12);
}

static void a_cut_off_trace_keeps_its_whole_records(void **state)
{
    (void)state;
    const memory_run *kept = ingest_run(
        scratch_file("cut.prv", HEADER "2:0:1:1:1:0:40000001:1\n2:0:1:1:1:5:50000001:1\n"
                                       "2:0:1:1:1:9:50000001:0\n2:0:1:1:1:12:50000001:4"),
        NULL);
    assert_string_equal(visits_text(kept, 0, 1), "Application@0 MPI_Send@5 /9 /9");
    assert_contains(repair_of(kept, "cut_off")->message, "line 5");
}

static void faults_are_named_by_their_line(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {HEADER "1:0:1:1:1:0:10\n", "line 2: a state record has 8 fields"},
        {HEADER "\n2:0:1:3:1:0:1:1\n", "line 3: the header lists no thread 1.3.1"},
        {HEADER "2:0:1:1:1:x:1:1\n", "line 2: field 6 is not"},
        {HEADER "2:0:1:1:1:5:1:1\n2:0:1:1:1:4:1:1\n", "line 3: the event is earlier"},
        {"#Paraver (x):1:0:1:2(1:1)\n", "line 1: the header's list of tasks"}};
    for (size_t i = 0; i < MEDEA_COUNT(cases); i++)
        assert_contains(ingest_error(scratch_file("bad.prv", cases[i][0]), NULL), cases[i][1]);
}

/* The references are sums by awk over the records of type 3, and over the states of MPI_Sendrecv.
 */
static void a_real_trace_agrees_with_its_records(void **state)
{
    (void)state;
    const char *path = shared_path("public/paraver/epoch-mpi-scaling/epoch_4proc.prv.gz");
    const memory_run *kept = ingest_run(path, NULL);
    assert_well_formed(kept);
    assert_int_equal(event_count(kept, MEDEA_EVENT_SEND), 2556);
    assert_int_equal(event_bytes(kept, MEDEA_EVENT_RECEIVE), 126528528);
    assert_int_equal(totals_of(kept, "MPI_Sendrecv").inclusive_ns, 298237374);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_and_teams_give_the_waits_they_were_built_with),
        cmocka_unit_test(labels_name_regions_sites_and_hosts),
        cmocka_unit_test(a_counter_read_at_an_entry_belongs_to_the_caller),
        cmocka_unit_test(states_stand_in_for_calls),
        cmocka_unit_test(a_message_that_overtakes_keeps_its_partner),
        cmocka_unit_test(a_cut_off_trace_keeps_its_whole_records),
        cmocka_unit_test(faults_are_named_by_their_line),
        cmocka_unit_test(a_real_trace_agrees_with_its_records),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
