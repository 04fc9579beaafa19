/*
 * OpenMP's waits on 2 threads, one for each argument. In each, one thread waits 0.3 s for `slow` on
 * the other. With a second argument it is a near miss: the same constructs, and nobody waits.
 */
#include <medea/annotate.h>
#include <omp.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static bool is_near_miss;
static _Atomic int started;

static void spend(const char *name, unsigned milliseconds)
{
    medea_region_begin(name);
    usleep(1000 * milliseconds);
    medea_region_end(name);
}

static void slow(void)
{
    started++;
    spend("slow", 300);
}

static void after(void)
{
    spend("after", 100);
}

/* Returns when the other thread is in `slow`, or for a near miss when it has left it. */
static void let_it_start(void)
{
    while (!started)
        usleep(200);
    if (is_near_miss)
        spend("busy", 400);
}

static void taskwait(void)
{
#pragma omp task
    slow();
    let_it_start();
#pragma omp taskwait
    after();
}

/* The taskwait is an explicit task's, which runs a child there before it has to wait. */
static void nested(void)
{
#pragma omp task if (0)
    {
#pragma omp task
        slow();
        let_it_start();
#pragma omp task
        spend("brief", 1);
#pragma omp taskwait
        after();
    }
}

/* The slow task is a grandchild, for which a taskwait would not wait. */
static void taskgroup(void)
{
#pragma omp taskgroup
    {
#pragma omp task
        {
#pragma omp task
            slow();
        }
        let_it_start();
    }
    after();
}

static int datum;

static void taskwait_depend(void)
{
#pragma omp task depend(out : datum)
    slow();
    let_it_start();
#pragma omp taskwait depend(in : datum)
    after();
}

static void undeferred(void)
{
#pragma omp task depend(out : datum)
    slow();
    let_it_start();
#pragma omp task depend(in : datum) if (0)
    after();
}

/* Two tasks follow the slow one, and the idle thread is in the region's last barrier. */
static void dependence(void)
{
#pragma omp task depend(out : datum)
    slow();
    let_it_start();
    for (int i = 0; i < 2; i++) {
#pragma omp task depend(in : datum)
        after();
    }
}

static void last_task(void)
{
#pragma omp task
    slow();
    let_it_start();
}

static void *fulfil_slowly(void *event)
{
    slow();
    omp_fulfill_event(*(omp_event_handle_t *)event);
    return NULL;
}

/* The slow work is a third thread's, which is in no team. */
static void detach(void)
{
    omp_event_handle_t event = 0;
    pthread_t thread;
#pragma omp task detach(event)
    datum = 0;
    pthread_create(&thread, NULL, fulfil_slowly, &event);
    let_it_start();
#pragma omp taskwait
    after();
    pthread_join(thread, NULL);
}

static void ordered(void)
{
#pragma omp for ordered schedule(static, 1)
    for (int i = 0; i < 2; i++) {
        if (i == 0)
            slow();
        else
            let_it_start();
#pragma omp ordered
        if (i == 1)
            after();
    }
}

static void doacross(void)
{
#pragma omp for ordered(1) schedule(static, 1)
    for (int i = 0; i < 2; i++) {
        if (i == 1)
            let_it_start();
#pragma omp ordered depend(sink : i - 1)
        if (i == 0)
            slow();
        else
            after();
#pragma omp ordered depend(source)
    }
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
        bool is_loop;
    } cases[] = {{"taskwait", taskwait, false},     {"nested", nested, false},
                 {"taskgroup", taskgroup, false},   {"taskwait_depend", taskwait_depend, false},
                 {"undeferred", undeferred, false}, {"dependence", dependence, false},
                 {"last_task", last_task, false},   {"detach", detach, false},
                 {"ordered", ordered, true},        {"doacross", doacross, true}};
    is_near_miss = count > 2;
    for (size_t i = 0; count > 1 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(words[1], cases[i].name) == 0) {
#pragma omp parallel num_threads(2)
            if (cases[i].is_loop || omp_get_thread_num() == 0)
                cases[i].run();
        }
    return datum;
}
