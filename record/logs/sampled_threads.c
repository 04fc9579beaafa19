#include "record/logs/sampled_threads.h"
#include "record/logs/clocks.h"
#include <stdlib.h>

/* Libraries keep threads that hardly run, and each would count as an idle part of the program. The
 * least busy are left out, as long as they hold no more than this share of the work together. */
static const double negligible_share = 0.05;

/* A shell or a launcher does less than the first in a short run, and than the second in a long one.
 * While a command runs, its processes with events may be still to come. */
static const double least_process_ns = 10e6, notable_process_ns = 1e9;

typedef struct {
    double ns;
    size_t index;
} candidate;

static double work_ns(const medea_sample_log *log)
{
    const double ticks_per_ns = (double)medea_clock_rough_ticks(1) / 1000;
    if (log->has_owner && log->has_usage)
        return (double)log->used[MEDEA_USED_CPU_NS];
    return (double)log->samples * (double)log->period_ns + (double)log->io_ticks / ticks_per_ns;
}

static double process_work_ns(const medea_sampled_process *sampled)
{
    double ns = 0;
    for (size_t i = 0; i < sampled->count; i++)
        ns += work_ns(sampled->logs[i]);
    return ns;
}

static int compare_work(const void *left, const void *right)
{
    const candidate *a = left, *b = right;
    return a->ns != b->ns ? (a->ns > b->ns) - (a->ns < b->ns)
                          : (a->index > b->index) - (a->index < b->index);
}

/* Sorts them, and returns how many at the front are left out. */
static size_t count_negligible(candidate *all, size_t count, double total_ns)
{
    if (all)
        qsort(all, count, sizeof *all, compare_work);
    size_t dropped = 0;
    for (double sum = 0;
         dropped < count && (sum += all[dropped].ns) <= negligible_share * total_ns;)
        dropped++;
    return dropped;
}

static void pass_on_warnings(medea_recording *recording, const medea_sample_log *log)
{
    const medea_recorded_process notes = {.notes = log->notes, .notes_size = log->notes_size};
    for (const char *note = NULL; (note = medea_next_note(&notes, "warning", note));)
        medea_recording_warn(recording, "%s", note);
}

static void give_log(medea_recording *recording, medea_recorded_process *process,
                     medea_recorded_thread *thread, medea_sample_log *log)
{
    medea_sample_log **link = &thread->samples;
    while (*link)
        link = &(*link)->next;
    *link = log;
    if (log->last_ticks > process->last_ticks)
        process->last_ticks = log->last_ticks;
    if (log->header.stop_errno)
        process->stop_errno = (int)log->header.stop_errno;
    medea_clocks_add_sample(process->host, log->header.latest);
    pass_on_warnings(recording, log);
}

static void join_threads(medea_recording *recording, medea_recorded_process *process,
                         const medea_sampled_process *sampled)
{
    medea_map places = {0};
    for (size_t i = 0; i < process->thread_count; i++)
        medea_entry(&places, process->threads[i].number)->number = i;
    candidate *others = NULL;
    size_t count = 0;
    for (size_t i = 0; i < sampled->count; i++) {
        medea_sample_log *log = sampled->logs[i];
        const medea_map_entry *place =
            log->has_owner || log->is_main ? medea_map_find(&places, log->owner) : NULL;
        if (place)
            give_log(recording, process, &process->threads[place->number], log);
        else if (!log->has_owner)
            *MEDEA_APPEND(others, count) = (candidate){work_ns(log), i};
    }
    for (size_t i = count_negligible(others, count, process_work_ns(sampled)); i < count; i++) {
        medea_recorded_thread *thread = MEDEA_APPEND(process->threads, process->thread_count);
        thread->number = UINT32_MAX + (uint64_t)others[i].index; /* after those with events */
        give_log(recording, process, thread, sampled->logs[others[i].index]);
    }
    medea_map_clear(&places);
    free(others);
}

static uint64_t first_wall_ns(const medea_recorded_process *process)
{
    const char *clock = medea_next_note(process, "clock", NULL);
    medea_note_number(&clock);
    medea_note_number(&clock);
    return medea_note_number(&clock);
}

/* Nothing tells how such a process has ended, but the launcher knows whether it was killed. */
static void add_process(medea_recording *recording, const medea_sampled_process *sampled)
{
    const medea_sample_log *first = sampled->logs[0];
    medea_recorded_process process = {.origin_ticks = first->origin_ticks};
    for (size_t i = 0; i < first->notes_size; i++)
        *MEDEA_APPEND(process.notes, process.notes_size) = first->notes[i];
    medea_recorded_process *added = medea_recording_add_process(recording, process);
    if (added) {
        added->has_exited = true;
        added->origin_wall_ns = first_wall_ns(added);
        join_threads(recording, added, sampled);
    }
}

static void add_processes(medea_recording *recording, const medea_sampled_process *all,
                          size_t count)
{
    candidate *busy = NULL;
    size_t busy_count = 0;
    double total_ns = 0;
    for (size_t i = 0; i < count; i++) {
        const double ns = process_work_ns(&all[i]);
        total_ns += ns;
        if (ns >= (recording->launcher.has_exited ? least_process_ns : notable_process_ns))
            *MEDEA_APPEND(busy, busy_count) = (candidate){ns, i};
    }
    for (size_t i = count_negligible(busy, busy_count, total_ns); i < busy_count; i++)
        add_process(recording, &all[busy[i].index]);
    for (size_t i = 0; busy_count == 0 && i < count; i++) /* they may say why there is none */
        for (size_t k = 0; k < all[i].count; k++)
            pass_on_warnings(recording, all[i].logs[k]);
    free(busy);
}

static void tell_of_left_out(medea_recording *recording, const medea_sampled_process *sampled)
{
    if (process_work_ns(sampled) < notable_process_ns)
        return;
    const medea_sample_log *first = sampled->logs[0];
    const medea_recorded_process notes = {.notes = first->notes, .notes_size = first->notes_size};
    const char *program = medea_next_note(&notes, "program", NULL);
    medea_recording_warn(recording,
                         "%s is left out, because it has no MPI calls, OpenMP or regions and other "
                         "processes have; record it alone to see its functions",
                         program ? program : "a process");
}

void medea_samples_join(medea_recording *recording, const char *raw_folder)
{
    size_t count;
    medea_sampled_process *all = medea_sample_logs_read(raw_folder, &count);
    medea_map owners = {0};
    for (size_t i = 0; i < recording->process_count; i++) {
        const char *key = medea_next_note(&recording->processes[i], "samples", NULL);
        if (key)
            medea_entry(&owners, medea_hash_text(key))->pointer = &recording->processes[i];
    }
    for (size_t i = 0; recording->process_count > 0 && i < count; i++) {
        const medea_map_entry *owner = medea_map_find(&owners, medea_hash_text(all[i].key));
        if (owner)
            join_threads(recording, owner->pointer, &all[i]);
        else if (recording->launcher.has_exited)
            tell_of_left_out(recording, &all[i]);
    }
    if (recording->process_count == 0)
        add_processes(recording, all, count);
    medea_map_clear(&owners);
    medea_sample_logs_free(all, count);
}

uint64_t medea_samples_period_ns(const medea_recording *recording)
{
    uint64_t period_ns = 0;
    for (size_t i = 0; i < recording->process_count; i++)
        for (size_t j = 0; j < recording->processes[i].thread_count; j++)
            for (const medea_sample_log *log = recording->processes[i].threads[j].samples; log;
                 log = log->next)
                period_ns = log->period_ns > period_ns ? log->period_ns : period_ns;
    return period_ns;
}

static uint64_t peak_bytes(const medea_recorded_thread *thread)
{
    return thread->samples ? thread->samples->peak_bytes : 0;
}

medea_thread_usage medea_samples_usage(const medea_recorded_process *process,
                                       const medea_recorded_thread *thread)
{
    medea_thread_usage usage = {.peak_bytes = peak_bytes(process->threads)
                                                  ? peak_bytes(process->threads)
                                                  : peak_bytes(thread)};
    for (const medea_sample_log *log = thread->samples; log; log = log->next) {
        usage.is_known |= log->has_usage;
        usage.cores = log->cores ? log->cores : usage.cores;
        usage.ticks += log->has_usage ? log->used_ticks - log->first_ticks : 0;
        for (size_t i = 0; i < MEDEA_USED_COUNT; i++)
            if (__builtin_add_overflow(usage.used[i], log->used[i], &usage.used[i]))
                usage.used[i] = UINT64_MAX;
    }
    return usage;
}

size_t medea_samples_facts(const medea_recorded_process *process,
                           const medea_recorded_thread *thread,
                           medea_usage_fact facts[MEDEA_USAGE_FACTS])
{
    static const char *const names[MEDEA_USED_COUNT] = {
        "cpu_time",    "descheduled", "voluntary_switches", "involuntary_switches",
        "page_faults", "major_faults"};
    medea_thread_usage usage = medea_samples_usage(process, thread);
    if (!usage.is_known)
        return 0;
    size_t count = 0;
    facts[count++] = (medea_usage_fact){"seconds", .value = (double)usage.ticks *
                                                            process->host->ns_per_tick / 1e9};
    if (usage.used[MEDEA_USED_MINOR_FAULTS] != UINT64_MAX)
        usage.used[MEDEA_USED_MINOR_FAULTS] += usage.used[MEDEA_USED_MAJOR_FAULTS];
    for (size_t i = 0; i < MEDEA_USED_COUNT; i++) {
        const bool is_count = i > MEDEA_USED_READY_NS;
        if (usage.used[i] != UINT64_MAX)
            facts[count++] = (medea_usage_fact){
                names[i], NULL, (double)usage.used[i] / (is_count ? 1 : 1e9), is_count};
    }
    if (usage.cores)
        facts[count++] = (medea_usage_fact){"cores", .text = usage.cores};
    if (usage.peak_bytes)
        facts[count++] = (medea_usage_fact){"peak_memory", .value = (double)usage.peak_bytes};
    return count;
}
