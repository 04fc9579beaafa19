/* `model` and `synth` as users run them. What they write is measured by other commands. */
#include "base/text.h"
#include "shell.h"

/* Every later version must read this file as it is. */
#define FIXTURE project_path("tests/data/model-v1.json")

static double ask(const char *file, const char *expression)
{
    shell_ok("[ -e %s.db ] || medea import %s --db %s.db", file, file, file);
    return json_number(medea_json("sql 'SELECT %s AS x FROM jobs' --db %s.db", expression, file),
                       "rows/0/x");
}

static void a_version_1_model_draws_what_it_says(void **state)
{
    (void)state;
    const char *file = "first.swf";
    shell_ok("medea synth %s --rows 20000 -o %s", FIXTURE, file);
    assert_near(ask(file, "count(*)"), 20000, 0);
    assert_near(ask(file, "avg(processors = 1)"), 0.75 * 0.6, 0.001);
    assert_near(ask(file, "avg(run_time = 14400)"), 0.25 * 0.2, 0.001);
    assert_near(ask(file, "avg(run_time <= 7200)"), 0.75 + 0.25 * 0.8 * 0.5, 0.001);
    assert_near(ask(file, "avg(run_time <= exp(4))"), 0.75 * 0.5, 0.002);
    assert_near(ask(file, "avg(cpu_time IS NULL)"), 0.75 * 0.2, 0.01);
    assert_near(ask(file, "max(cpu_time / run_time / processors)"), 1, 1e-9);
    assert_close(ask(file, "max(submit_time)"), 20000 / 6.0 * 3600, 0.02);
    /* A working day's hours add up to 30, of which 25 are from 8:00 to 18:00; a free day's to 6. */
    assert_near(ask(file, "avg(submit_time % 604800 >= 5 * 86400)"), 12 / 162.0, 0.01);
    assert_near(ask(file, "avg(submit_time % 86400 BETWEEN 28800 AND 64799)"), 130 / 162.0, 0.015);
}

static void the_wanted_load_is_met(void **state)
{
    (void)state;
    shell_ok("medea synth %s --rows 300 --load 0.9 -o heavy.swf", FIXTURE);
    assert_close(ask("heavy.swf", "sum(run_time * processors) / max(submit_time) / 256"), 0.9,
                 1e-4);
}

static double rank_correlation(const char *source, const char *columns)
{
    return json_number(medea_json("describe %s --columns %s --spearman", source, columns),
                       "correlations/0/spearman");
}

static void assert_faithful(const char *log)
{
    shell_ok("rm -f both.db; medea model %s -o log.json && medea synth log.json -o drawn.swf && "
             "medea import %s --db both.db && medea import drawn.swf --db both.db",
             log, log);
    yajl_val out = medea_json("compare jobs --by run --columns run_time,processors --db both.db");
    for (size_t i = 0; i < json_length(out, "tests"); i++)
        if (!strcmp(json_string(out, test_format("tests/%zu/test", i)), "ks"))
            assert_near(json_number(out, test_format("tests/%zu/statistic", i)), 0, 0.02);
    assert_near(rank_correlation("drawn.swf", "run_time,processors"),
                rank_correlation(log, "run_time,processors"), 0.03);
    size_t size;
    read_file(scratch_path("log.json"), &size);
    assert_true(size < 50000);
}

static void a_model_of_a_drawn_log_is_faithful(void **state)
{
    (void)state;
    shell_ok("medea synth %s --rows 6000 -o made.swf", FIXTURE);
    assert_faithful("made.swf");
    yajl_val model = json_file(scratch_path("log.json"));
    assert_close(json_number(model, "arrivals/per_hour"), 6, 0.05);
    assert_near(json_number(model, "arrivals/cycle/tuesday/12"), 2.5, 0.7);
    assert_near(json_number(model, "arrivals/cycle/sunday/12"), 0.25, 0.25);
    assert_string_equal(shell_ok("medea model made.swf -o a.json --threads 1 >&2; cat a.json"),
                        shell_ok("medea model made.swf -o b.json --threads 3 >&2; cat b.json"));
}

static void models_of_real_logs_are_faithful(void **state)
{
    (void)state;
    assert_faithful(shared_path("public/swf/NASA-iPSC-1993-3.1-cln.swf.gz"));
    assert_faithful(shared_path("public/swf/evalys-easy.swf"));
}

static void a_table_keeps_its_dependence_and_gives_no_row_away(void **state)
{
    (void)state;
    medea_text text = {0};
    uint64_t seed = 3;
    medea_text_add(&text, "a,b,\"=flat, \"\"odd\"\"\"\n");
    for (size_t row = 0; row < 2000; row++) {
        const double score = test_normal(&seed);
        medea_text_format(&text, "%.9f,%d,7\n", exp(score), score + test_normal(&seed) < 0 ? 5 : 2);
    }
    scratch_file("table.csv", medea_text_string(&text));
    medea_text_release(&text);
    yajl_val out = medea_json("model table.csv --k 1 -o table.json");
    assert_near(json_number(out, "fidelity/0/ks"), 0, 0.025);
    shell_ok("medea synth table.json --rows 5000 -o new.csv");
    assert_near(rank_correlation("new.csv", "a,b"), rank_correlation("table.csv", "a,b"), 0.03);
    assert_string_equal(json_string(medea_json("describe new.csv"), "columns/2/name"),
                        "=flat, \"odd\"");
    assert_string_equal(shell_ok("sort -u new.csv | sort - table.csv | uniq -d | wc -l"), "0\n");
    assert_refused(1, "SWF needs a model of jobs", "synth table.json -o new.swf");
}

static void representatives_are_real_rows_with_weights(void **state)
{
    (void)state;
    yajl_val out = medea_json("model %s --representatives 2",
                              scratch_file("few.csv", "name,x\na,1\nb,2\nc,3\nd,50\ne,2.1\n"));
    assert_int_equal(json_length(out, "representatives"), 2);
    assert_string_equal(json_string(out, "representatives/0/name"), "b");
    assert_near(json_number(out, "representatives/0/weight"), 0.8, 1e-12);
    assert_near(json_number(out, "representatives/1/row"), 4, 0);
    assert_refused(1, "a model needs 10 rows", "model few.csv -o few.json");
    assert_refused(2, "an input", "model few.csv -o few.csv");
}

static void a_damaged_model_is_refused_and_the_output_kept(void **state)
{
    (void)state;
    static const char *const damages[][2] = {
        {"s/\"version\": 1/\"version\": 3/", "needs a newer medea"},
        {"s/medea-workload/other/", "no workload model"},
        {"40,$d", "cut off"},
        {"d", "empty"},
        {"s/\"weight\": 0.25/\"weight\": -1/", "cluster 2: \"weight\" must"},
        {"s/\"sdlog1\": 0.5/\"sdlog1\": 0/", "cluster 1, run_time: \"parameters\" must"},
        {"s/lognormal_mixture2/cauchy/", "\"family\" must"},
        {"s/.4, 0.4./[4, 0.1]/", "add up to 1"},
        {"s/.7200, 0.5./[7200, 0]/", "rise from 0 to 1"},
        {"s/.0.6, 1, 0./[0.5, 1, 0]/", "symmetric"},
        {"s/sunday/someday/", "\"sunday\" must"},
        {"s/per\": .\"run_time/per\": [\"cpu_time/", "earlier columns"}};
    scratch_file("kept.csv", "kept\n");
    for (size_t i = 0; i < MEDEA_COUNT(damages); i++) {
        shell_ok("sed '%s' %s >bad.json", damages[i][0], FIXTURE);
        assert_refused(1, damages[i][1], "synth bad.json -o kept.csv");
    }
    const shell_result full =
        shell("trap '' XFSZ; ulimit -f 8; medea synth %s -o kept.csv", FIXTURE);
    assert_contains(full.err, "cannot write kept.csv");
    assert_string_equal(shell_ok("cat kept.csv*"), "kept\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_version_1_model_draws_what_it_says),
        cmocka_unit_test(the_wanted_load_is_met),
        cmocka_unit_test(a_model_of_a_drawn_log_is_faithful),
        cmocka_unit_test(models_of_real_logs_are_faithful),
        cmocka_unit_test(a_table_keeps_its_dependence_and_gives_no_row_away),
        cmocka_unit_test(representatives_are_real_rows_with_weights),
        cmocka_unit_test(a_damaged_model_is_refused_and_the_output_kept)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
