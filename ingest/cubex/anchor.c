/* anchor.xml. Cube 4.0 says machine, node, process and thread where later versions say
 * systemtreenode, locationgroup and location. */
#define ZLIB_CONST
#include "base/text.h"
#include "ingest/cubex/cube.h"
#include "ingest/mpi_calls.h"
#include <expat.h>
#include <stdlib.h>
#include <zlib.h>

enum { PIECE_BYTES = 1 << 16, LONGEST_TEXT_BYTES = 1 << 20 };

typedef enum { IN_OTHER, IN_METRIC, IN_REGION, IN_HOST, IN_GROUP, IN_LOCATION } definition;

typedef struct {
    medea_cube *cube;
    XML_Parser parser;
    const char *problem;
    medea_text text; /* of the innermost element */
    definition within;
    medea_region region;
    int64_t region_id;
    medea_map regions; /* the anchor's ids to the run's */
    uint32_t node;
    medea_cube_location location; /* its group's fields last from one to the next */
    medea_cube_location *locations;
    size_t location_count, location_capacity;
} anchor_reader;

static void stop(anchor_reader *reader, const char *problem)
{
    reader->problem = problem;
    XML_StopParser(reader->parser, XML_FALSE);
}

static void lack_memory(anchor_reader *reader)
{
    reader->cube->pool.failed = true;
    stop(reader, "out of memory");
}

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcasecmp(attributes[0], name) == 0)
            return attributes[1];
    return "";
}

static int64_t number(const char *text)
{
    int64_t value;
    return medea_parse_integer(text, strlen(text), &value) ? value : -1;
}

static uint32_t line_number(const char *text)
{
    const int64_t line = number(text);
    return line > 0 && line < INT32_MAX ? (uint32_t)line : 0;
}

static void begin_metric(anchor_reader *reader, const char **attributes)
{
    medea_cube *cube = reader->cube;
    if (!medea_reserve(cube->metrics, cube->metric_capacity, cube->metric_count + 1)) {
        lack_memory(reader);
        return;
    }
    cube->metrics[cube->metric_count++] =
        (medea_cube_metric){number(attribute(attributes, "id")), "", "", "",
                            medea_ends_with(attribute(attributes, "type"), "INCLUSIVE")};
    reader->within = IN_METRIC;
}

static void begin_region(anchor_reader *reader, const char **attributes)
{
    const char *file = attribute(attributes, "mod");
    reader->region =
        (medea_region){.name = "",
                       .file = *file ? medea_pool_text(&reader->cube->pool, file) : NULL,
                       .line = line_number(attribute(attributes, "begin"))};
    reader->region_id = number(attribute(attributes, "id"));
    reader->within = IN_REGION;
}

static void end_region(anchor_reader *reader)
{
    medea_run *run = reader->cube->run;
    const uint32_t region = reader->region.paradigm
                                ? medea_mpi_add_stated_region(run, reader->region)
                                : medea_mpi_add_region(run, reader->region);
    if (region == MEDEA_NONE ||
        !medea_map_insert(&reader->regions, (uint64_t)reader->region_id, region))
        lack_memory(reader);
}

static void begin_node(anchor_reader *reader, const char **attributes)
{
    medea_cube *cube = reader->cube;
    const uint64_t *region =
        medea_map_find(&reader->regions, (uint64_t)number(attribute(attributes, "calleeId")));
    if (!region) {
        stop(reader, "a call node refers to a region that is not defined");
        return;
    }
    const medea_site site = {.file = attribute(attributes, "mod"),
                             .line = line_number(attribute(attributes, "line"))};
    const medea_callpath path = {
        reader->node == MEDEA_NONE ? MEDEA_NONE : cube->nodes[reader->node].callpath,
        (uint32_t)*region, site.line ? medea_run_add_site(cube->run, &site) : 0};
    const uint32_t callpath = medea_run_add_callpath(cube->run, path);
    if (cube->run->pool.failed ||
        !medea_reserve(cube->nodes, cube->node_capacity, cube->node_count + 1)) {
        lack_memory(reader);
        return;
    }
    cube->nodes[cube->node_count] = (medea_cube_node){reader->node, callpath};
    reader->node = (uint32_t)cube->node_count++;
}

static void XMLCALL begin_element(void *context, const char *name, const char **attributes)
{
    anchor_reader *reader = context;
    medea_cube_location *location = &reader->location;
    medea_run *run = reader->cube->run;
    const medea_field element = medea_field_of(name);
    medea_text_clear(&reader->text);
    if (medea_field_is(element, "cnode")) {
        begin_node(reader, attributes);
    } else if (medea_field_is(element, "region")) {
        begin_region(reader, attributes);
    } else if (medea_field_is(element, "metric")) {
        begin_metric(reader, attributes);
    } else if (medea_field_is(element, "systemtreenode|machine|node")) {
        reader->within = IN_HOST;
    } else if (medea_field_is(element, "locationgroup|process")) {
        reader->within = IN_GROUP;
        location->group_rank = location->group++;
        location->in_process = true;
    } else if (medea_field_is(element, "location|thread")) {
        reader->within = IN_LOCATION;
        location->id = location->rank = number(attribute(attributes, "id"));
        location->name = location->type = "thread";
    } else if (medea_field_is(element, "attr") &&
               strcmp(attribute(attributes, "key"), "Creator") == 0) {
        medea_run_set(run, &run->metadata, "creator", attribute(attributes, "value"));
    }
}

/* Where the text of `element` belongs; NULL if it is not kept as text. */
static const char **text_field(anchor_reader *reader, const char *element)
{
    medea_cube *cube = reader->cube;
    medea_cube_metric none,
        *metric = cube->metric_count ? &cube->metrics[cube->metric_count - 1] : &none;
    const struct {
        definition within;
        const char *element, **field;
    } fields[] = {{IN_METRIC, "uniq_name", &metric->name},
                  {IN_METRIC, "dtype", &metric->value_type},
                  {IN_METRIC, "uom", &metric->unit},
                  {IN_REGION, "name", &reader->region.name},
                  {IN_REGION, "paradigm", &reader->region.paradigm},
                  {IN_REGION, "role", &reader->region.role},
                  {IN_HOST, "name", &reader->location.host},
                  {IN_LOCATION, "name", &reader->location.name},
                  {IN_LOCATION, "type", &reader->location.type}};
    for (size_t i = 0; metric != &none && i < MEDEA_COUNT(fields); i++)
        if (fields[i].within == reader->within && strcmp(fields[i].element, element) == 0)
            return fields[i].field;
    return NULL;
}

/* Cube spells out some of OTF2's roles, and has a word for none. */
static const char *in_own_words(const char *element, const char *text)
{
    static const char *const words[][3] = {{"role", "implicit barrier", "implicit_barrier"},
                                           {"role", "one2all", "coll_one2all"},
                                           {"role", "all2one", "coll_all2one"},
                                           {"role", "all2all", "coll_all2all"},
                                           {"role", "other collective", "coll_other"},
                                           {"role", "unknown", ""},
                                           {"paradigm", "unknown", ""},
                                           {"uom", "sec", "s"},
                                           {"uom", "occ", ""},
                                           {"uom", "#", ""},
                                           {"uniq_name", "bytes_rcvd", "bytes_received"},
                                           {"uniq_name", "comms_send", "messages_sent"},
                                           {"uniq_name", "comms_recv", "messages_received"},
                                           {"uniq_name", "Time", "time"},
                                           {"uniq_name", "Visits", "visits"}};
    for (size_t i = 0; i < MEDEA_COUNT(words); i++)
        if (strcmp(words[i][0], element) == 0 && strcmp(words[i][1], text) == 0)
            return words[i][2];
    return text;
}

static void end_location(anchor_reader *reader)
{
    if (medea_reserve(reader->locations, reader->location_capacity, reader->location_count + 1))
        reader->locations[reader->location_count++] = reader->location;
    else
        lack_memory(reader);
}

static void XMLCALL end_element(void *context, const char *name)
{
    anchor_reader *reader = context;
    medea_cube_location *location = &reader->location;
    const medea_field element = medea_field_of(name);
    const char *text = medea_text_string(&reader->text), **field = text_field(reader, name);
    if (reader->problem)
        return;
    if (field) {
        text += reader->within == IN_HOST && medea_starts_with(text, "node ") ? strlen("node ") : 0;
        *field = medea_pool_text(&reader->cube->pool, in_own_words(name, text));
    } else if (medea_field_is(element, "cnode")) {
        reader->node = reader->cube->nodes[reader->node].parent;
    } else if (medea_field_is(element, "rank")) {
        *(reader->within == IN_GROUP ? &location->group_rank : &location->rank) = number(text);
    } else if (reader->within == IN_GROUP && medea_field_is(element, "type")) {
        location->in_process = strcmp(text, "process") == 0;
    } else if (reader->within == IN_REGION && medea_field_is(element, "region")) {
        end_region(reader);
        reader->within = IN_OTHER;
    } else if (reader->within == IN_LOCATION && medea_field_is(element, "location|thread")) {
        end_location(reader);
        reader->within = IN_OTHER;
    }
}

static void XMLCALL add_text(void *context, const char *text, int length)
{
    anchor_reader *reader = context;
    if (reader->text.length < LONGEST_TEXT_BYTES)
        medea_text_add_bytes(&reader->text, text, (size_t)length);
}

static bool parse_plain(anchor_reader *reader, medea_field rest)
{
    for (size_t at = 0; at < rest.length; at += PIECE_BYTES)
        if (XML_Parse(reader->parser, rest.text + at, (int)MEDEA_MIN(rest.length - at, PIECE_BYTES),
                      XML_FALSE) != XML_STATUS_OK)
            return false;
    return true;
}

static bool parse_gzipped(anchor_reader *reader, medea_field packed)
{
    char piece[PIECE_BYTES];
    z_stream stream = {.next_in = (const Bytef *)packed.text, .avail_in = (uInt)packed.length};
    int state = inflateInit2(&stream, MAX_WBITS + 16);
    bool parsed = true;
    while (state == Z_OK && parsed) {
        stream.next_out = (Bytef *)piece;
        stream.avail_out = sizeof piece;
        state = inflate(&stream, Z_NO_FLUSH);
        parsed = parse_plain(reader, (medea_field){piece, sizeof piece - stream.avail_out});
    }
    inflateEnd(&stream);
    if (parsed && state != Z_STREAM_END)
        reader->problem = "its compressed data are damaged";
    return parsed && !reader->problem;
}

medea_status medea_cube_read_anchor(medea_cube *cube, medea_field anchor, medea_error *err)
{
    anchor_reader reader = {.cube = cube, .parser = XML_ParserCreate(NULL), .node = MEDEA_NONE};
    if (!reader.parser)
        return medea_fail_memory(err);
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, begin_element, end_element);
    XML_SetCharacterDataHandler(reader.parser, add_text);
    const bool parsed = (medea_field_starts(anchor, "\x1f\x8b") ? parse_gzipped(&reader, anchor)
                                                                : parse_plain(&reader, anchor)) &&
                        XML_Parse(reader.parser, "", 0, XML_TRUE) == XML_STATUS_OK;
    medea_status status;
    if (cube->pool.failed || reader.text.failed)
        status = medea_fail_memory(err);
    else if (!parsed)
        status = medea_fail(err, MEDEA_ERR_DATA, "anchor.xml: line %lu: %s",
                            (unsigned long)XML_GetCurrentLineNumber(reader.parser),
                            reader.problem ? reader.problem
                                           : XML_ErrorString(XML_GetErrorCode(reader.parser)));
    else
        status = medea_cube_add_locations(cube, reader.locations, reader.location_count, err);
    XML_ParserFree(reader.parser);
    medea_text_release(&reader.text);
    medea_map_release(&reader.regions);
    free(reader.locations);
    return status;
}
