/*
 * From the slices in DIR/raw to DIR/profile.bursts, while the program runs or afterwards.
 *
 * The file depends on a plan: the locations, each one's phase, and the probes that have switched
 * themselves off. Whenever that changes, as it does early in a run, the file is written anew.
 */
#ifndef MEDEA_RECORD_COLLECTOR_H
#define MEDEA_RECORD_COLLECTOR_H
#include "record/collector/cursor.h"

typedef struct {
    char *raw;
    medea_recording recording;
    medea_sheet sheet;
    medea_map tallies;      /* by the hash of a log's path */
    medea_map switched_off; /* from the hash of a region's name to that name */
    uint64_t plan;          /* its hash */
    medea_cursor *cursors;  /* one for each location */
    size_t cursor_count;
} medea_collector;

/** Writes a profile that has nothing in it yet. */
void medea_collector_begin(medea_collector *collector, const char *folder, bool is_quiet);

/** Writes what has come since, as bursts. */
void medea_collector_catch_up(medea_collector *collector);

/** Writes the rest and removes the raw logs. The cursors' tallies are then complete. */
void medea_collector_finish(medea_collector *collector);
void medea_collector_release(medea_collector *collector);

#endif
