/* OpenMP's constructs on 3 threads. Where time matters they sleep, so that load does not. */
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

enum { THREADS = 3 };

static int total;

/* Thread t comes to the barrier after 50 t ms. */
static void imbalance(void)
{
#pragma omp parallel num_threads(THREADS) /* imbalance */
    {
        usleep(50000 * (unsigned)omp_get_thread_num());
#pragma omp barrier
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 30; i++)
            __atomic_add_fetch(&total, 1, __ATOMIC_RELAXED);
#pragma omp for schedule(static)
        for (int i = 0; i < 30; i++)
            __atomic_add_fetch(&total, 1, __ATOMIC_RELAXED);
#pragma omp single
        total++;
    }
    usleep(100000); /* the workers are idle, and no longer in the region */
}

/* Each thread takes a critical section and a lock 10 times. */
static void exclusion(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(THREADS)
    for (int round = 0; round < 10; round++) {
#pragma omp critical
        usleep(200);
        omp_set_lock(&lock);
        total++;
        omp_unset_lock(&lock);
    }
    omp_destroy_lock(&lock);
}

/* Makes 14 tasks for n = 5. */
static int fibonacci(int n)
{
    if (n < 2)
        return n;
    int first, second;
#pragma omp task shared(first)
    first = fibonacci(n - 1);
#pragma omp task shared(second) untied
    second = fibonacci(n - 2);
#pragma omp taskwait
    return first + second;
}

int main(void)
{
    imbalance();
    exclusion();
#pragma omp parallel for schedule(dynamic) num_threads(THREADS)
    for (int i = 0; i < 4; i++)
        __atomic_add_fetch(&total, 1, __ATOMIC_RELAXED);
#pragma omp parallel num_threads(THREADS)
    if (omp_get_thread_num() == 0)
        total += fibonacci(5);
    printf("%d\n", total);
    return 0;
}
