/* `fit` and `curve` as users run them. */
#include "base/text.h"
#include "shell.h"

typedef void row_maker(medea_text *text, size_t row, uint64_t *seed);

static const char *make_csv(const char *name, const char *header, size_t rows, row_maker *make)
{
    medea_text text = {0};
    uint64_t seed = 11;
    medea_text_format(&text, "%s\n", header);
    for (size_t row = 0; row < rows; row++)
        make(&text, row, &seed);
    const char *path = scratch_file(name, medea_text_string(&text));
    medea_text_release(&text);
    return path;
}

static yajl_val parameter_row(yajl_val out, const char *family, const char *name)
{
    for (size_t i = 0; i < json_length(out, "parameters"); i++) {
        yajl_val row = json_find(out, test_format("parameters/%zu", i));
        if (!strcmp(json_string(row, "family"), family) && !strcmp(json_string(row, "name"), name))
            return row;
    }
    fail_now("no parameter %s of %s", name, family);
}

static double parameter(yajl_val out, const char *family, const char *name)
{
    return json_number(parameter_row(out, family, name), "value");
}

static void check_reference(yajl_val out, const char *family, yajl_val want, double log_unit)
{
    yajl_val got = json_row(out, "fits", "family", family), known = json_find(want, "params");
    const double count = json_number(out, "samples/0/n");
    assert_near(json_number(got, "loglik") + count * log_unit, json_number(want, "loglik"), 1e-4);
    assert_near(json_number(got, "ks"), json_number(want, "ks"), 1e-6);
    if (!isnan(json_number(want, "ad")))
        assert_close(json_number(got, "ad"), json_number(want, "ad"), 1e-4);
    for (size_t i = 0; log_unit == 0 && !json_string(got, "remark") && i < known->u.object.len; i++)
        assert_close(parameter(out, family, known->u.object.keys[i]),
                     YAJL_GET_DOUBLE(known->u.object.values[i]), 1e-4);
}

static void every_reference_optimum_is_reached_in_any_unit(void **state)
{
    (void)state;
    const char *folder = shared_path("reference/fit");
    yajl_val sets = json_find(json_file(test_format("%s/expected.json", folder)), "sets");
    assert_int_equal(sets->u.object.len, 7);
    for (size_t i = 0; i < 2 * sets->u.object.len; i++) {
        const double unit = i % 2 ? 1e-9 : 1;
        yajl_val fits = json_find(sets->u.object.values[i / 2], "fits");
        shell_ok("awk 'NR == 1 { print; next } { printf \"%%.17g\\n\", $1 * %g }' %s/%s.csv >x.csv",
                 unit, folder, sets->u.object.keys[i / 2]);
        yajl_val out = medea_json("fit x.csv --bootstrap 0 --family exponential,gamma,weibull,"
                                  "lognormal,normal,loglogistic,pareto,hyperexponential2,"
                                  "lognormal_mixture2");
        for (size_t j = 0; j < fits->u.object.len; j++)
            check_reference(out, fits->u.object.keys[j], fits->u.object.values[j], log(unit));
    }
}

static void small_cases_have_their_known_answers(void **state)
{
    (void)state;
    yajl_val out = medea_json("fit %s", project_path("tests/data/weibull.csv"));
    assert_close(parameter(out, "weibull", "shape"), 1.165385, 1e-6);
    assert_close(parameter(out, "weibull", "scale"), 3998.435, 1e-6);
    /* The plain test gives about 0.1. D is for the likeliest sd, whose divisor is n. */
    out = medea_json("fit %s --family normal --bootstrap 9999",
                     project_path("tests/data/fitted-ks.csv"));
    assert_near(json_number(out, "fits/0/ks"), 0.31972, 1e-5);
    assert_near(json_number(out, "fits/0/p"), 0.0005, 0.0005);
}

/* Exponential times of mean 10 in group a and 1000 in b; the limit cuts off a fifth. */
static void timed_row(medea_text *text, size_t row, uint64_t *seed)
{
    const double mean = row % 2 ? 1000 : 10, limit = 1.6 * mean;
    const double time = -mean * log(1 - test_uniform(seed));
    medea_text_format(text, "%c,%.9g,%.9g,%g,%s\n", row % 2 ? 'b' : 'a', time, fmin(time, limit),
                      limit, time >= limit ? "yes" : "no");
}

static void groups_and_censored_values_are_fitted(void **state)
{
    (void)state;
    make_csv("timed.csv", "kind,full,cut,cap,killed", 4000, timed_row);
    const char *const ways[] = {"--columns full", "--columns cut --limit cap",
                                "--columns cut --censored killed"};
    for (size_t i = 0; i < MEDEA_COUNT(ways); i++) {
        yajl_val out = medea_json("fit timed.csv --by kind --family exponential %s", ways[i]);
        assert_close(json_number(json_row(out, "parameters", "group", "a"), "value"), 0.1, 0.07);
        assert_close(json_number(json_row(out, "parameters", "group", "b"), "value"), 1e-3, 0.07);
        assert_near(json_number(out, "samples/0/censored"), i ? 400 : 0, 60);
    }
    assert_refused(1, "row 1 has 'a'", "fit timed.csv --censored kind");
}

static void blob_row(medea_text *text, size_t row, uint64_t *seed)
{
    const double centre = row % 3 ? 100 : 200, x = centre + test_normal(seed);
    medea_text_format(text, "%.6f,%.6f\n", x, centre + test_normal(seed));
}

static void clusters_are_fitted_apart(void **state)
{
    (void)state;
    make_csv("blobs.csv", "x,y", 300, blob_row);
    yajl_val out = medea_json("fit blobs.csv --by cluster --family normal --bootstrap 0");
    assert_int_equal(json_length(out, "fits"), 4);
    assert_near(json_number(json_row(out, "parameters", "group", "1"), "value"), 100, 0.3);
    assert_near(json_number(json_row(out, "parameters", "group", "2"), "value"), 200, 0.3);
}

static void mixed_row(medea_text *text, size_t row, uint64_t *seed)
{
    if (row % 10 > 0)
        medea_text_format(text, "%.9g", row % 10 == 1 ? 0 : exp(2 + test_normal(seed)));
    medea_text_format(text, ",%d\n", row % 4 ? 8 : 64);
}

static void zeros_missing_values_and_counts_are_reported(void **state)
{
    (void)state;
    make_csv("mixed.csv", "time,cores", 1000, mixed_row);
    yajl_val out = medea_json("fit mixed.csv --bootstrap 19");
    assert_string_equal(json_string(out, "fits/0/family"), "lognormal");
    assert_near(parameter(out, "lognormal", "meanlog"), 2, 0.1);
    assert_near(json_number(out, "samples/0/zeros"), 100, 0);
    assert_contains(json_lines(out, "warnings"), "100 zeros");
    assert_contains(json_lines(out, "warnings"), "100 missing");
    assert_string_equal(json_string(out, "samples/1/best"), "discrete");
    assert_near(json_number(out, "values/0/share"), 0.75, 0);
    assert_string_equal(shell_ok("medea fit mixed.csv --bootstrap 19 --json --threads 1"),
                        shell_ok("medea fit mixed.csv --bootstrap 19 --json --threads 3"));
}

/* A Poisson count of mean 4: the uniform numbers whose product stays above exp(-4). */
static void count_row(medea_text *text, size_t row, uint64_t *seed)
{
    (void)row;
    int count = -1;
    for (double product = 1; product > exp(-4); count++)
        product *= test_uniform(seed);
    medea_text_format(text, "%d\n", count);
}

static void what_cannot_be_fitted_is_explained(void **state)
{
    (void)state;
    assert_refused(1, "it is constant", "fit %s", scratch_file("a.csv", "x\n4\n4\n4\n"));
    assert_refused(1, "only one value", "fit %s", scratch_file("a.csv", "x\n4\n"));
    assert_refused(1, "only values above 0", "fit %s --family gamma",
                   scratch_file("a.csv", "x\n-4\n1\n2\n"));
    assert_refused(2, "no family 'gauss'", "fit a.csv --family gauss");
    assert_refused(1, "all its values are censored", "fit a.csv --limit=-9");
    assert_refused(2, "no curve 'spline'", "curve a.csv --family spline");
    assert_refused(1, "no x below 0", "curve %s --x x --family power",
                   scratch_file("a.csv", "x,y\n-1,1\n1,2\n2,5\n"));
}

static void curve_row(medea_text *text, size_t row, uint64_t *seed)
{
    const double x = 1 + (double)row + test_uniform(seed);
    medea_text_format(text, "%.17g,%.17g,%.17g,%.17g,%.17g\n", x, 3 - 2 * x + 0.1 * x * x,
                      40 * exp(-0.2 * x) + 7, 2.5 * pow(x, 1.5),
                      4 + sin(2 * M_PI * x / 9.3) + 3 * cos(4 * M_PI * x / 9.3));
}

static void exact_curves_are_found(void **state)
{
    (void)state;
    static const struct {
        const char *family, *name;
        double value;
    } truths[] = {{"polynomial", "c2", 0.1},
                  {"exponential", "b", -0.2},
                  {"power", "b", 1.5},
                  {"trigonometric", "period", 9.3}};
    make_csv("curves.csv", "x,polynomial,exponential,power,trigonometric", 60, curve_row);
    for (size_t i = 0; i < MEDEA_COUNT(truths); i++) {
        yajl_val out = medea_json("curve curves.csv --x x --columns %s", truths[i].family);
        assert_string_equal(json_string(out, "curves/0/family"), truths[i].family);
        assert_close(parameter(out, truths[i].family, truths[i].name), truths[i].value, 1e-6);
        assert_near(json_number(out, "residuals/59/residual"), 0, 1e-4);
    }
}

/* By hand: the slope is 8 / 10, the residuals' squares add up to 3.6, and t(3) is 3.182446. */
static void a_line_has_the_textbook_interval(void **state)
{
    (void)state;
    yajl_val out =
        medea_json("curve %s --family polynomial1", scratch_file("line.csv", "y\n1\n3\n2\n5\n4\n"));
    yajl_val slope = parameter_row(out, "polynomial1", "c1");
    assert_close(json_number(slope, "value"), 0.8, 1e-12);
    assert_close(json_number(slope, "high"), 0.8 + 3.182446 * sqrt(3.6 / 3 / 10), 1e-6);
    assert_close(json_number(out, "curves/0/r2"), 0.64, 1e-12);
}

static void a_family_of_counts_comes_before_the_shares_if_it_is_better(void **state)
{
    (void)state;
    make_csv("counts.csv", "arrivals", 1000, count_row);
    yajl_val out = medea_json("fit counts.csv --bootstrap 0");
    assert_string_equal(json_string(out, "fits/0/family"), "poisson");
    assert_string_equal(json_string(out, "samples/0/best"), "poisson");
    assert_contains(json_lines(out, "findings"), "best fitted by the Poisson");
}

static void a_power_curve_may_start_at_zero(void **state)
{
    (void)state;
    scratch_file("root.csv", "x,y\n0,0\n1,3\n4,24\n9,81\n16,192\n25,375\n");
    assert_near(parameter(medea_json("curve root.csv --x x --family power"), "power", "b"), 1.5,
                1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_power_curve_may_start_at_zero),
        cmocka_unit_test(a_family_of_counts_comes_before_the_shares_if_it_is_better),
        cmocka_unit_test(every_reference_optimum_is_reached_in_any_unit),
        cmocka_unit_test(small_cases_have_their_known_answers),
        cmocka_unit_test(groups_and_censored_values_are_fitted),
        cmocka_unit_test(clusters_are_fitted_apart),
        cmocka_unit_test(zeros_missing_values_and_counts_are_reported),
        cmocka_unit_test(what_cannot_be_fitted_is_explained),
        cmocka_unit_test(exact_curves_are_found),
        cmocka_unit_test(a_line_has_the_textbook_interval)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
