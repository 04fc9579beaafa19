/* Real archives, whole and damaged. */
#include "shell.h"
#include "trace_totals.h"
#include <unistd.h>

static void assert_agrees(const memory_run *kept, yajl_val expected)
{
    assert_int_equal(totals_of(kept, NULL).visits, json_number(expected, "visits"));
    const yajl_val regions = json_find(expected, "regions");
    for (size_t i = 0; i < regions->u.object.len; i++) {
        const region_totals totals = totals_of(kept, regions->u.object.keys[i]);
        const yajl_val region = regions->u.object.values[i];
        assert_int_equal(totals.visits, json_number(region, "visits"));
        /* Each time is rounded to a nanosecond. */
        assert_near((double)totals.exclusive_ns / 1e9, json_number(region, "exclusive"), 1e-6);
    }
    if (json_find(expected, "messages")) {
        assert_int_equal(event_count(kept, MEDEA_EVENT_RECEIVE), json_number(expected, "messages"));
        assert_int_equal(event_bytes(kept, MEDEA_EVENT_RECEIVE), json_number(expected, "bytes"));
    }
}

static void public_archives_agree_with_their_reference(void **state)
{
    (void)state;
    const yajl_val expected = json_file(shared_path("public/otf2/expected.json"));
    assert_true(expected->u.object.len >= 8);
    for (size_t i = 0; i < expected->u.object.len; i++) {
        if (!json_find(expected->u.object.values[i], "visits"))
            continue;
        const char *path = test_format("public/otf2/%s", expected->u.object.keys[i]);
        const memory_run *kept = ingest_run(shared_path(path), NULL);
        assert_agrees(kept, expected->u.object.values[i]);
        assert_int_equal(repair_count(kept, "undefined_reference"), 0);
        assert_int_equal(repair_count(kept, "cut_off") + repair_count(kept, "missing_location"), 0);
    }
}

static void a_hybrid_run_has_ordered_locations_and_teams(void **state)
{
    (void)state;
    const memory_run *kept = ingest_run(shared_path("public/otf2/casita-mpi-cuda-simple"), NULL);
    const medea_run *run = kept->run;
    assert_int_equal(location_named(kept, "rank 1"), 3);
    assert_int_equal(location_named(kept, "rank 1 thread 1"), 4);
    assert_int_equal(run->locations[location_named(kept, "rank 1 CUDA[0:7]")].kind,
                     MEDEA_LOCATION_DEVICE);
    assert_string_equal(run->locations[0].host, "joker");
    assert_string_equal(medea_facts_find(&run->parameters, "ranks"), "2");
    assert_string_equal(medea_facts_find(&run->parameters, "threads"), "2");
    const medea_communicator *team =
        &run->communicators[event_at(kept, 4, MEDEA_EVENT_TEAM_BEGIN, 0)->communicator];
    assert_int_equal(team->kind, MEDEA_COMMUNICATOR_TEAM);
    assert_int_equal(team->member_count, 2);
    assert_int_equal(team->members[0], 3);
    assert_int_equal(event_count(kept, MEDEA_EVENT_LOCK_ACQUIRE), 40);
    assert_int_equal(event_count(kept, MEDEA_EVENT_FORK), 49);
    assert_string_equal(region_named(kept, "MPI_Allreduce")->role, "coll_all2all");
}

/* The counts are otf2-print's. */
static void eztrace_is_read_despite_its_bends(void **state)
{
    (void)state;
    const memory_run *kept = ingest_run(shared_path("recorded/otf2/lammps-melt"), NULL);
    assert_int_equal(event_count(kept, MEDEA_EVENT_ENTER), 25388);
    assert_int_equal(event_count(kept, MEDEA_EVENT_SEND), 8136);
    assert_int_equal(event_count(kept, MEDEA_EVENT_COLLECTIVE), 648);
    assert_int_equal(location_named(kept, "rank 3"), 3);
    assert_string_equal(region_named(kept, "MPI_Send")->paradigm, "mpi");
    assert_int_equal(kept->run->repair_count, 0);
}

static void the_anchor_may_have_any_name(void **state)
{
    (void)state;
    const char *paths[] = {"tests/data/anchor-name", "tests/data/anchor-name/solver_log.otf2"};
    for (size_t i = 0; i < MEDEA_COUNT(paths); i++)
        assert_int_equal(totals_of(ingest_run(project_path(paths[i]), NULL), "main").inclusive_ns,
                         40000000);
}

static void peers_are_world_ranks(void **state)
{
    (void)state;
    const memory_run *kept = ingest_run(project_path("tests/data/subcomm"), NULL);
    assert_int_equal(event_at(kept, 2, MEDEA_EVENT_SEND, 0)->peer, 0);
    assert_int_equal(event_at(kept, 0, MEDEA_EVENT_RECEIVE, 0)->peer, 2);
    assert_int_equal(event_at(kept, 0, MEDEA_EVENT_RECEIVE, 0)->bytes, 64);
}

static void counters_keep_their_modes(void **state)
{
    (void)state;
    const memory_run *kept = ingest_run(project_path("tests/data/two-metrics"), NULL);
    const medea_event *rss = event_at(kept, 0, MEDEA_EVENT_COUNTER, 0);
    const medea_event *cpu = event_at(kept, 0, MEDEA_EVENT_COUNTER, 3);
    assert_int_equal(kept->run->metrics[rss->metric].kind, MEDEA_METRIC_LEVEL);
    assert_int_equal(kept->run->metrics[cpu->metric].kind, MEDEA_METRIC_TOTAL);
    assert_near(rss->value, 500, 0);
    assert_near(cpu->value, 4, 0);
}

static const char *copy_of_subcomm(void)
{
    shell_ok("rm -rf copy && cp -r '%s' copy && chmod -R u+w copy",
             project_path("tests/data/subcomm"));
    return scratch_path("copy");
}

static void a_file_cut_anywhere_yields_its_whole_records(void **state)
{
    (void)state;
    static const off_t record_ends[] = {30, 42, 54, 66, 86, 89}; /* read from a hex dump */
    const char *path = copy_of_subcomm();
    for (off_t size = 89; size > 0; size--) {
        assert_int_equal(truncate(scratch_path("copy/traces/0.evt"), size), 0);
        const memory_run *kept = ingest_run(path, NULL);
        size_t whole = 0;
        while (whole < MEDEA_COUNT(record_ends) && record_ends[whole] <= size)
            whole++;
        assert_int_equal(kept->events[0].count, whole);
        assert_int_equal(kept->run->locations[0].state, MEDEA_LOCATION_CUT_OFF);
        assert_int_equal(repair_count(kept, "cut_off"), 1);
    }
}

static void missing_files_are_named(void **state)
{
    (void)state;
    const char *path = copy_of_subcomm();
    shell_ok("rm copy/traces/1.evt copy/traces/2.def");
    const memory_run *kept = ingest_run(path, NULL);
    assert_int_equal(kept->run->locations[1].state, MEDEA_LOCATION_MISSING);
    assert_contains(repair_of(kept, "missing_location")->message, "1.evt is missing");
    assert_contains(repair_of(kept, "missing_definitions")->message, "rank 2");
    assert_int_equal(event_count(kept, MEDEA_EVENT_RECEIVE), 1);
    shell_ok("rm -r copy/traces");
    assert_contains(ingest_error(path, NULL), "all missing");
    shell_ok("truncate -s 100 copy/traces.def");
    assert_contains(ingest_error(path, NULL), "traces.def is cut off");
    shell_ok("truncate -s 12 copy/traces.otf2");
    assert_contains(ingest_error(path, NULL), "not an anchor file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(public_archives_agree_with_their_reference),
        cmocka_unit_test(a_hybrid_run_has_ordered_locations_and_teams),
        cmocka_unit_test(eztrace_is_read_despite_its_bends),
        cmocka_unit_test(the_anchor_may_have_any_name),
        cmocka_unit_test(peers_are_world_ranks),
        cmocka_unit_test(counters_keep_their_modes),
        cmocka_unit_test(a_file_cut_anywhere_yields_its_whole_records),
        cmocka_unit_test(missing_files_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
