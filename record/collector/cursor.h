/* The second reading of a thread's slices, which joins them into iterations and writes those. */
#ifndef MEDEA_RECORD_CURSOR_H
#define MEDEA_RECORD_CURSOR_H
#include "record/collector/shares.h"
#include "record/collector/tally.h"

typedef struct {
    uint64_t start, end, number;
} medea_iteration;

typedef struct medea_cursor {
    /* The collector sets these, and the last three anew whenever it has loaded the recording. */
    size_t location;
    const medea_tally *tally;
    uint32_t phase;            /* 0: the thread has the iterations of its process's main thread */
    struct medea_cursor *main; /* itself for that thread */
    const medea_recorded_process *process;
    const medea_recorded_thread *thread;
    medea_visit_costs costs;

    uint64_t position;
    struct medea_node_path *paths;
    size_t path_count;
    medea_sheet_rows inside, outside;
    medea_sharing sharing;
    medea_shares inside_shares, outside_shares;
    medea_iteration open;
    bool is_open, is_over;
    uint64_t begun, open_marks;
    uint64_t settled; /* the time before which all its iterations are written */
    bool has_workers;
    medea_iteration *written; /* for them */
    size_t written_count, followed_count;
} medea_cursor;

typedef struct {
    medea_sheet *sheet;
    medea_recording *recording;
    const medea_map *switched_off; /* hashes of the regions that count for their callers */
    bool is_final;                 /* the logs are complete */
} medea_cursor_setting;

/** Writes some hundred iterations at most, and what lies between. Returns whether it got on. */
bool medea_cursor_advance(medea_cursor *cursor, const medea_cursor_setting *setting);
void medea_cursor_release(medea_cursor *cursor);

#endif
