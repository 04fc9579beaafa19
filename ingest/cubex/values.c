/* One metric's index and data.
 *
 * index: "CUBEX.INDEX", the 32-bit number 1 in the writer's byte order, a 16-bit version, a byte
 *        that is 1 if only some rows are stored, and then their count and places (32 bits each).
 * data:  "CUBEX.DATA" and the rows; or "ZCUBEX.DATA", a count, three 64-bit numbers per row of
 *        which the last is its packed size, and the rows, each packed by zlib. */
#include "base/progress.h"
#include "ingest/cubex/cube.h"
#include <stdlib.h>
#include <zlib.h>

enum { ORDER_AT = 11, SPARSE_AT = 17, COUNT_AT = 18, PLACES_AT = 22, PACKED_ENTRY_BYTES = 24 };

typedef enum { UNSIGNED, SIGNED, REAL } number_form;

typedef struct {
    const char *names;
    size_t size, offset, width; /* of a value; and of the number in it that counts */
    number_form form;
    medea_metric_kind kind;
} value_type;

static const value_type types[] = {
    {"DOUBLE|FLOAT", 8, 0, 8, REAL, MEDEA_METRIC_TOTAL},
    {"MINDOUBLE", 8, 0, 8, REAL, MEDEA_METRIC_MINIMUM},
    {"MAXDOUBLE", 8, 0, 8, REAL, MEDEA_METRIC_LEVEL},
    {"TAU_ATOMIC", 36, 20, 8, REAL, MEDEA_METRIC_TOTAL}, /* count, least, most, sum, squares */
    {"INT8", 1, 0, 1, SIGNED, MEDEA_METRIC_TOTAL},
    {"INT16|SHORT INT|SIGNED SHORT INT", 2, 0, 2, SIGNED, MEDEA_METRIC_TOTAL},
    {"INT32|INT|SIGNED INT", 4, 0, 4, SIGNED, MEDEA_METRIC_TOTAL},
    {"INT64|INTEGER|SIGNED INTEGER", 8, 0, 8, SIGNED, MEDEA_METRIC_TOTAL},
    {"UINT8|CHAR", 1, 0, 1, UNSIGNED, MEDEA_METRIC_TOTAL},
    {"UINT16|UNSIGNED SHORT INT", 2, 0, 2, UNSIGNED, MEDEA_METRIC_TOTAL},
    {"UINT32|UNSIGNED INT", 4, 0, 4, UNSIGNED, MEDEA_METRIC_TOTAL},
    {"UINT64|UNSIGNED INTEGER", 8, 0, 8, UNSIGNED, MEDEA_METRIC_TOTAL}};

typedef struct {
    const medea_cube *cube;
    const medea_cube_metric *metric;
    const value_type *type;
    bool big_endian;
    double limit; /* Score-P's least time of no visit is 2^64 ticks */
    size_t row_bytes;
    medea_field rows;    /* what is left of the data */
    medea_field entries; /* and of the packed sizes; NULL if the rows are plain */
    char *unpacked;
    double *values; /* by call path and column; NaN where none is stored */
    medea_pool pool;
} value_reader;

static uint64_t read_bits(const value_reader *reader, const char *bytes, size_t width)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < width; i++)
        bits = bits << 8 | (unsigned char)bytes[reader->big_endian ? i : width - 1 - i];
    return bits;
}

/* NaN for what is no measurement: a counter that ran backwards, or the minimum of nothing. */
static double read_value(const value_reader *reader, const char *bytes)
{
    const value_type *type = reader->type;
    const uint64_t bits = read_bits(reader, bytes + type->offset, type->width);
    const uint64_t sign = UINT64_C(1) << (8 * type->width - 1) % 64;
    double real;
    memcpy(&real, &bits, sizeof real);
    if (type->form == REAL)
        return fabs(real) < reader->limit ? real : NAN;
    if (type->form == SIGNED && bits >= sign)
        return -1 - (double)(~bits & (sign - 1));
    return bits <= INT64_MAX ? (double)bits : NAN;
}

static const char *take(medea_field *rest, uint64_t length)
{
    if (length > rest->length)
        return NULL;
    *rest = (medea_field){rest->text + length, rest->length - length};
    return rest->text - length;
}

/* NULL if the data end, or are damaged. */
static const char *next_row(value_reader *reader)
{
    if (!reader->entries.text)
        return take(&reader->rows, reader->row_bytes);
    uint64_t size = 0;
    for (const char *entry; size == 0 && (entry = take(&reader->entries, PACKED_ENTRY_BYTES));)
        size = read_bits(reader, entry + 16, 8);
    const char *packed = take(&reader->rows, size);
    uLongf length = reader->row_bytes;
    return packed &&
                   uncompress((Bytef *)reader->unpacked, &length, (const Bytef *)packed, size) ==
                       Z_OK &&
                   length == reader->row_bytes
               ? reader->unpacked
               : NULL;
}

static bool open_rows(value_reader *reader, medea_field data)
{
    const bool packed = medea_field_starts(data, "ZCUBEX.DATA");
    if (!packed && !medea_field_starts(data, "CUBEX.DATA"))
        return false;
    take(&data, strlen("CUBEX.DATA") + packed);
    if (packed) {
        const char *bytes = take(&data, 8);
        const uint64_t count = bytes ? read_bits(reader, bytes, 8) : UINT64_MAX;
        if (count > data.length / PACKED_ENTRY_BYTES)
            return false;
        reader->entries.length = count * PACKED_ENTRY_BYTES;
        reader->entries.text = take(&data, reader->entries.length);
    }
    reader->rows = data;
    return true;
}

/* The node of each place in an index. Exclusive metrics count depth first. Inclusive ones count a
 * root, and then, depth first, all children of each node together. */
static uint32_t *order_nodes(value_reader *reader)
{
    const medea_cube_node *nodes = reader->cube->nodes;
    const size_t count = reader->cube->node_count;
    uint32_t *order = medea_pool_take(&reader->pool, count, sizeof *order);
    uint32_t *children = medea_pool_take(&reader->pool, count, sizeof *children);
    if (!order || !children)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (nodes[i].parent != MEDEA_NONE)
            children[nodes[i].parent]++;
    for (uint32_t i = 0, next = 0; i < count; i++) { /* a count becomes the next child's place */
        const uint32_t place = nodes[i].parent == MEDEA_NONE ? next++ : children[nodes[i].parent]++;
        order[reader->metric->inclusive ? place : i] = i;
        const uint32_t own = children[i];
        children[i] = next;
        next += own;
    }
    return order;
}

static void add_row(value_reader *reader, uint32_t callpath, const char *row)
{
    medea_run *run = reader->cube->run;
    const medea_metric_kind kind = reader->type->kind;
    double *sums = reader->values + callpath * run->location_count;
    for (size_t i = 0; i < run->location_count; i++) {
        const double value = read_value(reader, row + i * reader->type->size);
        if (isnan(value) && kind == MEDEA_METRIC_TOTAL)
            medea_run_repair(run, "bad_value", 1, "an impossible value of %s was left out",
                             reader->metric->name);
        else
            sums[i] = kind == MEDEA_METRIC_MINIMUM ? fmin(sums[i], value)
                      : kind == MEDEA_METRIC_LEVEL ? fmax(sums[i], value)
                      : isnan(sums[i])             ? value
                                                   : sums[i] + value;
    }
}

static medea_status read_rows(value_reader *reader, medea_field index, medea_field data,
                              medea_error *err)
{
    const medea_cube *cube = reader->cube;
    const uint32_t *order = order_nodes(reader);
    if (!order)
        return medea_fail_memory(err);
    if (index.length <= SPARSE_AT || !medea_field_starts(index, "CUBEX.INDEX"))
        return medea_fail(err, MEDEA_ERR_DATA, "its index is damaged");
    reader->big_endian = index.text[ORDER_AT] == 0;
    const bool sparse = index.text[SPARSE_AT] != 0;
    const uint64_t count = !sparse                    ? cube->node_count
                           : index.length < PLACES_AT ? 0
                                                      : read_bits(reader, index.text + COUNT_AT, 4);
    if (sparse && index.length < PLACES_AT + 4 * count)
        return medea_fail(err, MEDEA_ERR_DATA, "its index is damaged");
    if (count > 0 && !open_rows(reader, data))
        return medea_fail(err, MEDEA_ERR_DATA, "its data are damaged");
    for (size_t i = 0; i < count; i++) {
        const uint64_t place = sparse ? read_bits(reader, index.text + PLACES_AT + 4 * i, 4) : i;
        const char *row = next_row(reader);
        if (place >= cube->node_count || !row)
            return medea_fail(err, MEDEA_ERR_DATA, "row %zu of %zu %s", i + 1, (size_t)count,
                              row ? "belongs to no call node" : "is missing or damaged");
        add_row(reader, cube->nodes[order[place]].callpath, row);
    }
    if (!reader->entries.text && reader->rows.length > 0)
        return medea_fail(err, MEDEA_ERR_DATA, "its data hold more than its index lists");
    return medea_progress("reading a profile", -1, err);
}

/* Zeros are left out, but for minima: Cube counts them in a caller's inclusive value. */
static medea_status give_cells(value_reader *reader, uint32_t metric, medea_sink *sink,
                               medea_error *err)
{
    const medea_run *run = reader->cube->run;
    const bool inclusive = reader->metric->inclusive;
    medea_profile_cell *cells = medea_pool_take(&reader->pool, run->location_count, sizeof *cells);
    medea_status status = cells && metric != MEDEA_NONE ? MEDEA_OK : medea_fail_memory(err);
    for (uint32_t callpath = 0; status == MEDEA_OK && callpath < run->callpath_count; callpath++) {
        size_t count = 0;
        for (size_t i = 0; i < run->location_count; i++) {
            const double value = reader->values[callpath * run->location_count + i];
            if (!isnan(value) && (value != 0 || reader->type->kind == MEDEA_METRIC_MINIMUM))
                cells[count++] = (medea_profile_cell){
                    reader->cube->columns[i], callpath, metric, MEDEA_NONE, inclusive ? value : NAN,
                    inclusive ? NAN : value};
        }
        status = sink->profile(sink, cells, count, err);
    }
    return status;
}

static const value_type *find_type(const char *name)
{
    for (size_t i = 0; i < MEDEA_COUNT(types); i++)
        if (medea_field_is(medea_field_of(name), types[i].names))
            return &types[i];
    return NULL;
}

medea_status medea_cube_read_values(medea_cube *cube, const medea_cube_metric *metric,
                                    medea_field index, medea_field data, medea_sink *sink,
                                    medea_error *err)
{
    medea_run *run = cube->run;
    value_reader reader = {.cube = cube, .metric = metric, .type = find_type(metric->value_type)};
    if (!reader.type || medea_run_find_metric(run, metric->name) != MEDEA_NONE) {
        medea_run_repair(run, "skipped_metric", 1, "the metric %s was left out: %s", metric->name,
                         reader.type ? "another has its name"
                                     : "its values are not single numbers");
        return MEDEA_OK;
    }
    const size_t count = run->callpath_count * run->location_count;
    reader.limit = strcmp(metric->name, "min_time") == 0 ? 1e9 : 1e300;
    reader.row_bytes = run->location_count * reader.type->size;
    reader.unpacked = medea_pool_take(&reader.pool, reader.row_bytes, 1);
    reader.values = medea_pool_take(&reader.pool, count, sizeof *reader.values);
    for (size_t i = 0; reader.values && i < count; i++)
        reader.values[i] = NAN;
    medea_status status = !reader.unpacked || !reader.values ? medea_fail_memory(err)
                                                             : read_rows(&reader, index, data, err);
    for (size_t i = 0; status == MEDEA_OK && i < run->location_count; i++)
        medea_cube_move_tasks(
            &cube->tasks, (medea_cube_column){
                              reader.values + i, run->location_count, metric->inclusive,
                              reader.type->kind == MEDEA_METRIC_TOTAL, reader.type->form != REAL});
    const medea_metric defined = {metric->name, metric->unit, reader.type->kind};
    if (status == MEDEA_OK)
        status = give_cells(&reader, medea_run_add_metric(run, &defined), sink, err);
    medea_pool_release(&reader.pool);
    return status;
}
