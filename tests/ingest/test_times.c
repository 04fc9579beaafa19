/* Local times across clock changes, and dates in conditions. In Rome, the clocks went from 02:00 to
 * 03:00 on 31 March 2024, and from 03:00 back to 02:00 on 27 October. */
#include "answers.h"
#include "base/zone.h"
#include <time.h>

#define ROME "TZ=Europe/Rome"
#define SPRING "1|2024-03-31T01:30:00|2024-03-31T03:30:00"

static void zones_agree_with_libc(void **state)
{
    (void)state;
    static const char *const names[] = {"Europe/Rome", "America/Santiago", "Australia/Lord_Howe",
                                        "Africa/Casablanca", "EST5EDT,M3.2.0,M11.1.0"};
    uint64_t seed = 1;
    for (size_t i = 0; i < MEDEA_COUNT(names); i++) {
        medea_zone zone;
        assert_ok(medea_zone_load(names[i], &zone, &test_error));
        setenv("TZ", names[i], 1);
        tzset();
        for (int trial = 0; trial < 20000; trial++) {
            const time_t instant = (time_t)(test_uniform(&seed) * 2.5e9);
            struct tm parts;
            assert_non_null(localtime_r(&instant, &parts));
            assert_near(medea_zone_offset(&zone, (double)instant), (double)parts.tm_gmtoff, 0);
            assert_near(
                medea_zone_instant(&zone, (double)(instant + parts.tm_gmtoff), (double)instant - 1),
                (double)instant, 0);
        }
    }
    unsetenv("TZ");
    assert_refused(2, "'Rome' is no time zone", "describe '%s' --time-zone Rome",
                   project_path("tests/data/gpus.sacct"));
}

static void jobs_across_a_clock_change(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"JobID|Submit|Start\n" SPRING "\n", "wait_time FROM jobs", .answer = "3600",
         .before = ROME},
        {"JobID|Start|End\n" SPRING "\n", "run_time FROM jobs", .answer = "3600",
         .options = "--time-zone Europe/Rome"},
        {"JobID|Submit|Start\n" SPRING "\n",
         "value FROM run_metadata WHERE name IN ('start_time', 'time_zone') ORDER BY name",
         .answer = "1711845000 Europe/Rome", .before = ROME},
        {"JobID|Submit|Start\n" SPRING "\n", "number FROM run_metadata WHERE name = 'start_time'",
         .answer = "1711828800", .options = "--time-zone +05:30"},
        /* The log's own durations hold in any zone. */
        {"JobID|Submit|Start|Planned\n" SPRING "|01:00:00\n", "wait_time FROM jobs",
         .answer = "3600"},
        {"JobID|Submit|Start|Planned\n1|2024-03-27T01:30:00|2024-03-27T03:30:00|01:00:00\n",
         "wait_time FROM jobs", .answer = "7200"},
        {"JobID|Submit|Start|Eligible|Planned\n" SPRING "|2024-03-31T01:40:00|00:50:00\n",
         "wait_time FROM jobs", .answer = "3600"},
        /* The hour that comes twice: by the order of the stamps, and by Elapsed. */
        {"JobID|Submit|Start\n1|2024-10-27T02:50:00|2024-10-27T02:10:00\n", "wait_time FROM jobs",
         .answer = "1200", .before = ROME},
        {"JobID|Submit|Start|End|Elapsed\n"
         "1|2024-10-27T01:00:00|2024-10-27T02:30:00|2024-10-27T04:00:00|01:30:00\n",
         "wait_time FROM jobs", .answer = "9000", .before = ROME}};
    assert_answers(answers, MEDEA_COUNT(answers));
}

static void series_across_a_clock_change(void **state)
{
    (void)state;
    static const known_answer answers[] = {
        {"Linux 6.1 (n1) 2024-10-27 _x86_64_ (2 CPU)\n02:40:00 CPU %user\n02:50:00 all 1.0\n"
         "02:00:00 all 1.0\n02:10:00 all 1.0\n",
         "time, interval FROM samples", .answer = "1729990200,600 1729990800,600 1729991400,600",
         .before = ROME},
        {"r b swpd us CET\n1 0 0 5 2024-03-31 01:59:00\n1 0 0 5 2024-03-31 03:00:00\n",
         "max(interval) FROM samples", .answer = "60", .before = ROME},
        {"timestamp, index, utilization.gpu [%]\n2024/03/31 01:59:00.000, 0, 5 %\n"
         "2024/03/31 03:00:00.000, 0, 5 %\n",
         "max(interval) FROM samples", .answer = "60", .before = ROME},
        {"when,x\n2024-03-31 03:00,1\n", "\\\"when\\\" FROM t", .answer = "1711854000",
         .before = ROME},
        {"when,x\n2024-03-31 03:00,1\n", "\\\"when\\\" FROM t", .answer = "1711846800",
         .options = "--time-zone Europe/Rome"}};
    assert_answers(answers, MEDEA_COUNT(answers));
}

static void a_spreadsheet_day_number_is_a_date(void **state)
{
    (void)state;
    static const known_answer answers[] = {{"date,end\n45301,45301\n45365.3333333333,45302\n",
                                            "* FROM t",
                                            .answer = "1704844800,45301 1710403200,45302"}};
    assert_answers(answers, MEDEA_COUNT(answers));
}

static void a_table_with_the_newest_row_first_is_read_forwards(void **state)
{
    (void)state;
    shell_ok(
        "seq 60 -1 1 | awk 'BEGIN { print \"timestamp,seconds\" } "
        "{ print 1700000000 + $1 \",\" ($1 > 40 ? 20 : 10) + $1 * 7 %% 5 / 10 }' > newest.csv");
    yajl_val json = medea_json("dynamics newest.csv");
    assert_near(json_number(json, "changes/0/index"), 40, 0);
    assert_contains(json_lines(json, "findings"), " up ");
}

static double count_where(const char *source, const char *condition)
{
    return (double)json_length(medea_json("export %s --where \"%s\"", source, condition), "rows");
}

static void a_date_in_a_condition_is_a_time(void **state)
{
    (void)state;
    static const struct {
        const char *condition;
        double count;
    } cases[] = {{"date < '2024-02-01'", 2},
                 {"'2024-02' <= date", 2},
                 {"date='25.01.2024'", 1},
                 {"date LIKE '2024-01%'", 2},
                 {"date NOT LIKE '2024-01-2_'", 3},
                 {"date GLOB '2024*' AND seconds NOT LIKE '1970%'", 4},
                 {"date NOT BETWEEN '2024-01-11' AND 'Feb 5 2024' AND seconds > 4", 1},
                 {"date IN ('2024-01-10', '2024-03-01', '2025-01-01')", 2},
                 {"(date + 86400) > '2024-01-26T01:00+01:00' -- it's late", 2},
                 {"date(date, 'unixepoch') >= '2024-01-25'", 3}};
    shell_ok("cp '%s' . && medea import dates.csv", project_path("tests/data/dates.csv"));
    for (size_t i = 0; i < MEDEA_COUNT(cases); i++) {
        assert_near(count_where("dates.csv", cases[i].condition), cases[i].count, 0);
        assert_near(count_where("dates", cases[i].condition), cases[i].count, 0);
    }
    assert_refused(2, "day or the month first", "describe dates --where \"date < '01/02/2024'\"");
    assert_string_equal(shell_ok("medea sql --csv \"CREATE TABLE own AS SELECT 5 AS a; UPDATE own "
                                 "SET a = '2024-01-01'; SELECT a FROM own\""),
                        "a\n2024-01-01\n");
}

static void a_date_is_compared_with_the_clock_of_each_log(void **state)
{
    (void)state;
    scratch_file("a.sacct", "JobID|Submit\n1|2024-05-06T08:00:00\n2|2024-05-06T10:00:00\n");
    scratch_file("b.sacct", "JobID|Submit\n1|2024-05-01T08:00:00\n2|2024-05-06T09:30:00\n");
    shell_ok("medea import a.sacct --time-zone Asia/Tokyo && medea import b.sacct");
    const char *condition = "submit_time >= '2024-05-06 09:00'";
    assert_near(count_where("a.sacct --time-zone Asia/Tokyo", condition), 1, 0);
    assert_near(count_where("a", condition), 1, 0);
    assert_near(count_where("jobs", condition), 2, 0);
    assert_near(count_where("jobs", "submit_time LIKE '2024-05-06%'"), 3, 0);
    assert_near(count_where("a.sacct --time-zone Europe/Rome", "submit_time LIKE '%T10:00%'"), 1,
                0);
    assert_near(
        count_where("'SELECT * FROM jobs j WHERE j.submit_time + 3600 > '\"'2024-05-06 10:45'\"",
                    "1"),
        1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zones_agree_with_libc),
        cmocka_unit_test(jobs_across_a_clock_change),
        cmocka_unit_test(series_across_a_clock_change),
        cmocka_unit_test(a_spreadsheet_day_number_is_a_date),
        cmocka_unit_test(a_table_with_the_newest_row_first_is_read_forwards),
        cmocka_unit_test(a_date_in_a_condition_is_a_time),
        cmocka_unit_test(a_date_is_compared_with_the_clock_of_each_log)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
