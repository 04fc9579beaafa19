/* The clock of events. All processes of a host choose the same one, so their times agree. */
#ifndef MEDEA_RECORD_CLOCK_H
#define MEDEA_RECORD_CLOCK_H
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

typedef struct {
    uint64_t ticks, steady_ns, wall_ns;
} medea_clock_sample;

/* Ticks are the processor's cycle counter where the kernel trusts it, else steady nanoseconds. */
extern bool medea_clock_counts_cycles;

/** Chooses the clock. Call it once, before any reading. */
void medea_clock_choose(void);

/** Reads all clocks at as nearly the same instant as possible. */
medea_clock_sample medea_clock_read(void);

static inline uint64_t medea_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/** Nanoseconds that NTP does not bend, so that they are linear in the cycle counter. */
static inline uint64_t medea_clock_steady_ns(void)
{
    return medea_clock_ns(CLOCK_MONOTONIC_RAW);
}

/** Right to a factor of two, which does for thresholds. */
static inline uint64_t medea_clock_rough_ticks(uint64_t microseconds)
{
    return microseconds * (medea_clock_counts_cycles ? 2500 : 1000);
}

static inline uint64_t medea_clock_ticks(void)
{
#ifdef __x86_64__
    if (medea_clock_counts_cycles)
        return __builtin_ia32_rdtsc();
#endif
    return medea_clock_steady_ns();
}

#endif
