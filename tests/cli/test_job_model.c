/* Models of job logs: what is drawn from them must queue like the source. */
#include "base/text.h"
#include "shell.h"

/* Every later version must read this file as it is. */
#define FIXTURE project_path("tests/data/model-v2.json")

static double ask(const char *file, const char *expression)
{
    return json_number(medea_json("sql 'SELECT %s AS x FROM jobs' %s", expression, file),
                       "rows/0/x");
}

static double mean_wait(const char *log)
{
    return json_number(medea_json("whatif %s --policy easy", log), "summary/mean_wait");
}

static double autocorrelation(const char *log)
{
    shell_ok("medea sql 'SELECT ln(run_time) AS x FROM jobs WHERE run_time > 0' %s --csv >x.csv",
             log);
    return json_number(medea_json("describe x.csv"), "columns/0/autocorrelation");
}

static void assert_queues_alike(const char *log)
{
    enum { SEEDS = 3 };
    const char *users = "count(DISTINCT user)", *reached = "avg(run_time >= requested_time)";
    yajl_val out = medea_json("model %s -o log.json", log);
    const double wanted = mean_wait(log);
    double wait = 0;
    for (int seed = 1; seed <= SEEDS; seed++) {
        shell_ok("medea synth log.json --seed %d -o drawn.swf", seed);
        wait += mean_wait("drawn.swf") / SEEDS;
    }
    assert_near(log10(wait / wanted), 0, log10(1.3));
    assert_close(json_number(out, "summary/mean_wait"), wanted, 1e-9);
    assert_close(json_number(out, "summary/model_mean_wait"), wait, 0.3);
    assert_near(autocorrelation("drawn.swf"), autocorrelation(log), 0.1);
    assert_close(ask("drawn.swf", users), ask(log, users), 0.05);
    assert_near(ask("drawn.swf", reached), ask(log, reached), 0.01);
    assert_true(ask("drawn.swf", "count(DISTINCT requested_time)") <=
                ask(log, "count(DISTINCT requested_time)"));
    assert_close(ask("drawn.swf", "sum(run_time * processors)"),
                 ask(log, "sum(run_time * processors)"), 0.01);
}

/* Users submit bursts of like jobs, some of which are stopped at a round limit. */
static const char *bursty_log(void)
{
    medea_text text = {0};
    uint64_t seed = 7;
    double time = 0;
    medea_text_add(&text, "; MaxProcs: 64\n");
    for (int job = 1; job < 2500;) {
        const int user = 7001 + job / 100 + (int)(10 * test_uniform(&seed));
        const int width = 1 << (user % 6), size = (int)fmin(pow(test_uniform(&seed), -0.7), 40);
        const double usual = exp(6.5 + test_normal(&seed));
        const double limit = usual < 400 ? 600 : usual < 2400 ? 3600 : 14400;
        time -= 900 * log(test_uniform(&seed));
        for (int i = 0; i < size; i++, job++)
            medea_text_format(&text, "%d %.0f -1 %.0f %d -1 -1 %d %.0f -1 1 %d -1 -1 -1 -1 -1 -1\n",
                              job, time += 5,
                              fmin(limit, ceil(usual * exp(0.4 * test_normal(&seed)))), width,
                              width, limit, user);
    }
    const char *path = scratch_file("bursty.swf", medea_text_string(&text));
    medea_text_release(&text);
    return path;
}

static void a_bursty_log_queues_alike_and_stays_private(void **state)
{
    (void)state;
    assert_queues_alike(bursty_log());
    assert_true(ask("drawn.swf", "max(0 + user)") < 7000);
    assert_string_equal(shell_ok("cut -s -d' ' -f2,4,5 bursty.swf drawn.swf | grep '^[1-9]' | "
                                 "sort | uniq -d | awk 'END { print (NR < 10) }'"),
                        "1\n");
}

static void a_real_log_queues_alike(void **state)
{
    (void)state;
    shell_ok("zcat %s | head -n 5000 >kth.swf",
             shared_path("public/swf/KTH-SP2-1996-2.1-cln.swf.gz"));
    assert_queues_alike("kth.swf");
    shell_ok("medea synth log.json --rows 30000 -o long.swf");
    assert_near(log10(mean_wait("long.swf") / mean_wait("kth.swf")), 0, log10(1.3));
}

static void a_version_2_model_draws_what_it_says(void **state)
{
    (void)state;
    const char *file = "second.swf";
    shell_ok("medea synth %s -o %s", FIXTURE, file);
    assert_near(ask(file, "count(*)"), 600, 0);
    assert_near(ask(file, "count(DISTINCT user)"), 12, 0);
    assert_near(ask(file, "count(DISTINCT requested_time)"), 3, 0);
    assert_near(ask(file, "sum(run_time > requested_time)"), 0, 0);
    assert_near(ask(file, "avg(run_time = requested_time)"), 0.25 * 0.2, 0.01);
    assert_close(ask(file, "sum(run_time * processors)"), 18000 * 3600.0, 0.01);
    assert_close(ask(file, "max(submit_time)"), 599 / 6.0 * 3600, 1e-5);
}

static void independent_jobs_that_never_wait_stay_independent(void **state)
{
    (void)state;
    shell_ok("awk 'function u() { x = x * 16807 %% 2147483647; return x / 2147483647 } BEGIN { "
             "x = 7777; print \"; MaxProcs: 48\"; for (i = 1; i <= 300; i++) { "
             "t += int(-12000 * log(u())); p = 4 ^ int(3 * u()); "
             "print i, t, 0, 60 + int(7000 * u()), p, -1, -1, p, 7200, -1, 1, 1 + int(3 * u()), "
             "\"1 -1 1 -1 -1 -1\" } }' >calm.swf");
    const char *told = strstr(json_lines(medea_json("model calm.swf -o calm.json"), "findings"),
                              "the next one's by ");
    assert_non_null(told);
    assert_near(strtod(strstr(told, "and by ") + strlen("and by "), NULL),
                strtod(told + strlen("the next one's by "), NULL), 0.1);
}

static void any_size_and_load_can_be_drawn(void **state)
{
    (void)state;
    static const int sizes[] = {1, 2, 50, 601, 2000};
    for (size_t i = 0; i < MEDEA_COUNT(sizes); i++) {
        shell_ok("medea synth %s --rows %d --load 0.9 -o any.swf && grep -v '^;' any.swf | sort -c "
                 "-s -n -k2,2",
                 FIXTURE, sizes[i]);
        assert_near(ask("any.swf", "count(*)"), sizes[i], 0);
        if (sizes[i] >= 50)
            assert_close(ask("any.swf", "sum(run_time * processors) / max(submit_time) / 256"), 0.9,
                         1e-4);
    }
    assert_contains(shell_ok("medea synth %s -o any.csv >&2; head -n 2 any.csv", FIXTURE),
                    "requested_time,user\n0,");
}

static void damaged_habits_are_refused(void **state)
{
    (void)state;
    static const char *const damages[][2] = {
        {"s/100,70/100/", "period 2: \"jobs\" must"},
        {"s/600, 3600, 14400/600, 60/", "\"limits\" must"},
        {"s/\"run_length\": 2/\"run_length\": 0/", "cluster 1: \"run_length\" must"},
        {"s/\"arrivals\"/\"other\"/", "go with arrivals"}};
    for (size_t i = 0; i < MEDEA_COUNT(damages); i++) {
        shell_ok("sed '%s' %s >bad.json", damages[i][0], FIXTURE);
        assert_refused(1, damages[i][1], "synth bad.json -o bad.csv");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bursty_log_queues_alike_and_stays_private),
        cmocka_unit_test(a_real_log_queues_alike),
        cmocka_unit_test(a_version_2_model_draws_what_it_says),
        cmocka_unit_test(independent_jobs_that_never_wait_stay_independent),
        cmocka_unit_test(any_size_and_load_can_be_drawn),
        cmocka_unit_test(damaged_habits_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
