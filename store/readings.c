/* The virtual table `counter_readings`: a row per value of a counter in a trace, as recorded. */
#include "store/events.h"
#include "store/internal.h"
#include "store/location_table.h"
#include <stdlib.h>

enum { TIME, METRIC, VALUE };

typedef struct {
    const medea_run *run;
    medea_events *cursor;
    const medea_event *next, *end;
} reading_scan;

static void close_readings(void *state)
{
    reading_scan *self = state;
    medea_events_close(self->cursor);
    free(self);
}

static medea_status open_readings(const medea_scan *scan, void **state, medea_error *err)
{
    reading_scan *self = *state = malloc(sizeof *self);
    if (!self)
        return medea_fail_memory(err);
    *self = (reading_scan){.run = scan->run};
    return medea_events_open(scan->store, scan->run, scan->location, &self->cursor, err);
}

static medea_status next_reading(void *state, bool *found, medea_error *err)
{
    reading_scan *self = state;
    for (*found = false; !*found; *found = self->next++->kind == MEDEA_EVENT_COUNTER) {
        if (self->next < self->end)
            continue;
        size_t count = 0;
        const medea_status status = medea_events_next(self->cursor, &self->next, &count, err);
        if (status != MEDEA_OK || count == 0)
            return status;
        self->end = self->next + count;
    }
    return MEDEA_OK;
}

static medea_value reading_value(const void *state, size_t column)
{
    const reading_scan *self = state;
    const medea_event *event = self->next - 1;
    if (column == METRIC)
        return medea_string(self->run->metrics[event->metric].name);
    return medea_real(column == TIME ? (double)event->time_ns / 1e9 : event->value);
}

medea_status medea_readings_register(medea_store *store, medea_error *err)
{
    static const medea_location_table readings = {.name = "counter_readings",
                                                  .columns = "time:instant metric:text value:real",
                                                  .open = open_readings,
                                                  .next = next_reading,
                                                  .value = reading_value,
                                                  .close = close_readings};
    return medea_location_table_register(store, &readings, err);
}
