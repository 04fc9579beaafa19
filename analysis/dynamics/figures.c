#include "analysis/dynamics/telling.h"
#include "stats/dynamics/outliers.h"
#include "stats/dynamics/scales.h"

enum { MOST_POINTS = 600, MOST_COLUMNS = 150, MOST_ROWS = 32 };

static medea_axis axis_of(const medea_review *review, const medea_course *course)
{
    return (medea_axis){review->noun, .whole = true,
                        .min = (double)medea_course_number(course, 0) - 0.5,
                        .max = (double)medea_course_number(course, course->count - 1) + 0.5};
}

/* A long series is drawn as the mean of each bin, within the bin's range. */
static void add_values(const medea_course *course, medea_figure *figure)
{
    double x[MOST_POINTS], means[MOST_POINTS], lows[MOST_POINTS], highs[MOST_POINTS];
    const size_t bins = MEDEA_MIN(course->count, MOST_POINTS);
    medea_bin_means(course->values, course->count, means, bins);
    for (size_t bin = 0; bin < bins; bin++) {
        const size_t from = bin * course->count / bins, to = (bin + 1) * course->count / bins;
        x[bin] = (double)medea_course_number(course, (from + to - 1) / 2);
        lows[bin] = highs[bin] = means[bin];
        for (const double *at = course->values + from; at < course->values + to; at++) {
            lows[bin] = isfinite(*at) ? fmin(lows[bin], *at) : lows[bin];
            highs[bin] = isfinite(*at) ? fmax(highs[bin], *at) : highs[bin];
        }
    }
    if (bins < course->count)
        medea_figure_add(figure, &(medea_layer){MEDEA_MARK_BAND, NULL, MEDEA_COLOUR_LIGHT,
                                                .count = bins, .x = x, .y = lows, .y2 = highs});
    medea_figure_add(figure,
                     &(medea_layer){MEDEA_MARK_LINE, NULL, 0, .count = bins, .x = x, .y = means});
}

static void add_stretches(medea_review *review, const medea_course *course, medea_figure *figure)
{
    const size_t count = course->behaviour.stretch_count;
    double *x = medea_pool_take(&review->pool, 3 * count, sizeof *x),
           *y = medea_pool_take(&review->pool, 3 * count, sizeof *y);
    for (size_t i = 0; x && y && i < 3 * count; i++) {
        const medea_stretch *stretch = &course->behaviour.stretches[i / 3];
        const size_t index = i % 3 ? stretch->to - 1 : stretch->from;
        x[i] = (double)medea_course_number(course, index);
        y[i] = i % 3 < 2 ? medea_stretch_at(stretch, (double)index) : NAN;
    }
    if (x && y && count > 0)
        medea_figure_add(
            figure, &(medea_layer){MEDEA_MARK_LINE, NULL, 1, .count = 3 * count, .x = x, .y = y});
}

static void draw_course(medea_review *review, const medea_course *course, bool is_first,
                        medea_result *result)
{
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){.name = medea_pool_format(&review->pool, "dynamics_%.40s", course->name),
                        .title = course->name,
                        .caption =
                            is_first ? "The series, and the levels and trends found in it." : NULL,
                        .x = axis_of(review, course),
                        .y = {course->metric, .unit = course->unit},
                        .small = !is_first});
    add_values(course, figure);
    add_stretches(review, course, figure);
}

/* The colours end below a few stray values, which would take their whole range. */
static void draw_heat(medea_figure figure, const double *cells, size_t columns,
                      medea_result *result)
{
    const size_t count = figure.y.category_count * columns;
    medea_rough_quantiles(cells, count, false, &(double){0.99}, 1, &figure.colour.max);
    medea_figure_add(
        medea_result_figure(result, &figure),
        &(medea_layer){MEDEA_MARK_HEAT, .count = count, .columns = columns, .y = cells});
}

static void draw_scalogram(medea_review *review, const medea_course *course, medea_result *result)
{
    const size_t columns = MEDEA_MIN(course->count, MOST_COLUMNS);
    double *cells = medea_pool_take(&review->pool, MEDEA_MOST_SCALES * columns, sizeof *cells);
    const char *names[MEDEA_MOST_SCALES];
    medea_energies energies = {0};
    review->pool.failed |=
        !cells || !medea_wavelet_energies(course->values, course->count, &energies, cells, columns);
    if (review->pool.failed)
        return;
    for (size_t j = 0; j < energies.count; j++)
        names[j] = medea_pool_text(&review->pool, medea_show_number((size_t)1 << j));
    const medea_figure figure = {
        .name = "scalogram",
        .title = medea_pool_format(&review->pool, "Wavelet scalogram of %s", course->name),
        .caption = "How much the series varies, by time and scale. Spikes show in the top rows, "
                   "steps reach down through all, and slow drift lies at the bottom.",
        .x = axis_of(review, course),
        .y = {medea_pool_format(&review->pool, "scale, in %ss", review->noun), .categories = names,
              .category_count = energies.count},
        .colour = {"variation", course->unit}};
    draw_heat(figure, cells, columns, result);
}

/* The call path whose change on some locations matters most, or NULL for all work. */
static const medea_course *mapped_course(const medea_review *review)
{
    for (size_t i = 0; i < review->sighting_count; i++) {
        const medea_course *course = &review->courses[review->sightings[i].course];
        if (course->role == MEDEA_COURSE_WORK && !course->is_inclusive &&
            course->location_count < review->history->run->location_count &&
            review->sightings[i].property.kind != MEDEA_PROPERTY_PEAK)
            return course;
    }
    return NULL;
}

/* By region, since a team's workers reach it by another call path than their master. */
static bool is_mapped(const medea_history *history, const medea_course *mapped, uint32_t callpath)
{
    const medea_callpath *paths = history->run->callpaths;
    if (!mapped)
        return !medea_history_waits_in(history, callpath);
    if (callpath == MEDEA_NONE || mapped->callpath == MEDEA_NONE)
        return callpath == mapped->callpath;
    return paths[callpath].region == paths[mapped->callpath].region;
}

/* A row stands for `group` locations, and shows the busiest. It is blank if none runs the region.
 */
static void fill_map(medea_review *review, const medea_course *mapped, size_t group, size_t columns,
                     double *cells)
{
    const medea_history *history = review->history;
    const size_t locations = history->run->location_count;
    double *sums = medea_pool_take(&review->pool, locations * columns, sizeof *sums),
           means[MOST_COLUMNS];
    bool *runs_it = medea_pool_take(&review->pool, locations, sizeof *runs_it);
    if (!sums || !runs_it)
        return;
    for (const medea_history_series *at = history->series;
         at < history->series + history->series_count; at++) {
        if (at->metric != history->time || !is_mapped(history, mapped, at->callpath))
            continue;
        runs_it[at->location] = true;
        medea_bin_means(at->values, history->count, means, columns);
        for (size_t column = 0; column < columns; column++)
            sums[at->location * columns + column] += means[column];
    }
    for (size_t i = 0; i < locations * columns; i++) {
        double *cell = &cells[i / columns / group * columns + i % columns];
        *cell = fmax(i / columns % group ? *cell : NAN, runs_it[i / columns] ? sums[i] : NAN);
    }
}

static void draw_map(medea_review *review, medea_result *result)
{
    const medea_history *history = review->history;
    const medea_course *mapped = mapped_course(review);
    const size_t group = (history->run->location_count + MOST_ROWS - 1) / MOST_ROWS;
    const size_t rows = (history->run->location_count + group - 1) / group,
                 columns = MEDEA_MIN(history->count, MOST_COLUMNS);
    double *cells = medea_pool_take(&review->pool, rows * columns, sizeof *cells);
    const char *names[MOST_ROWS];
    if (!cells)
        return;
    fill_map(review, mapped, group, columns, cells);
    for (size_t row = 0; row < rows; row++)
        names[row] = history->run->locations[row * group].name;
    const char *what = mapped && mapped->callpath != MEDEA_NONE
                           ? medea_history_region(history, mapped->callpath)
                           : "computation";
    const char *grouping = medea_pool_format(
        &review->pool, "A row shows the busiest of %zu locations, from the one named on.", group);
    const medea_figure figure = {
        .name = "iterations_by_location",
        .title = medea_pool_format(&review->pool, "Time in %s, by iteration and location", what),
        .caption = group > 1 ? grouping : NULL,
        .x = axis_of(review, review->courses),
        .y = {.categories = names, .category_count = rows},
        .colour = {"time an iteration", MEDEA_UNIT_SECONDS}};
    draw_heat(figure, cells, columns, result);
}

void medea_draw_review(medea_review *review, medea_result *result)
{
    medea_course *courses[MEDEA_MOST_LEADING];
    const size_t count = result->wants_figures ? medea_leading_courses(review, courses) : 0;
    for (size_t i = 0; i < count; i++)
        draw_course(review, courses[i], i == 0, result);
    if (count > 0 && review->history && review->history->run->location_count > 1)
        draw_map(review, result);
    if (count > 0 && courses[0]->behaviour.stretch_count > 0)
        draw_scalogram(review, courses[0], result);
}
