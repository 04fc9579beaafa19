/* A library with one function, NAME, which `work` calls. It sums 0 to 99 on 3 threads. */
static long sum;

__attribute__((noinline)) static void NAME(void)
{
    sum = 0;
#pragma omp parallel for num_threads(3) reduction(+ : sum)
    for (int i = 0; i < 100; i++) {
#pragma omp critical
        sum += i;
    }
}

/* The loader holds its lock meanwhile. */
__attribute__((constructor)) static void on_load(void)
{
    NAME();
}

long work(void);

long work(void)
{
    NAME();
    return sum;
}
