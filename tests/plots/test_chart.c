#include "plots/chart.h"
#include "shell.h"

static const medea_chart_options open_choice = {.kind = MEDEA_CHART_SUITABLE,
                                                .log = MEDEA_LOG_SUITABLE};
static medea_result result;

/* Row i has the side a or b, step i, and values that cycle, but for one spike. */
static const medea_figure *chart(const char *columns, size_t rows, medea_chart_options options)
{
    medea_dataset data = {
        .table = medea_table_create("test", "side:text step:int time:seconds size:bytes"),
        .noun = "row"};
    for (size_t i = 0; i < rows; i++)
        MEDEA_ROW(data.table, medea_string(i % 2 ? "b" : "a"), medea_integer(i),
                  medea_real(i == 777 ? 20 : (double)(i % 10) + 0.5), medea_integer(1 << i % 21));
    medea_result_release(&result);
    result.wants_figures = true;
    options.columns = columns;
    assert_ok(medea_chart_add(&data, &options, &result, &test_error));
    medea_dataset_release(&data);
    return medea_result_find(&result, MEDEA_ITEM_FIGURE, NULL)->figure;
}

static void the_columns_choose_the_kind(void **state)
{
    (void)state;
    assert_string_equal(chart("time", 100, open_choice)->title, "Distribution of time");
    assert_false(chart("time", 100, open_choice)->x.log);
    assert_true(chart("size", 100, open_choice)->x.log);
    assert_int_equal(chart("step,time", 100, open_choice)->layers->mark, MEDEA_MARK_LINE);
    assert_int_equal(chart("time,size", 100, open_choice)->layers->mark, MEDEA_MARK_POINTS);
    assert_int_equal(chart("side,time", 2, open_choice)->layers->mark, MEDEA_MARK_BARS);
    assert_close(chart("side", 101, open_choice)->layers->y[0], 51, 0);

    const medea_layer *boxes = &chart("side,step", 10, open_choice)->layers[2];
    assert_int_equal(boxes->mark, MEDEA_MARK_BOXES);
    assert_close(boxes->x[1], 3, 0); /* the quartiles of 1, 3, 5, 7, 9 */
    assert_close(boxes->x2[1], 7, 0);
}

static void repeats_are_averaged_and_called_so(void **state)
{
    (void)state;
    const medea_figure *bars =
        chart(NULL, 10, (medea_chart_options){"side", .y = "step", .kind = MEDEA_CHART_BAR});
    assert_string_equal(bars->title, "Mean step per side");
    assert_close(bars->layers->y[1], 5, 1e-15);
    const medea_figure *line =
        chart(NULL, 30, (medea_chart_options){"time", .y = "step", .kind = MEDEA_CHART_LINE});
    assert_string_equal(line->title, "Mean step against time");
    assert_close(line->layers->y[9], 19, 1e-15);
}

static void many_rows_make_few_marks_and_keep_the_extremes(void **state)
{
    (void)state;
    for (medea_chart_kind kind = 0; kind <= MEDEA_CHART_LINE; kind++) {
        const bool paired = kind >= MEDEA_CHART_SCATTER;
        const medea_layer *layer =
            chart(NULL, 50000,
                  (medea_chart_options){paired ? "step" : NULL, .y = "time", .kind = kind})
                ->layers;
        const double *values = paired ? layer->y : layer->x2 ? layer->x2 : layer->x;
        double largest = 0, counted = 0;
        for (size_t i = 0; i < layer->count; i++) {
            largest = fmax(largest, values[i]);
            counted += layer->y2 ? layer->y2[i] : 0;
        }
        assert_in_range(layer->count, 10, 4004);
        assert_close(largest, 20, 1e-12);
        assert_near(counted, kind == MEDEA_CHART_HISTOGRAM ? 50000 : 0, 0);
    }
}

static void the_command_draws_or_says_why_not(void **state)
{
    (void)state;
    scratch_file("runs.csv", "policy,ranks,time\nblock,1,8\nblock,2,4.5\ncyclic,1,9\ncyclic,2,0\n");
    assert_contains(shell_ok("medea plot runs.csv --by policy"), "time against ranks, by policy");
    assert_contains(shell("medea plot runs.csv --x ranks --y time --log y -o t.svg").err,
                    "left out 1 value of 0 or less");
    assert_contains(read_file(scratch_path("t.svg"), NULL), "time against ranks");
    assert_refused(1, "holds text", "plot runs.csv --y policy");
    assert_refused(1, "holds text", "plot runs.csv --x policy --kind line");
    assert_refused(1, "no column 'tme'", "plot runs.csv --x tme");
    scratch_file("zeros.csv", "time\n0\n0\n");
    assert_refused(1, "positive values", "plot zeros.csv --log x");
    assert_refused(2, ".svg, .png or .pdf", "plot runs.csv -o t.gif");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_columns_choose_the_kind),
        cmocka_unit_test(repeats_are_averaged_and_called_so),
        cmocka_unit_test(many_rows_make_few_marks_and_keep_the_extremes),
        cmocka_unit_test(the_command_draws_or_says_why_not)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    medea_result_release(&result);
    return failures;
}
