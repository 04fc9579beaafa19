#include "store/trace.h"
#include "base/progress.h"
#include "store/cells.h"
#include <stdlib.h>
#include <string.h>

enum { CELLS_PER_SAVE = 65536 };

static const medea_metric event_metrics[MEDEA_USAGE_COUNTERS] = {
    [MEDEA_USAGE_MESSAGES_SENT] = {"messages_sent", "", MEDEA_METRIC_TOTAL},
    [MEDEA_USAGE_MESSAGES_RECEIVED] = {"messages_received", "", MEDEA_METRIC_TOTAL},
    [MEDEA_USAGE_BYTES_SENT] = {"bytes_sent", "bytes", MEDEA_METRIC_TOTAL},
    [MEDEA_USAGE_BYTES_RECEIVED] = {"bytes_received", "bytes", MEDEA_METRIC_TOTAL},
    [MEDEA_USAGE_IO_WRITTEN] = {"io_bytes_written", "bytes", MEDEA_METRIC_TOTAL},
    [MEDEA_USAGE_IO_READ] = {"io_bytes_read", "bytes", MEDEA_METRIC_TOTAL},
};

medea_trace *medea_trace_create(medea_store *store, medea_run *run)
{
    medea_trace *trace = calloc(1, sizeof *trace);
    if (trace) {
        trace->commons.store = store;
        trace->commons.run = run;
        pthread_mutex_init(&trace->commons.lock, NULL);
    }
    return trace;
}

void medea_trace_destroy(medea_trace *trace)
{
    if (!trace)
        return;
    for (size_t i = 0; i < trace->track_count; i++)
        medea_track_destroy(trace->tracks[i]);
    for (size_t i = 0; i < trace->commons.sketch_count; i++) {
        medea_sketch_release(&trace->commons.sketches[i].visit_ns);
        medea_sketch_release(&trace->commons.sketches[i].message_bytes);
    }
    free(trace->tracks);
    free(trace->commons.sketches);
    medea_call_tree_release(&trace->commons.paths);
    pthread_mutex_destroy(&trace->commons.lock);
    medea_pool_release(&trace->pool);
    free(trace);
}

static medea_status find_track(medea_trace *trace, uint32_t location, medea_track **out,
                               medea_error *err)
{
    if (location >= trace->commons.run->location_count)
        return medea_fail(err, MEDEA_ERR_DATA, "location %u has events but is not defined",
                          location);
    *out = NULL;
    pthread_mutex_lock(&trace->commons.lock);
    if (medea_reserve(trace->tracks, trace->track_capacity, (size_t)location + 1)) {
        while (trace->track_count <= location)
            trace->tracks[trace->track_count++] = NULL;
        if (!trace->tracks[location])
            trace->tracks[location] = medea_track_create(location);
        *out = trace->tracks[location];
    }
    pthread_mutex_unlock(&trace->commons.lock);
    return *out ? MEDEA_OK : medea_fail_memory(err);
}

medea_status medea_trace_add(medea_trace *trace, uint32_t location, const medea_event *events,
                             size_t count, medea_error *err)
{
    medea_track *track;
    const medea_status status = find_track(trace, location, &track, err);
    if (status != MEDEA_OK)
        return status;
    if (track->ended)
        return medea_fail(err, MEDEA_ERR_DATA, "%s has events after its end",
                          trace->commons.run->locations[location].name);
    return medea_track_add(track, &trace->commons, events, count, err);
}

medea_status medea_trace_end_location(medea_trace *trace, uint32_t location, medea_error *err)
{
    medea_track *track;
    const medea_status status = find_track(trace, location, &track, err);
    return status == MEDEA_OK ? medea_track_end(track, &trace->commons, err) : status;
}

medea_status medea_trace_end_tracks(medea_trace *trace, medea_trace_totals *totals,
                                    medea_error *err)
{
    size_t kept = 0;
    for (size_t i = 0; i < trace->track_count; i++)
        if (trace->tracks[i])
            trace->tracks[kept++] = trace->tracks[i];
    trace->track_count = kept;
    trace->origin_ns = INT64_MAX;
    medea_status status = MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && i < trace->track_count; i++) {
        medea_track *track = trace->tracks[i];
        status = medea_track_end(track, &trace->commons, err);
        totals->events += track->event_count;
        if (track->event_count > 0)
            trace->origin_ns = MEDEA_MIN(trace->origin_ns, track->first_ns);
    }
    return status;
}

static void report_faults(const medea_trace *trace, const medea_track *track)
{
    static const struct {
        const char *kind, *before_region, *after_region;
    } texts[MEDEA_FAULT_COUNT] = {
        [MEDEA_FAULT_STRAY_LEAVE] = {"unbalanced_visits", "a leave of ",
                                     " has no enter, and was dropped"},
        [MEDEA_FAULT_MISNESTED] = {"unbalanced_visits", "a visit of ",
                                   " outlasts its caller, and was closed with it"},
        [MEDEA_FAULT_LEFT_OPEN] = {"unbalanced_visits", "a visit of ",
                                   " is never left, and was closed at the last event"},
        [MEDEA_FAULT_BACKWARDS] = {"time_backwards", "time runs backwards",
                                   ", so an event got the time of the one before"},
    };
    medea_run *run = trace->commons.run;
    for (size_t kind = 0; kind < MEDEA_FAULT_COUNT; kind++) {
        const medea_track_fault *fault = &track->faults[kind];
        if (fault->count == 0)
            continue;
        const char *region = fault->region < run->region_count ? run->regions[fault->region].name
                             : kind == MEDEA_FAULT_BACKWARDS   ? ""
                                                               : "some region";
        medea_run_repair(run, texts[kind].kind, fault->count, "%s: %s%s%s",
                         run->locations[track->location].name, texts[kind].before_region, region,
                         texts[kind].after_region);
    }
}

static medea_status place_in_time(const medea_trace *trace, const medea_track *track,
                                  medea_trace_totals *totals, medea_error *err)
{
    medea_location *location = &trace->commons.run->locations[track->location];
    if ((uint64_t)track->last_ns - (uint64_t)trace->origin_ns > MEDEA_LONGEST_RUN_NS)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s has an event over 36 years after the run's first; some times are "
                          "wrong",
                          location->name);
    location->event_count = track->event_count;
    location->first_ns = track->first_ns - trace->origin_ns;
    location->last_ns = track->last_ns - trace->origin_ns;
    totals->length_ns = MEDEA_MAX(totals->length_ns, location->last_ns);
    return MEDEA_OK;
}

/* Call paths get their ids here, by location and then by first visit. */
static medea_status save_layout(medea_trace *trace, const medea_track *track, medea_error *err)
{
    medea_run *run = trace->commons.run;
    const medea_call_node *nodes = track->tree.nodes;
    medea_bytes bytes = {0};
    if (!medea_varint_reserve(&bytes, track->tree.node_count + 1))
        return medea_fail_memory(err);
    medea_varint_put(&bytes, (uint64_t)trace->origin_ns);
    for (size_t i = 0; i < track->tree.node_count; i++) {
        medea_callpath path = nodes[i].path;
        if (path.region == MEDEA_NONE)
            path.region = medea_run_add_region(
                run, &(medea_region){MEDEA_NOT_RECORDED, "measurement_system", .role = ""});
        if (path.parent != MEDEA_NONE)
            path.parent = trace->callpaths[nodes[path.parent].shared];
        trace->callpaths[nodes[i].shared] = medea_run_add_callpath(run, path);
        medea_varint_put(&bytes, trace->callpaths[nodes[i].shared]);
    }
    const medea_blob_key key = {run->id, "layout", track->location, 0};
    const medea_status status = run->pool.failed
                                    ? medea_fail_memory(err)
                                    : medea_blob_write(trace->commons.store, key, &bytes, 1, err);
    free(bytes.data);
    return status;
}

/* A counter that is named like one of the store's own metrics gives way to it. */
static uint32_t claim_metric(medea_trace *trace, const medea_metric *metric, const bool *seen)
{
    medea_run *run = trace->commons.run;
    const uint32_t id = medea_run_add_metric(run, metric);
    if (id == MEDEA_NONE)
        return id;
    run->metrics[id].unit = metric->unit;
    if (MEDEA_USAGE_COUNTERS + (size_t)id < trace->usage_count && seen[MEDEA_USAGE_COUNTERS + id]) {
        trace->metrics[MEDEA_USAGE_COUNTERS + id] = MEDEA_NONE;
        medea_run_repair(run, "counter_name", 1,
                         "the counter %s is left out of the profile, which has a metric of that "
                         "name",
                         metric->name);
    }
    run->metrics[id].kind = MEDEA_METRIC_TOTAL;
    return id;
}

static bool define_metrics(medea_trace *trace)
{
    trace->usage_count = MEDEA_USAGE_COUNTERS + trace->commons.run->metric_count;
    trace->metrics = medea_pool_take(&trace->pool, trace->usage_count, sizeof *trace->metrics);
    bool *seen = medea_pool_take(&trace->pool, trace->usage_count, sizeof *seen);
    if (!seen || !trace->metrics)
        return false;
    for (size_t i = 0; i < trace->track_count; i++) {
        const medea_call_tree *tree = &trace->tracks[i]->tree;
        for (size_t node = 0; node < tree->node_count; node++)
            for (size_t usage = 0; usage < tree->nodes[node].usage_count; usage++)
                seen[usage] |= tree->nodes[node].usages[usage].seen;
    }
    for (uint32_t usage = 0; usage < trace->usage_count; usage++)
        trace->metrics[usage] = usage >= MEDEA_USAGE_COUNTERS && seen[usage]
                                    ? usage - MEDEA_USAGE_COUNTERS
                                    : MEDEA_NONE;
    trace->time_metric = claim_metric(trace, &(medea_metric){.name = "time", .unit = "s"}, seen);
    trace->visits_metric = claim_metric(trace, &(medea_metric){.name = "visits", .unit = ""}, seen);
    for (size_t usage = 0; usage < MEDEA_USAGE_COUNTERS; usage++)
        if (seen[usage])
            trace->metrics[usage] = claim_metric(trace, &event_metrics[usage], seen);
    return !trace->commons.run->pool.failed;
}

/* Each pass goes from the last node to the first, so callees are done before their callers. */
static void add_time_and_visits(const medea_trace *trace, const medea_track *track,
                                medea_cells *cells)
{
    const medea_call_tree *tree = &track->tree;
    struct {
        uint64_t ns, visits;
    } *callees = calloc(tree->node_count + 1, sizeof *callees);
    cells->failed |= !callees;
    for (size_t i = tree->node_count; callees && i-- > 0;) {
        const medea_call_node *node = &tree->nodes[i];
        const uint32_t callpath = trace->callpaths[node->shared];
        const uint64_t all_visits = node->visits + callees[i].visits;
        medea_cells_add(cells,
                        (medea_profile_cell){track->location, callpath, trace->time_metric,
                                             MEDEA_NONE, (double)node->inclusive_ns / 1e9,
                                             (double)(node->inclusive_ns - callees[i].ns) / 1e9});
        const medea_run *run = trace->commons.run;
        const char *paradigm = run->regions[run->callpaths[callpath].region].paradigm;
        const bool is_counted = node->visits > 0 || strcmp(paradigm, "sampling") != 0;
        medea_cells_add(cells, (medea_profile_cell){track->location, callpath, trace->visits_metric,
                                                    MEDEA_NONE, (double)all_visits,
                                                    is_counted ? (double)node->visits : NAN});
        if (node->path.parent != MEDEA_NONE) {
            callees[node->path.parent].ns += node->inclusive_ns;
            callees[node->path.parent].visits += all_visits;
        }
    }
    free(callees);
}

static void add_usage(const medea_trace *trace, const medea_track *track, size_t usage,
                      medea_cells *cells)
{
    const medea_call_tree *tree = &track->tree;
    const uint32_t metric = trace->metrics[usage];
    const medea_metric_kind kind = trace->commons.run->metrics[metric].kind;
    const double absent = kind == MEDEA_METRIC_LEVEL || kind == MEDEA_METRIC_MINIMUM ? NAN : 0;
    medea_usage *inclusive = calloc(tree->node_count + 1, sizeof *inclusive);
    cells->failed |= !inclusive;
    for (size_t i = tree->node_count; inclusive && i-- > 0;) {
        const medea_call_node *node = &tree->nodes[i];
        const bool has_own = usage < node->usage_count && node->usages[usage].seen;
        if (has_own)
            medea_usage_add(&inclusive[i], kind, node->usages[usage].value);
        if (!inclusive[i].seen)
            continue;
        medea_cells_add(cells, (medea_profile_cell){track->location, trace->callpaths[node->shared],
                                                    metric, MEDEA_NONE, inclusive[i].value,
                                                    has_own ? node->usages[usage].value : absent});
        if (node->path.parent != MEDEA_NONE)
            medea_usage_add(&inclusive[node->path.parent], kind, inclusive[i].value);
    }
    free(inclusive);
}

static medea_status save_tracks(medea_trace *trace, medea_trace_totals *totals, medea_error *err)
{
    medea_cells cells = {0};
    medea_status status = MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && i < trace->track_count; i++) {
        medea_track *track = trace->tracks[i];
        report_faults(trace, track);
        if (track->event_count > 0)
            status = place_in_time(trace, track, totals, err);
        if (status == MEDEA_OK && track->event_count > 0)
            status = save_layout(trace, track, err);
        if (status != MEDEA_OK)
            break;
        add_time_and_visits(trace, track, &cells);
        for (size_t usage = 0; usage < trace->usage_count; usage++)
            if (trace->metrics[usage] != MEDEA_NONE)
                add_usage(trace, track, usage, &cells);
        medea_call_tree_release(&track->tree);
        if (cells.count >= CELLS_PER_SAVE || i + 1 == trace->track_count)
            status = medea_cells_save(&cells, trace->commons.store, trace->commons.run,
                                      &totals->cells, err);
        if (status == MEDEA_OK)
            status =
                medea_progress("storing the profile", (double)i / (double)trace->track_count, err);
    }
    medea_cells_release(&cells);
    return status;
}

static medea_status save_sketches(medea_trace *trace, medea_error *err)
{
    medea_track_commons *commons = &trace->commons;
    medea_sketches sketches;
    if (!medea_sketches_create(&sketches, commons->run->callpath_count))
        return medea_fail_memory(err);
    for (size_t i = 0; i < commons->sketch_count; i++) {
        sketches.visit_ns[trace->callpaths[i]] = commons->sketches[i].visit_ns;
        sketches.message_bytes[trace->callpaths[i]] = commons->sketches[i].message_bytes;
    }
    commons->sketch_count = 0; /* they have moved */
    const medea_status status = medea_sketches_save(commons->store, commons->run, &sketches, err);
    medea_sketches_release(&sketches);
    return status;
}

/* Stored times count from the first event. The monitor's own count from the start that it names, or
 * from 1970 if they are that large. */
static void note_start(const medea_trace *trace)
{
    const double year_2001 = 1e9;
    medea_run *run = trace->commons.run;
    const double first = (double)trace->origin_ns / 1e9;
    const double start =
        first > year_2001 ? first : first + medea_facts_number(&run->metadata, "start_time");
    if (!isnan(start))
        medea_run_set(run, &run->metadata, "start_time",
                      medea_pool_format(&run->pool, "%.3f", start));
}

medea_status medea_trace_finish(medea_trace *trace, medea_trace_totals *out, medea_error *err)
{
    *out = (medea_trace_totals){0};
    medea_status status = medea_trace_end_tracks(trace, out, err);
    if (status != MEDEA_OK)
        return status;
    if (out->events == 0) {
        for (size_t i = 0; i < trace->track_count; i++)
            report_faults(trace, trace->tracks[i]);
        return MEDEA_OK;
    }
    trace->callpaths =
        medea_pool_take(&trace->pool, trace->commons.sketch_count, sizeof *trace->callpaths);
    if (!trace->callpaths || !define_metrics(trace))
        return medea_fail_memory(err);
    note_start(trace);
    status = save_tracks(trace, out, err);
    return status == MEDEA_OK ? save_sketches(trace, err) : status;
}

medea_status medea_trace_make_readable(medea_trace *trace, medea_error *err)
{
    medea_trace_totals totals = {0};
    trace->callpaths =
        medea_pool_take(&trace->pool, trace->commons.sketch_count, sizeof *trace->callpaths);
    medea_status status = trace->callpaths ? MEDEA_OK : medea_fail_memory(err);
    for (size_t i = 0; status == MEDEA_OK && i < trace->track_count; i++) {
        if (trace->tracks[i]->event_count > 0)
            status = place_in_time(trace, trace->tracks[i], &totals, err);
        if (status == MEDEA_OK && trace->tracks[i]->event_count > 0)
            status = save_layout(trace, trace->tracks[i], err);
    }
    return status;
}
