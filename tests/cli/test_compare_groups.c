#include "base/memory.h"
#include "shell.h"

static double test_value(yajl_val found, const char *test, const char *column)
{
    return json_number(json_row(found, "tests", "test", test), column);
}

/* Reference: SciPy. Its exact KS p ignores ties, and its Anderson-Darling p is read off a table. */
static void results_agree_with_scipy(void **state)
{
    (void)state;
    const char *const sets[] = {"small_n", "heavy_ties", "heavy_tail"};
    const char *const pairs[][3] = {{"ks", "statistic", "ks/d"},
                                    {"mann_whitney", "statistic", "mann_whitney/u"},
                                    {"anderson_darling", "statistic", "anderson_darling/t_midrank"},
                                    {"welch", "statistic", "welch/t"},
                                    {"welch", "p", "welch/p"}};
    yajl_val all = json_file(shared_path("reference/compare/expected.json"));
    for (size_t i = 0; i < MEDEA_COUNT(sets); i++) {
        yajl_val wanted = json_find(all, test_format("sets/%s", sets[i]));
        yajl_val found =
            medea_json("compare %s/%s.csv --by group", shared_path("reference/compare"), sets[i]);
        for (size_t j = 0; j < MEDEA_COUNT(pairs); j++)
            assert_close(test_value(found, pairs[j][0], pairs[j][1]),
                         json_number(wanted, pairs[j][2]), 1e-9);
        assert_close(test_value(found, "mann_whitney", "p"),
                     json_number(wanted, i ? "mann_whitney/p_asymptotic" : "mann_whitney/p_exact"),
                     1e-9);
        assert_close(json_number(found, "effects/0/wasserstein"),
                     json_number(wanted, "wasserstein"), 1e-12);
        assert_close(json_number(found, "effects/0/cliffs_delta"),
                     json_number(wanted, "cliffs_delta"), 1e-12);
        assert_true(test_value(found, "ks", "p") <= json_number(wanted, "ks/p_exact") * (1 + 1e-9));
        if (i > 0)
            continue;
        assert_close(test_value(found, "ks", "p"), json_number(wanted, "ks/p_exact"), 1e-9);
        assert_close(test_value(found, "anderson_darling", "p"),
                     json_number(wanted, "anderson_darling/p_midrank"), 0.15);
    }
}

static void write_versions(void)
{
    const char *text = "version,time,spread\n";
    for (int i = 0; i < 60; i++)
        text = test_format("%sold,%d,%d\nnew,%d,%d\nsame,%d.5,%d\n", text, 100 + i, 2 * i - 59,
                           200 + 2 * i, 20 * (2 * i - 59), 100 + i, 2 * i - 59);
    scratch_file("versions.csv", text);
}

static void each_group_is_set_against_the_baseline(void **state)
{
    (void)state;
    write_versions();
    yajl_val found = medea_json("compare versions.csv --by version --report versions");
    const char *findings = json_lines(found, "findings");
    assert_contains(findings, "2 of 4 comparisons with version old");
    assert_contains(findings,
                    "time differs, and tends to be larger in version new than in version old");
    assert_contains(findings, "spread differs between version new and version old in shape");
    assert_contains(findings,
                    "No significant difference in time between version same and version old");
    assert_close(json_number(found, "effects/0/median_ratio"), 2, 1e-15);
    assert_close(json_number(found, "effects/0/cliffs_delta"), -1, 0);
    assert_true(json_number(found, "effects/0/low") < 2 &&
                json_number(found, "effects/0/high") > 2);
    assert_contains(read_file(scratch_path("versions/figures/cdf_time.svg"), NULL), ">same<");

    found = medea_json("compare versions.csv --by version --baseline NEW --columns time");
    assert_string_equal(json_string(found, "summary/baseline"), "new");
    assert_close(json_number(json_row(found, "effects", "group", "old"), "median_ratio"), 0.5,
                 1e-15);
    assert_string_equal(shell_ok("medea compare versions.csv --by version --json --threads 1"),
                        shell_ok("medea compare versions.csv --by version --json --threads 3"));
}

static void degenerate_input_is_explained(void **state)
{
    (void)state;
    scratch_file("few.csv", "size,x,flat,half\n8,1,5,\n2,2,5,1\n2,,5,2\n,3,5,3\n");
    yajl_val found = medea_json("compare few.csv --by size");
    assert_string_equal(json_string(found, "summary/baseline"), "2");
    assert_contains(json_lines(found, "findings"), "too few values (1 and 1)");
    assert_true(isnan(test_value(found, "welch", "p")));
    const char *const warnings[] = {"left out 1 row with no size", "x: left out 1 missing",
                                    "half is not compared", "the welch statistic is unknown"};
    for (size_t i = 0; i < MEDEA_COUNT(warnings); i++)
        assert_contains(json_lines(found, "warnings"), warnings[i]);
    assert_refused(1, "has only one value", "compare few.csv --by flat");
    assert_refused(1, "no column 'sise'", "compare few.csv --by sise");
    assert_refused(1, "no group '4'; it has 2, 8", "compare few.csv --by size --baseline 4");
    assert_refused(1, "nothing to compare", "compare few.csv --by size --columns half");
    const char *many = "a,b\n";
    for (int i = 0; i <= 1000; i++)
        many = test_format("%s%d,1\n", many, i);
    scratch_file("many.csv", many);
    assert_refused(1, "at most 1000 groups", "compare many.csv --by a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(results_agree_with_scipy),
                                       cmocka_unit_test(each_group_is_set_against_the_baseline),
                                       cmocka_unit_test(degenerate_input_is_explained)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
