/* Collects the global definitions. Nothing is resolved yet: EZTrace refers to what comes later. */
#include "ingest/otf2/archive.h"
#include "ingest/otf2/files.h"
#include <math.h>
#include <stdlib.h>

static OTF2_CallbackCode define(void *data, otf2_definition_kind kind, otf2_definition definition)
{
    otf2_archive *archive = data;
    otf2_definitions *list = &archive->defined[kind];
    uint64_t *place = NULL;
    if (medea_reserve(list->items, list->capacity, list->count + 1))
        place = medea_map_insert(&list->places, definition.id, list->count);
    if (!place || archive->pool.failed) {
        archive->pool.failed = true;
        return OTF2_CALLBACK_INTERRUPT;
    }
    /* EZTrace gives MPI's list of locations and its world group one id; both are needed. */
    if (kind == OTF2_DEFINES_GROUP)
        *place = list->count;
    definition.index = MEDEA_NONE;
    list->items[*place] = definition;
    list->count += *place == list->count;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_clock(void *data, uint64_t resolution, uint64_t offset,
                                  UNUSED uint64_t length, uint64_t start_ns)
{
    otf2_archive *archive = data;
    archive->ticks_per_second = resolution;
    archive->first_tick = offset;
    archive->start_ns = start_ns;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *data, uint32_t id, const char *text)
{
    otf2_archive *archive = data;
    return define(data, OTF2_DEFINES_STRING,
                  (otf2_definition){.id = id, .text = medea_pool_text(&archive->pool, text)});
}

static OTF2_CallbackCode on_attribute(void *data, uint32_t id, uint32_t name,
                                      UNUSED uint32_t description, UNUSED OTF2_Type type)
{
    return define(data, OTF2_DEFINES_ATTRIBUTE, (otf2_definition){.id = id, .name = name});
}

static OTF2_CallbackCode on_parameter(void *data, uint32_t id, uint32_t name,
                                      UNUSED OTF2_ParameterType type)
{
    return define(data, OTF2_DEFINES_PARAMETER, (otf2_definition){.id = id, .name = name});
}

static OTF2_CallbackCode on_node(void *data, uint32_t id, uint32_t name, uint32_t class_name,
                                 uint32_t parent)
{
    return define(data, OTF2_DEFINES_NODE,
                  (otf2_definition){.id = id, .name = name, .node = {class_name, parent}});
}

static OTF2_CallbackCode on_process(void *data, uint32_t id, uint32_t name,
                                    UNUSED OTF2_LocationGroupType type, uint32_t node,
                                    uint32_t creator)
{
    return define(data, OTF2_DEFINES_PROCESS,
                  (otf2_definition){.id = id, .name = name, .process = {node, creator}});
}

static OTF2_CallbackCode on_location(void *data, uint64_t id, uint32_t name, OTF2_LocationType type,
                                     uint64_t event_count, uint32_t process)
{
    return define(
        data, OTF2_DEFINES_LOCATION,
        (otf2_definition){.id = id, .name = name, .location = {process, type, event_count}});
}

static OTF2_CallbackCode on_region(void *data, uint32_t id, uint32_t name,
                                   UNUSED uint32_t canonical_name, UNUSED uint32_t description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   UNUSED OTF2_RegionFlag flags, uint32_t file, uint32_t line,
                                   UNUSED uint32_t end_line)
{
    return define(
        data, OTF2_DEFINES_REGION,
        (otf2_definition){.id = id, .name = name, .source = {file, line, role, paradigm}});
}

static OTF2_CallbackCode on_group(void *data, uint32_t id, uint32_t name, OTF2_GroupType type,
                                  OTF2_Paradigm paradigm, OTF2_GroupFlag flags, uint32_t count,
                                  const uint64_t *members)
{
    otf2_archive *archive = data;
    members = medea_pool_copy(&archive->pool, members, count, sizeof *members);
    const bool global = flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS;
    return define(data, OTF2_DEFINES_GROUP,
                  (otf2_definition){
                      .id = id, .name = name, .group = {members, count, type, paradigm, global}});
}

static OTF2_CallbackCode on_intercommunicator(void *data, uint32_t id, uint32_t name,
                                              uint32_t first, uint32_t second,
                                              UNUSED uint32_t parent, UNUSED OTF2_CommFlag flags)
{
    return define(
        data, OTF2_DEFINES_COMMUNICATOR,
        (otf2_definition){.id = id, .name = name, .communicator.groups = {first, second}});
}

static OTF2_CallbackCode on_communicator(void *data, uint32_t id, uint32_t name, uint32_t group,
                                         uint32_t parent, OTF2_CommFlag flags)
{
    return on_intercommunicator(data, id, name, group, OTF2_UNDEFINED_GROUP, parent, flags);
}

static OTF2_CallbackCode on_window(void *data, uint32_t id, uint32_t name, uint32_t communicator,
                                   UNUSED OTF2_RmaWinFlag flags)
{
    return define(data, OTF2_DEFINES_WINDOW,
                  (otf2_definition){.id = id, .name = name, .communicator.parent = communicator});
}

static OTF2_CallbackCode on_file_handle(void *data, uint32_t id, uint32_t name,
                                        UNUSED uint32_t file, OTF2_IoParadigmRef paradigm,
                                        UNUSED OTF2_IoHandleFlag flags, uint32_t communicator,
                                        UNUSED uint32_t parent)
{
    return define(
        data, OTF2_DEFINES_FILE_HANDLE,
        (otf2_definition){.id = id,
                          .name = name,
                          .communicator = {.parent = communicator, .io_paradigm = paradigm}});
}

static OTF2_CallbackCode
on_io_paradigm(void *data, OTF2_IoParadigmRef id, UNUSED uint32_t identification,
               UNUSED uint32_t name, OTF2_IoParadigmClass class, UNUSED OTF2_IoParadigmFlag flags,
               UNUSED uint8_t count, UNUSED const OTF2_IoParadigmProperty *properties,
               UNUSED const OTF2_Type *types, UNUSED const OTF2_AttributeValue *values)
{
    if (class != OTF2_IO_PARADIGM_CLASS_PARALLEL)
        return OTF2_CALLBACK_SUCCESS;
    return define(data, OTF2_DEFINES_PARALLEL_IO, (otf2_definition){.id = id});
}

static OTF2_CallbackCode on_counter(void *data, uint32_t id, uint32_t name,
                                    UNUSED uint32_t description, UNUSED OTF2_MetricType type,
                                    OTF2_MetricMode mode, UNUSED OTF2_Type value_type,
                                    OTF2_Base base, int64_t exponent, uint32_t unit)
{
    const double scale = pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent);
    return define(data, OTF2_DEFINES_COUNTER,
                  (otf2_definition){.id = id, .name = name, .counter = {unit, mode, scale}});
}

static OTF2_CallbackCode on_metric_class(void *data, uint32_t id, uint8_t count,
                                         const uint32_t *members,
                                         UNUSED OTF2_MetricOccurrence occurrence,
                                         UNUSED OTF2_RecorderKind kind)
{
    otf2_archive *archive = data;
    members = medea_pool_copy(&archive->pool, members, count, sizeof *members);
    return define(data, OTF2_DEFINES_METRIC,
                  (otf2_definition){
                      .id = id, .metric = {.members = members, .count = count, .class_id = id}});
}

static OTF2_CallbackCode on_metric_instance(void *data, uint32_t id, uint32_t class_id,
                                            uint64_t recorder, UNUSED OTF2_MetricScope scope_kind,
                                            UNUSED uint64_t scope)
{
    return define(
        data, OTF2_DEFINES_METRIC,
        (otf2_definition){.id = id, .metric = {.recorder = recorder, .class_id = class_id}});
}

static OTF2_CallbackCode on_source_line(void *data, uint32_t id, uint32_t file, uint32_t line)
{
    return define(data, OTF2_DEFINES_SOURCE_LINE,
                  (otf2_definition){.id = id, .source = {.file = file, .line = line}});
}

static OTF2_CallbackCode on_context(void *data, uint32_t id, uint32_t region, uint32_t source_line,
                                    uint32_t parent)
{
    return define(data, OTF2_DEFINES_CONTEXT,
                  (otf2_definition){.id = id, .context = {region, parent, source_line}});
}

static OTF2_CallbackCode on_generator(void *data, UNUSED uint32_t id, UNUSED uint32_t name,
                                      OTF2_InterruptGeneratorMode mode, OTF2_Base base,
                                      int64_t exponent, uint64_t period)
{
    otf2_archive *archive = data;
    const double ns =
        1e9 * (double)period * pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent);
    if (!archive->is_sampled && mode == OTF2_INTERRUPT_GENERATOR_MODE_TIME && ns < 1e15)
        archive->sample_period_ns = llround(ns);
    archive->is_sampled = true;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_property(void *data, uint64_t location, uint32_t name, OTF2_Type type,
                                     OTF2_AttributeValue value)
{
    const otf2_archive *archive = data;
    return define(data, OTF2_DEFINES_PROPERTY,
                  (otf2_definition){.id = archive->defined[OTF2_DEFINES_PROPERTY].count,
                                    .name = name,
                                    .property = {location, type, value}});
}

static void set_callbacks(OTF2_GlobalDefReaderCallbacks *all)
{
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(all, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(all, on_string);
    OTF2_GlobalDefReaderCallbacks_SetAttributeCallback(all, on_attribute);
    OTF2_GlobalDefReaderCallbacks_SetParameterCallback(all, on_parameter);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(all, on_node);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(all, on_process);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(all, on_location);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(all, on_region);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(all, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(all, on_communicator);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(all, on_intercommunicator);
    OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback(all, on_window);
    OTF2_GlobalDefReaderCallbacks_SetIoHandleCallback(all, on_file_handle);
    OTF2_GlobalDefReaderCallbacks_SetIoParadigmCallback(all, on_io_paradigm);
    OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(all, on_counter);
    OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(all, on_metric_class);
    OTF2_GlobalDefReaderCallbacks_SetMetricInstanceCallback(all, on_metric_instance);
    OTF2_GlobalDefReaderCallbacks_SetSourceCodeLocationCallback(all, on_source_line);
    OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(all, on_context);
    OTF2_GlobalDefReaderCallbacks_SetInterruptGeneratorCallback(all, on_generator);
    OTF2_GlobalDefReaderCallbacks_SetLocationPropertyCallback(all, on_property);
}

medea_status medea_otf2_read_definitions(otf2_archive *archive, OTF2_Reader *reader,
                                         medea_error *err)
{
    const char *path = medea_pool_format(&archive->pool, "%s.def", archive->stem);
    if (archive->pool.failed)
        return medea_fail_memory(err);
    const otf2_file file = medea_otf2_inspect_definitions(path);
    if (file.state != MEDEA_LOCATION_WHOLE)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s is %s; without these definitions the events cannot be read", path,
                          file.state == MEDEA_LOCATION_MISSING ? "missing or empty" : "cut off");
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    if (!callbacks)
        return medea_fail_memory(err);
    set_callbacks(callbacks);
    OTF2_GlobalDefReader *records = OTF2_Reader_GetGlobalDefReader(reader);
    OTF2_ErrorCode code =
        OTF2_Reader_RegisterGlobalDefCallbacks(reader, records, callbacks, archive);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t count = 0;
    if (code == OTF2_SUCCESS)
        code = OTF2_Reader_ReadGlobalDefinitions(reader, records, file.record_limit, &count);
    if (archive->pool.failed)
        return medea_fail_memory(err);
    if (code != OTF2_SUCCESS || count == file.record_limit)
        return medea_fail(err, MEDEA_ERR_DATA, "%s is damaged after %llu definitions", path,
                          (unsigned long long)count);
    if (archive->ticks_per_second == 0 || archive->ticks_per_second > INT64_MAX / 2)
        return medea_fail(err, MEDEA_ERR_DATA, "%s does not say how fast the clock ticks", path);
    return MEDEA_OK;
}

const char *medea_otf2_string(const otf2_archive *archive, uint32_t id)
{
    const otf2_definition *string = medea_otf2_find(archive, OTF2_DEFINES_STRING, id);
    return string && string->text ? string->text : "";
}

void medea_otf2_release(otf2_archive *archive)
{
    for (size_t kind = 0; kind < OTF2_DEFINES_COUNT; kind++) {
        free(archive->defined[kind].items);
        medea_map_release(&archive->defined[kind].places);
    }
    medea_pool_release(&archive->pool);
}
