/* PyTorch's profiler writes a file for each window in which it was active. Files of one rank and
 * pid that follow each other in time are one process, which is paused between them. */
#include "ingest/chrome/trace.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t rank, first_ns, last_ns;
    const char *pid;
    uint32_t file;
} window;

static int compare_windows(const void *left, const void *right)
{
    const window *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    const int by_pid = strcmp(a->pid, b->pid);
    if (by_pid)
        return by_pid;
    if (a->first_ns != b->first_ns)
        return a->first_ns < b->first_ns ? -1 : 1;
    return (a->file > b->file) - (a->file < b->file);
}

static size_t list_windows(const chrome_trace *trace, size_t file_count, window *windows)
{
    for (const chrome_lane *lane = trace->lanes; lane < trace->lanes + trace->lane_count; lane++)
        if (trace->processes[lane->process].is_host && !windows[lane->file].pid)
            windows[lane->file].pid = trace->processes[lane->process].id;
    size_t count = 0;
    for (uint32_t i = 0; i < file_count; i++) {
        const chrome_file *file = &trace->files[i];
        if (file->is_pytorch && file->first_ns <= file->last_ns)
            windows[count++] =
                (window){file->rank, file->base_ns + file->first_ns, file->base_ns + file->last_ns,
                         windows[i].pid ? windows[i].pid : "", i};
    }
    qsort(windows, count, sizeof *windows, compare_windows);
    return count;
}

static bool follows(const window *later, const window *earlier)
{
    return later->rank == earlier->rank && strcmp(later->pid, earlier->pid) == 0 &&
           later->first_ns >= earlier->last_ns;
}

static bool move_spans(medea_span_lane *to, medea_span_lane *from)
{
    if (!medea_reserve(to->items, to->capacity, to->count + from->count))
        return false;
    memcpy(to->items + to->count, from->items, from->count * sizeof *from->items);
    to->count += from->count;
    free(from->items);
    *from = (medea_span_lane){0};
    return true;
}

/* What all lanes of a file become part of. */
typedef struct {
    uint32_t first_file;
    const medea_span_pause *pauses;
    size_t pause_count;
} chain;

static void join_lanes(chrome_trace *trace, const chain *chains)
{
    medea_map firsts = {0};
    for (uint32_t i = 0; i < trace->lane_count && !trace->run->pool.failed; i++) {
        chrome_lane *lane = &trace->lanes[i];
        const chain *its = &chains[lane->file];
        if (its->pause_count == 0)
            continue;
        lane->file = its->first_file;
        if (lane->spans.count == 0)
            continue;
        lane->spans.scope = its->first_file;
        lane->spans.pauses = its->pauses;
        lane->spans.pause_count = its->pause_count;
        const uint32_t thread = medea_names_find(&trace->words, lane->thread, strlen(lane->thread));
        const uint64_t key = medea_mix(medea_pair_key(lane->file, thread)) +
                             medea_pair_key(lane->stream.device, lane->kind);
        const uint64_t *first = medea_map_insert(&firsts, key, i);
        trace->run->pool.failed |=
            !first || (*first != i && !move_spans(&trace->lanes[*first].spans, &lane->spans));
    }
    medea_map_release(&firsts);
}

void medea_chrome_join_windows(chrome_trace *trace, size_t file_count)
{
    medea_pool *pool = &trace->run->pool;
    window *windows = medea_pool_take(pool, file_count, sizeof *windows);
    medea_span_pause *pauses = medea_pool_take(pool, file_count, sizeof *pauses);
    chain *chains = medea_pool_take(pool, file_count, sizeof *chains);
    if (pool->failed || file_count < 2)
        return;
    const size_t count = list_windows(trace, file_count, windows);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        for (; end < count && follows(&windows[end], &windows[end - 1]); end++)
            pauses[end - 1] = (medea_span_pause){windows[end - 1].last_ns, windows[end].first_ns,
                                                 windows[end].file};
        for (size_t i = first; i < end; i++)
            chains[windows[i].file] = (chain){windows[first].file, pauses + first, end - first - 1};
        trace->files[windows[first].file].is_one_process |= end - first > 1;
    }
    join_lanes(trace, chains);
}
