/* Critical and ordered sections, and lock routines. Every function claims the thread for itself. */
#ifndef MEDEA_RECORD_MUTEX_H
#define MEDEA_RECORD_MUTEX_H
#include "record/openmp/team.h"

typedef enum {
    MEDEA_MUTEX_CRITICAL,
    MEDEA_MUTEX_ORDERED,
    MEDEA_MUTEX_LOCK,
    MEDEA_MUTEX_NEST_LOCK
} medea_mutex_kind;

/** The lock that stands for the turn in the current ordered loop; 0 outside a team. */
uint64_t medea_mutex_of_turn(void);

/** A test of a lock may fail without another word, so nothing is written before the acquisition. */
void medea_mutex_request(const void *site);

/** With a `lock` of 0, these two write only the regions. */
void medea_mutex_acquired(medea_mutex_kind kind, uint64_t lock);
void medea_mutex_release(medea_mutex_kind kind, uint64_t lock, const void *site);

/** Writes an ACQUIRE or a RELEASE without a region of its own. */
void medea_mutex_mark(medea_raw_kind kind, uint64_t lock);

/** Leaves the region in which the lock was released. */
void medea_mutex_released(medea_mutex_kind kind);

#endif
