/* `dynamics` on built traces and tables whose changes are known, and on a real trace. */
#include "base/text.h"
#include "shell.h"
#include "trace_builder.h"

enum { STEPS = 400, RANKS = 4 };

typedef enum { MARKED, REGIONS, CALLS } evidence;

/* The seconds that a rank computes in a step, before noise. */
typedef double workload(uint32_t rank, size_t step);

static double steady(uint32_t rank, size_t step)
{
    (void)rank, (void)step;
    return 1e-3;
}

static double rank_1_slows(uint32_t rank, size_t step)
{
    return rank == 1 && step >= 313 ? 1.6e-3 : 1e-3;
}

static double half_degrade_and_all_save(uint32_t rank, size_t step)
{
    return 1e-3 + (rank >= 2 ? 2e-6 * (double)step : 0) + (step % 25 == 24 ? 3e-3 : 0);
}

/* A solver in which every step computes and then meets in MPI_Allreduce. */
static void build(const char *name, workload *work, evidence shown, size_t steps, uint64_t seed)
{
    test_trace *trace = trace_begin(scratch_path("medea.db"), name, RANKS);
    double now = 0;
    for (size_t step = 0; step < steps; step++) {
        double done[RANKS], last = 0;
        for (uint32_t rank = 0; rank < RANKS; rank++) {
            done[rank] = now + work(rank, step) * exp(0.03 * test_normal(&seed));
            last = fmax(last, done[rank] + 1e-5);
        }
        for (uint32_t rank = 0; rank < RANKS; rank++) {
            if (shown == MARKED) {
                trace_enter(trace, rank, now, "step");
                trace_event(trace, rank, now,
                            (medea_event){.kind = MEDEA_EVENT_ITERATION, .sequence = step + 1000});
            }
            if (shown != CALLS)
                trace_visit(trace, rank, now, done[rank], "solve");
            trace_collective(trace, rank, done[rank], last, MEDEA_OPERATION_ALLREDUCE, MEDEA_NONE);
            if (shown == MARKED)
                trace_leave(trace, rank, last);
        }
        now = last;
    }
    trace_end(trace);
    trace_destroy(trace);
}

static void a_step_is_traced_to_its_rank_however_iterations_show(void **state)
{
    (void)state;
    static const char *const series[] = {"step/solve on rank 1", "solve on rank 1",
                                         "(outside regions) on rank 1"};
    for (evidence shown = MARKED; shown <= CALLS; shown++) {
        build(test_format("slow%d", shown), rank_1_slows, shown, STEPS, 1);
        yajl_val found = medea_json("dynamics slow%d", shown);
        assert_near(json_number(found, "summary/iterations"), STEPS, 0);
        assert_string_equal(json_string(found, "properties/0/series"), series[shown]);
        assert_string_equal(json_string(found, "properties/0/property"), "step");
        assert_close(json_number(found, "properties/0/seconds"), 87 * 0.6e-3, 0.03);
        assert_near(json_number(json_row(found, "changes", "series", series[shown]), "index"), 313,
                    0);
        assert_near(json_number(json_row(found, "changes", "series", "wait_at_nxn"), "index"), 313,
                    0);
        assert_contains(json_string(found, "findings/0"),
                        shown == MARKED ? "at iteration 1313" : "at iteration 313");
        assert_contains(json_string(found, "findings/0"),
                        "the other ranks wait for it in MPI_Allreduce");
        assert_int_equal(json_length(found, "phases"), 2);
        assert_near(json_number(found, "phases/1/iterations"), 87, 0);
        assert_near(json_number(found, "iterations/312/phase"), 1, 0);
        assert_near(json_number(found, "iterations/313/phase"), 2, 0);
        assert_true(json_number(found, "phases/1/representative") >= 313);
    }
    assert_string_equal(shell_ok("medea dynamics slow0 --json --threads 1"),
                        shell_ok("medea dynamics slow0 --json --threads 3"));
}

static void locations_that_behave_alike_are_merged(void **state)
{
    (void)state;
    build("mixed", half_degrade_and_all_save, MARKED, STEPS, 2);
    yajl_val found = medea_json("dynamics mixed");
    yajl_val trend = json_row(found, "properties", "series", "step/solve on rank 2 and rank 3");
    yajl_val period = json_row(found, "properties", "series", "step/solve on every rank");
    assert_string_equal(json_string(trend, "property"), "trend");
    assert_close(json_number(trend, "seconds"), 2e-6 * STEPS * STEPS / 2, 0.05);
    assert_near(json_number(period, "period"), 25, 0);
    assert_close(json_number(period, "seconds"), 16 * 3e-3, 0.1);
    assert_true(json_length(found, "findings") <= 6);
}

static void series_are_a_source(void **state)
{
    (void)state;
    build("source", rank_1_slows, MARKED, STEPS, 3);
    shell_ok("medea components source --by series --save series && medea components source --by "
             "iteration --save steps");
    yajl_val sums =
        medea_json("sql \"SELECT (SELECT sum(value) FROM series WHERE metric = 'time' AND region = "
                   "'solve') AS long, "
                   "(SELECT sum(solve) FROM steps) AS wide, (SELECT sum(time) FROM steps) AS loop, "
                   "(SELECT sum(value) FROM series WHERE metric = 'visits') AS visits, "
                   "sum(iif(region = 'solve', duration, 0)) AS solve, "
                   "max(leave) AS run FROM visits WHERE run = 'source'\"");
    assert_close(json_number(sums, "rows/0/long"), json_number(sums, "rows/0/solve"), 1e-9);
    assert_close(json_number(sums, "rows/0/wide"), json_number(sums, "rows/0/solve"), 1e-9);
    assert_close(json_number(sums, "rows/0/loop"), json_number(sums, "rows/0/run"), 1e-9);
    assert_near(json_number(sums, "rows/0/visits"), 3 * RANKS * STEPS, 0);
    assert_near(json_number(medea_json("dynamics source --columns imbalance"), "changes/0/index"),
                313, 0);
    assert_non_null(
        json_row(medea_json("report source -o waits"), "changes", "series", "wait_at_nxn"));
    shell_ok("medea report source -o report && grep -q 'Wavelet scalogram' report/index.html && "
             "grep -q 'by iteration and location' report/index.html");
}

static void steady_runs_have_no_change(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 3; seed++) {
        build(test_format("steady%d", (int)seed), steady, REGIONS, 100, seed);
        yajl_val found = medea_json("dynamics steady%d", (int)seed);
        assert_int_equal(json_length(found, "changes"), 0);
        assert_contains(json_string(found, "findings/0"), "The run is steady");
    }
}

static void too_little_is_said_plainly(void **state)
{
    (void)state;
    build("brief", steady, MARKED, 5, 1);
    assert_contains(json_string(medea_json("dynamics brief"), "findings/0"),
                    "too few iterations: 5");
    test_trace *trace = trace_begin(scratch_path("medea.db"), "random", 1);
    uint64_t seed = 4;
    for (int i = 0; i < 600; i++)
        trace_visit(trace, 0, i, i + 0.9, test_format("task %d", (int)(4 * test_uniform(&seed))));
    trace_end(trace);
    trace_destroy(trace);
    yajl_val found = medea_json("dynamics random");
    assert_near(json_number(found, "summary/iterations"), 0, 0);
    assert_contains(json_string(found, "findings/0"), "no iterations were found");
    assert_true(json_number(medea_json("dynamics random --iteration 'task 2'"),
                            "summary/iterations") > 100);
    assert_refused(1, "has no region 'nothing'", "dynamics random --iteration nothing");
    assert_refused(1, "no iterations were found", "describe random --from iteration");
    scratch_file("few.csv", "x\n1\n2\n9\n");
    assert_contains(json_string(medea_json("dynamics few.csv"), "findings/0"), "too few values");
}

static void columns_are_series_by_host_with_gaps_told(void **state)
{
    (void)state;
    medea_text csv = {0};
    uint64_t seed = 5;
    medea_text_add(&csv, "timestamp,host,seconds\n");
    for (int t = 0; t < 200; t++)
        for (int host = 0; host < 2; host++)
            medea_text_format(&csv, t == 30 && host ? "%d,n%d,\n" : "%d,n%d,%.4f\n",
                              1700000000 + t + 600 * (t > 50), host,
                              5 + 3 * host + 2 * (host == 1 && t >= 120) +
                                  0.1 * test_normal(&seed));
    scratch_file("hosts.csv", medea_text_string(&csv));
    medea_text_release(&csv);
    yajl_val found = medea_json("dynamics hosts.csv");
    assert_int_equal(json_length(found, "changes"), 1);
    assert_string_equal(json_string(found, "changes/0/series"), "seconds of host n1");
    assert_near(json_number(found, "changes/0/index"), 120, 0);
    assert_close(json_number(found, "properties/0/seconds"), 160, 0.03);
    assert_contains(json_lines(found, "warnings"), "1 of its 200 values are missing");
    assert_contains(json_lines(found, "warnings"), "'timestamp' has 1 gap");
}

static void a_change_too_small_to_matter_is_not_told(void **state)
{
    (void)state;
    medea_text csv = {0};
    medea_text_add(&csv, "utilization.gpu [%], memory.used [MiB], power.draw [W]\n");
    for (int t = 0; t < 100; t++)
        medea_text_format(&csv, "%d, %d, %d\n", t < 30 ? 1 : 2, t < 50 ? 9000 : 9004,
                          t < 70 ? 60 : 250);
    scratch_file("gpu.csv", medea_text_string(&csv));
    medea_text_release(&csv);
    yajl_val found = medea_json("dynamics gpu.csv");
    assert_int_equal(json_length(found, "changes"), 1);
    assert_int_equal(json_length(found, "properties"), 1);
    assert_near(json_number(found, "changes/0/index"), 70, 0);
}

static double visit_loops(test_trace *trace, double now, const char *kind, int count,
                          double seconds)
{
    for (int i = 0; i < count; i++)
        trace_visit(trace, 0, now + i * seconds, now + (i + 0.9) * seconds,
                    test_format("%s %d", kind, i));
    return now + count * seconds;
}

/* The parallel loops of a hydrodynamics code: each step solves its materials' equation of state 35
 * times in 11 groups, which makes most of its calls. On a tiny mesh all loops take equally long. */
static void an_inner_loop_is_not_the_time_step(void **state)
{
    (void)state;
    for (int trial = 0; trial < 4; trial++) {
        const int steps = trial % 2 ? 12 : 5;
        const double heavy = trial < 2 ? 1e-3 : 1e-4;
        test_trace *trace = trace_begin(scratch_path("medea.db"), test_format("hydro%d", trial), 1);
        double now = 0;
        for (int step = 0; step < steps; step++) {
            now = visit_loops(trace, now, "force", 14, heavy);
            for (int material = 0; material < 11; material++) {
                for (int i = 0; i < (material < 5 ? 1 : material < 10 ? 2 : 20); i++) {
                    now = visit_loops(trace, now, "energy", 6, 1e-4);
                    for (int pass = 0; pass < 3; pass++)
                        now = visit_loops(trace, now, "pressure", 2, 1e-4);
                }
                now = visit_loops(trace, now, "sound", 2, 1e-4);
            }
            now = visit_loops(trace, now, "constraint", 2, heavy);
        }
        trace_end(trace);
        trace_destroy(trace);
        assert_near(json_number(medea_json("dynamics hydro%d", trial), "summary/iterations"), steps,
                    0);
    }
}

static double call_after(test_trace *trace, double now, double seconds, const char *name)
{
    trace_visit(trace, 0, now + seconds, now + seconds + 1e-6, name);
    return now + seconds + 1e-6;
}

/* Only MPI calls show. A step assembles in two parts, and then solves in 35 turns or more. */
static void a_solver_is_not_the_time_step(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int varies = 0; varies <= 1; varies++) {
        test_trace *trace = trace_begin(scratch_path("medea.db"), test_format("cg%d", varies), 1);
        double now = 0;
        for (int step = 0; step < 12; step++) {
            now = call_after(trace, now, varies ? 5e-3 : 2e-2, "MPI_Sendrecv");
            now = call_after(trace, now, varies ? 5e-3 : 2e-2, "MPI_Bcast");
            for (int turns = 35 + (int)(20 * varies * test_uniform(&seed)); turns > 0; turns--) {
                now = call_after(trace, now, 2e-4, "MPI_Sendrecv");
                now = call_after(trace, now, 8e-4, "MPI_Allreduce");
            }
        }
        trace_end(trace);
        trace_destroy(trace);
        assert_near(json_number(medea_json("dynamics cg%d", varies), "summary/iterations"), 12, 0);
    }
}

/* The first step's length is given, so it lacks the reduction that begins each of the others. */
static void a_first_step_that_lacks_a_call_counts(void **state)
{
    (void)state;
    static const char *const calls[] = {"MPI_Irecv", "MPI_Isend", "MPI_Waitall", "MPI_Wait"};
    test_trace *trace = trace_begin(scratch_path("medea.db"), "halos", 1);
    double now = 0;
    for (int step = 0; step < 12; step++) {
        now = step > 0 ? call_after(trace, now, 1e-3, "MPI_Allreduce") : now;
        for (int i = 0; i < 16; i++)
            now = call_after(trace, now, i == 4 ? 5e-3 : 1e-6, calls[i / 4]);
    }
    trace_end(trace);
    trace_destroy(trace);
    assert_near(json_number(medea_json("dynamics halos"), "summary/iterations"), 12, 0);
}

/* Every 20th step rebuilds its lists, with more kinds of message than a step has. */
static void a_rebuild_makes_no_outer_loop(void **state)
{
    (void)state;
    static const char *const calls[] = {"Send", "Recv",   "Sendrecv", "Allreduce", "Bcast",
                                        "Scan", "Gather", "Barrier",  "Reduce"};
    test_trace *trace = trace_begin(scratch_path("medea.db"), "rebuilds", 1);
    double now = 0;
    for (int step = 0; step < 200; step++) {
        for (size_t i = 0; i < (step % 20 == 19 ? MEDEA_COUNT(calls) : 2); i++) {
            now += i == 0 ? 1e-3 : i == 2 ? 2e-2 : 1e-5;
            trace_visit(trace, 0, now, now + 1e-6, test_format("MPI_%s", calls[i]));
        }
    }
    trace_end(trace);
    trace_destroy(trace);
    assert_near(json_number(medea_json("dynamics rebuilds"), "summary/iterations"), 200, 1);
}

static void a_new_name_in_each_step_counts_as_its_callers_time(void **state)
{
    (void)state;
    test_trace *trace = trace_begin(scratch_path("medea.db"), "named", 1);
    for (int step = 0; step < 2000; step++) {
        trace_enter(trace, 0, step, "step");
        trace_enter(trace, 0, step, test_format("load %d", step));
        trace_visit(trace, 0, step, step + (step < 1200 ? 0.1 : 0.4), "read");
        trace_leave(trace, 0, step + 0.5);
        trace_leave(trace, 0, step + 1);
    }
    trace_end(trace);
    trace_destroy(trace);
    shell_ok("medea components named --by series --save folded");
    yajl_val sums = medea_json("sql \"SELECT count(DISTINCT callpath) AS paths, sum(value) AS "
                               "seconds FROM folded WHERE metric = 'time'\"");
    assert_true(json_number(sums, "rows/0/paths") < 100);
    assert_close(json_number(sums, "rows/0/seconds"), 2000, 1e-9);
    assert_near(
        json_number(json_row(medea_json("dynamics named"), "changes", "series", "step/read"),
                    "index"),
        1200, 0);
}

/* In heat.c, rank 0's loop gets slower every 8 steps up to the 40th, and all meet every 4th. */
static void a_staircase_is_one_finding_and_a_drifting_period_is_one(void **state)
{
    (void)state;
    yajl_val found = medea_json("dynamics '%s'", project_path("datasets/heat-hybrid"));
    assert_contains(json_string(found, "findings/0"),
                    "in 5 steps between iteration 8 and iteration 40");
    assert_null(strstr(json_string(found, "findings/0"), "residual"));
    for (size_t i = 0; i < json_length(found, "properties"); i++) {
        const double period = json_number(found, test_format("properties/%zu/period", i));
        assert_true(isnan(period) || period == 4);
    }
}

/* LAMMPS's melt example runs 250 steps, and rebuilds its neighbour lists every 20. */
static void lammps_steps_are_found_from_its_calls(void **state)
{
    (void)state;
    yajl_val found = medea_json("dynamics '%s'", shared_path("recorded/otf2/lammps-melt"));
    assert_near(json_number(found, "summary/iterations"), 250, 0);
    assert_near(json_number(json_row(found, "properties", "property", "periodic"), "period"), 20,
                0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_is_traced_to_its_rank_however_iterations_show),
        cmocka_unit_test(locations_that_behave_alike_are_merged),
        cmocka_unit_test(series_are_a_source),
        cmocka_unit_test(steady_runs_have_no_change),
        cmocka_unit_test(too_little_is_said_plainly),
        cmocka_unit_test(columns_are_series_by_host_with_gaps_told),
        cmocka_unit_test(a_change_too_small_to_matter_is_not_told),
        cmocka_unit_test(an_inner_loop_is_not_the_time_step),
        cmocka_unit_test(a_solver_is_not_the_time_step),
        cmocka_unit_test(a_first_step_that_lacks_a_call_counts),
        cmocka_unit_test(a_rebuild_makes_no_outer_loop),
        cmocka_unit_test(a_new_name_in_each_step_counts_as_its_callers_time),
        cmocka_unit_test(a_staircase_is_one_finding_and_a_drifting_period_is_one),
        cmocka_unit_test(lammps_steps_are_found_from_its_calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
