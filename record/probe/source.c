/* A token is twice the depth of the visit's frame, and 1 more while its trips are wanted. */
#include "record/probe/source.h"
#include "record/probe/filter.h"
#include "record/probe/phase.h"
#include "record/probe/shield.h"
#include "record/probe/thread.h"
#include "record/probe/throttle.h"
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* A loop that has only branches enters nothing, so its counts must look at the clock. */
enum { COUNTS_PER_LOOK = 1 << 14 };

/* A build that was up to date has not said which files hold probes, so they say it themselves. */
static void tell_origin(const char *output)
{
    static _Atomic bool is_unwanted;
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/journal", medea_process_raw_folder());
    const int file = is_unwanted ? -1 : open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    is_unwanted = file < 0;
    if (file >= 0) {
        dprintf(file, "output\t%s\n", output);
        close(file);
    }
}

static void offer(medea_source_probe *probes, unsigned long count)
{
    if (!medea_process_raw_folder())
        return;
    medea_shield_raise();
    const uintptr_t was_busy = medea_current.busy;
    medea_current.busy = true; /* the filter allocates, and malloc may be instrumented */
    for (medea_source_probe *probe = probes; probe < probes + count; probe++)
        if (probe->kind == MEDEA_PROBE_ORIGIN)
            tell_origin(probe->name);
        else
            probe->is_on = medea_filter_keeps(probe->id, probe->name, probe->function);
    medea_current.busy = was_busy;
    medea_shield_lower();
}

static void make_known(medea_source_probe *probe)
{
    if (__atomic_load_n(&probe->is_noted, __ATOMIC_ACQUIRE))
        return;
    medea_note("probe %lu %u %u %s\t%s\t%s", probe->id, probe->kind, probe->line, probe->name,
               probe->function, probe->file);
    __atomic_store_n(&probe->is_noted, true, __ATOMIC_RELEASE);
}

static void switch_off(medea_source_probe *probe, medea_node *node)
{
    if (node)
        medea_throttle_note_off(node);
    __atomic_store_n(&probe->is_on, false, __ATOMIC_RELAXED);
}

/* Returns whether the visit's trips are wanted. */
static bool enter_in_profile(medea_profile *profile, medea_source_probe *probe)
{
    medea_node *node =
        medea_profile_enter(profile, MEDEA_RAW_ENTER_PROBE, probe->id, probe->kind, medea_now());
    if (node->is_doomed)
        switch_off(probe, node);
    return probe->kind == MEDEA_PROBE_LOOP && node->role != MEDEA_NODE_PLAIN;
}

static unsigned long enter(medea_source_probe *probe)
{
    medea_thread *thread = medea_thread_claim();
    if (!thread)
        return 0;
    make_known(probe);
    bool wants_trips = false;
    if (medea_thread_push(thread, probe->id, MEDEA_CALLERS_STACK(), true)) {
        if (thread->profile)
            wants_trips = enter_in_profile(thread->profile, probe);
        else
            MEDEA_WRITE(thread, MEDEA_RAW_ENTER_PROBE, medea_now(), probe->id);
    }
    const unsigned long token = 2 * thread->depth + wants_trips;
    medea_thread_release();
    return token;
}

/* The end of a user's region may have closed the frame already. */
static void leave(const medea_source_probe *probe, unsigned long token, unsigned long trips)
{
    medea_thread *thread = medea_thread_claim();
    if (!thread)
        return;
    const size_t depth = token / 2;
    if (depth > MEDEA_MAX_DEPTH) {
        medea_thread_unwind(thread, depth - 1, 0);
    } else if (depth <= thread->depth && thread->frames[depth - 1].key == probe->id) {
        const uint64_t now = medea_now();
        if (thread->depth > depth)
            medea_thread_unwind(thread, depth, now);
        if (thread->frames[--thread->depth].recorded) {
            if (thread->profile)
                thread->profile->current->values[MEDEA_VALUE_TRIPS] += trips;
            medea_thread_mark(thread, MEDEA_RAW_LEAVE, now);
        }
    }
    medea_thread_release();
}

/* Returns an even token if this trip is the caller's to count. */
static unsigned long trip(unsigned long token)
{
    medea_thread *thread = medea_thread_claim();
    if (!thread)
        return token - 1;
    medea_profile *profile = thread->profile;
    medea_node *loop = profile->current;
    bool is_counted = thread->depth == token / 2 && loop->role != MEDEA_NODE_PLAIN;
    if (is_counted) {
        medea_profile_attend(profile, medea_now());
        medea_phase_trip(profile, loop);
        medea_profile_add(profile, loop, MEDEA_VALUE_TRIPS, 1);
    } else if (thread->depth != token / 2) {
        medea_note_warning("a region stayed open from one trip of a loop into the next, so that "
                           "the loop's iterations could not be told apart from there on");
    }
    medea_thread_release();
    return token - !is_counted;
}

static void count_in_profile(medea_profile *profile, medea_source_probe *probe, int is_taken)
{
    make_known(probe);
    medea_node *node = medea_profile_touch(profile, MEDEA_RAW_ENTER_PROBE, probe->id, probe->kind);
    node->values[MEDEA_VALUE_TAKEN] += is_taken != 0;
    if (node->values[MEDEA_VALUE_VISITS] % COUNTS_PER_LOOK == 0)
        medea_profile_attend(profile, medea_now());
    if (node->is_doomed)
        switch_off(probe, node);
}

static void count(medea_source_probe *probe, int is_taken)
{
    medea_thread *thread = medea_process_is_recording() ? medea_thread_claim() : NULL;
    if (!thread)
        return;
    if (thread->profile)
        count_in_profile(thread->profile, probe, is_taken);
    else
        switch_off(probe, NULL); /* traces hold no counts */
    medea_thread_release();
}

static void resume(unsigned long token)
{
    medea_thread *thread = medea_thread_claim();
    if (!thread)
        return;
    medea_thread_unwind(thread, token / 2, medea_now());
    medea_thread_release();
}

const medea_source_probes medea_source_probes_1 = {offer, enter, leave, trip, count, resume};
