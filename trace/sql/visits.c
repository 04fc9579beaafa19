/* The virtual table `visits`: a row per enter and leave, in the order of the leaves. */
#include "trace/sql/columns.h"
#include <stdlib.h>
#include <string.h>

enum { REGION, CALLPATH, CALLPATH_ID, DEPTH, ENTER, LEAVE, DURATION, EXCLUSIVE, CALLS };

typedef struct {
    const medea_scan *scan;
    uint32_t wanted_region; /* MEDEA_NONE for any */
    medea_walk walk;        /* at the leave of the row's visit */
    int64_t *callees_ns;    /* by depth: the time in the visits that the open one has made */
    size_t capacity;
} visit_scan;

static void close_visits(void *state)
{
    visit_scan *self = state;
    medea_walk_close(&self->walk, NULL);
    free(self->callees_ns);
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
    medea_walk_open(&self->walk, scan->store, scan->run, scan->location);
    return MEDEA_OK;
}

static medea_status next_visit(void *state, bool *found, medea_error *err)
{
    visit_scan *self = state;
    medea_walk *walk = &self->walk;
    *found = false;
    for (const medea_event *event; !*found && (event = medea_walk_next(walk));) {
        if (event->kind == MEDEA_EVENT_ENTER) {
            if (!medea_reserve(self->callees_ns, self->capacity, walk->depth + 1))
                return medea_fail_memory(err);
            self->callees_ns[walk->depth] = 0;
        } else if (event->kind == MEDEA_EVENT_LEAVE) {
            if (walk->depth > 1)
                self->callees_ns[walk->depth - 2] +=
                    event->time_ns - walk->stack[walk->depth - 1].enter_ns;
            *found = self->wanted_region == MEDEA_NONE || self->wanted_region == event->region;
        }
    }
    return *found ? MEDEA_OK : medea_walk_close(walk, err);
}

static medea_value seconds(int64_t ns)
{
    return medea_real((double)ns / 1e9);
}

static medea_value visit_value(const void *state, size_t column)
{
    const visit_scan *self = state;
    const medea_event *leave = self->walk.current;
    const size_t depth = self->walk.depth - 1;
    const medea_open_visit *visit = &self->walk.stack[depth];
    switch (column) {
    case REGION:
        return medea_string(self->scan->run->regions[leave->region].name);
    case CALLPATH:
        return medea_string(self->scan->callpath_texts[leave->callpath]);
    case CALLPATH_ID:
        return medea_integer(leave->callpath);
    case DEPTH:
        return medea_integer(depth);
    case ENTER:
        return seconds(visit->enter_ns);
    case LEAVE:
        return seconds(leave->time_ns);
    case DURATION:
        return seconds(leave->time_ns - visit->enter_ns);
    case EXCLUSIVE:
        return seconds(leave->time_ns - visit->enter_ns - self->callees_ns[depth]);
    default:
        if (leave->extra_visits < 0 &&
            medea_region_role(&self->scan->run->regions[leave->region]).sampled)
            return medea_null();
        return medea_integer((uint64_t)leave->extra_visits + 1);
    }
}

const medea_location_table medea_visit_table = {
    .name = "visits",
    .columns = "region:text callpath:text callpath_id:id depth:id enter:instant leave:instant "
               "duration:seconds exclusive:seconds calls:int",
    .filters = "region",
    .open = open_visits,
    .next = next_visit,
    .value = visit_value,
    .close = close_visits};
