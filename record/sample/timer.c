/* A perf event lives as long as its mapping, so its descriptor is closed at once: the program sees
 * none, and cannot close it. Neither a fork nor an exec inherits the mapping. */
#include "record/sample/timer.h"
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096 };

/* With counters, the clock has a second page, in which the kernel leaves their values. */
static size_t mapped_bytes(const medea_timer *timer, size_t event)
{
    return (size_t)(event == 0 && timer->counter_count > 0 ? 2 : 1) * PAGE_BYTES;
}

static int open_event(medea_timer *timer, size_t event, struct perf_event_attr what, int leader)
{
    what.size = sizeof what;
    what.exclude_kernel = what.exclude_hv = true;
    const int file = (int)syscall(SYS_perf_event_open, &what, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
    if (file < 0)
        return -1;
    void *pages = mmap(NULL, mapped_bytes(timer, event), PROT_READ, MAP_SHARED, file, 0);
    if (pages == MAP_FAILED) {
        close(file);
        return -1;
    }
    timer->pages[event] = pages;
    return file;
}

static void unmap_events(medea_timer *timer)
{
    for (size_t i = 0; i <= timer->counter_count; i++)
        if (timer->pages[i])
            munmap(timer->pages[i], mapped_bytes(timer, i));
    *timer = (medea_timer){0};
}

static bool start_events(medea_timer *timer, const medea_sampling_request *request, size_t counters)
{
    *timer = (medea_timer){.period_ns = 1000000000 / request->hz, .counter_count = counters};
    const struct perf_event_attr task_clock = {.type = PERF_TYPE_SOFTWARE,
                                               .config = PERF_COUNT_SW_TASK_CLOCK,
                                               .sample_period = timer->period_ns,
                                               .sample_type = counters ? PERF_SAMPLE_READ : 0,
                                               .read_format = PERF_FORMAT_GROUP,
                                               .disabled = true};
    const int leader = open_event(timer, 0, task_clock, -1);
    bool works = leader >= 0;
    for (size_t i = 0; works && i < counters; i++) {
        const struct perf_event_attr counter = {.type = (uint32_t)request->counters[i].type,
                                                .config = request->counters[i].config};
        const int file = open_event(timer, i + 1, counter, leader);
        works = file >= 0 && close(file) == 0;
    }
    works = works && fcntl(leader, F_SETSIG, MEDEA_SAMPLE_SIGNAL) == 0 &&
            fcntl(leader, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, gettid()}) == 0 &&
            fcntl(leader, F_SETFL, O_ASYNC) == 0 && ioctl(leader, PERF_EVENT_IOC_ENABLE, 0) == 0;
    if (leader >= 0)
        close(leader);
    if (!works)
        unmap_events(timer);
    return works;
}

/* The kernel looks at such a timer once in each of its ticks. */
static void start_cpu_timer(medea_timer *timer, uint64_t hz)
{
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    const long period_ns =
        1000000000 / (long)hz > tick.tv_nsec ? 1000000000 / (long)hz : tick.tv_nsec;
    const struct timespec period = {period_ns / 1000000000, period_ns % 1000000000};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = MEDEA_SAMPLE_SIGNAL};
    event._sigev_un._tid = gettid();
    if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer->cpu_timer) != 0)
        return;
    timer->period_ns = (uint64_t)period_ns;
    syscall(SYS_timer_settime, timer->cpu_timer, 0, &(struct itimerspec){period, period}, NULL);
}

void medea_timer_start(medea_timer *timer, const medea_sampling_request *request)
{
    if (!start_events(timer, request, request->counter_count) &&
        !(request->counter_count > 0 && start_events(timer, request, 0)))
        start_cpu_timer(timer, request->hz);
}

void medea_timer_stop(medea_timer *timer)
{
    if (timer->period_ns && !timer->pages[0])
        syscall(SYS_timer_delete, timer->cpu_timer);
    unmap_events(timer);
}

/* The newest record is a head, the number of values, the clock's value and the counters'. */
bool medea_timer_count(medea_timer *timer, uint64_t *gains)
{
    enum { RING_WORDS = PAGE_BYTES / sizeof(uint64_t), LEADING_WORDS = 3 };
    const size_t count = timer->counter_count;
    if (count == 0)
        return false;
    const struct perf_event_mmap_page *header = timer->pages[0];
    const uint64_t *ring = (const uint64_t *)timer->pages[0] + RING_WORDS;
    const uint64_t end = __atomic_load_n(&header->data_head, __ATOMIC_ACQUIRE) / sizeof *ring;
    const uint64_t start = end - count - LEADING_WORDS;
    if (end < count + LEADING_WORDS || (uint32_t)ring[start % RING_WORDS] != PERF_RECORD_SAMPLE ||
        ring[(start + 1) % RING_WORDS] != count + 1)
        return false;
    for (size_t i = 0; i < count; i++) {
        const uint64_t value = ring[(start + LEADING_WORDS + i) % RING_WORDS];
        gains[i] = value - timer->counts[i];
        timer->counts[i] = value;
    }
    return true;
}

/* The page has the value as of when the thread last got its core. What a hardware counter has
 * gained since then is in a register, if the page names one (linux/perf_event.h). */
static int64_t read_page(const volatile struct perf_event_mmap_page *page)
{
    int64_t value;
    uint32_t version;
    do {
        version = page->lock;
        value = page->offset;
#ifdef __x86_64__
        const uint32_t index = page->index;
        if (index && page->cap_user_rdpmc) {
            const int unused_bits = 64 - page->pmc_width;
            value += (int64_t)(__builtin_ia32_rdpmc((int)index - 1) << unused_bits) >> unused_bits;
        }
#endif
    } while (page->lock != version);
    return value;
}

bool medea_timer_count_rest(medea_timer *timer, uint64_t *gains)
{
    enum {
        NAP_NS = 20000
    }; /* long enough to give up the core, which brings the pages up to date */
    if (timer->counter_count == 0)
        return false;
    syscall(SYS_nanosleep, &(struct timespec){0, NAP_NS}, NULL);
    for (size_t i = 0; i < timer->counter_count; i++) {
        const int64_t value = read_page(timer->pages[i + 1]);
        gains[i] = value > (int64_t)timer->counts[i] ? (uint64_t)value - timer->counts[i] : 0;
    }
    return true;
}
