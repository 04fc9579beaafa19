/* `describe` and `pca`, against NIST's certified values and R. */
#include "shell.h"

static void nist_sets_are_exact_on_doubles(void **state)
{
    (void)state;
    const yajl_val sets = json_file(shared_path("reference/nist/expected.json"));
    assert_int_equal(sets->u.object.len, 9);
    for (size_t i = 0; i < sets->u.object.len; i++) {
        const yajl_val want = json_find(sets->u.object.values[i], "exact_on_doubles");
        const yajl_val got = json_find(
            medea_json("describe %s/%s.csv", shared_path("reference/nist"), sets->u.object.keys[i]),
            "columns/0");
        assert_close(json_number(got, "mean"), json_number(want, "mean"), 4e-16);
        assert_close(json_number(got, "sd"), json_number(want, "sd"), 1e-15);
        assert_close(json_number(got, "autocorrelation"), json_number(want, "autocorr_lag1"),
                     1e-14);
    }
}

/* R 4.2.2: quantile(x), sd(x), cor(x, y, use = "complete") and its method = "spearman". */
static void missing_values_and_ties_agree_with_r(void **state)
{
    (void)state;
    scratch_file("pairs.csv", "x,y\n1,2\n2,1\n2,4\nNA,9\n7,4\n10,20\n");
    const yajl_val out = medea_json("describe pairs.csv --spearman");
    const yajl_val x = json_row(out, "columns", "name", "x");
    assert_near(json_number(x, "n"), 5, 0);
    assert_near(json_number(x, "missing"), 1, 0);
    assert_near(json_number(x, "q3"), 7, 0);
    assert_close(json_number(x, "p95"), 9.4, 1e-15);
    assert_close(json_number(x, "sd"), 3.9115214431215892, 1e-14);
    assert_close(json_number(out, "correlations/0/pearson"), 0.84640522875816981, 1e-14);
    assert_close(json_number(out, "correlations/0/spearman"), 0.76315789473684226, 1e-14);
}

static void what_one_row_cannot_tell_is_null(void **state)
{
    (void)state;
    scratch_file("one.csv", "x,y\n3,4\n");
    const yajl_val out = medea_json("describe one.csv");
    assert_near(json_number(out, "columns/0/median"), 3, 0);
    assert_true(isnan(json_number(out, "columns/0/sd")));
    assert_refused(1, "row", "pca one.csv");
}

static void assert_loadings(yajl_val out, yajl_val want, size_t variables, double margin)
{
    for (size_t i = 0; i < 2 * variables; i++)
        assert_near(json_number(out, test_format("loadings/%zu/loading", i)),
                    json_number(want, test_format("%zu/%zu", i / variables, i % variables)),
                    margin);
}

static void principal_components_agree_with_r(void **state)
{
    (void)state;
    const yajl_val sets = json_find(json_file(shared_path("reference/pca/expected.json")), "sets");
    assert_int_equal(sets->u.object.len, 2);
    for (size_t i = 0; i < sets->u.object.len; i++) {
        const yajl_val want = sets->u.object.values[i];
        const char *path = shared_path(test_format("reference/pca/%s.csv", sets->u.object.keys[i]));
        const size_t variables = json_length(want, "variables");
        const yajl_val out = medea_json("pca %s --save scores%zu", path, i);
        for (size_t j = 0; j < variables; j++)
            assert_close(json_number(out, test_format("components/%zu/eigenvalue", j)),
                         json_number(want, test_format("eigenvalues/%zu", j)), 1e-12);
        assert_loadings(out, json_find(want, "loadings"), variables, 1e-12);
        assert_loadings(medea_json("pca %s --rotate varimax --components 2", path),
                        json_find(want, "varimax/kaiser"), variables, 1e-9);
        assert_close(json_number(medea_json("sql 'SELECT PC2 FROM scores%zu'", i), "rows/0/PC2"),
                     json_number(want, "scores_first_row/1"), 1e-11);
    }
}

static void more_columns_than_rows_leave_few_components(void **state)
{
    (void)state;
    scratch_file("wide.csv", "a,b,c,d,e\n1,5,2,8,7\n2,3,9,1,7\n4,4,4,3,7\n");
    const yajl_val out = medea_json("pca wide.csv");
    assert_contains(json_lines(out, "warnings"), "'e', which is constant");
    assert_close(json_number(out, "components/1/cumulative"), 1, 1e-12);
}

static void a_column_that_counts_up_is_never_left_out_silently(void **state)
{
    (void)state;
    shell_ok("for name in size case; do (echo $name,y; seq 100 | sed 's/$/,2/') > $name.csv; done");
    assert_near(json_number(medea_json("describe size.csv"), "columns/0/mean"), 50.5, 0);
    assert_contains(json_lines(medea_json("describe case.csv"), "warnings"),
                    "'case' counts the rows");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_column_that_counts_up_is_never_left_out_silently),
        cmocka_unit_test(nist_sets_are_exact_on_doubles),
        cmocka_unit_test(missing_values_and_ties_agree_with_r),
        cmocka_unit_test(what_one_row_cannot_tell_is_null),
        cmocka_unit_test(principal_components_agree_with_r),
        cmocka_unit_test(more_columns_than_rows_leave_few_components),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
