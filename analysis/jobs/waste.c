#include "analysis/jobs/waste.h"
#include <stdlib.h>
#include <string.h>

typedef enum { UNKNOWN, FINISHED, FAILED, TIMED_OUT, CANCELLED } job_ending;

typedef struct {
    const medea_column *run, *processors, *cpu_time, *memory, *asked_memory, *gpus, *energy, *limit;
    medea_job_classes statuses;
    job_ending *endings; /* of each status */
    bool infers_timeouts;
} waste_columns;

static job_ending ending_named(const char *status)
{
    static const char *const failures[] = {"failed", "out_of_memory", "node_fail", "boot_fail"};
    for (size_t i = 0; i < MEDEA_COUNT(failures); i++)
        if (strcasecmp(status, failures[i]) == 0)
            return FAILED;
    return !strcasecmp(status, "timeout") || !strcasecmp(status, "deadline") ? TIMED_OUT
           : !strcasecmp(status, "cancelled")                                ? CANCELLED
                                                                             : FINISHED;
}

static job_ending ending_of(const waste_columns *log, size_t row)
{
    if (log->statuses.count == 0 || log->statuses.of[row] == MEDEA_NONE)
        return UNKNOWN;
    const job_ending ending = log->endings[log->statuses.of[row]];
    const double limit = medea_job_number(log->limit, row);
    return ending != FINISHED && log->infers_timeouts && limit > 0 &&
                   medea_job_number(log->run, row) >= limit
               ? TIMED_OUT
               : ending;
}

/* Unlike fmax, this keeps NaN. */
static double at_least_zero(double value)
{
    return value < 0 ? 0 : value;
}

static void add_job(const waste_columns *log, size_t row, double *sums)
{
    const double run = medea_job_number(log->run, row);
    const double held = run * medea_job_number(log->processors, row);
    const double unused = at_least_zero(held - medea_job_number(log->cpu_time, row));
    const double asked = medea_job_number(log->asked_memory, row);
    const double spare =
        asked > 0 ? at_least_zero(asked - medea_job_number(log->memory, row)) : NAN;
    const double gpu_time = run * medea_job_number(log->gpus, row);
    const double energy = medea_job_number(log->energy, row);
    const job_ending ending = ending_of(log, row);
    const double judged = ending == UNKNOWN ? NAN : 1;
    const double lost = judged * (ending == FAILED || ending == TIMED_OUT);
    const double own[MEDEA_WASTE_COUNT] = {
        [MEDEA_WASTE_JOBS] = 1,
        [MEDEA_WASTE_ALLOCATED] = held,
        [MEDEA_WASTE_MEASURED] = isnan(unused) ? NAN : held,
        [MEDEA_WASTE_UNUSED] = unused,
        [MEDEA_WASTE_UNUSED_IN_LOST] = lost * unused,
        [MEDEA_WASTE_FAILED] = judged * (ending == FAILED) * held,
        [MEDEA_WASTE_TIMED_OUT] = judged * (ending == TIMED_OUT) * held,
        [MEDEA_WASTE_CANCELLED] = judged * (ending == CANCELLED) * held,
        [MEDEA_WASTE_MEMORY] = isnan(spare) ? NAN : asked * run,
        [MEDEA_WASTE_UNUSED_MEMORY] = spare * run,
        [MEDEA_WASTE_GPU_TIME] = gpu_time,
        [MEDEA_WASTE_LOST_GPU_TIME] = lost * gpu_time,
        [MEDEA_WASTE_ENERGY] = energy,
        [MEDEA_WASTE_LOST_ENERGY] = lost * energy};
    for (size_t i = 0; i < MEDEA_WASTE_COUNT; i++)
        sums[i] = isnan(own[i]) ? sums[i] : isnan(sums[i]) ? own[i] : sums[i] + own[i];
}

static int compare_wastes(const void *left, const void *right)
{
    const medea_job_waste *a = left, *b = right;
    const double keys[][2] = {{a->of[MEDEA_WASTE_UNUSED], b->of[MEDEA_WASTE_UNUSED]},
                              {medea_waste_lost(a), medea_waste_lost(b)},
                              {a->of[MEDEA_WASTE_ALLOCATED], b->of[MEDEA_WASTE_ALLOCATED]}};
    for (size_t i = 0; i < MEDEA_COUNT(keys); i++) {
        const double first = fmax(keys[i][0], -1), second = fmax(keys[i][1], -1);
        if (first != second)
            return first > second ? -1 : 1;
    }
    return strcmp(a->name ? a->name : "", b->name ? b->name : "");
}

static waste_columns find_columns(const medea_dataset *jobs, medea_pool *pool)
{
    const medea_table *table = jobs->table;
    waste_columns log = {medea_table_find(table, "run_time"),
                         medea_table_find(table, "processors"),
                         medea_table_find(table, "cpu_time"),
                         medea_table_find(table, "memory"),
                         medea_table_find(table, "requested_memory"),
                         medea_table_find(table, "gpus"),
                         medea_table_find(table, "energy"),
                         medea_table_find(table, "requested_time"),
                         .statuses = medea_job_classes_by(table, "status", pool)};
    log.endings = medea_pool_take(pool, log.statuses.count, sizeof *log.endings);
    for (size_t i = 0; log.endings && i < log.statuses.count; i++)
        log.endings[i] = ending_named(log.statuses.names[i]);
    /* SWF has no word for it: such a job is failed or cancelled. */
    log.infers_timeouts = jobs->run && jobs->run->format && strcmp(jobs->run->format, "swf") == 0;
    return log;
}

medea_job_waste *medea_job_waste_by(const medea_dataset *jobs, const char *by, medea_pool *pool,
                                    size_t *count)
{
    const waste_columns log = find_columns(jobs, pool);
    const medea_job_classes classes = medea_job_classes_by(jobs->table, by, pool);
    medea_job_waste *wastes = medea_pool_take(pool, classes.count + 1, sizeof *wastes);
    *count = 0;
    if (!wastes || !log.endings)
        return NULL;
    for (size_t i = 0; i <= classes.count; i++) {
        wastes[i].name = i < classes.count ? classes.names[i] : NULL;
        for (size_t kind = 0; kind < MEDEA_WASTE_COUNT; kind++)
            wastes[i].of[kind] = NAN;
    }
    for (size_t row = 0; row < jobs->table->row_count; row++)
        if (medea_job_number(log.run, row) >= 0)
            add_job(&log, row,
                    wastes[classes.count ? MEDEA_MIN(classes.of[row], classes.count) : 0].of);
    for (size_t i = 0; i <= classes.count; i++)
        if (wastes[i].of[MEDEA_WASTE_JOBS] > 0)
            wastes[(*count)++] = wastes[i];
    qsort(wastes, *count, sizeof *wastes, compare_wastes);
    return wastes;
}
