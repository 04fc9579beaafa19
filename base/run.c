#include "base/run.h"
#include "base/number.h"
#include "base/ranks.h"
#include "base/text.h"
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct medea_run_index {
    size_t location_capacity, region_capacity, site_capacity, callpath_capacity,
        communicator_capacity, metric_capacity, repair_capacity;
    medea_names region_names, metric_names, site_keys;
    medea_map calls;     /* (region, site) to a dense number */
    medea_map callpaths; /* (parent, that number) to the call path */
};

medea_run *medea_run_create(void)
{
    medea_run *run = calloc(1, sizeof *run);
    if (!run)
        return NULL;
    run->index = calloc(1, sizeof *run->index);
    if (!run->index || medea_run_add_site(run, &(medea_site){0}) == MEDEA_NONE) {
        medea_run_destroy(run);
        return NULL;
    }
    return run;
}

void medea_run_destroy(medea_run *run)
{
    if (!run)
        return;
    if (run->index) {
        medea_names_release(&run->index->region_names);
        medea_names_release(&run->index->metric_names);
        medea_names_release(&run->index->site_keys);
        medea_map_release(&run->index->calls);
        medea_map_release(&run->index->callpaths);
    }
    void *owned[] = {run->index,         run->locations, run->regions,
                     run->sites,         run->callpaths, run->communicators,
                     run->metrics,       run->repairs,   run->parameters.items,
                     run->metadata.items};
    for (size_t i = 0; i < MEDEA_COUNT(owned); i++)
        free(owned[i]);
    medea_pool_release(&run->pool);
    free(run);
}

static uint32_t no_memory(medea_run *run)
{
    run->pool.failed = true;
    return MEDEA_NONE;
}

static const char *word(medea_run *run, const char *text)
{
    return text && *text ? medea_pool_text(&run->pool, text) : "";
}

uint32_t medea_run_add_location(medea_run *run, const medea_location *location)
{
    if (!medea_reserve(run->locations, run->index->location_capacity, run->location_count + 1))
        return no_memory(run);
    medea_location *added = &run->locations[run->location_count];
    *added = *location;
    added->name = word(run, location->name);
    added->host = medea_pool_text(&run->pool, location->host);
    run->process_count = MEDEA_MAX(run->process_count, (size_t)location->process + 1);
    return (uint32_t)run->location_count++;
}

uint32_t medea_run_add_region(medea_run *run, const medea_region *region)
{
    medea_names *names = &run->index->region_names;
    if (!medea_reserve(run->regions, run->index->region_capacity, run->region_count + 1))
        return no_memory(run);
    const uint32_t id = medea_names_add(names, region->name, strlen(region->name));
    if (id == run->region_count)
        run->regions[run->region_count++] =
            (medea_region){names->strings[id], word(run, region->paradigm), word(run, region->role),
                           medea_pool_text(&run->pool, region->file), region->line};
    return id == MEDEA_NONE ? no_memory(run) : id;
}

uint32_t medea_run_add_site(medea_run *run, const medea_site *site)
{
    medea_text key = {0};
    medea_text_format(&key, "%u\n%s\n%s", site->line, site->function ? site->function : "",
                      site->file ? site->file : "");
    uint32_t id = MEDEA_NONE;
    if (!key.failed && medea_reserve(run->sites, run->index->site_capacity, run->site_count + 1))
        id = medea_names_add(&run->index->site_keys, key.data, key.length);
    medea_text_release(&key);
    if (id == run->site_count)
        run->sites[run->site_count++] =
            (medea_site){medea_pool_text(&run->pool, site->function),
                         medea_pool_text(&run->pool, site->file), site->line};
    return id == MEDEA_NONE ? no_memory(run) : id;
}

uint32_t medea_run_add_callpath(medea_run *run, medea_callpath callpath)
{
    struct medea_run_index *index = run->index;
    if (!medea_reserve(run->callpaths, index->callpath_capacity, run->callpath_count + 1))
        return no_memory(run);
    const uint64_t *call = medea_map_insert(
        &index->calls, medea_pair_key(callpath.region, callpath.site), index->calls.count);
    if (!call)
        return no_memory(run);
    const uint64_t *id = medea_map_insert(
        &index->callpaths, medea_pair_key(callpath.parent, (uint32_t)*call), run->callpath_count);
    if (!id)
        return no_memory(run);
    if (*id == run->callpath_count)
        run->callpaths[run->callpath_count++] = callpath;
    return (uint32_t)*id;
}

uint32_t medea_run_add_communicator(medea_run *run, const medea_communicator *communicator)
{
    if (!medea_reserve(run->communicators, run->index->communicator_capacity,
                       run->communicator_count + 1))
        return no_memory(run);
    medea_communicator added = *communicator;
    added.name = word(run, added.name);
    added.members =
        medea_pool_copy(&run->pool, added.members, added.member_count, sizeof(uint32_t));
    if (run->pool.failed)
        return MEDEA_NONE;
    run->communicators[run->communicator_count] = added;
    return (uint32_t)run->communicator_count++;
}

uint32_t medea_run_add_metric(medea_run *run, const medea_metric *metric)
{
    medea_names *names = &run->index->metric_names;
    if (!medea_reserve(run->metrics, run->index->metric_capacity, run->metric_count + 1))
        return no_memory(run);
    const uint32_t id = medea_names_add(names, metric->name, strlen(metric->name));
    if (id == run->metric_count)
        run->metrics[run->metric_count++] =
            (medea_metric){names->strings[id], word(run, metric->unit), metric->kind};
    return id == MEDEA_NONE ? no_memory(run) : id;
}

uint32_t medea_run_find_region(const medea_run *run, const char *name, size_t length)
{
    return medea_names_find(&run->index->region_names, name, length);
}

uint32_t medea_run_find_metric(const medea_run *run, const char *name)
{
    return medea_names_find(&run->index->metric_names, name, strlen(name));
}

uint32_t medea_run_find_callpath(const medea_run *run, medea_callpath callpath)
{
    const uint64_t *found =
        medea_map_find(&run->index->calls, medea_pair_key(callpath.region, callpath.site));
    if (found)
        found = medea_map_find(&run->index->callpaths,
                               medea_pair_key(callpath.parent, (uint32_t)*found));
    return found ? (uint32_t)*found : MEDEA_NONE;
}

static medea_fact *find_fact(const medea_facts *facts, const char *name)
{
    for (size_t i = 0; i < facts->count; i++)
        if (strcmp(facts->items[i].name, name) == 0)
            return &facts->items[i];
    return NULL;
}

const char *medea_facts_find(const medea_facts *facts, const char *name)
{
    const medea_fact *fact = find_fact(facts, name);
    return fact ? fact->value : NULL;
}

void medea_run_set(medea_run *run, medea_facts *facts, const char *name, const char *value)
{
    medea_fact *known = find_fact(facts, name);
    if (known)
        known->value = word(run, value);
    else if (medea_reserve(facts->items, facts->capacity, facts->count + 1))
        facts->items[facts->count++] = (medea_fact){word(run, name), word(run, value)};
    else
        no_memory(run);
}

double medea_facts_number(const medea_facts *facts, const char *name)
{
    const char *text = medea_facts_find(facts, name);
    double number = NAN;
    if (text)
        medea_parse_real(text, strlen(text), &number);
    return number;
}

uint64_t medea_run_repaired(const medea_run *run, const char *kind)
{
    for (size_t i = 0; i < run->repair_count; i++)
        if (strcmp(run->repairs[i].kind, kind) == 0)
            return run->repairs[i].count;
    return 0;
}

void medea_run_repair(medea_run *run, const char *kind, uint64_t count, const char *format, ...)
{
    for (size_t i = 0; i < run->repair_count; i++) {
        if (strcmp(run->repairs[i].kind, kind) == 0) {
            run->repairs[i].count += count;
            return;
        }
    }
    medea_error message;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.message, sizeof message.message, format, arguments);
    va_end(arguments);
    if (medea_reserve(run->repairs, run->index->repair_capacity, run->repair_count + 1))
        run->repairs[run->repair_count++] =
            (medea_repair){word(run, kind), word(run, message.message), count};
    else
        no_memory(run);
}

/* Neighbours stay together, since they exchange most of the messages. */
bool medea_run_divide(medea_run *run, const uint64_t *weights, medea_pool *pool)
{
    uint32_t *keepers = medea_pool_take(pool, run->process_count, sizeof *keepers);
    double *loads = medea_pool_take(pool, run->process_count, sizeof *loads);
    if (!keepers || !loads)
        return false;
    double total = 1, before = 0;
    for (size_t i = 0; i < run->location_count; i++) {
        loads[run->locations[i].process] += (double)weights[i] + 1;
        total += (double)weights[i] + 1;
    }
    for (size_t process = 0; process < run->process_count; before += loads[process++]) {
        const double place = (before + loads[process] / 2) / total * medea_rank_count();
        keepers[process] = MEDEA_MIN((uint32_t)place, medea_rank_count() - 1);
    }
    run->keepers = keepers;
    run->own_rank = medea_rank();
    return true;
}

uint64_t medea_run_event_count(const medea_run *run)
{
    uint64_t count = 0;
    for (size_t i = 0; i < run->location_count; i++)
        count += run->locations[i].event_count;
    return count;
}
