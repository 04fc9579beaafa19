#include "ingest/sacct/times.h"

enum { HOUR = 3600, DAY = 24 * HOUR, WEEK = 7 * DAY };
enum { SUBMIT, ELIGIBLE, START, END, STAMP_COUNT };

static double time_run(const double *numbers, const double *stamps)
{
    return stamps[END] - stamps[START] - medea_either(numbers[MEDEA_SACCT_SUSPENDED], 0);
}

/* How badly `stamps` fit their own order and the record's durations. */
static int count_misfits(const double *numbers, const double *stamps)
{
    const double queued = stamps[START] - medea_either(stamps[ELIGIBLE], stamps[SUBMIT]);
    int misfits = (fabs(time_run(numbers, stamps) - numbers[MEDEA_SACCT_ELAPSED]) > 1) +
                  (fabs(queued - numbers[MEDEA_SACCT_PLANNED]) > 1);
    for (size_t i = 0; i < STAMP_COUNT; i++)
        for (size_t later = i + 1; later < STAMP_COUNT; later++)
            misfits += stamps[later] < stamps[i];
    return misfits;
}

/* In the hour that the clocks show twice, each stamp has two readings. Takes those that fit best.
 */
static void read_stamps(const medea_sacct_record *record, medea_log *log, double *stamps)
{
    const double *local = &record->numbers[MEDEA_SACCT_SUBMIT];
    double readings[2][STAMP_COUNT];
    bool is_clear = true;
    for (size_t i = 0; i < STAMP_COUNT; i++) {
        const medea_date date = {local[i], local[i], record->has_zone};
        stamps[i] = readings[0][i] = isnan(local[i]) ? NAN : medea_log_instant(log, date, NAN);
        readings[1][i] = isnan(local[i]) ? NAN : medea_log_instant(log, date, stamps[i] + 1);
        is_clear &= !(readings[1][i] > stamps[i]);
    }
    for (unsigned choice = 1; !is_clear && choice < 1U << STAMP_COUNT; choice++) {
        double tried[STAMP_COUNT];
        for (size_t i = 0; i < STAMP_COUNT; i++)
            tried[i] = readings[choice >> (STAMP_COUNT - 1 - i) & 1][i];
        if (count_misfits(record->numbers, tried) < count_misfits(record->numbers, stamps))
            memcpy(stamps, tried, sizeof tried);
    }
}

/* Whether two local times enclose the early hours of a Sunday, when nearly all clocks change. */
static bool may_span_clock_change(double from, double to)
{
    const double sunday = 3 * DAY, earliest = sunday + HOUR, latest = sunday + 4 * HOUR;
    return floor((fmax(from, to) - earliest) / WEEK) >= ceil((fmin(from, to) - latest) / WEEK);
}

/* Planned counts from Eligible. Without that column it is the whole wait only if it agrees with the
 * stamps, but for a clock change that the zone does not have. */
static double time_waited(const medea_sacct_record *record, const double *stamps, medea_log *log)
{
    const double *numbers = record->numbers, planned = numbers[MEDEA_SACCT_PLANNED];
    const double by_stamps = stamps[START] - medea_either(stamps[SUBMIT], stamps[ELIGIBLE]);
    if (!isnan(stamps[ELIGIBLE]) && fabs(stamps[START] - stamps[ELIGIBLE] - planned) == HOUR)
        return stamps[ELIGIBLE] - medea_either(stamps[SUBMIT], stamps[ELIGIBLE]) + planned;
    const bool zone_is_sure = record->has_zone || log->input->options->zone;
    if (isnan(stamps[ELIGIBLE]) && fabs(by_stamps - planned) == HOUR && !zone_is_sure &&
        may_span_clock_change(numbers[MEDEA_SACCT_SUBMIT], numbers[MEDEA_SACCT_START]))
        return planned;
    return medea_either(by_stamps, planned);
}

medea_sacct_times medea_sacct_times_of(const medea_sacct_record *record, medea_log *log)
{
    const double *numbers = record->numbers, elapsed = numbers[MEDEA_SACCT_ELAPSED];
    const size_t line = log->input->line_number;
    double stamps[STAMP_COUNT];
    read_stamps(record, log, stamps);
    medea_sacct_times times = {
        medea_either(stamps[SUBMIT],
                     medea_either(stamps[ELIGIBLE], stamps[START] - numbers[MEDEA_SACCT_PLANNED])),
        stamps[ELIGIBLE], stamps[START], time_waited(record, stamps, log),
        medea_either(elapsed, time_run(numbers, stamps))};
    if (isnan(times.submit) && !isnan(times.start)) {
        times.submit = times.start;
        medea_run_repair(log->run, "no_submit_time", 1,
                         "line %zu: without Submit, a job's submit_time is when it started", line);
    }
    if (fabs(time_run(numbers, stamps) - elapsed) == HOUR && !record->has_zone &&
        may_span_clock_change(numbers[MEDEA_SACCT_START], numbers[MEDEA_SACCT_END]))
        medea_run_repair(log->run, "other_zone", 1,
                         "line %zu: Start and End are an hour off Elapsed, so the log's zone may "
                         "not be %s; name it with --time-zone",
                         line, log->zone.name);
    if (times.wait < 0 || times.run < 0)
        medea_run_repair(log->run, "negative_time", 1,
                         "line %zu: the job's times run backwards, so its wait or run time is "
                         "unknown; if the clocks changed then, name the log's --time-zone",
                         line);
    times.wait = times.wait < 0 ? NAN : times.wait;
    times.run = times.run < 0 ? NAN : times.run;
    return times;
}
