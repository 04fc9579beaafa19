#include "record/logs/sample_logs.h"
#include "record/logs/files.h"
#include "record/logs/stacks.h"
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_TEXT_BYTES = 16 * 1024 };

medea_sampling medea_sampling_asked;

static medea_map logs_by_path;

static void add_note(medea_sample_log *log, const char *text)
{
    do
        *MEDEA_APPEND(log->notes, log->notes_size) = *text;
    while (*text++);
}

static void take_fact(medea_sample_log *log, const medea_raw_event *record, const char *text)
{
    const uint64_t *words = record->words;
    switch (medea_samples_kind_of(record)) {
    case MEDEA_SAMPLES_NOTE:
        add_note(log, text);
        break;
    case MEDEA_SAMPLES_BEGIN:
        log->is_main = words[0];
        log->period_ns = words[1];
        log->origin_ticks = words[2];
        log->first_ticks = record->ticks;
        break;
    case MEDEA_SAMPLES_OWNER:
        log->has_owner = true;
        log->owner = words[0];
        break;
    case MEDEA_SAMPLES_USAGE:
        log->has_usage = true;
        log->used_ticks = record->ticks;
        memcpy(log->used, words, sizeof log->used);
        break;
    case MEDEA_SAMPLES_CORES:
        free(log->cores);
        log->cores = medea_text("%s", text);
        break;
    case MEDEA_SAMPLES_MEMORY:
        log->peak_bytes = words[0];
        break;
    case MEDEA_SAMPLES_FILE:
        medea_files_learn(words[0], text);
        break;
    default:
        medea_stacks_learn(record, text);
    }
}

static void take(medea_sample_log *log, const medea_raw_event *record, const char *text)
{
    const medea_samples_kind kind = medea_samples_kind_of(record);
    const bool lasts = kind == MEDEA_SAMPLES_SLEEP || kind == MEDEA_SAMPLES_IO;
    const uint64_t end_ticks = record->ticks + (lasts ? record->words[2] : 0);
    if (end_ticks > log->last_ticks)
        log->last_ticks = end_ticks;
    if (kind == MEDEA_SAMPLES_SAMPLE) {
        log->samples++;
    } else if (kind == MEDEA_SAMPLES_IO) {
        log->io_ticks += record->words[2];
        medea_files_add_time(record->words[4], record->words[2]);
    } else {
        take_fact(log, record, text);
    }
}

/* A text counts once the record that takes it is there. */
static void read_on(medea_sample_log *log)
{
    static char text[LONGEST_TEXT_BYTES];
    size_t length = 0;
    medea_log_reader reader;
    medea_log_reader_open(&reader, log->path, &log->header);
    reader.position = log->position;
    for (medea_raw_event record; medea_log_read_event(&reader, &record);) {
        if (medea_samples_kind_of(&record) != MEDEA_SAMPLES_TEXT) {
            text[length] = '\0';
            take(log, &record, text);
            length = 0;
            log->position = medea_log_reader_place(&reader);
        } else if (length + sizeof record.words < sizeof text) {
            memcpy(text + length, record.words, sizeof record.words);
            length += sizeof record.words;
        }
    }
    medea_log_reader_close(&reader);
}

static medea_sample_log *read_log(char *path)
{
    medea_map_entry *entry = medea_entry(&logs_by_path, medea_hash_text(path));
    medea_sample_log *log = entry->pointer;
    if (!log) {
        entry->pointer = log = medea_zeroed(1, sizeof *log);
        log->path = medea_text("%s", path);
    }
    free(path);
    log->next = NULL;
    if (medea_log_read_header(log->path, &log->header) && log->header.total_bytes > log->position)
        read_on(log);
    return log->origin_ticks ? log : NULL;
}

static int compare_starts(const void *left, const void *right)
{
    const medea_sample_log *a = *(medea_sample_log *const *)left,
                           *b = *(medea_sample_log *const *)right;
    return (a->first_ticks > b->first_ticks) - (a->first_ticks < b->first_ticks);
}

static void read_process(medea_sampled_process *process, const char *raw_folder)
{
    char *path = medea_text("%s/" MEDEA_SAMPLES_PREFIX "%s", raw_folder, process->key);
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        medea_sample_log *log =
            entry->d_name[0] == '.' ? NULL : read_log(medea_text("%s/%s", path, entry->d_name));
        if (log)
            *MEDEA_APPEND(process->logs, process->count) = log;
    }
    if (folder)
        closedir(folder);
    if (process->logs)
        qsort(process->logs, process->count, sizeof(medea_sample_log *), compare_starts);
    free(path);
}

static void read_request(const char *raw_folder)
{
    static char *request;
    char *path = medea_text("%s/" MEDEA_SAMPLING_FILE, raw_folder);
    size_t size;
    free(request);
    char *rest = request = access(path, R_OK) == 0 ? medea_read_file(path, &size) : medea_text("0");
    free(path);
    medea_sampling *asked = &medea_sampling_asked;
    *asked = (medea_sampling){.hz = strtoull(strsep(&rest, "\n"), NULL, 10)};
    for (const char *line;
         asked->counter_count < MEDEA_MOST_COUNTERS && (line = strsep(&rest, "\n")) && *line;) {
        medea_note_number(&line);
        medea_note_number(&line);
        asked->counters[asked->counter_count++] = medea_lasting(line);
    }
}

medea_sampled_process *medea_sample_logs_read(const char *raw_folder, size_t *count)
{
    const size_t prefix = strlen(MEDEA_SAMPLES_PREFIX);
    medea_sampled_process *all = NULL;
    *count = 0;
    read_request(raw_folder);
    DIR *folder = opendir(raw_folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (strncmp(entry->d_name, MEDEA_SAMPLES_PREFIX, prefix) == 0) {
            medea_sampled_process *process = MEDEA_APPEND(all, *count);
            process->key = medea_text("%s", entry->d_name + prefix);
            read_process(process, raw_folder);
        }
    }
    if (folder)
        closedir(folder);
    return all;
}

void medea_sample_logs_free(medea_sampled_process *all, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(all[i].key);
        free(all[i].logs);
    }
    free(all);
}
