#include "plots/plots.h"
#include "plots/scale.h"
#include "samples.h"
#include "shell.h"
#include <expat.h>
#include <glob.h>

static void keep_text(void *text, const char *bytes, int length)
{
    medea_text_add_bytes(text, bytes, (size_t)length);
}

/* The words of a drawing, which must be well-formed XML. */
static const char *svg_words(const char *folder, const char *name)
{
    size_t length = 0;
    const char *svg =
        read_file(scratch_path(test_format("%s/figures/%s.svg", folder, name)), &length);
    medea_text text = {0};
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetUserData(parser, &text);
    XML_SetCharacterDataHandler(parser, keep_text);
    if (XML_Parse(parser, svg, (int)length, true) != XML_STATUS_OK)
        fail_now("%s.svg: %s", name, XML_ErrorString(XML_GetErrorCode(parser)));
    XML_ParserFree(parser);
    const char *words = test_format("%s", medea_text_string(&text));
    medea_text_release(&text);
    assert_in_range(length, 1000, 250000);
    return words;
}

static void draw_all(medea_result *result, const char *folder)
{
    assert_ok(medea_report_write(result, scratch_path(folder), &test_error));
    const medea_item *warning = medea_result_find(result, MEDEA_ITEM_WARNING, NULL);
    if (warning)
        fail_now("%s", warning->text);
    glob_t found;
    assert_int_equal(glob(scratch_path(test_format("%s/figures/*.svg", folder)), 0, NULL, &found),
                     0);
    assert_true(found.gl_pathc >= result->item_count);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *name = basename(found.gl_pathv[i]);
        svg_words(folder, test_format("%.*s", (int)strlen(name) - 4, name));
    }
    globfree(&found);
}

static void every_mark_is_drawn_and_can_be_redrawn(void **state)
{
    (void)state;
    medea_result result = {.wants_figures = true};
    add_samples(&result);
    draw_all(&result, "all");
    assert_contains(svg_words("all", "flat"), "time (ms)");
    assert_contains(svg_words("all", "flat"), "write 50% of it");
    assert_contains(svg_words("all", "flat"), "void solver::Multig…");
    assert_contains(svg_words("all", "lines"), "10 min");
    assert_contains(svg_words("all", "area"), "2023-12-");
    assert_contains(svg_words("all", "points"), "cluster 12");
    assert_contains(svg_words("all", "crowded"), "rank 500");
    assert_null(strstr(svg_words("all", "crowded"), "rank 501"));
    assert_contains(svg_words("all", "matrix"), "pixelated");
    assert_contains(svg_words("all", "empty"), "nothing to draw");
    shell_ok("mkdir -p paper/figures && cd paper/figures && cp ../../all/figures/lines.[gd]* . && "
             "gnuplot -d lines.gp");
    assert_string_equal(svg_words("paper", "lines"), svg_words("all", "lines"));
    medea_result_release(&result);
}

static void every_medium_is_drawn(void **state)
{
    (void)state;
    medea_result result = {.wants_figures = true};
    add_samples(&result);
    for (size_t i = 0; i < result.item_count; i++) {
        medea_text text = {0};
        assert_ok(medea_draw_text(result.items[i].figure, i % 2 ? 100 : 50, 20, false, &text,
                                  &test_error));
        assert_contains(medea_text_string(&text), result.items[i].name);
        assert_null(strchr(medea_text_string(&text), '\033'));
        medea_text_release(&text);
    }
    const medea_figure *figure = result.items[0].figure;
    assert_ok(medea_draw_file(figure, scratch_path("a \"b\".PNG"), &test_error));
    assert_memory_equal(read_file(scratch_path("a \"b\".PNG"), NULL), "\x89PNG", 4);
    assert_ok(medea_draw_file(figure, scratch_path("a.pdf"), &test_error));
    assert_memory_equal(read_file(scratch_path("a.pdf"), NULL), "%PDF", 4);
    assert_fails(medea_draw_file(figure, scratch_path("a.jpg"), &test_error), ".svg, .png or .pdf");
    assert_fails(medea_draw_file(figure, scratch_path("no/a.svg"), &test_error), "cannot write");
    medea_result_release(&result);
}

static void add_named_figure(medea_result *result, const char *const *names, size_t count)
{
    const double values[20] = {1, 2, 3};
    medea_figure *figure =
        sample(result, "names", (medea_axis){.label = names[0]},
               (medea_axis){names[1], .categories = names, .category_count = count});
    medea_figure_add(figure,
                     &(medea_layer){MEDEA_MARK_BARS, names[2], .count = count, .y = values});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_LABELS, .count = count, .x = values,
                                            .y = values, .texts = names});
}

static void names_stay_text(void **state)
{
    (void)state;
    const char *const kept[] = {"`echo one`", "it's ''\"1\"", "a\\nb\\", "<b>&amp;</b>",
                                "100%d %s",   "x_1^{2}@y~",   "#; $1",   "größe 時間"};
    medea_result result = {.wants_figures = true};
    add_named_figure(&result, kept, MEDEA_COUNT(kept));
    const char *const pieces[] = {
        "]]>", "&#x1;", "\n", "\xFF", "\xE2\x82",     "\"",       "'",  "\\",
        "%",   "7",     "😀",  "\x01", "\xEF\xBF\xBF", "\\U+0001", "@a", "<"};
    uint64_t seed = 1;
    for (int round = 0; round < 12; round++) {
        const char *names[20];
        for (size_t i = 0; i < MEDEA_COUNT(names); i++) {
            names[i] = "";
            for (size_t j = 0; j < 2 * i + 1; j++)
                names[i] =
                    test_format("%s%s", names[i], pieces[(size_t)(test_uniform(&seed) * 16)]);
        }
        add_named_figure(&result, names, MEDEA_COUNT(names));
    }
    draw_all(&result, "names");
    for (size_t i = 0; i < MEDEA_COUNT(kept); i++) {
        const char *tick = strstr(svg_words("names", "names"), kept[i]);
        assert_contains(tick, kept[i]);
        assert_contains(tick + 1, kept[i]);
    }
    medea_result_release(&result);
}

static void degenerate_data_still_draw(void **state)
{
    (void)state;
    const double cases[][2] = {{0, 0},           {NAN, NAN},      {-5, -5},
                               {INFINITY, 1},    {-1e308, 1e308}, {1e-299, 1e299},
                               {1e15, 1e15 + 1}, {1e-320, 2e-320}};
    medea_result result = {.wants_figures = true};
    for (int mark = 0; mark <= MEDEA_MARK_KIVIAT; mark++)
        for (size_t i = 0; i < 2 * MEDEA_COUNT(cases); i++) {
            const medea_axis axis = {.unit = (medea_unit)((i / 2 + (size_t)mark) % 6),
                                     .log = i % 2};
            const double *values = cases[i / 2];
            medea_figure *figure =
                sample(&result, test_format("mark%d_case%zu", mark, i), axis, axis);
            figure->colour = axis;
            medea_figure_add(figure,
                             &(medea_layer){(medea_mark)mark, "label", .count = i < 4 ? i % 3 : 2,
                                            .columns = 2, values, values, values, values, values,
                                            regions});
        }
    draw_all(&result, "degenerate");
    medea_result_release(&result);
}

/* Where the drawing puts the text `label`, as shares of its width and height. */
static void find_text(const char *svg, const char *label, double place[2])
{
    const char *at = strstr(svg, test_format(">%s</text>", label));
    if (!at)
        fail_now("the drawing lacks %s", label);
    while (!medea_starts_with(at, "translate("))
        at--;
    char *end;
    place[0] = strtod(at + strlen("translate("), &end) / strtod(strstr(svg, " width=") + 8, NULL);
    place[1] = strtod(end + 1, NULL) / strtod(strstr(svg, " height=") + 9, NULL);
}

static void a_legend_shows_every_layer(void **state)
{
    (void)state;
    medea_result result = {.wants_figures = true};
    const int counts[] = {3, 9, 40};
    for (size_t i = 0; i < MEDEA_COUNT(counts); i++) {
        medea_figure *figure = sample(&result, test_format("layers%d", counts[i]), (medea_axis){0},
                                      (medea_axis){.categories = regions, .category_count = 2});
        for (int layer = 0; layer < counts[i]; layer++)
            medea_figure_add(figure,
                             &(medea_layer){MEDEA_MARK_STACKED_BARS, test_format("part %d", layer),
                                            layer, .count = 2, .y = (const double[]){1, 2}});
    }
    draw_all(&result, "legends");
    for (size_t i = 0; i < 2 * MEDEA_COUNT(counts); i++) {
        const char *svg =
            read_file(scratch_path(test_format("legends/figures/%slayers%d.svg",
                                               i % 2 ? "narrow_" : "", counts[i / 2])),
                      NULL);
        for (int layer = 0; layer < counts[i / 2]; layer++) {
            double place[2];
            find_text(svg, test_format("part %d", layer), place);
            assert_true(place[0] > 0 && place[0] < 0.95 && place[1] > 0 && place[1] < 1);
        }
    }
    medea_result_release(&result);
}

static void a_value_between_gaps_is_a_point(void **state)
{
    (void)state;
    medea_result result = {.wants_figures = true};
    medea_figure_add(sample(&result, "gaps", (medea_axis){.log = true}, (medea_axis){0}),
                     &(medea_layer){MEDEA_MARK_LINE, .count = 4, .x = (const double[]){1, 2, 4, 8},
                                    .y = (const double[]){5, 6, NAN, 7}});
    medea_figure_add(result.items[0].figure,
                     &(medea_layer){MEDEA_MARK_POINTS, .count = 3, .x = (const double[]){4, 16, 64},
                                    .y = (const double[]){5, 6, 7}});
    draw_all(&result, "gaps");
    assert_contains(read_file(scratch_path("gaps/figures/gaps.dat"), NULL),
                    "between gaps\n8 7\n\n");
    assert_contains(read_file(scratch_path("gaps/figures/gaps.gp"), NULL), "\"32\" 32");
    medea_result_release(&result);
}

static const char *ticks(medea_axis axis, double length)
{
    medea_pool pool = {0};
    medea_scale scale = {.axis = &axis};
    medea_scale_settle(&scale);
    medea_scale_place_ticks(&scale, (medea_room){length, 14, 7, 20}, &pool);
    const char *all = test_format("%s", scale.label);
    for (size_t i = 0; i < scale.tick_count; i++)
        all = test_format("%s|%s", all, scale.ticks[i].text);
    medea_pool_release(&pool);
    return all;
}

static void ticks_are_round_in_a_handy_unit(void **state)
{
    (void)state;
    assert_string_equal(ticks((medea_axis){"t", MEDEA_UNIT_SECONDS, .max = 0.03}, 120),
                        "t (ms)|0|10|20|30");
    assert_string_equal(
        ticks((medea_axis){"t", MEDEA_UNIT_SECONDS, true, .min = 1, .max = 1e5}, 200),
        "t|1 s|1 min|1 h|1 d");
    assert_string_equal(
        ticks((medea_axis){"b", MEDEA_UNIT_BYTES, true, .min = 1, .max = 0x1p30}, 200),
        "b|1 B|1 KiB|1 MiB|1 GiB");
    assert_string_equal(ticks((medea_axis){"s", MEDEA_UNIT_SHARE, .max = 1}, 120), "s|0%|50%|100%");
    assert_string_equal(ticks((medea_axis){"n", .whole = true, .max = 2}, 800), "n|0|1|2");
    assert_string_equal(ticks((medea_axis){"x", .min = 1000.001, .max = 1000.003}, 200),
                        "x|1000.001|1000.002|1000.003");
    assert_string_equal(
        ticks((medea_axis){"t", MEDEA_UNIT_SECONDS, true, .min = 1, .max = 4e10}, 250),
        "t|1 s|1 h|1 y|1000 y");
    assert_string_equal(ticks((medea_axis){"n", .min = 2.2e7, .max = 2.4e7}, 120),
                        "n (millions)|22|23|24");
    assert_string_equal(
        ticks((medea_axis){"d", MEDEA_UNIT_INSTANT, .min = 8.43e8, .max = 8.72e8}, 400),
        "d (UTC)|Nov 1996|Jan 1997|Mar 1997|May 1997|Jul 1997");
    uint64_t seed = 1;
    for (int i = 0; i < 500; i++) {
        const double min = pow(10, 12 * test_uniform(&seed) - 6);
        const char *text = ticks((medea_axis){"", (medea_unit)(i % 4), i % 3 == 0, .min = min,
                                              .max = min * pow(1e6, 0.01 + test_uniform(&seed))},
                                 300);
        if (strchr(text, '|') == strrchr(text, '|'))
            fail_now("fewer than two ticks: %s", text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_mark_is_drawn_and_can_be_redrawn),
                                       cmocka_unit_test(every_medium_is_drawn),
                                       cmocka_unit_test(names_stay_text),
                                       cmocka_unit_test(degenerate_data_still_draw),
                                       cmocka_unit_test(a_legend_shows_every_layer),
                                       cmocka_unit_test(a_value_between_gaps_is_a_point),
                                       cmocka_unit_test(ticks_are_round_in_a_handy_unit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
