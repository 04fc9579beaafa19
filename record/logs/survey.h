/* What writing one thread's events needs to know about the other threads of its process. */
#ifndef MEDEA_RECORD_LOGS_SURVEY_H
#define MEDEA_RECORD_LOGS_SURVEY_H
#include "record/logs/recording.h"

typedef struct {
    uint64_t members;   /* a hash of who was where in the team */
    uint64_t end_ticks; /* of its primary thread; 0 if it never ended */
} medea_fork;

typedef struct {
    uint32_t id;
    uint64_t *acquired_ticks; /* ascending, so that a position is an acquisition order */
    size_t count;
} medea_lock;

typedef struct {
    medea_fork *forks; /* by their number */
    size_t fork_count;
    medea_map locks;
} medea_survey;

/** Reads the process's events once. Also sets its last_ticks, and orders its threads. */
void medea_survey_process(medea_survey *survey, medea_recorded_process *process);

/** The number of times that the lock was acquired before `ticks`. */
size_t medea_lock_order(const medea_lock *lock, uint64_t ticks);

/** Sorts the threads after the main one by their `first_index`, and then by their start. */
void medea_survey_order_threads(medea_recorded_process *process);

#endif
