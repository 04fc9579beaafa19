#include "store/track.h"
#include "base/progress.h"
#include <stdlib.h>

enum {
    /* All tracks may be filling a chunk at once, so with many of them the chunks are smaller. */
    ALL_CHUNKS_BYTES = 32 << 20,
    LARGEST_CHUNK_BYTES = 256 << 10,
    SMALLEST_CHUNK_BYTES = 2 << 10,
    ROOM_EVENTS = 16,        /* reserved at a time; a chunk ends at a multiple of it */
    PENDING_VALUES = 1024,   /* for the sketches, which are updated under the lock */
    DEEPEST_MISNESTING = 256 /* how far up a leave looks for its enter */
};

typedef struct {
    uint32_t path;
    bool is_message;
    uint64_t value, count;
} pending_value;

/* One call's work on a track. Errors stick, and later steps then do nothing harmful. */
typedef struct {
    medea_track *track;
    medea_track_commons *commons;
    medea_status status;
    medea_error *err;
    size_t pending_count;
    pending_value *pending;
} feed;

medea_track *medea_track_create(uint32_t location)
{
    medea_track *track = malloc(sizeof *track);
    if (track)
        *track = (medea_track){.location = location, .open = MEDEA_NONE, .just_left = MEDEA_NONE};
    return track;
}

void medea_track_destroy(medea_track *track)
{
    if (!track)
        return;
    medea_call_tree_release(&track->tree);
    medea_map_release(&track->owed);
    medea_chunk_release(&track->chunk);
    free(track);
}

static void flush_pending(feed *self)
{
    if (self->pending_count == 0)
        return;
    pthread_mutex_lock(&self->commons->lock);
    for (size_t i = 0; i < self->pending_count; i++) {
        const pending_value *item = &self->pending[i];
        medea_path_sketches *both = &self->commons->sketches[item->path];
        if (!medea_sketch_add(item->is_message ? &both->message_bytes : &both->visit_ns,
                              item->value, item->count))
            self->track->tree.failed = true;
    }
    pthread_mutex_unlock(&self->commons->lock);
    self->pending_count = 0;
}

static inline void add_pending(feed *self, pending_value item)
{
    self->pending[self->pending_count++] = item;
    if (self->pending_count == PENDING_VALUES)
        flush_pending(self);
}

static void write_chunk(feed *self)
{
    medea_track *track = self->track;
    const medea_blob_key key = {self->commons->run->id, "events", track->location,
                                track->chunk_count++};
    self->status = medea_chunk_write(&track->chunk, self->commons->store, key, self->err);
    if (self->status == MEDEA_OK && medea_interrupted())
        self->status = medea_fail(self->err, MEDEA_ERR_INTERRUPTED, "interrupted");
}

static bool make_room(feed *self)
{
    const size_t share = ALL_CHUNKS_BYTES / self->commons->run->location_count;
    if (medea_chunk_size(&self->track->chunk) >=
        MEDEA_MAX(MEDEA_MIN(share, LARGEST_CHUNK_BYTES), SMALLEST_CHUNK_BYTES))
        write_chunk(self);
    if (self->status == MEDEA_OK && !medea_chunk_reserve(&self->track->chunk, ROOM_EVENTS))
        self->status = medea_fail_memory(self->err);
    return self->status == MEDEA_OK;
}

/* Counts one more stored event; false if it cannot be stored. */
static inline bool admit(feed *self)
{
    return self->track->event_count++ % ROOM_EVENTS != 0 || make_room(self);
}

static void note_fault(medea_track *track, medea_fault_kind kind, uint32_t region)
{
    medea_track_fault *fault = &track->faults[kind];
    if (fault->count++ == 0)
        fault->region = region;
}

static void refuse(feed *self, const medea_event *event)
{
    self->status = medea_fail(self->err, MEDEA_ERR_DATA,
                              "%s: event %llu (of kind %u) refers to something that is not defined",
                              self->commons->run->locations[self->track->location].name,
                              (unsigned long long)self->track->event_count + 1, event->kind);
}

uint32_t medea_track_share_path(medea_track_commons *commons, medea_callpath path)
{
    pthread_mutex_lock(&commons->lock);
    uint32_t shared = MEDEA_NONE;
    if (medea_reserve(commons->sketches, commons->sketch_capacity, commons->sketch_count + 1))
        shared = medea_call_tree_find(&commons->paths, path);
    if (shared == commons->sketch_count)
        commons->sketches[commons->sketch_count++] = (medea_path_sketches){0};
    pthread_mutex_unlock(&commons->lock);
    return shared;
}

/* Below the open node. */
static uint32_t find_node(feed *self, uint32_t region, uint32_t site)
{
    medea_track *track = self->track;
    medea_callpath path = {track->open, region, site};
    uint32_t at = medea_call_tree_find(&track->tree, path);
    medea_call_node *nodes = track->tree.nodes;
    if (at != MEDEA_NONE && nodes[at].shared == MEDEA_NONE) {
        path.parent = track->open == MEDEA_NONE ? MEDEA_NONE : nodes[track->open].shared;
        nodes[at].shared = medea_track_share_path(self->commons, path);
    }
    if (at == MEDEA_NONE || nodes[at].shared == MEDEA_NONE) {
        self->status = medea_fail_memory(self->err);
        return MEDEA_NONE;
    }
    return at;
}

/* Time in which nothing was recorded is not the open region's own. It goes to a node without a
 * region, which gets one when the trace is finished. */
static void pass_pause(feed *self, int64_t until_ns)
{
    medea_track *track = self->track;
    const uint32_t at = find_node(self, MEDEA_NONE, 0);
    if (at != MEDEA_NONE)
        track->tree.nodes[at].inclusive_ns += (uint64_t)until_ns - (uint64_t)track->last_ns;
}

static uint32_t look_up(feed *self, const medea_event *event)
{
    medea_track *track = self->track;
    const medea_run *run = self->commons->run;
    if (event->region >= run->region_count || event->site >= run->site_count) {
        refuse(self, event);
        return MEDEA_NONE;
    }
    const uint32_t at = find_node(self, event->region, event->site);
    medea_call_node *nodes = track->tree.nodes;
    if (at == MEDEA_NONE)
        return at;
    if (track->just_left != MEDEA_NONE)
        nodes[track->just_left].next_sibling = at;
    else if (track->open != MEDEA_NONE)
        nodes[track->open].first_child = at;
    return at;
}

/* Programs repeat themselves, so what followed the last time mostly spares the look-up. */
static inline void enter(feed *self, const medea_event *event)
{
    medea_track *track = self->track;
    const medea_call_node *nodes = track->tree.nodes;
    uint32_t at = track->just_left != MEDEA_NONE ? nodes[track->just_left].next_sibling
                  : track->open != MEDEA_NONE    ? nodes[track->open].first_child
                                                 : MEDEA_NONE;
    if (at == MEDEA_NONE || nodes[at].path.region != event->region ||
        nodes[at].path.site != event->site)
        at = look_up(self, event);
    if (at == MEDEA_NONE || !admit(self))
        return;
    track->tree.nodes[at].entered_ns = track->last_ns;
    track->open = at;
    track->just_left = MEDEA_NONE;
    medea_chunk_put_enter(&track->chunk, track->last_ns, at);
    if (track->tree.has_levels)
        medea_call_tree_carry_levels(&track->tree, self->commons->run, at, track->last_ns);
}

static inline void close_visit(feed *self, int64_t extra_visits)
{
    medea_track *track = self->track;
    if (!admit(self))
        return;
    medea_call_node *node = &track->tree.nodes[track->open];
    const uint64_t duration_ns = (uint64_t)track->last_ns - (uint64_t)node->entered_ns;
    const uint64_t visits = extra_visits < 0 ? 0 : (uint64_t)extra_visits + 1;
    node->inclusive_ns += duration_ns;
    node->visits += visits;
    track->just_left = track->open;
    track->open = node->path.parent;
    medea_chunk_put_leave(&track->chunk, track->last_ns, extra_visits);
    if (visits > 0)
        add_pending(self,
                    (pending_value){node->shared, false,
                                    visits == 1 ? duration_ns : duration_ns / visits, visits});
}

static uint32_t find_open(const medea_track *track, uint32_t region)
{
    uint32_t at = track->open;
    for (int depth = 0; at != MEDEA_NONE && depth < DEEPEST_MISNESTING; depth++) {
        if (track->tree.nodes[at].path.region == region)
            return at;
        at = track->tree.nodes[at].path.parent;
    }
    return MEDEA_NONE;
}

/* A leave of an outer visit closes the inner ones too, whose own leaves are then dropped without
 * being counted again. Any other leave that fits nothing is dropped. */
static void leave_out_of_turn(feed *self, const medea_event *event)
{
    medea_track *track = self->track;
    const uint32_t outer = find_open(track, event->region);
    if (outer == MEDEA_NONE) {
        uint64_t *owed = medea_map_find(&track->owed, event->region);
        if (owed && *owed > 0)
            --*owed;
        else
            note_fault(track, MEDEA_FAULT_STRAY_LEAVE, event->region);
        return;
    }
    while (self->status == MEDEA_OK && track->open != outer) {
        const uint32_t region = track->tree.nodes[track->open].path.region;
        uint64_t *owed = medea_map_insert(&track->owed, region, 0);
        if (owed)
            ++*owed;
        track->tree.failed |= !owed;
        note_fault(track, MEDEA_FAULT_MISNESTED, region);
        close_visit(self, 0);
    }
    if (self->status == MEDEA_OK)
        close_visit(self, event->extra_visits);
}

static inline void leave(feed *self, const medea_event *event)
{
    const medea_track *track = self->track;
    if (track->open != MEDEA_NONE && (event->region == track->tree.nodes[track->open].path.region ||
                                      event->region == MEDEA_NONE))
        close_visit(self, event->extra_visits);
    else
        leave_out_of_turn(self, event);
}

static void add_other(feed *self, const medea_event *event)
{
    medea_track *track = self->track;
    if (!medea_event_is_defined(event, self->commons->run))
        refuse(self, event);
    if (self->status != MEDEA_OK || !admit(self))
        return;
    medea_chunk_put_other(&track->chunk, track->last_ns, event);
    if (event->kind == MEDEA_EVENT_PAUSE || event->kind == MEDEA_EVENT_RESUME)
        track->is_paused = event->kind == MEDEA_EVENT_PAUSE;
    medea_call_tree_count(&track->tree, self->commons->run, track->open, track->last_ns, event);
    if (event->kind == MEDEA_EVENT_SEND && track->open != MEDEA_NONE &&
        event->bytes != MEDEA_UNKNOWN_BYTES)
        add_pending(self,
                    (pending_value){track->tree.nodes[track->open].shared, true, event->bytes, 1});
}

static medea_status finish(feed *self)
{
    flush_pending(self);
    if (self->status == MEDEA_OK && self->track->tree.failed)
        return medea_fail_memory(self->err);
    return self->status;
}

medea_status medea_track_add(medea_track *track, medea_track_commons *commons,
                             const medea_event *events, size_t count, medea_error *err)
{
    pending_value pending[PENDING_VALUES];
    feed self = {.track = track, .commons = commons, .err = err, .pending = pending};
    for (size_t i = 0; i < count && self.status == MEDEA_OK; i++) {
        const medea_event *event = &events[i];
        if (track->event_count == 0)
            track->first_ns = track->last_ns = event->time_ns;
        if (track->is_paused && event->time_ns > track->last_ns)
            pass_pause(&self, event->time_ns);
        if (event->time_ns < track->last_ns)
            note_fault(track, MEDEA_FAULT_BACKWARDS, MEDEA_NONE);
        else
            track->last_ns = event->time_ns;
        if (event->kind == MEDEA_EVENT_ENTER)
            enter(&self, event);
        else if (event->kind == MEDEA_EVENT_LEAVE)
            leave(&self, event);
        else
            add_other(&self, event);
    }
    return finish(&self);
}

medea_status medea_track_end(medea_track *track, medea_track_commons *commons, medea_error *err)
{
    if (track->ended)
        return MEDEA_OK;
    track->ended = true;
    pending_value pending[PENDING_VALUES];
    feed self = {.track = track, .commons = commons, .err = err, .pending = pending};
    while (self.status == MEDEA_OK && track->open != MEDEA_NONE) {
        note_fault(track, MEDEA_FAULT_LEFT_OPEN, track->tree.nodes[track->open].path.region);
        close_visit(&self, 0);
    }
    track->last_ns = (int64_t)track->chunk.last.time_ns; /* a dropped leave does not count */
    if (self.status == MEDEA_OK && track->event_count > 0)
        write_chunk(&self);
    medea_chunk_release(&track->chunk);
    medea_call_tree_shrink(&track->tree);
    return finish(&self);
}
