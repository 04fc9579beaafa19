#include "trace/walk/copy.h"
#include "store/runs.h"

enum { BATCH_EVENTS = 1024 };

static void copy_definitions(const medea_run *from, const medea_copy_options *options,
                             medea_run *to)
{
    to->name = medea_pool_text(&to->pool, options->name);
    to->format = medea_pool_text(&to->pool, from->format);
    for (size_t i = 0; i < from->location_count; i++) {
        medea_location location = from->locations[i];
        location.event_count = 0;
        location.first_ns = location.last_ns = 0;
        medea_run_add_location(to, &location);
    }
    for (size_t i = 0; i < from->region_count; i++)
        medea_run_add_region(to, &from->regions[i]);
    for (size_t i = 1; i < from->site_count; i++)
        medea_run_add_site(to, &from->sites[i]);
    for (size_t i = 0; i < from->callpath_count; i++)
        medea_run_add_callpath(to, from->callpaths[i]);
    for (size_t i = 0; i < from->communicator_count; i++)
        medea_run_add_communicator(to, &from->communicators[i]);
    for (size_t i = 0; i < from->metric_count; i++)
        medea_run_add_metric(to, &from->metrics[i]);
    for (size_t i = 0; i < from->parameters.count; i++)
        medea_run_set(to, &to->parameters, from->parameters.items[i].name,
                      from->parameters.items[i].value);
    for (size_t i = 0; i < options->metadata_count; i++)
        medea_run_set(to, &to->metadata, options->metadata[i].name, options->metadata[i].value);
}

static medea_status copy_events(medea_walk *walk, const medea_copy_options *options,
                                medea_sink *sink, medea_error *err)
{
    medea_event batch[BATCH_EVENTS];
    medea_status status = MEDEA_OK;
    size_t count = 0;
    for (const medea_event *event; status == MEDEA_OK && (event = medea_walk_next(walk));) {
        batch[count] = *event;
        if (options->retime)
            batch[count].time_ns = options->retime(options->context, walk, event);
        count = (count + 1) % BATCH_EVENTS;
        if (count == 0)
            status = sink->events(sink, walk->location, batch, BATCH_EVENTS, err);
    }
    if (status == MEDEA_OK && count > 0)
        status = sink->events(sink, walk->location, batch, count, err);
    return status == MEDEA_OK ? sink->end_location(sink, walk->location, err) : status;
}

medea_status medea_trace_copy(medea_store *source, const medea_run *run, medea_store *target,
                              const medea_copy_options *options, medea_error *err)
{
    medea_sink *sink = NULL;
    medea_run *copy = NULL;
    medea_status status = medea_store_begin(target, err);
    if (status != MEDEA_OK)
        return status;
    status = medea_store_sink_open(target, &sink, err);
    if (status == MEDEA_OK)
        status = sink->begin_run(sink, options->name, &copy, err);
    if (status == MEDEA_OK) {
        copy_definitions(run, options, copy);
        status = copy->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
    }
    for (uint32_t i = 0; status == MEDEA_OK && i < run->location_count; i++) {
        medea_walk walk;
        medea_walk_open(&walk, source, run, i);
        const medea_status copied = copy_events(&walk, options, sink, err);
        status = medea_walk_close(&walk, err);
        status = status == MEDEA_OK ? copied : status;
    }
    if (status == MEDEA_OK)
        status = sink->end_run(sink, err);
    medea_store_sink_close(sink);
    return medea_store_end(target, status, err);
}
