/* The ranks of medea-mpi, without MPI itself. Like progress, they are process-wide.
 *
 * Rank 0, the leader, runs a command as medea would. For work that can be divided it summons the
 * others to a job, in which all run the same code and meet in exchanges:
 *
 *     leader:  put the arguments in medea_ranks_to_all();  medea_ranks_summon
 *     others:  medea_ranks_await;  take the arguments from medea_ranks_from(0)
 *     all:     any number of exchanges;  medea_ranks_finish, whatever has happened
 *
 * A rank that fails goes straight to medea_ranks_finish. That ends the exchange at which the others
 * wait, with its message. Only one thread calls these functions. */
#ifndef MEDEA_BASE_RANKS_H
#define MEDEA_BASE_RANKS_H
#include "base/fail.h"
#include "base/parcel.h"

typedef enum {
    MEDEA_JOB_NONE, /* the leader is done */
    MEDEA_JOB_IMPORT,
    MEDEA_JOB_TOTALS
} medea_job;

/** Both functions are collective, take an item for each rank, and leave out none but their own. */
typedef struct {
    uint32_t rank, count;
    void (*swap_numbers)(const uint64_t *out, uint64_t *in);
    void (*swap_parcels)(const medea_parcel *const *out,
                         const medea_parcel *in); /* of known sizes */
} medea_transport;

/** Borrows `transport` until medea_ranks_stop. False if memory runs out. */
bool medea_ranks_start(const medea_transport *transport);
void medea_ranks_stop(void);

/* 0 and 1 outside medea-mpi. */
uint32_t medea_rank(void);
uint32_t medea_rank_count(void);

/** Whether this is the leader, and there are others with nothing to do. */
bool medea_ranks_are_idle(void);
bool medea_ranks_are_at_work(void);

MEDEA_MUST_USE medea_status medea_ranks_summon(medea_job job, medea_error *err);
medea_job medea_ranks_await(void);

/** Returns `status`, or else the failure of the lowest rank that had one. */
medea_status medea_ranks_finish(medea_status status, medea_error *err);

/* What the next exchange sends. A parcel to all replaces those to single ranks. */
medea_parcel *medea_ranks_to(uint32_t rank);
medea_parcel *medea_ranks_to_all(void);

/** What the last exchange brought; from this rank too. */
medea_parcel *medea_ranks_from(uint32_t rank);

/** Frees that before the next exchange would. */
void medea_ranks_discard(void);

/* These two only return `status` unless that is MEDEA_OK. */
MEDEA_MUST_USE medea_status medea_ranks_exchange(medea_status status, medea_error *err);

/** Leaves on all ranks the `merge` of their `size` bytes, in the order of the ranks. */
typedef void medea_merge(void *into, const void *from, size_t size);
MEDEA_MUST_USE medea_status medea_ranks_combine(medea_status status, void *bytes, size_t size,
                                                medea_merge *merge, medea_error *err);

/* For arrays of uint64_t, of int64_t and of bool. */
medea_merge medea_merge_sums, medea_merge_least, medea_merge_flags;

/** Notes why the leader does some work alone. `reason` is a clause in static storage. */
void medea_ranks_note_alone(const char *reason);

/** The first such reason, or that there was no job at all; NULL if all was divided. */
const char *medea_ranks_why_alone(void);

#endif
