/* Every location's activity is looked up at the same evenly spaced instants. That needs no merge of
 * the locations' events, and is exact to two millionths of the run per change of activity. */
#include "analysis/overview/parallelism.h"
#include <stdlib.h>

enum { BINS = 128, BIN_INSTANTS = 4096, INSTANTS = BINS * BIN_INSTANTS, SHAPE_BARS = 64 };

typedef struct {
    double start, seconds;
    double means[MEDEA_ACTIVITY_COUNT][BINS + 1]; /* the last repeats, to end the figure */
    double *shares; /* of the run, by the number of locations that compute */
} census;

/* By activity and instant of a bin: how the number of locations changes, and later the number. */
typedef int32_t bin_counts[MEDEA_ACTIVITY_COUNT][BIN_INSTANTS + 1];

static void count_lane(const census *self, const medea_pieces *pieces, const medea_lane *lane,
                       size_t bin, bin_counts counts)
{
    const double instants_per_ns = INSTANTS / (1e9 * self->seconds),
                 first = (double)(bin * BIN_INSTANTS);
    const int64_t before_ns = (int64_t)(fmax(first - 1, 0) / instants_per_ns);
    size_t since = 0;
    const medea_span rest = {pieces->span.start_ns + before_ns, INT64_MAX};
    for (medea_lane_cursor at = medea_lane_within(lane, rest);
         since < BIN_INSTANTS && medea_lane_next(&at);) {
        const medea_place *place = &pieces->places->items[at.piece->place];
        const double passed_ns = (double)(at.end_ns - pieces->span.start_ns);
        const double instant = passed_ns * instants_per_ns + 0.5 - first;
        const size_t until = (size_t)(int32_t)MEDEA_MAX(MEDEA_MIN(instant, BIN_INSTANTS), 0);
        const int32_t present = place->use != MEDEA_USE_NONE;
        counts[place->activity][since] += present;
        counts[place->activity][until] -= present;
        since = until;
    }
}

static bool count_bin(census *self, const medea_pieces *pieces, size_t bin)
{
    bin_counts *counts = calloc(1, sizeof *counts);
    if (!counts)
        return false;
    for (const medea_lane *lane = pieces->lanes; lane < pieces->lanes + pieces->lane_count; lane++)
        if (lane->count > 0)
            count_lane(self, pieces, lane, bin, *counts);
    for (size_t activity = 0; activity < MEDEA_ACTIVITY_COUNT; activity++) {
        int64_t count = 0, sum = 0;
        for (size_t i = 0; i < BIN_INSTANTS; i++) {
            sum += count += (*counts)[activity][i];
            (*counts)[activity][i] = (int32_t)count;
        }
        self->means[activity][bin] = (double)sum / BIN_INSTANTS;
    }
#pragma omp critical(medea_census)
    for (size_t i = 0; i < BIN_INSTANTS; i++)
        self->shares[(*counts)[MEDEA_COMPUTATION][i]] += 1.0 / INSTANTS;
    free(counts);
    return true;
}

static bool count_all(census *self, const medea_pieces *pieces)
{
    bool ok = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : ok) if (medea_is_worth_threads(pieces->places->run))
    for (size_t bin = 0; bin < BINS; bin++)
        ok = ok && count_bin(self, pieces, bin);
    for (size_t activity = 0; activity < MEDEA_ACTIVITY_COUNT; activity++)
        self->means[activity][BINS] = self->means[activity][BINS - 1];
    return ok;
}

static void draw_profile(const census *self, size_t workers, medea_result *result)
{
    medea_figure *figure = medea_result_figure(
        result, &(medea_figure){
                    .name = "parallelism",
                    .title = "Parallelism profile",
                    .caption = "The mean number of locations in each activity as the run goes "
                               "on. The gap to the top is locations that are idle or not recorded.",
                    .x = {"time", MEDEA_UNIT_SECONDS, .min = self->start,
                          .max = self->start + self->seconds},
                    .y = {"locations", .whole = true, .max = (double)workers}});
    double times[BINS + 1];
    for (medea_activity activity = 0; figure && activity < MEDEA_ACTIVITY_COUNT; activity++) {
        double total = 0;
        for (size_t bin = 0; bin <= BINS; bin++) {
            times[bin] = self->start + self->seconds * (double)bin / BINS;
            total += self->means[activity][bin];
        }
        if (total > 0)
            medea_figure_add(figure,
                             &(medea_layer){MEDEA_MARK_STACKED_AREA, medea_activity_name(activity),
                                            (int)activity, .count = BINS + 1, .x = times,
                                            .y = self->means[activity]});
    }
}

static void draw_shape(const double *shares, size_t workers, medea_result *result)
{
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){
            .name = "shape",
            .title = "Shape",
            .caption = "The share of the run in which exactly so many locations compute. "
                       "A perfectly parallel run has one bar, at the right.",
            .x = {"locations computing", .whole = true, .min = -0.6, .max = (double)workers + 0.6},
            .y = {"share of the run", MEDEA_UNIT_SHARE, .from_zero = true}});
    const size_t width = workers / SHAPE_BARS + 1, count = workers / width + 1;
    double left[SHAPE_BARS + 1], right[SHAPE_BARS + 1],
        zeros[SHAPE_BARS + 1] = {0}, heights[SHAPE_BARS + 1] = {0};
    for (size_t busy = 0; busy <= workers; busy++) {
        left[busy / width] = (double)(busy - busy % width) - 0.4;
        right[busy / width] = (double)busy + 0.4;
        heights[busy / width] += shares[busy];
    }
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_BOXES, .count = count, .x = left, .y = zeros,
                                            .x2 = right, .y2 = heights});
}

static void report_shape(const census *self, const medea_pieces *pieces, medea_result *result)
{
    const double *shares = self->shares;
    size_t workers = 0;
    for (size_t i = 0; i < pieces->lane_count; i++)
        workers += pieces->lanes[i].count > 0;
    double mean = 0;
    for (size_t busy = 0; busy <= workers; busy++)
        mean += (double)busy * shares[busy];
    if (workers > 1)
        medea_finding(result,
                      "On average %s of the %s locations compute at once. All do for %s of the "
                      "run, and none for %s.",
                      medea_show_roughly(mean), medea_show_number(workers),
                      medea_show_share(shares[workers]), medea_show_share(shares[0]));
    medea_result_value(result, "mean_parallelism", medea_real(mean), MEDEA_UNIT_NONE);
    draw_profile(self, workers, result);
    draw_shape(shares, workers, result);
    medea_table *table =
        medea_result_table(result, "shape", "Shape", MEDEA_SHOW_DETAIL, "computing:id share:share");
    for (size_t busy = 0; busy <= workers; busy++)
        if (shares[busy] > 0)
            MEDEA_ROW(table, medea_integer(busy), medea_real(shares[busy]));
}

medea_status medea_parallelism(medea_inquiry *inquiry, medea_result *result, medea_error *err)
{
    const medea_pieces *pieces = &inquiry->pieces;
    const medea_status status = medea_inquire(inquiry, MEDEA_PART_CUT, err);
    if (status != MEDEA_OK || medea_pieces_seconds(pieces) == 0)
        return status;
    census self = {(double)pieces->span.start_ns / 1e9, medea_pieces_seconds(pieces),
                   .shares = calloc(pieces->lane_count + 1, sizeof *self.shares)};
    const bool ok = self.shares && count_all(&self, pieces);
    if (ok)
        report_shape(&self, pieces, result);
    free(self.shares);
    return ok ? MEDEA_OK : medea_fail_memory(err);
}
