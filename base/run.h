/* The definitions of one run: what its events and profile refer to by index, and what is known
 * about it. Importers fill one; the store gives it back. Not for change by several threads. */
#ifndef MEDEA_BASE_RUN_H
#define MEDEA_BASE_RUN_H
#include "base/fail.h"
#include "base/map.h"

typedef enum {
    MEDEA_LOCATION_THREAD,
    MEDEA_LOCATION_DEVICE,
    MEDEA_LOCATION_SENSOR
} medea_location_kind;
typedef enum {
    MEDEA_LOCATION_WHOLE,
    MEDEA_LOCATION_CUT_OFF,
    MEDEA_LOCATION_MISSING
} medea_location_state;

/** Where a stream of an accelerator is. All 0 for any other location. Activities that overlap
 * make several locations of one stream. */
typedef struct {
    uint32_t device_id;      /* from 1, the same for all streams of one device of the run */
    uint32_t device, number; /* as the monitor counts them: several ranks may have a device 0 */
} medea_stream_place;

typedef struct {
    const char *name; /* for people, distinct: "rank 2", "rank 2 thread 1", "rank 0 stream 7" */
    const char *host; /* may be NULL */
    uint32_t process; /* dense from 0; the world rank in an MPI run */
    uint32_t thread;  /* dense within the process; 0 is its master */
    medea_location_kind kind;
    medea_location_state state;
    /* Set by the store. Times count from the run's first event, with clocks corrected. */
    uint64_t event_count;
    int64_t first_ns, last_ns;
    medea_stream_place stream; /* set by the importer */
} medea_location;

static inline bool medea_is_stream(const medea_location *location)
{
    return location->stream.device_id != 0;
}

/** Paradigms and roles are OTF2's, in lower case ("mpi", "openmp", "cuda"; "barrier",
 * "implicit_barrier", "point2point", "coll_all2all", "file_io"), or "" if the monitor gives none.
 */
typedef struct {
    const char *name, *paradigm, *role;
    const char *file; /* may be NULL */
    uint32_t line;
} medea_region;

/** The region that holds, in a trace's profile, the time during which recording was paused. */
#define MEDEA_NOT_RECORDED "(not recorded)"

/** Where a call was made. Site 0 is "unknown" and always there. */
typedef struct {
    const char *function, *file; /* either may be NULL */
    uint32_t line;
} medea_site;

/** A parent comes before its children. */
typedef struct {
    uint32_t parent; /* MEDEA_NONE at a root */
    uint32_t region, site;
} medea_callpath;

typedef enum {
    MEDEA_COMMUNICATOR_PROCESSES, /* members are processes, in rank order; none if unknown */
    MEDEA_COMMUNICATOR_SELF,      /* each process alone */
    MEDEA_COMMUNICATOR_TEAM       /* members are locations, the master first */
} medea_communicator_kind;

typedef struct {
    const char *name;
    medea_communicator_kind kind;
    const uint32_t *members;
    size_t member_count;
    size_t first_group_size; /* of an inter-communicator, whose groups follow each other; else 0 */
} medea_communicator;

typedef enum {
    MEDEA_METRIC_TOTAL,     /* a running total, to be differenced; in a profile, it adds up */
    MEDEA_METRIC_INCREMENT, /* what was used since the previous sample */
    MEDEA_METRIC_LEVEL,     /* a level, such as memory in use; a profile holds its peak */
    MEDEA_METRIC_MINIMUM    /* a profile holds its least value */
} medea_metric_kind;

/** In every profile, time is the metric "time", in seconds, and visits are "visits". */
typedef struct {
    const char *name, *unit; /* the unit is "s", "bytes", the monitor's own word, or "" */
    medea_metric_kind kind;
} medea_metric;

typedef struct {
    const char *name, *value;
} medea_fact;

typedef struct {
    medea_fact *items;
    size_t count, capacity;
} medea_facts;

/** Something repaired, dropped or unknown. */
typedef struct {
    const char *kind;    /* a key for programs, such as "cut_off" */
    const char *message; /* the warning about the first case */
    uint64_t count;
} medea_repair;

typedef struct {
    int64_t id; /* in its store */
    const char *name, *format;
    medea_facts parameters; /* what the user varied */
    medea_facts metadata;   /* all else */

    medea_location *locations;
    medea_region *regions;
    medea_site *sites;
    medea_callpath *callpaths;
    medea_communicator *communicators;
    medea_metric *metrics;
    medea_repair *repairs;
    size_t location_count, region_count, site_count, callpath_count, communicator_count,
        metric_count, repair_count;
    size_t process_count;

    const struct medea_window *window; /* if this is a part of a run (store/window.h); else NULL */

    /* While the run is divided among the ranks of medea-mpi: the rank that keeps each process's
     * events, in ascending order, and this rank. Else NULL. */
    const uint32_t *keepers;
    uint32_t own_rank;

    medea_pool pool; /* `failed` once anything could not be added; check once, at the end */
    struct medea_run_index *index;
} medea_run;

medea_run *medea_run_create(void); /* NULL if memory runs out */
void medea_run_destroy(medea_run *run);

/* Each copies its argument and returns its index, or MEDEA_NONE if memory runs out. A region or
 * metric of a known name, or an equal site or call path, is not added again: the first one counts.
 */
uint32_t medea_run_add_location(medea_run *run, const medea_location *location);
uint32_t medea_run_add_region(medea_run *run, const medea_region *region);
uint32_t medea_run_add_site(medea_run *run, const medea_site *site);
uint32_t medea_run_add_callpath(medea_run *run, medea_callpath callpath);
uint32_t medea_run_add_communicator(medea_run *run, const medea_communicator *communicator);
uint32_t medea_run_add_metric(medea_run *run, const medea_metric *metric);

/* These return the index, or MEDEA_NONE, and may be called by several threads. */
uint32_t medea_run_find_region(const medea_run *run, const char *name, size_t length);
uint32_t medea_run_find_metric(const medea_run *run, const char *name);
uint32_t medea_run_find_callpath(const medea_run *run, medea_callpath callpath);

/** Sets or replaces one of `run`'s parameters or metadata. */
void medea_run_set(medea_run *run, medea_facts *facts, const char *name, const char *value);

/** The value called `name`, or NULL. */
const char *medea_facts_find(const medea_facts *facts, const char *name);

/** The same as a number; NaN if it is missing or none. */
double medea_facts_number(const medea_facts *facts, const char *name);

/** Counts `count` cases of a kind. The first call's message is kept, and should name the place:
 * "line 12: the last record is cut off and was dropped". Users see it as a warning, with the total.
 */
MEDEA_PRINTF(4)
void medea_run_repair(medea_run *run, const char *kind, uint64_t count, const char *format, ...);
/** How many cases of that kind were counted. */
uint64_t medea_run_repaired(const medea_run *run, const char *kind);

/** Sets `keepers`, owned by `pool`, so that the ranks get about equal sums of the locations'
 * `weights`. False if memory runs out. */
bool medea_run_divide(medea_run *run, const uint64_t *weights, medea_pool *pool);

/** The rank that keeps a location of a divided run. */
static inline uint32_t medea_keeper(const medea_run *run, uint32_t location)
{
    return run->keepers[run->locations[location].process];
}

/* Whether this rank has the events; always so unless the run is divided. */
static inline bool medea_keeps_process(const medea_run *run, uint32_t process)
{
    return !run->keepers || run->keepers[process] == run->own_rank;
}

static inline bool medea_is_kept(const medea_run *run, uint32_t location)
{
    return medea_keeps_process(run, run->locations[location].process);
}

uint64_t medea_run_event_count(const medea_run *run);

/** On a busy machine, threads that wait for each other cost more than a small trace's work. */
static inline bool medea_is_worth_threads(const medea_run *run)
{
    return medea_run_event_count(run) >= 50000;
}

#endif
