#include "record/logs/recording.h"
#include "record/logs/clocks.h"
#include "record/logs/sampled_threads.h"
#include <dirent.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WARNINGS = 50, MAX_RANKS = 1 << 24 };

void medea_recording_warn(medea_recording *recording, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < recording->warning_count; i++)
        if (strcmp(recording->warnings[i], text) == 0)
            return;
    if (recording->warning_count <= MAX_WARNINGS) {
        char *kept = medea_text("%s", recording->warning_count < MAX_WARNINGS ? text : "and more");
        *MEDEA_APPEND(recording->warnings, recording->warning_count) = kept;
    }
}

const char *medea_next_note(const medea_recorded_process *process, const char *keyword,
                            const char *previous)
{
    if (!process->notes)
        return NULL;
    size_t length = strlen(keyword);
    const char *note = previous ? previous + strlen(previous) + 1 : process->notes;
    for (; note < process->notes + process->notes_size; note += strlen(note) + 1)
        if (strncmp(note, keyword, length) == 0 && (note[length] == ' ' || note[length] == '\0'))
            return note + length + (note[length] == ' ');
    return NULL;
}

uint64_t medea_note_number(const char **text)
{
    char *end;
    uint64_t number = strtoull(*text, &end, 10);
    *text = end + (*end == ' ');
    return number;
}

static const char *text_note(const medea_recorded_process *process, const char *keyword)
{
    const char *text = medea_next_note(process, keyword, NULL);
    return text ? text : "";
}

uint64_t medea_first_number(const medea_recorded_process *process, const char *keyword)
{
    const char *text = text_note(process, keyword);
    return medea_note_number(&text);
}

static medea_recorded_host *find_host(medea_recording *recording, const char *name,
                                      const char *boot)
{
    for (size_t i = recording->host_count; i-- > 0;)
        if (strcmp(recording->hosts[i]->name, name) == 0 &&
            strcmp(recording->hosts[i]->boot, boot) == 0)
            return recording->hosts[i];
    medea_recorded_host *host = medea_zeroed(1, sizeof *host);
    host->name = name;
    host->boot = boot;
    return *MEDEA_APPEND(recording->hosts, recording->host_count) = host;
}

static void add_sample(medea_recorded_process *process, medea_clock_sample sample)
{
    if (process->origin_ticks == 0) {
        process->origin_ticks = sample.ticks;
        process->origin_wall_ns = sample.wall_ns;
    }
    if (sample.ticks > process->origin_ticks + process->last_ticks)
        process->last_ticks = sample.ticks - process->origin_ticks;
    medea_clocks_add_sample(process->host, sample);
}

static void read_lists(medea_recording *recording, medea_recorded_process *process)
{
    const char *note = NULL;
    while ((note = medea_next_note(process, "clock", note))) {
        medea_clock_sample sample;
        sample.ticks = medea_note_number(&note);
        sample.steady_ns = medea_note_number(&note);
        sample.wall_ns = medea_note_number(&note);
        add_sample(process, sample);
    }
    while ((note = medea_next_note(process, "module", note))) {
        medea_module *module = MEDEA_APPEND(process->modules, process->module_count);
        module->bias = medea_note_number(&note);
        module->start = medea_note_number(&note);
        module->end = medea_note_number(&note);
        module->modified = medea_note_number(&note);
        module->path = note;
    }
    while ((note = medea_next_note(process, "warning", note)))
        medea_recording_warn(recording, "%s", note);
}

/* Returns false if the process died before it had said when it began. */
static bool read_notes(medea_recording *recording, medea_recorded_process *process)
{
    while (process->notes_size > 0 && process->notes[process->notes_size - 1] != '\0')
        process->notes_size--; /* half a note */
    if (!medea_next_note(process, "clock", NULL))
        return false;
    process->program = text_note(process, "program");
    process->host = find_host(recording, text_note(process, "host"), text_note(process, "boot"));
    process->has_finalized = medea_next_note(process, "finalized", NULL);
    process->has_exited = medea_next_note(process, "exit", NULL);
    process->probe_cost_ps = medea_first_number(process, "probe_cost");
    process->call_cost_ps = medea_first_number(process, "call_cost");
    const char *rank = text_note(process, "rank");
    process->job = medea_note_number(&rank);
    process->rank = medea_note_number(&rank);
    process->size = medea_note_number(&rank);
    process->is_rank = process->rank < process->size && process->size <= MAX_RANKS;
    read_lists(recording, process);
    return true;
}

static DIR *open_folder(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        medea_die("cannot read %s: %s", path, strerror(errno));
    return folder;
}

static const char *after_prefix(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

static void read_threads(medea_recorded_process *process, const char *path)
{
    DIR *folder = open_folder(path);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *number = after_prefix(entry->d_name, "thread-");
        if (!number)
            continue;
        medea_recorded_thread thread = {.path = medea_text("%s/%s", path, entry->d_name),
                                        .number = medea_note_number(&number)};
        if (!medea_log_read_header(thread.path, &thread.header)) {
            free(thread.path);
            continue;
        }
        add_sample(process, thread.header.latest);
        if (thread.header.stop_errno)
            process->stop_errno = (int)thread.header.stop_errno;
        if (thread.number == 0)
            process->threads[0] = thread;
        else
            *MEDEA_APPEND(process->threads, process->thread_count) = thread;
    }
    closedir(folder);
}

static void add_main_thread(medea_recorded_process *process)
{
    process->threads = medea_zeroed(1, sizeof *process->threads);
    process->thread_count = 1;
}

medea_recorded_process *medea_recording_add_process(medea_recording *recording,
                                                    medea_recorded_process process)
{
    if (!read_notes(recording, &process)) {
        free(process.notes);
        recording->damage = "a process could not write its log, perhaps because the disk was full";
        return NULL;
    }
    add_main_thread(&process);
    medea_recorded_process *added = MEDEA_APPEND(recording->processes, recording->process_count);
    *added = process;
    return added;
}

static void read_process(medea_recording *recording, const char *path)
{
    medea_recorded_process process = {0};
    medea_raw_header header;
    char *notes_path = medea_text("%s/notes", path);
    if (medea_log_read_header(notes_path, &header))
        process.notes = medea_log_read_all(notes_path, &header, &process.notes_size);
    free(notes_path);
    medea_recorded_process *added = medea_recording_add_process(recording, process);
    if (added) {
        added->stop_errno = (int)header.stop_errno;
        add_sample(added, header.latest);
        read_threads(added, path);
    }
}

static void read_launcher(medea_recording *recording, const char *raw_folder)
{
    medea_recorded_process *launcher = &recording->launcher;
    char *path = medea_text("%s/run", raw_folder);
    FILE *file = fopen(path, "re");
    if (!file)
        medea_die("cannot read %s: %s", path, strerror(errno));
    for (int byte; (byte = getc(file)) != EOF;)
        *MEDEA_APPEND(launcher->notes, launcher->notes_size) = (char)byte;
    fclose(file);
    const uint64_t version =
        read_notes(recording, launcher) ? medea_first_number(launcher, "version") : 0;
    if (version == 0 || version > MEDEA_RAW_VERSION)
        medea_die("%s is damaged, or from another version of medea", path);
    free(path);
    recording->command = text_note(launcher, "command");
    recording->signalled_ticks = medea_first_number(launcher, "signalled");
    recording->killed_by = (int)medea_first_number(launcher, "killed");
}

static int compare_processes(const void *left, const void *right)
{
    const medea_recorded_process *a = left, *b = right;
    const uint64_t keys[][2] = {{b->is_rank, a->is_rank},
                                {a->job_start_ns, b->job_start_ns},
                                {a->job, b->job},
                                {a->rank, b->rank},
                                {a->origin_wall_ns, b->origin_wall_ns}};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static void sort_processes(medea_recording *recording)
{
    medea_map job_starts = {0};
    for (size_t i = 0; i < recording->process_count; i++) {
        medea_recorded_process *process = &recording->processes[i];
        medea_map_entry *start = medea_entry(&job_starts, process->job);
        if (start->number == 0)
            start->number = process->origin_wall_ns;
        process->job_start_ns = start->number;
    }
    medea_map_clear(&job_starts);
    qsort(recording->processes, recording->process_count, sizeof *recording->processes,
          compare_processes);
}

/* Afterwards rank r of each job stands r places behind the job's first process. */
static void add_missing_ranks(medea_recording *recording)
{
    medea_recorded_process *found = recording->processes, *end = found + recording->process_count;
    medea_recorded_process *all = NULL, *next = found;
    size_t count = 0;
    while (next < end && next->is_rank) {
        medea_recorded_process missing = {.program = next->program,
                                          .host = next->host,
                                          .is_rank = true,
                                          .is_missing = true,
                                          .job = next->job,
                                          .size = next->size};
        for (; missing.rank < missing.size; missing.rank++) {
            bool is_next = next < end && next->is_rank && next->job == missing.job &&
                           next->rank == missing.rank;
            if (!is_next)
                add_main_thread(&missing);
            *MEDEA_APPEND(all, count) = is_next ? *next++ : missing;
        }
    }
    recording->rank_count = count;
    while (next < end)
        *MEDEA_APPEND(all, count) = *next++;
    free(found);
    recording->processes = all;
    recording->process_count = count;
}

void medea_recording_load(medea_recording *recording, const char *raw_folder)
{
    read_launcher(recording, raw_folder);
    DIR *folder = open_folder(raw_folder);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (after_prefix(entry->d_name, "process-")) {
            char *path = medea_text("%s/%s", raw_folder, entry->d_name);
            read_process(recording, path);
            free(path);
        } else if (strcmp(entry->d_name, MEDEA_RAW_FORKED) == 0) {
            recording->has_lost_children = true;
        }
    closedir(folder);
    medea_samples_join(recording, raw_folder);
    if (recording->process_count == 0) {
        if (!recording->damage && !medea_next_note(&recording->launcher, "fact", NULL))
            medea_recording_warn(
                recording,
                "only the command's time was recorded: it made no calls to a shared "
                "MPI or OpenMP library, has no instrumented functions or regions, and %s",
                medea_sampling_asked.hz ? "ran too briefly to be sampled, or is linked statically"
                                        : "was not sampled");
        medea_recorded_process *command =
            MEDEA_APPEND(recording->processes, recording->process_count);
        *command = recording->launcher;
        recording->is_bare = true;
        add_main_thread(command);
    }
    sort_processes(recording);
    add_missing_ranks(recording);
}

void medea_recording_release(medea_recording *recording)
{
    for (size_t i = 0; i < recording->process_count; i++) {
        medea_recorded_process *process = &recording->processes[i];
        for (size_t j = 0; j < process->thread_count; j++)
            free(process->threads[j].path);
        free(process->threads);
        free(process->modules);
        if (!recording->is_bare)
            free(process->notes);
    }
    for (size_t i = 0; i < recording->host_count; i++)
        free(recording->hosts[i]);
    for (size_t i = 0; i < recording->warning_count; i++)
        free(recording->warnings[i]);
    free(recording->launcher.notes);
    free(recording->processes);
    free(recording->hosts);
    free(recording->warnings);
    *recording = (medea_recording){.is_quiet = recording->is_quiet};
}
