#include "analysis/scaling/space.h"

enum { ENOUGH_LEVELS = 5, FAR_FACTOR = 8 };

static double smallest(const medea_factor *factor)
{
    return factor->numbers[0];
}

static double largest(const medea_factor *factor)
{
    return factor->numbers[factor->level_count - 1];
}

void medea_space_point(const medea_space *space, size_t side, double *at)
{
    const medea_grid *grid = &space->grid;
    for (size_t j = 0; j < MEDEA_SCALING_PARAMETERS; j++)
        at[j] = j < grid->factor_count ? grid->factors[j].numbers[grid->levels[side][j]] : 0;
}

const char *medea_space_label(const medea_space *space, const double *at, medea_pool *pool)
{
    const char *label = "";
    for (size_t j = 0; j < space->grid.factor_count; j++)
        label = medea_pool_format(pool, "%s%s%s=%s", label, j ? " " : "", space->names[j],
                                  medea_real_text(at[j]).text);
    return label;
}

static medea_status check_factors(const medea_grid *grid, medea_error *err)
{
    if (grid->factor_count == 0)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "no parameter varies over the %zu run%s; measure at five or more sizes, "
                          "and name their folders like p=4, or give `import --param p=4`",
                          grid->run_count, medea_plural(grid->run_count));
    for (const medea_factor *factor = grid->factors; factor < grid->factors + grid->factor_count;
         factor++)
        if (!factor->numbers)
            return medea_fail(err, MEDEA_ERR_DATA,
                              "the runs differ in %s, which is not a number in all of them; choose "
                              "some, as with --where \"%s = '%s'\"",
                              factor->name, factor->name, factor->levels[0]);
    if (grid->factor_count > MEDEA_SCALING_PARAMETERS)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "the runs vary %zu parameters, and a model has at most %d; fix the "
                          "others, as with --where '%s = %s'",
                          grid->factor_count, MEDEA_SCALING_PARAMETERS, grid->factors->name,
                          grid->factors->levels[0]);
    if (grid->side_count < 3)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s has only 2 values, and any formula fits 2 points; measure at 3 or "
                          "more, and better at %d",
                          grid->factors->name, ENOUGH_LEVELS);
    return MEDEA_OK;
}

/* NaN if the run lacks it. */
static double parameter_of(const medea_run *run, const char *name)
{
    double value = NAN;
    for (const medea_fact *fact = run->parameters.items;
         fact < run->parameters.items + run->parameters.count; fact++)
        if (strcasecmp(fact->name, name) == 0)
            medea_parse_real(fact->value, strlen(fact->value), &value);
    return value;
}

/* By its own name, or by that of a parameter that always has the same value, as ranks has beside p.
 */
static bool is_called(const medea_grid *grid, size_t factor, const char *name)
{
    bool same = true;
    for (size_t side = 0; same && side < grid->side_count; side++)
        same = parameter_of(grid->runs[grid->sides[side].first].run, name) ==
               grid->factors[factor].numbers[grid->levels[side][factor]];
    return same || strcasecmp(grid->factors[factor].name, name) == 0;
}

/* A parameter that is no factor can only be asked for at the value that it has. */
static medea_status check_fixed(const medea_space *space, const char *name, double wanted,
                                medea_error *err)
{
    const medea_grid *grid = &space->grid;
    const double first = parameter_of(grid->runs->run, name);
    bool varies = false;
    for (size_t i = 0; i < grid->run_count; i++)
        varies |= parameter_of(grid->runs[i].run, name) != first;
    if (isnan(first))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "--at: the runs have no numeric parameter '%s'; they vary %s%s%s%s%s",
                          name, space->names[0], grid->factor_count > 1 ? ", " : "",
                          space->names[1], grid->factor_count > 2 ? ", " : "", space->names[2]);
    if (varies)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "--at: %s only changes together with another parameter; leave it out, or "
                          "measure runs that vary it alone",
                          name);
    return first == wanted ? MEDEA_OK
                           : medea_fail(err, MEDEA_ERR_DATA,
                                        "--at: %s is %s in every run, so its effect is unknown; "
                                        "measure at other values of it",
                                        name, medea_real_text(first).text);
}

static medea_status set_target(medea_space *space, const char *setting, medea_error *err)
{
    medea_grid *grid = &space->grid;
    size_t count;
    const char **parts = medea_split(&grid->pool, setting, '=', &count);
    double value;
    if (count != 2 || !medea_parse_real(parts[1], strlen(parts[1]), &value))
        return medea_fail(err, MEDEA_ERR_USAGE, "--at takes NAME=NUMBER, such as %s=256, not '%s'",
                          space->names[grid->factor_count - 1], setting);
    for (size_t j = 0; j < grid->factor_count; j++) {
        if (!is_called(grid, j, parts[0]))
            continue;
        if (!isnan(space->target[j]))
            return medea_fail(err, MEDEA_ERR_USAGE,
                              "--at gives %s twice; there is one target at a time",
                              space->names[j]);
        if (value <= 0 && smallest(&grid->factors[j]) > 0)
            return medea_fail(err, MEDEA_ERR_USAGE,
                              "--at: %s must be above 0, as it is in every run", parts[0]);
        space->target[j] = value;
        return MEDEA_OK;
    }
    return check_fixed(space, parts[0], value, err);
}

static medea_status read_target(medea_space *space, const char *const *at, size_t at_count,
                                medea_error *err)
{
    medea_grid *grid = &space->grid;
    medea_status status = MEDEA_OK;
    for (size_t j = 0; j < MEDEA_SCALING_PARAMETERS; j++) {
        space->names[j] = j < grid->factor_count ? grid->factors[j].name : "";
        space->target[j] = j < grid->factor_count ? NAN : 0;
    }
    for (size_t i = 0; i < at_count; i++) {
        size_t count;
        const char **settings = medea_split(&grid->pool, at[i], ',', &count);
        for (size_t k = 0; status == MEDEA_OK && k < count; k++)
            status = set_target(space, settings[k], err);
    }
    for (size_t j = 0; j < grid->factor_count; j++)
        if (isnan(space->target[j]))
            space->target[j] =
                largest(&grid->factors[j]) * (at_count == 0 && j + 1 == grid->factor_count ? 2 : 1);
    return grid->pool.failed ? medea_fail_memory(err) : status;
}

/* Like the distance of logarithms, but defined at 0. */
static double distance(double a, double b)
{
    return a > 0 && b > 0 ? fabs(log(a / b)) : fabs(asinh(a) - asinh(b));
}

static size_t find_nearest(const medea_space *space)
{
    size_t nearest = 0;
    double least = INFINITY, at[MEDEA_SCALING_PARAMETERS];
    for (size_t side = 0; side < space->grid.side_count; side++) {
        double sum = 0;
        medea_space_point(space, side, at);
        for (size_t j = 0; j < MEDEA_SCALING_PARAMETERS; j++)
            sum += distance(at[j], space->target[j]);
        nearest = sum <= least ? side : nearest;
        least = fmin(least, sum);
    }
    return nearest;
}

/* Whether two configurations or more lie on a line along `parameter`, for each of two such lines.
 */
static bool is_crossed(const medea_grid *grid, size_t parameter, medea_pool *pool)
{
    uint32_t *lines = medea_pool_take(pool, grid->side_count, sizeof *lines);
    uint32_t *lengths = medea_pool_take(pool, grid->side_count, sizeof *lengths);
    size_t long_lines = 0;
    if (lines && lengths &&
        medea_grid_group(grid, medea_grid_all(grid) & ~(1U << parameter), lines))
        for (size_t side = 0; side < grid->side_count; side++)
            long_lines += ++lengths[lines[side]] == 2;
    return long_lines > 1;
}

static void warn_of_doubts(medea_space *space, medea_result *result)
{
    medea_grid *grid = &space->grid;
    bool crossed = grid->factor_count == 1;
    for (size_t j = 0; j < grid->factor_count; j++) {
        const medea_factor *factor = &grid->factors[j];
        const double target = space->target[j],
                     edge = target > largest(factor) ? largest(factor) : smallest(factor);
        const double ratio = exp(distance(target, edge));
        if (factor->level_count < ENOUGH_LEVELS)
            medea_warn(
                result,
                "%s has only %zu values, too few to be sure of a formula; measure at %zu more",
                factor->name, factor->level_count, ENOUGH_LEVELS - factor->level_count);
        if ((target > largest(factor) || target < smallest(factor)) && ratio > FAR_FACTOR * 1.001)
            medea_warn(result,
                       "%s=%s is a far extrapolation, by a factor of %.0f from the nearest run; no "
                       "interval allows for what only begins beyond %s=%s, so measure closer to it",
                       factor->name, medea_real_text(target).text, ratio, factor->name,
                       medea_real_text(edge).text);
        crossed = crossed || is_crossed(grid, j, &grid->pool);
    }
    if (!crossed)
        medea_warn(result, "the runs hardly show whether the parameters' effects add or multiply; "
                           "measure a grid of their values");
}

medea_status medea_space_open(medea_space *space, const medea_stored_run *runs, size_t count,
                              const char *const *at, size_t at_count, medea_result *result,
                              medea_error *err)
{
    medea_status status = medea_grid_arrange(runs, count, NULL, result, &space->grid, err);
    if (status == MEDEA_OK)
        status = check_factors(&space->grid, err);
    if (status == MEDEA_OK)
        status = read_target(space, at, at_count, err);
    if (status != MEDEA_OK)
        return status;
    space->nearest = find_nearest(space);
    warn_of_doubts(space, result);
    return space->grid.pool.failed ? medea_fail_memory(err) : MEDEA_OK;
}

/* Beyond the measured values their last ratio goes on, but at least as 1.5. */
static double step_towards(const medea_factor *factor, double target)
{
    const bool up = target > largest(factor);
    const double edge = up ? largest(factor) : smallest(factor);
    const double inner = factor->numbers[up ? factor->level_count - 2 : 1];
    if ((!up && target >= edge) || edge <= 0)
        return target;
    const double ratio = fmax(exp(distance(edge, inner)), 1.5);
    const double step = up ? edge * ratio : edge / ratio;
    const double next =
        edge == round(edge) && inner == round(inner) && step >= 1 ? round(step) : step;
    return up ? fmin(next, target) : fmax(next, target);
}

bool medea_space_next_run(const medea_space *space, const medea_scaling_model *model, double *at)
{
    double widest = -1;
    size_t chosen = 0;
    for (size_t j = 0; j < space->grid.factor_count; j++) {
        medea_space_point(space, space->nearest, at);
        if (at[j] == space->target[j])
            continue;
        at[j] = space->target[j];
        const medea_scaling_estimate estimate = medea_scaling_predict(model, at);
        const double width = fmax((estimate.high - estimate.low) / fabs(estimate.value), 0);
        chosen = width > widest ? j : chosen;
        widest = fmax(widest, width);
    }
    medea_space_point(space, space->nearest, at);
    at[chosen] = step_towards(&space->grid.factors[chosen], space->target[chosen]);
    return widest >= 0;
}
