#include "record/probe/profile.h"
#include "record/common/mpi_functions.h"
#include "record/probe/nodes.h"
#include "record/probe/phase.h"
#include "record/probe/process.h"
#include "record/probe/throttle.h"
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum { SLICE_PERIOD_US = 250000, JOIN_SLOTS = 256, READING_MODE = 0 };

_Atomic uint64_t medea_profile_epoch;

/* When the latest OpenMP teams ended. A worker learns it only when it next has work. */
static struct {
    _Atomic uint64_t fork, time;
} joins[JOIN_SLOTS];

medea_profile *medea_profile_create(medea_log *log, bool is_main)
{
    medea_profile *profile =
        mmap(NULL, sizeof *profile, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (profile == MAP_FAILED) {
        medea_process_stop(errno);
        return NULL;
    }
    pthread_mutex_init(&profile->lock, NULL);
    profile->log = log;
    profile->is_main = is_main;
    profile->deadline = log ? 0 : UINT64_MAX;
    profile->current = profile->newest = &profile->root;
    profile->root.role = is_main ? MEDEA_NODE_CANDIDATE : MEDEA_NODE_PLAIN;
    profile->overflow = (medea_node){.target = &profile->overflow, .is_listed = true};
    medea_profile_add(profile, &profile->root, MEDEA_VALUE_VISITS, 1);
    return profile;
}

void medea_profile_destroy(medea_profile *profile)
{
    if (!profile)
        return;
    medea_nodes_release(profile);
    munmap(profile, sizeof *profile);
}

static void hand_over(medea_log *log, medea_node *node)
{
    uint64_t *values = node->values;
    if (values[MEDEA_VALUE_VISITS] || values[MEDEA_VALUE_TICKS])
        medea_log_event(
            log, MEDEA_RAW_VISITS, 0,
            (uint64_t[]){node->id, values[MEDEA_VALUE_VISITS], values[MEDEA_VALUE_TICKS]}, 3);
    for (unsigned kind = MEDEA_VALUE_TICKS + 1; kind < MEDEA_VALUE_COUNT; kind++)
        if (values[kind] || (kind == MEDEA_VALUE_PEAK && node->key.kind == MEDEA_RAW_COUNTER &&
                             values[MEDEA_VALUE_VISITS]))
            medea_log_event(log, MEDEA_RAW_VALUE, 0, (uint64_t[]){node->id, kind, values[kind]}, 3);
    node->earlier_visits += values[MEDEA_VALUE_VISITS];
    memset(values, 0, sizeof node->values);
}

static void write_mark(medea_profile *profile, medea_mark_kind kind, uint64_t node, uint64_t number)
{
    medea_log_event(profile->log, MEDEA_RAW_MARK, profile->last,
                    (uint64_t[]){kind, node, number, profile->slice_ticks}, 4);
}

/* Too frequent for a shield, so the owner notes that it may have the lock. */
static void lock_as_owner(medea_profile *profile)
{
    profile->is_locked_by_owner = true;
    pthread_mutex_lock(&profile->lock);
}

static void unlock_as_owner(medea_profile *profile)
{
    pthread_mutex_unlock(&profile->lock);
    profile->is_locked_by_owner = false;
}

void medea_profile_mend(medea_profile *profile)
{
    if (profile && profile->is_locked_by_owner) {
        pthread_mutex_init(&profile->lock, NULL);
        profile->is_locked_by_owner = false;
    }
}

/* The time that this takes goes to no node. */
void medea_profile_mark(medea_profile *profile, medea_mark_kind kind, const medea_node *node,
                        uint64_t number)
{
    const uint64_t start = medea_now();
    lock_as_owner(profile);
    if (profile->log) {
        for (medea_node *listed; (listed = profile->listed);) {
            profile->listed = listed->next_listed;
            hand_over(profile->log, listed);
            listed->is_listed = false;
        }
        write_mark(profile, kind, node->id, number);
        if (profile->is_main && kind != MEDEA_MARK_PLAIN)
            atomic_store_explicit(&medea_profile_epoch, profile->epoch = profile->last,
                                  memory_order_relaxed);
    }
    unlock_as_owner(profile);
    profile->slice_ticks = medea_now() - start;
    profile->last += profile->slice_ticks;
}

static uint64_t no_later_than_join(const medea_profile *profile, uint64_t time)
{
    const uint64_t fork = joins[profile->fork % JOIN_SLOTS].fork;
    const uint64_t joined = joins[profile->fork % JOIN_SLOTS].time;
    if (fork != profile->fork)
        return fork < profile->fork ? time : 0;
    return joined < time ? joined : time;
}

/* The owner may still be running, so its list is left alone. */
void medea_profile_close(medea_profile *profile)
{
    if (!profile)
        return;
    pthread_mutex_lock(&profile->lock);
    if (profile->log) {
        const uint64_t end = profile->fork ? no_later_than_join(profile, medea_now()) : medea_now();
        const uint64_t last = profile->last;
        profile->current->values[MEDEA_VALUE_TICKS] += end > last ? end - last : 0;
        for (medea_node *node = profile->newest; node; node = node->older)
            hand_over(profile->log, node);
        profile->last = end > last ? end : last;
        write_mark(profile, MEDEA_MARK_LAST, 0, 0);
        profile->log = NULL;
    }
    pthread_mutex_unlock(&profile->lock);
}

static void publish(medea_profile *profile)
{
    medea_profile_mark(profile, MEDEA_MARK_PLAIN, &profile->root, profile->epoch);
    profile->last_slice = profile->last;
    const medea_log *log = profile->log;
    if (log)
        medea_log_save(log);
}

void medea_profile_attend(medea_profile *profile, uint64_t time)
{
    medea_profile_advance(profile, time);
    if (profile->epoch != medea_profile_epoch) {
        profile->epoch = medea_profile_epoch;
        medea_profile_mark(profile, MEDEA_MARK_PLAIN, &profile->root, profile->epoch);
    }
    if (time < profile->deadline)
        return;
    const uint64_t period = medea_clock_rough_ticks(SLICE_PERIOD_US);
    if (profile->last - profile->last_slice >= period)
        publish(profile);
    profile->deadline =
        medea_process_budget_ppm ? medea_throttle_judge(profile) : profile->last_slice + period;
}

medea_node *medea_profile_enter(medea_profile *profile, medea_raw_kind kind, uint64_t what,
                                uint64_t site, uint64_t time)
{
    medea_profile_advance(profile, time);
    if (time >= profile->deadline ||
        profile->epoch != atomic_load_explicit(&medea_profile_epoch, memory_order_relaxed))
        medea_profile_attend(profile, time);
    medea_node *node = medea_nodes_child(profile, (medea_node_key){what, site, kind});
    if (node->role != MEDEA_NODE_PLAIN)
        medea_phase_enter(profile, node);
    node->values[MEDEA_VALUE_VISITS]++; /* it is listed when it is first charged */
    profile->callers[profile->depth++] = profile->current;
    return profile->current = node;
}

void medea_profile_leave_any(medea_profile *profile, uint64_t time)
{
    if (profile->depth == 0)
        return;
    medea_profile_advance(profile, profile->fork ? no_later_than_join(profile, time) : time);
    if (profile->current->role != MEDEA_NODE_PLAIN)
        medea_phase_leave(profile, profile->current);
    profile->current = profile->callers[--profile->depth];
}

medea_node *medea_profile_touch(medea_profile *profile, medea_raw_kind kind, uint64_t what,
                                uint64_t site)
{
    medea_node *node = medea_nodes_child(profile, (medea_node_key){what, site, kind});
    medea_profile_add(profile, node, MEDEA_VALUE_VISITS, 1);
    return node;
}

static void take_counter(medea_profile *profile, const uint64_t *words)
{
    uint64_t *values = medea_profile_touch(profile, MEDEA_RAW_COUNTER, words[0], 0)->values;
    double peak, value;
    memcpy(&peak, &values[MEDEA_VALUE_PEAK], sizeof peak);
    memcpy(&value, &words[1], sizeof value);
    if (values[MEDEA_VALUE_VISITS] == 1 || __builtin_isgreater(value, peak))
        values[MEDEA_VALUE_PEAK] = words[1];
}

static void take_team(medea_profile *profile, bool begins, uint64_t time, const uint64_t *words)
{
    const uint64_t fork = words[0], index = words[1];
    if (index > 0) {
        profile->fork = begins ? fork : 0;
    } else if (!begins) {
        joins[fork % JOIN_SLOTS].time = time;
        joins[fork % JOIN_SLOTS].fork = fork;
    }
    if (profile->has_team)
        return;
    profile->has_team = true; /* the first one gives the thread its number */
    lock_as_owner(profile);
    if (profile->log)
        medea_log_event(profile->log, MEDEA_RAW_TEAM_BEGIN, time, words, 2);
    unlock_as_owner(profile);
}

static void add_here(medea_profile *profile, medea_value_kind kind, uint64_t amount)
{
    medea_profile_add(profile, profile->current, kind, amount);
}

static void take_amounts(medea_profile *profile, medea_raw_kind kind, const uint64_t *words)
{
    if (kind == MEDEA_RAW_SEND) {
        add_here(profile, MEDEA_VALUE_MESSAGES_SENT, 1);
        add_here(profile, MEDEA_VALUE_BYTES_SENT, words[2]);
    } else if (kind == MEDEA_RAW_RECEIVE) {
        add_here(profile, MEDEA_VALUE_MESSAGES_RECEIVED, 1);
        add_here(profile, MEDEA_VALUE_BYTES_RECEIVED, words[2]);
    } else if (kind == MEDEA_RAW_COLLECTIVE_END) {
        add_here(profile, MEDEA_VALUE_BYTES_SENT, words[2]);
        add_here(profile, MEDEA_VALUE_BYTES_RECEIVED, words[3]);
    } else if (kind == MEDEA_RAW_WINDOW && words[0] >= MEDEA_WINDOW_PUT &&
               words[0] <= MEDEA_WINDOW_ATOMIC) {
        add_here(profile, MEDEA_VALUE_BYTES_SENT, words[3]);
        add_here(profile, MEDEA_VALUE_BYTES_RECEIVED, words[4]);
    } else if (kind == MEDEA_RAW_IO_COMPLETE) {
        const bool reads = words[3] >> 32 == READING_MODE;
        add_here(profile, reads ? MEDEA_VALUE_BYTES_READ : MEDEA_VALUE_BYTES_WRITTEN, words[1]);
    }
}

static void enter_call(medea_profile *profile, uint64_t time, const uint64_t *words)
{
    medea_profile_enter(profile, MEDEA_RAW_ENTER_MPI, words[0], words[1], time);
    if (words[0] == MEDEA_MPI_Finalize || words[0] == MEDEA_MPI_Abort) {
        medea_profile_advance(profile, time);
        publish(profile); /* the process may never reach its exit */
    }
}

void medea_profile_take(medea_profile *profile, medea_raw_kind kind, uint64_t time,
                        const uint64_t *words)
{
    if (kind == MEDEA_RAW_ENTER_MPI) {
        enter_call(profile, time, words);
    } else if (kind == MEDEA_RAW_ENTER_OPENMP) {
        medea_profile_enter(profile, kind, words[0], words[1], time);
    } else if (kind == MEDEA_RAW_ENTER_NAMED || kind == MEDEA_RAW_ENTER_ITERATION) {
        profile->number = kind == MEDEA_RAW_ENTER_ITERATION ? words[1] : 0;
        medea_profile_enter(profile, kind, words[0], words[kind == MEDEA_RAW_ENTER_NAMED ? 1 : 2],
                            time);
    } else if (kind == MEDEA_RAW_COUNTER) {
        take_counter(profile, words);
    } else if (kind == MEDEA_RAW_TEAM_BEGIN || kind == MEDEA_RAW_TEAM_END) {
        take_team(profile, kind == MEDEA_RAW_TEAM_BEGIN, time, words);
    } else if (kind == MEDEA_RAW_UNWIND) {
        while (profile->depth > words[0])
            medea_profile_leave_any(profile, time);
    } else {
        take_amounts(profile, kind, words);
    }
}
