#include "analysis/overview/overview.h"
#include "analysis/components/components.h"
#include "analysis/cores/cores.h"
#include "analysis/overview/parallelism.h"
#include "analysis/sampled/details.h"
#include "base/sort.h"
#include "base/text.h"
#include <string.h>

enum { MOST_BARS = 40, MOST_ROUTINES = 12, MOST_NAMED = 3 };

/* Below this excess of the busiest over the mean, a load counts as even. */
static const double least_imbalance = 0.1;

typedef struct {
    const medea_run *run;
    bool is_trace;
    medea_table *locations, *routines; /* components */
    double totals[MEDEA_ACTIVITY_COUNT], total;
    medea_pool pool;
} overview;

static const double *seconds_of(const medea_table *components, medea_activity activity)
{
    return medea_table_find(components, medea_activity_name(activity))->reals;
}

static const medea_location *location_at(const overview *self, size_t row)
{
    return &self->run->locations[medea_table_find(self->locations, "location")->integers[row]];
}

/* Returns the length of a trace in seconds, and 0 for a profile. */
static double add_size(const overview *self, medea_text *text)
{
    const medea_run *run = self->run;
    size_t threads = 0, devices = 0;
    int64_t first_ns = INT64_MAX, last_ns = 0;
    for (size_t i = 0; i < run->location_count; i++) {
        threads += run->locations[i].kind == MEDEA_LOCATION_THREAD;
        devices += run->locations[i].kind == MEDEA_LOCATION_DEVICE;
        first_ns = MEDEA_MIN(first_ns, run->locations[i].first_ns);
        if (run->locations[i].kind != MEDEA_LOCATION_SENSOR)
            last_ns = MEDEA_MAX(last_ns, run->locations[i].last_ns);
    }
    const double seconds = (double)(last_ns - (run->window ? first_ns : 0)) / 1e9;
    if (self->is_trace)
        medea_text_format(text, "%s took %s on ", run->window ? "This part" : "The run",
                          medea_show_seconds(seconds));
    else
        medea_text_format(text, "The profile holds %s of ", medea_show_seconds(self->total));
    medea_text_format(text, "%s process%s", medea_show_number(run->process_count),
                      run->process_count == 1 ? "" : "es");
    if (threads > run->process_count)
        medea_text_format(text, " with %s threads in all", medea_show_number(threads));
    if (devices > 0)
        medea_text_format(text, " and %zu device stream%s", devices, medea_plural(devices));
    return self->is_trace ? seconds : 0;
}

static void report_activities(overview *self, medea_result *result)
{
    static const char *const phrases[] = {"computation", "communication", "synchronization", "I/O",
                                          "the runtime's own work"};
    const double *totals = self->totals;
    const double parts[] = {totals[MEDEA_COMPUTATION],
                            totals[MEDEA_SEND] + totals[MEDEA_RECEIVE] + totals[MEDEA_COLLECTIVE] +
                                totals[MEDEA_EXCHANGE],
                            totals[MEDEA_SYNCHRONIZATION], totals[MEDEA_IO],
                            totals[MEDEA_MANAGEMENT]};
    size_t order[MEDEA_COUNT(parts)], count = 0;
    medea_order_descending(parts, MEDEA_COUNT(parts), order);
    while (count < MEDEA_COUNT(parts) && parts[order[count]] >= 0.0005 * self->total)
        count++;
    medea_text text = {0};
    const double seconds = add_size(self, &text);
    const medea_item *counted = medea_result_find(result, MEDEA_ITEM_SUMMARY, "seconds");
    const medea_item *useful = medea_result_find(result, MEDEA_ITEM_SUMMARY, "parallel");
    if (useful && useful->value.type == MEDEA_REAL &&
        !medea_result_find(result, MEDEA_ITEM_SUMMARY, "parallel_low")) {
        medea_text_format(&text, ". Its parallel efficiency is %s",
                          medea_show_share(useful->value.real));
        if (counted && counted->value.type == MEDEA_REAL && counted->value.real < seconds / 2)
            medea_text_format(&text,
                              ", in the %s that remain without start-up, shutdown and pauses",
                              medea_show_seconds(counted->value.real));
    }
    medea_introduce(result, "%s.", medea_text_string(&text));
    medea_text_clear(&text);
    medea_text_add(&text, "Apart from idle time, the run is ");
    for (size_t i = 0; i < count; i++) {
        medea_text_add_separator(&text, i, count);
        medea_text_format(&text, "%s %s", medea_show_share(parts[order[i]] / self->total),
                          phrases[order[i]]);
    }
    medea_headline(result, "%s.", medea_text_string(&text));
    medea_text_release(&text);

    medea_table *table =
        medea_result_table(result, "activities", "Time by activity, over all locations",
                           MEDEA_SHOW_ALL, "activity:text seconds:seconds share:share");
    for (medea_activity activity = 0; activity < MEDEA_ACTIVITY_COUNT; activity++)
        if (totals[activity] > 0)
            MEDEA_ROW(table, medea_string(medea_activity_name(activity)),
                      medea_real(totals[activity]), medea_real(totals[activity] / self->total));
}

/* Describes the locations whose computation is within a fifth of the range from `extreme`. */
static void add_group(overview *self, const size_t *rows, size_t count, double extreme,
                      double range, medea_text *text)
{
    const double *computation = seconds_of(self->locations, MEDEA_COMPUTATION);
    const double *execution = medea_table_find(self->locations, "execution")->reals;
    const char **group = medea_pool_take(&self->pool, count, sizeof *group);
    size_t size = 0;
    double computing = 0, other = 0;
    for (size_t i = 0; group && i < count; i++) {
        if (fabs(computation[rows[i]] - extreme) <= range / 5) {
            group[size++] = location_at(self, rows[i])->name;
            computing += computation[rows[i]];
            other += execution[rows[i]] - computation[rows[i]];
        }
    }
    medea_text_add_some(text, group, size, MOST_NAMED);
    medea_text_format(text, " compute%s for %s and spend%s %s on all else", size == 1 ? "s" : "",
                      medea_show_seconds(computing / (double)size), size == 1 ? "s" : "",
                      medea_show_seconds(other / (double)size));
}

/* Processes are compared by their first threads; one process is compared thread by thread. */
static void report_balance(overview *self, medea_result *result)
{
    const double *computation = seconds_of(self->locations, MEDEA_COMPUTATION);
    const bool by_process = self->run->process_count > 1;
    size_t *rows = medea_pool_take(&self->pool, self->locations->row_count, sizeof *rows),
           count = 0;
    double sum = 0, most = 0, least = INFINITY;
    for (size_t row = 0; rows && row < self->locations->row_count; row++) {
        const medea_location *location = location_at(self, row);
        if (location->kind != MEDEA_LOCATION_THREAD || location->state != MEDEA_LOCATION_WHOLE ||
            (by_process && location->thread > 0))
            continue;
        rows[count++] = row;
        sum += computation[row];
        most = fmax(most, computation[row]);
        least = fmin(least, computation[row]);
    }
    if (count < 2 || sum <= 0)
        return;
    const double ratio = most * (double)count / sum;
    const char *units = by_process ? "processes" : "threads";
    medea_result_value(result, "busiest_over_mean", medea_real(ratio), MEDEA_UNIT_NONE);
    if (ratio < 1 + least_imbalance) {
        medea_finding(result,
                      "Computation is even across %s: the busiest has %s more than the mean.",
                      units, medea_show_share(ratio - 1));
        return;
    }
    medea_text text = {0};
    add_group(self, rows, count, most, most - least, &text);
    medea_text_add(&text, "; ");
    add_group(self, rows, count, least, most - least, &text);
    medea_headline(result,
                   "Computation is uneven across %s, the busiest having %s times the mean: %s.",
                   units, medea_show_roughly(ratio), medea_text_string(&text));
    medea_text_release(&text);
}

/* Stacked bars of the first `count` components, `width` of them averaged into each bar. */
static void draw_bars(overview *self, const medea_table *components, size_t count, size_t width,
                      medea_figure *description, medea_result *result)
{
    const size_t bars = (count + width - 1) / width;
    description->y.category_count = bars;
    description->x = (medea_axis){"time", MEDEA_UNIT_SECONDS, .from_zero = true};
    medea_figure *figure = medea_result_figure(result, description);
    for (medea_activity activity = 0; figure && activity < MEDEA_ACTIVITY_COUNT; activity++) {
        const double *seconds = seconds_of(components, activity);
        double means[MOST_BARS] = {0};
        for (size_t row = 0; row < count; row++)
            means[row / width] +=
                seconds[row] / (double)MEDEA_MIN(width, count - (row - row % width));
        if (self->totals[activity] > 0)
            medea_figure_add(figure,
                             &(medea_layer){MEDEA_MARK_STACKED_BARS, medea_activity_name(activity),
                                            (int)activity, .count = bars, .y = means});
    }
}

static void draw_locations(overview *self, medea_result *result)
{
    const size_t count = self->locations->row_count;
    const size_t width = count > MOST_BARS ? (count - 1) / MOST_BARS + 1 : 1;
    const char *names[MOST_BARS];
    for (size_t row = 0; row < count; row += width)
        names[row / width] =
            width == 1
                ? location_at(self, row)->name
                : medea_pool_format(&self->pool, "%s to %s", location_at(self, row)->name,
                                    location_at(self, MEDEA_MIN(row + width, count) - 1)->name);
    draw_bars(self, self->locations, count, width,
              &(medea_figure){.name = "locations",
                              .title = "Time by activity and location",
                              .caption = width > 1
                                             ? "Each bar is the mean of neighbouring locations."
                                             : "Bars of unequal computation show a load imbalance: "
                                               "the others wait for the longest.",
                              .y = {.categories = names}},
              result);
}

static void report_routines(overview *self, medea_result *result)
{
    const medea_table *routines = self->routines;
    const size_t count = MEDEA_MIN(routines->row_count, MOST_ROUTINES);
    const double *execution = medea_table_find(routines, "execution")->reals;
    const char *names[MOST_ROUTINES];
    for (size_t row = 0; row < count; row++)
        names[row] = medea_column_value(medea_table_find(routines, "region"), row).text;
    if (count < 2 || (count == 2 && execution[1] < 0.01 * self->total))
        return;
    medea_finding(result,
                  "The heaviest routine is %s with %s of all time, of which %s is computation. "
                  "Next is %s with %s.",
                  names[0], medea_show_share(execution[0] / self->total),
                  medea_show_share(seconds_of(routines, MEDEA_COMPUTATION)[0] / execution[0]),
                  names[1], medea_show_share(execution[1] / self->total));
    draw_bars(self, routines, count, 1,
              &(medea_figure){
                  .name = "routines",
                  .leads = true,
                  .title = "Time by activity and routine",
                  .caption = "Each routine's own time, with the communication, synchronization "
                             "and I/O that it calls itself, summed over locations.",
                  .y = {.categories = names}},
              result);
}

static medea_status add_up(overview *self, medea_error *err)
{
    for (medea_activity activity = 0; activity < MEDEA_ACTIVITY_COUNT; activity++) {
        for (size_t row = 0; row < self->locations->row_count; row++)
            self->totals[activity] += seconds_of(self->locations, activity)[row];
        self->total += self->totals[activity];
    }
    return self->total > 0
               ? MEDEA_OK
               : medea_fail(err, MEDEA_ERR_DATA, "%s measures no time", self->run->name);
}

medea_status medea_overview(const medea_stored_run *stored, const char *rules, medea_result *result,
                            medea_error *err)
{
    overview self = {.run = stored->run, .is_trace = medea_is_trace(stored)};
    medea_inquiry own, *inquiry = medea_inquiry_for(stored, rules, &own);
    medea_status status = medea_components_load(stored, "location", rules, &self.locations, err);
    if (status == MEDEA_OK)
        status = medea_components_load(stored, "routine", rules, &self.routines, err);
    if (status == MEDEA_OK)
        status = add_up(&self, err);
    if (status == MEDEA_OK)
        status = medea_cores_tell(stored->store, stored->run, true, result, err);
    if (status != MEDEA_OK)
        goto done;
    report_activities(&self, result);
    report_balance(&self, result);
    draw_locations(&self, result);
    report_routines(&self, result);
    status = medea_sampled_details(stored->store, stored->run, result, err);
    if (status == MEDEA_OK && self.is_trace)
        status = medea_parallelism(inquiry, result, err);
    medea_result_adopt_table(result, "locations", "Locations", MEDEA_SHOW_DETAIL, self.locations);
    medea_result_adopt_table(result, "routines", "Routines", MEDEA_SHOW_DETAIL, self.routines);
    self.locations = self.routines = NULL;
    if (self.pool.failed)
        status = medea_fail_memory(err);
done:
    medea_table_destroy(self.locations);
    medea_table_destroy(self.routines);
    medea_inquiry_release(&own);
    medea_pool_release(&self.pool);
    return status;
}
