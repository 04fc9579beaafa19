/* A sleeping thread uses no CPU time and gets no samples, so its sleeps are timed. */
#include "record/probe/sampling.h"
#include "record/sample/next.h"
#include "record/sample/threads.h"
#include <unistd.h>

static void note_sleep(uint64_t start)
{
    medea_sampler *sampler = medea_sampler_in_program();
    if (!sampler || !medea_takes_stacks)
        return;
    const uint64_t ticks = medea_now() - start, site = medea_sampler_site(0);
    if (medea_sampler_claim(sampler)) {
        MEDEA_SAMPLES_WRITE(sampler, MEDEA_SAMPLES_SLEEP, start, site, medea_sampler_node(), ticks);
        medea_sampler_release(sampler);
    }
}

#define SLEEP(type, name, parameters, arguments)                                                   \
    MEDEA_EXPORT type name parameters                                                              \
    {                                                                                              \
        const uint64_t start = medea_now();                                                        \
        const type result = MEDEA_CALL_NEXT(name, arguments);                                      \
        note_sleep(start);                                                                         \
        return result;                                                                             \
    }

SLEEP(unsigned, sleep, (unsigned seconds), (seconds))
SLEEP(int, usleep, (useconds_t useconds), (useconds))
SLEEP(int, nanosleep, (const struct timespec *requested_time, struct timespec *remaining),
      (requested_time, remaining))
SLEEP(int, clock_nanosleep,
      (clockid_t clock_id, int flags, const struct timespec *req, struct timespec *rem),
      (clock_id, flags, req, rem))
