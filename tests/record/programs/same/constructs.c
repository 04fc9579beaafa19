/* OpenMP's constructs and clauses. What each case prints does not depend on timing. */
#include "cases.h"
#include <errno.h>
#include <omp.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#define SHOW(value) printf("%s %ld\n", __func__, (long)(value))
#define OMP(...) PRAGMA(omp __VA_ARGS__)
#define PRAGMA(...) _Pragma(#__VA_ARGS__)

/* With these clauses, programs from clang 14 sometimes crash by themselves. */
#ifdef __clang__
#define UNTIED
#define NOWAIT
#define CONDITIONAL
#else
#define UNTIED untied
#define NOWAIT nowait
#define CONDITIONAL                                                                                \
    conditional:
#endif

static volatile size_t size = 1000; /* unknown to the compiler, which then calls the _ull_ forms */

static void settings(void)
{
    omp_sched_t kind;
    int chunk;
    omp_get_schedule(&kind, &chunk);
    printf("%d %d %d %d %d %d\n", (int)kind, chunk, omp_get_max_threads(), (int)omp_get_proc_bind(),
           omp_get_num_places(), omp_get_max_active_levels());
    int processors[2] = {0};
    OMP(parallel num_threads(2) proc_bind(spread))
    {
        cpu_set_t allowed;
        sched_getaffinity(0, sizeof allowed, &allowed);
        processors[omp_get_thread_num()] = 100 * omp_get_place_num() + CPU_COUNT(&allowed);
    }
    printf("%d %d\n", processors[0], processors[1]);
}

#define SUM_UP_AND_DOWN(...)                                                                       \
    OMP(parallel for reduction(+ : sum) __VA_ARGS__)                                               \
    for (int i = 0; i < 100; i++)                                                                  \
        __atomic_add_fetch(&sum, i, __ATOMIC_RELAXED);                                             \
    OMP(parallel for __VA_ARGS__)                                                                  \
    for (int i = 0; i < 100; i++)                                                                  \
        __atomic_add_fetch(&sum, i, __ATOMIC_RELAXED);                                             \
    OMP(parallel)                                                                                  \
    {                                                                                              \
        OMP(for reduction(+ : sum) __VA_ARGS__)                                                    \
        for (size_t i = size; i > 0; i--)                                                          \
            sum += (long)i;                                                                        \
    }                                                                                              \
    SHOW(sum)

static void schedules(void)
{
    long sum = 0;
    SUM_UP_AND_DOWN(schedule(static, 3));
    SUM_UP_AND_DOWN(schedule(dynamic));
    SUM_UP_AND_DOWN(schedule(monotonic : dynamic, 7));
    SUM_UP_AND_DOWN(schedule(guided));
    SUM_UP_AND_DOWN(schedule(monotonic : guided, 2));
    SUM_UP_AND_DOWN(schedule(runtime));
    SUM_UP_AND_DOWN(schedule(monotonic : runtime));
    SUM_UP_AND_DOWN(schedule(nonmonotonic : runtime));
}

#define HASH_IN_ORDER(type, ...)                                                                   \
    OMP(parallel for ordered __VA_ARGS__)                                                          \
    for (type i = 0; i < (type)size / 20; i++)                                                     \
        if (i % 7 > 2) {                                                                           \
            OMP(ordered)                                                                           \
            hash = hash * 31 % 1000003 + (long)i;                                                  \
        }                                                                                          \
    SHOW(hash)

static void ordered(void)
{
    long hash = 0;
    HASH_IN_ORDER(int, schedule(static));
    HASH_IN_ORDER(int, schedule(static, 2));
    HASH_IN_ORDER(int, schedule(dynamic));
    HASH_IN_ORDER(int, schedule(guided));
    HASH_IN_ORDER(int, schedule(runtime));
    HASH_IN_ORDER(size_t, schedule(static, 1));
    HASH_IN_ORDER(size_t, schedule(dynamic, 3));
    HASH_IN_ORDER(size_t, schedule(guided));
    HASH_IN_ORDER(size_t, schedule(runtime));
    OMP(parallel for ordered schedule(static, 3) num_threads(3))
    for (int i = 0; i < 20; i++) {
        OMP(ordered)
        printf("%d%s", omp_get_thread_num(), i == 19 ? "\n" : "");
    }
}

#define WAVEFRONT(type, ...)                                                                       \
    OMP(parallel for ordered(2) __VA_ARGS__)                                                       \
    for (type i = 1; i < (type)size / 125; i++)                                                    \
        for (type j = 1; j < 8; j++) {                                                             \
            OMP(ordered depend(sink : i - 1, j) depend(sink : i, j - 1))                           \
            grid[i][j] = (grid[i - 1][j] + grid[i][j - 1] + grid[i][j] + 1) % 1009;                \
            OMP(ordered depend(source))                                                            \
        }                                                                                          \
    SHOW(grid[7][7])

static void doacross(void)
{
    long grid[8][8] = {{0}}, steps = 0;
    WAVEFRONT(int, schedule(static, 1));
    WAVEFRONT(int, schedule(dynamic));
    WAVEFRONT(long, schedule(guided));
    WAVEFRONT(unsigned long long, schedule(runtime));
    OMP(parallel for ordered(8) schedule(static, 1))
    for (int a = 0; a < 3; a++)
        for (int b = 0; b < 1; b++)
            for (int c = 0; c < 1; c++)
                for (int d = 0; d < 1; d++)
                    for (int e = 0; e < 1; e++)
                        for (int f = 0; f < 1; f++)
                            for (int g = 0; g < 1; g++)
                                for (int h = 0; h < 2; h++) {
                                    OMP(ordered depend(sink : a - 1, b, c, d, e, f, g, h))
                                    grid[0][h] = grid[0][h] * 10 + a + 1;
                                    OMP(ordered depend(source))
                                }
    SHOW(grid[0][0] + grid[0][1] + steps);
}

static int thread_own;
OMP(threadprivate(thread_own))

/* Unless the schedule is monotonic, libomp 14's own lastprivate results vary. */
static void data_clauses(void)
{
    static long prefix[200];
    long sum = 0, last = 0, found = 0;
    OMP(parallel for reduction(inscan, + : sum))
    for (int i = 0; i < 200; i++) {
        sum += i;
        OMP(scan inclusive(sum))
        prefix[i] = sum;
    }
    SHOW(prefix[100]);
    OMP(parallel for schedule(monotonic : dynamic) lastprivate(last) collapse(2))
    for (int i = 0; i < 10; i++)
        for (int j = 0; j < 10; j++)
            last = i * j;
    OMP(parallel for schedule(monotonic : dynamic) lastprivate(CONDITIONAL found))
    for (int i = 0; i < 100; i++)
        if (i % 7 == 3 || i == 99)
            found = i;
    SHOW(last * 100 + found);
    thread_own = 5;
    OMP(parallel copyin(thread_own) reduction(+ : sum))
    {
        int told;
        OMP(single copyprivate(told))
        told = 7;
        sum += told * thread_own;
    }
    SHOW(sum);
}

static void sections(void)
{
    int parts[4] = {0}, last = 0;
    OMP(parallel sections)
    {
        OMP(section) parts[0] = 1;
        OMP(section) parts[1] = 2;
    }
    OMP(parallel)
    {
        OMP(sections lastprivate(CONDITIONAL last))
        {
            OMP(section) parts[2] = 3;
            OMP(section) last = 4;
        }
        OMP(sections nowait)
        {
            OMP(section) parts[3] = 5;
        }
        OMP(barrier)
        OMP(master) last += 10;
    }
    SHOW(parts[0] + parts[1] + parts[2] + parts[3] + last);
}

static void exclusion(void)
{
    long counts[4] = {0};
    long double wide = 0;
    omp_lock_t lock;
    omp_nest_lock_t nest;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
    OMP(parallel)
    for (int i = 0; i < 50; i++) {
        OMP(critical) counts[0]++;
        OMP(critical(named)) counts[1]++;
#ifndef __clang__ /* it would need libatomic */
        OMP(atomic) wide += 1;
#endif
        if (!omp_test_lock(&lock))
            omp_set_lock(&lock);
        counts[2]++;
        omp_unset_lock(&lock);
        omp_set_nest_lock(&nest);
        counts[3] += omp_test_nest_lock(&nest);
        omp_unset_nest_lock(&nest);
        omp_unset_nest_lock(&nest);
    }
    printf("%ld %ld %ld %ld %ld\n", counts[0], counts[1], counts[2], counts[3], (long)wide);
}

static long fibonacci(int n)
{
    if (n < 2)
        return n;
    long first, second;
    OMP(task shared(first) final(n < 6) mergeable priority(n) if (n % 2))
    first = fibonacci(n - 1);
    OMP(task shared(second) UNTIED)
    second = fibonacci(n - 2);
    OMP(taskwait)
    return first + second;
}

static void tasks(void)
{
    long sum = fibonacci(5);
    _Alignas(256) long aligned[40] = {1, 2, [39] = 3};
    OMP(parallel) OMP(single)
    {
        sum += fibonacci(12);
        OMP(taskgroup)
        for (int i = 0; i < 4; i++) {
            OMP(task firstprivate(aligned) shared(sum) if (i % 2))
            __atomic_add_fetch(&sum, aligned[1] + aligned[39] + i, __ATOMIC_RELAXED);
            aligned[1]++;
        }
    }
    SHOW(sum);
}

static void dependences(void)
{
    long chain = 1, other = 0, seen[400];
    omp_depend_t object;
    OMP(depobj(object) depend(inout : chain))
    OMP(parallel num_threads(2)) OMP(single)
    {
        for (int i = 0; i < 400; i++) { /* more than libgomp defers */
            OMP(task depend(inout : chain) if (i % 50))
            chain = (chain * 3 + i) % 10007;
            OMP(task depend(in : chain) depend(mutexinoutset : other))
            other += seen[i] = chain;
        }
        OMP(task depend(depobj : object))
        chain++;
        OMP(taskwait depend(in : chain, other))
        SHOW(chain + other + seen[399]);
    }
    OMP(depobj(object) destroy)
}

static void detach(void)
{
    long order = 0, copied[20] = {2};
    OMP(parallel num_threads(2)) OMP(single)
    {
        omp_event_handle_t outside, inside;
        OMP(task detach(outside) depend(out : order))
        order = 1;
        OMP(task detach(inside) depend(inout : order) firstprivate(copied))
        {
            order = order * 10 + copied[0];
            omp_fulfill_event(inside);
        }
        omp_fulfill_event(outside);
        OMP(taskwait)
    }
    SHOW(order);
}

#define TASK_SUM(type, first, test, next, ...)                                                     \
    OMP(taskloop shared(sum) firstprivate(start) __VA_ARGS__)                                      \
    for (type i = first; test; next) {                                                             \
        __atomic_add_fetch(&sum, start < 0 ? (start = 0, 1000000 + (long)i) : (long)i, 0);         \
    }                                                                                              \
    OMP(taskwait)                                                                                  \
    SHOW(sum)

static void taskloops(void)
{
    long sum = 0, start = -1, last = 0, copied[20] = {[19] = 1};
    OMP(parallel) OMP(single)
    {
        TASK_SUM(int, -50, i < 50, i++, num_tasks(7));
        TASK_SUM(int, (int)size, i > 0, i -= 3, grainsize(40));
        TASK_SUM(size_t, 5, i < size, i += 7, grainsize(4) nogroup);
        TASK_SUM(size_t, size, i > 10, i -= 9, num_tasks(500));
        TASK_SUM(int, 0, i < 30, i++, if (0));
        TASK_SUM(int, 0, i < (int)size - 1000, i++, UNTIED);
#if __GNUC__ >= 12
        TASK_SUM(int, 0, i < 30, i++, grainsize(strict : 7));
#endif
        OMP(taskloop reduction(+ : sum) lastprivate(last) firstprivate(copied))
        for (int i = 0; i < 100; i++)
            sum += last = i * copied[19];
        OMP(taskloop reduction(+ : sum))
        for (size_t i = 0; i < size - 1000; i++)
            sum++;
    }
    SHOW(sum + last);
}

static void task_reductions(void)
{
    long sum = 0;
    OMP(parallel reduction(task, + : sum))
    {
        OMP(task in_reduction(+ : sum)) sum += 1;
    }
    OMP(parallel)
    {
        OMP(for reduction(task, + : sum) schedule(dynamic))
        for (int i = 0; i < 10; i++) {
            OMP(task in_reduction(+ : sum)) sum += i;
        }
        OMP(single) OMP(taskgroup task_reduction(+ : sum))
        {
            OMP(task in_reduction(+ : sum)) sum += 100;
        }
    }
    SHOW(sum);
}

static void cancellation(void)
{
    long after = 0, started = 0;
    OMP(parallel)
    {
        OMP(for schedule(dynamic))
        for (int i = 0; i < 100; i++) {
            OMP(cancel for if (i == 3))
            OMP(cancellation point for)
        }
        OMP(sections)
        {
            OMP(section)
            {
                OMP(cancel sections)
            }
        }
        OMP(cancel parallel if (omp_get_thread_num() == 0))
        OMP(barrier)
        OMP(atomic) after++;
    }
    OMP(parallel num_threads(1)) OMP(taskgroup)
    {
#pragma omp task depend(out : started)
        {
#pragma omp cancel taskgroup
        }
#pragma omp task depend(inout : started)
        started++;
    }
    SHOW(after * 10 + started);
}

static void nesting(void)
{
    long sum = 0;
    const int levels = omp_get_max_active_levels();
    omp_set_max_active_levels(2);
    for (int round = 0; round < 6; round++) {
        OMP(parallel num_threads(2 + round % 2) reduction(+ : sum))
        OMP(parallel num_threads(2) if (round != 3) reduction(+ : sum))
        sum += 100 * omp_get_level() + 10 * omp_get_ancestor_thread_num(1) + omp_get_thread_num();
    }
    omp_set_max_active_levels(levels);
    SHOW(sum);
}

static void teams(void)
{
    long sum = 0;
#ifndef __clang__ /* after earlier regions, libomp 14 may hang in these by itself */
    OMP(teams distribute parallel for num_teams(2) reduction(+ : sum))
    for (int i = 0; i < 100; i++)
        sum += i;
    OMP(target teams distribute parallel for reduction(+ : sum) map(tofrom : sum))
    for (int i = 0; i < 100; i++)
        sum += i;
#endif
    OMP(parallel num_threads(2)) OMP(single)
    {
        OMP(target NOWAIT map(tofrom : sum) depend(out : sum))
        OMP(parallel for schedule(dynamic) reduction(+ : sum))
        for (int i = 0; i < 10; i++)
            sum += i;
        OMP(task depend(inout : sum)) sum *= 2;
    }
    SHOW(sum);
}

static void error_number(void)
{
    int kept = 0;
    OMP(parallel reduction(+ : kept))
    {
        errno = EDOM;
        OMP(critical) kept += errno == EDOM;
    }
    SHOW(kept);
}

#ifdef __clang__
static void old_entry_points(void)
{
}
#else
/* What gcc before 4.9 made of a parallel loop. */
void GOMP_parallel_loop_dynamic_start(void (*)(void *), void *, unsigned, long, long, long, long);
_Bool GOMP_loop_dynamic_next(long *first, long *end);
void GOMP_loop_end_nowait(void);
void GOMP_parallel_end(void);

static void old_body(void *sum)
{
    for (long first, end; GOMP_loop_dynamic_next(&first, &end);)
        __atomic_add_fetch((long *)sum, first, __ATOMIC_RELAXED);
    GOMP_loop_end_nowait();
}

static void old_entry_points(void)
{
    long sum = 0;
    GOMP_parallel_loop_dynamic_start(old_body, &sum, 3, 0, 100, 1, 1);
    old_body(&sum);
    GOMP_parallel_end();
    SHOW(sum);
}
#endif

RUN_CASES(CASE(settings), CASE(schedules), CASE(ordered), CASE(doacross), CASE(data_clauses),
          CASE(sections), CASE(exclusion), CASE(tasks), CASE(dependences), CASE(detach),
          CASE(taskloops), CASE(task_reductions), CASE(cancellation), CASE(nesting), CASE(teams),
          CASE(error_number), CASE(old_entry_points))
