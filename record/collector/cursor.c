#include "record/collector/cursor.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ITERATIONS_PER_BURST = 256 };

typedef struct medea_node_path {
    uint32_t path;
    bool is_folded; /* into its caller, whose path it has */
    const char *counter;
    const medea_anchor *anchor;
    bool takes_samples;
} node_path;

static medea_sampled_node sampled_node(const node_path *node)
{
    return (medea_sampled_node){node->path, node->anchor, node->takes_samples};
}

/* What MPI or a waiting construct does inside is part of the call. */
static bool takes_samples(const medea_described_region *region)
{
    const OTF2_RegionRole role = region->role;
    return region->paradigm != OTF2_PARADIGM_MPI &&
           !(region->paradigm == OTF2_PARADIGM_OPENMP &&
             (role == OTF2_REGION_ROLE_BARRIER || role == OTF2_REGION_ROLE_IMPLICIT_BARRIER ||
              role == OTF2_REGION_ROLE_CRITICAL || role == OTF2_REGION_ROLE_ORDERED ||
              role == OTF2_REGION_ROLE_TASK_WAIT || role == OTF2_REGION_ROLE_WRAPPER));
}

static node_path define_node(const medea_cursor *cursor, const medea_cursor_setting *setting,
                             const medea_tallied_node *node)
{
    const node_path *parent = &cursor->paths[node->parent];
    node_path folded = {parent->path, true, NULL, parent->anchor, parent->takes_samples};
    if (node->kind == MEDEA_RAW_COUNTER) {
        folded.counter = medea_regions_name(node->what);
        return folded;
    }
    const medea_described_region region = medea_regions_describe(
        setting->recording, cursor->process, node->kind, node->what, node->site);
    if (region.paradigm == OTF2_PARADIGM_COMPILER &&
        medea_map_find(setting->switched_off, medea_hash_text(region.name)))
        return folded;
    const medea_call_site call = medea_stack_of_site(setting->recording, node->site);
    const medea_place *site = NULL;
    if (node->kind == MEDEA_RAW_ENTER_MPI)
        site = call.script
                   ? call.script
                   : medea_symbols_find(setting->recording, cursor->process, call.address, true);
    medea_sheet_expect(setting->sheet, &region);
    const uint32_t caller = medea_shares_path(setting->sheet, sampled_node(parent), call.stack);
    return (node_path){.path = medea_sheet_path(setting->sheet, caller, &region, site),
                       .anchor = medea_anchor_of(parent->anchor, &region, call),
                       .takes_samples = takes_samples(&region)};
}

static void define_paths(medea_cursor *cursor, const medea_cursor_setting *setting)
{
    if (cursor->path_count == 0) { /* only the main thread has the program as its root */
        const medea_described_region program = medea_regions_program(cursor->process);
        const bool is_main = cursor->main == cursor;
        medea_sheet_expect(setting->sheet, &program);
        *MEDEA_APPEND(cursor->paths, cursor->path_count) = (node_path){
            .path = is_main ? medea_sheet_path(setting->sheet, MEDEA_NO_PATH, &program, NULL)
                            : MEDEA_NO_PATH,
            .takes_samples = is_main || !cursor->tally->has_team};
    }
    while (cursor->path_count < cursor->tally->node_count) {
        const node_path defined =
            define_node(cursor, setting, &cursor->tally->nodes[cursor->path_count]);
        *MEDEA_APPEND(cursor->paths, cursor->path_count) = defined;
    }
}

/* They belong to the slice that ends at `ticks`. */
static void take_samples(medea_cursor *cursor, const medea_cursor_setting *setting, uint64_t ticks)
{
    medea_shares *shares = cursor->is_open ? &cursor->inside_shares : &cursor->outside_shares;
    for (const medea_raw_event *record;
         (record = medea_timeline_next(&cursor->sharing.timeline, ticks));) {
        const medea_samples_kind kind = medea_samples_kind_of(record);
        const uint64_t node =
            kind == MEDEA_SAMPLES_USAGE ? 0 : record->words[kind != MEDEA_SAMPLES_COUNTS];
        if (node < cursor->path_count)
            medea_shares_take(&cursor->sharing, shares,
                              cursor->is_open ? &cursor->inside : &cursor->outside, setting->sheet,
                              setting->recording, sampled_node(&cursor->paths[node]), record);
    }
    medea_shares_advance(&cursor->sharing, shares, ticks);
}

static void divide(medea_cursor *cursor, medea_sheet *sheet, medea_sheet_rows *rows)
{
    medea_shares_divide(&cursor->sharing,
                        rows == &cursor->inside ? &cursor->inside_shares : &cursor->outside_shares,
                        rows, sheet);
}

static medea_sheet_row *row_of(medea_cursor *cursor, uint32_t path, const char *counter)
{
    static medea_sheet_row ignored;
    if (path == MEDEA_NO_PATH)
        return &ignored;
    return medea_sheet_row_of(cursor->is_open ? &cursor->inside : &cursor->outside, path, counter);
}

/* Between two readings of the clock lies one probe, so the caller and the callee each hold half
 * the cost of a visit. A count reads no clock, and lies in the caller alone. */
static void take_visits(medea_cursor *cursor, const uint64_t *words)
{
    const medea_tallied_node *node = &cursor->tally->nodes[words[0]];
    const node_path *own = &cursor->paths[words[0]];
    const double cost_ns = (double)words[1] * medea_visit_cost(&cursor->costs, node);
    const double own_ns = medea_tallied_is_branch(node) ? 0 : cost_ns / 2;
    medea_sheet_row *row = row_of(cursor, own->path, NULL);
    row->values[MEDEA_VALUE_VISITS] += own->is_folded ? 0 : words[1];
    row->values[MEDEA_VALUE_TICKS] += words[2];
    row->cost_ns += own_ns;
    if (cost_ns > 0)
        row_of(cursor, cursor->paths[node->parent].path, NULL)->cost_ns += cost_ns - own_ns;
}

static void raise_peak(medea_sheet_row *row, uint64_t bits)
{
    double peak, value;
    memcpy(&peak, &row->values[MEDEA_VALUE_PEAK], sizeof peak);
    memcpy(&value, &bits, sizeof value);
    if (row->values[MEDEA_VALUE_VISITS]++ == 0 || value > peak)
        row->values[MEDEA_VALUE_PEAK] = bits;
}

static void take_value(medea_cursor *cursor, const uint64_t *words)
{
    const node_path *own = &cursor->paths[words[0]];
    if (words[1] == MEDEA_VALUE_PEAK && own->counter)
        raise_peak(row_of(cursor, own->path, own->counter), words[2]);
    else if (words[1] == MEDEA_VALUE_SKIPPED)
        row_of(cursor, own->path, NULL)->cost_ns += (double)words[2] * cursor->costs.skip;
    else if (!own->is_folded)
        row_of(cursor, own->path, NULL)->values[words[1]] += words[2];
}

static void write_outside(medea_cursor *cursor, medea_sheet *sheet, medea_sheet_rows *rows)
{
    divide(cursor, sheet, rows);
    if (rows->count > 0)
        fprintf(sheet->file, "outside\t%zu\n", cursor->location);
    medea_sheet_write_rows(sheet, rows, cursor->costs.per_tick);
}

static void close_iteration(medea_cursor *cursor, medea_sheet *sheet, uint64_t end)
{
    if (!cursor->is_open)
        return;
    cursor->is_open = false;
    cursor->open.end = end;
    divide(cursor, sheet, &cursor->inside);
    if (cursor->inside.count > 0)
        fprintf(sheet->file, "iteration\t%zu\t%" PRIu64 "\n", cursor->location,
                cursor->open.number);
    medea_sheet_write_rows(sheet, &cursor->inside, cursor->costs.per_tick);
    if (cursor->has_workers)
        *MEDEA_APPEND(cursor->written, cursor->written_count) = cursor->open;
}

static void open_iteration(medea_cursor *cursor, const medea_raw_event *mark)
{
    const bool has_own_numbers = cursor->tally->nodes[cursor->phase].has_own_numbers;
    cursor->open = (medea_iteration){.start = mark->ticks,
                                     .number = has_own_numbers ? mark->words[2] : cursor->begun};
    cursor->begun++;
    cursor->is_open = true;
}

static void take_marked(medea_cursor *cursor, medea_sheet *sheet, const medea_raw_event *mark)
{
    const medea_tallied_node *nodes = cursor->tally->nodes;
    if (nodes[mark->words[1]].what != nodes[cursor->phase].what)
        return;
    if (mark->words[0] == MEDEA_MARK_BEGIN && cursor->open_marks++ == 0)
        open_iteration(cursor, mark);
    else if (mark->words[0] == MEDEA_MARK_END && cursor->open_marks > 0 &&
             --cursor->open_marks == 0)
        close_iteration(cursor, sheet, mark->ticks);
}

/* Where a repeated region stands for the loop, nothing tells the loop's end. Its last iteration
 * ends with the caller, or where something new begins. Returns false if that cannot be told yet. */
static bool take_detected(medea_cursor *cursor, const medea_cursor_setting *setting,
                          const medea_raw_event *mark)
{
    const medea_tallied_node *phase = &cursor->tally->nodes[cursor->phase];
    const uint64_t kind = mark->words[0], node = mark->words[1];
    const bool is_loop = medea_tallied_is_loop(phase);
    if (kind == MEDEA_MARK_TURN && node == cursor->phase) {
        close_iteration(cursor, setting->sheet, mark->ticks);
        open_iteration(cursor, mark);
    } else if ((kind == MEDEA_MARK_LEFT && node == (is_loop ? cursor->phase : phase->parent)) ||
               (kind == MEDEA_MARK_LAST && !is_loop)) {
        close_iteration(cursor, setting->sheet, mark->ticks);
    } else if (kind == MEDEA_MARK_TURN && mark->words[2] == 0 && !is_loop && cursor->is_open &&
               cursor->begun == phase->turns) {
        if (!setting->is_final)
            return false;
        close_iteration(cursor, setting->sheet, mark->ticks);
    }
    return true;
}

/* The slice after a worker's mark belongs where the main thread was. Returns false if that has not
 * been read yet. */
static bool follow_main(medea_cursor *cursor, medea_sheet *sheet, const medea_raw_event *mark)
{
    const medea_cursor *main = cursor->main;
    const uint64_t time = mark->words[2];
    if (mark->words[0] != MEDEA_MARK_PLAIN || !main->phase ||
        (cursor->is_open && time < cursor->open.end))
        return true;
    close_iteration(cursor, sheet, 0);
    if (time >= main->settled && !main->is_over)
        return false;
    size_t *next = &cursor->followed_count;
    while (*next < main->written_count && main->written[*next].end <= time)
        ++*next;
    if (*next < main->written_count && main->written[*next].start <= time) {
        cursor->open = main->written[*next];
        cursor->is_open = true;
        cursor->begun++;
    }
    return true;
}

static bool take_mark(medea_cursor *cursor, const medea_cursor_setting *setting,
                      const medea_raw_event *mark)
{
    bool is_taken = true;
    take_samples(cursor, setting, mark->ticks);
    if (!cursor->phase)
        is_taken = follow_main(cursor, setting->sheet, mark);
    else if (cursor->tally->nodes[cursor->phase].is_marked)
        take_marked(cursor, setting->sheet, mark);
    else
        is_taken = take_detected(cursor, setting, mark);
    if (!is_taken)
        return false;
    cursor->settled = cursor->is_open ? cursor->open.start : mark->ticks + 1;
    if (cursor->main == cursor)
        medea_sheet_row_of(&cursor->outside, cursor->paths[0].path, NULL)->excluded_ns +=
            (double)mark->words[3] * cursor->costs.per_tick;
    return true;
}

static void read_some(medea_cursor *cursor, const medea_cursor_setting *setting)
{
    const uint64_t most_begun = cursor->begun + ITERATIONS_PER_BURST;
    medea_log_reader reader;
    medea_log_reader_open(&reader, cursor->thread->path, &cursor->thread->header);
    reader.position = cursor->position;
    medea_raw_event event;
    while (cursor->position < cursor->tally->position && cursor->begun < most_begun &&
           medea_log_read_event(&reader, &event)) {
        if (event.kind == MEDEA_RAW_VISITS)
            take_visits(cursor, event.words);
        else if (event.kind == MEDEA_RAW_VALUE)
            take_value(cursor, event.words);
        else if (event.kind == MEDEA_RAW_MARK && !take_mark(cursor, setting, &event))
            break;
        cursor->position = medea_log_reader_place(&reader);
    }
    medea_log_reader_close(&reader);
}

/* A thread without events has no slices, so one is made of all that is new. */
static bool read_unsliced(medea_cursor *cursor, const medea_cursor_setting *setting)
{
    const uint64_t from = cursor->sharing.ticks, to = cursor->process->last_ticks + 1;
    if (cursor->thread->path || cursor->process->is_missing || to <= from)
        return false;
    medea_sheet_row *row = row_of(cursor, cursor->paths[0].path, NULL);
    row->values[MEDEA_VALUE_VISITS] += from == 0;
    row->values[MEDEA_VALUE_TICKS] += to - from;
    take_samples(cursor, setting, to);
    return true;
}

/* An iteration that was never finished counts for the totals alone. */
static void end(medea_cursor *cursor, medea_sheet *sheet)
{
    if (!cursor->phase)
        close_iteration(cursor, sheet, 0);
    write_outside(cursor, sheet, &cursor->inside);
    cursor->is_over = true;
}

bool medea_cursor_advance(medea_cursor *cursor, const medea_cursor_setting *setting)
{
    if (cursor->is_over)
        return false;
    const uint64_t start = cursor->position;
    define_paths(cursor, setting);
    medea_timeline_read(&cursor->sharing.timeline, cursor->thread, cursor->costs.per_tick);
    cursor->sharing.ns_per_tick = cursor->costs.per_tick;
    if (cursor->thread->samples)
        cursor->sharing.period_ticks =
            (double)cursor->thread->samples->period_ns / cursor->costs.per_tick;
    const bool has_unsliced = read_unsliced(cursor, setting);
    if (cursor->position < cursor->tally->position)
        read_some(cursor, setting);
    if (setting->is_final && cursor->position >= cursor->tally->position)
        end(cursor, setting->sheet);
    write_outside(cursor, setting->sheet, &cursor->outside);
    return cursor->position > start || has_unsliced || cursor->is_over;
}

void medea_cursor_release(medea_cursor *cursor)
{
    medea_sheet_rows_release(&cursor->inside);
    medea_sheet_rows_release(&cursor->outside);
    medea_sharing_release(&cursor->sharing);
    free(cursor->inside_shares.items);
    free(cursor->outside_shares.items);
    free(cursor->paths);
    free(cursor->written);
}
