/* The buckets are those of Tene's HdrHistogram. A stored sketch is varints: its first bucket, its
 * length and its counts. */
#include "store/sketch.h"
#include "store/varint.h"
#include <stdlib.h>
#include <string.h>

enum { STEP_BITS = 5, STEPS = 1 << STEP_BITS, BUCKETS = (65 - STEP_BITS) * STEPS };

static uint32_t bucket_of(uint64_t value)
{
    const uint32_t dropped_bits = 63 - STEP_BITS - (uint32_t)__builtin_clzll(value | STEPS);
    return dropped_bits * STEPS + (uint32_t)(value >> dropped_bits);
}

static bool cover(medea_sketch *sketch, uint32_t first, uint32_t end)
{
    if (sketch->length > 0) {
        first = MEDEA_MIN(first, sketch->first);
        end = MEDEA_MAX(end, sketch->first + sketch->length);
    }
    uint64_t *counts = calloc(end - first, sizeof *counts);
    if (!counts)
        return false;
    if (sketch->length > 0)
        memcpy(counts + sketch->first - first, sketch->counts, sketch->length * sizeof *counts);
    free(sketch->counts);
    *sketch = (medea_sketch){counts, first, end - first};
    return true;
}

bool medea_sketch_add(medea_sketch *sketch, uint64_t value, uint64_t count)
{
    const uint32_t bucket = bucket_of(value);
    if (bucket - sketch->first >= sketch->length && !cover(sketch, bucket, bucket + 1))
        return false;
    sketch->counts[bucket - sketch->first] += count;
    return true;
}

bool medea_sketch_merge(medea_sketch *into, const medea_sketch *from)
{
    if (from->length > 0 && !cover(into, from->first, from->first + from->length))
        return false;
    for (size_t i = 0; i < from->length; i++)
        into->counts[from->first - into->first + i] += from->counts[i];
    return true;
}

void medea_sketch_release(medea_sketch *sketch)
{
    free(sketch->counts);
    *sketch = (medea_sketch){0};
}

uint64_t medea_sketch_count(const medea_sketch *sketch)
{
    uint64_t count = 0;
    for (size_t i = 0; i < sketch->length; i++)
        count += sketch->counts[i];
    return count;
}

double medea_sketch_value(const medea_sketch *sketch, size_t index)
{
    const size_t bucket = sketch->first + index;
    if (bucket < STEPS)
        return (double)bucket;
    const double width = ldexp(1, (int)(bucket / STEPS) - 1);
    return (double)(STEPS + bucket % STEPS) * width + (width - 1) / 2;
}

double medea_sketch_quantile(const medea_sketch *sketch, double share)
{
    const double wanted = share * (double)medea_sketch_count(sketch);
    uint64_t seen = 0;
    for (size_t i = 0; i < sketch->length; i++) {
        seen += sketch->counts[i];
        if (seen > 0 && (double)seen >= wanted)
            return medea_sketch_value(sketch, i);
    }
    return NAN;
}

bool medea_sketches_create(medea_sketches *sketches, size_t count)
{
    medea_sketch *both = calloc(2 * count + 1, sizeof *both);
    if (both)
        *sketches = (medea_sketches){both, both + count, count};
    return both != NULL;
}

void medea_sketches_release(medea_sketches *sketches)
{
    for (size_t i = 0; i < 2 * sketches->count; i++)
        medea_sketch_release(&sketches->visit_ns[i]);
    free(sketches->visit_ns);
    *sketches = (medea_sketches){0};
}

static medea_blob_key key_of(const medea_run *run)
{
    return (medea_blob_key){run->id, "sketches", MEDEA_NONE, 0};
}

medea_status medea_sketches_save(medea_store *store, const medea_run *run,
                                 const medea_sketches *sketches, medea_error *err)
{
    medea_bytes bytes = {0};
    medea_status status = MEDEA_OK;
    for (size_t i = 0; i < 2 * sketches->count; i++) {
        const medea_sketch *sketch = &sketches->visit_ns[i];
        if (!medea_varint_reserve(&bytes, 2 + (size_t)sketch->length)) {
            status = medea_fail_memory(err);
            break;
        }
        medea_varint_put(&bytes, sketch->first);
        medea_varint_put(&bytes, sketch->length);
        for (size_t bucket = 0; bucket < sketch->length; bucket++)
            medea_varint_put(&bytes, sketch->counts[bucket]);
    }
    if (status == MEDEA_OK)
        status = medea_blob_write(store, key_of(run), &bytes, 1, err);
    free(bytes.data);
    return status;
}

/* False if memory runs out; nonsense fails the reader. */
static bool read_sketch(medea_varint_reader *in, medea_sketch *sketch)
{
    const uint64_t first = medea_varint_get(in), length = medea_varint_get(in);
    in->failed |= first > BUCKETS || length > BUCKETS - first;
    if (in->failed || length == 0)
        return true;
    if (!cover(sketch, (uint32_t)first, (uint32_t)(first + length)))
        return false;
    for (size_t i = 0; i < length; i++)
        sketch->counts[i] = medea_varint_get(in);
    return true;
}

medea_status medea_sketches_load(medea_store *store, const medea_run *run, medea_sketches *out,
                                 medea_error *err)
{
    medea_sketches sketches;
    if (!medea_sketches_create(&sketches, run->callpath_count))
        return medea_fail_memory(err);
    medea_bytes bytes = {0};
    medea_status status = run->window ? MEDEA_OK : medea_blob_read(store, key_of(run), &bytes, err);
    medea_varint_reader in = medea_varint_open(&bytes);
    for (size_t i = 0; status == MEDEA_OK && bytes.size && i < 2 * sketches.count; i++)
        if (!read_sketch(&in, &sketches.visit_ns[i]))
            status = medea_fail_memory(err);
    if (status == MEDEA_OK && in.failed)
        status = medea_blob_damaged(store, key_of(run), err);
    free(bytes.data);
    if (status == MEDEA_OK)
        *out = sketches;
    else
        medea_sketches_release(&sketches);
    return status;
}
