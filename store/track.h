/* A location's events on their way into the store: mended, counted and cut into chunks. */
#ifndef MEDEA_STORE_TRACK_H
#define MEDEA_STORE_TRACK_H
#include "store/call_tree.h"
#include "store/chunk.h"
#include "store/sketch.h"
#include <pthread.h>

typedef struct {
    medea_sketch visit_ns, message_bytes;
} medea_path_sketches;

/** What the tracks of a run have in common. */
typedef struct {
    medea_store *store;
    medea_run *run;
    pthread_mutex_t lock;  /* around the rest */
    medea_call_tree paths; /* of all locations; their order depends on the threads' timing */
    medea_path_sketches *sketches; /* by those */
    size_t sketch_count, sketch_capacity;
} medea_track_commons;

typedef enum {
    MEDEA_FAULT_STRAY_LEAVE,
    MEDEA_FAULT_MISNESTED,
    MEDEA_FAULT_LEFT_OPEN,
    MEDEA_FAULT_BACKWARDS,
    MEDEA_FAULT_COUNT
} medea_fault_kind;

typedef struct {
    uint64_t count;
    uint32_t region; /* of the first */
} medea_track_fault;

typedef struct {
    uint32_t location;
    bool ended;
    uint64_t event_count;
    int64_t first_ns, last_ns; /* on the monitor's clock */
    medea_track_fault faults[MEDEA_FAULT_COUNT];

    medea_call_tree tree;
    uint32_t open;      /* the innermost open node */
    uint32_t just_left; /* the node that was left last, unless one was entered since */
    bool is_paused;
    medea_map owed; /* by region: leaves still to come for visits that were closed early */

    medea_chunk_writer chunk;
    uint32_t chunk_count;
} medea_track;

medea_track *medea_track_create(uint32_t location); /* NULL if memory runs out */
void medea_track_destroy(medea_track *track);

/* Threads may call these at once for different tracks. Ending closes the visits that are open. */
MEDEA_MUST_USE medea_status medea_track_add(medea_track *track, medea_track_commons *commons,
                                            const medea_event *events, size_t count,
                                            medea_error *err);
MEDEA_MUST_USE medea_status medea_track_end(medea_track *track, medea_track_commons *commons,
                                            medea_error *err);

/** The number of `path`, whose parent is such a number, among all locations. MEDEA_NONE without
 * memory. */
uint32_t medea_track_share_path(medea_track_commons *commons, medea_callpath path);

#endif
