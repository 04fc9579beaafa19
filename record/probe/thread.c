#include "record/probe/thread.h"
#include "record/probe/costs.h"
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Small enough to stay in the cache, and for a flush to take under a millisecond. */
enum { EVENT_BUFFER_BYTES = 1024 * 1024, SLICE_BUFFER_BYTES = 64 * 1024 };

_Thread_local medea_thread_slot medea_current;

static pthread_mutex_t threads_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t ending;
static medea_thread *threads;
static unsigned begun_count;

static void end_thread(void *argument)
{
    medea_thread *thread = argument;
    if (medea_current.thread != thread) /* disowned by a fork */
        return;
    medea_current = (medea_thread_slot){.busy = true};
    pthread_mutex_lock(&threads_lock);
    medea_thread **link = &threads;
    while (*link != thread)
        link = &(*link)->next;
    *link = thread->next;
    pthread_mutex_unlock(&threads_lock);
    medea_profile_close(thread->profile);
    medea_profile_destroy(thread->profile);
    medea_log_close(&thread->log);
    free(thread->scratch);
    munmap(thread, sizeof *thread);
}

static void register_thread(medea_thread *thread, const char *folder)
{
    pthread_mutex_lock(&threads_lock);
    bool is_first = begun_count++ == 0;
    if (is_first)
        pthread_key_create(&ending, end_thread);
    char name[32];
    const bool is_main = gettid() == getpid(), profiles = medea_process_profiles;
    snprintf(name, sizeof name, "thread-%u", is_main ? 0 : begun_count);
    medea_log_open(&thread->log, folder, name, profiles ? SLICE_BUFFER_BYTES : EVENT_BUFFER_BYTES);
    if (profiles)
        thread->profile = medea_profile_create(&thread->log, is_main);
    thread->next = threads;
    threads = thread;
    pthread_mutex_unlock(&threads_lock);
    pthread_setspecific(ending, thread);
    medea_current.thread = thread;
    if (is_first)
        medea_costs_measure(thread);
}

/* If this fails the thread stays claimed, so that later probes return at once. */
medea_thread *medea_thread_begin(void)
{
    if (!medea_process_raw_folder())
        return NULL;
    int saved_errno = errno;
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
    errno = saved_errno;
    return medea_current.thread;
}

void medea_thread_save_all(void)
{
    pthread_mutex_lock(&threads_lock);
    for (const medea_thread *thread = threads; thread; thread = thread->next) {
        medea_profile_close(thread->profile);
        medea_log_save(&thread->log);
    }
    pthread_mutex_unlock(&threads_lock);
}

void medea_thread_disown(void)
{
    if (medea_current.thread) /* the fork may have come from inside a probe */
        medea_log_open(&medea_current.thread->log, NULL, NULL, 0);
    medea_current = (medea_thread_slot){.busy = true};
}

void medea_thread_unwind(medea_thread *thread, size_t depth, uint64_t time)
{
    while (thread->depth > depth)
        if (--thread->depth < MEDEA_MAX_DEPTH && thread->frames[thread->depth].recorded)
            medea_thread_mark(thread, MEDEA_RAW_LEAVE, time);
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
