#include "base/text.h"
#include "ingest/ingest.h"
#include "trace_totals.h"
#include <stdio.h>
#include <sys/stat.h>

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

static void bad_bytes_in_names_are_mended_and_counted(void **state)
{
    (void)state;
    const memory_run *kept = small("bad-bytes.json");
    assert_int_equal(totals_of(kept, NULL).visits, 3);
    assert_int_equal(totals_of(kept, NULL).inclusive_ns, 60000);
    assert_int_equal(repair_count(kept, "bad_text"), 2);
    kept = chrome("[{'ph':'X','name':'C:\\data\\\\x\n: NaN,','ts':1,'dur':2},\n"
                  "{'ph':'X','name':'b','ts':null,'dur':1}]");
    region_named(kept, "C:\\data\\x\n: NaN,");
    assert_int_equal(repair_count(kept, "bad_text"), 1);
}

/* A fault may stand anywhere in a word of eight bytes, and in the blocks that are read. */
static void bad_bytes_are_mended_wherever_they_stand(void **state)
{
    (void)state;
    static const char *const faults[][2] = {
        {"\t", "\t"}, {"\\q", "\\q"}, {"\\'", "\""}, {"\\\\", "\\"}, {": nan,", ": nan,"}};
    uint64_t seed = 11;
    medea_text text = {0};
    int64_t counts[MEDEA_COUNT(faults)] = {0};
    for (int i = 0; i < 30000; i++) {
        const size_t kinds = MEDEA_COUNT(faults);
        const size_t fault = (size_t)(test_uniform(&seed) * (double)kinds);
        counts[fault]++;
        medea_text_format(&text, "%c%*s{'ph':'X','name':'a%s','ts':%d,'dur':1,'args':{'x':[%s]}}",
                          i ? ',' : '[', (int)(9 * test_uniform(&seed)), "", faults[fault][0], i,
                          i % 3 ? "-inf" : "null,NaN");
    }
    const memory_run *kept = chrome(medea_text_string(&text));
    medea_text_release(&text);
    for (size_t i = 0; i < MEDEA_COUNT(faults); i++)
        assert_int_equal(totals_of(kept, test_format("a%s", faults[i][1])).visits, counts[i]);
    assert_int_equal(repair_count(kept, "bad_text"), counts[0] + counts[1]);
}

static void async_spans_match_by_scope_and_across_processes(void **state)
{
    (void)state;
    const memory_run *kept = small("async-scope.json");
    assert_string_equal(visits_text(kept, location_named(kept, "async"), 1000),
                        "fetch@0 /20 request@200 /250");
    assert_string_equal(visits_text(kept, location_named(kept, "async lane 2"), 1000),
                        "fetch@10 /100");
    assert_int_equal(kept->run->repair_count, 0);
}

static size_t runs_in_folder(const char *first_name, const char *first, const char *second_name,
                             const char *second)
{
    static int count;
    const char *folder = scratch_path(test_format("folder%c", 'a' + count++));
    assert_int_equal(mkdir(folder, 0700), 0);
    assert_int_equal(rename(json_file_of(first), test_format("%s/%s", folder, first_name)), 0);
    assert_int_equal(rename(json_file_of(second), test_format("%s/%s", folder, second_name)), 0);
    memory_sink *sink = memory_sink_create();
    assert_ok(medea_ingest(&folder, 1, &(medea_read_options){0}, &sink->sink, &test_error));
    return sink->run_count;
}

static const char *one_span(int rank, int pid, const char *start)
{
    return test_format("{%s'traceEvents':[{'ph':'X','name':'a','pid':%d,'ts':%s,'dur':900}]}",
                       rank < 0 ? "" : test_format("'distributedInfo':{'rank':%d},", rank), pid,
                       start);
}

static void files_are_one_run_only_if_they_show_it(void **state)
{
    (void)state;
    static const char now[] = "1700000000000000", later[] = "1700000060000000";
    const struct {
        const char *stem, *first, *second;
        size_t runs;
    } cases[] = {{"main", one_span(-1, 1, "0"), one_span(-1, 1, "0"), 2},
                 {"main", one_span(-1, 70, "5"), one_span(-1, 81, "5"), 2},
                 {"main", one_span(-1, 70, now), one_span(-1, 81, later), 2},
                 {"main", one_span(0, 70, now), one_span(0, 81, now), 2},
                 {"rank", one_span(0, 70, now), one_span(0, 81, later), 2},
                 {"main", one_span(-1, 70, now), one_span(-1, 81, now), 1},
                 {"main", one_span(-1, 0, "0"), one_span(-1, 1, "0"), 1},
                 {"main", one_span(0, 1, "0"), one_span(1, 1, "0"), 1},
                 {"host", one_span(-1, 1, "0"), one_span(-1, 1, "0"), 1}};
    for (size_t i = 0; i < MEDEA_COUNT(cases); i++)
        if (runs_in_folder(test_format("%s-0.json", cases[i].stem), cases[i].first,
                           test_format("%s-1.json", cases[i].stem),
                           cases[i].second) != cases[i].runs)
            fail_msg("case %zu is not %zu runs", i, cases[i].runs);
}

static void profiling_windows_are_one_process_with_a_pause(void **state)
{
    (void)state;
    const memory_run *kept = small("two-windows");
    assert_well_formed(kept);
    assert_int_equal(kept->run->process_count, 2);
    assert_int_equal(kept->run->location_count, 4);
    assert_int_equal(totals_of(kept, "ProfilerStep").visits, 8);
    assert_int_equal(event_at(kept, 0, MEDEA_EVENT_ITERATION, 3)->sequence, 11);
    assert_int_equal(event_at(kept, 1, MEDEA_EVENT_PAUSE, 0)->time_ns, 6400000);
    assert_int_equal(event_at(kept, 1, MEDEA_EVENT_RESUME, 0)->time_ns, 1000000000);
    assert_int_equal(event_at(kept, 1, MEDEA_EVENT_ACTIVITY, 5)->request,
                     event_at(kept, 0, MEDEA_EVENT_LAUNCH, 5)->request);
    assert_int_equal(event_at(kept, 1, MEDEA_EVENT_ACTIVITY, 5)->bytes, 4096);
}

static void only_kernels_copies_and_fills_are_on_streams(void **state)
{
    (void)state;
    assert_string_equal(visits_text(small("gpu-annotation.json"), 1, 1000),
                        "gemm@20 /120 relu@900 /920");
    const memory_run *kept = chrome(
        "[{'ph':'X','cat':'Trace','name':'PyTorch Profiler (0)','pid':'Traces','ts':0,'dur':99},"
        "{'ph':'X','cat':'python_function','name':'idle','pid':0,'tid':0,'ts':0,'dur':50},"
        "{'ph':'X','cat':'python_function','name':'enter','pid':9,'tid':9,'ts':0,'dur':2},"
        "{'ph':'X','cat':'Operator','name':'fused','pid':9,'tid':9,'ts':1,'dur':8},"
        "{'ph':'X','cat':'Runtime','name':'cudaLaunchKernel','pid':9,'tid':9,'ts':3,'dur':1},"
        "{'ph':'X','cat':'Kernel','name':'fused','pid':0,'tid':'0','ts':5,'dur':9},"
        "{'ph':'X','cat':'Kernel','name':'inner','pid':0,'tid':'0','ts':6,'dur':1}]");
    assert_int_equal(kept->run->process_count, 1);
    assert_int_equal(kept->run->repair_count, 0);
    assert_string_equal(visits_text(kept, 0, 1000), "fused (host)@1 cudaLaunchKernel@3 /4 /9");
    assert_string_equal(region_named(kept, "cudaLaunchKernel")->role, "launch");
    assert_int_equal(kept->run->locations[location_named(kept, "thread 0")].kind,
                     MEDEA_LOCATION_THREAD);
    assert_string_equal(visits_text(kept, location_named(kept, "stream 0"), 1000), "fused@5 /14");
    assert_true(medea_is_stream(&kept->run->locations[location_named(kept, "stream 0 lane 2")]));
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
        cmocka_unit_test(bad_bytes_in_names_are_mended_and_counted),
        cmocka_unit_test(bad_bytes_are_mended_wherever_they_stand),
        cmocka_unit_test(async_spans_match_by_scope_and_across_processes),
        cmocka_unit_test(files_are_one_run_only_if_they_show_it),
        cmocka_unit_test(profiling_windows_are_one_process_with_a_pause),
        cmocka_unit_test(only_kernels_copies_and_fills_are_on_streams),
        cmocka_unit_test(faults_are_named_by_their_line),
        cmocka_unit_test(random_spans_keep_their_durations),
        cmocka_unit_test(real_traces_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
