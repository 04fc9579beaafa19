/* Comparing runs and series, on traces whose times are known by construction. */
#include "shell.h"
#include "trace_builder.h"
#include <stdio.h>

typedef struct {
    const char *name, *parameters; /* such as "ranks=2 policy=block" */
    uint32_t ranks;
    double solve, skew; /* the last rank solves for `skew` seconds more, and the others wait */
    const char *extra;  /* a region that follows, for a second; or NULL */
} recipe;

/* Each rank: setup for 1 s, solve in ten steps, a barrier of no length of its own. */
static void add_run(const char *store, recipe made)
{
    test_trace *trace = trace_begin(scratch_path(store), made.name, made.ranks);
    char name[32], value[32];
    int used;
    for (const char *at = made.parameters;
         at && sscanf(at, " %31[^=]=%31s%n", name, value, &used) == 2; at += used)
        medea_run_set(trace->run, &trace->run->parameters, name, value);
    const double met = 1 + made.solve + made.skew;
    for (uint32_t rank = 0; rank < made.ranks; rank++) {
        const double solve = made.solve + (rank + 1 == made.ranks ? made.skew : 0);
        trace_enter(trace, rank, 0, "main");
        trace_visit(trace, rank, 0, 1, "setup");
        for (int step = 0; step < 10; step++)
            trace_visit(trace, rank, 1 + solve * step / 10, 1 + solve * (step + 1) / 10, "solve");
        trace_collective(trace, rank, 1 + solve, met, MEDEA_OPERATION_BARRIER, MEDEA_NONE);
        if (made.extra)
            trace_visit(trace, rank, met, met + 1, made.extra);
        trace_leave(trace, rank, met + (made.extra != NULL));
    }
    trace_end(trace);
    trace_destroy(trace);
}

static yajl_val row_of(yajl_val root, const char *table, const char *column, const char *text,
                       const char *run)
{
    for (size_t i = 0; i < json_length(root, table); i++) {
        yajl_val row = json_find(root, test_format("%s/%zu", table, i));
        if (strcmp(json_string(row, column), text) == 0 &&
            strcmp(json_string(row, "run"), run) == 0)
            return row;
    }
    fail_now("%s has no row of %s in %s", table, text, run);
}

static double sum_of(yajl_val root, const char *table, const char *run, const char *column)
{
    double sum = 0;
    for (size_t i = 0; i < json_length(root, table); i++) {
        yajl_val row = json_find(root, test_format("%s/%zu", table, i));
        if (strcmp(json_string(row, "run"), run) == 0 && !isnan(json_number(row, column)))
            sum += json_number(row, column);
    }
    return sum;
}

static void each_change_explains_its_share(void **state)
{
    (void)state;
    add_run("pair.db", (recipe){"before", NULL, 4, 2, 0, "old"});
    add_run("pair.db", (recipe){"after", NULL, 4, 2, 4, "fresh"});
    yajl_val out = medea_json("compare before after --db pair.db");
    assert_close(json_number(json_row(out, "sides", "run", "after"), "ratio"), 2, 1e-9);
    yajl_val solve = row_of(out, "regions", "region", "solve", "after");
    assert_close(json_number(solve, "seconds"), 3, 1e-9);
    assert_close(json_number(solve, "ratio"), 1.5, 1e-9);
    assert_close(json_number(solve, "share"), 0.25, 1e-9);
    assert_close(json_number(solve, "visits"), 10, 1e-9);
    assert_close(json_number(row_of(out, "waits", "pattern", "wait_at_barrier", "after"), "share"),
                 0.75, 1e-9);
    assert_close(json_number(row_of(out, "losses", "factor", "load imbalance", "after"), "change"),
                 3, 1e-9);
    assert_close(json_number(json_row(out, "efficiency", "run", "after"), "load_balance"), 5.0 / 8,
                 1e-9);
    const char *const tables[] = {"regions", "callpaths", "activities", "losses"};
    for (size_t i = 0; i < MEDEA_COUNT(tables); i++) {
        assert_close(sum_of(out, tables[i], "after", "share"), 1, 1e-9);
        assert_close(sum_of(out, tables[i], "before", "seconds"), 4, 1e-9);
    }
    yajl_val gone = row_of(out, "regions", "region", "old", "after");
    assert_true(isnan(json_number(gone, "seconds")) && isnan(json_number(gone, "ratio")));
    assert_string_equal(json_string(gone, "status"), "absent");
    assert_string_equal(json_string(row_of(out, "regions", "region", "fresh", "after"), "status"),
                        "new");
    assert_close(json_number(row_of(out, "visit_times", "region", "solve", "after"), "ks"), 0.25,
                 1e-9);
    assert_contains(json_lines(out, "findings"), "noise between runs is unknown");
    assert_contains(json_lines(out, "findings"),
                    "load imbalance, the busiest computing 1.6 times the mean: rank 3");
    assert_contains(shell_ok("medea compare before after --db pair.db --csv"),
                    "region,run,seconds,ratio");
}

static void results_are_saved_so_that_events_are_read_once(void **state)
{
    (void)state;
    add_run("saved.db", (recipe){"a", NULL, 2, 1, 1, NULL});
    add_run("saved.db", (recipe){"b", NULL, 2, 1, 2, NULL});
    const char *first = shell_ok("medea compare a b --db saved.db --json");
    shell_ok("sqlite3 saved.db \"UPDATE medea_blobs SET data = x'00' WHERE kind = 'events'\"");
    assert_refused(1, "damaged", "sql 'SELECT count(*) FROM visits' --db saved.db");
    assert_string_equal(shell_ok("medea compare a b --db saved.db --json"), first);
}

static void the_gate_tells_slowdown_from_noise(void **state)
{
    (void)state;
    const double solves[3][3] = {{9, 8, 10}, {9.5, 8.5, 11.5}, {14, 13, 15}};
    const char *const sides[] = {"base", "noisy", "slow"};
    for (int side = 0; side < 3; side++)
        for (int i = 0; i < 3; i++)
            add_run("gate.db", (recipe){test_format("%s-%d", sides[side], i), NULL, 2,
                                        solves[side][i], 0, NULL});
    assert_int_equal(shell("medea compare 'base-*' 'slow-*' --fail-above 5 --db gate.db").status,
                     3);
    assert_int_equal(shell("medea compare 'base-*' 'slow-*' --fail-above 50 --db gate.db").status,
                     0);
    assert_int_equal(shell("medea compare 'slow-*' 'base-*' --fail-above 5 --db gate.db").status,
                     0);
    assert_int_equal(shell("medea compare base-0 noisy-2 --fail-above 5 --db gate.db").status, 3);
    yajl_val quiet = medea_json("compare 'base-*' 'noisy-*' --fail-above 5 --db gate.db");
    assert_contains(json_lines(quiet, "warnings"), "could be noise");
    assert_contains(json_lines(quiet, "findings"), "within their noise");
    /* R: diff(t.test(c(10, 9, 11))$conf.int) / 2 */
    assert_close(json_number(quiet, "sides/0/margin"), 2.484137711750331, 1e-8);
}

static void a_series_gives_amdahls_serial_fraction(void **state)
{
    (void)state;
    for (uint32_t ranks = 16; ranks > 0; ranks /= 2) /* T = 1 + 9 / p, of which a tenth is serial */
        add_run("series.db",
                (recipe){test_format("run%u", ranks), NULL, ranks, 9.0 / ranks, 0, NULL});
    yajl_val out = medea_json("series '*' --db series.db");
    for (int i = 1; i < 5; i++) {
        yajl_val row = json_find(out, test_format("series/%d", i));
        const double p = 1 << i, speedup = 10 / (1 + 9 / p);
        assert_close(json_number(row, "p"), p, 0);
        assert_close(json_number(row, "speedup"), speedup, 1e-8);
        assert_close(json_number(row, "efficacy"), speedup * speedup / p, 1e-8);
        assert_close(json_number(row, "serial_fraction"), 0.1, 1e-7);
        assert_close(json_number(out, test_format("pop/%d/global", i)), speedup / p, 1e-8);
    }
    assert_close(json_number(json_row(out, "working_sets", "region", "(program)"), "p"), 8, 0);
    assert_close(json_number(json_row(out, "working_sets", "region", "solve"), "p"), 16, 0);
    assert_contains(json_lines(out, "findings"), "the region that loses most is setup");
    assert_close(json_number(medea_json("series '*' --weak --db series.db"), "series/1/efficiency"),
                 10 / 5.5, 1e-8);
}

static void a_grid_gives_the_best_and_the_shares(void **state)
{
    (void)state;
    /* log T = 2 + 0.3 a + 0.1 b + 0.2 a b +- 0.05, with a and b of -1 or 1 */
    for (int i = 0; i < 8; i++) {
        const double a = i & 1 ? 1 : -1, b = i & 2 ? 1 : -1, noise = i & 4 ? 0.05 : -0.05;
        add_run("grid.db",
                (recipe){test_format("r%d", i),
                         test_format("network=%s policy=%s", a > 0 ? "slow" : "fast",
                                     b > 0 ? "cyclic" : "block"),
                         2, exp(2 + 0.3 * a + 0.1 * b + 0.2 * a * b + noise) - 1, 0, NULL});
    }
    yajl_val out = medea_json("series '*' --db grid.db");
    const double total = 0.09 + 0.01 + 0.04 + 0.0025;
    assert_close(json_number(json_row(out, "variation", "factor", "network"), "share"),
                 0.09 / total, 1e-7);
    assert_close(json_number(json_row(out, "variation", "factor", "network x policy"), "share"),
                 0.04 / total, 1e-7);
    assert_close(json_number(json_row(out, "variation", "factor", "(noise)"), "share"),
                 0.0025 / total, 1e-6);
    /* R: pf(16, 1, 4, lower.tail = FALSE) */
    assert_close(json_number(json_row(out, "variation", "factor", "policy"), "p"),
                 0.01613008990009253, 1e-6);
    assert_string_equal(json_string(json_row(out, "best", "case", "network=fast"), "best"),
                        "policy=cyclic");
    assert_string_equal(json_string(json_row(out, "best", "case", "network=slow"), "best"),
                        "policy=block");
    assert_string_equal(
        json_string(medea_json("series '*' --choose policy,network --db grid.db"), "best/0/best"),
        "network=fast policy=cyclic");
    yajl_val holed =
        medea_json("series '*' --where \"network = 'fast' OR policy = 'block'\" --db grid.db");
    assert_contains(json_lines(holed, "warnings"), "3 of 4");
    assert_contains(shell_ok("medea report '*' -o grid --db grid.db && cat grid/index.html"),
                    "Against network=fast policy=cyclic");
}

static void what_cannot_be_compared_is_told_why(void **state)
{
    (void)state;
    add_run("odd.db", (recipe){"a", NULL, 2, 1, 0, NULL});
    add_run("odd.db", (recipe){"b", NULL, 2, 2, 0, NULL});
    test_trace *trace = trace_begin(scratch_path("odd.db"), "other", 1);
    trace_script(trace, 0, "0 +paint 1 -");
    trace_end(trace);
    trace_destroy(trace);
    scratch_file("one.csv", "x\n1\n2\n3\n");
    scratch_file("two.csv", "x\n4\n5\n6\n");
    assert_refused(1, "no region in common", "compare a other --db odd.db");
    assert_refused(1, "one is a trace, the other a plain table", "compare a one.csv --db odd.db");
    assert_refused(1, "no parameter varies", "series a b --db odd.db");
    assert_refused(2, "two or more runs", "compare a --db odd.db");
    assert_close(json_number(medea_json("compare one.csv two.csv"), "effects/0/wasserstein"), 3,
                 1e-12);
}

static void the_imbalance_of_lammps_is_named(void **state)
{
    (void)state;
    const char *findings =
        json_lines(medea_json("compare %s %s", project_path("datasets/lammps-half-unbalanced"),
                              project_path("datasets/lammps-half-balanced")),
                   "findings");
    assert_contains(findings, "lammps-half-unbalanced has a load imbalance");
    assert_contains(findings, "rank 0 and rank 1 compute for");
}

static void profiles_without_times_are_compared_by_their_counts(void **state)
{
    (void)state;
    scratch_file("old.folded", "main;solve 30\nmain;dot 10\n");
    scratch_file("new.folded", "main;solve 45\nmain;dot 15\n");
    yajl_val json = medea_json("compare old.folded new.folded");
    assert_near(json_number(json, "regions/1/count"), 45, 0);
    assert_near(json_number(json, "regions/1/ratio"), 1.5, 0);
    assert_near(json_number(json, "regions/1/share"), 0.75, 0);
    assert_contains(json_lines(json, "findings"), "solve takes 15 samples more");
    assert_int_equal(shell("medea compare old.folded new.folded --fail-above 40").status, 3);
}

static void chrome_traces_named_by_their_size_are_runs_of_a_series(void **state)
{
    (void)state;
    shell_ok(
        "mkdir sized; for p in 1 2; do echo '[{\"ph\": \"X\", \"name\": \"a\", \"ts\": 0, \"dur\": "
        "'$((8 / p))', \"args\": {\"x\": NaN, \"y\":-inf}}]' > sized/np$p.json; done");
    assert_near(json_number(medea_json("series sized"), "series/1/speedup"), 2, 1e-12);
    shell_ok("mkdir repeated; cp sized/np1.json repeated/run1.json; cp sized/np1.json "
             "repeated/run2.json");
    assert_near(json_number(medea_json("compare repeated sized/np2.json"), "sides/0/repetitions"),
                2, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chrome_traces_named_by_their_size_are_runs_of_a_series),
        cmocka_unit_test(profiles_without_times_are_compared_by_their_counts),
        cmocka_unit_test(each_change_explains_its_share),
        cmocka_unit_test(results_are_saved_so_that_events_are_read_once),
        cmocka_unit_test(the_gate_tells_slowdown_from_noise),
        cmocka_unit_test(a_series_gives_amdahls_serial_fraction),
        cmocka_unit_test(a_grid_gives_the_best_and_the_shares),
        cmocka_unit_test(what_cannot_be_compared_is_told_why),
        cmocka_unit_test(the_imbalance_of_lammps_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
