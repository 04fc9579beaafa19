/* The jobs that wait, in order of arrival.
 *
 * Backfilling asks for the earliest job that is narrow and short enough. A long queue is full of
 * narrow long jobs and wide short ones, so one index over both would prune nothing. Each width has
 * its own line instead, indexed by estimate, and a tree over the widths finds the lines to ask. No
 * operation takes time in proportion to the queue. */
#ifndef MEDEA_ANALYSIS_JOBS_SCHEDULER_QUEUE_H
#define MEDEA_ANALYSIS_JOBS_SCHEDULER_QUEUE_H
#include "analysis/jobs/scheduler/schedule.h"

typedef struct medea_job_queue medea_job_queue;

/** Room for a job to pass the head of the queue. */
typedef struct {
    double now, deadline; /* a job that ends by the deadline may take */
    double idle;          /* so many processors, and any other job */
    double extra;         /* so many */
} medea_job_hole;

/** An empty queue for any of `jobs`, which it borrows. NULL if memory runs out. */
medea_job_queue *medea_job_queue_create(const medea_rigid_job *jobs, size_t count);
void medea_job_queue_destroy(medea_job_queue *queue);

/** Adds a job that is later than all before it. False if memory runs out. */
bool medea_job_queue_add(medea_job_queue *queue, uint32_t job);

/** The earliest job, or MEDEA_NONE. */
uint32_t medea_job_queue_head(const medea_job_queue *queue);

/** Removes and returns the earliest job that fits `hole`, or returns MEDEA_NONE. */
uint32_t medea_job_queue_take(medea_job_queue *queue, const medea_job_hole *hole);

#endif
