/* A figure of every mark, with the sizes and names that real runs have. */
#ifndef MEDEA_TESTS_PLOTS_SAMPLES_H
#define MEDEA_TESTS_PLOTS_SAMPLES_H
#include "base/result.h"
#include "check.h"

enum { MANY = 1000 };

static const char *const regions[] = {
    "MPI_Allreduce",   "compute",
    "halo_exchange",   "MPI_Wait",
    "write 50% of it", "void solver::Multigrid<double, 3>::smooth(Grid<double, 3> &, int) const"};

static const double *noise(medea_result *result, size_t count, double low, double high)
{

    static uint64_t seed = 1;
    double *values = medea_pool_take(&result->pool, count, sizeof *values);
    assert_non_null(values);
    for (size_t i = 0; i < count; i++)
        values[i] = low + (high - low) * test_uniform(&seed);
    return values;
}

static medea_axis ranks(medea_result *result, size_t count)
{
    const char **names = medea_pool_take(&result->pool, count, sizeof *names);
    assert_non_null(names);
    for (size_t i = 0; i < count; i++)
        names[i] = medea_pool_format(&result->pool, "rank %zu", i);
    return (medea_axis){.categories = names, .category_count = count};
}

static medea_figure *sample(medea_result *result, const char *name, medea_axis x, medea_axis y)
{
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){.name = name, .title = name, .caption = "How to read it.", .x = x, .y = y});
    assert_non_null(figure);
    return figure;
}

static void add_bar_samples(medea_result *result)
{
    const medea_axis time = {.label = "time", .unit = MEDEA_UNIT_SECONDS};
    const medea_axis named = {.categories = regions, .category_count = 6};
    medea_figure *flat = sample(result, "flat", time, named),
                 *upright = sample(result, "upright", named, time);
    medea_figure *stacked = sample(result, "stacked", time, ranks(result, 8));
    medea_figure *crowded = sample(result, "crowded", time, ranks(result, MANY));
    medea_figure *fence = sample(result, "fence", ranks(result, MANY), time);
    for (int i = 0; i < 3; i++) {
        medea_layer layer = {MEDEA_MARK_BARS, regions[i], i, .count = 6,
                             .y = noise(result, MANY, 0.01, 0.04)};
        medea_figure_add(i < 2 ? flat : NULL, &layer);
        medea_figure_add(upright, &layer);
        layer.mark = MEDEA_MARK_STACKED_BARS;
        layer.count = 8;
        medea_figure_add(stacked, &layer);
        layer.count = MANY;
        medea_figure_add(crowded, &layer);
        medea_figure_add(fence, &layer);
    }
}

static void add_line_samples(medea_result *result)
{
    const double x[] = {0.5, 4, 60, 900, 20000, 400000}, y[] = {0.1, 0.3, 0.35, 0.7, 0.9, 1};
    const double low[] = {0, 0.2, 0.3, 0.5, 0.8, 0.9}, high[] = {0.2, 0.4, 0.5, 0.8, 0.95, 1};
    const double gap[] = {0.8, 0.7, NAN, 0.2, 0.1, 0.3}, zero[6] = {0};
    medea_figure *lines =
        sample(result, "lines", (medea_axis){"run time", MEDEA_UNIT_SECONDS, .log = true},
               (medea_axis){"jobs", MEDEA_UNIT_SHARE, .from_zero = true});
    medea_figure *sizes =
        sample(result, "sizes", (medea_axis){"size", MEDEA_UNIT_BYTES, .log = true},
               (medea_axis){"density", .log = true});
    const medea_mark marks[] = {MEDEA_MARK_LINE, MEDEA_MARK_STEPS, MEDEA_MARK_LINE_POINTS,
                                MEDEA_MARK_LABELS};
    medea_figure_add(
        lines, &(medea_layer){MEDEA_MARK_BAND, "band", .count = 6, .x = x, .y = low, .y2 = high});
    for (int i = 0; i < 4; i++)
        medea_figure_add(lines, &(medea_layer){marks[i], i < 3 ? regions[i] : NULL, i,
                                               .dashed = i == 0, .count = 6, .x = x,
                                               .y = i == 2 ? gap : y, .texts = regions});
    sizes->small = true;
    medea_figure_add(sizes, &(medea_layer){MEDEA_MARK_BOXES, "measured", MEDEA_COLOUR_LIGHT,
                                           .count = 5, .x = x, .x2 = x + 1, .y = zero, .y2 = y});
    medea_figure_add(sizes, &(medea_layer){MEDEA_MARK_INTERVALS, "lognormal", .count = 6, .x = x,
                                           .y = y, .y2 = low, .y3 = high});
    medea_figure_add(sizes, &(medea_layer){MEDEA_MARK_SEGMENTS, "weibull", 1, .count = 3, .x = x,
                                           .y = y, .x2 = x + 2, .y2 = high});

    medea_figure *kiviat =
        sample(result, "kiviat", (medea_axis){.categories = regions, .category_count = 6},
               (medea_axis){.min = -2, .max = 2});
    kiviat->small = true;
    medea_figure_add(kiviat, &(medea_layer){MEDEA_MARK_KIVIAT, "all", MEDEA_COLOUR_GREY, true,
                                            .count = 6, .y = zero});
    medea_figure_add(kiviat, &(medea_layer){MEDEA_MARK_KIVIAT, "cluster 1", .count = 6,
                                            .y = noise(result, 6, -2, 2)});

    const double day[] = {1.70e9, 1.701e9, 1.702e9, 1.704e9, 1.705e9, 1.708e9};
    medea_figure *area = sample(result, "area", (medea_axis){"time", .unit = MEDEA_UNIT_INSTANT},
                                (medea_axis){"ranks", .whole = true});
    for (int i = 0; i < 3; i++)
        medea_figure_add(area, &(medea_layer){MEDEA_MARK_STACKED_AREA, regions[5 - i], i,
                                              .count = 6, .x = day, .y = noise(result, 6, 0, 2)});

    medea_figure *points = sample(result, "points", (medea_axis){.label = "first"},
                                  (medea_axis){"second", .reversed = true});
    for (int i = 0; i < 12; i++)
        medea_figure_add(points,
                         &(medea_layer){MEDEA_MARK_POINTS, test_format("cluster %d", i + 1), i,
                                        .count = 100, .x = noise(result, 100, i, i + 2),
                                        .y = noise(result, 100, i % 3 * 1e4, i % 3 * 1e4 + 1e4)});
}

static void add_heat_samples(medea_result *result)
{
    const medea_axis named = {.categories = regions, .category_count = 6};
    medea_figure *few = sample(result, "correlations", named, named);
    few->colour = (medea_axis){"correlation", .min = -1, .max = 1};
    medea_figure_add(few, &(medea_layer){MEDEA_MARK_HEAT, .count = 36, .columns = 6,
                                         .y = noise(result, 36, -1, 1)});
    medea_figure *many = sample(
        result, "matrix", (medea_axis){"time", MEDEA_UNIT_SECONDS, .max = 12}, ranks(result, 32));
    many->colour = (medea_axis){"sent", MEDEA_UNIT_BYTES, .log = true};
    medea_figure_add(many, &(medea_layer){MEDEA_MARK_HEAT, .count = 3200, .columns = 100,
                                          .y = noise(result, 3200, -1e5, 1e6)});
}

static void add_samples(medea_result *result)
{
    add_bar_samples(result);
    add_line_samples(result);
    add_heat_samples(result);
    sample(result, "empty", (medea_axis){.log = true}, (medea_axis){0});
}

#endif
