/* An OTF2 archive's global definitions, translated into a run's.
 *
 * Reading goes in three steps: definitions.c collects the records as they come, in any order;
 * system.c and program.c resolve them into the run; locations.c streams each
 * location's events through the definitions, which then no longer change. */
#ifndef MEDEA_INGEST_OTF2_ARCHIVE_H
#define MEDEA_INGEST_OTF2_ARCHIVE_H
#include "base/sink.h"
#include "ingest/divider.h"
#include <otf2/otf2.h>
#include <stdatomic.h>

#define UNUSED __attribute__((unused))

typedef enum {
    OTF2_DEFINES_STRING,
    OTF2_DEFINES_ATTRIBUTE,
    OTF2_DEFINES_PARAMETER,
    OTF2_DEFINES_NODE,
    OTF2_DEFINES_PROCESS, /* a location group */
    OTF2_DEFINES_LOCATION,
    OTF2_DEFINES_REGION,
    OTF2_DEFINES_GROUP,
    OTF2_DEFINES_COMMUNICATOR,
    OTF2_DEFINES_WINDOW, /* this and the next become communicators of the run too */
    OTF2_DEFINES_FILE_HANDLE,
    OTF2_DEFINES_PARALLEL_IO, /* an I/O paradigm whose handles are collective */
    OTF2_DEFINES_COUNTER,     /* a metric member */
    OTF2_DEFINES_METRIC,      /* a metric class or instance */
    OTF2_DEFINES_SOURCE_LINE,
    OTF2_DEFINES_CONTEXT,
    OTF2_DEFINES_PROPERTY, /* of a location; numbered as they come */
    OTF2_DEFINES_COUNT
} otf2_definition_kind;

/** What a metric record's value at one position stands for. */
typedef struct {
    uint32_t metric; /* in the run, or MEDEA_NONE */
    double scale;
    OTF2_MetricMode mode;
} otf2_counter;

/** One definition of any kind. References are the archive's own ids. */
typedef struct {
    uint64_t id;
    uint32_t name;
    uint32_t index; /* of what it became in the run; MEDEA_NONE until then */
    union {
        const char *text;
        struct {
            uint32_t class_name, parent;
        } node;
        struct {
            uint32_t node, creator;
        } process;
        struct {
            uint32_t process;
            uint8_t type;
            uint64_t event_count;
        } location;
        struct {
            uint32_t file, line;
            uint8_t role, paradigm;
        } source; /* a region or a source line */
        struct {
            const uint64_t *members;
            uint32_t count;
            uint8_t type, paradigm;
            bool has_global_ranks;
        } group;
        struct {
            uint32_t groups[2];           /* the second only in an inter-communicator */
            const uint32_t *global_ranks; /* if set, records' ranks index these processes */
            uint32_t global_count;
            uint32_t parent, io_paradigm; /* of a window or file: the communicator it is made on */
        } communicator;
        struct {
            uint32_t unit;
            uint8_t mode;
            double scale;
        } counter;
        struct {
            const uint32_t *members;      /* NULL in an instance */
            const otf2_counter *counters; /* once translated */
            uint64_t recorder;
            uint32_t count, class_id;
        } metric;
        struct {
            uint32_t region, parent, source_line;
        } context;
        struct {
            uint64_t location;
            OTF2_Type type;
            OTF2_AttributeValue value;
        } property;
    };
} otf2_definition;

typedef struct {
    otf2_definition *items;
    size_t count, capacity;
    medea_map places; /* id to index in `items`; of two with one id, the later */
} otf2_definitions;

typedef struct {
    const char *anchor, *stem; /* the anchor file's path, and that less its extension */
    medea_run *run;
    medea_pool pool;
    otf2_definitions defined[OTF2_DEFINES_COUNT];
    uint64_t ticks_per_second, first_tick, start_ns, chunk_size;

    uint32_t *locations; /* the run's location to its place among the definitions */
    uint32_t *regions;   /* a small region id to the run's region: the quick way */
    size_t small_region_count;
    uint32_t source_attribute, caller_attribute, visits_attribute, iteration_attribute;
    uint32_t probed_comm_attribute, probed_sender_attribute, probed_tag_attribute;
    uint32_t sources_attribute, file_attribute;
    uint32_t *ranks; /* the processes that MPI's groups list by index */
    size_t rank_count;

    bool has_streams;
    uint32_t copy_regions[3];

    bool is_sampled;
    int64_t sample_period_ns; /* 0 if unknown */
    uint32_t blocked_attribute;
    medea_context *contexts; /* by their places among the definitions, as is the next */
    atomic_uint_least64_t *sample_counts;
} otf2_archive;

/** Opens a reader that one thread may use; NULL if the anchor cannot be read. */
OTF2_Reader *medea_otf2_open(const char *anchor);

MEDEA_MUST_USE medea_status medea_otf2_read_definitions(otf2_archive *archive, OTF2_Reader *reader,
                                                        medea_error *err);
void medea_otf2_release(otf2_archive *archive);

static inline otf2_definition *medea_otf2_find(const otf2_archive *archive,
                                               otf2_definition_kind kind, uint64_t id)
{
    const uint64_t *place = medea_map_find(&archive->defined[kind].places, id);
    return place ? &archive->defined[kind].items[*place] : NULL;
}

/** The string with that id, or "". */
const char *medea_otf2_string(const otf2_archive *archive, uint32_t id);

/** Defines the run's locations and communicators; and its regions and metrics. A lack of memory
 * shows in the archive's or the run's pool. */
void medea_otf2_translate_system(otf2_archive *archive);
void medea_otf2_translate_program(otf2_archive *archive);

/* Accelerators: where a stream is, the role of a region, and the regions of copies. */
void medea_otf2_place_stream(otf2_archive *archive, medea_map *devices, const char *name,
                             medea_location *location);
const char *medea_otf2_device_role(const medea_region *region);
void medea_otf2_add_copy_regions(otf2_archive *archive);

/* Steps of that. The first gives regions that only samples can have found their paradigm. */
void medea_otf2_find_sampled_regions(otf2_archive *archive);
uint32_t medea_otf2_add_sampled_region(otf2_archive *archive, medea_region region);
void medea_otf2_translate_contexts(otf2_archive *archive);

/** Gives `sink` the events of every location, and notes in the run what was missing. */
MEDEA_MUST_USE medea_status medea_otf2_read_locations(const otf2_archive *archive, medea_sink *sink,
                                                      medea_error *err);

#endif
