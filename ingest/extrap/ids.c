#include "ingest/extrap/ids.h"
#include <stdlib.h>

/* In the order in which they can be resolved. */
typedef enum { PARAMETER, CALLPATH, METRIC, COORDINATE, MEASUREMENT, PAIR, LIST_COUNT } list_kind;

typedef struct medea_id_entry {
    list_kind list;
    uint32_t id, refers_to[MEASUREMENT];
    const char *name;
    double value;
} entry;

static entry *add_entry(medea_experiment_ids *ids)
{
    if (!medea_reserve(ids->entries, ids->capacity, ids->count + 1)) {
        ids->pool.failed = true;
        return NULL;
    }
    ids->entries[ids->count] = (entry){
        LIST_COUNT, MEDEA_NONE, {MEDEA_NONE, MEDEA_NONE, MEDEA_NONE, MEDEA_NONE}, NULL, NAN};
    return &ids->entries[ids->count++];
}

static entry *current(medea_experiment_ids *ids)
{
    return ids->count ? &ids->entries[ids->count - 1] : add_entry(ids);
}

void medea_experiment_ids_set(medea_experiment_ids *ids, const char *key, medea_field text,
                              double number)
{
    static const char *const references[] = {"parameter_id", "callpath_id", "metric_id",
                                             "coordinate_id"};
    const uint32_t id = number >= 0 && number < MEDEA_NONE ? (uint32_t)number : MEDEA_NONE;
    entry *open = current(ids);
    if (!open)
        return;
    if (strcmp(key, "id") == 0)
        open->id = id;
    else if (strcmp(key, "name") == 0)
        open->name = medea_pool_format(&ids->pool, "%.*s", (int)text.length, text.text);
    else if (strcmp(key, "value") == 0 || strcmp(key, "parameter_value") == 0)
        open->value = number;
    for (size_t i = 0; i < MEDEA_COUNT(references); i++)
        if (strcmp(key, references[i]) == 0)
            open->refers_to[i] = id;
}

const char *medea_experiment_ids_end(medea_experiment_ids *ids, const char *list, bool is_pair)
{
    static const char *const lists[] = {"parameters", "callpaths", "metrics", "coordinates",
                                        "measurements"};
    entry *open = current(ids);
    if (!open)
        return "out of memory";
    for (list_kind kind = 0; kind < MEDEA_COUNT(lists); kind++)
        if (strcmp(list, lists[kind]) == 0)
            open->list = is_pair ? PAIR : kind;
    if (open->list < COORDINATE && !open->name)
        return "an entry has no name";
    if (open->list >= MEASUREMENT && isnan(open->value))
        return "a value is missing, or is not a number";
    ids->measurement_count += open->list == MEASUREMENT;
    const uint32_t id = open->id; /* a coordinate's may come before its pairs */
    if ((open = add_entry(ids)) != NULL && is_pair)
        open->id = id;
    return ids->pool.failed ? "out of memory" : NULL;
}

static uint32_t look_up(const medea_map *known, list_kind list, const entry *from)
{
    const uint64_t *found = medea_map_find(known, medea_pair_key(list, from->refers_to[list]));
    return found ? (uint32_t)*found : MEDEA_NONE;
}

/* A coordinate's pairs are the entries before it. */
static uint32_t add_point(const medea_experiment_ids *ids, const entry *coordinate,
                          const medea_map *known, medea_experiment *experiment)
{
    medea_experiment_point point = {0};
    uint32_t given = 0;
    for (const entry *pair = coordinate; pair > ids->entries && (--pair)->list == PAIR;) {
        const uint32_t parameter = look_up(known, PARAMETER, pair);
        if (parameter >= MEDEA_MOST_EXPERIMENT_PARAMETERS)
            return MEDEA_NONE;
        point.coordinates[parameter] = pair->value;
        given |= 1U << parameter;
    }
    return given && (size_t)__builtin_popcount(given) == experiment->parameters.count
               ? medea_experiment_add_point(experiment, &point)
               : MEDEA_NONE;
}

static const char *resolve(const medea_experiment_ids *ids, const entry *at, medea_map *known,
                           medea_experiment *experiment)
{
    medea_names *const names[] = {&experiment->parameters, &experiment->callpaths,
                                  &experiment->metrics};
    if (at->list == MEASUREMENT) {
        const medea_measurement measurement = {look_up(known, COORDINATE, at),
                                               look_up(known, CALLPATH, at),
                                               look_up(known, METRIC, at), 0, at->value};
        if (measurement.point == MEDEA_NONE || measurement.callpath == MEDEA_NONE ||
            measurement.metric == MEDEA_NONE)
            return "a measurement refers to a coordinate, call path or metric that is not defined";
        medea_experiment_add(experiment, measurement);
        return NULL;
    }
    const uint32_t own = at->list == COORDINATE
                             ? add_point(ids, at, known, experiment)
                             : medea_names_add(names[at->list], at->name, strlen(at->name));
    const uint64_t *stored = medea_map_insert(known, medea_pair_key(at->list, at->id), own);
    return !stored             ? "out of memory"
           : own == MEDEA_NONE ? "a coordinate does not give each of \"parameters\" a value"
           : *stored != own    ? "two entries of a list have the same id"
                               : NULL;
}

const char *medea_experiment_ids_resolve(const medea_experiment_ids *ids,
                                         medea_experiment *experiment)
{
    medea_map known = {0};
    const char *problem = NULL;
    for (list_kind list = 0; list <= MEASUREMENT; list++)
        for (size_t i = 0; !problem && i < ids->count; i++)
            if (ids->entries[i].list == list)
                problem = resolve(ids, &ids->entries[i], &known, experiment);
    medea_map_release(&known);
    return problem;
}

void medea_experiment_ids_release(medea_experiment_ids *ids)
{
    free(ids->entries);
    medea_pool_release(&ids->pool);
}
