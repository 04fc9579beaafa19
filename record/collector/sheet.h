/*
 * Writing DIR/profile.bursts. The file is locked for as long as more may come. Any failure to write
 * ends the program.
 *
 * It is UTF-8 text, with tabs between fields. Locations, regions and paths are numbered from 0 in
 * the order of their lines, and are defined before they are used. Format 2 added the lines `count`,
 * `thread` and `line`.
 *
 *   medea-profile VERSION                     the first line
 *   parameter NAME VALUE | metadata NAME VALUE    the last of a name counts
 *   warning TEXT | cut_off TEXT | state LOCATION cut_off|missing
 *   location PROCESS THREAD NAME HOST         in the order of processes and threads
 *   region NAME PARADIGM ROLE FILE LINE
 *   path PARENT REGION [FUNCTION FILE LINE]   a root's parent is -1; the rest is the call site
 *   iteration LOCATION NUMBER | outside LOCATION  whose the rows below are; totals add both kinds
 *   PATH VISITS NS PROBE_NS TRIPS TAKEN ...   exclusive values, then messages and bytes sent and
 *                                             received, and bytes written and read; zeros at the
 *                                             end are left out
 *   peak PATH VALUE NAME | count PATH VALUE NAME  of a user's counter, and of the machine's
 *   thread LOCATION NAME VALUE                a column of the SQL view medea_threads
 *   line REGION SAMPLES LINE FILE             the samples of a source line
 *   burst                                     the rows before it count from here on
 *   end                                       the profile is complete
 *   restart                                   a new file has taken this one's name, because a rank,
 *                                             a thread or a better phase has turned up
 */
#ifndef MEDEA_RECORD_SHEET_H
#define MEDEA_RECORD_SHEET_H
#include "record/logs/regions.h"

#define MEDEA_PROFILE_FILE "profile.bursts"
#define MEDEA_NO_PATH UINT32_MAX

typedef struct {
    const char *folder;
    FILE *file;
    medea_map regions, paths, lines;
    medea_map measured_names; /* to their paradigms */
    medea_map stack_paths, source_lines;
    uint32_t *path_regions;
    size_t path_count;
    uint64_t sample_count;
    double sampled_periods; /* the time that the samples have divided */
} medea_sheet;

/** What one call path has gained. */
typedef struct {
    uint32_t path;
    const char *counter; /* if the row is the peak of this counter instead, or its `gain` */
    uint64_t gain;
    uint64_t values[MEDEA_VALUE_COUNT];
    double cost_ns;     /* of the probes, as far as it lies in the path's time */
    double excluded_ns; /* of the recorder, in no path's time */
} medea_sheet_row;

/** Starts as {0}. */
typedef struct {
    medea_sheet_row *rows;
    size_t count, capacity;
    medea_map places; /* to the row, from 1 */
} medea_sheet_rows;

/** Puts an empty profile in place of any other, whose readers are told to start again. */
void medea_sheet_start(medea_sheet *sheet);

/** Writes a line: the keyword, and the texts up to a NULL, made printable. */
__attribute__((sentinel)) void medea_sheet_line(medea_sheet *sheet, const char *keyword, ...);

/** Writes "NAME=VALUE", or any text, unless the line that was last written for NAME is the same. */
void medea_sheet_fact(medea_sheet *sheet, const char *keyword, const char *text);

/** Returns the call path's number, defining it if it is new. `site` may be NULL. */
uint32_t medea_sheet_path(medea_sheet *sheet, uint32_t parent, const medea_described_region *region,
                          const medea_place *site);

/** Whether a sampled function may be a region. One that is also measured may not, since its times
 * are exact. One that only has the name of a user's region, or of the program, is renamed. */
bool medea_sheet_admits_sampled(const medea_sheet *sheet, medea_described_region *region);

/** Notes that a region is measured, before any path to it is defined. */
void medea_sheet_expect(medea_sheet *sheet, const medea_described_region *region);

/** Counts a sample of a path, at a source line unless `place` is NULL. */
void medea_sheet_count_sample(medea_sheet *sheet, uint32_t path, const medea_place *place);

/** Finds or adds a row. It is valid until the next is asked for. */
medea_sheet_row *medea_sheet_row_of(medea_sheet_rows *rows, uint32_t path, const char *counter);

/** Writes the rows, with the probes' cost taken off, and empties them. */
void medea_sheet_write_rows(medea_sheet *sheet, medea_sheet_rows *rows, double ns_per_tick);
void medea_sheet_rows_release(medea_sheet_rows *rows);

/** Makes what has been written count. */
void medea_sheet_end_burst(medea_sheet *sheet);
void medea_sheet_finish(medea_sheet *sheet);

#endif
