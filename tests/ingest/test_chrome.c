#include "base/text.h"
#include "ingest/ingest.h"
#include "trace_totals.h"

static const memory_run *small(const char *name)
{
    return ingest_run(project_path(test_format("tests/data/%s", name)), NULL);
}

/* Takes ' for ". */
static const char *json_file_of(const char *text)
{
    char *copy = (char *)test_format("%s", text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return scratch_file("made.json", copy);
}

static const memory_run *chrome(const char *text)
{
    return ingest_run(json_file_of(text), NULL);
}

static void overlapping_spans_are_both_kept(void **state)
{
    (void)state;
    const memory_run *kept = small("overlap.json");
    assert_string_equal(visits_text(kept, 0, 1000), "pack@0 /60");
    assert_string_equal(visits_text(kept, 1, 1000), "copy@40 /90");
    assert_int_equal(repair_count(kept, "overlap"), 1);
    assert_contains(repair_of(kept, "overlap")->message, "busy time of 9e-05 s");
    assert_string_equal(medea_facts_find(&kept->run->parameters, "threads"), "1");
}

static void an_array_need_not_be_closed(void **state)
{
    (void)state;
    const memory_run *kept = small("unclosed.json");
    assert_string_equal(visits_text(kept, 0, 1000), "a@0 /5 b@10 /17");
    assert_int_equal(kept->run->repair_count, 0);
    assert_string_equal(visits_text(chrome("[{'ph':'X','name':'a','ts':1,'dur':2},]"), 0, 1000),
                        "a@1 /3");
    kept = chrome("[{'ph':'X','name':'a','ts':1,'dur':2},{'ph':'X','name':'b','ts':5,'dur':1");
    assert_string_equal(visits_text(kept, 0, 1000), "a@1 /3");
    assert_int_equal(repair_count(kept, "cut_off"), 1);
}

static void events_may_be_lines_without_commas(void **state)
{
    (void)state;
    const char *lines = "{'ph':'X','name':'a','ts':1,'dur':2,'args':{}}\r\n\n"
                        "{'ph':'X','name':'b','ts':5,'dur':1,'args':{'loss':NaN}}";
    const char *around[][2] = {{"", ""}, {"", "\n"}, {"[\n", "\n"}, {"[\n", "\n]\n"}, {"[", "]"}};
    for (size_t i = 0; i < MEDEA_COUNT(around); i++) {
        const memory_run *kept = chrome(test_format("%s%s%s", around[i][0], lines, around[i][1]));
        assert_string_equal(visits_text(kept, 0, 1000), "a@1 /3 b@5 /6");
        assert_int_equal(kept->run->repair_count, 0);
    }
    const memory_run *cut = chrome(test_format("%s\n{'ph':'X','name':'c','args':{}", lines));
    assert_string_equal(visits_text(cut, 0, 1000), "a@1 /3 b@5 /6");
    assert_contains(repair_of(cut, "cut_off")->message, "line 4");
}

static void nanoseconds_are_exact(void **state)
{
    (void)state;
    assert_string_equal(visits_text(small("sub-microsecond.json"), 0, 1),
                        "k@1700000000000000301 /1700000000000000351 "
                        "k@1700000000000000361 /1700000000000000391");
}

static void kernels_run_on_devices(void **state)
{
    (void)state;
    const memory_run *kept = small("renamed-comm.json");
    assert_int_equal(kept->run->locations[0].kind, MEDEA_LOCATION_DEVICE);
    assert_string_equal(region_named(kept, "gemm")->role, "kernel");
    assert_int_equal(totals_of(kept, "ncclDevKernel_Broadcast").exclusive_ns, 20000);
}

static void files_are_processes_whatever_their_pids(void **state)
{
    (void)state;
    assert_int_equal(small("no-rank.json")->run->process_count, 1);
    const char *paths[] = {project_path("tests/data/host-a.json"),
                           project_path("tests/data/host-b.json")};
    memory_sink *sink = memory_sink_create();
    assert_ok(medea_ingest(paths, 2, &(medea_read_options){0}, &sink->sink, &test_error));
    assert_int_equal(sink->run_count, 1);
    assert_int_equal(sink->runs[0].run->process_count, 2);
    assert_string_equal(visits_text(&sink->runs[0], 1, 1000), "step@0 /30");
}

static void ids_counters_and_async_spans_keep_apart(void **state)
{
    (void)state;
    const memory_run *kept =
        chrome("[{'ph':'E','ts':'4','pid':'p','tid':18446744073709551615},"
               "{'ph':'B','name':'a','ts':-1,'pid':'p','tid':18446744073709551615},"
               "{'ph':'X','name':'b','ts':0,'dur':9,'pid':'p','tid':18446744073709551614,"
               " 'args':{'ts':7,'deep':[{'name':'x'}]}},"
               "{'ph':'b','name':'io','id':1,'ts':1,'pid':'p'},"
               "{'ph':'b','name':'io','id':2,'ts':2,'pid':'p'},"
               "{'ph':'e','id':1,'ts':3,'pid':'p'},{'ph':'e','id':2,'ts':5,'pid':'p'},"
               "{'args':{'used':2.5,'free':'1'},'name':'heap','ph':'C','ts':2,'pid':'p'}]");
    assert_string_equal(visits_text(kept, 0, 1000), "b@0 /9");
    assert_string_equal(visits_text(kept, 1, 1000), "a@-1 /4");
    assert_string_equal(visits_text(kept, location_named(kept, "async lane 2"), 1000), "io@2 /5");
    const medea_event *used =
        event_at(kept, location_named(kept, "counters"), MEDEA_EVENT_COUNTER, 0);
    assert_string_equal(kept->run->metrics[used->metric].name, "heap.used");
    assert_near(used->value, 2.5, 0);
    assert_int_equal(kept->run->repair_count, 0);
}

static void a_name_that_is_not_utf8_is_mended(void **state)
{
    (void)state;
    region_named(chrome("[{'ph':'X','name':'\\u00e9\\udc80','ts':1,'dur':2}]"),
                 "\u00e9\ufffd\ufffd\ufffd");
}

static void faults_are_named_by_their_line(void **state)
{
    (void)state;
    const memory_run *kept =
        chrome("[{'ph':'X','name':'a','ts':1,'dur':2},\n{'ph':'X','name':'b','ts':null,'dur':1}]");
    assert_contains(repair_of(kept, "malformed_event")->message, "line 2");
    assert_contains(ingest_error(json_file_of("[\n{'ph':'X',\n'ts' 1}]"), NULL), "line 3");
    assert_contains(ingest_error(json_file_of("{'traceEvents':[]}"), NULL), "no spans");
}

static void random_spans_keep_their_durations(void **state)
{
    (void)state;
    uint64_t seed = 5;
    medea_text text = {0};
    int64_t total_us = 0;
    for (int i = 0; i < 500; i++) {
        const int start = (int)(1000 * test_uniform(&seed)),
                  length = (int)(40 * test_uniform(&seed));
        medea_text_format(&text, "%c{'ph':'X','name':'a','ts':%d,'dur':%d}", i ? ',' : '[', start,
                          length);
        total_us += length;
    }
    const memory_run *kept = chrome(medea_text_string(&text));
    medea_text_release(&text);
    assert_well_formed(kept);
    assert_int_equal(totals_of(kept, "a").visits, 500);
    assert_int_equal(totals_of(kept, "a").inclusive_ns, total_us * 1000);
}

static const memory_run *published(const char *name)
{
    const memory_run *kept = ingest_run(shared_path(test_format("public/chrome/%s", name)), NULL);
    assert_well_formed(kept);
    return kept;
}

static void real_traces_load(void **state)
{
    (void)state;
    const memory_run *kept = published("kineto-2ranks");
    assert_int_equal(kept->run->process_count, 2);
    assert_int_equal(kept->run->locations[location_named(kept, "rank 1 stream 7")].kind,
                     MEDEA_LOCATION_DEVICE);
    /* Python's count of the events X, B and b, less the summaries. */
    assert_int_equal(totals_of(kept, NULL).visits, 9485);
    assert_int_equal(totals_of(published("clang19-main.json"), NULL).visits, 490);
    kept = published("rocprofiler-memcpy.json.gz");
    assert_int_equal(totals_of(kept, NULL).visits, 2636);
    assert_int_equal(kept->run->process_count, 1);
    assert_string_equal(medea_facts_find(&kept->run->parameters, "threads"), "2");
    assert_string_equal(visits_text(published("speedscope/out-of-order.json"), 0, 1000),
                        "A@0 B@1 C@2 /8 /9 /10");
    assert_string_equal(visits_text(published("speedscope/too-many-end-events.json"), 0, 1000),
                        "alpha@0 beta@1 /13 /14");
    assert_int_equal(
        repair_count(published("speedscope/not-enough-end-events.json"), "unbalanced_visits"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlapping_spans_are_both_kept),
        cmocka_unit_test(an_array_need_not_be_closed),
        cmocka_unit_test(events_may_be_lines_without_commas),
        cmocka_unit_test(nanoseconds_are_exact),
        cmocka_unit_test(kernels_run_on_devices),
        cmocka_unit_test(files_are_processes_whatever_their_pids),
        cmocka_unit_test(ids_counters_and_async_spans_keep_apart),
        cmocka_unit_test(a_name_that_is_not_utf8_is_mended),
        cmocka_unit_test(faults_are_named_by_their_line),
        cmocka_unit_test(random_spans_keep_their_durations),
        cmocka_unit_test(real_traces_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
