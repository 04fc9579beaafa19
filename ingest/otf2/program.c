/* The measured program's side of the definitions: regions, metrics and attributes. */
#include "ingest/mpi_calls.h"
#include "ingest/otf2/archive.h"
#include "ingest/trace.h"
#include <string.h>

/* In the order of OTF2_Paradigm and OTF2_RegionRole. */
static const char *const paradigms[] = {"",
                                        "user",
                                        "compiler",
                                        "openmp",
                                        "mpi",
                                        "cuda",
                                        "measurement_system",
                                        "pthread",
                                        "hmpp",
                                        "ompss",
                                        "hardware",
                                        "gaspi",
                                        "upc",
                                        "shmem",
                                        "winthread",
                                        "qtthread",
                                        "acethread",
                                        "tbbthread",
                                        "openacc",
                                        "opencl",
                                        "mtapi",
                                        "sampling",
                                        "",
                                        "hip",
                                        "kokkos",
                                        "openmp_target"};
static const char *const roles[] = {"",
                                    "function",
                                    "wrapper",
                                    "loop",
                                    "code",
                                    "parallel",
                                    "sections",
                                    "section",
                                    "workshare",
                                    "single",
                                    "single_sblock",
                                    "master",
                                    "critical",
                                    "critical_sblock",
                                    "atomic",
                                    "barrier",
                                    "implicit_barrier",
                                    "flush",
                                    "ordered",
                                    "ordered_sblock",
                                    "task",
                                    "task_create",
                                    "task_wait",
                                    "coll_one2all",
                                    "coll_all2one",
                                    "coll_all2all",
                                    "coll_other",
                                    "file_io",
                                    "point2point",
                                    "rma",
                                    "data_transfer",
                                    "artificial",
                                    "thread_create",
                                    "thread_wait",
                                    "task_untied",
                                    "allocate",
                                    "deallocate",
                                    "reallocate",
                                    "file_io_metadata",
                                    "cancel",
                                    "kernel"};

static uint32_t add_region(otf2_archive *archive, const otf2_definition *defined)
{
    const uint8_t paradigm = defined->source.paradigm, role = defined->source.role;
    const char *file = medea_otf2_string(archive, defined->source.file);
    medea_region region = {medea_otf2_string(archive, defined->name),
                           paradigm < MEDEA_COUNT(paradigms) ? paradigms[paradigm] : "",
                           role < MEDEA_COUNT(roles) ? roles[role] : "", *file ? file : NULL,
                           defined->source.line == UINT32_MAX ? 0 : defined->source.line};
    if (!*region.name)
        region.name = medea_pool_format(&archive->pool, "region %u", (unsigned)defined->id);
    if (paradigm == OTF2_PARADIGM_SAMPLING)
        return medea_otf2_add_sampled_region(archive, region);
    region.role = medea_otf2_device_role(&region);
    /* EZTrace calls everything a user function. */
    if (paradigm == OTF2_PARADIGM_USER || !*region.paradigm)
        return medea_mpi_add_region(archive->run, region);
    return medea_mpi_add_stated_region(archive->run, region);
}

static void translate_regions(otf2_archive *archive)
{
    const otf2_definitions *list = &archive->defined[OTF2_DEFINES_REGION];
    archive->small_region_count = 2 * list->count;
    archive->regions = medea_pool_take(&archive->pool, 2 * list->count, sizeof(uint32_t));
    if (!archive->regions)
        return;
    memset(archive->regions, 0xff, archive->small_region_count * sizeof(uint32_t));
    medea_otf2_find_sampled_regions(archive);
    /* Of two regions with one name the first counts, so the measured ones go first. */
    for (int sampled = 0; sampled <= 1; sampled++) {
        for (otf2_definition *region = list->items; region < list->items + list->count; region++) {
            if ((region->source.paradigm == OTF2_PARADIGM_SAMPLING) != sampled)
                continue;
            region->index = add_region(archive, region);
            if (region->id < archive->small_region_count)
                archive->regions[region->id] = region->index;
        }
    }
    medea_otf2_add_copy_regions(archive);
    medea_otf2_translate_contexts(archive);
}

static medea_metric_kind metric_kind(OTF2_MetricMode mode)
{
    if ((mode & OTF2_METRIC_VALUE_MASK) == OTF2_METRIC_VALUE_ABSOLUTE)
        return MEDEA_METRIC_LEVEL;
    if (mode == OTF2_METRIC_ACCUMULATED_START || mode == OTF2_METRIC_ACCUMULATED_POINT)
        return MEDEA_METRIC_TOTAL;
    return MEDEA_METRIC_INCREMENT;
}

/* `repeat` counts the instances of the same class that the same location recorded before: their
 * series must stay apart. */
static otf2_counter add_counter(otf2_archive *archive, uint32_t id, uint64_t repeat)
{
    const otf2_definition *member = medea_otf2_find(archive, OTF2_DEFINES_COUNTER, id);
    if (!member)
        return (otf2_counter){.metric = MEDEA_NONE};
    medea_metric metric = {medea_otf2_string(archive, member->name),
                           medea_otf2_string(archive, member->counter.unit),
                           metric_kind(member->counter.mode)};
    if (strcmp(metric.unit, "#") == 0)
        metric.unit = "";
    if (!*metric.name)
        metric.name = medea_pool_format(&archive->pool, "metric %u", id);
    if (repeat)
        metric.name =
            medea_pool_format(&archive->pool, "%s #%u", metric.name, (unsigned)repeat + 1);
    return (otf2_counter){medea_trace_add_counter(archive->run, metric), member->counter.scale,
                          member->counter.mode};
}

static void translate_metrics(otf2_archive *archive)
{
    const otf2_definitions *list = &archive->defined[OTF2_DEFINES_METRIC];
    medea_map instances = {0};
    for (size_t i = 0; i < list->count; i++) {
        otf2_definition *metric = &list->items[i];
        const uint32_t class_id = metric->metric.class_id;
        const otf2_definition *class = medea_otf2_find(archive, OTF2_DEFINES_METRIC, class_id);
        if (!class || !class->metric.members)
            continue;
        uint64_t *seen =
            medea_map_insert(&instances, medea_mix(metric->metric.recorder) + class_id, 0);
        otf2_counter *counters =
            medea_pool_take(&archive->pool, class->metric.count, sizeof *counters);
        if (!seen || !counters) {
            archive->pool.failed = true;
            break;
        }
        const uint64_t repeat = metric == class ? 0 : (*seen)++;
        for (size_t k = 0; k < class->metric.count; k++)
            counters[k] = add_counter(archive, class->metric.members[k], repeat);
        metric->metric.counters = counters;
        metric->metric.count = class->metric.count;
    }
    medea_map_release(&instances);
}

static uint32_t attribute_named(const otf2_archive *archive, const char *name)
{
    const otf2_definitions *list = &archive->defined[OTF2_DEFINES_ATTRIBUTE];
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(medea_otf2_string(archive, list->items[i].name), name) == 0)
            return (uint32_t)list->items[i].id;
    return MEDEA_NONE;
}

void medea_otf2_translate_program(otf2_archive *archive)
{
    translate_regions(archive);
    translate_metrics(archive);
    archive->source_attribute = attribute_named(archive, "SOURCE_CODE_LOCATION");
    archive->caller_attribute = attribute_named(archive, "CALLER");
    archive->visits_attribute = attribute_named(archive, "VISITS");
    archive->iteration_attribute = attribute_named(archive, "ITERATION");
    archive->probed_comm_attribute = attribute_named(archive, "PROBED_COMM");
    archive->probed_sender_attribute = attribute_named(archive, "PROBED_SENDER");
    archive->probed_tag_attribute = attribute_named(archive, "PROBED_TAG");
    archive->sources_attribute = attribute_named(archive, "SOURCES");
    archive->file_attribute = attribute_named(archive, "COLLECTIVE_FILE");
    archive->blocked_attribute = attribute_named(archive, "BLOCKED");
}
