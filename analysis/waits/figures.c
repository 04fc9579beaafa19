/* A ranking's figures. Their size is the same for any number of locations and call paths. */
#include "analysis/waits/ranking.h"
#include <string.h>

enum {
    MOST_BARS = 12,
    MOST_PATHS = 15,
    MOST_COLUMNS = 128,
    MOST_LOCATION_BARS = 24,
    MOST_LAYERS = 6
};

static void draw_patterns(const medea_ranking *self, medea_result *result)
{
    const char *names[MOST_BARS];
    double shares[MEDEA_LOSS_IDLING + 1][MOST_BARS] = {0};
    bool shown[MEDEA_LOSS_IDLING + 1] = {0};
    size_t count = 0;
    for (size_t i = 0; i < self->catalogue->count && count < MOST_BARS; i++) {
        const medea_pattern *pattern = &self->catalogue->patterns[self->order[i]];
        if (!(self->sums[self->order[i]].seconds > 0.002 * self->sums[self->order[0]].seconds) ||
            (pattern->built_in && pattern->parent != MEDEA_NONE))
            continue;
        shares[pattern->loss][count] = self->sums[self->order[i]].seconds / self->thread_seconds;
        shown[pattern->loss] = true;
        names[count++] = pattern->title;
    }
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){
            .name = "patterns",
            .title = "Time lost by pattern",
            .caption =
                self->partial[MEDEA_LOSS_WAITING]
                    ? "Only what the trace tells: more time may be lost, also by other patterns."
                    : "Waiting is for a late partner, overhead is spent in MPI or the "
                      "OpenMP runtime, and idling threads have no work.",
            .x = {"share of the threads' time", MEDEA_UNIT_SHARE, .from_zero = true},
            .y = {.categories = names, .category_count = count}});
    for (medea_loss loss = MEDEA_LOSS_WAITING; loss <= MEDEA_LOSS_IDLING; loss++)
        if (shown[loss])
            medea_figure_add(figure, &(medea_layer){MEDEA_MARK_STACKED_BARS, medea_loss_word(loss),
                                                    (int)loss, .count = count, .y = shares[loss]});
}

/* The threads of the run, in order of rank, `width` neighbours to a bin. */
typedef struct {
    uint32_t *locations;
    size_t location_count, width, count;
    const char *names[MOST_COLUMNS];
} bins;

static bins bin_locations(medea_ranking *self, size_t most)
{
    const medea_run *run = self->run;
    bins all = {.locations =
                    medea_pool_take(&self->pool, run->location_count, sizeof *all.locations)};
    for (size_t i = 0; all.locations && i < run->location_count; i++)
        if (run->locations[self->blocks->by_process[i]].kind == MEDEA_LOCATION_THREAD ||
            medea_is_stream(&run->locations[self->blocks->by_process[i]]))
            all.locations[all.location_count++] = self->blocks->by_process[i];
    all.width = MEDEA_MAX((all.location_count + most - 1) / most, 1);
    for (size_t i = 0; i < all.location_count; i += all.width)
        all.names[all.count++] = run->locations[all.locations[i]].name;
    return all;
}

static bool is_waiting(const medea_ranking *self, uint32_t pattern)
{
    return medea_pattern_adds_up(&self->catalogue->patterns[pattern]) &&
           self->catalogue->patterns[pattern].loss == MEDEA_LOSS_WAITING;
}

static size_t position_of(const uint32_t *items, size_t count, uint32_t item)
{
    size_t position = 0;
    while (position < count && items[position] != item)
        position++;
    return position;
}

/* The call paths of the costliest spots. Returns how many. */
static size_t choose_paths(const medea_ranking *self, uint32_t *paths)
{
    const double least_ns = 1e-4 * self->lost_seconds[MEDEA_LOSS_WAITING] * 1e9;
    size_t count = 0;
    for (size_t i = 0; i < self->spot_count && count < MOST_PATHS; i++) {
        const medea_hot_spot *spot = &self->spots[i];
        if (is_waiting(self, spot->pattern) && (double)spot->severity_ns >= least_ns &&
            position_of(paths, count, spot->callpath) == count)
            paths[count++] = spot->callpath;
    }
    return count;
}

/* The call with its line, or else with its caller. */
static const char *path_label(medea_ranking *self, uint32_t callpath)
{
    if (callpath == MEDEA_NONE)
        return medea_ranking_callpath(self, callpath);
    const medea_run *run = self->run;
    const medea_callpath *path = &run->callpaths[callpath];
    const char *name = run->regions[path->region].name;
    if (run->sites[path->site].line > 0 && run->sites[path->site].file)
        return medea_pool_format(&self->pool, "%s %s", name, medea_ranking_source(self, callpath));
    if (path->parent == MEDEA_NONE || strchr(name, '@'))
        return name;
    return medea_pool_format(&self->pool, "%s/%s",
                             run->regions[run->callpaths[path->parent].region].name, name);
}

/* Fills seconds[0..rows], the last with all other call paths. */
static void sum_by_path(const medea_ranking *self, uint32_t location, const uint32_t *paths,
                        size_t rows, double *seconds)
{
    const medea_location_waits *at = &self->found->locations[location];
    for (size_t row = 0; row <= rows; row++)
        seconds[row] = self->run->locations[location].state == MEDEA_LOCATION_MISSING ? NAN : 0;
    for (size_t i = 0; i < at->total_count; i++)
        if (is_waiting(self, at->totals[i].pattern))
            seconds[position_of(paths, rows,
                                medea_ranking_shared_path(self, at->totals[i].callpath))] +=
                (double)at->totals[i].severity_ns / 1e9;
}

/* A cell shows its location that is furthest from the row's mean, so that neither the one rank that
 * waits nor the one that all wait for is averaged away. */
static void fill_cells(const medea_ranking *self, const bins *columns, const uint32_t *paths,
                       size_t rows, double *cells)
{
    double seconds[MOST_PATHS + 1], means[MOST_PATHS] = {0};
    for (size_t i = 0; i < columns->location_count; i++) {
        sum_by_path(self, columns->locations[i], paths, rows, seconds);
        for (size_t row = 0; row < rows; row++)
            means[row] += fmax(seconds[row], 0) / (double)columns->location_count;
    }
    for (size_t i = 0; i < columns->location_count; i++) {
        sum_by_path(self, columns->locations[i], paths, rows, seconds);
        for (size_t row = 0; row < rows; row++) {
            double *cell = &cells[row * columns->count + i / columns->width];
            if (i % columns->width == 0 || isnan(*cell) ||
                fabs(seconds[row] - means[row]) > fabs(*cell - means[row]))
                *cell = seconds[row];
        }
    }
}

static void draw_heat_map(medea_ranking *self, medea_result *result)
{
    const bins columns = bin_locations(self, MOST_COLUMNS);
    uint32_t paths[MOST_PATHS];
    const char *labels[MOST_PATHS];
    const size_t rows = choose_paths(self, paths);
    double cells[MOST_PATHS * MOST_COLUMNS];
    fill_cells(self, &columns, paths, rows, cells);
    for (size_t row = 0; row < rows; row++)
        labels[row] = path_label(self, paths[row]);
    const char *caption =
        "Locations that stay light in a dark row are the ones that the others wait for.";
    if (columns.width > 1)
        caption = medea_pool_format(&self->pool,
                                    "%s A column stands for %zu neighbouring locations, and shows "
                                    "the one that stands out most.",
                                    caption, columns.width);
    medea_figure *figure = medea_result_figure(
        result, &(medea_figure){.name = "waits_by_callpath",
                                .title = "Waiting by call path and location",
                                .caption = caption,
                                .x = {.categories = columns.names, .category_count = columns.count},
                                .y = {.categories = labels, .category_count = rows},
                                .colour = {"waiting", MEDEA_UNIT_SECONDS, .from_zero = true}});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_HEAT, .count = rows * columns.count,
                                            .columns = columns.count, .y = cells});
}

static void draw_locations(medea_ranking *self, medea_result *result)
{
    bins bars = bin_locations(self, MOST_LOCATION_BARS);
    uint32_t patterns[MOST_LAYERS];
    size_t layers = 0;
    for (size_t i = 0; i < self->catalogue->count && layers < MOST_LAYERS; i++)
        if (is_waiting(self, self->order[i]) &&
            self->sums[self->order[i]].seconds >= 0.005 * self->lost_seconds[MEDEA_LOSS_WAITING])
            patterns[layers++] = self->order[i];
    double means[MOST_LAYERS + 1][MOST_LOCATION_BARS] = {0}, others = 0;
    for (size_t i = 0; i < bars.location_count; i++) {
        const medea_location_waits *at = &self->found->locations[bars.locations[i]];
        const size_t size = MEDEA_MIN(bars.width, bars.location_count - (i - i % bars.width));
        for (size_t j = 0; j < at->total_count; j++)
            if (is_waiting(self, at->totals[j].pattern))
                means[position_of(patterns, layers, at->totals[j].pattern)][i / bars.width] +=
                    (double)at->totals[j].severity_ns / 1e9 / (double)size;
    }
    for (size_t bar = 0; bar < bars.count; bar++)
        others += means[layers][bar];
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){.name = "waits_by_location",
                        .title = "Waiting by location and pattern",
                        .caption =
                            bars.width == 1
                                ? NULL
                                : medea_pool_format(
                                      &self->pool,
                                      "A bar is the mean of %zu locations, from the one named on.",
                                      bars.width),
                        .x = {"waiting", MEDEA_UNIT_SECONDS, .from_zero = true},
                        .y = {.categories = bars.names, .category_count = bars.count}});
    for (size_t layer = 0; layer < layers + (others > 0); layer++)
        medea_figure_add(
            figure, &(medea_layer){MEDEA_MARK_STACKED_BARS,
                                   layer < layers ? self->catalogue->patterns[patterns[layer]].title
                                                  : "others",
                                   layer < layers ? (int)layer : MEDEA_COLOUR_GREY,
                                   .count = bars.count, .y = means[layer]});
}

void medea_ranking_add_figures(medea_ranking *self, medea_result *result)
{
    if (!result->wants_figures || self->spot_count == 0)
        return;
    draw_patterns(self, result);
    if (self->lost_seconds[MEDEA_LOSS_WAITING] > 0) {
        draw_heat_map(self, result);
        draw_locations(self, result);
    }
}
