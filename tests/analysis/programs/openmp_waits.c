/* Two threads, of which thread 1 waits for thread 0 in each construct. */
#include <omp.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_int asked, held;

/* Thread 0 holds something until thread 1 has long been asking for it. */
static void hold(int round)
{
    held = round;
    while (asked != round)
        usleep(100);
    usleep(150000);
}

static void ask(int round)
{
    while (held != round)
        usleep(100);
    asked = round;
}

int main(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    {
        const int first = omp_get_thread_num() == 0;
        (first ? hold : ask)(1);
#pragma omp barrier
        if (!first)
            ask(2);
        omp_set_lock(&lock);
        if (first)
            hold(2);
        omp_unset_lock(&lock);
        if (!first)
            ask(3);
#pragma omp critical
        if (first)
            hold(3);
        (first ? hold : ask)(4);
    }
    usleep(150000);
    omp_destroy_lock(&lock);
    return 0;
}
