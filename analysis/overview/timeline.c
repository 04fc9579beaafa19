/* A cell of the timeline is a stack of the shares of its states, so that many short waits show as
 * a band and are not lost to whatever takes most of the time. */
#include "analysis/overview/timeline.h"
#include <stdlib.h>

enum { WORK, MPI, THREADING, WAITING, STATE_COUNT };
enum {
    MOST_ROWS = 32,
    MOST_COLUMNS = 512,
    MOST_CELLS = 4096,
    LEVELS = 12,
    DETAIL_PIECES = 80,
    MOST_TURNS = 150
};

static const double row_height = 0.84;

typedef struct {
    const medea_inquiry *inquiry;
    const uint32_t *locations; /* those shown, `width` to a row */
    size_t location_count, width, rows, columns;
    int64_t from_ns, to_ns;
    double shares[MOST_CELLS][STATE_COUNT], on_path[MOST_CELLS];
    double x[MOST_CELLS], y[MOST_CELLS], x2[MOST_CELLS], y2[MOST_CELLS];
} view;

static double column_seconds(const view *self, size_t column)
{
    return ((double)self->from_ns +
            (double)(self->to_ns - self->from_ns) * (double)column / (double)self->columns) /
           1e9;
}

/* Adds to each column's value, `stride` apart, the share of it that lies between two times. */
static void spread(const view *self, int64_t from_ns, int64_t to_ns, double *values, size_t stride)
{
    const double scale = (double)self->columns / (double)(self->to_ns - self->from_ns);
    const double from = (double)(MEDEA_MAX(from_ns, self->from_ns) - self->from_ns) * scale;
    const double to = (double)(MEDEA_MIN(to_ns, self->to_ns) - self->from_ns) * scale;
    for (size_t column = (size_t)from; column < self->columns && (double)column < to; column++)
        values[column * stride] +=
            MEDEA_MIN(to, (double)column + 1) - MEDEA_MAX(from, (double)column);
}

static void fill_row(view *self, size_t row)
{
    const size_t first = row * self->width,
                 end = MEDEA_MIN(first + self->width, self->location_count);
    double sums[MOST_COLUMNS * STATE_COUNT] = {0};
    for (size_t i = first; i < end; i++) {
        const medea_lane *lane = &self->inquiry->pieces.lanes[self->locations[i]];
        for (size_t j = medea_lane_find(lane, self->from_ns);
             j < lane->count && medea_lane_start(lane, j) < self->to_ns; j++) {
            const medea_use use = self->inquiry->places.items[lane->pieces[j].place].use;
            if (use != MEDEA_USE_NONE)
                spread(self, medea_lane_start(lane, j), medea_lane_start(lane, j + 1),
                       sums + (lane->pieces[j].kind == MEDEA_TIME_WAITING ? WAITING : use),
                       STATE_COUNT);
        }
    }
    for (size_t i = 0; i < self->columns * STATE_COUNT; i++)
        self->shares[row * self->columns + i / STATE_COUNT][i % STATE_COUNT] =
            sums[i] / (double)(end - first);
}

static void fill_path(view *self, const uint32_t *row_of)
{
    const medea_path *path = &self->inquiry->path;
    for (size_t i = 0; i < path->count; i++) {
        const uint32_t row = row_of[path->legs[i].location];
        const int64_t end_ns = i + 1 < path->count ? path->legs[i + 1].start_ns : self->to_ns;
        if (row != MEDEA_NONE && path->legs[i].start_ns < self->to_ns && end_ns > self->from_ns)
            spread(self, path->legs[i].start_ns, end_ns, self->on_path + row * self->columns, 1);
    }
}

/* Where a cell's stack of the states before `state` reaches. */
static double level(const view *self, size_t row, size_t column, int state)
{
    double share = 0;
    for (int below = 0; below < state; below++)
        share += self->shares[row * self->columns + column][below];
    return (double)row + row_height * (0.5 - round(share * LEVELS) / LEVELS);
}

static void draw_state(view *self, int state, medea_figure *figure)
{
    static const char *const labels[] = {"computing", "in MPI", "in the threading runtime",
                                         "waiting"};
    static const int colours[] = {4, 0, 2, 5};
    size_t count = 0;
    for (size_t cell = 0; cell < self->rows * self->columns; cell++) {
        const size_t row = cell / self->columns, column = cell % self->columns;
        const double bottom = level(self, row, column, state),
                     top = level(self, row, column, state + 1);
        if (bottom == top)
            continue;
        const bool goes_on = count > 0 && self->x2[count - 1] == column_seconds(self, column) &&
                             self->y[count - 1] == bottom && self->y2[count - 1] == top;
        if (!goes_on) {
            self->x[count] = column_seconds(self, column);
            self->y[count] = bottom;
            self->y2[count++] = top;
        }
        self->x2[count - 1] = column_seconds(self, column + 1);
    }
    if (count > 0)
        medea_figure_add(figure, &(medea_layer){MEDEA_MARK_BOXES, labels[state], colours[state],
                                                .count = count, .x = self->x, .y = self->y,
                                                .x2 = self->x2, .y2 = self->y2});
}

/* The row in which the path spends most of a column; NaN if it is mostly in none that is shown. */
static double path_row(const view *self, size_t column)
{
    size_t best = 0;
    double sum = 0;
    for (size_t row = 0; row < self->rows; row++) {
        sum += self->on_path[row * self->columns + column];
        best = self->on_path[row * self->columns + column] >
                       self->on_path[best * self->columns + column]
                   ? row
                   : best;
    }
    return sum >= 0.5 ? (double)best : NAN;
}

/* A path that turns very often is drawn without its turns, which would hide all else. */
static void draw_path(view *self, medea_figure *figure)
{
    size_t turns = 0, count = 0;
    for (size_t column = 1; column < self->columns; column++)
        turns += path_row(self, column) != path_row(self, column - 1);
    const bool shows_turns = turns * self->rows <= MOST_TURNS * 4;
    for (size_t column = 0; column < self->columns; column++) {
        const double row = path_row(self, column);
        if (column == 0 || row != self->y[count - 1]) {
            self->x[count] = column_seconds(self, column);
            self->y[count++] = shows_turns ? row : NAN;
            self->x[count] = column_seconds(self, column);
            self->y[count++] = row;
            self->y[count++] = row;
        }
        self->x[count - 1] = column_seconds(self, column + 1);
    }
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_LINE, "critical path", MEDEA_COLOUR_BLACK,
                                            .count = count, .x = self->x, .y = self->y});
}

static void draw(view *self, medea_figure description, medea_result *result)
{
    const medea_run *run = self->inquiry->run;
    uint32_t *row_of = medea_pool_take(&result->pool, run->location_count, sizeof *row_of);
    const char *names[MOST_ROWS];
    if (!row_of)
        return;
    self->width = (self->location_count + MOST_ROWS - 1) / MOST_ROWS;
    self->rows = (self->location_count + self->width - 1) / self->width;
    self->columns = MEDEA_MIN(MOST_CELLS / self->rows, MOST_COLUMNS);
    for (size_t i = 0; i < run->location_count; i++)
        row_of[i] = MEDEA_NONE;
    for (size_t i = 0; i < self->location_count; i++)
        row_of[self->locations[i]] = (uint32_t)(i / self->width);
#pragma omp parallel for
    for (size_t row = 0; row < self->rows; row++) {
        names[row] = run->locations[self->locations[row * self->width]].name;
        fill_row(self, row);
    }
    fill_path(self, row_of);
    if (self->width > 1)
        description.caption =
            medea_pool_format(&result->pool, "%s A row is the mean of %zu neighbouring locations.",
                              description.caption, self->width);
    description.x = (medea_axis){"time", MEDEA_UNIT_SECONDS, .min = column_seconds(self, 0),
                                 .max = column_seconds(self, self->columns)};
    description.y = (medea_axis){.categories = names, .category_count = self->rows};
    medea_figure *figure = medea_result_figure(result, &description);
    for (int state = 0; state < STATE_COUNT; state++)
        draw_state(self, state, figure);
    if (self->inquiry->path.count > 1 || self->inquiry->found.worst_count > 0)
        draw_path(self, figure);
}

/* Narrows the view to the middle one of the path's legs, and to the neighbours of its thread.
 * False if the whole run is no longer than that. */
static bool zoom(view *self)
{
    const medea_path *path = &self->inquiry->path;
    const medea_leg *leg = &path->legs[path->count / 2];
    const medea_lane *lane = &self->inquiry->pieces.lanes[leg->location];
    const size_t middle = path->count > 1 ? medea_lane_find(lane, leg->start_ns) : lane->count / 2;
    if (lane->count < 4 * DETAIL_PIECES)
        return false;
    const size_t first =
        MEDEA_MIN(middle - MEDEA_MIN(middle, DETAIL_PIECES / 2), lane->count - DETAIL_PIECES);
    self->from_ns = medea_lane_start(lane, first);
    self->to_ns = medea_lane_start(lane, first + DETAIL_PIECES);
    size_t position = 0;
    while (self->locations[position] != leg->location)
        position++;
    const size_t count = MEDEA_MIN(self->location_count, MOST_ROWS);
    self->locations +=
        MEDEA_MIN(position - MEDEA_MIN(position, count / 2), self->location_count - count);
    self->location_count = count;
    return true;
}

medea_status medea_timeline(medea_inquiry *inquiry, medea_result *result, medea_error *err)
{
    const medea_status status = medea_inquire(inquiry, MEDEA_PART_PATH, err);
    if (status != MEDEA_OK)
        return status;
    medea_pool pool = {0};
    uint32_t *locations = medea_pool_take(&pool, inquiry->run->location_count, sizeof *locations);
    view *views = medea_pool_take(&pool, 2, sizeof *views);
    if (locations && views) {
        view *whole = &views[0], *detail = &views[1];
        whole->inquiry = inquiry;
        whole->locations = locations;
        whole->from_ns = inquiry->pieces.span.start_ns;
        whole->to_ns = inquiry->pieces.span.end_ns;
        for (size_t i = 0; i < inquiry->run->location_count; i++)
            if (inquiry->pieces.lanes[inquiry->blocks->by_process[i]].count > 0)
                locations[whole->location_count++] = inquiry->blocks->by_process[i];
        *detail = *whole;
        draw(whole,
             (medea_figure){.name = "timeline",
                            .title = "Timeline",
                            .caption =
                                "Where states alternate quickly, their heights show their shares."},
             result);
        if (zoom(detail))
            draw(detail,
                 (medea_figure){.name = "timeline-detail",
                                .title = "Timeline in detail",
                                .caption = "A short stretch from the middle of the critical path."},
                 result);
    }
    medea_pool_release(&pool);
    return locations && views ? MEDEA_OK : medea_fail_memory(err);
}
