/* The kept rows as points. */
#include "analysis/cluster/internal.h"
#include "base/sort.h"

enum { SAMPLED_VALUES = 2000, FEWEST_STEPS = 4, MOST_DECIMALS = 9, BLOCK = 128 };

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
    return work->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
}

static bool is_multiple(double value, double step, double tolerance)
{
    return fabs(value / step - round(value / step)) < tolerance;
}

/* The step in which a variable is measured, such as 1 for a count or a clock's tick: the distance
 * between most neighbouring values, or else their last decimal. 0 if no two values are equal. */
static double step_of(const medea_prepared *prepared, const medea_variable *variable)
{
    double values[SAMPLED_VALUES], least = INFINITY, decimal = 1;
    const size_t count = MEDEA_MIN(prepared->row_count, (size_t)SAMPLED_VALUES);
    for (size_t i = 0; i < count; i++)
        values[i] =
            variable->column->reals[medea_prepared_row(prepared, i * prepared->row_count / count)];
    medea_sort(values, count);
    size_t gaps = 0, steps = 0;
    for (size_t i = 1; i < count; i++) {
        if (values[i] > values[i - 1]) {
            values[gaps] = values[i] - values[i - 1];
            least = fmin(least, values[gaps++]);
        }
    }
    for (size_t i = 0, decimals = 0; i < gaps; i++) {
        steps += values[i] < 1.5 * least;
        for (; !is_multiple(values[i], decimal, 1e-4) && decimals < MOST_DECIMALS; decimals++)
            decimal /= 10;
    }
    if (gaps == 0 || gaps + 1 == count)
        return 0;
    return steps >= FEWEST_STEPS && 2 * steps > gaps ? least : fmin(decimal, least);
}

static double coordinate(const medea_cluster_work *work, size_t index, size_t which, double step)
{
    const medea_prepared *prepared = &work->found.prepared;
    double scaled = medea_prepared_value(prepared, index, which);
    if (step > 0) {
        const medea_variable *variable = &prepared->variables[which];
        const double value = variable->column->reals[medea_prepared_row(prepared, index)];
        const double share =
            (double)(medea_mix(medea_pair_key((uint32_t)index, (uint32_t)which) + 1) >> 11) *
            0x1p-53;
        scaled += share * (medea_variable_scale(variable, value + step) - scaled);
    }
    return (scaled - work->origins[which]) / work->unit;
}

void medea_cluster_place(medea_cluster_work *work, medea_point_form form)
{
    const medea_prepared *prepared = &work->found.prepared;
    const size_t count = prepared->row_count;
    size_t used[MEDEA_MAX_VARIABLES], dimensions = 0;
    double steps[MEDEA_MAX_VARIABLES];
    for (size_t j = 0; j < prepared->variable_count; j++) {
        if (form != MEDEA_POINTS_ALL && work->is_noise && work->is_noise[j])
            continue;
        steps[dimensions] =
            form == MEDEA_POINTS_BLURRED ? step_of(prepared, &prepared->variables[j]) : 0;
        used[dimensions++] = j;
    }
#pragma omp parallel for schedule(dynamic, 64) if (count > 20000)
    for (size_t from = 0; from < count; from += BLOCK)
        for (size_t j = 0; j < dimensions; j++)
            for (size_t i = from; i < MEDEA_MIN(from + BLOCK, count); i++)
                work->coordinates[i * dimensions + j] = coordinate(work, i, used[j], steps[j]);
    work->points = (medea_points){work->coordinates, count, dimensions, NULL};
}
