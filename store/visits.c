/* The virtual table `visits`: a row per enter and leave, in the order of the leaves. */
#include "store/events.h"
#include "store/internal.h"
#include "store/location_table.h"
#include <stdlib.h>
#include <string.h>

enum { REGION, CALLPATH, CALLPATH_ID, DEPTH, ENTER, LEAVE, DURATION, EXCLUSIVE, CALLS };

typedef struct {
    int64_t enter_ns, callees_ns;
} open_visit;

typedef struct {
    const medea_scan *scan;
    uint32_t wanted_region; /* MEDEA_NONE for any */
    medea_events *cursor;
    const medea_event *next, *end;
    open_visit *stack; /* the row's visit is the one just above `depth` */
    size_t depth, capacity;
} visit_scan;

static void close_visits(void *state)
{
    visit_scan *self = state;
    medea_events_close(self->cursor);
    free(self->stack);
    free(self);
}

static medea_status open_visits(const medea_scan *scan, void **state, medea_error *err)
{
    const medea_value name = scan->wanted[REGION];
    uint32_t region = MEDEA_NONE;
    if (name.type == MEDEA_TEXT &&
        (region = medea_run_find_region(scan->run, name.text, strlen(name.text))) == MEDEA_NONE)
        return MEDEA_OK;
    visit_scan *self = *state = malloc(sizeof *self);
    if (!self)
        return medea_fail_memory(err);
    *self = (visit_scan){.scan = scan, .wanted_region = region};
    return medea_events_open(scan->store, scan->run, scan->location, &self->cursor, err);
}

static medea_status next_visit(void *state, bool *found, medea_error *err)
{
    visit_scan *self = state;
    for (*found = false; !*found;) {
        if (self->next == self->end) {
            size_t count = 0;
            const medea_status status = medea_events_next(self->cursor, &self->next, &count, err);
            if (status != MEDEA_OK || count == 0)
                return status;
            self->end = self->next + count;
        }
        const medea_event *event = self->next++;
        if (event->kind == MEDEA_EVENT_ENTER) {
            if (!medea_reserve(self->stack, self->capacity, self->depth + 1))
                return medea_fail_memory(err);
            self->stack[self->depth++] = (open_visit){event->time_ns, 0};
        } else if (event->kind == MEDEA_EVENT_LEAVE) {
            if (--self->depth > 0)
                self->stack[self->depth - 1].callees_ns +=
                    event->time_ns - self->stack[self->depth].enter_ns;
            *found = self->wanted_region == MEDEA_NONE || self->wanted_region == event->region;
        }
    }
    return MEDEA_OK;
}

static medea_value seconds(int64_t ns)
{
    return medea_real((double)ns / 1e9);
}

static medea_value visit_value(const void *state, size_t column)
{
    const visit_scan *self = state;
    const medea_event *leave = self->next - 1;
    const open_visit *visit = &self->stack[self->depth];
    switch (column) {
    case REGION:
        return medea_string(self->scan->run->regions[leave->region].name);
    case CALLPATH:
        return medea_string(self->scan->callpath_texts[leave->callpath]);
    case CALLPATH_ID:
        return medea_integer(leave->callpath);
    case DEPTH:
        return medea_integer(self->depth);
    case ENTER:
        return seconds(visit->enter_ns);
    case LEAVE:
        return seconds(leave->time_ns);
    case DURATION:
        return seconds(leave->time_ns - visit->enter_ns);
    case EXCLUSIVE:
        return seconds(leave->time_ns - visit->enter_ns - visit->callees_ns);
    default:
        if (leave->extra_visits < 0 &&
            strcmp(self->scan->run->regions[leave->region].paradigm, "sampling") == 0)
            return medea_null();
        return medea_integer((uint64_t)leave->extra_visits + 1);
    }
}

medea_status medea_visits_register(medea_store *store, medea_error *err)
{
    static const medea_location_table visits = {
        .name = "visits",
        .columns = "region:text callpath:text callpath_id:id depth:id enter:instant leave:instant "
                   "duration:seconds exclusive:seconds calls:int",
        .filters = "region",
        .open = open_visits,
        .next = next_visit,
        .value = visit_value,
        .close = close_visits};
    return medea_location_table_register(store, &visits, err);
}
