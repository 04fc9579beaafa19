/* A trace beside a monitor's series, both made up so that the answer is known. */
#include "base/text.h"
#include "shell.h"
#include <time.h>

enum { START = 1700000000, SLOW_FROM = 10, SLOW_TO = 16, SECONDS = 26 };

/* Steps take 0.25 s, but 1 s while the node swaps. Their stamps are microseconds since 1970. */
static const char *trace(void)
{
    medea_text text = {0};
    for (int quarter = 0, length; quarter < 4 * SECONDS; quarter += length) {
        length = quarter >= 4 * SLOW_FROM && quarter < 4 * SLOW_TO ? 4 : 1;
        medea_text_format(
            &text,
            "%c{\"name\":\"step\",\"ph\":\"X\",\"pid\":1,\"tid\":1,\"ts\":%lld,\"dur\":%d}\n",
            quarter ? ',' : '[', START * 1000000LL + quarter * 250000LL, length * 250000 - 10);
    }
    scratch_file("steps.json", test_format("%s]", medea_text_string(&text)));
    medea_text_release(&text);
    return "steps.json";
}

static const char *vmstat(const char *name, int start, bool has_dates)
{
    medea_text text = {0};
    medea_text_format(
        &text,
        "procs -----------memory---------- ---swap-- -----io---- -system-- ------cpu-----%s\n"
        " r  b   swpd   free   buff  cache   si   so    bi    bo   in   cs us sy id wa st%s\n",
        has_dates ? " -----timestamp-----" : "", has_dates ? "                 UTC" : "");
    for (int second = -3; second <= SECONDS + 3; second++) {
        const bool swaps = second > SLOW_FROM && second <= SLOW_TO;
        char date[32] = "";
        struct tm parts;
        if (has_dates)
            strftime(date, sizeof date, " %Y-%m-%d %H:%M:%S",
                     gmtime_r(&(time_t){start + second}, &parts));
        medea_text_format(&text, " 1 0 0 1000 10 10 %d %d 0 0 100 100 40 5 55 0 0%s\n",
                          swaps ? 30000 : 0, swaps ? 10960 : 0, date);
    }
    scratch_file(name, medea_text_string(&text));
    medea_text_release(&text);
    return name;
}

static void a_series_tells_which_resource_was_saturated_and_when(void **state)
{
    (void)state;
    yajl_val found = medea_json("analyze %s -o alone", vmstat("node.vmstat", START, true));
    assert_contains(json_lines(found, "findings"), "The memory was saturated for 6 s");
    assert_int_equal(json_length(found, "saturation"), 1);
    assert_near(json_number(found, "saturation/0/from"), START + SLOW_FROM, 0);
    assert_near(json_number(found, "saturation/0/to"), START + SLOW_TO, 0);
}

static void samples_without_stamps_are_not_called_seconds(void **state)
{
    (void)state;
    yajl_val found = medea_json("analyze %s -o counted", vmstat("counted.vmstat", 0, false));
    const char *findings = json_lines(found, "findings");
    assert_contains(findings, "The memory was saturated for 6 of the samples");
    assert_null(strstr(findings, " s in)"));
    assert_null(strstr(findings, " s to "));
}

static void the_slow_iterations_are_set_against_what_the_node_did(void **state)
{
    (void)state;
    yajl_val found =
        medea_json("analyze %s %s -o both", vmstat("node.vmstat", START, true), trace());
    assert_contains(json_lines(found, "findings"), "During the 6 slow iterations");
    assert_contains(json_lines(found, "findings"), "swapping rose from 0 B/s to 40 MiB/s");
    assert_contains(json_lines(found, "findings"), "iterations 40 to 45");
    assert_near(json_number(json_row(found, "node", "measure", "CPU use"), "slow"), 45, 1e-9);
}

static void a_series_that_cannot_be_placed_is_left_out_with_the_reason(void **state)
{
    (void)state;
    yajl_val found =
        medea_json("analyze %s %s %s -o apart", trace(), vmstat("late.vmstat", START + 7229, true),
                   vmstat("undated.vmstat", 0, false));
    assert_contains(json_lines(found, "warnings"), "late begins 2 h after the run");
    assert_contains(json_lines(found, "warnings"), "undated has no dates");
    assert_null(json_find(found, "node"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_series_tells_which_resource_was_saturated_and_when),
        cmocka_unit_test(samples_without_stamps_are_not_called_seconds),
        cmocka_unit_test(the_slow_iterations_are_set_against_what_the_node_did),
        cmocka_unit_test(a_series_that_cannot_be_placed_is_left_out_with_the_reason)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
