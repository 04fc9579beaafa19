#include "plots/plots.h"
#include "shell.h"

static void add_figure(medea_result *result, const char *name)
{
    const double values[] = {1, 2};
    medea_figure_add(medea_result_figure(result, &(medea_figure){.name = name, .title = name}),
                     &(medea_layer){MEDEA_MARK_LINE, .count = 2, .x = values, .y = values});
}

static void add_table(medea_result *result, const char *name, medea_table_show show, int rows)
{
    medea_table *table = medea_result_table(result, name, name, show, "region:text time:seconds");
    for (int i = 0; i < rows; i++)
        MEDEA_ROW(table, medea_string(i ? "solve" : "<a & b>\xFF"),
                  medea_real(i == 1 ? NAN : 0.0015));
}

/* Releases the result. */
static const char *write_page(medea_result *result, const char *folder)
{
    assert_ok(medea_report_write(result, scratch_path(folder), &test_error));
    medea_result_release(result);
    return read_file(scratch_path(test_format("%s/index.html", folder)), NULL);
}

static void the_page_opens_with_its_findings(void **state)
{
    (void)state;
    medea_result result = {.wants_figures = true};
    medea_result_title(&result, "A <run>", "of tests");
    medea_result_section(&result, "time", "Where time goes");
    add_table(&result, "long", MEDEA_SHOW_HEAD, 5000);
    add_table(&result, "folded", MEDEA_SHOW_DETAIL, 2);
    add_table(&result, "for_programs", MEDEA_SHOW_NONE, 2);
    add_figure(&result, "line");
    medea_result_value(&result, "load_balance", medea_real(0.5), MEDEA_UNIT_SHARE);
    medea_finding(&result, "A detail.");
    medea_headline(&result, "The answer.");
    medea_warn(&result, "a doubt");
    medea_result_section(&result, "empty", "Nothing to say");
    add_table(&result, "no_rows", MEDEA_SHOW_HEAD, 0);
    const char *const in_order[] = {"<h1>A &lt;run&gt;</h1>",
                                    "src=\"figures/line.svg\"",
                                    "The answer.",
                                    "href=\"#figure-line\"",
                                    "a doubt",
                                    "<details class=\"section\" id=\"time\">",
                                    "A detail.",
                                    "<figure id=\"figure-line\"",
                                    "<dt>load balance</dt><dd>50%</dd>",
                                    "&lt;a &amp; b&gt;\xEF\xBF\xBD",
                                    "data-value=\"0.0015\">1.5 ms",
                                    "missing",
                                    "The first 25 of 5,000 rows",
                                    "<summary>folded"};
    const char *page = write_page(&result, "a/b"), *rest = strstr(page, "<body>");
    for (size_t i = 0; i < MEDEA_COUNT(in_order); i++) {
        assert_contains(rest, in_order[i]);
        rest = strstr(rest, in_order[i]);
    }
    assert_null(strstr(page, "Nothing to say"));
    assert_null(strstr(page, "for_programs"));
    assert_null(strstr(page, "://"));
}

static void the_three_largest_losses_lead(void **state)
{
    (void)state;
    medea_result result = {.wants_figures = true};
    medea_result_section(&result, "first", "First");
    medea_introduce(&result, "It is a run.");
    medea_headline(&result, "A headline.");
    add_figure(&result, "By rank");
    medea_result_section(&result, "second", "Second");
    add_figure(&result, "other");
    add_figure(&result, "By rank");
    const double shares[] = {0.1, 0.4, 0.05, 0.2, 0.4};
    for (size_t i = 0; i < MEDEA_COUNT(shares); i++)
        medea_lead(&result,
                   &(medea_lead_facts){10 * shares[i], shares[i], "solve.c:<4>", "Try `this`.",
                                       .gain_seconds = 1, .figure = "By rank"},
                   "Loss %zu.", i);
    assert_string_equal(result.items[result.item_count - 1].text,
                        "Loss 4. Where: solve.c:<4>. Try `this`. Expected gain: 1 s.");
    const char *const in_order[] = {"It is a run.",
                                    "Loss 1.",
                                    "4 s (40%)",
                                    "solve.c:&lt;4&gt;",
                                    "<code>this</code>",
                                    "1 s",
                                    "#figure-second_by_rank",
                                    "Loss 4.",
                                    "Loss 3.",
                                    "</ol>"};
    const char *rest = strstr(write_page(&result, "leads"), "<body>");
    assert_true(strstr(rest, "Loss 0.") > strstr(rest, "<main>"));
    assert_true(strstr(rest, "A headline.") > strstr(rest, "<main>"));
    for (size_t i = 0; i < MEDEA_COUNT(in_order); i++) {
        assert_contains(rest, in_order[i]);
        rest = strstr(rest, in_order[i]);
    }
}

static void rewriting_removes_only_our_figures(void **state)
{
    (void)state;
    medea_result result = {.wants_figures = true};
    add_figure(&result, "old");
    write_page(&result, "again");
    shell_ok("cd again/figures && cp old.gp paper.gp && echo mine > new.svg");
    result.wants_figures = true;
    add_figure(&result, "new");
    assert_contains(write_page(&result, "again"), "figures/new_2.svg");
    assert_string_equal(
        shell_ok("cd again/figures && LC_ALL=C ls | grep -v narrow_new && cat new.svg"),
        "new.svg\nnew_2.dat\nnew_2.gp\nnew_2.svg\npaper.gp\nmine\n");

    shell_ok("mkdir site && echo home > site/index.html");
    assert_fails(medea_report_write(&result, scratch_path("site"), &test_error), "is not a report");
    assert_fails(medea_report_write(&result, scratch_path("site/index.html"), &test_error),
                 "a file has that name");
    assert_string_equal(shell_ok("cat site/index.html"), "home\n");
}

static const char *write_page_with_path(medea_result *result, const char *folder, const char *path)
{
    const char *before = test_format("%s", getenv("PATH"));
    setenv("PATH", path, true);
    const char *page = write_page(result, folder);
    setenv("PATH", before, true);
    return page;
}

static void tables_come_without_gnuplot(void **state)
{
    (void)state;
    medea_result result = {.wants_figures = true};
    add_figure(&result, "line");
    add_table(&result, "regions", MEDEA_SHOW_ALL, 3);
    const char *page = write_page_with_path(&result, "bare", scratch_path("bare"));
    assert_contains(page, "gnuplot is not installed");
    assert_contains(page, "<td>solve</td>");
    assert_null(strstr(page, "<img"));
}

/* The stand-in spoils two scripts, one before it opens its picture and one after. */
static void a_bad_figure_does_not_lose_the_others(void **state)
{
    (void)state;
    shell_ok("mkdir bin && printf '#!/bin/sh\\nsed -i s/^plot/plop/ f2.gp; sed -i s/^reset/plop/ "
             "f5.gp\\n"
             "exec %%s \"$@\"\\n' \"$(command -v gnuplot)\" > bin/gnuplot && chmod +x bin/gnuplot");
    medea_result result = {.wants_figures = true};
    for (int i = 0; i < 9; i++)
        add_figure(&result, test_format("f%d", i));
    const char *page = write_page_with_path(
        &result, "partly", test_format("%s:%s", scratch_path("bin"), getenv("PATH")));
    for (int i = 0; i < 9; i++)
        assert_contains(page, test_format(i == 2 || i == 5 ? "the figure f%d is missing"
                                                           : "src=\"figures/f%d.svg",
                                          i));
    assert_null(strstr(page, "f2.svg"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_page_opens_with_its_findings),
                                       cmocka_unit_test(the_three_largest_losses_lead),
                                       cmocka_unit_test(rewriting_removes_only_our_figures),
                                       cmocka_unit_test(tables_come_without_gnuplot),
                                       cmocka_unit_test(a_bad_figure_does_not_lose_the_others)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
