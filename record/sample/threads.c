/* Every thread has a sampler from its start, but for those that MPI makes for itself, and OpenMP's
 * workers on libgomp, which get one with their first event. */
#include "record/sample/threads.h"
#include "record/probe/sampling.h"
#include "record/probe/shield.h"
#include "record/probe/thread.h"
#include "record/sample/next.h"
#include "record/sample/python.h"
#include "record/sample/signals.h"
#include "record/sample/usage.h"
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* libgomp ends and makes threads as teams change, and a new one goes on with the old one's log. */
enum { MOST_PARKED = 256 };
enum { CLAIM_TRIES = 10000 };

/* Nothing else is mapped this near the main stack, even if its size has no limit. */
#define LARGEST_STACK_BYTES (UINT64_C(1) << 40)

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
extern void *__libc_stack_end __attribute__((visibility("default")));

_Thread_local medea_sampler *medea_own_sampler;
bool medea_takes_stacks;

static pthread_once_t prepared = PTHREAD_ONCE_INIT;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t ending;
static medea_sampling_request request;
static medea_sampler *running, *parked[MOST_PARKED];
static uint64_t sampler_count;
static bool is_asked, is_forked, has_noted_key;

static void read_request(const char *raw_folder)
{
    char text[PATH_MAX + 16];
    snprintf(text, sizeof text, "%s/" MEDEA_SAMPLING_FILE, raw_folder);
    const int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    const ssize_t size = read(file, text, sizeof text - 1);
    close(file);
    text[size > 0 ? size : 0] = '\0';
    char *next = text;
    is_asked = true;
    request.hz = strtoull(next, &next, 10);
    const size_t count = strtoull(next, &next, 10);
    for (; request.counter_count < count && request.counter_count < MEDEA_MOST_COUNTERS;
         request.counter_count++) {
        request.counters[request.counter_count].type = strtoull(next, &next, 10);
        request.counters[request.counter_count].config = strtoull(next, &next, 10);
        while (*next && *next != '\n')
            next++;
    }
}

static void find_stack(medea_sampler *sampler)
{
    struct rlimit limit;
    pthread_attr_t attributes;
    sampler->stack_low = sampler->stack_high = 0;
    if (sampler->is_main && !is_forked && getrlimit(RLIMIT_STACK, &limit) == 0) {
        sampler->stack_high = (uintptr_t)__libc_stack_end + sizeof(uint64_t);
        sampler->stack_low =
            sampler->stack_high -
            (limit.rlim_cur < LARGEST_STACK_BYTES ? limit.rlim_cur : LARGEST_STACK_BYTES);
    } else if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *low = NULL;
        size_t size = 0;
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
        sampler->stack_low = (uintptr_t)low;
        sampler->stack_high = (uintptr_t)low + size;
    }
}

static medea_sampler *create(void)
{
    medea_sampler *sampler =
        mmap(NULL, sizeof *sampler, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (sampler == MAP_FAILED)
        return NULL;
    sampler->is_claimed = true;
    sampler->begun_at = medea_now();
    return sampler;
}

/* Takes a claimed sampler. */
static void start(medea_sampler *sampler)
{
    if (!sampler)
        return;
    sampler->tid = gettid();
    sampler->is_main = sampler->tid == getpid();
    sampler->last_sample = medea_now();
    if (medea_takes_stacks)
        find_stack(sampler);
    if (medea_signal_is_taken())
        medea_timer_start(&sampler->timer, &request);
    pthread_mutex_lock(&lock);
    if (!medea_signal_is_taken())
        medea_timer_stop(&sampler->timer);
    if (!sampler->has_log)
        sampler->number = sampler_count++;
    sampler->next = running;
    sampler->link = &running;
    if (running)
        running->link = &sampler->next;
    running = sampler;
    pthread_mutex_unlock(&lock);
    pthread_setspecific(ending, sampler);
    medea_own_sampler = sampler;
    medea_sampler_release(sampler);
}

static bool claim_soon(medea_sampler *sampler)
{
    for (int tries = 0; tries < CLAIM_TRIES; tries++, sched_yield())
        if (medea_sampler_claim(sampler))
            return true;
    return false;
}

/* The sampler stays claimed. */
static bool stop(medea_sampler *sampler)
{
    if (sampler->has_stopped || !claim_soon(sampler))
        return false;
    uint64_t counts[1 + MEDEA_MOST_COUNTERS] = {0};
    if (sampler->has_log && sampler->tid == gettid() &&
        medea_timer_count_rest(&sampler->timer, counts + 1))
        medea_samples_write(sampler, MEDEA_SAMPLES_COUNTS, medea_now(), counts,
                            1 + sampler->timer.counter_count);
    if (sampler->has_log || (sampler->is_main && medea_samples_exist()))
        medea_usage_write_last(sampler);
    medea_timer_stop(&sampler->timer);
    return sampler->has_stopped = true;
}

static bool park(medea_sampler *sampler)
{
    for (size_t i = 0; sampler->may_be_parked && i < MOST_PARKED; i++)
        if (!parked[i])
            return (parked[i] = sampler);
    return false;
}

static medea_sampler *unpark(uint64_t owner)
{
    medea_sampler *found = NULL;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; !found && i < MOST_PARKED; i++)
        if (parked[i] && parked[i]->owner == owner) {
            found = parked[i];
            parked[i] = NULL;
            found->has_stopped = false;
            for (size_t k = 0; k < MEDEA_SITE_SLOTS; k++) /* they were on another stack */
                if (found->sites[k].pointer)
                    found->sites[k].pointer = 0;
        }
    pthread_mutex_unlock(&lock);
    return found;
}

static void end_thread(void *argument)
{
    medea_sampler *sampler = argument;
    if (sampler != medea_own_sampler) /* left behind by a fork */
        return;
    medea_shield_raise();
    medea_own_sampler = NULL;
    pthread_mutex_lock(&lock);
    if (stop(sampler)) {
        *sampler->link = sampler->next;
        if (sampler->next)
            sampler->next->link = sampler->link;
        if (!park(sampler)) {
            medea_log_close(&sampler->log);
            munmap(sampler, sizeof *sampler);
        }
    }
    pthread_mutex_unlock(&lock);
    medea_shield_lower();
}

/* A child has no timers, and must not write to its parent's logs. */
static void forget_in_child(void)
{
    medea_own_sampler = running = NULL;
    for (size_t i = 0; i < MOST_PARKED; i++)
        parked[i] = NULL;
    pthread_mutex_init(&lock, NULL);
    is_forked = true;
    has_noted_key = false;
}

static void prepare(void)
{
    const char *raw_folder = medea_process_raw_folder();
    if (raw_folder)
        read_request(raw_folder);
    if (!is_asked || pthread_key_create(&ending, end_thread) != 0) {
        is_asked = false;
        return;
    }
    pthread_atfork(NULL, NULL, forget_in_child);
    medea_samples_prepare(raw_folder);
    medea_takes_stacks = request.hz > 0;
    if (medea_takes_stacks) {
        medea_python_find();
        medea_signal_take();
    }
    start(create());
}

/* Other libraries' constructors may make threads or cause events before this one has run. */
static void prepare_once(void)
{
    medea_shield_raise();
    pthread_once(&prepared, prepare);
    medea_shield_lower();
}

__attribute__((constructor)) static void on_load(void)
{
    prepare_once();
    medea_signal_unblock();
}

__attribute__((destructor)) static void on_unload(void)
{
    medea_shield_raise();
    pthread_mutex_lock(&lock);
    for (medea_sampler *sampler = running; sampler; sampler = sampler->next) {
        if (stop(sampler) && sampler->has_log) {
            medea_usage_write_memory(sampler);
            medea_log_save(&sampler->log);
        }
    }
    for (size_t i = 0; i < MOST_PARKED; i++)
        if (parked[i])
            medea_log_save(&parked[i]->log);
    pthread_mutex_unlock(&lock);
    medea_shield_lower();
}

void medea_samplers_yield(void)
{
    medea_shield_raise();
    pthread_mutex_lock(&lock);
    for (medea_sampler *sampler = running; sampler; sampler = sampler->next) {
        if (!sampler->has_stopped && claim_soon(sampler)) {
            medea_timer_stop(&sampler->timer);
            if (sampler == medea_own_sampler)
                medea_samples_note(sampler, "warning the program uses the signal SIGURG, so it was "
                                            "not sampled from then on");
            medea_sampler_release(sampler);
        }
    }
    pthread_mutex_unlock(&lock);
    medea_shield_lower();
}

void medea_sampler_attach(uint64_t number)
{
    prepare_once();
    if (!is_asked)
        return;
    medea_shield_raise();
    pthread_mutex_lock(&lock);
    if (!has_noted_key) {
        if (is_forked)
            medea_samples_prepare(medea_process_raw_folder());
        medea_note("samples %s", medea_samples_key());
    }
    has_noted_key = true;
    pthread_mutex_unlock(&lock);
    const bool is_late = !medea_own_sampler;
    medea_sampler *sampler = is_late ? unpark(number) : medea_own_sampler;
    if (is_late)
        start(sampler ? sampler : create());
    sampler = medea_own_sampler;
    if (medea_sampler_claim(sampler)) {
        sampler->owner = number;
        sampler->may_be_parked = is_late;
        MEDEA_SAMPLES_WRITE(sampler, MEDEA_SAMPLES_OWNER, 0, number);
        medea_sampler_release(sampler);
    }
    medea_shield_lower();
}

uint64_t medea_sampler_node(void)
{
    const medea_thread *thread = medea_current.thread;
    return thread && thread->profile ? thread->profile->current->id : 0;
}

medea_sampler *medea_sampler_in_program(void)
{
    return !medea_current.busy && medea_process_is_recording() ? medea_own_sampler : NULL;
}

typedef struct {
    void *(*function)(void *);
    void *argument;
    bool blocks_signal;
} thread_start;

static void *run_thread(void *argument)
{
    const thread_start given = *(thread_start *)argument;
    free(argument);
    medea_signal_seems_blocked = given.blocks_signal;
    medea_signal_unblock();
    medea_shield_raise();
    start(create());
    medea_shield_lower();
    return given.function(given.argument);
}

MEDEA_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attr,
                                void *(*start_routine)(void *), void *arg)
{
    if (!medea_own_sampler && !medea_current.busy)
        prepare_once();
    const bool is_programs = medea_own_sampler && !medea_current.busy && !medea_current.is_forking;
    thread_start *given = is_programs ? malloc(sizeof *given) : NULL;
    if (!given)
        return MEDEA_NEXT(pthread_create)(thread, attr, start_routine, arg);
    *given = (thread_start){start_routine, arg, medea_signal_seems_blocked};
    const int error = MEDEA_NEXT(pthread_create)(thread, attr, run_thread, given);
    if (error)
        free(given);
    return error;
}
