/* The monitors' other forms of output, as they print them. */
#include "answers.h"

#define BANNER "Linux 6.1.0 (n1) \t03/14/24 \t_x86_64_\t(2 CPU)\n\n"
#define TASKS "# Time PID %CPU RSS Command\n"
#define OF(metric) " FROM samples WHERE metric = '" metric "'"

static void mpstat_and_pidstat(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"mpstat-A.txt", "entity, value, interval" OF("%usr") " AND time % 60 = 41",
         .answer = "all,49.5,1 cpu0,0,1 cpu1,99,1 node0,49.5,1"},
        {"mpstat-A.txt", "sum(value)" OF("36/s") " AND time % 60 = 41", .answer = "2"},
        {"mpstat-A.txt", "format FROM runs", .answer = "mpstat"},
        {BANNER "08:00:00 CPU CORE SOCK NODE %usr %iowait %irq\n08:00:02 all 50.0 0.0 0.0\n"
                "08:00:02 1 1 0 0 90.0 0.0 0.0\n",
         "entity, value" OF("%usr"), .answer = "all,50 cpu1,90"},
        {"pidstat-h.txt", "entity, value, interval" OF("%CPU"),
         .answer = "sh 9664,14, sh 9664,15,1 sh 9664,15,1"},
        {BANNER
         "11:59:59 PM USER TGID TID %CPU CPU Command\n12:00:01 AM ann 7 - 150.0 1 a.out -n 2\n"
         "12:00:01 AM ann - 8 50.0 0 |__a.out\nAverage: ann 7 - 150.0 - a.out -n 2\n",
         "entity, time, interval, value FROM samples",
         .answer = "a.out -n 2 7,1710460801,2,150 \"|__a.out 8\",1710460801,2,50"},
        /* Idle tasks are not listed. */
        {BANNER "08:00:00 PID %CPU Command\n08:00:02 7 80.0 a\n08:00:02 PID %CPU Command\n"
                "08:00:04 PID %CPU Command\n08:00:06 7 40.0 a\n08:00:06 8 20.0 b\n"
                "08:00:06 PID %CPU Command\n",
         "entity, avg(value), sum(interval), max(time) % 60 FROM samples GROUP BY 1",
         .answer = "a 7,30,8,8 b 8,5,8,8"},
        {BANNER TASKS TASKS "08:00:04 7 80.0 10 a\n" TASKS TASKS "08:00:08 7 40.0 30 a\n" TASKS,
         "time % 60, value FROM samples ORDER BY metric, time",
         .answer = "2,0 4,80 6,0 8,40 10,0 4,10 6,10 8,30"},
        {BANNER "# Time UID PID RSS kB_rd/s Command\n1710403200 0 7 1.5M -1.00 a\n",
         "time, value, unit FROM samples", .answer = "1710403200,1536,KiB 1710403200,,KiB/s"}};
    assert_answers(answers, MEDEA_COUNT(answers));
}

static void memory_without_the_number_of_tasks(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"JobID|AllocCPUS|Elapsed|MaxRSS\n1|8|00:01:00|\n1.batch|8|00:01:00|1K\n"
         "2|8|00:01:00|\n2.batch|8|00:01:00|1K\n2.0|8|00:01:00|4K\n"
         "3|1|00:01:00|\n3.0|1|00:01:00|2K\n",
         "job, memory FROM jobs", .answer = "1,1024 2, 3,2048"}};
    assert_answers(answers, MEDEA_COUNT(answers));
}

static void iostat(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"iostat-xt.txt", "entity, value, interval, unit" OF("rkB/s") " ORDER BY time",
         .answer = "vda,,,KiB/s vda,80,1,KiB/s vda,0,1,KiB/s"},
        {"iostat-xt.txt", "avg(value)" OF("%user"), .answer = "49.625"},
        /* -y -h */
        {BANNER "\n2024-03-14T08:00:00+0100\n tps kB_read/s Device\n 2.00 1.5M sda\n\n"
                "2024-03-14T08:00:05+0100\n tps kB_read/s Device\n 2.00 4.0k sda\n",
         "time, value" OF("kB_read/s"), .answer = "1710399600,1536 1710399605,4"},
        {BANNER "Device: tps Blk_read/s\nsda 9,00 1\n\nDevice: tps Blk_read/s\n"
                "a-long-volume-name\n  3,50 1\n",
         "entity, time, value" OF("tps"), .answer = "sda,0, a-long-volume-name,1,3.5"}};
    assert_answers(answers, MEDEA_COUNT(answers));
}

static void a_condition_keeps_the_order_of_time(void **state)
{
    (void)state;
    assert_string_equal(shell_ok("medea export '%s' --from samples --columns value --where "
                                 "\"metric = 'sy'\" --quiet | tail -2",
                                 project_path("tests/data/bsd.vmstat")),
                        "10\n6\n");
}

static void colours_and_a_spreadsheet_change_nothing(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {BANNER "08:00:00 CPU %usr %iowait %irq\n08:00:02 \033[32;22mall\033[0m\xc2\xa0\033[34;1m "
                "50.0\033[0m 0.0 0.0\n",
         "entity, value" OF("%usr"), .answer = "all,50"},
        {"# hostname,interval,timestamp,CPU,%user,Remarks\nn1,10.0,2024-03-14 "
         "08:00:00,-1.0,40,seen\n"
         "n1,10.0,2024-03-14 08:00:10,-1.0,30,\n",
         "entity, value FROM samples", .answer = "all,40 all,30"},
        {"JobID,User,Submit,State\n7.0,ann,02/04/2024 08:00,FAILED\n8.0,ann,13/04/2024 "
         "08:00,FAILED\n",
         "job, submit_time / 86400 FROM jobs", .answer = "7,0 8,11"}};
    assert_answers(answers, MEDEA_COUNT(answers));
}

static void a_description_weighs_by_interval(void **state)
{
    (void)state;
    const char *path = project_path("tests/data/restart.sadf");
    assert_near(json_number(medea_json("describe '%s' --columns %%user", path), "columns/0/mean"),
                40, 1e-12);
    scratch_file("uneven.sadf", "# hostname;interval;timestamp;CPU;%user\nn;10;1700000010;-1;90\n"
                                "n;10;1700000020;-1;60\nn;80;1700000100;-1;10\n");
    yajl_val json = medea_json("describe uneven.sadf");
    assert_int_equal(json_length(json, "columns"), 1);
    assert_near(json_number(json, "columns/0/mean"), 23, 1e-12);
    assert_near(json_number(json, "columns/0/median"), 10, 0);
    assert_near(json_number(json, "columns/0/p95"), 90, 0);
    /* The weighted squares, 721, over 1 less the sum of the squared weights. */
    assert_close(json_number(json, "columns/0/sd"), sqrt(721 / 0.34), 1e-12);
    assert_near(json_number(medea_json("describe uneven.sadf --from samples --columns value"),
                            "columns/0/mean"),
                23, 1e-12);
}

static void sadf_in_any_order_of_columns(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"%idle;%user;CPU;timestamp;interval;# hostname\n60;40;-1;2024-03-14 08:00:00 UTC;10;n1\n",
         "host, entity, time, interval, value" OF("%user"), .answer = "n1,all,1710403200,10,40"},
        {"# hostname;interval;timestamp;%idle;CPU;%user\nn1;10;2024-03-14 08:00:00 UTC;60;1;40\n",
         "entity, value FROM samples", .answer = "cpu1,60 cpu1,40"}};
    assert_answers(answers, MEDEA_COUNT(answers));
}

static void perf_in_its_three_forms(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"twice.perf", "sum(value)" OF("task-clock"), .answer = "20"},
        {"5,,cs,2000000,100.00,,\n5,,cs,2000000,100.00,,\n7,,cs,3000000,100.00,,\n",
         "time, value FROM samples", .answer = "0,5 1,7"},
        {"interval-text.perf", "metric, sum(value) FROM samples GROUP BY 1",
         .answer = "page-faults,1500 task-clock,1850.75"},
        {"stat-json.perf", "value, unit FROM samples", .answer = "12.5,msec 51,"},
        {"result: 42\n\n Performance counter stats for './a' (5 runs):\n\n"
         "  1.200,50 msec task-clock  #  0,9 CPUs utilized  ( +-  2,50% )\n"
         "  2.400.000      cycles      #  2,0 GHz  (50,00%)\n"
         "                             #  0,10 stalled cycles per insn\n"
         "  <not supported>  branches\n\n  1,3000 +- 0,0100 seconds time elapsed\n",
         "metric, value FROM samples",
         .answer =
             "task-clock,1200.5 task-clock spread,2.5 cycles,2400000 branches, elapsed_time,1.3"},
        {"unindented.perf", "region, inclusive, exclusive FROM profile WHERE metric = 'samples'",
         .answer = "main,2,1 inner,1,1"}};
    assert_answers(answers, MEDEA_COUNT(answers));
}

static void vmstat_of_other_systems(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"bsd.vmstat", "time, value" OF("sy") " ORDER BY time", .answer = "0, 1,10 2,6"},
        {"bsd.vmstat", "avg(value)" OF("syscalls"), .answer = "8000"},
        {"bsd.vmstat", "max(value) / 1024" OF("avm"), .answer = "812"},
        {" kthr memory page disk faults cpu\n r b w swap free re mf s0 -- in sy cs us sy id\n"
         " 0 0 0 9 8 1 1 0 0 1 2 3 4 5 91\n 0 0 0 9 8 1 1 0 0 1 20 3 4 6 90\n",
         "metric, value FROM samples WHERE time = 1 AND metric LIKE 'sy%' ORDER BY 2 DESC",
         .answer = "syscalls,20 sy,6"}};
    assert_answers(answers, MEDEA_COUNT(answers));
}

static void slurm_jobs_that_did_not_just_run(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"never-started.sacct", "count(*), avg(wait_time), sum(status = 'pending') FROM jobs",
         .answer = "6,60,4"},
        {"JobID|State\n7_[1,4-8:2,10%2]|PENDING\n", "job FROM jobs",
         .answer = "7_1 7_4 7_6 7_8 7_10"},
        {"JobID|State\n7_[0-999999999]|PENDING\n8_[1,2,3...]|PENDING\n", "count(*) FROM jobs",
         .answer = "2"},
        {"cut-ids.sacct", "count(*), sum(run_time * processors) FROM jobs", .answer = "3,600"},
        {"suspended.sacct", "run_time FROM jobs", .answer = "7200 3600"},
        {"gpus.sacct", "gpus FROM jobs", .answer = "4 0 2"},
        {"JobID|Submit|Eligible|AllocGRES|ConsumedEnergy\n"
         "1|2024-05-06T08:00:00|2024-05-06T08:10:00|gpu:v100:2,mic:1|1.50K\n"
         "2|2024-05-06T08:00:00|Unknown||0\n",
         "eligible_time, gpus, energy FROM jobs", .answer = "600,2,1500 ,0,"}};
    assert_answers(answers, MEDEA_COUNT(answers));
}

static void versions_are_not_numbers(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"versions.csv", "version, avg(seconds) FROM versions GROUP BY 1",
         .answer = "1.1,11 1.10,21 1.2,15"},
        {"python,s\n3.9,1\n3.9,2\n3.10,3\n3.10,4\n2.0,5\n2.0,6\n", "DISTINCT python FROM t",
         .answer = "3.9 3.10 2.0"},
        {"price,s\n1.5,1\n1.50,2\n2.25,3\n", "sum(price), typeof(price) FROM t",
         .answer = "5.25,real"},
        {"ghz,s\n2.10,1\n2.10,2\n2.25,3\n2.25,3\n", "DISTINCT typeof(ghz) FROM t",
         .answer = "real"}};
    assert_answers(answers, MEDEA_COUNT(answers));
}

static void a_row_has_a_limit(void **state)
{
    (void)state;
    shell_ok(
        "{ printf 'a,b\\n1,2\\n3,'; head -c 67200000 /dev/zero | tr '\\0' x; echo; } > long.csv");
    assert_refused(1, "line 3: the row is longer than the limit of 64 MiB", "describe long.csv");
}

static void paraver_applications_may_follow_a_comma(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"#Paraver (1/1/24 at 08:00):9_ns:0:2:1(1:1),2(1:1,2:1)\n1:0:2:2:2:0:9:1\n",
         "count(*) FROM locations", .answer = "4"},
        {"#Paraver (1/1/24 at 08:00):9_ns:0:2:1(1:1),0,2(1:1,2:1),0\n1:0:2:2:2:0:9:1\n",
         "count(*) FROM locations", .answer = "4"}};
    assert_answers(answers, MEDEA_COUNT(answers));
}

#define REGION(name, first, second) "REGION " name "\nDATA " first "\nDATA " second "\n"
#define EXPERIMENT "PARAMETER p\nPOINTS 1 2\nMETRIC time\n"
#define PARTS "callpath, inclusive, exclusive FROM profile WHERE run LIKE '%p=1%'"

static void extrap_regions_that_include_each_other_count_once(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {EXPERIMENT REGION("loop", "10", "20") REGION("  a", "6", "12") REGION("  b", "3", "6")
             REGION("output", "1", "1"),
         PARTS, .answer = "loop,10,1 loop/a,6,6 loop/b,3,3 output,1,1"},
        {EXPERIMENT REGION("a", "6", "12") REGION("main", "10", "20"), PARTS,
         .answer = "main,10,4 main/a,6,6"},
        {EXPERIMENT REGION("step", "10", "20") REGION("a", "6", "12") REGION("b", "4", "8"), PARTS,
         .answer = "step,10,0 step/a,6,6 step/b,4,4"},
        {EXPERIMENT REGION("main", "10", "20") REGION("a", "8", "16") REGION("b", "7", "14"), PARTS,
         .answer = "main,10,0 main/a,8,8 main/b,7,2"},
        /* Nothing says that these nest. */
        {EXPERIMENT REGION("a", "10", "20") REGION("b", "3", "6") REGION("c", "2", "4"), PARTS,
         .answer = "a,10,10 b,3,3 c,2,2"},
        {EXPERIMENT REGION("main", "1", "2") REGION("  a", "6", "12"), PARTS,
         .answer = "main,1,1 a,6,6"}};
    assert_answers(answers, MEDEA_COUNT(answers));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mpstat_and_pidstat),
        cmocka_unit_test(memory_without_the_number_of_tasks),
        cmocka_unit_test(iostat),
        cmocka_unit_test(a_description_weighs_by_interval),
        cmocka_unit_test(colours_and_a_spreadsheet_change_nothing),
        cmocka_unit_test(a_condition_keeps_the_order_of_time),
        cmocka_unit_test(sadf_in_any_order_of_columns),
        cmocka_unit_test(perf_in_its_three_forms),
        cmocka_unit_test(vmstat_of_other_systems),
        cmocka_unit_test(slurm_jobs_that_did_not_just_run),
        cmocka_unit_test(versions_are_not_numbers),
        cmocka_unit_test(a_row_has_a_limit),
        cmocka_unit_test(paraver_applications_may_follow_a_comma),
        cmocka_unit_test(extrap_regions_that_include_each_other_count_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
