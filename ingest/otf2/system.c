/* The machine's side of the definitions: processes, locations and communicators. */
#include "ingest/otf2/archive.h"
#include "ingest/trace.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_ANCESTORS = 16 }; /* ends a walk up a tree that is damaged into a cycle */

/* Per paradigm, the list of locations that its groups' members index. */
typedef struct {
    const otf2_definition *lists[UINT8_MAX + 1];
} rank_lists;

typedef struct {
    uint32_t process, place;
    medea_location_kind kind;
    bool holds_rank;
    uint64_t id;
} ordered_location;

static void find_rank_lists(const otf2_archive *archive, rank_lists *ranks)
{
    const otf2_definitions *groups = &archive->defined[OTF2_DEFINES_GROUP];
    for (size_t i = 0; i < groups->count; i++) {
        const otf2_definition *group = &groups->items[i];
        const otf2_definition **list = &ranks->lists[group->group.paradigm];
        if (group->group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS &&
            (!*list || group->group.count > (*list)->group.count))
            *list = group;
    }
}

/* An accelerator's context belongs to the process that made it. */
static otf2_definition *process_of(const otf2_archive *archive, const otf2_definition *location)
{
    otf2_definition *group =
        medea_otf2_find(archive, OTF2_DEFINES_PROCESS, location->location.process);
    if (!group || location->location.type == OTF2_LOCATION_TYPE_CPU_THREAD)
        return group;
    otf2_definition *creator =
        medea_otf2_find(archive, OTF2_DEFINES_PROCESS, group->process.creator);
    return creator ? creator : group;
}

static const char *host_of(const otf2_archive *archive, const otf2_definition *location)
{
    const otf2_definition *process = process_of(archive, location);
    const otf2_definition *nearest =
        process ? medea_otf2_find(archive, OTF2_DEFINES_NODE, process->process.node) : NULL;
    const otf2_definition *node = nearest;
    for (int step = 0; node && step < MOST_ANCESTORS; step++) {
        if (strcmp(medea_otf2_string(archive, node->node.class_name), "node") == 0)
            return medea_otf2_string(archive, node->name);
        node = medea_otf2_find(archive, OTF2_DEFINES_NODE, node->node.parent);
    }
    return nearest ? medea_otf2_string(archive, nearest->name) : NULL;
}

static int compare_locations(const void *left, const void *right)
{
    const ordered_location *a = left, *b = right;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    if (a->holds_rank != b->holds_rank)
        return a->holds_rank ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static medea_location_kind location_kind(OTF2_LocationType type)
{
    if (type == OTF2_LOCATION_TYPE_METRIC)
        return MEDEA_LOCATION_SENSOR;
    return type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM ? MEDEA_LOCATION_DEVICE
                                                         : MEDEA_LOCATION_THREAD;
}

/* MPI's ranks come first, in their order, then other processes in the order of their locations.
 * Returns how many there are. */
static uint32_t number_processes(const otf2_archive *archive, const otf2_definition *world,
                                 ordered_location *order)
{
    const otf2_definitions *locations = &archive->defined[OTF2_DEFINES_LOCATION];
    uint32_t count = 0;
    for (size_t rank = 0; world && rank < world->group.count; rank++) {
        const otf2_definition *location =
            medea_otf2_find(archive, OTF2_DEFINES_LOCATION, world->group.members[rank]);
        if (!location || order[location - locations->items].holds_rank)
            continue;
        otf2_definition *process = process_of(archive, location);
        if (process && process->index == MEDEA_NONE)
            process->index = count;
        order[location - locations->items] =
            (ordered_location){.process = count++, .holds_rank = true};
    }
    for (size_t i = 0; i < locations->count; i++) {
        const otf2_definition *location = &locations->items[i];
        otf2_definition *process = process_of(archive, location);
        if (process && process->index == MEDEA_NONE)
            process->index = count++;
        if (!order[i].holds_rank)
            order[i].process = process ? process->index : count++;
        order[i].place = (uint32_t)i;
        order[i].kind = location_kind(location->location.type);
        order[i].id = location->id;
    }
    return count;
}

/* `process_word` is "rank", "process", or NULL where there is only one process. */
static const char *location_name(medea_pool *pool, const char *process_word,
                                 const medea_location *location, const char *own_name)
{
    const char *process =
        process_word ? medea_pool_format(pool, "%s %u", process_word, location->process) : "";
    const char *gap = process_word ? " " : "";
    if (location->kind != MEDEA_LOCATION_THREAD && *own_name)
        return medea_pool_format(pool, "%s%s%s", process, gap, own_name);
    if (location->kind == MEDEA_LOCATION_THREAD && location->thread == 0 && process_word)
        return process;
    static const char *const kinds[] = {"thread", "stream", "sensor"};
    return medea_pool_format(pool, "%s%s%s %u", process, gap, kinds[location->kind],
                             location->thread);
}

static void translate_locations(otf2_archive *archive, const otf2_definition *world)
{
    const otf2_definitions *list = &archive->defined[OTF2_DEFINES_LOCATION];
    ordered_location *order = medea_pool_take(&archive->pool, list->count, sizeof *order);
    archive->locations = medea_pool_take(&archive->pool, list->count, sizeof(uint32_t));
    if (!order || !archive->locations)
        return;
    const uint32_t process_count = number_processes(archive, world, order);
    const char *process_word = process_count > 1 ? "process" : NULL;
    if (world && world->group.count > 0)
        process_word = "rank";
    qsort(order, list->count, sizeof *order, compare_locations);
    medea_names taken = {0};
    medea_map devices = {0};
    uint32_t thread = 0;
    for (size_t i = 0; i < list->count; i++) {
        otf2_definition *defined = &list->items[order[i].place];
        thread = i > 0 && order[i].process == order[i - 1].process ? thread + 1 : 0;
        medea_location location = {.host = host_of(archive, defined),
                                   .process = order[i].process,
                                   .thread = thread,
                                   .kind = order[i].kind};
        location.name = location_name(&archive->pool, process_word, &location,
                                      medea_otf2_string(archive, defined->name));
        if (location.kind == MEDEA_LOCATION_DEVICE)
            medea_otf2_place_stream(archive, &devices, medea_otf2_string(archive, defined->name),
                                    &location);
        defined->index = medea_trace_add_location(archive->run, &taken, location);
        archive->locations[i] = order[i].place;
    }
    medea_names_release(&taken);
    medea_map_release(&devices);
}

static bool groups_processes(OTF2_Paradigm paradigm)
{
    return paradigm == OTF2_PARADIGM_MPI || paradigm == OTF2_PARADIGM_SHMEM ||
           paradigm == OTF2_PARADIGM_GASPI || paradigm == OTF2_PARADIGM_UPC ||
           paradigm == OTF2_PARADIGM_UNKNOWN || paradigm == OTF2_PARADIGM_NONE;
}

/* Writes the group's processes or locations to `out`. False if one is not defined. */
static bool resolve_group(const otf2_archive *archive, const rank_lists *ranks,
                          const otf2_definition *group, uint32_t *out)
{
    const otf2_definition *list = ranks->lists[group->group.paradigm];
    for (size_t i = 0; i < group->group.count; i++) {
        uint64_t id = group->group.members[i];
        if (group->group.type == OTF2_GROUP_TYPE_COMM_GROUP) {
            if (!list || id >= list->group.count)
                return false;
            id = list->group.members[id];
        }
        const otf2_definition *location = medea_otf2_find(archive, OTF2_DEFINES_LOCATION, id);
        if (!location)
            return false;
        out[i] = groups_processes(group->group.paradigm)
                     ? archive->run->locations[location->index].process
                     : location->index;
    }
    return true;
}

static void use_global_ranks(otf2_archive *archive, const rank_lists *ranks,
                             const otf2_definition *list, otf2_definition *communicator)
{
    uint32_t *members = medea_pool_take(&archive->pool, list->group.count, sizeof *members);
    if (!members || !resolve_group(archive, ranks, list, members))
        return;
    communicator->communicator.global_ranks = members;
    communicator->communicator.global_count = list->group.count;
}

static void add_communicator(otf2_archive *archive, const rank_lists *ranks,
                             otf2_definition *defined)
{
    const uint32_t *ids = defined->communicator.groups;
    const otf2_definition *first = medea_otf2_find(archive, OTF2_DEFINES_GROUP, ids[0]);
    const otf2_definition *second = medea_otf2_find(archive, OTF2_DEFINES_GROUP, ids[1]);
    if (!first)
        return;
    medea_pool scratch = {0};
    const size_t count = (size_t)first->group.count + (second ? second->group.count : 0);
    uint32_t *members = medea_pool_take(&scratch, count, sizeof *members);
    medea_communicator communicator = {medea_otf2_string(archive, defined->name),
                                       groups_processes(first->group.paradigm)
                                           ? MEDEA_COMMUNICATOR_PROCESSES
                                           : MEDEA_COMMUNICATOR_TEAM,
                                       members, count, second ? first->group.count : 0};
    if (first->group.type == OTF2_GROUP_TYPE_COMM_SELF && !second)
        communicator.kind = MEDEA_COMMUNICATOR_SELF;
    if (!*communicator.name)
        communicator.name = medea_pool_format(
            &scratch, "%s %u",
            communicator.kind == MEDEA_COMMUNICATOR_TEAM ? "team" : "communicator",
            (unsigned)defined->id);
    if (members && resolve_group(archive, ranks, first, members) &&
        (!second || resolve_group(archive, ranks, second, members + first->group.count)))
        defined->index = medea_run_add_communicator(archive->run, &communicator);
    if (first->group.has_global_ranks && ranks->lists[first->group.paradigm])
        use_global_ranks(archive, ranks, ranks->lists[first->group.paradigm], defined);
    archive->pool.failed |= scratch.failed;
    medea_pool_release(&scratch);
}

/* MPI orders the collective calls on a window or file apart from those on its communicator. */
static void copy_communicator(otf2_archive *archive, otf2_definition *copy, const char *name,
                              uint64_t *known)
{
    const otf2_definition *parent =
        medea_otf2_find(archive, OTF2_DEFINES_COMMUNICATOR, copy->communicator.parent);
    if (!parent || parent->index == MEDEA_NONE ||
        medea_otf2_find(archive, OTF2_DEFINES_GROUP, parent->communicator.groups[0])
                ->group.paradigm != OTF2_PARADIGM_MPI)
        return;
    if (*known == MEDEA_NONE) {
        medea_communicator communicator = archive->run->communicators[parent->index];
        communicator.name = name;
        *known = medea_run_add_communicator(archive->run, &communicator);
    }
    copy->index = (uint32_t)*known;
    copy->communicator = parent->communicator;
}

static void translate_windows(otf2_archive *archive)
{
    const otf2_definitions *list = &archive->defined[OTF2_DEFINES_WINDOW];
    for (size_t i = 0; i < list->count; i++) {
        uint64_t index = MEDEA_NONE;
        copy_communicator(
            archive, &list->items[i],
            medea_pool_format(&archive->pool, "window %u", (unsigned)list->items[i].id), &index);
    }
}

/* Ranks need not share a handle, so a file is known by its name and its communicator. */
static void translate_files(otf2_archive *archive)
{
    const otf2_definitions *list = &archive->defined[OTF2_DEFINES_FILE_HANDLE];
    medea_map known = {0};
    for (size_t i = 0; i < list->count && !archive->pool.failed; i++) {
        otf2_definition *file = &list->items[i];
        if (!medea_otf2_find(archive, OTF2_DEFINES_PARALLEL_IO, file->communicator.io_paradigm))
            continue;
        uint64_t *index = medea_map_insert(
            &known, medea_pair_key(file->communicator.parent, file->name), MEDEA_NONE);
        if (index)
            copy_communicator(archive, file,
                              medea_pool_format(&archive->pool, "file %s",
                                                medea_otf2_string(archive, file->name)),
                              index);
        archive->pool.failed |= !index;
    }
    medea_map_release(&known);
}

void medea_otf2_translate_system(otf2_archive *archive)
{
    rank_lists ranks = {0};
    find_rank_lists(archive, &ranks);
    const otf2_definition *world = ranks.lists[OTF2_PARADIGM_MPI];
    translate_locations(archive, world ? world : ranks.lists[OTF2_PARADIGM_SHMEM]);
    if (archive->pool.failed || archive->run->pool.failed)
        return;
    const otf2_definitions *list = &archive->defined[OTF2_DEFINES_COMMUNICATOR];
    for (size_t i = 0; i < list->count; i++)
        add_communicator(archive, &ranks, &list->items[i]);
    translate_windows(archive);
    translate_files(archive);
    archive->ranks =
        world ? medea_pool_take(&archive->pool, world->group.count, sizeof(uint32_t)) : NULL;
    if (archive->ranks && resolve_group(archive, &ranks, world, archive->ranks))
        archive->rank_count = world->group.count;
}
