#include "record/openmp/mutex.h"

/* With `nowait` several ordered loops can be under way. libomp allows 7. A lock for every
 * loop would only make the trace's tables grow. */
enum { OVERLAPPING_LOOPS = 8 };

#define NO_REGION MEDEA_CONSTRUCT_COUNT

/* Directives enclose their block; lock routines are calls at its two ends. */
static const struct {
    medea_construct acquiring, holding, releasing;
} regions[] = {
    [MEDEA_MUTEX_CRITICAL] = {MEDEA_OMP_CRITICAL, MEDEA_OMP_CRITICAL_BLOCK, MEDEA_OMP_CRITICAL},
    [MEDEA_MUTEX_ORDERED] = {MEDEA_OMP_ORDERED, MEDEA_OMP_ORDERED_BLOCK, MEDEA_OMP_ORDERED},
    [MEDEA_MUTEX_LOCK] = {MEDEA_OMP_SET_LOCK, NO_REGION, MEDEA_OMP_UNSET_LOCK},
    [MEDEA_MUTEX_NEST_LOCK] = {MEDEA_OMP_SET_NEST_LOCK, NO_REGION, MEDEA_OMP_UNSET_NEST_LOCK}};

static _Thread_local struct {
    uint64_t ticks;
    const void *site;
} request __attribute__((tls_model("initial-exec")));

uint64_t medea_mutex_of_turn(void)
{
    const medea_member *member = medea_openmp.member;
    return member ? medea_hash_number(member->team.family, member->loops % OVERLAPPING_LOOPS) : 0;
}

void medea_mutex_request(const void *site)
{
    request.ticks = medea_clock_ticks();
    request.site = site;
}

void medea_mutex_acquired(medea_mutex_kind kind, uint64_t lock)
{
    medea_thread *thread = medea_thread_claim();
    if (!thread)
        return;
    const uint64_t now = medea_now();
    medea_openmp_enter_at(thread, regions[kind].acquiring, request.site,
                          request.ticks - medea_process_origin_ticks);
    if (lock && medea_process_is_recording())
        MEDEA_WRITE(thread, MEDEA_RAW_ACQUIRE, now, lock);
    if (regions[kind].holding == NO_REGION)
        medea_thread_pop(thread, medea_openmp_key(regions[kind].acquiring));
    else
        medea_openmp_enter_at(thread, regions[kind].holding, request.site, now);
    medea_thread_release();
}

void medea_mutex_release(medea_mutex_kind kind, uint64_t lock, const void *site)
{
    medea_thread *thread = medea_thread_claim();
    if (!thread)
        return;
    const bool is_recorded = lock && medea_process_is_recording();
    uint64_t time = medea_now();
    if (is_recorded && !thread->profile) {
        MEDEA_WRITE(thread, MEDEA_RAW_RELEASING, time, lock);
        time = 0;
    }
    if (regions[kind].holding != NO_REGION)
        medea_thread_pop_at(thread, medea_openmp_key(regions[kind].holding), time);
    else
        medea_openmp_enter_at(thread, regions[kind].releasing, site, time);
    if (is_recorded)
        MEDEA_WRITE(thread, MEDEA_RAW_RELEASE, time, lock);
    medea_thread_release();
}

void medea_mutex_mark(medea_raw_kind kind, uint64_t lock)
{
    medea_thread *thread = medea_process_is_recording() ? medea_thread_claim() : NULL;
    if (!thread)
        return;
    MEDEA_WRITE(thread, kind, medea_now(), lock);
    medea_thread_release();
}

void medea_mutex_released(medea_mutex_kind kind)
{
    medea_openmp_leave(regions[kind].releasing);
}
