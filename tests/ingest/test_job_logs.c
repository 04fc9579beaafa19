#include "memory_sink.h"

#define assert_cell(kept, column, row, want) assert_near(cell_number(kept, column, row), want, 1e-9)
#define assert_missing(kept, column, row) assert_string_equal(cell_text(kept, column, row), "")
#define assert_text(kept, column, row, want) assert_string_equal(cell_text(kept, column, row), want)

static const memory_run *read_sample(const char *name)
{
    return ingest_run(project_path(test_format("tests/data/%s", name)), NULL);
}

static const char *refusal(const char *text)
{
    return ingest_error(scratch_file("log", text), NULL);
}

static double column_total(const memory_run *kept, const char *name)
{
    double total = 0;
    for (size_t row = 0; row < kept->table->row_count; row++)
        total += fmax(cell_number(kept, name, row), 0);
    return total;
}

static void swf_has_a_header_and_unknowns(void **state)
{
    (void)state;
    const memory_run *kept = read_sample("header-and-unknowns.swf");
    assert_int_equal(kept->table->row_count, 3);
    assert_missing(kept, "run_time", 1);
    assert_near(column_total(kept, "run_time") / 2, 75.25, 0);
    assert_text(kept, "status", 2, "cancelled");
    assert_string_equal(medea_facts_find(&kept->run->metadata, "MaxNodes"), "12");
    assert_string_equal(medea_facts_find(&kept->run->metadata, "processors"), "48");
}

static void swf_amounts_are_for_the_whole_job(void **state)
{
    (void)state;
    const memory_run *kept = ingest_text("log", "; Queue: 2 long\n; Partition: 1 gpu\n"
                                                "1 0 5 100 4 90 2 8 200 3 0 7 8 9 2 1 -1 -1\n");
    assert_cell(kept, "cpu_time", 0, 360);
    assert_cell(kept, "memory", 0, 4 * 2048);
    assert_cell(kept, "requested_memory", 0, 8 * 3072);
    assert_text(kept, "status", 0, "failed");
    assert_text(kept, "queue", 0, "long");
    assert_text(kept, "partition", 0, "gpu");
}

static void swf_parts_count_once(void **state)
{
    (void)state;
    const memory_run *kept = ingest_text("log", "1  0 5 30 4 -1 -1 4 99 -1 1 1 1 -1 1 1 -1 -1\n"
                                                "1  0 5 10 4 -1 -1 4 99 -1 2 1 1 -1 1 1 -1 -1\n"
                                                "1 -1 5 20 4 -1 -1 4 99 -1 3 1 1 -1 1 1 -1 -1\n"
                                                "2  7 1 10 4 -1 -1 4 99 -1 2 1 1 -1 1 1 -1 -1\n"
                                                "2 -1 3 40 4 -1 -1 4 99 -1 4 1 1 -1 1 1 -1 -1\n");
    assert_near(column_total(kept, "run_time"), 80, 0);
    assert_int_equal(repair_count(kept, "partial_execution"), 2);
    assert_cell(kept, "attempt", 2, 2);
    assert_cell(kept, "submit_time", 2, 18);
    assert_text(kept, "status", 2, "failed");
}

static void swf_faults_are_named(void **state)
{
    (void)state;
    const char *job = "1 0 5 30 4 -1 -1 4 99 -1 1 1 1 -1 1 1 -1 -1\n";
    assert_contains(refusal(test_format("%s2 0 5\n%s", job, job)),
                    "line 2: 3 fields, but a job has 18");
    assert_contains(refusal(test_format("%sx%s", job, job)), "line 2: field 1 is 'x1'");
    const memory_run *kept = ingest_text("log", test_format("%s2 0 5 3", job));
    assert_int_equal(kept->table->row_count, 1);
    assert_int_equal(repair_count(kept, "cut_off"), 1);
}

/* The total is that of `awk '!/^;/ && $4 > 0 {s += $4} END {print s}'`. */
static void a_real_swf_log_agrees_with_awk(void **state)
{
    (void)state;
    const memory_run *kept =
        ingest_run(shared_path("public/swf/NASA-iPSC-1993-3.1-cln.swf.gz"), NULL);
    assert_int_equal(kept->table->row_count, 18239);
    assert_near(column_total(kept, "run_time"), 13950781, 0);
    assert_string_equal(medea_facts_find(&kept->run->metadata, "start_time"), "749458803");
    assert_string_equal(medea_facts_find(&kept->run->metadata, "time_zone"), "US/Pacific");
    assert_int_equal(ingest_run(shared_path("public/swf/evalys-easy.swf"), NULL)->table->row_count,
                     800);
}

static void sacct_names_never_shift_columns(void **state)
{
    (void)state;
    const memory_run *kept = read_sample("free-text.sacct");
    assert_int_equal(kept->table->row_count, 4);
    assert_near(column_total(kept, "run_time"), 220, 0);
    assert_text(kept, "application", 0, "fft|big");
    assert_text(kept, "application", 2, "two\nlines");
    kept = ingest_text("log", "JobID|JobName|Elapsed|Comment|\n1|a|00:10|c|d|\n2|a|b|00:20||\n");
    assert_near(column_total(kept, "run_time"), 30, 0);
    assert_contains(refusal("JobID|JobName|User|Comment\n1|a|b|c|d\n"), "not clear");
    assert_contains(refusal("JobID|JobName|ElapsedRaw\n1|a\n2|b|5\n"), "line 2: fewer fields");
    assert_contains(refusal("JobID|Elapsed\n1|00:10|3\n"), "line 2: 3 fields");
    assert_contains(refusal("JobID|Elapsed\n1|soon\n"),
                    "line 2: 'soon' in column 2 is not a duration");
    assert_int_equal(repair_count(ingest_text("log", "JobID|Elapsed\n1|00:10\n2|00:"), "cut_off"),
                     1);
}

static void sacct_durations_and_steps(void **state)
{
    (void)state;
    const memory_run *kept = read_sample("durations.sacct");
    assert_cell(kept, "run_time", 0, 93600);
    assert_cell(kept, "cpu_time", 1, 150.5);
    assert_missing(kept, "requested_time", 1);
    assert_missing(kept, "requested_time", 2);
    kept = read_sample("steps.sacct");
    assert_int_equal(kept->table->row_count, 1);
    assert_near(cell_number(kept, "run_time", 0) * cell_number(kept, "processors", 0), 400, 0);
    assert_near(cell_number(kept, "cpu_time", 0) / 400, 0.75, 0.001);
    assert_cell(kept, "memory", 0, 0x1p32);
    assert_cell(kept, "requested_memory", 0, 0x1p33);
    kept = ingest_text("log", "JobID|Elapsed|TotalCPU\n1|01:00|00:00:00\n");
    assert_missing(kept, "cpu_time", 0);
}

static void sacct_memory_and_resources(void **state)
{
    (void)state;
    const memory_run *kept = ingest_text("log", "JobID|NCPUS|NNodes|ReqMem|TimelimitRaw|AllocTRES\n"
                                                "1_3|4|2|1.50Gc|90|\n2+1|2K|2|500Mn||\n3|1|1|0n||\n"
                                                "4|||||billing=9,cpu=6,mem=3G,node=2\n");
    assert_cell(kept, "requested_memory", 0, 6 * 0x1p30);
    assert_cell(kept, "requested_time", 0, 5400);
    assert_cell(kept, "requested_memory", 1, 1000 * 0x1p20);
    assert_cell(kept, "processors", 1, 2048);
    assert_missing(kept, "requested_memory", 2);
    assert_cell(kept, "processors", 3, 6);
    assert_cell(kept, "requested_memory", 3, 3 * 0x1p30);
}

static void sacct_keeps_each_attempt_once(void **state)
{
    (void)state;
    const memory_run *kept = ingest_text(
        "log", "JobID|Submit|Start|End|State\n"
               "5|2024-03-01T08:01:00|2024-03-01T08:02:00|2024-03-01T08:03:00|REQUEUED\n"
               "5|2024-03-01T08:03:00|2024-03-01T08:05:00|Unknown|RUNNING\n"
               "6|2024-03-01T08:00:00|None|2024-03-01T08:00:30|CANCELLED by 1001\n"
               "JobID|Submit|Start|End|State\n"
               "5|2024-03-01T08:03:00|2024-03-01T08:05:00|2024-03-01T08:15:00|TIMEOUT\n");
    assert_int_equal(kept->table->row_count, 3);
    assert_string_equal(medea_facts_find(&kept->run->metadata, "start_time"), "1709280000");
    assert_cell(kept, "attempt", 1, 2);
    assert_cell(kept, "submit_time", 1, 180);
    assert_cell(kept, "wait_time", 1, 120);
    assert_cell(kept, "run_time", 1, 600);
    assert_text(kept, "status", 1, "timeout");
    assert_text(kept, "status", 2, "cancelled");
    assert_missing(kept, "run_time", 2);
}

static void sacct_in_fixed_widths(void **state)
{
    (void)state;
    const char *header = "JobID           JobName  Partition  AllocCPUS      State    Elapsed \n"
                         "------------ ---------- ---------- ---------- ---------- ---------- \n";
    const memory_run *kept = ingest_text(
        "log",
        test_format("%s41               my job       main          4 OUT_OF_ME+   00:01:40 \n"
                    "41.batch          batch                     4     FAILED   00:01:40 \n"
                    "12345678_10+ long_name+       main          8 CANCELLED+ 10-00:00:+ \n"
                    "12345678_10+      batch                     8  CANCELLED 10-00:00:+ \n",
                    header));
    assert_int_equal(kept->table->row_count, 2);
    assert_text(kept, "application", 0, "my job");
    assert_text(kept, "status", 0, "out_of_memory");
    assert_cell(kept, "run_time", 0, 100);
    assert_missing(kept, "run_time", 1);
    assert_non_null(repair_of(kept, "cut_number"));
    assert_contains(refusal(test_format("%s41 job main 4 COMPLETED 00:01:40\n", header)), "line 3");
}

static void only_sacct_is_taken_for_sacct(void **state)
{
    (void)state;
    assert_string_equal(ingest_text("a.csv", "JobID,User,runtime\n1,a,5\n")->run->format, "csv");
    assert_string_equal(ingest_text("a.csv", "jobid,user,start,end\n1,a,5,7\n")->run->format,
                        "csv");
    assert_string_equal(ingest_text("a.csv", "start|end|n\n5|7|3\n")->run->format, "csv");
    const memory_run *kept = ingest_text("a.csv", "JobID,JobName,Elapsed\n1,\"a,b\",00:05\n");
    assert_text(kept, "application", 0, "a,b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(swf_has_a_header_and_unknowns),
                                       cmocka_unit_test(swf_amounts_are_for_the_whole_job),
                                       cmocka_unit_test(swf_parts_count_once),
                                       cmocka_unit_test(swf_faults_are_named),
                                       cmocka_unit_test(a_real_swf_log_agrees_with_awk),
                                       cmocka_unit_test(sacct_names_never_shift_columns),
                                       cmocka_unit_test(sacct_durations_and_steps),
                                       cmocka_unit_test(sacct_memory_and_resources),
                                       cmocka_unit_test(sacct_keeps_each_attempt_once),
                                       cmocka_unit_test(sacct_in_fixed_widths),
                                       cmocka_unit_test(only_sacct_is_taken_for_sacct)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
