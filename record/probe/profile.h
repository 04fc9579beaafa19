/*
 * A thread's call tree, which takes its events when a profile is asked for. Between two events the
 * time goes to the current node. Now and then what the nodes have gained is written to the log as
 * a slice (common/raw.h), so memory grows with the call paths alone. Nothing here changes errno.
 */
#ifndef MEDEA_RECORD_PROFILE_H
#define MEDEA_RECORD_PROFILE_H
#include "record/probe/log.h"
#include <pthread.h>

enum { MEDEA_MAX_DEPTH = 1 << 16, MEDEA_NODE_SLOTS = 1 << 11 };

/* The second word of a MEDEA_RAW_ENTER_PROBE node is its medea_probe_kind. */
typedef struct {
    uint64_t what, site;
    medea_raw_kind kind;
} medea_node_key;

typedef enum {
    MEDEA_NODE_PLAIN,
    MEDEA_NODE_CANDIDATE, /* for the main loop */
    MEDEA_NODE_PHASE      /* by the user's word */
} medea_node_role;

typedef struct medea_node {
    medea_node_key key;
    uint8_t role;
    bool is_listed; /* among those that have gained something */
    bool is_kept;   /* leads to communication or to the phase, so it is never switched off */
    bool is_doomed; /* its probe is to switch itself off */
    struct medea_node *parent;
    struct medea_node *target; /* itself, or the caller that deep recursion returns to */
    uint64_t values[MEDEA_VALUE_COUNT];
    struct medea_node *next_listed, *first_child, *next_sibling, *older;
    uint32_t id, depth;
    uint64_t earlier_visits, judged_visits; /* up to the last slice, and to the last judgement */
    uint64_t turns, first_turn, last_turn, turn_before_last;
    unsigned turns_in_step;
} medea_node;

typedef struct {
    medea_node *current, *listed;
    uint64_t last;     /* the time up to which the nodes are charged */
    uint64_t deadline; /* for the next chores */
    uint64_t epoch;    /* medea_profile_epoch, as this thread last saw it */
    uint64_t fork;     /* of the OpenMP team that it works in for another thread, or 0 */
    size_t depth;
    uint64_t number; /* of the iteration that is being entered */
    uint64_t last_slice, slice_ticks;
    uint64_t last_judgement, judged_ns, spent_ps;
    bool is_main, has_phase, has_team;
    bool is_locked_by_owner;
    medea_log *log;       /* NULL once it is closed */
    pthread_mutex_t lock; /* of the log, against the thread that ends the process */
    medea_node *newest, *spare, *spare_end, root, overflow;
    struct medea_node_block *blocks;
    medea_node *slots[MEDEA_NODE_SLOTS];
    medea_node *callers[MEDEA_MAX_DEPTH + 2]; /* the frames, and an MPI call */
} medea_profile;

/** The time of the main thread's latest mark. Other threads cut their slices when it changes. */
extern _Atomic uint64_t medea_profile_epoch;

/** A NULL `log` gives a profile that writes nothing. Without memory, recording stops. */
medea_profile *medea_profile_create(medea_log *log, bool is_main);
void medea_profile_destroy(medea_profile *profile);

/** Writes the last slice. Any thread may call it. Both accept NULL. */
void medea_profile_close(medea_profile *profile);

/** Lets the owner go on after it was cut short in any function here. Accepts NULL. */
void medea_profile_mend(medea_profile *profile);

/** Returns the node that is entered. */
medea_node *medea_profile_enter(medea_profile *profile, medea_raw_kind kind, uint64_t what,
                                uint64_t site, uint64_t time);

/** medea_profile_leave, for a node with a role or a thread in another's team too. */
MEDEA_EXPORT void medea_profile_leave_any(medea_profile *profile, uint64_t time);

/** Takes an event of any other kind. */
MEDEA_EXPORT void medea_profile_take(medea_profile *profile, medea_raw_kind kind, uint64_t time,
                                     const uint64_t *words);

/** Visits a child of the current node that takes no time, and returns it. */
medea_node *medea_profile_touch(medea_profile *profile, medea_raw_kind kind, uint64_t what,
                                uint64_t site);

/** Does what is due at `time`: following the main thread, the budget, a slice for the readers. */
void medea_profile_attend(medea_profile *profile, uint64_t time);

/** Ends a slice, at the time of the last event. */
void medea_profile_mark(medea_profile *profile, medea_mark_kind kind, const medea_node *node,
                        uint64_t number);

static inline void medea_profile_add(medea_profile *profile, medea_node *node,
                                     medea_value_kind kind, uint64_t amount)
{
    node->values[kind] += amount;
    if (!node->is_listed) {
        node->is_listed = true;
        node->next_listed = profile->listed;
        profile->listed = node;
    }
}

/** Charges the current node up to `time`. Some events are dated back; time never is. */
static inline void medea_profile_advance(medea_profile *profile, uint64_t time)
{
    const uint64_t ticks = time > profile->last ? time - profile->last : 0;
    medea_profile_add(profile, profile->current, MEDEA_VALUE_TICKS, ticks);
    profile->last += ticks;
}

static inline void medea_profile_leave(medea_profile *profile, uint64_t time)
{
    if (profile->depth == 0 || profile->fork || profile->current->role != MEDEA_NODE_PLAIN) {
        medea_profile_leave_any(profile, time);
        return;
    }
    medea_profile_advance(profile, time);
    profile->current = profile->callers[--profile->depth];
}

#endif
