/* A program that a tiny function dominates. The arguments are its steps, and the calls in each.
 * It prints the seconds of its main loop, and fails if the file "fail" exists. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static unsigned long tiny(unsigned long state)
{
    if (state == 0)
        return 1;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^ state << 17;
}

static unsigned long sweep(unsigned long state, long calls)
{
    for (long call = 0; call < calls; call++)
        state = tiny(state);
    return state;
}

static unsigned long solve(unsigned long state, long calls)
{
    return sweep(sweep(state, calls / 2), calls / 2);
}

static double detail(const struct timespec *time)
{
    return (double)time->tv_sec + (double)time->tv_nsec / 1e9;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return detail(&time);
}

int main(int count, char **words)
{
    const long steps = count > 2 ? strtol(words[1], NULL, 10) : 20;
    const long calls = count > 2 ? strtol(words[2], NULL, 10) : 100000;
    unsigned long state = 1;
    const double start = now();
    for (long step = 0; step < steps; step++)
        state = solve(state, calls);
    printf("state %lu seconds %.6f\n", state, now() - start);
    return access("fail", F_OK) == 0 ? 4 : 0;
}
