/* Taking a sample, and the stack of a call. */
#include "record/probe/sampling.h"
#include "record/sample/signals.h"
#include "record/sample/stacks.h"
#include "record/sample/threads.h"
#include "record/sample/usage.h"
#include <errno.h>

/* After a longer silence the thread has slept or had no core, and the kernel is asked which. */
enum { SILENT_PERIODS = 2, SAMPLES_PER_USAGE = 64 };

static void write_counts(medea_sampler *sampler, uint64_t time)
{
    uint64_t words[1 + MEDEA_MOST_COUNTERS] = {medea_sampler_node()};
    if (medea_timer_count(&sampler->timer, words + 1) && medea_process_is_recording())
        medea_samples_write(sampler, MEDEA_SAMPLES_COUNTS, time, words,
                            1 + sampler->timer.counter_count);
}

/* Time in MPI is measured, so a sample there needs no stack. */
void medea_sampler_take_sample(int number, siginfo_t *signal, void *context)
{
    (void)number;
    medea_sampler *sampler = medea_own_sampler;
    if (!medea_timer_sent(signal) || !medea_sampler_claim(sampler))
        return;
    const int saved_errno = errno;
    if (medea_now() - sampler->last_sample >
            SILENT_PERIODS * medea_clock_rough_ticks(sampler->timer.period_ns / 1000) ||
        ++sampler->samples_since_usage == SAMPLES_PER_USAGE)
        medea_usage_write(sampler);
    const uint64_t now = sampler->last_sample = medea_now();
    if (medea_sampler_in_program())
        MEDEA_SAMPLES_WRITE(sampler, MEDEA_SAMPLES_SAMPLE, now,
                            medea_stack_of_sample(sampler, context), medea_sampler_node());
    write_counts(sampler, now);
    errno = saved_errno;
    medea_sampler_release(sampler);
}

__attribute__((noinline)) static uint64_t unwind_call(medea_caller caller, uint64_t site,
                                                      medea_known_site *known)
{
    medea_sampler *sampler = medea_own_sampler;
    if (!medea_sampler_claim(sampler))
        return site;
    const int saved_errno = errno;
    const uint64_t id = medea_stack_of_call(sampler, caller, site, known);
    errno = saved_errno;
    medea_sampler_release(sampler);
    return id;
}

__attribute__((noinline)) uint64_t medea_sampler_site(uint64_t site)
{
    if (!medea_takes_stacks || !medea_own_sampler)
        return site;
    const medea_caller caller = MEDEA_CALLER();
    medea_known_site *spare = NULL;
    const uint64_t id = medea_stack_recall(medea_own_sampler, caller.pointer, site, &spare);
    return id ? id : unwind_call(caller, site, spare);
}

uint64_t medea_sampler_begin_region(uint64_t name)
{
    const uint64_t site = medea_sampler_site(0);
    if (site)
        medea_own_sampler->begun[name % MEDEA_NAME_SLOTS] = (medea_named_id){name, site};
    return site;
}

void medea_sampler_end_region(uint64_t name)
{
    medea_sampler *sampler = medea_own_sampler;
    const medea_named_id *begun = sampler ? &sampler->begun[name % MEDEA_NAME_SLOTS] : NULL;
    if (!begun || begun->key != name)
        return;
    const uint64_t ending = begun->id + 1; /* the first end of each begin tells enough */
    if (sampler->defined[ending % MEDEA_DEFINED_SLOTS] == ending)
        return;
    const uint64_t site = medea_sampler_site(0);
    if (medea_sampler_claim(sampler)) {
        medea_samples_lack(sampler, ending);
        MEDEA_SAMPLES_WRITE(sampler, MEDEA_SAMPLES_ENDING, 0, begun->id, site);
        medea_sampler_release(sampler);
    }
}

void medea_sampler_read_usage(void)
{
    medea_sampler *sampler = medea_own_sampler;
    if (!medea_sampler_claim(sampler))
        return;
    const int saved_errno = errno;
    medea_usage_write(sampler);
    medea_usage_write_cores(sampler);
    errno = saved_errno;
    medea_sampler_release(sampler);
}
