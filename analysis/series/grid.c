#include "analysis/series/grid.h"
#include "analysis/series/parameters.h"
#include "base/groups.h"
#include "base/text.h"
#include <stdlib.h>

#define UNSET "(unset)"

/* A parameter on its way to being a factor. */
typedef struct {
    medea_factor factor;
    uint32_t *of_run;
} candidate;

static candidate read_levels(const medea_table *table, const medea_column *column, medea_pool *pool)
{
    const medea_groups groups = medea_groups_find(table, column, pool);
    const size_t count = groups.count + (groups.ungrouped > 0);
    candidate out = {{medea_pool_text(pool, column->name),
                      medea_pool_take(pool, count, sizeof(char *)),
                      medea_pool_take(pool, count, sizeof(double)), count},
                     medea_pool_take(pool, table->row_count, sizeof *out.of_run)};
    if (pool->failed)
        return (candidate){0};
    for (size_t row = 0; row < table->row_count; row++)
        out.of_run[row] = (uint32_t)groups.count;
    out.factor.levels[count - 1] = UNSET;
    for (uint32_t level = 0; level < groups.count; level++) {
        out.factor.levels[level] = medea_pool_text(pool, groups.items[level].name);
        out.factor.numbers[level] = medea_value_number(groups.items[level].value);
        for (size_t i = 0; i < groups.items[level].row_count; i++)
            out.of_run[groups.items[level].rows[i]] = level;
    }
    if (groups.ungrouped > 0 || column->type == MEDEA_TEXT)
        out.factor.numbers = NULL;
    return out;
}

/* Whether each level of one goes with exactly one of the other. */
static bool go_together(const candidate *one, const candidate *other, size_t run_count,
                        medea_pool *pool)
{
    if (one->factor.level_count != other->factor.level_count)
        return false;
    uint32_t *partners =
        medea_pool_take(pool, one->factor.level_count, sizeof *partners); /* level + 1 */
    for (size_t run = 0; partners && run < run_count; run++) {
        uint32_t *partner = &partners[one->of_run[run]];
        if (*partner && *partner != other->of_run[run] + 1)
            return false;
        *partner = other->of_run[run] + 1;
    }
    return true;
}

typedef struct {
    medea_grid *grid;
    medea_result *result;
    candidate chosen[MEDEA_MOST_FACTORS];
    size_t count;
} chooser;

static medea_status consider(chooser *self, candidate next, medea_error *err)
{
    if (next.factor.level_count < 2)
        return MEDEA_OK;
    for (const candidate *known = self->chosen; known < self->chosen + self->count; known++) {
        if (!go_together(known, &next, self->grid->run_count, &self->grid->pool))
            continue;
        if (!(known == self->chosen && self->grid->has_scale &&
              medea_counts_processors(next.factor.name)))
            medea_warn(self->result,
                       "%s only changes together with %s, so their effects cannot be told apart",
                       next.factor.name, known->factor.name);
        return MEDEA_OK;
    }
    if (self->count == MEDEA_MOST_FACTORS)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "the runs differ in more than %d parameters; select fewer with --where",
                          MEDEA_MOST_FACTORS);
    self->chosen[self->count++] = next;
    return MEDEA_OK;
}

static bool can_scale(const medea_factor *factor)
{
    return factor->level_count > 1 && factor->numbers && factor->numbers[0] > 0;
}

static medea_status choose_scale(chooser *self, const medea_table *table, const char *over,
                                 const medea_column **out, medea_error *err)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const medea_column *column = &table->columns[i];
        if (over ? strcasecmp(column->name, over) != 0 : !medea_counts_processors(column->name))
            continue;
        const candidate scale = read_levels(table, column, &self->grid->pool);
        if (over && !can_scale(&scale.factor))
            return medea_fail(
                err, MEDEA_ERR_DATA,
                "%s cannot count processors: it must be a positive number in every run, and vary",
                over);
        if (can_scale(&scale.factor)) {
            self->grid->has_scale = true;
            self->chosen[self->count++] = scale;
            *out = column;
            return MEDEA_OK;
        }
    }
    return over ? medea_fail(err, MEDEA_ERR_DATA, "no run has a parameter '%s'; `runs` lists them",
                             over)
                : MEDEA_OK;
}

/* Runs of different sizes are no repetitions, whatever their parameters say. */
static bool sizes_are_explained(const chooser *self, const candidate *sizes)
{
    medea_map seen = {0};
    bool explained = true;
    for (size_t run = 0; run < self->grid->run_count && explained; run++) {
        uint64_t key = 0;
        for (size_t i = 0; i < self->count; i++)
            key = medea_mix(key + self->chosen[i].of_run[run] + 1);
        const uint64_t *size = medea_map_insert(&seen, key, sizes->of_run[run]);
        explained = !size || *size == sizes->of_run[run];
    }
    medea_map_release(&seen);
    return explained;
}

/* Without a parameter for it, the number of processes is the scale. */
static medea_status add_sizes(chooser *self, const medea_stored_run *runs, medea_error *err)
{
    medea_table *table = medea_table_create("sizes", "processes:int");
    for (size_t run = 0; run < self->grid->run_count; run++)
        MEDEA_ROW(table, medea_integer(runs[run].run->process_count));
    const candidate sizes = table && !table->failed
                                ? read_levels(table, table->columns, &self->grid->pool)
                                : (candidate){0};
    medea_table_destroy(table);
    if (!sizes.of_run)
        return medea_fail_memory(err);
    if (!can_scale(&sizes.factor) || self->count == MEDEA_MOST_FACTORS ||
        sizes_are_explained(self, &sizes))
        return MEDEA_OK;
    if (!self->grid->has_scale && self->count > 0)
        self->chosen[self->count] = self->chosen[0];
    self->chosen[self->grid->has_scale ? self->count : 0] = sizes;
    self->count++;
    self->grid->has_scale = true;
    return MEDEA_OK;
}

static medea_status choose(chooser *self, const medea_stored_run *runs, const char *over,
                           medea_error *err)
{
    medea_table *table = medea_parameter_table(runs, self->grid->run_count);
    const medea_column *scale = NULL;
    medea_status status =
        table ? choose_scale(self, table, over, &scale, err) : medea_fail_memory(err);
    for (size_t i = 0; status == MEDEA_OK && i < table->column_count; i++)
        if (&table->columns[i] != scale)
            status = consider(self, read_levels(table, &table->columns[i], &self->grid->pool), err);
    medea_table_destroy(table);
    if (status == MEDEA_OK)
        status = self->grid->pool.failed ? medea_fail_memory(err) : add_sizes(self, runs, err);
    if (status == MEDEA_OK && self->grid->has_scale) { /* it moves to the end */
        const candidate first = self->chosen[0];
        memmove(self->chosen, self->chosen + 1, (self->count - 1) * sizeof first);
        self->chosen[self->count - 1] = first;
    }
    return status;
}

typedef struct {
    uint32_t levels[MEDEA_MOST_FACTORS];
    size_t run;
} placement;

static int by_levels(const void *left, const void *right)
{
    const placement *one = left, *other = right;
    for (size_t i = 0; i < MEDEA_MOST_FACTORS; i++)
        if (one->levels[i] != other->levels[i])
            return one->levels[i] < other->levels[i] ? -1 : 1;
    return (one->run > other->run) - (one->run < other->run);
}

static void place_runs(const chooser *self, const medea_stored_run *runs)
{
    medea_grid *grid = self->grid;
    placement *places = medea_pool_take(&grid->pool, grid->run_count, sizeof *places);
    grid->runs = medea_pool_take(&grid->pool, grid->run_count, sizeof *grid->runs);
    grid->sides = medea_pool_take(&grid->pool, grid->run_count, sizeof *grid->sides);
    grid->levels = medea_pool_take(&grid->pool, grid->run_count, sizeof *grid->levels);
    if (grid->pool.failed)
        return;
    for (size_t run = 0; run < grid->run_count; run++) {
        places[run].run = run;
        for (size_t i = 0; i < self->count; i++)
            places[run].levels[i] = self->chosen[i].of_run[run];
    }
    qsort(places, grid->run_count, sizeof *places, by_levels);
    for (size_t i = 0; i < grid->run_count; i++) {
        grid->runs[i] = runs[places[i].run];
        if (i == 0 || memcmp(places[i].levels, places[i - 1].levels, sizeof *grid->levels) != 0) {
            memcpy(grid->levels[grid->side_count], places[i].levels, sizeof *grid->levels);
            grid->sides[grid->side_count] = (medea_side){
                medea_grid_label(grid, grid->side_count, medea_grid_all(grid), &grid->pool),
                .first = i};
            grid->side_count++;
        }
        grid->sides[grid->side_count - 1].count++;
    }
}

medea_status medea_grid_arrange(const medea_stored_run *runs, size_t count, const char *over,
                                medea_result *result, medea_grid *out, medea_error *err)
{
    *out = (medea_grid){.run_count = count};
    chooser self = {out, result, .count = 0};
    const medea_status status = choose(&self, runs, over, err);
    if (status != MEDEA_OK)
        return status;
    for (; out->factor_count < self.count; out->factor_count++)
        out->factors[out->factor_count] = self.chosen[out->factor_count].factor;
    place_runs(&self, runs);
    return out->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
}

void medea_grid_release(medea_grid *grid)
{
    medea_pool_release(&grid->pool);
}

const char *medea_grid_label(const medea_grid *grid, size_t side, unsigned factors,
                             medea_pool *pool)
{
    medea_text text = {0};
    for (size_t i = 0; i < grid->factor_count; i++)
        if (factors >> i & 1)
            medea_text_format(&text, "%s%s=%s", text.length ? " " : "", grid->factors[i].name,
                              grid->factors[i].levels[grid->levels[side][i]]);
    const char *label = medea_pool_text(pool, text.length ? text.data : "all runs");
    pool->failed |= text.failed;
    medea_text_release(&text);
    return label;
}

size_t medea_grid_group(const medea_grid *grid, unsigned factors, uint32_t *groups)
{
    size_t count = 1;
    memset(groups, 0, grid->side_count * sizeof *groups);
    for (size_t i = 0; i < grid->factor_count && count > 0; i++) {
        if (!(factors >> i & 1))
            continue;
        medea_map finer = {0};
        for (size_t side = 0; side < grid->side_count && count > 0; side++) {
            const uint64_t *group = medea_map_insert(
                &finer, medea_pair_key(groups[side], grid->levels[side][i]), finer.count);
            groups[side] = group ? (uint32_t)*group : 0;
            count = group ? finer.count : 0;
        }
        medea_map_release(&finer);
    }
    return count;
}
