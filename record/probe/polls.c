#include "record/probe/polls.h"
#include <sys/resource.h>

enum {
    MOST_SITES = 8,      /* that take turns in one slice */
    LONGEST_SPIN_US = 1, /* a longer gap between two polls is work */
    /* A slice's polls are shown at its start. It ends once that would move a poll by this much, or
     * by this part of the run so far: an hour of polling then takes 200 slices. */
    SMALLEST_SHIFT_US = 1000,
    SHIFT_PARTS = 16,
    /* After so many polls without work, a pause this long may be the loss of the core. A gap sets
     * the count back only a little, as it may have been an interrupt. */
    STEADY_SPINS = 256,
    SPINS_PER_WORK = 64,
    SHORTEST_PREEMPTION_US = 100,
    SWITCH_COST_NS = 50000 /* the thread's own time, for leaving the core and coming back */
};

/* A MEDEA_RAW_POLLS event in the buffer. */
typedef struct __attribute__((may_alias)) {
    uint64_t head, function, site, ticks, count, request, handle;
} polls_event;

typedef struct {
    uint64_t ticks, wall_ns, cpu_ns;
    long sleeps;
} thread_usage;

/* The failed polls at the end of the thread's log, which later ones may still be added to. */
static _Thread_local struct {
    uint64_t log_bytes, first_enter, last_leave;
    uint64_t last_asked; /* when the kernel had last answered, which is no work of the program */
    size_t sites, spins;
    thread_usage usage; /* read once the spinning is steady, and after each long pause */
} run __attribute__((tls_model("initial-exec")));

/* Asking the kernel takes longer than a spin, and may cost the thread its core. */
static thread_usage read_usage(void)
{
    thread_usage usage = {.ticks = medea_now(), .wall_ns = medea_clock_steady_ns()};
    struct rusage counts = {0};
    getrusage(RUSAGE_THREAD, &counts);
    usage.sleeps = counts.ru_nvcsw;
    usage.cpu_ns = medea_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    run.last_asked = medea_now();
    return usage;
}

/* Whether the thread has, without sleeping, been off its core for all of a gap. */
static bool was_preempted(uint64_t gap_ticks)
{
    const thread_usage before = run.usage, now = run.usage = read_usage();
    const double wall_ns = (double)(now.wall_ns - before.wall_ns);
    const double gap_ns = wall_ns * (double)gap_ticks / (double)(now.ticks - before.ticks);
    const double off_ns = wall_ns - (double)(now.cpu_ns - before.cpu_ns);
    return now.sleeps == before.sleeps && gap_ns - off_ns < SWITCH_COST_NS;
}

/* Whether the program did nothing between the last poll and this one. */
static bool has_spun(const medea_mpi_call *call)
{
    const uint64_t gap =
        call->enter - (run.last_asked > run.last_leave ? run.last_asked : run.last_leave);
    bool spun = gap < medea_clock_rough_ticks(LONGEST_SPIN_US);
    if (run.spins >= STEADY_SPINS &&
        call->leave - run.last_leave > medea_clock_rough_ticks(SHORTEST_PREEMPTION_US))
        spun |= was_preempted(gap);
    if (!spun)
        run.spins -= run.spins < SPINS_PER_WORK ? run.spins : SPINS_PER_WORK;
    else if (run.spins < 2 * (size_t)STEADY_SPINS && ++run.spins == STEADY_SPINS)
        run.usage = read_usage();
    return spun;
}

static polls_event *find_in_slice(const medea_mpi_call *call)
{
    polls_event *end = (polls_event *)(void *)call->thread->log.next;
    for (polls_event *event = end - run.sites; event < end; event++)
        if (event->site == call->site && event->function == call->function)
            return event;
    return NULL;
}

static bool is_too_far(const polls_event *event, uint64_t start)
{
    const uint64_t shift = start - (event->head >> MEDEA_RAW_TIME_SHIFT) - event->ticks;
    return shift > medea_clock_rough_ticks(SMALLEST_SHIFT_US) &&
           shift > (start - run.first_enter) / SHIFT_PARTS;
}

uint64_t *medea_polls_add(const medea_mpi_call *call, uintptr_t awaited)
{
    if (call->thread->profile) {
        MEDEA_WRITE(call->thread, MEDEA_RAW_ENTER_MPI, call->enter, call->function, call->site);
        medea_thread_mark(call->thread, MEDEA_RAW_LEAVE, call->leave);
        return NULL;
    }
    medea_log *log = &call->thread->log;
    uint64_t start = call->enter;
    if (run.log_bytes != log->header->total_bytes || run.sites == 0 ||
        run.sites * sizeof(polls_event) > (size_t)(log->next - log->buffer)) {
        run.sites = run.spins = 0;
        run.first_enter = start;
    } else if (has_spun(call)) {
        start = run.last_leave;
    }
    run.last_leave = call->leave;
    polls_event *event = find_in_slice(call);
    if (event && !is_too_far(event, start)) {
        event->ticks += call->leave - start;
        event->count++;
        if (event->handle != awaited) /* the site polls several requests in turn */
            event->request = 0;
        return NULL;
    }
    MEDEA_WRITE(call->thread, MEDEA_RAW_POLLS, start, call->function, call->site,
                call->leave - start, 1, 0, awaited);
    run.sites = event ? 1 : run.sites % MOST_SITES + 1;
    run.log_bytes = log->header->total_bytes;
    return awaited ? &((polls_event *)(void *)log->next - 1)->request : NULL;
}
