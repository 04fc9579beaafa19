#include "record/collector/shares.h"
#include "record/logs/files.h"
#include <math.h>
#include <stdlib.h>

/* A path with fewer samples in an iteration goes to one of its recent ones, each in turn. */
enum { FEWEST_OWN_SAMPLES = 4, RECENT_SAMPLES = 16 };

typedef struct medea_share {
    uint32_t from, to; /* paths */
    uint64_t ticks;    /* of a sleep or I/O; 0 for a sample */
} share;

typedef struct {
    medea_sampled_node node;
    uint32_t paths[RECENT_SAMPLES], count, draws;
    size_t own_count; /* in the rows that are being divided */
    double ticks_each;
} recent_samples;

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a stack, which has a limit */
static uint32_t path_below(medea_sheet *sheet, uint32_t path, const medea_stack *frames)
{
    if (!frames)
        return path;
    const uint64_t key = medea_hash_number(path, (uintptr_t)frames);
    const medea_map_entry *known = medea_map_find(&sheet->stack_paths, key);
    if (known)
        return (uint32_t)known->number;
    path = path_below(sheet, path, frames->caller);
    medea_described_region region = medea_stack_region(frames);
    if (medea_sheet_admits_sampled(sheet, &region))
        path = medea_sheet_path(sheet, path, &region, NULL);
    medea_entry(&sheet->stack_paths, key)->number = path;
    return path;
}

uint32_t medea_shares_path(medea_sheet *sheet, medea_sampled_node node, const medea_stack *stack)
{
    return path_below(sheet, node.path, medea_stack_inside(stack, node.anchor));
}

static void meet_node(medea_sharing *sharing, medea_sampled_node node)
{
    medea_map_entry *entry = medea_entry(&sharing->recent, node.path);
    if (!entry->pointer)
        entry->pointer = medea_zeroed(1, sizeof(recent_samples));
    ((recent_samples *)entry->pointer)->node = node;
}

static recent_samples *known_recent(const medea_sharing *sharing, uint32_t path)
{
    const medea_map_entry *entry = medea_map_find(&sharing->recent, path);
    return entry ? entry->pointer : NULL;
}

static uint32_t take_io(medea_sheet_rows *rows, medea_sheet *sheet, uint32_t path,
                        const uint64_t *words)
{
    const medea_described_region call = medea_files_call(words[3]),
                                 file = medea_files_region(words[4]);
    path = medea_sheet_path(sheet, path, &call, NULL);
    medea_sheet_row_of(rows, path, NULL)->values[MEDEA_VALUE_VISITS]++;
    path = medea_sheet_path(sheet, path, &file, NULL);
    uint64_t *values = medea_sheet_row_of(rows, path, NULL)->values;
    values[MEDEA_VALUE_VISITS]++;
    values[medea_files_direction(words[3]) == MEDEA_IO_READS ? MEDEA_VALUE_BYTES_READ
                                                             : MEDEA_VALUE_BYTES_WRITTEN] +=
        words[5];
    return path;
}

/* Counts follow their sample, unless the thread was in MPI. */
static void take_counts(const medea_shares *shares, medea_sheet_rows *rows, medea_sampled_node node,
                        const uint64_t *gains)
{
    const share *last = shares->count ? &shares->items[shares->count - 1] : NULL;
    const uint32_t path = last && last->from == node.path && !last->ticks ? last->to : node.path;
    for (size_t i = 0; path != MEDEA_NO_PATH && i < medea_sampling_asked.counter_count; i++)
        if (gains[i] > 0)
            medea_sheet_row_of(rows, path, medea_sampling_asked.counters[i])->gain += gains[i];
}

void medea_shares_take(medea_sharing *sharing, medea_shares *shares, medea_sheet_rows *rows,
                       medea_sheet *sheet, medea_recording *recording, medea_sampled_node node,
                       const medea_raw_event *record)
{
    const medea_samples_kind kind = medea_samples_kind_of(record);
    const uint64_t *words = record->words;
    if (kind == MEDEA_SAMPLES_USAGE && words[MEDEA_USED_READY_NS] != UINT64_MAX) {
        shares->ready_ticks +=
            (double)(words[MEDEA_USED_READY_NS] - sharing->ready_ns) / sharing->ns_per_tick;
        sharing->ready_ns = words[MEDEA_USED_READY_NS];
    }
    if (node.takes_samples)
        meet_node(sharing, node);
    if (kind == MEDEA_SAMPLES_COUNTS)
        take_counts(shares, rows, node, words + 1);
    if (kind == MEDEA_SAMPLES_COUNTS || kind == MEDEA_SAMPLES_USAGE || !node.takes_samples)
        return;
    const bool is_sample = kind == MEDEA_SAMPLES_SAMPLE;
    const medea_stack *stack = is_sample ? medea_stack_of_frame(recording, words[0])
                                         : medea_stack_of_site(recording, words[0]).stack;
    share taken = {node.path, medea_shares_path(sheet, node, stack), is_sample ? 0 : words[2] + 1};
    if (kind == MEDEA_SAMPLES_IO)
        taken.to = take_io(rows, sheet, taken.to, words);
    if (taken.to == MEDEA_NO_PATH)
        return;
    if (is_sample)
        medea_sheet_count_sample(sheet, taken.to,
                                 medea_stack_has_line(words[0]) ? &stack->place : NULL);
    for (; stack; stack = stack->caller)
        sharing->first_frame = stack;
    if (shares->count == shares->capacity)
        MEDEA_APPEND(shares->items, shares->capacity)->ticks = 0;
    shares->items[shares->count++] = taken;
}

void medea_shares_advance(medea_sharing *sharing, medea_shares *shares, uint64_t ticks)
{
    medea_timeline *timeline = &sharing->timeline;
    for (; timeline->next_silence < timeline->silence_count && ticks > sharing->ticks;
         timeline->next_silence++) {
        const medea_silence *silence = &timeline->silences[timeline->next_silence];
        const double overlap = fmin((double)silence->to_ticks, (double)ticks) -
                               fmax((double)silence->from_ticks, (double)sharing->ticks);
        shares->blocked_ticks += fmax(overlap, 0) * silence->blocked_share;
        if (silence->to_ticks > ticks)
            break;
    }
    sharing->ticks = ticks > sharing->ticks ? ticks : sharing->ticks;
}

/* A thread other than the main one has no path of its own, and no time there but its samples'. The
 * probes' cost moves along, since it lies in that time. */
static void move(medea_sheet_rows *rows, uint32_t from, uint32_t to, double wanted_ticks)
{
    uint64_t ticks = (uint64_t)wanted_ticks;
    double cost_ns = 0;
    if (from != MEDEA_NO_PATH) {
        medea_sheet_row *source = medea_sheet_row_of(rows, from, NULL);
        const uint64_t left = source->values[MEDEA_VALUE_TICKS];
        ticks = ticks < left ? ticks : left;
        cost_ns = left ? source->cost_ns * (double)ticks / (double)left : 0;
        source->values[MEDEA_VALUE_TICKS] -= ticks;
        source->cost_ns -= cost_ns;
    }
    medea_sheet_row *target = medea_sheet_row_of(rows, to, NULL);
    target->values[MEDEA_VALUE_TICKS] += ticks;
    target->cost_ns += cost_ns;
}

static double unexplained_ticks(const medea_sharing *sharing, const medea_sheet_row *row)
{
    const recent_samples *recent = known_recent(sharing, row->path);
    const double sampled = (double)(1 + (recent ? recent->own_count : 0)) * sharing->period_ticks;
    return row->counter ? 0 : fmax((double)row->values[MEDEA_VALUE_TICKS] - sampled, 0);
}

/* The thread was blocked in those paths whose samples are too few for their time. */
static void move_blocked(const medea_sharing *sharing, const medea_shares *shares,
                         medea_sheet_rows *rows, size_t count, medea_sheet *sheet)
{
    double all = 0;
    for (size_t i = 0; i < count; i++)
        all += unexplained_ticks(sharing, &rows->rows[i]);
    for (size_t i = 0; shares->blocked_ticks > 0 && i < count; i++) {
        const recent_samples *recent = known_recent(sharing, rows->rows[i].path);
        const double ticks =
            unexplained_ticks(sharing, &rows->rows[i]) * fmin(shares->blocked_ticks / all, 1);
        if (recent && ticks > 0)
            move(rows, recent->node.path,
                 path_below(
                     sheet, recent->node.path,
                     medea_stack_blocked(recent->node.anchor
                                             ? NULL
                                             : medea_stack_inside(sharing->first_frame, NULL))),
                 ticks);
    }
}

static void move_sampled(medea_sharing *sharing, const medea_shares *shares, medea_sheet_rows *rows,
                         size_t count, medea_sheet *sheet)
{
    for (const share *item = shares->items; item < shares->items + shares->count; item++) {
        recent_samples *recent = known_recent(sharing, item->from);
        if (!item->ticks && recent->own_count < FEWEST_OWN_SAMPLES)
            recent->paths[recent->count++ % RECENT_SAMPLES] = item->to;
    }
    double *ticks = medea_zeroed(count, sizeof *ticks); /* before any of it has moved */
    for (size_t i = 0; i < count; i++)
        ticks[i] = (double)rows->rows[i].values[MEDEA_VALUE_TICKS];
    for (size_t i = 0; i < count; i++) {
        recent_samples *recent = ticks[i] > 0 ? known_recent(sharing, rows->rows[i].path) : NULL;
        if (recent && recent->own_count >= FEWEST_OWN_SAMPLES)
            recent->ticks_each = ticks[i] / (double)recent->own_count;
        else if (recent && recent->count > 0)
            move(rows, recent->node.path,
                 recent->paths[recent->draws++ %
                               (recent->count < RECENT_SAMPLES ? recent->count : RECENT_SAMPLES)],
                 ticks[i]);
        if (recent)
            sheet->sampled_periods += ticks[i] / sharing->period_ticks;
    }
    free(ticks);
    const double pathless_ticks =
        sharing->period_ticks + shares->ready_ticks / (double)shares->count;
    for (const share *item = shares->items; item < shares->items + shares->count; item++) {
        const recent_samples *recent = known_recent(sharing, item->from);
        if (!item->ticks && item->from == MEDEA_NO_PATH) {
            move(rows, item->from, item->to, pathless_ticks);
            sheet->sampled_periods += pathless_ticks / sharing->period_ticks;
        } else if (!item->ticks && recent->own_count >= FEWEST_OWN_SAMPLES) {
            move(rows, item->from, item->to, recent->ticks_each);
        }
    }
}

void medea_shares_divide(medea_sharing *sharing, medea_shares *shares, medea_sheet_rows *rows,
                         medea_sheet *sheet)
{
    const size_t count = rows->count;
    for (const share *item = shares->items; item < shares->items + shares->count; item++) {
        known_recent(sharing, item->from)->own_count += !item->ticks;
        if (item->ticks)
            move(rows, item->from, item->to, (double)item->ticks);
    }
    if (sharing->period_ticks > 0 && sharing->recent.count > 0) {
        move_blocked(sharing, shares, rows, count, sheet);
        move_sampled(sharing, shares, rows, count, sheet);
    }
    for (const share *item = shares->items; item < shares->items + shares->count; item++) {
        recent_samples *recent = known_recent(sharing, item->from);
        recent->own_count = 0;
        recent->ticks_each = 0;
    }
    shares->count = 0;
    shares->blocked_ticks = shares->ready_ticks = 0;
}

void medea_sharing_release(medea_sharing *sharing)
{
    for (size_t i = 0; i < sharing->recent.capacity; i++)
        if (sharing->recent.entries[i].used)
            free(sharing->recent.entries[i].pointer);
    medea_map_clear(&sharing->recent);
    medea_timeline_release(&sharing->timeline);
}
