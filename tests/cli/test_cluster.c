/* `cluster`: the reference sets, and what users rely on. The benchmark tries many more seeds. */
#include "base/text.h"
#include "shell.h"

static void reference_sets_reach_their_best_sse(void **state)
{
    (void)state;
    const char *folder = shared_path("reference/clustering");
    const yajl_val sets = json_find(json_file(test_format("%s/expected.json", folder)), "sets");
    assert_int_equal(sets->u.object.len, 12);
    for (size_t i = 0; i < sets->u.object.len; i++) {
        const yajl_val want = sets->u.object.values[i];
        shell_ok("sed 's/,[^,]*$//' %s/%s.csv > points.csv", folder, sets->u.object.keys[i]);
        const yajl_val out = medea_json("cluster points.csv --scale none --k %g --seed %zu",
                                        json_number(want, "true_k"), i);
        assert_close(json_number(out, "summary/sse"), json_number(want, "best_sse"), 0.001);
    }
}

/* Normal clouds of sd 1 on a line, 20 apart; the first has `rows`, and each next 20 more. */
static void write_clouds(const char *name, size_t clouds, size_t rows)
{
    uint64_t seed = 7;
    medea_text text = {0};
    medea_text_add(&text, "x,y,kind\n");
    for (size_t cloud = 0; cloud < clouds; cloud++)
        for (size_t i = 0; i < rows + 20 * cloud; i++) {
            const double x = 20.0 * (double)cloud + test_normal(&seed);
            medea_text_format(&text, "%.4f,%.4f,kind%zu\n", x, 5 + test_normal(&seed), cloud);
        }
    scratch_file(name, medea_text_string(&text));
    medea_text_release(&text);
}

static void every_method_finds_planted_clouds(void **state)
{
    (void)state;
    write_clouds("clouds.csv", 4, 80);
    static const char *const methods[] = {"kmeans --max-k 12", "ward --max-k 12", "dbscan --eps 3"};
    for (size_t i = 0; i < MEDEA_COUNT(methods); i++) {
        const yajl_val out = medea_json("cluster clouds.csv --scale none --method %s", methods[i]);
        assert_near(json_number(out, "summary/k"), 4, 0);
        assert_near(json_number(out, "clusters/0/size"), 140, 0);
        assert_near(json_number(out, "clusters/3/size"), 80, 0);
        assert_near(json_number(out, "centres/0/value"), 60, 0.3);
        assert_contains(json_lines(out, "findings"), "kind3");
    }
}

static void one_cloud_has_no_structure(void **state)
{
    (void)state;
    write_clouds("cloud.csv", 1, 500);
    const yajl_val out = medea_json("cluster cloud.csv --max-k 12");
    assert_near(json_number(out, "summary/k"), 1, 0);
    assert_string_equal(json_string(out, "summary/structure"), "none");
}

/* Each column is exp(spread x a normal score), and the scores share a part. */
static void write_skewed_cloud(size_t rows, double spread, double shared, bool is_whole,
                               uint64_t seed)
{
    medea_text text = {0};
    medea_text_add(&text, "x,y,z\n");
    for (size_t i = 0; i < rows; i++) {
        const double common = shared * test_normal(&seed);
        for (size_t j = 0; j < 3; j++)
            medea_text_format(&text, is_whole ? "%.0f%c" : "%g%c",
                              exp(1 + spread * (common + test_normal(&seed))), j < 2 ? ',' : '\n');
    }
    scratch_file("skewed.csv", medea_text_string(&text));
    medea_text_release(&text);
}

#ifdef __SANITIZE_ADDRESS__ /* where a trial takes seconds */
enum { SKEWED_TRIALS = 4 };
#else
enum { SKEWED_TRIALS = 40 };
#endif

static void skewed_noise_is_one_cluster(void **state)
{
    (void)state;
    size_t alarms = 0;
    for (size_t trial = 0; trial < SKEWED_TRIALS; trial++) {
        write_skewed_cloud(40 + 15 * trial, trial % 2 ? 1 : 0.4, (double)(trial % 3),
                           trial % 5 == 0, trial + 1);
        alarms += json_number(medea_json("cluster skewed.csv --max-k 12"), "summary/k") > 1;
    }
    assert_true(alarms <= 2);
    assert_near(json_number(medea_json("analyze skewed.csv -o skewed"), "summary/k"), 1, 0);
    const yajl_val cut = medea_json("cluster skewed.csv --k 4");
    assert_near(json_number(cut, "summary/k"), 4, 0);
    assert_contains(json_lines(cut, "findings"), "convenience");
}

static double chosen_k(const char *value_in_awk)
{
    shell_ok("awk 'BEGIN { print \"x\"; for (i = 0; i < 600; i++) { u = (i + 0.5) / 600; print %s "
             "} }' > equal.csv",
             value_in_awk);
    return json_number(medea_json("cluster equal.csv --scale auto"), "summary/k");
}

static void equal_values_alone_make_no_cluster(void **state)
{
    (void)state;
    assert_near(chosen_k("i % 2 ? 0 : -100 * log(u)"), 1, 0);
    assert_near(chosen_k("2 ^ int(3 * sqrt(-2 * log(u)))"), 1, 0);
    assert_near(chosen_k("i % 2 ? 0 : 1000 + 100 * u"), 2, 0);
    assert_near(chosen_k("i % 4 == 0 ? 0 : i % 4 == 1 ? u : 1000 + 100 * u"), 2, 0);
    /* Zeros are a class where a row has either x or y. */
    shell_ok("awk 'BEGIN { print \"x,y\"; for (i = 0; i < 600; i++) { v = -log((i + 0.5) / 600); "
             "print i %% 2 * v \",\" (1 - i %% 2) * v } }' > either.csv");
    assert_near(json_number(medea_json("cluster either.csv --scale log"), "summary/k"), 2, 0);
}

static void columns_of_noise_do_not_hide_clusters(void **state)
{
    (void)state;
    write_clouds("noisy.csv", 5, 60); /* y is noise, and by z-scores as wide as x */
    const yajl_val out = medea_json("cluster noisy.csv");
    assert_near(json_number(out, "summary/k"), 5, 0);
    assert_near(json_number(out, "clusters/4/size"), 60, 0);
    assert_near(json_number(out, "clusters/4/stability"), 1, 1e-9);
    assert_near(json_number(out, "centres/1/value"), 5, 0.3);
    assert_contains(json_lines(out, "findings"), "leave out y");
    for (size_t k = 1; k < json_length(out, "evidence"); k++)
        assert_false(json_number(out, test_format("evidence/%zu/score", k)) > 5);
    assert_contains(json_lines(medea_json("cluster noisy.csv --k 5 --scale none"), "findings"),
                    "All 5 clusters stand apart");
}

static void one_far_row_among_few_is_a_cluster(void **state)
{
    (void)state;
    scratch_file("ranks.csv", "x\n25\n10.1\n9.9\n10.05\n9.97\n10.02\n9.93\n10.08\n");
    assert_near(json_number(medea_json("cluster ranks.csv"), "clusters/1/size"), 1, 0);
}

static void only_true_clusters_are_stable(void **state)
{
    (void)state;
    write_clouds("two.csv", 2, 100);
    assert_near(json_number(medea_json("cluster two.csv --scale none --k 2 --stability"),
                            "clusters/1/stability"),
                1, 1e-9);
    assert_true(json_number(medea_json("cluster two.csv --scale none --k 9 --stability"),
                            "clusters/8/stability") < 0.9);
}

static void assignments_join_in_sql(void **state)
{
    (void)state;
    write_clouds("joined.csv", 3, 50);
    shell_ok("medea import joined.csv && medea cluster joined --columns x --k 3 --save classes");
    assert_string_equal(shell_ok("medea sql --csv 'SELECT cluster, joined.kind, count(*) AS n FROM "
                                 "classes JOIN joined USING (x, y) GROUP BY 1, 2'"),
                        "cluster,kind,n\n1,kind2,90\n2,kind1,70\n3,kind0,50\n");
}

static void threads_do_not_change_the_answer(void **state)
{
    (void)state;
    write_clouds("many.csv", 2, 20000);
    assert_string_equal(shell_ok("medea cluster many.csv --k 7 --json --threads 1"),
                        shell_ok("medea cluster many.csv --k 7 --json --threads 3"));
}

/* Idle, busy and idle again, with a spike that k-means would give a cluster of its own. */
static void a_monitor_has_the_phases_that_analyze_finds(void **state)
{
    (void)state;
    uint64_t seed = 4;
    medea_text text = {0};
    medea_text_add(&text, "# hostname;interval;timestamp;CPU;%user;%system;%idle\n");
    for (int second = 0; second < 60; second++) {
        const double user = (second / 20 == 1 ? 80 : 2) + test_uniform(&seed);
        const double system = (second == 7 ? 15 : 1) + test_uniform(&seed);
        medea_text_format(&text, "node;1;2024-01-01 10:00:%02d UTC;-1;%.2f;%.2f;%.2f\n", second,
                          user, system, 100 - user - system);
    }
    scratch_file("node.sadf", medea_text_string(&text));
    medea_text_release(&text);
    const char *answer = "2 phases in 3 stretches";
    assert_contains(shell_ok("medea analyze node.sadf -o node --json"), answer);
    const yajl_val out = medea_json("cluster node.sadf");
    assert_contains(json_lines(out, "findings"), answer);
    assert_near(json_number(out, "phases/1/from"), 20, 0);
    assert_near(json_number(out, "clusters/1/size"), 20, 0);
    assert_near(json_number(out, "clusters/1/stability"), 1, 0.01);
    assert_near(json_number(medea_json("cluster node.sadf --k 3"), "clusters/2/size"), 1, 0);
    shell_ok("cut -d';' -f5- node.sadf | tr ';' , > node.csv");
    assert_contains(shell_ok("medea cluster node.csv --method phases"), answer);
    assert_refused(2, "finds the number of phases", "cluster node.csv --method phases --k 2");
}

static void degenerate_input_is_explained(void **state)
{
    (void)state;
    scratch_file("flat.csv", "x,y\n1,2\n1,2\n1,2\n");
    assert_refused(1, "constant", "cluster flat.csv");
    scratch_file("few.csv", "x\n1\n1\n5\n5\ninf\nNaN\n");
    const yajl_val out = medea_json("cluster few.csv --k 3");
    assert_contains(json_lines(out, "warnings"), "only 2 distinct rows");
    assert_near(json_number(out, "summary/sse"), 0, 0);
    assert_contains(json_lines(out, "warnings"), "2 of");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reference_sets_reach_their_best_sse),
        cmocka_unit_test(every_method_finds_planted_clouds),
        cmocka_unit_test(one_cloud_has_no_structure),
        cmocka_unit_test(skewed_noise_is_one_cluster),
        cmocka_unit_test(equal_values_alone_make_no_cluster),
        cmocka_unit_test(columns_of_noise_do_not_hide_clusters),
        cmocka_unit_test(one_far_row_among_few_is_a_cluster),
        cmocka_unit_test(only_true_clusters_are_stable),
        cmocka_unit_test(assignments_join_in_sql),
        cmocka_unit_test(threads_do_not_change_the_answer),
        cmocka_unit_test(a_monitor_has_the_phases_that_analyze_finds),
        cmocka_unit_test(degenerate_input_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
