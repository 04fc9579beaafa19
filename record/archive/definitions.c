#include "record/archive/definitions.h"
#include <stdlib.h>

/* A definition must fit one of OTF2's chunks; only C++ templates come near this. */
enum { MAX_STRING_BYTES = 64 * 1024 };

/* Returns whether `key` is new. Either way `*reference` numbers the keys in order of arrival. */
static bool is_new(medea_map *known, uint64_t key, uint32_t *reference)
{
    size_t count = known->count;
    medea_map_entry *entry = medea_entry(known, key);
    if (known->count > count)
        entry->number = count;
    *reference = (uint32_t)entry->number;
    return known->count > count;
}

OTF2_StringRef medea_define_string(medea_definitions *definitions, const char *text)
{
    OTF2_StringRef string;
    if (is_new(&definitions->strings, medea_hash_text(text), &string)) {
        char *printable = medea_text("%.*s", MAX_STRING_BYTES, text);
        medea_make_printable(printable);
        OTF2_GlobalDefWriter_WriteString(definitions->writer, string, printable);
        free(printable);
    }
    return string;
}

static void write_attribute(medea_definitions *definitions, OTF2_AttributeRef attribute,
                            const char *name, const char *description, OTF2_Type type)
{
    OTF2_StringRef name_string = medea_define_string(definitions, name);
    OTF2_GlobalDefWriter_WriteAttribute(definitions->writer, attribute, name_string,
                                        medea_define_string(definitions, description), type);
}

void medea_definitions_begin(medea_definitions *definitions)
{
    OTF2_GlobalDefWriter *writer = definitions->writer;
    OTF2_GlobalDefWriter_WriteClockProperties(writer, 1000000000, 0, definitions->recording->end_ns,
                                              definitions->recording->start_wall_ns);
    medea_define_string(definitions, "");
    OTF2_GlobalDefWriter_WriteParadigm(writer, OTF2_PARADIGM_MPI,
                                       medea_define_string(definitions, "MPI"),
                                       OTF2_PARADIGM_CLASS_PROCESS);
    OTF2_GlobalDefWriter_WriteParadigm(writer, OTF2_PARADIGM_OPENMP,
                                       medea_define_string(definitions, "OpenMP"),
                                       OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN);
    write_attribute(definitions, MEDEA_ATTRIBUTE_SOURCE, "SOURCE_CODE_LOCATION",
                    "Where the call was made", OTF2_TYPE_SOURCE_CODE_LOCATION);
    write_attribute(definitions, MEDEA_ATTRIBUTE_CALLER, "CALLER",
                    "The function that made the call", OTF2_TYPE_STRING);
    write_attribute(definitions, MEDEA_ATTRIBUTE_VISITS, "VISITS",
                    "How many failed polls the visit stands for", OTF2_TYPE_UINT64);
    write_attribute(definitions, MEDEA_ATTRIBUTE_ITERATION, "ITERATION",
                    "The number of the iteration", OTF2_TYPE_UINT64);
    write_attribute(definitions, MEDEA_ATTRIBUTE_PROBED_COMM, "PROBED_COMM",
                    "The communicator of the message that a probe found", OTF2_TYPE_COMM);
    write_attribute(definitions, MEDEA_ATTRIBUTE_PROBED_SENDER, "PROBED_SENDER",
                    "Its sender's rank there; undefined if the probe found nothing",
                    OTF2_TYPE_UINT32);
    write_attribute(definitions, MEDEA_ATTRIBUTE_PROBED_TAG, "PROBED_TAG", "Its tag",
                    OTF2_TYPE_UINT32);
    write_attribute(definitions, MEDEA_ATTRIBUTE_SOURCES, "SOURCES",
                    "The ranks that a neighbourhood collective receives from", OTF2_TYPE_GROUP);
    write_attribute(definitions, MEDEA_ATTRIBUTE_COLLECTIVE_FILE, "COLLECTIVE_FILE",
                    "The file of a collective call that moves no data", OTF2_TYPE_IO_HANDLE);
    write_attribute(definitions, MEDEA_ATTRIBUTE_BLOCKED, "BLOCKED",
                    "The nanoseconds for which the thread slept from this sample on",
                    OTF2_TYPE_UINT64);
}

void medea_definitions_select(medea_definitions *definitions, const medea_recorded_process *process)
{
    definitions->process = process;
    medea_map_clear(&definitions->process_regions);
    medea_map_clear(&definitions->process_sites);
    medea_regions_learn(process);
}

static uint64_t hash_source(const medea_place *place)
{
    return medea_hash_number(medea_hash_text(place->file ? place->file : ""), place->line);
}

OTF2_RegionRef medea_define_described(medea_definitions *definitions, medea_described_region what)
{
    const medea_place *place = &what.place;
    uint64_t key =
        medea_hash_number(medea_hash_text(place->symbol), hash_source(place) + what.paradigm);
    OTF2_RegionRef region;
    if (is_new(&definitions->regions, key, &region)) {
        OTF2_StringRef name = medea_define_string(definitions, what.name);
        OTF2_StringRef canonical = medea_define_string(definitions, place->symbol);
        OTF2_StringRef file =
            place->file ? medea_define_string(definitions, place->file) : OTF2_UNDEFINED_STRING;
        OTF2_GlobalDefWriter_WriteRegion(
            definitions->writer, region, name, canonical, medea_define_string(definitions, ""),
            what.role, what.paradigm, OTF2_REGION_FLAG_NONE, file, place->line, 0);
    }
    return region;
}

OTF2_RegionRef medea_define_program(medea_definitions *definitions)
{
    return medea_define_described(definitions, medea_regions_program(definitions->process));
}

OTF2_RegionRef medea_define_region(medea_definitions *definitions, const medea_raw_event *event)
{
    uint64_t site = event->kind == MEDEA_RAW_ENTER_OPENMP ? event->words[1] : 0;
    uint64_t key = medea_hash_number(medea_hash_number(event->words[0], site), event->kind);
    const medea_map_entry *known = medea_map_find(&definitions->process_regions, key);
    if (known)
        return (OTF2_RegionRef)known->number;
    OTF2_RegionRef region = medea_define_described(
        definitions, medea_regions_describe(definitions->recording, definitions->process,
                                            event->kind, event->words[0], site));
    medea_entry(&definitions->process_regions, key)->number = region;
    return region;
}

OTF2_SourceCodeLocationRef medea_define_source(medea_definitions *definitions,
                                               const medea_place *place)
{
    OTF2_SourceCodeLocationRef source = OTF2_UNDEFINED_SOURCE_CODE_LOCATION;
    if (place->file && is_new(&definitions->sources, hash_source(place), &source))
        OTF2_GlobalDefWriter_WriteSourceCodeLocation(definitions->writer, source,
                                                     medea_define_string(definitions, place->file),
                                                     place->line);
    return source;
}

medea_site medea_define_site(medea_definitions *definitions, uint64_t address)
{
    const medea_map_entry *known = medea_map_find(&definitions->process_sites, address);
    if (known)
        return (medea_site){(uint32_t)(known->number >> 32), (uint32_t)known->number};
    const medea_place *place =
        medea_symbols_find(definitions->recording, definitions->process, address, true);
    const medea_site site = {medea_define_source(definitions, place),
                             medea_define_string(definitions, place->function)};
    medea_entry(&definitions->process_sites, address)->number =
        medea_raw_pair(site.source, site.caller);
    return site;
}

OTF2_ParameterRef medea_define_dependence(medea_definitions *definitions, medea_dependence kind)
{
    static const char *const names[] = {"depend(in)",        "depend(out)",    "detach",
                                        "omp_fulfill_event", "depend(source)", "depend(sink)"};
    OTF2_ParameterRef parameter;
    if (is_new(&definitions->parameters, kind, &parameter))
        OTF2_GlobalDefWriter_WriteParameter(definitions->writer, parameter,
                                            medea_define_string(definitions, names[kind]),
                                            OTF2_PARAMETER_TYPE_UINT64);
    return parameter;
}

static void write_metric(medea_definitions *definitions, OTF2_MetricRef metric, const char *name,
                         const char *unit, bool is_total)
{
    const OTF2_StringRef name_string = medea_define_string(definitions, name);
    OTF2_GlobalDefWriter_WriteMetricMember(
        definitions->writer, metric, name_string, medea_define_string(definitions, ""),
        is_total ? OTF2_METRIC_TYPE_OTHER : OTF2_METRIC_TYPE_USER,
        is_total ? OTF2_METRIC_ACCUMULATED_START : OTF2_METRIC_ABSOLUTE_POINT, OTF2_TYPE_DOUBLE,
        OTF2_BASE_DECIMAL, 0, medea_define_string(definitions, unit));
    OTF2_GlobalDefWriter_WriteMetricClass(definitions->writer, metric, 1, &metric,
                                          OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_CPU);
}

OTF2_MetricRef medea_define_counter(medea_definitions *definitions, uint64_t name)
{
    OTF2_MetricRef metric;
    if (is_new(&definitions->metrics, name, &metric))
        write_metric(definitions, metric, medea_regions_name(name), "", false);
    return metric;
}

OTF2_MetricRef medea_define_total(medea_definitions *definitions, const char *name,
                                  const char *unit)
{
    OTF2_MetricRef metric;
    if (is_new(&definitions->metrics, medea_hash_number(medea_hash_text(name), 1), &metric))
        write_metric(definitions, metric, name, unit, true);
    return metric;
}
