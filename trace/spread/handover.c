/* Sites and shared paths are numbered by each rank as it meets them, and get new numbers here.
 * Ranks keep ascending locations, so the sites end up in the order that one process gives them. */
#include "trace/spread/handover.h"
#include "base/ranks.h"
#include "trace/spread/shipping.h"
#include <stdlib.h>

static void put_sketch(const medea_sketch *sketch, medea_parcel *parcel)
{
    MEDEA_PUT(parcel, *sketch);
    medea_parcel_put(parcel, sketch->counts, sketch->length * sizeof *sketch->counts);
}

static void put_track(const medea_track *track, medea_parcel *parcel)
{
    MEDEA_PUT(parcel, *track);
    for (size_t i = 0; i < track->tree.node_count; i++) {
        const medea_call_node *node = &track->tree.nodes[i];
        MEDEA_PUT(parcel, *node);
        medea_parcel_put(parcel, node->usages, node->usage_count * sizeof *node->usages);
    }
}

static void put_tracks(const medea_track_commons *commons, medea_track *const *tracks, size_t count,
                       medea_parcel *parcel)
{
    const medea_run *run = commons->run;
    medea_parcel_put_number(parcel, run->site_count);
    for (size_t i = 0; i < run->site_count; i++) {
        medea_parcel_put_text(parcel, run->sites[i].function);
        medea_parcel_put_text(parcel, run->sites[i].file);
        MEDEA_PUT(parcel, run->sites[i].line);
    }
    medea_parcel_put_number(parcel, commons->sketch_count);
    for (size_t i = 0; i < commons->sketch_count; i++) {
        MEDEA_PUT(parcel, commons->paths.nodes[i].path);
        put_sketch(&commons->sketches[i].visit_ns, parcel);
        put_sketch(&commons->sketches[i].message_bytes, parcel);
    }
    for (size_t i = 0; i < count; i++)
        put_track(tracks[i], parcel);
}

typedef struct {
    medea_parcel *parcel;
    medea_track_commons *commons;
    uint32_t *sites, *paths; /* by the sender's numbers */
    medea_pool pool;
} receipt;

static bool take_sites(receipt *self)
{
    const size_t count = medea_parcel_take_number(self->parcel);
    self->sites = medea_pool_take(&self->pool, count, sizeof *self->sites);
    for (size_t i = 0; self->sites && i < count; i++) {
        medea_site site = {.function = medea_parcel_take_text(self->parcel)};
        site.file = medea_parcel_take_text(self->parcel);
        MEDEA_TAKE(self->parcel, site.line);
        self->sites[i] = medea_run_add_site(self->commons->run, &site);
    }
    return self->sites && !self->commons->run->pool.failed;
}

static bool take_sketch(medea_parcel *parcel, medea_sketch *into)
{
    medea_sketch sketch;
    MEDEA_TAKE(parcel, sketch);
    sketch.counts = medea_parcel_take_array(parcel, sketch.length, sizeof *sketch.counts);
    const bool ok = sketch.counts && medea_sketch_merge(into, &sketch);
    free(sketch.counts);
    return ok;
}

static bool take_paths(receipt *self)
{
    const size_t count = medea_parcel_take_number(self->parcel);
    self->paths = medea_pool_take(&self->pool, count, sizeof *self->paths);
    for (size_t i = 0; self->paths && i < count; i++) {
        medea_callpath path;
        MEDEA_TAKE(self->parcel, path);
        path.parent = path.parent == MEDEA_NONE ? MEDEA_NONE : self->paths[path.parent];
        path.site = self->sites[path.site];
        const uint32_t shared = self->paths[i] = medea_track_share_path(self->commons, path);
        if (shared == MEDEA_NONE ||
            !take_sketch(self->parcel, &self->commons->sketches[shared].visit_ns) ||
            !take_sketch(self->parcel, &self->commons->sketches[shared].message_bytes))
            return false;
    }
    return self->paths != NULL;
}

static bool take_track(const receipt *self, medea_track *track)
{
    MEDEA_TAKE(self->parcel, *track);
    const size_t count = track->tree.node_count;
    track->owed = (medea_map){0};
    track->tree = (medea_call_tree){.nodes = calloc(count + 1, sizeof(medea_call_node))};
    for (size_t i = 0; track->tree.nodes && i < count; i++) {
        medea_call_node *node = &track->tree.nodes[track->tree.node_count++];
        MEDEA_TAKE(self->parcel, *node);
        node->path.site = self->sites[node->path.site];
        node->shared = self->paths[node->shared];
        node->usages = node->usage_count ? medea_parcel_take_array(self->parcel, node->usage_count,
                                                                   sizeof *node->usages)
                                         : NULL;
        if (node->usage_count && !node->usages)
            return false;
    }
    return track->tree.nodes != NULL;
}

static medea_status take_tracks(medea_parcel *parcel, medea_track_commons *commons,
                                medea_track ***tracks, size_t *count, size_t *capacity,
                                medea_error *err)
{
    receipt self = {.parcel = parcel, .commons = commons};
    bool ok = take_sites(&self) && take_paths(&self);
    while (ok && medea_parcel_has_more(parcel)) {
        medea_track *track =
            *count < *capacity || medea_grow(tracks, capacity, *count + 1, sizeof(medea_track *))
                ? medea_track_create(0)
                : NULL;
        if (track)
            (*tracks)[(*count)++] = track;
        ok = track && take_track(&self, track);
    }
    medea_pool_release(&self.pool);
    return ok ? MEDEA_OK : medea_fail_memory(err);
}

medea_status medea_trace_unite(medea_trace *trace, bool *has_events, medea_error *err)
{
    medea_status status = medea_trace_end_tracks(trace, &(medea_trace_totals){0}, err);
    status = medea_ranks_combine(status, &trace->origin_ns, sizeof trace->origin_ns,
                                 medea_merge_least, err);
    *has_events = trace->origin_ns != INT64_MAX;
    if (status == MEDEA_OK && medea_rank() > 0)
        put_tracks(&trace->commons, trace->tracks, trace->track_count, medea_ranks_to(0));
    status = medea_ranks_exchange(status, err);
    for (uint32_t rank = 1; status == MEDEA_OK && medea_rank() == 0 && rank < medea_rank_count();
         rank++)
        status = take_tracks(medea_ranks_from(rank), &trace->commons, &trace->tracks,
                             &trace->track_count, &trace->track_capacity, err);
    if (status == MEDEA_OK)
        status = medea_ship_chunks_in(trace->commons.store, trace->commons.run, err);
    return status == MEDEA_OK && medea_rank() > 0 ? medea_trace_make_readable(trace, err) : status;
}
