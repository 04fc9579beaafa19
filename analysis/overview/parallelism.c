/* Every location's activity is looked up at the same evenly spaced instants. That needs no merge of
 * the locations' events, and is exact to two millionths of the run per change of activity. */
#include "analysis/overview/parallelism.h"
#include "base/progress.h"
#include "store/events.h"
#include <stdlib.h>

enum { BINS = 128, INSTANTS = BINS * 4096, SHAPE_BARS = 64, IDLE = MEDEA_ACTIVITY_COUNT };

typedef struct {
    medea_store *store;
    const medea_run *run;
    const medea_activities *activities;
    double seconds, instants_per_ns;
    int32_t (*counts)[INSTANTS + 1]; /* by activity; changes at first, then running sums */
} census;

typedef struct {
    int activity;
    size_t since; /* an instant */
} stretch;

static void change(const census *self, stretch *current, int activity, int64_t time_ns)
{
    if (activity == current->activity)
        return;
    const size_t instant =
        (size_t)MEDEA_MIN(MEDEA_MAX((double)time_ns * self->instants_per_ns + 0.5, 0), INSTANTS);
    if (current->activity != IDLE && instant > current->since) {
#pragma omp atomic
        self->counts[current->activity][current->since]++;
#pragma omp atomic
        self->counts[current->activity][instant]--;
    }
    *current = (stretch){activity, instant};
}

static medea_status count_location(const census *self, uint32_t location, medea_error *err)
{
    const medea_run *run = self->run;
    const int outside =
        medea_computes_outside(&run->locations[location]) ? MEDEA_COMPUTATION : IDLE;
    stretch current = {IDLE, 0};
    uint32_t callpath = MEDEA_NONE;
    bool is_paused = false;
    medea_events *cursor = NULL;
    medea_status status = medea_events_open(self->store, run, location, &cursor, err);
    for (size_t count = 1; status == MEDEA_OK && count > 0;) {
        const medea_event *events = NULL;
        status = medea_events_next(cursor, &events, &count, err);
        for (size_t i = 0; status == MEDEA_OK && i < count; i++) {
            const medea_event *event = &events[i];
            if (event->kind == MEDEA_EVENT_ENTER)
                callpath = event->callpath;
            else if (event->kind == MEDEA_EVENT_LEAVE)
                callpath = run->callpaths[event->callpath].parent;
            else if (event->kind == MEDEA_EVENT_PAUSE || event->kind == MEDEA_EVENT_RESUME)
                is_paused = event->kind == MEDEA_EVENT_PAUSE;
            const int activity =
                callpath == MEDEA_NONE ? outside : (int)self->activities->of_callpath[callpath];
            change(self, &current, is_paused ? IDLE : activity, event->time_ns);
        }
    }
    change(self, &current, IDLE, run->locations[location].last_ns);
    medea_events_close(cursor);
    return status;
}

static medea_status count_locations(const census *self, medea_error *err)
{
    medea_status status = MEDEA_OK;
    const size_t count = self->run->location_count;
#pragma omp parallel for schedule(dynamic)
    for (size_t location = 0; location < count; location++) {
        medea_error own;
        medea_status done =
            medea_progress("counting activities", (double)location / (double)count, &own);
        if (done == MEDEA_OK && self->run->locations[location].kind != MEDEA_LOCATION_SENSOR)
            done = count_location(self, (uint32_t)location, &own);
        if (done != MEDEA_OK) {
#pragma omp critical
            status = medea_fail(err, done, "%s", own.message);
        }
    }
    for (size_t activity = 0; activity < MEDEA_ACTIVITY_COUNT; activity++)
        for (size_t i = 1; i < INSTANTS; i++)
            self->counts[activity][i] += self->counts[activity][i - 1];
    return status;
}

static void draw_profile(const census *self, size_t workers, medea_result *result)
{
    medea_figure *figure = medea_result_figure(
        result, &(medea_figure){
                    .name = "parallelism",
                    .title = "Parallelism profile",
                    .caption = "The mean number of locations in each activity as the run goes "
                               "on. The gap to the top is locations that are idle or not recorded.",
                    .x = {"time", MEDEA_UNIT_SECONDS, .max = self->seconds},
                    .y = {"locations", .whole = true, .max = (double)workers}});
    double times[BINS + 1], means[BINS + 1];
    for (medea_activity activity = 0; figure && activity < MEDEA_ACTIVITY_COUNT; activity++) {
        double total = 0;
        for (size_t bin = 0; bin <= BINS; bin++) {
            const size_t width = INSTANTS / BINS, first = MEDEA_MIN(bin, BINS - 1) * width;
            int64_t sum = 0;
            for (size_t i = first; i < first + width; i++)
                sum += self->counts[activity][i];
            times[bin] = self->seconds * (double)bin / BINS;
            total += means[bin] = (double)sum / (double)width;
        }
        if (total > 0)
            medea_figure_add(figure, &(medea_layer){MEDEA_MARK_STACKED_AREA,
                                                    medea_activity_name(activity), (int)activity,
                                                    .count = BINS + 1, .x = times, .y = means});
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

static void report_shape(const census *self, size_t workers, double *shares, medea_result *result)
{
    double mean = 0;
    for (size_t i = 0; i < INSTANTS; i++) {
        shares[self->counts[MEDEA_COMPUTATION][i]] += 1.0 / INSTANTS;
        mean += self->counts[MEDEA_COMPUTATION][i] / (double)INSTANTS;
    }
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

medea_status medea_parallelism(medea_store *store, const medea_run *run,
                               const medea_activities *activities, medea_result *result,
                               medea_error *err)
{
    int64_t last_ns = 0;
    size_t workers = 0;
    for (const medea_location *at = run->locations; at < run->locations + run->location_count;
         at++) {
        if (at->event_count > 0 && at->kind != MEDEA_LOCATION_SENSOR) {
            last_ns = MEDEA_MAX(last_ns, at->last_ns);
            workers++;
        }
    }
    if (last_ns == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "no time passes in %s", run->name);
    const census self = {store,
                         run,
                         activities,
                         (double)last_ns / 1e9,
                         INSTANTS / (double)last_ns,
                         calloc(MEDEA_ACTIVITY_COUNT, sizeof *self.counts)};
    double *shares = calloc(run->location_count + 1, sizeof *shares);
    const medea_status status =
        self.counts && shares ? count_locations(&self, err) : medea_fail_memory(err);
    if (status == MEDEA_OK)
        report_shape(&self, workers, shares, result);
    free(shares);
    free(self.counts);
    return status;
}
