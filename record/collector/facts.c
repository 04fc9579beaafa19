#include "record/collector/facts.h"
#include "record/archive/properties.h"
#include "record/logs/sampled_threads.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NAMES_SHOWN = 8 };

/* Takes the text. */
static void write_fact(medea_collector *collector, const char *keyword, char *text)
{
    medea_sheet_fact(&collector->sheet, keyword, text);
    free(text);
}

static char *location_name(const medea_recording *recording, size_t process, size_t thread)
{
    if (!recording->rank_count && recording->process_count == 1)
        return medea_text("thread %zu", thread);
    const char *word = process < recording->rank_count ? "rank" : "process";
    return thread ? medea_text("%s %zu thread %zu", word, process, thread)
                  : medea_text("%s %zu", word, process);
}

void medea_facts_write_locations(medea_collector *collector)
{
    for (size_t i = 0; i < collector->cursor_count; i++) {
        const medea_cursor *cursor = &collector->cursors[i];
        const size_t process = (size_t)(cursor->process - collector->recording.processes);
        const size_t thread = (size_t)(cursor - cursor->main);
        char *start = medea_text("location\t%zu\t%zu", process, thread);
        char *name = location_name(&collector->recording, process, thread);
        medea_sheet_line(&collector->sheet, start, name,
                         cursor->process->is_missing ? "" : cursor->process->host->name, NULL);
        free(name);
        free(start);
    }
}

static const medea_tallied_node *phase_of(const medea_cursor *cursor)
{
    return &cursor->tally->nodes[cursor->phase];
}

static void write_phase(medea_collector *collector, const medea_cursor *cursor)
{
    const medea_tallied_node *node = phase_of(cursor);
    const char *name = medea_regions_describe(&collector->recording, cursor->process, node->kind,
                                              node->what, node->site)
                           .name;
    write_fact(collector, "metadata", medea_text("phase=%s", name));
    write_fact(collector, "metadata",
               medea_text("phase_source=%s", node->is_marked ? "marked" : "detected"));
    if (node->kind == MEDEA_RAW_ENTER_ITERATION && !node->has_own_numbers)
        write_fact(collector, "warning",
                   medea_text("the numbers of the iterations of \"%s\" do not ascend or pass 32 "
                              "bits, so the iterations were numbered from 0",
                              name));
}

static void compare_ranks(medea_collector *collector, const medea_cursor *first)
{
    for (size_t i = 0; i < collector->cursor_count; i++) {
        const medea_cursor *cursor = &collector->cursors[i];
        if (cursor->main == cursor && cursor->process->is_rank && cursor->process->has_finalized &&
            !phase_of(first)->is_marked && cursor->begun != first->begun)
            medea_recording_warn(&collector->recording,
                                 "the ranks' main loops were detected with different numbers of "
                                 "iterations, which may not correspond; mark the phase");
    }
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void write_switched_off(medea_collector *collector)
{
    const medea_map *off = &collector->switched_off;
    const char **names = medea_zeroed(off->count, sizeof *names);
    size_t count = 0;
    for (size_t i = 0; i < off->capacity; i++)
        if (off->entries[i].used)
            names[count++] = off->entries[i].pointer;
    qsort(names, count, sizeof *names, compare_names);
    char *list = medea_text("%s", count ? names[0] : "");
    for (size_t i = 1; i < count && i <= NAMES_SHOWN; i++) {
        char *longer = i < NAMES_SHOWN ? medea_text("%s, %s", list, names[i])
                                       : medea_text("%s and %zu more", list, count - i);
        free(list);
        list = longer;
    }
    if (count > 0)
        write_fact(collector, "warning",
                   medea_text("to keep the budget, these probes switched themselves off, and their "
                              "time counts for their callers: %s",
                              list));
    free(list);
    free(names);
}

static void write_states(medea_collector *collector)
{
    for (size_t i = 0; i < collector->cursor_count; i++) {
        const medea_recorded_process *process = collector->cursors[i].process;
        if (process->is_missing || process->stop_errno ||
            !(process->is_rank ? process->has_finalized : process->has_exited))
            fprintf(collector->sheet.file, "state\t%zu\t%s\n", i,
                    process->is_missing ? "missing" : "cut_off");
    }
}

static void write_usage(medea_collector *collector)
{
    for (size_t i = 0; i < collector->cursor_count; i++) {
        const medea_cursor *cursor = &collector->cursors[i];
        medea_usage_fact facts[MEDEA_USAGE_FACTS];
        const size_t count = medea_samples_facts(cursor->process, cursor->thread, facts);
        for (const medea_usage_fact *fact = facts; fact < facts + count; fact++) {
            char *start = medea_text("thread\t%zu\t%s", i, fact->name),
                 *number = medea_text("%.15g", fact->value);
            medea_sheet_line(&collector->sheet, start, fact->text ? fact->text : number, NULL);
            free(start);
            free(number);
        }
    }
}

/* A trace has its start among the properties of its clock. */
static void write_start(medea_collector *collector)
{
    uint64_t start_ns = UINT64_MAX;
    for (size_t i = 0; i < collector->recording.process_count; i++) {
        const medea_recorded_process *process = &collector->recording.processes[i];
        if (!process->is_missing && process->origin_wall_ns < start_ns)
            start_ns = process->origin_wall_ns;
    }
    write_fact(collector, "metadata", medea_text("start_time=%.3f", (double)start_ns / 1e9));
}

static void write_resolution(medea_collector *collector)
{
    const medea_sheet *sheet = &collector->sheet;
    if (sheet->sample_count == 0)
        return;
    const double periods = fmax(sheet->sampled_periods / (double)sheet->sample_count, 1);
    write_fact(collector, "metadata", medea_text("samples=%" PRIu64, sheet->sample_count));
    write_fact(collector, "metadata",
               medea_text("sample_seconds=%.3g",
                          periods * (double)medea_samples_period_ns(&collector->recording) / 1e9));
}

static void write_lines(medea_collector *collector, const char *keyword, medea_lines lines)
{
    for (size_t i = 0; i < lines.count; i++)
        medea_sheet_fact(&collector->sheet, keyword, lines.lines[i]);
}

void medea_facts_write(medea_collector *collector, bool is_final)
{
    const medea_cursor *first = collector->cursors, *end = first + collector->cursor_count;
    while (first < end && !first->phase)
        first++;
    if (first < end)
        write_phase(collector, first);
    if (first < end && is_final)
        compare_ranks(collector, first);
    const size_t problem_count = collector->recording.warning_count;
    medea_properties properties = medea_properties_gather(&collector->recording);
    write_lines(collector, "parameter", properties.parameters);
    write_lines(collector, "metadata", properties.metadata);
    write_lines(collector, "warning", properties.warnings);
    write_switched_off(collector);
    write_start(collector);
    write_resolution(collector);
    if (is_final) {
        write_usage(collector);
        write_lines(collector, "cut_off", properties.cuts);
        write_states(collector);
        if (!collector->recording.is_quiet)
            medea_properties_say(&properties, "profile");
    }
    medea_properties_release(&properties);
    while (collector->recording.warning_count > problem_count) /* remarks, which come again */
        free(collector->recording.warnings[--collector->recording.warning_count]);
}
