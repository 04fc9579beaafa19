#include "trace/regions/regions.h"
#include "base/device_roles.h"
#include "base/draft.h"
#include "base/embedded.h"
#include "base/text.h"
#include "trace/regions/glob.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_RULES_MIB = 1 };

typedef struct {
    medea_activity activity;
    const char *paradigm, *role, *name; /* globs; NULL matches all */
} rule;

typedef struct {
    rule *items;
    size_t count, capacity;
    medea_pool pool;
} rule_list;

static const char *const names[MEDEA_ACTIVITY_COUNT] = {
    "computation",     "send", "receive",   "collective", "exchange",
    "synchronization", "io",   "management"};

const char *medea_activity_name(medea_activity activity)
{
    return names[activity];
}

static medea_activity activity_named(const char *word)
{
    if (strcasecmp(word, "communication") == 0)
        return MEDEA_EXCHANGE;
    if (strcasecmp(word, "synchronisation") == 0)
        return MEDEA_SYNCHRONIZATION;
    medea_activity activity = 0;
    while (activity < MEDEA_ACTIVITY_COUNT && strcasecmp(word, names[activity]) != 0)
        activity++;
    return activity;
}

static char *take_word(char **line)
{
    char *word = *line, *end = word + strcspn(word, " \t");
    *line = end + strspn(end, " \t");
    *end = '\0';
    return word;
}

static medea_status parse_rule(char *line, rule *out, medea_error *err)
{
    const char *word = take_word(&line);
    *out = (rule){.activity = activity_named(word)};
    if (out->activity == MEDEA_ACTIVITY_COUNT)
        return medea_fail(
            err, MEDEA_ERR_DATA,
            "'%.60s' is no activity; a rule starts with computation, send, receive, "
            "collective, exchange (or communication), synchronization, io or management",
            word);
    if (!*line)
        return medea_fail(err, MEDEA_ERR_DATA, "the rule names no region, as in '%s xfer_*'", word);
    while (*line && !out->name) {
        if (medea_starts_with(line, "paradigm="))
            out->paradigm = strchr(take_word(&line), '=') + 1;
        else if (medea_starts_with(line, "role="))
            out->role = strchr(take_word(&line), '=') + 1;
        else
            out->name = line;
    }
    return MEDEA_OK;
}

static medea_status parse_rules(rule_list *rules, const char *text, const char *path,
                                medea_error *err)
{
    char *rest = medea_pool_copy(&rules->pool, text, strlen(text) + 1, 1);
    for (size_t number = 1; rest; number++) {
        char *line = strsep(&rest, "\n");
        line += strspn(line, " \t");
        for (size_t length = strlen(line); length > 0 && strchr(" \t\r", line[length - 1]);)
            line[--length] = '\0';
        if (!*line || *line == '#')
            continue;
        if (!medea_reserve(rules->items, rules->capacity, rules->count + 1))
            return medea_fail_memory(err);
        const medea_status status = parse_rule(line, &rules->items[rules->count++], err);
        if (status != MEDEA_OK) {
            medea_error_prefix(err, "%s: line %zu", path, number);
            return status;
        }
    }
    return rules->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
}

static medea_status read_rules(rule_list *rules, const char *path, medea_error *err)
{
    medea_text text = {0};
    const medea_status status = medea_file_text(path, LARGEST_RULES_MIB, &text, err);
    char *kept =
        status == MEDEA_OK ? medea_pool_copy(&rules->pool, text.data, text.length + 1, 1) : NULL;
    medea_text_release(&text);
    if (status != MEDEA_OK) {
        medea_error_prefix(err, "%s", path);
        return status;
    }
    return kept ? parse_rules(rules, kept, path, err) : medea_fail_memory(err);
}

static bool matches(const char *glob, const char *text)
{
    return !glob || medea_glob_matches(glob, text);
}

static medea_activity apply(const rule_list *rules, const medea_region *region)
{
    const char *name = region->name + (strncasecmp(region->name, "PMPI_", 5) == 0);
    for (const rule *item = rules->items; item < rules->items + rules->count; item++)
        if (matches(item->paradigm, region->paradigm) && matches(item->role, region->role) &&
            (matches(item->name, name) || strcmp(item->name, region->name) == 0))
            return item->activity;
    return MEDEA_ACTIVITY_COUNT;
}

/* These only give something up or pass something on. */
static const char never_blocking[] =
    "*@(unset_|unlock|_signal|_broadcast|_post|trylock|trywait|_init|_destroy|_end|atomic|flush)*";

/* MPI's standard says which of its calls block. Elsewhere all that meets others may. */
static bool can_block(const medea_region *region, const medea_role *role)
{
    const bool meets =
        medea_is_communication(role->activity) || role->activity == MEDEA_SYNCHRONIZATION;
    if (role->can_block || role->polls || !meets)
        return role->can_block;
    if (role->mpi)
        return !role->transfers && !strcasestr(region->name, "MPI_");
    return !matches(never_blocking, region->name) && !matches("@(atomic|flush)", region->role);
}

static medea_device_role device_role(const medea_region *region)
{
    static const struct {
        const char *word;
        medea_device_role role;
    } roles[] = {{MEDEA_ROLE_KERNEL, MEDEA_DEVICE_KERNEL},
                 {MEDEA_ROLE_COLLECTIVE_KERNEL, MEDEA_DEVICE_KERNEL},
                 {MEDEA_ROLE_COPY, MEDEA_DEVICE_COPY},
                 {MEDEA_ROLE_FILL, MEDEA_DEVICE_COPY},
                 {MEDEA_ROLE_LAUNCH, MEDEA_DEVICE_LAUNCH},
                 {MEDEA_ROLE_COPY_LAUNCH, MEDEA_DEVICE_COPY_LAUNCH},
                 {MEDEA_ROLE_BLOCKING_COPY, MEDEA_DEVICE_BLOCKING_COPY},
                 {MEDEA_ROLE_EVENT_RECORD, MEDEA_DEVICE_EVENT_RECORD},
                 {MEDEA_ROLE_STREAM_WAIT, MEDEA_DEVICE_STREAM_WAIT},
                 {MEDEA_ROLE_DEVICE_SYNC, MEDEA_DEVICE_SYNC},
                 {MEDEA_ROLE_STREAM_SYNC, MEDEA_DEVICE_STREAM_SYNC}};
    if (!matches("@(cuda|hip|opencl|openacc|openmp_target)", region->paradigm))
        return MEDEA_DEVICE_NONE;
    for (size_t i = 0; i < MEDEA_COUNT(roles); i++)
        if (strcmp(region->role, roles[i].word) == 0)
            return roles[i].role;
    return matches("@(wrapper|?(de)allocate|artificial)", region->role) ? MEDEA_DEVICE_OTHER_CALL
                                                                        : MEDEA_DEVICE_NONE;
}

/* Where the trace has the kernels, a host's range such as nccl:all_reduce only launches them. */
static void keep_collectives_on_devices(const medea_run *run, medea_role *roles)
{
    bool has_kernels = false;
    for (size_t i = 0; i < run->region_count; i++)
        has_kernels |= roles[i].device == MEDEA_DEVICE_KERNEL;
    for (size_t i = 0; has_kernels && i < run->region_count; i++)
        if (roles[i].device == MEDEA_DEVICE_NONE && roles[i].activity != MEDEA_ACTIVITY_COUNT &&
            matches("*[nr]ccl*", run->regions[i].name))
            roles[i].activity = MEDEA_MANAGEMENT;
}

/* Score-P puts a whole run inside a region of its own, which bears the program's name. */
static void find_program(const medea_run *run, medea_role *roles)
{
    for (size_t i = 0; i < run->callpath_count; i++) {
        const uint32_t parent = run->callpaths[i].parent;
        if (parent == MEDEA_NONE || run->callpaths[parent].parent != MEDEA_NONE)
            continue;
        const uint32_t root = run->callpaths[parent].region;
        if (roles[root].monitor && strcmp(run->regions[root].role, "artificial") == 0)
            roles[root] = (medea_role){.activity = MEDEA_COMPUTATION};
    }
}

static void assign(const medea_run *run, const rule_list *rules, medea_regions *out)
{
    for (size_t i = 0; i < run->region_count; i++) {
        const medea_device_role device = device_role(&run->regions[i]);
        out->roles[i] = device == MEDEA_DEVICE_NONE ? medea_region_role(&run->regions[i])
                                                    : (medea_role){.device = (uint8_t)device};
        out->roles[i].activity = apply(rules, &run->regions[i]);
    }
    keep_collectives_on_devices(run, out->roles);
    find_program(run, out->roles);
    for (size_t i = 0; i < run->callpath_count; i++) {
        const medea_callpath *path = &run->callpaths[i];
        const medea_role *role = &out->roles[path->region];
        const bool inherits = path->parent != MEDEA_NONE && role->sampled;
        out->of_callpath[i] = role->activity != MEDEA_ACTIVITY_COUNT ? role->activity
                              : inherits ? out->of_callpath[path->parent]
                                         : MEDEA_COMPUTATION;
    }
    for (size_t i = 0; i < run->region_count; i++) {
        if (out->roles[i].activity == MEDEA_ACTIVITY_COUNT)
            out->roles[i].activity = MEDEA_COMPUTATION;
        out->roles[i].can_block = can_block(&run->regions[i], &out->roles[i]);
    }
}

medea_status medea_regions_classify(const medea_run *run, const char *rules, medea_regions *out,
                                    medea_error *err)
{
    static const char *const built_in[] = {"trace/regions/devices.rules",
                                           "trace/regions/activities.rules"};
    rule_list list = {0};
    medea_regions assigned = {0};
    assigned.roles = medea_pool_take(&assigned.pool, run->region_count, sizeof *assigned.roles);
    assigned.of_callpath =
        medea_pool_take(&assigned.pool, run->callpath_count, sizeof(medea_activity));
    medea_status status = assigned.pool.failed ? medea_fail_memory(err) : MEDEA_OK;
    if (status == MEDEA_OK && rules)
        status = read_rules(&list, rules, err);
    for (size_t i = 0; status == MEDEA_OK && i < MEDEA_COUNT(built_in); i++)
        status = parse_rules(&list, medea_embedded(built_in[i]), built_in[i], err);
    if (status == MEDEA_OK) {
        assign(run, &list, &assigned);
        *out = assigned;
    } else {
        medea_regions_release(&assigned);
    }
    free(list.items);
    medea_pool_release(&list.pool);
    return status;
}

void medea_regions_release(medea_regions *regions)
{
    medea_pool_release(&regions->pool);
    *regions = (medea_regions){0};
}
