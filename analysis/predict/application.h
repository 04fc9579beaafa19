/* An application model, in the layers of PACE (Nudd et al., 2000).
 *
 * - Counts: how often each loop, branch and call runs in a process, as a formula of the parameters.
 * - Subtasks: computation, as a fixed time and the seconds that one of each count costs.
 * - Steps: the parallel template, or which messages and collectives, how many and how large.
 * - Hardware: what the measured machine was like. Another's file takes its place.
 */
#ifndef MEDEA_ANALYSIS_PREDICT_APPLICATION_H
#define MEDEA_ANALYSIS_PREDICT_APPLICATION_H
#include "analysis/predict/predict.h"
#include "analysis/scaling/space.h"
#include "analysis/whatif/machine.h"

enum { MEDEA_APPLICATION_VERSION = 2 };

/** Scattered accesses to more data than the cache holds. Starts as {0}, for none. */
typedef struct {
    double bytes;
    double miss_cost; /* what an operation costs more if it misses, over what it costs otherwise */
} medea_cache_cost;

/** The share of the accesses that miss is that of the data which does not fit. */
static inline double medea_cache_slowdown(medea_cache_cost cache, double data_bytes)
{
    return data_bytes > cache.bytes ? 1 + cache.miss_cost * (1 - cache.bytes / data_bytes) : 1;
}

typedef struct {
    const char *name;
    uint32_t per;     /* an earlier count, which the model is multiplied by; or MEDEA_NONE */
    uint32_t subtask; /* that it costs time in; or MEDEA_NONE */
    double seconds;   /* for one */
    medea_scaling_model *model;
    medea_cache_cost cache; /* of a time, whose model is for data that fits */
} medea_count;

typedef struct {
    const char *name;
    double fixed_seconds;
    bool is_uncounted; /* no count explained its time, which has a formula of its own */
} medea_subtask;

typedef struct {
    const char *name;
    medea_operation operation;  /* MEDEA_OPERATION_OTHER for a message */
    uint32_t calls;             /* a count */
    bool only_starts;           /* the transfer, which computation may then hide */
    medea_scaling_model *bytes; /* of a message, or of one member's part */
} medea_template_step;

/** A measured run. */
typedef struct {
    medea_facts parameters;
    double seconds; /* NaN if its time was not used */
} medea_measured_run;

/** Starts as {0}. The pool owns all of it. */
typedef struct {
    const char *names[MEDEA_SCALING_PARAMETERS];
    size_t parameter_count;
    medea_measured_run *runs;
    size_t run_count;
    const char *counted_by; /* "source", "gcov" or "calls" */

    medea_count *counts;
    medea_subtask *subtasks;
    medea_template_step *steps;
    size_t count_count, subtask_count, step_count;
    uint32_t process_parameter; /* MEDEA_NONE if there are always `processes` */
    double processes;
    uint32_t thread_parameter;    /* counts all threads, so that at 1 none waits; or MEDEA_NONE */
    medea_scaling_model *stretch; /* counted computation with its waiting, over itself */

    double overlap; /* the share of the computation that runs while transfers are under way */

    medea_scaling_model *memory; /* a process's peak; or NULL */
    double largest_data;   /* the bytes of that which grow, in the run that computes longest */
    double streaming_rate; /* bytes of data that it passes over in a second there; 0 if unknown */

    double startup_seconds, latency_seconds, byte_seconds;
    double compute_rate, memory_rate; /* NaN if unknown */
    medea_memory_rate *memory_rates;  /* by size, if they are known */
    size_t memory_rate_count;
    bool is_calibrated; /* the rates are from a hardware file */

    double largest_computation; /* the model's longest at a measured point */
    double cost_error;          /* relative deviation of the computation there */
    double disturbance;    /* the same of how much slower than the quickest the repetitions were */
    double held_out_ratio; /* the largest runs predicted without them, over measured; or NaN */
    medea_scaling_model
        *times_only; /* the time's own formula after the start, to compare with; or NULL */
    medea_pool pool;
} medea_application;

/** Whether it is the seconds of a subtask that no count explains. */
static inline bool medea_count_is_time(const medea_application *model, const medea_count *count)
{
    return count->subtask != MEDEA_NONE && model->subtasks[count->subtask].is_uncounted;
}

typedef enum {
    MEDEA_SHARE_COMPUTATION,
    MEDEA_SHARE_COMMUNICATION,
    MEDEA_SHARE_WAITING,
    MEDEA_SHARE_STARTUP,
    MEDEA_SHARE_COUNT
} medea_time_share;

/** The average process's time at one point. */
typedef struct {
    medea_scaling_estimate whole, parts[MEDEA_SHARE_COUNT];
    double slowness;                /* of an operation, by the size of the data and the machine */
    double hidden_seconds;          /* of communication, behind computation */
    medea_scaling_estimate *counts; /* given by the caller, with room for each */
} medea_forecast;

/** `machine` is NULL for the measured one. NaN where a formula is not defined. */
void medea_application_evaluate(const medea_application *model, const medea_machine *machine,
                                const double *at, medea_forecast *out);

/** The counts alone. */
void medea_application_count(const medea_application *model, const double *at,
                             medea_scaling_estimate *counts);

/* The measured machine's computation: what no count changes, and the rest. */
double medea_application_fixed_seconds(const medea_application *model);
medea_scaling_estimate medea_application_counted_seconds(const medea_application *model,
                                                         const medea_scaling_estimate *counts);

/** The part of a process's memory that grows with the parameters; 0 if it is not known. */
double medea_application_data_bytes(const medea_application *model, const double *at);

/** How many times as fast as the measured ones a machine's processors are; 1 if it is not known. */
double medea_application_speed(const medea_application *model, const medea_machine *machine);

/** The time of one call of a step on `network`. */
double medea_step_seconds(const medea_application *model, const medea_template_step *step,
                          const medea_network *network, const double *at);

/** The network of `machine` if it has one, else the measured line. */
medea_network medea_application_network(const medea_application *model,
                                        const medea_machine *machine);

/** Builds the model of the space's runs. Release `out->pool` even after a
 * failure. @retval MEDEA_ERR_DATA the runs have too few points */
MEDEA_MUST_USE medea_status medea_application_build(const medea_space *space, const char *rules,
                                                    medea_application *out, medea_result *result,
                                                    medea_error *err);

/** "message", or the collective operation. */
const char *medea_step_word(medea_operation operation);

/* Its file: docs/predicting.md describes the JSON. */
MEDEA_MUST_USE medea_status medea_application_write(const medea_application *model,
                                                    const char *path, medea_error *err);

/** Reads the file, and opens `space` for its runs and the target `at`, as medea_space_open does. */
MEDEA_MUST_USE medea_status medea_application_read(const char *path, const char *const *at,
                                                   size_t at_count, medea_application *out,
                                                   medea_space *space, medea_result *result,
                                                   medea_error *err);

#endif
