/* The virtual table `counter_readings`: a row per value of a counter in a trace, as recorded. */
#include "trace/sql/columns.h"
#include <stdlib.h>

enum { TIME, METRIC, VALUE };

static void close_readings(void *state)
{
    medea_walk_close(state, NULL);
    free(state);
}

static medea_status open_readings(const medea_scan *scan, void **state, medea_error *err)
{
    medea_walk *walk = *state = malloc(sizeof *walk);
    if (!walk)
        return medea_fail_memory(err);
    medea_walk_open(walk, scan->store, scan->run, scan->location);
    return MEDEA_OK;
}

static medea_status next_reading(void *state, bool *found, medea_error *err)
{
    const medea_event *event;
    while ((event = medea_walk_next(state)) && event->kind != MEDEA_EVENT_COUNTER)
        continue;
    *found = event != NULL;
    return event ? MEDEA_OK : medea_walk_close(state, err);
}

static medea_value reading_value(const void *state, size_t column)
{
    const medea_walk *walk = state;
    const medea_event *event = walk->current;
    if (column == METRIC)
        return medea_string(walk->run->metrics[event->metric].name);
    return medea_real(column == TIME ? (double)event->time_ns / 1e9 : event->value);
}

const medea_location_table medea_reading_table = {.name = "counter_readings",
                                                  .columns = "time:instant metric:text value:real",
                                                  .open = open_readings,
                                                  .next = next_reading,
                                                  .value = reading_value,
                                                  .close = close_readings};
