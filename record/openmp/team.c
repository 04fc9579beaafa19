#include "record/openmp/team.h"
#include "record/probe/code.h"
#include "record/probe/sampling.h"

_Thread_local medea_openmp_slot medea_openmp;

static _Atomic uint64_t fork_count;

bool medea_openmp_is_wanted(void)
{
    static _Atomic enum { UNKNOWN, WANTED, UNWANTED } answer;
    if (answer == UNKNOWN)
        answer = medea_process_raw_folder() && !medea_process_is_asked(MEDEA_RAW_NO_OPENMP)
                     ? WANTED
                     : UNWANTED;
    return answer == WANTED;
}

/* Constructs are small numbers, which no function's address is. The end of a barrier does not
 * always tell its kind. */
uint64_t medea_openmp_key(medea_construct construct)
{
    return (uint64_t)(construct == MEDEA_OMP_IMPLICIT_BARRIER ? MEDEA_OMP_BARRIER : construct) + 1;
}

void medea_openmp_enter_at(medea_thread *thread, medea_construct construct, const void *site,
                           uint64_t time)
{
    const uint64_t address = site ? medea_code_meet(thread, (uintptr_t)site) : 0;
    if (medea_thread_push(thread, medea_openmp_key(construct), 0, true))
        MEDEA_WRITE(thread, MEDEA_RAW_ENTER_OPENMP, time, construct, medea_sampler_site(address));
}

void medea_openmp_enter(medea_construct construct, const void *site)
{
    medea_thread *thread = medea_thread_claim();
    if (!thread)
        return;
    if (!site && medea_openmp.member)
        site = medea_openmp.member->team.site;
    medea_openmp_enter_at(thread, construct, site, medea_now());
    medea_thread_release();
}

void medea_openmp_leave(medea_construct construct)
{
    medea_thread *thread = medea_thread_claim();
    if (!thread)
        return;
    medea_thread_pop(thread, medea_openmp_key(construct));
    medea_thread_release();
}

void medea_openmp_begin_work(medea_construct construct, const void *site)
{
    if (medea_openmp.member) {
        medea_openmp.member->loops++;
        medea_openmp.member->work_site = site;
    }
    medea_openmp_enter(construct, site);
}

medea_team medea_openmp_fork(unsigned requested, const void *site)
{
    medea_thread *thread = medea_thread_claim();
    const unsigned depth = medea_openmp.member ? medea_openmp.member->depth + 1 : 0;
    medea_team team = {.family = medea_hash_number((uintptr_t)medea_current.thread, depth),
                       .site = site};
    if (!thread)
        return team;
    if (medea_process_is_recording()) {
        team.fork = ++fork_count;
        MEDEA_WRITE(thread, MEDEA_RAW_FORK, medea_now(), requested);
    }
    medea_thread_release();
    return team;
}

void medea_openmp_join(const medea_team *team)
{
    medea_thread *thread = team->fork ? medea_thread_claim() : NULL;
    if (!thread)
        return;
    medea_thread_mark(thread, MEDEA_RAW_JOIN, medea_now());
    medea_thread_release();
}

void medea_openmp_begin_team(medea_member *member, const medea_team *team, unsigned index)
{
    medea_member *outer = medea_openmp.member;
    *member = (medea_member){.task = {.id = medea_raw_pair(index, 0),
                                      .site = team->site,
                                      .interrupted = medea_openmp.running},
                             .team = *team,
                             .index = index,
                             .depth = outer ? outer->depth + 1 : 0,
                             .outer = outer};
    medea_openmp = (medea_openmp_slot){member, &member->task};
    medea_thread *thread = medea_thread_claim();
    if (!thread)
        return;
    const uint64_t now = medea_now();
    if (team->fork) {
        MEDEA_WRITE(thread, MEDEA_RAW_TEAM_BEGIN, now, team->fork, index);
        medea_openmp_enter_at(thread, MEDEA_OMP_PARALLEL, team->site, now);
    } else {
        medea_thread_push(thread, medea_openmp_key(MEDEA_OMP_PARALLEL), 0, false);
    }
    medea_thread_release();
}

void medea_openmp_end_team(void)
{
    const medea_member *member = medea_openmp.member;
    medea_openmp = (medea_openmp_slot){member->outer, member->task.interrupted};
    medea_thread *thread = medea_thread_claim();
    if (!thread)
        return;
    medea_thread_pop(thread, medea_openmp_key(MEDEA_OMP_PARALLEL));
    if (member->team.fork)
        MEDEA_WRITE(thread, MEDEA_RAW_TEAM_END, medea_now(), member->team.fork, member->index);
    medea_thread_release();
}

void medea_openmp_end_stale_team(void)
{
    if (medea_openmp.member && medea_openmp.member->is_done)
        medea_openmp_end_team();
}

static medea_thread *claim_in_team(void)
{
    const medea_member *member = medea_openmp.member;
    return member && member->team.fork && medea_process_is_recording() ? medea_thread_claim()
                                                                       : NULL;
}

uint64_t medea_openmp_create_tasks(uint32_t count)
{
    medea_thread *thread = claim_in_team();
    if (!thread)
        return 0;
    medea_member *member = medea_openmp.member;
    const uint64_t first = member->task.id | (member->created + 1), now = medea_now();
    for (uint32_t i = 0; i < count; i++)
        MEDEA_WRITE(thread, MEDEA_RAW_TASK_CREATE, now, first + i);
    member->created += count;
    medea_thread_release();
    return first;
}

void medea_openmp_depend(const void *address, bool is_written)
{
    medea_thread *thread = claim_in_team();
    if (!thread)
        return;
    MEDEA_WRITE(thread, MEDEA_RAW_TASK_DEPEND, 0, (uintptr_t)address,
                is_written ? MEDEA_DEPEND_OUT : MEDEA_DEPEND_IN);
    medea_thread_release();
}

static void enter_expected_wait(medea_thread *thread, medea_task *task)
{
    if (task->wait == MEDEA_WAIT_EXPECTED) {
        task->wait = MEDEA_WAIT_ENTERED;
        medea_openmp_enter_at(thread, task->wait_construct, task->wait_site, task->wait_start);
    }
}

static void leave_wait(medea_thread *thread, medea_task *task, uint64_t time)
{
    if (task->wait == MEDEA_WAIT_ENTERED)
        medea_thread_pop_at(thread, medea_openmp_key(task->wait_construct), time);
    task->wait = MEDEA_WAIT_NONE;
}

/* A wait that ends at the very time of a switch was a wait for that task. */
void medea_openmp_resume_task(medea_task *task)
{
    medea_task *interrupted = task->interrupted = medea_openmp.running;
    medea_openmp.running = task;
    medea_thread *thread = medea_thread_claim();
    if (!thread)
        return;
    const uint64_t now = medea_now();
    if (interrupted)
        enter_expected_wait(thread, interrupted);
    if (interrupted && interrupted->awaited_task == task->id)
        leave_wait(thread, interrupted, now);
    MEDEA_WRITE(thread, MEDEA_RAW_TASK_SWITCH, now, task->id);
    medea_openmp_enter_at(thread, MEDEA_OMP_TASK, task->site, now);
    medea_thread_release();
}

void medea_openmp_suspend_task(bool is_complete)
{
    const medea_task *task = medea_openmp.running;
    medea_openmp.running = task->interrupted;
    medea_thread *thread = medea_thread_claim();
    if (!thread)
        return;
    const uint64_t now = medea_now();
    medea_thread_pop_at(thread, medea_openmp_key(MEDEA_OMP_TASK), now);
    if (is_complete)
        MEDEA_WRITE(thread, MEDEA_RAW_TASK_COMPLETE, now, task->id);
    if (task->interrupted)
        MEDEA_WRITE(thread, MEDEA_RAW_TASK_SWITCH, now, task->interrupted->id);
    medea_thread_release();
}

void medea_openmp_expect_wait(medea_construct construct, const void *site)
{
    medea_task *task = medea_openmp.running;
    if (!task)
        return;
    task->wait = MEDEA_WAIT_EXPECTED;
    task->wait_construct = construct;
    task->wait_site = site ? site : task->site;
    task->wait_start = medea_now();
}

void medea_openmp_end_wait(bool was_wait)
{
    medea_task *task = medea_openmp.running;
    if (!task || task->wait == MEDEA_WAIT_NONE)
        return;
    medea_thread *thread = medea_thread_claim();
    if (thread) {
        if (was_wait)
            enter_expected_wait(thread, task);
        leave_wait(thread, task, medea_now());
        medea_thread_release();
    }
    task->wait = MEDEA_WAIT_NONE;
}

void medea_openmp_doacross(medea_raw_kind kind, uint64_t iteration)
{
    medea_thread *thread = claim_in_team();
    if (!thread)
        return;
    const medea_member *member = medea_openmp.member;
    const uint64_t loop = medea_hash_number(member->team.fork, member->loops);
    MEDEA_WRITE(thread, kind, medea_now(), medea_hash_number(loop, iteration));
    medea_thread_release();
}
