/*
 * Parallel regions, worksharing and barriers on libgomp. A region's body is run through one of
 * ours, which is how the workers are seen.
 */
#include "record/openmp/gomp.h"
#include "record/probe/shield.h"
#include <stdlib.h>

#define NO_WORK MEDEA_CONSTRUCT_COUNT

enum { BODY, DATA, THREADS }; /* the first parameters of every fork */

typedef struct {
    void *reductions; /* GOMP_parallel_reductions looks for this at the start of the data */
    void (*body)(void *);
    void *data;
    medea_team team;
    medea_binding *runtime;
    medea_construct work; /* the loop or sections of a combined construct */
    medea_gomp_member primary;
    medea_gomp_member *outer_part;
} parallel_region;

static _Thread_local struct {
    medea_gomp_member *part;
    medea_gomp_member worker; /* it outlasts the region, which may be gone when the worker ends */
} own __attribute__((tls_model("initial-exec")));

medea_gomp_member *medea_gomp_own_part(void)
{
    return own.part && &own.part->member == medea_openmp.member ? own.part : NULL;
}

static void begin_part(medea_gomp_member *part, const parallel_region *region, unsigned index)
{
    *part = (medea_gomp_member){.runtime = region->runtime};
    own.part = part;
    medea_current.is_forking = false;
    medea_openmp_begin_team(&part->member, &region->team, index);
    if (region->work != NO_WORK)
        medea_openmp_begin_work(region->work, region->team.site);
}

/* The runtime holds the region's last barrier after this has returned, and runs tasks in it. */
static void run_body(void *argument)
{
    parallel_region *region = argument;
    const unsigned index = medea_gomp_ask(region->runtime, MEDEA_GOMP_thread_number);
    medea_gomp_member *part = index == 0 ? &region->primary : &own.worker;
    if (index > 0) {
        medea_openmp_end_stale_team();
        medea_thread_take_seat(medea_hash_number(region->team.family, index));
    }
    begin_part(part, region, index);
    region->body(region->data);
    medea_openmp_enter(MEDEA_OMP_IMPLICIT_BARRIER, NULL);
    part->member.is_done = index > 0;
}

static uint64_t fork_team(parallel_region *region, medea_gomp_call *call, medea_construct work)
{
    unsigned requested = (unsigned)call->words[THREADS].number;
    if (requested == 0)
        requested = medea_gomp_ask(call->runtime, MEDEA_GOMP_next_team_size);
    region->body = call->words[BODY].body;
    region->data = call->words[DATA].pointer;
    region->team = medea_openmp_fork(requested, call->site);
    region->runtime = call->runtime;
    region->work = work;
    region->outer_part = own.part;
    if (region->team.fork == 1)
        medea_note("remark " MEDEA_GOMP_REMARK);
    call->words[BODY].body = run_body;
    call->words[DATA].pointer = region;
    medea_current.is_forking = true;
    return medea_gomp_forward(call);
}

static void join_team(const parallel_region *region)
{
    own.part = region->outer_part;
    medea_openmp_end_team();
    medea_openmp_join(&region->team);
}

static uint64_t run_region(medea_gomp_call *call, medea_construct work, void *reductions)
{
    parallel_region region = {.reductions = reductions};
    const uint64_t result = fork_team(&region, call, work);
    join_team(&region);
    return result;
}

uint64_t medea_gomp_parallel(medea_gomp_call *call)
{
    return run_region(call, NO_WORK, NULL);
}

uint64_t medea_gomp_parallel_reductions(medea_gomp_call *call)
{
    return run_region(call, NO_WORK, *(void **)call->words[DATA].pointer);
}

uint64_t medea_gomp_parallel_loop(medea_gomp_call *call)
{
    return run_region(call, MEDEA_OMP_LOOP, NULL);
}

uint64_t medea_gomp_parallel_sections(medea_gomp_call *call)
{
    return run_region(call, MEDEA_OMP_SECTIONS, NULL);
}

/* Code from before gcc 4.9 starts the workers, runs the body itself, and then ends the region. */
static uint64_t start_region(medea_gomp_call *call, medea_construct work)
{
    medea_shield_raise();
    parallel_region *region = calloc(1, sizeof *region);
    medea_shield_lower();
    if (!region)
        return medea_gomp_forward(call);
    const uint64_t result = fork_team(region, call, work);
    begin_part(&region->primary, region, 0);
    region->primary.started = region;
    return result;
}

uint64_t medea_gomp_parallel_start(medea_gomp_call *call)
{
    return start_region(call, NO_WORK);
}

uint64_t medea_gomp_parallel_loop_start(medea_gomp_call *call)
{
    return start_region(call, MEDEA_OMP_LOOP);
}

uint64_t medea_gomp_parallel_sections_start(medea_gomp_call *call)
{
    return start_region(call, MEDEA_OMP_SECTIONS);
}

/* Some builds of libgomp call this themselves, at the end of a region of the newer kind. */
uint64_t medea_gomp_parallel_end(medea_gomp_call *call)
{
    const medea_gomp_member *part = medea_gomp_own_part();
    parallel_region *region = part ? part->started : NULL;
    if (!region)
        return medea_gomp_forward(call);
    medea_openmp_enter(MEDEA_OMP_IMPLICIT_BARRIER, NULL);
    const uint64_t result = medea_gomp_forward(call);
    join_team(region);
    free(region);
    return result;
}

uint64_t medea_gomp_visit(medea_gomp_call *call, medea_construct construct)
{
    medea_openmp_enter(construct, call->site);
    const uint64_t result = medea_gomp_forward(call);
    medea_openmp_leave(construct);
    return result;
}

/* gcc makes the same call for a barrier directive and for the end of a static loop or a single. */
uint64_t medea_gomp_barrier(medea_gomp_call *call)
{
    return medea_gomp_visit(call, MEDEA_OMP_BARRIER);
}

/* All threads but the one that runs the single wait here for its values. */
uint64_t medea_gomp_copy_start(medea_gomp_call *call)
{
    medea_openmp_expect_wait(MEDEA_OMP_BARRIER, call->site);
    const uint64_t values = medea_gomp_forward(call);
    medea_openmp_end_wait(values != 0);
    return values;
}

static uint64_t barrier_after_work(medea_gomp_call *call)
{
    if (medea_openmp.member)
        call->site = medea_openmp.member->work_site;
    return medea_gomp_visit(call, MEDEA_OMP_IMPLICIT_BARRIER);
}

uint64_t medea_gomp_reduction_end(medea_gomp_call *call)
{
    const bool is_cancelled = (uint8_t)call->words[0].number;
    return is_cancelled ? medea_gomp_forward(call) : barrier_after_work(call);
}

uint64_t medea_gomp_loop_start(medea_gomp_call *call)
{
    medea_openmp_begin_work(MEDEA_OMP_LOOP, call->site);
    return medea_gomp_forward(call);
}

uint64_t medea_gomp_loop_end(medea_gomp_call *call)
{
    medea_openmp_leave(MEDEA_OMP_LOOP);
    return barrier_after_work(call);
}

uint64_t medea_gomp_loop_end_nowait(medea_gomp_call *call)
{
    medea_openmp_leave(MEDEA_OMP_LOOP);
    return medea_gomp_forward(call);
}

uint64_t medea_gomp_sections_start(medea_gomp_call *call)
{
    medea_openmp_begin_work(MEDEA_OMP_SECTIONS, call->site);
    return medea_gomp_forward(call);
}

uint64_t medea_gomp_sections_end(medea_gomp_call *call)
{
    medea_openmp_leave(MEDEA_OMP_SECTIONS);
    return barrier_after_work(call);
}

uint64_t medea_gomp_sections_end_nowait(medea_gomp_call *call)
{
    medea_openmp_leave(MEDEA_OMP_SECTIONS);
    return medea_gomp_forward(call);
}
