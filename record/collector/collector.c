#include "record/collector/collector.h"
#include "record/collector/facts.h"
#include "record/logs/survey.h"
#include <locale.h>
#include <stdlib.h>

void medea_collector_begin(medea_collector *collector, const char *folder, bool is_quiet)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    *collector = (medea_collector){.raw = medea_text("%s/raw", folder),
                                   .recording = {.is_quiet = is_quiet},
                                   .sheet = {.folder = folder}};
    medea_sheet_start(&collector->sheet);
}

static medea_tally *tally_of(medea_collector *collector, const medea_recorded_thread *thread)
{
    medea_map_entry *entry =
        medea_entry(&collector->tallies, medea_hash_text(thread->path ? thread->path : ""));
    if (!entry->pointer)
        entry->pointer = medea_zeroed(1, sizeof(medea_tally));
    return entry->pointer;
}

static void survey_process(medea_collector *collector, medea_recorded_process *process)
{
    medea_recording *recording = &collector->recording;
    medea_regions_learn(process);
    process->host->ns_per_tick = medea_visit_costs_of(process).per_tick;
    for (size_t i = 0; i < process->thread_count; i++) {
        medea_tally *tally = tally_of(collector, &process->threads[i]);
        medea_tally_update(tally, &process->threads[i]);
        process->threads[i].first_index = tally->has_team ? tally->team_index : UINT64_MAX;
        if (tally->is_damaged)
            recording->damage = "a log is damaged, and was read as far as it is whole";
    }
    medea_survey_order_threads(process);
    for (const char *note = NULL; (note = medea_next_note(process, "off", note));) {
        const uint64_t kind = medea_note_number(&note), what = medea_note_number(&note);
        const char *name = medea_regions_describe(recording, process, kind, what, 0).name;
        medea_entry(&collector->switched_off, medea_hash_text(name))->pointer = (char *)name;
    }
}

/* Returns fresh cursors, and the hash of what they depend on. */
static medea_cursor *make_plan(medea_collector *collector, size_t *count, uint64_t *plan)
{
    const medea_recording *recording = &collector->recording;
    *count = 0;
    for (size_t i = 0; i < recording->process_count; i++)
        *count += recording->processes[i].thread_count;
    medea_cursor *cursors = medea_zeroed(*count, sizeof *cursors), *cursor = cursors;
    *plan = medea_hash_number(recording->rank_count + 1, collector->switched_off.count);
    for (size_t i = 0; i < recording->process_count; i++) {
        const medea_recorded_process *process = &recording->processes[i];
        for (size_t j = 0; j < process->thread_count; j++, cursor++) {
            const medea_tally *tally = tally_of(collector, &process->threads[j]);
            *cursor = (medea_cursor){.location = (size_t)(cursor - cursors),
                                     .tally = tally,
                                     .phase = medea_tally_phase(tally),
                                     .main = cursor - j,
                                     .process = process,
                                     .thread = &process->threads[j],
                                     .costs = medea_visit_costs_of(process),
                                     .has_workers = j == 0 && process->thread_count > 1};
            *plan = medea_hash_number(
                medea_hash_number(*plan, cursor->thread->path ? (uintptr_t)tally
                                                              : (uintptr_t)cursor->thread->samples),
                medea_raw_pair(cursor->phase, tally->nodes[cursor->phase].has_own_numbers));
        }
    }
    return cursors;
}

static void release_cursors(medea_collector *collector)
{
    for (size_t i = 0; i < collector->cursor_count; i++)
        medea_cursor_release(&collector->cursors[i]);
    free(collector->cursors);
}

static void adopt_plan(medea_collector *collector)
{
    size_t count;
    uint64_t plan;
    medea_cursor *fresh = make_plan(collector, &count, &plan);
    if (plan == collector->plan) {
        for (size_t i = 0; i < count; i++) {
            collector->cursors[i].process = fresh[i].process;
            collector->cursors[i].thread = fresh[i].thread;
            collector->cursors[i].costs = fresh[i].costs;
        }
        free(fresh);
        return;
    }
    if (collector->plan)
        medea_sheet_start(&collector->sheet);
    release_cursors(collector);
    collector->cursors = fresh;
    collector->cursor_count = count;
    collector->plan = plan;
    medea_facts_write_locations(collector);
}

static void collect(medea_collector *collector, bool is_final)
{
    medea_recording *recording = &collector->recording;
    medea_recording_release(recording);
    medea_recording_load(recording, collector->raw);
    if (recording->is_bare && !is_final)
        return;
    for (size_t i = 0; i < recording->process_count; i++)
        survey_process(collector, &recording->processes[i]);
    adopt_plan(collector);
    medea_facts_write(collector, false);
    const medea_cursor_setting setting = {&collector->sheet, recording, &collector->switched_off,
                                          is_final};
    for (bool got_on = true; got_on;) {
        got_on = false;
        for (size_t i = 0; i < collector->cursor_count; i++)
            got_on |= medea_cursor_advance(&collector->cursors[i], &setting);
        if (got_on)
            medea_sheet_end_burst(&collector->sheet);
    }
}

void medea_collector_catch_up(medea_collector *collector)
{
    collect(collector, false);
}

void medea_collector_finish(medea_collector *collector)
{
    collect(collector, true);
    medea_facts_write(collector, true);
    medea_sheet_finish(&collector->sheet);
    medea_remove_tree(collector->raw);
}

void medea_collector_release(medea_collector *collector)
{
    release_cursors(collector);
    for (size_t i = 0; i < collector->tallies.capacity; i++)
        if (collector->tallies.entries[i].used) {
            medea_tally_release(collector->tallies.entries[i].pointer);
            free(collector->tallies.entries[i].pointer);
        }
    medea_map_clear(&collector->tallies);
    medea_map_clear(&collector->switched_off);
    medea_recording_release(&collector->recording);
    free(collector->raw);
}
