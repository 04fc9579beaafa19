#include "ingest/series/idle_tasks.h"
#include <stdio.h>
#include <stdlib.h>

/* Many short tasks in a long recording would make the samples grow with its square. */
enum { MOST_ADDED = 5000000, MOST_ADDED_FOR_EACH = 50 };

typedef struct medea_idle_interval {
    double time, length; /* NaN if it had no row, until the end */
} task_interval;

typedef struct medea_idle_series {
    const char *unit;
    size_t first, last; /* the intervals that list it */
    double idle_value;  /* since the last */
    bool is_level;
} task_series;

typedef struct medea_idle_gap {
    size_t series, from, to;
    double value;
} series_gap;

static bool add_intervals(medea_idle_tasks *tasks, size_t count)
{
    if (!medea_reserve(tasks->intervals, tasks->interval_capacity, tasks->interval_count + count))
        return false;
    while (count--)
        tasks->intervals[tasks->interval_count++] = (task_interval){NAN, NAN};
    return true;
}

static bool note_sample(medea_idle_tasks *tasks, const char *task,
                        const medea_sysstat_column *column, double value)
{
    char key[2 * MEDEA_SYSSTAT_NAME_SIZE];
    snprintf(key, sizeof key, "%.100s %s", column->name, task);
    const size_t known = tasks->keys.count, now = tasks->interval_count - 1;
    const uint32_t id = medea_names_add(&tasks->keys, key, strlen(key));
    if (id == MEDEA_NONE || !medea_reserve(tasks->series, tasks->series_capacity, known + 1) ||
        !medea_reserve(tasks->gaps, tasks->gap_capacity, tasks->gap_count + 1))
        return false;
    task_series *series = &tasks->series[id];
    if (id == known)
        *series = (task_series){
            column->unit, now, now,
            .is_level = medea_field_is(medea_field_of(column->name),
                                       "VSZ|RSS|%MEM|StkSize|StkRef|threads|fd-nr|prio")};
    if (now > series->last + 1)
        tasks->gaps[tasks->gap_count++] =
            (series_gap){id, series->last + 1, now, series->idle_value};
    series->last = now;
    series->idle_value = series->is_level || isnan(value) ? value : 0;
    tasks->sample_count++;
    return true;
}

bool medea_idle_tasks_note(medea_idle_tasks *tasks, const medea_sysstat_header *header,
                           medea_log_row when)
{
    if (tasks->interval_count == 0 ||
        tasks->intervals[tasks->interval_count - 1].time != when.time) {
        if (!add_intervals(tasks, MEDEA_MAX(tasks->headers, (size_t)1)))
            return false;
        tasks->intervals[tasks->interval_count - 1] = (task_interval){when.time, when.interval};
    }
    tasks->headers = 0;
    for (size_t i = 0; i < header->count; i++)
        if (header->columns[i].role == MEDEA_SYSSTAT_METRIC &&
            !note_sample(tasks, header->entity, &header->columns[i], header->values[i]))
            return false;
    return true;
}

/* An interval without rows is as long as the next one that has some, or else as the last. */
static void time_empty_intervals(task_interval *intervals, size_t count)
{
    double length = NAN;
    for (size_t i = count; i-- > 1;) {
        length = isnan(intervals[i].length) ? length : intervals[i].length;
        if (isnan(intervals[i - 1].time))
            intervals[i - 1] = (task_interval){intervals[i].time - length, length};
    }
    for (size_t i = 1; i < count; i++) {
        length = intervals[i - 1].length;
        if (isnan(intervals[i].time))
            intervals[i] = (task_interval){intervals[i - 1].time + length, length};
    }
}

static void fill_gap(const medea_idle_tasks *tasks, series_gap gap, const char *host,
                     medea_log *log)
{
    char metric[MEDEA_SYSSTAT_NAME_SIZE];
    const char *key = tasks->keys.strings[gap.series], *blank = strchrnul(key, ' ');
    snprintf(metric, sizeof metric, "%.*s", (int)(blank - key), key);
    for (size_t i = gap.from; i < gap.to; i++)
        if (!isnan(tasks->intervals[i].time))
            medea_log_sample(log,
                             &(medea_log_row){tasks->intervals[i].time, tasks->intervals[i].length,
                                              host, blank + 1, metric, gap.value,
                                              tasks->series[gap.series].unit});
}

static void fill_gaps(const medea_idle_tasks *tasks, const char *host, medea_log *log)
{
    const size_t most = MEDEA_MAX((size_t)MOST_ADDED, MOST_ADDED_FOR_EACH * tasks->sample_count);
    size_t between = 0;
    for (size_t i = 0; i < tasks->gap_count; i++)
        between += tasks->gaps[i].to - tasks->gaps[i].from;
    for (size_t i = 0; between <= most && i < tasks->gap_count; i++)
        fill_gap(tasks, tasks->gaps[i], host, log);
    if (tasks->keys.count * tasks->interval_count > tasks->sample_count + most) {
        medea_run_repair(log->run, "idle_tasks", 1,
                         "there are too many tasks to give each a sample in every interval, so a "
                         "task's means cover only %s",
                         between <= most ? "the time from its first line to its last"
                                         : "the intervals that list it");
        return;
    }
    for (size_t i = 0; i < tasks->keys.count; i++) {
        const task_series *series = &tasks->series[i];
        if (series->is_level) /* the task may not have been there */
            continue;
        fill_gap(tasks, (series_gap){i, 0, series->first, series->idle_value}, host, log);
        fill_gap(tasks,
                 (series_gap){i, series->last + 1, tasks->interval_count, series->idle_value}, host,
                 log);
    }
}

void medea_idle_tasks_finish(medea_idle_tasks *tasks, const char *host, medea_log *log)
{
    if (log && tasks->sample_count > 0) {
        log->run->pool.failed |= !add_intervals(tasks, tasks->headers);
        time_empty_intervals(tasks->intervals, tasks->interval_count);
        fill_gaps(tasks, host, log);
    }
    free(tasks->intervals);
    free(tasks->series);
    free(tasks->gaps);
    medea_names_release(&tasks->keys);
    *tasks = (medea_idle_tasks){0};
}
