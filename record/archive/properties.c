#include "record/archive/properties.h"
#include <stdlib.h>
#include <string.h>

/* The anchor file is one chunk of 256 KiB. */
enum { MAX_LINE_BYTES = 4096, MAX_PROPERTY_BYTES = 48 * 1024 };

/* The bytes that an instrumented function and a collective call add to a log. */
enum { PROBE_BYTES = 24, CALL_BYTES = 80 };

/* Takes the text. */
static void add(medea_lines *list, char *text)
{
    *MEDEA_APPEND(list->lines, list->count) = text;
}

static void set_property(OTF2_Archive *archive, const char *name, medea_lines list,
                         const char *separator)
{
    char *all = medea_zeroed(MAX_PROPERTY_BYTES + MAX_LINE_BYTES + 8, 1), *end = all;
    for (size_t i = 0; i < list.count; i++) {
        list.lines[i][strnlen(list.lines[i], MAX_LINE_BYTES)] = '\0';
        medea_make_printable(list.lines[i]);
        if (end - all < MAX_PROPERTY_BYTES)
            end = stpcpy(stpcpy(end, i > 0 ? separator : ""), list.lines[i]);
    }
    if (all[0])
        OTF2_Archive_SetProperty(archive, name, all, true);
    free(all);
}

static void free_lines(medea_lines list)
{
    for (size_t i = 0; i < list.count; i++)
        free(list.lines[i]);
    free(list.lines);
}

/* Takes NAME=VALUE, which replaces an earlier value. */
static void set_parameter(medea_lines *list, char *text)
{
    size_t name_length = strcspn(text, "=") + 1;
    for (size_t i = 0; i < list->count; i++)
        if (strncmp(list->lines[i], text, name_length) == 0) {
            free(list->lines[i]);
            list->lines[i] = text;
            return;
        }
    add(list, text);
}

static void set_parameters_of(medea_lines *list, const medea_recorded_process *process)
{
    for (const char *note = NULL; (note = medea_next_note(process, "parameter", note));)
        set_parameter(list, medea_text("%s", note));
}

static medea_lines parameters_of(const medea_recording *recording)
{
    size_t threads = 1;
    for (size_t i = 0; i < recording->process_count; i++)
        if (recording->processes[i].thread_count > threads)
            threads = recording->processes[i].thread_count;
    medea_lines list = {0};
    add(&list, medea_text("ranks=%zu", recording->rank_count ? recording->rank_count : 1));
    add(&list, medea_text("threads=%zu", threads));
    for (size_t i = recording->process_count; i-- > 0;)
        set_parameters_of(&list, &recording->processes[i]);
    set_parameters_of(&list, &recording->launcher);
    return list;
}

typedef struct {
    double sum, count;
} mean;

static void add_cost(mean *cost, uint64_t picoseconds)
{
    cost->sum += (double)picoseconds / 1000;
    cost->count += picoseconds > 0;
}

/* The probes were timed without their share of the flushes, which is added here. */
static void add_costs(medea_lines *list, const medea_recording *recording)
{
    mean probe = {0}, call = {0}, flushed_byte = {0};
    for (size_t i = 0; i < recording->process_count; i++) {
        const medea_recorded_process *process = &recording->processes[i];
        add_cost(&probe, process->probe_cost_ps);
        add_cost(&call, process->call_cost_ps);
        for (size_t j = 0; j < process->thread_count; j++) {
            const medea_raw_header *header = &process->threads[j].header;
            flushed_byte.sum += (double)header->flush_ticks * process->host->ns_per_tick;
            flushed_byte.count += (double)header->total_bytes;
        }
    }
    double byte_ns = flushed_byte.count > 0 ? flushed_byte.sum / flushed_byte.count : 0;
    if (probe.count > 0)
        add(list,
            medea_text("probe_cost_ns=%.1f", probe.sum / probe.count + PROBE_BYTES * byte_ns));
    if (call.count > 0)
        add(list, medea_text("call_cost_ns=%.1f", call.sum / call.count + CALL_BYTES * byte_ns));
}

static void add_notes(medea_lines *list, const medea_recorded_process *process, const char *keyword)
{
    for (const char *note = NULL; (note = medea_next_note(process, keyword, note));)
        add(list, medea_text("%s", note));
}

static medea_lines metadata_of(const medea_recording *recording)
{
    medea_lines list = {0};
    add(&list, medea_text("command=%s", recording->command));
    add(&list, medea_text("host=%s", recording->processes[0].host->name));
    add_costs(&list, recording);
    if (recording->host_count == 1) /* the launcher's host is then the program's */
        add_notes(&list, &recording->launcher, "host_fact");
    add_notes(&list, &recording->launcher, "fact");
    return list;
}

static char *why_process_is_cut(const medea_recorded_process *process)
{
    if (process->is_missing)
        return medea_text("left no log (do all nodes see medea and this folder at the same path?)");
    if (process->stop_errno)
        return medea_text("stopped recording: %s", strerror(process->stop_errno));
    if (process->is_rank && !process->has_finalized)
        return medea_text("ended before MPI_Finalize");
    if (!process->is_rank && !process->has_exited)
        return medea_text("ended without calling exit");
    return NULL;
}

/* Takes `why`, and names the processes from `first` to `last`. */
static void add_cut(medea_lines *list, const medea_recording *recording, size_t first, size_t last,
                    char *why)
{
    bool is_rank = recording->processes[first].is_rank;
    if (why && first == last)
        add(list, medea_text("%s %zu %s", is_rank ? "rank" : "process", first, why));
    else if (why)
        add(list,
            medea_text("%s %zu to %zu %s", is_rank ? "ranks" : "processes", first, last, why));
    free(why);
}

static medea_lines cuts_of(const medea_recording *recording)
{
    enum { MOST_REASONS = 8 };
    medea_lines list = {0};
    char *why = NULL;
    size_t first = 0;
    for (size_t i = 0; i < recording->process_count && list.count < MOST_REASONS; i++) {
        char *next_why = why_process_is_cut(&recording->processes[i]);
        if (why && next_why && strcmp(why, next_why) == 0) {
            free(next_why);
            continue;
        }
        add_cut(&list, recording, first, i - 1, why);
        why = next_why;
        first = i;
    }
    add_cut(&list, recording, first,
            list.count < MOST_REASONS ? recording->process_count - 1 : first, why);
    if (recording->damage)
        add(&list, medea_text("%s", recording->damage));
    if (recording->killed_by)
        add(&list, medea_text("the command was killed by signal %d (%s)", recording->killed_by,
                              strsignal(recording->killed_by)));
    else if (list.count > 0 && recording->signalled_ticks)
        add(&list, medea_text("the job was told to stop"));
    else if (!recording->launcher.has_exited)
        add(&list, medea_text("medea record was killed before the command had ended"));
    return list;
}

static void add_remarks(medea_recording *recording)
{
    if (recording->has_lost_children)
        medea_recording_warn(recording, "what child processes did between fork and exec, or "
                                        "without an exec, was not recorded");
    for (size_t i = 0; i < recording->process_count; i++)
        for (const char *note = NULL;
             (note = medea_next_note(&recording->processes[i], "remark", note));)
            medea_recording_warn(recording, "%s", note);
}

medea_properties medea_properties_gather(medea_recording *recording)
{
    const size_t problem_count = recording->warning_count;
    add_remarks(recording);
    return (medea_properties){.parameters = parameters_of(recording),
                              .metadata = metadata_of(recording),
                              .warnings = {recording->warnings, recording->warning_count},
                              .cuts = cuts_of(recording),
                              .problem_count = problem_count};
}

void medea_properties_say(const medea_properties *properties, const char *what)
{
    for (size_t i = 0; i < properties->problem_count; i++)
        medea_say("warning: %s", properties->warnings.lines[i]);
    for (size_t i = 0; i < properties->cuts.count; i++)
        medea_say("the %s is cut off: %s", what, properties->cuts.lines[i]);
}

void medea_properties_release(medea_properties *properties)
{
    free_lines(properties->parameters);
    free_lines(properties->metadata);
    free_lines(properties->cuts);
}

void medea_properties_write(OTF2_Archive *archive, medea_recording *recording)
{
    medea_properties properties = medea_properties_gather(recording);
    set_property(archive, "MEDEA::PARAMETERS", properties.parameters, "\n");
    set_property(archive, "MEDEA::METADATA", properties.metadata, "\n");
    set_property(archive, "MEDEA::WARNINGS", properties.warnings, "\n");
    set_property(archive, "MEDEA::CUT_OFF", properties.cuts, "; ");
    if (!recording->is_quiet)
        medea_properties_say(&properties, "trace");
    medea_properties_release(&properties);
}
