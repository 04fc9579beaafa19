/* OTF2's hosts, processes, threads, communicators, teams, files and windows. They are gathered
 * while the events are written and defined afterwards, because a location's definition counts its
 * events. */
#ifndef MEDEA_RECORD_TOPOLOGY_H
#define MEDEA_RECORD_TOPOLOGY_H
#include "record/archive/definitions.h"

typedef struct {
    const char *name;
    const char *members; /* as in the note; NULL for a team of threads */
    const medea_recorded_process *process;
    OTF2_CommRef parent;
    uint64_t *team; /* by index: a thread's position plus 1, or 0 */
    size_t team_size;
} medea_comm;

typedef struct {
    const char *path;
    OTF2_CommRef comm;
    bool is_posix;
} medea_open_file;

typedef struct {
    const char *members; /* as in the note */
    const medea_recorded_process *process;
} medea_rank_group;

typedef struct {
    medea_comm *comms;
    size_t comm_count;
    medea_open_file *files;
    size_t file_count;
    OTF2_CommRef *windows;
    size_t window_count;
    medea_rank_group *rank_groups; /* those that events refer to */
    size_t rank_group_count;
    medea_map comm_ids, file_ids, window_ids, rank_group_ids, team_ids, groups;
} medea_topology;

/** Numbers the threads, and reads MPI's objects from all notes. */
void medea_topology_begin(medea_topology *topology, medea_recording *recording);

/* These return OTF2_UNDEFINED_UINT32 for an id that no process has described. */
OTF2_CommRef medea_topology_comm(const medea_topology *topology, uint64_t id);
OTF2_IoHandleRef medea_topology_file(const medea_topology *topology, uint64_t id);
OTF2_RmaWinRef medea_topology_window(const medea_topology *topology, uint64_t id);
OTF2_GroupRef medea_topology_group(const medea_topology *topology, uint64_t id);

/** One handle stands for all of a file's descriptors. The path must last. */
OTF2_IoHandleRef medea_topology_posix_file(medea_topology *topology, const char *path);

/** Puts a thread at `index` of the team that `key` stands for, and returns the team. */
OTF2_CommRef medea_topology_join_team(medea_topology *topology, uint64_t key, size_t index,
                                      const medea_recorded_thread *thread);

void medea_topology_write(medea_topology *topology, medea_definitions *definitions);

#endif
