/* OpenMP on the runtimes that have a tool interface (OMPT): LLVM's and Intel's. */
#include "record/openmp/detach.h"
#include "record/openmp/gomp.h"
#include "record/openmp/mutex.h"
#include "record/probe/code.h"
#include <errno.h>
#include <omp-tools.h>
#include <stdlib.h>

typedef struct {
    medea_team team;
    const void *runtime_site; /* what the runtime takes for the region's site */
} parallel_region;

typedef struct {
    medea_member member; /* first, so that medea_openmp.member points to both */
    const void *runtime_site;
    unsigned depth; /* own.depth while it runs */
    void *outer_part;
} team_part;

static medea_segment runtime;

static _Thread_local struct {
    team_part *part;
    unsigned depth;                     /* of parallel regions, recorded or not */
    const ompt_data_t *dependence_wait; /* if that was the last task to be created */
} own __attribute__((tls_model("initial-exec")));

static void *allocate(size_t size)
{
    int saved_errno = errno;
    void *memory = calloc(1, size);
    errno = saved_errno;
    return memory;
}

/* The runtime sometimes gives an address of its own, or of the recorder's entry points. */
static const void *programs_site(const void *site)
{
    if (medea_code_is_own(site))
        site = medea_gomp_last_site();
    return (uintptr_t)site >= runtime.start && (uintptr_t)site < runtime.end ? NULL : site;
}

/* For the region's own parts, the primary thread is told the region's site and workers none. */
static const void *site_in_team(const void *site)
{
    return own.part && site == own.part->runtime_site && !medea_code_is_own(site)
               ? NULL
               : programs_site(site);
}

static void mark_scope(medea_construct construct, ompt_scope_endpoint_t endpoint, const void *site)
{
    if (endpoint & ompt_scope_begin)
        medea_openmp_enter(construct, site);
    if (endpoint & ompt_scope_end)
        medea_openmp_leave(construct);
}

static void on_parallel_begin(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *parallel,
                              unsigned requested, int flags, const void *site)
{
    (void)parent, (void)frame, (void)flags;
    parallel_region *region = parallel->ptr = allocate(sizeof *region);
    if (!region)
        return;
    *region = (parallel_region){medea_openmp_fork(requested, programs_site(site)), site};
    if (region->team.fork == 1 && medea_gomp_runs_on_libomp)
        medea_note("remark " MEDEA_GOMP_REMARK);
}

static void on_parallel_end(ompt_data_t *parallel, ompt_data_t *parent, int flags, const void *site)
{
    (void)parent, (void)flags, (void)site;
    parallel_region *region = parallel->ptr;
    if (region)
        medea_openmp_join(&region->team);
    free(region);
    parallel->ptr = NULL;
}

static medea_task *begin_part(const parallel_region *region, unsigned index)
{
    team_part *part = region ? allocate(sizeof *part) : NULL;
    if (!part)
        return NULL;
    *part = (team_part){
        .runtime_site = region->runtime_site, .depth = own.depth, .outer_part = own.part};
    own.part = part;
    medea_openmp_begin_team(&part->member, &region->team, index);
    return &part->member.task;
}

static void end_part(void)
{
    team_part *part = own.part;
    if (!part || part->depth != own.depth)
        return;
    medea_openmp_end_team();
    own.part = part->outer_part;
    free(part);
}

/* At a worker's end libomp may hand over data that is in use again, so ends go by a count. */
static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                             ompt_data_t *data, unsigned team_size, unsigned index, int flags)
{
    (void)team_size;
    if (flags & ompt_task_initial)
        return;
    if (endpoint == ompt_scope_begin) {
        own.depth++;
        data->ptr = begin_part(parallel ? parallel->ptr : NULL, index);
    } else {
        end_part();
        own.depth--;
    }
}

static void on_work(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *data, uint64_t count, const void *site)
{
    (void)parallel, (void)data, (void)count;
    site = site_in_team(site);
    if (kind == ompt_work_single_executor || kind == ompt_work_single_other) {
        if (!medea_gomp_runs_on_libomp) /* gcc's code never tells where a single ends */
            mark_scope(MEDEA_OMP_SINGLE, endpoint, site);
    } else if (kind == ompt_work_workshare) {
        mark_scope(MEDEA_OMP_WORKSHARE, endpoint, site);
    } else if (kind == ompt_work_taskloop) {
        mark_scope(MEDEA_OMP_TASKLOOP, endpoint, site);
    } else {
        const medea_construct work =
            kind == ompt_work_sections ? MEDEA_OMP_SECTIONS : MEDEA_OMP_LOOP;
        if (endpoint & ompt_scope_begin)
            medea_openmp_begin_work(work, site);
        if (endpoint & ompt_scope_end)
            medea_openmp_leave(work);
    }
}

static void on_masked(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *data,
                      const void *site)
{
    (void)parallel, (void)data;
    mark_scope(MEDEA_OMP_MASTER, endpoint, site_in_team(site));
}

static medea_construct construct_of_wait(ompt_sync_region_t kind, const void *site)
{
    if (kind == ompt_sync_region_taskwait)
        return MEDEA_OMP_TASKWAIT;
    if (kind == ompt_sync_region_taskgroup)
        return MEDEA_OMP_TASKGROUP;
    /* gcc makes one and the same call for a barrier directive and for the end of a static loop. */
    bool may_be_explicit =
        kind == ompt_sync_region_barrier_implementation && site && medea_gomp_runs_on_libomp;
    return kind == ompt_sync_region_barrier_explicit || may_be_explicit
               ? MEDEA_OMP_BARRIER
               : MEDEA_OMP_IMPLICIT_BARRIER;
}

static void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *data, const void *site)
{
    (void)parallel, (void)data;
    const medea_construct construct = construct_of_wait(kind, site);
    const bool is_of_runtime = kind == ompt_sync_region_barrier_implementation;
    if (!site && is_of_runtime && own.part)
        site = own.part->member.work_site;
    else if (construct == MEDEA_OMP_IMPLICIT_BARRIER && !is_of_runtime && medea_code_is_own(site))
        site = NULL; /* the end of a region from gcc */
    mark_scope(construct, endpoint, site_in_team(site));
}

/* A wait for dependences, in a taskwait or before a task that is not deferred, is told as a task
 * of a kind of its own. */
static void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *data,
                           int flags, int has_dependences, const void *site)
{
    (void)parent, (void)frame, (void)has_dependences;
    data->ptr = NULL;
    own.dependence_wait = flags & ompt_task_taskwait ? data : NULL;
    if (own.dependence_wait) {
        medea_openmp_enter(MEDEA_OMP_TASKWAIT, programs_site(site));
        return;
    }
    const uint64_t id = flags & ompt_task_explicit ? medea_openmp_create_tasks(1) : 0;
    medea_task *created = data->ptr = id ? allocate(sizeof *created) : NULL;
    if (created)
        *created = (medea_task){.id = id, .site = programs_site(site)};
}

static bool is_explicit(const medea_task *task)
{
    return task && (uint32_t)task->id != 0;
}

static void on_task_schedule(ompt_data_t *prior_data, ompt_task_status_t status,
                             ompt_data_t *next_data)
{
    if (status == ompt_taskwait_complete) {
        medea_openmp_leave(MEDEA_OMP_TASKWAIT);
        return;
    }
    if (status == ompt_task_detach || status == ompt_task_late_fulfill)
        medea_openmp_event(status == ompt_task_detach ? MEDEA_DEPEND_DETACH : MEDEA_DEPEND_FULFIL,
                           (uintptr_t)prior_data);
    medea_task *prior = prior_data ? prior_data->ptr : NULL;
    medea_task *next = next_data ? next_data->ptr : NULL;
    bool is_complete =
        status == ompt_task_complete || status == ompt_task_cancel || status == ompt_task_detach;
    bool switches = status == ompt_task_switch || status == ompt_task_yield;
    bool is_running = prior && prior == medea_openmp.running && is_explicit(prior);
    if (is_running && (is_complete || (switches && next == prior->interrupted)))
        medea_openmp_suspend_task(is_complete); /* else it is an untied task that steps aside */
    else if (switches && is_explicit(next) && next != medea_openmp.running)
        medea_openmp_resume_task(next);
    if (is_running && is_complete) {
        prior_data->ptr = NULL;
        free(prior);
    }
}

static void on_dependences(ompt_data_t *data, const ompt_dependence_t *dependences, int count)
{
    const ompt_dependence_type_t first = count > 0 ? dependences[0].dependence_type : 0;
    if (first == ompt_dependence_type_source || first == ompt_dependence_type_sink) {
        uint64_t iteration = 0;
        for (int i = 0; i < count; i++)
            iteration = medea_hash_number(iteration, dependences[i].variable.value);
        medea_openmp_doacross(first == ompt_dependence_type_source ? MEDEA_RAW_DOACROSS_POST
                                                                   : MEDEA_RAW_DOACROSS_WAIT,
                              iteration);
        return;
    }
    for (int i = 0; (data->ptr || data == own.dependence_wait) && i < count; i++)
        medea_openmp_depend(dependences[i].variable.ptr,
                            dependences[i].dependence_type != ompt_dependence_type_in);
}

/* OMPT tells only of the end of this wait, so the recorder stands in front of it. */
MEDEA_EXPORT void __kmpc_doacross_wait(void *place, int thread, const int64_t *iteration);

void __kmpc_doacross_wait(void *place, int thread, const int64_t *iteration)
{
    static const medea_symbol symbol = {.name = "__kmpc_doacross_wait"};
    static medea_interface libomp = {.symbols = &symbol, .count = 1};
    const void *caller = __builtin_return_address(0);
    void (*target)(void *, int, const int64_t *);
    *(void **)&target = medea_interface_target(&libomp, medea_interface_bind(&libomp, caller), 0);
    if (own.part)
        medea_openmp_enter(MEDEA_OMP_DOACROSS, programs_site(caller));
    target(place, thread, iteration);
    if (own.part)
        medea_openmp_leave(MEDEA_OMP_DOACROSS);
}

static void on_mutex_acquire(ompt_mutex_t kind, unsigned hint, unsigned implementation,
                             ompt_wait_id_t lock, const void *site)
{
    (void)kind, (void)hint, (void)implementation, (void)lock;
    medea_mutex_request(programs_site(site));
}

/* Returns false for atomics, which are not recorded. */
static bool identify(ompt_mutex_t kind, medea_mutex_kind *own_kind, ompt_wait_id_t *lock)
{
    if (kind == ompt_mutex_lock || kind == ompt_mutex_test_lock)
        *own_kind = MEDEA_MUTEX_LOCK;
    else if (kind == ompt_mutex_nest_lock || kind == ompt_mutex_test_nest_lock)
        *own_kind = MEDEA_MUTEX_NEST_LOCK;
    else
        *own_kind = kind == ompt_mutex_ordered ? MEDEA_MUTEX_ORDERED : MEDEA_MUTEX_CRITICAL;
    if (kind == ompt_mutex_ordered)
        *lock = medea_mutex_of_turn();
    return kind != ompt_mutex_atomic;
}

static void on_mutex_acquired(ompt_mutex_t kind, ompt_wait_id_t lock, const void *site)
{
    (void)site;
    medea_mutex_kind own_kind;
    if (identify(kind, &own_kind, &lock))
        medea_mutex_acquired(own_kind, lock);
}

static void on_mutex_released(ompt_mutex_t kind, ompt_wait_id_t lock, const void *site)
{
    medea_mutex_kind own_kind;
    if (identify(kind, &own_kind, &lock)) {
        medea_mutex_release(own_kind, lock, programs_site(site));
        medea_mutex_released(own_kind);
    }
}

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *data)
{
    (void)device, (void)data;
    ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
    runtime = medea_code_segment((uintptr_t)lookup);
    set(ompt_callback_parallel_begin, (ompt_callback_t)on_parallel_begin);
    set(ompt_callback_parallel_end, (ompt_callback_t)on_parallel_end);
    set(ompt_callback_implicit_task, (ompt_callback_t)on_implicit_task);
    set(ompt_callback_work, (ompt_callback_t)on_work);
    set(ompt_callback_masked, (ompt_callback_t)on_masked);
    set(ompt_callback_sync_region_wait, (ompt_callback_t)on_wait);
    set(ompt_callback_task_create, (ompt_callback_t)on_task_create);
    set(ompt_callback_task_schedule, (ompt_callback_t)on_task_schedule);
    set(ompt_callback_dependences, (ompt_callback_t)on_dependences);
    set(ompt_callback_mutex_acquire, (ompt_callback_t)on_mutex_acquire);
    set(ompt_callback_mutex_acquired, (ompt_callback_t)on_mutex_acquired);
    set(ompt_callback_mutex_released, (ompt_callback_t)on_mutex_released);
    return 1;
}

static void finalize(ompt_data_t *data)
{
    (void)data;
}

MEDEA_EXPORT ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *name);

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *name)
{
    (void)version, (void)name;
    static ompt_start_tool_result_t tool = {.initialize = initialize, .finalize = finalize};
    return medea_openmp_is_wanted() ? &tool : NULL;
}
