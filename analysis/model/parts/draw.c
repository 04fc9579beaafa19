/* Each cluster gets its share of a block's rows. Correlated normal scores then only order them:
 * the row of rank r among n takes a quantile between r / n and (r + 1) / n (Latin hypercube
 * sampling), so every marginal is met as closely as n rows can meet it. */
#include "analysis/model/parts/habits.h"
#include "base/sort.h"
#include "stats/random.h"
#include <gsl/gsl_randist.h>

typedef struct {
    const medea_model *model;
    gsl_rng *random;
    double *const *columns;
    size_t *places; /* the block's rows, shuffled unless habits will order them */
    size_t *order;
    double *normals, *scores;
} drawing;

static double stratum(gsl_rng *random, size_t rank, size_t count)
{
    return ((double)rank + gsl_rng_uniform_pos(random)) / (double)count;
}

static void draw_cluster(const drawing *self, const medea_model_cluster *cluster,
                         const size_t *places, size_t count)
{
    const size_t width = self->model->column_count;
    for (size_t i = 0; i < count * width; i++)
        self->normals[i] = gsl_ran_gaussian_ziggurat(self->random, 1);
    for (size_t column = 0; column < width; column++) {
        const medea_marginal *marginal = &cluster->marginals[column];
        for (size_t i = 0; i < count; i++) {
            self->scores[i] = 0;
            for (size_t j = 0; j < width; j++)
                self->scores[i] -=
                    cluster->factor[column * width + j] * self->normals[i * width + j];
        }
        medea_order_descending(self->scores, count, self->order);
        for (size_t rank = 0; rank < count; rank++)
            self->columns[column][places[self->order[rank]]] =
                marginal->missing > 0 && gsl_rng_uniform(self->random) < marginal->missing
                    ? NAN
                    : medea_marginal_quantile(marginal, stratum(self->random, rank, count));
    }
}

static void draw_clusters(const drawing *self, size_t count, size_t *starts)
{
    const medea_model *model = self->model;
    const double offset = gsl_rng_uniform(self->random);
    double total = 0, sum = 0;
    for (size_t i = 0; i < model->cluster_count; i++)
        total += model->clusters[i].weight;
    for (size_t i = 0, first = 0, end; i < model->cluster_count; i++, first = end) {
        sum += model->clusters[i].weight;
        end = MEDEA_MIN(count, (size_t)(sum / total * (double)count + offset));
        draw_cluster(self, &model->clusters[i], self->places + first, end - first);
        starts[i + 1] = end;
    }
}

static void finish_columns(const medea_model *model, double *const *columns, size_t count,
                           bool ratios)
{
    for (size_t c = 0; c < model->column_count; c++) {
        const medea_model_column *column = &model->columns[c];
        for (size_t row = 0; (column->factor_count > 0) == ratios && row < count; row++) {
            double value = columns[c][row];
            for (size_t i = 0; i < column->factor_count; i++)
                value *= columns[column->factors[i]][row];
            columns[c][row] = isfinite(value) ? medea_round_to(value, column->step) : NAN;
        }
    }
}

/* A scheduler would kill a job that outlasts its limit, and so change the run times. */
static void respect_time_limits(const medea_model *model, double *const *columns, size_t count)
{
    const size_t time = medea_model_find(model, "run_time");
    const size_t limit = medea_model_find(model, "requested_time");
    for (size_t row = 0; time != MEDEA_NO_COLUMN && limit != MEDEA_NO_COLUMN && row < count; row++)
        if (columns[limit][row] > 0 && columns[limit][row] < columns[time][row])
            columns[limit][row] = columns[time][row];
}

static void draw_gaps(const drawing *self, double *gaps, size_t count)
{
    for (size_t i = 0; i < count; i++)
        gaps[i] =
            medea_marginal_quantile(&self->model->arrivals->gaps, stratum(self->random, i, count));
    gsl_ran_shuffle(self->random, gaps, count, sizeof *gaps);
}

static medea_status draw_block(const drawing *self, const medea_model_block *block,
                               medea_error *err)
{
    const medea_model *model = self->model;
    const size_t count = block->count;
    size_t own_starts[MEDEA_MOST_MODEL_CLUSTERS + 1] = {0};
    size_t *starts = block->starts ? block->starts : own_starts;
    for (size_t i = 0; i < count; i++)
        self->places[i] = i;
    if (!model->habits)
        gsl_ran_shuffle(self->random, self->places, count, sizeof *self->places);
    draw_clusters(self, count, starts);
    finish_columns(model, block->columns, count, false);
    const medea_status status =
        model->habits ? medea_habits_mend(model, block->columns, starts, self->random, err)
                      : MEDEA_OK;
    finish_columns(model, block->columns, count, true);
    if (!model->habits)
        respect_time_limits(model, block->columns, count);
    if (block->gaps && model->arrivals)
        draw_gaps(self, block->gaps, count);
    return status;
}

medea_status medea_model_draw(const medea_model *model, const medea_model_block *block,
                              medea_error *err)
{
    medea_pool pool = {0};
    medea_random random;
    const size_t count = block->count;
    const drawing self = {model,
                          medea_random_start(&random, block->seed, block->number),
                          block->columns,
                          medea_pool_take(&pool, count, sizeof *self.places),
                          medea_pool_take(&pool, count, sizeof *self.order),
                          medea_pool_take(&pool, count * model->column_count, sizeof *self.normals),
                          medea_pool_take(&pool, count, sizeof *self.scores)};
    const medea_status status = self.places && self.order && self.normals && self.scores
                                    ? draw_block(&self, block, err)
                                    : medea_fail_memory(err);
    medea_pool_release(&pool);
    return status;
}
