#include "record/sample/usage.h"
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_CORES = 4096 };

/* By the system calls themselves, which no thread is cancelled in. */
static const char *read_about(medea_sampler *sampler, const char *name)
{
    char *text = sampler->text;
    stpcpy(stpcpy(medea_put_number(stpcpy(text, "/proc/self/task/"), (uint64_t)sampler->tid), "/"),
           name);
    const long file = syscall(SYS_openat, AT_FDCWD, text, O_RDONLY | O_CLOEXEC);
    const long size = file < 0 ? 0 : syscall(SYS_read, file, text, sizeof sampler->text - 1);
    if (file >= 0)
        syscall(SYS_close, file);
    text[size > 0 ? size : 0] = '\0';
    return text;
}

/* The number after that many blanks; UINT64_MAX if there is none. */
static uint64_t field(const char *text, int blanks)
{
    for (; text && blanks > 0; blanks--)
        text = strchr(text + 1, ' ');
    text = text ? text + strspn(text, " \t") : "";
    uint64_t number = *text >= '0' && *text <= '9' ? 0 : UINT64_MAX;
    for (; *text >= '0' && *text <= '9'; text++)
        number = number * 10 + (uint64_t)(*text - '0');
    return number;
}

static uint64_t labelled(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return field(found ? found + strlen(label) : NULL, 0);
}

/* Reading a file costs more than a sample. A thread that has not slept since the last reading was
 * ready whenever it did not run. That takes in what a hypervisor stole, which the file leaves out.
 */
static uint64_t own_ready_ns(medea_sampler *sampler, uint64_t cpu_ns, uint64_t sleeps)
{
    medea_ready_time *last = &sampler->ready;
    const uint64_t now_ns = medea_clock_steady_ns();
    const int64_t off_ns = (int64_t)((now_ns - last->wall_ns) - (cpu_ns - last->cpu_ns));
    if (last->wall_ns && sleeps == last->sleeps) {
        last->total_ns += off_ns > 0 ? (uint64_t)off_ns : 0;
    } else {
        const uint64_t kernels_ns = field(read_about(sampler, "schedstat"), 1);
        if (kernels_ns == UINT64_MAX)
            return UINT64_MAX;
        if (kernels_ns + last->stolen_ns < last->total_ns)
            last->stolen_ns = last->total_ns - kernels_ns;
        last->total_ns = kernels_ns + last->stolen_ns;
    }
    *last = (medea_ready_time){now_ns, cpu_ns, sleeps, last->total_ns, last->stolen_ns};
    return last->total_ns;
}

/* Both return the time of the reading. Asking for the CPU time often costs a thread its core. */
static uint64_t read_own(medea_sampler *sampler, uint64_t *used)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    used[MEDEA_USED_CPU_NS] = medea_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    const uint64_t time = medea_now();
    used[MEDEA_USED_READY_NS] =
        own_ready_ns(sampler, used[MEDEA_USED_CPU_NS], (uint64_t)usage.ru_nvcsw);
    used[MEDEA_USED_VOLUNTARY] = (uint64_t)usage.ru_nvcsw;
    used[MEDEA_USED_INVOLUNTARY] = (uint64_t)usage.ru_nivcsw;
    used[MEDEA_USED_MINOR_FAULTS] = (uint64_t)usage.ru_minflt;
    used[MEDEA_USED_MAJOR_FAULTS] = (uint64_t)usage.ru_majflt;
    return time;
}

static uint64_t read_other(medea_sampler *sampler, uint64_t *used)
{
    const char *text = read_about(sampler, "schedstat");
    used[MEDEA_USED_CPU_NS] = field(text, 0);
    used[MEDEA_USED_READY_NS] = field(text, 1);
    if (used[MEDEA_USED_READY_NS] != UINT64_MAX)
        used[MEDEA_USED_READY_NS] += sampler->ready.stolen_ns;
    text = read_about(sampler, "status");
    used[MEDEA_USED_VOLUNTARY] = labelled(text, "\nvoluntary_ctxt_switches:");
    used[MEDEA_USED_INVOLUNTARY] = labelled(text, "\nnonvoluntary_ctxt_switches:");
    text = strrchr(read_about(sampler, "stat"), ')'); /* the end of the thread's name */
    used[MEDEA_USED_MINOR_FAULTS] = field(text, 8);
    used[MEDEA_USED_MAJOR_FAULTS] = field(text, 10);
    return medea_now();
}

static void write_reading(medea_sampler *sampler, uint64_t time, uint64_t *used)
{
    for (size_t i = 0; i < MEDEA_USED_COUNT; i++)
        used[i] += used[i] == UINT64_MAX ? 0 : sampler->earlier[i];
    used[MEDEA_USED_COUNT] = sampler->last_sample;
    medea_samples_write(sampler, MEDEA_SAMPLES_USAGE, time, used, MEDEA_USED_COUNT + 1);
    sampler->samples_since_usage = 0;
}

void medea_usage_write(medea_sampler *sampler)
{
    uint64_t used[MEDEA_USED_COUNT + 1];
    write_reading(sampler, read_own(sampler, used), used);
}

void medea_usage_write_cores(medea_sampler *sampler)
{
    cpu_set_t cores[MOST_CORES / CPU_SETSIZE];
    if (sched_getaffinity(sampler->tid, sizeof cores, cores) != 0)
        return;
    char *end = sampler->text;
    const char *limit = end + sizeof sampler->text - 16;
    for (size_t first = 0, last; first < MOST_CORES && end < limit; first = last + 1) {
        last = first;
        if (!CPU_ISSET_S(first, sizeof cores, cores))
            continue;
        while (CPU_ISSET_S(last + 1, sizeof cores, cores))
            last++;
        end = medea_put_number(end == sampler->text ? end : stpcpy(end, ","), first);
        if (last > first)
            end = medea_put_number(stpcpy(end, "-"), last);
    }
    *end = '\0';
    medea_samples_write_text(sampler, sampler->text);
    medea_samples_write(sampler, MEDEA_SAMPLES_CORES, 0, NULL, 0);
}

void medea_usage_write_last(medea_sampler *sampler)
{
    uint64_t used[MEDEA_USED_COUNT + 1];
    write_reading(sampler, (sampler->tid == gettid() ? read_own : read_other)(sampler, used), used);
    for (size_t i = 0; i < MEDEA_USED_COUNT; i++)
        sampler->earlier[i] = used[i] == UINT64_MAX ? 0 : used[i];
    sampler->ready = (medea_ready_time){0};
    medea_usage_write_cores(sampler);
}

/* getrusage would count the program that this one replaced too. */
void medea_usage_write_memory(medea_sampler *sampler)
{
    const uint64_t kibibytes = labelled(read_about(sampler, "status"), "\nVmHWM:");
    if (kibibytes != UINT64_MAX)
        MEDEA_SAMPLES_WRITE(sampler, MEDEA_SAMPLES_MEMORY, 0, kibibytes * 1024);
}
