#include "analysis/jobs/jobs.h"
#include "base/week.h"
#include <stdlib.h>

enum { DAY_HOURS = 24, LEAST_JOBS = 50, MOST_HOURS = 100 * 366 * DAY_HOURS };

typedef struct {
    double jobs[MEDEA_WEEK_HOURS], hours[MEDEA_WEEK_HOURS]; /* that fell on each hour of the week */
    bool is_dated;
} cycle;

static void count_by_hour(const medea_run *run, double *times, size_t count, cycle *self,
                          double *counts)
{
    self->is_dated = medea_times_of_week(run, times, count);
    for (size_t i = 0; i < count; i++)
        if (!isnan(times[i]))
            counts[(size_t)(times[i] / MEDEA_HOUR_SECONDS) % MEDEA_WEEK_HOURS]++;
}

/* Jobs per hour over the hours of the week from `first` to `end`, `step` apart. */
static double rate(const cycle *self, size_t first, size_t end, size_t step)
{
    double jobs = 0, hours = 0;
    for (size_t hour = first; hour < end; hour += step) {
        jobs += self->jobs[hour];
        hours += self->hours[hour];
    }
    return hours > 0 ? jobs / hours : NAN;
}

static void report(const cycle *self, medea_result *result)
{
    size_t busiest = 0, quietest = 0;
    double daily[DAY_HOURS];
    for (size_t hour = 0; hour < DAY_HOURS; hour++) {
        daily[hour] = rate(self, hour, MEDEA_WEEK_HOURS, DAY_HOURS);
        busiest = daily[hour] > daily[busiest] ? hour : busiest;
        quietest = daily[hour] < daily[quietest] ? hour : quietest;
    }
    medea_finding(result,
                  "Jobs arrive at %s an hour on average: %s in the hour from %02zu:00, and "
                  "%s from %02zu:00%s.",
                  medea_show_roughly(rate(self, 0, MEDEA_WEEK_HOURS, 1)),
                  medea_show_roughly(daily[busiest]), busiest, medea_show_roughly(daily[quietest]),
                  quietest,
                  self->is_dated ? "" : ", counting from the log's start, since it has no date");
    const double weekend =
        rate(self, 5 * DAY_HOURS, MEDEA_WEEK_HOURS, 1) / rate(self, 0, 5 * DAY_HOURS, 1);
    if (self->is_dated && isfinite(weekend))
        medea_finding(result, "At weekends the rate is %s of that on weekdays.",
                      medea_show_share(weekend));
}

static void draw(const cycle *self, medea_result *result)
{
    static const char *const days[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                       "Friday", "Saturday", "Sunday"};
    const char *hours[DAY_HOURS];
    double rates[MEDEA_WEEK_HOURS];
    medea_table *table =
        medea_result_table(result, "arrivals", "Arrivals by hour of the week", MEDEA_SHOW_NONE,
                           "day:id hour:id jobs:int jobs_per_hour:real");
    for (size_t hour = 0; hour < MEDEA_WEEK_HOURS; hour++) {
        rates[hour] = rate(self, hour, hour + 1, 1);
        if (hour < DAY_HOURS)
            hours[hour] = medea_pool_format(&result->pool, "%zu", hour);
        MEDEA_ROW(table, medea_integer(hour / DAY_HOURS + 1), medea_integer(hour % DAY_HOURS),
                  medea_integer(self->jobs[hour]), medea_real(rates[hour]));
    }
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){
            .name = "arrivals",
            .title = "Arrivals over the week",
            .caption = self->is_dated ? "In the machine's local time, as far as the log gives it."
                                      : "The log has no date: days and hours count from its start.",
            .x = {"hour of the day", .categories = hours, .category_count = DAY_HOURS},
            .y = {.categories = self->is_dated
                                    ? days
                                    : (const char *[]){"day 1", "day 2", "day 3", "day 4", "day 5",
                                                       "day 6", "day 7"},
                  .category_count = MEDEA_COUNT(days)},
            .colour = {"jobs per hour", .from_zero = true}});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_HEAT, .count = MEDEA_WEEK_HOURS,
                                            .columns = DAY_HOURS, .y = rates});
}

medea_status medea_jobs_arrivals(const medea_dataset *jobs, medea_result *result, medea_error *err)
{
    const medea_column *submit = medea_table_find(jobs->table, "submit_time");
    const size_t count = jobs->table->row_count;
    double first = NAN, last = NAN;
    for (size_t row = 0; row < count; row++) {
        first = fmin(first, medea_column_number(submit, row));
        last = fmax(last, medea_column_number(submit, row));
    }
    const double span = (last - first) / MEDEA_HOUR_SECONDS;
    if (count < LEAST_JOBS || !(span >= 2 * DAY_HOURS && span <= MOST_HOURS))
        return medea_fail(
            err, MEDEA_ERR_DATA,
            "arrival cycles need %d jobs or more, submitted over two days to a century",
            LEAST_JOBS);
    const size_t hour_count = (size_t)ceil(span);
    double *times = calloc(MEDEA_MAX(count, hour_count), sizeof *times);
    if (!times)
        return medea_fail_memory(err);
    cycle self = {0};
    for (size_t row = 0; row < count; row++)
        times[row] = medea_column_number(submit, row);
    count_by_hour(jobs->run, times, count, &self, self.jobs);
    for (size_t hour = 0; hour < hour_count; hour++)
        times[hour] = first + (double)hour * MEDEA_HOUR_SECONDS;
    count_by_hour(jobs->run, times, hour_count, &self, self.hours);
    free(times);
    report(&self, result);
    draw(&self, result);
    return MEDEA_OK;
}
