/* Reads the logs twice, one thread at a time: first for what threads must know of each other, then
 * to write them. The archive is made inside raw/ and moved out with its anchor file last. */
#include "record/archive/finish.h"
#include "record/archive/events.h"
#include "record/archive/properties.h"
#include "record/archive/visits.h"
#include "record/logs/clocks.h"
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { EVENT_CHUNK_BYTES = 256 * 1024, DEFINITION_CHUNK_BYTES = 256 * 1024 };
enum { DEFINITION_BYTES_PER_THREAD = 10 }; /* a group of all threads must fit one chunk */

static struct {
    const char *folder;
    char *raw, *unfinished;
} paths;

static _Noreturn void give_up(const char *why)
{
    medea_remove_tree(paths.unfinished);
    medea_die("cannot write the trace: %s. The raw logs are kept; mend this, and run "
              "`medea record --finish %s`",
              why, paths.folder);
}

/* Every failure in OTF2 comes through here, so its calls are not checked one by one. */
static OTF2_ErrorCode on_error(void *data, const char *file, uint64_t line, const char *function,
                               OTF2_ErrorCode code, const char *format, va_list arguments)
{
    (void)data, (void)file, (void)line, (void)function, (void)format, (void)arguments;
    if (code > OTF2_SUCCESS)
        give_up(OTF2_Error_GetDescription(code));
    return code;
}

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *writer, bool is_final)
{
    (void)data, (void)type, (void)location, (void)writer, (void)is_final;
    return OTF2_FLUSH;
}

/* Each writer gets one chunk, and flushes when it is refused a second. OTF2's own pool would hold
 * 128 MB of events, and spend more time on fresh pages than on writing. */
typedef struct {
    bool is_lent;
    _Alignas(max_align_t) char bytes[];
} chunk;

static void *lend_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location, void **kept,
                        uint64_t size)
{
    (void)data, (void)type, (void)location;
    chunk *only = *kept = *kept ? *kept : medea_zeroed(1, sizeof *only + size);
    if (only->is_lent)
        return NULL;
    only->is_lent = true;
    return only->bytes;
}

static void take_back_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location, void **kept,
                            bool is_final)
{
    (void)data, (void)type, (void)location;
    if (is_final) {
        free(*kept);
        *kept = NULL;
    } else if (*kept) {
        ((chunk *)*kept)->is_lent = false;
    }
}

static OTF2_Archive *open_archive(const medea_recording *recording)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    static const OTF2_MemoryCallbacks memory = {lend_chunk, take_back_chunk};
    OTF2_Error_RegisterCallback(on_error, NULL);
    OTF2_Archive *archive = OTF2_Archive_Open(
        paths.unfinished, "traces", OTF2_FILEMODE_WRITE, EVENT_CHUNK_BYTES,
        DEFINITION_CHUNK_BYTES * (1 + recording->thread_count * DEFINITION_BYTES_PER_THREAD * 2 /
                                          DEFINITION_CHUNK_BYTES),
        OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    OTF2_Archive_SetMemoryCallbacks(archive, &memory, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_SetCreator(archive, "medea record");
    return archive;
}

static bool was_killed(const medea_recorded_process *process)
{
    return !process->is_missing && !process->has_exited && !process->has_finalized;
}

/* A killed process lasted, for all one knows, until the last sign of life in its job or until the
 * job was told to stop. That shows the call in which it was stuck. */
static void find_ends(medea_recording *recording)
{
    const medea_recorded_process *launcher = &recording->launcher;
    uint64_t stop_ns =
        recording->signalled_ticks
            ? medea_clocks_convert(launcher, recording->signalled_ticks - launcher->origin_ticks)
            : 0;
    for (size_t first = 0, count; first < recording->process_count; first += count) {
        medea_recorded_process *job = &recording->processes[first];
        count = job->is_rank ? job->size : 1;
        uint64_t job_end_ns = stop_ns;
        for (size_t i = 0; i < count; i++) {
            job[i].end_ns =
                job[i].is_missing ? 0 : medea_clocks_convert(&job[i], job[i].last_ticks);
            job_end_ns = job[i].end_ns > job_end_ns ? job[i].end_ns : job_end_ns;
        }
        for (size_t i = 0; i < count; i++) {
            if (was_killed(&job[i]) && !job[i].stop_errno)
                job[i].end_ns = job_end_ns;
            if (job[i].end_ns > recording->end_ns)
                recording->end_ns = job[i].end_ns;
        }
    }
}

static void write_process(OTF2_Archive *archive, medea_recorded_process *process,
                          const medea_survey *survey, medea_definitions *definitions,
                          medea_topology *topology)
{
    medea_definitions_select(definitions, process);
    for (size_t i = 0; i < process->thread_count; i++) {
        medea_recorded_thread *thread = &process->threads[i];
        OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(archive, thread->location);
        if (!medea_events_write(writer, thread, survey, definitions, topology))
            definitions->recording->damage = "a raw log was damaged, and was read up to that point";
        OTF2_EvtWriter_GetNumberOfEvents(writer, &thread->event_count);
        OTF2_Archive_CloseEvtWriter(archive, writer);
        /* Readers expect a file of local definitions, though it is empty. */
        OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, thread->location));
    }
}

static void write_archive(medea_recording *recording, const medea_survey *surveys)
{
    static medea_topology topology;
    static medea_definitions definitions;
    medea_topology_begin(&topology, recording);
    OTF2_Archive *archive = open_archive(recording);
    definitions.recording = recording;
    definitions.writer = OTF2_Archive_GetGlobalDefWriter(archive);
    medea_definitions_begin(&definitions);
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    for (size_t i = 0; i < recording->process_count; i++)
        write_process(archive, &recording->processes[i], &surveys[i], &definitions, &topology);
    OTF2_Archive_CloseDefFiles(archive);
    OTF2_Archive_CloseEvtFiles(archive);
    medea_topology_write(&topology, &definitions);
    medea_visits_define(&definitions);
    medea_properties_write(archive, recording);
    OTF2_Archive_Close(archive);
}

static void move_out(const char *name)
{
    char *from = medea_text("%s/%s", paths.unfinished, name);
    char *to = medea_text("%s/%s", paths.folder, name);
    medea_remove_tree(to); /* left by a try that was killed half-way through these moves */
    if (rename(from, to) != 0)
        give_up(strerror(errno));
    free(from);
    free(to);
}

void medea_finish(const char *folder, bool is_quiet)
{
    static medea_recording recording;
    static medea_survey *surveys;
    signal(SIGXFSZ, SIG_IGN);
    setlocale(LC_CTYPE, "C.UTF-8");
    paths.folder = folder;
    paths.raw = medea_text("%s/raw", folder);
    paths.unfinished = medea_text("%s/unfinished", paths.raw);
    medea_remove_tree(paths.unfinished);

    recording.is_quiet = is_quiet;
    medea_recording_load(&recording, paths.raw);
    if (recording.rank_count > 0 && recording.processes[0].size < recording.rank_count)
        medea_recording_warn(&recording, "the command ran several MPI jobs; the ranks of later "
                                         "ones are numbered on from those of the first");
    surveys = medea_zeroed(recording.process_count, sizeof *surveys);
    for (size_t i = 0; i < recording.process_count; i++)
        medea_survey_process(&surveys[i], &recording.processes[i]);
    medea_clocks_fit(&recording);
    find_ends(&recording);
    write_archive(&recording, surveys);
    move_out("traces");
    move_out("traces.def");
    move_out("traces.otf2");
    medea_remove_tree(paths.raw);
}
