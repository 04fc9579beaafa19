/*
 * OpenMP, through the runtime's tool interface (OMPT). Events come in the order that Score-P gives
 * them. libomp runs a task on the stack of whatever it interrupts, so tasks nest like regions.
 */
#include "record/probe/code.h"
#include "record/probe/openmp_runtime.h"
#include <errno.h>
#include <omp-tools.h>
#include <stdlib.h>

typedef struct {
    uint64_t number; /* among the process's forks, from 1 */
    const void *site;
    const void *runtime_site; /* what the runtime takes for it */
} parallel_region;

typedef struct task {
    uint64_t id; /* creating thread|generation, which is 0 for an implicit task */
    const void *site;
    const void *runtime_site; /* implicit tasks: as in their parallel region */
    uint64_t fork;            /* implicit tasks: the number of their parallel region */
    uint32_t created;         /* implicit tasks: how many tasks this thread has made in the team */
    unsigned depth;           /* implicit tasks: own.depth while they run */
    struct task *outer;       /* implicit tasks: the one of the enclosing parallel region */
    struct task *interrupted; /* what the thread was running before */
} task;

static _Atomic uint64_t fork_count;

static _Thread_local struct {
    task *implicit, *running;
    unsigned depth;      /* of parallel regions, recorded or not */
    uint64_t wait_start; /* for the lock that the thread is asking for */
    const void *wait_site, *work_site;
} own __attribute__((tls_model("initial-exec")));

static void *allocate(size_t size)
{
    int saved_errno = errno;
    void *memory = calloc(1, size);
    errno = saved_errno;
    return memory;
}

/* Constructs are small numbers, which no function's address is. The end of a barrier does not
 * always tell its kind. */
static uint64_t key_of(medea_construct construct)
{
    return (uint64_t)(construct == MEDEA_OMP_IMPLICIT_BARRIER ? MEDEA_OMP_BARRIER : construct) + 1;
}

static bool is_programs(const void *site)
{
    return site && !medea_openmp_is_runtime((uintptr_t)site);
}

static void enter(medea_thread *thread, medea_construct construct, const void *site, uint64_t time)
{
    uint64_t address = is_programs(site) ? (uintptr_t)site : 0;
    if (address)
        medea_code_meet(thread, address);
    if (medea_thread_push(thread, key_of(construct), true))
        MEDEA_WRITE(thread, MEDEA_RAW_ENTER_OPENMP, time, construct, address);
}

static void mark_scope(medea_construct construct, ompt_scope_endpoint_t endpoint, const void *site)
{
    medea_thread *thread = medea_thread_claim();
    if (!thread)
        return;
    /* For the region's own parts, the primary thread is told the region's site and workers none. */
    if (own.implicit && (!is_programs(site) || site == own.implicit->runtime_site))
        site = own.implicit->site;
    if (endpoint & ompt_scope_begin)
        enter(thread, construct, site, medea_now());
    if (endpoint & ompt_scope_end)
        medea_thread_pop(thread, key_of(construct));
    medea_thread_release();
}

static void on_parallel_begin(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *parallel,
                              unsigned requested, int flags, const void *site)
{
    (void)parent, (void)frame, (void)flags;
    parallel->ptr = NULL;
    const void *body = medea_openmp_take_body();
    medea_thread *thread = medea_thread_claim();
    if (!thread)
        return;
    parallel_region *region = medea_process_is_recording() ? allocate(sizeof *region) : NULL;
    if (region) {
        *region = (parallel_region){++fork_count, body ? body : site, site};
        if (region->number == 1)
            medea_openmp_note_limits();
        MEDEA_WRITE(thread, MEDEA_RAW_FORK, medea_now(), requested);
        parallel->ptr = region;
    }
    medea_thread_release();
}

static void on_parallel_end(ompt_data_t *parallel, ompt_data_t *parent, int flags, const void *site)
{
    (void)parent, (void)flags, (void)site;
    medea_thread *thread = parallel->ptr ? medea_thread_claim() : NULL;
    if (!thread)
        return;
    medea_thread_mark(thread, MEDEA_RAW_JOIN, medea_now());
    free(parallel->ptr);
    parallel->ptr = NULL;
    medea_thread_release();
}

static void begin_implicit_task(medea_thread *thread, const parallel_region *region,
                                ompt_data_t *data, unsigned index)
{
    task *implicit = data->ptr = allocate(sizeof *implicit);
    if (!implicit)
        return;
    *implicit = (task){.id = medea_raw_pair(index, 0),
                       .site = region->site,
                       .runtime_site = region->runtime_site,
                       .fork = region->number,
                       .interrupted = own.running,
                       .depth = own.depth,
                       .outer = own.implicit};
    own.implicit = own.running = implicit;
    uint64_t now = medea_now();
    MEDEA_WRITE(thread, MEDEA_RAW_TEAM_BEGIN, now, region->number, index);
    enter(thread, MEDEA_OMP_PARALLEL, region->site, now);
}

static void end_implicit_task(medea_thread *thread)
{
    task *implicit = own.implicit;
    medea_thread_pop(thread, key_of(MEDEA_OMP_PARALLEL));
    MEDEA_WRITE(thread, MEDEA_RAW_TEAM_END, medea_now(), implicit->fork, implicit->id >> 32);
    own.running = implicit->interrupted;
    own.implicit = implicit->outer;
    free(implicit);
}

/* At a worker's end libomp may hand over data that is in use again, so ends go by a count. */
static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                             ompt_data_t *data, unsigned team_size, unsigned index, int flags)
{
    (void)team_size;
    if (flags & ompt_task_initial)
        return;
    bool begins = endpoint == ompt_scope_begin;
    own.depth += begins;
    bool is_recorded =
        begins ? parallel && parallel->ptr : own.implicit && own.implicit->depth == own.depth;
    if (begins)
        data->ptr = NULL;
    medea_thread *thread = is_recorded ? medea_thread_claim() : NULL;
    if (thread) {
        if (begins)
            begin_implicit_task(thread, parallel->ptr, data, index);
        else
            end_implicit_task(thread);
        medea_thread_release();
    }
    own.depth -= !begins;
}

static void on_work(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *data, uint64_t count, const void *site)
{
    (void)parallel, (void)data, (void)count;
    if (endpoint == ompt_scope_begin)
        own.work_site = site;
    if (kind == ompt_work_single_executor || kind == ompt_work_single_other) {
        if (!medea_openmp_is_gnu()) /* gcc's code never tells the runtime where a single ends */
            mark_scope(MEDEA_OMP_SINGLE, endpoint, site);
    } else if (kind == ompt_work_sections) {
        mark_scope(MEDEA_OMP_SECTIONS, endpoint, site);
    } else if (kind == ompt_work_workshare) {
        mark_scope(MEDEA_OMP_WORKSHARE, endpoint, site);
    } else if (kind == ompt_work_taskloop) {
        mark_scope(MEDEA_OMP_TASKLOOP, endpoint, site);
    } else {
        mark_scope(MEDEA_OMP_LOOP, endpoint, site);
    }
}

static void on_masked(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *data,
                      const void *site)
{
    (void)parallel, (void)data;
    mark_scope(MEDEA_OMP_MASTER, endpoint, site);
}

static medea_construct construct_of_wait(ompt_sync_region_t kind, const void *site)
{
    if (kind == ompt_sync_region_taskwait)
        return MEDEA_OMP_TASKWAIT;
    if (kind == ompt_sync_region_taskgroup)
        return MEDEA_OMP_TASKGROUP;
    /* gcc makes one and the same call for a barrier directive and for the end of a static loop. */
    bool may_be_explicit =
        kind == ompt_sync_region_barrier_implementation && site && medea_openmp_is_gnu();
    return kind == ompt_sync_region_barrier_explicit || may_be_explicit
               ? MEDEA_OMP_BARRIER
               : MEDEA_OMP_IMPLICIT_BARRIER;
}

static void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *data, const void *site)
{
    (void)parallel, (void)data;
    medea_construct construct = construct_of_wait(kind, site);
    /* gcc's code does not say which loop's end it waits at. */
    if (!site && kind == ompt_sync_region_barrier_implementation)
        site = own.work_site;
    mark_scope(construct, endpoint, site);
}

static void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *data,
                           int flags, int has_dependences, const void *site)
{
    (void)parent, (void)frame, (void)has_dependences;
    bool is_wanted = flags & ompt_task_explicit && own.implicit && medea_process_is_recording();
    medea_thread *thread = is_wanted ? medea_thread_claim() : NULL;
    task *created = data->ptr = thread ? allocate(sizeof *created) : NULL;
    if (created) {
        *created = (task){.id = own.implicit->id | ++own.implicit->created, .site = site};
        MEDEA_WRITE(thread, MEDEA_RAW_TASK_CREATE, medea_now(), created->id);
    }
    if (thread)
        medea_thread_release();
}

static void resume_task(medea_thread *thread, task *next)
{
    next->interrupted = own.running;
    own.running = next;
    uint64_t now = medea_now();
    MEDEA_WRITE(thread, MEDEA_RAW_TASK_SWITCH, now, next->id);
    enter(thread, MEDEA_OMP_TASK, next->site, now);
}

static void suspend_task(medea_thread *thread, bool is_complete)
{
    task *prior = own.running;
    own.running = prior->interrupted;
    medea_thread_pop(thread, key_of(MEDEA_OMP_TASK));
    uint64_t now = medea_now();
    if (is_complete)
        MEDEA_WRITE(thread, MEDEA_RAW_TASK_COMPLETE, now, prior->id);
    if (own.running)
        MEDEA_WRITE(thread, MEDEA_RAW_TASK_SWITCH, now, own.running->id);
}

static bool is_explicit(const task *candidate)
{
    return candidate && candidate->fork == 0;
}

static void on_task_schedule(ompt_data_t *prior_data, ompt_task_status_t status,
                             ompt_data_t *next_data)
{
    task *prior = prior_data ? prior_data->ptr : NULL, *next = next_data ? next_data->ptr : NULL;
    medea_thread *thread = prior || next ? medea_thread_claim() : NULL;
    if (!thread)
        return;
    bool is_complete =
        status == ompt_task_complete || status == ompt_task_cancel || status == ompt_task_detach;
    bool switches = status == ompt_task_switch || status == ompt_task_yield;
    bool is_running = prior == own.running && is_explicit(prior);
    if (is_running && (is_complete || (switches && next == prior->interrupted)))
        suspend_task(thread, is_complete); /* the second case is an untied task that steps aside */
    else if (switches && is_explicit(next) && next != own.running)
        resume_task(thread, next);
    if (is_running && is_complete) {
        prior_data->ptr = NULL;
        free(prior);
    }
    medea_thread_release();
}

/* A test of a lock may fail without another word, so the enter waits for the acquisition. */
static void on_mutex_acquire(ompt_mutex_t kind, unsigned hint, unsigned implementation,
                             ompt_wait_id_t lock, const void *site)
{
    (void)kind, (void)hint, (void)implementation, (void)lock;
    own.wait_start = medea_clock_ticks();
    own.wait_site = site;
}

typedef struct {
    medea_construct acquiring, holding, releasing;
} mutex_regions;

/* Directives enclose their block; lock routines are calls at its two ends. */
static const mutex_regions *regions_of(ompt_mutex_t kind)
{
    static const mutex_regions critical = {MEDEA_OMP_CRITICAL, MEDEA_OMP_CRITICAL_BLOCK,
                                           MEDEA_CONSTRUCT_COUNT},
                               ordered = {MEDEA_OMP_ORDERED, MEDEA_OMP_ORDERED_BLOCK,
                                          MEDEA_CONSTRUCT_COUNT},
                               simple = {MEDEA_OMP_SET_LOCK, MEDEA_CONSTRUCT_COUNT,
                                         MEDEA_OMP_UNSET_LOCK},
                               nested = {MEDEA_OMP_SET_NEST_LOCK, MEDEA_CONSTRUCT_COUNT,
                                         MEDEA_OMP_UNSET_NEST_LOCK};
    if (kind == ompt_mutex_lock || kind == ompt_mutex_test_lock)
        return &simple;
    if (kind == ompt_mutex_nest_lock || kind == ompt_mutex_test_nest_lock)
        return &nested;
    return kind == ompt_mutex_critical ? &critical : kind == ompt_mutex_ordered ? &ordered : NULL;
}

static void on_mutex_acquired(ompt_mutex_t kind, ompt_wait_id_t lock, const void *site)
{
    (void)site;
    const mutex_regions *regions = regions_of(kind);
    medea_thread *thread = regions ? medea_thread_claim() : NULL;
    if (!thread)
        return;
    uint64_t now = medea_now();
    enter(thread, regions->acquiring, own.wait_site, own.wait_start - medea_process_origin_ticks);
    if (kind != ompt_mutex_ordered && medea_process_is_recording())
        MEDEA_WRITE(thread, MEDEA_RAW_ACQUIRE, now, lock);
    if (regions->holding == MEDEA_CONSTRUCT_COUNT)
        medea_thread_pop(thread, key_of(regions->acquiring));
    else
        enter(thread, regions->holding, own.wait_site, now);
    medea_thread_release();
}

static void on_mutex_released(ompt_mutex_t kind, ompt_wait_id_t lock, const void *site)
{
    const mutex_regions *regions = regions_of(kind);
    medea_thread *thread = regions ? medea_thread_claim() : NULL;
    if (!thread)
        return;
    bool is_directive = regions->holding != MEDEA_CONSTRUCT_COUNT;
    bool is_recorded = medea_process_is_recording();
    if (is_recorded)
        MEDEA_WRITE(thread, MEDEA_RAW_RELEASING, medea_now(), lock);
    if (is_directive)
        medea_thread_pop_at(thread, key_of(regions->holding), is_recorded ? 0 : medea_now());
    else
        enter(thread, regions->releasing, site, 0);
    if (is_recorded)
        MEDEA_WRITE(thread, MEDEA_RAW_RELEASE, 0, lock);
    medea_thread_pop(thread, key_of(is_directive ? regions->acquiring : regions->releasing));
    medea_thread_release();
}

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *data)
{
    (void)device, (void)data;
    ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
    medea_openmp_inspect((uintptr_t)lookup);
    set(ompt_callback_parallel_begin, (ompt_callback_t)on_parallel_begin);
    set(ompt_callback_parallel_end, (ompt_callback_t)on_parallel_end);
    set(ompt_callback_implicit_task, (ompt_callback_t)on_implicit_task);
    set(ompt_callback_work, (ompt_callback_t)on_work);
    set(ompt_callback_masked, (ompt_callback_t)on_masked);
    set(ompt_callback_sync_region_wait, (ompt_callback_t)on_wait);
    set(ompt_callback_task_create, (ompt_callback_t)on_task_create);
    set(ompt_callback_task_schedule, (ompt_callback_t)on_task_schedule);
    set(ompt_callback_mutex_acquire, (ompt_callback_t)on_mutex_acquire);
    set(ompt_callback_mutex_acquired, (ompt_callback_t)on_mutex_acquired);
    set(ompt_callback_mutex_released, (ompt_callback_t)on_mutex_released);
    return 1;
}

static void finalize(ompt_data_t *data)
{
    (void)data;
}

MEDEA_EXPORT ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime);

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    (void)version, (void)runtime;
    static ompt_start_tool_result_t tool = {.initialize = initialize, .finalize = finalize};
    return medea_process_raw_folder() ? &tool : NULL;
}
