#include "record/archive/topology.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t *members;
    size_t count;
    uint64_t identity; /* lists that differ in it stay apart, whatever their members */
} member_list;

static uint32_t reference_of(const medea_map *ids, uint64_t id)
{
    const medea_map_entry *entry = medea_map_find(ids, id);
    return entry ? (uint32_t)entry->number : OTF2_UNDEFINED_UINT32;
}

OTF2_CommRef medea_topology_comm(const medea_topology *topology, uint64_t id)
{
    return reference_of(&topology->comm_ids, id);
}

OTF2_IoHandleRef medea_topology_file(const medea_topology *topology, uint64_t id)
{
    return reference_of(&topology->file_ids, id);
}

OTF2_RmaWinRef medea_topology_window(const medea_topology *topology, uint64_t id)
{
    return reference_of(&topology->window_ids, id);
}

OTF2_GroupRef medea_topology_group(const medea_topology *topology, uint64_t id)
{
    return reference_of(&topology->rank_group_ids, id);
}

static void read_windows_and_groups(medea_topology *topology, const medea_recorded_process *process)
{
    enum { FIRST_GROUP = 2 }; /* after the lists of all ranks and all threads */
    const char *note = NULL;
    while ((note = medea_next_note(process, "window", note))) {
        uint64_t id = medea_note_number(&note);
        OTF2_CommRef comm = medea_topology_comm(topology, medea_note_number(&note));
        if (comm == OTF2_UNDEFINED_COMM || medea_map_find(&topology->window_ids, id))
            continue;
        medea_entry(&topology->window_ids, id)->number = topology->window_count;
        *MEDEA_APPEND(topology->windows, topology->window_count) = comm;
    }
    while ((note = medea_next_note(process, "group", note))) {
        uint64_t id = medea_note_number(&note);
        if (medea_map_find(&topology->rank_group_ids, id))
            continue;
        medea_entry(&topology->rank_group_ids, id)->number =
            FIRST_GROUP + topology->rank_group_count;
        *MEDEA_APPEND(topology->rank_groups, topology->rank_group_count) =
            (medea_rank_group){note, process};
    }
}

OTF2_IoHandleRef medea_topology_posix_file(medea_topology *topology, const char *path)
{
    if (!medea_map_find(&topology->file_ids, (uintptr_t)path)) {
        medea_entry(&topology->file_ids, (uintptr_t)path)->number = topology->file_count;
        *MEDEA_APPEND(topology->files, topology->file_count) =
            (medea_open_file){path, OTF2_UNDEFINED_COMM, true};
    }
    return reference_of(&topology->file_ids, (uintptr_t)path);
}

static void read_notes(medea_topology *topology, const medea_recorded_process *process)
{
    const char *note = NULL;
    while ((note = medea_next_note(process, "comm", note))) {
        uint64_t id = medea_note_number(&note);
        OTF2_CommRef parent = medea_topology_comm(topology, medea_note_number(&note));
        if (medea_map_find(&topology->comm_ids, id))
            continue;
        medea_entry(&topology->comm_ids, id)->number = topology->comm_count;
        *MEDEA_APPEND(topology->comms, topology->comm_count) =
            (medea_comm){.name = "", .members = note, .process = process, .parent = parent};
    }
    while ((note = medea_next_note(process, "comm_name", note))) {
        OTF2_CommRef comm = medea_topology_comm(topology, medea_note_number(&note));
        if (comm != OTF2_UNDEFINED_COMM && !topology->comms[comm].name[0])
            topology->comms[comm].name = note;
    }
    while ((note = medea_next_note(process, "file", note))) {
        uint64_t id = medea_note_number(&note);
        OTF2_CommRef comm = medea_topology_comm(topology, medea_note_number(&note));
        if (medea_map_find(&topology->file_ids, id))
            continue;
        medea_entry(&topology->file_ids, id)->number = topology->file_count;
        *MEDEA_APPEND(topology->files, topology->file_count) = (medea_open_file){note, comm, false};
    }
    read_windows_and_groups(topology, process);
}

void medea_topology_begin(medea_topology *topology, medea_recording *recording)
{
    for (size_t i = 0; i < recording->process_count; i++) {
        medea_recorded_process *process = &recording->processes[i];
        for (size_t j = 0; j < process->thread_count; j++) {
            process->threads[j].location =
                medea_raw_pair((uint32_t)j, (uint32_t)i); /* as Score-P */
            process->threads[j].position = (uint32_t)recording->thread_count++;
        }
        if (process->is_rank)
            read_notes(topology, process);
    }
}

OTF2_CommRef medea_topology_join_team(medea_topology *topology, uint64_t key, size_t index,
                                      const medea_recorded_thread *thread)
{
    OTF2_CommRef reference = reference_of(&topology->team_ids, key);
    if (reference == OTF2_UNDEFINED_COMM) {
        reference = (OTF2_CommRef)topology->comm_count;
        medea_entry(&topology->team_ids, key)->number = reference;
        *MEDEA_APPEND(topology->comms, topology->comm_count) =
            (medea_comm){.name = "Thread team", .parent = OTF2_UNDEFINED_COMM};
    }
    medea_comm *comm = &topology->comms[reference];
    while (comm->team_size <= index)
        *MEDEA_APPEND(comm->team, comm->team_size) = 0;
    comm->team[index] = thread->position + 1;
    return reference;
}

static OTF2_StringRef numbered(medea_definitions *definitions, const char *name, size_t number)
{
    char text[64];
    snprintf(text, sizeof text, "%s %zu", name, number);
    return medea_define_string(definitions, text);
}

static void write_processes(medea_definitions *definitions)
{
    const medea_recording *recording = definitions->recording;
    OTF2_StringRef machine = medea_define_string(definitions, "machine");
    OTF2_StringRef node = medea_define_string(definitions, "node");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(definitions->writer, 0, machine, machine,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    uint32_t node_count = 0;
    for (size_t i = 0; i < recording->process_count; i++) {
        const medea_recorded_process *process = &recording->processes[i];
        medea_recorded_host *host = process->host;
        if (host->node == 0) {
            host->node = ++node_count;
            OTF2_GlobalDefWriter_WriteSystemTreeNode(definitions->writer, host->node,
                                                     medea_define_string(definitions, host->name),
                                                     node, 0);
        }
        OTF2_GlobalDefWriter_WriteLocationGroup(
            definitions->writer, (OTF2_LocationGroupRef)i,
            numbered(definitions, process->is_rank ? "MPI Rank" : "Process", i),
            OTF2_LOCATION_GROUP_TYPE_PROCESS, process->is_missing ? 0 : host->node,
            OTF2_UNDEFINED_LOCATION_GROUP);
    }
}

/* Equal groups are written once. Frees the list. */
static OTF2_GroupRef define_group(medea_topology *topology, medea_definitions *definitions,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, member_list list)
{
    uint64_t key = medea_hash_number(medea_hash_number(type, paradigm), list.identity);
    for (size_t i = 0; i < list.count; i++)
        key = medea_hash_number(key, list.members[i]);
    OTF2_GroupRef group = reference_of(&topology->groups, key);
    if (group == OTF2_UNDEFINED_GROUP) {
        group = (OTF2_GroupRef)topology->groups.count;
        medea_entry(&topology->groups, key)->number = group;
        OTF2_GlobalDefWriter_WriteGroup(definitions->writer, group,
                                        medea_define_string(definitions, ""), type, paradigm,
                                        OTF2_GROUP_FLAG_NONE, (uint32_t)list.count, list.members);
    }
    free(list.members);
    return group;
}

static void write_threads(medea_topology *topology, medea_definitions *definitions)
{
    const medea_recording *recording = definitions->recording;
    member_list ranks = {0}, threads = {0};
    for (size_t i = 0; i < recording->process_count; i++) {
        const medea_recorded_process *process = &recording->processes[i];
        for (size_t j = 0; j < process->thread_count; j++) {
            const medea_recorded_thread *thread = &process->threads[j];
            OTF2_StringRef name = j == 0 ? medea_define_string(definitions, "Master thread")
                                         : numbered(definitions, "Thread", j);
            OTF2_GlobalDefWriter_WriteLocation(definitions->writer, thread->location, name,
                                               OTF2_LOCATION_TYPE_CPU_THREAD, thread->event_count,
                                               (OTF2_LocationGroupRef)i);
            *MEDEA_APPEND(threads.members, threads.count) = thread->location;
        }
        if (process->is_rank)
            *MEDEA_APPEND(ranks.members, ranks.count) = process->threads[0].location;
    }
    if (ranks.count > 0)
        define_group(topology, definitions, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                     ranks);
    define_group(topology, definitions, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_OPENMP,
                 threads);
}

/* Reads runs of world ranks up to a "/" or the end. */
static OTF2_GroupRef define_ranks(medea_topology *topology, medea_definitions *definitions,
                                  const medea_recorded_process *process, const char *runs,
                                  uint64_t identity)
{
    uint64_t job_start = (uint64_t)(process - definitions->recording->processes) - process->rank;
    member_list list = {.identity = identity};
    while (*runs >= '0' && *runs <= '9') {
        uint64_t rank = medea_note_number(&runs), count = medea_note_number(&runs);
        uint64_t stride = medea_note_number(&runs); /* a negative one wraps round, as it should */
        for (; count > 0 && rank < process->size && list.count < process->size;
             count--, rank += stride)
            *MEDEA_APPEND(list.members, list.count) = job_start + rank;
    }
    return define_group(topology, definitions, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, list);
}

static OTF2_GroupRef define_team(medea_topology *topology, medea_definitions *definitions,
                                 const medea_comm *comm)
{
    member_list list = {0};
    for (size_t i = 0; i < comm->team_size; i++)
        if (comm->team[i] > 0) /* a killed run may lack some */
            *MEDEA_APPEND(list.members, list.count) = comm->team[i] - 1;
    return define_group(topology, definitions, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_OPENMP,
                        list);
}

static void write_comm(medea_topology *topology, medea_definitions *definitions,
                       OTF2_CommRef reference)
{
    const medea_comm *comm = &topology->comms[reference];
    OTF2_StringRef name = medea_define_string(definitions, comm->name);
    OTF2_GroupRef group = comm->members
                              ? define_ranks(topology, definitions, comm->process, comm->members, 0)
                              : define_team(topology, definitions, comm);
    const char *remote = comm->members ? strstr(comm->members, "/ ") : NULL;
    if (remote)
        OTF2_GlobalDefWriter_WriteInterComm(
            definitions->writer, reference, name, group,
            define_ranks(topology, definitions, comm->process, remote + 2, 0), OTF2_UNDEFINED_COMM,
            OTF2_COMM_FLAG_NONE);
    else
        OTF2_GlobalDefWriter_WriteComm(definitions->writer, reference, name, group, comm->parent,
                                       OTF2_COMM_FLAG_NONE);
}

static void write_files(const medea_topology *topology, medea_definitions *definitions)
{
    OTF2_StringRef mpi_io = medea_define_string(definitions, "MPI-IO");
    OTF2_GlobalDefWriter_WriteIoParadigm(definitions->writer, 0, mpi_io, mpi_io,
                                         OTF2_IO_PARADIGM_CLASS_PARALLEL,
                                         OTF2_IO_PARADIGM_FLAG_NONE, 0, NULL, NULL, NULL);
    OTF2_StringRef posix = medea_define_string(definitions, "POSIX");
    OTF2_GlobalDefWriter_WriteIoParadigm(definitions->writer, 1, posix, posix,
                                         OTF2_IO_PARADIGM_CLASS_SERIAL, OTF2_IO_PARADIGM_FLAG_OS, 0,
                                         NULL, NULL, NULL);
    medea_map by_path = {0};
    for (OTF2_IoHandleRef handle = 0; handle < topology->file_count; handle++) {
        OTF2_StringRef path = medea_define_string(definitions, topology->files[handle].path);
        const bool is_posix = topology->files[handle].is_posix;
        OTF2_IoFileRef file = reference_of(&by_path, path);
        if (file == OTF2_UNDEFINED_IO_FILE) {
            file = (OTF2_IoFileRef)by_path.count;
            medea_entry(&by_path, path)->number = file;
            OTF2_GlobalDefWriter_WriteIoRegularFile(definitions->writer, file, path, 0);
        }
        OTF2_GlobalDefWriter_WriteIoHandle(definitions->writer, handle, path, file, is_posix,
                                           is_posix ? OTF2_IO_HANDLE_FLAG_PRE_CREATED
                                                    : OTF2_IO_HANDLE_FLAG_NONE,
                                           topology->files[handle].comm, OTF2_UNDEFINED_IO_HANDLE);
        if (is_posix)
            OTF2_GlobalDefWriter_WriteIoPreCreatedHandleState(definitions->writer, handle,
                                                              OTF2_IO_ACCESS_MODE_READ_WRITE,
                                                              OTF2_IO_STATUS_FLAG_NONE);
    }
    medea_map_clear(&by_path);
}

void medea_topology_write(medea_topology *topology, medea_definitions *definitions)
{
    write_processes(definitions);
    write_threads(topology, definitions);
    for (size_t i = 0; i < topology->rank_group_count; i++)
        define_ranks(topology, definitions, topology->rank_groups[i].process,
                     topology->rank_groups[i].members, i + 1);
    for (OTF2_CommRef comm = 0; comm < topology->comm_count; comm++)
        write_comm(topology, definitions, comm);
    for (OTF2_RmaWinRef window = 0; window < topology->window_count; window++)
        OTF2_GlobalDefWriter_WriteRmaWin(
            definitions->writer, window, numbered(definitions, "window", window),
            topology->windows[window], OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS);
    if (topology->file_count > 0)
        write_files(topology, definitions);
}
