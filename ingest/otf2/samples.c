/* Calling contexts and their samples, and what the archive says of each thread's use of a core. */
#include "base/ranks.h"
#include "base/text.h"
#include "ingest/otf2/stream.h"
#include <string.h>

enum { MOST_CONTEXT_DEPTH = 1 << 16 };

void medea_otf2_find_sampled_regions(otf2_archive *archive)
{
    const otf2_definitions *list = &archive->defined[OTF2_DEFINES_CONTEXT];
    for (size_t i = 0; archive->is_sampled && i < list->count; i++) {
        otf2_definition *region =
            medea_otf2_find(archive, OTF2_DEFINES_REGION, list->items[i].context.region);
        if (region &&
            (region->source.paradigm == OTF2_PARADIGM_NONE ||
             region->source.paradigm == OTF2_PARADIGM_UNKNOWN) &&
            region->source.role <= OTF2_REGION_ROLE_FUNCTION)
            region->source.paradigm = OTF2_PARADIGM_SAMPLING;
    }
}

/* A function that is also measured has exact times, which a sample of its prologue must not add
 * to. One that only shares its name with a user's region, or with the program, is told apart. */
uint32_t medea_otf2_add_sampled_region(otf2_archive *archive, medea_region region)
{
    medea_run *run = archive->run;
    const uint32_t known = medea_run_find_region(run, region.name, strlen(region.name));
    if (known != MEDEA_NONE && strcmp(run->regions[known].paradigm, "user") == 0)
        region.name = medea_pool_format(&archive->pool, "%s()", region.name);
    return medea_run_add_region(run, &region);
}

static medea_context frame_of(const otf2_archive *archive, const otf2_definition *region,
                              const otf2_definition *parent)
{
    const bool is_shadow = region->source.paradigm == OTF2_PARADIGM_SAMPLING &&
                           strcmp(archive->run->regions[region->index].paradigm, "sampling") != 0;
    return (medea_context){is_shadow ? MEDEA_NONE : region->index,
                           parent ? parent->index : MEDEA_NONE};
}

/* A context whose region or parent is not defined before it stays undefined itself. */
void medea_otf2_translate_contexts(otf2_archive *archive)
{
    const otf2_definitions *list = &archive->defined[OTF2_DEFINES_CONTEXT];
    archive->contexts = medea_pool_take(&archive->pool, list->count, sizeof *archive->contexts);
    archive->sample_counts =
        medea_pool_take(&archive->pool, list->count, sizeof *archive->sample_counts);
    uint32_t *depths = medea_pool_take(&archive->pool, list->count, sizeof *depths);
    for (uint32_t i = 0; !archive->pool.failed && i < list->count; i++) {
        otf2_definition *context = &list->items[i];
        const otf2_definition *region =
            medea_otf2_find(archive, OTF2_DEFINES_REGION, context->context.region);
        const otf2_definition *parent =
            medea_otf2_find(archive, OTF2_DEFINES_CONTEXT, context->context.parent);
        const bool is_root = context->context.parent == OTF2_UNDEFINED_CALLING_CONTEXT;
        if (!region || region->index == MEDEA_NONE ||
            (!is_root && (!parent || parent->index == MEDEA_NONE)))
            continue;
        depths[i] = is_root ? 0 : depths[parent->index] + 1;
        if (depths[i] < MOST_CONTEXT_DEPTH) {
            archive->contexts[i] = frame_of(archive, region, is_root ? NULL : parent);
            context->index = i;
        }
    }
}

static OTF2_CallbackCode on_sample(OTF2_RECORD, uint32_t id, UNUSED uint32_t distance,
                                   UNUSED uint32_t generator)
{
    otf2_stream *stream = data;
    const otf2_archive *archive = stream->archive;
    const uint32_t context = medea_otf2_index(stream, OTF2_DEFINES_CONTEXT, id);
    if (context == MEDEA_NONE)
        return medea_otf2_undefined(stream);
    uint64_t blocked_ns = 0;
    if (OTF2_AttributeList_GetNumberOfElements(attributes) == 0 ||
        !OTF2_AttributeList_TestAttributeByID(attributes, archive->blocked_attribute) ||
        OTF2_AttributeList_GetUint64(attributes, archive->blocked_attribute, &blocked_ns) !=
            OTF2_SUCCESS)
        atomic_fetch_add_explicit(&archive->sample_counts[context], 1, memory_order_relaxed);
    medea_event *event = medea_otf2_add(stream, tick, (medea_event_kind)MEDEA_EVENT_SAMPLE);
    event->sequence = (uint64_t)context + 1;
    event->bytes = blocked_ns;
    return OTF2_CALLBACK_SUCCESS;
}

void medea_otf2_watch_samples(OTF2_EvtReaderCallbacks *all)
{
    OTF2_EvtReaderCallbacks_SetCallingContextSampleCallback(all, on_sample);
}

static medea_value property_value(const otf2_archive *archive, const otf2_definition *property,
                                  medea_type type)
{
    const OTF2_AttributeValue value = property->property.value;
    if (type == MEDEA_TEXT && property->property.type == OTF2_TYPE_STRING)
        return medea_string(medea_otf2_string(archive, value.stringRef));
    if (type == MEDEA_REAL && property->property.type == OTF2_TYPE_DOUBLE)
        return medea_real(value.float64);
    if (type == MEDEA_INTEGER && property->property.type == OTF2_TYPE_UINT64)
        return medea_integer(value.int64);
    return medea_null();
}

/* The property MEDEA::CPU_TIME fills the column cpu_time, and so on. */
static medea_table *threads_table(const otf2_archive *archive)
{
    static const char prefix[] = "MEDEA::";
    medea_table *table = medea_table_create("threads", MEDEA_THREAD_COLUMNS);
    const otf2_definitions *list = &archive->defined[OTF2_DEFINES_PROPERTY];
    medea_map rows = {0};
    for (size_t i = 0; table && !table->failed && i < list->count; i++) {
        const otf2_definition *property = &list->items[i];
        const char *name = medea_otf2_string(archive, property->name);
        const otf2_definition *location =
            medea_otf2_find(archive, OTF2_DEFINES_LOCATION, property->property.location);
        const medea_column *column =
            medea_starts_with(name, prefix) ? medea_table_find(table, name + strlen(prefix)) : NULL;
        if (!column || column == table->columns || !location || location->index == MEDEA_NONE)
            continue;
        const uint64_t *row = medea_map_insert(&rows, location->index, table->row_count);
        table->failed |= !row;
        if (row && *row == table->row_count)
            MEDEA_ROW(table, medea_integer(location->index));
        if (row)
            medea_table_set(table, *row, (size_t)(column - table->columns),
                            property_value(archive, property, column->type));
    }
    medea_map_release(&rows);
    return table;
}

static medea_table *lines_table(const otf2_archive *archive)
{
    medea_table *table = medea_table_create("lines", MEDEA_LINE_COLUMNS);
    const otf2_definitions *list = &archive->defined[OTF2_DEFINES_CONTEXT];
    for (size_t i = 0; i < list->count; i++) {
        const otf2_definition *context = &list->items[i];
        const otf2_definition *line =
            medea_otf2_find(archive, OTF2_DEFINES_SOURCE_LINE, context->context.source_line);
        const uint64_t samples = archive->sample_counts[i];
        if (samples > 0 && line)
            MEDEA_ROW(
                table,
                medea_integer(
                    medea_otf2_find(archive, OTF2_DEFINES_REGION, context->context.region)->index),
                medea_string(medea_otf2_string(archive, line->source.file)),
                medea_integer(line->source.line), medea_integer(samples));
    }
    return table;
}

static medea_status give(medea_sink *sink, medea_table_kind kind, medea_table *table,
                         medea_error *err)
{
    if (table && !table->failed && table->row_count > 0)
        return sink->table(sink, kind, table, err);
    const bool failed = !table || table->failed;
    medea_table_destroy(table);
    return failed ? medea_fail_memory(err) : MEDEA_OK;
}

static medea_status gather_counts(const otf2_archive *archive, medea_error *err)
{
    const size_t count = archive->defined[OTF2_DEFINES_CONTEXT].count;
    for (size_t i = 0; i < count; i++) {
        const uint64_t samples = atomic_exchange(&archive->sample_counts[i], 0);
        MEDEA_PUT(medea_ranks_to(0), samples);
    }
    const medea_status status = medea_ranks_exchange(MEDEA_OK, err);
    for (uint32_t rank = 0; status == MEDEA_OK && medea_rank() == 0 && rank < medea_rank_count();
         rank++) {
        for (size_t i = 0; i < count; i++) {
            uint64_t samples = 0;
            MEDEA_TAKE(medea_ranks_from(rank), samples);
            archive->sample_counts[i] += samples;
        }
    }
    return status;
}

medea_status medea_otf2_end_samples(const otf2_archive *archive, const otf2_outcome *outcomes,
                                    medea_sink *sink, medea_error *err)
{
    medea_run *run = archive->run;
    medea_status status =
        run->keepers && archive->is_sampled ? gather_counts(archive, err) : MEDEA_OK;
    if (status != MEDEA_OK || run->own_rank != 0)
        return status;
    medea_resolution all = {0};
    for (size_t i = 0; i < run->location_count; i++) {
        all.samples += outcomes[i].resolution.samples;
        all.seconds += outcomes[i].resolution.seconds;
        all.weighted += outcomes[i].resolution.weighted;
    }
    medea_resolution_note(run, all);
    status = give(sink, MEDEA_TABLE_THREADS, threads_table(archive), err);
    return status == MEDEA_OK ? give(sink, MEDEA_TABLE_LINES, lines_table(archive), err) : status;
}
