/* Reads the locations side by side. Each thread has a reader of its own and one location open at a
 * time, and takes the locations in order. Under medea-mpi, each rank reads a stretch of them. */
#include "base/progress.h"
#include "base/ranks.h"
#include "ingest/otf2/files.h"
#include "ingest/otf2/stream.h"
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LOCATIONS_PER_READER = 256, /* a reader searches all that it has seen for each new one */
    RECORDS_PER_STEP = 1 << 16,
    MOST_THREADS = 16 /* each holds a file and some chunks */
};

typedef struct otf2_shared {
    const otf2_archive *archive;
    medea_sink *sink;
    OTF2_EvtReaderCallbacks *callbacks;
    otf2_outcome *outcomes;
    atomic_size_t next_location;
    size_t end_location;
    atomic_bool failed;
    atomic_uint_least64_t records_read;
    double records_declared;

    pthread_rwlock_t definitions; /* read by the sink, written to add a site */
    pthread_mutex_t mutex;        /* guards all that follows */
    pthread_cond_t changed;
    medea_map sites;
    bool *finished;
    size_t first_unfinished;
    medea_status status;
    medea_error *err;
} otf2_shared;

void medea_otf2_flush(otf2_stream *stream)
{
    otf2_shared *shared = stream->shared;
    if (stream->status == MEDEA_OK && stream->count > 0) {
        pthread_rwlock_rdlock(&shared->definitions);
        stream->status =
            stream->divider
                ? medea_divider_add(stream->divider, stream->events, stream->count, &stream->error)
                : shared->sink->events(shared->sink, stream->location, stream->events,
                                       stream->count, &stream->error);
        pthread_rwlock_unlock(&shared->definitions);
    }
    stream->count = stream->coming_count = 0;
}

static uint32_t add_site(otf2_shared *shared, uint32_t source_line, uint32_t caller)
{
    const otf2_archive *archive = shared->archive;
    const otf2_definition *source = medea_otf2_find(archive, OTF2_DEFINES_SOURCE_LINE, source_line);
    const char *function = medea_otf2_string(archive, caller);
    const char *file = source ? medea_otf2_string(archive, source->source.file) : "";
    const medea_site site = {*function ? function : NULL, *file ? file : NULL,
                             source ? source->source.line : 0};
    pthread_rwlock_wrlock(&shared->definitions);
    const uint32_t index = medea_run_add_site(archive->run, &site);
    pthread_rwlock_unlock(&shared->definitions);
    return index;
}

/* Sites show only in the events. So that their numbers do not depend on the threads, only the first
 * unfinished location adds any; the others wait for it to add theirs, or for their turn. */
static uint32_t shared_site(otf2_stream *stream, uint32_t source_line, uint32_t caller)
{
    otf2_shared *shared = stream->shared;
    const uint64_t key = medea_pair_key(source_line, caller);
    pthread_mutex_lock(&shared->mutex);
    while (!medea_map_find(&shared->sites, key) && shared->first_unfinished != stream->location)
        pthread_cond_wait(&shared->changed, &shared->mutex);
    uint64_t *site = medea_map_insert(&shared->sites, key, MEDEA_NONE);
    if (site && *site == MEDEA_NONE) {
        *site = add_site(shared, source_line, caller);
        pthread_cond_broadcast(&shared->changed);
    }
    const uint32_t index = site ? (uint32_t)*site : MEDEA_NONE;
    pthread_mutex_unlock(&shared->mutex);
    return index;
}

uint32_t medea_otf2_site(otf2_stream *stream, uint32_t source_line, uint32_t caller)
{
    const uint64_t key = medea_pair_key(source_line, caller);
    const uint64_t *known = medea_map_find(&stream->sites, key);
    if (known)
        return (uint32_t)*known;
    const uint32_t site = shared_site(stream, source_line, caller);
    if (site != MEDEA_NONE && medea_map_insert(&stream->sites, key, site))
        return site;
    medea_otf2_no_memory(stream);
    return 0;
}

static const otf2_definition *defined_location(const otf2_archive *archive, size_t location)
{
    return &archive->defined[OTF2_DEFINES_LOCATION].items[archive->locations[location]];
}

/* They hold the tables through which the library maps ids and times. */
static bool read_local_definitions(OTF2_Reader *reader, uint64_t id, otf2_file file)
{
    if (file.state != MEDEA_LOCATION_WHOLE)
        return file.state == MEDEA_LOCATION_MISSING;
    OTF2_DefReader *records = OTF2_Reader_GetDefReader(reader, id);
    if (!records)
        return false;
    uint64_t count = 0;
    const OTF2_ErrorCode code =
        OTF2_Reader_ReadLocalDefinitions(reader, records, file.record_limit, &count);
    OTF2_Reader_CloseDefReader(reader, records);
    return code == OTF2_SUCCESS && count < file.record_limit;
}

/* Returns whether the records ended as they should. */
static bool read_records(otf2_stream *stream, OTF2_EvtReader *records, uint64_t limit)
{
    otf2_shared *shared = stream->shared;
    OTF2_EvtReader_SetCallbacks(records, shared->callbacks, stream);
    while (stream->outcome.record_count < limit && stream->status == MEDEA_OK && !shared->failed) {
        const uint64_t wanted = MEDEA_MIN(limit - stream->outcome.record_count, RECORDS_PER_STEP);
        uint64_t count = 0;
        const OTF2_ErrorCode code = OTF2_EvtReader_ReadEvents(records, wanted, &count);
        stream->outcome.record_count += count;
        const double share = (double)(atomic_fetch_add(&shared->records_read, count) + count) /
                             shared->records_declared;
        if (stream->status == MEDEA_OK)
            stream->status =
                medea_progress("reading events", share <= 1 ? share : -1, &stream->error);
        if (code != OTF2_SUCCESS || count < wanted)
            return code == OTF2_SUCCESS;
    }
    return false;
}

static medea_location_state read_files(otf2_stream *stream, OTF2_Reader *reader)
{
    const otf2_archive *archive = stream->archive;
    const otf2_definition *defined = defined_location(archive, stream->location);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%" PRIu64 ".evt", archive->stem, defined->id);
    const otf2_file events = medea_otf2_inspect_events(path, archive->chunk_size);
    if (events.failure == ENOMEM)
        stream->status = medea_fail_memory(&stream->error);
    else if (events.failure)
        stream->status = medea_fail(&stream->error, MEDEA_ERR_IO, "cannot read %s", path);
    if (events.state == MEDEA_LOCATION_MISSING && defined->location.event_count == 0)
        return MEDEA_LOCATION_WHOLE;
    if (events.record_limit == 0)
        return events.state;
    snprintf(path, sizeof path, "%s/%" PRIu64 ".def", archive->stem, defined->id);
    const otf2_file definitions = medea_otf2_inspect_definitions(path);
    stream->outcome.has_local_definitions = definitions.state != MEDEA_LOCATION_MISSING;
    OTF2_EvtReader *records = OTF2_Reader_GetEvtReader(reader, defined->id);
    if (!records)
        return MEDEA_LOCATION_MISSING;
    medea_location_state state = MEDEA_LOCATION_MISSING;
    if (read_local_definitions(reader, defined->id, definitions))
        state = read_records(stream, records, events.record_limit) ? events.state
                                                                   : MEDEA_LOCATION_CUT_OFF;
    OTF2_Reader_CloseEvtReader(reader, records);
    return state;
}

static void create_divider(otf2_stream *stream)
{
    const otf2_archive *archive = stream->archive;
    stream->divider = medea_divider_create(
        (medea_divider_setting){archive->run, archive->contexts, archive->sample_period_ns,
                                stream->location, stream->shared->sink});
    if (!stream->divider)
        stream->status = medea_fail_memory(&stream->error);
}

static void end_location(otf2_stream *stream)
{
    otf2_shared *shared = stream->shared;
    pthread_rwlock_rdlock(&shared->definitions);
    if (stream->divider)
        stream->status =
            medea_divider_end(stream->divider, &stream->outcome.resolution, &stream->error);
    else if (shared->sink->end_location)
        stream->status = shared->sink->end_location(shared->sink, stream->location, &stream->error);
    pthread_rwlock_unlock(&shared->definitions);
}

static void read_location(otf2_stream *stream, OTF2_Reader *reader)
{
    otf2_shared *shared = stream->shared;
    stream->process = stream->archive->run->locations[stream->location].process;
    stream->outcome = (otf2_outcome){0};
    if (stream->archive->defined[OTF2_DEFINES_CONTEXT].count > 0)
        create_divider(stream);
    stream->outcome.state = read_files(stream, reader);
    medea_otf2_end_counters(stream);
    medea_otf2_end_visits(stream);
    medea_otf2_flush(stream);
    if (stream->status == MEDEA_OK)
        end_location(stream);
    medea_divider_destroy(stream->divider);
    stream->divider = NULL;
    medea_map_release(&stream->io_modes);
    medea_map_release(&stream->sides);
    medea_map_release(&stream->listed);
    shared->outcomes[stream->location] = stream->outcome;
}

static void finish_location(const otf2_stream *stream)
{
    otf2_shared *shared = stream->shared;
    pthread_mutex_lock(&shared->mutex);
    shared->finished[stream->location] = true;
    while (shared->finished[shared->first_unfinished]) /* one more entry than locations */
        shared->first_unfinished++;
    if (stream->status != MEDEA_OK && shared->status == MEDEA_OK) {
        shared->status = medea_fail(shared->err, stream->status, "%s", stream->error.message);
        shared->failed = true;
    }
    pthread_cond_broadcast(&shared->changed);
    pthread_mutex_unlock(&shared->mutex);
}

static OTF2_Reader *open_for_events(otf2_stream *stream)
{
    OTF2_Reader *reader = medea_otf2_open(stream->archive->anchor);
    if (reader && OTF2_Reader_OpenDefFiles(reader) == OTF2_SUCCESS &&
        OTF2_Reader_OpenEvtFiles(reader) == OTF2_SUCCESS)
        return reader;
    OTF2_Reader_Close(reader);
    stream->status = medea_fail(&stream->error, MEDEA_ERR_IO, "%s: cannot open the event files",
                                stream->archive->anchor);
    return NULL;
}

static void work(otf2_shared *shared)
{
    __extension__ typedef unsigned __int128 wide;
    const uint64_t rate = shared->archive->ticks_per_second;
    otf2_stream stream = {.archive = shared->archive,
                          .shared = shared,
                          .whole_ns = 1000000000 / rate,
                          .fraction_ns = (uint64_t)(((wide)(1000000000 % rate) << 64) / rate)};
    OTF2_Reader *reader = NULL;
    for (size_t taken = 0; !shared->failed; taken++) {
        const size_t location = shared->next_location++;
        if (location >= shared->end_location)
            break;
        stream.location = (uint32_t)location;
        if (taken % LOCATIONS_PER_READER == 0) {
            OTF2_Reader_Close(reader);
            reader = open_for_events(&stream);
        }
        if (reader)
            read_location(&stream, reader);
        finish_location(&stream);
    }
    OTF2_Reader_Close(reader);
    medea_map_release(&stream.sites);
}

static void report_files(const otf2_archive *archive, size_t index, const otf2_outcome *outcome,
                         bool expects_definitions)
{
    medea_run *run = archive->run;
    const char *name = run->locations[index].name, *stem = archive->stem;
    const uint64_t id = defined_location(archive, index)->id;
    run->locations[index].state = outcome->state;
    if (outcome->state == MEDEA_LOCATION_MISSING)
        medea_run_repair(run, "missing_location", 1, "%s has no events: %s/%" PRIu64 "%s", name,
                         stem, id,
                         outcome->has_local_definitions ? ".def or .evt is cut off or damaged"
                                                        : ".evt is missing or empty");
    else if (outcome->state == MEDEA_LOCATION_CUT_OFF)
        medea_run_repair(run, "cut_off", 1,
                         "%s/%" PRIu64 ".evt is cut off or damaged: only the first %" PRIu64
                         " records of %s were read",
                         stem, id, outcome->record_count, name);
    if (expects_definitions && !outcome->has_local_definitions && outcome->record_count > 0)
        medea_run_repair(run, "missing_definitions", 1,
                         "%s/%" PRIu64
                         ".def is missing, so the regions and times of %s may be wrong",
                         stem, id, name);
}

static void report_records(medea_run *run, const char *name, const otf2_outcome *outcome)
{
    if (outcome->undefined_count)
        medea_run_repair(run, "undefined_reference", outcome->undefined_count,
                         "%s: dropped records that name an undefined region, communicator, rank "
                         "or metric",
                         name);
    if (outcome->unknown_count)
        medea_run_repair(run, "unknown_record", outcome->unknown_count,
                         "%s: skipped records of a newer OTF2 than version " OTF2_VERSION, name);
    if (outcome->transfer_count)
        medea_run_repair(run, "one_sided", outcome->transfer_count,
                         "%s: transfers of SHMEM and its like count as time, not as messages",
                         name);
    if (outcome->flush_count)
        medea_run_repair(run, "buffer_flush", outcome->flush_count,
                         "%s stood still for %.3g s while the monitor wrote its buffer, which "
                         "others may have waited for",
                         name, outcome->flush_s);
}

static void report(const otf2_archive *archive, const otf2_outcome *outcomes)
{
    medea_run *run = archive->run;
    bool expects_definitions = false;
    for (size_t i = 0; i < run->location_count; i++)
        expects_definitions |= outcomes[i].has_local_definitions;
    for (size_t i = 0; i < run->location_count; i++) {
        report_files(archive, i, &outcomes[i], expects_definitions);
        report_records(run, run->locations[i].name, &outcomes[i]);
    }
}

/* A process's locations follow each other, and so do a rank's. */
static bool choose_locations(otf2_shared *shared, medea_pool *pool)
{
    medea_run *run = shared->archive->run;
    uint64_t *weights = medea_pool_take(pool, run->location_count, sizeof *weights);
    for (size_t i = 0; weights && i < run->location_count; i++)
        weights[i] = defined_location(shared->archive, i)->location.event_count;
    if (!weights || (medea_ranks_are_at_work() && !medea_run_divide(run, weights, &run->pool)))
        return false;
    for (uint32_t i = (uint32_t)run->location_count; i-- > 0;) {
        if (medea_is_kept(run, i)) {
            shared->next_location = shared->first_unfinished = i;
            shared->end_location = MEDEA_MAX(shared->end_location, (size_t)i + 1);
            shared->records_declared += (double)weights[i];
        }
    }
    return true;
}

static medea_status gather_outcomes(const medea_run *run, otf2_outcome *outcomes, medea_error *err)
{
    const size_t sizes[] = {run->location_count, run->region_count, run->metric_count};
    MEDEA_PUT(medea_ranks_to(0), sizes);
    for (uint32_t i = 0; i < run->location_count; i++)
        if (medea_is_kept(run, i))
            MEDEA_PUT(medea_ranks_to(0), outcomes[i]);
    const medea_status status = medea_ranks_exchange(MEDEA_OK, err);
    if (status != MEDEA_OK || medea_rank() > 0)
        return status;
    for (uint32_t rank = 0; rank < medea_rank_count(); rank++)
        if (memcmp(medea_parcel_skip(medea_ranks_from(rank), sizeof sizes), sizes, sizeof sizes) !=
            0)
            return medea_fail(err, MEDEA_ERR_DATA,
                              "MPI rank %u sees another archive at the same path", rank);
    for (uint32_t i = 0; i < run->location_count; i++)
        MEDEA_TAKE(medea_ranks_from(medea_keeper(run, i)), outcomes[i]);
    return MEDEA_OK;
}

medea_status medea_otf2_read_locations(const otf2_archive *archive, medea_sink *sink,
                                       medea_error *err)
{
    const size_t count = archive->run->location_count;
    medea_pool pool = {0};
    otf2_shared shared = {.archive = archive,
                          .sink = sink,
                          .callbacks = OTF2_EvtReaderCallbacks_New(),
                          .outcomes = medea_pool_take(&pool, count, sizeof(otf2_outcome)),
                          .records_declared = 1,
                          .definitions = PTHREAD_RWLOCK_INITIALIZER,
                          .mutex = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER,
                          .finished = medea_pool_take(&pool, count + 1, sizeof(bool)),
                          .err = err};
    if (pool.failed || !shared.callbacks || !choose_locations(&shared, &pool)) {
        shared.status = medea_fail_memory(err);
        goto done;
    }
    medea_otf2_watch_visits(shared.callbacks);
    medea_otf2_watch_messages(shared.callbacks);
    medea_otf2_watch_windows(shared.callbacks);
    medea_otf2_watch_io(shared.callbacks);
    medea_otf2_watch_counters(shared.callbacks);
    medea_otf2_watch_others(shared.callbacks);
    medea_otf2_watch_samples(shared.callbacks);
    /* Threads cost a small archive more than they save. EZTrace always declares 2 events. */
#pragma omp parallel if (shared.records_declared > 50000 ||                                        \
                         shared.records_declared <= 2.0 * (double)count + 1)                       \
    num_threads(MEDEA_MIN(omp_get_max_threads(), MOST_THREADS))
    work(&shared);
    if (shared.status == MEDEA_OK && archive->run->keepers)
        shared.status = gather_outcomes(archive->run, shared.outcomes, err);
    if (shared.status == MEDEA_OK)
        shared.status = medea_otf2_end_samples(archive, shared.outcomes, sink, err);
    if (shared.status == MEDEA_OK)
        report(archive, shared.outcomes);
done:
    OTF2_EvtReaderCallbacks_Delete(shared.callbacks);
    medea_map_release(&shared.sites);
    medea_pool_release(&pool);
    return shared.status;
}
