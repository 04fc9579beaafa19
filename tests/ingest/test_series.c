#include "ingest/ingest.h"
#include "memory_sink.h"
#include <sys/stat.h>

enum { MARCH_1 = 1709251200 }; /* 2024, at midnight UTC */

typedef struct {
    size_t count, missing, last_row;
    double total, weighted_total, seconds;
} series;

/* `entity` is "" for none. */
static series series_of(const memory_run *kept, const char *metric, const char *entity)
{
    series found = {0};
    const medea_column *metrics = medea_table_find(kept->table, "metric");
    for (size_t row = 0; row < kept->table->row_count; row++) {
        if (strcmp(medea_column_value(metrics, row).text, metric) != 0 ||
            strcmp(cell_text(kept, "entity", row), entity) != 0)
            continue;
        const double value = cell_number(kept, "value", row),
                     interval = cell_number(kept, "interval", row);
        found.count++;
        found.last_row = row;
        found.missing += isnan(value) != 0;
        found.total += isnan(value) ? 0 : value;
        found.weighted_total += value * interval;
        found.seconds += interval;
    }
    return found;
}

#define assert_total(kept, metric, entity, want)                                                   \
    assert_near(series_of(kept, metric, entity).total, want, 1e-9)
#define assert_last(kept, metric, entity, column, want)                                            \
    assert_near(cell_number(kept, column, series_of(kept, metric, entity).last_row), want, 1e-6)

static const memory_run *read_sample(const char *name)
{
    return ingest_run(project_path(test_format("tests/data/%s", name)), NULL);
}

static const char *refusal(const char *text)
{
    return ingest_error(scratch_file("log", text), NULL);
}

static void sadf_has_restarts_and_comments(void **state)
{
    (void)state;
    const memory_run *kept = read_sample("restart.sadf");
    const series user = series_of(kept, "%user", "all");
    assert_int_equal(user.count, 2);
    assert_near(user.weighted_total / user.seconds, 40, 0);
    assert_int_equal(repair_count(kept, "restart"), 1);
    assert_int_equal(repair_count(kept, "comment"), 1);
    assert_last(kept, "cswch/s", "", "time", MARCH_1 + 8 * 3600 + 60);
}

static void sadf_spellings_and_faults(void **state)
{
    (void)state;
    const char *start =
        "# hostname;interval;timestamp;DEV;tps;%util\nn;1;1709251200;sda;1,50;2.25\n";
    assert_total(ingest_text("log", start), "tps", "sda", 1.5);
    assert_contains(refusal(test_format("%sn;1;1709251201;sda;3\n", start)), "line 3: 5 fields");
    assert_contains(refusal(test_format("%sn;1;1709251201;sda;x;3\n", start)),
                    "line 3: 'x' under tps");
    const memory_run *kept = ingest_text("log", test_format("%sn;1;1709251201;sda;1.00;1", start));
    assert_total(kept, "%util", "sda", 2.25);
    assert_int_equal(repair_count(kept, "cut_off"), 1);
}

static void sadf_in_one_line_is_divided_only_when_clear(void **state)
{
    (void)state;
    const memory_run *kept =
        ingest_text("log", "# hostname;interval;timestamp;CPU;%user;%idle[...];proc/s;cswch/s\n"
                           "n;1;1709251200;-1;3.00;97.00;0;6.00;94.00;2.00;300.00\n");
    assert_total(kept, "%user", "cpu0", 6);
    assert_total(kept, "cswch/s", "", 300);
    assert_contains(refusal("# hostname;interval;timestamp;DEV;tps[...];IFACE;rxpck/s[...]\n"
                            "n;1;1709251200;sda;1.00;md0;2.00;eth0;3.00\n"),
                    "without -h");
}

static void sar_passes_midnight_in_each_section(void **state)
{
    (void)state;
    const memory_run *kept =
        ingest_text("log", "Linux 6.1.0 (n1) \t02/29/2024 \t_x86_64_\t(2 CPU)\n\n"
                           "11:40:00 PM  CPU  %user  %idle\n"
                           "11:50:00 PM  all  10,50  89,50\n"
                           "12:10:00 AM  all  20,00  80,00\n"
                           "Moyenne :    all  15,25  84,75\n\n"
                           "11:40:00 PM  kbmemfree  %memused\n"
                           "11:50:00 PM       1.5G     12.5%\n");
    assert_total(kept, "%user", "all", 30.5);
    assert_last(kept, "%user", "all", "time", MARCH_1 + 600);
    assert_last(kept, "%user", "all", "interval", 1200);
    assert_last(kept, "kbmemfree", "", "time", MARCH_1 - 600);
    assert_total(kept, "kbmemfree", "", 1.5 * 1024 * 1024);
    assert_string_equal(cell_text(kept, "host", 0), "n1");
}

/* The two files are sysstat's own renderings of one recording. */
static void sar_and_sadf_agree(void **state)
{
    (void)state;
    const memory_run *text = ingest_run(shared_path("public/sar/sysstat-sar-all.txt"), NULL);
    const memory_run *records = ingest_run(shared_path("public/sar/sysstat-sadf-d.txt"), NULL);
    assert_true(text->table->row_count > 2000);
    const char *const columns[] = {"time", "host", "entity", "metric", "value"};
    for (size_t row = 0, other = 0; row < text->table->row_count; row++, other++) {
        while (strncmp(cell_text(records, "entity", other), "bat", 3) == 0)
            other++; /* the text has no batteries */
        for (size_t i = 0; i < MEDEA_COUNT(columns); i++)
            assert_string_equal(cell_text(text, columns[i], row),
                                cell_text(records, columns[i], other));
    }
}

static void perf_stat_counts(void **state)
{
    (void)state;
    const memory_run *kept = read_sample("interval.perf");
    assert_total(kept, "cpu/event=0x3c,umask=0x0/", "", 10000);
    assert_int_equal(series_of(kept, "branches", "").missing, 2);
    assert_last(kept, "branches", "", "interval", 1.0001);
    kept = read_sample("repeat.perf");
    assert_total(kept, "task-clock", "", 20);
    assert_total(kept, "task-clock spread", "", 2.5);
    assert_string_equal(cell_text(kept, "unit", 0), "msec");
    kept = ingest_text(
        "log", "1.000000001;S0-D0-C1;2;62,95;msec;task-clock;62948385;100,00;1,0;CPUs utilized\n"
               "1.000000001;S0-D0-C1;2;;;;;;0,5;stalled cycles per insn\n"
               "summary;S0-D0-C1;2;62,95;msec;task-clock;62948385;100,00;;\n");
    assert_total(kept, "task-clock", "S0-D0-C1", 62.95);
    kept = ingest_text("log", "20,25,msec,task-clock,2,50%,20000000,100,00,0,CPUs utilized\n");
    assert_total(kept, "task-clock", "", 20.25);
    assert_total(kept, "task-clock spread", "", 2.5);
    assert_total(ingest_text("log", "Solver done\n5,,cycles,9,100.00,,\n"), "cycles", "", 5);
    assert_contains(refusal("5,,cycles,9,100.00,,\nSegmentation fault\n"), "line 2");
}

static void vmstat_leaves_out_averages_since_boot(void **state)
{
    (void)state;
    const char *header =
        "procs ---memory--- --cpu-- -----timestamp-----\n r b swpd free us id CET\n";
    const memory_run *kept =
        ingest_text("log", test_format("%s 1 0 0 500 12 88 2024-03-01 01:00:00\n"
                                       "%s 2 0 0 400 70 30 2024-03-01 01:00:05\n",
                                       header, header));
    assert_total(kept, "free", "", 900);
    assert_total(kept, "us", "", 70);
    assert_last(kept, "us", "", "time", MARCH_1 + 5);
    assert_last(kept, "us", "", "interval", 5);
    kept = ingest_text("log", " r b swpd us\n 1 0 0 5\n 1 0 0 6\n");
    assert_last(kept, "us", "", "time", 1);
    assert_non_null(repair_of(kept, "no_time"));
    assert_contains(refusal(" r b swpd us\n 1 0 0 5\n 1 0 6\n"), "line 3: 3 fields");
}

static void dstat_finds_the_year(void **state)
{
    (void)state;
    const memory_run *kept =
        ingest_text("log", "\"pcp-dstat 5.3.7 CSV Output\"\n"
                           "\"Host:\",\"n1\",,,,\"User:\",\"u\"\n"
                           "\"Cmdline:\",\"dstat -tcm\",,,,\"Date:\",\"31 Dec 2023 23:59:59 UTC\"\n"
                           "\"system\",\"total usage\",,\"memory usage\",\n"
                           "\"time\",\"total usage:usr\",\"total usage:sys\",\"used\",\"free\"\n"
                           "31-12 23:59:59,,,10,20\n01-01 00:00:01,4.5,1,11,19\n");
    assert_total(kept, "usr", "total usage", 4.5);
    assert_total(kept, "free", "memory usage", 39);
    assert_last(kept, "usr", "total usage", "time", 1704067201);
    assert_last(kept, "usr", "total usage", "interval", 2);
}

static void nvidia_smi_has_units_and_decimal_commas(void **state)
{
    (void)state;
    const char *start = "timestamp, index, name, power.draw [W], fan.speed [%]\n"
                        "2024/03/01 00:00:00.000, 0, A100, 16,48 W, [N/A]\n"
                        "2024/03/01 00:00:00.002, 1, A100, 20.5, 30\n"
                        "2024/03/01 00:00:01.500, 0, A100, 3,52 W, [N/A]\n";
    const memory_run *kept = ingest_text("log", start);
    assert_total(kept, "power.draw", "gpu0", 20);
    assert_last(kept, "power.draw", "gpu0", "interval", 1.5);
    assert_int_equal(series_of(kept, "fan.speed", "gpu0").missing, 2);
    assert_string_equal(cell_text(kept, "unit", 0), "W");
    assert_contains(refusal(test_format("%s2024/03/01 00:00:02, 0, 5 W, 1 %%\n", start)),
                    "line 5: 4 fields");
}

static void real_files_are_recognised(void **state)
{
    (void)state;
    static const struct {
        const char *path, *format, *metric, *entity;
        size_t count; /* of its lines, by grep -c */
    } files[] = {
        {"public/sar/sysstat-sadf-dh.txt", "sadf", "%usr", "cpu3", 5},
        {"public/sar/sysstat-11.6.5-sadf-d.txt", "sadf", "rpm", "fan2", 1},
        {"public/sar/hperf-sadf-comma/sar_u", "sadf", "%user", "all", 30},
        {"public/sar/ksar-11.6.1-full.txt", "sar", "MBfsused", "/dev/mapper/system-root", 54},
        {"public/csv/dstat-pkb.csv", "dstat", "writ", "dsk/sda", 383},
        {"public/csv/dstat-0.7.0.csv", "dstat", "csw", "system", 10},
        {"public/csv/nvidia-smi-v100.csv", "nvidia-smi", "temperature.gpu", "gpu0", 107},
        {"public/perf/stat-x-comma-percpu.csv", "perf-stat", "cycles:D", "CPU7", 5},
        {"recorded/vmstat.txt", "vmstat", "cs", "", 62}};
    for (size_t i = 0; i < MEDEA_COUNT(files); i++) {
        const memory_run *kept = ingest_run(shared_path(files[i].path), NULL);
        assert_string_equal(kept->run->format, files[i].format);
        assert_int_equal(series_of(kept, files[i].metric, files[i].entity).count, files[i].count);
    }
}

/* Whatever is read from a cut file must be the start of what the whole one gives. */
static void a_cut_anywhere_changes_no_value(void **state)
{
    (void)state;
    const char *const names[] = {"restart.sadf", "interval.perf"};
    for (size_t i = 0; i < MEDEA_COUNT(names); i++) {
        const memory_run *whole = read_sample(names[i]);
        const char *text = read_file(project_path(test_format("tests/data/%s", names[i])), NULL);
        for (int length = 1; text[length]; length++) {
            const char *path = scratch_file("cut", test_format("%.*s", length, text));
            memory_sink *sink = memory_sink_create();
            if (medea_ingest(&path, 1, &(medea_read_options){.format = whole->run->format},
                             &sink->sink, NULL) != MEDEA_OK)
                continue;
            const memory_run *cut = sink->runs;
            for (size_t row = 0; row < cut->table->row_count && !repair_of(cut, "no_line_end");
                 row++)
                assert_string_equal(cell_text(cut, "value", row), cell_text(whole, "value", row));
        }
    }
}

static void sar_is_read_in_other_locales(void **state)
{
    (void)state;
    const memory_run *kept =
        ingest_run(scratch_file("chinese", "Linux 5.4 (n1) \t2024年03月01日 \t_x86_64_\t(4 CPU)\n\n"
                                           "00时00分01秒 CPU %user %idle\n00时00分03秒 all 7.00 "
                                           "93.00\n平均时间: all 7.00 93.00\n"),
                   NULL);
    assert_last(kept, "%user", "all", "time", MARCH_1 + 3);
    kept = ingest_run(
        scratch_file("indian", "Linux 5.4 (n1) \t2024-03-01 \t_x86_64_\t(4 CPU)\n\n"
                               "01:00:01 PM IST CPU %user %idle\n01:00:03 PM IST all 7.00 93.00\n"),
        NULL);
    assert_last(kept, "%user", "all", "time", MARCH_1 + 13 * 3600 + 3);
    assert_total(kept, "%user", "all", 7);
}

static void a_folder_of_sadf_activities_is_one_run(void **state)
{
    (void)state;
    const char *cpu = "# hostname;interval;timestamp;CPU;%user;%idle\nn1;1;100;-1;30;70\n";
    assert_int_equal(mkdir(scratch_path("sadf"), 0777), 0);
    scratch_file("sadf/cpu", cpu);
    scratch_file("sadf/disk", "# hostname,interval,timestamp,DEV,tps\nn1,1,100,sda,12\n");
    const memory_run *kept = ingest_run(scratch_path("sadf"), NULL);
    assert_total(kept, "%user", "all", 30);
    assert_total(kept, "tps", "sda", 12);
    scratch_file("sadf/next-day", cpu);
    assert_int_equal(ingest_all(scratch_path("sadf"), NULL)->run_count, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sar_is_read_in_other_locales),
        cmocka_unit_test(sadf_has_restarts_and_comments),
        cmocka_unit_test(a_folder_of_sadf_activities_is_one_run),
        cmocka_unit_test(sadf_spellings_and_faults),
        cmocka_unit_test(sadf_in_one_line_is_divided_only_when_clear),
        cmocka_unit_test(sar_passes_midnight_in_each_section),
        cmocka_unit_test(sar_and_sadf_agree),
        cmocka_unit_test(perf_stat_counts),
        cmocka_unit_test(vmstat_leaves_out_averages_since_boot),
        cmocka_unit_test(dstat_finds_the_year),
        cmocka_unit_test(nvidia_smi_has_units_and_decimal_commas),
        cmocka_unit_test(real_files_are_recognised),
        cmocka_unit_test(a_cut_anywhere_changes_no_value)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
