/* When running jobs give their processors back: a treap by time, with the sum of each subtree.
 * Every operation takes logarithmic time. */
#ifndef MEDEA_ANALYSIS_JOBS_SCHEDULER_RELEASES_H
#define MEDEA_ANALYSIS_JOBS_SCHEDULER_RELEASES_H
#include "base/map.h"

typedef struct {
    double time, processors;
    uint32_t job;
} medea_job_release;

/** Starts as {0}. */
typedef struct {
    struct medea_release_node *nodes; /* node 0 stands for none */
    size_t count, capacity;
    uint32_t root, unused;
} medea_job_releases;

/** False if memory runs out. */
bool medea_job_releases_add(medea_job_releases *releases, medea_job_release release);

/** Removes one that was added. */
void medea_job_releases_remove(medea_job_releases *releases, medea_job_release release);

/** The earliest; its time is infinite if there is none. */
medea_job_release medea_job_releases_first(const medea_job_releases *releases);

/** The earliest time by which so many processors are back. That many must be in use. */
double medea_job_releases_time_for(const medea_job_releases *releases, double processors);

/** The processors that are back by `time`. */
double medea_job_releases_by(const medea_job_releases *releases, double time);

void medea_job_releases_release(medea_job_releases *releases);

#endif
