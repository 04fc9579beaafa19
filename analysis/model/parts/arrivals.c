/* Stretching time by the rate of each hour of the week takes the cycles out of the arrivals. What
 * is left, the bursts, is in the distribution of the gaps. */
#include "analysis/model/parts/parts.h"
#include "base/sort.h"
#include "base/zone.h"
#include <string.h>

enum { LEAST_ARRIVALS = 10, CYCLES_TO_BE_SEEN = 2, ARRIVALS_PER_HOUR_SLOT = 4 };

#define HOUR ((double)MEDEA_HOUR_SECONDS)
#define WEEK (HOUR * MEDEA_WEEK_HOURS)

void medea_arrivals_prepare(medea_arrivals *arrivals)
{
    double *elapsed = arrivals->elapsed;
    elapsed[0] = 0;
    for (size_t i = 0; i < MEDEA_WEEK_HOURS; i++)
        elapsed[i + 1] = elapsed[i] + arrivals->cycle[i];
    for (size_t i = 1; i <= MEDEA_WEEK_HOURS; i++)
        elapsed[i] = elapsed[i] / elapsed[MEDEA_WEEK_HOURS] * WEEK;
}

static double clock_since_monday(const medea_arrivals *arrivals, double time)
{
    const double weeks = floor(time / WEEK), hours = fmax(0, time - weeks * WEEK) / HOUR;
    const size_t hour = (size_t)fmin(hours, MEDEA_WEEK_HOURS - 1);
    const double *at = arrivals->elapsed + hour;
    return weeks * WEEK + at[0] + (hours - (double)hour) * (at[1] - at[0]);
}

double medea_arrivals_clock(const medea_arrivals *arrivals, double time)
{
    return clock_since_monday(arrivals, arrivals->start + time) -
           clock_since_monday(arrivals, arrivals->start);
}

double medea_arrivals_time(const medea_arrivals *arrivals, double clock)
{
    clock += clock_since_monday(arrivals, arrivals->start);
    const double weeks = floor(clock / WEEK), within = fmax(0, clock - weeks * WEEK);
    const size_t hour = medea_count_up_to(arrivals->elapsed, MEDEA_WEEK_HOURS, within) - 1;
    const double *at = arrivals->elapsed + hour;
    const double part = at[1] > at[0] ? (within - at[0]) / (at[1] - at[0]) : 0;
    return fmax(0, weeks * WEEK + ((double)hour + part) * HOUR - arrivals->start);
}

void medea_arrivals_shift(const medea_arrivals *arrivals, int sign, double *times, size_t count)
{
    const double start = arrivals->unix_start;
    medea_zone zone;
    if (isnan(start) || !arrivals->time_zone ||
        medea_zone_load(arrivals->time_zone, &zone, NULL) != MEDEA_OK)
        return;
    const double first_offset = medea_zone_offset(&zone, start);
    for (size_t i = 0; i < count; i++) {
        times[i] += sign * (medea_zone_offset(&zone, start + times[i]) - first_offset);
        times[i] = i > 0 ? fmax(times[i], times[i - 1]) : times[i];
    }
}

size_t medea_arrivals_hour(const medea_arrivals *arrivals, double time)
{
    const double days = (arrivals->start + time) / (MEDEA_DAY_HOURS * HOUR);
    return (size_t)fmin((days - floor(days)) * MEDEA_DAY_HOURS, MEDEA_DAY_HOURS - 1);
}

double medea_arrivals_span(const medea_arrivals *arrivals, size_t count)
{
    return medea_arrivals_clock(arrivals, (double)(count - 1) / arrivals->per_hour * HOUR);
}

/* How long the hour `slot` of a cycle of `slots` hours has lasted, in all, up to `time`. */
static double exposure(double time, size_t slot, size_t slots)
{
    const double period = (double)slots * HOUR, cycles = floor(time / period);
    return cycles * HOUR + fmin(HOUR, fmax(0, time - cycles * period - (double)slot * HOUR));
}

/* The longest cycle that the log holds often enough: a week, a day, or none. */
static size_t cycle_hours(double span, size_t count)
{
    const size_t choices[] = {MEDEA_WEEK_HOURS, MEDEA_DAY_HOURS};
    for (size_t i = 0; i < MEDEA_COUNT(choices); i++)
        if (span >= CYCLES_TO_BE_SEEN * (double)choices[i] * HOUR &&
            count >= ARRIVALS_PER_HOUR_SLOT * choices[i])
            return choices[i];
    return 1;
}

/* Half an arrival is added to each hour, so that none stops the clock. */
static void measure_cycle(medea_arrivals *arrivals, const double *times, size_t count, size_t slots)
{
    const double first = arrivals->start + times[0], last = arrivals->start + times[count - 1];
    const double period = (double)slots * HOUR;
    double counts[MEDEA_WEEK_HOURS] = {0}, total = 0;
    for (size_t i = 0; i < count; i++) {
        const double time = arrivals->start + times[i];
        counts[(size_t)fmin(fmax(0, time - floor(time / period) * period) / HOUR,
                            (double)slots - 1)]++;
    }
    for (size_t i = 0; i < MEDEA_WEEK_HOURS; i++) {
        const size_t slot = i % slots;
        total += arrivals->cycle[i] =
            (counts[slot] + 0.5) / (exposure(last, slot, slots) - exposure(first, slot, slots));
    }
    for (size_t i = 0; i < MEDEA_WEEK_HOURS; i++)
        arrivals->cycle[i] *= MEDEA_WEEK_HOURS / total;
    medea_arrivals_prepare(arrivals);
}

static void take_date(medea_arrivals *arrivals, const medea_run *run, medea_pool *pool)
{
    arrivals->unix_start = NAN;
    if (!medea_times_of_week(run, &arrivals->start, 1))
        return;
    arrivals->unix_start = medea_facts_number(&run->metadata, "start_time");
    arrivals->time_zone = medea_pool_text(pool, medea_facts_find(&run->metadata, "time_zone"));
}

medea_status medea_arrivals_fit(medea_model *model, const medea_run *run, double *times,
                                size_t count, medea_result *result, medea_error *err)
{
    const double span = count ? times[count - 1] - times[0] : 0;
    if (count < LEAST_ARRIVALS || !(span > 1e-6) || fmax(-times[0], times[count - 1]) > 1e13) {
        medea_warn(result, "the model has no arrivals, as submit_time %s",
                   count < LEAST_ARRIVALS ? "has too few values"
                   : span > 1e-6          ? "is too large to be in seconds"
                                          : "is constant");
        return MEDEA_OK;
    }
    medea_arrivals *arrivals = medea_pool_take(&model->pool, 1, sizeof *arrivals);
    if (!arrivals)
        return medea_fail_memory(err);
    take_date(arrivals, run, &model->pool);
    const size_t slots = cycle_hours(span, count);
    if (medea_model_is_of_jobs(model))
        medea_arrivals_shift(arrivals, 1, times, count);
    if (slots < MEDEA_WEEK_HOURS)
        medea_warn(result,
                   "%s arrivals in %s are too few to show a %s cycle, so the model has none",
                   medea_show_number(count), medea_show_seconds(span),
                   slots == 1 ? "daily or weekly" : "weekly");
    measure_cycle(arrivals, times, count, slots);
    arrivals->per_hour = (double)(count - 1) / span * HOUR;
    for (size_t i = 0; i + 1 < count; i++)
        times[i] = fmax(0, medea_arrivals_clock(arrivals, times[i + 1]) -
                               medea_arrivals_clock(arrivals, times[i]));
    medea_sort(times, count - 1);
    model->arrivals = arrivals;
    return medea_marginal_fit(times, count - 1, 0, &arrivals->gaps, err);
}
