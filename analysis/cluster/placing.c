/* The kept rows as points. */
#include "analysis/cluster/internal.h"

enum { BLOCK = 128 };

/* Points are moved to touch the origin and shrunk by a power of two, which costs no digits. */
medea_status medea_cluster_frame(medea_cluster_work *work, medea_error *err)
{
    const medea_prepared *prepared = &work->found.prepared;
    work->origins = medea_pool_take(&work->pool, prepared->variable_count, sizeof(double));
    if (!work->origins)
        return medea_fail_memory(err);
    double extent = 0;
    for (size_t i = 0; i < prepared->variable_count; i++) {
        const medea_variable *variable = &prepared->variables[i];
        const double low = medea_variable_scale(variable, variable->min);
        const double high = medea_variable_scale(variable, variable->max);
        work->origins[i] = fmin(fmax(0, low), high);
        extent = fmax(extent, high - low);
    }
    if (extent > 1e140 || extent < 1e-140)
        return medea_fail(
            err, MEDEA_ERR_DATA,
            "%s: squared distances are beyond the range of numbers; scale the columns",
            prepared->data->table->name);
    work->unit = ldexp(1, ilogb(extent) + 1);
    work->points = (medea_points){.count = prepared->row_count};
    work->coordinates = medea_pool_take(&work->pool, prepared->row_count * prepared->variable_count,
                                        sizeof(double));
    work->labels = medea_pool_take(&work->pool, prepared->row_count, sizeof *work->labels);
    return work->pool.failed || !medea_cluster_find_blurs(work) ? medea_fail_memory(err) : MEDEA_OK;
}

static double coordinate(const medea_cluster_work *work, size_t index, size_t which,
                         bool is_blurred)
{
    const medea_prepared *prepared = &work->found.prepared;
    const medea_blur *spread = &work->blurs[which];
    double scaled = medea_prepared_value(prepared, index, which);
    if (is_blurred && spread->step > 0) {
        const medea_variable *variable = &prepared->variables[which];
        const double value = variable->column->reals[medea_prepared_row(prepared, index)];
        const double step =
            fmax(spread->step,
                 value == 0 && !spread->has_ruled_zeros ? spread->zero : spread->growth * value);
        const double share =
            medea_share_of_bits(medea_mix(medea_pair_key((uint32_t)index, (uint32_t)which) + 1));
        scaled += share * (medea_variable_scale(variable, value + step) - scaled);
    }
    return (scaled - work->origins[which]) / work->unit;
}

void medea_cluster_place(medea_cluster_work *work, medea_point_form form)
{
    const medea_prepared *prepared = &work->found.prepared;
    const size_t count = prepared->row_count;
    size_t used[MEDEA_MAX_VARIABLES], dimensions = 0;
    for (size_t j = 0; j < prepared->variable_count; j++)
        if (form == MEDEA_POINTS_ALL || !work->is_noise || !work->is_noise[j])
            used[dimensions++] = j;
#pragma omp parallel for schedule(dynamic, 64) if (count > 20000)
    for (size_t from = 0; from < count; from += BLOCK)
        for (size_t j = 0; j < dimensions; j++)
            for (size_t i = from; i < MEDEA_MIN(from + BLOCK, count); i++)
                work->coordinates[i * dimensions + j] =
                    coordinate(work, i, used[j], form == MEDEA_POINTS_BLURRED);
    work->points = (medea_points){work->coordinates, count, dimensions, NULL};
}
