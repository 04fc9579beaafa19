/* For bench_sampling.py. Reads the clock without pause, a dozen frames deep, for some seconds of
 * CPU time, and prints how many nanoseconds of each second went to short interruptions. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A shorter gap between two readings is the loop itself, and a longer one another process. */
enum { SHORTEST_NS = 1000, LONGEST_NS = 200000, FRAMES = 12 };

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double watch(double seconds)
{
    double running_ns = 0, lost_ns = 0, before_ns = now_ns();
    while (running_ns < 1e9 * seconds) {
        const double after_ns = now_ns(), gap_ns = after_ns - before_ns;
        before_ns = after_ns;
        running_ns += gap_ns < LONGEST_NS ? gap_ns : 0;
        lost_ns += gap_ns > SHORTEST_NS && gap_ns < LONGEST_NS ? gap_ns : 0;
    }
    return lost_ns / seconds;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
__attribute__((noinline)) static double descend(int frames, double seconds)
{
    const volatile double lost_ns = frames > 0 ? descend(frames - 1, seconds) : watch(seconds);
    return lost_ns;
}

int main(int count, char **words)
{
    printf("lost_ns %.0f\n", descend(FRAMES, count > 1 ? strtod(words[1], NULL) : 1));
    return 0;
}
