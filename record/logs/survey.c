#include "record/logs/survey.h"
#include <stdlib.h>

static int compare_numbers(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static int compare_threads(const void *left, const void *right)
{
    const medea_recorded_thread *a = left, *b = right;
    int order = compare_numbers(&a->first_index, &b->first_index);
    return order ? order : compare_numbers(&a->number, &b->number);
}

static medea_fork *fork_of(medea_survey *survey, uint64_t number)
{
    while (survey->fork_count <= number)
        MEDEA_APPEND(survey->forks, survey->fork_count)->members = 0;
    return &survey->forks[number];
}

static void add_acquisition(medea_survey *survey, const medea_raw_event *event)
{
    medea_map_entry *entry = medea_entry(&survey->locks, event->words[0]);
    medea_lock *lock = entry->pointer;
    if (!lock) {
        entry->pointer = lock = medea_zeroed(1, sizeof *lock);
        lock->id = (uint32_t)survey->locks.count;
    }
    *MEDEA_APPEND(lock->acquired_ticks, lock->count) = event->ticks;
}

static void survey_thread(medea_survey *survey, medea_recorded_process *process,
                          medea_recorded_thread *thread, uint64_t most_forks)
{
    medea_log_reader reader;
    medea_log_reader_open(&reader, thread->path, &thread->header);
    thread->first_index = UINT64_MAX;
    for (medea_raw_event event; medea_log_read_event(&reader, &event);) {
        uint64_t end_ticks = event.ticks + (event.kind == MEDEA_RAW_POLLS ? event.words[2] : 0);
        if (end_ticks > process->last_ticks)
            process->last_ticks = end_ticks;
        uint64_t fork = event.words[0], index = event.words[1];
        if (event.kind == MEDEA_RAW_ACQUIRE) {
            add_acquisition(survey, &event);
        } else if (event.kind == MEDEA_RAW_TEAM_BEGIN && fork < most_forks) {
            fork_of(survey, fork)->members += medea_hash_number(thread->number, index);
            if (thread->first_index == UINT64_MAX)
                thread->first_index = index;
        } else if (event.kind == MEDEA_RAW_TEAM_END && fork < most_forks && index == 0) {
            fork_of(survey, fork)->end_ticks = event.ticks;
        }
    }
    medea_log_reader_close(&reader);
}

void medea_survey_process(medea_survey *survey, medea_recorded_process *process)
{
    uint64_t most_forks = 1; /* so that a damaged number cannot ask for all memory */
    for (size_t i = 0; i < process->thread_count; i++)
        most_forks += process->threads[i].header.total_bytes / sizeof(uint64_t);
    for (size_t i = 0; i < process->thread_count; i++)
        survey_thread(survey, process, &process->threads[i], most_forks);
    for (size_t i = 0; i < survey->locks.capacity; i++)
        if (survey->locks.entries[i].used) {
            medea_lock *lock = survey->locks.entries[i].pointer;
            qsort(lock->acquired_ticks, lock->count, sizeof(uint64_t), compare_numbers);
        }
    medea_survey_order_threads(process);
}

void medea_survey_order_threads(medea_recorded_process *process)
{
    qsort(process->threads + 1, process->thread_count - 1, sizeof *process->threads,
          compare_threads);
}

size_t medea_lock_order(const medea_lock *lock, uint64_t ticks)
{
    size_t low = 0, high = lock->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (lock->acquired_ticks[middle] < ticks)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
