/* How a run used its devices. usage.c divides each device's time, idle.c finds what the hosts did
 * while it stood idle, and ranking.c adds up kernels, operators and copies. All keep to the window.
 */
#ifndef MEDEA_ANALYSIS_DEVICES_USAGE_H
#define MEDEA_ANALYSIS_DEVICES_USAGE_H
#include "trace/inquiry.h"
#include "trace/match/devices/work.h"

/** Why the activity that ended an idle stretch started no sooner. */
typedef enum {
    MEDEA_IDLE_HOST,    /* it had not been launched */
    MEDEA_IDLE_STREAM,  /* it waited for another stream */
    MEDEA_IDLE_GAP,     /* the usual gap between two kernels */
    MEDEA_IDLE_UNKNOWN, /* a long gap, after an early launch or none in the trace */
    MEDEA_IDLE_REASON_COUNT
} medea_idle_reason;

/** Compute, exposed communication, exposed memory and idle time add up to the span. */
typedef struct {
    double span_ns, compute_ns, exposed_communication_ns, exposed_memory_ns, idle_ns;
    double communication_ns;
    double reasons_ns[MEDEA_IDLE_REASON_COUNT];
    double partner_wait_ns; /* in collectives, until the last of their kernels started */
    double caused_wait_ns;  /* the same of others, where its kernel was the last */
    double partial_ns;      /* in collectives of which some ranks are not in the trace */
    double launched_count, activity_count;
} medea_device_times;

typedef struct {
    uint32_t location; /* its first stream */
    medea_device_times times;
} medea_device_row;

/** A stretch in which a device had nothing to do until `location` launched something. */
typedef struct {
    medea_span span;
    uint32_t location;
} medea_starved_span;

typedef struct {
    const medea_run *run;
    const medea_device_work *work;
    const medea_pieces *pieces;
    medea_device_row *devices;
    uint32_t *device_of; /* by location: its row, or MEDEA_NONE */
    size_t device_count;
    medea_device_times total;
    medea_starved_span *starved;
    size_t starved_count, starved_capacity;
    medea_pool pool;
} medea_device_usage;

/**
 * Release `*out` whatever the outcome. It borrows the inquiry's blocks and pieces.
 *
 * @retval MEDEA_ERR_DATA no device of the run, or of its window, has an activity
 */
MEDEA_MUST_USE medea_status medea_device_usage_find(medea_inquiry *inquiry, medea_device_usage *out,
                                                    medea_error *err);
void medea_device_usage_release(medea_device_usage *usage);

/** Mean compute time over the largest; NaN if no device computes. */
double medea_device_load_balance(const medea_device_usage *usage);

/** What the devices' factors of efficiency come from. */
typedef struct {
    double mean_compute_ns, most_compute_ns, most_busy_ns;
} medea_device_loads;

/** All 0 if the run's window has no activity. */
MEDEA_MUST_USE medea_status medea_device_loads_find(medea_inquiry *inquiry, medea_device_loads *out,
                                                    medea_error *err);

/** The part of an activity that lies in the window. */
static inline medea_span medea_activity_span(const medea_run *run,
                                             const medea_device_activity *activity)
{
    return medea_span_common(medea_window_at(run->window, activity->location),
                             (medea_span){activity->start_ns, activity->end_ns});
}

/** Whether anything of it does. */
static inline bool medea_activity_counts(const medea_run *run,
                                         const medea_device_activity *activity)
{
    const medea_span window = medea_window_at(run->window, activity->location);
    return medea_span_holds(window, activity->start_ns) ||
           medea_span_overlap(window, activity->start_ns, activity->end_ns) > 0;
}

/** By place: the devices' idle time while a host was there, and there or in what it calls. */
typedef struct {
    double *own_ns, *inclusive_ns;
} medea_idle_paths;

/** The usage's pool owns `*out`. False if memory runs out. */
bool medea_idle_paths_find(medea_device_usage *usage, medea_idle_paths *out);

/** The place that a place's time is part of, or MEDEA_NONE. */
static inline uint32_t medea_place_caller(const medea_places *places, uint32_t place)
{
    return place < places->run->callpath_count ? places->run->callpaths[place].parent
                                               : places->items[place].callpath;
}

/** Kernels of one readable name. */
typedef struct {
    const char *name;
    uint32_t region; /* the one with most of its time */
    uint32_t variant_count;
    medea_device_use use;
    double count, total_ns, longest_ns;
} medea_kernel_row;

/** Copies of one kind and class of size. */
typedef struct {
    uint32_t region;
    uint64_t least_bytes, most_bytes; /* MEDEA_UNKNOWN_BYTES for those of unknown size */
    double count, bytes, total_ns;
} medea_copy_row;

/** The activities that were launched from a region, and from anywhere within it. */
typedef struct {
    uint32_t region;
    double count, own_ns, inclusive_ns;
} medea_operator_row;

/** Each list has the largest time first. */
typedef struct {
    medea_kernel_row *kernels;
    medea_copy_row *copies;
    medea_operator_row *operators;
    size_t kernel_count, copy_count, operator_count;
    double kernel_ns, activity_ns;
} medea_device_ranking;

/** The usage's pool owns `*out`. False if memory runs out. */
bool medea_device_ranking_make(const medea_role *roles, medea_device_usage *usage,
                               medea_device_ranking *out);

#endif
