/* A TAU profile: a file profile.NODE.CONTEXT.THREAD per thread, and with several metrics a folder
 * MULTI__NAME of them for each. */
#include "base/text.h"
#include "ingest/format.h"
#include "ingest/tau/timers.h"
#include "ingest/trace.h"
#include <stdlib.h>

typedef struct {
    const char *path;
    unsigned long node, context, thread;
    size_t order;
} profile_file;

typedef struct {
    profile_file *files;
    size_t count, capacity;
    const medea_read_options *options;
    medea_run *run;
    medea_sums sums;
    medea_names location_names;
    const char *wall_clock; /* the metric that became "time" */
    medea_pool pool;
} tau_profile;

static bool read_file_name(const char *name, profile_file *file)
{
    unsigned long *const numbers[] = {&file->node, &file->context, &file->thread};
    if (!medea_starts_with(name, "profile."))
        return false;
    const char *at = name + strlen("profile");
    for (size_t i = 0; i < MEDEA_COUNT(numbers); i++) {
        char *end;
        at += i == 0 && at[1] == '-'; /* node -1: the program never said its rank */
        if (!*at || !medea_is_digit(at[1]))
            return false;
        *numbers[i] = strtoul(at + 1, &end, 10);
        at = end;
    }
    return !*at || medea_field_is(medea_field_of(at), ".gz|.zst|.xz|.bz2");
}

static void add_file(tau_profile *profile, const char *path)
{
    profile_file file = {.path = path, .order = profile->count};
    if (!read_file_name(basename(path), &file))
        file.node = profile->count;
    if (medea_reserve(profile->files, profile->capacity, profile->count + 1))
        profile->files[profile->count++] = file;
    else
        profile->pool.failed = true;
}

static void add_folder(tau_profile *profile, const medea_input *folder)
{
    for (size_t i = 0; i < folder->entry_count; i++)
        if (read_file_name(folder->entries[i], &(profile_file){0}))
            add_file(profile,
                     medea_pool_format(&profile->pool, "%s/%s", folder->path, folder->entries[i]));
}

/* Files beside MULTI__ folders are left from another run. */
static medea_status list_files(tau_profile *profile, const medea_input *folder, medea_error *err)
{
    for (size_t i = 0; i < folder->entry_count; i++) {
        if (!medea_starts_with(folder->entries[i], "MULTI__"))
            continue;
        medea_input *inner;
        const char *path =
            medea_pool_format(&profile->pool, "%s/%s", folder->path, folder->entries[i]);
        const medea_status status = medea_input_open(path, folder->options, &inner, err);
        if (status != MEDEA_OK)
            return status;
        add_folder(profile, inner);
        medea_input_close(inner);
    }
    if (profile->count == 0)
        add_folder(profile, folder);
    return MEDEA_OK;
}

static int by_thread(const void *first, const void *second)
{
    const profile_file *a = first, *b = second;
    const size_t left[] = {a->node, a->context, a->thread, a->order};
    const size_t right[] = {b->node, b->context, b->thread, b->order};
    for (size_t i = 0; i < MEDEA_COUNT(left); i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

/* Returns whether `file` is the first of its thread. */
static bool add_location(tau_profile *profile, const profile_file *file, const char *host)
{
    medea_run *run = profile->run;
    medea_location location = {.host = host};
    if (file > profile->files) {
        const medea_location *last = &run->locations[run->location_count - 1];
        const bool same_process = file[-1].node == file->node && file[-1].context == file->context;
        if (same_process && file[-1].thread == file->thread)
            return false;
        location.process = last->process + !same_process;
        location.thread = same_process ? last->thread + 1 : 0;
    }
    if (file->node > (file > profile->files ? file[-1].node + 1 : 0) && profile->count > 1)
        medea_run_repair(run, "missing_location", 1, "there is no file for rank %lu",
                         file->node - 1);
    location.name =
        medea_pool_format(&profile->pool, file->thread ? "rank %lu thread %lu" : "rank %lu",
                          file->node, file->thread);
    medea_trace_add_location(run, &profile->location_names, location);
    return true;
}

/* Clocks count microseconds. */
static uint32_t add_metric(tau_profile *profile, const char *name, double *per_unit)
{
    const medea_field field = medea_field_of(name);
    const bool is_wall_clock = medea_field_is(
        field, "TIME|GET_TIME_OF_DAY|CLOCK_GET_TIME|P_WALL_CLOCK_TIME|LINUX_TIMERS|CRAY_TIMERS|"
               "BGQ_TIMERS|BGP_TIMERS|TAU_MPI_WTIME|TAUGPU_TIME");
    const bool is_clock = is_wall_clock || medea_field_ends(field, "_TIME");
    if (is_wall_clock && !profile->wall_clock)
        profile->wall_clock = medea_pool_text(&profile->pool, name);
    *per_unit = is_clock ? 1e6 : 1;
    if (is_wall_clock && strcmp(name, profile->wall_clock) == 0)
        name = "time";
    return medea_run_add_metric(profile->run,
                                &(medea_metric){name, is_clock ? "s" : "", MEDEA_METRIC_TOTAL});
}

static void add_count(tau_profile *profile, uint32_t callpath, medea_metric metric, double count)
{
    medea_run *run = profile->run;
    if (count > 0)
        medea_sums_add(&profile->sums, (uint32_t)run->location_count - 1, callpath,
                       medea_run_add_metric(run, &metric), NAN, count);
}

/* TAU counts messages per thread, so they go to the outermost timer. */
static void add_messages(tau_profile *profile, const medea_tau_file *file, uint32_t top)
{
    add_count(profile, top, (medea_metric){.name = "messages_sent"}, file->sent.count);
    add_count(profile, top, (medea_metric){.name = "messages_received"}, file->received.count);
    add_count(profile, top, (medea_metric){.name = "bytes_sent", .unit = "bytes"},
              file->sent.total);
    add_count(profile, top, (medea_metric){.name = "bytes_received", .unit = "bytes"},
              file->received.total);
}

static medea_status add_timers(tau_profile *profile, medea_tau_file *file, bool with_counts,
                               medea_error *err)
{
    uint32_t top;
    double per_unit;
    const uint32_t *callpaths = medea_tau_place_timers(file, profile->run, &top);
    if (!callpaths)
        return medea_fail_memory(err);
    const uint32_t metric = add_metric(profile, file->metric, &per_unit);
    for (size_t i = 0; i < file->timer_count; i++) {
        const medea_tau_timer *timer = &file->timers[i];
        if (callpaths[i] == MEDEA_NONE)
            continue;
        medea_sums_add(&profile->sums, (uint32_t)profile->run->location_count - 1, callpaths[i],
                       metric, timer->inclusive / per_unit, timer->exclusive / per_unit);
        if (with_counts)
            add_count(profile, callpaths[i], (medea_metric){.name = "visits"}, timer->calls);
    }
    if (with_counts)
        add_messages(profile, file, top);
    return MEDEA_OK;
}

/* `given` is the file if it is open already. */
static medea_status read_file(tau_profile *profile, const profile_file *named, medea_input *given,
                              medea_error *err)
{
    medea_input *opened = NULL;
    medea_tau_file file = {0};
    medea_status status =
        given ? MEDEA_OK : medea_input_open(named->path, profile->options, &opened, err);
    if (status == MEDEA_OK)
        status = medea_tau_file_read(&file, given ? given : opened, profile->run, err);
    const bool is_first = status == MEDEA_OK && add_location(profile, named, file.host);
    if (status == MEDEA_OK && (profile->run->pool.failed || profile->pool.failed))
        status = medea_fail_memory(err);
    if (status == MEDEA_OK && file.timer_count > 0)
        status = add_timers(profile, &file, is_first, err);
    medea_tau_file_release(&file);
    medea_input_close(opened);
    return status;
}

static medea_status read_files(tau_profile *profile, const char *name, medea_input *given,
                               medea_sink *sink, medea_error *err)
{
    medea_status status = profile->pool.failed ? medea_fail_memory(err)
                                               : sink->begin_run(sink, NULL, &profile->run, err);
    if (profile->count > 1)
        qsort(profile->files, profile->count, sizeof *profile->files, by_thread);
    for (size_t i = 0; status == MEDEA_OK && i < profile->count; i++)
        status = read_file(profile, &profile->files[i], given, err);
    if (status != MEDEA_OK)
        return status;
    if (profile->sums.count == 0 && !profile->sums.failed)
        return medea_fail(err, MEDEA_ERR_DATA, "%s holds no TAU timer", name);
    medea_trace_set_size(profile->run);
    return medea_sums_end_run(&profile->sums, sink, err);
}

static medea_status read_tau(medea_input *input, medea_sink *sink, medea_error *err)
{
    tau_profile profile = {.options = input->options};
    medea_status status = MEDEA_OK;
    if (input->is_folder)
        status = list_files(&profile, input, err);
    else
        for (size_t i = 0; i < input->part_count; i++)
            add_file(&profile, input->parts[i]);
    const bool is_one_file = !input->is_folder && input->part_count == 1;
    if (status == MEDEA_OK)
        status = read_files(&profile, input->name, is_one_file ? input : NULL, sink, err);
    free(profile.files);
    medea_sums_release(&profile.sums);
    medea_names_release(&profile.location_names);
    medea_pool_release(&profile.pool);
    return status;
}

static medea_match recognise_tau(const medea_input *input)
{
    for (size_t i = 0; i < input->entry_count; i++)
        if (medea_starts_with(input->entries[i], "MULTI__") ||
            read_file_name(input->entries[i], &(profile_file){0}))
            return MEDEA_MATCH_SURE;
    const char *count = input->head + strspn(input->head, " \t\r\n");
    const size_t digits = strspn(count, "0123456789");
    return digits && medea_starts_with(count + digits, " templated_functions") ? MEDEA_MATCH_SURE
                                                                               : MEDEA_MATCH_NONE;
}

const medea_format medea_tau_format = {.name = "tau",
                                       .description = "a folder of TAU profiles",
                                       .recognise = recognise_tau,
                                       .read = read_tau,
                                       .reads_parts = true};
