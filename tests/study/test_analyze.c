/* `analyze` on each kind of input: inputs with known answers, then real ones. */
#include "base/text.h"
#include "shell.h"
#include <unistd.h>

static void assert_figures(const char *folder, const char *names)
{
    shell_ok("for name in %s; do for kind in svg gp dat; do ls %s/figures/$name*.$kind || exit 1; "
             "done; done",
             names, folder);
}

/* Five weeks from a Monday: on weekdays at 09:00 and 09:30 a job that waits a minute, and runs for
 * a quarter of the four hours that it asks for, on 2 or 6 of the 16 processors. */
static const char *office_log(void)
{
    medea_text log = {0};
    medea_text_add(&log, "; UnixStartTime: 1704063600\n; TimeZoneString: CET-1\n; MaxProcs: 16\n");
    for (int day = 0, job = 0; day < 35; day++)
        for (int second = 0; second < 2 && day % 7 < 5; second++)
            medea_text_format(&log, "%d %d 60 3600 %d -1 -1 -1 14400 -1 1 %d 1 -1 1 -1 -1 -1\n",
                              ++job, day * 86400 + 9 * 3600 + second * 1800, second ? 6 : 2,
                              second + 1);
    const char *path = scratch_file("office.swf", log.data);
    medea_text_release(&log);
    return path;
}

static void a_job_log_gives_its_utilisation_cycle_waits_and_requests(void **state)
{
    (void)state;
    yajl_val json = medea_json("analyze %s -o office", office_log());
    assert_near(json_number(json, "summary/processor_hours"), 200, 0);
    assert_close(json_number(json, "summary/utilisation"), 200 / (32 * 24 + 1.5) / 16, 1e-12);
    assert_near(json_number(json, "summary/median_request_used"), 0.25, 0);
    assert_near(json_number(json, "arrivals/9/jobs_per_hour"), 2, 0);
    assert_near(json_number(json, "arrivals/8/jobs"), 0, 0);
    assert_near(json_number(json, "job_classes/0/median_wait"), 60, 0);
    assert_close(json_number(json, "job_classes/0/mean_slowdown"), 3660.0 / 3600, 1e-12);
    assert_near(json_number(json_row(json, "job_classes", "class", "5 to 16"), "jobs"), 25, 0);
    assert_near(json_number(json_row(json, "users", "user", "2"), "time_share"), 0.75, 0);
    assert_contains(json_lines(json, "findings"), "At weekends the rate is 0%");
}

static void a_plain_table_gives_its_classes(void **state)
{
    (void)state;
    uint64_t seed = 9;
    medea_text csv = {0};
    medea_text_add(&csv, "kernel,flops,<b>bytes\n");
    for (int row = 0; row < 300; row++)
        medea_text_format(&csv, "k%d,%g,%g\n", row % 3, 20 + 15 * (row % 3) + test_normal(&seed),
                          20 + 15 * (row % 3 == 1) + test_normal(&seed));
    scratch_file("kernels.csv", csv.data);
    medea_text_release(&csv);
    yajl_val json = medea_json("analyze kernels.csv -o deep/plain");
    assert_near(json_number(json, "summary/k"), 3, 0);
    assert_contains(json_lines(json, "findings"), "kernel k1");
    assert_null(strstr(read_file(scratch_path("deep/plain/index.html"), NULL), "<b>bytes"));
    assert_contains(shell_ok("medea analyze kernels.csv -o deep/plain"),
                    "The report is deep/plain/index.html");
    assert_int_equal(json_length(medea_json("runs --db deep/plain/medea.db"), "runs"), 1);
}

static void a_time_series_gives_its_phases(void **state)
{
    (void)state;
    uint64_t seed = 4;
    medea_text text = {0};
    medea_text_add(&text,
                   "# hostname;interval;timestamp;CPU;%user;%nice;%system;%iowait;%steal;%idle\n");
    for (int second = 0; second < 90; second++) {
        const double user = (second / 30 == 1 ? 85 : 10) + test_normal(&seed);
        medea_text_format(&text, "node;1;%d;-1;%.2f;0;1;0;0;%.2f\n", 1700000000 + second, user,
                          99 - user);
    }
    scratch_file("load.sadf", text.data);
    medea_text_release(&text);
    yajl_val json = medea_json("analyze load.sadf -o load");
    assert_int_equal(json_length(json, "phases"), 3);
    assert_near(json_number(json, "phases/1/from"), 30, 0);
    assert_near(json_number(json, "phases/1/to"), 59, 0);
}

static void tiny_inputs_get_what_they_allow(void **state)
{
    (void)state;
    scratch_file("one.csv", "x,y\n1,2\n");
    shell_ok("medea analyze one.csv -o one && grep -q 'What this data cannot tell' one/index.html");
    const char *const inputs[] = {"header-and-unknowns.swf", "anchor-name", "constant.csv",
                                  "steps.sacct", "repeat.perf"};
    for (size_t i = 0; i < MEDEA_COUNT(inputs); i++)
        shell_ok("medea analyze %s/%s -o tiny%zu", project_path("tests/data"), inputs[i], i);
}

static void bad_input_leaves_no_folder(void **state)
{
    (void)state;
    scratch_file("empty.csv", "");
    assert_refused(1, "empty", "analyze empty.csv -o none");
    assert_int_not_equal(access(scratch_path("none"), F_OK), 0);
}

static void without_gnuplot_the_tables_still_come(void **state)
{
    (void)state;
    const shell_result result =
        shell("PATH=%s medea analyze %s -o bare", build_path(""), office_log());
    assert_int_equal(result.status, 0);
    assert_contains(result.err, "gnuplot");
    assert_contains(read_file(scratch_path("bare/index.html"), NULL), "<table");
}

static void an_unbalanced_run_is_named_as_such(void **state)
{
    (void)state;
    yajl_val json =
        medea_json("analyze %s -o half", project_path("datasets/lammps-half-unbalanced"));
    assert_contains(json_lines(json, "findings"), "rank 2 and rank 3 compute for");
    assert_contains(json_lines(json, "warnings"), "clock");
    assert_figures("half", "locations parallelism shape correlation scree clusters cluster_1");
}

static void a_real_log_adds_up(void **state)
{
    (void)state;
    const char *log = shared_path("public/swf/NASA-iPSC-1993-3.1-cln.swf.gz");
    yajl_val json = medea_json("analyze %s -o nasa", log);
    const char *hours =
        shell_ok("zcat %s | awk '!/^;/ { s += $4 * $5 } END { printf \"%%.6f\", s / 3600 }'", log);
    assert_near(json_number(json, "summary/jobs"), 18239, 0);
    assert_close(json_number(json, "summary/processor_hours"), strtod(hours, NULL), 1e-9);
    assert_contains(read_file(scratch_path("nasa/index.html"), NULL),
                    "the log gives no wait times");
}

static void a_series_opens_with_its_means_weighted_by_interval(void **state)
{
    (void)state;
    yajl_val json = medea_json("analyze %s -o restart", project_path("tests/data/restart.sadf"));
    assert_near(json_number(json_row(json, "means", "metric", "%user"), "mean"), 40, 1e-12);
    assert_contains(json_lines(json, "findings"), "%user 40%");
}

static void gpus_that_are_stamped_in_turn_share_their_intervals(void **state)
{
    (void)state;
    medea_text csv = {0};
    medea_text_add(&csv, "timestamp, index, utilization.gpu [%]\n");
    for (int second = 0; second < 40; second++)
        for (int gpu = 0; gpu < 3; gpu++)
            medea_text_format(&csv, "2024/06/01 12:00:%02d.00%d, %d, %d %%\n", second, 3 * gpu, gpu,
                              second < 15 ? 5 : 95);
    scratch_file("gpus.csv", csv.data);
    medea_text_release(&csv);
    yajl_val json = medea_json("analyze gpus.csv -o gpus");
    assert_int_equal(json_length(json, "phases"), 2);
    assert_near(json_number(json, "phases/0/intervals"), 15, 0);
}

static void a_profile_without_times_names_its_heaviest_regions(void **state)
{
    (void)state;
    scratch_file("stacks.folded", "main;solve 30\nmain;dot 10\n");
    assert_contains(json_lines(medea_json("analyze stacks.folded -o stacks"), "findings"),
                    "solve accounts for 75% of all samples");
}

static void score_ps_region_around_the_program_is_no_mpi_call(void **state)
{
    (void)state;
    yajl_val json = medea_json("efficiency %s", shared_path("public/cube/blast.p64.r1"));
    /* 2,231 s lie outside MPI; the 64 ranks take 44.4 s after MPI_Init. */
    assert_near(json_number(json, "summary/parallel"), 2231 / 44.4 / 64, 0.005);
}

static void a_drifting_level_does_not_split_phases(void **state)
{
    (void)state;
    uint64_t seed = 4;
    medea_text csv = {0};
    medea_text_add(&csv, "utilization.gpu [%], memory.used [MiB], memory.free [MiB]\n");
    for (int row = 0; row < 600; row++)
        medea_text_format(&csv, "%g, %d, %d\n", (row / 200 == 1 ? 90 : 10) + test_normal(&seed),
                          row, 9000 - row);
    scratch_file("leak.csv", csv.data);
    medea_text_release(&csv);
    yajl_val json = medea_json("analyze leak.csv -o leak");
    assert_near(json_number(json, "summary/k"), 2, 0);
    assert_int_equal(json_length(json, "phases"), 3);
    shell_ok("head -1 leak.csv > turns.csv; seq 40 | sed 's/.*/0, 1, 1\\n50, 1, 1/' >> turns.csv");
    assert_contains(json_lines(medea_json("analyze turns.csv -o turns"), "findings"),
                    "no lasting phases");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_drifting_level_does_not_split_phases),
        cmocka_unit_test(score_ps_region_around_the_program_is_no_mpi_call),
        cmocka_unit_test(a_profile_without_times_names_its_heaviest_regions),
        cmocka_unit_test(gpus_that_are_stamped_in_turn_share_their_intervals),
        cmocka_unit_test(a_series_opens_with_its_means_weighted_by_interval),
        cmocka_unit_test(a_job_log_gives_its_utilisation_cycle_waits_and_requests),
        cmocka_unit_test(a_plain_table_gives_its_classes),
        cmocka_unit_test(a_time_series_gives_its_phases),
        cmocka_unit_test(tiny_inputs_get_what_they_allow),
        cmocka_unit_test(bad_input_leaves_no_folder),
        cmocka_unit_test(without_gnuplot_the_tables_still_come),
        cmocka_unit_test(an_unbalanced_run_is_named_as_such),
        cmocka_unit_test(a_real_log_adds_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
