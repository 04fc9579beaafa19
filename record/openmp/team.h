/*
 * What OpenMP's constructs record, whichever runtime tells of them. Events come in the order that
 * Score-P gives them. Both runtimes run a task on the stack of whatever it interrupts, so tasks
 * nest like regions. Every function claims the thread for itself.
 *
 * A site is the address after a call in the program, or NULL.
 */
#ifndef MEDEA_RECORD_TEAM_H
#define MEDEA_RECORD_TEAM_H
#include "record/probe/thread.h"

typedef struct {
    uint64_t fork;   /* its number in the process, from 1; 0 if it is not recorded */
    uint64_t family; /* the same for all teams that one thread forks at one depth */
    const void *site;
} medea_team;

typedef struct medea_task {
    uint64_t id; /* creating thread|generation, which is 0 for an implicit task */
    const void *site;
    struct medea_task *interrupted; /* what the thread was running before */
    /* A wait that may be under way; see medea_openmp_expect_wait. */
    enum { MEDEA_WAIT_NONE, MEDEA_WAIT_EXPECTED, MEDEA_WAIT_ENTERED } wait;
    medea_construct wait_construct;
    const void *wait_site;
    uint64_t wait_start;
    uint64_t awaited_task; /* the wait is over if this one starts inside it */
} medea_task;

/** A thread's part in a team. */
typedef struct medea_member {
    medea_task task;
    medea_team team;
    unsigned index, depth;
    uint32_t created; /* how many tasks it has made */
    uint32_t loops;   /* how many loops and sections it has begun */
    const void *work_site;
    bool is_done; /* it has only the team's last barrier left, whose end it will not be told */
    struct medea_member *outer;
} medea_member;

typedef struct {
    medea_member *member; /* of the innermost team, or NULL */
    medea_task *running;
} medea_openmp_slot;

extern _Thread_local medea_openmp_slot medea_openmp __attribute__((tls_model("initial-exec")));

/** Whether this process is to record OpenMP at all. */
bool medea_openmp_is_wanted(void);

/** A NULL site stands for that of the parallel region. */
void medea_openmp_enter(medea_construct construct, const void *site);
void medea_openmp_leave(medea_construct construct);

/** The same for a thread that is claimed, and at a given time. */
void medea_openmp_enter_at(medea_thread *thread, medea_construct construct, const void *site,
                           uint64_t time);
uint64_t medea_openmp_key(medea_construct construct);

/** Enters a loop or sections. */
void medea_openmp_begin_work(medea_construct construct, const void *site);

medea_team medea_openmp_fork(unsigned requested, const void *site);
void medea_openmp_join(const medea_team *team);

/** `member` must last until the team is ended, by the same thread. */
void medea_openmp_begin_team(medea_member *member, const medea_team *team, unsigned index);
void medea_openmp_end_team(void);

/** Makes `count` tasks with consecutive ids. Returns the first, or 0 if they are not recorded. */
uint64_t medea_openmp_create_tasks(uint32_t count);

/** Adds a `depend` clause to the task that was just created. */
void medea_openmp_depend(const void *address, bool is_written);

void medea_openmp_resume_task(medea_task *task);
void medea_openmp_suspend_task(bool is_complete);

/** For a call of which only the end tells whether it was a wait. It is entered, as of now, when a
 * task starts inside it or when it turns out to be one. */
void medea_openmp_expect_wait(medea_construct construct, const void *site);
void medea_openmp_end_wait(bool was_wait);

/** Tells that an iteration of a doacross loop is done (DOACROSS_POST), or was waited for (_WAIT).
 * `iteration` is a hash of its numbers. */
void medea_openmp_doacross(medea_raw_kind kind, uint64_t iteration);

#endif
