#include "trace_totals.h"
#include "base/text.h"

enum { MOST_DEPTH = 512 };

static memory_events events_of(const memory_run *kept, size_t location)
{
    return location < kept->events_count ? kept->events[location] : (memory_events){0};
}

static void add_totals(memory_events events, uint32_t wanted, region_totals *totals)
{
    struct {
        const medea_event *enter;
        int64_t children_ns;
    } stack[MOST_DEPTH];
    size_t depth = 0;
    for (const medea_event *event = events.items; event != events.items + events.count; event++) {
        if (event->kind == MEDEA_EVENT_ENTER) {
            if (depth == MOST_DEPTH)
                fail_now("visits nest too deeply");
            stack[depth].enter = event;
            stack[depth++].children_ns = 0;
        } else if (event->kind == MEDEA_EVENT_LEAVE && depth > 0) {
            const int64_t duration_ns = event->time_ns - stack[--depth].enter->time_ns;
            if (depth > 0)
                stack[depth - 1].children_ns += duration_ns;
            if (wanted == MEDEA_NONE || stack[depth].enter->region == wanted) {
                totals->visits += 1 + event->extra_visits;
                totals->inclusive_ns += duration_ns;
                totals->exclusive_ns += duration_ns - stack[depth].children_ns;
            }
        }
    }
}

region_totals totals_of(const memory_run *kept, const char *region)
{
    const uint32_t wanted =
        region ? (uint32_t)(region_named(kept, region) - kept->run->regions) : MEDEA_NONE;
    region_totals totals = {0};
    for (size_t i = 0; i < kept->events_count; i++)
        if (kept->events[i].count > 0)
            add_totals(kept->events[i], wanted, &totals);
    return totals;
}

static uint64_t sum_events(const memory_run *kept, medea_event_kind kind, bool bytes)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < kept->events_count; i++)
        for (size_t k = 0; k < kept->events[i].count; k++)
            if (kept->events[i].items[k].kind == kind)
                sum += bytes ? kept->events[i].items[k].bytes : 1;
    return sum;
}

size_t event_count(const memory_run *kept, medea_event_kind kind)
{
    return sum_events(kept, kind, false);
}

uint64_t event_bytes(const memory_run *kept, medea_event_kind kind)
{
    return sum_events(kept, kind, true);
}

const medea_event *event_at(const memory_run *kept, size_t location, medea_event_kind kind,
                            size_t index)
{
    const memory_events events = events_of(kept, location);
    for (size_t i = 0, seen = 0; i < events.count; i++)
        if (events.items[i].kind == kind && seen++ == index)
            return &events.items[i];
    fail_now("location %zu has no event %zu of kind %d", location, index, (int)kind);
}

const char *visits_text(const memory_run *kept, size_t location, int64_t unit_ns)
{
    const memory_events events = events_of(kept, location);
    medea_text text = {0};
    for (size_t i = 0; i < events.count; i++) {
        const medea_event *event = &events.items[i];
        const char *gap = text.length ? " " : "";
        const long long time = event->time_ns / unit_ns;
        if (event->kind == MEDEA_EVENT_ENTER)
            medea_text_format(&text, "%s%s@%lld", gap, kept->run->regions[event->region].name,
                              time);
        else if (event->kind == MEDEA_EVENT_LEAVE)
            medea_text_format(&text, "%s/%lld", gap, time);
    }
    const char *result = test_format("%s", medea_text_string(&text));
    medea_text_release(&text);
    return result;
}

size_t location_named(const memory_run *kept, const char *name)
{
    for (size_t i = 0; i < kept->run->location_count; i++)
        if (strcmp(kept->run->locations[i].name, name) == 0)
            return i;
    fail_now("there is no location '%s'", name);
}

const medea_region *region_named(const memory_run *kept, const char *name)
{
    const uint32_t region = medea_run_find_region(kept->run, name, strlen(name));
    if (region == MEDEA_NONE)
        fail_now("there is no region '%s'", name);
    return &kept->run->regions[region];
}

void assert_well_formed(const memory_run *kept)
{
    for (size_t location = 0; location < kept->events_count; location++) {
        const memory_events events = kept->events[location];
        uint32_t stack[MOST_DEPTH];
        size_t depth = 0;
        for (size_t i = 0; i < events.count; i++) {
            const medea_event *event = &events.items[i];
            if (i > 0 && event->time_ns < event[-1].time_ns)
                fail_now("location %zu: time goes back at event %zu", location, i);
            if (event->kind == MEDEA_EVENT_ENTER && depth < MOST_DEPTH)
                stack[depth++] = event->region;
            if (event->kind == MEDEA_EVENT_LEAVE &&
                (depth == 0 || (stack[--depth] != event->region && event->region != MEDEA_NONE)))
                fail_now("location %zu: event %zu leaves what is not open", location, i);
        }
        if (depth > 0)
            fail_now("location %zu: %zu visits are never left", location, depth);
    }
}
