#include "analysis/devices/usage.h"
#include "trace/regions/kernel_names.h"
#include <stdlib.h>
#include <string.h>

/* Small copies cost their latency and large ones their bytes, so they are told apart. */
static const uint64_t size_limits[] = {4 << 10, 1 << 20, 64 << 20, MEDEA_UNKNOWN_BYTES};
enum { SIZE_CLASSES = MEDEA_COUNT(size_limits) + 1 /* the last for unknown sizes */ };

typedef struct {
    const medea_run *run;
    const medea_role *roles;
    medea_kernel_row *by_region;
    medea_operator_row *by_callpath; /* of the launch */
    medea_map copy_rows;             /* (region, class) -> an index */
    medea_copy_row *copies;
    size_t copy_capacity;
    bool failed;
} tally;

static void add_copy(tally *self, uint32_t region, uint64_t bytes, double time_ns)
{
    uint32_t size_class = 0;
    while (size_class < SIZE_CLASSES - 1 && bytes >= size_limits[size_class])
        size_class++;
    const size_t count = self->copy_rows.count;
    const uint64_t *index =
        medea_reserve(self->copies, self->copy_capacity, count + 1)
            ? medea_map_insert(&self->copy_rows, medea_pair_key(region, size_class), count)
            : NULL;
    self->failed |= !index;
    if (!index)
        return;
    medea_copy_row *row = &self->copies[*index];
    if (*index == count)
        *row = (medea_copy_row){region, bytes, bytes, 0, 0, 0};
    row->least_bytes = MEDEA_MIN(row->least_bytes, bytes);
    row->most_bytes = MEDEA_MAX(row->most_bytes, bytes);
    row->count++;
    row->bytes += bytes == MEDEA_UNKNOWN_BYTES ? NAN : (double)bytes;
    row->total_ns += time_ns;
}

static void add_activity(tally *self, const medea_device_process *process,
                         const medea_device_activity *activity, medea_device_ranking *out)
{
    const medea_span span = medea_activity_span(self->run, activity);
    const double time_ns = (double)(span.end_ns - span.start_ns);
    const uint32_t region = self->run->callpaths[activity->callpath].region;
    out->activity_ns += time_ns;
    if (activity->launch != MEDEA_NONE) {
        medea_operator_row *row = &self->by_callpath[process->calls[activity->launch].callpath];
        row->count++;
        row->own_ns += time_ns;
    }
    if (activity->use == MEDEA_DEVICE_MEMORY) {
        /* A copy that the window cuts counts whole, or its bandwidth would be wrong. */
        add_copy(self, region, activity->bytes, (double)(activity->end_ns - activity->start_ns));
        return;
    }
    medea_kernel_row *row = &self->by_region[region];
    row->use = activity->use;
    row->count++;
    row->total_ns += time_ns;
    row->longest_ns = MEDEA_MAX(row->longest_ns, time_ns);
    out->kernel_ns += time_ns;
}

static int descending(double a_ns, double b_ns, uint32_t a_region, uint32_t b_region)
{
    return a_ns != b_ns ? (a_ns < b_ns ? 1 : -1) : (a_region > b_region) - (a_region < b_region);
}

static int compare_kernels(const void *left, const void *right)
{
    const medea_kernel_row *a = left, *b = right;
    return descending(a->total_ns, b->total_ns, a->region, b->region);
}

static int compare_copies(const void *left, const void *right)
{
    const medea_copy_row *a = left, *b = right;
    const int order = descending(a->total_ns, b->total_ns, a->region, b->region);
    return order ? order : (a->least_bytes > b->least_bytes) - (a->least_bytes < b->least_bytes);
}

static int compare_operators(const void *left, const void *right)
{
    const medea_operator_row *a = left, *b = right;
    return a->own_ns != b->own_ns
               ? descending(a->own_ns, b->own_ns, 0, 0)
               : descending(a->inclusive_ns, b->inclusive_ns, a->region, b->region);
}

static void join_variants(tally *self, medea_pool *pool, medea_device_ranking *out)
{
    const medea_run *run = self->run;
    medea_kernel_row *rows = out->kernels = self->by_region;
    for (uint32_t i = 0; i < run->region_count; i++)
        rows[i].region = i;
    qsort(rows, run->region_count, sizeof *rows, compare_kernels);
    medea_names names = {0};
    for (size_t i = 0; i < run->region_count && !self->failed; i++) {
        medea_kernel_row row = rows[i];
        if (row.count == 0)
            continue;
        row.name = medea_kernel_name(run->regions[row.region].name, pool);
        row.variant_count = 1;
        const uint32_t id = medea_names_add(&names, row.name, strlen(row.name));
        self->failed |= id == MEDEA_NONE;
        if (id == out->kernel_count) {
            rows[out->kernel_count++] = row;
        } else if (id != MEDEA_NONE) {
            rows[id].variant_count++;
            rows[id].count += row.count;
            rows[id].total_ns += row.total_ns;
            rows[id].longest_ns = MEDEA_MAX(rows[id].longest_ns, row.longest_ns);
        }
    }
    medea_names_release(&names);
    qsort(rows, out->kernel_count, sizeof *rows, compare_kernels);
}

/* A launch belongs to the innermost region around it that is no call of the runtime. A region that
 * is in its call path twice gets its time once. */
static void list_operators(const tally *self, medea_pool *pool, medea_device_ranking *out)
{
    const medea_run *run = self->run;
    medea_operator_row *rows = out->operators =
        medea_pool_take(pool, run->region_count, sizeof *rows);
    uint32_t *counted_for = medea_pool_take(pool, run->region_count, sizeof *counted_for);
    for (uint32_t i = 0; !pool->failed && i < run->callpath_count; i++) {
        const medea_operator_row *launched = &self->by_callpath[i];
        bool is_innermost = true;
        for (uint32_t at = i; launched->count > 0 && at != MEDEA_NONE;
             at = run->callpaths[at].parent) {
            const uint32_t region = run->callpaths[at].region;
            if (self->roles[region].device != MEDEA_DEVICE_NONE || counted_for[region] == i + 1)
                continue;
            counted_for[region] = i + 1;
            rows[region].count += launched->count;
            rows[region].own_ns += is_innermost ? launched->own_ns : 0;
            rows[region].inclusive_ns += launched->own_ns;
            is_innermost = false;
        }
    }
    for (uint32_t i = 0; !pool->failed && i < run->region_count; i++) {
        rows[i].region = i;
        if (rows[i].count > 0)
            rows[out->operator_count++] = rows[i];
    }
    if (out->operator_count > 0)
        qsort(rows, out->operator_count, sizeof *rows, compare_operators);
}

bool medea_device_ranking_make(const medea_role *roles, medea_device_usage *usage,
                               medea_device_ranking *out)
{
    const medea_run *run = usage->run;
    medea_pool *pool = &usage->pool;
    *out = (medea_device_ranking){0};
    tally self = {
        run, roles, .by_region = medea_pool_take(pool, run->region_count, sizeof(medea_kernel_row)),
        .by_callpath = medea_pool_take(pool, run->callpath_count, sizeof(medea_operator_row))};
    if (pool->failed)
        return false;
    for (size_t i = 0; i < usage->work->process_count; i++) {
        const medea_device_process *process = &usage->work->processes[i];
        for (size_t j = 0; j < process->activity_count; j++)
            if (medea_activity_counts(run, &process->activities[j]))
                add_activity(&self, process, &process->activities[j], out);
    }
    join_variants(&self, pool, out);
    list_operators(&self, pool, out);
    out->copies = medea_pool_copy(pool, self.copies, self.copy_rows.count, sizeof *self.copies);
    out->copy_count = out->copies ? self.copy_rows.count : 0;
    if (out->copies)
        qsort(out->copies, out->copy_count, sizeof *out->copies, compare_copies);
    free(self.copies);
    medea_map_release(&self.copy_rows);
    return !self.failed && !pool->failed;
}
