#include "record/probe/thread.h"
#include "record/probe/costs.h"
#include "record/probe/sampling.h"
#include "record/probe/shield.h"
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Small enough to stay in the cache, and for a flush to take under a millisecond. */
enum { EVENT_BUFFER_BYTES = 1024 * 1024, SLICE_BUFFER_BYTES = 64 * 1024 };

/* A replaced thread ends within microseconds, unless the machine is crowded. Each vacant seat keeps
 * two mappings, of which a process may have 65,530. */
enum { SEAT_PATIENCE_NS = 50 * 1000 * 1000, SEAT_LOOK_NS = 1000 * 1000, MAX_VACANT_SEATS = 2048 };

_Thread_local medea_thread_slot medea_current;

static pthread_mutex_t threads_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t seat_vacated = PTHREAD_COND_INITIALIZER;
static pthread_key_t ending;
static medea_thread *threads;
static unsigned begun_count, vacant_count;

/* LeakSanitizer does not look into mappings, and would fail the program for what they point to. */
__attribute__((weak, visibility("default"))) void __lsan_register_root_region(const void *, size_t);
__attribute__((weak, visibility("default"))) void __lsan_unregister_root_region(const void *,
                                                                                size_t);
#define POINTER_BYTES offsetof(medea_thread, known_code)

/* The calling thread records into `thread` from here on. */
static void occupy(medea_thread *thread)
{
    pthread_setspecific(ending, thread);
    medea_current.thread = thread;
    medea_sampler_attach(thread->number);
}

/* The calling thread is ending, perhaps by a cancellation inside a probe. */
static void vacate(medea_thread *thread)
{
    if (medea_current.busy)
        medea_thread_recover(thread, thread->depth);
    medea_thread_release();
    medea_openmp_end_stale_team();
    medea_current = (medea_thread_slot){.busy = true};
}

/* Returns false if nobody will come for it, and it has been taken off the list. */
static bool keep_vacant(medea_thread *thread)
{
    pthread_mutex_lock(&threads_lock);
    const bool is_kept = thread->seat && thread->depth == 0 && vacant_count < MAX_VACANT_SEATS;
    if (is_kept) {
        thread->is_vacant = true;
        vacant_count++;
        pthread_cond_broadcast(&seat_vacated);
    } else {
        medea_thread **link = &threads;
        while (*link != thread)
            link = &(*link)->next;
        *link = thread->next;
    }
    pthread_mutex_unlock(&threads_lock);
    return is_kept;
}

static void end_thread(void *argument)
{
    medea_thread *thread = argument;
    if (medea_current.thread != thread) /* disowned by a fork */
        return;
    medea_shield_raise();
    vacate(thread);
    if (!keep_vacant(thread)) {
        medea_profile_close(thread->profile);
        medea_profile_destroy(thread->profile);
        medea_log_close(&thread->log);
        medea_map_clear(&thread->met_code);
        free(thread->scratch);
        if (__lsan_unregister_root_region)
            __lsan_unregister_root_region(thread, POINTER_BYTES);
        munmap(thread, sizeof *thread);
    }
    medea_shield_lower();
}

static void register_thread(medea_thread *thread, const char *folder)
{
    if (__lsan_register_root_region)
        __lsan_register_root_region(thread, POINTER_BYTES);
    pthread_mutex_lock(&threads_lock);
    bool is_first = begun_count++ == 0;
    if (is_first)
        pthread_key_create(&ending, end_thread);
    char name[32];
    const bool is_main = gettid() == getpid(), profiles = medea_process_profiles;
    thread->number = is_main ? 0 : begun_count;
    snprintf(name, sizeof name, "thread-%u", thread->number);
    medea_log_open(&thread->log, folder, name, profiles ? SLICE_BUFFER_BYTES : EVENT_BUFFER_BYTES);
    if (profiles)
        thread->profile = medea_profile_create(&thread->log, is_main);
    thread->next = threads;
    threads = thread;
    pthread_mutex_unlock(&threads_lock);
    occupy(thread);
    if (is_first)
        medea_costs_measure(thread);
}

/* If this fails the thread stays claimed, so that later probes return at once. */
medea_thread *medea_thread_begin(void)
{
    if (!medea_process_raw_folder()) {
        medea_process_note_lost_events();
        return NULL;
    }
    medea_shield_raise();
    const uintptr_t claim = medea_current.busy;
    const uint64_t start = medea_now();
    const char *folder = medea_process_begin();
    medea_thread *thread =
        mmap(NULL, sizeof *thread, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (thread == MAP_FAILED)
        medea_process_stop(errno);
    else
        register_thread(thread, folder);
    if (medea_current.thread && medea_current.thread->profile) /* this was not the program's time */
        medea_current.thread->profile->last = medea_now() - start;
    medea_current.busy = claim;
    medea_shield_lower();
    return medea_current.thread;
}

static medea_thread *find_in_seat(uint64_t seat)
{
    medea_thread *found = NULL;
    for (medea_thread *thread = threads; thread; thread = thread->next)
        if (thread->seat == seat && (!found || thread->is_vacant))
            found = thread;
    return found;
}

/* The last thread there may be about to end, or to move to another seat without a word. */
static medea_thread *await_vacancy(uint64_t seat)
{
    const uint64_t start_ns = medea_clock_steady_ns();
    pthread_mutex_lock(&threads_lock);
    medea_thread *thread;
    while ((thread = find_in_seat(seat)) && !thread->is_vacant &&
           medea_clock_steady_ns() - start_ns < SEAT_PATIENCE_NS) {
        const uint64_t until_ns = medea_clock_ns(CLOCK_REALTIME) + SEAT_LOOK_NS;
        pthread_cond_timedwait(
            &seat_vacated, &threads_lock,
            &(struct timespec){(time_t)(until_ns / 1000000000), (long)(until_ns % 1000000000)});
    }
    if (thread && thread->is_vacant) {
        thread->is_vacant = false;
        vacant_count--;
    } else {
        thread = NULL;
    }
    pthread_mutex_unlock(&threads_lock);
    return thread;
}

void medea_thread_take_seat(uint64_t seat)
{
    if (!medea_current.thread && !medea_current.busy) {
        medea_shield_raise();
        medea_thread *vacant = await_vacancy(seat);
        if (vacant)
            occupy(vacant);
        medea_shield_lower();
    }
    medea_thread *thread = medea_thread_claim();
    if (thread) {
        atomic_store_explicit(&thread->seat, seat, memory_order_relaxed);
        medea_thread_release();
    }
}

/* In a forked copy the lock may be held by a thread that was not copied. */
void medea_thread_for_each(void (*action)(medea_thread *))
{
    if (!medea_process_raw_folder())
        return;
    medea_shield_raise();
    pthread_mutex_lock(&threads_lock);
    for (medea_thread *thread = threads; thread; thread = thread->next)
        action(thread);
    pthread_mutex_unlock(&threads_lock);
    medea_shield_lower();
}

static void save(medea_thread *thread)
{
    medea_profile_close(thread->profile);
    medea_log_save(&thread->log);
}

void medea_thread_save_all(void)
{
    medea_thread_for_each(save);
}

void medea_thread_disown(void)
{
    if (medea_current.thread) /* the fork may have come from inside a probe */
        medea_log_open(&medea_current.thread->log, NULL, NULL, 0);
    medea_current = (medea_thread_slot){0};
}

void medea_thread_unwind(medea_thread *thread, size_t depth, uint64_t time)
{
    while (thread->depth > depth)
        if (--thread->depth < MEDEA_MAX_DEPTH && thread->frames[thread->depth].recorded)
            medea_thread_mark(thread, MEDEA_RAW_LEAVE, time);
}

void medea_thread_recover(medea_thread *thread, size_t depth)
{
    medea_log_mend(&thread->log);
    medea_profile_mend(thread->profile);
    medea_current.fortran_site = NULL;
    thread->depth = depth;
    uint64_t still_open = 0;
    for (size_t i = 0; i < depth && i < MEDEA_MAX_DEPTH; i++)
        still_open += thread->frames[i].recorded;
    MEDEA_WRITE(thread, MEDEA_RAW_UNWIND, medea_now(), still_open);
}

bool medea_thread_pop_at(medea_thread *thread, uint64_t key, uint64_t time)
{
    if (thread->depth > MEDEA_MAX_DEPTH) {
        thread->depth--;
        return true;
    }
    size_t found = thread->depth;
    while (found > 0 && thread->frames[found - 1].key != key)
        found--;
    if (found == 0)
        return false;
    medea_thread_unwind(thread, found - 1, time);
    return true;
}
