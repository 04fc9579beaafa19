/* The first line, which lists the applications, their tasks and each task's threads:
 *
 *     #Paraver (DATE):END[_UNIT]:NODES[(CPUS,...)]:APPLICATIONS:TASKS(THREADS:NODE,...)[,COUNT]...
 */
#include "base/text.h"
#include "ingest/device_calls.h"
#include "ingest/field.h"
#include "ingest/paraver/trace.h"
#include <strings.h>

enum { MOST_THREADS = 1 << 20 };

static bool take(const char **cursor, char letter)
{
    *cursor += strspn(*cursor, " \t");
    const bool found = **cursor == letter;
    *cursor += found;
    return found;
}

/* One beyond the limit stands for anything larger. */
static bool take_count(const char **cursor, uint32_t *out)
{
    *cursor += strspn(*cursor, " \t");
    const char *start = *cursor;
    for (*out = 0; medea_is_digit(**cursor); ++*cursor)
        *out = MEDEA_MIN(*out * 10 + (uint32_t)(**cursor - '0'), MOST_THREADS + 1);
    return *cursor > start;
}

static medea_status malformed(medea_error *err, const char *part)
{
    return medea_fail(err, MEDEA_ERR_DATA, "the header's %s is malformed", part);
}

static medea_status add_process(paraver_trace *trace, uint32_t thread_count, uint32_t node,
                                medea_error *err)
{
    if (trace->thread_count + thread_count > MOST_THREADS)
        return medea_fail(err, MEDEA_ERR_DATA, "a trace may have at most %d threads", MOST_THREADS);
    if (!medea_reserve(trace->processes, trace->process_capacity, trace->process_count + 1) ||
        !medea_reserve(trace->threads, trace->thread_capacity, trace->thread_count + thread_count))
        return medea_fail_memory(err);
    trace->processes[trace->process_count] =
        (paraver_process){.first_thread = (uint32_t)trace->thread_count,
                          .thread_count = thread_count,
                          .team = MEDEA_NONE,
                          .application = (uint32_t)trace->application_count - 1};
    for (uint32_t i = 0; i < thread_count; i++)
        trace->threads[trace->thread_count++] = (paraver_thread){
            .process = (uint32_t)trace->process_count, .node = node, .team = MEDEA_NONE};
    trace->process_count++;
    return MEDEA_OK;
}

static medea_status add_application(paraver_trace *trace, const char **cursor, medea_error *err)
{
    uint32_t task_count, thread_count, node, communicator_count;
    if (!(take(cursor, ':') || take(cursor, ',')) || !take_count(cursor, &task_count) ||
        task_count == 0)
        return malformed(err, "number of tasks");
    if (!medea_reserve(trace->applications, trace->application_capacity,
                       trace->application_count + 1))
        return medea_fail_memory(err);
    trace->applications[trace->application_count++] =
        (paraver_application){(uint32_t)trace->process_count, task_count};
    take(cursor, ':');
    for (uint32_t task = 0; task < task_count; task++) {
        if (!take(cursor, task ? ',' : '(') || !take_count(cursor, &thread_count) ||
            thread_count == 0 || !take(cursor, ':') || !take_count(cursor, &node))
            return malformed(err, "list of tasks");
        const medea_status status = add_process(trace, thread_count, node, err);
        if (status != MEDEA_OK)
            return status;
    }
    if (!take(cursor, ')'))
        return malformed(err, "list of tasks");
    /* After a comma comes the number of communicators, or the next application. */
    const char *after = *cursor;
    if (take(&after, ',') && take_count(&after, &communicator_count)) {
        const char *next = after;
        take(&next, ':');
        *cursor = take(&next, '(') ? *cursor : after;
    }
    return MEDEA_OK;
}

/* Microseconds if it names none; 0 if the unit is unknown. */
static int64_t unit_of(medea_field end_time)
{
    if (!memchr(end_time.text, '_', end_time.length) || medea_field_ends(end_time, "_us"))
        return 1000;
    return medea_field_ends(end_time, "_ns") ? 1 : medea_field_ends(end_time, "_ms") ? 1000000 : 0;
}

medea_status medea_paraver_header(paraver_trace *trace, const char *line, medea_error *err)
{
    const char *cursor = strchr(line, ')');
    if (strncasecmp(line, "#Paraver", strlen("#Paraver")) != 0 || !cursor)
        return medea_fail(err, MEDEA_ERR_DATA, "a Paraver trace begins with '#Paraver (DATE)'");
    cursor++;
    take(&cursor, ':');
    const medea_field end_time = {cursor, strcspn(cursor, ":")};
    cursor += end_time.length;
    if (!(trace->unit_ns = unit_of(medea_field_trim(end_time))))
        return malformed(err, "unit of time");
    uint32_t application_count;
    const bool has_nodes = take(&cursor, ':');
    cursor += strcspn(cursor, ":");
    if (!has_nodes || !take(&cursor, ':') || !take_count(&cursor, &application_count) ||
        application_count == 0)
        return malformed(err, "number of applications");
    medea_status status = MEDEA_OK;
    for (uint32_t i = 0; i < application_count && status == MEDEA_OK; i++)
        status = add_application(trace, &cursor, err);
    return status;
}

void medea_paraver_add_locations(paraver_trace *trace)
{
    medea_run *run = trace->run;
    medea_names taken = {0};
    medea_text name = {0};
    medea_map devices = {0};
    for (uint32_t i = 0; i < trace->thread_count; i++) {
        const paraver_thread *thread = &trace->threads[i];
        const paraver_process *process = &trace->processes[thread->process];
        const uint32_t number = i - process->first_thread;
        medea_text_clear(&name);
        medea_text_format(&name, "rank %u", thread->process);
        if (thread->label && !medea_starts_with(thread->label, "THREAD "))
            medea_text_format(&name, " %s", thread->label);
        else if (process->thread_count > 1)
            medea_text_format(&name, " thread %u", number);
        medea_stream_place stream = {0};
        if (thread->is_stream && !(thread->label && medea_gpu_stream_named(thread->label, &stream)))
            stream.number = number;
        if (thread->is_stream)
            stream.device_id = medea_gpu_device_id(run, &devices, thread->process, stream.device);
        medea_trace_add_location(
            run, &taken,
            (medea_location){
                .name = medea_text_string(&name),
                .host =
                    thread->node - 1 < trace->node_count ? trace->nodes[thread->node - 1] : NULL,
                .process = thread->process,
                .thread = number,
                .stream = stream,
                .kind = thread->is_stream ? MEDEA_LOCATION_DEVICE : MEDEA_LOCATION_THREAD,
                .state = trace->open_applications ? MEDEA_LOCATION_CUT_OFF : MEDEA_LOCATION_WHOLE});
    }
    run->pool.failed |= name.failed;
    medea_text_release(&name);
    medea_map_release(&devices);
    medea_names_release(&taken);
    if (!run->pool.failed)
        medea_trace_set_size(run);
}
