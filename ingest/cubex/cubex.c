/* The archive. Its headers are walked here, because libarchive refuses the files of CubeWriter 4.8,
 * whose checksums are all wrong. The anchor usually comes last, so the file is held in memory. */
#include "base/text.h"
#include "ingest/cubex/cube.h"
#include "ingest/format.h"
#include <stdlib.h>

enum { BLOCK = 512, NAME_LENGTH = 100, SIZE_AT = 124, SIZE_LENGTH = 12, MAGIC_AT = 257 };

typedef struct {
    medea_names names;
    medea_field *contents;
    size_t capacity;
    bool cut_off;
} tar_members;

/* Octal digits, or base 256 after a first byte of 0x80. */
static uint64_t member_size(const char *header)
{
    const unsigned char *digits = (const unsigned char *)header + SIZE_AT;
    uint64_t size = 0;
    for (size_t i = 0; i < SIZE_LENGTH; i++)
        if (digits[0] == 0x80)
            size = size << 8 | (i ? digits[i] : 0);
        else if (digits[i] >= '0' && digits[i] <= '7')
            size = size << 3 | (digits[i] - (unsigned)'0');
    return size;
}

static medea_field member_name(const char *header)
{
    const size_t length = strnlen(header, NAME_LENGTH);
    const char *slash = memrchr(header, '/', length);
    return medea_field_between(slash ? slash + 1 : header, header + length);
}

/* Takes the next member off `*rest`; what there is of it, if the bytes end first. */
static bool next_member(medea_field *rest, medea_field *name, medea_field *content, bool *whole)
{
    if (rest->length < BLOCK || memcmp(rest->text + MAGIC_AT, "ustar", 5) != 0)
        return false;
    const uint64_t size = member_size(rest->text);
    const bool is_file = rest->text[156] == '0' || rest->text[156] == '\0';
    *name = is_file ? member_name(rest->text) : medea_field_of("");
    *whole = size <= rest->length - BLOCK;
    *content = (medea_field){rest->text + BLOCK, *whole ? size : rest->length - BLOCK};
    const size_t step =
        MEDEA_MIN(rest->length, (content->length + 2 * (size_t)BLOCK - 1) / BLOCK * BLOCK);
    *rest = (medea_field){rest->text + step, rest->length - step};
    return true;
}

static medea_status list_members(medea_field rest, tar_members *members, medea_error *err)
{
    medea_field name, content;
    bool whole = true;
    while (next_member(&rest, &name, &content, &whole) && whole) {
        const uint32_t id = medea_names_add(&members->names, name.text, name.length);
        if (id == MEDEA_NONE ||
            !medea_reserve(members->contents, members->capacity, (size_t)id + 1))
            return medea_fail_memory(err);
        members->contents[id] = content;
    }
    members->cut_off = !whole || (rest.length > 0 && *rest.text);
    return MEDEA_OK;
}

static const medea_field *find_member(const tar_members *members, const char *name)
{
    const uint32_t id = medea_names_find(&members->names, name, strlen(name));
    return id == MEDEA_NONE ? NULL : &members->contents[id];
}

/* A metric without files is 0 everywhere, or one that Cube computes when it shows it. */
static medea_status read_metric(medea_cube *cube, const medea_cube_metric *metric,
                                const tar_members *members, medea_sink *sink, medea_error *err)
{
    const long long id = metric->id;
    const medea_field *index =
        find_member(members, medea_pool_format(&cube->pool, "%lld.index", id));
    const medea_field *data = find_member(members, medea_pool_format(&cube->pool, "%lld.data", id));
    if (!index != !data && !members->cut_off)
        medea_run_repair(cube->run, "skipped_metric", 1,
                         "the metric %s lacks its index or its data, and was left out",
                         metric->name);
    if (!index || !data)
        return MEDEA_OK;
    const medea_status status = medea_cube_read_values(cube, metric, *index, *data, sink, err);
    if (status == MEDEA_ERR_DATA)
        medea_error_prefix(err, "metric %s", metric->name);
    return status;
}

static medea_status read_members(medea_cube *cube, const tar_members *members, medea_sink *sink,
                                 medea_error *err)
{
    const medea_field *anchor = find_member(members, "anchor.xml");
    if (!anchor)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "anchor.xml, without which the values mean nothing, is missing; the "
                          "file is cut off, or is no Cube 4 profile");
    medea_status status = medea_cube_read_anchor(cube, *anchor, err);
    if (status == MEDEA_OK)
        status = medea_cube_find_tasks(cube, err);
    for (size_t i = 0; status == MEDEA_OK && i < cube->metric_count; i++)
        status = read_metric(cube, &cube->metrics[i], members, sink, err);
    if (members->cut_off)
        medea_run_repair(cube->run, "cut_off", 1,
                         "the file is cut off; the whole metrics before the cut were read");
    if (status == MEDEA_OK && cube->pool.failed)
        return medea_fail_memory(err);
    if (status == MEDEA_OK && cube->run->metric_count == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "no metric has values");
    return status;
}

static medea_status read_cubex(medea_input *input, medea_sink *sink, medea_error *err)
{
    medea_text whole = {0};
    tar_members members = {0};
    medea_cube cube = {0};
    medea_status status = medea_input_whole(input, SIZE_MAX, &whole, err);
    if (status == MEDEA_OK)
        status = list_members((medea_field){whole.data, whole.length}, &members, err);
    if (status == MEDEA_OK)
        status = sink->begin_run(sink, NULL, &cube.run, err);
    if (status == MEDEA_OK && (status = read_members(&cube, &members, sink, err)) == MEDEA_ERR_DATA)
        medea_error_prefix(err, "%s", input->name);
    medea_text_release(&whole);
    if (status == MEDEA_OK)
        status = sink->end_run(sink, err);
    medea_names_release(&members.names);
    free(members.contents);
    free(cube.metrics);
    free(cube.nodes);
    medea_map_release(&cube.tasks.copies);
    medea_pool_release(&cube.pool);
    return status;
}

static medea_match recognise_cubex(const medea_input *input)
{
    medea_field rest = {input->head, input->head_length}, name, content;
    bool whole;
    while (next_member(&rest, &name, &content, &whole))
        if (medea_field_is(name, "anchor.xml|remapping.spec") ||
            medea_field_starts(content, "CUBEX.") || medea_field_starts(content, "ZCUBEX.") ||
            medea_field_ends(medea_field_of(input->path), ".cubex"))
            return MEDEA_MATCH_SURE;
    return MEDEA_MATCH_NONE;
}

const medea_format medea_cubex_format = {.name = "cubex",
                                         .description = "a Cube 4 profile of Score-P or Scalasca",
                                         .recognise = recognise_cubex,
                                         .read = read_cubex};
