/* OTF2 archives, as Score-P, EZTrace and medea's own recorder write them. */
#include "base/ranks.h"
#include "base/text.h"
#include "ingest/format.h"
#include "ingest/otf2/archive.h"
#include "ingest/trace.h"
#include <stdlib.h>
#include <string.h>

#define ANCHOR_SUFFIX ".otf2"

static OTF2_ErrorCode keep_quiet(UNUSED void *data, UNUSED const char *file, UNUSED uint64_t line,
                                 UNUSED const char *function, OTF2_ErrorCode code,
                                 UNUSED const char *format, UNUSED va_list arguments)
{
    return code;
}

OTF2_Reader *medea_otf2_open(const char *anchor)
{
    OTF2_Reader *reader = OTF2_Reader_Open(anchor);
    if (reader && OTF2_Reader_SetSerialCollectiveCallbacks(reader) == OTF2_SUCCESS)
        return reader;
    OTF2_Reader_Close(reader);
    return NULL;
}

/* Returns how many anchors a folder has, and the name of the last. */
static size_t find_anchors(const medea_input *folder, const char **name)
{
    size_t count = 0;
    for (size_t i = 0; i < folder->entry_count; i++) {
        if (medea_ends_with(folder->entries[i], ANCHOR_SUFFIX)) {
            *name = folder->entries[i];
            count++;
        }
    }
    return count;
}

static medea_match recognise(const medea_input *input)
{
    const char *name;
    if (input->is_folder)
        return find_anchors(input, &name) > 0 ? MEDEA_MATCH_SURE : MEDEA_MATCH_NONE;
    const bool marked =
        input->head_length > 7 && input->head[0] == 3 && memcmp(input->head + 2, "OTF2", 5) == 0;
    return marked ? MEDEA_MATCH_SURE : MEDEA_MATCH_NONE;
}

static medea_status locate(const medea_input *input, otf2_archive *archive, medea_error *err)
{
    archive->anchor = input->path;
    if (input->is_folder) {
        const char *name = NULL;
        const size_t count = find_anchors(input, &name);
        if (count != 1)
            return medea_fail(err, MEDEA_ERR_DATA,
                              "%s holds %zu anchor files (*.otf2); name the one to read",
                              input->name, count);
        archive->anchor = medea_pool_format(&archive->pool, "%s%s%s", input->path,
                                            medea_ends_with(input->path, "/") ? "" : "/", name);
    } else if (!medea_ends_with(input->path, ANCHOR_SUFFIX)) {
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s: an OTF2 archive is read from its folder, or from the uncompressed "
                          "NAME.otf2 that lies beside NAME.def and NAME/",
                          input->name);
    }
    const int length = (int)(strlen(archive->anchor) - strlen(ANCHOR_SUFFIX));
    archive->stem = medea_pool_format(&archive->pool, "%.*s", length, archive->anchor);
    return archive->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
}

static medea_status check_layout(otf2_archive *archive, OTF2_Reader *reader, medea_error *err)
{
    OTF2_FileSubstrate substrate;
    uint64_t definition_chunk_size;
    if (!reader || OTF2_Reader_GetFileSubstrate(reader, &substrate) != OTF2_SUCCESS ||
        OTF2_Reader_GetChunkSize(reader, &archive->chunk_size, &definition_chunk_size) !=
            OTF2_SUCCESS ||
        archive->chunk_size < OTF2_CHUNK_SIZE_MIN || archive->chunk_size > OTF2_CHUNK_SIZE_MAX)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s is not an anchor file that OTF2 " OTF2_VERSION
                          " can open: it is damaged, too new, or written with SIONlib",
                          archive->anchor);
    if (substrate != OTF2_SUBSTRATE_POSIX)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s: only archives with a file per location can be read, not SIONlib's",
                          archive->anchor);
    return MEDEA_OK;
}

static const char **property_lines(otf2_archive *archive, OTF2_Reader *reader, const char *name,
                                   size_t *count)
{
    char *value = NULL;
    if (OTF2_Reader_GetProperty(reader, name, &value) != OTF2_SUCCESS)
        value = NULL;
    const char **lines = medea_split(&archive->pool, value, '\n', count);
    free(value);
    return lines;
}

static void read_facts(otf2_archive *archive, OTF2_Reader *reader, const char *property,
                       medea_facts *facts)
{
    size_t count;
    const char **lines = property_lines(archive, reader, property, &count);
    for (size_t i = 0; i < count; i++) {
        const char *equals = strchr(lines[i], '=');
        if (equals && equals != lines[i])
            medea_run_set(
                archive->run, facts,
                medea_pool_format(&archive->pool, "%.*s", (int)(equals - lines[i]), lines[i]),
                equals + 1);
    }
}

static void read_properties(otf2_archive *archive, OTF2_Reader *reader)
{
    medea_run *run = archive->run;
    char *creator = NULL;
    if (OTF2_Reader_GetCreator(reader, &creator) == OTF2_SUCCESS && creator && *creator)
        medea_run_set(run, &run->metadata, "creator", creator);
    free(creator);
    if (archive->start_ns != OTF2_UNDEFINED_TIMESTAMP && archive->start_ns > 0)
        medea_run_set(run, &run->metadata, "start_time",
                      medea_pool_format(&archive->pool, "%.3f", (double)archive->start_ns / 1e9));
    read_facts(archive, reader, "MEDEA::PARAMETERS", &run->parameters);
    read_facts(archive, reader, "MEDEA::METADATA", &run->metadata);
    size_t count;
    const char **lines = property_lines(archive, reader, "MEDEA::CUT_OFF", &count);
    for (size_t i = 0; i < count; i++)
        medea_run_repair(run, "cut_off", 1, "the recording is cut off: %s", lines[i]);
    lines = property_lines(archive, reader, "MEDEA::WARNINGS", &count);
    for (size_t i = 0; i < count; i++)
        medea_run_repair(run, medea_pool_format(&archive->pool, "recorder_%zu", i + 1), 1, "%s",
                         lines[i]);
}

static medea_status define_run(otf2_archive *archive, medea_sink *sink, medea_error *err)
{
    OTF2_Reader *reader = medea_otf2_open(archive->anchor);
    medea_status status = check_layout(archive, reader, err);
    if (status == MEDEA_OK)
        status = medea_otf2_read_definitions(archive, reader, err);
    if (status == MEDEA_OK && archive->defined[OTF2_DEFINES_LOCATION].count == 0)
        status = medea_fail(err, MEDEA_ERR_DATA, "%s defines no location", archive->anchor);
    if (status == MEDEA_OK)
        status = sink->begin_run(sink, NULL, &archive->run, err);
    if (status == MEDEA_OK) {
        medea_otf2_translate_system(archive);
        medea_otf2_translate_program(archive);
        medea_trace_set_size(archive->run);
        read_properties(archive, reader);
        if (archive->pool.failed || archive->run->pool.failed)
            status = medea_fail_memory(err);
    }
    OTF2_Reader_Close(reader);
    return status;
}

static bool has_any_location(const medea_run *run)
{
    for (size_t i = 0; i < run->location_count; i++)
        if (run->locations[i].state != MEDEA_LOCATION_MISSING)
            return true;
    return false;
}

static medea_status read_archive(medea_input *input, medea_sink *sink, medea_error *err)
{
    OTF2_Error_RegisterCallback(keep_quiet, NULL);
    otf2_archive archive = {0};
    medea_status status = locate(input, &archive, err);
    const bool summons = status == MEDEA_OK && medea_ranks_are_idle();
    if (summons) {
        medea_parcel_put_text(medea_ranks_to_all(), archive.anchor);
        status = medea_ranks_summon(MEDEA_JOB_IMPORT, err);
    }
    if (status == MEDEA_OK)
        status = define_run(&archive, sink, err);
    if (status == MEDEA_OK)
        status = medea_otf2_read_locations(&archive, sink, err);
    if (status == MEDEA_OK && !has_any_location(archive.run))
        status = medea_fail(err, MEDEA_ERR_DATA, "%s: the event files in %s/ are all missing",
                            archive.anchor, archive.stem);
    if (status == MEDEA_OK)
        status = sink->end_run(sink, err);
    medea_otf2_release(&archive);
    return summons ? medea_ranks_finish(status, err) : status;
}

const medea_format medea_otf2_format = {
    .name = "otf2",
    .description = "OTF2 trace archive (Score-P, EZTrace, medea record)",
    .recognise = recognise,
    .read = read_archive,
};
