#include "analysis/jobs/change.h"
#include "base/sort.h"
#include <stdlib.h>

medea_linked_sample medea_job_sample_of(const medea_table *table, const medea_group *group,
                                        const medea_column *column, const medea_job_classes *users,
                                        medea_pool *pool)
{
    const medea_column *submit = medea_table_find(table, "submit_time");
    const bool has_times = submit && !medea_column_is_blank(table, submit);
    medea_pool scratch = {0};
    size_t count = 0;
    double *keys = medea_pool_take(&scratch, group->row_count, sizeof *keys);
    double *stamps = medea_pool_take(&scratch, group->row_count, sizeof *stamps), last = 0;
    size_t *order = medea_pool_take(&scratch, group->row_count, sizeof *order);
    for (size_t i = 0; keys && stamps && order && i < group->row_count; i++) {
        const double time = medea_job_number(submit, group->rows[i]);
        stamps[i] = last = !has_times ? (double)group->rows[i] : isnan(time) ? last : time;
        keys[i] = -medea_job_number(column, group->rows[i]);
        count += !isnan(keys[i]);
    }
    double *values = medea_pool_take(pool, count, sizeof *values);
    double *times = medea_pool_take(pool, count, sizeof *times);
    uint32_t *owners = users->count ? medea_pool_take(pool, count, sizeof *owners) : NULL;
    count = values && times ? count : 0;
    if (count > 0)
        medea_order_descending(keys, group->row_count, order);
    for (size_t i = 0; i < count; i++) {
        values[i] = -keys[order[i]];
        times[i] = stamps[order[i]];
        if (owners)
            owners[i] = users->of[group->rows[order[i]]];
    }
    pool->failed |= scratch.failed;
    medea_pool_release(&scratch);
    return (medea_linked_sample){{values, count}, times, owners};
}

/* Jobs of a kind share a partition and a queue. Their widths lie within a factor of 2, and their
 * limits (or else run times) within a factor of 4. */
typedef struct {
    double jobs[2], waits[2]; /* of the baseline, and of the group */
} job_kind;

typedef struct {
    const medea_column *wait, *processors, *limit, *run;
    medea_job_classes partitions, queues;
    medea_map ids;
    job_kind *kinds;
    size_t capacity;
} kind_census;

static uint64_t class_at(const medea_job_classes *classes, size_t row)
{
    return classes->count ? classes->of[row] : 0;
}

static bool count_job(kind_census *self, size_t row, size_t side)
{
    const double wait = medea_job_number(self->wait, row),
                 limit = medea_job_number(self->limit, row);
    if (isnan(wait))
        return true;
    const uint64_t width = (uint64_t)ceil(log2(fmax(medea_job_number(self->processors, row), 1)));
    const uint64_t length =
        (uint64_t)(log2(fmax(limit > 0 ? limit : medea_job_number(self->run, row), 1)) / 2);
    const uint64_t key =
        medea_mix(class_at(&self->partitions, row) << 32 | class_at(&self->queues, row)) +
        (width << 16 | length);
    const size_t known = self->ids.count;
    const uint64_t *id = medea_reserve(self->kinds, self->capacity, known + 1)
                             ? medea_map_insert(&self->ids, key, known)
                             : NULL;
    if (!id)
        return false;
    if (*id == known)
        self->kinds[known] = (job_kind){0};
    self->kinds[*id].jobs[side]++;
    self->kinds[*id].waits[side] += wait;
    return true;
}

/* Kitagawa's decomposition: each kind's change of wait, weighed by its mean share of the jobs, is
 * like for like, and the rest is mix. Kinds that only one side has are taken to change as the
 * others. */
static void divide_change(const job_kind *kinds, size_t count, medea_job_difference *out)
{
    const double totals[] = {(double)out->baseline_waited, (double)out->waited};
    double common[2] = {0}, alone[2] = {0};
    for (const job_kind *kind = kinds; kind < kinds + count; kind++) {
        const double share = (kind->jobs[0] / totals[0] + kind->jobs[1] / totals[1]) / 2;
        for (size_t side = 0; side < 2; side++)
            if (kind->jobs[side] > 0)
                (kind->jobs[!side] > 0 ? common : alone)[side] +=
                    share * kind->waits[side] / kind->jobs[side];
    }
    out->like_ratio = common[0] > 0 ? common[1] / common[0] : NAN;
    out->like_for_like = common[1] - common[0];
    if (out->like_ratio > 0)
        out->like_for_like +=
            alone[0] * (out->like_ratio - 1) + alone[1] * (1 - 1 / out->like_ratio);
    out->mix = out->waits[MEDEA_SHIFT_MEAN].value - out->waits[MEDEA_SHIFT_MEAN].baseline -
               out->like_for_like;
}

static void measure_mix(const medea_table *table, const medea_group *const *sides, medea_pool *pool,
                        medea_job_difference *out)
{
    kind_census census = {medea_table_find(table, "wait_time"),
                          medea_table_find(table, "processors"),
                          medea_table_find(table, "requested_time"),
                          medea_table_find(table, "run_time"),
                          medea_job_classes_by(table, "partition", pool),
                          .queues = medea_job_classes_by(table, "queue", pool)};
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < sides[side]->row_count && !pool->failed; i++)
            pool->failed |= !count_job(&census, sides[side]->rows[i], side);
    if (!pool->failed)
        divide_change(census.kinds, census.ids.count, out);
    medea_map_release(&census.ids);
    free(census.kinds);
}

/* Sets the machine if it is not yet known. The mean wait is NaN if a job does not fit on it. */
static medea_status replay_group(const medea_dataset *jobs, const medea_group *group,
                                 double *processors, double *mean_wait, double *load,
                                 medea_error *err)
{
    medea_pool pool = {0};
    medea_dataset own = {medea_table_select(jobs->table, group->rows, group->row_count),
                         .run = jobs->run};
    if (!own.table)
        return medea_fail_memory(err);
    const medea_job_stream stream = medea_job_stream_of(own.table, &pool);
    if (isnan(*processors))
        *processors = medea_job_machine_of(&own, &stream, &pool).processors;
    double *waits = medea_pool_take(&pool, stream.count, sizeof *waits), sum = 0;
    const medea_status status =
        pool.failed ? medea_fail_memory(err)
                    : medea_jobs_schedule(stream.jobs, stream.count, MEDEA_POLICY_EASY, *processors,
                                          waits, err);
    for (size_t i = 0; status == MEDEA_OK && i < stream.count; i++)
        sum += waits[i];
    *mean_wait = sum / (double)stream.count;
    *load = medea_job_stream_demand(&stream) / *processors;
    medea_dataset_release(&own);
    medea_pool_release(&pool);
    return status;
}

static medea_status replay_both(const medea_dataset *jobs, const medea_group *const *sides,
                                medea_job_difference *out, medea_error *err)
{
    double waits[2] = {NAN, NAN};
    out->processors = NAN;
    medea_status status =
        replay_group(jobs, sides[0], &out->processors, &waits[0], &out->baseline_load, err);
    if (status == MEDEA_OK)
        status = replay_group(jobs, sides[1], &out->processors, &waits[1], &out->load, err);
    out->replayed_ratio = waits[0] > 0 ? waits[1] / waits[0] : NAN;
    return status;
}

medea_status medea_job_difference_of(const medea_dataset *jobs, const medea_group *group,
                                     const medea_group *baseline, uint64_t seed,
                                     medea_job_difference *out, medea_error *err)
{
    medea_pool pool = {0};
    const medea_table *table = jobs->table;
    const medea_group *const sides[] = {baseline, group};
    const medea_column *wait = medea_table_find(table, "wait_time");
    const medea_job_classes users = medea_job_classes_by(table, "user", &pool);
    const medea_linked_sample before = medea_job_sample_of(table, baseline, wait, &users, &pool);
    const medea_linked_sample after = medea_job_sample_of(table, group, wait, &users, &pool);
    *out = (medea_job_difference){.waited = after.sorted.count,
                                  .baseline_waited = before.sorted.count};
    medea_status status = MEDEA_OK;
    if (out->waited > 0 && out->baseline_waited > 0) {
        status = medea_shifts_measure(&after, &before, seed, out->waits, err);
        measure_mix(table, sides, &pool, out);
        if (status == MEDEA_OK)
            status = replay_both(jobs, sides, out, err);
    }
    return medea_pool_finish(&pool, status, err);
}
