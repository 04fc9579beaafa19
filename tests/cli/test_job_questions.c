/* `whatif`, `efficiency`, `compare` and `export` on job logs, as users run them. */
#include "base/text.h"
#include "shell.h"

/* On 4 processors, job 2 must wait for job 1. Job 3 can pass it only if its limit is exact. */
static const char *small_log(const char *name, int second_wait, int third_wait)
{
    return scratch_file(name, test_format("; MaxProcs: 4\n"
                                          "1 0 0 1000 3 -1 -1 3 1000 -1 1 1 1 -1 1 -1 -1 -1\n"
                                          "2 100 %d 500 4 -1 -1 4 500 -1 1 2 1 -1 1 -1 -1 -1\n"
                                          "3 200 %d 300 1 -1 -1 1 5000 -1 1 1 1 -1 1 -1 -1 -1\n"
                                          "4 300 -1 0 1 -1 -1 1 5000 -1 5 1 1 -1 1 -1 -1 -1\n",
                                          second_wait, third_wait));
}

static double replayed(const char *log, const char *options, const char *path)
{
    return json_number(medea_json("whatif %s %s", log, options), path);
}

static void each_change_has_its_known_effect(void **state)
{
    (void)state;
    const char *log = small_log("small.swf", 900, 1300), *mean = "summary/mean_wait";
    assert_near(replayed(log, "--policy easy", mean), 2200 / 3.0, 1e-9);
    assert_near(replayed(log, "--limits exact", mean), 900 / 3.0, 1e-9);
    assert_near(replayed(log, "--limits exact --policy fcfs", mean), 2200 / 3.0, 1e-9);
    assert_near(replayed(log, "--processors +100%", mean), 0, 0);
    assert_near(replayed(log, "--load +100%", mean), (950 + 1400) / 3.0, 1e-9);
    assert_near(replayed(log, "--load 13.25", mean), (950 + 1400) / 3.0, 1e-9);
    assert_near(replayed(log, "--speed 2", mean), (400 + 550) / 3.0, 1e-9);
    assert_near(replayed(log, "", "summary/utilisation"), 5300 / (4 * 1800.0), 1e-12);
    assert_near(replayed(log, "", "summary/mean_slowdown"), (1 + 2.8 + 16 / 3.0) / 3, 1e-12);
    yajl_val out = medea_json("whatif %s --policy easy,fcfs --processors 4,8", log);
    assert_int_equal(json_length(out, "configurations"), 4);
    assert_near(json_number(json_row(out, "users", "user", "1"), "mean_wait"), 650, 0);
    assert_near(json_number(json_row(out, "sizes", "processors", "1"), "mean_wait"), 1300, 0);
    assert_contains(json_lines(medea_json("whatif %s --processors 3", log), "warnings"),
                    "too wide");
    assert_contains(json_lines(medea_json("whatif %s --processors 3", log), "findings"),
                    "1 of the jobs can no longer run");
    assert_refused(2, "--policy takes easy or fcfs, not 'sjf'", "whatif %s --policy sjf", log);
    assert_refused(2, "--processors takes", "whatif %s --processors 2.5", log);
    assert_refused(2, "--ideal is for a trace", "whatif %s --ideal", log);
    assert_refused(1, "no job log", "whatif %s", scratch_file("other.csv", "a,b\n1,2\n"));
}

static void a_far_replay_shows_only_relative_changes(void **state)
{
    (void)state;
    const char *near = shell_ok("medea whatif %s --limits exact", small_log("near.swf", 900, 1300));
    const char *far = shell_ok("medea whatif %s --limits exact", small_log("far.swf", 9000, 9000));
    assert_contains(near, "near enough");
    assert_contains(near, "300 s");
    assert_contains(far, "only relative changes");
    assert_contains(far, "falls by 59.1%");
    assert_null(strstr(far, "300 s"));
}

/* The figures are those of a separate implementation. */
static void real_logs_give_the_reference_waits(void **state)
{
    (void)state;
    yajl_val out = medea_json("whatif %s --policy easy,fcfs --processors 100,120",
                              shared_path("public/swf/KTH-SP2-1996-2.1-cln.swf.gz"));
    assert_near(json_number(out, "configurations/0/mean_wait"), 6419, 0.5);
    assert_near(json_number(out, "configurations/1/mean_wait"), 2464, 0.5);
    assert_near(json_number(out, "configurations/2/mean_wait"), 218981, 0.5);
    assert_near(replayed(shared_path("public/swf/SDSC-BLUE-2000-4.2-cln.swf.gz"), "--policy easy",
                         "summary/mean_wait"),
                7806, 0.5);
}

/* The worked case of docs/jobs.md. */
static void more_nodes_shorten_waits_more_than_faster_ones(void **state)
{
    (void)state;
    const char *log = shared_path("public/swf/KTH-SP2-1996-2.1-cln.swf.gz");
    yajl_val more = medea_json("whatif %s --processors 120 --load +0%%,+20%%", log);
    yajl_val faster = medea_json("whatif %s --speed 1.2 --load +0%%,+20%%", log);
    assert_near(json_number(more, "changes/0/wait_ratio"), 0.38, 0.005);
    assert_near(json_number(faster, "changes/0/wait_ratio"), 0.51, 0.005);
    assert_true(json_number(more, "changes/0/high") < json_number(faster, "changes/0/low"));
    assert_near(json_number(more, "changes/1/wait_ratio"), 0.66, 0.005);
    /* Both 20% faster is the same log on a faster clock. */
    assert_near(json_number(faster, "changes/1/wait_ratio"), 1 / 1.2, 0.001);
}

static void waste_and_waiting_add_up(void **state)
{
    (void)state;
    const char *log = scratch_file(
        "waste.sacct",
        "JobID|User|Account|Partition|Submit|Eligible|Start|Elapsed|AllocCPUS|TotalCPU|ReqMem|"
        "MaxRSS|NTasks|State|AllocTRES|ConsumedEnergyRaw\n"
        "1|ann|x|cpu|2024-01-10T08:00:00|2024-01-10T08:00:00|2024-01-10T08:10:00|01:00:00|4|"
        "03:00:00|4G|3G|1|COMPLETED|cpu=4|1000\n"
        "2|bob|x|gpu|2024-01-10T08:00:00|2024-01-10T09:00:00|2024-01-10T09:10:00|02:00:00|8|"
        "04:00:00|10G|2G|1|TIMEOUT|cpu=8,gres/gpu=2|5000\n"
        "3|ann|y|cpu|2024-01-10T08:00:00|2024-01-10T08:00:00|2024-01-10T08:10:00|00:30:00|2|"
        "01:00:00|1G|1G|1|OUT_OF_MEMORY|cpu=2|200\n");
    yajl_val out = medea_json("efficiency %s", log);
    assert_string_equal(json_string(out, "waste/0/user"), "bob");
    assert_near(json_number(out, "waste/0/unused_cpu_time"), 12 * 3600, 0);
    assert_near(json_number(out, "waste/0/gpu_time"), 4 * 3600, 0);
    assert_near(json_number(out, "waste/0/timeout_time"), 16 * 3600, 0);
    assert_near(json_number(out, "waste/0/unused_memory_gib_hours"), 16, 0);
    assert_near(json_number(out, "waste/1/unused_cpu_time"), 3600, 0);
    assert_near(json_number(out, "waste/1/failed_time"), 3600, 0);
    assert_near(json_number(out, "waste/1/energy"), 1200, 0);
    assert_near(json_number(out, "waste/1/lost_energy"), 200, 0);
    assert_near(json_number(out, "waste_by_account/0/unused_cpu_time"), 13 * 3600, 0);
    assert_string_equal(json_string(out, "waste_by_partition/0/partition"), "gpu");
    assert_near(json_number(out, "summary/dependency_wait"), 1200, 0);
    assert_near(json_number(out, "summary/machine_wait"), 600, 0);
    assert_near(replayed(log, "", "summary/logged_mean_wait"), 600, 0);
    assert_near(json_number(json_row(out, "job_classes", "class", "bob"), "dependency_wait"), 3600,
                0);
}

static void what_the_log_does_not_say_is_unknown(void **state)
{
    (void)state;
    yajl_val out = medea_json("efficiency %s", small_log("small.swf", 900, 1300));
    assert_true(isnan(json_number(out, "waste/0/unused_cpu_time")));
    assert_true(isnan(json_number(out, "waste/0/gpu_time")));
    assert_true(isnan(json_number(out, "job_classes/0/dependency_wait")));
}

/* 120 days from 2024-01-01 with 50 jobs each. A wide job waits 10 times as long as a narrow one.
 * From day 60, the share of wide ones is `wide` in place of 20%, and waits in the top tenth of
 * their kind are multiplied by `tail`. */
static const char *changed_log(const char *name, double wide, double tail)
{
    medea_text text = {0};
    uint64_t seed = 11;
    medea_text_add(&text,
                   "; MaxProcs: 64\n; UnixStartTime: 1704063600\n; TimeZoneString: Europe/Rome\n");
    for (int job = 0; job < 6000; job++) {
        const bool is_since = job >= 3000, is_wide = test_uniform(&seed) < (is_since ? wide : 0.2);
        const double chance = test_uniform(&seed), usual = is_wide ? 6000 : 600;
        const double wait = chance < 0.9
                                ? usual * chance
                                : usual + 200000 * (tail != 1) * chance * (is_since ? tail : 1);
        medea_text_format(&text, "%d %d %.0f 900 %d -1 -1 -1 -1 -1 1 %d -1 -1 -1 -1 -1 -1\n",
                          job + 1, job * 1728, wait, is_wide ? 32 : 1,
                          1 + (int)(30 * test_uniform(&seed)));
    }
    const char *path = scratch_file(name, medea_text_string(&text));
    medea_text_release(&text);
    return path;
}

static void a_halved_tail_is_told(void **state)
{
    (void)state;
    const char *log = changed_log("tail.swf", 0.2, 0.5);
    yajl_val out = medea_json("compare %s --split 2024-03-01 --columns wait_time", log);
    assert_near(json_number(out, "groups/0/n"), 3000, 0);
    assert_string_equal(json_string(out, "tests/0/test"), "ks");
    assert_close(json_number(out, "effects/0/p95_ratio"), 0.5, 0.02);
    assert_contains(json_lines(out, "findings"), "Jobs wait less since 2024-03-01");
    assert_contains(json_lines(out, "findings"), "with a shorter tail");
    assert_null(strstr(json_lines(out, "findings"), "negligible"));
    assert_near(json_number(out, "mix/0/mix_share"), 0, 0.1);
    assert_refused(1, "the log runs from 2024-01-01 00:00", "compare %s --split 2023-05", log);
    assert_refused(2, "--split takes a date", "compare %s --split soon", log);
    assert_refused(1, "has no dates", "compare %s --split 2024-03-01",
                   small_log("small.swf", 1, 1));

    shell_ok("medea sql 'SELECT submit_time >= 5184000 AS later, wait_time FROM jobs' %s --csv "
             ">rows.csv",
             log);
    assert_contains(json_lines(medea_json("compare rows.csv --by later"), "findings"),
                    "with a shorter tail");
}

static void another_mix_is_told_from_another_machine(void **state)
{
    (void)state;
    const char *log = changed_log("mix.swf", 0.6, 1);
    yajl_val out = medea_json("compare %s --split 2024-03-01", log);
    assert_close(json_number(out, "mix/0/wait_change"), 0.4 * 5400 * 0.505, 0.1);
    assert_near(json_number(out, "mix/0/mix_share"), 1, 0.1);
    assert_near(json_number(out, "mix/0/like_for_like_ratio"), 1, 0.05);
    shell_ok("head -n 3003 %s >first.swf; sed 4,3003d %s >second.swf", log, log);
    assert_close(json_number(medea_json("compare first.swf second.swf"), "mix/0/mix"),
                 json_number(out, "mix/0/mix"), 1e-9);
}

static void batsim_gets_the_replayed_jobs(void **state)
{
    (void)state;
    shell_ok("medea export %s --to batsim -o batsim.json", small_log("small.swf", 1, 1));
    yajl_val out = json_file(scratch_path("batsim.json"));
    assert_near(json_number(out, "nb_res"), 4, 0);
    assert_int_equal(json_length(out, "jobs"), 3);
    assert_near(json_number(out, "jobs/2/subtime"), 200, 0);
    assert_near(json_number(out, "jobs/2/walltime"), 5000, 0);
    assert_near(json_number(out, "jobs/1/res"), 4, 0);
    assert_near(
        json_number(out, test_format("profiles/%s/delay", json_string(out, "jobs/2/profile"))), 300,
        0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_change_has_its_known_effect),
        cmocka_unit_test(a_far_replay_shows_only_relative_changes),
        cmocka_unit_test(real_logs_give_the_reference_waits),
        cmocka_unit_test(more_nodes_shorten_waits_more_than_faster_ones),
        cmocka_unit_test(waste_and_waiting_add_up),
        cmocka_unit_test(a_halved_tail_is_told),
        cmocka_unit_test(another_mix_is_told_from_another_machine),
        cmocka_unit_test(batsim_gets_the_replayed_jobs),
        cmocka_unit_test(what_the_log_does_not_say_is_unknown)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
