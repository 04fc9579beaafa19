#include "stats/cluster/spread.h"
#include "base/ranks.h"

enum { ROUND_BYTES = 8 << 20 };

static size_t first_point(const medea_kmeans_task *task, uint32_t rank)
{
    return medea_lloyd_first_point(task->point_count, task->k, rank);
}

/* In rounds, so that the leader does not hold the points twice. */
static medea_status move_points(const medea_kmeans_task *task, const double *all, double *own,
                                medea_error *err)
{
    const size_t dimensions = task->sample.dimensions;
    const size_t step = ROUND_BYTES / sizeof(double) / dimensions / medea_rank_count() + 1;
    size_t most = 0;
    for (uint32_t rank = 1; rank < medea_rank_count(); rank++)
        most = MEDEA_MAX(most, first_point(task, rank + 1) - first_point(task, rank));
    medea_status status = MEDEA_OK;
    for (size_t done = 0; status == MEDEA_OK && done < most; done += step) {
        for (uint32_t rank = 1; all && rank < medea_rank_count(); rank++) {
            const size_t from = first_point(task, rank) + done, end = first_point(task, rank + 1);
            if (from < end)
                medea_parcel_put(medea_ranks_to(rank), all + from * dimensions,
                                 MEDEA_MIN(step, end - from) * dimensions * sizeof *all);
        }
        status = medea_ranks_exchange(status, err);
        medea_parcel *parcel = medea_ranks_from(0);
        if (status == MEDEA_OK && own && parcel->size > 0)
            medea_parcel_take(parcel, own + done * dimensions, parcel->size);
    }
    return status;
}

medea_status medea_kmeans_deal(medea_kmeans_task *task, medea_error *err)
{
    const medea_points *sample = &task->sample;
    medea_parcel *orders = medea_ranks_to_all();
    task->is_divided = true;
    MEDEA_PUT(orders, *task);
    medea_parcel_put(orders, sample->values, sample->count * sample->dimensions * sizeof(double));
    medea_parcel_put(orders, sample->weights, sample->count * sizeof(double));
    medea_parcel_put(orders, task->hint,
                     task->hint ? task->k * sample->dimensions * sizeof(double) : 0);
    const medea_status status = medea_ranks_summon(MEDEA_JOB_KMEANS, err);
    task->points.count = first_point(task, 1);
    return status == MEDEA_OK ? move_points(task, task->points.values, NULL, err) : status;
}

static const double *take_reals(medea_kmeans_task *task, size_t count)
{
    double *reals = medea_pool_take(&task->pool, count, sizeof *reals);
    if (reals)
        medea_parcel_take(medea_ranks_from(0), reals, count * sizeof *reals);
    return reals;
}

medea_status medea_kmeans_accept(medea_kmeans_task *task, medea_error *err)
{
    MEDEA_TAKE(medea_ranks_from(0), *task);
    task->pool = (medea_pool){0};
    const size_t dimensions = task->sample.dimensions;
    task->sample.values = take_reals(task, task->sample.count * dimensions);
    task->sample.weights = take_reals(task, task->sample.count);
    task->hint = task->hint ? take_reals(task, task->k * dimensions) : NULL;
    const size_t count = first_point(task, medea_rank() + 1) - first_point(task, medea_rank());
    double *values = medea_pool_take(&task->pool, count * dimensions, sizeof *values);
    task->points = (medea_points){values, count, dimensions, NULL};
    return task->pool.failed ? medea_fail_memory(err) : move_points(task, NULL, values, err);
}

/* Each parcel starts with a score and a tie-breaker. Gives the one with the least. */
static medea_parcel *least_of_all(void)
{
    medea_parcel *best = NULL;
    double least[2] = {0};
    for (uint32_t rank = 0; rank < medea_rank_count(); rank++) {
        double keys[2];
        MEDEA_TAKE(medea_ranks_from(rank), keys);
        if (best && !(keys[0] < least[0] || (keys[0] == least[0] && keys[1] < least[1])))
            continue;
        best = medea_ranks_from(rank);
        least[0] = keys[0];
        least[1] = keys[1];
    }
    return best;
}

medea_status medea_kmeans_share_best(medea_lloyd *lloyd, double sse, size_t search,
                                     medea_error *err)
{
    const size_t row_size = lloyd->points->dimensions * sizeof(double);
    const double keys[] = {sse, (double)search};
    MEDEA_PUT(medea_ranks_to_all(), keys);
    MEDEA_PUT(medea_ranks_to_all(), lloyd->k);
    medea_parcel_put(medea_ranks_to_all(), lloyd->centres, lloyd->k * row_size);
    const medea_status status = medea_ranks_exchange(MEDEA_OK, err);
    if (status != MEDEA_OK)
        return status;
    medea_parcel *best = least_of_all();
    MEDEA_TAKE(best, lloyd->k);
    medea_parcel_take(best, lloyd->centres, lloyd->k * row_size);
    return MEDEA_OK;
}

medea_status medea_kmeans_share_farthest(double distance, double *point, size_t dimensions,
                                         medea_error *err)
{
    const double keys[] = {-distance, medea_rank()};
    MEDEA_PUT(medea_ranks_to_all(), keys);
    medea_parcel_put(medea_ranks_to_all(), point, dimensions * sizeof *point);
    const medea_status status = medea_ranks_exchange(MEDEA_OK, err);
    if (status == MEDEA_OK)
        medea_parcel_take(least_of_all(), point, dimensions * sizeof *point);
    return status;
}

medea_status medea_kmeans_gather(const medea_lloyd *lloyd, medea_error *err)
{
    if (medea_rank() > 0)
        medea_parcel_put(medea_ranks_to(0), lloyd->labels,
                         lloyd->points->count * sizeof *lloyd->labels);
    const medea_status status = medea_ranks_exchange(MEDEA_OK, err);
    uint32_t *next = lloyd->labels + lloyd->points->count;
    for (uint32_t rank = 1; status == MEDEA_OK && medea_rank() == 0 && rank < medea_rank_count();
         rank++) {
        medea_parcel *parcel = medea_ranks_from(rank);
        medea_parcel_take(parcel, next, parcel->size);
        next += parcel->size / sizeof *next;
    }
    return status;
}
